"""One draw among several, and the largest or smallest of them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from bayesspec.numbers.values import Label
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    equals,
    negation,
    op,
    probability,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.counting.pool import pool_of, values_by_state
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.events.trials import SeenCopies, already_drawn
from bayesspec.solve.chance.steps.formulas import ONE, K, choose, less, over, power
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.notes import Note, ValueList, note
from bayesspec.solve.steps.step import Rule

_MOST_LISTED = 12
# The effort of a count that the reader has to take on trust.
_UNEXPLAINED = 40


@method("P", 0.1)
def by_what_is_left(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One draw, when it is known how many of some others took a thing that it wants."""
    var = meaning.place_of(event)
    if type(var) is not Var or not (row := deriver.row(var, known)):
        return
    variable, parents = deriver.model.variables[var.name], deriver.graph.table_parents(var)
    others = [c for c in known if as_equality(c)[0] not in parents]
    if variable.form not in ("urn", "outcomes", "counts") or (others and variable.replace):
        return
    wanted = [s for s, holds in values_by_state(event, variable, row).items() if holds is True]
    gone, hits = [var.copy], 0
    by_place: dict[Expr | None, list[Expr]] = {}
    for condition in others:
        by_place.setdefault(meaning.place_of(condition), []).append(condition)
    for conditions in by_place.values():
        if not (seen := _taken(deriver, event, all_of(conditions))):
            return
        gone, hits = [*gone, *seen.copies], hits + seen.hits
    if len(set(gone)) < len(gone):
        return
    left = sum(row.weights[state] for state in wanted) - hits
    share = op("/", Const(left), Const(row.total - len(gone) + 1))
    notes, effort = _favourable(event, wanted, variable)
    if not variable.replace and set(gone) != set(range(1, var.copy + 1)):
        key = "methods.any-place-left" if others else "methods.any-place"
        said = note(key, i=var.copy, n=row.total - len(gone) + 1)
        # A book gets at an earlier draw from a later one by the definition.
        notes, effort = (*notes, said), effort + (12 if max(gone) > var.copy else 3.5)
    elif others and not notes and deriver.query == probability(event, known):
        sizes = {"n": row.total - len(gone) + 1, "hits": left}
        notes = (note("methods.still-there", given=all_of(others), event=event, **sizes),)
    yield StepPlan(rules.PROPORTION, share, notes, effort=effort)


def _taken(deriver: ChanceDeriver, event: Expr, condition: Expr) -> SeenCopies | None:
    """A condition on one other draw may say more than whether it took a thing that is wanted."""
    other, var = meaning.place_of(condition), meaning.place_of(event)
    if type(other) is not Var or type(var) is not Var or other.name != var.name:
        return already_drawn(deriver, event, condition)
    allowed, wanted = (
        values_by_state(e, deriver.model.variables[var.name]) for e in (condition, event)
    )
    effects = {wanted[state] is True for state in allowed if allowed[state] is True}
    return SeenCopies([other.copy], effects.pop()) if len(effects) == 1 else None


def _favourable(
    event: Expr, wanted: list[Label], variable: Variable
) -> tuple[tuple[Note, ...], float]:
    """The values that count are listed unless they are plain to see, with the effort of that."""
    parts = conjuncts(negation(event) if meaning.is_op(event, "not") else event)
    is_short = len(parts) <= 2 and not (
        variable.fields and any(meaning.is_op(p, "!=") for p in parts[1:])
    )
    is_short &= (
        len(parts) == 1 or bool(variable.fields) or not any(meaning.is_op(p, "in") for p in parts)
    )
    if is_short and all(type(arg) is not Op for part in parts for arg in children(part)):
        return (), -3.5
    is_even = all(type(v) is int for v in wanted) and len({b - a for a, b in pairwise(wanted)}) == 1  # type: ignore[operator]
    if variable.fields or not wanted or not (is_even or len(wanted) <= _MOST_LISTED):
        return (), _UNEXPLAINED
    listed = ValueList(tuple(map(Const, wanted)))
    return (note("methods.holds-for", event=event, values=listed),), 0


@method("P", 4)
def by_share(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """One draw, when all that is known is how many succeeded of some that include it."""
    var = meaning.place_of(event)
    seen = already_drawn(deriver, event, known[0]) if len(known) == 1 else None
    if type(var) is not Var or not seen or var.copy not in seen.copies or len(seen.copies) < 2:
        return
    if deriver.graph.are_alike(event, ()):
        said = note("methods.share", n=seen.hits, copies=len(seen.copies))
        share = op("/", Const(seen.hits), Const(len(seen.copies)))
        yield StepPlan(rules.PROPORTION, share, (said,))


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
