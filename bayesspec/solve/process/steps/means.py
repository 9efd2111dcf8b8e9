"""The routes to a mean."""

from copy import copy
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import INFINITE, is_number, is_open, scalar
from bayesspec.query.tree import (
    STEPS,
    Aggregate,
    Const,
    Expr,
    Measure,
    all_of,
    conjuncts,
    equals,
    op,
    probability,
    product_of,
    square_root_of,
    sum_of,
    walk,
)
from bayesspec.solve.process.engine.monitor import LEFT_OUT, is_counter, moment_of, untimed
from bayesspec.solve.process.engine.residuals import polynomial
from bayesspec.solve.process.steps import at_index, distant
from bayesspec.solve.process.steps.base import PRELUDE, CourseDeriver, after, prelude, remark
from bayesspec.solve.process.steps.course import Course, Stand
from bayesspec.solve.process.steps.details import Escape, Stages
from bayesspec.solve.process.steps.first_steps import System
from bayesspec.solve.steps.step import Rule, Step

LINEARITY = Rule("process.linearity")
FEW_VALUES = 8
_MOST_TERMS = 12


def mean(deriver: CourseDeriver, measure: Measure) -> Step | None:
    """None where the mean is best taken from the distribution."""
    (quantity,), given = measure.args, measure.given
    value: Any = deriver.answer(measure)
    if not is_number(value) and moment_of(quantity) is not INFINITE:
        return without_value(deriver, measure)
    event = equals(quantity, value)
    if (
        value in (0, 1)
        and is_counter(quantity)
        and deriver.answer(probability(event, conjuncts(given))) == 1
    ):
        return after(
            deriver.so(measure, Const(value), None), remark("process.certain", event=event)
        )
    if deriver.has_table(square_root_of(quantity) or quantity, given):
        return None
    timed = deriver.outside_and_timed(given)[1]
    if (cases := deriver.cases(measure)) and not timed:
        return deriver.over_cases(measure, cases, Rule("process.total-mean"))
    counter = square_root_of(quantity) or quantity
    if is_counter(counter):
        return _of_counter(deriver, measure, counter)
    if any(map(is_counter, walk(quantity))) and (step := by_linearity(deriver, measure)):
        return step
    course = deriver.course(quantity, given)
    if not deriver.can_begin(course, given):
        return None
    step = None
    if (moment := moment_of(quantity)) is INFINITE:
        step = distant.limit(deriver, measure, course)
    elif type(moment) is int and moment - course.time - deriver.model.dynamics.first > 3:
        step = at_index.marginal(deriver, measure, course)
    elif type(quantity) is Aggregate and quantity.op in ("count", "sum") and quantity.copies > 1:
        step = of_stretch(deriver, measure, quantity)
    return step and deriver.begun(course, step)


def by_linearity(deriver: CourseDeriver, measure: Measure) -> Step | None:
    terms: dict[tuple[Expr, ...], Any] = polynomial(measure.args[0])
    if list(terms.values()) == [1] or not all(len(set(term)) < 2 for term in terms):
        return None
    formula: Expr = deriver.spell(terms.pop((), 0))
    for term, factor in terms.items():
        power = op("^", term[0], Const(len(term))) if len(term) > 1 else term[0]
        part = measure._replace(args=(power,))
        size = part if abs(factor) == 1 else op("*", deriver.spell(abs(factor)), part)
        if formula == Const(0):
            formula = size if factor > 0 else op("neg", size)
        elif factor:
            formula = op("+" if factor > 0 else "-", formula, size)
    return deriver.by(LINEARITY, measure, formula)


def without_value(deriver: CourseDeriver, measure: Measure) -> Step:
    """Why a mean is infinite, or a final value has no mean or distribution."""
    value, known = deriver.answer(measure), conjuncts(measure.given)
    counters = [node for node in walk(measure.args[0]) if is_counter(node)]
    for counter in dict.fromkeys([*counters, *([STEPS] if deriver.model.binder.stops else [])]):
        course = deriver.course(all_of([equals(counter, INFINITE), *known]), None)
        sure = course.certainties()
        if goal := next((node for node in course.nodes if sure.get(node)), None):
            legend, shown = course.stepless_situations(course.past(goal))
            escape = Escape(counter, legend, tuple(shown), scalar(value))
            return Step(PRELUDE, measure, value, detail=escape)
    return deriver.computed(measure)


def _rewards(course: Course) -> tuple[dict[Stand, Any], dict[Stand, Any]]:
    gains = {node: node.gain for node in course.nodes}
    return {node: gains[node] for node in course.endings}, gains


def stages_of(deriver: CourseDeriver, counter: Expr, given: Expr | None) -> Stages | None:
    course = deriver.course(counter, given, "mean")
    if not course.nodes or not deriver.can_begin(course, given) or course.time:
        return None
    return System(course, *_rewards(course)).stages(counter)


