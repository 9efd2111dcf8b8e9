"""How many draws give each combination of totals: counts, sums, extremes, distinct values.

Every total but an extreme adds up over the kinds drawn, so all of them are packed into one whole
number, the exponent of a generating function. An extreme is a difference of two such functions.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.core.errors import error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.values import UNDEFINED
from bayesspec.solve.chance.repeats.packing import ColumnTotal, Packing, Values
from bayesspec.solve.chance.repeats.series import Polynomial, draws

Totals = dict[Values, int]


class Tally:
    """Ways are ordered draws with replacement, and unordered ones where the urn has `growth`."""

    def __init__(self, aggregates: list[ColumnTotal], growth: int, budget: Budget) -> None:
        self.aggregates, self.growth, self.budget = aggregates, growth, budget
        self._known: dict[object, Polynomial] = {}

    def __call__(self, stock: Mapping[Values, int], held: Sequence[Values], count: int) -> Totals:
        """The totals of what is `held` already and `count` more things from the stock."""
        left = dict(stock)
        for kind in held:
            left[kind] += self.growth
        self.budget.spend(8 * len(left))
        for operation, column, _ in self.aggregates:
            if operation == "sum" and not all(isinstance(k[column], int | Fraction) for k in left):
                raise error("unsupported", Message("tables.inexact-sum"))
            if any(kind[column] is UNDEFINED for kind in left):
                raise error("unsupported", Message("tables.undefined-copy"))
        return self._matched(self.aggregates, 0, left, held, count)

    def _matched(
        self,
        aggregates: list[ColumnTotal],
        start: int,
        stock: dict[Values, int],
        held: Sequence[Values],
        n: int,
    ) -> Totals:
        """Count the draws that have each sought pattern, and find the others by subtraction."""
        at = next((i for i in range(start, len(aggregates)) if aggregates[i].sought), None)
        if at is None:
            return self._totals(aggregates, stock, held, n)
        others = self._matched(aggregates[:at] + aggregates[at + 1 :], at, stock, held, n)
        totals = Counter({(*v[:at], False, *v[at:]): ways for v, ways in others.items()})
        for v, ways in self._matched(aggregates, at + 1, stock, held, n).items():
            if v[at] == aggregates[at].sought:
                totals[(*v[:at], True, *v[at + 1 :])] += ways
                totals[(*v[:at], False, *v[at + 1 :])] -= ways
        return +totals

    def _totals(
        self,
        aggregates: list[ColumnTotal],
        stock: dict[Values, int],
        held: Sequence[Values],
        n: int,
    ) -> Totals:
        for position, (operation, _, _) in enumerate(aggregates):
            if operation in ("min", "max"):
                return self._extreme(aggregates, position, stock, held, n)
        self.budget.spend(40 + 8 * len(stock))
        packing = Packing(aggregates, [*stock, *held], n + len(held))
        cells = packing.cells(stock, held)
        key = (frozenset(cells.items()), n, packing.unit, packing.by_size, packing.sought)
        if key not in self._known:
            self._known[key] = draws(cells, n, self.growth, packing, self.budget)
        start = sum(map(packing.exponent, held))
        self.budget.spend(4 * len(self._known[key]) * len(aggregates))
        totals: Totals = {}
        for exponent, ways in self._known[key].items():
            values = tuple([read(start + exponent) for read in packing.readers])
            totals[values] = totals.get(values, 0) + ways
        return totals

    def _extreme(
        self,
        aggregates: list[ColumnTotal],
        position: int,
        stock: dict[Values, int],
        held: Sequence[Values],
        n: int,
    ) -> Totals:
        """The maximum is m in the draws of nothing above m, less those of nothing so high."""
        operation, column, _ = aggregates[position]
        others = aggregates[:position] + aggregates[position + 1 :]
        pick = max if operation == "max" else min
        used = {other.column for other in others}
        levels: dict[Any, list[Values]] = {}
        for kind in [*stock, *held]:
            levels.setdefault(kind[column], [])
        for kind in stock:
            levels[kind[column]].append(kind)
        allowed: dict[Values, int] = {}
        totals: Counter[Values] = Counter()
        before: Totals = {}
        for level in self.budget.paced(sorted(levels, key=by_size, reverse=operation == "min")):
            for kind in levels[level]:
                merged = tuple([value if c in used else None for c, value in enumerate(kind)])
                allowed[merged] = allowed.get(merged, 0) + stock[kind]
            within = self._totals(others, allowed, held, n)
            extreme = pick([level, *(kind[column] for kind in held)], key=by_size)
            for values, ways in within.items():
                if new := ways - before.get(values, 0):
                    totals[(*values[:position], extreme, *values[position:])] += new
            before = within
        return totals
