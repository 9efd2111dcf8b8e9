"""Whatever a page says of an answer is what `mark` says. It may only refuse to read more."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import bayesspec
from bayesspec.check.answers import Answer
from bayesspec.formats import html
from bayesspec.handout.paper import Papers
from bayesspec.handout.practice import practice
from bayesspec.handout.wrong_answers.quoting import digits_of
from bayesspec.marking.marker import judge_answers
from bayesspec.numbers.rounding import significant, to_places
from bayesspec.numbers.values import is_number
from tests.marking.test_typed import CASES, MODEL
from tests.samples import ROOT

ANSWERING = """([n, texts]) => texts.map(text => {
    const exercise = document.querySelectorAll(".exercise")[n];
    exercise.querySelector("input").value = text;
    exercise.querySelector("form").requestSubmit();
    return exercise.querySelector(".reply").textContent.trim();
})"""
OUTCOMES = {"Right": "right", "Not": "wrong", "This": "review", "Type": "blank"}
WIDE = str.maketrans("0123456789.%/", "０１２３４５６７８９．％／")
PIECES = [*"0123456789012345,.,./%=≈~()()- +*^e!:;½²…", "0.", "0,", "C(", "P(", "exp(", "约", "dry"]


class Student:
    """Types the same things into a page and into `mark`."""

    def __init__(self, page, verdict, choices=None):
        paper = Papers(verdict, "en", choices).base
        self.page, self.handout, self.seen = page, paper.handouts[0], Counter()
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error))
        page.set_content(html.page(practice(paper)))

    def differences(self, index, texts, may_refuse=False):
        texts, found = list(texts), {}
        for text, reply in zip(texts, self.page.evaluate(ANSWERING, [index, texts]), strict=True):
            judgement = judge_answers(self.handout, [""] * index + [text])[index]
            outcome = OUTCOMES[reply.split()[0].rstrip(".")]
            self.seen.update([outcome, *(each.code for each in judgement.diagnoses[:1])])
            is_alike = outcome == judgement.outcome and self._explains(index, reply, judgement)
            if not is_alike and not (may_refuse and outcome == "review"):
                found[text] = (reply, judgement.outcome, [d.code for d in judgement.diagnoses])
        assert not self.errors
        return found

    def _explains(self, index, reply, judgement):
        codes = [each.code for each in judgement.diagnoses]
        if codes == ["rounded-steps"] and digits_of(judgement.typed.answer) > 6:
            return True  # a page does not look for it there
        if not codes:
            return "Your answer" not in reply or "right only to" in reply
        explainer = self.handout.explainer(index)
        sentence = explainer.alone(judgement.diagnoses[0], Answer("Your answer", None))
        return all(part in reply for part in sentence if isinstance(part, str))


@pytest.fixture
def student(browser):
    page = browser.new_page()
    yield lambda verdict, choices=None: Student(page, verdict, choices)
    page.close()


def asking(*asks, more=""):
    questions = "".join(f'[[question]]\nask = "{ask}"\n{more}\n' for ask in asks)
    return bayesspec.loads(MODEL + questions).check()


def spellings(value, pick):
    """The value to a few digits and to many, and numbers just beside those, in several ways."""
    size = significant(value, 1).adjusted()
    for digits in (1, 2, 3, 4, 5, pick.randint(6, 16)):
        for rounding in ("ROUND_UP", "ROUND_DOWN"):
            number = to_places(value, digits - 1 - size, rounding)
            plain = f"{number:f}"
            yield plain
            yield pick.choice(
                [
                    f"{number.scaleb(2):f}%",
                    f"{number:e}",
                    plain.replace(".", ","),
                    f"≈{plain.removeprefix('0')}",
                    f"P = {plain}",
                    plain.translate(WIDE),
                ]
            )
    if isinstance(value, Fraction) and value.denominator < 10**30:
        top, bottom = value.as_integer_ratio()
        yield from (f"{3 * top} / {3 * bottom}", f"1 - {bottom - top}/{bottom}")
        yield f"{top}/{bottom} ≈ {significant(value, 3):f}"


def test_the_spellings_that_mark_is_tested_on(student):
    typist = student(asking(*CASES))
    for index, cases in enumerate(CASES.values()):
        texts = [text for each in cases.values() for text in each.split(";")]
        assert typist.differences(index, texts) == {}


@pytest.mark.parametrize(
    "name",
    ["bayes/carrier", "draws/three-balls", "counting/guessing", "naive-bayes/height-weight-foot"],
)
def test_the_right_value_and_every_mistake_to_any_digits(student, name):
    typist, pick = (
        student(bayesspec.load(ROOT / f"specs/{name}.bayes.toml").check()),
        random.Random(1),
    )
    for index, question in typist.handout.questions.items():
        if question.solved.query.sort == "number" and is_number(right := question.solved.value):
            diagnoser = typist.handout.explainer(index).diagnoser
            values = [right, *(each.value for each in diagnoser.mistakes(4))]
            texts = [text for value in values if value for text in spellings(value, pick)]
            assert typist.differences(index, texts, may_refuse=True) == {}
    assert typist.seen["right"] > 10 < typist.seen["truncated"] + typist.seen["complement"]
    assert typist.seen["review"] < typist.seen.total() / 20


def test_arithmetic(student):
    typist = student(asking("1 - (5/6)^4", "1 - exp(-2)", "sqrt(2) / 2", "C(52, 5)", "(1/2)^2000"))
    texts = [
        "1-(5/6)^4",
        "1 − (5/6)⁴",
        "(6^4 - 5**4) / 6^4",
        "(5/6)^4",
        "1 - exp(-2)",
        "1-1/exp(2)",
        "exp(-2)",
        "1/sqrt(2)",
        "2^-0.5",
        "sqrt(0,5)",
        "C(52,5)",
        "52!/(5!×47!)",
        "A(52, 5) / 5!",
        "2(3)",
        "1/2(3)",
        "1/2/3",
        "C(5)",
        "sqrt(-1)",
        "2^-2000",
        "8.71e-603",
        "0",
        "1/0",
        "C(2,5)",
        "(1",
        "50% * 2",
        "ln(2)",
        "2pi",
    ]
    assert [typist.differences(index, texts) for index in range(5)] == [{}] * 5
    assert typist.seen["right"] == 12


@pytest.mark.parametrize("tolerance", ["abs = 0.01", "rel = 0.1"])
def test_a_tolerance(student, tolerance):
    typist = student(asking("3/8", "-3/8", more=f"tolerance = {{ {tolerance} }}"))
    texts = [
        f"{sign}{n}{end}" for sign in "+-" for n in range(335, 425) for end in ("e-3", "/1000")
    ]
    assert [typist.differences(index, texts) for index in (0, 1)] == [{}, {}]
    assert typist.seen["right"] >= 84


def test_options_by_letter_and_by_value(student):
    typist = student(asking("P(X = 1 | X < 3)", "argmax(sky)", "dist(X)", "P(dry) > 0.3"), 4)
    letters = "a;B;(c);D.;Ｃ;选B;option c;E;A or C;AC;A. 3/7;B) 3/7;C 3/7;D: 3/7;B. dry;b) B"
    for index in range(4):
        values = [str(option.value) for option in typist.handout.options(index)[:4]]
        texts = [*letters.split(";"), *values[: 4 * (index == 0)], "0.43", "dry", "yes", "No"]
        assert typist.differences(index, texts, may_refuse=index == 2) == {}
    assert typist.seen["right"] > 8


def test_a_distribution(student):
    typist = student(asking("dist(X | X > 0)", "dist(sky)"))
    texts = [
        "1: 3/7; 2: 3/7; 3: 1/7",
        "0: 0; 1:0,43;2:42.9%;3:0.1429",
        "P(X=1)=3/7, P(X=2)=3/7, P(X=3)=1/7",
        "1: 0.4, 2: 0.4, 3: 0.1",
        "1: 3/7; 2: 3/7",
        "{ 0 = 0.125, 1 = 0.375, 2 = 0.375, 3 = 0.125 }",
        "3/7, 3/7, 1/7",
        "1: 1; 1: 3/7; 2: 3/7; 3: 1/7",
        "very wet: 40%, DRY: 0.4, b: 1/5",
        "very wet: 40%, damp: 0.4, b: 1/5",
    ]
    assert [typist.differences(index, texts) for index in (0, 1)] == [{}, {}]
    assert (typist.seen["right"], typist.seen["condition-ignored"]) == (4, 1)


def test_random_text(student):
    asks = ("1/2", "2", "argmax(X)", "argmax(sky)", "dist(X)")
    typist, pick = student(asking(*asks)), random.Random(2)
    for index in range(len(asks)):
        texts = ["".join(pick.choices(PIECES, k=pick.randint(1, 6))) for _ in range(600)]
        assert typist.differences(index, texts, may_refuse=True) == {}


def test_a_formula_in_unknowns(student):
    spec = """
    unknowns = { real = ["theta"], known = ["0 < theta < 1"] }
    variable.X.law = "Binomial(3, theta)"
    question = [{ ask = "P(X = 2)" }]
    """
    typist = student(bayesspec.loads(spec).check())
    right = ["3θ²(1−θ)", "3*theta^2 - 3*theta^3", "P = C(3,2)θ^2(1-θ)"]
    wrong = ["θ^2(1-θ)", "3θ(1-θ)^2", "3/8", "3θ²(1−θ) + θ/10^15", "300θ²(1−θ)"]
    assert typist.differences(0, [*right, *wrong, "3p^2(1-p)", "3θ^"]) == {}
    assert (typist.seen["right"], typist.seen["wrong"], typist.seen["review"]) == (3, 5, 2)
    assert typist.seen["missing-coefficient"] == 1
