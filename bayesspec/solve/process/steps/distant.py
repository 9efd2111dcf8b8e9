"""The routes to a stationary distribution, and to a limit."""

from dataclasses import replace
from typing import Any

from bayesspec.numbers.values import INFINITE, UNDEFINED, NoValue
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Timed,
    all_of,
    any_of,
    conjuncts,
    equals,
    names_in,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps.base import (
    COMPLEMENT,
    PRELUDE,
    CourseDeriver,
    after,
    prelude,
    remark,
)
from bayesspec.solve.process.steps.course import Course
from bayesspec.solve.process.steps.long_run import LongRun
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Rule, Step

NO_VALUE = Rule("process.no-value")
_MOST_CLASSES = 6


def stationary(deriver: CourseDeriver, measure: Measure) -> Step:
    model, quantity, value = deriver.model, untimed(measure.args[0]), deriver.answer(measure)
    known, timed = deriver.outside_and_timed(measure.given)
    if timed or value is UNDEFINED:
        return deriver.computed(measure)
    holds = model.reader((all_of(known),))
    run = LongRun(
        deriver.spell, [s for s in model.roots() if (True,) in holds(model.space.states[s])]
    )
    classes = run.described(for_limit=False)
    if isinstance(value, NoValue):
        if len(run.classes) == 1:
            return deriver.computed(measure)
        return Step(NO_VALUE, measure, value, None, (prelude(classes),))
    balance, shares = run.balance(run.classes[0], measure.given)
    earlier = [*([] if classes.is_all else [prelude(classes)]), prelude(balance)]
    if isinstance(value, dict):
        is_the_state = balance.matrix.legend.slots == (quantity,) and len(value) <= 4
        earlier[-1] = prelude(replace(balance, is_answer=is_the_state))
        decimal = deriver.spell.decimal
        table = DistributionTable(measure.args[0], measure.given, value, decimal=decimal)
        shown = None if is_the_state else table
        return Step(PRELUDE, measure, value, None, tuple(earlier), detail=shown, decimal=decimal)
    formula = run.weighted(run.means(quantity, run.classes[0]), shares)
    return after(deriver.so(measure, formula, None, *shares), *earlier)


def limit(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """Each closed class's stationary value, times the chance of ending up in that class."""
    model, (asked,) = deriver.model, measure.args
    is_of_state = names_in(asked) <= model.around.stepwise and course.space is model.space
    if moment_of(asked) is not INFINITE or not is_of_state:
        return None
    run = LongRun(deriver.spell, [edge.target.state for edge in course.starts])
    value = deriver.answer(measure)
    earlier = [prelude(run.described(for_limit=True))]
    if value is UNDEFINED:
        phases = model.phases(asked, measure.given) if measure.kind == "P" else []
        values = tuple(map(deriver.spell, phases))
        why = remark("process.oscillates", values=values) if values else remark("process.cycles")
        return Step(NO_VALUE, measure, value, None, (*earlier, why))
    if (
        len(run.classes) > _MOST_CLASSES
        or measure.kind not in ("P", "E")
        or not run.is_told_by_values()
    ):
        return None
    earlier += [remark("process.evenly-spread")] if max(run.periods) > 1 else []
    terms: list[Expr] = []
    inputs: list[Step] = []
    for members in run.classes:
        if not any(means := run.means(untimed(asked), members)):
            continue
        factors: list[Expr] = []
        if len(run.classes) > 1:
            entering = _entering(deriver, run, members, measure.given)
            factors, inputs = [entering.subject], [*inputs, entering]
        if len(set(means)) > 1:
            balance, shares = run.balance(members, measure.given)
            first = replace(shares[0], inputs=(prelude(balance),))
            factors, inputs = [*factors, run.weighted(means, shares)], [*inputs, first, *shares[1:]]
        elif means[0] != 1 or not factors:
            factors.append(deriver.spell(means[0]))
        terms.append(product_of(factors))
    return after(deriver.so(measure, sum_of(terms), None, *inputs), *earlier)


def _entering(deriver: CourseDeriver, run: LongRun, members: list[int], given: Expr | None) -> Step:
    """Of two classes, the chance of the second is what the first leaves."""
    first, last = (
        probability(Timed("ever", _within(deriver, each)), conjuncts(given))
        for each in (run.classes[0], members)
    )
    if len(run.classes) == 2 and last != first and deriver.has_worked(first):
        return deriver.remembered(deriver.by(COMPLEMENT, last, op("-", Const(1), first)))
    return deriver.step(last)


def _within(deriver: CourseDeriver, members: list[int]) -> Expr:
    """The event that the state is one of these."""
    space = deriver.model.space
    slots = space.dynamics.slots[: space.dynamics.width]
    states: dict[Any, None] = dict.fromkeys(
        space.states[member][: len(slots)] for member in members
    )
    if len(slots) == 1 < len(states):
        return Op("in", (slots[0], *(Const(x) for (x,) in states)))
    return any_of(all_of(map(equals, slots, state)) for state in states)


def return_time(deriver: CourseDeriver, measure: Measure, course: Course) -> Step | None:
    """The mean time to come back to a state is 1 over its stationary probability."""
    (counter,), model = measure.args, deriver.model
    if type(counter) is not Timed or (counter.kind, counter.when) != ("time", Const(1)):
        return None
    if len(course.starts) > 1 or course.time or course.space is not model.space:
        return None
    run = LongRun(deriver.spell, [start := course.starts[0].target.state])
    if start not in (members := run.classes[0]) or len(members) < 4:
        return None
    if run.means(counter.arg, members) != [int(member == start) for member in members]:
        return None
    balance, shares = run.balance(members, measure.given)
    share = shares[members.index(start)]
    step = deriver.so(
        measure, op("/", Const(1), share.subject), None, share, rule=Rule("process.return-time")
    )
    return after(step, prelude(balance))
