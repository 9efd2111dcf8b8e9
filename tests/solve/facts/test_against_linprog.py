from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest
from scipy.optimize import linprog

from bayesspec.core.errors import SpecError
from bayesspec.numbers.values import UNDETERMINED
from tests.solve.facts.problems import World, ask, problem


def reference(world, facts, top, bottom, direction):
    """The bound of a ratio, by scaling the distribution so that the bottom is 1."""
    equal = [[float(o in bottom) for o in world.outcomes]]
    equal += [[float(w) for w in weights] for _, relation, weights in facts if relation == "="]
    below = [
        [float(w if relation == "<=" else -w) for w in weights]
        for _, relation, weights in facts
        if relation != "="
    ]
    cost = [-direction * (o in top) for o in world.outcomes]
    sides = [1] + [0] * (len(equal) - 1)
    result = linprog(cost, below or None, [0] * len(below) or None, equal, sides)
    return -direction * result.fun if result.success else None


@pytest.mark.parametrize("seed", range(60))
def test_bounds_agree_with_linprog_and_hold_the_hidden_value(seed):
    random = Random(seed)
    world = World(random, "ABCDE"[: random.randint(2, 5)])
    facts = [world.fact() for _ in range(random.randint(0, 3 * len(world.names)))]
    model = problem([text for text, _, _ in facts], world.names)
    for _ in range(3):
        query, top, bottom = world.measure()
        low, high = ask(model, f"lower({query})"), ask(model, f"upper({query})")
        assert low == pytest.approx(reference(world, facts, top, bottom, -1), abs=1e-7)
        assert high == pytest.approx(reference(world, facts, top, bottom, 1), abs=1e-7)
        assert low <= world.p(top) / world.p(bottom) <= high
        assert ask(model, query) == (low if low == high else UNDETERMINED)
        assert ask(model, f"{low} <= {query} <= {high}") is True
        assert ask(model, f"{query} > {(low + high) / Fraction(2)}") is (
            low < high and UNDETERMINED
        )


@pytest.mark.parametrize("seed", range(40))
def test_a_conflict_is_real_and_minimal(seed):
    random = Random(seed)
    worlds = [World(random, "ABC") for _ in range(2)]
    facts = [random.choice(worlds).fact() for _ in range(12)]
    facts = list({fact[0]: fact for fact in facts if "|" not in fact[0]}.values())
    everything = worlds[0].everything

    def can_hold(some):
        return reference(worlds[0], some, everything, everything, 1) is not None

    try:
        problem([text for text, _, _ in facts], "ABC")
    except SpecError as failure:
        named = [fact for fact in facts if fact[0] in failure.faults[0].details["facts"]]
        assert not can_hold(named)
        assert all(can_hold([other for other in named if other != fact]) for fact in named)
    else:
        assert can_hold(facts)


@pytest.mark.parametrize("seed", range(30))
def test_independent_events_with_one_unknown_keep_the_hidden_root(seed):
    random = Random(seed)
    world = World(random, "ABCD"[: random.randint(2, 4)])
    chances = [Fraction(random.randint(1, 9), 10) for _ in world.names]
    world.weights = {
        outcome: prod(p if holds else 1 - p for p, holds in zip(chances, outcome, strict=True))
        for outcome in product((False, True), repeat=len(chances))
    }
    known = [f"independent({', '.join(world.names)})"]
    for name, p in zip(world.names[1:], chances[1:], strict=True):
        ways = [f"{p}", f"{p / chances[0]} * P(A)", f"{p + chances[0]} - P(A)"]
        known.append(f"P({name}) = {random.choice(ways)}")
    joined = random.choice([" or ", " and "])
    test = any if joined == " or " else all
    known.append(f"P({joined.join(world.names)}) = {world.p(filter(test, world.outcomes))}")
    model = problem(known, world.names)
    query, top, bottom = world.measure()
    assert ask(model, f"P(A) = {chances[0]}") in (True, UNDETERMINED)
    hidden = world.p(top) / world.p(bottom)
    assert ask(model, f"lower({query})") <= hidden <= ask(model, f"upper({query})")
    assert ask(model.supposing({}, [f"P(A) = {chances[0]}"]), query) == hidden
