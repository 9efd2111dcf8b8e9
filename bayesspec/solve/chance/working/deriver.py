"""Which rule applies to a probability: the first, in the order that a teacher tries them."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations

from bayesspec.query.operators import COMPARISONS
from bayesspec.query.tree import (
    Const,
    Each,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    negation,
    op,
    operands,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.working import counting, exhibits, moments, outcomes, tables
from bayesspec.solve.chance.working.dependence import Dependence, reading
from bayesspec.solve.chance.working.givens import stated
from bayesspec.solve.derivation import Deriver
from bayesspec.solve.steps import Step, Working
from bayesspec.spec.rows import Row
from bayesspec.values import UNDEFINED

_MOST_STEPS = 22
_MOST_CASES = 8
# A sum whose terms are all given needs no working, so its middle can be left out.
_MOST_GIVEN_CASES = 1000
_MOST_VARIABLES = 9
ONE = Const(1)
Conditions = Sequence[Expr]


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

    def aside(self, measure: Measure) -> Step:
        """A probability for a table or a figure: it is looked up or computed, but not derived."""
        return self._steps.get(measure) or self._given(measure, False) or self.computed(measure)

    def probability(self, measure: Measure) -> Step:
        if direct := self._given(measure, is_asked=measure == self._query):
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
        context = [c for c in conditions if self.graph.is_upstream(reading(c)[0], event)]
        if len(context) < len(conditions):
            evidence = [c for c in conditions if c not in context]
            return self._bayes(measure, event, evidence, context) or self._definition(
                measure, event, evidence, context
            )
        rules: list[Callable[[Measure, Expr, Conditions], Step | None]] = [
            self._connective,
            self._total_probability,
            lambda *args: counting.by_formula(self, *args),
            self._cases,
        ]
        return next(filter(None, (rule(measure, event, context) for rule in rules)), None)

    def row(self, var: Var, conditions: Conditions) -> Row | None:
        """The variable's row, if the conditions fix all its parents."""
        known = dict(map(reading, conditions))
        parents = self.graph.table_parents(var)
        if not all(parent in known for parent in parents):
            return None
        return self.model.variables[var.name].rows.get(tuple(known[p] for p in parents))

    def _given(self, measure: Measure, is_asked: bool) -> Step | None:
        var, state = reading(measure.args[0])
        conditions = conjuncts(measure.given)
        if type(var) is not Var or var.field or not (row := self.row(var, conditions)):
            return None
        variable = self.model.variables[var.name]
        if len(conditions) != len(variable.parents) or (var.copy > 1 and not variable.replace):
            return None
        if is_asked and conditions and self.model.answer(measure) is UNDEFINED:
            return None
        return stated(measure, variable, row, state, spelled_out=is_asked)

    def _connective(self, measure: Measure, event: Expr, context: Conditions) -> Step | None:
        if type(event) is not Op:
            return None
        if event.op in ("not", "!="):
            opposite = negation(event) if event.op == "not" else Op("=", event.args)
            return self.complement(measure, opposite, context)
        if event.op == "or":
            return self._addition(measure, operands(event, "or"), context)
        if event.op == "and" and len(leaves(event)) > 1:
            return self._multiplication(measure, conjuncts(event), context)
        return None

    def complement(self, measure: Measure, opposite: Expr, context: Conditions) -> Step:
        return self.by("chance.complement", measure, op("-", ONE, probability(opposite, context)))

    def _addition(self, measure: Measure, parts: list[Expr], context: Conditions) -> Step | None:
        def chance(*events: Expr) -> Measure:
            return probability(all_of(events), context)

        if len(self.graph.independent_parts(parts, context)) == len(parts) > 2:
            none = product_of(op("-", ONE, chance(part)) for part in parts)
            return self.by("chance.at-least-one", measure, op("-", ONE, none))
        if len(parts) > _MOST_CASES:
            return None
        pairs = [chance(*pair) for pair in combinations(parts, 2)]
        formula = sum_of(map(chance, parts))
        if all(self.model.answer(pair) == 0 for pair in pairs):
            return self.by("chance.disjoint-sum", measure, formula)
        if len(parts) > 3:
            return None
        for pair in pairs:
            formula = op("-", formula, pair)
        formula = op("+", formula, chance(*parts)) if len(parts) == 3 else formula
        return self.by("chance.addition", measure, formula)

    def _multiplication(
        self, measure: Measure, parts: list[Expr], context: Conditions
    ) -> Step | None:
        separate = self.graph.independent_parts(parts, context)
        if len(separate) > 1:
            factors = [self.reduced(all_of(some), context) for some in separate]
            rule = "chance.independent-given" if context else "chance.independent"
            return self.by(rule, measure, product_of(factors))
        for part in parts:
            others = all_of(other for other in parts if other != part)
            if leaves(others) and self.model.answer(probability(part, [others, *context])) == 1:
                return self.by("chance.implied", measure, probability(others, context))
        parts = sorted(parts, key=self._turn)
        known, factors = list(context), []
        while len(parts) > 1 and self._can_lead(parts[0], parts[1:], known):
            factors.append(self.reduced(parts[0], known))
            known.append(parts.pop(0))
        if not factors:
            return None
        if self.model.answer(probability(all_of(known))) == 0:
            return self.by(
                "chance.contains-impossible",
                measure,
                probability(all_of(known[len(context) :]), context),
            )
        factors.append(self.reduced(all_of(parts), known))
        return self.by("chance.multiplication", measure, product_of(factors))

    def _turn(self, event: Expr) -> tuple[int, int]:
        """Parents before children, and copies in the order drawn."""
        names, quantity = list(self.model.variables), reading(event)[0]
        last = max(map(names.index, self.graph.variables([quantity])), default=0)
        return last, max((leaf.copy for leaf in leaves(event) if type(leaf) is Var), default=0)

    def _can_lead(self, first: Expr, rest: list[Expr], known: Conditions) -> bool:
        quantity = reading(first)[0]
        if any(self.graph.is_upstream(quantity, later) for later in rest):
            return True
        drawn = [leaves(event) for event in (first, rest[0])]
        if not all(len(some) == 1 and type(some[0]) is Var and some[0].copy for some in drawn):
            return False
        var = drawn[0][0]
        return type(var) is Var and var[:2] != drawn[1][0][:2] and bool(self.row(var, known))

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

    def _total_probability(self, measure: Measure, event: Expr, context: Conditions) -> Step | None:
        known = {reading(condition)[0] for condition in context}
        own = [
            v
            for leaf in leaves(event)
            for v in (leaves(leaf.arg) if type(leaf) is Each else [leaf])
        ]
        parents = [p for v in own if type(v) is Var for p in self.graph.table_parents(v)]
        unknown = [
            parent
            for parent in dict.fromkeys(parents)
            if parent not in known and not any(map(self.model.is_each_copy, leaves(parent)))
        ]
        for causes in (unknown, unknown[:1]) if unknown else ():
            if self._are_few(cases := self.cases_of(causes, context), event, context):
                return self.over_cases(measure, event, cases, context)
        return None

    def _are_few(self, cases: list[list[Expr]], event: Expr, context: Conditions) -> bool:
        if len(cases) <= _MOST_CASES:
            return bool(cases)
        term = [probability(all_of(cases[0]), context), probability(event, [*context, *cases[0]])]
        return all(self._given(factor, is_asked=False) for factor in term)

    def over_cases(
        self, measure: Measure, event: Expr, cases: list[list[Expr]], context: Conditions
    ) -> Step:
        terms = [
            op("*", self.reduced(all_of(case), context), self.reduced(event, [*context, *case]))
            for case in cases
        ]
        return self.by(
            "chance.total-probability", measure, sum_of(terms), tuple(map(all_of, cases))
        )

    def _cases(self, measure: Measure, event: Expr, context: Conditions) -> Step | None:
        """An event that can happen in a few ways, each saying what every part of it is."""
        parts = leaves(event)
        if any(type(part) is Each for part in parts):
            parts = _events_within(event)
        if event in parts or reading(event)[0] in parts or len(parts) > _MOST_CASES:
            return None
        if math.prod(len(self.model.support(part)) for part in parts) > 4096:
            return None
        ways = self.cases_of(parts, [*context, event])
        if not 0 < len(ways) <= _MOST_CASES or set(ways[0]) == set(conjuncts(event)):
            return None
        terms = [probability(all_of(way), context) for way in ways]
        return self.by("chance.cases", measure, sum_of(terms))

    def _bayes(
        self, measure: Measure, event: Expr, evidence: list[Expr], context: Conditions
    ) -> Step | None:
        cause = reading(event)[0]
        effect = measure.given if measure.given and not context else all_of(evidence)
        if not self.graph.is_upstream(cause, effect):
            return None
        if self.model.answer(probability(event, context)) == 0:
            return self.by("chance.contains-impossible", measure, probability(event, context))
        below = probability(effect, context)
        cases = self.cases_of([cause], context)
        if below not in self._steps and self._are_few(cases, effect, context):
            self._steps[below] = self.over_cases(below, effect, cases, context)
        above = op("*", self.reduced(event, context), self.reduced(effect, [*context, event]))
        return self.by("chance.bayes", measure, op("/", above, below))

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
        names = self.graph.variables([event, *conjuncts(given)])
        if len(names) > 2 and any(model.variables[name].parents for name in names):
            value = model.answer(measure)
            return Step("chance.elimination", measure, value, detail=table, decimal=True)
        return self.computed(measure, table)

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        conditions = conjuncts(given)
        if type(quantity) is not Var or quantity.field or not self.row(quantity, conditions):
            return False
        return len(conditions) == len(self.model.variables[quantity.name].parents)

    def mean(self, measure: Measure) -> Step:
        return moments.mean(self, measure) or super().mean(measure)

    def variance(self, measure: Measure) -> Step:
        return moments.variance(self, measure) or super().variance(measure)


def _events_within(expr: Expr) -> list[Expr]:
    """The outermost parts that each depend on one thing, such as the events that are counted."""
    if type(expr) is not Op:
        return leaves(expr)
    if expr.op in COMPARISONS and len(leaves(expr)) == 1:
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in _events_within(arg)))
