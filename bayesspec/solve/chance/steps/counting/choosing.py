"""Events that do not depend on the order of the draws: choose the kinds, then the things.

A tally says how many are drawn of each kind.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, pairwise
from typing import Any

from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    all_of,
    any_of,
    equals,
    leaves,
    op,
    rewrite,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.kinds import MOST_NAMED, Sorting, sorting_of, views_of
from bayesspec.solve.chance.steps.counting.patterns import (
    by_patterns,
    favourable_patterns,
    only_compares,
    placings,
)
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter
from bayesspec.solve.chance.steps.formulas import ONE, power, times, ways_to_choose
from bayesspec.solve.steps.notes import Blank, Note, Several, ValueList, note

_MOST_TALLIES, _MOST_DRAWS_TRIED = 7000, 100_000
_MOST_TERMS, _MOST_LISTED = 8, 16
Tally = Counter[int]


@counter
def by_choosing(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    if not (sorting := sorting_of(pool, event)):
        return
    kinds = len(sorting.kinds)
    are_even = pool.is_countable and len(set(map(sorting.stock, range(kinds)))) == 1
    if are_even and only_compares(sorting):
        yield from by_patterns(sorting, favourable_patterns(sorting))
        return
    tallies = _tallies(sorting)
    patterns = Counter(tuple(sorted(tally.values(), reverse=True)) for tally in tallies)
    if are_even and kinds > 2 and all(placings(p, kinds) == m for p, m in patterns.items()):
        yield from by_patterns(sorting, list(patterns))
    elif tallies:
        yield from _by_values(sorting, tallies)
        yield from _by_kinds(sorting, tallies)


@counter
def by_remainders(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """The remainder of a sum depends only on how many of its terms leave each remainder."""
    found = [node for node in walk(event) if type(node) is Op and node.op == "mod"]
    total, modulus = found[0].args if found else (None, None)
    if type(total) is not Aggregate or total.op != "sum" or type(modulus) is not Const:
        return
    inner = total._replace(arg=op("mod", total.arg, modulus))
    swap: dict[Expr, Expr] = {found[0]: op("mod", inner, modulus)}
    if leaves(reduced := rewrite(event, swap.get)) == [inner] and (
        sorting := sorting_of(pool, reduced)
    ):
        said = note("counting.remainders", modulus=modulus)
        for counted in _by_kinds(sorting._replace(event=event), _tallies(sorting)):
            yield counted._replace(notes=(said, *counted.notes))


def _tallies(sorting: Sorting) -> list[Tally]:
    """Those for which the event holds; none if there are too many to try."""
    pool, kinds, n = sorting.pool, len(sorting.kinds), sorting.pool.taken
    if n > _MOST_TALLIES or (tried := math.comb(kinds + n - 1, n)) > _MOST_TALLIES:
        return []
    if tried * n > _MOST_DRAWS_TRIED:
        return []
    stocks = list(map(sorting.stock, range(kinds)))
    hands = filter(sorting.holds, combinations_with_replacement(range(kinds), n))
    return [
        tally
        for tally in map(Counter, hands)
        if pool.replace or all(count <= stocks[kind] for kind, count in tally.items())
    ]


def _term(sorting: Sorting, tally: Tally) -> Expr:
    if sorting.pool.replace:
        each = (power(sorting.size(kind), count) for kind, count in tally.items())
        return times(formulas.orders(list(tally.values())), *each)
    return times(
        *(
            ONE
            if count == sorting.stock(kind) == 1
            else formulas.choose(sorting.stock(kind), count)
            for kind, count in tally.items()
        )
    )


def _by_values(sorting: Sorting, tallies: list[Tally]) -> Iterator[Counted]:
    """List the numbers drawn, in any order, as Galileo did for three dice."""
    pool, (feature, *others) = sorting.pool, sorting.features
    is_numeric = all(type(kind.values[0]) is not str for kind in sorting.kinds)
    if others or not is_numeric or meaning.is_event(pool.model, feature) or not pool.is_countable:
        return
    if len(tallies) > _MOST_LISTED or pool.taken > MOST_NAMED:
        return
    hands = [
        ValueList(tuple(Const(sorting.kinds[k].values[0]) for k in tally.elements()), "{}")
        for tally in tallies
    ]
    ways: list[Any] = [evaluate(_term(sorting, tally)) for tally in tallies]
    effort = len(hands) * pool.taken / 3 + (6 if pool.replace and pool.taken == 2 else 0)
    if len(set(ways)) == 1 and (len(ways) > 3 or ways[0] == 1):
        first = tallies[0].items()
        each = formulas.powers(ways_to_choose(sorting.stock(kind), m) for kind, m in first)
        each = Const(ways[0]) if pool.replace else each
        shown: list[Blank] = list(hands)
        if len(hands) > 4 and _are_runs(hands):
            shown[2:-1], effort = [note("methods.dots")], pool.taken
        listed = Several(tuple(shown), "comma")
        said = note("methods.sets-of-values", event=sorting.event, n=len(hands), sets=listed)
        notes = (said,) if each == ONE else (said, note("methods.each-in", ways=each))
        yield Counted(times(Const(len(hands)), each), notes, effort)
        return
    key = "methods.in-orders" if pool.replace else "methods.in-ways"
    terms = [
        Const(n) if pool.replace else _term(sorting, t) for n, t in zip(ways, tallies, strict=True)
    ]
    rows = tuple(note(key, values=hand, n=n) for hand, n in zip(hands, ways, strict=True))
    said = note(
        "methods.values-giving", event=sorting.event, rows=Several(rows, between="methods.next")
    )
    yield Counted(sum_of(terms), (said,), effort - sum(formulas.length(t) - 1 for t in terms))


def _are_runs(hands: Sequence[ValueList]) -> bool:
    """Whether each is the one before it, moved up by 1."""
    rows: list[Any] = [[evaluate(value) for value in hand.values] for hand in hands]
    return all([value + 1 for value in first] == second for first, second in pairwise(rows))


def _by_kinds(sorting: Sorting, tallies: list[Tally]) -> Iterator[Counted]:
    if not 0 < len(tallies) <= _MOST_TERMS:
        return
    rows = tuple(
        Several(tuple(_so_many(sorting, kind, tally) for kind in tally)) for tally in tallies
    )
    key = (
        "methods.tallies-in-order" if any(len(tally) > 1 for tally in tallies) else "methods.needed"
    )
    key = key if sorting.pool.replace else "methods.tallies"
    said = note(
        key, event=sorting.event, cases=Several(rows, between="methods.or-else"), n=len(rows)
    )
    # Draws that the event names one by one are taken one by one.
    effort = 1.5 * sum(map(len, tallies)) + (14 if sorting.pool.named else 0)
    # And a count of like trials has its law.
    effort += (
        14
        if sorting.pool.replace and len(views_of(sorting.event)) == 1 == len(sorting.kinds) - 1
        else 0
    )
    terms = Counter(_term(sorting, tally) for tally in tallies)
    like_once = (times(Const(count), term) for term, count in terms.items())
    yield Counted(sum_of(like_once), (said,), effort=effort)


def _so_many(sorting: Sorting, kind: int, tally: Tally) -> Note:
    """So many of a kind, which is told by as few of the features as set it apart."""
    (values, states), pool = sorting.kinds[kind], sorting.pool
    stock, count = sorting.stock(kind), tally[kind]
    if len(values) == 1 and meaning.is_op(sorting.features[0], "mod"):
        return note("counting.with-remainder", n=count, remainder=Const(values[0]))
    if len(states) == 1 and not pool.variable.fields and type(states[0]) is not bool:
        key = "methods.the-one" if stock == 1 else "methods.of-state"
        key = "methods.state-times" if pool.replace else key
        return note(key, n=count, stock=stock, state=Const(states[0]), kind=Const(states[0]))
    if all(value is False for value in values):
        if len(tally) == 1:
            return note("methods.none-giving", outcome=any_of(sorting.features))
        key = "methods.others-times" if pool.replace else "methods.of-other-things"
        return note(key, n=count, stock=stock)
    kept = list(range(len(values)))
    for position in sorted(kept, key=lambda n: values[n] is not False):
        rest = [n for n in kept if n != position]
        if sum(all(other.values[n] == values[n] for n in rest) for other in sorting.kinds) == 1:
            kept = rest
    event = all_of(equals(sorting.features[n], values[n]) for n in kept)
    return note("methods.kind-times" if pool.replace else "methods.of-kind", n=count, outcome=event)
