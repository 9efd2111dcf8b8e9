"""Where conditions hold, as cells: each variable runs between formulas in those before it.

This is a cylindrical decomposition. Every place where a tree can turn is found first, so that one
point tells what holds all over a cell.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import by_size, ceiling, compare, floor
from bayesspec.numbers.closed.forms import is_held_whole, letters_of, multiply, simplified
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder, between, edges
from bayesspec.numbers.values import (
    INFINITE,
    MINUS_INFINITE,
    UNDEFINED,
    Infinite,
    NoValue,
    Real,
    is_number,
    rational,
)
from bayesspec.query.tree import Const, Expr, Op, conjuncts, leaves
from bayesspec.solve.laws.formulas import Point, form_of, real, turning_forms, value_of

_WORK_OF_A_CELL = 1500


class Bounds(NamedTuple):
    """A variable's range. Only a discrete one may have a `closed` end."""

    variable: Expr
    discrete: bool
    low: End
    high: End
    closed: tuple[bool, bool] = (False, False)

    @property
    def ends(self) -> tuple[End, End]:
        return self.low, self.high

    def values(self) -> range:
        """Those of a discrete span whose ends are numbers."""
        return range(int(rational(self.low)), int(rational(self.high)) + 1)

    def at(self, point: Point) -> "Bounds":
        """Where the variables before it have these values. If discrete, it holds both its ends."""
        low, high = (
            end if isinstance(end, Infinite) else substitute(end, point)
            for end in (self.low, self.high)
        )
        if not self.discrete or letters_of(low) or letters_of(high):
            return self._replace(low=low, high=high)
        return Bounds(self.variable, True, *whole_ends(low, high, self.closed), (True, True))


class RegionCell(NamedTuple):
    """`form` is the product of the factors there."""

    spans: tuple[Bounds, ...]
    form: Real | NoValue


def cells(
    axes: Mapping[Expr, bool],
    conditions: Sequence[Expr],
    quantity: Expr = Const(1),  # noqa: B008
    densities: Sequence[Expr] = (),
    steady: Collection[Real] = (),
) -> list[RegionCell]:
    """`axes` say of each variable, from the outermost, if it is discrete.

    No cell crosses a zero of a `steady` form.

    >>> from bayesspec.query.tree import Var, op
    >>> cells({Var("X"): False}, [op("<", op("^", Var("X"), Const(2)), Const(4))])[0].spans[0].ends
    (-2, 2)
    """
    return _Decomposition(axes, conditions, quantity, densities, steady).within(0, {})


