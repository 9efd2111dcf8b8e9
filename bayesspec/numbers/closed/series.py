"""Sums over whole numbers. Most terms are a polynomial times rᵏ times factorials of k."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide, working_digits
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Atom, Monomial, Unsolved, decimals, estimate
from bayesspec.numbers.closed.forms import (
    ClosedForm,
    add,
    expanded,
    from_number,
    has_held,
    letter,
    letters_of,
    multiply,
    powers_of,
    simplified,
    term,
)
from bayesspec.numbers.closed.integrals import Total, total_of
from bayesspec.numbers.closed.limits import End, limit
from bayesspec.numbers.closed.roots import Witness, by_part, coefficients, holds, linear
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    Exact,
    Infinite,
    Real,
    is_open,
    rational,
    sign,
)

# So many terms are simply added up; so many are, if nothing quicker applies.
_FEW, _MOST_ADDED = 12, 2000
# A tail is the whole less at most so many terms, and at most so many digits may cancel.
_LONGEST_HEAD, _MOST_CANCELLED = 400, 40
_MOST_EXACT_TERMS = 20_000
_R = ("r",)


def summed(
    form: Real,
    name: Hashable,
    low: End,
    high: End,
    witness: Witness,
    by_library: bool = False,
) -> Total:
    """The sum from `low` to `high`, both included.

    >>> summed(f.power(f.HALF, letter("k")) * letter("k"), "k", 1, INFINITE, Witness())
    2
    """
    if isinstance(low, Infinite):
        mirrored = f.substitute(form, {name: -letter(name)})
        if not isinstance(high, Infinite):
            return summed(mirrored, name, -high, INFINITE, witness, by_library)
        halves = ((form, 0), (mirrored, 1))
        return total_of([summed(h, name, k, high, witness, by_library) for h, k in halves])
    size = high - low + 1 if type(low) is int and type(high) is int else math.inf
    if size > _FEW:
        with suppress(Unsolved):
            return _by_kernels(form, name, low, high, witness)
    if size <= _MOST_ADDED:
        values = range(int(rational(low)), int(rational(high)) + 1)
        return simplified(add(*(f.substitute(form, {name: k}) for k in values)))
    if not by_library or type(low) is not int or letters_of(form) - {name} or is_open(high):
        raise Unsolved
    if has_held(form):
        raise Unsolved
    from bayesspec.numbers.closed import library, quadrature

    if high is INFINITE:
        with suppress(Unsolved):
            return library.endless_sum(form, name, low)
    last = math.inf if high is INFINITE else int(rational(high))
    return quadrature.quick_sum(form, name, low, last)


def _by_kernels(form: Real, name: Hashable, low: Real, high: End, witness: Witness) -> Total:
    polynomials: dict[Monomial, list[Real]] = {}
    for part, factor in by_part(form, name).items():
        for kernel, polynomial in _split(part, name):
            polynomials.setdefault(kernel, []).append(multiply(polynomial, factor))
    sums = [(_kernel(part, name), add(*terms)) for part, terms in polynomials.items()]
    if plain := [(kernel.ratio, p) for kernel, p in sums if not kernel.factorials]:
        if high is INFINITE and any(_swings(ratio, witness) for ratio, _ in plain):
            return UNDEFINED
        before = add(*(_antidifference(ratio, p, name, witness) for ratio, p in plain))
        start = -f.substitute(before, {name: low})
        if isinstance(high, Infinite):
            sizes = add(*(term(m, c) for m, c in _steady_terms(before)))
            parts: list[Total] = [limit(sizes, name, high, 1, witness), start]
        else:
            parts = [f.substitute(before, {name: high + 1}), start]
    else:
        parts = []
    parts += [kernel.total(p, low, high, witness) for kernel, p in sums if kernel.factorials]
    return total_of(parts)


def _swings(ratio: Real, witness: Witness) -> bool:
    return witness.sign(ratio + 1) <= 0


def _steady_terms(form: Real) -> Iterator[tuple[Monomial, Exact]]:
    """Those that do not alternate. Any that do are known to die away."""
    terms = form.terms.items() if type(form) is ClosedForm else ()
    return ((m, c) for m, c in terms if Atom("prime", (-1,)) not in dict(m))


def _split(part: Monomial, name: Hashable) -> Iterator[tuple[Monomial, Real]]:
    """A term as kernels with their polynomials. A denominator joins the factorial before it."""
    whole = term(part)
    for atom, exponent in powers_of(part):
        if atom.kind == "factorial" and exponent == -1:
            following = atom.args[0] + 1
            if dict(part).get(Atom("sum", (following,))) == -1:
                joined = multiply(
                    whole, f.factorial(atom.args[0]), f.power(f.factorial(following), -1)
                )
                ((again, factor),) = by_part(joined * following, name).items()
                yield from ((kernel, p * factor) for kernel, p in _split(again, name))
                return
    for each, factor in by_part(expanded(whole, name), name).items():
        powers = dict(each)
        degree = powers.pop(Atom("letter", (name,)), 0)
        if type(degree) is not int or degree < 0:
            raise Unsolved
        yield frozenset(powers.items()), multiply(f.power(letter(name), degree), factor)


def _kernel(part: Monomial, name: Hashable) -> "_Kernel":
    ratio: Real = 1
    factorials = []
    for atom, exponent in powers_of(part):
        if atom.kind == "factorial" and type(exponent) is int:
            slope, offset = linear(atom.args[0], name) or (0, 0)
            if slope not in (1, -1):
                raise Unsolved
            factorials += [(int(rational(slope)), sign(exponent), offset)] * abs(exponent)
        elif not holds(atom, name) and (line := linear(exponent, name)):
            ratio *= f.power(term([(atom, 1)]), line[0])
        else:
            raise Unsolved
    return _Kernel(name, term(part), ratio, sorted(factorials, key=lambda each: each[:2]))


def _differences(polynomial: Real, name: Hashable) -> Iterator[Real]:
    while polynomial:
        yield polynomial
        moved = f.substitute(polynomial, {name: letter(name) + 1})
        polynomial = expanded(add(moved, -polynomial), name)


def _antidifference(ratio: Real, polynomial: Real, name: Hashable, witness: Witness) -> Real:
    """A form that rises by P(k) rᵏ from k to k + 1."""
    k, differences = letter(name), enumerate(_differences(polynomial, name))
    if not witness.sign(ratio - 1):
        return add(*(f.substitute(d, {name: 0}) * _falling(k, j + 1) for j, d in differences))
    terms = (multiply(d, f.power(-ratio, j), f.power(ratio - 1, -j - 1)) for j, d in differences)
    return multiply(add(*terms), f.power(ratio, k))


def _falling(k: Real, size: int) -> Real:
    return multiply(Fraction(1, math.factorial(size)), *(k - n for n in range(size)))


class _Kernel(NamedTuple):
    """rᵏ and factorials. Each of those is (slope × k + offset)! to the power 1 or −1."""

    name: Hashable
    form: Real
    ratio: Real
    factorials: list[tuple[int, int, Real]]  # slope, power, offset

    def at(self, k: Real, polynomial: Real = 1) -> Real:
        return multiply(*(f.substitute(each, {self.name: k}) for each in (self.form, polynomial)))

    def total(self, polynomial: Real, low: Real, high: End, witness: Witness) -> Total:
        is_plain = not letters_of(multiply(self.form, polynomial)) - {self.name}
        is_plain &= type(low) is int and not is_open(high) and not has_held(self.form)
        with suppress(Unsolved):
            return self._whole_less_ends(polynomial, low, high, witness, is_plain)
        if not is_plain:
            raise Unsolved
        first, last = int(rational(low)), math.inf if high is INFINITE else int(rational(high))
        powers = coefficients(polynomial, self.name) or []
        numbers = [self.ratio, *(offset for _, _, offset in self.factorials)]
        if last - first < _MOST_EXACT_TERMS and all(isinstance(n, Exact) for n in numbers):
            start = self.at(first)
            if all(atom.kind != "rounded" for atom in getattr(start, "atoms", ())):
                sums = [c and c * self._exact(n, first, int(last)) for n, c in enumerate(powers)]
                return multiply(start, add(*sums))
        if last - first < _LONGEST_HEAD / 4:
            raise Unsolved
        return add(*(c and c * self._rounded(n, first, last) for n, c in enumerate(powers)))

    def _whole_less_ends(
        self, polynomial: Real, low: Real, high: End, witness: Witness, is_plain: bool
    ) -> Total:
        """By the exponential series, the binomial theorem, or the negative binomial series."""
        shape = [each[:2] for each in self.factorials]
        offsets, r = [each[2] for each in self.factorials], letter(_R)
        last: End = INFINITE
        if shape == [(1, -1)]:
            first, series = -offsets[0], f.exp(r)
        elif shape == [(-1, -1), (1, -1)]:
            first, last = -offsets[1], offsets[0]
            series = f.power(1 + r, offsets[0] - first)
        elif shape == [(1, -1), (1, 1)]:
            first, series = -offsets[0], f.power(1 - r, offsets[0] - offsets[1] - 1)
            if high is INFINITE and witness.sign(1 - self.ratio) <= 0:
                raise Unsolved
        else:
            raise Unsolved
        skipped = low - first
        beyond = 0 if last is high else None if Infinite in map(type, (last, high)) else last - high  # type: ignore[operator]
        if type(skipped) is not int or type(beyond) is not int or skipped + beyond > _LONGEST_HEAD:
            raise Unsolved
        if is_plain and last is not INFINITE and skipped + beyond > _FEW:
            raise Unsolved
        terms = []
        for j, difference in enumerate(_differences(polynomial, self.name)):
            weight = divide(f.substitute(difference, {self.name: first}), math.factorial(j))
            terms.append(multiply(weight, f.power(r, j), series))
            series = f.derivative(series, _R)
        whole = multiply(self.at(first), f.substitute(add(*terms), {_R: self.ratio}))
        ends = [first + n for n in range(skipped)] + [last - n for n in range(beyond)]  # type: ignore[operator]
        nearest = is_plain and ends and self.at(low, polynomial)
        if nearest and (estimate(whole, 3) / estimate(nearest, 3)).adjusted() > _MOST_CANCELLED:
            raise Unsolved
        return simplified(add(whole, *(-self.at(k, polynomial) for k in ends)))

    def _step(self, k: int) -> tuple[Exact, Exact]:
        """The next term over this one, but for r: a numerator and a denominator."""
        sides: list[Exact] = [1, 1]
        for slope, power, offset in self.factorials:
            if not isinstance(offset, Exact):
                raise Unsolved
            sides[slope * power < 0] *= slope * k + offset + (slope > 0)
        return sides[0], sides[1]

    def _exact(self, degree: int, first: int, last: int) -> Real:
        """The sum over its first kernel, by Horner's rule, with no fraction reduced on the way."""
        top, bottom, ratio = last**degree, 1, Fraction(rational(self.ratio))
        Budget().spend((last - first) * (10 + (last - first) // 50))
        for k in range(last - 1, first - 1, -1):
            step = ratio * Fraction(*self._step(k))
            bottom *= step.denominator
            top = top * step.numerator + k**degree * bottom
        return add(Fraction(top, bottom))

    def _rounded(self, degree: int, first: int, last: float) -> Real:
        """From the largest term outwards, until the rest is nothing."""
        digits, budget = working_digits(), Budget()
        with decimals(digits + 10):
            ratio = estimate(self.ratio, digits + 10)

            def step(k: int) -> Decimal:
                return ratio * estimate(Fraction(*self._step(k)), digits + 10)

            end = int(min(last, 10**15))
            if ratio <= 0 or (last > end and step(end) >= 1):
                raise Unsolved
            peak = first + bisect_left(range(first, end), True, key=lambda k: step(k) < 1)
            total = Decimal(peak**degree)
            for way, stop in ((1, end), (-1, first)):
                size = Decimal(1)
                for k in range(peak + way, stop + way, way):
                    budget.spend(60)
                    size = size * step(k - 1) if way > 0 else size / step(k)
                    total += size * k**degree
                    if size.adjusted() < -digits - 10 * degree:
                        break
            return multiply(self.at(peak), from_number(total))
