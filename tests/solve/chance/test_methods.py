"""The route that a solution takes is the one that a book would, however the event is spelled."""

from fractions import Fraction as F
from math import comb

import pytest

from bayesspec.check.verdicts import base_problem, check_source
from bayesspec.handout.material import Material
from bayesspec.query.tree import Op, Var, leaves, probability
from bayesspec.solve.steps.step import in_order
from bayesspec.spec.loader import loads
from tests.oracle import RandomProblem
from tests.samples import ROOT, question


def dice(n):
    return f'group.die = {{ outcomes = "1..6", repeat = {n} }}\n'


def trials(n, p):
    return f"group.hit = {{ p = {p}, repeat = {n} }}\n"


def cards(n):
    return (
        f'draw.hand = {{ deck = {{ rank = "2..14", suit = ["S", "H", "D", "C"] }}, take = {n} }}\n'
    )


def tickets(stock, n):
    return f'draw.t = {{ from = "1..{stock}", take = {n} }}\n'


URN = "draw.ball = { from = { red = 5, blue = 4, green = 3 }, take = 4 }\n"
SWITCHES = "[group]\n" + "".join(f"{name}.p = 0.9\n" for name in "ABCDE")
UNLIKE = "[group]\nA.p = 0.4\nB.p = 0.5\nC.p = 0.7\n"
BOWLS = '[group.bowl]\noutcomes = "0..20"\n[table.plain]\ngiven = "bowl"\np = "bowl / 20"\n'
RIVAL = """group.good.p = "1/3"
table.win = { given = "good", p = { true = 0.2, false = 0.8 }, repeat = 2 }
"""
MOVED = """draw.X.from = { 1 = 2, 0 = 2 }
draw.Y = { given = "X", from = { 1 = { 1 = 3, 0 = 2 }, 0 = { 1 = 2, 0 = 3 } } }
"""
JOINT = (
    'joint.pair = { of = ["X", "Y"], p = { 0 = { 0 = 0.3, 1 = 0.2 }, 1 = { 0 = 0.1, 1 = 0.4 } } }\n'
)
HATS = "count(t[1] = 1, t[2] = 2, t[3] = 3, t[4] = 4, t[5] = 5)"
HANDS = comb(52, 5)
VOIDS = F(4 * comb(39, 13) - 6 * comb(26, 13) + 4, comb(52, 13))


def workings(spec, *asks, **keys):
    text = spec + "".join(question(ask, **keys) for ask in asks)
    verdict = check_source(loads(text, ROOT / "a.bayes.toml"))
    assert not verdict.faults
    material = Material(verdict)
    return [material.working(n).result for n in range(len(asks))]


def words_of(result):
    """The rules of its steps and the notes on them."""
    steps = [step for step in in_order(result) if not step.rule.silent]
    keys = [*(step.rule.key for step in steps), *(n.key for step in steps for n in step.notes)]
    return {key.partition(".")[2] for key in keys}


def is_from_a_table(result):
    return bool({"computed", "by-computation", "by-elimination"} & words_of(result))


