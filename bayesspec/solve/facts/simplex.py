"""The simplex method in exact arithmetic, on a tableau that is always feasible."""

from collections.abc import Sequence
from copy import copy
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Real, Symbolic

# After so many pivots that gain nothing, Bland's rule takes over: it is slow, but cannot cycle.
_PATIENCE = 30


class TableauRow(NamedTuple):
    """value + Σ slopes[j] / scale × (the variable of column j).

    Slopes and scale are integers, for speed, unless an irrational root has come into them.
    """

    value: Real
    slopes: list[Any]
    scale: Any = 1

    def negated(self) -> "TableauRow":
        return TableauRow(-self.value, [-slope for slope in self.slopes], self.scale)


def _lowest_terms(value: Real, slopes: list[Any], scale: Any) -> TableauRow:
    try:
        common = gcd(scale, *slopes)
    except TypeError:
        factor = divide(1, scale)
        slopes = [slope and slope * factor for slope in slopes]
        if any(isinstance(slope, Symbolic) for slope in slopes):
            return TableauRow(value, slopes)
        scale = lcm(*(slope.denominator for slope in slopes))
        return TableauRow(value, [int(slope * scale) for slope in slopes], scale)
    if common > 1:
        return TableauRow(value, [slope // common for slope in slopes], scale // common)
    return TableauRow(value, slopes, scale)


def _plus(row: TableauRow, factor: Any, other: TableauRow) -> TableauRow:
    """row + factor / row.scale × other."""
    value = row.value + divide(factor, row.scale) * other.value if other.value else row.value
    scale = other.scale
    slopes = [a * scale + factor * b for a, b in zip(row.slopes, other.slopes, strict=True)]
    return _lowest_terms(value, slopes, row.scale * scale)


def _substituted(row: TableauRow, column: int, entering: TableauRow) -> TableauRow:
    slopes = row.slopes.copy()
    factor, slopes[column] = slopes[column], 0
    return _plus(TableauRow(row.value, slopes, row.scale), factor, entering)


class Tableau:
    """Variables that are never negative. Those in `columns` are now 0, and give all the `rows`.

    A variable that is in neither is always 0.
    """

    def __init__(self, size: int) -> None:
        self.size = self._next_slack = size
        self.columns = list(range(size))
        self.rows: dict[int, TableauRow] = {}
        self._budget = Budget()

    def copy(self) -> "Tableau":
        twin = copy(self)
        twin.columns, twin.rows, twin._budget = self.columns.copy(), self.rows.copy(), Budget()
        return twin

    def vertex(self) -> list[Real]:
        return [self.rows[v].value if v in self.rows else 0 for v in range(self.size)]

    def express(self, weights: Sequence[Real], constant: Real) -> TableauRow:
        """A linear function of the original variables, in terms of the columns."""
        unit = lcm(*[w.denominator for w in weights if type(w) is Fraction])
        whole = [int(w * unit) if type(w) is Fraction else w * unit for w in weights]
        row = TableauRow(constant * unit, [whole[v] if v < self.size else 0 for v in self.columns])
        for variable, basic in self.rows.items():
            if variable < self.size and whole[variable]:
                row = _plus(row, whole[variable] * row.scale, basic)
        return _lowest_terms(divide(row.value, unit), row.slopes, row.scale * unit)

    def require(self, row: TableauRow, equal: bool) -> bool:
        """Add row = 0, or row ≥ 0. False if that cannot be, and the tableau is then spoiled."""
        if equal and row.value > 0:
            row = row.negated()
        slack, self._next_slack = self._next_slack, self._next_slack + 1
        self.rows[slack] = row
        self._climb(slack, goal="zero")
        if slack in self.rows:
            row = self.rows[slack]
            if row.value < 0:
                return False
            if not any(row.slopes):
                del self.rows[slack]
            elif equal:
                self._pivot(slack, next(j for j, slope in enumerate(row.slopes) if slope))
        if equal and slack in self.columns:
            self._drop(self.columns.index(slack))
        return True

    def maximize(self, row: TableauRow) -> Real:
        """Move to a vertex where the row is greatest. It must have a bound."""
        self.rows[-1] = row
        self._climb(-1, goal="top")
        return self.rows.pop(-1).value

    def tighten(self) -> None:
        """Drop each variable that can only be 0, so that every column left is free to vary.

        A function is then constant just when its row has no slopes.
        """
        positive: set[int] = set()
        while True:
            positive.update(variable for variable, row in self.rows.items() if row.value)
            doubtful = (v for v, row in self.rows.items() if v not in positive and any(row.slopes))
            if (variable := next(doubtful, None)) is None:
                return
            self._climb(variable, goal="positive")
            if not (row := self.rows[variable]).value:
                for column in reversed([j for j, slope in enumerate(row.slopes) if slope]):
                    self._drop(column)

    def _climb(self, variable: int, goal: str) -> None:
        """Raise a row's variable to zero, to anything positive, or to its top, if it gets there."""
        stalled = 0
        while row := self.rows.get(variable):
            if (goal == "zero" and row.value >= 0) or (goal == "positive" and row.value):
                return
            if (steepest := max(row.slopes, default=0)) <= 0:
                return
            column = row.slopes.index(steepest)
            if stalled > _PATIENCE:
                rising = (j for j, slope in enumerate(row.slopes) if slope > 0)
                column = min(rising, key=self.columns.__getitem__)
            stops = [
                (other.value and divide(other.value * other.scale, -other.slopes[column]), 1, v)
                for v, other in self.rows.items()
                if other.slopes[column] < 0
            ]
            if goal == "zero":
                stops.append((divide(-row.value * row.scale, row.slopes[column]), 0, variable))
            distance, _, leaving = min(stops)
            stalled = 0 if distance else stalled + 1
            self._pivot(leaving, column)

    def _pivot(self, leaving: int, column: int) -> None:
        value, slopes, scale = self.rows.pop(leaving)
        pivot = slopes[column]
        slopes = [-slope for slope in slopes] if pivot > 0 else slopes.copy()
        slopes[column] = scale if pivot > 0 else -scale
        entering = _lowest_terms(divide(-value * scale, pivot), slopes, max(pivot, -pivot))
        changed = [variable for variable, row in self.rows.items() if row.slopes[column]]
        words = 1 + int(entering.scale).bit_length() // 256
        self._budget.spend(len(changed) * len(slopes) * words)
        for variable in changed:
            self.rows[variable] = _substituted(self.rows[variable], column, entering)
        self.rows[self.columns[column]] = entering
        self.columns[column] = leaving

    def _drop(self, column: int) -> None:
        del self.columns[column]
        self.rows = {
            variable: TableauRow(value, slopes[:column] + slopes[column + 1 :], scale)
            for variable, (value, slopes, scale) in self.rows.items()
        }
