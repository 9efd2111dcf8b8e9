"""The tables that go with a chance model's steps."""

from dataclasses import dataclass
from typing import NamedTuple

from bayesspec.numbers.values import Exact, Number, Scalar
from bayesspec.query.tree import Const, Expr
from bayesspec.solve.steps.deriver import DistributionTable


class Case(NamedTuple):
    event: Expr
    prior: Const
    likelihood: Const
    joint: Exact
    miss: Exact


@dataclass(frozen=True)
class Partition:
    """A complete group of cases, each with its chance of the `effect`."""

    cases: tuple[Case, ...]
    effect: Expr
    context: tuple[Expr, ...]
    total: Exact
    decimal: bool


@dataclass(frozen=True)
class Paths:
    """A partition as a tree, where the paths to the effect count, or `only` that of one case."""

    partition: Partition
    only: int | None = None


@dataclass(frozen=True)
class BayesTable:
    partition: Partition
    posteriors: tuple[Exact, ...]
    asked: frozenset[int]


@dataclass(frozen=True)
class WholeNumbers:
    """Of a `population`, so many are in each case, and so many of those show the effect."""

    partition: Partition
    population: int
    members: tuple[int, ...]
    affected: tuple[int, ...]
    asked: int


class Thing(NamedTuple):
    """A state of a variable; `number` tells apart the like things in an urn."""

    state: Scalar
    number: int = 0


class Outcome(NamedTuple):
    things: tuple[Thing, ...]
    in_condition: bool
    in_event: bool


@dataclass(frozen=True)
class Outcomes:
    """Equally likely outcomes, each with a thing for each of the `places`."""

    places: tuple[Expr, ...]
    outcomes: tuple[Outcome, ...]
    ordered: bool
    event: Expr
    given: Expr | None


@dataclass(frozen=True)
class Trials:
    """`taken` things, where `hits` of the `stock` (or a share `chance`) make `success` true."""

    success: Expr
    taken: int
    stock: int = 0
    hits: int = 0
    chance: Const | None = None
    given: Expr | None = None


@dataclass(frozen=True)
class SummedTerms:
    """The numbers of successes to add up, where they are too many to write out."""

    trials: Trials
    counts: tuple[int, ...]
    spread: DistributionTable | None


@dataclass(frozen=True)
class DrawnPattern:
    """A draw from `kinds` kinds of `each` things, which falls into sets of these sizes."""

    kinds: int
    each: int
    taken: int
    pattern: tuple[int, ...]
    replace: bool


@dataclass(frozen=True)
class Tallies:
    """Each draw is of one of the `kinds`. A row has how many there are of each, in one case."""

    kinds: tuple[Expr, ...]
    rows: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Combinations:
    """The values that make an event true, in any order, with the number of outcomes for each."""

    rows: tuple[tuple[tuple[Scalar, ...], int], ...]
    ordered: bool


@dataclass(frozen=True)
class JointTable:
    """Combinations of values, each with its probability and whether the event holds in it."""

    quantities: tuple[Expr, ...]
    given: Expr | None
    rows: tuple[tuple[tuple[Scalar, ...], Number, bool], ...]
    left_out: int
    decimal: bool = False


@dataclass(frozen=True)
class Subnetwork:
    """The variables that a query needs, parents first."""

    names: tuple[str, ...]
    asked: frozenset[str]
    observed: frozenset[str]
