"""Where, among some distributions, a claim about probabilities is true, and where false."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations
from random import Random

from bayesspec.core import limits
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Value, sign
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Measure, Op, equals, op
from bayesspec.solve.facts.polytope import Constraint, Polytope, mixed, related
from bayesspec.solve.facts.quotients import NotLinear, Quotient, Quotients, Undefined, as_answer
from bayesspec.solve.facts.regions import LinearForm, Point, Regions

LOGIC = frozenset({"and", "or", "not", "in", *COMPARISONS})
_AIMS = 12


class ClaimEvaluator:
    """Evaluates queries over one polytope. What it cannot settle raises `NotLinear`."""

    def __init__(self, regions: Regions, polytope: Polytope) -> None:
        self.regions, self.polytope = regions, polytope
        self._quotients = Quotients(regions, polytope)
        self._cases = 0

    def value(self, expr: Expr) -> Value:
        if type(expr) is Const:
            return expr.value
        try:
            if type(expr) is Op and expr.op in LOGIC:
                found = self.examples(expr)
                return UNDETERMINED if len(found) > 1 else next(iter(found))
            constant = self._quotients.constant(self._quotients.read(expr))
            return UNDETERMINED if constant is None else as_answer(constant)
        except Undefined:
            return UNDEFINED
        except NotLinear:
            if type(expr) is Measure and expr.kind == "E":
                return self._mean(expr)
            if type(expr) is not Op:
                raise
        return self._from_parts(expr)

    def _mean(self, mean: Measure) -> Value:
        """The mean of a quantity with irrational values, from their probabilities."""
        quantity, given = mean.args[0], mean.given
        terms = (
            op("*", Const(value), Measure("P", (equals(quantity, value),), given))
            for value in self.regions.values(quantity)
            if value is not UNDEFINED
        )
        return self._from_parts(Op("+", tuple(terms)))

    def _from_parts(self, expr: Op) -> Value:
        parts = [self.value(arg) for arg in expr.args]
        if (value := apply(expr.op, parts)) is UNDETERMINED:
            raise NotLinear
        return value

    def quotient(self, expr: Expr) -> Quotient:
        return self._quotients.read(expr)

    def defined(self) -> Polytope:
        """The polytope in which all that has been evaluated so far has a value."""
        defined = self.polytope.where(Constraint(d, "!=") for d in self._quotients.divisors)
        assert defined
        return defined

    def examples(self, claim: Expr) -> dict[bool, Polytope]:
        """For each truth value that the claim can have, some distributions where it has it."""
        self._read_sides(claim)
        defined = self.defined()
        found = {holds: next(self._where(claim, holds, defined), None) for holds in (True, False)}
        return {holds: polytope for holds, polytope in found.items() if polytope}

    def _read_sides(self, expr: Expr) -> None:
        if type(expr) is Op and expr.op in LOGIC:
            for arg in expr.args:
                self._read_sides(arg)
        elif type(expr) is not Const or not isinstance(expr.value, bool):
            self._quotients.read(expr)

    def _where(self, claim: Expr, holds: bool, among: Polytope) -> Iterator[Polytope]:
        self._cases += 1
        if self._cases > limits.CASES:
            raise limits.too_large(Message("facts.cases"), limits.CASES)
        if type(claim) is not Op:
            yield from [among] if type(claim) is Const and claim.value is holds else []
        elif claim.op == "not":
            yield from self._where(claim.args[0], not holds, among)
        elif claim.op == "in":
            options = tuple(op("=", claim.args[0], option) for option in claim.args[1:])
            yield from self._where(Op("or", options), holds, among)
        elif claim.op in COMPARISONS:
            signs = [s for s in (1, -1, 0) if apply(claim.op, [s, 0]) is holds]
            left, right = map(self.quotient, claim.args)
            yield from self._compared(left, right, signs, among)
        elif holds == (claim.op == "or") or len(claim.args) == 1:
            for part in claim.args:
                yield from self._where(part, holds, among)
        else:
            half = len(claim.args) // 2
            for smaller in self._where(Op(claim.op, claim.args[:half]), holds, among):
                yield from self._where(Op(claim.op, claim.args[half:]), holds, smaller)

    def _compared(
        self, a: Quotient, b: Quotient, signs: list[int], among: Polytope
    ) -> Iterator[Polytope]:
        """The polytopes in which a − b has one of these signs."""
        try:
            factors: Sequence[LinearForm] = self._quotients.add(a, b, -1)
        except NotLinear:
            if (scale := self.polytope.ratio(a.top, b.top)) is None:
                yield from _unlike_ratios(a, b, signs, among)
                return
            factors = [b.top, b.bottom.times(scale).plus(a.bottom, -1), a.bottom, b.bottom]
        yield from _signed(factors, signs, among)


def _signed(factors: Sequence[LinearForm], signs: list[int], among: Polytope) -> Iterator[Polytope]:
    """The polytopes in which the product of the factors has one of these signs."""
    if not factors:
        yield from [among] if 1 in signs else []
        return
    for first, relation in ((1, ">"), (-1, "<"), (0, "=")):
        rest = [s for s in (1, -1, 0) if s * first in signs]
        if rest and (smaller := among.where([related(factors[0], relation)])):
            yield from _signed(factors[1:], rest, smaller)


def _unlike_ratios(
    a: Quotient, b: Quotient, signs: list[int], among: Polytope
) -> Iterator[Polytope]:
    """This is not linear, but an example may turn up, or the bounds may show that none can."""
    size, random = len(a.top.weights), Random(0)
    aims = [form.times(direction) for form in (*a, *b) for direction in (1, -1)]
    aims += [LinearForm(tuple(random.randrange(100) for _ in range(size))) for _ in range(_AIMS)]
    ends: list[Point] = []
    for end in map(among.highest, aims):
        if end not in ends:
            ends.append(end)
    for start in chain(ends, (mixed(x, y, Fraction(1, 2)) for x, y in combinations(ends, 2))):
        point = among.point(start)
        left, right = (divide(top.at(point), bottom.at(point)) for top, bottom in (a, b))
        if sign(left - right) in signs:
            yield among.only(point)
    for direction in (1, -1):
        near, far = among.bound(*a, direction), among.bound(*b, -direction)
        if near is not None and far is not None:
            gap = sign(far - near) * direction
            if gap >= 0 and -direction not in signs and (gap or 0 not in signs):
                return
    raise NotLinear
