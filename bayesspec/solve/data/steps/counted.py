"""Steps for what is taken from the rows themselves: frequencies, counts, means and variances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayesspec.numbers.arithmetic import divide, multiply, subtract, total
from bayesspec.numbers.values import UNDEFINED, Number
from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.tree import Const, Expr, Measure, all_of, conjuncts, op, operands, sum_of
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.contingency import chi_square
from bayesspec.solve.model import Model
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Detail, Rule, Step, Working, derive

_MOST_TERMS = 12


@dataclass(frozen=True)
class CountedRows(Detail):
    """Which rows a frequency or a count is of.

    `sizes` has the event's rows among the `whole`; of a union, each part's and then those in both.
    """

    event: Expr
    given: Expr | None = None
    whole: Number = 0
    sizes: tuple[Number, ...] = ()


class RowDeriver(Deriver):
    def __init__(self, model: Model, rows: Frequencies) -> None:
        super().__init__(model)
        self.rows = rows

    def working(self, query: Expr) -> Working:
        return super().working(self.rows.on_same_rows(query))

    def probability(self, measure: Measure) -> Step:
        return self.frequency(measure)

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        if kind == "freq":
            return self.frequency(measure)
        if kind == "rows":
            event = all_of([*args, *conjuncts(given)])
            return Step(
                Rule("data.count"), measure, self.rows.measure(measure), detail=CountedRows(event)
            )
        if kind == "chi2":
            return chi_square(self.rows, measure)
        if kind == "SD":
            return self.by_definition(measure)
        if kind in ("sum", "E", "Var", "Cov"):
            return replace(self._statistic(measure), decimal=True)
        if kind in ("min", "max", "distinct"):
            return Step(Rule("data.read-off"), measure, self.rows.measure(measure), decimal=True)
        return super().measure(measure)

    def frequency(self, measure: Measure) -> Step:
        (event,), given = measure.args, measure.given
        joint = self.rows.joint([event], given)
        if not joint:
            rule = general.UNDEFINED if may_be_undefined([event]) else rules.NO_ROWS
            return Step(rule, measure, UNDEFINED)
        hits: Expr = Const(joint.get((True,), 0))
        sizes: tuple[Number, ...] = (joint.get((True,), 0),)
        parts = operands(event, "or")
        pairs = self.rows.joint(parts, given) if len(parts) == 2 else {}
        if total(pairs.values()) == total(joint.values()):
            first, second = (total(n for key, n in pairs.items() if key[at]) for at in (0, 1))
            sizes = first, second, pairs.get((True, True), 0)
            hits = op("-", op("+", Const(first), Const(second)), Const(sizes[2]))
        whole = total(joint.values())
        counted = CountedRows(event, given, whole, sizes)
        return derive(rules.FREQUENCY, measure, op("/", hits, Const(whole)), detail=counted)

    def _statistic(self, measure: Measure) -> Step:
        kind, args, given = measure
        size, first, last, products = self.rows.sums(args, given)
        if not size:
            return Step(rules.NO_ROWS, measure, self.rows.measure(measure))
        listed = self._listed(args, given)
        if kind in ("sum", "E"):
            terms = [_times(n, Const(values[0])) for values, n in listed]
            whole = sum_of(terms) if terms else Const(first)
            if kind == "sum":
                return derive(Rule("data.sum"), measure, whole)
            return derive(rules.MEAN, measure, op("/", whole, Const(size)))
        is_sample = self.rows.settings.variance == "sample"
        if self.rows.divisor(size) <= 0:
            return Step(Rule("data.one-row"), measure, UNDEFINED)
        divisor = op("-", Const(size), Const(1)) if is_sample else Const(size)
        means = [Measure("E", (arg,), given) for arg in args]
        rule = rules.VARIANCE if kind == "Var" else rules.COVARIANCE
        if not listed:
            deviations = Const(subtract(products, divide(multiply(first, last), size)))
            return derive(rule, measure, op("/", deviations, divisor))
        terms = [_times(n, _deviation(values, means)) for values, n in listed]
        return self.by(rule, measure, op("/", sum_of(terms), divisor))

    def _listed(self, args: Sequence[Expr], given: Expr | None) -> list[tuple[Any, Number]]:
        """The values to add up, each with its number of rows, if they are few."""
        table = self.rows.table
        if table.size > len(table.head):
            return []
        pairs = list(self.rows.joint(args, given).items())
        if table.counting.weight is None and total(n for _, n in pairs) <= _MOST_TERMS:
            return [(values, 1) for _, values in self.rows.listed(args, given)]
        return pairs if len(pairs) <= _MOST_TERMS else []


def _times(rows: Number, term: Expr) -> Expr:
    return term if rows == 1 else op("*", Const(rows), term)


def _deviation(values: Sequence[Any], means: Sequence[Expr]) -> Expr:
    gaps = [op("-", Const(value), mean) for value, mean in zip(values, means, strict=True)]
    return op("*", *gaps) if len(gaps) > 1 else op("^", gaps[0], Const(2))
