"""The tables that go with a chance model's steps."""

from dataclasses import dataclass
from typing import NamedTuple

from bayesspec.numbers.values import Exact, Number, Scalar
from bayesspec.query.tree import Const, Expr
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Detail


class Case(NamedTuple):
    event: Expr
    prior: Const
    likelihood: Const
    joint: Exact
    miss: Exact


@dataclass(frozen=True)
class Cases(Detail):
    """The complete group that a total probability is summed over."""

    events: tuple[Expr, ...]


class CaseRow(NamedTuple):
    """A case's chance and the effect's chance in it, each as a formula in numbers."""

    event: Expr
    prior: Expr
    likelihood: Expr
    product: Const


@dataclass(frozen=True)
class CaseTable(Detail):
    """A total probability whose terms are worked out in a table."""

    shows_inputs = True
    effect: Expr
    context: tuple[Expr, ...]
    rows: tuple[CaseRow, ...]
    decimal: bool


@dataclass(frozen=True)
class Partition:
    """A complete group of cases, each with its chance of the `effect`."""

    cases: tuple[Case, ...]
    effect: Expr
    context: tuple[Expr, ...]
    total: Exact
    decimal: bool


@dataclass(frozen=True)
class Paths(Detail):
    """A partition as a tree, where the paths to the effect count, or `only` that of one case."""

    partition: Partition
    only: int | None = None


@dataclass(frozen=True)
class BayesTable(Detail):
    partition: Partition
    posteriors: tuple[Exact, ...]
    asked: frozenset[int]


@dataclass(frozen=True)
class WholeNumbers(Detail):
    """Natural frequencies: how many of a `population` are in each case, and show the effect."""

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
class Outcomes(Detail):
    """Equally likely outcomes, each with a thing for each of the `places`."""

    places: tuple[Expr, ...]
    outcomes: tuple[Outcome, ...]
    ordered: bool
    event: Expr
    given: Expr | None


@dataclass(frozen=True)
class TwoWayTable(Detail):
    """The distribution of two quantities, with its margins. A cell may show its `workings`."""

    table: DistributionTable
    workings: tuple[tuple[Scalar, Expr], ...] = ()


@dataclass(frozen=True)
class JointTable(Detail):
    """Combinations of values, each with its probability and whether the event holds in it."""

    quantities: tuple[Expr, ...]
    given: Expr | None
    rows: tuple[tuple[tuple[Scalar, ...], Number, bool], ...]
    left_out: int
    decimal: bool = False


@dataclass(frozen=True)
class Subnetwork(Detail):
    """The variables that a query needs, parents first."""

    names: tuple[str, ...]
    asked: frozenset[str]
    observed: frozenset[str]


@dataclass(frozen=True)
class ValueGrid(DistributionTable):
    """A distribution that is counted off a table of the quantity for two dice, or the like."""

    places: tuple[Expr, ...] = ()
    axes: tuple[tuple[Scalar, ...], ...] = ()
    cells: tuple[tuple[Scalar, ...], ...] = ()
