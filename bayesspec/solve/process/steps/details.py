"""What the steps of a chain or a process have to show."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from bayesspec.numbers.values import Real, Scalar
from bayesspec.query.tree import Const, Expr, Symbol, rewrite
from bayesspec.solve.steps.step import Detail


class Situation(NamedTuple):
    """A state as the reader sees it. `primes` tell apart those that differ only in their past."""

    values: tuple[Any, ...]
    primes: int = 0


class Legend(NamedTuple):
    """What a situation's values are of, and for each that has primes, one way to get there."""

    slots: tuple[Expr, ...]
    pasts: tuple[tuple[Situation, tuple[Situation, ...]], ...] = ()


class TransitionMatrix(NamedTuple):
    legend: Legend
    states: tuple[Situation, ...]
    rows: tuple[tuple[Const, ...], ...]


def unknown(number: int) -> Symbol:
    """It stands for an unknown of some equations, whose letter the narrator chooses."""
    return Symbol("unknown", (Const(number),))


def share(state: Situation) -> Symbol:
    return Symbol("π", tuple(map(Const, state.values)))


def message(letter: str, index: int, state: Situation) -> Symbol:
    """α₂(rain), or the like of another pass."""
    return Symbol(letter, (Const(index),), "", tuple(map(Const, state.values)))


@dataclass(frozen=True, eq=False)
class Remark(Detail):
    """The message `key`, with each of `about` in the blank of its name."""

    key: str
    about: tuple[tuple[str, Expr | tuple[Expr, ...]], ...] = ()


@dataclass(frozen=True)
class Restart(Detail):
    """A condition fixes the state at an index, and what went before no longer matters."""

    legend: Legend
    state: Situation
    index: int


@dataclass(frozen=True)
class Escape(Detail):
    """A path after which a counter is sure to be infinite, so that a mean has this `value`."""

    counter: Expr
    legend: Legend
    path: tuple[Situation, ...]
    value: Scalar


class Path(NamedTuple):
    """`moves` are given only if they all have labels."""

    states: tuple[Situation, ...]
    moves: tuple[int, ...]
    product: Expr


@dataclass(frozen=True)
class PathList(Detail):
    """They are `cut` if they end as soon as the event is certain."""

    event: Expr
    legend: Legend
    paths: tuple[Path, ...]
    cut: bool


class Mix(NamedTuple):
    """Paths that are the same moves in any order, and then a `last` one if that is fixed.

    Each of the `rounds` is the steps that have the same chances, and each move with its count.
    """

    rounds: tuple[tuple[tuple[int, ...], tuple[tuple[int, int], ...]], ...]
    last: int | None


@dataclass(frozen=True)
class Mixes(Detail):
    event: Expr
    mixes: tuple[Mix, ...]


class Twig(NamedTuple):
    state: Situation
    move: int | None
    chance: Const
    twigs: tuple["Twig", ...]
    value: Scalar | None


@dataclass(frozen=True)
class PathTree(Detail):
    """Each leaf has the value of the `quantity` there."""

    quantity: Expr
    legend: Legend
    twigs: tuple[Twig, ...]


class Entry(NamedTuple):
    state: Situation
    chance: Real
    marked: bool = False
    # The query's value, if the path ends here.
    ending: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class StepTable(Detail):
    """The probability of each state at each index. With a `matrix`, each row is a product."""

    legend: Legend
    rows: tuple[tuple[int, tuple[Entry, ...]], ...]
    matrix: TransitionMatrix | None = None
    event: Expr | None = None


@dataclass(frozen=True)
class Recurrence(Detail):
    """The mean of a `quantity` at one index is `factor` times that at the last, plus `constant`.

    For an event, `branches` are its chances after it has held, and after it has not.
    """

    quantity: Expr
    factor: Const
    constant: Const
    fixed_point: Const | None
    index: int
    start: Const
    # The start, less the fixed point.
    gap: Const
    branches: tuple[Const, Const] | None


@dataclass(frozen=True)
class Passing(Detail):
    """The probability that the path passes through each state."""

    legend: Legend
    chances: tuple[tuple[Situation, Real], ...]


@dataclass(frozen=True)
class Hops(Detail):
    """Hops of 1 (`near`) or 2 (`far`). The `formula` in i is the chance of landing i on."""

    legend: Legend
    start: int
    near: Const
    far: Const
    ratio: Const
    formula: Expr

    def at(self, distance: Expr) -> Expr:
        return rewrite(self.formula, lambda node: distance if type(node) is Symbol else None)


class Unknown(NamedTuple):
    """States that are alike share one. Its `exits` are to other unknowns, or to endings."""

    states: tuple[Situation, ...]
    formula: Expr
    value: Real
    exits: tuple[tuple[int, Const], ...]


Sought = Literal["chance", "mean", "square", "part"]


@dataclass(frozen=True)
class FirstSteps(Detail):
    """Equations for the `chance` of an event, or for a counter's `mean` or mean `square`, or for
    the `part` of its mean that comes from the paths that meet a condition.

    The `endings` are numbered after the unknowns: each has its value and its states. A long list
    of unknowns is cut short, and `count` is how many there are.
    """

    sought: Sought
    about: Expr
    given: Expr | None
    legend: Legend
    unknowns: tuple[Unknown, ...]
    endings: tuple[tuple[Real, tuple[Situation, ...]], ...]
    count: int


@dataclass(frozen=True)
class Ruin(Detail):
    """A walk by ones from `low` to `high`, both of which end it. A chance is 1 at the `goal`."""

    sought: Sought
    about: Expr
    legend: Legend
    low: int
    high: int
    goal: int
    up: Const
    down: Const
    stay: Const
    solution: Expr


@dataclass(frozen=True)
class Stages(Detail):
    """States that are passed in turn, each left with its own chance at every step."""

    about: Expr
    legend: Legend
    stages: tuple[tuple[Situation, Const], ...]


@dataclass(frozen=True)
class Balance(Detail):
    """A closed class's stationary distribution, with each state's inflow and share."""

    form: Literal["equations", "uniform", "neighbours"]
    matrix: TransitionMatrix
    inflows: tuple[Expr, ...]
    shares: tuple[Real, ...]
    given: Expr | None
    # Whether the shares are what the question asks for.
    is_answer: bool = False


@dataclass(frozen=True)
class Classes(Detail):
    """The closed classes, each with its period."""

    legend: Legend
    classes: tuple[tuple[tuple[Situation, ...], int], ...]
    is_all: bool
    for_limit: bool


class Cell(NamedTuple):
    """`before` is the best state one step earlier, in Viterbi's table."""

    value: Real
    formula: Expr | None = None
    before: int | None = None


class Observed(NamedTuple):
    when: int
    seen: Expr | None
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class PassTable(Detail):
    """The columns of the forward (α), backward (β) or Viterbi (δ) pass, in the order found."""

    letter: str
    matrix: TransitionMatrix
    columns: tuple[Observed, ...]
    path: tuple[int, ...] = ()
