"""Arithmetic on probabilities, as one linear form over another wherever it comes to that."""

from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from bayesspec.numbers.arithmetic import divide, rational_or_decimal
from bayesspec.numbers.values import UNDEFINED, Number, Real, Symbolic, Value
from bayesspec.query.evaluation import apply
from bayesspec.query.tree import Const, Expr, Measure, Op
from bayesspec.solve.facts.polytope import Polytope
from bayesspec.solve.facts.regions import LinearForm, Regions


class NotLinear(Exception):
    pass


class Irrational(NotLinear):
    pass


class Undefined(Exception):
    """The expression has no value in any of the distributions."""


class Quotient(NamedTuple):
    top: LinearForm
    bottom: LinearForm


class Quotients:
    """Reads arithmetic over some distributions, using whatever is constant among them.

    `divisors` gathers what must not be 0 for all that was read to have a value.
    """

    def __init__(self, regions: Regions, polytope: Polytope) -> None:
        self.regions, self.polytope = regions, polytope
        self.divisors: list[LinearForm] = []

    def constant(self, quotient: Quotient) -> Real | None:
        """The value of a quotient that `read` gave, if it is the same in every distribution."""
        top, bottom = quotient
        return top.constant if bottom is self.regions.one and not any(top.weights) else None

    def read(self, expr: Expr) -> Quotient:
        if type(expr) is Const:
            return self._literal(expr.value)
        if type(expr) is Measure and expr.kind in ("P", "E"):
            return self._measure(expr)
        if type(expr) is not Op:
            raise NotLinear
        parts = [self.read(arg) for arg in expr.args]
        if expr.op == "+":
            return reduce(self.add, parts)
        if expr.op == "-":
            return self.add(parts[0], parts[1], -1)
        if expr.op == "neg":
            return Quotient(parts[0].top.times(-1), parts[0].bottom)
        if expr.op == "*":
            return self._product(parts)
        if expr.op == "/":
            return self._product([parts[0], Quotient(parts[1].bottom, self._divisor(parts[1].top))])
        return self._function(expr.op, parts)

    def _literal(self, value: Value) -> Quotient:
        if value is UNDEFINED:
            raise Undefined
        if isinstance(value, Symbolic) and not hasattr(value, "root"):
            raise Irrational
        if not isinstance(value, Real) or isinstance(value, bool):
            raise Irrational if isinstance(value, Decimal) else NotLinear
        return self._number(value)

    def _number(self, value: Real) -> Quotient:
        return Quotient(self.regions.one.times(value), self.regions.one)

    def _function(self, name: str, parts: list[Quotient]) -> Quotient:
        values = [value for part in parts if (value := self.constant(part)) is not None]
        if len(values) < len(parts):
            raise NotLinear
        # A power of an irrational root stays exact, and may be rational.
        return self._literal(
            apply(name, values if name == "^" else [*map(rational_or_decimal, values)])
        )

    def _divisor(self, form: LinearForm) -> LinearForm:
        if self.polytope.vanishes(form):
            raise Undefined
        if any(form.weights):
            self.divisors.append(form)
        return form

    def _measure(self, measure: Measure) -> Quotient:
        regions, (quantity,) = self.regions, measure.args
        within = regions.mask(measure.given)
        bottom = self._divisor(regions.form(within)) if measure.given else regions.one
        gaps = regions.undefined(quantity) & within | regions.undefined(measure.given)
        if gaps and not self.polytope.vanishes(regions.form(gaps)):
            is_fixed = self.polytope.ratio(regions.form(gaps), regions.one) is not None
            raise Undefined if is_fixed else NotLinear
        if measure.kind == "P":
            return self._reduced(regions.form(regions.mask(quantity) & within), bottom)
        top = regions.one.times(0)
        for value, mask in regions.values(quantity).items():
            if isinstance(value, Decimal):
                raise Irrational
            if value is not UNDEFINED:
                top = top.plus(regions.form(mask & within), value)
        return self._reduced(top, bottom)

    def _reduced(self, top: LinearForm, bottom: LinearForm) -> Quotient:
        one = self.regions.one
        if (value := self.polytope.ratio(top, bottom)) is not None:
            return self._number(value)
        if bottom is not one and (size := self.polytope.ratio(bottom, one)) is not None:
            return Quotient(top.times(divide(1, size)), one)
        return Quotient(top, bottom)

    def add(self, a: Quotient, b: Quotient, factor: int = 1) -> Quotient:
        if (value := self.constant(b)) is not None:
            return self._reduced(a.top.plus(a.bottom, factor * value), a.bottom)
        if (value := self.constant(a)) is not None:
            return self._reduced(b.bottom.times(value).plus(b.top, factor), b.bottom)
        if (scale := self.polytope.ratio(a.bottom, b.bottom)) is None:
            raise NotLinear
        return self._reduced(a.top.plus(b.top, factor * scale), a.bottom)

    def _product(self, parts: list[Quotient]) -> Quotient:
        one, ratio = self.regions.one, self.polytope.ratio
        scale: Real = 1
        tops, bottoms = [], [part.bottom for part in parts]
        for top, _ in parts:
            for position, bottom in enumerate([one, *bottoms]):
                if (value := ratio(top, bottom)) is not None:
                    scale *= value
                    del bottoms[max(position - 1, 0) : position]
                    break
            else:
                tops.append(top)
        varying = []
        for bottom in bottoms:
            if (value := ratio(bottom, one)) is None:
                varying.append(bottom)
            else:
                scale = divide(scale, value)
        if not scale:
            return self._number(0)
        if len(tops) > 1 or len(varying) > 1:
            raise NotLinear
        return self._reduced([*tops, one][0].times(scale), [*varying, one][0])


def as_answer(number: Real) -> Number:
    """A root leaves the solver in closed form, where it has one."""
    closed = getattr(number, "closed", None)
    return closed() if closed else rational_or_decimal(number)
