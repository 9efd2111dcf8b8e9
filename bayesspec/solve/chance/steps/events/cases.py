"""An event as a few cases that exclude each other: values of a quantity, or paths in a tree."""

from collections.abc import Iterator, Sequence

from bayesspec.numbers.values import Scalar
from bayesspec.query.tree import (
    FALSE,
    TRUE,
    Expr,
    Measure,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    operands,
    probability,
    substituted,
    sum_of,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import STEP, ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import TwoWayTable
from bayesspec.solve.chance.steps.events.restating import solving
from bayesspec.solve.chance.steps.formulas import ONE, less
from bayesspec.solve.steps.step import TABULATED, Rule

_MOST_VALUES, _MOST_PATHS, _MOST_BRANCHES, _MOST_CELLS = 12, 12, 80, 30


@method("P", 3)
def by_values(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Add the values for which it holds, or take away those for which it does not."""
    counted = meaning.as_counts(event)
    for quantity in meaning.deciders(deriver.model, counted)[-3:]:
        values = deriver.values(quantity, known)
        inside = meaning.values_where(counted, quantity, values)
        if not 0 < len(inside) < len(values):
            continue
        if equals(quantity, inside[0]) == event:
            return
        for plan in _by_values_of(deriver, quantity, values, inside, known):
            is_at_hand = all(map(deriver.is_settled, leaves(plan.formula or TRUE)))  # type: ignore[arg-type]
            detour = 0 if is_at_hand else deriver.detour(event, known)
            yield plan._replace(effort=plan.effort + detour)


def _by_values_of(
    deriver: ChanceDeriver,
    quantity: Expr,
    values: Sequence[Scalar],
    inside: Sequence[Scalar],
    known: Conditions,
) -> Iterator[StepPlan]:
    def chances(chosen: Sequence[Scalar]) -> list[Measure]:
        return [probability(equals(quantity, value), known) for value in chosen]

    if len(inside) == 1:
        yield StepPlan(rules.RESTATED, chances(inside)[0], effort=-2)
    elif len(inside) <= _MOST_VALUES:
        yield StepPlan(rules.VALUES, sum_of(chances(inside)))
    wanted = set(inside)
    if len(outside := [value for value in values if value not in wanted]) <= _MOST_VALUES:
        yield StepPlan(rules.COMPLEMENT, less(ONE, *chances(outside)))
    for step in deriver.settled:
        earlier = step.subject
        assert type(earlier) is Measure
        if earlier.kind != "P" or conjuncts(earlier.given) != list(known):
            continue
        if quantity in meaning.deciders(
            deriver.model, counted := meaning.as_counts(earlier.args[0])
        ):
            wider = meaning.values_where(counted, quantity, values)
            if wanted < set(wider) and len(wider) - len(wanted) <= 2:
                extra = [value for value in wider if value not in wanted]
                yield StepPlan(Rule("methods.less-values"), less(earlier, *chances(extra)))


@method("P", 8)
def by_paths(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Settle its parts one after another, until each branch says whether it happens."""
    model = deriver.model
    if meaning.is_about_order(event):
        return
    paths: list[list[Expr]] = []
    pending: list[tuple[list[Expr], Expr]] = [([], event)]
    for _ in range(_MOST_BRANCHES):
        if not pending or len(paths) > _MOST_PATHS:
            break
        path, rest = pending.pop()
        if rest == FALSE or not deriver.is_possible([*path, rest, *known]):
            continue
        parts = [part for part in conjuncts(rest) if leaves(part)]
        if not (open_parts := [part for part in parts if not meaning.place_of(part)]):
            whole = [part for event in path + parts for part in conjuncts(event) if leaves(part)]
            paths.append(meaning.merged(model, sorted(whole, key=deriver.graph.turn)))
            continue
        first = min(meaning.atoms(model, all_of(open_parts)), key=deriver.graph.turn)
        branches: dict[Expr, list[Scalar]] = {}
        for value in deriver.values(first, [*path, *known]):
            branches.setdefault(meaning.substituted(model, rest, {first: value}), []).append(value)
        for settled, values in reversed(branches.items()):
            pending.append(
                ([*path, meaning.event_of(first, values, model.support(first))], settled)
            )
    if pending or not 0 < len(paths) <= _MOST_PATHS or len(leaves(event)) < 2:
        return
    terms = [deriver.chance(all_of(path), known) for path in paths]
    if len(paths) > 1:
        yield StepPlan(rules.CASES, sum_of(terms), effort=1 + deriver.detour(event, known))
    elif set(paths[0]) != set(conjuncts(event)):
        yield StepPlan(rules.RESTATED, terms[0], effort=solving(event, all_of(paths[0])) - 1)


def _shown_axes(deriver: ChanceDeriver) -> list[list[Expr]]:
    tables = (step.detail.table for step in deriver.settled if type(step.detail) is TwoWayTable)
    return [operands(table.quantity, "joint") for table in tables if not table.given]


def table_axes(deriver: ChanceDeriver, about: Expr) -> Iterator[list[Expr]]:
    """The quantities of each joint table, shown or given, whose cells decide it."""
    for axes in _shown_axes(deriver):
        if not leaves(substituted(about, dict.fromkeys(axes, ONE))):
            yield axes
    variables = [deriver.model.variables[name] for name in deriver.graph.variables([about])]
    table = variables[0].joint if variables else None
    if table and all(variable.joint is table for variable in variables):
        yield [Var(name) for name in table.of]


@method("P", 3)
def by_cells(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Add up cells of a joint table."""
    if not known and (axes := next(table_axes(deriver, event), None)):
        cells = [probability(all_of(cell)) for cell in deriver.cases_of(axes, [event])]
        is_in_margin = as_equality(event)[0] in axes and axes in _shown_axes(deriver)
        if is_in_margin or not cells:
            yield StepPlan(TABULATED, None, effort=-STEP)
        elif len(cells) <= _MOST_CELLS:
            yield StepPlan(
                Rule("methods.cells"), sum_of(cells), effort=-1, lettered=len(cells) <= 3
            )