def _of_counter(deriver: CourseDeriver, measure: Measure, counter: Expr) -> Step | None:
    given, is_square = measure.given, counter != measure.args[0]
    course = deriver.course(counter, given, "mean")
    if not course.nodes:
        return deriver.computed(measure)
    if course.is_acyclic:
        chances = deriver.answer(Measure("dist", (counter,), given))
        if isinstance(chances, dict) and len(chances) <= FEW_VALUES:
            return None
    if not deriver.can_begin(course, given) or (is_square and course.time):
        return deriver.computed(measure) if is_square else _given_the_end(deriver, measure, course)
    system = System(course, *_rewards(course))
    if is_square:
        first = deriver.step(measure._replace(args=(counter,)))
        means = system.values()
        rewards = {node: node.gain * (2 * means[node] - node.gain) for node in system.open}
        return deriver.by_equations(
            measure, System(course, system.known, rewards), "square", counter, first
        )
    if stages := stages_of(deriver, counter, given):
        return deriver.begun(
            course, deriver.so(measure, over_stages(deriver, stages, False), stages)
        )
    step = distant.return_time(deriver, measure, course)
    return deriver.begun(course, step or deriver.by_equations(measure, system, "mean", counter))


def over_stages(deriver: CourseDeriver, stages: Stages, is_variance: bool) -> Expr:
    """The sum of the geometric waits' means, 1/p, or of their variances, (1 − p)/p²."""
    chances: list[Any] = [chance for _, chance in stages.stages]
    if is_variance:
        return sum_of(
            op("/", op("-", Const(1), p), op("^", p, Const(2))) for p in chances if p.value != 1
        )
    if deriver.spell.decimal or len(chances) == 1 or any(is_open(p.value) for p in chances):
        return sum_of(op("/", Const(1), p) for p in chances)
    whole = max(p.value.denominator for p in chances)
    if all(whole % p.value.denominator == 0 for p in chances):
        return sum_of(op("/", Const(whole), Const(int(p.value * whole))) for p in chances)
    return sum_of(deriver.spell(1 / p.value if p.value != 1 else 1) for p in chances)


def _given_the_end(deriver: CourseDeriver, measure: Measure, course: Course) -> Step:
    """Only the paths that meet the condition count, so each gain is weighed by that chance."""
    (counter,), (known, timed) = measure.args, deriver.outside_and_timed(measure.given)
    if course.time or not timed:
        return deriver.computed(measure)
    condition = all_of(timed)
    left_out = course.certainties(LEFT_OUT.value)
    chances = System(course, {node: 1 - sure for node, sure in left_out.items()}, {}).values()
    ends = {
        node: node.gain * (not left_out[node])
        for node in left_out
        if left_out[node] or node in course.endings
    }
    rewards = {node: node.gain * chances.get(node, 1) for node in course.nodes}
    evidence: Any = deriver.step(probability(condition, known))
    # The course has dropped any start that breaks the condition, and scaled up the others.
    kept = divide(evidence.value, sum(e.p * chances[e.target] for e in course.starts))
    course = copy(course)
    course.starts = [e._replace(chance=deriver.spell(e.p * kept)) for e in course.starts]
    system, about = System(course, ends, rewards), op("joint", counter, condition)
    part = deriver.by_equations(measure, system, "part", about)
    assert part.formula
    return deriver.so(
        measure, op("/", part.formula, evidence.subject), part.detail, evidence, *part.inputs
    )


def of_stretch(deriver: CourseDeriver, measure: Measure, total: Aggregate) -> Step | None:
    """By linearity, it is the sum of a probability or a mean at each index."""
    each = [deriver.model.scope.at_copy(total.arg, copy + 1) for copy in range(total.copies)]
    course, is_count = deriver.course(total, measure.given), total.op == "count"
    if not (vectors := at_index.vectors_for(deriver, each[0], course)):
        return None
    first: Any = moment_of(each[0])
    quantity, last, spell = untimed(each[0]), first + total.copies - 1, deriver.spell
    why = remark(
        "process.each-event" if is_count else "process.each-index", total=total, quantity=quantity
    )
    recurrence: Any = vectors.recurrence(quantity, is_count, last)
    if recurrence and recurrence.fixed_point and recurrence.factor.value:
        factor, count = recurrence.factor, Const(total.copies)
        series = op("/", op("-", Const(1), op("^", factor, count)), op("-", Const(1), factor))
        gap: Any = spell(recurrence.gap.value * factor.value ** (first - vectors.index))
        level = product_of([count, recurrence.fixed_point])
        formula = (
            op("+" if gap.value > 0 else "-", level, op("*", spell(abs(gap.value)), series))
            if gap.value
            else level
        )
        return after(
            deriver.so(measure, formula, None, rule=Rule("process.geometric-sum")),
            why,
            prelude(recurrence),
        )
    if total.copies > _MOST_TERMS or not (found := vectors.table(last)):
        return None
    means = [vectors.mean(quantity, vector) for vector in found[1][-total.copies :]]
    return after(deriver.so(measure, sum_of(map(spell, means)), None), why, prelude(found[0]))
