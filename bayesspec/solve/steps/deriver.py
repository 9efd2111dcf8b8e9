"""Working that is the same for every kind of model, in terms of its probabilities."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations

from bayesspec.numbers.values import UNDEFINED, Distribution, NoValue, Value, is_number, significant
from bayesspec.query.operators import COMPARISONS, apply, by_size
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.model import Model
from bayesspec.solve.steps.step import Step, Working, by_formula, derive

# Up to so many values, each one's probability is derived; up to so many, a sum is written out.
_DERIVED_VALUES = 4
_SUMMED_VALUES = 1000
_DIRECT_VALUES = 12


@dataclass(frozen=True)
class DistributionTable:
    """The distribution of a quantity, with the values that make an event true `marked`."""

    quantity: Expr
    given: Expr | None
    distribution: Distribution
    marked: frozenset[object] = frozenset()
    event: Expr | None = None
    decimal: bool = False
    # Whether one of its probabilities has been derived, to stand for them all.
    likewise: bool = False


class Deriver:
    """Finds steps. A subclass gives `probability`, and may know better ways to other measures."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.exhibits: list[object] = []
        self._steps: dict[Expr, Step] = {}

    def probability(self, measure: Measure) -> Step:
        raise NotImplementedError

    def working(self, query: Expr) -> Working:
        """Steps that end in anything but the solver's own answer are never shown."""
        result, answer = self.step(query), self.model.answer(query)
        if not _same(result.value, answer):
            return Working(Step("general.unexplained", query, answer))
        return Working(result, tuple(self.exhibits))

    def step(self, expr: Expr) -> Step:
        if expr not in self._steps:
            self._steps[expr] = self._new_step(expr)
        return self._steps[expr]

    def by(self, rule: str, subject: Expr, formula: Expr, detail: object = None) -> Step:
        return by_formula(rule, subject, formula, self.step, detail)

    def computed(self, subject: Expr, detail: object = None) -> Step:
        """The last resort: the solver's value, with the table that it came from."""
        return Step("general.computed", subject, self.model.answer(subject), detail=detail)

    def _new_step(self, expr: Expr) -> Step:
        if type(expr) is Measure:
            settled = self.model.settled(expr)
            if settled is None:
                return Step("general.undefined", expr, UNDEFINED)
            return self.measure(expr) if settled == expr else self._restated(expr, settled)
        if type(expr) is Op and expr.op in COMPARISONS:
            return self._from_parts("general.comparison", expr)
        if type(expr) is Op and expr.op in ("and", "or", "not", "in"):
            return self._from_parts("general.logic", expr)
        return self.by("general.arithmetic", expr, expr)

    def _from_parts(self, rule: str, claim: Op) -> Step:
        steps = {part: self.step(part) for part in claim.args if type(part) is not Const}
        values = [part.value if type(part) is Const else steps[part].value for part in claim.args]
        return Step(rule, claim, apply(claim.op, values), None, tuple(steps.values()))

    def _restated(self, measure: Measure, settled: Measure) -> Step:
        """P(x > E(x)): first the inner measures, then the outer one with their values."""
        inner = [
            leaf for part in (*measure.args, *conjuncts(measure.given)) for leaf in leaves(part)
        ]
        earlier = [self.step(leaf) for leaf in inner if type(leaf) is Measure]
        if measure.kind in ("dist", "argmax"):
            last = self.step(settled)
            return replace(last, subject=measure, inputs=(*earlier, *last.inputs))
        return derive("general.arithmetic", measure, settled, [*earlier, self.step(settled)])

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        if kind == "P":
            return self.probability(measure)
        if given and self.model.answer(probability(given)) == 0:
            return self.impossible(measure)
        if kind == "E":
            return self.mean(measure)
        if kind == "Var":
            return self.variance(measure)
        if kind == "SD":
            return self.by("general.deviation", measure, op("sqrt", measure._replace(kind="Var")))
        if kind == "Cov":
            means = [Measure("E", (x,), given) for x in (op("*", *args), *args)]
            return self.by("general.covariance", measure, op("-", means[0], op("*", *means[1:])))
        if kind in ("dist", "argmax"):
            spread, steps = self.spread(args[0], given)
            value = self.model.answer(measure)
            return Step(f"general.{kind}", measure, value, None, steps, detail=spread)
        if kind in ("independent", "disjoint"):
            return self._relation(measure)
        return self.computed(measure)

    def impossible(self, measure: Measure) -> Step:
        """A measure whose condition has probability 0."""
        assert measure.given
        evidence = self.step(probability(measure.given))
        return Step("general.impossible", measure, UNDEFINED, None, (evidence,))

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        """Whether its probabilities need no working, however many they are."""
        return False

    def example(self, measure: Measure) -> Step | None:
        """The working for one of a distribution's many probabilities, if that is worth showing."""
        return None

    def spread(
        self, quantity: Expr, given: Expr | None
    ) -> tuple[DistributionTable | None, tuple[Step, ...]]:
        """A quantity's distribution, and a step for each of its probabilities if they are few."""
        distribution = self.model.rounded_distribution(quantity, given)
        if not isinstance(distribution, dict):
            return None, ()
        if len(distribution) > _SUMMED_VALUES:
            return DistributionTable(quantity, given, distribution), ()
        chances = {
            probability(equals(quantity, value), conjuncts(given)): p
            for value, p in distribution.items()
        }
        most = _DIRECT_VALUES if self.is_direct(quantity, given) else _DERIVED_VALUES
        example = None
        if len(chances) <= most:
            steps = [self.step(subject) for subject in chances]
        else:
            if most == _DERIVED_VALUES:
                example = self.example(max(chances, key=lambda each: by_size(chances[each])))
            steps = [
                example if example and example.subject == subject else Step("tabulated", subject, p)
                for subject, p in chances.items()
            ]
        decimal = any(step.decimal for step in steps)
        spread = DistributionTable(
            quantity, given, distribution, decimal=decimal, likewise=bool(example)
        )
        return spread, tuple(steps)

    def mean(self, measure: Measure) -> Step:
        """Each value times its probability. A function of one quantity goes by that one's."""
        quantity = measure.args[0]
        squared = type(quantity) is Op and quantity.op == "^" and quantity.args[1] == Const(2)
        base = quantity.args[0] if type(quantity) is Op and squared else quantity
        spread, steps = self.spread(base, measure.given)
        if not spread or not steps:
            return self.computed(measure, spread)
        terms = [
            op("*", op("^", Const(value), Const(2)) if squared else Const(value), step.subject)
            for value, step in zip(spread.distribution, steps, strict=True)
        ]
        return derive("general.mean", measure, sum_of(terms), steps, spread)

    def variance(self, measure: Measure) -> Step:
        quantity, given = measure.args[0], measure.given
        mean, square = (Measure("E", (x,), given) for x in (quantity, op("^", quantity, Const(2))))
        steps = [self.step(mean), self.step(square)]
        return derive("general.variance", measure, op("-", square, op("^", mean, Const(2))), steps)

    def _relation(self, measure: Measure) -> Step:
        """Test the definition: on the first set of events that breaks it, or else on them all."""
        kind, events, given = measure
        if len(events) > 4:
            return self.computed(measure)
        conditions = conjuncts(given)
        sizes = range(2, len(events) + 1 if kind == "independent" else 3)
        tests = []
        for some in (some for size in sizes for some in combinations(events, size)):
            separately = product_of(probability(event, conditions) for event in some)
            wanted = separately if kind == "independent" else Const(0)
            tests.append(op("=", probability(all_of(some), conditions), wanted))
        tests = [test for test in tests if self.model.answer(test) is False][:1] or tests
        steps = tuple(self._from_parts("tabulated", test) for test in tests)
        return Step(f"general.{kind}", measure, apply("and", [s.value for s in steps]), None, steps)


def _same(a: Value, b: Value) -> bool:
    if is_number(a) and is_number(b):
        if Decimal not in (type(a), type(b)) or not b:
            return a == b
        # Subtracting equal approximations would have them redone at every precision.
        ratio = apply("/", [a, b])
        return is_number(ratio) and significant(ratio, 20) == 1
    return a is b if isinstance(a, NoValue) else a == b
