"""Random events over random tables with gaps and weights, against sums written out in full."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from bayesspec.numbers.values import UNDEFINED
from tests.solve.data.problems import ask, inline

VALUES = {"y": ["p", "q", "r"], "f": ["a", "b", "c"], "g": ["d", "e"], "h": [1, 2, 5]}


def table(rng):
    def cell(name):
        return "" if rng.random() < 0.1 else rng.choice(VALUES[name])

    rows = [{**{name: cell(name) for name in VALUES}, "n": rng.randint(0, 3)} for _ in range(12)]
    # Every class has every feature, so that no estimate is 0/0.
    return rows + [{"y": y, "f": "a", "g": "d", "h": 1, "n": 1} for y in VALUES["y"]]


def problem_of(rows, model=None):
    return inline("y f g h n", [row.values() for row in rows], model, weight="n", values=VALUES)


def event(rng, depth=2, names="yfgh"):
    """Its text, its test, and the columns that it needs."""
    form = rng.choice(["=", "=", "!=", "in", "<"] + ["and", "and", "or", "not"] * bool(depth))
    if form in ("and", "or"):
        (a, f, x), (b, g, y) = event(rng, depth - 1, names), event(rng, depth - 1, names)
        join = all if form == "and" else any
        return f"({a} {form} {b})", lambda row: join([f(row), g(row)]), x | y
    if form == "not":
        text, test, needs = event(rng, depth - 1, names)
        return f"(not {text})", lambda row: not test(row), needs
    if form == "<":
        return "2 * h < 5", lambda row: 2 * row["h"] < 5, {"h"}
    name = rng.choice(names)
    u, v = rng.sample(VALUES[name], 2)
    if form == "in":
        return f"{name} in [{u}, {v}]", lambda row: row[name] in (u, v), {name}
    return f"{name} {form} {u}", lambda row: (row[name] == u) == (form == "="), {name}


def share(rows, name, value, alpha):
    known = [row for row in rows if row[name] != ""]
    part = sum(row["n"] for row in known if row[name] == value)
    return Fraction(part + alpha) / (sum(row["n"] for row in known) + alpha * len(VALUES[name]))


def worlds(rows, alpha, prior):
    for values in product(*VALUES.values()):
        world = dict(zip(VALUES, values, strict=True))
        own = [row for row in rows if row["y"] == world["y"]]
        p = share(rows, "y", world["y"], alpha if prior == "smoothed" else 0)
        p = Fraction(1, 3) if prior == "uniform" else p
        yield world, p * prod(share(own, name, world[name], alpha) for name in "fgh")


def ratio(cases, test, condition):
    whole = sum(p for case, p in cases if condition(case))
    part = sum(p for case, p in cases if condition(case) and test(case))
    return Fraction(part) / whole if whole else UNDEFINED


def agree(problem, query, expected):
    assert ask(problem, query) == expected, query
    assert problem.explain(problem.bind(query).expr).result.value == expected, query


@pytest.mark.parametrize("seed", range(15))
def test_relative_frequencies(seed):
    rng = random.Random(seed)
    problem = problem_of(rows := table(rng))
    for _ in range(10):
        (a, test, x), (b, condition, y) = event(rng), event(rng)
        cases = [(row, row["n"]) for row in rows if all(row[name] != "" for name in x | y)]
        agree(problem, f"P({a} | {b})", ratio(cases, test, condition))
        agree(problem, f"count({a}, {b})", sum(n for r, n in cases if test(r) and condition(r)))
        known = [row for row in rows if all(row[name] != "" for name in {"h", *y})]
        hs = [Fraction(row["h"]) for row in known if condition(row) for _ in range(row["n"])]
        mean = sum(hs) / len(hs) if hs else UNDEFINED
        agree(problem, f"E(h | {b})", mean)
        variance = sum((h - mean) ** 2 for h in hs) / (len(hs) - 1) if hs[1:] else UNDEFINED
        agree(problem, f"Var(h | {b})", variance)
        agree(problem, f"Cov(h, h + 1 | {b})", variance)


@pytest.mark.parametrize("seed", range(15))
def test_one_question_uses_one_set_of_rows(seed):
    rng = random.Random(seed)
    problem = problem_of(rows := table(rng))
    for _ in range(5):
        (a, test, x), (b, condition, y) = event(rng), event(rng)
        cases = [(row, row["n"]) for row in rows if all(row[name] != "" for name in x | y)]
        p, given = ratio(cases, test, bool), ratio(cases, test, condition)
        agree(problem, f"P({a}, {b}) / P({b})", given)
        agree(problem, f"freq({a}) + 0 * count({b})", p)
        agree(problem, f"independent({a}, {b})", given in (p, UNDEFINED))


@pytest.mark.parametrize("seed", range(25))
def test_any_event_has_the_models_probability(seed):
    rng = random.Random(seed)
    rows, alpha = table(rng), rng.choice([0, 1, Fraction(1, 2)])
    prior = rng.choice(["frequency", "smoothed", "uniform"])
    model = {"class": "y", "categorical": ["h"], "smoothing": str(alpha), "prior": prior}
    problem, cases = problem_of(rows, model), list(worlds(rows, alpha, prior))
    for _ in range(8):
        (a, test, _), (b, condition, _) = event(rng), event(rng)
        agree(problem, f"P({a})", p := ratio(cases, test, bool))
        agree(problem, f"P({a} | {b})", given := ratio(cases, test, condition))
        agree(problem, f"independent({a}, {b})", given in (p, UNDEFINED))
        spread = {v: ratio(cases, lambda w, v=v: w["f"] == v, condition) for v in VALUES["f"]}
        spread = UNDEFINED if given is UNDEFINED else {v: p for v, p in spread.items() if p}
        agree(problem, f"dist(f | {b})", spread)
        if given is UNDEFINED:
            agree(problem, f"E(h | {b})", UNDEFINED)
            continue
        agree(problem, f"E(if({a}, 6, 0) | {b})", 6 * given)
        chances = {h: ratio(cases, lambda w, h=h: w["h"] == h, condition) for h in VALUES["h"]}
        mean = sum(h * p for h, p in chances.items())
        variance = sum((h - mean) ** 2 * p for h, p in chances.items())
        agree(problem, f"Var(h | {b})", variance)
        agree(problem, f"Cov(h, 2 * h | {b})", 2 * variance)


@pytest.mark.parametrize("seed", range(10))
def test_evidence_by_marginals(seed):
    rng = random.Random(seed)
    rows, alpha = table(rng), rng.choice([1, 2])
    model = {"class": "y", "categorical": ["h"], "smoothing": alpha, "evidence": "marginals"}
    problem, cases = problem_of(rows, model), list(worlds(rows, alpha, "frequency"))
    f, g = rng.choice(VALUES["f"]), rng.choice(VALUES["g"])
    evidence = share(rows, "f", f, alpha) * share(rows, "g", g, alpha)
    agree(problem, f"P({f}, {g})", evidence)
    values = {
        y: ratio(cases, lambda w, y=y: (w["y"], w["f"], w["g"]) == (y, f, g), bool) / evidence
        for y in VALUES["y"]
    }
    agree(problem, f"P(p | {f}, {g})", values["p"])
    agree(problem, f"P(not p | {f}, {g})", values["q"] + values["r"])
    agree(problem, f"dist(y | {f}, {g})", values)
    agree(problem, f"E(if(p, 6, 0) | {f}, {g})", 6 * values["p"])
    agree(problem, f"P({f} | q)", share([r for r in rows if r["y"] == "q"], "f", f, alpha))
