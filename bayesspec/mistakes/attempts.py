"""What a mistake turns a question into, and the two ways to write one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import wraps
from itertools import islice, zip_longest
from typing import Any, NamedTuple, TypeVar

from bayesspec.core.errors import SpecError
from bayesspec.query.tree import Expr, Measure, leaves, rewrite, substituted
from bayesspec.solve.problem import BuiltProblem

T = TypeVar("T")
_MOST_PARTS = 4


class Attempt(NamedTuple):
    """What was solved in place of the question.

    `reason` names its message, and `mentions` fills that message's blanks. `swaps` pairs each
    part of the right query with what stood in for it; there are none if the problem was changed.
    """

    problem: BuiltProblem
    query: Expr
    reason: str
    swaps: tuple[tuple[Expr, Expr], ...] = ()
    mentions: Mapping[str, Expr] = {}


Attempts = Callable[[BuiltProblem, Expr], Iterator[Attempt]]


class Mistake(NamedTuple):
    """A mistake, and the reasons that its attempts give. Each is the message `mistakes.REASON`.

    `swaps` are those that replace a part of the query. `changes` alter the problem, and also have
    `mistakes.REASON-if` to head their working. `slips` are of scale or rounding: they need no
    working, and as options they would point at the answer.
    """

    code: str
    attempts: Attempts
    swaps: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    slips: tuple[str, ...] = ()


# The reason, and what stands in for a measure.
Swaps = Iterator[tuple[str, Expr]]


def in_turn(sequences: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    rounds = zip_longest(*sequences)
    return (item for items in rounds for item in items if item is not None)


def _unbounded(query: Expr) -> Expr:
    """Someone who has a value for a probability gives that as its bound too."""

    def inside(node: Expr) -> Expr | None:
        if type(node) is not Measure:
            return None
        return node.args[0] if node.kind in ("lower", "upper") else node

    return rewrite(query, inside)


def in_each_part(swap: Callable[[BuiltProblem, Measure], Swaps]) -> Attempts:
    """A mistake in one measure, made in all the parts of a query alike, or in any one."""

    @wraps(swap)
    def mistake(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
        query = _unbounded(query)
        parts = (leaf for leaf in leaves(query) if type(leaf) is Measure and leaf.args)
        by_reason: dict[str, list[tuple[Expr, Expr]]] = {}
        for part in islice(parts, _MOST_PARTS):
            for reason, instead in swap(problem, part):
                by_reason.setdefault(reason, []).append((part, instead))
        for reason, pairs in by_reason.items():
            alike = dict(pairs)
            together = [list(alike.items())] if len(alike) > 1 else []
            for swaps in [*together, *([pair] for pair in pairs)]:
                yield Attempt(problem, substituted(query, dict(swaps)), reason, tuple(swaps))

    return mistake


def altered(
    problem: BuiltProblem,
    sections: Mapping[str, Any] = {},
    settings: Mapping[str, Any] = {},
    assumed: tuple[str, ...] | None = None,
) -> Iterator[BuiltProblem]:
    """The problem with other sections, settings or assumptions, if that is a problem at all."""
    setup, made = problem.setup, None
    spec = problem.spec.model_copy(update=sections) if sections else problem.spec
    suppose = {**problem.suppose, **settings}
    assumed = setup.assumed if assumed is None else assumed
    with suppress(SpecError):
        made = BuiltProblem(spec, setup.folders, problem.variant, suppose, assumed, (), setup.memo)
    if made:
        yield made
