"""Sparse tables of weights.

Each variable has a field of bits, so one int is a whole combination of states, and dropping or
matching variables is a mask. Combinations of weight 0 are simply absent. Weights are only added
and multiplied, so they may be whole numbers or elements of any other exact ring.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from bayesspec.core import limits
from bayesspec.core.budget import Budget

T = TypeVar("T")
Table = dict[int, Any]
# A field's `extent` has this many bits for each doubling of its states.
_BITS_PER_DOUBLING = 3


class BitField:
    """The bits of a key that hold one variable's state. A constant takes no bits.

    `extent` is a second, finer mask. Counting the bits in a union of extents gives the logarithm
    of a table's size, where counting those of the keys would take five states for eight.
    """

    __slots__ = ("codes", "end", "extent", "mask", "shift", "values")

    def __init__(self, shift: int, values: Iterable[Any]) -> None:
        self.values = list(values)
        size = len(self.values) or 1
        self.shift, self.end = shift, shift + (size - 1).bit_length()
        self.codes = {value: position << shift for position, value in enumerate(self.values)}
        self.mask = (1 << self.end) - (1 << shift)
        self.extent = (1 << (size**_BITS_PER_DOUBLING - 1).bit_length()) - 1
        self.extent <<= _BITS_PER_DOUBLING * shift

    def value(self, key: int) -> Any:
        return self.values[(key & self.mask) >> self.shift]


class Factor:
    """A table over some fields. It is never changed, so queries can share it.

    `sources` counts the model's own tables that went into it. It is infinite for a table that
    belongs to one query, and so for whatever is made from that.
    """

    __slots__ = ("cells", "extent", "fields", "mask", "sources", "table")

    def __init__(self, fields: Iterable[BitField], table: Table, sources: float = math.inf) -> None:
        self.fields: list[BitField] = []
        self.table, self.sources = table, sources
        # `cells` counts the combinations, absent or not.
        mask, extent, cells = 0, 0, 1
        for field in fields:
            if field.mask and not field.mask & mask:
                self.fields.append(field)
                mask |= field.mask
                extent |= field.extent
                cells *= len(field.values)
        self.mask, self.extent, self.cells = mask, extent, cells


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
    table = {k ^ key: weight for k, weight in whole.table.items() if k & mask == key}
    return Factor([field for field in whole.fields if not field.mask & mask], table, whole.sources)


def _size(each: Factor) -> int:
    return len(each.table)


def product(factors: Sequence[Factor], drop: int, budget: Budget) -> Table:
    """Small tables first, summing over each field in `drop` with the last table that holds it."""
    if len(factors) < 2:
        mask, table = (factors[0].mask, factors[0].table) if factors else (0, {0: 1})
        return _times(table, mask, {0: 1}, 0, drop, budget) if drop else table
    first, second, *others = sorted(factors, key=_size) if len(factors) > 2 else factors
    later = []
    for other in reversed(others):
        later.append((other, drop & other.mask))
        drop &= ~other.mask
    table = _times(second.table, second.mask, first.table, first.mask, drop, budget)
    mask = (first.mask | second.mask) ^ drop
    for other, drop in reversed(later):
        table = _times(other.table, other.mask, table, mask, drop, budget)
        mask = (mask | other.mask) ^ drop
    return table


def _times(a: Table, a_mask: int, b: Table, b_mask: int, drop: int, budget: Budget) -> Table:
    shared, mask = a_mask & b_mask, (a_mask | b_mask) ^ drop
    if shared == a_mask or (shared != b_mask and len(a) < len(b)):
        a, b, b_mask = b, a, a_mask
    table: Table = {}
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
    matches: dict[int, list[tuple[int, Any]]] = {}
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
