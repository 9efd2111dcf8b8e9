"""Where a closed form can change its sign, as formulas in its other letters."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from bayesspec.numbers.arithmetic import divide, floor
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Atom, Monomial, Unsolved, estimate
from bayesspec.numbers.closed.forms import (
    ONE,
    add,
    expanded,
    factored,
    letters_of,
    multiply,
    powers_of,
    rounded,
    term,
    terms_of,
)
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import INFINITE, Exact, Infinite, Real, is_open, rational, sign

_MOST_PERIODS = 40
_HIGHEST_DEGREE = 300


class SignVaries(Exception):
    """A method needs the sign of this form, which may differ from one point to the next."""

    def __init__(self, form: Real) -> None:
        self.form = form


class Witness(NamedTuple):
    """One point of a region. The forms that are `steady` have one sign all over the region."""

    point: Mapping[Hashable, Real] = {}
    steady: frozenset[Real] = frozenset()

    def value(self, form: Real) -> Real:
        return f.substitute(form, self.point)

    def sign(self, form: Real) -> int:
        if not letters_of(form).isdisjoint(self.point) and form not in self.steady:
            raise SignVaries(form)
        return sign(self.value(form))


def between(low: Real | Infinite, high: Real | Infinite) -> Real:
    """A simple number strictly between two others. It is rational unless they hold unknowns."""
    if isinstance(low, Infinite):
        return 0 if isinstance(high, Infinite) else -between(-high, INFINITE)
    if isinstance(high, Infinite):
        return (low if is_open(low) else floor(low)) + 2
    if isinstance(low, Exact) and isinstance(high, Exact):
        return rational(divide(low + high, 2))
    if is_open(low) or is_open(high):
        return divide(low + high, 2)
    gap = estimate(high - low, 5)
    digits = max(0, estimate(low, 5).adjusted() - gap.adjusted()) + 3
    return rational(add(Fraction(significant(divide(low + high, 2), digits))))


def by_part(form: Real, name: Hashable) -> dict[Monomial, Real]:
    """Its terms gathered by the part of each that depends on a letter."""
    groups: dict[Monomial, list[Real]] = {}
    for monomial, coefficient in terms_of(form).items():
        own: list[tuple[Atom, Real]] = []
        other: list[tuple[Atom, Real]] = []
        for atom, exponent in monomial:
            if holds(atom, name):
                own.append((atom, exponent))
            elif name in letters_of(exponent):
                fixed = by_part(exponent, name).get(ONE, 0)
                own.append((atom, add(exponent, -fixed)))
                other.append((atom, fixed))
            else:
                other.append((atom, exponent))
        groups.setdefault(frozenset(own), []).append(term(other, coefficient))
    return {part: total for part, terms in groups.items() if (total := add(*terms))}


def holds(atom: Atom, name: Hashable) -> bool:
    if atom.kind == "letter":
        return bool(atom.args[0] == name)
    return any(name in letters_of(arg) for arg in atom.args)


def coefficients(form: Real, name: Hashable) -> list[Real] | None:
    """Those of a polynomial in the letter, the constant first; None if it is no polynomial."""
    found: dict[int, Real] = {}
    for part, coefficient in by_part(expanded(form, name), name).items():
        powers = dict(part)
        degree = powers.pop(Atom("letter", (name,)), 0)
        if powers or type(degree) is not int or not 0 <= degree <= 100 * _HIGHEST_DEGREE:
            return None
        found[degree] = coefficient
    return [found.get(degree, 0) for degree in range(max(found, default=0) + 1)]


def linear(form: Real, name: Hashable) -> tuple[Real, Real] | None:
    """The slope and the intercept."""
    found = coefficients(form, name)
    return (found[1], found[0]) if found and len(found) == 2 else None


def edges(form: Real, poles_only: bool = False) -> Iterator[Real]:
    """Forms at whose zeros it has a pole, or ceases to exist."""
    for monomial in terms_of(form):
        for atom, exponent in powers_of(monomial):
            inside = [arg for arg in (*atom.args, exponent) if letters_of(arg)]
            yield from (edge for arg in inside for edge in edges(arg, poles_only))
            if not letters_of(base := term([(atom, 1)])):
                continue
            is_pole = not isinstance(exponent, Exact) or exponent < 0
            is_root = type(exponent) is not int and not poles_only
            if atom.kind != "factorial" and (is_pole or is_root):
                yield base
            if atom.kind in ("ln", "invPhi"):
                yield atom.args[0]
            if atom.kind in ("arcsin", "invPhi"):
                yield from (atom.args[0] - 1, atom.args[0] + 1)


class RootFinder:
    """Finds a list that has every zero of a form in one letter, and perhaps more.

    The list is of that kind wherever none of `provisos` changes its sign. A periodic form needs
    the `span` of the letter.

    >>> from bayesspec.numbers.closed.forms import letter
    >>> RootFinder("x").roots(letter("x") * letter("x") - 4)
    [-2, 2]
    """

    def __init__(self, name: Hashable, span: tuple[Real, Real] | None = None) -> None:
        self.name, self.span = name, span
        self.provisos: list[Real] = []

    def roots(self, form: Real) -> list[Real]:
        if self.name not in letters_of(form):
            self.provisos.append(form)
            return []
        if len(terms := terms_of(form)) > 1:
            _checked(max((e for m in terms for _, e in m if type(e) is int), default=0))
        _, common, rest = factored(form)
        found = [
            root for atom, _ in powers_of(frozenset(common.items())) for root in self._at(atom)
        ]
        return list(dict.fromkeys([*found, *self._of_sum(rest)]))

    def _at(self, atom: Atom, value: Real = 0) -> list[Real]:
        """Where an atom has a value."""
        if atom == Atom("letter", (self.name,)):
            return [value]
        if not holds(atom, self.name):
            self.provisos.append(term([(atom, 1)]))
            return []
        found = []
        with suppress(ArithmeticError):
            for inside in self._inverses(atom, value):
                found += self.roots(atom.args[-1] - inside)
        return found

    def _inverses(self, atom: Atom, value: Real) -> list[Real]:
        if inverse := _INVERSES.get(atom.kind):
            return [inverse(value)]
        if atom.kind == "factorial" and not value:
            return []
        if atom.kind not in ("sin", "cos") or not self.span or not linear(atom.args[0], self.name):
            raise Unsolved
        angle, shift = f.arcsin(value), f.pi * f.HALF if atom.kind == "cos" else 0
        ends = [f.substitute(atom.args[0], {self.name: end}) for end in self.span]
        low, high = sorted(float(estimate(end, 5)) / math.tau for end in ends)
        if high - low > _MOST_PERIODS:
            raise Unsolved
        turns = range(math.floor(low) - 1, math.ceil(high) + 2)
        return [first - shift + f.pi * 2 * n for n in turns for first in (angle, f.pi - angle)]

    def _of_sum(self, form: Real) -> list[Real]:
        """As a polynomial in one product, such as x, √x or e⁻ˣ."""
        groups = by_part(form, self.name)
        if len(groups) < 2:
            self.provisos += groups.values()
            return [root for part in groups if part for root in self.roots(term(part))]
        if any(atom.kind == "sum" and e == f.HALF for part in groups for atom, e in part):
            return self._without_a_root(form)
        if ONE not in groups:
            divided = multiply(form, divide(1, first := term(next(iter(groups)))))
            if ONE not in (groups := by_part(divided, self.name)):
                return self._without_a_root(form)
            if zeros := self.roots(first):
                return [*zeros, *self._of_sum(divided)]
        unit = next(part for part in groups if part)
        ratios = [_ratio(part, unit) for part in groups]
        if None in ratios:
            return self._without_a_root(form)
        degrees = [Fraction(rational(ratio)) for ratio in ratios]
        step = Fraction(
            math.gcd(*(d.numerator for d in degrees)), math.lcm(*(d.denominator for d in degrees))
        )
        least = min(degrees)
        by_degree = {int((d - least) / step): c for d, c in zip(degrees, groups.values())}  # noqa: B905
        self.provisos.append(by_degree[max(by_degree)])
        powers = [(atom, multiply(exponent, step)) for atom, exponent in powers_of(unit)]
        return [x for value in _zeros(by_degree) for x in self._product_at(powers, value)]

    def _product_at(self, powers: list[tuple[Atom, Real]], value: Real) -> list[Real]:
        (atom, exponent), *others = powers
        if exponent != 1 or others:
            self.provisos.append(value)
        try:
            if not any(holds(atom, self.name) for atom, _ in powers):
                return self.roots(f.ln(term(powers)) - f.ln(value))
            if others or self.name in letters_of(exponent):
                raise Unsolved
            base = f.power(value, divide(1, exponent))
        except ArithmeticError:
            return []
        is_even = isinstance(exponent, Exact) and exponent.numerator % 2 == 0
        return [x for each in ([-base, base] if is_even else [base]) for x in self._at(atom, each)]

    def _without_a_root(self, form: Real) -> list[Real]:
        """Where A + B√S is 0, so is A² − B²S."""
        for part in by_part(form, self.name):
            for atom, exponent in powers_of(part):
                if exponent == f.HALF:
                    terms = terms_of(form).items()
                    rooted = add(*(term(m, c) for m, c in terms if (atom, exponent) in m))
                    squared = expanded(multiply(form, add(form, multiply(rooted, -2))))
                    if squared and not any(
                        dict(m).get(atom) == exponent for m in terms_of(squared)
                    ):
                        return self.roots(squared)
        raise Unsolved


_INVERSES: dict[str, Callable[[Real], Real]] = {
    "sum": lambda value: value,
    "ln": f.exp,
    "Phi": f.normal_quantile,
    "invPhi": f.normal_cdf,
    "arcsin": f.sin,
    "arctan": lambda value: divide(f.sin(value), f.cos(value)),
}


def _ratio(part: Monomial, unit: Monomial) -> Exact | None:
    """The power of `unit` that the part is."""
    if not part:
        return 0
    own, theirs = dict(part), dict(unit)
    ratios = (
        {divide(own[atom], theirs[atom]) for atom in own} if own.keys() == theirs.keys() else ()
    )
    ratio = next(iter(ratios)) if len(ratios) == 1 else None
    return ratio if isinstance(ratio, Exact) else None


def _zeros(by_degree: dict[int, Real]) -> list[Real]:
    """A polynomial's real zeros: in closed form up to the second degree, and else rounded."""
    degree = max(by_degree)
    c, b, a = (by_degree.get(n, 0) for n in range(3))
    if degree == 1:
        return [divide(-c, b)]
    if degree == 2:
        try:
            root = f.sqrt(b * b - 4 * a * c)
        except ArithmeticError:
            return []
        return [divide(-b - root, 2 * a), divide(-b + root, 2 * a)]
    ratios = [divide(by_degree.get(n, 0), by_degree[degree]) for n in range(_checked(degree) + 1)]
    if not all(isinstance(ratio, Exact) for ratio in ratios):
        raise Unsolved
    from bayesspec.numbers import algebraic

    zeros: list[Real] = []
    for factor, _ in algebraic.polynomial(map(rational, ratios)).factor()[1]:
        if factor.degree() <= 2:
            zeros += _zeros(dict(enumerate(algebraic.coefficients(factor))))
        else:
            zeros += map(rounded, algebraic.real_roots(factor))
    return zeros


def _checked(degree: int) -> int:
    if degree > _HIGHEST_DEGREE:
        raise Unsolved
    return degree
