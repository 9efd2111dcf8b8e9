"""Which rule applies to a probability: the first, in the order that a teacher tries them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import (
    Expr,
    Measure,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import (
    connectives,
    counting,
    exhibits,
    moments,
    outcomes,
    partitions,
    tables,
    tallies,
)
from bayesspec.solve.chance.steps.dependence import Dependence, as_equality
from bayesspec.solve.chance.steps.givens import stated
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Step, Working

_MOST_STEPS = 22
# A sum whose terms are all given needs no working, so its middle can be left out.
_MOST_GIVEN_CASES = 1000
_MOST_VARIABLES = 9
Conditions = Sequence[Expr]
_RULES = (
    connectives.by_connective,
    partitions.by_total_probability,
    counting.by_formula,
    tallies.by_kinds,
    tallies.by_combinations,
    partitions.by_cases,
)


class TooLong(Exception):
    """The working would not fit a page."""


class ChanceDeriver(Deriver):
    model: ChanceModel
    graph: Dependence

    def __init__(self, model: ChanceModel, depth: int) -> None:
        super().__init__(model)
        self._depth_left, self._steps_left = depth, _MOST_STEPS if depth else math.inf
        self._open: list[Measure] = []

    def working(self, query: Expr) -> Working:
        self.graph, self._query = Dependence(self.model, query), query
        working = super().working(query)
        return Working(working.result, exhibits.choose(self, working.result))

    def has_found(self, measure: Measure) -> bool:
        return measure in self._steps

    def keep(self, step: Step) -> None:
        """Use this step for its subject, rather than the first rule that applies."""
        self._steps[step.subject] = step

    def aside(self, measure: Measure) -> Step:
        """A probability for a table or a figure: it is looked up or computed, but not derived."""
        return self._steps.get(measure) or self.given(measure, False) or self.computed(measure)

    def probability(self, measure: Measure) -> Step:
        if direct := self.given(measure, is_asked=measure == self._query):
            return direct
        if measure.given and self.model.answer(probability(measure.given)) == 0:
            return self.impossible(measure)
        if measure in self._open or len(self._open) >= self._depth_left:
            return self._computed(measure)
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TooLong
        self._open.append(measure)
        try:
            return self._by_rule(measure) or self._computed(measure)
        finally:
            self._open.pop()

    def _by_rule(self, measure: Measure) -> Step | None:
        event, conditions = measure.args[0], conjuncts(measure.given)
        if not leaves(event) or self.model.answer(measure) is UNDEFINED:
            return None
        if len(self.graph.variables([event, *conditions])) > _MOST_VARIABLES:
            return self._definition(measure, event, conditions, []) if conditions else None
        relevant = self.graph.relevant(event, conditions)
        if len(relevant) < len(conditions):
            return self.by("chance.irrelevant", measure, probability(event, relevant))
        if step := outcomes.by_listing(self, measure) or counting.by_what_is_left(self, measure):
            return step
        if step := counting.by_share(self, measure) or partitions.by_like_rows(self, measure):
            return step
        context = [c for c in conditions if self.graph.is_upstream(as_equality(c)[0], event)]
        if len(context) < len(conditions):
            evidence = [c for c in conditions if c not in context]
            return partitions.by_bayes(self, measure, event, evidence, context) or self._definition(
                measure, event, evidence, context
            )
        return next(filter(None, (rule(self, measure, event, context) for rule in _RULES)), None)

    def row(self, var: Var, conditions: Conditions) -> ProbabilityRow | None:
        """The variable's row, if the conditions fix all its parents."""
        known = dict(map(as_equality, conditions))
        parents = self.graph.table_parents(var)
        if not all(parent in known for parent in parents):
            return None
        return self.model.variables[var.name].rows.get(tuple(known[p] for p in parents))

    def given(self, measure: Measure, is_asked: bool) -> Step | None:
        var, state = as_equality(measure.args[0])
        conditions = conjuncts(measure.given)
        if type(var) is not Var or var.field or not (row := self.row(var, conditions)):
            return None
        variable = self.model.variables[var.name]
        if len(conditions) != len(variable.parents) or (var.copy > 1 and not variable.replace):
            return None
        if is_asked and conditions and self.model.answer(measure) is UNDEFINED:
            return None
        return stated(measure, variable, row, state, spelled_out=is_asked)

    def reduced(self, event: Expr, conditions: Conditions) -> Measure:
        return probability(event, self.graph.relevant(event, conditions))

    def cases_of(self, quantities: Sequence[Expr], context: Conditions) -> list[list[Expr]]:
        """The combinations of values that are possible, as events."""
        joint = self.model.joint(quantities, all_of(context) if context else None)
        supports = [self.model.support(quantity) for quantity in quantities]
        if len(joint) > _MOST_GIVEN_CASES:
            return []
        order = sorted(joint, key=lambda values: list(map(list.index, supports, values)))
        return [list(map(equals, quantities, values)) for values in order]

    def _definition(
        self, measure: Measure, event: Expr, evidence: list[Expr], context: Conditions
    ) -> Step:
        condition = measure.given if measure.given and not context else all_of(evidence)
        both = probability(all_of([event, condition]), context)
        if self.step(both).rule == "general.computed":
            # Then the distribution under the condition says more than a ratio of two totals.
            spread = tables.spread(self.model, event, measure.given)
            if spread and len(spread.distribution) > 2:
                return self.computed(measure, spread)
        ratio = op("/", both, probability(condition, context))
        return self.by("chance.conditional", measure, ratio)

    def _computed(self, measure: Measure) -> Step:
        model, event, given = self.model, measure.args[0], measure.given
        table = tables.spread(model, event, given) or tables.joint(model, event, given)
        table = table or tables.either_way(model, event, given)
        names = self.graph.variables([event, *conjuncts(given)])
        if len(names) > 2 and any(model.variables[name].parents for name in names):
            value = model.answer(measure)
            table = table and replace(table, decimal=True)
            return Step("chance.elimination", measure, value, detail=table, decimal=True)
        if tallies.is_running_total(self, measure):
            return Step("chance.running-total", measure, model.answer(measure), detail=table)
        return self.computed(measure, table)

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        conditions = conjuncts(given)
        if type(quantity) is not Var or quantity.field or not self.row(quantity, conditions):
            return False
        return len(conditions) == len(self.model.variables[quantity.name].parents)

    def example(self, measure: Measure) -> Step | None:
        step = self.step(measure)
        return step if step.formula is not None else None

    def mean(self, measure: Measure) -> Step:
        return moments.mean(self, measure) or super().mean(measure)

    def variance(self, measure: Measure) -> Step:
        return moments.variance(self, measure) or super().variance(measure)