ROUTES = [
    (dice(4), "P(6 in die)", "complement binomial", 1 - F(5, 6) ** 4),
    (dice(5), "P(count(die = 6) = 1, die[5] = 6)", "geometric", F(5**4, 6**5)),
    (dice(5), "P(count(die = 6) = 3, die[5] = 6)", "negative-binomial", F(6 * 25, 6**5)),
    (trials(9, 0.3), "P(first(hit) = 8)", "waiting", F(7, 10) ** 7 * F(3, 10)),
    (trials(4, 0.5), "P(count(hit[1], hit[2], hit[4]) = 2)", "binomial", F(3, 8)),
    (
        trials(40, 0.5),
        "P(count(hit) > 30)",
        "add-terms",
        F(sum(comb(40, k) for k in range(10)), 2**40),
    ),
    (trials(40, 0.5), "P(hit[7] | count(hit) = 30)", "share", F(3, 4)),
    (trials(12, 0.25), "Var(5 * count(hit) - 12)", "binomial-variance", 25 * F(12 * 3, 16)),
    (trials(12, 0.25), "argmax(count(hit))", "binomial-mode", 3),
    (dice(3), "P(sum(die) = 9)", "values-giving", F(25, 216)),
    # The totals 5 to 30 are symmetric about 17.5.
    (dice(5), "P(sum(die) <= 17)", "bounded-sums", F(1, 2)),
    (dice(2), "P(sum(die) = 8 | die[1] != die[2])", "listing", F(4, 30)),
    (dice(3), "P(max(die) = 4)", "between largest", F(4**3 - 3**3, 216)),
    (
        dice(3),
        "dist(min(die))",
        "for-each",
        {k: F((7 - k) ** 3 - (6 - k) ** 3, 216) for k in range(1, 7)},
    ),
    (dice(3), "P(count(die = 6) = 1 and count(die = 1) = 1)", "tallies-in-order", F(6 * 4, 216)),
    (dice(3), "P(die[1] < die[2] < die[3])", "one-order-each", F(comb(6, 3), 216)),
    (cards(13), "P(distinct(hand.suit) < 4)", "missing", VOIDS),
    (dice(8), "E(distinct(die))", "indicators", 6 * (1 - F(5, 6) ** 8)),
    (dice(9), "Var(sum(die))", "sum-of-variances", 9 * F(35, 12)),
    (URN, "P(count(red) = 2 and count(blue) = 1)", "tallies", F(10 * 4 * 3, comb(12, 4))),
    (URN, "P(ball[1] = red, ball[2] = blue)", "multiplication", F(5 * 4, 12 * 11)),
    (
        URN,
        "P(count(ball[1..3] = red) = 1, ball[4] = red)",
        "multiplication",
        F(5 * 21 * 4, 220 * 9),
    ),
    (
        URN,
        "P(count(ball[3..4] = red) = 1 | count(ball[1..2] = red) = 1)",
        "rest-of-urn",
        F(4 * 6, comb(10, 2)),
    ),
    (trials(5, 0.5), "P(count(hit[1..3]) < 3, count(hit[1..4]) = 3)", "binomial", F(3, 16)),
    (cards(1), "P(hand.rank = 14 or hand.suit = H)", "addition", F(16, 52)),
    (
        tickets(200, 1),
        "P(mod(t, 6) = 0 or mod(t, 8) = 0)",
        "addition holds-for",
        F(33 + 25 - 8, 200),
    ),
    (cards(2), "P(hand[2].rank = 2 | hand[1].rank = 2, hand[1].suit = S)", "proportion", F(3, 51)),
    (URN, "P(ball[4] = red)", "any-place", F(5, 12)),
    (URN, "E(count(red))", "hypergeometric-mean", F(4 * 5, 12)),
    (cards(5), "P(pattern(hand.rank) = [3, 2])", "to-get", F(13 * 4 * 12 * 6, HANDS)),
    (
        cards(5),
        "P(distinct(hand.suit) = 1 and not count(hand.rank >= 10) = 5)",
        "one-suit leave-out",
        F(4 * (comb(13, 5) - 1), HANDS),
    ),
    (tickets(10, 3), "P(min(t) = 5)", "smallest-is", F(comb(5, 2), comb(10, 3))),
    (tickets(9, 5), "P(t[1] < t[2] < t[3] < t[4] < t[5])", "symmetry", F(1, 120)),
    (tickets(5, 5), f"P({HATS} = 0)", "matches", F(44, 120)),
    (tickets(5, 5), f"P({HATS} = 1)", "exactly-those", F(5 * 9, 120)),
    (tickets(5, 5), f"Var({HATS})", "pairs", 1),
    (tickets(7, 7), "P(matches(t) >= 1)", "matches", 1 - F(1854, 5040)),
    (SWITCHES, "P(A and (B or C))", "independent at-least-one", F(9, 10) * F(99, 100)),
    (SWITCHES, "P(AB or AC)", "independent at-least-one", F(9, 10) * F(99, 100)),
    (
        SWITCHES,
        "P(AD or BE or ACE or BCD)",
        "total-probability",
        F(9, 10) * F(99, 100) ** 2 + F(1, 10) * (1 - F(19, 100) ** 2),
    ),
    (UNLIKE, "P(count(A, B, C) = 1)", "cases", F(6 + 9 + 21, 100)),
    (RIVAL, "P(win[2] | win[1])", "conditional total-probability", F(4 + 2 * 64, 10 * (2 + 16))),
    (BOWLS, "P(bowl > 18 | plain)", "bayes", F(19 + 20, 210)),
    (BOWLS, "E(bowl | plain)", "bayes", F(2 * 20 + 1, 3)),
    (BOWLS + "repeat = 10\n", "argmax(bowl | count(plain) = 7)", "likelihood", 14),
    (MOVED, "Cov(X, Y)", "cells-multiply", F(3, 10) - F(1, 4)),
    (JOINT, "P(X = 1 | Y = 1)", "conditional cells", F(4, 6)),
]


