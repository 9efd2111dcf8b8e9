"""Conditioning: total probability, Bayes' formula, and the definition."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    assignment,
    conjuncts,
    leaves,
    op,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import Cases
from bayesspec.solve.chance.steps.events.restating import implication
from bayesspec.solve.chance.steps.formulas import ONE, length, less, times
from bayesspec.solve.chance.steps.givens import entry
from bayesspec.solve.chance.steps.simplifying import plainest
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule

_MOST_CASES, _MOST_SHOWN_ZEROS = 12, 4
TOTAL_PROBABILITY = Rule("methods.total-probability")


def causes_of(deriver: ChanceDeriver, about: Expr, known: Conditions) -> list[list[Expr]]:
    """What a teacher might condition on: the unknown parents, or an ancestor that ties two."""
    graph, facts = deriver.graph, meaning.facts_of(known)
    own = [node for node in dict.fromkeys(walk(about)) if type(node) is Var]

    def parents_of(nodes: Iterable[Expr]) -> list[Expr]:
        parents = (p for node in nodes if type(node) is Var for p in graph.table_parents(node))
        return [
            parent
            for parent in dict.fromkeys(parents)
            if parent not in facts
            and parent not in walk(about)
            and not any(map(deriver.model.is_each_copy, leaves(parent)))
            # Evidence about a cause calls for the definition, or for Bayes' formula.
            and not any(graph.is_upstream(parent, condition) for condition in known)
            and not any(graph.is_upstream(var, parent) for var in own)
        ]

    unknown, farther = parents_of(own), parents_of(graph.ancestors(about))
    tied = (
        [cause]
        for cause in farther
        if any(sum(cause in graph.ancestors(n) for n in nodes) > 1 for nodes in (own, unknown))
    )
    if len(unknown) < 2:
        return [[cause] for cause in unknown] + [c for c in tied if c != unknown]
    is_few = math.prod(len(deriver.model.support(cause)) for cause in unknown) <= _MOST_CASES
    return [*_summaries(deriver, about, unknown)] or [unknown if is_few else unknown[:1], *tied]


def _summaries(deriver: ChanceDeriver, event: Expr, parents: list[Expr]) -> Iterator[list[Expr]]:
    """A quantity that the author named, if it says all that matters of the parents."""
    names, behind = deriver.model.binder.names, deriver.graph.variables(parents)
    for quantity in (names.definition(word).expr for word in names.definitions):
        if quantity not in parents and deriver.graph.variables([quantity]) == behind:
            if any(map(deriver.model.is_each_copy, leaves(quantity))):
                continue
            cases = deriver.cases_of([quantity], ())
            if len(cases) <= _MOST_CASES and all(_common_entry(deriver, event, c) for c in cases):
                yield [quantity]


def over_cases(
    deriver: ChanceDeriver, event: Expr, causes: Sequence[Expr], known: Conditions
) -> Iterator[StepPlan]:
    """The law of total probability. A long sum needs terms that are all given."""
    cases = deriver.cases_of(causes, known)
    terms = [_path(deriver, case, event, known) for case in cases]
    if not cases or (len(cases) > _MOST_CASES and not _is_given(deriver, terms[0])):
        return
    if len(cases) <= _MOST_CASES:
        is_short = len(cases) <= _MOST_SHOWN_ZEROS
        terms = [
            term
            for case, term in zip(cases, terms, strict=True)
            if (is_short and _is_given(deriver, term))
            or deriver.is_possible([event, *case, *known])
        ]
    notes = (note("methods.other-cases", event=event),) if len(terms) < len(cases) else ()
    plan = StepPlan(TOTAL_PROBABILITY, sum_of(terms), notes, Cases(tuple(map(all_of, cases))))
    if len(cases) == 2:
        first, second = (deriver.chance(all_of(case), known) for case in cases)
        if not deriver.given(second) and len(terms) == 2:
            plan = plan._replace(
                using=((second, StepPlan(rules.COMPLEMENT, less(ONE, first), effort=-3)),)
            )
    yield plan


def _is_given(deriver: ChanceDeriver, term: Expr) -> bool:
    return all(deriver.given(factor) for factor in leaves(term))  # type: ignore[arg-type]


def _path(deriver: ChanceDeriver, case: list[Expr], effect: Expr, known: Conditions) -> Expr:
    prior = deriver.chance(all_of(case), known)
    if meaning.substituted(deriver.model, effect, meaning.facts_of(case)) == Const(True):
        return prior
    return times(prior, deriver.chance(effect, [*known, *case]))


@method("P", 6)
def by_total_probability(
    deriver: ChanceDeriver, event: Expr, known: Conditions
) -> Iterator[StepPlan]:
    """A denial goes by the complement, and a cause with its effect by multiplication."""
    is_denial = assignment(event) and meaning.is_op(event, "not")
    pairs = permutations(conjuncts(event), 2)
    if is_denial or any(deriver.graph.is_upstream(as_equality(a)[0], b) for a, b in pairs):
        return
    if len(deriver.graph.independent_parts(conjuncts(event), known)) > 1:
        return
    for causes in causes_of(deriver, event, known):
        yield from over_cases(deriver, event, causes, known)


@method("P", 10)
def by_other_causes(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A cause and its effect together, by the cases of whatever else the effect depends on."""
    parts = sorted(conjuncts(event), key=deriver.graph.turn)
    if len(parts) != 2 or not deriver.graph.is_upstream(as_equality(parts[0])[0], parts[1]):
        return
    (cause, effect), context = parts, [*known, parts[0]]
    for causes in causes_of(deriver, effect, context)[:1]:
        unsettled = [each for each in causes if len(deriver.values(each, context)) > 1]
        cases = deriver.cases_of(unsettled, context) if unsettled else []
        if 1 < len(cases) <= _MOST_SHOWN_ZEROS:
            terms = (
                times(
                    deriver.chance(all_of([cause, *case]), known),
                    deriver.chance(effect, [*context, *case]),
                )
                for case in cases
            )
            yield StepPlan(TOTAL_PROBABILITY, sum_of(terms))


