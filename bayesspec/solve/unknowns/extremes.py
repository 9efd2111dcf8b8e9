"""The greatest or least value of a formula on the regions left, and where it is reached."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import by_size, compare, floor
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letter, letters_of
from bayesspec.numbers.closed.functions import derivative, substitute
from bayesspec.numbers.closed.integrals import limit_of
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder, Witness
from bayesspec.numbers.unknowns.cells import cells, sign_at
from bayesspec.numbers.unknowns.factors import factorized, guards
from bayesspec.numbers.unknowns.regions import ValueRegion, over
from bayesspec.numbers.unknowns.roots import real_roots
from bayesspec.numbers.values import Infinite, Real, rational
from bayesspec.solve.unknowns.answers import Piece

_LEVEL = "#level"


class Contender(NamedTuple):
    """A value that is taken all over `where`; or with no `where`, perhaps only approached."""

    value: End
    where: ValueRegion | None


def rise(form: Real, name: str, is_whole: bool) -> Real:
    """What has the sign of a formula's growth: its derivative, or its step to the next value."""
    return substitute(form, {name: letter(name) + 1}) - form if is_whole else derivative(form, name)


def candidates(region: ValueRegion, value: Any, way: int) -> Iterator[Contender]:
    if not letters_of(value):
        yield from [Contender(value, region)] if isinstance(value, Real | Infinite) else []
    elif len(region.free) > 1:
        if region.counts:
            raise Unsolved
        if not factorized(value).is_plain:
            there = ridge(region, value, max(letters_of(value), key=region.free[::-1].index), way)
            yield from candidates(there, there.of(value), way)
            return
        # The levels that it goes beyond somewhere end at its bound.
        signs = [*region.signs, (value - letter(_LEVEL), way)]
        levels = cells(signs, [_LEVEL, *region.free])
        yield from (Contender(high if way > 0 else low, None) for low, high, _ in levels)
    else:
        yield from _along(region, value, way)


def _along(region: ValueRegion, form: Real, way: int) -> Iterator[Contender]:
    (name,) = region.free
    slope = rise(form, name, region.counts)
    places: list[Real] = real_roots(slope, name)
    outermost = {-1: min([0, *map(floor, places)]) - 2, 1: max([0, *map(floor, places)]) + 2}
    if region.counts:
        places = [floor(x) + step for x in places for step in (0, 1)]
    for low, high, point in region.cells:
        for end, side in ((low, -1), (high, 1)):
            if region.counts and not isinstance(end, Infinite):
                places.append(rational(end))
                continue
            # An endless side along which it only gets worse needs no limit.
            far = side * max(side * outermost[side], side * floor(point[name]) + 1)
            if not isinstance(end, Infinite) or sign_at(slope, {name: far}) != -way * side:
                yield Contender(limit_of(form, name, end, side, Witness()), None)
    for x in dict.fromkeys(places):
        with suppress(ArithmeticError):
            if there := region.put(name, x):
                yield Contender(substitute(form, {name: x}), there)


def ridge(region: ValueRegion, form: Real, name: str, way: int) -> ValueRegion:
    """Where one real unknown makes a formula best, whatever the others are.

    Its slope must change sign just once, at a root that is a formula in those others.
    """
    slope = derivative(form, name)
    for root in (x for guard in guards(slope) for x in RootFinder(name).roots(guard)):
        if there := region.put(name, root):
            uphill = slope * (root - letter(name)) * way
            if all(s >= 0 for _, s in over([region.copy()], lambda part: part.sign(uphill))):  # noqa: B023
                return there
    raise Unsolved


def extreme(pieces: Sequence[Piece], way: int) -> tuple[End, list[ValueRegion]] | None:
    """The bound, above if `way` is 1 and below if it is −1; and the regions known to reach it."""
    found = [each for region, value in pieces for each in candidates(region, value, way)]
    if not found:
        return None
    best = (max if way > 0 else min)((each.value for each in found), key=by_size)
    return best, [where for value, where in found if where and not compare(value, best)]
