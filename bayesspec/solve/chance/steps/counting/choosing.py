"""Events that do not depend on the order of the draws: choose the kinds, then the things.

Things are of one kind if the event cannot tell them apart. A tally says how many are drawn of each.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, islice, pairwise
from typing import Any, NamedTuple

from bayesspec.numbers.values import Label
from bayesspec.query.evaluation import apply, compiled, evaluate
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    any_of,
    equals,
    leaves,
    op,
    probability,
    rewrite,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter
from bayesspec.solve.chance.steps.formulas import ONE, power, times, ways_to_choose
from bayesspec.solve.chance.steps.meaning import each_copy
from bayesspec.solve.steps.notes import Blank, Note, Several, ValueList, note

_MOST_TALLIES, _MOST_DRAWS_TRIED, _MOST_PATTERNS_TRIED = 7000, 100_000, 120
_MOST_TERMS, _MOST_LISTED, _MOST_NAMED = 8, 16, 6
Tally = Counter[int]
Sizes = tuple[int, ...]


class Kind(NamedTuple):
    """`values` are those of the features: the expressions of one copy that the event looks at."""

    values: tuple[Any, ...]
    states: list[Label]


class Sorting(NamedTuple):
    """A pool's kinds for one event, and whether that `holds` for draws of the kinds so numbered."""

    pool: DrawPool
    event: Expr
    features: list[Expr]
    kinds: list[Kind]
    holds: Callable[[Sequence[int]], bool]

    def stock(self, kind: int) -> int:
        return self.pool.stock_of(self.kinds[kind].states)

    def size(self, kind: int) -> Const:
        return self.pool.size_of(self.kinds[kind].states)


def _views(expr: Expr) -> list[Expr]:
    """The totals, and the largest parts that each depend on one copy."""
    if type(meaning.place_of(expr)) is Var or type(expr) is Aggregate:
        return [expr]
    parts = expr.args if type(expr) is Op else ()
    return list(dict.fromkeys(view for part in parts for view in _views(part)))


def _sorting(pool: DrawPool, event: Expr) -> Sorting | None:
    views = _views(event)
    if any(type(view) is Aggregate and view.op not in meaning.ORDERLESS for view in views):
        return None
    if pool.named and not _is_symmetric(pool, event):
        return None
    generic = [view.arg if type(view) is Aggregate else each_copy(view) for view in views]
    features = list(dict.fromkeys(generic))
    columns, found = [pool.values(feature) for feature in features], dict[Any, list[Label]]()
    for state in columns[0]:
        found.setdefault(tuple(column[state] for column in columns), []).append(state)
    kinds = [Kind(*kind) for kind in found.items()]
    decide = compiled(event, views)
    shown = [[kind.values[features.index(feature)] for kind in kinds] for feature in generic]

    def value(view: Expr, by_kind: list[Any], hand: Sequence[int]) -> Any:
        if type(view) is Aggregate:
            return apply("or" if view.op == "any" else view.op, [by_kind[kind] for kind in hand])
        return by_kind[hand[pool.named.index(meaning.place_of(view).copy)]]  # type: ignore[union-attr]

    def holds(hand: Sequence[int]) -> bool:
        return decide([value(*each, hand) for each in zip(views, shown, strict=True)]) is True

    return Sorting(pool, event, features, kinds, holds)


def _is_symmetric(pool: DrawPool, event: Expr) -> bool:
    """A swap and a turn give every order, so it is enough that neither changes the event."""
    named = pool.named

    def moved(order: Sequence[int]) -> Expr:
        to = dict(zip(named, order, strict=True))
        return rewrite(event, lambda n: n._replace(copy=to[n.copy]) if type(n) is Var else None)

    if not 1 < len(named) <= _MOST_NAMED:
        return False
    orders = [(named[1], named[0], *named[2:]), (*named[1:], named[0])]
    return all(pool.model.answer(probability(op("!=", event, moved(o)))) == 0 for o in orders)


