"""The deriver that takes the shortest route, or the author's, and falls back on a table."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction

from bayesspec.query.evaluation import evaluate
from bayesspec.query.measures import ALL_MEASURES, Definition
from bayesspec.query.tree import (
    TRUE,
    Expr,
    Measure,
    Op,
    all_of,
    children,
    conjuncts,
    leaves,
    rewrite,
    square_root_of,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import exhibits, meaning, rules, tables
from bayesspec.solve.chance.steps.arranging import order, totals
from bayesspec.solve.chance.steps.counting import choosing, listing, orders, sieve, stages
from bayesspec.solve.chance.steps.deriver import METHODS, ChanceDeriver, StepPlan
from bayesspec.solve.chance.steps.events import (
    cases,
    connectives,
    draws,
    networks,
    partitions,
    restating,
    trials,
)
from bayesspec.solve.chance.steps.quantities import means, modes, spreads, tabulating
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import DistributionTable, NoRoute
from bayesspec.solve.steps.notes import Note, note
from bayesspec.solve.steps.step import GIVEN, TABULATED, Step, Working, derive, in_order

# Past these, no working fits a page.
_MOST_TABLES, _MOST_PARTS = 9, 400
_LARGEST_DENOMINATOR = 10**7
PATIENCE = 120
Chooser = Callable[[ChanceDeriver, Measure], Iterable[StepPlan]]
# Importing these enters their methods in the table.
METHOD_MODULES = (
    *(cases, connectives, draws, networks, partitions, restating, trials),
    *(choosing, listing, orders, sieve, stages),
    *(order, totals),
    *(means, modes, spreads, tabulating),
)


class TextbookDeriver(ChanceDeriver):
    def working(self, query: Expr) -> Working:
        result = _over_one_denominator(self.step(query))
        return Working(result, exhibits.choose(self, result))

    def measure(self, measure: Measure) -> Step:
        if measure.given and not self.is_possible([measure.given]):
            return self.impossible(measure)
        is_worth_it = measure.kind in METHODS and self._is_small(measure)
        if step := self.search(measure) if is_worth_it else self.given(measure):
            for each in in_order(step):
                if type(each.subject) is Measure and each.rule != GIVEN:
                    self.settle(each)
            return step if step.subject == measure else _respelled(step, measure)
        if measure.kind == "ways" and self.has_value(measure):
            said = note("counting.by-computation")
            return Step(rules.COUNTING, measure, self.answer(measure), notes=(said,))
        if measure.kind in ("E", "dist", "argmax") and self.has_value(measure):
            return self._from_computed_table(measure)
        return super().measure(measure)

    def _is_small(self, measure: Measure) -> bool:
        variables = (self.model.variables[n] for n in self.graph.variables(children(measure)))
        is_short = sum(1 for _ in walk(rewrite(measure, _as_one_part))) <= _MOST_PARTS
        return is_short and sum(bool(variable.parents) for variable in variables) <= _MOST_TABLES

    def probability(self, measure: Measure) -> Step:
        """No method applies, so the entries of the solver's table are added up."""
        model, event, given = self.model, measure.args[0], measure.given
        if not leaves(event) or not self.has_value(measure):
            return self.computed(measure)
        table = tables.distribution_table(model, event, given) or tables.joint(model, event, given)
        table = table or tables.either_way(model, event, given)
        decimal = self.works_in_decimals(all_of(children(measure)))
        table = table and replace(table, decimal=decimal)
        step = Step(rules.FROM_TABLE, measure, self.answer(measure), detail=table, decimal=decimal)
        return replace(step, notes=(self._how_computed(measure),))

    def _from_computed_table(self, measure: Measure) -> Step:
        """The measure from the solver's table, as the search has found no way to its entries."""
        kind, (about,), given = measure
        quantity = (kind == "E" and square_root_of(about)) or about
        distribution, chances = tabulating.chances_of(self, quantity, conjuncts(given))
        decimal = self.works_in_decimals(all_of(children(measure)))
        step = None
        if chances:
            for chance, p in zip(chances, distribution.values(), strict=True):
                self.settle(Step(TABULATED, chance, p, decimal=decimal))
            plans = {"E": means.by_table, "argmax": modes.by_comparing}.get(
                kind, tabulating.tabulations
            )
            step = self.best_of(measure, plans(self, about, conjuncts(given)), math.inf)
        if not step:
            return replace(super().measure(measure), notes=(self._how_computed(measure),))
        table = DistributionTable(quantity, given, distribution, decimal=decimal)
        return replace(step, detail=step.detail or table, notes=(self._how_computed(measure),))

    def _how_computed(self, measure: Measure) -> Note:
        names = self.graph.variables(children(measure))
        if len(names) > 2 and any(self.model.variables[name].parents for name in names):
            return note("methods.by-elimination")
        is_sum = [meaning.is_op(leaf, "sum") for leaf in leaves(measure.args[0])] == [True]
        if (
            is_sum
            and len(names) == 1
            and self.model.variables[names[0]].replace
            and not measure.given
        ):
            return note("methods.by-running-total")
        return note("methods.by-computation")


