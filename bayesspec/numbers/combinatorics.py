"""Factorials, combinations and permutations, within the limit on digits."""

import math

from bayesspec.core import limits
from bayesspec.numbers.arithmetic import (
    MOST_BITS,
    divide,
    multiply,
    negate,
    product,
    too_many_digits,
)
from bayesspec.numbers.values import Exact, Number, is_open


def _natural(number: Number) -> int:
    if not isinstance(number, Exact) or number.denominator != 1 or number < 0:
        raise ArithmeticError
    return number.numerator


def factorial(number: Number) -> int:
    n = _natural(number)
    if n > MOST_BITS or math.lgamma(n + 1) > limits.DIGITS * math.log(10):
        raise too_many_digits()
    return math.factorial(n)


def choose(among: Number, chosen: Number) -> Number:
    if is_open(among):
        return divide(arrangements(among, chosen), factorial(chosen))
    n, k = _natural(among), _natural(negate(chosen) if chosen < 0 else chosen)
    if chosen < 0 or k > n:
        return 0
    k = min(k, n - k)
    if k and k * (n // k).bit_length() > MOST_BITS:
        raise too_many_digits()
    return math.comb(n, k)


def arrangements(among: Number, chosen: Number) -> Number:
    """n! / (n − k)!"""
    if is_open(among):
        return product(among - n for n in range(_natural(chosen)))
    ways = choose(among, chosen)
    return ways and multiply(ways, factorial(chosen))
