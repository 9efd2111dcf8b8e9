"""A cell's iterated integral or sum, from the innermost variable out."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import from_number, letters_of, rounded_sum
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.integrals import Total, integrate, total_of
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import Witness, between
from bayesspec.numbers.closed.series import summed
from bayesspec.numbers.values import Infinite, NoValue, Real
from bayesspec.query.tree import Expr
from bayesspec.solve.laws.calculus.regions import Bounds, size_of, whole_ends
from bayesspec.solve.laws.formulas import Point, is_whole, real

_WORK_OF_A_VALUE = 1000
_MOST_TERMS, _ENOUGH_NEGLIGIBLE, _DIGITS = 400, 8, 22


class Stage(NamedTuple):
    """The integral of a form over some spans, with what the inner ones come to.

    `inner` is None where they were not worked out for all values at once.
    """

    spans: tuple[Bounds, ...]
    form: Real
    value: Total
    inner: "Stage | None" = None
    antiderivative: Real | None = None


class Integrator(NamedTuple):
    """`thorough` lets SymPy, and then quadrature, do what our own rules cannot."""

    whole: Collection[Expr]
    steady: frozenset[Real]
    thorough: bool

    def over(self, spans: Sequence[Bounds], form: Real, point: Point) -> Stage:
        if not spans:
            return Stage((), form, form)
        span, inner = self.settled(spans[0]), spans[1:]
        shown = (span, *inner)
        if span.discrete and not size_of(span.low, span.high):
            return Stage(shown, form, 0)
        if span.discrete and span.low == span.high:
            return self._each(shown, form, point, [span.low])
        try:
            return self._at_once(shown, form, point)
        except Unsolved:
            if span.discrete and inner and type(span.low) is type(span.high) is int:
                return self._each(shown, form, point, span.values())
            if self.thorough and inner and not point and span.discrete and type(span.low) is int:
                return self._until_nothing(shown, form, span.low)
            raise

    def _until_nothing(self, spans: tuple[Bounds, ...], form: Real, first: int) -> Stage:
        """An endless outer sum in decimals, if its terms soon fall away."""
        sizes: list[Real] = []
        largest, negligible = Decimal(0), 0
        while negligible < _ENOUGH_NEGLIGIBLE:
            value = self._each(spans, form, {}, [first + len(sizes)]).value
            if isinstance(value, Infinite | NoValue) or len(sizes) > _MOST_TERMS:
                raise Unsolved
            sizes.append(value)
            largest = max(largest, size := abs(estimate(value, 3)))
            negligible = negligible + 1 if size < largest.scaleb(-_DIGITS - 3) else 0
        return Stage(spans, form, from_number(estimate(rounded_sum(sizes), _DIGITS), _DIGITS))

    def settled(self, span: Bounds) -> Bounds:
        if not span.discrete:
            return span
        if not all(is_whole(real(end), self.whole) for end in span.ends if letters_of(end)):
            raise Unsolved
        return Bounds(span.variable, True, *whole_ends(*span.ends, span.closed), (True, True))

    def _each(
        self, spans: Sequence[Bounds], form: Real, point: Point, values: Collection[End]
    ) -> Stage:
        Budget().spend(len(values) * _WORK_OF_A_VALUE)
        stages = []
        for value in values:
            assert not isinstance(value, Infinite)
            known: Point = {spans[0].variable: value}
            inner = [span.at(known) for span in spans[1:]]
            stages.append(self.over(inner, substitute(form, known), point))
        total = total_of([stage.value for stage in stages])
        return Stage(tuple(spans), form, total, stages[0] if len(stages) == 1 else None)

    def _at_once(self, spans: tuple[Bounds, ...], form: Real, point: Point) -> Stage:
        (name, discrete, low, high, _), witness = spans[0], Witness(point, self.steady)
        # Where there are few values, it is quicker to take each than to call on a library.
        is_listed = discrete and size_of(low, high) < 10**4 and len(spans) > 1
        own = self._replace(thorough=self.thorough and not is_listed)
        inner = None
        with suppress(Unsolved):
            inner = own.over(spans[1:], form, {**point, name: inside(spans[0], point)})
            spans = (spans[0], *inner.spans)
            if isinstance(value := inner.value, Infinite | NoValue):
                return Stage(spans, form, value, inner)
            if discrete:
                total = summed(value, name, low, high, witness, own.thorough)
                return Stage(spans, form, total, inner)
            integral = integrate(value, name, low, high, witness, self.thorough)
            return Stage(spans, form, integral.value, inner, integral.antiderivative)
        left = spans[:1] if inner else spans
        if not self.thorough or point or any(span.discrete for span in left):
            raise Unsolved
        from bayesspec.numbers.closed.quadrature import quadrature

        ranges = [(span.variable, span.low, span.high) for span in left]
        return Stage(spans, form, quadrature(real(inner.value) if inner else form, ranges), inner)


def inside(span: Bounds, point: Point) -> Real:
    """A value in the span, where the variables before it have these."""
    _, _, low, high, _ = span.at(point)
    if not span.discrete:
        return between(low, high)
    if not isinstance(low, Infinite):
        return low
    return 0 if isinstance(high, Infinite) else high
