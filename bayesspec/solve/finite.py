"""Models with finitely many outcomes, answered from a table of weights."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers import arithmetic
from bayesspec.numbers.arithmetic import by_size, compare, divide, multiply, total
from bayesspec.numbers.spelling import joint_value
from bayesspec.numbers.values import (
    UNDEFINED,
    Distribution,
    Infinite,
    Number,
    Scalar,
    Value,
    is_extended,
    is_number,
)
from bayesspec.query.evaluation import apply, may_be_undefined
from bayesspec.query.measures import most_probable
from bayesspec.query.tree import Expr, Measure, Var, conjuncts, operands
from bayesspec.solve.model import Model

# Each combination of values that can occur, with a weight in proportion to its probability.
Joint = Mapping[tuple[Any, ...], Number]


class FiniteModel(Model):
    """A subclass gives `weights`, and overrides what it can do faster."""

    @abstractmethod
    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        """The joint distribution of the quantities where all the conditions hold.

        It is empty if they cannot. No condition is an `and`, or can be undefined.
        """

    def joint(self, quantities: Sequence[Expr], given: Expr | None) -> Joint:
        """The joint weights under any condition; empty also if something in them is undefined."""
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

    def joint_of(self, quantity: Expr, given: Expr | None) -> Joint:
        """The weights of one quantity, which may be several taken jointly."""
        joint = self.joint(parts := operands(quantity, "joint"), given)
        return joint if len(parts) == 1 else {(joint_value(*v),): w for v, w in joint.items()}

    def probability(self, event: Expr, given: Expr | None) -> Value:
        joint = self.joint([event], given)
        return divide(joint.get((True,), 0), total(joint.values())) if joint else UNDEFINED

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        joint = self.joint([quantity], given)
        if unbounded := [value for (value,) in joint if type(value) is Infinite]:
            return apply("+", unbounded)
        weighted = total(multiply(value, weight) for (value,), weight in joint.items())
        return divide(weighted, total(joint.values())) if joint else UNDEFINED

    def distribution(self, quantity: Expr, given: Expr | None) -> Value:
        return self.normalized(quantity, self.joint_of(quantity, given)) or UNDEFINED

    def measure(self, measure: Measure) -> Value:
        """Two measures have a fast path: neither needs the weights to be made fractions."""
        kind, args, given = measure
        if kind == "argmax":
            weights = self.by_value(args[0], self.joint_of(args[0], given))
            return most_probable(weights) if weights else UNDEFINED
        return self._factorizes(args, given) if kind == "independent" else super().measure(measure)

    def normalized(self, quantity: Expr, joint: Joint) -> Distribution:
        whole = total(joint.values())
        Budget().foresee(len(joint) * arithmetic.cost_of_reducing(whole))
        return {value: divide(w, whole) for value, w in self.by_value(quantity, joint).items()}

    def by_value(self, quantity: Expr, joint: Joint) -> Distribution:
        values = self.ordered(quantity, [value for (value,) in joint])
        return {value: joint[value,] for value in values}

    def ordered(self, quantity: Expr, values: list[Any]) -> list[Scalar]:
        """Numbers by size, true before false, and states as they were declared."""
        if all(map(is_number, values)):
            return sorted(values)
        if all(map(is_extended, values)):
            return sorted(values, key=by_size)
        if len(parts := operands(quantity, "joint")) > 1:
            columns = (list({value.parts[i] for value in values}) for i in range(len(parts)))
            ranks = [
                {x: n for n, x in enumerate(each)} for each in map(self.ordered, parts, columns)
            ]
            return sorted(values, key=lambda value: list(map(dict.__getitem__, ranks, value.parts)))
        if type(quantity) is Var:
            variable = self.scope.find(".".join(filter(None, [quantity.name, quantity.field])))
            if variable and variable.sort == "label":
                present = set(values)
                return [state for state in variable.states if state in present]
        if all(isinstance(value, bool | tuple) for value in values):
            return sorted(values, reverse=True)
        return sorted(values, key=str)

    def _factorizes(self, events: Sequence[Expr], given: Expr | None) -> Value:
        """Whether each cell of the joint table is the product of its margins."""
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
