"""What every kind of model answers, defined once in terms of a joint distribution."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

from bayesspec.core import limits
from bayesspec.core.errors import SpecError, error
from bayesspec.core.limits import Budget
from bayesspec.numbers import arithmetic
from bayesspec.numbers.arithmetic import compare, divide, multiply, subtract, total
from bayesspec.numbers.values import UNDEFINED, Distribution, Number, Scalar, Tie, Value, is_number
from bayesspec.query.binder import Binder
from bayesspec.query.operators import PARTIAL, apply, by_size, evaluate
from bayesspec.query.scope import Scope
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    children,
    conjuncts,
    leaves,
    rewrite,
)

if TYPE_CHECKING:
    from bayesspec.solve.steps.step import Working

# Each combination of values that can occur, with a weight in proportion to its probability.
Joint = Mapping[tuple[Any, ...], Number]

_NEEDS = {
    **dict.fromkeys(["likelihood", "score"], "a [naive_bayes] section"),
    "freq": "a [data] section",
}


class BrokenModel(SpecError):
    """A model in error whose names are nevertheless known, so that queries can be checked too."""

    binder: Binder


class Model:
    """A subclass gives `weights` and `explain`, and overrides what it can do better."""

    kind: ClassVar[str]
    binder: Binder

    @property
    def scope(self) -> Scope:
        return self.binder.scope

    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        """The joint distribution of the quantities where all the conditions hold.

        It is empty if they cannot. No condition is an `and`, or can be undefined.
        """
        raise NotImplementedError

    def explain(self, query: Expr) -> "Working":
        """The steps to `answer(query)`."""
        raise NotImplementedError

    def answer(self, query: Expr) -> Value:
        return evaluate(query, self._leaf)

    def _leaf(self, measure: Expr) -> Value:
        assert type(measure) is Measure
        settled = self.settled(measure)
        return UNDEFINED if settled is None else self.measure(settled)

    def settled(self, measure: Measure) -> Measure | None:
        """The measure with those inside it, as in P(x > E(x)), replaced by their values."""
        if not _contains(children(measure), _is_measure):
            return measure
        values = []

        def settle(node: Expr) -> Expr | None:
            if node is measure or type(node) is not Measure:
                return None
            values.append(value := self._leaf(node))
            assert not isinstance(value, dict)
            return Const(value)  # type: ignore[arg-type]

        result = rewrite(measure, settle)
        assert type(result) is Measure
        return None if UNDEFINED in values else result

    def measure(self, measure: Measure) -> Value:
        kind, args, given = measure
        if kind in _NEEDS:
            raise error("bad-query", f"{kind}(…) needs {_NEEDS[kind]}; use P(…), or add one")
        if kind in ("lower", "upper"):
            return evaluate(args[0])
        if kind == "P":
            return self.probability(args[0], given)
        if kind == "independent":
            return self._independent(args, given)
        if kind in ("disjoint", "partition", "implies"):
            events = (args[0], Op("not", args[1:])) if kind == "implies" else args
            held = self.joint([Op("count", events)], given)
            allowed = {(1,)} if kind == "partition" else {(0,), (1,)}
            return held.keys() <= allowed if held else UNDEFINED
        joint = self.joint(args, given)
        if not joint:
            return UNDEFINED
        if kind == "E":
            return mean(joint, 0)
        if kind == "dist":
            return self.distribution(args[0], joint)
        if kind == "argmax":
            return most_probable(self.by_value(args[0], joint))
        spread = self.covariance(joint)
        return apply("sqrt", [spread]) if kind == "SD" else spread

    def joint(self, quantities: Sequence[Expr], given: Expr | None) -> Joint:
        """As `weights`, for any condition; empty also where something in it is undefined."""
        conditions = conjuncts(given)
        if not may_be_undefined([*quantities, *conditions]):
            return self.weights(quantities, conditions)
        doubtful = [c for c in conditions if may_be_undefined([c])]
        certain = [c for c in conditions if c not in doubtful]
        size, kept = len(quantities), {}
        for values, weight in self.weights([*quantities, *doubtful], certain).items():
            if all(values[size:]):
                if UNDEFINED in values:
                    return {}
                kept[values[:size]] = weight
        return kept

    def probability(self, event: Expr, given: Expr | None) -> Value:
        joint = self.joint([event], given)
        return divide(joint.get((True,), 0), total(joint.values())) if joint else UNDEFINED

    def covariance(self, joint: Joint) -> Value:
        """Of the first quantity with the last, which for a variance are the same."""
        products: dict[tuple[Any, ...], Number] = {}
        for values, weight in joint.items():
            key = (multiply(values[0], values[-1]),)
            products[key] = arithmetic.add(products.get(key, 0), weight)
        return subtract(mean(products, 0), multiply(mean(joint, 0), mean(joint, -1)))

    def distribution(self, quantity: Expr, joint: Joint) -> Distribution:
        whole = total(joint.values())
        limits.Budget().foresee(len(joint) * arithmetic.cost_of_reducing(whole))
        return {value: divide(w, whole) for value, w in self.by_value(quantity, joint).items()}

    def rounded_distribution(self, quantity: Expr, given: Expr | None) -> Value:
        """A distribution for a table or a figure, where only rounded values may be needed."""
        return self.answer(Measure("dist", (quantity,), given))

    def by_value(self, quantity: Expr, joint: Joint) -> Distribution:
        values = self.ordered(quantity, [value for (value,) in joint])
        return {value: joint[value,] for value in values}

    def ordered(self, quantity: Expr, values: list[Any]) -> list[Scalar]:
        """Numbers by size, true before false, and states as they were declared."""
        if all(map(is_number, values)):
            return sorted(values)
        if type(quantity) is Var:
            variable = self.scope.find(".".join(filter(None, [quantity.name, quantity.field])))
            if variable and variable.sort == "label":
                present = set(values)
                return [state for state in variable.states if state in present]
        if all(isinstance(value, bool | tuple) for value in values):
            return sorted(values, reverse=True)
        return sorted(values, key=str)

    def _independent(self, events: Sequence[Expr], given: Expr | None) -> Value:
        """Mutual independence: every combination has the product of its parts' probabilities."""
        Budget().foresee(10 * len(events) << min(len(events), 64))
        joint = self.joint(events, given)
        if not joint:
            return UNDEFINED
        whole = total(joint.values())
        margins = [
            {
                holds: divide(total(w for values, w in joint.items() if values[i] == holds), whole)
                for holds in {values[i] for values in joint}
            }
            for i in range(len(events))
        ]
        return all(
            values in joint
            and not compare(
                divide(joint[values], whole),
                arithmetic.product(map(dict.__getitem__, margins, values)),
            )
            for values in product(*margins)
        )


def mean(joint: Joint, position: int) -> Number:
    weighted = total(multiply(values[position], weight) for values, weight in joint.items())
    return divide(weighted, total(joint.values()))


def most_probable(distribution: Distribution) -> Scalar | Tie:
    highest = max(distribution.values(), key=by_size)
    best = tuple(
        state for state, p in distribution.items() if p is highest or not compare(p, highest)
    )
    return best[0] if len(best) == 1 else Tie(best)


def _is_measure(node: Expr) -> bool:
    return type(node) is Measure


def _is_partial(node: Expr) -> bool:
    if type(node) is not Op or node.op not in PARTIAL:
        return False
    divisor = node.args[-1]
    return node.op != "/" or bool(leaves(divisor)) or evaluate(divisor) in (0, UNDEFINED)


def may_be_undefined(exprs: Sequence[Expr]) -> bool:
    return _contains(exprs, _is_partial)


def _contains(exprs: Sequence[Expr], test: Callable[[Expr], bool]) -> bool:
    pending = list(exprs)
    for expr in pending:
        if type(expr) is not Var and type(expr) is not Const:
            if test(expr):
                return True
            pending += children(expr)
    return False