class _Decomposition:
    def __init__(
        self,
        axes: Mapping[Expr, bool],
        conditions: Sequence[Expr],
        quantity: Expr,
        densities: Sequence[Expr],
        steady: Collection[Real],
    ) -> None:
        self.axes, self.quantity, self.densities = axes, quantity, densities
        self.order = list(axes)
        depths: dict[object, int] = {variable: n for n, variable in enumerate(axes, start=1)}
        # A condition is tested as soon as all its variables have values.
        self.tests: list[list[Expr]] = [[] for _ in range(len(axes) + 1)]
        for condition in dict.fromkeys(part for each in conditions for part in conjuncts(each)):
            self.tests[max(map(depths.__getitem__, leaves(condition)), default=0)].append(condition)
        self.steady: list[list[Real]] = [[] for _ in self.tests]
        for form in steady:
            self.steady[max(depths.get(name, 0) for name in letters_of(form))].append(form)
        self.roots: dict[Expr, list[Real]] = {}
        self.walls: dict[Expr, list[Real]] = {}
        if self._holds(0, {}) is not False:
            trees = (*conditions, quantity, *densities)
            self._project([*(form for tree in trees for form in turning_forms(tree)), *steady])

    def _project(self, forms: list[Real]) -> None:
        """From the innermost variable out: its roots, and where they meet, end or have poles."""
        for depth, variable in reversed(list(enumerate(self.order, start=1))):
            forms = [form for form in dict.fromkeys(forms) if letters_of(form)]
            finder = RootFinder(variable, self._ends(variable, depth))
            roots = list(dict.fromkeys(root for form in forms for root in finder.roots(form)))
            self.roots[variable] = roots
            self.walls[variable] = [r for form in self.steady[depth] for r in finder.roots(form)]
            moving = [root for root in roots if letters_of(root)]
            Budget().spend(len(moving) * len(roots) * _WORK_OF_A_CELL // 5)
            gaps = (
                [a - b for a, b in combinations(roots, 2) if letters_of(a) or letters_of(b)]
                if moving
                else []
            )
            forms = [*finder.provisos, *gaps, *(edge for root in moving for edge in edges(root))]

    def _ends(self, variable: Expr, depth: int) -> tuple[Real, Real] | None:
        """Constant bounds that the conditions plainly put on a variable."""
        lows: list[Real] = []
        highs: list[Real] = []
        for test in self.tests[depth]:
            if type(test) is Op and test.op in ("<", "<=", ">", ">=") and variable in test.args:
                is_first = test.args[0] == variable
                if not leaves(other := test.args[is_first]) and is_number(end := value_of(other)):
                    (highs if is_first == (test.op[0] == "<") else lows).append(real(end))
        return (lows[0], highs[0]) if lows and highs else None

    def _holds(self, depth: int, point: Point) -> Any:
        result: Any = True
        for test in self.tests[depth]:
            if (holds := value_of(test, point.__getitem__)) is False:
                return False
            result = result if holds is True else UNDEFINED
        return result

    def within(self, depth: int, point: Point, is_defined: bool = True) -> list[RegionCell]:
        Budget().spend(_WORK_OF_A_CELL)
        if (holds := self._holds(depth, point)) is False:
            return []
        is_defined &= holds is True
        if depth == len(self.order):
            form = self._form(point, is_defined)
            return [RegionCell((), form)] if form else []
        variable = self.order[depth]
        walls = [value for value, _ in self._placed(self.walls[variable], point)]
        runs: list[tuple[Bounds, list[RegionCell]]] = []
        for span, at, start in self._sections(variable, point):
            inner = self.within(depth + 1, {**point, variable: at}, is_defined)
            is_walled = any(not compare(start, wall) for wall in walls)
            if runs and runs[-1][1] == inner and not is_walled:
                last = runs.pop()[0]
                span = span._replace(low=last.low, closed=(last.closed[0], span.closed[1]))
            runs.append((span, inner))
        return [
            RegionCell((span, *cell.spans), cell.form) for span, inner in runs for cell in inner
        ]

    def _form(self, point: Point, is_defined: bool) -> Real | NoValue:
        density: Real | None = None
        with suppress(ArithmeticError):
            density = multiply(*(form_of(each, point) for each in self.densities))
            if is_defined and is_number(value_of(self.quantity, point.__getitem__)):
                return simplified(multiply(form_of(self.quantity, point), density))
        return 0 if density == 0 else UNDEFINED

    def _placed(self, roots: list[Real], point: Point) -> list[tuple[Real, Real]]:
        """The roots that exist at a point, each with its value there, from the least."""
        found: list[tuple[Real, Real]] = []
        for root in sorted(roots, key=lambda root: bool(letters_of(root))):
            with suppress(ArithmeticError):
                found.append((substitute(root, point), root))
        found.sort(key=lambda pair: by_size(pair[0]))
        return [b for a, b in pairwise([None, *found]) if b and (not a or compare(a[0], b[0]))]

    def _sections(self, variable: Expr, point: Point) -> Iterator[tuple[Bounds, Real, End]]:
        """Each stretch between roots, and for a discrete variable each root too.

        With it come a value in it, and where it starts.
        """
        discrete = self.axes[variable]
        ends: list[tuple[End, End]] = [
            (MINUS_INFINITE, MINUS_INFINITE),
            *self._placed(self.roots[variable], point),
            (INFINITE, INFINITE),
        ]
        for (start, low), (stop, high) in pairwise(ends):
            at: Real | None = between(start, stop)
            if discrete:
                first, last = whole_ends(start, stop, (False, False))
                if compare(first, last) <= 0:
                    at = next((end for end in (first, last) if not isinstance(end, Infinite)), 0)
                elif not letters_of(low) and not letters_of(high):
                    at = None
            if at is not None:
                yield Bounds(variable, discrete, low, high), at, start
            if (
                discrete
                and not isinstance(stop, Infinite)
                and (letters_of(high) or type(stop) is int or is_held_whole(stop))
            ):
                yield Bounds(variable, True, high, high, (True, True)), stop, stop


def whole_ends(low: End, high: End, closed: tuple[bool, bool]) -> tuple[End, End]:
    """The first and the last whole number of a range. An end with letters must be whole itself."""

    def inwards(end: End, way: int, is_closed: bool) -> End:
        if isinstance(end, Infinite):
            return end
        if letters_of(end) or is_held_whole(end):
            return end if is_closed else end + way
        return way * (ceiling(way * end) if is_closed else floor(way * end) + 1)

    return inwards(low, 1, closed[0]), inwards(high, -1, closed[1])


def size_of(low: End, high: End) -> float:
    """How many whole numbers lie from one whole end to another, if that is a number."""
    return max(0, high - low + 1) if type(low) is int and type(high) is int else math.inf


def intervals(variable: Expr, discrete: bool, conditions: Sequence[Expr]) -> list[Bounds] | None:
    """Where conditions on one variable hold; None if they are undefined somewhere."""
    found = cells({variable: discrete}, conditions)
    if any(cell.form is UNDEFINED for cell in found):
        return None
    return [cell.spans[0].at({}) for cell in found]
