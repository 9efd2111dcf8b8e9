"""Sets of values of the unknowns, split only as far as a computation can tell them apart.

A job is run once on a region, with the unknowns as symbols. If it compares something whose sign is
not the same all over the region, the region is split there, and the job is run on each piece.
"""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import divide, floor
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letter, letters_of, term, terms_of
from bayesspec.numbers.closed.functions import derivative, substitute
from bayesspec.numbers.closed.roots import RootFinder, edges, linear
from bayesspec.numbers.unknowns.cells import SHARES, Point, SampleCell, Signs, cells, sign_at
from bayesspec.numbers.unknowns.factors import factorized, guards, rationalized, released
from bayesspec.numbers.unknowns.roots import real_roots
from bayesspec.numbers.values import Real, Symbolic, open_sign, sign

T = TypeVar("T")
_UNLIMITED = 10**15
_ROUND_SCALES = (1, 2, 4, 5, 10, 20, 100, 1000)


class Varies(Exception):
    """The job must be run again on the `sides` of some boundary, and `on` it."""

    def __init__(self, sides: Iterable["ValueRegion"], on: Iterable["ValueRegion"] = ()) -> None:
        self.sides, self.on = sides, on


class ValueRegion:
    """`values` give each unknown in terms of the `free` ones, and these meet the `signs`.

    >>> everywhere = ValueRegion({"p": letter("p")})
    >>> is_fair = lambda region: not sign(2 * region.values["p"] - 1)
    >>> [region.values for region, holds in over([everywhere], is_fair) if holds]
    [{'p': Fraction(1, 2)}]
    """

    def __init__(
        self,
        values: Mapping[str, Real],
        whole: Collection[str] = (),
        signs: Signs = (),
        parent: "ValueRegion | None" = None,
    ) -> None:
        self.values, self.whole, self.signs, self.parent = values, whole, signs, parent
        free = [name for name, value in values.items() if value == letter(name)]
        self.free: list[str] = sorted(free, key=lambda name: name not in whole)
        self.counts = sum(name in whole for name in free) == 1
        # Its user's results, which hold all over it; and what is of use only until it is split.
        self.results: dict[Any, Any] = {}
        self.workspace: dict[Any, Any] = {}
        self._steady: set[Real] = {form for form, _ in signs}
        self._steady |= parent._steady if parent and parent.free == self.free else set()

    @cached_property
    def cells(self) -> list[SampleCell]:
        return (
            list(cells(self.signs, self.free, self.counts)) if self.free else [SampleCell(0, 0, {})]
        )

    @property
    def point(self) -> Point:
        """One simple choice of the free unknowns."""
        return self.cells[0].point

    @cached_property
    def plain_point(self) -> Point:
        """The same in the roundest numbers that stay inside, for a reader."""
        for scale in _ROUND_SCALES:
            near = {
                n: divide(floor(x * scale + Fraction(1, 2)), scale) for n, x in self.point.items()
            }
            if all(sign_at(form, near) == wanted for form, wanted in self.signs):
                return near
        return self.point

    def points(self) -> Iterator[Point]:
        yield self.plain_point
        yield from (cell.point for cell in self.cells)
        for attempt in range(1, len(SHARES)) if self.free else ():
            yield from (cell.point for cell in cells(self.signs, self.free, self.counts, attempt))

    def span(self, name: str) -> list[SampleCell]:
        """The runs of whole numbers that a free unknown may lie in."""
        order = [name, *(other for other in self.free if other != name)]
        return list({cell[:2]: cell for cell in cells(self.signs, order, True)}.values())

    def count(self, name: str) -> float:
        runs = self.span(name)
        return sum(b - a + 1 if type(a) is int and type(b) is int else math.inf for a, b, _ in runs)

    @cached_property
    def size(self) -> float:
        """How many values it has."""
        if len(self.free) == 1 and self.counts:
            return self.count(self.free[0])
        return math.inf if self.free else 1

    def each(self, name: str) -> Iterator["ValueRegion"]:
        """Split into each value of a whole unknown that has bounds."""
        if self.count(name) > limits.UNKNOWN_VALUES:
            raise limits.too_large(Message("unknowns.values", name=name), limits.UNKNOWN_VALUES)
        for low, high, _ in self.span(name):
            assert type(low) is int and type(high) is int
            yield from filter(None, (self.put(name, n) for n in range(low, high + 1)))

    def of(self, form: Real) -> Real:
        """A formula in any of the unknowns, in terms of the free ones."""
        fixed = {name: x for name, x in self.values.items() if name not in self.free}
        return substitute(form, fixed)  # type: ignore[arg-type]

    def put(self, name: str, value: Real) -> "ValueRegion | None":
        """The part where a free unknown is this formula in the others, if there is one."""
        try:
            values = {n: rationalized(substitute(x, {name: value})) for n, x in self.values.items()}
            signs = [(substitute(form, {name: value}), wanted) for form, wanted in self.signs]
        except ArithmeticError:
            return None
        if any(type(values[n]) is not int and not letters_of(values[n]) for n in self.whole):
            return None
        if any(sign(form) != wanted for form, wanted in signs if not letters_of(form)):
            return None
        found = ValueRegion(
            values, self.whole, [pair for pair in signs if letters_of(pair[0])], self
        )
        return found if found.cells else None

    def witness(self, form: Real) -> Point | None:
        """A point at which a form is not 0."""
        return next((point for point in self.points() if sign_at(form, point)), None)

    def vanishes(self, form: Real) -> bool:
        """Whether it is 0 all over. Only where atoms may be related does this rest on points."""
        if not letters_of(form):
            return not sign(form)
        found = factorized(form)
        return not found.content or (not found.is_plain and self.witness(form) is None)

    def sign(self, number: Real) -> int:
        """The sign that it has all over; and if it has none, the region `Varies`."""
        form = released(number)
        if not letters_of(form) <= self.values.keys():
            raise Unsolved
        with _deciding(None):
            if self.vanishes(form := self.of(form)):
                return 0
            # A power of a negative number alternates with its exponent, and no boundary shows it.
            if any(self.sign(base) < 0 for base in _moving_bases(form)):
                raise Unsolved
            for guard in guards(form):
                if guard not in self._steady:
                    self._split(guard)
                    self._steady.add(guard)
            return sign(substitute(form, self.point))  # type: ignore[arg-type]

    def _split(self, guard: Real) -> None:
        both = (
            ValueRegion(self.values, self.whole, [*self.signs, (guard, s)], self) for s in (1, -1)
        )
        sides, zeros = [side for side in both if side.cells], self._zeros(guard)
        if len(sides) > 1:
            raise Varies(sides, zeros)
        # It may touch 0 without crossing. So does each of its slopes there.
        if len(self.free) == 1 or self.counts:
            if found := list(zeros):
                raise Varies(sides, found)
        elif found := list(self._touching(guard)):
            raise Varies(sides, found)

    def _touching(self, guard: Real) -> Iterator["ValueRegion"]:
        name = next(name for name in self.free if name in letters_of(guard))
        if linear(guard, name):
            return
        slope = derivative(guard, name)
        flat = (part for part, s in over([self.copy()], lambda part: part.sign(slope)) if not s)
        yield from (part for part, s in over(flat, lambda part: part.sign(guard)) if not s)

    def copy(self) -> "ValueRegion":
        return ValueRegion(self.values, self.whole, self.signs, self)

    def _zeros(self, guard: Real) -> Iterator["ValueRegion"]:
        names = [name for name in reversed(self.free) if name in letters_of(guard)]
        if len(names) == 1:
            parts = (self.put(names[0], x) for x in real_roots(guard, names[0]))
            yield from (on for on in parts if on and not sign_at(guard, on.values))
            return

        def awkwardness(name: str) -> tuple[bool, bool, bool]:
            line = linear(guard, name)
            return name in self.whole, not line, bool(line and letters_of(line[0]))

        finder = RootFinder(name := min(names, key=awkwardness))
        roots = finder.roots(guard)
        provisos = [*finder.provisos, *(edge for root in roots for edge in edges(root))]
        for part, _ in over([self.copy()], lambda part: list(map(part.sign, provisos))):
            if part.free != self.free:
                yield from (on for on, s in over([part], lambda on: on.sign(guard)) if not s)
                continue
            for on in filter(None, (part.put(name, root) for root in roots)):
                with suppress(ArithmeticError):
                    at = {name: substitute(on.values[name], on.point), **on.point}  # type: ignore[arg-type]
                    yield from [on] if sign_at(guard, at) == 0 else []


