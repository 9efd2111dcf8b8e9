"""Data by itself: probabilities are relative frequencies among the rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from bayesspec.core import limits
from bayesspec.core.budget import charge
from bayesspec.core.errors import error
from bayesspec.datasets.dataset import Cuts, Dataset, Values
from bayesspec.datasets.source import Moments
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, divide, multiply, subtract, total
from bayesspec.numbers.values import UNDEFINED, Infinite, Number, Value, is_number
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import apply, compiled, may_be_undefined
from bayesspec.query.measures import ROW_MEASURES
from bayesspec.query.tree import (
    TRUE,
    Expr,
    Measure,
    Var,
    all_of,
    children,
    condition_of,
    conjuncts,
    leaves,
    op,
    rewrite,
    square_root_of,
    walk,
)
from bayesspec.solve.contingency import chi_square
from bayesspec.solve.data.scope import columns_in, cuts_in
from bayesspec.solve.data.settings import Settings
from bayesspec.solve.finite import FiniteModel, Joint

# Testing one row takes about as long as this many multiplications.
_WORK_OF_A_ROW = 30
# How many rows, the sums of the first and the last quantity, and the sum of their products.
Sums = tuple[Number, Number, Number, Number]


def _own_columns(exprs: Iterable[Expr]) -> list[Var]:
    """The columns that these mention, outside any further measure."""
    return list({leaf: None for expr in exprs for leaf in leaves(expr) if type(leaf) is Var})


class Frequencies(FiniteModel):
    def __init__(self, table: Dataset, settings: Settings, binder: Binder) -> None:
        self.table, self.settings, self.binder = table, settings, binder

    def answer(self, query: Expr) -> Value:
        return super().answer(self.on_same_rows(query))

    def on_same_rows(self, query: Expr, is_counted: Callable[[Measure], bool] = bool) -> Expr:
        """The query with all that `is_counted` taken over the rows that have every cell it needs.

        Where a measure would take more rows, it gains the condition `x = x`: that x is known.
        """
        needs = {
            node: [_own_columns([arg, node.given or TRUE]) for arg in node.args or [TRUE]]
            for node in walk(query)
            if type(node) is Measure and is_counted(node)
        }
        needed = dict.fromkeys(var for parts in needs.values() for part in parts for var in part)

        def completed(node: Expr) -> Expr | None:
            if type(node) is not Measure or node not in needs:
                return None
            lacking = (var for var in needed if not all(var in part for part in needs[node]))
            known = [op("=", var, var) for var in lacking if self.table.has_gaps(var.name)]
            args = tuple(rewrite(arg, completed) for arg in node.args)
            given = [rewrite(node.given, completed)] if node.given else []
            conditions = [*conjuncts(all_of(given)), *known] if given and known else given or known
            return Measure(node.kind, args, condition_of(conditions))

        return rewrite(query, completed)

    def left_out(self, query: Expr, is_counted: Callable[[Measure], bool] = bool) -> Number:
        """How many rows lack a cell that the query needs."""
        measures = (node for node in walk(query) if type(node) is Measure and is_counted(node))
        needed = _own_columns(part for measure in measures for part in children(measure))
        known = [op("=", var, var) for var in needed if self.table.has_gaps(var.name)]
        return subtract(self.table.weight, total(self.weights([], known).values()))

    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        """The number of rows, among those that have every column mentioned."""
        names = columns_in([*quantities, *conditions])
        slots = [Var(name) for name in names]
        holds = compiled(all_of(conditions), slots)
        parts = [compiled(quantity, slots) for quantity in quantities]
        counts: dict[tuple[Any, ...], Number] = {}
        seen = 0
        for values, weight in self.table.tally(names, self._cuts([*quantities, *conditions])):
            seen += 1
            if weight and None not in values and holds(values):
                key = tuple([part(values) for part in parts])
                counts[key] = add(counts.get(key, 0), weight)
                if len(counts) > limits.TABLE_CELLS:
                    raise limits.too_large(Message("data.values"), limits.TABLE_CELLS)
        charge(seen * _WORK_OF_A_ROW)
        return counts

    def _cuts(self, exprs: Sequence[Expr]) -> Cuts:
        """A small table has none: its full counts are kept, and serve every query."""
        if self.table.size <= limits.STATES:
            return ()
        columns = self.table.columns
        return tuple(cut for cut in cuts_in(exprs) if columns[cut[0]].sort == "number")

    def listed(self, quantities: Sequence[Expr], given: Expr | None) -> list[tuple[int, Values]]:
        """The quantities in each of the first rows where a condition holds, by its number."""
        names = columns_in([*quantities, given or TRUE])
        slots = [Var(name) for name in names]
        holds, *parts = (compiled(expr, slots) for expr in (given or TRUE, *quantities))
        return [
            (number, tuple([part(values) for part in parts]))
            for number, values in enumerate(self.table.first_rows(names), start=1)
            if None not in values and holds(values) is True
        ]

    def measure(self, measure: Measure) -> Value:
        kind, args, given = measure
        if kind == "freq":
            return self.probability(args[0], given)
        if kind == "chi2":
            return chi_square(self.joint(args, given))
        if kind == "rows":
            return self._count(all_of([*args, *conjuncts(given)]))
        if kind == "sum":
            size, whole, _, _ = self.sums(args, given)
            is_undefined = not size and self._count(given or TRUE) != 0
            return UNDEFINED if is_undefined and may_be_undefined([*args, given or TRUE]) else whole
        if kind in ROW_MEASURES:
            values = [value for (value,) in self.joint(args, given)]
            return apply(kind, values) if values or kind == "distinct" else UNDEFINED
        value = super().measure(measure)
        if kind in ("Var", "Cov") and is_number(value):
            # Bessel's correction, for a sample.
            size = self.sums(args, given)[0]
            divisor = self.divisor(size)
            return multiply(value, divide(size, divisor)) if divisor > 0 else UNDEFINED
        return value

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        base = square_root_of(quantity)
        size, whole, _, squares = self.sums([base or quantity], given)
        return divide(squares if base else whole, size) if size else UNDEFINED

    def _count(self, event: Expr) -> Value:
        counts = self.weights([event], [])
        return UNDEFINED if (UNDEFINED,) in counts else counts.get((True,), 0)

    def divisor(self, size: Number) -> Number:
        return subtract(size, 1) if self.settings.variance == "sample" else size

    def sums(self, quantities: Sequence[Expr], given: Expr | None) -> Sums:
        """A column's own sums within categories need no list of its values."""
        first, condition = quantities[0], given or TRUE
        by = columns_in([condition])
        cuts = self._cuts([first, condition])
        are_categories = all(self.table.columns[name].states or name in dict(cuts) for name in by)
        is_plain = len(quantities) == 1 and not may_be_undefined([condition])
        if type(first) is Var and is_plain and are_categories:
            holds, sums = compiled(condition, [Var(name) for name in by]), Moments()
            for values, part in self.table.moments(first.name, by, cuts).items():
                if None not in values and holds(values):
                    sums = sums.plus(part)
            size, whole, squares = (add(number, 0) for number in sums)
            return size, whole, whole, squares
        joint = self.joint(quantities, given).items()
        if any(type(value) is Infinite for values, _ in joint for value in values):
            raise error("unsupported", Message("data.unbounded"))
        return (
            total(weight for _, weight in joint),
            total(multiply(values[0], weight) for values, weight in joint),
            total(multiply(values[-1], weight) for values, weight in joint),
            total(multiply(multiply(values[0], values[-1]), weight) for values, weight in joint),
        )
