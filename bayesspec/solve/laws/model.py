"""A model with laws. Whatever involves none of them is left to the chance solver."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeVar, cast

from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError, error
from bayesspec.core.limits import STATES
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, compare, divide, floor, multiply, working_digits
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import each_term, expanded, from_number, letters_of, rounded_sum
from bayesspec.numbers.closed.integrals import total_of
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    Distribution,
    Exact,
    Infinite,
    NoValue,
    Real,
    Value,
    is_number,
    rational,
    sign,
)
from bayesspec.query.measures import (
    ALL_MEASURES,
    APPROXIMATIONS,
    Definition,
    is_level,
    known_and_held,
    most_probable,
)
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    children,
    condition_of,
    conjuncts,
    equals,
    jointly,
    leaves,
    op,
    operands,
)
from bayesspec.solve.laws import summaries
from bayesspec.solve.laws.approximations import Approximation, approximation, value_by
from bayesspec.solve.laws.calculus.integrands import ONE
from bayesspec.solve.laws.calculus.regions import Bounds, intervals
from bayesspec.solve.laws.distributions import (
    Distributions,
    Piecewise,
    X,
    of_law,
    with_name,
)
from bayesspec.solve.laws.formulas import form_of, put, real, value_of
from bayesspec.solve.laws.spelling import settled, tree_of
from bayesspec.solve.laws.weighing import grand_total
from bayesspec.solve.model import Model

T = TypeVar("T")
_NEXT_TO_NOTHING, _MOST_VALUES = Fraction(1, 10**30), 1000


class LawModel(Distributions, Model):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._known: dict[object, Any] = {}

    def answer(self, query: Expr) -> Value:
        value = self.exactly(query)
        return settled(value)

    def vet(self, query: Expr) -> None:
        if self.is_finite(query):
            self.written.vet(query)

    def exactly(self, query: Expr) -> Value:
        """The value as it is computed with, before what cannot be written becomes a decimal."""
        return value_of(query, self._leaf)

    def _remembered(self, key: object, job: Callable[[], T]) -> T:
        if (key := (key, working_digits())) not in self._known:
            self._known[key] = job()
        return cast(T, self._known[key])

    def evidence(self, given: Expr | None) -> tuple[int, Real] | None:
        return self._remembered(given, lambda: Distributions.evidence(self, given))

    def measure(self, measure: Measure) -> Value:
        return self._remembered(measure, lambda: self._measure(measure))

    def _measure(self, measure: Measure) -> Value:
        kind, meaning = measure.kind, ALL_MEASURES[measure.kind].meaning
        if isinstance(meaning, Definition):
            return self.exactly(meaning.formula(measure))
        is_ours = kind in _ALWAYS_OURS or kind in APPROXIMATIONS
        if not is_ours and self.is_finite(measure):
            return self.finite.measure(measure)
        try:
            with Budget().shared():
                if kind in _OF_ALL_VALUES and self._is_listed(measure.args[0]):
                    # One pass over a grid gives the evidence too.
                    self.by_value(measure.args[0], measure.given)
                if (
                    measure.given
                    and kind != "independent-variables"
                    and not self.evidence(measure.given)
                ):
                    return UNDEFINED
                own = _OWN.get(kind, LawModel._approximately if is_ours else None)
                return own(self, measure) if own else super().measure(measure)
        except ArithmeticError:
            raise Unsolved from None
        except SpecError as failure:
            if failure.faults[0].code == "too-large" and self.has_law(measure):
                raise Unsolved from None
            raise

    def probability(self, event: Expr, given: Expr | None) -> Value:
        if not (extreme := self._whole_extreme(event, given)):
            return self.mean(ONE, given, conjuncts(event))
        # Each run of values is a difference of two chances that all the copies are within a bound.
        sign, way = (">", 1) if extreme.op == "max" else ("<", -1)

        def within(end: End) -> Real:
            if isinstance(end, Infinite):
                return int((end is INFINITE) == (way > 0))
            beyond = extreme._replace(op="count", arg=op(sign, extreme.arg, Const(end)))
            return real(self.mean(ONE, given, [equals(beyond, 0)]))

        if (spans := intervals(X, True, [put(event, {extreme: X})])) is None:
            return UNDEFINED
        ends = (span.ends[::way] for span in spans)
        return total_of(
            [
                within(far) - within(near if isinstance(near, Infinite) else near - way)
                for near, far in ends
            ]
        )

    def _whole_extreme(self, tree: Expr, given: Expr | None) -> Aggregate | None:
        """The least or greatest of some whole numbers, if the tree is about that alone."""
        each, *others = leaves(tree) or [tree]
        if others or type(each) is not Aggregate or each.op not in ("min", "max"):
            return None
        is_free = not given or not any(var.copy for var in self.ancestry([given]))
        return each if is_free and self.has_law(each) and self.is_whole(each) else None

    def _one_copy(self, quantity: Expr) -> Expr:
        """The least or the greatest has the values that any copy has."""
        is_extreme = type(quantity) is Aggregate and quantity.op in ("min", "max")
        return self.at_copy(children(quantity)[0], 1) if is_extreme else quantity

    def _mean_by_values(self, quantity: Expr, extreme: Aggregate, given: Expr | None) -> Value:
        """From the least value up, until no probability is left, or none that would show."""
        start = self.measure(
            Measure("quantile", (self.terms(extreme)[0], Const(_NEXT_TO_NOTHING)), given)
        )
        terms: list[Real] = []
        left: Real = 1
        for k in range(first := int(rational(start)), first + _MOST_VALUES):
            chance = real(self.probability(equals(extreme, k), given))
            terms.append(form_of(put(quantity, {extreme: Const(k)})) * chance)
            if not (left := left - chance):
                return total_of([*terms])
            if left < _NEXT_TO_NOTHING:
                return from_number(estimate(rounded_sum(terms), 20), 20)
        raise Unsolved

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        """Two totals of the same copies depend on each other, but their means add up."""
        if extreme := self._whole_extreme(quantity, given):
            named = self.stated_law(extreme.arg)
            if not (named and named.family.tail):
                return self._mean_by_values(quantity, extreme, given)
        if self._is_listed(quantity):
            weights = self.by_value(quantity, given)
            if all(isinstance(value, Exact) for value in weights):
                total = grand_total(value * w for value, w in weights.items())
                return divide(total, grand_total(weights.values()))
        if sum(type(leaf) is Aggregate for leaf in leaves(quantity)) > 1:
            with suppress(ArithmeticError):
                terms = each_term(expanded(form_of(quantity)))
                whole = total_of([self.mean(tree_of(term), given) for term in terms])
                return whole if is_number(whole) else self.mean(quantity, given)
        return self.mean(quantity, given)

    def distribution(self, quantity: Expr, given: Expr | None) -> Value:
        evidence = self.evidence(given)
        if not evidence:
            return UNDEFINED
        chances: dict[Any, Value]
        if self._is_listed(quantity):
            whole = grand_total((weights := self.by_value(quantity, given)).values())
            chances = {v: divide(w, whole) for v, w in weights.items()}
        elif (values := self.finite_values(self._one_copy(quantity), given)) is not None:
            chances = {v: self.probability(equals(quantity, v), given) for v in values}
        elif type(quantity) is Op and quantity.op == "joint":
            raise Unsolved
        elif not given and (named := self.stated_law(quantity)):
            return of_law(named)
        elif (found := self.endless(quantity, given)).kind == "mass" and found.size() < STATES:
            chances = {
                k: found.at(k)
                for low, high, _ in found.pieces
                for k in Bounds(quantity, True, low, high).values()
            }
        else:
            return with_name(found)
        if any(isinstance(each, NoValue) for each in (*chances, *chances.values())):
            return UNDEFINED
        possible: Distribution = {
            v: real(p) for v, p in chances.items() if letters_of(p) or sign(real(p))
        }
        return {value: possible[value] for value in self.finite.ordered(quantity, list(possible))}

    def by_value(self, quantity: Expr, given: Expr | None) -> dict[Any, Any]:
        """A finite quantity's weights. They are not divided by their total, which is slow."""

        def job() -> dict[Any, Any]:
            weights: dict[Any, Any]
            if not given and self.is_finite(quantity):
                weights = {row[0]: w for row, w in self.finite.joint([quantity], None).items()}
            else:
                by_order, scale = self.weights(ONE, *self.split(given), quantity)
                evidence = self._remembered(given, lambda: self._lowest(by_order, scale))
                weights = {x[0]: w for x, w in by_order[evidence[0]].items()} if evidence else {}
            return {v: weights[v] for v in self.finite.ordered(quantity, list(weights))}

        return self._remembered((quantity, given), job)

    def _is_listed(self, quantity: Expr) -> bool:
        """Whether the chance solver has its values."""
        return not self.has_law(quantity) and bool(leaves(quantity))

    def _quantile(self, measure: Measure) -> Value:
        (quantity, wanted), given = measure.args, measure.given
        if not is_level(level := value_of(wanted)):
            return UNDEFINED
        if self._is_listed(quantity):
            weights = self.by_value(quantity, given)
            goal = multiply(level, grand_total(weights.values()))
            running = zip(weights, accumulate(weights.values(), add), strict=True)
            return next((v for v, so_far in running if compare(so_far, goal) >= 0), UNDEFINED)
        is_whole = self.has_law(quantity) and self.is_whole(quantity) and level != 1
        if not is_whole and self.finite_values(quantity, given):
            return super().measure(measure)
        rising = None
        with suppress(Unsolved):
            if not is_whole and (rising := self.in_pieces(quantity, given, "cdf")):
                return summaries.least_reaching(rising, real(level))

        def below(x: Real) -> Real:
            if rising:
                return rising.near(x)
            return real(self.probability(op("<=", quantity, Const(x)), given))

        named = self.stated_law(quantity)
        if level == 1:
            if not named or given:
                raise Unsolved
            return value_of(named.formula(named.family.high))
        start = floor(form_of(named.formula(named.family.mean))) if named else 0
        return summaries.search(below, real(level), is_whole, start)

    def _mode(self, measure: Measure) -> Value:
        (quantity,), given = measure.args, measure.given
        named = None if given else self.stated_law(quantity)
        if named and named.family.discrete and named.family.name != "DiscreteUniform":
            return summaries.likeliest(
                named, lambda k: real(self.probability(equals(quantity, k), None))
            )
        if self._is_listed(quantity):
            return most_probable(self.by_value(quantity, given))
        found = self.measure(measure._replace(kind="dist"))
        if isinstance(found, Piecewise):
            return summaries.mode(found)
        return most_probable(found) if isinstance(found, dict) else found

    def _density(self, measure: Measure) -> Value:
        points, given = conjuncts(measure.args[0]), measure.given
        if not all(
            type(p) is Op and p.op == "=" and leaves(p.args[0]) and not leaves(p.args[1])
            for p in points
        ):
            raise error("bad-query", Message("laws.density-form"))
        seen = [point for point in points if self.has_law(point)]
        with suppress(Unsolved):
            return self.mean(ONE, given, [point for point in points if point not in seen], seen)
        quantity, at = children(points[0])
        found = len(points) == 1 and self.measure(Measure("dist", (quantity,), given))
        if isinstance(found, dict) or (isinstance(found, Piecewise) and found.kind == "mass"):
            return self.probability(points[0], given)
        if not isinstance(found, Piecewise) or found.kind == "cdf":
            raise Unsolved
        try:
            return found.at(form_of(at))
        except ArithmeticError:
            return UNDEFINED

    def _cdf(self, measure: Measure) -> Value:
        found = self.in_pieces(measure.args[0], measure.given, "cdf")
        assert found
        return found

    def _independent(self, measure: Measure) -> Value:
        known, held = known_and_held(measure.given)
        given = condition_of(held)
        if not self.evidence(given):
            return UNDEFINED
        parts = [part for side in (*measure.args, *known) for part in operands(side, "joint")]
        if self.finite_values(jointly(parts), given) is not None:
            return super().measure(measure)
        if len(parts) != len(measure.args) + len(known):
            raise Unsolved
        if known:
            # What is known may be all that they share.
            above = [self.ancestry([side], known) for side in measure.args]
            if (
                given
                or sum(map(len, above)) > len(set().union(*above))
                or self.ancestry(known) & set().union(*above)
            ):
                raise Unsolved
            return True
        sides = tuple(summaries.as_number(self, side) for side in measure.args)
        return summaries.are_independent(self, sides, given)

    def approximation(self, measure: Measure) -> Approximation:
        return approximation(measure, self.exactly, self.is_whole)

    def _approximately(self, measure: Measure) -> Value:
        return value_by(self.approximation(measure), measure)


_OWN: dict[str, Callable[[LawModel, Measure], Value]] = {
    "quantile": LawModel._quantile,
    "argmax": LawModel._mode,
    "density": LawModel._density,
    "cdf": LawModel._cdf,
    "independent-variables": LawModel._independent,
}
_ALWAYS_OURS = ("density", "cdf")
_OF_ALL_VALUES = ("E", "dist", "quantile", "argmax")