def _moving_bases(form: Real) -> Iterator[Real]:
    """What is raised to an unknown power, and is itself unknown."""
    for monomial in terms_of(form):
        for atom, exponent in monomial:
            if letters_of(exponent) and letters_of(base := term([(atom, 1)])):
                yield base
            yield from (base for arg in atom.args if letters_of(arg) for base in _moving_bases(arg))


@contextmanager
def _deciding(decide: Callable[[Symbolic], int] | None) -> Iterator[None]:
    token = open_sign.set(decide)
    try:
        yield
    finally:
        open_sign.reset(token)


def over(
    regions: Iterable[ValueRegion], job: Callable[[ValueRegion], T]
) -> Iterator[tuple[ValueRegion, T]]:
    """The job's result on each piece of the regions. Boundaries are found last, if at all."""
    pending = deque([iter(regions)])
    # Each run has its own budget. This one refuses nothing within a run, and counts them all.
    runs, meter = 0, Budget(_UNLIMITED)
    while pending:
        with _deciding(None), meter.shared():
            region = next(pending[0], None)
        if region is None:
            pending.popleft()
            continue
        runs += 1 if not region.free else limits.UNKNOWN_VALUES // limits.UNKNOWN_CASES
        if runs > 2 * limits.UNKNOWN_VALUES:
            raise limits.too_large(Message("unknowns.cases"), limits.UNKNOWN_CASES)
        if _UNLIMITED - meter.left > limits.WORK:
            raise limits.too_large(Message("unknowns.work"), limits.WORK)
        try:
            with _deciding(region.sign), meter.shared():
                result = job(region)
        except Varies as split:
            region.workspace.clear()
            pending.appendleft(iter(split.sides))
            pending.append(iter(split.on))
        else:
            yield region, result
