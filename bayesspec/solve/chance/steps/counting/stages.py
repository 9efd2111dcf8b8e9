"""Counts that are made of other counts."""

from collections.abc import Iterator

from bayesspec.query.tree import Aggregate, Const, Expr, Var, all_of, conjuncts, negation, walk
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter, shortest_count
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.formulas import times
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.notes import note


@counter
def by_exception(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """Count without one of the requirements, and leave out the outcomes that break it."""
    parts = list(dict.fromkeys(conjuncts(event)))
    for part in parts if 1 < len(parts) <= 4 and not pool.named else ():
        if meaning.is_op(part, "not"):
            others = [other for other in parts if other != part]
            wide, narrow = (
                shortest_count(pool, all_of(some)) for some in (others, [*others, negation(part)])
            )
            if wide and narrow:
                said = note("methods.leave-out", event=negation(part))
                notes = (*wide.notes, said, *narrow.notes)
                effort = wide.effort + narrow.effort + 2
                yield Counted(formulas.less(wide.ways, narrow.ways), notes, effort)
            return


@counter
def by_one_suit(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """All the cards agree in one field: choose its value, then count within those cards."""
    parts = conjuncts(event)
    for part in parts if len(parts) > 1 else ():
        total, value = as_equality(part)
        if type(total) is not Aggregate or (total.op, value) != ("distinct", 1):
            continue
        rest, field = all_of(other for other in parts if other != part), total.arg
        if type(field) is not Var or not field.field or field in walk(rest):
            continue
        suits, sizes = pool.values(field), pool.sizes_by(field)
        first = next(iter(sizes))
        weights = {card: pool.row.weights[card] for card in suits if suits[card] == first}
        one = DrawPool(pool.model, pool.variable, ProbabilityRow(weights, sizes[first]), pool.taken)
        if len(set(sizes.values())) == 1 and (within := shortest_count(one, rest)):
            said = note("methods.one-suit", field=Const(field.field), n=len(sizes))
            ways = times(Const(len(sizes)), within.ways)
            yield Counted(ways, (said, *within.notes), within.effort + 2)
            return
