"""How many draws give each combination of totals: counts, sums, extremes, distinct values.

Every total but an extreme adds up over the kinds drawn, so all of them are packed into one whole
number, the exponent of a generating function. An extreme is a difference of two such functions.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from bayesspec.arithmetic import divide
from bayesspec.errors import error
from bayesspec.limits import Budget
from bayesspec.solve.chance.series import Cell, Polynomial, draws
from bayesspec.values import UNDEFINED

Values = tuple[Any, ...]
# An operation, and the column of a kind's values that it goes over.
Aggregate = tuple[str, int]
Totals = dict[Values, int]


class Tally:
    """Ways are ordered draws with replacement, and unordered ones without."""

    def __init__(self, aggregates: list[Aggregate], replace: bool, budget: Budget) -> None:
        self.aggregates, self.replace, self.budget = aggregates, replace, budget
        self._known: dict[object, Polynomial] = {}

    def __call__(self, stock: Mapping[Values, int], held: Sequence[Values], count: int) -> Totals:
        """The totals of what is `held` already and `count` more things from the stock."""
        left = dict(stock)
        for kind in () if self.replace else held:
            left[kind] -= 1
        self.budget.spend(8 * len(left))
        for operation, column in self.aggregates:
            if operation == "sum" and not all(isinstance(k[column], int | Fraction) for k in left):
                message = "a sum over copies needs exact, defined terms; take roots or logs after"
                raise error("unsupported", message)
            if any(kind[column] is UNDEFINED for kind in left):
                message = "this is undefined for some copies; guard it with if(…)"
                raise error("unsupported", message)
        return self._totals(self.aggregates, left, held, count)

    def _totals(
        self, aggregates: list[Aggregate], stock: dict[Values, int], held: Sequence[Values], n: int
    ) -> Totals:
        for position, (operation, _) in enumerate(aggregates):
            if operation in ("min", "max"):
                return self._extreme(aggregates, position, stock, held, n)
        self.budget.spend(40 + 8 * len(stock))
        packing = _Packing(aggregates, [*stock, *held], n + len(held))
        cells = packing.cells(stock, held)
        key = (frozenset(cells.items()), n, packing.unit, packing.by_size)
        if key not in self._known:
            self._known[key] = draws(cells, n, self.replace, packing.occupancy, self.budget)
        start = sum(map(packing.exponent, held))
        self.budget.spend(4 * len(self._known[key]) * len(aggregates))
        totals: Totals = {}
        for exponent, ways in self._known[key].items():
            values = tuple([read(start + exponent) for read in packing.readers])
            totals[values] = totals.get(values, 0) + ways
        return totals

    def _extreme(
        self,
        aggregates: list[Aggregate],
        position: int,
        stock: dict[Values, int],
        held: Sequence[Values],
        n: int,
    ) -> Totals:
        """The maximum is m in the draws of nothing above m, less those of nothing so high."""
        operation, column = aggregates[position]
        others = aggregates[:position] + aggregates[position + 1 :]
        pick = max if operation == "max" else min
        used = {c for _, c in others}
        levels: dict[Any, list[Values]] = {}
        for kind in [*stock, *held]:
            levels.setdefault(kind[column], [])
        for kind in stock:
            levels[kind[column]].append(kind)
        allowed: dict[Values, int] = {}
        totals: Counter[Values] = Counter()
        before: Totals = {}
        for level in self.budget.paced(sorted(levels, reverse=operation == "min")):
            for kind in levels[level]:
                merged = tuple([value if c in used else None for c, value in enumerate(kind)])
                allowed[merged] = allowed.get(merged, 0) + stock[kind]
            within = self._totals(others, allowed, held, n)
            extreme = pick([level, *(kind[column] for kind in held)])
            for values, ways in within.items():
                if new := ways - before.get(values, 0):
                    totals[(*values[:position], extreme, *values[position:])] += new
            before = within
        return totals


class _Packing:
    """The digits of an exponent, in mixed radix: one for each total that adds up.

    The column with the most values among `distinct` and `pattern` sorts kinds into cells, and its
    digits, the highest, count occupied cells. Any other such column has a digit for each value.
    """

    def __init__(self, aggregates: list[Aggregate], kinds: list[Values], size: int) -> None:
        self.kinds, self.size = kinds, size
        self.unit = 1
        self._digits: list[Callable[[Values], int]] = []
        grouped = {c for operation, c in aggregates if operation in ("distinct", "pattern")}
        self.column = max(sorted(grouped), key=lambda c: len({k[c] for k in kinds}), default=None)
        self.by_size = ("pattern", self.column) in aggregates
        sizes = {c: self._sizes(c) for c in sorted(grouped)}
        self.readers = [self._reader(operation, c, sizes) for operation, c in aggregates]
        if self.column is None:
            self.unit = 0

    def _reader(
        self, operation: str, column: int, sizes: dict[int, Callable[[int], list[int]]]
    ) -> Callable[[int], Any]:
        if operation == "pattern":
            return lambda exponent: tuple(sorted(sizes[column](exponent), reverse=True))
        if operation == "distinct" and column == self.column and not self.by_size:
            return lambda exponent: exponent // self.unit
        if operation == "distinct":
            return lambda exponent: len(sizes[column](exponent))
        total = self._sum(lambda kind: kind[column])
        return (lambda exponent: total(exponent) > 0) if operation == "any" else total

    def _sum(self, term: Callable[[Values], Any]) -> Callable[[int], Any]:
        """A new digit, for terms moved and scaled to be whole numbers from 0."""
        terms = {term(kind) for kind in self.kinds}
        least = min(terms, default=0)
        scale = math.lcm(*[t.denominator for t in terms])
        unit, radix = self.unit, int((max(terms, default=0) - least) * scale) * self.size + 1
        self.unit *= radix
        self._digits.append(lambda kind: int((term(kind) - least) * scale) * unit)
        start = least * self.size
        if scale == 1:
            return lambda exponent: exponent // unit % radix + start
        return lambda exponent: divide(exponent // unit % radix + start * scale, scale)

    def _sizes(self, column: int) -> Callable[[int], list[int]]:
        """The sizes of the sets of equal values in a column."""
        if column == self.column:
            return self._cell_sizes
        values = dict.fromkeys(kind[column] for kind in self.kinds)
        counts = [self._sum(lambda kind, v=v: kind[column] == v) for v in values]  # type: ignore[misc]
        return lambda exponent: [size for count in counts if (size := count(exponent))]

    def _cell_sizes(self, exponent: int) -> list[int]:
        sizes: list[int] = []
        digits, size = exponent // self.unit, 1
        while digits:
            digits, cells = divmod(digits, self.size + 1)
            sizes += [size] * cells
            size += 1
        return sizes

    def exponent(self, kind: Values) -> int:
        return sum([digit(kind) for digit in self._digits])

    def occupancy(self, things: int) -> int:
        """What a cell with so many things in it adds to the exponent."""
        if not things:
            return 0
        return self.unit * int((self.size + 1) ** (things - 1)) if self.by_size else self.unit

    def cells(self, stock: Mapping[Values, int], held: Sequence[Values]) -> Counter[Cell]:
        """How many cells there are of each make."""
        contents: dict[Any, Counter[int]] = {}
        for kind, weight in stock.items():
            if weight:
                exponent = self.exponent(kind)
                name = exponent if self.column is None else kind[self.column]
                contents.setdefault(name, Counter())[exponent] += weight
        taken = Counter(() if self.column is None else [kind[self.column] for kind in held])
        return Counter(
            Cell(taken[name], tuple(sorted(contents.get(name, {}).items())))
            for name in {**contents, **taken}
        )
