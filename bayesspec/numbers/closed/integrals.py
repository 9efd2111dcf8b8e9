"""Integrals of the forms that a first course meets. SymPy is asked for any other."""

import math
from collections.abc import Hashable
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Atom, Monomial, Unsolved
from bayesspec.numbers.closed.forms import (
    add,
    expanded,
    letter,
    letters_of,
    multiply,
    powers_of,
    simplified,
    term,
)
from bayesspec.numbers.closed.limits import End, limit
from bayesspec.numbers.closed.roots import (
    RootFinder,
    Witness,
    between,
    by_part,
    coefficients,
    edges,
    holds,
    linear,
)
from bayesspec.numbers.values import (
    INFINITE,
    MINUS_INFINITE,
    UNDEFINED,
    Exact,
    Infinite,
    NoValue,
    Real,
    sign,
)

Total = Real | Infinite | NoValue
_U = ("u",)
_MOST_BY_PARTS = 120
_HIGHEST_EXPANDED = 400


class Integral(NamedTuple):
    value: Total
    antiderivative: Real | None = None


def total_of(parts: list[Total]) -> Total:
    """Parts that diverge in both directions have no sum."""
    finite = [part for part in parts if not isinstance(part, Infinite | NoValue)]
    endless = {part for part in parts if isinstance(part, Infinite | NoValue)}
    if endless:
        return endless.pop() if len(endless) == 1 else UNDEFINED
    return simplified(add(*finite)) if len(finite) != 1 else finite[0]


def integrate(
    form: Real, name: Hashable, low: End, high: End, witness: Witness, by_library: bool = False
) -> Integral:
    """
    >>> integrate(letter("x") * 3, "x", 0, 2, Witness()).value
    6
    """
    span = None if Infinite in (type(low), type(high)) else (low, high)
    finder = RootFinder(name, span)  # type: ignore[arg-type]
    poles = [
        root
        for edge in dict.fromkeys(edges(form, poles_only=True))
        for root in finder.roots(edge)
        if (isinstance(low, Infinite) or witness.sign(root - low) > 0)
        and (isinstance(high, Infinite) or witness.sign(high - root) > 0)
    ]

    def order(first: Real, second: Real) -> int:
        return witness.sign(first - second)

    poles = sorted(dict.fromkeys(poles), key=cmp_to_key(order))
    ends: list[End] = [low, *poles, high]
    parts = [_without_poles(form, name, a, b, witness, by_library) for a, b in pairwise(ends)]
    return Integral(total_of([part.value for part in parts])) if poles else parts[0]


def _without_poles(
    form: Real, name: Hashable, low: End, high: End, witness: Witness, by_library: bool
) -> Integral:
    ends = [end if isinstance(end, Infinite) else witness.value(end) for end in (low, high)]
    inside = {**witness.point, name: between(*ends)}
    try:
        found = _Antiderivatives(name, witness, inside, (low, high)).of(form)
        return Integral(_rise(found, name, low, high, witness, False), found)
    except Unsolved:
        if endless := _diverging(form, name, low, high, witness):
            return Integral(total_of(endless))
        if not by_library:
            raise
    from bayesspec.numbers.closed import library

    found = library.antiderivative(form, name, witness, inside)
    value = _rise(found, name, low, high, witness, True)
    if not isinstance(value, Infinite | NoValue):
        library.check_integral(witness.value(value), witness.value(form), name, *ends)
    return Integral(value, found)


def _diverging(form: Real, name: Hashable, low: End, high: End, witness: Witness) -> list[Total]:
    """What each end gives at which the form is as large as the reciprocal of the distance."""
    found: list[Total] = []
    for end, side in ((low, -1), (high, 1)):
        distance = side * (letter(name) if isinstance(end, Infinite) else end - letter(name))
        try:
            size = limit(form * distance, name, end, side, witness)
        except Unsolved:
            return []
        if direction := sign(size) if isinstance(size, Infinite) else witness.sign(size):
            found.append(INFINITE if direction > 0 else MINUS_INFINITE)
    return found


def limit_of(form: Real, name: Hashable, end: End, side: int, witness: Witness) -> End:
    """By our own rules, or else by SymPy's."""
    try:
        return limit(form, name, end, side, witness)
    except Unsolved:
        from bayesspec.numbers.closed import library

        return library.limit(form, name, end, side, witness)


def _rise(
    found: Real, name: Hashable, low: End, high: End, witness: Witness, by_library: bool
) -> Total:
    find = limit_of if by_library else limit
    return total_of([find(found, name, high, 1, witness), find(-found, name, low, -1, witness)])


