"""Corners of the contract, large problems, and other fields than the rationals."""

import random
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest

import bayesspec
from bayesspec.core.budget import Budget
from bayesspec.numbers.algebraic import polynomial, real_roots
from bayesspec.numbers.arithmetic import divide, in_decimals
from bayesspec.numbers.linear import solve_linear
from bayesspec.numbers.values import INFINITE, UNDEFINED, UNDETERMINED
from bayesspec.query.tree import Const
from bayesspec.solve.process.engine.space import Transition
from bayesspec.solve.process.moves import MoveProcess

PIT = """
[process]
start = { place = "maze" }
until = "place = out"
move = [
  { when = "place = maze", p = "1/2", set = { place = "out" } },
  { when = "place = maze", p = "1/4", set = { place = "pit" } },
  { p = "rest" },
]
"""
FROG = 'chain.pad = { start = "left", p.left.right = 1, p.right.left = 1 }'
HALL = """
[chain.place]
start = "hall"
p.hall = { hall = "1/4", trap = "1/4", a = "rest" }
p.trap = { trap = 1 }
p.a = { b = 1 }
p.b = { a = "1/2", b = "1/2" }
"""
SIX = """
[process]
start = { done = false }
until = "done"
move = [{ p = "1/6", set = { done = true } }, { p = "rest" }]
"""
BOTH_SCORES = """
[process]
start = { won = 0, lost = 0 }
until = "abs(won - lost) = 2"
move = [{ p = 0.6, set = { won = "won + 1" } }, { p = "rest", set = { lost = "lost + 1" } }]
"""
DEUCE = 'process = { start.lead = 0, until = "abs(lead) = 2", move = [{ p = 1 }] }'
CUPS = """
[process]
start = { left = 1, right = 2 }
until = "left = 0"
move = [
  { p = "1/2", set = { left = "right", right = "left" } },
  { p = "1/2", set = { left = "left - 1" } },
]
"""
# Two balls leave the urn, and nothing says what happens once it is empty.
URN = """
[process]
start = { red = 1, blue = 2 }
move = [
  { p = "red / (red + blue)", set = { red = "red - 1" } },
  { p = "rest", set = { blue = "blue - 1" } },
]
"""
# The coin is settled first, the toss is fresh, and the test says something about the coin.
COIN = """
group.coin.p = { fair = "1/2", bent = "rest" }
table.toss = { given = "coin", p = { fair = "1/2", bent = "1/4" } }
table.test = { given = "coin", p = { fair = 0, bent = "1/2" } }
[process]
start = { heads = 0 }
fresh = ["toss"]
until = "heads = 1"
move = [{ set = { heads = "count(toss)" } }]
"""
SERVE = """
table.point = { given = "server", p = { A = 0.7, B = 0.4 } }
[process]
start = { server = "A", won = 0 }
fresh = ["point"]
move = [{ set = { server = "if(server = A, B, A)", won = "won + count(point)" } }]
"""
UMBRELLA = """
table.u = { given = "w", p = { wet = 0.9, dry = 0.2 } }
[chain.w]
start = { wet = 0.5, dry = 0.5 }
p = { wet = { wet = 0.7, dry = 0.3 }, dry = { wet = 0.3, dry = 0.7 } }
"""
OWN_NAMES = """
params = { steps = 3, time = 2 }
[process]
start = { x = 0 }
until = "x = steps"
move = [{ p = "1/2", set = { x = "x + 1" } }, { p = "rest" }]
"""


@pytest.mark.parametrize(
    ("spec", "query", "expected"),
    [
        (PIT, "E(steps)", INFINITE),
        (PIT, "P(place = out)", F(2, 3)),
        (PIT, "P(place != out)", 0),
        (PIT, "P(place = out or steps = inf)", 1),
        (PIT, "dist(place)", UNDEFINED),
        (PIT, "E(steps | place = out)", F(4, 3)),
        (PIT, "E((steps - 3)^2)", INFINITE),
        (PIT, "P(place[inf] = pit)", F(1, 3)),
        (PIT, "quantile(steps, 0.9)", INFINITE),
        (FROG, "stationary(pad)", {"left": F(1, 2), "right": F(1, 2)}),
        (FROG, "P(pad[inf] = left)", UNDEFINED),
        (FROG, "P(pad[1001] = right)", 1),
        (FROG, "dist(time(pad = left, after = 1))", {2: 1}),
        (HALL, "stationary(place)", UNDETERMINED),
        (HALL, "dist(place[inf])", {"trap": F(1, 3), "a": F(2, 9), "b": F(4, 9)}),
        (HALL, "E(visits(place = a))", INFINITE),
        (HALL, "E(visits(place = hall))", F(4, 3)),
        (HALL, "dist(visits(place = trap))", {0: F(2, 3), INFINITE: F(1, 3)}),
        (SIX, "Var(steps)", 30),
        (SIX, "P(mod(steps, 2) = 1)", F(6, 11)),
        (SIX, "P(steps > E(steps))", F(5, 6) ** 6),
        (SIX, "E(steps | steps > 3)", 9),
        (SIX, "E(min(steps, 2))", F(11, 6)),
        (SIX, "E(max(steps, 2))", 6 + F(1, 6)),
        (SIX, "median(steps)", 4),
        (SIX, "argmax(steps)", 1),
        (SIX, "dist(steps | steps <= 2)", {1: F(6, 11), 2: F(5, 11)}),
        (BOTH_SCORES, "P(steps = 4, won > lost)", F(48, 100) * F(36, 100)),
        (CUPS, "dist(left[1], right[1])", {"2, 1": F(1, 2), "0, 2": F(1, 2)}),
        (CUPS, "P(left[3] = 0)", F(3, 4)),
        (CUPS, "E(visits(left = 0))", 1),
        (CUPS, "P(ever(steps = 2 and left = 0))", 0),
        (URN, "P(red[2] = 0)", F(2, 3)),
        (COIN, "E(steps)", 3),
        (COIN, "E(steps | not test)", F(2, 3) * 2 + F(1, 3) * 4),
        (COIN, "P(bent | steps = 1)", F(1, 3)),
        (SERVE, "E(won[4])", F(22, 10)),
        (UMBRELLA, "P(u[inf])", F(55, 100)),
        (UMBRELLA, "P(w[1] = wet | u[1..2] = [true, true])", F(621, 703)),
        (OWN_NAMES, "E(time(x = steps)) + time", 8),
    ],
)
def test_corner(spec, query, expected):
    assert bayesspec.loads(spec).ask(query) == expected


