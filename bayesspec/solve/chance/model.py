"""A network of variables, answered by eliminating those that a query depends on."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import (
    cost_of_reducing,
    divide,
    rough_ratio,
    total,
    working_digits,
)
from bayesspec.numbers.values import UNDEFINED, Value, open_sign, rational
from bayesspec.query.evaluation import apply, may_be_undefined
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import (
    Aggregate,
    Expr,
    Measure,
    Op,
    Var,
    assignment,
    conjuncts,
    leaves,
    op,
    walk,
)
from bayesspec.solve.chance.inference import Inference
from bayesspec.solve.chance.network import Network
from bayesspec.solve.finite import Joint

_MOST_WORK_ON_FRACTIONS = 1_000_000
_WORK_OF_A_TERM = 2_000
_MOST_KEPT = 64


class ChanceModel(Network):
    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        """A check, its working and its diagnosis ask the same things, so small answers are kept."""
        # With unknowns, an answer holds only for the values that are being tried.
        if open_sign.get():
            return Inference(self, quantities, conditions).joint()
        key = tuple(quantities), tuple(conditions), working_digits()
        if (kept := self._kept.get(key)) is not None:
            return dict(kept)
        joint = Inference(self, quantities, conditions).joint()
        if len(joint) <= _MOST_KEPT and len(self._kept) < _MOST_KEPT:
            self._kept[key] = dict(joint)
        return joint

    @cached_property
    def _kept(self) -> dict[object, Joint]:
        return {}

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

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        if len(terms := _terms_about_order(self, quantity)) > 1:
            Budget().spend(_WORK_OF_A_TERM * len(terms))
            return apply("+", [self.expectation(term, given) for term in terms])
        return super().expectation(quantity, given)

    def measure(self, measure: Measure) -> Value:
        if measure.kind != "ways":
            return super().measure(measure)
        from bayesspec.solve.chance.ways import ways

        return ways(self.even, measure.args[0])

    @cached_property
    def even(self) -> "ChanceModel":
        """The model in which each variable's outcomes are equally likely."""
        from bayesspec.solve.chance.ways import evenly

        return ChanceModel(evenly(self), self.binder)

    def vet(self, query: Expr) -> None:
        if self._has_unordered:
            from bayesspec.solve.chance.unordered import check_order

            check_order(self, query)

    @cached_property
    def _has_unordered(self) -> bool:
        return any(v.ordered is False for v in self.variables.values())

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


def _terms_about_order(model: Network, total: Expr) -> list[Expr]:
    """A sum's terms, where their means are far easier to find than its whole distribution."""
    if type(total) is Op and total.op in ("count", "+"):
        terms = total.args if sum(any(map(is_by_order, walk(x))) for x in total.args) > 1 else ()
    elif type(total) is Aggregate and total.op in ("count", "sum"):
        shifted = {leaf.stretch for leaf in leaves(total.arg) if type(leaf) is Var and leaf.stretch}
        turns = range(1, total.copies + 1) if len(shifted) > 1 else ()
        terms = tuple([model.at_copy(total.arg, turn) for turn in turns])
    else:
        return []
    return [op("count", term) if total.op == "count" else term for term in terms]
