"""Things are of one kind if an event cannot tell them apart."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bayesspec.numbers.values import Label
from bayesspec.query.evaluation import apply, compiled
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    op,
    probability,
    rewrite,
)
from bayesspec.solve.chance.steps import meaning
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.meaning import each_copy

MOST_NAMED = 6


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


def views_of(expr: Expr) -> list[Expr]:
    """The totals, and the largest parts that each depend on one copy."""
    if type(meaning.place_of(expr)) is Var or type(expr) is Aggregate:
        return [expr]
    parts = expr.args if type(expr) is Op else ()
    return list(dict.fromkeys(view for part in parts for view in views_of(part)))


def sorting_of(pool: DrawPool, event: Expr) -> Sorting | None:
    views = views_of(event)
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

    if not 1 < len(named) <= MOST_NAMED:
        return False
    orders = [(named[1], named[0], *named[2:]), (*named[1:], named[0])]
    return all(pool.model.answer(probability(op("!=", event, moved(o)))) == 0 for o in orders)
