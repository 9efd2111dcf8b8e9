"""How a question's options are written, and wrong numbers that look like its answer."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from bayesspec.check.forms import Lots
from bayesspec.values import Distribution, Number, significant, to_places

_PLACES, _DIGITS, _MOST_PLACES = 4, 3, 12
_LONGEST_DENOMINATOR = 1000
_ATTEMPTS = 120
_SMALL, _LARGE = Fraction(1, 1000), 10**9
_ALMOST_ONE = 1 - Fraction(6, 10**_MOST_PLACES)

# A Decimal is printed with just its digits, and anything else as a fraction.
Shown = Number


class Style(NamedTuple):
    """Decimals to so many `places` or significant `digits`, or fractions like n/`denominator`."""

    places: int | None = None
    digits: int = 0
    denominator: int = 0

    def shown(self, value: Number) -> Shown | None:
        """None for a value that would stand out."""
        if self.denominator:
            longest = min(_LONGEST_DENOMINATOR, 20 * self.denominator)
            return None if isinstance(value, Decimal) or value.denominator > longest else value
        if self.places is None:
            short = significant(value, self.digits)
            if short == 1 != value:
                return None
            sign, digits, _ = short.as_tuple()
            padded = (*digits, *[0] * (self.digits - len(digits)))
            return Decimal((sign, padded, short.adjusted() - self.digits + 1) if short else 0)
        if abs(significant(value, 1)) >= 100 * _LARGE:
            return None
        rounded = to_places(value, self.places)
        if self.places == 0 and rounded != value:
            return None
        return None if rounded in (0, 1) and rounded != value else rounded or abs(rounded)


def style_of(value: Number, in_decimals: bool, is_probability: bool) -> Style:
    """One that the answer fits naturally, with room for other options on both sides of it."""
    size = significant(value, 30).copy_abs()
    if 0 < size < _SMALL or size >= _LARGE:
        return Style(digits=_DIGITS)
    if not isinstance(value, Decimal):
        if value.denominator == 1 and not is_probability:
            return Style(places=0)
        if not in_decimals and value.denominator <= _LONGEST_DENOMINATOR:
            return Style(denominator=max(value.denominator, 4))
    if is_probability and _ALMOST_ONE < value < 1:
        return Style(places=_PLACES)
    power = size.adjusted() if size else 0
    usual = max(_PLACES, _DIGITS - 1 - power) if size < 1 else max(1, _PLACES - 1 - power)
    lengths = range(2 if size < 1 else 1, usual + 2)
    places = next((n for n in lengths if to_places(value, n) == value), usual)
    places = max(places, 2) if is_probability else places
    room = min(size, 1 - size) if is_probability else size
    while room and room * 10**places < 6 and places < _MOST_PLACES:
        places += 1
    return Style(places=places)


def numbers(
    value: Number, style: Style, above: bool, wanted: int, is_probability: bool, lots: Lots
) -> Iterator[Shown]:
    """Numbers on one side of the value, further out and finer as more are passed over."""
    # The power of ten is kept apart, as it may have a million digits.
    short = significant(value, 30)
    power = short.adjusted() if style.digits else 0
    centre = Fraction(shifted(short, -power))
    for attempt in range(_ATTEMPTS):
        factor = 1 + Fraction(12 + lots.below(55 * wanted + 10 * attempt), 100)
        factor = factor if above == (centre >= 0) else 1 / factor
        if centre == 0 or (is_probability and value > _ALMOST_ONE):
            near = centre + Fraction(1 + lots.below(99), 100) * (1 if above else -1)
            near *= 1 if style.places != 0 else 2 * wanted + attempt
        elif is_probability and not style.digits:
            near = centre * factor / (1 - centre + centre * factor)
        else:
            near = centre * factor
        if style.denominator:
            denominator = style.denominator * (1 + lots.below(1 + attempt // 4))
            shown = style.shown(Fraction(round(near * denominator), denominator))
        elif style.digits:
            shown = style.shown(shifted(significant(near, style.digits), power))
        else:
            shown = style.shown(to_places(near, style.places or 0))
        if shown is not None and (shown not in (0, 1) or not is_probability):
            yield shown


def shifted(number: Decimal, power: int) -> Decimal:
    """The number times a power of ten, however far that takes it."""
    sign, digits, exponent = number.as_tuple()
    return Decimal((sign, digits, int(exponent) + power))


def distributions(right: Distribution, count: int, lots: Lots) -> Iterator[Distribution]:
    """Steps of a random walk on which the right one lies anywhere, so that it is no centre."""
    exact = [p for p in right.values() if not isinstance(p, Decimal)]
    whole = lcm(*(p.denominator for p in exact)) if len(exact) == len(right) else 10**_PLACES
    whole = whole if whole <= 10**_PLACES else 10**_PLACES
    while whole < 2 * count:
        whole *= 2
    start = [round(Fraction(to_places(p, 12)) * whole) for p in right.values()]
    before, shares = lots.below(count), list(start)
    for step in range(_ATTEMPTS):
        shares = list(start) if step == before else shares
        giver, taker = lots.shuffled(range(len(shares)))[:2]
        if shares[giver] > 1:
            moved = max(1, shares[giver] * (15 + lots.below(40)) // 100)
            shares[giver], shares[taker] = shares[giver] - moved, shares[taker] + moved
            yield {state: Fraction(n, whole) for state, n in zip(right, shares, strict=True)}
