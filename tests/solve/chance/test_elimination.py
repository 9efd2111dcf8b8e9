"""Elimination on random tables, against a sum over every combination of states."""

import math
from itertools import product
from random import Random

import pytest
from flint import fmpz_poly

from bayesspec.core.budget import Budget
from bayesspec.solve.chance import elimination
from bayesspec.solve.chance.elimination import Eliminator, ObservedFields
from bayesspec.solve.chance.factors import BitField, Factor


def whole_number(random):
    return random.randint(1, 9)


def polynomial(random):
    return fmpz_poly([random.randint(1, 9), random.randint(0, 3)])


def drawn_factors(random, weight):
    fields, shift = [], 0
    for size in [2, 2, 2, 3, 3, 5, 1]:
        fields.append(BitField(shift, range(size)))
        shift = fields[-1].end
    factors = []
    for field in fields:
        scope = {field: None} | dict.fromkeys(random.sample(fields, random.randint(0, 2)))
        keys = map(sum, product(*(each.codes.values() for each in scope)))
        table = {key: weight(random) for key in keys if random.random() < 0.85}
        factors.append(Factor(scope, table, sources=1))
    return fields, factors


def drawn_query(random, fields):
    keep = sum(field.mask for field in random.sample(fields, random.randint(0, 2)))
    observed = random.sample(fields, random.randint(0, 2))
    key = sum(random.choice(list(field.codes.values())) for field in observed)
    return keep, ObservedFields(sum(field.mask for field in observed), key)


def listed(fields, factors, keep, seen):
    table = {}
    for key in map(sum, product(*(field.codes.values() for field in fields))):
        if key & seen.mask == seen.key and all(key & f.mask in f.table for f in factors):
            kept = key & keep & ~seen.mask
            table[kept] = table.get(kept, 0) + math.prod(f.table[key & f.mask] for f in factors)
    return table


@pytest.mark.parametrize("weight", [whole_number, polynomial])
@pytest.mark.parametrize("unplanned, remembered", [(0, 100_000), (0, 100), (8, 100_000)])
def test_queries_in_a_row_agree_with_a_listing(monkeypatch, weight, unplanned, remembered):
    monkeypatch.setattr(elimination, "_BITS_NOT_WORTH_PLANNING", unplanned)
    monkeypatch.setattr(elimination, "_CELLS_REMEMBERED", remembered)
    random = Random(7)
    for _ in range(12):
        (fields, factors), eliminator = drawn_factors(random, weight), Eliminator()
        for _ in range(8):
            keep, seen = drawn_query(random, fields)
            expected = listed(fields, factors, keep, seen)
            assert eliminator.summed(factors, keep, seen, Budget()) == expected
            found = eliminator.in_proportion(factors, keep, seen, Budget())
            assert found.keys() == expected.keys()
            whole, expected_whole = sum(found.values()), sum(expected.values())
            assert all(found[key] * expected_whole == expected[key] * whole for key in found)


def test_a_remembered_step_costs_as_much_as_a_new_one():
    (_, factors), eliminator = drawn_factors(Random(1), whole_number), Eliminator()
    first, second = Budget(10_000), Budget(10_000)
    eliminator.summed(factors, 0, ObservedFields(), first)
    eliminator.summed(factors, 0, ObservedFields(), second)
    assert first.left == second.left < 10_000