@pytest.mark.parametrize(("spec", "ask", "words", "value"), ROUTES, ids=[r[1] for r in ROUTES])
def test_a_books_route_is_taken(spec, ask, words, value):
    (result,) = workings(spec, ask)
    assert result.value == value
    assert set(words.split()) <= words_of(result)
    assert not is_from_a_table(result)


def test_a_later_question_builds_on_an_earlier_one():
    first, second = workings(dice(4), "P(count(die = 6) >= 1)", "P(count(die = 6) >= 2)")
    assert first in second.inputs and second.formula.op == "-"


def test_a_mean_comes_from_a_table_that_has_been_shown():
    table, mean = workings(URN, "dist(count(red))", "E(count(red))")
    assert set(mean.inputs) == set(table.inputs)


def test_copies_are_not_called_alike_when_one_of_them_is_a_parent():
    spec = "group.coin = { p = 0.5, repeat = 3 }\n"
    spec += 'table.echo = { given = "coin[1]", p = { true = 1, false = 0 }, repeat = 3 }\n'
    (result,) = workings(spec, "E(count(coin and echo))")
    assert result.value == F(1, 2) + 2 * F(1, 4)
    assert not {"each-like", "is-binomial"} & words_of(result)


def test_a_joint_table_gives_no_conditional_probability_as_if_it_were_stated():
    (result,) = workings(JOINT, "P(Y = 1 | X = 0)")
    givens = [step.subject for step in in_order(result) if step.rule.silent]
    assert all(set(leaves(g.args[0])) == {Var("X"), Var("Y")} and not g.given for g in givens)


@pytest.mark.parametrize(
    ("spec", "ask", "method", "rule"),
    [
        (dice(2), "P(6 in die)", '"list"', "listing"),
        (dice(2), "P(6 in die)", '"count"', "counting"),
        (dice(2), "P(die[1] = 6 or die[2] = 6)", '"inclusion-exclusion"', "addition"),
        (dice(3), "P(count(die = 6) = 0)", '"complement"', "complement"),
        (dice(4), "P(count(die = 6) = 2 | count(die = 6) >= 1)", '"complement"', "complement"),
        (dice(3), "dist(max(die))", '"count"', "counting"),
        (URN, "E(count(red))", '"linearity"', "indicators"),
        (URN, "P(ball[2] = red)", '{ condition = "ball[1]" }', "total-probability"),
        (UNLIKE, "P(A or B)", '{ condition = "A" }', "total-probability"),
        (RIVAL, "E(count(win))", '{ condition = "good" }', "total-expectation"),
    ],
)
def test_the_authors_method_is_taken(spec, ask, method, rule):
    (free,), (directed,) = workings(spec, ask), workings(spec, ask, method=method)
    assert rule in words_of(directed) and directed.value == free.value


def test_where_no_method_applies_the_solution_says_so_and_has_a_table():
    (result,) = workings(dice(8), "P(sum(die^2) > 120)")
    assert {"by-running-total", "by-computation"} & words_of(result)
    assert sum(result.detail.distribution[value] for value in result.detail.marked) == result.value


def test_no_step_is_worked_twice():
    (result,) = workings(RIVAL, "dist(good | win[1], win[2])")
    subjects = [step.subject for step in in_order(result) if not step.rule.silent]
    assert len(set(subjects)) == len(subjects)


def test_a_measure_of_nothing_has_a_working():
    (result,) = workings(dice(2), "ways()")
    assert result.value == 36


def test_a_formula_has_no_idle_factors():
    (result,) = workings(cards(3), "P(count(hand.suit = H) = 3)")
    assert type(result.formula) is Op and [arg.op for arg in result.formula.args] == ["C", "C"]


def implications(result):
    notes = (note for step in in_order(result) for note in step.notes)
    return [dict(note.blanks).values() for note in notes if note.key == "methods.implies"]


def test_few_random_questions_fall_back_on_a_table():
    """Each step is compared with the solver as it is found, and the answer here with the oracle."""
    tables, asked = 0, 0
    for seed in range(300, 320):
        case = RandomProblem(seed, repeats=seed % 2 == 0)
        problem = base_problem(loads(case.spec, ROOT / "a.bayes.toml"))
        for query, expected in (case.query() for _ in range(4)):
            (result,) = workings(case.spec, query)
            assert expected is None or result.value == expected, query
            for first, second in implications(result):
                assert problem.answer(probability(second, [first])) == 1, query
            tables, asked = tables + is_from_a_table(result), asked + 1
    assert tables < 0.05 * asked
