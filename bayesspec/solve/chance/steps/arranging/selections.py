"""Selections in which only the number of each kind matters: stars and bars."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

from bayesspec.numbers.values import Label
from bayesspec.query.tree import Aggregate, Const, Expr, Var, leaves, sum_of
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.arranging.line import Mark, RowSketch, Way, marked_by
from bayesspec.solve.chance.steps.counting.patterns import partitions
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import choose, signed_sum, times, ways_to_choose
from bayesspec.solve.steps.notes import Note, Several, ValueList, note

_MOST_CAPPED, _MOST_TERMS, _MOST_SKETCHED, _MOST_PATTERNS = 10, 8, 16, 7


def by_stars_and_bars(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """The parts may bound the number of each kind, and say how many kinds there are."""
    n, stock = pool.taken, {state: w for state, w in pool.row.weights.items() if w}
    if pool.variable.multisets and set(stock.values()) != {1}:
        return
    most = dict.fromkeys(stock, n) if pool.variable.multisets else stock
    bounds, used = {state: range(min(cap, n) + 1) for state, cap in most.items()}, None
    for part in map(meaning.as_counts, parts):
        total, *others = leaves(part) or [part]
        states = marked_by(pool, total) if meaning.is_op(total, "count") else None
        if not others and states and len(states) == 1:
            inside = meaning.values_where(part, total, bounds[states[0]])
            if not inside or inside[-1] - inside[0] >= len(inside):
                return
            bounds[states[0]] = range(inside[0], inside[-1] + 1)
        elif not others and total == Aggregate("distinct", Var(pool.variable.name), n):
            inside = meaning.values_where(part, total, range(1, min(n, len(stock)) + 1))
            if len(inside) != 1 or used:
                return
            used = inside[0]
        else:
            return
    if used == len(stock):
        bounds = {state: range(max(1, each.start), each.stop) for state, each in bounds.items()}
    elif used:
        if set(bounds.values()) == {range(n + 1)}:
            ways = times(ways_to_choose(len(stock), used), choose(n - 1, used - 1))
            first = note("counting.kinds-used", n=used, kinds=len(stock))
            yield Way(ways, (first, _bars_between(n, used)), 2)
        return
    yield from _within(n, bounds) if all(bounds.values()) else ()


def _bars_between(n: int, kinds: int) -> Note:
    return note("counting.bars-between", n=n, kinds=kinds, bars=kinds - 1, gaps=n - 1)


def _within(n: int, bounds: Mapping[Label, range]) -> Iterator[Way]:
    settled = {state: each.start for state, each in bounds.items() if len(each) == 1}
    free = {state: each for state, each in bounds.items() if state not in settled}
    notes = [note("counting.set-aside", amounts=_amounts(settled))] if any(settled.values()) else []
    notes += (
        [note("counting.none-of", things=Several(absent))]
        if (absent := tuple(Const(state) for state, amount in settled.items() if not amount))
        else []
    )
    n, kinds = n - sum(settled.values()), len(free)
    spare = n - sum(each.start for each in free.values())
    caps = {state: len(each) for state, each in free.items() if len(each) <= spare}
    if not kinds or spare < 0 or len(caps) > _MOST_CAPPED:
        return
    if {each.start for each in free.values()} == {1} and not caps:
        yield Way(choose(n - 1, kinds - 1), (*notes, _bars_between(n, kinds)), 2, _sketch(n, kinds))
        return
    if spare < n:
        least = {state: each.start for state, each in free.items()}
        is_even = len(set(least.values())) == 1
        amounts = note("counting.of-each", n=max(least.values())) if is_even else _amounts(least)
        notes.append(note("counting.set-aside", amounts=amounts))
    notes.append(
        note("counting.bars", n=spare, kinds=kinds, bars=kinds - 1, places=spare + kinds - 1)
    )
    overfull = Counter(
        (k, sum(some)) for k in range(len(caps) + 1) for some in combinations(caps.values(), k)
    )
    terms = [
        (k % 2 == 0, times(Const(count), choose(spare - excess + kinds - 1, kinds - 1)))
        for (k, excess), count in overfull.items()
        if excess <= spare
    ]
    if caps:
        is_even = len(caps) == kinds and len(set(caps.values())) == 1
        amounts = note("counting.of-any", n=max(caps.values())) if is_even else _amounts(caps, "or")
        notes.append(note("counting.overfull", amounts=amounts))
    if len(terms) <= _MOST_TERMS:
        yield Way(signed_sum(terms), tuple(notes), 2 * len(notes), _sketch(spare, kinds))


def _amounts(amounts: Mapping[Label, int], last: str = "and") -> Several:
    each = (note("counting.amount", n=n, state=Const(state)) for state, n in amounts.items() if n)
    return Several(tuple(each), last)


def _sketch(stars: int, kinds: int) -> RowSketch | None:
    """One of the outcomes, with shares that are nearly even."""
    if stars + kinds > _MOST_SKETCHED or kinds < 2:
        return None
    shares = [(stars + n) // kinds for n in reversed(range(kinds))]
    marks = [mark for share in shares for mark in (Mark("bar"), *[Mark("place", ("★",))] * share)]
    return RowSketch(tuple(marks[1:]), "counting.bars-figure")


def by_repeats(pool: DrawPool, ordered: bool) -> Iterator[Way]:
    """Some of the letters of a word: the cases are the sizes of the sets of like letters."""
    stocks, n = [w for w in pool.row.weights.values() if w], pool.taken
    lengths = range(1, min(n, len(stocks)) + 1)
    every = (sizes for parts in lengths for sizes in partitions(n, parts, max(stocks)))
    terms, rows = [], []
    for sizes in islice(every, _MOST_PATTERNS + 1):
        choices, used = [], 0
        for size, count in Counter(sizes).items():
            choices.append((sum(stock >= size for stock in stocks) - used, count))
            used += count
        kinds = math.prod(math.comb(max(0, among), count) for among, count in choices)
        term = times(
            *(ways_to_choose(*each) for each in choices),
            formulas.orders(sizes) if ordered else formulas.ONE,
        )
        terms.append(term if kinds else None)
        rows += (
            [
                note(
                    "counting.repeats-row",
                    sizes=ValueList(tuple(map(Const, sizes)), "()"),
                    ways=term,
                )
            ]
            if kinds
            else []
        )
    if len(terms) <= _MOST_PATTERNS:
        key = "counting.repeats-in-order" if ordered else "counting.repeats"
        yield Way(
            sum_of(filter(None, terms)),
            (note(key, rows=Several(tuple(rows), between="methods.next")),),
            6,
        )
