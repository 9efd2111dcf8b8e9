"""Integrals and sums in decimals, by mpmath. What cannot be had to 13 digits is `Unsolved`."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import count
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.closed.atoms import Unsolved, decimals, estimate
from bayesspec.numbers.closed.forms import from_number, letters_of, terms_of
from bayesspec.numbers.closed.functions import derivative
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder
from bayesspec.numbers.special import mpmath_at
from bayesspec.numbers.values import Infinite, Real, sign

# The digits to try in turn, for one integral and for one within another; and those to insist on.
_DIGITS = {1: (20, 32), 2: (17,)}
_TRUSTED = 13
_WORK_OF_AN_ATOM = 150
_MOST_LANDMARKS = 60
_SCANNED = 48
Range = tuple[Hashable, End, End]


def quadrature(form: Real, ranges: Sequence[Range]) -> Real:
    """The integral over one or two letters, the outer one first."""
    if len(ranges) not in _DIGITS or letters_of(form) - {name for name, _, _ in ranges}:
        raise Unsolved
    *fewer, most = _DIGITS[len(ranges)]
    for digits in fewer:
        with suppress(Unsolved):
            return _integral(_Quadrature(form, digits), ranges)
    return _integral(_Quadrature(form, most), ranges)


def _integral(job: "_Quadrature", ranges: Sequence[Range]) -> Real:
    with decimals(job.digits + 10):
        value, error = job.over(ranges, {})
        if abs(value) <= 100 * error:
            return 0
        return from_number(value, max(_TRUSTED, (value / error).adjusted()))


class _Quadrature:
    def __init__(self, form: Real, digits: int) -> None:
        self.form, self.digits, self.budget = form, digits, Budget()
        self.mp = mpmath_at(digits).clone()

    def height(self, point: Mapping[Hashable, Decimal]) -> Decimal:
        self.budget.spend(_WORK_OF_AN_ATOM * len(getattr(self.form, "atoms", [1])))
        return estimate(self.form, self.digits, point)

    def over(
        self, ranges: Sequence[Range], outer: Mapping[Hashable, Decimal]
    ) -> tuple[Decimal, Decimal]:
        """The integral, and a bound for its error."""
        (name, first, last), inner = ranges[0], ranges[1:]
        low, high = (
            Decimal(sign(end) * math.inf)
            if isinstance(end, Infinite)
            else estimate(end, self.digits + 10, outer)
            for end in (first, last)
        )

        def height(x: Decimal) -> Decimal:
            try:
                point = {**outer, name: x}
                return self.over(inner, point)[0] if inner else self.height(point)
            except ArithmeticError:
                if abs(x) > 10**9 or min(x - low, high - x) < Decimal("1e-9"):
                    return Decimal(0)
                raise Unsolved from None

        marks = {x for x in self._landmarks(name, first, last, outer) if low < x < high}
        scanned = {x: abs(height(x)) for x in [*marks, *_spread(low, high, bool(outer or inner))]}
        peak = max(scanned, key=scanned.__getitem__)
        reach = high - low if (high - low).is_finite() else 1 + abs(peak)
        if not scanned[peak] and outer:
            return Decimal(0), Decimal(0)
        if not scanned[peak] or len(marks) > _MOST_LANDMARKS:
            raise Unsolved
        scale, mp = scanned[peak] * reach, self.mp
        cuts = [mp.mpf(str(x).replace("Infinity", "inf")) for x in sorted({low, high, *marks})]
        cuts = sorted(cuts if outer or inner else {*cuts, mp.mpf(str(peak))})
        largest = mp.zero

        def scaled(x: Any) -> Any:
            nonlocal largest
            y = mp.mpf(str(height(at := Decimal(mp.nstr(x, self.digits + 10))) / scale))
            # A strip as wide as its distance from an end, or from 0, must hold next to nothing.
            gap = min(at - low, high - at, 1 + abs(at))
            if not 10 ** (3 - self.digits) < gap / reach < 10 ** (self.digits - 3):
                largest = max(largest, abs(y) * mp.mpf(str(gap)))
            return y

        value, error = mp.quad(scaled, cuts, error=True, maxdegree=7)
        error = max(error, largest / 1000, mp.mpf(10) ** (3 - self.digits) * abs(value))
        is_nothing = abs(value) + error < mp.mpf(10) ** (5 - self.digits)
        if error * 10**_TRUSTED > abs(value) and not (is_nothing or (outer and error < 1e-10)):
            raise Unsolved
        return Decimal(str(value)) * scale, Decimal(
            str(abs(value) if is_nothing else error)
        ) * scale

    def _landmarks(
        self, name: Hashable, low: End, high: End, outer: Mapping[Hashable, Decimal]
    ) -> Iterator[Decimal]:
        """Where any part of the form is 0 or turns: a spike can stand nowhere else."""
        span = None if Infinite in (type(low), type(high)) else (low, high)
        for part in _parts(self.form):
            for slope in (False, True):
                with suppress(Unsolved, ArithmeticError):
                    finder = RootFinder(name, span)  # type: ignore[arg-type]
                    roots = finder.roots(derivative(part, name) if slope else part)
                    yield from (estimate(root, self.digits, outer) for root in roots)


def _parts(form: Real) -> Iterator[Real]:
    for monomial in terms_of(form):
        for atom, exponent in monomial:
            for inside in (*atom.args, exponent):
                if letters_of(inside):
                    yield from (inside, *_parts(inside))


def _spread(low: Decimal, high: Decimal, few: bool) -> list[Decimal]:
    size = 6 if few else _SCANNED
    if (high - low).is_finite():
        return [low + (high - low) * (2 * n + 1) / (2 * size) for n in range(size)]
    steps = [Decimal(2) ** n / 3 for n in range(-size // 4, size // 2)]
    centre = next((end for end in (low, high) if end.is_finite()), Decimal(0))
    return [x for step in steps for x in (centre - step, centre + step) if low < x < high]


def quick_sum(form: Real, name: Hashable, first: int, last: float) -> Real:
    """The sum of terms that end, or that soon fall away as fast as a geometric series."""
    job, total, size, negligible = _Quadrature(form, _DIGITS[1][-1]), Decimal(0), Decimal(0), 0
    with decimals(job.digits + 10):
        for k in count(first):
            if k > last or (negligible > 20 and last == math.inf):
                break
            total += (term := job.height({name: Decimal(k)}))
            size += abs(term)
            negligible = negligible + 1 if abs(term) < size.scaleb(-job.digits) else 0
        return from_number(total, job.digits - 5) if abs(total) > size.scaleb(-20) else 0


def slow_sum(form: Real, name: Hashable, first: int) -> Decimal:
    """By extrapolation, which is good enough to check a closed form but has no error bound."""
    job = _Quadrature(form, 60)
    mp = mpmath_at(15).clone()

    def term(n: Any) -> Any:
        return mp.mpf(str(job.height({name: Decimal(first + int(n))})))

    return Decimal(str(mp.nsum(term, [0, mp.inf], method="richardson+levin", maxterms=200)))


def solve_increasing(excess: Callable[[Decimal], Decimal], low: Decimal, high: Decimal) -> Real:
    """The zero of a function that is negative at `low` and positive at `high`."""
    mp = mpmath_at(25).clone()

    def at(x: Any) -> Any:
        return mp.mpf(str(excess(Decimal(str(x)))))

    ends = (mp.mpf(str(low)), mp.mpf(str(high)))
    root = mp.findroot(at, ends, solver="anderson", tol=1e-19, maxsteps=60, verify=False)
    nudge = abs(root) * mp.mpf(10) ** -_TRUSTED
    if not at(root - nudge) <= 0 <= at(root + nudge):
        raise Unsolved
    return from_number(Decimal(str(root)), 18)
