"""Sparse tables of whole-number weights.

Each variable has a field of bits, so one int is a whole combination of states, and dropping or
matching variables is a mask. Combinations of weight 0 are simply absent.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from bayesspec.core import limits
from bayesspec.core.budget import Budget

T = TypeVar("T")


class BitField:
    """The bits of a key that hold one variable's state. A constant takes no bits."""

    __slots__ = ("codes", "end", "mask", "shift", "values")

    def __init__(self, shift: int, values: Iterable[Any]) -> None:
        self.values = list(values)
        self.shift, self.end = shift, shift + (len(self.values) - 1).bit_length()
        self.codes = {value: position << shift for position, value in enumerate(self.values)}
        self.mask = (1 << self.end) - (1 << shift)

    def value(self, key: int) -> Any:
        return self.values[(key & self.mask) >> self.shift]


class Factor:
    __slots__ = ("fields", "mask", "table")

    def __init__(self, fields: list[BitField], mask: int, table: dict[int, int]) -> None:
        self.fields, self.mask, self.table = fields, mask, table

    def cells(self) -> int:
        """How many combinations there are, absent or not."""
        return math.prod([len(field.values) for field in self.fields])


def factor(fields: Iterable[BitField], table: dict[int, int]) -> Factor:
    distinct = [field for field in dict.fromkeys(fields) if field.mask]
    return Factor(distinct, sum([field.mask for field in distinct]), table)


def keyed(fields: Sequence[BitField], rows: Mapping[tuple[Any, ...], T]) -> dict[int, T]:
    """Rows by their keys, less those with a value that a field lacks, or with two for one field."""
    if len(set(fields)) < len(fields):
        first = [fields.index(field) for field in fields]
        rows = {row: entry for row, entry in rows.items() if row == tuple([row[i] for i in first])}
    codes, table = [field.codes for field in fields], {}
    for values, entry in rows.items():
        key = 0
        for code in map(dict.get, codes, values):
            if code is None:
                break
            key |= code
        else:
            table[key] = entry
    return table


def restricted(whole: Factor, mask: int, key: int) -> Factor:
    """The factor where the fields in `mask` have the states in `key`, without those fields."""
    mask &= whole.mask
    key &= mask
    table = {k ^ key: weight for k, weight in whole.table.items() if k & mask == key}
    return Factor([f for f in whole.fields if not f.mask & mask], whole.mask ^ mask, table)


def _size(each: Factor) -> int:
    return len(each.table)


def product(factors: list[Factor], drop: int, budget: Budget) -> dict[int, int]:
    """Small tables first, summing over the field `drop` in the same pass as the last product."""
    if len(factors) > 2:
        factors = sorted(factors, key=_size)
    mask, table = (factors[0].mask, factors[0].table) if len(factors) > 1 else (0, {0: 1})
    for other in factors[1:-1]:
        table = _times(other.table, other.mask, table, mask, 0, budget)
        mask |= other.mask
    return _times(factors[-1].table, factors[-1].mask, table, mask, drop, budget)


def _times(
    a: dict[int, int], a_mask: int, b: dict[int, int], b_mask: int, drop: int, budget: Budget
) -> dict[int, int]:
    shared, mask = a_mask & b_mask, (a_mask | b_mask) ^ drop
    if shared == a_mask or (shared != b_mask and len(a) < len(b)):
        a, b, b_mask = b, a, a_mask
    table: dict[int, int] = {}
    so_far = table.get
    if shared == b_mask:
        budget.spend(len(a))
        match = b.get
        if not drop:
            return {key: w * other for key, w in a.items() if (other := match(key & shared))}
        for key, weight in a.items():
            if other := match(key & shared):
                key &= mask
                table[key] = so_far(key, 0) + weight * other
        return table
    matches: dict[int, list[tuple[int, int]]] = {}
    for key, weight in b.items():
        matches.setdefault(key & shared, []).append((key & mask, weight))
    work = len(a) * len(b) // (len(matches) or 1)
    budget.spend(math.inf if work > limits.WORKING_CELLS * (4 if drop else 1) else work)
    for key, weight in a.items():
        start = key & mask
        for rest, other in matches.get(key & shared, ()):
            rest |= start
            table[rest] = so_far(rest, 0) + weight * other
    return table
