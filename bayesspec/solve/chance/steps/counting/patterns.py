"""Events that only ask which draws are the same, such as two pairs: no kind is special."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from bayesspec.query.tree import (
    Const,
    Expr,
    Op,
    Var,
    leaves,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.kinds import Sorting, views_of
from bayesspec.solve.chance.steps.counting.pool import Counted
from bayesspec.solve.chance.steps.formulas import power, times, ways_to_choose
from bayesspec.solve.steps.notes import Blank, Note, Several, note

_MOST_PATTERNS_TRIED = 120
Sizes = tuple[int, ...]


def only_compares(sorting: Sorting) -> bool:
    """Whether the event only asks which draws are the same, so that no kind is special."""
    views = views_of(sorting.event)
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


def favourable_patterns(sorting: Sorting) -> list[Sizes]:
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


def placings(pattern: Sizes, kinds: int) -> int:
    repeats = math.prod(map(math.factorial, Counter(pattern).values()))
    return math.perm(kinds, len(pattern)) // repeats


def by_patterns(sorting: Sorting, patterns: Sequence[Sizes]) -> Iterator[Counted]:
    if 0 < len(patterns) <= 3:
        terms, notes = zip(*(_pattern(sorting, pattern) for pattern in patterns), strict=True)
        cases = Several(notes, between="methods.or-else")
        said = note("methods.to-get", event=sorting.event, cases=cases, n=len(patterns))
        yield Counted(sum_of(terms), (said,), effort=3 * len(patterns) - 3)


def _pattern(sorting: Sorting, pattern: Sizes) -> tuple[Expr, Note]:
    pool, left, each = sorting.pool, len(sorting.kinds), sorting.stock(0)
    like_things = power(Const(each), pool.taken)
    if pool.replace and max(pattern) == 1:
        key = "methods.all-different" if pool.taken > 2 else "counting.two-different"
        said = note(key, kinds=left, fewer=left - 1)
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
