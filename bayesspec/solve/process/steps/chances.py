"""The routes to a probability."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from bayesspec.numbers.values import INFINITE
from bayesspec.query.functions import OPPOSITE
from bayesspec.query.tree import (
    STEPS,
    Const,
    Expr,
    Measure,
    Op,
    Timed,
    Var,
    all_of,
    assignment,
    conjuncts,
    leaves,
    negation,
    op,
    operands,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps import at_index, distant, observed, passing
from bayesspec.solve.process.steps.base import (
    COMPLEMENT,
    ONE_PATH,
    SO,
    CourseDeriver,
    after,
    prelude,
    remark,
)
from bayesspec.solve.process.steps.course import Course
from bayesspec.solve.process.steps.details import Remark
from bayesspec.solve.process.steps.first_steps import System
from bayesspec.solve.process.steps.paths import EventPaths
from bayesspec.solve.process.steps.tables import step_table
from bayesspec.solve.steps.step import TABULATED, Rule, Step

_MAY_GO_ON = Remark("process.may-go-on")
_FEW_PATHS = 4
_MOST_PRODUCTS = 6
_MOST_TERMS = 16


def chance(deriver: CourseDeriver, measure: Measure) -> Step:
    (event,), given = measure.args, measure.given
    known, timed = deriver.outside_and_timed(given)
    if given and deriver.answer(probability(given)) == 0:
        return deriver.impossible(measure)
    if step := observed.by_passes(deriver, measure):
        return step
    causes, effects = deriver.outside_and_timed(event)
    if not effects and not timed:
        return deriver.computed(measure)
    if not effects:
        evidence = all_of(timed)
        joint = op("*", probability(event, known), probability(evidence, [*known, *causes]))
        return deriver.by(
            Rule("process.bayes"), measure, op("/", joint, probability(evidence, known))
        )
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
        return deriver.by(
            Rule("process.conditional"), measure, op("/", both, probability(all_of(timed), known))
        )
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
    if isinstance(deriver.model.dynamics, MarkovChain):
        is_far = type(moment) is int and (
            moment - course.time - deriver.model.dynamics.first > 2
            or (course.nodes and EventPaths(course).count >= _FEW_PATHS)
        )
        if is_far and (step := at_index.marginal(deriver, measure, course)):
            return step
        if step := _link_by_link(deriver, measure):
            return step
    step = by_paths(deriver, measure, course) or by_complement(deriver, measure, course)
    if not step and type(moment) is int:
        step = at_index.marginal(deriver, measure, course)
    step = step or _by_states(deriver, measure, course) or deriver.computed(measure)
    is_about_the_end = any(
        type(leaf) is Var and not deriver.model.is_outside([leaf]) for leaf in leaves(event)
    )
    if is_about_the_end and any(course.monitor.waiting[node.residual] for node in course.endings):
        return after(step, prelude(_MAY_GO_ON))
    return step


def _link_by_link(deriver: CourseDeriver, measure: Measure) -> Step | None:
    """The states at several indices, with gaps between them: each given the one before."""
    known, timed = deriver.outside_and_timed(measure.given)
    parts: list[Any] = conjuncts(measure.args[0])
    value, everything = deriver.model.dynamics.slots[0], [*timed, *parts]
    is_state = (
        type(moment_of(p)) is int and (assignment(untimed(p)) or [None])[0] == value
        for p in everything
    )
    if len(parts) < 2 or not all(is_state) or STEPS in walk(deriver.model.dynamics.until):
        return None
    index_of: Any = moment_of
    parts.sort(key=index_of)
    indices = [*sorted(map(index_of, timed)), *map(index_of, parts)]
    gaps = {b - a for a, b in pairwise(indices)}
    if (
        min(gaps) < 1
        or (gaps == {1} and indices[0] <= deriver.model.dynamics.first + 1)
        or not deriver.answer(measure)
    ):
        return None
    links = (probability(later, [*known, before]) for before, later in pairwise(parts))
    return deriver.by(ONE_PATH, measure, op("*", measure._replace(args=(parts[0],)), *links))


def by_paths(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    if not course.nodes:
        return None
    (event,), paths = measure.args, EventPaths(course)
    certain = {paths.sure.get(edge.target) for edge in course.starts}
    if certain in ({0}, {1}):
        key = "process.certain" if certain == {1} else "process.never"
        return after(deriver.so(measure, Const(certain.pop() or 0), None), remark(key, event=event))
    if not (found := paths.found(event)):
        return None
    length = len(next(paths.each())) - 1 if paths.count == 1 else None
    is_spelled_out = (
        length is not None
        and len(conjuncts(event)) >= length
        and all(type(moment_of(part)) is int for part in conjuncts(event))
    )
    if is_spelled_out and isinstance(deriver.model.dynamics, MarkovChain):
        return deriver.so(
            measure, found[0], None, rule=TABULATED if type(found[0]) is Const else ONE_PATH
        )
    terms = len(operands(found[0], "+"))
    if terms > _MOST_PRODUCTS and (steps := passing.by_passing(deriver, course, {True: measure})):
        return steps[0]
    if terms > 2 or (terms == 2 and paths.count > _FEW_PATHS):
        others = EventPaths(course, False).count
        if others == 1 or (paths.count > _FEW_PATHS and others <= paths.count / 2):
            return by_complement(deriver, measure, course) or deriver.so(measure, *found)
    return deriver.so(measure, *found)


def _opposite(event: Expr) -> Expr:
    if type(event) is Op and event.op in OPPOSITE and event.op != "=":
        return Op(OPPOSITE[event.op], event.args)
    return negation(event)


def by_complement(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """Where the other outcome has few paths. An event about the end fails if there is no end."""
    if not course.nodes or any(course.monitor.waiting[node.residual] for node in course.endings):
        return None
    opposite, paths = _opposite(measure.args[0]), EventPaths(course, False)
    if not (found := paths.found(opposite, most=3)):
        return None
    other = deriver.so(measure._replace(args=(opposite,)), *found)
    return deriver.so(measure, op("-", Const(1), other.subject), None, other, rule=COMPLEMENT)


def _by_states(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """A table if the paths have a last step, and else first-step equations."""
    (event,) = measure.args
    if not course.nodes:
        return None
    if steps := passing.by_passing(deriver, course, {True: measure}):
        return steps[0]
    if table := step_table(course, event):
        ends = [entry for _, row in table.rows for entry in row if entry.ending]
        is_opposite = sum(entry.marked for entry in ends) > max(4, len(ends) / 2)
        if is_opposite and (opposite := step_table(course, _opposite(event), False)):
            table = opposite
        terms = [deriver.spell(e.chance) for _, row in table.rows for e in row if e.marked]
        if len(terms) > _MOST_TERMS:
            return replace(deriver.computed(measure, table), rule=SO)
        return deriver.so(
            measure, op("-", Const(1), sum_of(terms)) if is_opposite else sum_of(terms), table
        )
    return deriver.by_equations(measure, System(course, course.certainties(), {}), "chance", event)
