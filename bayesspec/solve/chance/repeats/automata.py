"""A query as a machine that reads a row from left to right, and remembers only what it must.

A node's state is None before it starts, and a `Const` once its value is settled. States are
hashable, so all the rows that lead to one state are counted together.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.values import INFINITE, UNDEFINED, scalar
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.tree import FALSE, TRUE, Const

# What is seen of the thing at one place: a value for each view, by its number.
Look = Mapping[int, Any]
Bounds = tuple[float | Fraction, float | Fraction]


class Automaton(ABC):
    """`start` is the first place that it reads."""

    start: float

    @abstractmethod
    def read(self, state: Any, place: float, look: Look) -> Any:
        """The state after this place, for a node that has started and is not settled."""

    def bounds(self, state: Any) -> Bounds | None:
        """Limits on the value that it will have."""
        return None


class Reading(Automaton):
    """One view of the thing at one place."""

    def __init__(self, view: int, place: float) -> None:
        self.view, self.start = view, place

    def read(self, state: Any, place: float, look: Look) -> Any:
        return Const(look[self.view])


class Operation(Automaton):
    """It waits for its operands; but if it is `eager`, a comparison may go by their bounds."""

    def __init__(self, name: str, operands: Sequence[Automaton | Const], eager: bool) -> None:
        self.name, self.operands = name, operands
        self.start = min(each.start for each in operands if isinstance(each, Automaton))
        self.initial = tuple([each if type(each) is Const else None for each in operands])
        self.by_sign = (
            [apply(name, [sign, 0]) for sign in (-1, 0, 1)] if eager and name in COMPARISONS else []
        )

    def read(self, state: Any, place: float, look: Look) -> Any:
        pairs: Any = zip(self.operands, state or self.initial, strict=True)
        states = tuple(
            [
                s if type(s) is Const or node.start > place else node.read(s, place, look)
                for node, s in pairs
            ]
        )
        if all(type(s) is Const for s in states):
            return Const(scalar(apply(self.name, [s.value for s in states])))
        if self.by_sign and (a := self._bounds(0, states)) and (b := self._bounds(1, states)):
            possible = (a[0] < b[1], a[0] <= b[1] and b[0] <= a[1], b[0] < a[1])
            verdicts = {holds for holds, can in zip(self.by_sign, possible, strict=True) if can}
            if len(verdicts) == 1:
                return Const(True in verdicts)
        return states

    def _bounds(self, side: int, states: tuple[Any, ...]) -> Bounds | None:
        node, state = self.operands[side], states[side]
        if type(state) is Const:
            value = math.inf if state.value is INFINITE else state.value
            return (value, value) if isinstance(value, int | Fraction | float) else None
        return node.bounds(state) if state and isinstance(node, Automaton) else None


class Folding(NamedTuple):
    """How a function of many terms takes them one at a time.

    `step` gives what to remember, or a `Const` if the value is settled. `bounds` is also told how
    many terms are to come.
    """

    empty: Any
    step: Callable[[Any, Any], Any]
    result: Callable[[Any], Any] = lambda memory: memory
    bounds: Callable[[Any, int], Bounds] | None = None


def _joining(name: str) -> Folding:
    joined_by = FUNCTIONS[name].joined_by
    return Folding(None, lambda so_far, x: x if so_far is None else apply(joined_by, [so_far, x]))


def _one_more(sizes: frozenset[tuple[Any, int]], value: Any) -> frozenset[tuple[Any, int]]:
    counts = dict(sizes)
    return frozenset({**counts, value: counts.get(value, 0) + 1}.items())


_BEFORE, _WITHIN, _AFTER = range(3)


def _block(phase: int, holds: bool) -> int | Const:
    if holds:
        return FALSE if phase == _AFTER else _WITHIN
    return _BEFORE if phase == _BEFORE else _AFTER


_COUNT = Folding(0, lambda n, holds: n + holds, bounds=lambda n, left: (n, n + left))
_ANY = Folding(False, lambda _, holds: TRUE if holds else False)
FOLDINGS = {
    **{name: _joining(name) for name in ("+", "*", "sum", "min", "max")},
    "and": Folding(True, lambda _, holds: True if holds else FALSE),
    "or": _ANY,
    "any": _ANY,
    "count": _COUNT,
    "matches": _COUNT,
    "distinct": Folding(
        frozenset(),
        lambda seen, x: seen | {x},
        len,
        lambda seen, left: (len(seen), len(seen) + left),
    ),
    "pattern": Folding(
        frozenset(), _one_more, lambda sizes: tuple(sorted(dict(sizes).values(), reverse=True))
    ),
    "first": Folding(
        0,
        lambda passed, holds: Const(passed + 1) if holds else passed + 1,
        lambda passed: INFINITE,
        lambda passed, left: (passed + 1, math.inf),
    ),
    "run": Folding(
        (0, 0),
        lambda runs, holds: (runs[0] + 1, max(runs[0] + 1, runs[1])) if holds else (0, runs[1]),
        lambda runs: runs[1],
        lambda runs, left: (runs[1], max(runs[0] + left, runs[1])),
    ),
    "together": Folding(_BEFORE, _block, lambda phase: True),
    "apart": Folding(False, lambda last, holds: FALSE if last and holds else holds, lambda _: True),
    "increasing": Folding(
        None, lambda last, x: x if last is None or compare(last, x) < 0 else FALSE, lambda _: True
    ),
}


class Fold(Automaton):
    """A function of many terms. Its state is its memory, and the terms that are under way.

    Unless it is `eager`, it reads every term, since any of them may be undefined.
    """

    def __init__(self, name: str, terms: Sequence[Automaton | Const], eager: bool) -> None:
        self.folding, self.terms, self.eager = FOLDINGS[name], terms, eager
        self.in_order = FUNCTIONS["or" if name == "any" else name].by_order and name != "matches"
        self.start = min(term.start for term in terms if isinstance(term, Automaton))
        self.starting: dict[float, list[tuple[int, Const | None]]] = {}
        begins = [term.start if isinstance(term, Automaton) else self.start for term in terms]
        for n in reversed(range(len(terms) - 1)) if self.in_order else ():
            # A term must be under way before any later one is taken.
            begins[n] = min(begins[n], begins[n + 1])
        for n, (term, place) in enumerate(zip(terms, begins, strict=True)):
            self.starting.setdefault(place, []).append((n, term if type(term) is Const else None))

    def read(self, state: Any, place: float, look: Look) -> Any:
        memory, left, under_way = state or (self.folding.empty, len(self.terms), ())
        waiting: list[tuple[int, Any]] = []
        for n, own in (*under_way, *self.starting.get(place, ())):
            term: Any = self.terms[n]
            if type(own) is not Const and term.start <= place:
                own = term.read(own, place, look)
            if type(own) is not Const or (waiting and self.in_order):
                waiting.append((n, own))
            elif own.value is UNDEFINED:
                return own
            else:
                left -= 1
                memory = memory if type(memory) is Const else self.folding.step(memory, own.value)
        if type(memory) is Const and (self.eager or not left):
            return memory
        return (memory, left, tuple(waiting)) if left else Const(self.folding.result(memory))

    def bounds(self, state: Any) -> Bounds | None:
        memory, left, _ = state
        return self.folding.bounds(memory, left) if self.folding.bounds else None
