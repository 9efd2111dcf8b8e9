"""The distributions that satisfy linear facts, some of which may be strict."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Real, sign
from bayesspec.solve.facts.regions import LinearForm, Point
from bayesspec.solve.facts.simplex import Tableau, TableauRow


class Constraint(NamedTuple):
    """form = 0, form >= 0, form > 0 or form != 0."""

    form: LinearForm
    relation: str = "="


def related(form: LinearForm, relation: str) -> Constraint:
    if relation in ("<", "<="):
        return Constraint(form.times(-1), relation.replace("<", ">"))
    return Constraint(form, relation)


def proportion(top: list[Real], bottom: list[Real]) -> Real | None:
    """The number that turns one vector into the other, which is not all zeros."""
    pairs = list(zip(top, bottom, strict=True))
    a, b = next(pair for pair in pairs if pair[1])
    return divide(a, b) if all(x * b == y * a for x, y in pairs if x or y) else None


class Polytope:
    """A closed set that is never empty, less the points where a `nonzero` form is 0.

    What is left is dense in the closed set, so both have the same constants and bounds.
    """

    def __init__(self, tableau: Tableau, nonzero: tuple[LinearForm, ...] = ()) -> None:
        self._tableau, self._nonzero = tableau, nonzero

    @staticmethod
    def of_all(size: int) -> "Polytope":
        tableau = Tableau(size)
        tableau.require(tableau.express([1] * size, -1), equal=True)
        return Polytope(tableau)

    def where(self, constraints: Iterable[Constraint]) -> "Polytope | None":
        tableau, nonzero = self._tableau.copy(), list(self._nonzero)
        for form, relation in constraints:
            if relation != "!=" and not tableau.require(tableau.express(*form), relation == "="):
                return None
            if relation in (">", "!="):
                nonzero.append(form)
        tableau.tighten()
        vertex, smaller = tableau.vertex(), Polytope(tableau, tuple(nonzero))
        return None if any(not f.at(vertex) and smaller.vanishes(f) for f in nonzero) else smaller

    def closure(self) -> "Polytope":
        return Polytope(self._tableau)

    def row(self, form: LinearForm) -> TableauRow:
        """The form in coordinates that vary freely."""
        return self._tableau.express(*form)

    def vanishes(self, form: LinearForm) -> bool:
        row = self.row(form)
        return not row.value and not any(row.slopes)

    def ratio(self, top: LinearForm, bottom: LinearForm) -> Real | None:
        """top / bottom if that is constant. The bottom must not vanish."""
        a, b = self.row(top), self.row(bottom)
        found = proportion([a.value * a.scale, *a.slopes], [b.value * b.scale, *b.slopes])
        return None if found is None else divide(found * b.scale, a.scale)

    def highest(self, form: LinearForm) -> Point:
        """A vertex of the closed set where the form is greatest."""
        tableau = self._tableau.copy()
        tableau.maximize(tableau.express(*form))
        return tableau.vertex()

    def supremum(self, top: LinearForm, bottom: LinearForm) -> Real | None:
        """The supremum of top / bottom, by Dinkelbach's method; None if it is unbounded."""
        if (constant := self.ratio(top, bottom)) is not None:
            return constant
        point = self.highest(bottom)
        if bottom.at(point) <= 0:
            return self.supremum(top.times(-1), bottom.times(-1))
        if bottom.at(self.highest(bottom.times(-1))) < 0:
            return None
        while size := bottom.at(point):
            best = divide(top.at(point), size)
            excess = top.plus(bottom, -best)
            if not excess.at(point := self.highest(excess)):
                return best
        return None

    def bound(self, top: LinearForm, bottom: LinearForm, direction: int) -> Real | None:
        """The upper bound for direction 1, and the lower for −1."""
        found = self.supremum(top.times(direction), bottom)
        return None if found is None else found * direction

    def point(self, start: Point | None = None) -> Point:
        """A distribution that satisfies the strict facts too: `start`, or one on the way in."""
        point = start or self._tableau.vertex()
        for position, form in enumerate(self._nonzero):
            if not form.at(point):
                ends = (self.highest(form.times(direction)) for direction in (1, -1))
                mixes = _between(point, next(end for end in ends if form.at(end)))
                settled = self._nonzero[: position + 1]
                point = next(mix for mix in mixes if all(sign(f.at(mix)) for f in settled))
        return point

    def only(self, point: Point) -> "Polytope":
        """The set of just this one of its distributions."""
        tableau = Tableau(len(point))
        tableau.columns, tableau.rows = [], {r: TableauRow(p, []) for r, p in enumerate(point)}
        return Polytope(tableau, self._nonzero)


def mixed(a: Point, b: Point, share: Fraction) -> Point:
    return [x + (y - x) * share for x, y in zip(a, b, strict=True)]


def _between(a: Point, b: Point) -> Iterator[Point]:
    return (mixed(a, b, Fraction(1, 2**n)) for n in count(1))
