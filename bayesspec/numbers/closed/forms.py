"""The field of closed forms: sums of products of powers of atoms.

A letter is an atom like any other, so the same algebra holds a density, or an answer in terms of
an unknown. Powers of sums stay in brackets while that is shorter.
"""

import math
import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers import arithmetic
from bayesspec.numbers.closed.atoms import Atom, E, Monomial, Terms, Unsolved, estimate
from bayesspec.numbers.rounding import to_digits
from bayesspec.numbers.values import Exact, Number, Real, Symbolic, open_sign, rational

ONE: Monomial = frozenset()
_WORK_OF_A_TERM = 25
# A power with more bits than this is rounded.
_EXACT_BITS = 160_000
# Brackets are multiplied out in search of a shorter form only if that gives at most so many terms.
_MOST_TRIED = 400


@dataclass(frozen=True)
class Held:
    """The name of an unknown while a solver has it. It passes for a number, and not a letter."""

    name: str
    is_whole: bool = False

    def __str__(self) -> str:
        return self.name


class ClosedForm(Symbolic):
    """Two forms that are equal but are written differently may have different hashes."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def __add__(self, other: Real) -> Real:
        return simplified(add(self, other))

    def __mul__(self, other: Real) -> Real:
        result = multiply(self, other)
        return result if isinstance(other, Exact) else simplified(result)

    def __eq__(self, other: object) -> bool:
        if type(other) is not ClosedForm:
            return False
        return self.terms == other.terms or not together(add(self, multiply(other, -1)))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return " + ".join(sorted(f"{c}*{sort_key(m)}" for m, c in self.terms.items()))

    def __pow__(self, times: int) -> Real:
        return whole_power(self, times) if self.is_open else super().__pow__(times)

    def inverse(self) -> Real:
        return whole_power(self, -1)

    def sign(self) -> int:
        if self.is_open and (decide := open_sign.get()):
            return decide(self)
        value = self.approximate(1)
        return (value > 0) - (value < 0)

    def approximate(self, digits: int) -> Decimal:
        if digits not in self._decimals:
            self._decimals[digits] = estimate(self, digits)
        return self._decimals[digits]

    @cached_property
    def _decimals(self) -> dict[int, Decimal]:
        return {}

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """All its atoms, those within exponents and arguments too."""
        own = {pair for monomial in self.terms for pair in monomial}
        inner = (part for atom, exponent in own for part in (exponent, *atom.args))
        nested = (part.atoms for part in inner if type(part) is ClosedForm)
        return frozenset(atom for atom, _ in own).union(*nested)

    @cached_property
    def letters(self) -> frozenset[Hashable]:
        names = (atom.args[0] for atom in self.atoms if atom.kind == "letter")
        return frozenset(name for name in names if type(name) is not Held)

    @property
    def is_open(self) -> bool:
        return any(atom.kind == "letter" for atom in self.atoms)


def letters_of(form: object) -> frozenset[Any]:
    return form.letters if type(form) is ClosedForm else frozenset()


def has_held(form: object) -> bool:
    atoms = form.atoms if type(form) is ClosedForm else ()
    return any(atom.kind == "letter" and type(atom.args[0]) is Held for atom in atoms)


def is_held_whole(form: object) -> bool:
    """Whether it is a polynomial with whole coefficients in unknowns that are whole."""
    return type(form) is ClosedForm and all(
        type(c) is int
        and all(a.kind == "letter" and getattr(a.args[0], "is_whole", 0) for a, _ in monomial)
        and all(type(e) is int and e > 0 for _, e in monomial)
        for monomial, c in form.terms.items()
    )


def terms_of(form: Real) -> Terms:
    if type(form) is ClosedForm:
        return form.terms
    if isinstance(form, Symbolic):
        raise Unsolved
    return {ONE: form} if form else {}


@lru_cache(maxsize=4096)
def sort_key(monomial: Monomial) -> str:
    """A set's own order changes from run to run, and nothing that we print may."""
    return "*".join(sorted(f"{atom.kind}{atom.args}^({exponent})" for atom, exponent in monomial))


def powers_of(monomial: Monomial) -> list[tuple[Atom, Real]]:
    return sorted(monomial, key=lambda pair: sort_key(frozenset([pair])))


def _made(terms: Terms) -> Real:
    kept = {m: c.numerator if c.denominator == 1 else c for m, c in terms.items() if c}
    return ClosedForm(kept) if len(kept) > (ONE in kept) else kept.get(ONE, 0)


