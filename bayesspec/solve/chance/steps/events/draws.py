"""One draw among several, and the largest or smallest of them."""

from collections.abc import Iterator
from typing import Any

from bayesspec.numbers.values import Label
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, equals, op, probability
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.counting.pool import pool_of, values_by_state
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.formulas import ONE, K, choose, less, over, power
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule


@method("P", 3)
def by_what_is_left(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One draw, when it is known of any others whether they took a thing that it wants."""
    var = meaning.place_of(event)
    if type(var) is not Var or not (row := deriver.row(var, known)):
        return
    variable, parents = deriver.model.variables[var.name], deriver.graph.table_parents(var)
    if variable.form not in ("urn", "outcomes", "counts"):
        return
    wanted = values_by_state(event, variable, row)
    taken: dict[Var, set[Label]] = {}
    for condition in (c for c in known if as_equality(c)[0] not in parents):
        other = meaning.place_of(condition)
        if type(other) is not Var or other.name != var.name or other == var or variable.replace:
            return
        allowed = {s for s, holds in values_by_state(condition, variable, row).items() if holds}
        taken[other] = taken.get(other, allowed) & allowed
    effects = [{wanted[state] is True for state in states} for states in taken.values()]
    if any(len(effect) != 1 for effect in effects):
        return
    left = sum(row.weights[s] for s, holds in wanted.items() if holds is True)
    share = op("/", Const(left - effects.count({True})), Const(row.total - len(taken)))
    is_in_turn = variable.replace or {other.copy for other in taken} == set(range(1, var.copy))
    notes = () if is_in_turn else (note("methods.any-place"),)
    yield StepPlan(rules.PROPORTION, share, notes, effort=-3.5 if is_in_turn else 0)


@method("P", 4)
def by_share(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One draw, when all that is known is how many of them succeeded."""
    var = meaning.place_of(event)
    for each, hits in map(as_equality, known if len(known) == 1 else ()):
        if type(each) is Aggregate and each.op == "count" and type(var) is Var:
            is_own = meaning.place_of(each.arg) == Var(var.name)
            if is_own and type(hits) is int and deriver.model.at_copy(each.arg, var.copy) == event:
                said = note("methods.share", n=hits, copies=each.copies)
                yield StepPlan(rules.PROPORTION, op("/", Const(hits), Const(each.copies)), (said,))


def within(extreme: Expr, level: Any) -> Expr:
    """The largest is at most this, or the smallest at least."""
    return op("<=" if meaning.is_op(extreme, "max") else ">=", extreme, Const(level))


@method("P", 4)
def by_extremes(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """The largest is at most k just when every one is. Other events are differences of those."""
    inner = meaning.deciders(deriver.model, event)[-1:]
    if not inner or not meaning.is_op(extreme := inner[0], "max", "min"):
        return
    assert type(extreme) is Aggregate or type(extreme) is Op
    levels = deriver.values(extreme, known)[:: 1 if extreme.op == "max" else -1]
    inside = meaning.values_where(event, extreme, levels)
    if not 0 < len(inside) < len(levels):
        return
    first, last = levels.index(inside[0]), levels.index(inside[-1])
    if last - first >= len(inside):
        return
    if len(inside) == 1 and event == equals(extreme, inside[0]):
        yield from _one_at_the_edge(deriver, extreme, inside[0], known)
    if not first:
        yield from _all_within(deriver, extreme, inside[-1], known)
        return
    below = probability(within(extreme, levels[first - 1]), known)
    if last == len(levels) - 1:
        yield StepPlan(rules.COMPLEMENT, less(ONE, below))
    else:
        up_to = probability(within(extreme, inside[-1]), known)
        yield StepPlan(Rule("methods.between"), less(up_to, below), effort=-2)


def _all_within(
    deriver: ChanceDeriver, extreme: Expr, level: Any, known: Conditions
) -> Iterator[StepPlan]:
    if type(extreme) is not Aggregate or not (pool := pool_of(deriver, extreme, known)):
        return
    allowed = pool.states_where(within(extreme, level), extreme)
    size, n = pool.size_of(allowed), pool.taken
    if not pool.replace:
        formula = over(choose(pool.stock_of(allowed), n), pool.outcomes)
    else:
        formula = power(over(size, Const(pool.stock)) if pool.is_countable else size, n)
    key = "methods.largest" if extreme.op == "max" else "methods.smallest"
    yield StepPlan(rules.EXTREME, formula, (note(key, quantity=extreme, k=K, n=n),), effort=-1)


def _one_at_the_edge(
    deriver: ChanceDeriver, extreme: Expr, level: Any, known: Conditions
) -> Iterator[StepPlan]:
    """Among different numbers, the largest is k if k is drawn and the others are below it."""
    if type(extreme) is not Aggregate or not (pool := pool_of(deriver, extreme, known)):
        return
    if not pool.replace and set(pool.sizes_by(extreme.arg).values()) == {1}:
        others = pool.stock_of(pool.states_where(within(extreme, level), extreme)) - 1
        key = "methods.largest-is" if extreme.op == "max" else "methods.smallest-is"
        said = note(key, quantity=extreme, k=K, n=pool.taken - 1)
        formula = over(choose(others, pool.taken - 1), pool.outcomes)
        yield StepPlan(rules.COUNTING, formula, (pool.alike, said), effort=-1)
