"""Arithmetic that stays exact while it can, and otherwise keeps twelve correct digits or more.

An operation with no value raises ArithmeticError.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    Context,
    Decimal,
    DivisionByZero,
    InvalidOperation,
    Overflow,
    Underflow,
)
from fractions import Fraction
from functools import cache, cmp_to_key, reduce
from typing import Any, TypeVar, cast, overload

from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from bayesspec.language import Message
from bayesspec.numbers.values import (
    Exact,
    Extended,
    Infinite,
    Number,
    Real,
    Symbolic,
    Tie,
    Value,
    is_open,
    scalar,
    sign,
)

T = TypeVar("T")

_TRAPS = [DivisionByZero, InvalidOperation, Overflow, Underflow]
_CONTEXTS = [Context(p, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=_TRAPS) for p in (50, 200, 1000)]
# A difference that keeps fewer digits than this is mostly rounding error.
_DIGITS_TO_KEEP = 25
_EXACT_POWERS = 100
MOST_BITS = int(limits.DIGITS * math.log2(10))
_working: ContextVar[tuple[Context, bool]] = ContextVar("working", default=(_CONTEXTS[0], True))


class _Cancelled(Exception):
    """Two approximations agree too closely for the digits in use."""


def refined(compute: Callable[[], T]) -> T:
    """Run a computation again with more digits whenever a subtraction cancels them away.

    So nothing approximate may be cached across calls, unless it is keyed by `working_digits()`.

    >>> f"{refined(lambda: subtract(exp(Fraction(1, 10**60)), 1)):.3e}"
    '1.000e-60'
    """
    for context in _CONTEXTS:
        token = _working.set((context, context is _CONTEXTS[-1]))
        try:
            return compute()
        except _Cancelled:
            continue
        finally:
            _working.reset(token)
    raise AssertionError("the last precision never asks for more")


def working_digits() -> int:
    return _working.get()[0].prec


def too_many_digits() -> SpecError:
    return limits.too_large(Message("spec.digits"), limits.DIGITS)


def approximate(number: Number) -> Decimal:
    if isinstance(number, Decimal):
        return number
    if isinstance(number, Symbolic):
        return _working.get()[0].plus(number.approximate(working_digits()))
    return _working.get()[0].divide(number.numerator, number.denominator)


def rational_or_decimal(number: Real) -> Number:
    """The number itself if it is rational, and else its approximation."""
    return approximate(number) if isinstance(number, Symbolic) else _tidy(number)


def in_decimals(value: Value) -> Value:
    """An answer with each irrational number in it as its approximation."""
    if isinstance(value, dict):
        return {scalar(in_decimals(x)): cast(Number, in_decimals(p)) for x, p in value.items()}
    if isinstance(value, Tie):
        return Tie(tuple(scalar(in_decimals(state)) for state in value.states))
    return approximate(value) if isinstance(value, Symbolic) else value


def _inexact(operation: str, *operands: Number) -> Decimal:
    try:
        result: Decimal = getattr(_working.get()[0], operation)(*map(approximate, operands))
    except (Overflow, Underflow):
        raise too_many_digits() from None
    return result


def _tidy(number: Real) -> Real:
    if isinstance(number, Symbolic):
        return number
    numerator, denominator = number.numerator, number.denominator
    if numerator.bit_length() > MOST_BITS or denominator.bit_length() > MOST_BITS:
        raise too_many_digits()
    return numerator if denominator == 1 else number


def add(a: Number, b: Number) -> Number:
    if not isinstance(a, Decimal) and not isinstance(b, Decimal):
        return _tidy(a + b)
    if not a or not b:
        return a or b
    result = _inexact("add", a, b)
    context, final = _working.get()
    if result and approximate(a).adjusted() - result.adjusted() <= context.prec - _DIGITS_TO_KEEP:
        return result
    if final:
        return Decimal(0)
    raise _Cancelled


def magnitude(a: Number) -> Number:
    return negate(a) if a < 0 else a


def negate(a: Number) -> Number:
    return a.copy_negate() if isinstance(a, Decimal) else -a


def subtract(a: Number, b: Number) -> Number:
    return add(a, negate(b))


def multiply(a: Number, b: Number) -> Number:
    if not isinstance(a, Decimal) and not isinstance(b, Decimal):
        return _tidy(a * b)
    return _inexact("multiply", a, b) if a and b else 0


@overload
def divide(a: Real, b: Real) -> Real: ...
@overload
def divide(a: Number, b: Number) -> Number: ...
def divide(a: Number, b: Number) -> Number:
    if not b:
        raise ZeroDivisionError
    if isinstance(a, Decimal) or isinstance(b, Decimal):
        return _inexact("divide", a, b) if a else 0
    if isinstance(b, Symbolic):
        return b.inverse() * a
    return a * Fraction(1, b) if isinstance(a, Symbolic) else _tidy(Fraction(a, b))


def exact_quotient(a: Any, b: Any) -> Any:
    """a / b, for weights in any field. Whole ones that divide evenly stay whole, and fast."""
    if type(a) is type(b) is int and not (parts := divmod(a, b))[1]:
        return parts[0]
    return divide(a, b)


def cost_of_reducing(denominator: Number) -> float:
    """The work of reducing a fraction to lowest terms, in multiplications of small numbers."""
    return (denominator.bit_length() / 400) ** 2 if isinstance(denominator, int) else 1


def rough_ratio(a: int, b: int) -> Number:
    """An approximation from the leading bits alone, for numbers of thousands of digits."""
    drop_a, drop_b = (max(0, n.bit_length() - 4 * working_digits()) for n in (a, b))
    scale = _inexact("power", 2, drop_a - drop_b)
    return multiply(_inexact("divide", a >> drop_a, b >> drop_b), scale)


def total(numbers: Iterable[Number]) -> Number:
    terms = list(numbers)
    if all(type(term) is int for term in terms):
        return sum(terms)
    return reduce(add, terms)


def proportions(weights: Mapping[T, Any]) -> dict[T, Any]:
    """Each weight as a share of their total."""
    whole = total(weights.values())
    return {key: divide(weight, whole) for key, weight in weights.items()}


def product(numbers: Iterable[Number]) -> Number:
    one: Number = 1
    return reduce(multiply, numbers, one)


def compare(a: Extended, b: Extended) -> int:
    """The sign of a − b. Approximations that agree to every digit are equal."""
    if type(a) is int and type(b) is int:
        return (a > b) - (a < b)
    if isinstance(a, Infinite):
        return 0 if a is b else sign(a)
    if isinstance(b, Infinite):
        return -sign(b)
    if isinstance(a, Decimal) or isinstance(b, Decimal):
        return sign(subtract(a, b))
    return (a > b) - (a < b)


def _whole_root(number: int, degree: int) -> int | None:
    if number < 2:
        return number
    if degree > number.bit_length():
        return None
    # Newton's method comes down from above, and slowly unless it starts close.
    bits = math.log2(number) / degree
    shift = max(0, int(bits) - 40)
    root = math.isqrt(number) if degree == 2 else int(2 ** (bits - shift + 1e-9) + 1) << shift
    while (better := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = better
    return root if root**degree == number else None


def _approximate_power(base: Number, exponent: Number) -> Number:
    # A huge exponent would magnify the rounding of a base that is near 1.
    if base > 0 and not -(10**20) < exponent < 10**20:
        return exp(multiply(exponent, ln(base)))
    if exponent == Fraction(1, 2):  # far quicker than a power, at hundreds of digits
        return _inexact("sqrt", base)
    return _inexact("power", base, exponent)


def power(base: Number, exponent: Number) -> Number:
    if not base and exponent < 0:
        raise ZeroDivisionError
    if not exponent or not base:
        return 0 if exponent else 1
    is_slight = type(exponent) is int and (abs(exponent) <= _EXACT_POWERS or is_open(base))
    if isinstance(base, Symbolic) and is_slight:
        return base ** cast(int, exponent)
    if not isinstance(base, Exact) or not isinstance(exponent, Exact):
        return _approximate_power(base, exponent)
    if exponent.denominator > 1:
        if base < 0 and exponent.denominator % 2 == 0:
            raise ArithmeticError
        top, bottom = (_whole_root(abs(n), exponent.denominator) for n in base.as_integer_ratio())
        sign = -1 if base < 0 and exponent.numerator % 2 else 1
        if top is None or bottom is None:
            return multiply(sign, _approximate_power(magnitude(base), exponent))
        return multiply(sign, power(Fraction(top, bottom), exponent.numerator))
    size = max(abs(base.numerator), base.denominator)
    if size > 1 and abs(exponent.numerator) > MOST_BITS / math.log2(size):
        raise too_many_digits()
    return _tidy(Fraction(base) ** exponent.numerator)


def sqrt(number: Number) -> Number:
    return power(number, Fraction(1, 2))


def exp(number: Number) -> Number:
    return _inexact("exp", number) if number else 1


def ln(number: Number) -> Number:
    if number <= 0:
        raise ArithmeticError
    excess = subtract(number, 1)
    if not excess:
        return 0
    # So near 1 that its digits would be lost in the argument; the series' first term suffices.
    if approximate(excess).adjusted() < -working_digits() // 2:
        return approximate(excess)
    return _inexact("ln", number)


def logarithm(number: Number, base: int) -> Number:
    result = divide(ln(number), ln(base))
    if not isinstance(number, Exact):
        return result
    nearest = round(approximate(result))
    return nearest if Fraction(base) ** nearest == number else result


def floor(number: Number) -> int:
    if isinstance(number, Exact):
        return math.floor(number)
    size = approximate(number)
    if size.adjusted() > working_digits() - _DIGITS_TO_KEEP:
        if _working.get()[1]:
            raise too_many_digits()
        raise _Cancelled
    nearest = round(size)
    return nearest - (compare(number, nearest) < 0)


def ceiling(number: Number) -> int:
    return -floor(negate(number))


def modulo(a: Number, b: Number) -> Number:
    """The remainder, which has the sign of b."""
    if type(a) is int and type(b) is int:
        return a % b
    return subtract(a, multiply(b, floor(divide(a, b))))


def pi() -> Decimal:
    return _working.get()[0].plus(pi_to(working_digits()))


@cache
def pi_to(digits: int) -> Decimal:
    """π to a few more digits than these, by Machin's formula."""
    scale = 10 ** (digits + 10)

    def arctangent_of_one_over(n: int) -> int:
        result, term, odd = 0, scale // n, 1
        while term:
            result += term // odd if odd % 4 == 1 else -(term // odd)
            term, odd = term // (n * n), odd + 2
        return result

    scaled = 16 * arctangent_of_one_over(5) - 4 * arctangent_of_one_over(239)
    return Context(digits + 5).divide(scaled, scale)


by_size = cmp_to_key(compare)
