"""A network of variables, answered by eliminating those that a query depends on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bayesspec.numbers.arithmetic import cost_of_reducing, divide, rough_ratio, total
from bayesspec.numbers.values import UNDEFINED, Scalar, Value
from bayesspec.query.binder import Binder
from bayesspec.query.tree import Aggregate, Expr, Var, assignment, conjuncts, rewrite
from bayesspec.solve.chance.inference import Inference
from bayesspec.solve.chance.layout import FactorLayout
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.model import Joint, Model, may_be_undefined

if TYPE_CHECKING:
    from bayesspec.solve.steps.step import Working

_WORK_ON_AN_OUTLINE = 1_000_000


class ChanceModel(Model):
    kind = "chance"

    def __init__(self, variables: dict[str, Variable], binder: Binder) -> None:
        self.variables = variables
        self.binder = binder
        self.layout = FactorLayout(variables)
        self._supports: dict[Expr, list[Scalar]] = {}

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
        joint = self.joint([quantity], given)
        whole = total(joint.values())
        if len(joint) * cost_of_reducing(whole) < _WORK_ON_AN_OUTLINE:
            return self.distribution(quantity, joint) if joint else UNDEFINED
        weights: dict[Any, Any] = self.by_value(quantity, joint)
        return {value: rough_ratio(weight, int(whole)) for value, weight in weights.items()}

    def explain(self, query: Expr) -> "Working":
        from bayesspec.solve.chance.steps import explain

        return explain(self, query)

    def support(self, quantity: Expr) -> list[Scalar]:
        """The values that a quantity takes with positive probability, in order."""
        if quantity not in self._supports:
            values = [value for (value,) in self.weights([quantity], ())]
            self._supports[quantity] = self.ordered(quantity, values)
        return self._supports[quantity]

    def is_each_copy(self, expr: Expr) -> bool:
        return type(expr) is Var and not expr.copy and self.variables[expr.name].copies > 0

    def at_copy(self, expr: Expr, copy: int) -> Expr:
        """What stands for each copy, made to stand for this one."""

        def pick(node: Expr) -> Expr | None:
            if type(node) is Var and self.is_each_copy(node):
                return node._replace(copy=copy)
            return node if type(node) is Aggregate else None

        return rewrite(expr, pick)