def term(monomial: Iterable[tuple[Atom, Real]], coefficient: Exact = 1) -> Real:
    """A product of powers of different atoms. Whole powers of primes go into the coefficient."""
    kept, others = [], []
    for atom, exponent in monomial:
        if atom.kind == "prime" and (whole := whole_part(exponent)):
            others.append(whole_power(atom.args[0], whole))
            exponent = add(exponent, -whole)
        if atom.kind == "sum" and exponent == 1:
            others.append(atom.args[0])
        elif exponent:
            kept.append((atom, exponent))
    return multiply(_made({frozenset(kept): coefficient}), *others)


def each_term(form: Real) -> Iterator[Real]:
    return (_made({monomial: c}) for monomial, c in terms_of(form).items())


def letter(name: Hashable) -> Real:
    return term([(Atom("letter", (name,)), 1)])


def from_number(number: Number, digits: int = 0) -> Real:
    """A decimal becomes an atom, which marks whatever is computed from it as approximate."""
    if not isinstance(number, Decimal) or not number:
        return 0 if isinstance(number, Decimal) else number
    size = to_digits(number.copy_abs(), digits or arithmetic.working_digits())
    return term([(Atom("rounded", (size,)), 1)], 1 if number > 0 else -1)


def rounded(form: Real) -> Real:
    return from_number(arithmetic.approximate(form))


def rounded_sum(forms: Iterable[Real]) -> Real:
    """One decimal in place of a sum of many irrational terms, which is no use as a closed form."""
    return from_number(arithmetic.total([0, *map(arithmetic.approximate, forms)]))


def whole_part(exponent: Real) -> int:
    return math.floor(terms_of(exponent).get(ONE, 0))


def add(*forms: Real) -> Real:
    """The sum, with like terms gathered and no more. The operators also look for a shorter form."""
    total: Terms = {}
    for form in forms:
        for monomial, c in terms_of(form).items():
            total[monomial] = total[monomial] + c if monomial in total else c
    return _made(total)


def multiply(first: Real = 1, *others: Real) -> Real:
    for other in others:
        left, right = terms_of(first), terms_of(other)
        if len(left) * len(right) > 1:
            Budget().spend(len(left) * len(right) * _WORK_OF_A_TERM)
        total: Terms = {}
        for a, c in left.items():
            for b, d in right.items():
                for monomial, e in _times(a, b, c * d).items():
                    total[monomial] = total[monomial] + e if monomial in total else e
        first = _made(total)
    return first


def _times(a: Monomial, b: Monomial, coefficient: Exact) -> Terms:
    if not a or not b:
        return {a or b: coefficient}
    powers = dict(a)
    for atom, exponent in b:
        known = powers.get(atom, 0)
        is_plain = type(known) is type(exponent) is int
        powers[atom] = known + exponent if is_plain else add(known, exponent)
    if len(powers) == len(a) + len(b):
        return {a | b: coefficient}
    return terms_of(term(powers.items(), coefficient))


def whole_power(base: Real, exponent: int) -> Real:
    if exponent in (0, 1):
        return base if exponent else 1
    if isinstance(base, Exact):
        size = max(abs(base.numerator), base.denominator)
        if size > 1 and abs(exponent) * math.log2(size) > _EXACT_BITS:
            return from_number(arithmetic.power(arithmetic.approximate(base), exponent))
        return _made({ONE: Fraction(base) ** exponent})
    content, common, rest = factored(base)
    if not content:
        return whole_power(0, exponent)
    powers = {atom: expanded(multiply(own, exponent)) for atom, own in common.items()}
    if rest != 1:
        bracket = Atom("sum", (rest,))
        powers[bracket] = add(powers.get(bracket, 0), exponent)
    return multiply(whole_power(content, exponent), term(powers.items()))


def factored(form: Real) -> tuple[Exact, dict[Atom, Real], Real]:
    """It as a rational, a product of powers, and a sum that has no denominator or common factor."""
    terms = terms_of(form)
    if len(terms) == 1:
        ((monomial, coefficient),) = terms.items()
        return coefficient, dict(monomial), 1
    common: dict[Atom, Real] = {}
    for kind in ("sum", "letter"):
        shared = _shared(terms_of(form), kind)
        form = expanded(multiply(form, _reciprocal(shared))) if shared or kind == "sum" else form
        common |= shared
    if form and (alike := dict(frozenset.intersection(*terms_of(form)))):
        form = multiply(form, _reciprocal(alike))
        common |= {atom: add(common.get(atom, 0), e) for atom, e in alike.items()}
    for atom in sorted((atom for atom in common if atom.kind == "sum"), key=repr):
        while form and (quotient := _exact_quotient(form, atom.args[0])) is not None:
            form, common[atom] = quotient, add(common[atom], 1)
    terms = terms_of(form)
    if len(terms) < 2:
        return factored(multiply(form, term(common.items()))) if terms else (0, {}, 1)
    content = Fraction(
        math.gcd(*(c.numerator for c in terms.values())),
        math.lcm(*(c.denominator for c in terms.values())),
    )
    content *= 1 if terms[min(terms, key=sort_key)] > 0 else -1
    common = {atom: exponent for atom, exponent in common.items() if exponent}
    return rational(add(content)), common, multiply(form, 1 / content)


