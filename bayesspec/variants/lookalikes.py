"""How a question's options are written, and wrong numbers that look like its answer."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import gcd, inf, lcm
from typing import Any, NamedTuple

from bayesspec.numbers.rounding import shifted, significant, to_places
from bayesspec.numbers.values import Distribution, Exact, Number
from bayesspec.variants.forms import StableRandom

_PLACES, _DIGITS, _MOST_PLACES = 4, 3, 12
_SIMPLE, _LONGEST_DENOMINATOR = 40, 1000
_ATTEMPTS = 120
_SMALL, _LARGE = Fraction(1, 1000), 10**9
_ALMOST_ONE = 1 - Fraction(6, 10**_MOST_PLACES)

# A Decimal is printed with just its digits, and anything else as a fraction.
Shown = Number
Bounds = tuple[Any, Any]


class NumberStyle(NamedTuple):
    """Decimals to so many `places` or significant `digits`, or fractions like n/`denominator`."""

    places: int | None = None
    digits: int = 0
    denominator: int = 0

    def shown(self, value: Number) -> Shown | None:
        """The value in this style; None if it would stand out."""
        if self.denominator:
            longest = min(_LONGEST_DENOMINATOR, 20 * self.denominator)
            return None if not isinstance(value, Exact) or value.denominator > longest else value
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
        return None if rounded in (0, 1) and rounded != value else rounded or abs(rounded)


def style_for(
    value: Number, mistakes: Sequence[Number], in_decimals: bool, is_probability: bool
) -> NumberStyle:
    """One in which neither a mistake's long fraction nor its trailing zeros would stand out."""
    style = _natural(value, in_decimals, is_probability)
    if style.denominator > 1 and any(style.shown(each) is None for each in mistakes):
        style = _natural(value, True, is_probability)
    if style.places and is_probability and _SMALL < value < 1 - _SMALL:
        fewest = 1 - significant(min(value, 1 - value), 2).adjusted()
        if any(0 < each < 1 and to_places(each, fewest) == each for each in mistakes):
            return NumberStyle(places=min(fewest, style.places))
    return style


def _natural(value: Number, in_decimals: bool, is_probability: bool) -> NumberStyle:
    """One that the answer fits naturally, with room for other options on both sides of it."""
    size = significant(value, 30).copy_abs()
    if 0 < size < _SMALL or size >= _LARGE:
        return NumberStyle(digits=_DIGITS)
    if isinstance(value, Exact):
        if value.denominator == 1 and not is_probability:
            return NumberStyle(denominator=1)
        if not in_decimals and value.denominator <= _LONGEST_DENOMINATOR:
            return NumberStyle(denominator=max(value.denominator, 4))
    if is_probability and _ALMOST_ONE < value < 1:
        return NumberStyle(places=_PLACES)
    power = size.adjusted() if size else 0
    usual = max(_PLACES, _DIGITS - 1 - power) if size < 1 else max(1, _PLACES - 1 - power)
    lengths = range(2 if size < 1 else 1, usual + 2)
    places = next((n for n in lengths if to_places(value, n) == value), usual)
    places = max(places, 2) if is_probability else places
    room = min(size, 1 - size) if is_probability else size
    while room and room * 10**places < 6 and places < _MOST_PLACES:
        places += 1
    return NumberStyle(places=places)


def numbers(
    value: Number, style: NumberStyle, bounds: Bounds, count: int, random: StableRandom
) -> Iterator[Number]:
    """Numbers on each side of the value in turn, with denominators like its own.

    They lie further out, and are finer, as more are passed over.
    """
    # The power of ten is kept apart, as it may have a million digits.
    power = significant(value, 30).adjusted() if style.digits else 0
    centre = Fraction(shifted(significant(value, 30), -power))
    own, divisors = 10 ** (style.digits - 1 if style.digits else style.places or 0), [1]
    if (
        isinstance(value, Exact)
        and not power
        and (style.denominator or value.denominator <= _SIMPLE)
    ):
        centre, own, divisors = Fraction(value), value.denominator, [1, 1, 1, 2, 3, 4, 5, 6, 10]
    low, high = (-inf, inf) if style.digits else bounds
    for attempt in range(_ATTEMPTS):
        near = _moved(centre, low, high, attempt % 2, count + attempt // 8, random)
        stays_whole = own == 1 and high == inf and attempt < 8 * count
        grid = own * (1 if stays_whole else 1 + random.below(2 + attempt // 12))
        grid //= gcd(grid, divisors[random.below(len(divisors))])
        near = Fraction(round(near * grid), grid)
        yield shifted(significant(near, style.digits), power) if style.digits else near


def _moved(
    centre: Fraction, low: Any, high: Any, is_up: int, reach: int, random: StableRandom
) -> Fraction:
    """Move a number by a simple ratio, as a miscount does. Between two bounds, move its odds."""
    ratio = 1 + Fraction(1 + random.below(reach), 1 + random.below(6))
    ratio = ratio if is_up else 1 / ratio
    if low < centre < high and high - low < inf:
        share = (centre - low) / (high - low)
        return Fraction(low + (high - low) * share * ratio / (1 - share + share * ratio))
    if high - low < inf:
        return Fraction(low + (high - low) * Fraction(1 + random.below(99), 100))
    return centre * ratio if centre else ratio - 1 / ratio


def distributions(right: Distribution, random: StableRandom) -> Iterator[Distribution]:
    """The steps of short random walks from the right one. Equal shares often move together."""
    whole = lcm(*(p.denominator if isinstance(p, Exact) else 10**_PLACES for p in right.values()))
    start = [round(Fraction(to_places(p, 12)) * min(whole, 10**_PLACES)) for p in right.values()]
    for step in range(_ATTEMPTS):
        if step % 4 == 0:
            times = 1 + random.below(2 + step // 24) * (whole < 50)
            shares = [share * times for share in start]
        givers, takers = ([n] for n in random.shuffled(range(len(shares)))[:2])
        if shares[givers[0]] != shares[takers[0]] and random.below(3):
            givers, takers = (
                [n for n, share in enumerate(shares) if share == shares[one]]
                for (one,) in (givers, takers)
            )
        moved = max(1, shares[givers[0]] * (15 + random.below(50)) // 100 // len(takers))
        if shares[givers[0]] > moved * len(takers):
            for giver, taker in product(givers, takers):
                shares[giver], shares[taker] = shares[giver] - moved, shares[taker] + moved
        mirrored = [shares[::-1]] if step % 6 == 0 else []
        even = [[1] * len(shares)] if step == 0 else []
        for each in (shares, *mirrored, *even):
            yield {state: Fraction(n, sum(each)) for state, n in zip(right, each, strict=True)}
