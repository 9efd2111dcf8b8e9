"""Arithmetic where an operand is infinite. A form such as ∞ − ∞ or 0 × ∞ raises ArithmeticError."""

import math
from collections.abc import Callable

from bayesspec.numbers import arithmetic
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Extended, Infinite, sign


def by_signs(operation: Callable[..., float]) -> Callable[..., Extended]:
    """For an operation whose limit is 0 or infinite, and depends only on its operands' signs."""

    def limit(*operands: Extended) -> Extended:
        result = operation(*[sign(x) * (math.inf if type(x) is Infinite else 1) for x in operands])
        if math.isnan(result):
            raise ArithmeticError
        return INFINITE if result > 0 else MINUS_INFINITE if result < 0 else 0

    return limit


def unchanged(operand: Infinite) -> Infinite:
    return operand


def if_positive(operand: Infinite) -> Infinite:
    """The limit of a root, a logarithm or a factorial."""
    if operand is not INFINITE:
        raise ArithmeticError
    return operand


def power(base: Extended, exponent: Extended) -> Extended:
    if type(exponent) is Infinite:
        size = (
            1 if isinstance(base, Infinite) else arithmetic.compare(arithmetic.magnitude(base), 1)
        )
        if size == -sign(exponent) and base is not MINUS_INFINITE:
            return 0
        if not size or sign(base) <= 0:
            raise ArithmeticError
        return INFINITE
    if not exponent or (base is MINUS_INFINITE and type(exponent) is not int):
        raise ArithmeticError
    if sign(exponent) < 0:
        return 0
    return base if type(exponent) is int and exponent % 2 else INFINITE
