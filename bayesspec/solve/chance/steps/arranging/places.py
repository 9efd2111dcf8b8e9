"""The places with a rule of their own are filled first; or such things are placed first."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, permutations
from typing import Any, NamedTuple

from bayesspec.query.tree import Const, Expr, sum_of
from bayesspec.solve.chance.steps.arranging.line import (
    Bundle,
    Demands,
    Line,
    Mark,
    RowSketch,
    Way,
    arrangements,
    in_turn,
)
from bayesspec.solve.chance.steps.formulas import ONE, factorial, power, times
from bayesspec.solve.steps.notes import Blank, Note, Several, note

_MOST_CASES, _MOST_STAGES, _MOST_PLACED, _MOST_GROUPS = 4, 6, 2, 4
# For each place, the things that it may hold; or for each thing, the places that it may have.
Choices = Mapping[Any, frozenset[Any]]
Size = Callable[[frozenset[Any]], int]


class Placement(NamedTuple):
    """Items with the same choices, of which so many are `left` whatever was chosen before."""

    items: list[Any]
    allowed: frozenset[Any]
    left: int

    @property
    def ways(self) -> Expr:
        return arrangements(self.left, len(self.items))


def by_places(line: Line, demands: Demands) -> Iterator[Way]:
    units, places = frozenset(line.stock), frozenset(range(1, line.size + 1))
    of = {
        t: allowed for t, allowed in demands.of.items() if allowed != places or not line.takes_all
    }
    at = {place: allowed for place, allowed in demands.at.items() if allowed != units}
    if not at and not of:
        yield from _freely(line)
        return
    by_place = {p: at.get(p, units) - {t for t in of if p not in of[t]} for p in sorted(places)}
    by_place = {place: allowed for place, allowed in by_place.items() if allowed != units}
    if line.alike and max(line.stock.values()) > 1:
        yield from _with_some_settled(line, by_place)
        return
    if line.takes_all or not of:
        yield from _in_stages(line, by_place, line.count, _Account(line, fills=True))
    wanted = {t: of.get(t, places) - {p for p in at if t not in at[p]} for t in line.stock}
    wanted = {t: allowed for t, allowed in wanted.items() if allowed != places or t in of}
    is_few = len(wanted) <= _MOST_PLACED or wanted.keys() == of.keys()
    if is_few and all(line.stock[t] == 1 and (line.takes_all or t in of) for t in wanted):
        yield from _in_stages(line, wanted, len, _Account(line, fills=False))


def _freely(line: Line) -> Iterator[Way]:
    stock, repeats = line.count(line.stock), [t for t, n in line.stock.items() if n > 1]
    has_blocks = any(isinstance(unit, Bundle) for unit in line.stock)
    if not (line.alike and repeats):
        key = "counting.all-orders" if line.takes_all else "counting.some-orders"
        ways = arrangements(stock, line.size)
        yield Way(
            ways,
            (note("counting.units" if has_blocks else key, n=line.size, stock=stock, ways=ways),),
        )
    elif line.takes_all:
        ways, (first, *others) = line.orders(line.stock), dict.fromkeys([*repeats, *line.stock])
        if len(others) == 1 and not isinstance(first, Bundle):
            said = note("counting.two-kinds", n=stock, k=line.stock[first], kind=Const(first))
        elif not has_blocks and len(others) < _MOST_GROUPS and not all(map(_is_letter, line.stock)):
            yield in_turn(stock, line.stock, "counting.first-places")  # type: ignore[arg-type]
            return
        else:
            orders = factorial(stock)
            said = note("counting.multinomial", n=stock, orders=orders, things=line.named(repeats))
        yield Way(ways, (said,))


def _is_letter(unit: object) -> bool:
    """The letters of a word and the digits of a number are counted by the multinomial."""
    return len(str(unit)) == 1 and str(unit).isascii()


def _with_some_settled(line: Line, by_place: Choices) -> Iterator[Way]:
    """Among things that are alike, a place of known kind just leaves one fewer to arrange."""
    if not line.takes_all or any(len(allowed) != 1 for allowed in by_place.values()):
        return
    used = Counter(unit for allowed in by_place.values() for unit in allowed)
    rest = line._replace(stock=Counter(line.stock) - used, size=line.size - len(by_place))
    if rest.takes_all:
        said = note(
            "counting.settled", places=_numbers(by_place, "and"), n=len(by_place), left=rest.size
        )
        for way in _freely(rest):
            yield way._replace(notes=(said, *way.notes), effort=1)


def _numbers(places: Any, last: str) -> Several:
    return Several(tuple(sorted(places)), last)


def _cases(choices: Choices, size: Size) -> list[Choices]:
    """Split until any two sets of choices are nested or apart, so that each count is constant."""
    by_size = sorted(choices, key=lambda item: size(choices[item]))
    for item, other in permutations(by_size, 2):
        own, theirs = choices[item], choices[other]
        if own & theirs and own - theirs and theirs - own:
            first, second = sorted([own - theirs, own & theirs], key=size)
            cases = _cases({**choices, item: first}, size)
            if len(cases) > _MOST_CASES:
                return cases
            return cases + _cases({**choices, item: second}, size)
    return [choices]


def _stages(choices: Choices, size: Size) -> list[Placement]:
    """Nothing, if the case cannot happen."""
    first = {allowed: n for n, allowed in enumerate(dict.fromkeys(choices.values()))}
    order = sorted(choices, key=lambda item: (size(choices[item]), first[choices[item]]))
    stages: list[Placement] = []
    for allowed, items in groupby(order, choices.__getitem__):
        gone = sum(len(stage.items) for stage in stages if stage.allowed <= allowed)
        stages.append(Placement(list(items), allowed, size(allowed) - gone))
    return stages if all(len(stage.items) <= stage.left for stage in stages) else []


class _Account(NamedTuple):
    """Words for stages that each `fills` places, or else places things."""

    line: Line
    fills: bool

    def stage(self, stage: Placement) -> Note:
        line, (items, allowed, _) = self.line, stage
        every = frozenset(line.stock if self.fills else range(1, line.size + 1))
        is_denial = len(every - allowed) < len(allowed)
        shown = every - allowed if is_denial else allowed
        if self.fills:
            key = "counting.fill-but" if is_denial else "counting.fill"
            places, things = _numbers(items, "and"), line.named(shown, "or")
        else:
            key = "counting.put-but" if is_denial else "counting.put"
            places, things = _numbers(shown, "or"), line.named(items)
        blanks: dict[str, Blank] = {"places": places, "things": things, "ways": in_ways(stage.ways)}
        return note(key if shown else "counting.put-anywhere", n=len(places.items), **blanks)


def in_ways(ways: Expr) -> Note:
    return note("counting.in-ways", n=1 if ways == ONE else 2, ways=ways)


def _in_stages(line: Line, choices: Choices, size: Size, telling: _Account) -> Iterator[Way]:
    if len(set(choices.values())) > _MOST_STAGES or len(choices) > 2 * _MOST_STAGES:
        return
    split = _cases(choices, size)
    cases = [stages for case in split if (stages := _stages(case, size))]
    if not cases or len(split) > _MOST_CASES:
        return
    stock, others = line.count(line.stock) - len(choices), line.size - len(choices)
    rest = arrangements(stock, others)
    last = [note("counting.fill-rest", n=others, ways=in_ways(rest))] if others else []
    told = [
        Several((*map(telling.stage, stages), *last), between="counting.then") for stages in cases
    ]
    notes = [note("counting.stages", stages=told[0])]
    if len(cases) > 1:
        notes = [note("counting.case", n=n, stages=each) for n, each in enumerate(told, start=1)]
    ways = sum_of(times(*(stage.ways for stage in stages), rest) for stages in cases)
    sketch = _sketch(line, cases[0], stock) if telling.fills and len(cases) == 1 else None
    yield Way(ways, tuple(notes), 2 * sum(map(len, cases)) + (not telling.fills) / 2, sketch)


def _sketch(line: Line, stages: list[Placement], stock: int) -> RowSketch:
    special = {place: s.left - n for s in stages for n, place in enumerate(s.items)}
    left = iter(range(stock, -1, -1))
    marks = (
        Mark("marked", (place,), special[place])
        if place in special
        else Mark("place", (place,), next(left))
        for place in range(1, min(line.size, 50) + 1)
    )
    return RowSketch(tuple(marks), "counting.places-figure")


def with_replacement(line: Line, demands: Demands) -> Iterator[Way]:
    """The places are filled separately, so their numbers of choices multiply."""
    units = frozenset(line.stock)
    if demands != Demands(at=demands.at) or len(demands.at) > 2 * _MOST_STAGES:
        return
    stock = line.count(units)
    stages = [
        Placement([place], each, line.count(each))
        for place, each in demands.at.items()
        if each != units
    ]
    if not stages:
        said = note("counting.each-place", n=line.size, stock=stock)
        yield Way(power(Const(stock), line.size), (said,))
        return
    others = line.size - len(stages)
    rest = power(Const(stock), others)
    last = [note("counting.fill-rest", n=others, ways=in_ways(rest))] if others else []
    told = Several((*map(_Account(line, fills=True).stage, stages), *last), between="counting.then")
    ways = times(*(stage.ways for stage in stages), rest)
    yield Way(ways, (note("counting.stages", stages=told),), 2 * len(stages))
