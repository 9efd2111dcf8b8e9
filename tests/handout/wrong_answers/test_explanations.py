import random
import re
import subprocess
import sys

import pytest

from bayesspec.document.nodes import Section, SideBySide
from bayesspec.document.phrases import Phrases
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.handout.wrong_answers.explainer import Explainer
from bayesspec.results.verdict_json import record
from bayesspec.results.verdict_text import describe
from tests.mistaken import PEOPLE, SHAPES, URN, Asked, screening, verdict_of
from tests.samples import RIGHT

ASK = "P(ill | positive)"


def boxes(model, ask, wrong, language="en"):
    blocks = Handout(verdict_of(model, ask, wrong=wrong), language).solution(0)
    return [block for block in blocks if isinstance(block, Section) and block.role == "mistake"]


def feedback(model, ask, wrong):
    """What a student is told, who has no solution to look at."""
    handout = Handout(verdict_of(model, ask, wrong=wrong))
    return Section("mistake", (), tuple(handout.explainer(0).why_not(*handout.questions[0].wrong)))


def words(blocks):
    return " ".join(text.blocks(blocks).split())


def columns(box):
    (pair,) = (block for block in box.blocks if isinstance(block, SideBySide))
    return [words([column]) for column in pair.columns]


def test_the_mistaken_working_stands_beside_the_right_one():
    (box,) = boxes(screening(), ASK, "[0.91]")
    assert words([box]).startswith(
        "A common mistake. 0.91 is P(B | A): the condition is the wrong way round."
    )
    assert len(box.blocks) == 1
    mistaken, right = columns(feedback(screening(), ASK, "[0.91]"))
    assert mistaken == "Mistaken. P(B | A) = 0.91"
    assert right.endswith("169/1156 ≈ 0.1462")


def test_the_working_of_another_problem_says_what_it_supposes():
    mistaken, right = columns(feedback(URN, "P(count(ball = red) = 2)", '["225/512"]'))
    assert mistaken.startswith("Mistaken, with replacement.")
    assert "225/512" in mistaken
    assert "15/28" in right


def test_rounded_working_is_not_set_equal_to_the_probability():
    (box,) = boxes(screening(), ASK, "[0.1481]")
    assert "P(A) P(B | A) is taken as 0.012" in words([box])
    assert columns(box)[0] == "Mistaken, rounding early. 0.012 / 0.081 ≈ 0.1481"


def test_the_authors_reason_comes_first():
    said = words(boxes(screening(), ASK, '[{ answer = 0.013, why = "That is the *prior*." }]'))
    assert said.index("That is the prior.") < said.index("the condition is ignored")


def test_an_answer_without_a_reason_gets_no_box():
    (explained,) = boxes(screening(), ASK, '[0.5371, 0.91, "20.0%", 0.1]')
    assert "0.91" in words([explained])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_mistake_can_be_explained(shape, language):
    explainer = Explainer(Asked(*shape(random.Random(0))[:2]).solved, Phrases(language))
    for mistake in explainer.diagnoser.mistakes(digits=3):
        sentence = explainer.text(mistake)
        assert explainer.blocks(mistake)[0].text == sentence
        prose = "".join(part for part in sentence if isinstance(part, str))
        assert bool(re.search("[a-z]{2}", prose)) == (language == "en")


def test_json_has_the_failed_expect_and_each_wrong_as_written():
    verdict = verdict_of(screening(), ASK, expect="0.1461", wrong='["91%", 0.5371]')
    cut, inverse = record(verdict)["questions"][0]["diagnoses"]
    assert cut == {
        "answer": "0.1461",
        "code": "truncated",
        "message": "0.1461 is 0.146193 cut short; rounded, it is 0.1462.",
    }
    assert (inverse["answer"], inverse["code"]) == ("91%", "inverse-conditional")


def test_a_failure_says_why_or_else_how_far():
    assert "variance-convention: " in describe(verdict_of(PEOPLE, "Var(foot | m)", expect="0.6875"))
    assert "too high by about 0.13" in describe(verdict_of(screening(), ASK, expect="0.2718"))


def test_a_passing_check_imports_no_diagnosis(write_spec):
    path = write_spec(RIGHT + "wrong = [0.99]\n")
    script = (
        "import sys; from bayesspec.cli import main; assert main(['check', sys.argv[1]]) == 0; "
        "assert not [name for name in sys.modules if 'diagnosis' in name or 'mistakes' in name]"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0
