"""Every way to count the outcomes of one variable in which some parts of an event hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Aggregate, Const, Expr, Var, all_of, leaves, walk
from bayesspec.solve.chance.steps import formulas, rules
from bayesspec.solve.chance.steps.arranging import assigning, marks, narrowing, selections
from bayesspec.solve.chance.steps.arranging.digits import by_leading_places
from bayesspec.solve.chance.steps.arranging.line import Way, arrangements, line_of
from bayesspec.solve.chance.steps.arranging.rows import in_a_row
from bayesspec.solve.chance.steps.counting.pool import DrawPool, counts
from bayesspec.solve.chance.steps.formulas import ONE, power, times
from bayesspec.solve.steps.notes import Note, note

_MOST_LISTED_TRIALS = 4
_OF_AN_EVENT = (
    *("to-get", "sets-of-values", "values-giving"),
    *("tallies", "tallies-in-order", "needed", "one-suit"),
)


def ways_of(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """The pool has all the copies of a variable whose outcomes are equally likely."""
    v, has_repeats = pool.variable, max(pool.row.weights.values()) > 1
    if pool.taken == 1:
        allowed = pool.values(all_of(parts)) if parts else dict.fromkeys(pool.row.weights, True)
        n = pool.stock_of(state for state, holds in allowed.items() if holds is True)
        yield Way(Const(n), (note("counting.values-of", name=Const(v.name), n=n),))
        return
    if v.alike_only and not parts:
        yield from selections.by_repeats(pool, bool(v.ordered))
    if v.ordered is False and (v.multisets or (v.alike and has_repeats)):
        yield from selections.by_stars_and_bars(pool, parts)
        return
    if v.ordered is False and not parts:
        yield Way(pool.outcomes, (note("counting.choose", n=pool.taken, stock=pool.stock),))
    if v.ordered is not False:
        yield from in_a_row(pool, parts, v.alike)
        yield from _by_marks(pool, parts)
        yield from () if has_repeats else by_leading_places(pool, all_of(parts))
    if v.ordered and not v.replace and pool.taken < pool.stock:
        yield from narrowing.by_what_is_chosen(pool, parts)
    if v.replace and not has_repeats:
        yield from assigning.by_sizes(pool, parts)
        yield from assigning.by_grouping(pool, parts)
        yield from assigning.by_copying(pool, parts)
        yield from assigning.by_colouring(pool, parts)
        yield from narrowing.without_repeats(pool, parts)
    if parts and not (v.alike and has_repeats):
        yield from narrowing.by_extreme(pool, parts)
        yield from _choose_then_arrange(pool, all_of(parts))


def _choose_then_arrange(pool: DrawPool, event: Expr) -> Iterator[Way]:
    """The counts that probabilities use, made up to whole outcomes."""
    nodes, n = list(walk(event)), pool.taken
    totals = [node for node in nodes if type(node) is Aggregate]
    copies = {node[1:] for node in nodes if type(node) is Var}
    named = tuple(sorted({node.copy for node in nodes if type(node) is Var} - {0}))
    is_plain = all(type(leaf) is Var for total in totals for leaf in leaves(total.arg))
    if totals and (named or not is_plain or any(stretch for _, _, stretch in copies)):
        return
    part = pool if totals else replace(pool, taken=len(named), named=named)
    k, is_ordered = part.taken, pool.variable.ordered is not False
    if k < n and not is_ordered:
        return
    rest = power(Const(pool.stock), n - k) if pool.replace else arrangements(pool.stock - k, n - k)
    last = [note("counting.others-free", ways=rest)] if rest != ONE else []
    for counted in counts(part, event):
        notes = [_without_event(each, event) for each in counted.notes]
        ways, among = counted.ways, counted.out_of or part.outcomes
        if counted.rule == rules.INCLUSION_EXCLUSION:
            notes = [note("counting.in-all", ways=among), *notes, note("counting.sieve")]
        if counted.out_of and not is_ordered:
            continue
        if not counted.out_of and is_ordered and not pool.replace:
            ways = times(ways, arrangements(k, k))
            notes.append(note("counting.then-arrange", n=k, ways=arrangements(k, k)))
        elif counted.out_of and evaluate(among) != math.perm(pool.stock, k):
            ways = times(formulas.choose(pool.stock, k), ways)
            notes.insert(0, note("counting.choose-first", n=k, stock=pool.stock, orders=among))
        yield Way(times(ways, rest), (*notes, *last), counted.effort + 1)


def _without_event(said: Note, event: Expr) -> Note:
    """A count has already said what it is of, or is what the question asks."""
    name = said.key.removeprefix("methods.")
    is_needless = name in _OF_AN_EVENT and dict(said.blanks).get("event") == event
    others = {blank: value for blank, value in said.blanks if blank != "event"}
    return note(f"counting.{name}", **others) if is_needless else said


def _by_marks(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    if not parts or not (marking := marks.marking_of(pool, parts)):
        return
    n, hits = pool.taken, pool.stock_of(marking.states)
    if pool.replace:
        yield from in_trials(pool, parts, marking, Const(hits), Const(pool.stock - hits))
    elif n == pool.stock:
        line = line_of(pool, pool.variable.alike)
        filling = times(
            line.orders(marking.states), line.orders(line.stock.keys() - marking.states)
        )
        first = note("counting.mark-places", n=hits, outcome=marking.event, kind=marking.event)
        last = [note("counting.then-fill", ways=filling)] if filling != ONE else []
        for way in marks.patterns(pool, parts, n, hits):
            yield Way(times(way.ways, filling), (first, *way.notes, *last), way.effort + 6)


def in_trials(
    pool: DrawPool, parts: Sequence[Expr], marking: marks.Marking, hit: Const, miss: Const
) -> Iterator[Way]:
    """Independent trials, whose outcomes have these weights: their numbers, or their chances."""
    n, whole = pool.variable.copies, Const(hit.value + miss.value)  # type: ignore[operator]
    success = note("counting.success", outcome=marking.event)
    total = marks.lone_total(pool, parts) if len(parts) == 1 else None
    if total and total.op == "first":
        k, is_exact = marks.first_is(total, parts[0])
        if k:
            said = note(
                "counting.fail-then-succeed" if is_exact else "counting.all-fail", n=k - is_exact
            )
            ways = times(power(miss, k - is_exact), hit if is_exact else ONE, power(whole, n - k))
            yield Way(ways, (success, said))
    elif total and (longest := marks.at_most(total, parts[0], n)) is not None and longest < n:
        if longest:
            way = marks.without_long_runs(longest, n, hit, miss, whole)
            yield way._replace(notes=(success, *way.notes))
        else:
            yield Way(power(miss, n), (success, note("counting.all-fail", n=n)))
    for part in parts if len(parts) > 1 else ():
        places, k = marks.places_counted(pool, part) or ((), 0)
        others = [other for other in parts if other != part]
        for way in marks.patterns(pool, others, n, k) if len(set(places)) == n else ():
            first = note("counting.mark-successes", n=k, places=n)
            ways = times(way.ways, power(hit, k), power(miss, n - k))
            yield Way(
                ways, (success, first, *way.notes), way.effort + 3 + 8 * (n <= _MOST_LISTED_TRIALS)
            )
