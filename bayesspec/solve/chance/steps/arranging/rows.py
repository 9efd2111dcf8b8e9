"""Arrangements in a row: a fixed order is divided out, then blocks are tied, then gaps filled."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Aggregate, Const, Expr, Op, all_of, leaves
from bayesspec.solve.chance.steps import formulas
from bayesspec.solve.chance.steps.arranging.line import (
    Bundle,
    Demands,
    Line,
    Mark,
    RowSketch,
    Unit,
    Units,
    Way,
    arrangements,
    demands_of,
    line_of,
)
from bayesspec.solve.chance.steps.arranging.places import by_places, with_replacement
from bayesspec.solve.chance.steps.counting.orders import MOST_RANKED, only_ranks
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import ONE, K, choose, over, power, signed_sum, times
from bayesspec.solve.steps.notes import Blank, Several, ValueList, note

_MOST_PLACINGS, _MOST_LISTED, _MOST_PAIRS = 10_000, 12, 10


def in_a_row(pool: DrawPool, parts: Sequence[Expr], alike: bool) -> Iterator[Way]:
    line = line_of(pool, alike)
    if pool.replace and any(type(leaf) is Aggregate for part in parts for leaf in leaves(part)):
        return
    if (demands := demands_of(pool, line, parts)) and pool.replace:
        yield from with_replacement(line, demands)
    elif demands and (way := arranged(line, demands)):
        yield way


def arranged(line: Line, demands: Demands) -> Way | None:
    if demands.related:
        found = _by_relation(line, demands)
    elif demands.blocks:
        found = _by_blocks(line, demands)
    else:
        found = _by_gaps(line, demands) if demands.apart else by_places(line, demands)
    best = min(found, key=lambda way: way.length, default=None)
    return best or _by_placing_few(line, demands)


def _by_relation(line: Line, demands: Demands) -> Iterator[Way]:
    event, things = all_of(demands.related), list(demands.positions.values())
    holds, rest = (
        compiled(event, list(demands.positions)),
        replace(demands, related=(), positions={}),
    )
    k, named = len(things), line.named(things)
    if only_ranks(event) and k <= MOST_RANKED and _treats_alike(rest, frozenset(things)):
        favourable = sum(map(holds, permutations(range(k))))
        if favourable and (free := arranged(line, rest)):
            said = note(
                "counting.fixed-order", things=named, orders=arrangements(k, k), n=favourable
            )
            ways = over(times(Const(favourable), free.ways), arrangements(k, k))
            yield free._replace(ways=ways, notes=(*free.notes, said), effort=free.effort + 1)
        return
    if line.size**k > _MOST_PLACINGS:
        return
    placings = [p for p in permutations(range(1, line.size + 1), k) if holds(p) is True]
    shapes = {tuple(place - min(placing) for place in placing) for placing in placings}
    if len(placings) == len(shapes) * (line.size - k + 1) and {*map(max, shapes)} == {k - 1}:
        order = tuple(thing for _, thing in sorted(zip(min(shapes), things, strict=True)))
        block = Bundle(order, fixed=int(len(shapes) == 1))
        is_block = len(shapes) in (1, math.factorial(k))
        if is_block and (way := arranged(line, replace(rest, blocks=(*rest.blocks, block)))):
            yield way
            return


def _treats_alike(demands: Demands, things: Units) -> bool:
    """Whether swapping these things among themselves keeps the demands met."""
    sets = [*demands.at.values(), *demands.apart, *(frozenset(b.states) for b in demands.blocks)]
    is_whole = all(things <= each or things.isdisjoint(each) for each in sets)
    is_free = all(things.isdisjoint(block.states) for block in demands.blocks if block.fixed)
    return is_whole and is_free and len({demands.of.get(thing) for thing in things}) == 1


def _by_placing_few(line: Line, demands: Demands) -> Way | None:
    """Place the few things that the demands name, and then the others in any order."""
    units = frozenset(line.stock)
    groups = [*demands.apart, *(block.states for block in demands.blocks), demands.of]
    groups += [min(each, units - each, key=len) for each in demands.at.values()]
    things = line.in_order(frozenset(demands.positions.values()).union(*groups))
    are_single = line.count(things) == len(things) and Bundle not in map(type, things)
    if not (line.takes_all and are_single and things) or line.size ** len(things) > _MOST_PLACINGS:
        return None
    related = compiled(all_of(demands.related), list(demands.positions))
    other = next(iter(units - set(things)), None)

    def holds(placing: tuple[int, ...]) -> bool:
        place, held = (
            dict(zip(things, placing, strict=True)),
            dict(zip(placing, things, strict=True)),
        )
        blocks = [[place[state] for state in block.states] for block in demands.blocks]
        return (
            related([place[thing] for thing in demands.positions.values()]) is True
            and all(held.get(p, other) in allowed for p, allowed in demands.at.items())
            and all(place[thing] in allowed for thing, allowed in demands.of.items())
            and all(max(own) - min(own) < len(own) for own in blocks)
            and all(
                abs(place[a] - place[b]) > 1 for s in demands.apart for a, b in combinations(s, 2)
            )
        )

    if any(block.fixed for block in demands.blocks):
        return None
    placings = list(filter(holds, permutations(range(1, line.size + 1), len(things))))
    return _from_placings(line, things, placings) if placings else None


def _from_placings(line: Line, things: list[Unit], placings: list[tuple[int, ...]]) -> Way:
    k, sets = len(things), sorted({tuple(sorted(placing)) for placing in placings})
    in_any_order = len(placings) == len(sets) * math.factorial(k)
    shown = [ValueList(tuple(map(Const, p)), "()") for p in (sets if in_any_order else placings)]
    dots: list[Blank] = [*shown[:2], note("counting.dots"), shown[-1]]
    gaps = {placing[-1] - placing[0] for placing in sets}
    is_regular = k == 2 and in_any_order and len(gaps) == 1 and len(sets) == line.size - min(gaps)
    key = "counting.placings-any-order" if in_any_order else "counting.placings"
    key = key if is_regular or len(shown) <= _MOST_LISTED else "counting.placings-unlisted"
    listed = Several(tuple(dots if is_regular and len(shown) > 4 else shown), "comma")
    named = Several(tuple(Const(thing) for thing in things if not isinstance(thing, Bundle)))
    own = Const(len(placings))
    if key == "counting.placings-any-order":
        own = times(Const(len(sets)), arrangements(k, k))  # type: ignore[assignment]
    others = line.orders(line.stock.keys() - set(things))
    said = note(key, things=named, places=listed, ways=own)
    effort = 4 if is_regular else 6 + len(shown) * k / 2
    last = [note("counting.others-free", ways=others)] * (others != ONE)
    return Way(times(own, others), (said, *last), effort)


def _by_blocks(line: Line, demands: Demands) -> Iterator[Way]:
    demands = replace(demands, blocks=_chained(line, demands.blocks))
    blocks = demands.blocks
    bundled = [state for block in blocks for state in block.states]
    every = frozenset(range(1, line.size + 1))
    are_in = all(demands.of.get(s, every if line.takes_all else None) == every for s in bundled)
    if not are_in or len(set(bundled)) < len(bundled):
        return
    stock: dict[Unit, int] = dict.fromkeys(blocks, 1)
    stock |= {unit: n for unit, n in line.stock.items() if unit not in bundled}
    shorter = line._replace(stock=stock, size=line.size - line.count(bundled) + len(blocks))
    rest = _carried_over(demands, line.size, shorter) if shorter.size > 0 else None
    if not rest or not (outer := arranged(shorter, rest)):
        return
    inner = [Const(block.fixed) if block.fixed else line.orders(block.states) for block in blocks]
    tied = [
        note(
            "counting.tied-in-order", n=block.fixed, things=Several(tuple(map(Const, block.states)))
        )
        if block.fixed
        else note(
            "counting.tied" if ways != ONE else "counting.tied-alike",
            things=line.named(block.states),
            ways=ways,
        )
        for block, ways in zip(blocks, inner, strict=True)
    ]
    if len(blocks) > 2 and len(set(inner)) == 1 and inner[0] != ONE:
        tied = [
            note(
                "counting.each-tied",
                n=len(blocks),
                size=line.count(blocks[0].states),
                ways=inner[0],
            )
        ]
    said = note(
        "counting.blocks", ties=Several(tuple(tied), between="methods.next"), n=shorter.size
    )
    sketch = (
        RowSketch(tuple(shorter.marks(stock)), "counting.blocks-figure") if line.takes_all else None
    )
    sketch = outer.sketch if rest.apart else sketch
    ways = times(formulas.powers(inner) if len(blocks) > 2 else times(*inner), outer.ways)
    yield Way(ways, (said, *outer.notes), outer.effort + len(blocks), sketch)


def _chained(line: Line, blocks: tuple[Bundle, ...]) -> tuple[Bundle, ...]:
    """Two pairs that share a thing are one block, with that thing in the middle."""
    for a, b in combinations(blocks, 2):
        shared = set(a.states) & set(b.states)
        are_pairs = all(line.count(each.states) == len(each.states) == 2 for each in (a, b))
        if are_pairs and len(shared) == 1 and not a.fixed and not b.fixed:
            [first], [last] = (set(each.states) - shared for each in (a, b))
            others = (block for block in blocks if block not in (a, b))
            return (Bundle((first, *shared, last), fixed=2), *others)
    return blocks


def _carried_over(demands: Demands, size: int, shorter: Line) -> Demands | None:
    """The demands on the row of blocks. Of its places, only the two ends are the same as before."""
    ends, rest = {1: 1, size: shorter.size}, Demands(apart=demands.apart)
    blocks = [(block, frozenset(block.states)) for block in demands.blocks]
    for place, allowed in demands.at.items():
        if place not in ends or any(own & allowed and own - allowed for _, own in blocks):
            return None
        fitting = (block for block, own in blocks if own <= allowed)
        rest = rest.allowing(ends[place], allowed.intersection(shorter.stock).union(fitting))
    middle = frozenset(range(2, size))
    for thing, places in demands.of.items():
        if middle & places and middle - places:
            return None
        inside = range(2, shorter.size) if middle <= places else ()
        if thing in shorter.stock:
            rest = rest.placing(
                thing, frozenset([*inside, *(ends[p] for p in places if p in ends)])
            )
    for block, _ in () if shorter.takes_all else blocks:
        rest = rest.placing(block, frozenset(range(1, shorter.size + 1)))
    return rest if all(each <= shorter.stock.keys() for each in demands.apart) else None


def _by_gaps(line: Line, demands: Demands) -> Iterator[Way]:
    if not line.takes_all or demands.of:
        return
    if len(demands.apart) > 1:
        yield from () if demands.at else _several_apart(line, demands.apart)
        return
    [kept] = demands.apart
    others = frozenset(line.stock) - kept
    if any(place not in (1, line.size) or each != others for place, each in demands.at.items()):
        return
    n, m = line.count(others), line.count(kept)
    gaps = n + 1 - len(demands.at)
    inserted = times(choose(gaps, m), line.orders(kept)) if line.alike else arrangements(gaps, m)
    first = line.orders(others)
    key = "counting.gaps" if first != ONE else "counting.gaps-alike"
    which = note("counting.inner-gaps" if demands.at else "counting.all-gaps", n=gaps)
    said = note(key, n=n, first=first, gaps=which, things=line.named(kept), second=inserted)
    marks = [mark for other in line.marks(others) for mark in (other, Mark("gap"))]
    marks = [Mark("gap"), *marks][1 in demands.at : len(marks) + (line.size not in demands.at)]
    if m <= gaps:
        yield Way(
            times(first, inserted), (said,), 2, RowSketch(tuple(marks), "counting.gaps-figure")
        )


def _several_apart(line: Line, sets: Iterable[Units]) -> Iterator[Way]:
    sets = sorted(sets, key=line.count)
    sizes = list(map(line.count, sets))
    if sum(sizes) > line.count(frozenset().union(*sets)):
        return
    if len(sets) == 2 and sum(sizes) == line.size and sizes[1] - sizes[0] < 2:
        first, second = map(line.orders, sets)
        starts = 2 if sizes[0] == sizes[1] else 1
        some, others = map(line.named, sets)
        said = note(
            "counting.alternate", n=starts, first=first, second=second, some=some, others=others
        )
        yield Way(times(Const(starts), first, second), (said,), 2)
    elif set(sizes) == {2} and len(sets) <= _MOST_PAIRS and not line.alike:
        m, n = len(sets), line.size
        terms = [
            (
                k % 2 == 0,
                times(
                    formulas.ways_to_choose(m, k), power(Const(2), k), arrangements(n - k, n - k)
                ),
            )
            for k in range(m + 1)
        ]
        general = times(Op("^", (Const(2), K)), Op("factorial", (formulas.less(Const(n), K),)))
        yield Way(signed_sum(terms), (note("counting.pairs-apart", k=K, n=m, ways=general),), -m)
