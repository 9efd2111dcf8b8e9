"""The things that a state, a cell or an answer can be, and their plain spellings."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Final, NamedTuple, TypeGuard, cast

from bayesspec.core import limits
from bayesspec.core.errors import error
from bayesspec.language import Message

Exact = int | Fraction


class Symbolic:
    """An exact number that is not rational, such as a root of a polynomial.

    A subclass gives the six abstract methods, and `arithmetic` then takes its numbers as it takes
    fractions. A result that is rational must be returned as an int or a Fraction.
    """

    @property
    def is_open(self) -> bool:
        """Whether it is a formula in unknowns. Its sign is then what `open_sign` says."""
        return False

    @abstractmethod
    def __add__(self, other: "Real") -> "Real": ...

    @abstractmethod
    def __mul__(self, other: "Real") -> "Real": ...

    @abstractmethod
    def __hash__(self) -> int: ...

    @abstractmethod
    def inverse(self) -> "Real": ...

    @abstractmethod
    def sign(self) -> int: ...

    @abstractmethod
    def approximate(self, digits: int) -> Decimal:
        """Its value, right to at least so many significant digits."""

    def __radd__(self, other: "Real") -> "Real":
        return self + other

    def __rmul__(self, other: "Real") -> "Real":
        return self * other

    def __pow__(self, times: int) -> "Real":
        result: Real = 1
        for _ in range(abs(times)):
            result *= self if times > 0 else self.inverse()
        return result

    def __neg__(self) -> "Real":
        return self * -1

    def __sub__(self, other: "Real") -> "Real":
        return self + -other

    def __rsub__(self, other: "Real") -> "Real":
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbolic) and not self - other

    def __lt__(self, other: "Real") -> bool:
        return sign(self - other) < 0

    def __gt__(self, other: "Real") -> bool:
        return sign(self - other) > 0

    def __le__(self, other: "Real") -> bool:
        return not self > other

    def __ge__(self, other: "Real") -> bool:
        return not self < other


Real = int | Fraction | Symbolic
# A Decimal is always an approximation: of a density, a root or a logarithm.
Number = int | Fraction | Symbolic | Decimal
Label = str | bool | int | Fraction
Pattern = tuple[int, ...]
# Whoever solves in terms of unknowns sets this, and so learns every comparison that was relied on.
open_sign: ContextVar[Callable[[Symbolic], int] | None] = ContextVar("open_sign", default=None)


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


class Infinite(Enum):
    """A value without bound. It is no `Number`: `evaluation.apply` does its arithmetic."""

    ABOVE = "infinite"
    BELOW = "-infinite"


INFINITE: Final = Infinite.ABOVE
MINUS_INFINITE: Final = Infinite.BELOW
Extended = Number | Infinite


class JointValue(str):
    """The values of several quantities at once, as the one label "0, 1"."""

    parts: tuple["Scalar", ...]


class Tie(NamedTuple):
    """The states that share the highest probability."""

    states: tuple["Scalar", ...]


class EndlessDistribution:
    """The distribution of a variable with endless values."""

    @abstractmethod
    def spelled(self) -> str | dict[str, str]:
        """In the language of queries: its named law, or a formula for each of its pieces."""

    @abstractmethod
    def lookalikes(self) -> Sequence["EndlessDistribution"]:
        """Others that could be taken for it, as wrong options."""


Scalar = Number | Label | Pattern | NoValue | Infinite | EndlessDistribution
Distribution = dict[Scalar, Number]
Value = Scalar | Tie | Distribution

_NUMERAL = re.compile(r"[+-]?(\d{1,999}\.?\d{0,999}|\.\d{1,999})([eE][+-]?\d{1,3})?", re.ASCII)
_ASCII_NUMERALS = str.maketrans("０１２３４５６７８９．＋－−–—ｅＥ", "0123456789.+----eE")


def exact(written: Decimal) -> Exact:
    """The number that a decimal numeral stands for."""
    if not written.is_finite():
        raise error("schema", Message("spec.not-finite", written=written))
    if abs(written.adjusted()) > limits.DIGITS or len(str(written)) > limits.DIGITS:
        raise limits.too_large(Message("spec.long-numeral"), limits.DIGITS)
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
    return type(value) in (int, Fraction, Decimal) or isinstance(value, Symbolic)


def is_real(value: object) -> TypeGuard[Real]:
    return type(value) in (int, Fraction) or isinstance(value, Symbolic)


def is_open(value: object) -> TypeGuard[Symbolic]:
    return isinstance(value, Symbolic) and value.is_open


def is_extended(value: object) -> TypeGuard[Extended]:
    return type(value) is Infinite or is_number(value)


def sign(number: Extended) -> int:
    if isinstance(number, Infinite):
        return 1 if number is INFINITE else -1
    return number.sign() if isinstance(number, Symbolic) else (number > 0) - (number < 0)


def rational(number: object) -> Exact:
    """A number that the caller knows to be rational."""
    assert isinstance(number, Exact)
    return number


def scalar(value: Value) -> Scalar:
    """A value that the caller knows to be no distribution."""
    assert not isinstance(value, dict)
    return cast(Scalar, value)
