"""A network of variables, answered by eliminating those that a query depends on."""

from collections.abc import Sequence
from typing import Any

from bayesspec.numbers.arithmetic import cost_of_reducing, divide, rough_ratio, total
from bayesspec.numbers.values import UNDEFINED, Value, rational
from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.tree import Expr, assignment, conjuncts
from bayesspec.solve.chance.inference import Inference
from bayesspec.solve.chance.network import Network
from bayesspec.solve.finite import Joint

_MOST_WORK_ON_FRACTIONS = 1_000_000


class ChanceModel(Network):
    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        return Inference(self, quantities, conditions).joint()

    def probability(self, event: Expr, given: Expr | None) -> Value:
        if (fixed := assignment(event)) and not fixed[0].copy:
            joint = self.joint(fixed[:1], given)
            return divide(joint.get(fixed[1:], 0), total(joint.values())) if joint else UNDEFINED
        events, conditions = conjuncts(event), conjuncts(given)
        if len(events) == 1 or may_be_undefined(events + conditions):
            return super().probability(event, given)
        # As conditions, the parts cut the tables down; as one quantity they would tie them up.
        evidence = Inference(self, (), conditions).chance_of_evidence()
        if not evidence:
            return UNDEFINED
        return divide(Inference(self, (), events + conditions).chance_of_evidence(), evidence)

    def rounded_distribution(self, quantity: Expr, given: Expr | None) -> Value:
        joint = self.joint_of(quantity, given)
        whole = total(joint.values())
        if len(joint) * cost_of_reducing(whole) < _MOST_WORK_ON_FRACTIONS:
            return self.normalized(quantity, joint) if joint else UNDEFINED
        weights: dict[Any, Any] = self.by_value(quantity, joint)
        return {
            value: rough_ratio(weight, rational(whole).numerator)
            for value, weight in weights.items()
        }
