"""The routes to a probability."""

from dataclasses import replace
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import INFINITE
from bayesspec.query.tree import (
    STEPS,
    Const,
    Expr,
    Measure,
    Op,
    Timed,
    Var,
    all_of,
    conjuncts,
    leaves,
    negation,
    op,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps import at_index, distant
from bayesspec.solve.process.steps.base import SO, CourseDeriver, after, prelude, remark
from bayesspec.solve.process.steps.course import Course
from bayesspec.solve.process.steps.details import Remark
from bayesspec.solve.process.steps.first_steps import System
from bayesspec.solve.process.steps.hidden import Passes
from bayesspec.solve.process.steps.paths import PathFinder
from bayesspec.solve.process.steps.tables import step_table
from bayesspec.solve.process.surroundings import names_in
from bayesspec.solve.steps.step import Rule, Step

COMPLEMENT = Rule("process.complement")
_OPPOSITES = {"!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MAY_GO_ON = Remark("process.may-go-on")
_FEW_PATHS = 4
_MOST_TERMS = 16


def chance(deriver: CourseDeriver, measure: Measure) -> Step:
    (event,), given = measure.args, measure.given
    known, timed = deriver.outside_and_timed(given)
    if given and deriver.answer(probability(given)) == 0:
        return deriver.impossible(measure)
    if step := _by_passes(deriver, measure):
        return step
    causes, effects = deriver.outside_and_timed(event)
    if not effects and not timed:
        return deriver.computed(measure)
    if not effects:
        evidence = all_of(timed)
        both = op("*", probability(event, known), probability(evidence, [*known, *causes]))
        return deriver.by(Rule("process.bayes"), measure, op("/", both, probability(evidence, known)))
    if causes and not timed:
        rest = probability(all_of(effects), [*known, *causes])
        first = probability(all_of(causes), known)
        if deriver.answer(first):
            return deriver.by(Rule("process.product"), measure, op("*", first, rest))
    cases, course = deriver.cases(measure), deriver.course(event, given)
    if cases and not timed:
        return deriver.over_cases(measure, cases, Rule("process.total-probability"))
    if not deriver.can_begin(course, given):
        both = probability(all_of(dict.fromkeys([*conjuncts(event), *timed])), known)
        return deriver.by(Rule("process.conditional"), measure, op("/", both, probability(all_of(timed), known)))
    return deriver.begun(course, _from_beginning(deriver, measure, course))


def is_distant(measure: Measure) -> bool:
    """Whether it is about a limit, or about the stationary state."""
    timed = (node for node in walk(measure) if type(node) is Timed)
    return any(node.when == Const(INFINITE) or node.kind == "stationary" for node in timed)


def _from_beginning(deriver: CourseDeriver, measure: Measure, course: Course) -> Step:
    (event,) = measure.args
    if is_distant(measure):
        return distant.limit(deriver, measure, course) or deriver.computed(measure)
    moment = moment_of(event)
    is_far = type(moment) is int and moment - course.time - deriver.model.dynamics.first > 2
    if is_far and isinstance(deriver.model.dynamics, MarkovChain):
        if step := at_index.marginal(deriver, measure, course):
            return step
    step = by_paths(deriver, measure, course) or by_complement(deriver, measure, course)
    if not step and type(moment) is int:
        step = at_index.marginal(deriver, measure, course)
    step = step or _by_states(deriver, measure, course) or deriver.computed(measure)
    is_about_the_end = any(type(leaf) is Var and not deriver.model.is_outside([leaf]) for leaf in leaves(event))
    if is_about_the_end and any(course.monitor.waiting[node.residual] for node in course.endings):
        return after(step, prelude(_MAY_GO_ON))
    return step


def by_paths(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    if not course.nodes:
        return None
    (event,), paths = measure.args, PathFinder(course)
    certain = {paths.sure.get(edge.target) for edge in course.starts}
    if certain in ({0}, {1}):
        key = "process.certain" if certain == {1} else "process.never"
        return after(deriver.so(measure, Const(certain.pop() or 0), None), remark(key, event=event))
    if not (found := (paths.count > 1 and paths.mixed(event)) or paths.listed(event)):
        return None
    is_spelled_out = paths.count == 1 and len(conjuncts(event)) >= max(2, len(next(paths.each())) - 1)
    if is_spelled_out and isinstance(deriver.model.dynamics, MarkovChain):
        return deriver.so(measure, found[0], None, rule=Rule("process.one-path"))
    if paths.count > _FEW_PATHS and PathFinder(course, False).count <= paths.count / 2:
        if type(found[0]) is Op and found[0].op == "+":
            return by_complement(deriver, measure, course) or deriver.so(measure, *found)
    return deriver.so(measure, *found)


def _opposite(event: Expr) -> Expr:
    if type(event) is Op and event.op in _OPPOSITES:
        return Op(_OPPOSITES[event.op], event.args)
    return negation(event)


def by_complement(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """Where the other outcome has few paths. An event about the end fails if there is no end."""
    if not course.nodes or any(course.monitor.waiting[node.residual] for node in course.endings):
        return None
    opposite, paths = _opposite(measure.args[0]), PathFinder(course, False)
    if not (found := (paths.count > 1 and paths.mixed(opposite, most=3)) or paths.listed(opposite)):
        return None
    other = deriver.so(measure._replace(args=(opposite,)), *found)
    return deriver.so(measure, op("-", Const(1), other.subject), None, other, rule=COMPLEMENT)


def _by_states(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """A table if the paths have a last step, and else first-step equations."""
    (event,) = measure.args
    if not course.nodes:
        return None
    if table := step_table(course, event):
        ends = [entry for _, row in table.rows for entry in row if entry.ending]
        is_opposite = sum(entry.marked for entry in ends) > max(4, len(ends) / 2)
        if is_opposite and (opposite := step_table(course, _opposite(event), False)):
            table = opposite
        terms = [deriver.spell(e.chance) for _, row in table.rows for e in row if e.marked]
        if len(terms) > _MOST_TERMS:
            return replace(deriver.computed(measure, table), rule=SO)
        return deriver.so(measure, op("-", Const(1), sum_of(terms)) if is_opposite else sum_of(terms), table)
    return deriver.by_equations(measure, System(course, course.certainties(), {}), "chance", event)


def observed(deriver: CourseDeriver, events: list[Expr]) -> Passes | None:
    """The passes for some events, if each is about one index and the states are few."""
    is_dated = all(type(moment_of(e)) is int and STEPS not in walk(e) for e in events)
    if not is_dated or not all(names_in(e) <= deriver.model.around.stepwise for e in events):
        return None
    passes = Passes(deriver.spell, events)
    return passes if passes.fits else None


def _by_passes(deriver: CourseDeriver, measure: Measure) -> Step | None:
    """What is seen of a hidden chain; or one index of it, given what is seen."""
    (event,), seen, emitted = measure.args, conjuncts(measure.given), deriver.model.around.emitted
    events = seen or conjuncts(event)
    is_hidden = any(names_in(each) & emitted for each in events)
    if not is_hidden or (not seen and len(events) < 2) or not (passes := observed(deriver, events)):
        return None
    if not seen:
        table = passes.forward(passes.last)
        cells = [step for step in passes.entries(table) if step.value]
        return deriver.so(measure, sum_of(step.subject for step in cells), table, *cells)
    index: Any = moment_of(event)
    if type(index) is not int or not observed(deriver, [event]):
        return None
    tables = [passes.forward(index), *([passes.backward(index)] if index < passes.last else [])]
    entries = list(zip(*map(passes.entries, tables), strict=True))
    shares = zip(passes.likelihoods(index, untimed(event)), passes.likelihoods(index), strict=True)
    above: list[Expr] = []
    below: list[Expr] = []
    for steps, (both, alone) in zip(entries, shares, strict=True):
        if all(step.value for step in steps):
            factors = [step.subject for step in steps]
            below.append(op("*", *factors) if len(factors) > 1 else factors[0])
            part = [] if not both else [below[-1] if both == alone else op("*", *factors, deriver.spell(divide(both, alone)))]
            above += part
    inputs = [step for steps in entries for step in steps]
    step = deriver.so(measure, op("/", sum_of(above), sum_of(below)), None, *inputs)
    return after(step, *map(prelude, tables))
