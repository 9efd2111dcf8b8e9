"""Rounding, half up unless a caller says otherwise."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.numbers.values import Exact, Number, Symbolic

SIGNIFICANT_DIGITS = 12
_GUARD_DIGITS = 20
LOSSLESS = Context(prec=10 * limits.DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)


@lru_cache(maxsize=64)
def _context(digits: int, rounding: str) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)


def significant(number: Number, digits: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """The number rounded to so many significant digits, or fewer if those are exact."""
    context = _context(digits, rounding)
    if isinstance(number, Symbolic):
        return context.plus(number.approximate(digits + _GUARD_DIGITS))
    if isinstance(number, Decimal):
        return context.plus(number)
    return context.divide(number.numerator, number.denominator)


def to_places(number: Number, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """The number rounded to so many decimal places, with its trailing zeros."""
    # Cutting first cannot move a value across a half, as rounding twice could.
    size = significant(number, 1, "ROUND_DOWN").adjusted()
    cut = significant(number, max(1, size + places + 2), "ROUND_DOWN")
    return cut.quantize(Decimal((0, (1,), -places)), rounding, LOSSLESS)


def terminating(number: Exact) -> Decimal | None:
    """The number as a decimal, if one equals it."""
    places = number.denominator.bit_length()
    if pow(10, places, number.denominator):
        return None
    return significant(number, number.numerator.bit_length() + places + 1)


def to_digits(number: Number, digits: int) -> Decimal:
    """Rounded to so many significant digits, with its trailing zeros."""
    return to_places(number, digits - 1 - significant(number, digits).adjusted())


def shifted(number: Decimal, power: int) -> Decimal:
    """The number times a power of ten, however far that takes it."""
    sign, digits, exponent = number.as_tuple()
    return Decimal((sign, digits, int(exponent) + power))


class Precision(NamedTuple):
    """A way to round: to `size` decimal places or significant digits, truncating if `cut`."""

    size: int
    places: bool
    cut: bool

    def __call__(self, number: Number) -> Decimal:
        shorten = to_places if self.places else significant
        return shorten(number, self.size, ROUND_DOWN if self.cut else ROUND_HALF_UP)
