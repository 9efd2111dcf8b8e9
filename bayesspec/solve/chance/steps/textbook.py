"""The deriver that tries the methods in order."""

import math
from dataclasses import replace

from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Expr, Measure, Var, conjuncts, leaves, probability
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import (
    conditions,
    connectives,
    counting,
    exhibits,
    moments,
    outcomes,
    partitions,
    tables,
    tallies,
)
from bayesspec.solve.chance.steps.deriver import METHODS, ChanceDeriver, Method
from bayesspec.solve.steps.deriver import NoRoute
from bayesspec.solve.steps.step import Rule, Step, Working

_MOST_STEPS = 22
_MOST_VARIABLES = 9
# Importing these enters their methods in the table.
METHOD_MODULES = (conditions, connectives, counting, outcomes, partitions, tallies)


class TextbookDeriver(ChanceDeriver):
    """Takes the first method that applies, to so great a depth."""

    def __init__(self, model: ChanceModel, query: Expr, depth: int) -> None:
        super().__init__(model, query)
        self._depth_left, self._steps_left = depth, _MOST_STEPS if depth else math.inf
        self._open: list[Measure] = []

    def _by_method(self, measure: Measure) -> Step | None:
        event, known = measure.args[0], conjuncts(measure.given)
        if not leaves(event) or self.answer(measure) is UNDEFINED:
            return None
        if len(self.graph.variables([event, *known])) > _MOST_VARIABLES:
            return conditions.by_ratio(self, measure, known, []) if known else None
        steps = (METHODS[rank](self, measure, event, known) for rank in sorted(METHODS))
        return next(filter(None, steps), None)

    def working(self, query: Expr) -> Working:
        working = super().working(query)
        return Working(working.result, exhibits.choose(self, working.result))

    def probability(self, measure: Measure) -> Step:
        if direct := self.given(measure, is_asked=measure == self.query):
            return direct
        if measure.given and self.answer(probability(measure.given)) == 0:
            return self.impossible(measure)
        if measure in self._open or len(self._open) >= self._depth_left:
            return self._computed(measure)
        self._steps_left -= 1
        if self._steps_left < 0:
            raise NoRoute
        self._open.append(measure)
        try:
            return self._by_method(measure) or self._computed(measure)
        finally:
            self._open.pop()

    def _computed(self, measure: Measure) -> Step:
        model, event, given = self.model, measure.args[0], measure.given
        table = tables.distribution_table(model, event, given) or tables.joint(model, event, given)
        table = table or tables.either_way(model, event, given)
        names = self.graph.variables([event, *conjuncts(given)])
        if len(names) > 2 and any(model.variables[name].parents for name in names):
            value = self.answer(measure)
            table = table and replace(table, decimal=True)
            return Step(Rule("chance.elimination"), measure, value, detail=table, decimal=True)
        if tallies.is_running_total(self, measure):
            return Step(Rule("chance.running-total"), measure, self.answer(measure), detail=table)
        return self.computed(measure, table)

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        known = conjuncts(given)
        if type(quantity) is not Var or quantity.field or not self.row(quantity, known):
            return False
        return len(known) == len(self.model.variables[quantity.name].parents)

    def example(self, measure: Measure) -> Step | None:
        step = self.step(measure)
        return step if step.formula is not None else None

    def mean(self, measure: Measure) -> Step:
        return moments.mean(self, measure) or super().mean(measure)

    def variance(self, measure: Measure) -> Step:
        return moments.variance(self, measure) or super().variance(measure)


class DirectedDeriver(TextbookDeriver):
    """Takes the author's method for the question itself."""

    def __init__(self, model: ChanceModel, query: Expr, method: Method) -> None:
        super().__init__(model, query, 8)
        self.method = method

    def working(self, query: Expr) -> Working:
        if type(query) is not Measure or query.kind != "P":
            raise NoRoute
        if not (step := self.method(self, query, query.args[0], conjuncts(query.given))):
            raise NoRoute
        self.keep(step)
        return super().working(query)
