"""Things to put in a row, and what an event demands of their places."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from bayesspec.numbers.values import INFINITE, Label
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, leaves, negation, op
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import ONE
from bayesspec.solve.steps.notes import Blank, Note, Several, note
from bayesspec.solve.steps.step import Detail

_MOST_NAMED = 5


class Bundle(NamedTuple):
    """Things that move as one. If `fixed` is 1 they keep this order; if 2, also its reverse."""

    states: tuple[Label, ...]
    fixed: int = 0


Unit = Label | Bundle
Units = frozenset[Unit]


class Mark(NamedTuple):
    """One part of a sketch. Its kinds are those of `figures.slots.Slot`."""

    kind: Literal["place", "marked", "block", "gap", "bar"]
    states: tuple[Label, ...] = ()
    choices: int | None = None


@dataclass(frozen=True)
class RowSketch(Detail):
    """A short row, drawn to show a way of counting. The message `caption` says which."""

    marks: tuple[Mark, ...]
    caption: str


class Way(NamedTuple):
    """A count, with the words that account for its formula."""

    ways: Expr
    notes: tuple[Note, ...] = ()
    effort: float = 0
    sketch: RowSketch | None = None

    @property
    def length(self) -> float:
        return formulas.length(self.ways) + self.effort


def told(notes: Iterable[Note], about: Expr) -> tuple[Note, ...]:
    """A handout says a sentence only once, but these are needed again for another count."""
    return tuple(
        note("counting.said", text=each, about=hash((about, n))) for n, each in enumerate(notes)
    )


def in_turn(n: int, sizes: Mapping[Label, int], first: str = "counting.first-share") -> Way:
    """Groups of given sizes are chosen one after another, each from those that are left."""
    factors, stages = [], list[Note]()
    for state, k in sizes.items():
        stages.append(
            note("counting.next-share" if stages else first, n=n, k=k, state=Const(state))
        )
        factors.append(op("C", Const(n), Const(k)))
        n -= k
    said = note("counting.in-turn", stages=Several(tuple(stages), between="counting.then"))
    return Way(formulas.times(*factors), (said,))


def arrangements(n: int, k: int) -> Expr:
    return op("perm", Const(n), Const(k)) if k > 1 else Const(n) if k else ONE


class Line(NamedTuple):
    """So many places to fill from a stock, without replacement."""

    stock: Mapping[Unit, int]
    size: int
    alike: bool
    # The stock before any of it was bundled.
    things: Mapping[Label, int]

    @property
    def takes_all(self) -> bool:
        return self.size == sum(self.stock.values())

    def count(self, units: Iterable[Unit]) -> int:
        return sum(self.stock[unit] for unit in units)

    def orders(self, units: Iterable[Unit]) -> Expr:
        """The orders of all the things of these kinds."""
        sizes = [self.stock[unit] for unit in units]
        if not self.alike or max(sizes, default=0) < 2:
            return arrangements(sum(sizes), sum(sizes))
        repeats = (formulas.factorial(size) for size in sizes)
        is_multinomial = len(sizes) > 2
        whole = formulas.over(formulas.factorial(sum(sizes)), formulas.times(*repeats))
        return whole if is_multinomial else formulas.orders(sizes)

    def in_order(self, units: Iterable[Unit]) -> list[Unit]:
        chosen = set(units)
        return [unit for unit in self.stock if unit in chosen]

    def named(self, units: Iterable[Unit], last: str = "and") -> Blank:
        """“Ann and Bo”, or “the 4 S's”. Any one of them is “Ann or Bo”, or “S”."""
        listed = self.in_order(units)
        if len(listed) > _MOST_NAMED:
            return note(f"counting.so-many-{last}", n=self.count(listed))
        return Several(tuple(self._name(unit, last) for unit in listed), last)

    def _name(self, unit: Unit, last: str) -> Blank:
        if isinstance(unit, Bundle):
            return note("counting.the-block")
        is_several = self.stock[unit] > 1 and last == "and"
        key = "counting.both" if self.stock[unit] == 2 else "counting.all"
        return note(key, n=self.stock[unit], kind=Const(unit)) if is_several else Const(unit)

    def marks(self, units: Iterable[Unit]) -> list[Mark]:
        return [
            Mark("block", tuple(s for s in unit.states for _ in range(self.things[s])))
            if isinstance(unit, Bundle)
            else Mark("place", (unit,))
            for unit in self.in_order(units)
            for _ in range(min(self.stock[unit], 50))
        ]


