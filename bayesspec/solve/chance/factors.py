"""Sparse tables of whole-number weights, and variable elimination over them.

Each variable has a field of bits, so one int is a whole combination of states, and dropping or
matching variables is a mask. Combinations of weight 0 are simply absent.
"""

import heapq
import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bayesspec import limits
from bayesspec.limits import Budget


class Field:
    """Where a variable's state lies in a key."""

    __slots__ = ("codes", "mask", "shift", "values")

    def __init__(self, shift: int, values: Iterable[Any]) -> None:
        self.shift = shift
        self.values = list(values)
        self.codes = {value: position << shift for position, value in enumerate(self.values)}
        self.mask = ((1 << max(1, (len(self.values) - 1).bit_length())) - 1) << shift

    def value(self, key: int) -> Any:
        return self.values[(key & self.mask) >> self.shift]


class Factor(NamedTuple):
    fields: list[Field]
    mask: int
    table: dict[int, int]


class Layout:
    """The fields and tables of a model's plain variables, made when first needed and then kept."""

    def __init__(self) -> None:
        self.fields: dict[Hashable, Field] = {}
        self.tables: dict[str, tuple[Factor, int]] = {}
        self.width = 0

    def field(self, name: Hashable, values: Iterable[Any]) -> Field:
        if (field := self.fields.get(name)) is None:
            field = self.fields[name] = Field(self.width, values)
            self.width = field.mask.bit_length()
        return field


def factor(fields: Iterable[Field], table: dict[int, int]) -> Factor:
    distinct = list(dict.fromkeys(fields))
    return Factor(distinct, sum([field.mask for field in distinct]), table)


def packed(fields: Sequence[Field], rows: Mapping[tuple[Any, ...], int]) -> Factor:
    """Rows of values as a factor, less those with a value that a field lacks or two for one."""
    codes = [field.codes for field in fields]
    first = [fields.index(field) for field in fields]
    repeats = [(i, j) for j, i in enumerate(first) if i != j]
    table = {}
    for values, weight in rows.items():
        if repeats and any(values[i] != values[j] for i, j in repeats):
            continue
        key = 0
        for code in map(dict.get, codes, values):
            if code is None:
                break
            key |= code
        else:
            table[key] = weight
    return factor(fields, table)


def restricted(whole: Factor, mask: int, key: int) -> Factor:
    """The factor where the fields in `mask` have the states in `key`, without those fields."""
    mask &= whole.mask
    if not mask:
        return whole
    key &= mask
    table = {k ^ key: weight for k, weight in whole.table.items() if k & mask == key}
    return Factor([f for f in whole.fields if not f.mask & mask], whole.mask ^ mask, table)


def eliminate(factors: list[Factor], keep: Collection[Field], budget: Budget) -> dict[int, int]:
    """The product of the factors, summed over every field but those to keep."""
    if not all(f.table for f in factors):
        return {}
    order = _order(factors, keep, budget)
    turn = dict(zip(order, range(len(order)), strict=True))
    last = len(order)
    buckets: list[list[Factor]] = [[] for _ in range(last + 1)]

    def file(f: Factor) -> None:
        buckets[min([turn.get(field, last) for field in f.fields], default=last)].append(f)

    for f in factors:
        file(f)
    for field, bucket in zip(order, buckets, strict=False):
        file(_product(bucket, field.mask, budget))
        bucket.clear()
    return _product(buckets[last], 0, budget).table if buckets[last] else {0: 1}


def _order(factors: list[Factor], keep: Collection[Field], budget: Budget) -> list[Field]:
    """Always the field whose neighbours have the fewest bits, and so make the smallest table."""
    neighbours: dict[Field, set[Field]] = {}
    span: dict[Field, int] = {}
    for fields, mask, _ in factors:
        for field in fields:
            if field in span:
                neighbours[field].update(fields)
                span[field] |= mask
            elif field not in keep:
                neighbours[field], span[field] = set(fields), mask
    if len(span) < 2:
        return list(span)
    queue = [((mask ^ f.mask).bit_count(), f.shift, f) for f, mask in span.items()]
    heapq.heapify(queue)
    order, widest = [], 0
    while queue:
        bits, _, field = heapq.heappop(queue)
        if field not in span or (rest := span[field] ^ field.mask).bit_count() != bits:
            continue
        order.append(field)
        widest = max(widest, bits)
        del span[field]
        around = neighbours[field]
        around.remove(field)
        for other in around:
            if other in span:
                neighbours[other] |= around
                neighbours[other].remove(field)
                span[other] = mask = (span[other] | rest) ^ field.mask
                heapq.heappush(queue, ((mask ^ other.mask).bit_count(), other.shift, other))
    if 1 << widest > limits.TABLE_CELLS:
        _foresee(factors, order, budget)
    return order


def _foresee(factors: list[Factor], order: list[Field], budget: Budget) -> None:
    """Refuse at once if, with their zeros spread evenly, the tables would grow too large."""

    def bits(fields: Iterable[Field]) -> float:
        return sum(math.log2(len(field.values)) for field in fields)

    pending = [(set(f.fields), math.log2(len(f.table)) - bits(f.fields)) for f in factors]
    work = 0.0
    for field in order:
        used = [entry for entry in pending if field in entry[0]]
        fields = set().union(*(scope for scope, _ in used))
        size = bits(fields) + sum(density for _, density in used)
        work += 2 ** min(size, 99)
        budget.foresee(work)
        fields.remove(field)
        if min(size, bits(fields)) > math.log2(limits.TABLE_CELLS) + 1:
            budget.foresee(math.inf)
        pending = [entry for entry in pending if field not in entry[0]]
        pending.append((fields, min(0, size - bits(fields))))


def _product(factors: list[Factor], drop: int, budget: Budget) -> Factor:
    """Small tables first, summing over `drop` in the same pass as the last product."""
    factors.sort(key=lambda f: len(f.table))
    result, *others = factors
    if not others:
        return _times(result, _ONE, drop, budget) if drop else result
    for other in others[:-1]:
        result = _times(other, result, 0, budget)
    return _times(others[-1], result, drop, budget)


_ONE = Factor([], 0, {0: 1})


def _times(a: Factor, b: Factor, drop: int, budget: Budget) -> Factor:
    shared, mask = a.mask & b.mask, (a.mask | b.mask) ^ drop
    if shared == a.mask:
        a, b = b, a
    table: dict[int, int] = {}
    so_far = table.get
    if shared == b.mask:
        budget.spend(len(a.table))
        match = b.table.get
        for key, weight in a.table.items():
            if other := match(key & shared):
                key &= mask
                table[key] = so_far(key, 0) + weight * other
    else:
        matches: dict[int, list[tuple[int, int]]] = {}
        for key, weight in b.table.items():
            matches.setdefault(key & shared, []).append((key & mask, weight))
        budget.spend(len(a.table) * len(b.table) // max(1, len(matches)))
        for key, weight in a.table.items():
            start = key & mask
            for rest, other in matches.get(key & shared, ()):
                rest |= start
                table[rest] = so_far(rest, 0) + weight * other
            if len(table) > 2 * limits.TABLE_CELLS:
                budget.foresee(math.inf)
    fields = [field for field in dict.fromkeys(a.fields + b.fields) if field.mask != drop]
    return Factor(fields, mask, table)
