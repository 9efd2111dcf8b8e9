"""The regions of a Venn diagram. An event is a set of them, held as the bits of an integer."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from operator import and_, or_
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import working_digits
from bayesspec.numbers.values import UNDEFINED, Real
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Expr, Op, Var, leaves

# A probability for each region.
Point = Sequence[Real]


class LinearForm(NamedTuple):
    """constant + Σ weights[r] × P(region r)."""

    weights: tuple[Real, ...]
    constant: Real = 0

    def plus(self, other: "LinearForm", factor: Real = 1) -> "LinearForm":
        pairs = zip(self.weights, other.weights, strict=True)
        weights = tuple([a + factor * b if b else a for a, b in pairs])
        return LinearForm(weights, self.constant + factor * other.constant)

    def times(self, factor: Real) -> "LinearForm":
        return LinearForm(tuple([w and w * factor for w in self.weights]), self.constant * factor)

    def shifted(self, amount: Real) -> "LinearForm":
        return LinearForm(self.weights, self.constant + amount)

    def at(self, point: Point) -> Real:
        terms = (w * p for w, p in zip(self.weights, point, strict=True) if w and p)
        return sum(terms, self.constant)


class Regions:
    def __init__(self, names: Sequence[str]) -> None:
        self.events = [Var(name) for name in names]
        # For each region, whether it lies in each event.
        self.memberships = list(product((True, False), repeat=len(names)))
        self.size = len(self.memberships)
        self.everything = (1 << self.size) - 1
        self.one = LinearForm((0,) * self.size, 1)
        # By the digits in use as well, since a quantity may be irrational.
        self._masks: dict[tuple[Expr, int], int] = {}
        self._values: dict[tuple[Expr, int], dict[Any, int]] = {}

    def mask(self, event: Expr | None) -> int:
        """The regions in which the event holds; all of them if there is no event."""
        if event is None:
            return self.everything
        if (key := (event, working_digits())) not in self._masks:
            self._masks[key] = self._new_mask(event)
        return self._masks[key]

    def _new_mask(self, event: Expr) -> int:
        if type(event) is Op and event.op in ("and", "or"):
            return reduce(and_ if event.op == "and" else or_, map(self.mask, event.args))
        if type(event) is Op and event.op == "not":
            return self.everything & ~self.mask(event.args[0]) & ~self.undefined(event.args[0])
        return self.values(event).get(True, 0)

    def undefined(self, expr: Expr | None) -> int:
        """The regions in which a part has no value, as 1 / count(A) has none outside A."""
        if expr is None or type(expr) is Var:
            return 0
        if type(expr) is Op and expr.op in ("and", "or", "not"):
            return reduce(or_, map(self.undefined, expr.args))
        return self.values(expr).get(UNDEFINED, 0)

    def values(self, quantity: Expr) -> dict[Any, int]:
        """Each value of a quantity, with the regions where it has that value."""
        if (key := (quantity, working_digits())) not in self._values:
            if type(quantity) is Var and quantity in self.events:
                position = self.events.index(quantity)
                inside = sum(m[position] << region for region, m in enumerate(self.memberships))
                found = {True: inside, False: self.everything & ~inside}
            else:
                slots, found = leaves(quantity), {}
                function = compiled(quantity, slots)
                for holds, cell in self.cells(map(self.mask, slots)):
                    value = function(holds)
                    found[value] = found.get(value, 0) | cell
            self._values[key] = found
        return self._values[key]

    def cells(
        self, masks: Iterable[int], within: int | None = None, empty: bool = False
    ) -> list[tuple[tuple[bool, ...], int]]:
        """The ways for these events to hold or fail, with those that are `empty` if asked."""
        found: list[tuple[tuple[bool, ...], int]] = [
            ((), self.everything if within is None else within)
        ]
        for mask in masks:
            found = [
                ((*holds, inside), part)
                for holds, cell in found
                for inside, part in ((True, cell & mask), (False, cell & ~mask))
                if part or empty
            ]
        return found

    def form(self, mask: int) -> LinearForm:
        """An event's probability."""
        return LinearForm(tuple(map(int, f"{mask:0{self.size}b}"[::-1])))

    def made_of(self, event: int, members: Sequence[int], within: int) -> list[int] | None:
        """The positions of the members that settle whether the event holds, if they can."""

        def suffice(positions: list[int]) -> bool:
            cells = self.cells((members[n] for n in positions), within)
            return all(cell & event in (0, cell) for _, cell in cells)

        if event in members:
            return [members.index(event)]
        needed = list(range(len(members)))
        if not suffice(needed):
            return None
        for position in range(len(members)):
            if suffice(fewer := [n for n in needed if n != position]):
                needed = fewer
        return needed