class _Antiderivatives:
    """Each term is written in u, its one awkward linear factor, as uᵃ exp(q(u)) or uᵃ (ln u)ᵏ."""

    def __init__(
        self, name: Hashable, witness: Witness, inside: dict[Hashable, Real], ends: tuple[End, End]
    ) -> None:
        self.name, self.witness, self.inside, self.ends = name, witness, inside, ends

    def _is_positive(self, u: Real) -> bool:
        """Whether a linear form is so from end to end."""
        slope, intercept = linear(u, self.name) or (0, 0)
        end = self.ends[self.witness.sign(slope) < 0]
        return not isinstance(end, Infinite) and self.witness.sign(slope * end + intercept) >= 0

    def of(self, form: Real) -> Real:
        parts = by_part(form, self.name).items()
        return add(*(multiply(self._of_part(part), factor) for part, factor in parts))

    def _of_part(self, part: Monomial) -> Real:
        name, x = self.name, letter(self.name)
        if found := self._by_substitution(part):
            return found
        bases = [
            (base, exponent)
            for atom, exponent in powers_of(part)
            if holds(atom, name) and linear(base := term([(atom, 1)]), name)
        ]
        awkward = [(base, e) for base, e in bases if not _is_small(e, _HIGHEST_EXPANDED)]
        if len(awkward) == len(part) == 2:
            return self._beta(*bases[0], *bases[1])
        logged = [a.args[0] for a, _ in part if a.kind == "ln" and linear(a.args[0], name)]
        u = awkward[0][0] if awkward else logged[0] if logged else x
        slope, intercept = linear(u, name) or (1, 0)
        in_u = f.substitute(term(part), {name: divide(letter(_U) - intercept, slope)})
        terms = by_part(expanded(in_u, _U), _U).items()
        found = add(*(multiply(self._in_u(each, u), factor) for each, factor in terms))
        return multiply(f.substitute(found, {_U: u}), divide(1, slope))

    def _by_substitution(self, part: Monomial) -> Real | None:
        """Of a power of some g, times the slope of g."""
        for atom, exponent in powers_of(part):
            if (
                atom.kind == "letter"
                or not holds(atom, self.name)
                or not isinstance(exponent, Exact)
            ):
                continue
            base, rest = term([(atom, 1)]), term(part - {(atom, exponent)})
            factor = divide(rest, f.derivative(base, self.name))
            if self.name not in letters_of(factor):
                if exponent == -1:
                    return factor * f.ln(base * sign(f.substitute(base, self.inside)))
                return multiply(factor, divide(f.power(base, exponent + 1), exponent + 1))
        return None

    def _beta(self, first: Real, a: Real, second: Real, b: Real) -> Real:
        """Where both factors are positive, they are multiples of some u and 1 − u."""
        (p, q), (r, s) = (linear(base, self.name) or (0, 0) for base in (first, second))
        reach = q - divide(p * s, r)
        signs = [self.witness.sign(each) for each in (a + 1, b + 1, reach, -p * r)]
        if min(signs) <= 0 or not self._is_positive(first) or not self._is_positive(second):
            raise Unsolved
        whole = divide(f.factorial(a) * f.factorial(b), f.factorial(a + b + 1))
        scale = divide(f.power(reach, a + 1) * f.power(divide(-r * reach, p), b), p)
        return multiply(whole, scale, f.beta_cdf(a + 1, b + 1, divide(first, reach)))

    def _in_u(self, part: Monomial, base: Real) -> Real:
        u, powers = letter(_U), dict(part)
        degree, logs = powers.pop(Atom("letter", (_U,)), 0), powers.pop(Atom("ln", (u,)), 0)
        if _U in letters_of(degree) or any(holds(atom, _U) for atom in powers):
            raise Unsolved
        if not powers and _is_small(logs, _MOST_BY_PARTS):
            side = sign(f.substitute(base, self.inside)) or 1
            return self._power(degree, int(logs), side)  # type: ignore[arg-type]
        if not powers:
            raise Unsolved
        exponent = f.ln(term(powers.items()))
        (inner, rate), *others = by_part(exponent, _U).items()
        quadratic = coefficients(exponent, _U) or []
        if logs or dict(inner).keys() != {Atom("letter", (_U,))}:
            raise Unsolved
        if len(quadratic) == 3 and _is_small(degree, _MOST_BY_PARTS):
            return self._gaussian(int(degree), quadratic[2], quadratic[1])  # type: ignore[arg-type]
        ((_, order),) = inner
        shape = divide(degree + 1, order)
        if others or not (_is_small(shape - 1, _MOST_BY_PARTS) or self._is_positive(base)):
            raise Unsolved
        return divide(self._gamma(shape, rate, term(inner)), order)

    def _power(self, degree: Real, logs: int, side: int) -> Real:
        logarithm = f.ln(side * letter(_U))
        if not self.witness.sign(degree + 1):
            return divide(f.power(logarithm, logs + 1), logs + 1)
        first = multiply(f.power(letter(_U), degree + 1), f.power(logarithm, logs))
        return divide(first - (logs and logs * self._power(degree, logs - 1, side)), degree + 1)

    def _gamma(self, shape: Real, rate: Real, t: Real) -> Real:
        """Of t to the power shape − 1, times exp(rate × t)."""
        if not (direction := self.witness.sign(rate)):
            raise Unsolved
        if type(shape) is int and 0 < shape <= _MOST_BY_PARTS:
            terms = (
                multiply(math.perm(shape - 1, k), f.power(t, shape - 1 - k), f.power(-rate, -k - 1))
                for k in range(shape)
            )
            return multiply(add(*terms), f.exp(rate * t), -1)
        if direction > 0 or self.witness.sign(shape) <= 0:
            raise Unsolved
        whole = multiply(f.factorial(shape - 1), f.power(-rate, -shape))
        return multiply(whole, f.gamma_tail(shape, -rate * t), -1)

    def _gaussian(self, degree: int, a: Real, b: Real) -> Real:
        """Of uⁿ exp(au² + bu), by parts, down to Φ."""
        if self.witness.sign(a) >= 0:
            raise Unsolved
        u, variance = letter(_U), divide(-1, 2 * a)
        mean, deviation, curve = b * variance, f.sqrt(variance), f.exp(a * u * u + b * u)
        area = multiply(f.sqrt(2 * f.pi), deviation, f.exp(mean * b * f.HALF))
        before: Real = 0
        found = multiply(area, f.normal_cdf(divide(u - mean, deviation)))
        for n in range(degree):
            by_parts = add(multiply(n, before), multiply(f.power(u, n), curve, -1))
            before, found = found, add(multiply(mean, found), multiply(variance, by_parts))
        return found


def _is_small(number: Real, most: int) -> bool:
    return isinstance(number, Exact) and number.denominator == 1 and 0 <= number <= most
