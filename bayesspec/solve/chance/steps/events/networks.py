"""Total probability deep in a network, as one table of cases in place of nested sums."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Var, all_of, conjuncts, sum_of
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import CaseRow, CaseTable
from bayesspec.solve.chance.steps.events.partitions import TOTAL_PROBABILITY
from bayesspec.solve.chance.steps.formulas import number, times
from bayesspec.solve.steps.step import TABULATED

_FEWEST_CAUSES, _MOST_CASES, _MOST_HIDDEN, _MOST_TERMS = 4, 6, 2, 3


@method("P", 40)
def by_table_of_cases(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Two causes cut the network, so that each cell is a short sum of given numbers."""
    graph, effects = deriver.graph, _variables([*conjuncts(event), *known])
    causes = [node for node in graph.ancestors(all_of(effects)) if type(node) is Var]
    if not all(_is_plain(deriver, node) for node in (*effects, *causes)):
        return
    causes = [cause for cause in causes if cause in graph.ancestors(event) and cause not in effects]
    for pair in combinations(causes, 2) if len(causes) >= _FEWEST_CAUSES else ():
        below = _hidden(deriver, _variables(conjuncts(event)), [*pair, *_variables(known)])
        above = _hidden(deriver, pair, _variables(known))
        if below is None or above is None:
            continue
        cases = deriver.cases_of(sorted(pair, key=graph.turn), known)
        if 1 < len(cases) <= _MOST_CASES and (
            plan := _table(deriver, event, known, cases, above, below)
        ):
            yield plan


def _variables(events: Conditions) -> list[Expr]:
    return [as_equality(event)[0] for event in events]


def _is_plain(deriver: ChanceDeriver, node: Expr) -> bool:
    if type(node) is not Var or node != Var(node.name):
        return False
    are_variables = all(type(parent) is Var for parent in deriver.graph.table_parents(node))
    return are_variables and not deriver.model.variables[node.name].joint


def _hidden(deriver: ChanceDeriver, asked: Sequence[Expr], fixed: list[Expr]) -> list[Expr] | None:
    """The variables to add over, if they are few and nothing that is fixed tells of them."""
    found = list(asked)
    for node in found:
        found += [p for p in deriver.graph.parents(node) if p not in (*fixed, *found)]
    is_told = any(node in deriver.graph.ancestors(each) for node in found for each in fixed)
    hidden = found[len(asked) :]
    return None if is_told or len(hidden) > _MOST_HIDDEN else hidden


def _cell(
    deriver: ChanceDeriver, event: Expr, known: Conditions, hidden: list[Expr]
) -> Expr | None:
    """A sum of products of the tables' entries, or one entry where the sum comes to just that."""
    graph, asked = deriver.graph, conjuncts(event)
    value = deriver.answer(deriver.chance(event, known))
    ways = deriver.cases_of(hidden, [*known, *asked]) if hidden and value else [[]]
    products = []
    for way in ways:
        facts = {as_equality(fact)[0]: fact for fact in (*known, *way, *asked)}
        factors = []
        for part in sorted([*way, *asked], key=graph.turn) if value else ():
            row = [facts[parent] for parent in graph.parents(as_equality(part)[0])]
            factors.append(deriver.chance_as_number(part, row)[0])
        products.append(factors)
    if all(not factors or factors[-1].value == value for factors in products):
        return products[0][-1] if value else Const(0)
    terms = [times(*(factor for factor in factors if factor.value != 1)) for factors in products]
    return sum_of(terms) if len(terms) <= _MOST_TERMS else None


def _table(
    deriver: ChanceDeriver,
    event: Expr,
    known: Conditions,
    cases: list[list[Expr]],
    above: list[Expr],
    below: list[Expr],
) -> StepPlan | None:
    rows, using = [], []
    decimal = deriver.works_in_decimals(event)
    for case in cases:
        cells = []
        for about, given, hidden in ((all_of(case), known, above), (event, [*known, *case], below)):
            if not (cell := _cell(deriver, about, given, hidden)):
                return None
            measure = deriver.chance(about, given)
            using.append((measure, StepPlan(TABULATED, cell, effort=-2)))
            cells.append(number(evaluate(cell), decimal) if deriver.is_settled(measure) else cell)
        product = number(math.prod(map(evaluate, cells)), decimal)  # type: ignore[arg-type]
        rows.append(CaseRow(all_of(case), cells[0], cells[1], product))
    return StepPlan(
        TOTAL_PROBABILITY,
        sum_of(row.product for row in rows),
        detail=CaseTable(event, tuple(known), tuple(rows), decimal),
        effort=10,
        needs=tuple(measure for measure, _ in using),
        using=tuple(using),
        lettered=False,
    )
