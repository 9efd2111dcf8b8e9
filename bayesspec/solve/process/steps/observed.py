"""The routes to a probability about a hidden chain."""

from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    STEPS,
    Expr,
    Measure,
    conjuncts,
    names_in,
    op,
    product_of,
    sum_of,
    walk,
)
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps.base import ONE_PATH, CourseDeriver, after, prelude
from bayesspec.solve.process.steps.hidden import Passes
from bayesspec.solve.steps.step import Rule, Step


def passes_for(deriver: CourseDeriver, events: list[Expr]) -> Passes | None:
    """The passes for some events, if each is about one index and the states are few."""
    is_dated = all(type(moment_of(e)) is int and STEPS not in walk(e) for e in events)
    if not is_dated or not all(names_in(e) <= deriver.model.around.stepwise for e in events):
        return None
    passes = Passes(deriver.spell, events)
    return passes if passes.fits else None


def _through_states(deriver: CourseDeriver, measure: Measure) -> Step | None:
    """What is seen, with the hidden states at a run of indices: α, the steps between, and β."""
    events, emitted = conjuncts(measure.args[0]), deriver.model.around.emitted
    passes = Passes(deriver.spell, [event for event in events if names_in(event) & emitted])
    fixed: list[Any] = [
        (moment_of(e), passes.place_of(e)) for e in events if not names_in(e) & emitted
    ]
    if not fixed or any(place is None for _, place in fixed):
        return None
    (first, start), *later = fixed = sorted(fixed)
    last, end = fixed[-1]
    if [index for index, _ in fixed] != list(range(first, last + 1)):
        return None
    heads = [passes.forward(first)] if first > passes.first else []
    tails = [passes.backward(last)] if last < passes.last else []
    before = [passes.entries(table)[start] for table in heads]
    beyond = [passes.entries(table)[end] for table in tails]
    factors = [step.subject for step in before] or passes.arrival(first, start)
    for (_, source), (index, place) in zip(fixed, later, strict=False):
        factors += passes.arrival(index, place, source)
    formula = product_of([*factors, *(step.subject for step in beyond)])
    step = deriver.so(measure, formula, None, *before, *beyond, rule=ONE_PATH)
    return after(step, *map(prelude, [*heads, *tails]))


def by_one_pass(deriver: CourseDeriver, measure: Measure, is_backward: bool) -> Step | None:
    """The probability of what is seen, from the last forward column or the first backward one."""
    passes = passes_for(deriver, conjuncts(measure.args[0]))
    if not passes or measure.given:
        return None
    table = passes.backward(passes.first) if is_backward else passes.forward(passes.last)
    cells = passes.entries(table)
    terms = (
        product_of([*(passes.arrival(passes.first, n) if is_backward else ()), cell.subject])
        for n, cell in enumerate(cells)
        if cell.value and (passes.states[n] in passes.start or not is_backward)
    )
    return deriver.so(measure, sum_of(terms), table, *(cell for cell in cells if cell.value))


def _from_the_start(deriver: CourseDeriver, measure: Measure, passes: Passes) -> Step | None:
    """What is seen at the start alone needs no recursion."""
    if (place := passes.place_of(measure.args[0])) is None:
        return None
    terms = [product_of(passes.arrival(passes.first, n)) for n in range(len(passes.states))]
    formula = op("/", terms[place], sum_of(term for term in terms if evaluate(term)))
    return deriver.so(measure, formula, None, rule=Rule("process.bayes"))


def by_passes(deriver: CourseDeriver, measure: Measure) -> Step | None:
    """What is seen of a hidden chain; or one index of it, given what is seen."""
    (event,), seen, emitted = measure.args, conjuncts(measure.given), deriver.model.around.emitted
    events = seen or conjuncts(event)
    is_hidden = any(names_in(each) & emitted for each in events)
    if (
        not is_hidden
        or (not seen and len(events) < 2)
        or not (passes := passes_for(deriver, events))
    ):
        return None
    if not seen:
        return _through_states(deriver, measure) or by_one_pass(deriver, measure, False)
    index: Any = moment_of(event)
    if type(index) is not int or not passes_for(deriver, [event]):
        return None
    is_at_start = index == passes.last == passes.first and not names_in(event) & emitted
    if is_at_start and (step := _from_the_start(deriver, measure, passes)):
        return step
    tables = [passes.forward(index), *([passes.backward(index)] if index < passes.last else [])]
    entries = list(zip(*map(passes.entries, tables), strict=True))
    shares = zip(passes.likelihoods(index, untimed(event)), passes.likelihoods(index), strict=True)
    above: list[Expr] = []
    below: list[Expr] = []
    for steps, (both, alone) in zip(entries, shares, strict=True):
        if all(step.value for step in steps):
            factors = [step.subject for step in steps]
            below.append(product_of(factors))
            if both:
                share = [] if both == alone else [deriver.spell(divide(both, alone))]
                above.append(product_of([*factors, *share]))
    inputs = [step for steps in entries for step in steps]
    step = deriver.so(measure, op("/", sum_of(above), sum_of(below)), None, *inputs)
    return after(step, *map(prelude, tables))
