"""Events that several counts, or a sum, decide: the few cases are listed, whatever their order."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

from bayesspec.numbers.arithmetic import total
from bayesspec.numbers.values import is_number
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    conjuncts,
    leaves,
    negation,
    op,
    product_of,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps.counting import choose, one_variable, power, values_by_state
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.chance.steps.details import Combinations, Tallies
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.step import Rule, Step, derive

_MOST_TRIED = 5000
_MOST_TALLIES, _MOST_COMBINATIONS = 6, 16
_LONGEST_COMBINATION = 6


def _drawn(
    deriver: ChanceDeriver, totals: Sequence[Aggregate], context: Conditions
) -> list[Variable]:
    """The variables totalled, if the conditions settle their rows and say nothing else of them."""
    copies = list(dict.fromkeys(leaf for each in totals for leaf in leaves(each.arg)))
    if not all(
        type(v) is Var and deriver.model.is_each_copy(v) and deriver.row(v, context) for v in copies
    ):
        return []
    names = list(dict.fromkeys(v.name for v in copies if type(v) is Var))
    if set(names) & set(deriver.graph.variables(context)) or len({e.copies for e in totals}) > 1:
        return []
    return [deriver.model.variables[name] for name in names]


def _multisets(kinds: Sequence[Any], size: int) -> list[tuple[Any, ...]]:
    is_few = size <= 100 and math.comb(len(kinds) + size - 1, size) <= _MOST_TRIED
    return list(combinations_with_replacement(kinds, size)) if is_few else []


@method(100)
def by_kinds(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """The multinomial formula, or its like for draws without replacement."""
    counts = [e for e in leaves(event) if type(e) is Aggregate and e.op in ("count", "any")]
    if len(counts) < max(2, len(leaves(event))) or not (drawn := _drawn(deriver, counts, context)):
        return None
    if any(type(node) is Op and node.op in ("count", "if") for node in walk(event)):
        return None  # its cases are those of the events within it
    model, n, put_back = deriver.model, counts[0].copies, all(v.replace for v in drawn)
    if not put_back and len(drawn) > 1:
        return None
    firsts = [model.at_copy(each.arg, 1) for each in counts]
    kinds = sorted(model.joint(firsts, measure.given), reverse=True)
    if any(type(truth) is not bool for kind in kinds for truth in kind):
        return None
    holds = compiled(event, counts)

    def totals(some: Sequence[tuple[bool, ...]]) -> list[int]:
        columns = zip(counts, zip(*some, strict=True), strict=True)
        return [sum(column) if each.op == "count" else any(column) for each, column in columns]

    cases = [some for some in _multisets(kinds, n) if holds(totals(some)) is True]
    rows = [tuple(map(some.count, kinds)) for some in cases]
    named = [_named(kind, kinds, [each.arg for each in counts]) for kind in kinds]
    chances = [deriver.reduced(model.at_copy(kind, 1), context) for kind in named]
    if put_back:
        rule, terms = Rule("chance.multinomial"), [_in_any_order(row, chances) for row in rows]
        formula = sum_of(terms)
    else:
        stock: Any = deriver.row(Var(drawn[0].name), context)
        sizes = [int(stock.total * model.answer(chance)) for chance in chances]
        rows = [row for row in rows if all(map(int.__le__, row, sizes))]
        terms = [product_of(map(choose, sizes, row)) for row in rows]
        rule, formula = Rule("chance.several-kinds"), op("/", sum_of(terms), choose(stock.total, n))
    if not 0 < len(rows) <= _MOST_TALLIES or len(kinds) > _MOST_TALLIES:
        return None
    return deriver.by(rule, measure, formula, Tallies(tuple(named), tuple(rows)))


def _named(kind: tuple[bool, ...], kinds: list[tuple[bool, ...]], events: list[Expr]) -> Expr:
    """Describe a kind by as few of the events as tell it from the other kinds."""
    kept = list(range(len(events)))
    for position in sorted(kept, key=kind.__getitem__):
        rest = [n for n in kept if n != position]
        if sum(all(other[n] == kind[n] for n in rest) for other in kinds) == 1:
            kept = rest
    held = [part for n in kept if kind[n] for part in conjuncts(events[n])]
    failed = [
        [part for part in conjuncts(events[n]) if part not in held] for n in kept if not kind[n]
    ]
    return all_of([*held, *(negation(all_of(parts)) for parts in failed)])


def _in_any_order(row: Sequence[int], chances: Sequence[Expr]) -> Expr:
    factors = [power(chance, k) for chance, k in zip(chances, row, strict=True) if k]
    orders: Expr = op("factorial", Const(sum(row)))
    if repeats := [op("factorial", Const(k)) for k in row if k > 1]:
        orders = op("/", orders, product_of(repeats))
    return product_of([orders, *factors] if len(factors) > 1 else factors)


def _one_sum(deriver: ChanceDeriver, event: Expr, context: Conditions) -> Aggregate | None:
    each, *others = leaves(event) or [event]
    if others or type(each) is not Aggregate or each.op != "sum":
        return None
    return each if len(_drawn(deriver, [each], context)) == 1 else None


@method(110)
def by_combinations(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """A sum of a few equally likely draws, as Galileo counted three dice."""
    each = _one_sum(deriver, event, context)
    var = each and one_variable(each.arg)
    if not each or not var or each.copies > _LONGEST_COMBINATION:
        return None
    variable, row, n = deriver.model.variables[var.name], deriver.row(var, context), each.copies
    assert row
    if variable.form not in ("urn", "outcomes"):
        return None
    stock: Counter[Any] = Counter()
    for state, value in values_by_state(each.arg, variable, row).items():
        stock[value] += row.weights[state]
    if not all(map(is_number, stock)):
        return None

    def ways(values: Sequence[Any]) -> int:
        repeats = Counter(values).items()
        if not variable.replace:
            return math.prod(math.comb(stock[value], k) for value, k in repeats)
        orders = math.factorial(n) // math.prod(math.factorial(k) for _, k in repeats)
        return int(orders * math.prod(stock[value] ** k for value, k in repeats))

    holds = compiled(event, [each])
    chosen = [some for some in _multisets(sorted(stock), n) if holds([total(some)]) is True]
    rows = tuple((some, count) for some in chosen if (count := ways(some)))
    if not 0 < len(rows) <= _MOST_COMBINATIONS:
        return None
    whole = power(Const(row.total), n) if variable.replace else choose(row.total, n)
    formula = op("/", sum_of(Const(count) for _, count in rows), whole)
    return derive(
        Rule("chance.combinations"), measure, formula, detail=Combinations(rows, variable.replace)
    )


def is_running_total(deriver: ChanceDeriver, measure: Measure) -> bool:
    """Whether it is about a sum of independent draws, whose distribution is a convolution."""
    context = conjuncts(measure.given)
    each = _one_sum(deriver, measure.args[0], context)
    return bool(each and _drawn(deriver, [each], context)[0].replace)
