"""The routes to a probability or a mean at one index."""

from typing import Any

from bayesspec.query.tree import (
    STEPS,
    Const,
    Expr,
    Measure,
    Timed,
    Var,
    names_in,
    op,
    product_of,
    sum_of,
    walk,
)
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps.base import CourseDeriver, after, prelude, remark
from bayesspec.solve.process.steps.course import Course, times
from bayesspec.solve.process.steps.details import Recurrence
from bayesspec.solve.process.steps.tables import StateVectors
from bayesspec.solve.steps.step import Step

_MOST_FACTORS = 60


def vectors_for(deriver: CourseDeriver, quantity: Expr, course: Course) -> StateVectors | None:
    """If the quantity is about the state alone, at one index after the course's beginning."""
    vectors, index = StateVectors(course), moment_of(quantity)
    stepwise = deriver.model.around.stepwise
    is_of_state = names_in(quantity) <= stepwise and STEPS not in walk(quantity)
    return vectors if is_of_state and type(index) is int and index >= vectors.index else None


def marginal(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    if not (vectors := vectors_for(deriver, measure.args[0], course)):
        return None
    index: Any = moment_of(measure.args[0])
    quantity, steps = untimed(measure.args[0]), index - vectors.index
    if steps > 2 and (recurrence := vectors.recurrence(quantity, measure.kind == "P", index)):
        return deriver.so(measure, closed_form(recurrence, Const(steps)), recurrence)
    if found := vectors.table(index):
        return after(from_vector(deriver, measure, vectors, found[1][-1]), prelude(found[0]))
    if not 2 < steps <= _MOST_FACTORS:
        return None
    if measure.kind == "E" and (factors := vectors.growth(quantity, index)):
        start = deriver.spell(vectors.mean(quantity, vectors.start))
        ratios = [op("/", *map(Const, factor.as_integer_ratio())) for factor in factors]
        why = remark(
            "process.growth", quantity=quantity, factors=tuple(map(deriver.spell, factors[:3]))
        )
        return after(deriver.so(measure, op("*", start, product_of(ratios)), None), why)
    return _through_a_value(deriver, measure, vectors, index) if measure.kind == "P" else None


def _through_a_value(
    deriver: CourseDeriver, measure: Measure, vectors: StateVectors, index: int
) -> Step | None:
    """The chance of a red ball is in proportion to the red balls in the urn one step before."""
    *_, before = vectors.vectors(index - 1)
    for value in vectors.space.dynamics.slots[: vectors.space.dynamics.width]:
        assert type(value) is Var
        if deriver.model.scope.variables[value.name].sort != "number":
            continue
        if line := vectors.line(untimed(measure.args[0]), value, before):
            earlier = Timed("at", value, Const(index - 1))
            mean = Measure("E", (earlier,), measure.given)
            slope, constant = map(deriver.spell, line)
            rule, formula = (plus(constant, slope, x) for x in (earlier, mean))
            why = remark("process.through-value", that=measure.args[0], formula=rule)
            return after(
                deriver.so(measure, formula, None, *([deriver.step(mean)] if line[0] else [])), why
            )
    return None


def plus(constant: Const, factor: Any, x: Expr) -> Expr:
    """constant + factor × x, with no idle parts and no “+ −”."""
    if not factor.value:
        return constant
    if factor.value < 0 and constant.value:
        size = Const(-factor.value, factor.written.lstrip("-"))
        return op("-", constant, times(size, x))
    term = op("neg", x) if factor.value == -1 else times(factor, x)
    return op("+", constant, term) if constant.value else term


def closed_form(recurrence: Recurrence, steps: Expr) -> Expr:
    """The recurrence's value so many steps after its start."""
    if recurrence.fixed_point is None:
        return plus(recurrence.start, recurrence.constant, steps)
    return plus(recurrence.fixed_point, recurrence.gap, op("^", recurrence.factor, steps))


def from_vector(
    deriver: CourseDeriver, measure: Measure, vectors: StateVectors, vector: dict[int, Any]
) -> Step:
    quantity, spell, terms = untimed(measure.args[0]), deriver.spell, []
    for state in spell.in_order(vectors.space, vector):
        if mean := vectors.mean_in(quantity, state):
            is_whole = mean == 1 and measure.kind == "P"
            terms.append(
                spell(vector[state]) if is_whole else op("*", spell(mean), spell(vector[state]))
            )
    return deriver.so(measure, sum_of(terms), None)
