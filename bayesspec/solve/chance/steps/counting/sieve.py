"""Inclusion and exclusion among events that are all alike: missing values, matches and sums."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, leaves, op, operands
from bayesspec.solve.chance.steps import formulas, meaning, rules
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter
from bayesspec.solve.chance.steps.formulas import K, choose, less, power, signed_sum, times
from bayesspec.solve.chance.steps.meaning import each_copy
from bayesspec.solve.steps.notes import Note, note

_MOST_TERMS, _MOST_UNEQUAL = 13, 4


class LikeEvents(NamedTuple):
    """So many events, any k of which happen together in `ways(k)` outcomes; None if in none."""

    size: int
    ways: Callable[[int], Expr | None]
    said: Note
    out_of: Expr | None = None


def _missing(pool: DrawPool, values: int, each: int) -> LikeEvents:
    """That a value, which so many things have, does not come up."""
    n = pool.taken

    def ways(k: int) -> Expr | None:
        left = pool.stock - k * each
        if pool.replace:
            return power(Const(left), n) if left else None
        return choose(left, n) if left >= n else None

    left = less(Const(pool.stock), times(Const(each), K))
    general = op("^" if pool.replace else "C", left, Const(n))
    said = note("methods.missing", k=K, n=values, ways=general, choices=op("C", Const(values), K))
    return LikeEvents(values, ways, said)


def _matches(pool: DrawPool, places: int) -> LikeEvents:
    """That a place holds its own thing."""
    stock, n = pool.stock, pool.taken
    general: Expr = op("factorial", less(Const(stock), K))
    general = formulas.over(general, formulas.factorial(stock - n))
    said = note("methods.matches", k=K, n=places, ways=general, choices=op("C", Const(places), K))

    def ways(k: int) -> Expr:
        return formulas.factorial(n - k) if n == stock else formulas.falling(stock - k, n - k)

    return LikeEvents(places, ways, said, formulas.falling(stock, n))


def _family(pool: DrawPool, events: Sequence[Expr]) -> LikeEvents | None:
    """Each event must be about a set of things of its own, and all the sets of one size."""
    if len(events) < 3:
        return None
    if pool.named:
        if pool.replace or len({meaning.place_of(event) for event in events} - {None}) < len(
            events
        ):
            return None
        wanted = list(map(each_copy, events))
    else:
        plain = [meaning.of_one_quantity(pool.model, event) for event in events]
        totals = [leaf for event in plain for leaf in leaves(event) if type(leaf) is Aggregate]
        if plain != [op("=", total._replace(op="count"), Const(0)) for total in totals]:
            return None
        wanted = [total.arg for total in totals]
    sets = [{s for s, holds in pool.values(event).items() if holds is True} for event in wanted]
    sizes = set(map(pool.stock_of, sets))
    if len(sizes) > 1 or sum(map(len, sets)) > len(set().union(*sets)):
        return None
    if pool.named:
        return _matches(pool, len(events)) if sizes == {1} else None
    return _missing(pool, len(events), sizes.pop())


def _recognized(pool: DrawPool, event: Expr) -> tuple[LikeEvents | None, list[int]]:
    """The like events that it is about, and how many of them may happen."""
    model = pool.model
    for quantity in meaning.deciders(model, event)[-1:]:
        if type(quantity) is Aggregate and quantity.op == "distinct":
            sizes = pool.sizes_by(quantity.arg)
            found = meaning.values_where(event, quantity, range(len(sizes), 0, -1))
            each = set(sizes.values())
            family = _missing(pool, len(sizes), each.pop()) if len(each) == 1 else None
            return family, [len(sizes) - values for values in found]
        if type(quantity) is Op and quantity.op in ("count", "matches"):
            happen = meaning.values_where(event, quantity, range(len(quantity.args) + 1))
            return _family(pool, quantity.args), happen
    if meaning.is_op(event, "or"):
        parts = operands(event, "or")
        return _family(pool, parts), list(range(1, len(parts) + 1))
    return _family(pool, [meaning.opposite(model, part) for part in operands(event, "and")]), [0]


@counter
def by_inclusion_exclusion(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    family, happen = _recognized(pool, event) if pool.is_countable else (None, [])
    if not family:
        return
    n = family.size
    happen = [m for m in happen if family.ways(m)]
    is_union = happen == [m for m in range(1, n + 1) if family.ways(m)]
    if not is_union and len(happen) != 1:
        return
    m = 0 if is_union else happen[0]
    terms = [
        (k % 2 == is_union, times(Const(math.comb(n - m, k)), ways))
        for k in range(is_union, min(n - m, _MOST_TERMS) + 1)
        if (ways := family.ways(m + k))
    ]
    if n - m > _MOST_TERMS and family.ways(m + _MOST_TERMS + 1):
        return
    notes = (family.said, note("methods.exactly-those", n=m)) if m else (family.said,)
    ways = times(formulas.ways_to_choose(n, m), signed_sum(terms))
    effort = 3 + 4 * bool(m) - formulas.length(ways) / 3
    yield Counted(ways, notes, effort, rules.INCLUSION_EXCLUSION, family.out_of)


@counter
def by_unequal_kinds(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """Every kind comes up, of a few that differ in size, so each set of them has its own term."""
    total, *others = leaves(event) or [event]
    if others or type(total) is not Aggregate or total.op != "distinct" or not pool.is_countable:
        return
    sizes, n = list(pool.sizes_by(total.arg).values()), pool.taken
    wanted = meaning.values_where(event, total, range(1, len(sizes) + 1))
    if len(sizes) <= _MOST_UNEQUAL and len(set(sizes)) > 1 and wanted == [len(sizes)]:
        kept = Counter(
            (k % 2 == 0, pool.stock - sum(gone))
            for k in range(len(sizes))
            for gone in combinations(sizes, k)
        )
        terms = [
            (added, times(Const(count), power(Const(left), n) if pool.replace else choose(left, n)))
            for (added, left), count in kept.items()
            if pool.replace or left >= n
        ]
        said = note("counting.unequal-kinds")
        yield Counted(signed_sum(terms), (said,), 6, rules.INCLUSION_EXCLUSION)


@counter
def by_bounded_sums(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """De Moivre's count for dice: all ways to write the total, less those with a part too large."""
    total, *others = leaves(event) or [event]
    if others or type(total) is not Aggregate or total.op != "sum" or not pool.replace:
        return
    sizes, n = pool.sizes_by(total.arg), pool.taken
    if type(total.arg) is not Var or any(type(face) is not int for face in sizes):
        return
    low, faces = min(sizes), len(sizes)
    if max(sizes) - low >= faces or pool.stock > faces or not pool.is_countable:
        return
    totals = range(n * low, n * max(sizes) + 1)
    inside: list[Any] = meaning.values_where(event, total, totals)
    if not inside or (len(inside) > 1 and inside != list(totals[: len(inside)])):
        return
    spare, bars = inside[-1] - n * low, n if len(inside) > 1 else n - 1
    if spare // faces >= _MOST_TERMS or not bars:
        return
    terms = [
        (k % 2 == 0, times(Const(math.comb(n, k)), choose(spare - k * faces + bars, bars)))
        for k in range(spare // faces + 1)
    ]
    if len(terms) == 1:
        said = note("counting.unbounded-sums", event=event, high=max(sizes))
        yield Counted(terms[0][1], (said,), 30)
        return
    general = op("C", less(Const(spare + bars), times(Const(faces), K)), Const(bars))
    said = note(
        "methods.bounded-sums",
        event=event,
        unbounded=choose(spare + bars, bars),
        high=max(sizes),
        k=K,
        n=n,
        ways=general,
    )
    yield Counted(signed_sum(terms), (said,), 30, rules.INCLUSION_EXCLUSION)
