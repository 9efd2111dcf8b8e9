"""The table of methods, and the search among them for the shortest route."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers.values import UNDEFINED, Scalar, Value
from bayesspec.query.evaluation import evaluate, may_be_undefined
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    condition_of,
    conjuncts,
    equals,
    leaves,
    probability,
    substituted,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import formulas, rules
from bayesspec.solve.chance.steps.dependence import Dependence, as_equality
from bayesspec.solve.chance.steps.givens import is_in_decimals, stated, stated_cell
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.notes import Note
from bayesspec.solve.steps.step import GIVEN, Detail, Rule, Step, derive

T = TypeVar("T")
Conditions = Sequence[Expr]
# Effort is counted in numbers to read. These are those of a step as such, and of a reference back.
STEP, _RECALL = 2.0, 0.5
# What a measure not yet found is likely to take, and the work that a method may ask of the solver.
_GUESS, _ALLOWANCE = 6, 60_000
# Beyond that, all the methods together may ask so many times the work of the question itself.
_RESERVE = 6
# The search looks for a route within each of these in turn; the last is about two pages.
_LIMITS = (14, 32, 64, 128, 420)
_MOST_CASES = 1000
# The effort of a plan that no book would choose. It is taken only if an author asks for it.
UNUSUAL = _LIMITS[-1]
_DETOUR = 12.0


class StepPlan(NamedTuple):
    """A way to a measure: a formula whose leaves are other measures, yet to be found.

    `effort` is what it takes beyond reading the formula. The steps that it `needs` come first,
    though the formula does not name them. A leaf is found `using` the plan given here, if there
    is one. Unless it is `lettered`, the formula is shown only with its numbers put in.
    """

    rule: Rule
    formula: Expr | None
    notes: tuple[Note, ...] = ()
    detail: Detail | None = None
    effort: float = 0
    needs: tuple[Expr, ...] = ()
    using: tuple[tuple[Expr, "StepPlan"], ...] = ()
    lettered: bool = True

    def own_effort(self) -> float:
        return STEP + formulas.length(self.formula) + self.effort

    def parts(self) -> list[Measure]:
        """The measures that it calls for, in the order in which they are told."""
        parts = [*self.needs, *(leaves(self.formula) if self.formula else ())]
        return [part for part in dict.fromkeys(parts) if type(part) is Measure]


# It takes what a measure is of and its conditions, and yields a plan for each way that applies.
Planning = Callable[["ChanceDeriver", Expr, Conditions], Iterable[StepPlan]]


class Method(NamedTuple):
    least: float
    name: str
    plans: Planning


METHODS: dict[str, list[Method]] = {}


def method(kind: str, least: float) -> Callable[[Planning], Planning]:
    """Enter a method for a kind of measure. It is not tried once a route of `least` is known."""

    def enter(plans: Planning) -> Planning:
        METHODS.setdefault(kind, []).append(Method(least, plans.__name__, plans))
        METHODS[kind].sort(key=lambda each: each[:2])
        return plans

    return enter


def _key(measure: Measure) -> object:
    """The order of the events in an “and” makes no difference."""
    about = frozenset(conjuncts(measure.args[0])) if measure.kind in ("P", "ways") else measure.args
    return measure.kind, about, frozenset(conjuncts(measure.given))


class ChanceDeriver(Deriver):
    """Finds the route of least effort, by branch and bound.

    It looks into at most `patience` measures, and then as many again for any route at all.
    """

    model: ChanceModel

    def __init__(self, model: ChanceModel, query: Expr, patience: int) -> None:
        super().__init__(model)
        self.query, self.graph = query, Dependence(model)
        self._patience = self._left = patience
        self._is_hasty, self._reserve = False, 0.0
        self._carried_out: dict[object, Step] = {}
        self._not_given: set[object] = set()
        self._best: dict[object, Step] = {}
        self._failed_within: dict[object, float] = {}
        self._open: set[object] = set()
        self._plans: dict[tuple[object, str], list[StepPlan]] = {}
        # For each step, the effort of it and of each step behind it.
        self._efforts: dict[Step, dict[Step, float]] = {}
        self.settled: list[Step] = []

    def recall(self, earlier: Sequence[Step]) -> None:
        for step in earlier:
            if type(step.subject) is Measure and step.rule != GIVEN:
                self.settle(step)

    def settle(self, step: Step) -> None:
        """Take a step as already shown, so that a route through it is short."""
        assert type(step.subject) is Measure
        if self.is_settled(step.subject):
            return
        self._best[_key(step.subject)] = step
        self._efforts[step] = {step: _RECALL}
        self._failed_within.clear()
        self.settled.append(step)

    def is_settled(self, measure: Measure) -> bool:
        step = self._best.get(_key(measure))
        return step is not None and self._efforts[step] == {step: _RECALL}

    def answer(self, query: Expr) -> Value:
        """What the question itself costs the solver says how much a method may ask of it."""
        if query == self.query and query not in self.answers:
            meter = Budget(whole := 4 * limits.WORK)
            meter.attempt(partial(super().answer, query))
            self._reserve = _RESERVE * (whole - meter.left)
        return super().answer(query)

    def search(self, measure: Measure, within: float = _LIMITS[-1]) -> Step | None:
        return self._deepening(partial(self._find, measure), within)

    def best_of(
        self, measure: Measure, plans: Iterable[StepPlan], within: float = _LIMITS[-1]
    ) -> Step | None:
        """The shortest route that begins with one of these plans."""
        chosen = [plan._replace(effort=0) if plan.effort == UNUSUAL else plan for plan in plans]
        self._open.add(key := _key(measure))
        try:
            return self._deepening(partial(self._shortest, measure, chosen), within)
        finally:
            self._open.discard(key)

    def _deepening(self, attempt: Callable[[float], Step | None], within: float) -> Step | None:
        """Short routes are sought first. When patience runs out, any route will do."""
        if within < _LIMITS[-1]:
            return attempt(within)
        self._is_hasty, self._left = False, self._patience
        for limit in _LIMITS[:-1]:
            if step := attempt(limit):
                return step
        self._is_hasty, self._left = True, self._patience
        if not (step := attempt(within)):
            self._patience //= 4  # the rest of the question is likely to be as hard
        return step

    def plans(self, measure: Measure, each: Method) -> list[StepPlan]:
        """A method has none if it asks too much of the solver."""
        if (key := (_key(measure), each.name)) not in self._plans:
            about = measure.args[0] if len(measure.args) == 1 else Op("*", measure.args)
            plans = each.plans(self, about, conjuncts(measure.given))
            self._plans[key] = self._affordably(partial(list, plans)) or []
        return self._plans[key]

    def _affordably(self, job: Callable[[], T]) -> T | None:
        budget = Budget(whole := 2 * (_ALLOWANCE + self._reserve))
        result = budget.attempt(job)
        self._reserve -= min(self._reserve, max(0, whole - budget.left - _ALLOWANCE))
        return result

    def has_value(self, measure: Measure) -> bool:
        if may_be_undefined(children(measure)):
            return self._affordably(partial(self.answer, measure)) not in (None, UNDEFINED)
        return not measure.given or bool(
            self._affordably(partial(self.is_possible, [measure.given]))
        )

    def _at_hand(self, measure: Measure) -> Step | None:
        key = _key(measure)
        if key not in self._best and key not in self._not_given:
            if step := self.given(measure):
                self._best[key], self._efforts[step] = step, {}
            else:
                self._not_given.add(key)
        return self._best.get(key)

    def _find(self, measure: Measure, limit: float) -> Step | None:
        key = _key(measure)
        if found := self._at_hand(measure):
            return found
        if key in self._open or limit <= self._failed_within.get(key, STEP):
            return None
        self._left -= key not in self._failed_within
        if self._left < 0 or not self.has_value(measure):
            return None
        self._failed_within[key] = limit
        self._open.add(key)
        # Plans that call for nothing more come first, as they narrow the search for the others.
        later: list[StepPlan] = []
        for each in METHODS.get(measure.kind, ()):
            for plan in self.plans(measure, each) if each.least < limit else ():
                if self._pending(plan):
                    later.append(plan)
                elif step := self._carry_out(measure, plan, limit):
                    found, limit = step, self._effort([step])
        if not (found and self._is_hasty):
            found = self._shortest(measure, later, limit) or found
        self._open.discard(key)
        if found:
            self._best[key] = found
        return found

    def _pending(self, plan: StepPlan) -> int:
        return sum(not self._at_hand(part) for part in plan.parts())

    def _shortest(self, measure: Measure, plans: Iterable[StepPlan], limit: float) -> Step | None:
        found = None
        for plan in sorted(plans, key=lambda p: p.own_effort() + _GUESS * self._pending(p)):
            if step := self._carry_out(measure, plan, limit):
                found, limit = step, self._effort([step])
                if self._is_hasty:
                    break
        return found

    def _carry_out(self, measure: Measure, plan: StepPlan, limit: float) -> Step | None:
        """The plan as a step, if all that it calls for can be found within the limit."""
        if (own := plan.own_effort()) >= limit:
            return None
        # Two plans that call for one probability by one formula must share its step.
        same = (_key(measure), plan.rule, plan.formula, plan.notes)
        if step := self._carried_out.get(same):
            return step if self._effort([step]) < limit else None
        wanted = plan.parts()
        found = {part: self._at_hand(part) for part in wanted}
        chosen = {part: sub for part, sub in plan.using if not self.is_settled(part)}  # type: ignore[arg-type]
        pending = [part for part in wanted if part in chosen or not found[part]]
        inputs = {part: step for part, step in found.items() if step and part not in chosen}
        for done, part in enumerate(pending, start=1):
            room = limit - own - self._effort(inputs.values()) - STEP * (len(pending) - done)
            if part in chosen:
                # What it shares with the other parts is not paid for twice.
                step = self._carry_out(part, chosen[part], limit - own)
            else:
                step = self._find(part, room)
            if not step:
                return None
            inputs[part] = step
        if own + self._effort(inputs.values()) >= limit:
            return None
        steps = tuple(inputs[part] for part in wanted)
        if plan.formula is None:
            decimal = self.works_in_decimals(all_of(children(measure)))
            step = Step(plan.rule, measure, self.answer(measure), None, steps, decimal=decimal)
        else:
            spelled = {part: step.subject for part, step in inputs.items()}
            step = derive(plan.rule, measure, substituted(plan.formula, spelled), steps)
        step = replace(step, detail=plan.detail, notes=plan.notes, lettered=plan.lettered)
        if plan.rule == rules.PROPORTION and not plan.notes and measure != self.query:
            # So many out of so many is as good as given.
            written = "/".join(str(evaluate(side)) for side in children(plan.formula or measure))
            step = Step(GIVEN, measure, step.value, written=written)
        if plan.rule == rules.RESTATED and self._says_it_all(inner := steps[0]):
            step = replace(inner, subject=measure, notes=(*plan.notes, *inner.notes))
        self._efforts[step] = {step: own} | self._behind(steps)
        if measure.kind == "P" and plan.formula is not None and plan.rule != rules.BAYES:
            self._carried_out[same] = step
        return step

    def _says_it_all(self, step: Step) -> bool:
        """Whether its formula shows what it is about, so that it can stand for a restatement."""
        assert type(step.subject) is Measure
        has_letters = step.formula is not None and step.lettered and bool(leaves(step.formula))
        is_in_words = any(n.key in ("methods.choices", "methods.trials") for n in step.notes)
        is_law = step.rule in (rules.BINOMIAL, rules.HYPERGEOMETRIC) and is_in_words
        return (has_letters or is_law) and not self.is_settled(step.subject)

    def _behind(self, steps: Iterable[Step]) -> dict[Step, float]:
        return {each: effort for step in steps for each, effort in self._efforts[step].items()}

    def _effort(self, steps: Iterable[Step]) -> float:
        return sum(self._behind(steps).values())

    def given(self, measure: Measure) -> Step | None:
        """A probability that the spec states. If it is the question, its division is shown."""
        if measure.kind != "P":
            return None
        (var, state), conditions = as_equality(measure.args[0]), conjuncts(measure.given)
        if type(var) is not Var or var.field:
            return None if conditions else stated_cell(self.model, measure)
        variable, row = self.model.variables[var.name], self.row(var, conditions)
        if not row or len(conditions) != len(variable.parents):
            return None
        is_asked = measure == self.query
        if (var.copy > 1 and not variable.replace) or (is_asked and not self.has_value(measure)):
            return None
        return stated(measure, variable, row, state, spelled_out=is_asked)

    def row(self, var: Var, conditions: Conditions) -> ProbabilityRow | None:
        """The variable's row, if the conditions fix all its parents. A joint table has none."""
        known = dict(map(as_equality, conditions))
        parents = self.graph.table_parents(var)
        if self.model.variables[var.name].joint or not all(p in known for p in parents):
            return None
        return self.model.variables[var.name].rows.get(tuple(known[p] for p in parents))

    def under(self, kind: str, about: Expr, conditions: Conditions) -> Measure:
        """A measure under those of the conditions that bear on it."""
        relevant = self.graph.relevant(about, conditions)
        return Measure(kind, (about,), condition_of(relevant))

    def chance(self, event: Expr, conditions: Conditions) -> Measure:
        return self.under("P", event, conditions)

    def detour(self, event: Expr, conditions: Conditions) -> float:
        """A book deals with evidence first, and only then takes an event apart."""
        is_cause = (self.graph.is_upstream(as_equality(c)[0], event) for c in conditions)
        return 0 if all(is_cause) else _DETOUR

    def chance_as_number(self, event: Expr, conditions: Conditions) -> tuple[Const, Measure]:
        """A probability for a formula in figures, with the measure that the plan then needs."""
        measure = self.chance(event, conditions)
        step = self.given(measure)
        if step:
            return Const(step.value, step.written), measure  # type: ignore[arg-type]
        return formulas.number(self.answer(measure), self.works_in_decimals(event)), measure

    def works_in_decimals(self, expr: Expr) -> bool:
        variables = (self.model.variables[name] for name in self.graph.variables([expr]))
        return any(map(is_in_decimals, variables))

    def is_possible(self, events: Conditions) -> bool:
        return self.answer(probability(all_of(events))) != 0

    def values(self, quantity: Expr, conditions: Conditions) -> list[Scalar]:
        """The values that are possible under the conditions, in order."""
        if not conditions:
            return self.model.support(quantity)
        joint = self.model.joint([quantity], all_of(conditions))
        return self.model.ordered(quantity, [value for (value,) in joint])

    def cases_of(self, quantities: Sequence[Expr], context: Conditions) -> list[list[Expr]]:
        """The combinations of values that are possible, as events."""
        joint = self.model.joint(quantities, condition_of(context))
        if len(joint) > _MOST_CASES:
            return []
        supports = [self.model.support(quantity) for quantity in quantities]
        order = sorted(joint, key=lambda values: list(map(list.index, supports, values)))
        return [list(map(equals, quantities, values)) for values in order]

    def are_separate(self, quantities: tuple[Expr, ...], known: list[Expr]) -> bool:
        return len(self.graph.independent_parts(quantities, known)) == len(quantities)

    def is_named(self, expr: Expr) -> bool:
        names = self.model.binder.names
        return any(names.definition(word).expr == expr for word in names.definitions)
