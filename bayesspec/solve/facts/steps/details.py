"""What the steps about facts have to show besides a formula."""

from dataclasses import dataclass
from typing import Literal

from bayesspec.numbers.values import Number, Value
from bayesspec.query.tree import Expr
from bayesspec.solve.steps.step import Detail


@dataclass(frozen=True)
class Rearranged(Detail):
    """A rule as it is usually written, before it is solved for its unknown."""

    left: Expr
    right: Expr


@dataclass(frozen=True)
class Premise:
    """A fact in linear form: `left` `relation` `value`."""

    left: Expr
    relation: str
    value: Expr


@dataclass(frozen=True)
class Identity(Detail):
    """`subject` = `whole` in every distribution.

    `whole` is `formula`, with or without probabilities that cannot be negative. The formula is
    made of the left sides of the `premises`, which turn it into `value`; `restated` are those that
    are neither a fact as written nor an earlier step. `direction` is 0 for an equation, −1 for a
    lower bound and 1 for an upper one. Where it serves a `ratio`, the subject is that ratio's top
    if its `divisor` is known, and otherwise its top less a multiple of its bottom.
    """

    subject: Expr
    whole: Expr
    formula: Expr
    premises: tuple[Premise, ...]
    restated: tuple[Premise, ...]
    value: Number
    direction: int
    ratio: Expr | None = None
    divisor: Number | None = None


@dataclass(frozen=True)
class Squeeze(Detail):
    """A lower and an upper bound that meet."""

    low: Identity
    high: Identity


@dataclass(frozen=True)
class Examples(Detail):
    """Distributions that fit the facts, each with its value of `subject`.

    A row is a region, whether the subject counts it, and its probability in each distribution.
    The rows are `all` the regions, those `used`, or, where these are too many, the `events`.
    """

    subject: Expr
    rows: tuple[tuple[Expr, bool, tuple[Number, ...]], ...]
    values: tuple[Value, ...]
    shown: Literal["all", "used", "events"]


@dataclass(frozen=True)
class Counterexamples(Detail):
    examples: Examples
    low: Number | None
    high: Number | None


@dataclass(frozen=True)
class Bound(Detail):
    """Why a bound holds, and a distribution that reaches it or is the limit of some that fit.

    `attained` is None where that is beside the point.
    """

    identity: Identity | None
    example: Examples | None
    attained: bool | None


@dataclass(frozen=True)
class RootFinding(Detail):
    """x is `unknown`. Each of the `equations` is a chain of equal things; `polynomial` is 0."""

    unknown: Expr
    others: tuple[tuple[Expr, Expr], ...]
    equations: tuple[tuple[Expr, ...], ...]
    polynomial: Expr
    roots: tuple[tuple[Number, Literal["kept", "outside", "infeasible"]], ...]


@dataclass(frozen=True)
class Diagram(Detail):
    """A Venn diagram. Each region has its events, its probability if known, and its shading."""

    events: tuple[Expr, ...]
    regions: tuple[tuple[tuple[bool, ...], Number | None, bool], ...]
    shaded: Expr