@dataclass(frozen=True)
class Demands:
    """`at` has what each place may hold, and `of` the places where a single thing must be.

    `related` are events about the places of several single things, which `positions` names.
    """

    at: Mapping[int, Units] = field(default_factory=dict)
    of: Mapping[Unit, frozenset[int]] = field(default_factory=dict)
    blocks: tuple[Bundle, ...] = ()
    apart: tuple[Units, ...] = ()
    related: tuple[Expr, ...] = ()
    positions: Mapping[Expr, Label] = field(default_factory=dict)

    def allowing(self, place: int, units: Units) -> "Demands":
        return replace(self, at={**self.at, place: self.at.get(place, units) & units})

    def placing(self, thing: Unit, places: frozenset[int]) -> "Demands":
        return replace(self, of={**self.of, thing: self.of.get(thing, places) & places})


def line_of(pool: DrawPool, alike: bool) -> Line:
    stock: dict[Any, int] = {state: n for state, n in pool.row.weights.items() if n}
    return Line(stock, pool.variable.copies, alike, stock)


def marked_by(pool: DrawPool, total: Expr) -> tuple[Label, ...] | None:
    """The states that an aggregate's event picks out, if it goes plainly over the whole row."""
    if type(total) is not Aggregate or not meaning.is_event(pool.model, total.arg):
        return None
    if any(type(leaf) is not Var or leaf.copy or leaf.stretch for leaf in leaves(total.arg)):
        return None
    return tuple(state for state, holds in pool.values(total.arg).items() if holds is True)


def demands_of(pool: DrawPool, line: Line, parts: Sequence[Expr]) -> Demands | None:
    demands: Demands | None = Demands()
    for part in parts:
        demands = demands and _with(pool, line, demands, part)
    return demands


def _with(pool: DrawPool, line: Line, demands: Demands, part: Expr) -> Demands | None:
    if type(var := meaning.place_of(part)) is Var:
        allowed = (state for state, holds in pool.values(part).items() if holds is True)
        return demands.allowing(var.copy, frozenset(allowed))
    is_denied = type(part) is Op and part.op == "not"
    claim = negation(part) if is_denied else part
    if meaning.is_op(claim, "together", "apart") and (states := marked_by(pool, claim)):
        if is_denied and not (line.takes_all and line.count(states) == 2):
            return None
        if line.count(states) < 2:
            return demands
        if meaning.is_op(claim, "together") != is_denied:
            return replace(demands, blocks=(*demands.blocks, Bundle(states)))
        return replace(demands, apart=(*demands.apart, frozenset(states)))
    return _with_places(pool, line, demands, part)


def _with_places(pool: DrawPool, line: Line, demands: Demands, part: Expr) -> Demands | None:
    """What is said of where single things stand, or whether they are drawn at all."""
    things: dict[Expr, Label] = {}
    for leaf in leaves(part):
        states = marked_by(pool, leaf) if meaning.is_op(leaf, "first", "any") else None
        if not states or line.count(states) > 1:
            return None
        things[leaf] = states[0]
    if len(things) != 1:
        if not line.takes_all or not all(meaning.is_op(leaf, "first") for leaf in things):
            return None
        positions = {**demands.positions, **things}
        return replace(demands, related=(*demands.related, part), positions=positions)
    [(leaf, thing)], every = things.items(), range(1, line.size + 1)
    if meaning.is_op(leaf, "any"):
        can_miss = bool(meaning.values_where(part, leaf, [False]))
        places = frozenset(every if meaning.values_where(part, leaf, [True]) else ())
    else:
        can_miss = bool(meaning.values_where(part, leaf, [INFINITE]))
        places = frozenset(meaning.values_where(part, leaf, every))
    if line.takes_all or not can_miss:
        return demands.placing(thing, places)
    for place in sorted(set(every) - places):
        demands = demands.allowing(place, frozenset(line.stock) - {thing})
    return demands
