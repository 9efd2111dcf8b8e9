"""The states that a chain or a process can reach, numbered as they are found."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from bayesspec.core import limits
from bayesspec.core.budget import charge
from bayesspec.core.errors import SpecError
from bayesspec.core.graphs import reachable
from bayesspec.language import Message
from bayesspec.numbers.values import Real
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import FALSE, STEPS, Const, Expr, Op, op, walk
from bayesspec.solve.process.engine.residuals import simplified

T = TypeVar("T")
# The values of the process, those of the settled variables, and last the steps made so far.
State = tuple[Any, ...]
Reader = Callable[[State], Mapping[tuple[Any, ...], Real]]

_LONGEST_CYCLE = 1000
_WORK_OF_A_MOVE = 30


class Transition(NamedTuple):
    """One way to the next values. `move` is its place among a process's moves."""

    chance: Const
    values: tuple[Any, ...]
    move: int | None = None


class Dynamics(ABC):
    """How a model starts and moves. `slots` say what each place of a state holds."""

    slots: list[Expr]
    # How many of the slots are values that the moves change.
    width: int
    until: Expr = FALSE
    # The index of the start.
    first: int = 0
    formulas: Sequence[Expr] = ()

    @abstractmethod
    def starts(self, settled: tuple[Any, ...]) -> list[Transition]: ...

    @abstractmethod
    def transitions(self, state: State) -> Iterable[Transition]: ...

    @abstractmethod
    def numbers(self) -> Iterable[Const]:
        """The numbers that its author wrote for probabilities."""

    def label(self, move: int | None) -> str:
        return ""

    def declared(self, settled: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        """The values from which every state can be reached."""
        return [start.values for start in self.starts(settled)]


class Whole(NamedTuple, Generic[T]):
    """Probabilities as weights over one total, since whole numbers multiply fastest."""

    weights: list[tuple[T, Any]]
    total: int


def whole(chances: Iterable[tuple[T, Real]]) -> Whole[T]:
    """A number that is no fraction counts as whole."""
    parts = [(key, getattr(p, "numerator", p), getattr(p, "denominator", 1)) for key, p in chances]
    total = math.lcm(*[below for _, _, below in parts])
    return Whole([(key, above * (total // below)) for key, above, below in parts], total)


def by_slots(
    function: Callable[[State], T], exprs: Iterable[Expr], slots: Sequence[Expr]
) -> Callable[[State], T]:
    """The function, worked out once for each combination of the slots that the formulas read."""
    read = {node for expr in exprs for node in walk(expr)}
    places = [place for place, slot in enumerate(slots) if slot in read]
    key_of: Callable[[State], object] = itemgetter(*places) if places else len
    results: dict[object, T] = {}

    def cached(state: State) -> T:
        if (key := key_of(state)) not in results:
            results[key] = function(state)
        return results[key]

    return cached


class _Clock:
    """The steps made so far, but only as far as some formulas can tell them apart."""

    def __init__(self, formulas: Iterable[Expr]) -> None:
        self.left: Expr = Op("joint", tuple(f for f in formulas if STEPS in walk(f)))
        self.seen: dict[Expr, int] = {}
        self.following: list[int] = []
        self._shift(0)

    def _shift(self, steps: int) -> int:
        self.left = simplified(self.left, {STEPS: op("+", Const(min(steps, 1)), STEPS)}, [STEPS])
        return self.seen.setdefault(self.left, steps)

    def after(self, steps: int) -> int:
        if steps >= _LONGEST_CYCLE:
            return steps + 1
        if steps == len(self.following):
            self.following.append(self._shift(steps + 1))
        return self.following[steps]


class StateSpace:
    """The transition matrix, a row at a time. A state that has `stopped` leads to itself."""

    def __init__(self, dynamics: Dynamics, watched: Sequence[Expr] = ()) -> None:
        """`watched` are a query's formulas that read the steps made so far."""
        self.dynamics = dynamics
        self.states: list[State] = []
        self.stopped: list[bool] = []
        self._numbers: dict[State, int] = {}
        self._rows: dict[int, dict[int, Real]] = {}
        self._whole_rows: dict[int, Whole[int]] = {}
        self._stops = compiled(dynamics.until, dynamics.slots)
        self._clock = _Clock([dynamics.until, *dynamics.formulas, *watched])

    def number(self, state: State) -> int:
        if (found := self._numbers.get(state)) is None:
            if len(self.states) == limits.REACHABLE_STATES:
                (fault,) = limits.too_large(
                    Message("process.states"), limits.REACHABLE_STATES
                ).faults
                raise SpecError(fault._replace(details={"flaw": "process.flaw-states"}))
            found = self._numbers[state] = len(self.states)
            self.states.append(state)
            self.stopped.append(self._stops(state) is True)
        return found

    def starts(self, settled: tuple[Any, ...]) -> Iterator[tuple[int, Transition]]:
        for start in self.dynamics.starts(settled):
            yield self.number((*start.values, *settled, 0)), start

    def arrows(self, number: int) -> list[tuple[int, Transition]]:
        """Each way on from a state, with the state that it leads to."""
        state, width = self.states[number], self.dynamics.width
        if self.stopped[number]:
            return [(number, Transition(Const(1), state[:width]))]
        rest = (*state[width:-1], self._clock.after(state[-1]))
        return [(self.number(way.values + rest), way) for way in self.dynamics.transitions(state)]

    def row(self, number: int) -> dict[int, Real]:
        if (row := self._rows.get(number)) is None:
            row = {}
            for target, way in self.arrows(number):
                chance: Any = way.chance.value
                row[target] = row[target] + chance if target in row else chance
            charge(len(row) * _WORK_OF_A_MOVE)
            self._rows[number] = row
        return row

    def whole_row(self, number: int) -> Whole[int]:
        if number not in self._whole_rows:
            self._whole_rows[number] = whole(self.row(number).items())
        return self._whole_rows[number]

    def reachable(self, starts: Iterable[int]) -> Iterator[int]:
        """The states that these lead to, nearest first."""
        return reachable(starts, self.row)

    def matrix(self, starts: Iterable[int]) -> dict[int, dict[int, Real]]:
        return {number: self.row(number) for number in self.reachable(starts)}