def _respelled(step: Step, measure: Measure) -> Step:
    """The same measure, with its events in another order."""
    if step.rule.silent or measure.kind in ("dist", "argmax"):
        return replace(step, subject=measure)
    return derive(rules.RESTATED, measure, step.subject, [step])


def _as_one_part(node: Expr) -> Expr | None:
    return TRUE if meaning.is_op(node, "matches") else None


def _over_one_denominator(step: Step) -> Step:
    """Two fractions that are divided or compared keep the denominator that they share."""
    sides = step.inputs
    if step.rule not in (rules.CONDITIONAL, general.COMPARISON) or len(sides) != 2:
        return step
    values = [side.value for side in sides if isinstance(side.value, Fraction) and not side.decimal]
    if len(values) < 2 or any(side.written for side in sides):
        return step
    wholes = {
        side.formula.args[1]
        for side in sides
        if type(side.formula) is Op and side.formula.op == "/"
    }
    whole = max(value.denominator for value in values)
    if (
        len(wholes) == 1
        and not leaves(counted := wholes.pop())
        and type(size := evaluate(counted)) is int
    ):
        whole = max(whole, size)
    if whole > _LARGEST_DENOMINATOR or any(whole % value.denominator for value in values):
        return step
    inputs = tuple(
        side
        if value.denominator == whole or side in in_order(other)
        else replace(side, written=f"{value * whole}/{whole}")
        for side, other, value in zip(sides, sides[::-1], values, strict=True)
    )
    return replace(step, inputs=inputs)


class DirectedDeriver(TextbookDeriver):
    """Takes one of the author's `chosen` plans: for the question, or else for the parts of it."""

    def __init__(self, model: ChanceModel, query: Expr, chosen: Chooser) -> None:
        super().__init__(model, query, PATIENCE)
        self.chosen = chosen

    def working(self, query: Expr) -> Working:
        asked = [leaf for leaf in leaves(query) if type(leaf) is Measure]
        directed = [step for measure in asked for step in self._directed(measure)]
        for step in directed:
            self.settle(step)
        working = super().working(query)
        if set(directed).isdisjoint(in_order(working.result)):
            raise NoRoute
        return working

    def _directed(self, measure: Measure, depth: int = 2) -> list[Step]:
        if not self._is_small(measure) or not self.has_value(measure):
            return []
        if step := self.best_of(measure, self.chosen(self, measure)):
            return [step]
        parts = _parts(self, measure) if depth else []
        return [step for part in parts for step in self._directed(part, depth - 1)]


def _parts(deriver: ChanceDeriver, measure: Measure) -> list[Measure]:
    """The measures from which its definition finds it."""
    kind, (about, *_), given = measure
    definition, known = ALL_MEASURES[kind].meaning, conjuncts(given)
    if isinstance(definition, Definition):
        formulas = [definition.formula(measure)]
    elif kind == "P":
        formulas = [p.formula for p in partitions.by_definition(deriver, about, known) if p.formula]
    else:
        _, chances = tabulating.chances_of(deriver, square_root_of(about) or about, known)
        return chances if kind in METHODS and len(chances) <= 8 else []
    return [leaf for formula in formulas for leaf in leaves(formula) if type(leaf) is Measure]
