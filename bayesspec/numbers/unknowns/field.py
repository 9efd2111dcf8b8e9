"""The field of rational functions, on python-flint. The solvers compute in it as in fractions.

>>> (p,) = symbols(["p"])
>>> (1 - p * p) / (1 + p) == 1 - p, p + (1 - p)
(True, 1)
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from flint import fmpq, fmpq_mpoly_ctx

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Atom, Unsolved
from bayesspec.numbers.closed.forms import (
    ONE,
    add,
    letter,
    letters_of,
    multiply,
    powers_of,
    term,
    terms_of,
    whole_power,
)
from bayesspec.numbers.values import Exact, Real, Symbolic, open_sign

Polynomial = Any
_ROUND_SHIFT = 24


def _exact(number: Any) -> Exact:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


class Field:
    """Rational functions of some closed forms, which are taken to be unrelated."""

    def __init__(self, generators: Sequence[Real]) -> None:
        self.generators = list(generators)
        self.ring = fmpq_mpoly_ctx.get(("x", max(1, len(generators))), "lex")
        self.one = self.ring.constant(1)

    @classmethod
    def holding(cls, forms: Sequence[Real]) -> "Field":
        return cls(sorted({part for form in forms for part in _generators(form)}, key=repr))

    @property
    def is_plain(self) -> bool:
        """Whether its generators are just letters, so that nothing relates them."""
        return all(each in map(letter, letters_of(each)) for each in self.generators)

    def element(self, form: Real) -> Real:
        total: Real = 0
        for monomial, coefficient in terms_of(form).items():
            part: Real = coefficient
            for atom, exponent in monomial:
                for base, times in _whole_powers(atom, exponent):
                    part *= self._base(base) ** times
            total += part
        return total

    def _base(self, base: Real) -> Any:
        if base not in self.generators:
            found = self.element(base)
            return found if isinstance(found, Symbolic) else Fraction(found)
        return RationalFunction(self, self.ring.gen(self.generators.index(base)), self.one)

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Real:
        """In lowest terms, with a denominator whose leading coefficient is 1."""
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        if top.is_constant() and bottom.is_one():
            return _exact(top.leading_coefficient()) if top else 0
        return RationalFunction(self, top, bottom)

    def parts(self, number: Real) -> tuple[Polynomial, Polynomial]:
        if isinstance(number, RationalFunction) and number.field is self:
            return number.top, number.bottom
        if isinstance(number, Symbolic):
            raise Unsolved
        return self.ring.constant(fmpq(number.numerator, number.denominator)), self.one

    def closed(self, polynomial: Polynomial) -> Real:
        """Multiplied out."""
        return add(
            *(
                multiply(_exact(c), *map(whole_power, self.generators, map(int, powers)))
                for powers, c in polynomial.terms()
            )
        )

    def factors(self, polynomial: Polynomial) -> tuple[Exact, list[tuple[Real, int]]]:
        content, found = polynomial.factor()
        return _exact(content), [(self.closed(factor), int(times)) for factor, times in found]


def _whole_powers(atom: Atom, exponent: Real) -> Iterator[tuple[Real, int]]:
    """A power as whole powers of simpler things: e⁻²ˣ is (eˣ)⁻², and (k + 1)! is k!(k + 1)."""
    if atom.kind == "factorial" and type(exponent) is int and letters_of(atom.args[0]):
        shift = terms_of(atom.args[0]).get(ONE, 0)
        # A far shift is taken only to the nearest round number, to keep the factors few.
        shift -= round(shift / _ROUND_SHIFT) * _ROUND_SHIFT
        if type(shift) is int and shift:
            plain = add(atom.args[0], -shift)
            yield term([(Atom("factorial", (plain,)), 1)]), exponent
            for n in range(min(shift, 0) + 1, max(shift, 0) + 1):
                yield add(plain, n), exponent if shift > 0 else -exponent
            return
    for monomial, c in terms_of(exponent).items():
        whole = math.floor(c) if monomial == ONE or type(c) is int else 0
        if whole:
            yield term([(atom, term(monomial))]), whole
        if c != whole:
            yield term([(atom, term(monomial, c - whole))]), 1


def _generators(form: Real) -> Iterator[Real]:
    for monomial in terms_of(form):
        for atom, exponent in powers_of(monomial):
            for base, _ in _whole_powers(atom, exponent):
                (first, c), *others = terms_of(base).items()
                is_simple = not others and c == 1 and len(first) == 1
                if is_simple and [*_whole_powers(*next(iter(first)))] == [(base, 1)]:
                    yield base
                else:
                    yield from _generators(base)


class RationalFunction(Symbolic):
    def __init__(self, field: Field, top: Polynomial, bottom: Polynomial) -> None:
        self.field, self.top, self.bottom = field, top, bottom

    @property
    def is_open(self) -> bool:
        return True

    def __add__(self, other: Real) -> Real:
        top, bottom = self._operand(other)
        if bottom == self.bottom:
            return self.field.quotient(self.top + top, bottom)
        return self.field.quotient(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Real) -> Real:
        top, bottom = self._operand(other)
        return self.field.quotient(self.top * top, self.bottom * bottom)

    def __truediv__(self, other: Real) -> Real:
        return divide(self, other)

    def __pow__(self, times: int) -> Real:
        if times < 0:
            return cast(RationalFunction, self.inverse()) ** -times
        sizes = (len(part) for part in (self.top, self.bottom))
        Budget().spend(sum(math.comb(times + n - 1, n - 1) for n in sizes) * (1 + times // 20))
        return self.field.quotient(self.top**times, self.bottom**times)

    def _operand(self, other: Real) -> tuple[Polynomial, Polynomial]:
        top, bottom = self.field.parts(other)
        Budget().spend(20 + (len(top) + len(bottom)) * (len(self.top) + len(self.bottom)))
        return top, bottom

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction) or other.field is not self.field:
            return False
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __hash__(self) -> int:
        return hash((tuple(self.top.monoms()), tuple(map(str, self.top.coeffs()[-2:]))))

    def __repr__(self) -> str:
        return repr(self.closed)

    def inverse(self) -> Real:
        return self.field.quotient(self.bottom, self.top)

    def sign(self) -> int:
        if not (decide := open_sign.get()):
            raise Unsolved
        return decide(self)

    def approximate(self, digits: int) -> Decimal:
        raise Unsolved

    @cached_property
    def closed(self) -> Real:
        """As a closed form, in which the powers of its factors stay in brackets."""
        (top, above), (bottom, below) = map(self.field.factors, (self.top, self.bottom))
        powers = [*above, *((factor, -times) for factor, times in below)]
        return multiply(Fraction(top, bottom), *(whole_power(*each) for each in powers))


def symbols(names: Sequence[str]) -> list[Real]:
    """One unknown for each name, all in one field."""
    field = Field(list(map(letter, names)))
    return list(map(field.element, field.generators))