def _depth(event: Expr) -> int:
    return 1 + max(map(_depth, event.args), default=0) if type(event) is Op else 0


@method("P", 16)
def by_pivot(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Condition on a part of the event itself, such as the bridge in a circuit."""
    inner = [leaf for e in leaves(event) if type(e) is Aggregate for leaf in leaves(e.arg)]
    shared = [leaf for leaf in inner if not deriver.model.is_each_copy(leaf)]
    parts = meaning.atoms(deriver.model, event)
    is_plain = len(parts) < 2 or len(parts) == len(conjuncts(event))
    parts = [] if is_plain or len(parts) > _MOST_CASES or meaning.is_about_order(event) else parts

    def what_is_left(pivot: Expr) -> tuple[int, int]:
        rests = (meaning.substituted(deriver.model, event, {pivot: v}) for v in (True, False))
        plain = [plainest(deriver.model, rest) for rest in rests]
        return sum(map(length, plain)), max(map(_depth, plain))

    if all(meaning.is_event(deriver.model, part) for part in parts):
        parts.sort(key=what_is_left)
    for pivot in [*shared, *parts[:1]]:
        if pivot not in meaning.facts_of(known):
            plans = over_cases(deriver, event, [pivot], known)
            yield from (plan._replace(effort=14 + deriver.detour(event, known)) for plan in plans)


@method("P", 3)
def by_like_rows(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    if known and (number := _common_entry(deriver, event, known)):
        yield StepPlan(rules.READ_OFF, number, effort=-2)


def _common_entry(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Const | None:
    """The event's probability, if it is the same in all the rows that the conditions leave."""
    (var, state), graph = as_equality(event), deriver.graph
    if type(var) is not Var or var.field or not (parents := graph.table_parents(var)):
        return None
    variable = deriver.model.variables[var.name]
    if variable.joint or not variable.replace or var.name in graph.variables(known):
        return None
    rows = [variable.rows[values] for values in deriver.model.joint(parents, all_of(known))]
    numbers = [entry(variable, row, state) for row in rows]  # type: ignore[arg-type]
    return numbers[0] if len({number.value for number in numbers}) == 1 else None


def _split(deriver: ChanceDeriver, event: Expr, known: Conditions) -> tuple[list[Expr], Expr]:
    """The conditions on the event's causes, and the evidence: all the others, as one event."""
    graph, variables = deriver.graph, deriver.model.variables
    is_in_joint = any(variables[var.name].joint for var in walk(event) if type(var) is Var)
    context = [c for c in known if not is_in_joint and graph.is_upstream(as_equality(c)[0], event)]
    # Another cause of the evidence stays a condition too.
    context += [
        c
        for c in known
        if c not in context and c not in graph.relevant(event, [*context, c])
        if any(graph.is_upstream(as_equality(c)[0], other) for other in known)
    ]
    return context, all_of(c for c in known if c not in context)


@method("P", 5)
def by_bayes(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    context, effect = _split(deriver, event, known)
    causes = dict.fromkeys([as_equality(event)[0], *meaning.deciders(deriver.model, event)])
    cause = next((c for c in causes if deriver.graph.is_upstream(c, effect)), None)
    if not cause or not deriver.is_possible([event, *context]):
        return
    cases = [[event]]
    if cause != as_equality(event)[0]:
        values = meaning.values_where(event, cause, deriver.values(cause, context))
        cases = [[op("=", cause, Const(value))] for value in values]
    below = probability(effect, context)
    formula = op("/", sum_of(_path(deriver, case, effect, context) for case in cases), below)
    if deriver.is_settled(other := probability(meaning.opposite(deriver.model, effect), context)):
        totals: Iterable[StepPlan] = [StepPlan(rules.COMPLEMENT, less(ONE, other))]
    else:
        totals = over_cases(deriver, effect, [cause], context)
    for total in totals:
        yield StepPlan(rules.BAYES, formula, using=((below, total),), effort=-2)
    yield StepPlan(rules.BAYES, formula, effort=4)


@method("P", 5)
def by_definition(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    context, evidence = _split(deriver, event, known)
    if not leaves(evidence):
        return
    both, notes = meaning.joined("and", sorted([event, evidence], key=deriver.graph.turn)), []
    if deriver.answer(probability(evidence, [event, *context])) == 1:
        both, notes = event, [implication(deriver, event, evidence, context)]
    ratio = op("/", deriver.chance(both, context), deriver.chance(evidence, context))
    yield StepPlan(rules.CONDITIONAL, ratio, tuple(notes), effort=2)
