"""Polynomials in one unknown, and exact arithmetic with their real roots, on python-flint."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly

from bayesspec.numbers.arithmetic import approximate, divide
from bayesspec.numbers.values import Exact, Number, Real, Symbolic, rational, sign

Polynomial = fmpq_poly


def polynomial(coefficients: Iterable[Exact]) -> Polynomial:
    """The polynomial with these coefficients, the constant first."""
    return fmpq_poly([fmpq(*c.as_integer_ratio()) for c in coefficients])


def coefficients(p: Polynomial) -> list[Exact]:
    return [int(c.p) if c.q == 1 else Fraction(int(c.p), int(c.q)) for c in p.coeffs()]


def primitive(p: Polynomial) -> Polynomial:
    """Its multiple with the smallest whole coefficients, and the leading one positive."""
    return fmpq_poly((p / p[p.degree()]).numer()) if p else p


def real_roots(p: Polynomial) -> list[Real]:
    """Each real root once, from the least.

    >>> low, high = real_roots(polynomial([-2, 0, 1]))
    >>> low < 0 < high, high * high
    (True, 2)
    """
    roots = [
        _RealRoot(fmpq_poly(factor), position).number(fmpq_poly([0, 1]))
        for factor, _ in p.factor()[1]
        for position in range(len(_enclosures(fmpq_poly(factor))))
    ]
    return sorted(roots, key=lambda root: root.approximate(50) if type(root) is Algebraic else root)


def _enclosures(p: Polynomial) -> list[Any]:
    """An interval round each real root, from the least, at the precision in use."""
    roots: Any = p.complex_roots()
    return [root.real for root, _ in roots if root.imag == 0]


class _RealRoot:
    """One of the real roots of an irreducible polynomial, by its position among them."""

    def __init__(self, minimal: Polynomial, position: int) -> None:
        self.minimal, self.position = minimal, position
        self._known: dict[int, Any] = {}

    def number(self, terms: Polynomial) -> Real:
        rest = terms % self.minimal
        return Algebraic(self, rest) if rest.degree() > 0 else sum(coefficients(rest))

    def enclose(self, terms: Polynomial, bits: int) -> Any:
        """An interval round a polynomial's value here, right to so many bits. It is never 0."""
        precision = 128
        while True:
            with ctx.workprec(precision):
                if precision not in self._known:
                    self._known[precision] = _enclosures(self.minimal)[self.position]
                value = arb(0)
                for coefficient in reversed(terms.coeffs()):
                    value = value * self._known[precision] + coefficient
            if value.rel_accuracy_bits() > bits:
                return value
            precision *= 2


class Algebraic(Symbolic):
    """A polynomial in an irrational root. Numbers from different roots never meet."""

    def __init__(self, root: _RealRoot, terms: Polynomial) -> None:
        self.root, self.terms = root, terms

    def _terms_of(self, other: Real) -> Polynomial:
        if isinstance(other, Algebraic):
            assert other.root is self.root
            return other.terms
        return polynomial([rational(other)])

    def __add__(self, other: Real) -> Real:
        return self.root.number(self.terms + self._terms_of(other))

    def __mul__(self, other: Real) -> Real:
        return self.root.number(self.terms * self._terms_of(other))

    def __hash__(self) -> int:
        return hash(tuple(coefficients(self.terms)))

    def inverse(self) -> Real:
        one, multiplier, _ = self.terms.xgcd(self.root.minimal)
        return self.root.number(multiplier / one[0])

    def sign(self) -> int:
        return 1 if self.root.enclose(self.terms, 1) > 0 else -1

    def approximate(self, digits: int) -> Decimal:
        return Decimal(self.root.enclose(self.terms, 4 * digits + 8).str(digits, radius=False))

    def closed(self) -> Number:
        """With a square root if its polynomial is quadratic, as an unknown is; else a decimal."""
        from bayesspec.numbers.closed.functions import sqrt

        if self.root.minimal.degree() > 2:
            return approximate(self)
        (c, b, a), (start, slope) = coefficients(self.root.minimal), coefficients(self.terms)
        way = (1 if self.root.position else -1) * sign(a)
        return start + slope * divide(sqrt(b * b - 4 * a * c) * way - b, 2 * a)