@counter
def by_choosing(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    if not (sorting := _sorting(pool, event)):
        return
    kinds, n = len(sorting.kinds), pool.taken
    are_even = pool.is_countable and len(set(map(sorting.stock, range(kinds)))) == 1
    if are_even and _only_compares(sorting):
        yield from _by_patterns(sorting, _favourable_patterns(sorting))
        return
    if n > _MOST_TALLIES or (tried := math.comb(kinds + n - 1, n)) > _MOST_TALLIES:
        return
    if tried * n > _MOST_DRAWS_TRIED:
        return
    stocks = list(map(sorting.stock, range(kinds)))
    hands = filter(sorting.holds, combinations_with_replacement(range(kinds), n))
    tallies = [
        tally
        for tally in map(Counter, hands)
        if pool.replace or all(count <= stocks[kind] for kind, count in tally.items())
    ]
    patterns = Counter(tuple(sorted(tally.values(), reverse=True)) for tally in tallies)
    if are_even and kinds > 2 and all(_placings(p, kinds) == m for p, m in patterns.items()):
        yield from _by_patterns(sorting, list(patterns))
    elif tallies:
        yield from _by_values(sorting, tallies)
        yield from _by_kinds(sorting, tallies)


def _only_compares(sorting: Sorting) -> bool:
    """Whether the event only asks which draws are the same, so that no kind is special."""
    views = _views(sorting.event)
    if not sorting.pool.named:
        return len(sorting.features) == 1 and all(
            meaning.is_op(view, "distinct", "pattern") for view in views
        )
    users = (node for node in walk(sorting.event) if type(node) is Op and {*node.args} & {*views})
    return len(sorting.features) == 1 and all(
        user.op in ("=", "!=", "distinct", "pattern") and {*user.args} <= {*views} for user in users
    )


def partitions(n: int, parts: int, largest: int) -> Iterator[Sizes]:
    if not parts and not n:
        yield ()
    for first in range(-(-n // parts), min(largest, n - parts + 1) + 1) if parts else ():
        yield from ((first, *rest) for rest in partitions(n - first, parts - 1, first))


def _favourable_patterns(sorting: Sorting) -> list[Sizes]:
    """The sizes of the sets of like things. Of many draws, only “all different” and the like."""
    pool, n = sorting.pool, sorting.pool.taken
    largest, most = n if pool.replace else sorting.stock(0), min(n, len(sorting.kinds))
    if n > _MOST_PATTERNS_TRIED:
        return []
    lengths: Sequence[int] = range(most, 0, -1)
    if len(total := leaves(sorting.event)) == 1 and meaning.is_op(total[0], "distinct"):
        lengths = meaning.values_where(sorting.event, total[0], lengths)
    every = (sizes for parts in lengths for sizes in partitions(n, parts, largest))
    tried = list(islice(every, _MOST_PATTERNS_TRIED + 1))
    if len(tried) > _MOST_PATTERNS_TRIED:
        return []
    return [p for p in tried if sorting.holds([k for k, m in enumerate(p) for _ in range(m)])]


def _placings(pattern: Sizes, kinds: int) -> int:
    repeats = math.prod(map(math.factorial, Counter(pattern).values()))
    return math.perm(kinds, len(pattern)) // repeats


def _by_patterns(sorting: Sorting, patterns: Sequence[Sizes]) -> Iterator[Counted]:
    if 0 < len(patterns) <= 3:
        terms, notes = zip(*(_pattern(sorting, pattern) for pattern in patterns), strict=True)
        cases = Several(notes, between="methods.or-else")
        said = note("methods.to-get", event=sorting.event, cases=cases, n=len(patterns))
        yield Counted(sum_of(terms), (said,), effort=3 * len(patterns) - 3)


def _pattern(sorting: Sorting, pattern: Sizes) -> tuple[Expr, Note]:
    pool, left, each = sorting.pool, len(sorting.kinds), sorting.stock(0)
    like_things = power(Const(each), pool.taken)
    if pool.replace and max(pattern) == 1:
        said = note("methods.all-different", kinds=left, fewer=left - 1)
        return times(formulas.falling(left, pool.taken), like_things), said
    if pool.replace and len(pattern) == 1:
        return times(Const(left), like_things), note("methods.all-alike", kinds=left)
    factors: list[Expr] = []
    choices: list[Blank] = []
    for size, count in Counter(pattern).items():
        factors.append(ways_to_choose(left, count))
        factors += [] if pool.replace else [power(ways_to_choose(each, size), count)]
        key = "methods.choose-values" if pool.replace else "methods.choose-kinds"
        field = sorting.features[0].field if type(sorting.features[0]) is Var else ""
        key = "methods.choose-cards" if field and not pool.replace else key
        if count == left > 1 and (not pool.replace or not choices):
            key = "counting.each-value" if pool.replace else "counting.each-kind"
        choices.append(note(key, n=count, left=left, size=size, each=each, field=Const(field)))
        left -= count
    if pool.replace:
        factors += [formulas.orders(pattern), like_things]
        choices += [note("methods.choose-order")] * (key != "counting.each-value")
    return times(*factors), note(
        "methods.choose", choices=Several(tuple(choices), between="methods.then")
    )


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
    if len(tallies) > _MOST_LISTED or pool.taken > _MOST_NAMED:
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
    rows = tuple(note(key, values=hand, n=n) for hand, n in zip(hands, ways, strict=True))
    said = note(
        "methods.values-giving", event=sorting.event, rows=Several(rows, between="methods.next")
    )
    yield Counted(sum_of(map(Const, ways)), (said,), effort)


def _are_runs(hands: Sequence[ValueList]) -> bool:
    """Whether each is the one before it, moved up by 1."""
    rows: list[Any] = [[evaluate(value) for value in hand.values] for hand in hands]
    return all([value + 1 for value in first] == second for first, second in pairwise(rows))


def _by_kinds(sorting: Sorting, tallies: list[Tally]) -> Iterator[Counted]:
    if len(tallies) > _MOST_TERMS:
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
        if sorting.pool.replace and len(_views(sorting.event)) == 1 == len(sorting.kinds) - 1
        else 0
    )
    terms = Counter(_term(sorting, tally) for tally in tallies)
    like_once = (times(Const(count), term) for term, count in terms.items())
    yield Counted(sum_of(like_once), (said,), effort=effort)


def _so_many(sorting: Sorting, kind: int, tally: Tally) -> Note:
    """So many of a kind, which is told by as few of the features as set it apart."""
    (values, states), pool = sorting.kinds[kind], sorting.pool
    stock, count = sorting.stock(kind), tally[kind]
    if len(states) == 1 and not pool.variable.fields and type(states[0]) is not bool:
        key = "methods.the-one" if stock == 1 else "methods.of-state"
        key = "methods.state-times" if pool.replace else key
        return note(key, n=count, state=Const(states[0]))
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
