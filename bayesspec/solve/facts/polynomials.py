"""Polynomials in one unknown with rational coefficients, the constant first."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise, zip_longest
from math import gcd, lcm

from bayesspec.numbers.values import Exact

Polynomial = tuple[Exact, ...]


def trimmed(coefficients: Iterable[Exact]) -> Polynomial:
    kept = list(coefficients)
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def plus(p: Polynomial, q: Polynomial, factor: Exact = 1) -> Polynomial:
    return trimmed(a + factor * b for a, b in zip_longest(p, q, fillvalue=0))


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    result: list[Exact] = [0] * (len(p) + len(q))
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            result[i + j] += a * b
    return trimmed(result)


def divided(p: Polynomial, q: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The quotient and the remainder."""
    quotient: Polynomial = ()
    while len(p) >= len(q):
        term: Polynomial = (0,) * (len(p) - len(q)) + (Fraction(p[-1], q[-1]),)
        quotient, p = plus(quotient, term), plus(p, times(term, q), -1)
    return quotient, p


def primitive(p: Polynomial) -> Polynomial:
    """The multiple with the smallest whole coefficients, and the leading one positive."""
    if not p:
        return p
    scale = Fraction(lcm(*(c.denominator for c in p)), gcd(*(c.numerator for c in p)))
    return tuple(int(c * scale) * (1 if p[-1] > 0 else -1) for c in p)


def common_factor(p: Polynomial, q: Polynomial) -> Polynomial:
    while q:
        p, q = q, primitive(divided(p, q)[1])
    return primitive(p)


def derivative(p: Polynomial) -> Polynomial:
    return tuple(power * c for power, c in enumerate(p))[1:]


def sizes(p: Polynomial) -> Polynomial:
    return tuple(max(c, -c) for c in p)


def value_at(p: Polynomial, x: Exact) -> Exact:
    result: Exact = 0
    for c in reversed(p):
        result = result * x + c
    return result


def sign_at(p: Polynomial, x: Fraction) -> int:
    """Without reducing a fraction, which is slow at a thousand digits."""
    result: Exact = 0
    scale = 1
    for c in reversed(p):
        result, scale = result * x.numerator + c * scale, scale * x.denominator
    return (result > 0) - (result < 0)


def square_free(p: Polynomial) -> Polynomial:
    """With the same roots, each once."""
    return primitive(divided(p, common_factor(p, derivative(p)))[0])


def isolate(p: Polynomial) -> list[tuple[Fraction, Fraction]]:
    """For each real root of what `square_free` gives, (low, high] holding no other; by Sturm."""
    chain = [p, derivative(p)]
    while chain[-1]:
        chain.append(plus((), divided(chain[-2], chain[-1])[1], -1))

    def changes(x: Fraction) -> int:
        signs = [sign for q in chain if (sign := sign_at(q, x))]
        return sum(a != b for a, b in pairwise(signs))

    reach = Fraction(2 + max(sizes(p)) // p[-1])
    found, pending = [], [(-reach, reach)]
    while pending:
        low, high = pending.pop()
        if (count := changes(low) - changes(high)) == 1:
            found.append((low, high))
        elif count:
            pending += [((low + high) / 2, high), (low, (low + high) / 2)]
    return found
