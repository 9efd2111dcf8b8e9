"""Every way to count the outcomes of one variable in which some parts of an event hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bayesspec.numbers.values import Label
from bayesspec.query.evaluation import evaluate
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import Aggregate, Const, Expr, Var, all_of, equals, leaves, sum_of, walk
from bayesspec.solve.chance.steps import formulas, rules
from bayesspec.solve.chance.steps.arranging import assigning, marks, selections
from bayesspec.solve.chance.steps.arranging.digits import by_leading_places
from bayesspec.solve.chance.steps.arranging.line import Way, arrangements, demands_of, line_of
from bayesspec.solve.chance.steps.arranging.places import in_ways, with_replacement
from bayesspec.solve.chance.steps.arranging.rows import arranged
from bayesspec.solve.chance.steps.counting.pool import DrawPool, counts
from bayesspec.solve.chance.steps.formulas import ONE, power, times, ways_to_choose
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.notes import Note, Several, note

_MOST_KINDS, _MOST_SELECTIONS, _MOST_LISTED_TRIALS = 10, 4, 4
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
        yield from _by_what_is_chosen(pool, parts)
    if v.replace and not has_repeats:
        yield from assigning.by_grouping(pool, parts)
        yield from assigning.by_colouring(pool, parts)
    if parts and not (v.alike and has_repeats):
        yield from _choose_then_arrange(pool, all_of(parts))


def in_a_row(pool: DrawPool, parts: Sequence[Expr], alike: bool) -> Iterator[Way]:
    line = line_of(pool, alike)
    if pool.replace and any(type(leaf) is Aggregate for part in parts for leaf in leaves(part)):
        return
    if (demands := demands_of(pool, line, parts)) and pool.replace:
        yield from with_replacement(line, demands)
    elif demands and (way := arranged(line, demands)):
        yield way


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
    is_needless = name in _OF_AN_EVENT and dict(said.blanks)["event"] == event
    others = {blank: value for blank, value in said.blanks if blank != "event"}
    return note(f"counting.{name}", **others) if is_needless else said


def _by_what_is_chosen(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Only a few selections can be arranged as required: each is a case."""
    v, stock = pool.variable, {state: n for state, n in pool.row.weights.items() if n}
    of_order = [part for part in parts if any(map(_tells_order, walk(part)))]
    if not 0 < len(of_order) < len(parts) or len(stock) > _MOST_KINDS:
        return
    tallies = [Aggregate("count", equals(Var(v.name), state), v.copies) for state in stock]
    selections = sorted(pool.model.joint(tallies, all_of(parts)), reverse=True)
    terms, notes = [], []
    for n, amounts in enumerate(selections if len(selections) <= _MOST_SELECTIONS else ()):
        chosen: dict[Label, Any] = {s: k for s, k in zip(stock, amounts, strict=True) if k}
        own = replace(pool, row=ProbabilityRow(chosen, pool.taken))
        if not (way := next(in_a_row(own, of_order, v.alike), None)):
            return
        ways = times(*(ways_to_choose(stock[s], k) for s, k in chosen.items() if not v.alike))
        things = (
            Const(s) if stock[s] == 1 else note("counting.amount", n=k, state=Const(s))
            for s, k in chosen.items()
        )
        notes += [note("counting.chosen-case", n=n + 1)] * (len(selections) > 1)
        notes += [note("counting.chosen", things=Several(tuple(things)), ways=in_ways(ways))]
        notes += way.notes
        terms.append(times(ways, way.ways))
    if terms:
        yield Way(sum_of(terms), tuple(notes), 6 * len(terms))


def _tells_order(node: Expr) -> bool:
    return is_by_order(node) or (type(node) is Var and bool(node.copy or node.stretch))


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
        first = note("counting.mark-places", n=hits, outcome=marking.event)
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
