"""The route that a solution takes, and what it tells a student on the way."""

from math import comb

import pytest

from bayesspec.check.verdicts import check_source
from bayesspec.document.maths import Digits, Letter, Sign, Words, row
from bayesspec.document.phrases import Phrases
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.spec.loader import loads

DICE = '[group.die]\noutcomes = "1..6"\nrepeat = 3\n'
COINS = '[group.toss]\noutcomes = ["heads", "tails"]\nrepeat = 40\n'
BOWLS = '[group.bowl]\noutcomes = "0..20"\n[table.plain]\ngiven = "bowl"\np = "bowl / 20"\n'


@pytest.fixture
def handout(tmp_path):
    def read(spec, ask, edition="solution", language="en"):
        source = loads(f'{spec}\n[[question]]\nask = "{ask}"\n', tmp_path / "a.bayes.toml")
        document = Handout(check_source(source), language).document(edition)
        return " ".join(text.render(document).split())

    return read


def test_a_long_sum_is_written_with_dots(handout):
    solution = handout(COINS, "P(count(heads) >= 25)")
    assert "C(40, 25) + C(40, 26)" in solution and "… + C(40, 39) + C(40, 40)" in solution
    assert f"≈ {sum(comb(40, k) for k in range(25, 41)) / 2**40:.4g}" in solution


@pytest.mark.parametrize(
    ("ask", "prompt"),
    [
        ("argmax(bowl | plain)", "Given A, which value of X is the most probable?"),
        ("dist(plain)", "Find the distribution of A."),
        ("independent(plain, bowl > 3)", "Are A and X > 3 independent?"),
    ],
)
def test_a_question_with_no_text_is_asked_in_words(handout, ask, prompt):
    assert prompt in handout(BOWLS, ask, "student")


@pytest.mark.parametrize("edition", ["student", "solution"])
def test_notation_is_explained_once(handout, edition):
    assert (
        handout(DICE, "P(distinct(die) < 3)", edition).count("Let A be the event that at least two")
        == 1
    )


def test_a_flawed_problem_shows_a_student_its_numbers_but_not_its_flaw(handout):
    spec = 'expect_error = "not-a-partition"\n[group.door]\np = { left = 0.35, right = "3/4" }'
    sheet = handout(spec, "P(left)", "student")
    assert "left 0.35 right 3/4" in sheet
    assert "flawed" not in sheet


@pytest.mark.parametrize("fact", ["P(A and B) = 0.3", "disjoint(A, B)"])
def test_facts_in_conflict_are_shown_to_clash(handout, fact):
    known = f'known = ["P(A) = 0.8", "P(B) = 0.6", "{fact}"]'
    spec = f'expect_error = "inconsistent-facts"\n[facts]\nevents = ["A", "B"]\n{known}'
    assert "= 0.8 + 0.6 − 1 = 0.4" in handout(spec, "P(A)")


def test_chinese_series_are_punctuated_as_in_a_textbook():
    say = Phrases("zh")
    assert "".join(say.series(map(Words, "甲乙丙"))) == "“甲”“乙”和“丙”"
    equations = [row(Letter(letter), Sign("="), Digits("1")) for letter in "xyz"]
    assert say.series(equations)[1::2] == ("，", "，")
