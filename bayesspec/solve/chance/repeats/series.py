"""Generating functions for draws from an urn whose things are sorted into cells."""

import heapq
import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import exact_quotient
from bayesspec.solve.chance.repeats.packing import Packing, UrnCell

# Ways by exponent; and such a polynomial for each number of things drawn.
Polynomial = dict[int, int]
Series = list[Polynomial]
_MOST_ROWS_KEPT = 400


def draws(
    cells: Mapping[UrnCell, int], n: int, growth: int, packing: Packing, budget: Budget
) -> Polynomial:
    """The ways to draw n things, by their exponents' sum plus each cell's `occupancy`."""
    weight = sum(w * alike for cell, alike in cells.items() for _, w in cell.kinds)
    bits = n * (weight.bit_length() if type(weight) is int else 1)
    if not growth and not packing.occupancy(1):
        return _power({e: w for cell in cells for e, w in cell.kinds}, n, bits, budget)
    urn = _Urn(n, growth, packing, budget, min(bits, weight + n * (growth > 0)) if growth else bits)
    urn.is_only_cell = len(cells) == 1
    result: Series = [{0: 1}]
    for done, (cell, alike) in enumerate(cells.items(), start=1):
        result = urn.times(result, urn.alike(cell, alike), len(cells) - done)
    return result[n] if n < len(result) else {}


def _power(base: Polynomial, n: int, bits: int, budget: Budget) -> Polynomial:
    """A polynomial's nth power, by J. C. P. Miller's recurrence."""
    if not base or not n:
        return {} if n else {0: 1}
    lowest = min(base)
    terms = [(exponent - lowest, w) for exponent, w in base.items() if exponent != lowest]
    steps = [exponent for exponent, _ in terms]
    size = n * max(steps, default=0) // (math.gcd(*steps) or 1) + 1
    size = min(size, math.comb(n + len(terms), min(n, len(terms))))
    budget.spend(math.inf if size > limits.TABLE_CELLS else size * len(terms) * (2 + bits // 600))
    result: Polynomial = {}
    sums, pending = {0: 0}, [0]
    while pending:
        k = heapq.heappop(pending)
        coefficient = exact_quotient(sums.pop(k), k * base[lowest]) if k else base[lowest] ** n
        if coefficient:
            result[k + n * lowest] = coefficient
            for exponent, w in terms:
                if k + exponent not in sums:
                    sums[k + exponent] = 0
                    heapq.heappush(pending, k + exponent)
                sums[k + exponent] += (n * exponent - k) * w * coefficient
    return result


class _Urn:
    def __init__(self, n: int, growth: int, packing: Packing, budget: Budget, bits: int) -> None:
        self.n, self.growth, self.packing, self.budget = n, growth, packing, budget
        self.occupancy = packing.occupancy
        # Then only draws of all n are wanted of it.
        self.is_only_cell = False
        self.cost = 1 + (bits / 1000) ** 1.6

    def times(self, a: Series, b: Series, to_come: int = 1) -> Series:
        """Draws from either. With no more products `to_come`, only draws of n are wanted."""
        n, sizes = self.n, list(accumulate(map(len, b)))
        if to_come:
            work = sum(len(p) * sizes[min(n - i, len(b) - 1)] for i, p in enumerate(a))
        else:
            work = sum(len(p) * len(b[n - i]) for i, p in enumerate(a) if n - i < len(b))
        self.budget.foresee(work * self.cost * max(1, to_come))
        self.budget.spend(work * self.cost)
        result: Series = [{} for _ in range(min(n + 1, len(a) + len(b) - 1))]
        for i, left in enumerate(a):
            for j in range(0 if to_come else n - i, min(len(b), n - i + 1) if left else 0):
                if right := b[j]:
                    orders = 1 if self.growth else math.comb(i + j, j)
                    _add_product(result[i + j], left, right, orders)
        return self._pruned(result)

    def _pruned(self, series: Series) -> Series:
        if not self.packing.sought:
            return series
        is_viable = self.packing.can_grow_into_sought
        return [
            {e: ways for e, ways in polynomial.items() if is_viable(e)} for polynomial in series
        ]

    def one(self, cell: UrnCell) -> Series:
        series: Series = [{0: 1}]
        for exponent, w in cell.kinds:
            most = min(self.n, w) if self.growth < 0 else self.n
            self.budget.spend(most * self.cost)
            ways = [1]
            for k in range(most):
                more = ways[-1] * (w + self.growth * k)
                ways.append(more // (k + 1) if self.growth else more)
            series = self.times(series, [{k * exponent: way} for k, way in enumerate(ways)])
        return self._pruned(
            [
                {exponent + shift: way for exponent, way in polynomial.items()}
                for k, polynomial in enumerate(series)
                for shift in [self.occupancy(cell.held + k)]
            ]
        )

    def alike(self, cell: UrnCell, count: int) -> Series:
        """Draws from so many cells of one make."""
        untouched = not cell.held and count > 1
        if untouched and len(cell.kinds) == 1 and self.occupancy(1) == self.occupancy(2):
            return self._occupied(*cell.kinds[0], count)
        result = series = self.one(cell)
        if not untouched:
            for _ in range(count - 1):
                result = self.times(result, series)
            return result
        # Choose which j cells are occupied, then put at least one thing in each.
        occupied: Series = [{}, *series[1:]]
        filled: Series = [{0: 1}]
        result = [{0: 1}, *({} for _ in range(self.n))]
        most = min(count, self.n)
        for j in range(1, most + 1):
            filled = self.times(filled, occupied, 1 + (most - j) // 4)
            for k, polynomial in enumerate(filled):
                _add_product(result[k], polynomial, {0: 1}, math.comb(count, j))
        return result

    def _occupied(self, exponent: int, w: int, count: int) -> Series:
        """The occupancy distribution: each thing opens a new cell or joins an occupied one."""
        unit, orders, rows = self.occupancy(1), 1, _occupancies(w, count, self.growth)
        each_row = min(self.n, count) * self.cost**0.6
        self.budget.foresee(self.n * each_row)
        self.budget.spend(
            (max(1, self.n + 1 - len(rows)) if self.is_only_cell else self.n) * each_row
        )
        for k in range(len(rows) - 1, self.n):
            pairs = enumerate(zip([*rows[k], 0], [0, *rows[k]], strict=True))
            ways = [
                joins * (j * w + self.growth * k) + opens * (count - j + 1) * w
                for j, (joins, opens) in pairs
            ]
            rows.append(ways[: count + 1])
        series: Series = [{0: 1}]
        for k in range(1, self.n + 1):
            orders *= k if self.growth else 1
            ways = rows[k] if k == self.n or not self.is_only_cell else []
            series.append(
                {
                    k * exponent + j * unit: exact_quotient(x, orders)
                    for j, x in enumerate(ways)
                    if x
                }
            )
        if len(rows) > _MOST_ROWS_KEPT:
            _occupancies.cache_clear()
        return series


@lru_cache(maxsize=1, typed=True)
def _occupancies(w: int, count: int, growth: int) -> list[list[int]]:
    """The rows found so far. An unknown size asks for one more row after another."""
    return [[1]]


def _add_product(total: Polynomial, a: Polynomial, b: Polynomial, multiplier: int) -> None:
    so_far = total.get
    for shift, weight in b.items():
        weight *= multiplier
        for exponent, ways in a.items():
            exponent += shift
            total[exponent] = so_far(exponent, 0) + ways * weight
