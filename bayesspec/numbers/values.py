"""The things that a state, a cell or an answer can be, and their plain spellings."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Final, NamedTuple, TypeGuard

from bayesspec.core import limits
from bayesspec.core.errors import error

Exact = int | Fraction
# A Decimal is always an approximation: of a density, a root or a logarithm.
Number = int | Fraction | Decimal
Label = str | bool | int | Fraction
Pattern = tuple[int, ...]
SIGNIFICANT_DIGITS = 12


class WrittenDecimal(Decimal):
    """A TOML float, which keeps its author's spelling: 6.80e-5 does not become 0.0000680."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text.replace("_", "").removeprefix("+")


class NoValue(Enum):
    UNDEFINED = "undefined"
    UNDETERMINED = "undetermined"


UNDEFINED: Final = NoValue.UNDEFINED
UNDETERMINED: Final = NoValue.UNDETERMINED


class Tie(NamedTuple):
    """The states that share the highest probability."""

    states: tuple["Scalar", ...]


Scalar = Number | Label | Pattern | NoValue
Distribution = dict[Scalar, Number]
Value = Scalar | Tie | Distribution

_NUMERAL = re.compile(r"[+-]?(\d{1,999}\.?\d{0,999}|\.\d{1,999})([eE][+-]?\d{1,3})?", re.ASCII)
_ASCII_NUMERALS = str.maketrans("０１２３４５６７８９．＋－−–—ｅＥ", "0123456789.+----eE")
_LOSSLESS = Context(prec=10 * limits.DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)


def exact(written: Decimal) -> Exact:
    """The number that a decimal numeral stands for."""
    if not written.is_finite():
        raise error("schema", f"`{written}` is not a number here; write a finite one")
    if abs(written.adjusted()) > limits.DIGITS or len(str(written)) > limits.DIGITS:
        raise limits.too_large("this number has too many digits", limits.DIGITS, "rescale it")
    numerator, denominator = written.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def label(cell: str | bool | int | Decimal) -> Label:
    """A state or cell: a numeral is its number, and a TOML boolean is the word for it."""
    if isinstance(cell, str):
        text = cell.strip()
        plain = text if text.isascii() else text.translate(_ASCII_NUMERALS)
        return exact(Decimal(plain)) if _NUMERAL.fullmatch(plain) else text
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return cell if isinstance(cell, int) else exact(cell)


def truth(state: object) -> bool | None:
    """The truth value that a label spells, in any case."""
    if isinstance(state, str):
        return {"true": True, "false": False}.get(state.lower())
    return state if isinstance(state, bool) else None


def is_number(value: object) -> TypeGuard[Number]:
    return type(value) in (int, Fraction, Decimal)


@lru_cache(maxsize=64)
def _context(digits: int, rounding: str) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)


def significant(number: Number, digits: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """The number rounded to so many significant digits, or fewer if those are exact."""
    context = _context(digits, rounding)
    if isinstance(number, Decimal):
        return context.plus(number)
    return context.divide(number.numerator, number.denominator)


def to_places(number: Number, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    """The number rounded to so many decimal places, with its trailing zeros."""
    # Cutting first cannot move a value across a half, as rounding twice could.
    size = significant(number, 1, "ROUND_DOWN").adjusted()
    cut = significant(number, max(1, size + places + 2), "ROUND_DOWN")
    return cut.quantize(Decimal((0, (1,), -places)), rounding, _LOSSLESS)


def terminating(number: Exact) -> Decimal | None:
    """The number as a decimal, if one equals it."""
    places = number.denominator.bit_length()
    if pow(10, places, number.denominator):
        return None
    return significant(number, number.numerator.bit_length() + places + 1)


def decimal_text(number: Number) -> str:
    """Twelve significant digits, as programs read them."""
    rounded = significant(number, SIGNIFICANT_DIGITS).normalize(_LOSSLESS)
    return f"{rounded:f}" if -7 < rounded.adjusted() < SIGNIFICANT_DIGITS else f"{rounded:e}"


def fraction_text(number: Exact) -> str:
    # Python refuses to print an int of thousands of digits, but prints any Decimal.
    numerator = Decimal(number.numerator)
    return (
        f"{numerator}" if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"
    )


def label_text(state: Scalar) -> str:
    """A state as an author writes it."""
    if isinstance(state, Fraction) and (decimal := terminating(state)) is not None:
        return f"{decimal:f}"
    return value_text(state)


def value_text(value: Value) -> str:
    """An answer in full: a fraction in lowest terms, or a decimal if it is approximate."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, NoValue):
        return value.value
    if isinstance(value, Decimal):
        return decimal_text(value)
    if isinstance(value, dict):
        entries = (f"{label_text(state)} = {value_text(p)}" for state, p in value.items())
        return "{ " + ", ".join(entries) + " }"
    if isinstance(value, tuple):
        members = value.states if isinstance(value, Tie) else value
        return "[" + ", ".join(map(label_text, members)) + "]"
    return fraction_text(value)
