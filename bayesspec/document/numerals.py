"""Numbers as a handout prints them. Whatever is rounded says so, and rounding is half up."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from decimal import Decimal
from functools import lru_cache
from math import lcm
from typing import NamedTuple, TypeGuard, cast

from bayesspec.document.maths import Digits, Maths, Ratio, Scripted, Sign, row
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant, terminating
from bayesspec.numbers.spelling import superscript
from bayesspec.numbers.values import Exact, Number, Symbolic, is_open

RESULT_DIGITS = 4
WORKING_DIGITS = 5
_LONGEST_DECIMAL = 10
_LONGEST_WHOLE = 10**16
_LONGEST_COUNT = 10**28
# The most digits in a fraction, above and below its bar together.
_LONGEST_FRACTION, _LONGEST_AMONG_DECIMALS = 13, 10


class Numeral(NamedTuple):
    """A number set as maths, and as plain text for a figure; and if it is `rounded`, to what."""

    maths: Maths
    text: str
    exact: bool = True
    rounded: Decimal | None = None

    @property
    def relation(self) -> str:
        return "=" if self.exact else "≈"


# While a solution has unknowns, this sets a formula in them, or a closed form that it can write.
symbolic: ContextVar[Callable[[Symbolic], Numeral | None]] = ContextVar("symbolic")


def _in_symbols(number: Number) -> Numeral | None:
    write = symbolic.get(None) if isinstance(number, Symbolic) else None
    return write(number) if write and isinstance(number, Symbolic) else None


def _signed(negative: bool, maths: Maths, text: str, exact: bool = True) -> Numeral:
    if negative:
        return Numeral(row(Sign("−"), maths), f"−{text}", exact)
    return Numeral(maths, text, exact)


def decimal_numeral(number: Decimal, exact: bool = True, scientific: bool = False) -> Numeral:
    size, power = number.copy_abs(), number.adjusted()
    _, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    if not number or not (scientific or power < -4 or (exponent > 0 and not exact) or power > 15):
        return _signed(number < 0, Digits(f"{size:f}"), f"{size:f}", exact)
    mantissa = f"{Decimal((0, digits, 1 - len(digits))):f}"
    scale = Scripted(Digits("10"), above=_signed(power < 0, Digits(str(abs(power))), "").maths)
    text = f"{mantissa} × 10{superscript(power)}"
    return _signed(number < 0, row(Digits(mantissa), Sign("×"), scale), text, exact)


def fraction_numeral(numerator: int, denominator: int) -> Numeral:
    top, bottom = (f"{Decimal(abs(n)):f}" for n in (numerator, denominator))
    if denominator == 1:
        return _signed(numerator < 0, Digits(top), top)
    return _signed(numerator < 0, Ratio(Digits(top), Digits(bottom)), f"{top}/{bottom}")


@lru_cache(maxsize=256)
def as_written(written: str) -> Numeral:
    """A given as the author wrote it: 0.030, 1/3, 3%, 2.5e-9."""
    if "/" in written:
        return fraction_numeral(*(int(Decimal(part)) for part in written.split("/")))
    if written.endswith("%"):
        number = as_written(written.rstrip("%"))
        plain = _signed(written[0] == "-", Digits(f"{number.text.lstrip('−')}%"), "")
        return Numeral(plain.maths, f"{number.text}%")
    if "e" in written.lower():
        return decimal_numeral(Decimal(written), scientific=True)
    digits = f"{Decimal(written).copy_abs():f}"
    return _signed(written[0] == "-", Digits(digits), digits)


def rounded(number: Number, digits: int = RESULT_DIGITS) -> Numeral:
    """A decimal of so many significant digits, or more if that few would make it look like 1."""
    short = significant(number, digits)
    while short == 1 != number and digits < SIGNIFICANT_DIGITS:
        short = significant(number, digits := digits + 1)
    is_exact = isinstance(number, Exact) and short == number
    return decimal_numeral(short, is_exact)._replace(rounded=None if is_exact else short)


def _short_decimal(number: Exact) -> Numeral | None:
    decimal = terminating(number) if number.denominator.bit_length() < 200 else None
    if decimal is None or len(decimal.as_tuple().digits) > _LONGEST_DECIMAL:
        return None
    return decimal_numeral(decimal)


def _short_fraction(number: Exact, longest: int = _LONGEST_FRACTION) -> Numeral | None:
    top, bottom = abs(number.numerator), number.denominator
    if max(top, bottom) >= _LONGEST_WHOLE or (bottom > 1 and len(f"{top}{bottom}") > longest):
        return None
    return fraction_numeral(number.numerator, bottom)


def numeral(number: Number, decimal: bool = False, written: str = "", digits: int = 0) -> Numeral:
    """A number set exactly if that is short, and as a decimal if the author works in decimals."""
    if written:
        return as_written(written)
    if shown := _in_symbols(number):
        return shown
    if isinstance(number, Exact):
        longest = _LONGEST_AMONG_DECIMALS if decimal else _LONGEST_FRACTION
        forms = [_short_fraction(number, longest), _short_decimal(number)]
        if short := next(filter(None, forms[::-1] if decimal else forms), None):
            return short
    return rounded(number, max(digits, WORKING_DIGITS))


def tabulated(number: Number, decimal: bool) -> Numeral:
    """A number for a table, rounded if a long fraction could not be compared with the rest."""
    shown = numeral(number, decimal)
    is_long = not is_open(number) and "/" in shown.text and len(shown.text) > (7 if decimal else 15)
    return rounded(number, WORKING_DIGITS) if is_long else shown


def comparable(numbers: Sequence[Number], forms: Sequence[Numeral]) -> Sequence[Numeral]:
    """Fractions over one denominator, so that 20/1296 is seen to be more than 10/1296."""
    fractions = [n for n, form in zip(numbers, forms, strict=True) if type(form.maths) is Ratio]
    if len(fractions) < len(numbers) or len({f.text.partition("/")[2] for f in forms}) == 1:
        return forms
    exact = cast(list[Exact], fractions)
    common = lcm(*(number.denominator for number in exact))
    if common > 10 * max(number.denominator for number in exact):
        return forms
    return [fraction_numeral(int(number * common), common) for number in exact]


def is_long_count(value: object) -> TypeGuard[int]:
    """Whether it is a whole number that no line of a formula could hold."""
    return type(value) is int and abs(value) >= _LONGEST_COUNT


def result(number: Number, decimal: bool = False, digits: int = 0) -> list[Numeral]:
    """An answer: its exact form if that can be read, then its size as a decimal."""
    if shown := _in_symbols(number):
        return [shown] if is_open(number) else [shown, rounded(number, max(digits, RESULT_DIGITS))]
    if not isinstance(number, Exact):
        least = WORKING_DIGITS if type(number) is Decimal else RESULT_DIGITS
        return [rounded(number, max(digits, least))]
    short = _short_decimal(number)
    if short and (decimal or number.denominator == 1):
        return [short]
    if number.denominator == 1 and not is_long_count(number):
        return [fraction_numeral(number.numerator, 1)]
    size = rounded(number, max(digits, RESULT_DIGITS))
    if short and len(short.text) <= len(size.text) + 2:
        size = short
    exact = _short_fraction(number)
    return [exact, size] if exact and exact.text != size.text else [size]


def size_of(number: Number) -> float:
    """A number as a float, for drawing only."""
    return float(significant(number, 15))
