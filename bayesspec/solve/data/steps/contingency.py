"""Pearson's statistic, from the table of counts and those that independence would give."""

from dataclasses import dataclass, replace
from typing import Any

from bayesspec.numbers.arithmetic import divide, multiply, total
from bayesspec.numbers.values import Number
from bayesspec.query.tree import Const, Expr, Measure, op, sum_of
from bayesspec.solve.contingency import margin
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Detail, Rule, Step, derive

_MOST_CELLS = 60
CHI_SQUARE = Rule("joint.chi-square")


@dataclass(frozen=True)
class Contingency(Detail):
    """Counts by row and column. A table of two by two has a `shortcut` to the statistic."""

    about: tuple[Expr, ...]
    rows: dict[Any, Number]
    columns: dict[Any, Number]
    observed: list[list[Number]]
    expected: list[list[Number]]
    shortcut: Expr | None


def chi_square(data: Frequencies, measure: Measure) -> Step:
    counts = data.joint(measure.args, measure.given)
    rows, columns = (
        {value: sums[value] for value in data.ordered(quantity, list(sums))}
        for axis, quantity in enumerate(measure.args)
        for sums in [margin(counts, axis)]
    )
    if min(len(rows), len(columns)) < 2 or len(rows) * len(columns) > _MOST_CELLS:
        said = note("joint.many-cells" if min(len(rows), len(columns)) > 1 else "joint.one-value")
        return Step(CHI_SQUARE, measure, data.measure(measure), notes=(said,), decimal=True)
    n = total(rows.values())
    observed = [[counts.get((row, column), 0) for column in columns] for row in rows]
    expected = [[divide(multiply(a, b), n) for b in columns.values()] for a in rows.values()]
    terms = (
        op("/", op("^", op("-", Const(seen), Const(due)), Const(2)), Const(due))
        for line in zip(observed, expected, strict=True)
        for seen, due in zip(*line, strict=True)
    )
    shortcut = None
    if len(rows) == len(columns) == 2:
        a, b, c, d = (Const(count) for line in observed for count in line)
        crossed = op("^", op("-", op("*", a, d), op("*", b, c)), Const(2))
        margins = map(Const, [*rows.values(), *columns.values()])
        shortcut = op("/", op("*", Const(n), crossed), op("*", *margins))
    table = Contingency(measure.args, rows, columns, observed, expected, shortcut)
    return replace(derive(CHI_SQUARE, measure, sum_of(terms), detail=table), decimal=True)