def test_a_question_may_start_elsewhere():
    assert bayesspec.loads(CUPS).ask("E(steps)", start={"left": 0}) == 0
    even = {"left": "1/2", "right": "1/2"}
    assert bayesspec.loads(FROG).ask("P(pad[inf] = left)", start=even) == F(1, 2)


def test_a_long_walk_has_the_chance_and_the_length_of_the_formulas():
    spec = """[process]
    start = { s = 1400 }
    until = "s = 0 or s = 3000"
    move = [{ p = "9/19", set = { s = "s + 1" } }, { p = "rest", set = { s = "s - 1" } }]"""
    problem, ratio = bayesspec.loads(spec), F(10, 9)
    chance = (ratio**1400 - 1) / (ratio**3000 - 1)
    assert problem.ask("P(s = 3000)") == chance
    assert problem.ask("E(steps)") == 19 * (1400 - 3000 * chance)


def test_a_thousand_steps_are_filtered_and_decoded():
    seen = random.Random(1).choices([True, False], k=1000)
    given = f"u[1..1000] = {str(seen).lower()}"
    matrix, belief = np.array([[0.7, 0.3], [0.3, 0.7]]), np.array([0.5, 0.5])
    chances = [np.array([0.9, 0.2] if u else [0.1, 0.8]) for u in seen]
    best = np.log(belief * chances[0])
    for n, chance in enumerate(chances):
        belief = belief @ matrix * chance
        belief /= belief.sum()
        best = (best[:, None] + np.log(matrix)).max(axis=0) + np.log(chance) if n else best
    problem = bayesspec.loads(UMBRELLA)
    assert float(problem.ask(f"P(w[1000] = wet | {given})")) == pytest.approx(belief[0])
    path = [int(w == "dry") for w in problem.ask(f"argmax(w[1..1000] | {given})").split(", ")]
    factors = [0.5, *(matrix[a, b] for a, b in pairwise(path))]
    factors += [chance[w] for chance, w in zip(chances, path, strict=True)]
    assert np.log(factors).sum() == pytest.approx(best.max())


@pytest.mark.parametrize("size", [3, 12, 40])
@pytest.mark.parametrize("width", [2, 40])
def test_linear_equations_hold_whether_sparse_or_dense(size, width):
    rng = random.Random(size * width)
    equations = {
        n: {k: F(rng.randint(1, 9), 500) for k in ["a", *rng.sample(range(size), min(width, size))]}
        for n in range(size)
    }
    values = {n: x["a"] for n, x in solve_linear(equations, range(size), Budget()).items()}
    for n, terms in equations.items():
        assert values[n] == sum(x * values.get(k, 1) for k, x in terms.items())
    assert solve_linear(equations, [1], Budget()) == {1: {"a": values[1]}}


def test_the_engine_takes_any_field(monkeypatch):
    """Win by two, where a point is won with probability 1/√2."""
    p = real_roots(polynomial([-1, 0, 2]))[1]

    def transitions(self, state):
        return [Transition(Const(p), (state[0] + 1,)), Transition(Const(1 - p), (state[0] - 1,))]

    monkeypatch.setattr(MoveProcess, "transitions", transitions)
    problem = bayesspec.loads(DEUCE)
    decisive = p * p + (1 - p) * (1 - p)
    assert problem.ask("P(lead = 2)") == in_decimals(divide(p * p, decisive))
    assert problem.ask("E(steps)") == in_decimals(divide(2, decisive))
    assert problem.ask("P(lead[inf] = 2)") == in_decimals(divide(p * p, decisive))
    assert problem.ask("P(lead[3] = 1)") == in_decimals(2 * p * p * (1 - p))
