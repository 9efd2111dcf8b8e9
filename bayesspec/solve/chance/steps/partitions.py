"""Cases: total probability, Bayes' formula, and the ways that an event happens."""

import math

from bayesspec.query.evaluation import compiled
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import (
    Aggregate,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    conjuncts,
    leaves,
    op,
    probability,
    sum_of,
)
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.chance.steps.details import Cases
from bayesspec.solve.chance.steps.givens import entry
from bayesspec.solve.steps.step import Rule, Step, derive

_MOST_CASES = 8


@method(80)
def by_total_probability(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    known = {as_equality(condition)[0] for condition in context}
    own = [
        v
        for leaf in leaves(event)
        for v in (leaves(leaf.arg) if type(leaf) is Aggregate else [leaf])
    ]
    parents = [p for v in own if type(v) is Var for p in deriver.graph.table_parents(v)]
    unknown = [
        parent
        for parent in dict.fromkeys(parents)
        if parent not in known and not any(map(deriver.model.is_each_copy, leaves(parent)))
    ]
    summary = _summary(deriver, event, unknown) if len(unknown) > 1 and not context else []
    for causes in filter(None, (summary, unknown, unknown[:1])):
        if _are_few(deriver, cases := deriver.cases_of(causes, context), event, context):
            return _over_cases(deriver, measure, event, cases, context)
    return None


def _are_few(
    deriver: ChanceDeriver, cases: list[list[Expr]], event: Expr, context: Conditions
) -> bool:
    if len(cases) <= _MOST_CASES:
        return bool(cases)
    term = [probability(all_of(cases[0]), context), probability(event, [*context, *cases[0]])]
    return all(deriver.given(factor, is_asked=False) for factor in term)


def _over_cases(
    deriver: ChanceDeriver,
    measure: Measure,
    event: Expr,
    cases: list[list[Expr]],
    context: Conditions,
) -> Step:
    terms = [_path(deriver, case, event, context) for case in cases]
    return deriver.by(
        Rule("chance.total-probability"), measure, sum_of(terms), Cases(tuple(map(all_of, cases)))
    )


@method(120)
def by_cases(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """An event that can happen in a few ways, each saying what every part of it is."""
    parts = leaves(event)
    if any(type(part) is Aggregate for part in parts):
        parts = _events_within(event)
    if event in parts or as_equality(event)[0] in parts or len(parts) > _MOST_CASES:
        return None
    if math.prod(len(deriver.model.support(part)) for part in parts) > 4096:
        return None
    ways = deriver.cases_of(parts, [*context, event])
    if not 0 < len(ways) <= _MOST_CASES or set(ways[0]) == set(conjuncts(event)):
        return None
    terms = [probability(all_of(way), context) for way in ways]
    return deriver.by(rules.CASES, measure, sum_of(terms))


def by_bayes(
    deriver: ChanceDeriver, measure: Measure, event: Expr, evidence: list[Expr], context: Conditions
) -> Step | None:
    cause, named = as_equality(event)[0], leaves(event)
    effect = measure.given if measure.given and not context else all_of(evidence)
    is_one_case = deriver.graph.is_upstream(cause, effect)
    if not is_one_case and not (
        len(named) == 1 and deriver.graph.is_upstream(cause := named[0], effect)
    ):
        return None
    if deriver.answer(probability(event, context)) == 0:
        return deriver.by(rules.CONTAINS_IMPOSSIBLE, measure, probability(event, context))
    below = probability(effect, context)
    cases = deriver.cases_of([cause], context)
    are_few = _are_few(deriver, cases, effect, context)
    if not is_one_case and not are_few:
        return None
    if are_few and not deriver.has_found(below):
        deriver.keep(_over_cases(deriver, below, effect, cases, context))
    if is_one_case:
        above = _path(deriver, [event], effect, context)
        return deriver.by(rules.BAYES, measure, op("/", above, below))
    holds = compiled(event, [cause])
    inside = [case for case in cases if holds([as_equality(case[0])[1]]) is True]
    paths = sum_of(_path(deriver, case, effect, context) for case in inside)
    return deriver.by(Rule("chance.bayes-of-several"), measure, op("/", paths, below))


def _path(deriver: ChanceDeriver, case: list[Expr], effect: Expr, context: Conditions) -> Expr:
    return op(
        "*", deriver.reduced(all_of(case), context), deriver.reduced(effect, [*context, *case])
    )


def _summary(deriver: ChanceDeriver, event: Expr, parents: list[Expr]) -> list[Expr]:
    """A quantity that the author named, if it says all that matters of the parents."""
    var, names = as_equality(event)[0], deriver.model.binder.names
    behind = set(deriver.graph.variables(parents))
    if type(var) is not Var or var.field or len(behind) > _MOST_CASES:
        return []
    for quantity in (names.definition(word).expr for word in names.definitions):
        if quantity in parents or set(deriver.graph.variables([quantity])) != behind:
            continue
        cases = deriver.cases_of([quantity], ())
        if len(cases) <= _MOST_CASES and all(
            by_like_rows(deriver, probability(event, case), event, case) for case in cases
        ):
            return [quantity]
    return []


@method(50)
def by_like_rows(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """The condition leaves several rows of a table, and they agree."""
    (var, state), graph = as_equality(event), deriver.graph
    if type(var) is not Var or var.field or not measure.given:
        return None
    variable, parents = deriver.model.variables[var.name], graph.table_parents(var)
    if len(parents) < 2 or variable.copies > 1 or var.name in graph.variables([measure.given]):
        return None
    if any(map(deriver.model.is_each_copy, (n for parent in parents for n in leaves(parent)))):
        return None
    rows = [variable.rows[values] for values in deriver.model.joint(parents, measure.given)]
    numbers = [entry(variable, row, state) for row in rows]  # type: ignore[arg-type]
    if len({number.value for number in numbers}) != 1:
        return None
    return derive(Rule("chance.like-rows"), measure, numbers[0])


def _events_within(expr: Expr) -> list[Expr]:
    """The outermost parts that each depend on one thing, such as the events that are counted."""
    if type(expr) is not Op:
        return leaves(expr)
    if expr.op in COMPARISONS and len(leaves(expr)) == 1:
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in _events_within(arg)))