def _shared(terms: Terms, kind: str) -> dict[Atom, Real]:
    """The least power of each atom of this kind, or its whole part where they differ otherwise."""
    products = [dict(monomial) for monomial in terms]
    shared: dict[Atom, Real] = {}
    for atom in {atom for powers in products for atom in powers if atom.kind == kind}:
        exponents = [powers.get(atom, 0) for powers in products]
        least = min(exponents, key=whole_part)
        are_alike = all(type(add(e, multiply(least, -1))) is int for e in exponents)
        if least := least if are_alike else whole_part(least):
            shared[atom] = least
    return shared


def _reciprocal(powers: Mapping[Atom, Real]) -> Real:
    """Its brackets stay closed, even to the power 1, so that they cancel."""
    return _made({frozenset((atom, multiply(e, -1)) for atom, e in powers.items()): 1})


def expanded(form: Real, name: Hashable = None) -> Real:
    """With its brackets multiplied out; or only those that hold this letter."""
    if type(form) is not ClosedForm or all(atom.kind != "sum" for atom in form.atoms):
        return form
    parts = []
    for monomial, coefficient in form.terms.items():
        powers, brackets = dict(monomial), []
        for atom, exponent in powers_of(monomial):
            is_chosen = atom.kind == "sum" and (name is None or name in letters_of(atom.args[0]))
            if is_chosen and (times := whole_part(exponent)) > 0:
                powers[atom] = add(exponent, -times)
                brackets.append(_multiplied_out(atom.args[0], times))
        part = multiply(term(powers.items(), coefficient), *brackets)
        parts.append(expanded(part, name) if brackets else part)
    return add(*parts)


def _multiplied_out(bracket: Real, times: int) -> Real:
    """By the binomial theorem."""
    first, *others = each_term(bracket)
    if not others or times < 2:
        return whole_power(bracket, times)
    Budget().spend(times * (10 * _WORK_OF_A_TERM + times))
    rest = add(*others)
    return add(
        *(
            multiply(math.comb(times, k), whole_power(first, times - k), _multiplied_out(rest, k))
            for k in range(times + 1)
        )
    )


@lru_cache(maxsize=4096)
def _rank(monomial: Monomial) -> float:
    """An order of monomials that multiplication keeps: exponents, with arbitrary weights."""
    return math.fsum(
        c * (1 + zlib.crc32(f"{atom}{sort_key(part)}".encode()) / 2**32)
        for atom, exponent in monomial
        for part, c in terms_of(exponent).items()
    )


def _exact_quotient(dividend: Real, divisor: Real) -> Real | None:
    """Long division; None if something is left over."""
    ranked = sorted(terms_of(divisor), key=_rank)
    span, lead = _rank(ranked[-1]) - _rank(ranked[0]), ranked[-1]
    over_lead = multiply(_reciprocal(dict(lead)), Fraction(1, terms_of(divisor)[lead]))
    parts: list[Real] = []
    for _ in range(2 * len(terms_of(dividend)) + 20):
        if not (left := terms_of(dividend)):
            return add(*parts)
        top = max(left, key=_rank)
        if len(ranked) < 2 or _rank(top) - min(map(_rank, left)) < span - 1e-9:
            break
        parts.append(multiply(_made({top: left[top]}), over_lead))
        dividend = add(dividend, multiply(parts[-1], -1, divisor))
    return None


def together(form: Real) -> Real:
    """Over a common denominator, with brackets that differ multiplied out: 0 if it is 0."""
    if type(form) is not ClosedForm or all(atom.kind != "sum" for atom in form.atoms):
        return form
    content, common, rest = factored(form)
    return multiply(rest, term(common.items(), content))


def simplified(form: Real) -> Real:
    """The shorter of the form as it is, and all together."""
    if type(form) is not ClosedForm or len(form.terms) < 2:
        return form
    if not any(atom.kind == "sum" for monomial in form.terms for atom, _ in monomial):
        return form
    shared = _shared(form.terms, "sum")
    size = sum(
        math.prod(
            math.comb(times + len(terms_of(atom.args[0])) - 1, times)
            for atom in {*powers, *shared}
            if atom.kind == "sum"
            for times in [max(0, whole_part(powers.get(atom, 0)) - whole_part(shared.get(atom, 0)))]
        )
        for powers in map(dict, form.terms)
    )
    other = together(form) if size <= _MOST_TRIED else form
    return other if len(terms_of(other)) <= len(form.terms) else form


def exponential(exponent: Real) -> Real:
    return term([(E, exponent)])
