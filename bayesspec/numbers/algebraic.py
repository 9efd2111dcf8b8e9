"""Exact arithmetic with an irrational root, so that no sign or equality is ever guessed."""

from fractions import Fraction
from functools import cached_property, total_ordering

from bayesspec.numbers import arithmetic
from bayesspec.numbers.values import Exact, Number
from bayesspec.solve.facts import polynomials as poly
from bayesspec.solve.facts.polynomials import Polynomial


class Root:
    """The one root of a square-free polynomial in (low, high]. Both shrink as more is learned."""

    def __init__(self, polynomial: Polynomial, low: Fraction, high: Fraction) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high

    def narrow(self, width: Fraction) -> None:
        """By halving, or, while the chord points to the right piece, into ever more pieces."""
        pieces = 4
        while self.high - self.low > width:
            if self._follow_chord(pieces):
                pieces *= pieces
                continue
            pieces, middle = 4, (self.low + self.high) / 2
            if self._is_past(middle):
                self.high = middle
            else:
                self.low = middle

    def _is_past(self, x: Fraction) -> bool:
        return poly.sign_at(self.polynomial, x) in (poly.sign_at(self.polynomial, self.high), 0)

    def _follow_chord(self, pieces: int) -> bool:
        below, above = (poly.value_at(self.polynomial, x) for x in (self.low, self.high))
        if below * above >= 0:
            return False
        step = (self.high - self.low) / pieces
        low = self.low + step * (pieces * below // (below - above))
        if found := self._is_past(low + step) and not self._is_past(low):
            self.low, self.high = low, low + step
        return found

    def rational(self) -> Fraction | None:
        """A rational root's denominator divides the leading coefficient."""
        lead = self.polynomial[-1]
        self.narrow(Fraction(1, 2 * lead))
        candidate = Fraction(self.high * lead // 1, lead)
        is_root = candidate > self.low and not poly.sign_at(self.polynomial, candidate)
        return candidate if is_root else None

    def solves(self, p: Polynomial) -> bool:
        """If it does not, its own polynomial is left with no factor in common with `p`."""
        shared = poly.common_factor(self.polynomial, p)
        solves = poly.sign_at(shared, self.low) != poly.sign_at(shared, self.high)
        self.polynomial = shared if solves else poly.divided(self.polynomial, shared)[0]
        return solves

    def estimate(self, p: Polynomial, digits: int) -> Exact:
        """The value of `p` here, right to so many significant digits; 0 only if it is 0."""
        reach = 1 + int(max(abs(self.low), abs(self.high)))
        slope = poly.value_at(poly.sizes(poly.derivative(p)), reach) * 10**digits
        may_be_zero = True
        while abs(value := poly.value_at(p, self.high)) <= slope * (self.high - self.low):
            if may_be_zero and self.solves(p):
                return 0
            may_be_zero = False
            self.narrow(min(self.high - self.low, Fraction(1, 2**32)) ** 2)
        return value

    def number(self, p: Polynomial) -> "Real":
        rest = poly.divided(p, self.polynomial)[1]
        return Algebraic(self, rest) if len(rest) > 1 else sum(rest)


@total_ordering
class Algebraic:
    """A polynomial in a root. Numbers from different roots never meet."""

    def __init__(self, root: Root, terms: Polynomial) -> None:
        self.root, self.terms = root, terms

    def _terms_of(self, other: "Real") -> Polynomial:
        if isinstance(other, Algebraic):
            assert other.root is self.root
            return other.terms
        return (other,)

    def __add__(self, other: "Real") -> "Real":
        return self.root.number(poly.plus(self.terms, self._terms_of(other)))

    def __mul__(self, other: "Real") -> "Real":
        if isinstance(other, Algebraic):
            return self.root.number(poly.times(self.terms, self._terms_of(other)))
        return Algebraic(self.root, tuple([c * other for c in self.terms])) if other else 0

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Real":
        return self * -1

    def __sub__(self, other: "Real") -> "Real":
        return self + -other

    def __rsub__(self, other: "Real") -> "Real":
        return -self + other

    @cached_property
    def roughly(self) -> Exact:
        """Near enough to have its sign."""
        return self.root.estimate(self.terms, 0)

    def __bool__(self) -> bool:
        return bool(self.roughly)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Algebraic) and not self - other

    def __gt__(self, other: "Real") -> bool:
        return sign(self - other if other else self) > 0

    def __lt__(self, other: "Real") -> bool:
        return sign(self - other if other else self) < 0

    def inverse(self) -> "Real":
        """By Euclid's algorithm."""
        if self.root.solves(self.terms):
            raise ZeroDivisionError
        a, b = self.root.polynomial, self.terms
        before: Polynomial = ()
        factor: Polynomial = (1,)
        while b:
            quotient, remainder = poly.divided(a, b)
            a, b = b, remainder
            before, factor = factor, poly.plus(before, poly.times(quotient, factor), -1)
        return self.root.number(poly.plus((), before, Fraction(1, a[0])))


Real = int | Fraction | Algebraic


def sign(number: Real) -> int:
    size = number.roughly if isinstance(number, Algebraic) else number
    return (size > 0) - (size < 0)


def over(a: Real, b: Real) -> Real:
    if isinstance(b, Algebraic):
        return b.inverse() * a
    if isinstance(a, Algebraic):
        return a * Fraction(1, b)
    result = Fraction(a, b)
    return result.numerator if result.denominator == 1 else result


def real_roots(p: Polynomial) -> list[Real]:
    """Each once, from the least."""
    simple = poly.square_free(p)
    roots = [Root(simple, low, high) for low, high in poly.isolate(simple)]
    values = [root.rational() for root in roots]
    for value in values:
        if value is not None:
            simple = poly.primitive(poly.divided(simple, (-value, 1))[0])
    return [
        Root(simple, root.low, root.high).number((0, 1)) if value is None else over(value, 1)
        for root, value in zip(roots, values, strict=True)
    ]


def as_number(number: Real) -> Number:
    """Exact if it is rational, and otherwise to the digits in use."""
    if not isinstance(number, Algebraic):
        return number.numerator if number.denominator == 1 else number
    # Where the root's polynomial has factors, a rational number need not look like one.
    simple = Fraction(number.root.estimate(number.terms, 50)).limit_denominator(10**20)
    if number == simple:
        return as_number(simple)
    return arithmetic.approximate(number.root.estimate(number.terms, arithmetic.working_digits()))
