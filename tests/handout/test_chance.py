"""The route that a solution takes, and what it tells a student on the way."""

from fractions import Fraction
from math import comb

import pytest

from bayesspec.check.verdicts import base_problem, check_source
from bayesspec.document.maths import Digits, Letter, Sign, Words, row
from bayesspec.document.phrases import Phrases
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.solve.steps.step import in_order
from bayesspec.spec.loader import loads

DICE = '[group.die]\noutcomes = "1..6"\nrepeat = 3\n'
URN = "[draw.ball]\nfrom = { red = 5, blue = 4, green = 3 }\ntake = 4\n"
TICKETS = '[draw.ticket]\nfrom = "1..10"\ntake = 3\n'
COINS = '[group.toss]\noutcomes = ["heads", "tails"]\nrepeat = 40\n'
BOWLS = '[group.bowl]\noutcomes = "0..20"\n[table.plain]\ngiven = "bowl"\np = "bowl / 20"\n'
ECHO = """
[group.coin]
p = 0.5
repeat = 2
[table.echo]
given = "coin[1]"
p = { true = 1, false = 0 }
repeat = 2
"""
TRANSFER = """
[draw.moved]
from = { good = 3, bad = 3 }
take = 2
[draw.last]
given = ["moved[1]", "moved[2]"]
from.good.good = { good = 5 }
from.good.bad = { good = 4, bad = 1 }
from.bad.good = { good = 4, bad = 1 }
from.bad.bad = { good = 3, bad = 2 }
[define]
X = "count(moved = bad)"
"""


@pytest.fixture
def handout(tmp_path):
    def read(spec, ask, edition="solution", language="en"):
        source = loads(f'{spec}\n[[question]]\nask = "{ask}"\n', tmp_path / "a.bayes.toml")
        document = Handout(check_source(source), language).document(edition)
        return " ".join(text.render(document).split())

    return read


@pytest.mark.parametrize(
    ("spec", "ask", "rule", "value"),
    [
        (DICE, "P(sum(die) = 9)", "combinations", Fraction(25, 216)),
        (DICE, "P(sum(die) >= 11)", "running-total", Fraction(1, 2)),
        # 1 + 2 + 5 and 1 + 3 + 4.
        (TICKETS, "P(sum(ticket) = 8)", "combinations", Fraction(2, comb(10, 3))),
        (DICE, "P(count(die = 6) = 1 and count(die = 1) = 1)", "multinomial", Fraction(6 * 4, 216)),
        (
            URN,
            "P(count(red) = 2 and count(blue) = 1)",
            "several-kinds",
            Fraction(10 * 4 * 3, comb(12, 4)),
        ),
        (COINS, "P(toss[7] = heads | count(heads) = 30)", "share", Fraction(30, 40)),
        (BOWLS, "P(bowl > 18 | plain)", "bayes-of-several", Fraction(19 + 20, 210)),
        (BOWLS, "E(bowl | plain)", "bayes", Fraction(2 * 20 + 1, 3)),
        # One bad is moved on average, among five.
        (TRANSFER, "P(last = bad)", "like-rows", Fraction(1, 5)),
    ],
)
def test_a_textbook_route_is_taken_where_there_is_one(spec, ask, rule, value, tmp_path):
    problem = base_problem(loads(spec, tmp_path / "a.bayes.toml"))
    result = problem.explain(problem.bind(ask).expr).result
    rules = {step.rule.key for step in in_order(result)}
    assert result.value == value
    assert f"chance.{rule}" in rules
    assert not rules & {"general.computed"}


def test_copies_are_not_called_alike_when_one_of_them_is_a_parent(tmp_path):
    problem = base_problem(loads(ECHO, tmp_path / "a.bayes.toml"))
    result = problem.explain(problem.bind("E(count(coin and echo))").expr).result
    assert (result.rule.key, result.value) == ("general.mean", Fraction(1, 2) + Fraction(1, 4))


def test_a_long_distribution_is_shown_where_the_event_starts(handout):
    solution = handout(COINS, "P(count(heads) >= 25)")
    assert " ".join(f"≈ {comb(40, k) / 2**40:.5g}" for k in (24, 25, 26)) in solution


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
