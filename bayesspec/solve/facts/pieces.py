"""All the distributions that fit some facts, as a few polytopes: one for each feasible root."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, permutations
from typing import TYPE_CHECKING, NamedTuple

from bayesspec.numbers.values import Real, Symbolic
from bayesspec.solve.facts.polytope import Constraint, Polytope
from bayesspec.solve.facts.reading import Chance, Fact, Independence
from bayesspec.solve.facts.regions import Regions

if TYPE_CHECKING:
    from bayesspec.solve.facts.unknown import UnknownChance

# How far from its least value to its greatest a free unknown is tried.
TRIALS = [Fraction(*pair) for pair in [(1, 2), (1, 5), (0, 1), (1, 1), (9, 10), (1, 100)]]
_MOST_TRIALS = 60


class Piece(NamedTuple):
    """While an independence is `pending`, the polytope also holds distributions that break it.

    `solved` has each unknown that was solved for on the way here, with the root taken.
    """

    polytope: Polytope
    pending: tuple[Independence, ...] = ()
    solved: tuple[tuple["UnknownChance", Real], ...] = ()


def pieces(regions: Regions, facts: Sequence[Fact]) -> list[Piece]:
    claims = [claim for fact in facts for claim in fact.claims]
    polytope = Polytope.of_all(regions.size).where(c for claim in claims for c in claim.constraints)
    pending = tuple(claim.independence for claim in claims if claim.independence)
    return list(_resolved(regions, Piece(polytope, pending))) if polytope else []


def conflict(regions: Regions, facts: Sequence[Fact]) -> list[Fact]:
    """A minimal inconsistent subset of facts that cannot all hold."""
    needed: list[Fact] = []

    def fails(count: int) -> bool:
        return not pieces(regions, [*needed, *facts[:count]])

    end = len(facts)
    while end := bisect_left(range(end), True, key=fails):
        end -= 1
        needed.insert(0, facts[end])
    return needed


def _resolved(regions: Regions, piece: Piece) -> Iterator[Piece]:
    while known := _known(regions, piece) or _known_given_another(regions, piece):
        if not (smaller := _with_known(regions, piece, known)):
            return
        piece = smaller
    # One irrational root is as far as exact arithmetic goes here.
    if not piece.pending or any(isinstance(root, Symbolic) for _, root in piece.solved):
        yield piece
        return
    from bayesspec.solve.facts.unknown import unknowns

    if not (unknown := next(unknowns(regions, piece.polytope, piece.pending), None)):
        yield piece
        return
    pending = tuple(i for i in piece.pending if not unknown.others.keys() >= set(i.chances()))
    for root in unknown.roots():
        if 0 <= root <= 1 and (
            polytope := piece.polytope.where(unknown.constraints(regions, root))
        ):
            yield from _resolved(
                regions, Piece(polytope, pending, (*piece.solved, (unknown, root)))
            )


def _known(regions: Regions, piece: Piece) -> dict[Chance, Real]:
    """The probabilities that are known, of events whose independence is still to be used."""
    return {
        (event, within): p
        for independence in piece.pending
        for event, within in independence.chances()
        for p in [piece.polytope.ratio(regions.form(event & within), regions.form(within))]
        if p is not None
    }


def _known_given_another(regions: Regions, piece: Piece) -> dict[Chance, Real]:
    """By independence, P(A) is also P(A | B), provided that B is sure to be possible."""
    polytope, form = piece.polytope, regions.form
    for events, within in piece.pending:
        for event, other in permutations(events, 2):
            for given in (within & other, within & ~other):
                if polytope.vanishes(form(given)):
                    continue
                p = polytope.ratio(form(event & given), form(given))
                if p is not None and not polytope.where([Constraint(form(given))]):
                    return {(event, within): p}
    return {}


def _with_known(regions: Regions, piece: Piece, known: Mapping[Chance, Real]) -> Piece | None:
    """A known event takes its share of every cell of the others, which stay independent."""
    constraints, pending = [], []
    for events, within in piece.pending:
        others = list(events)
        for event in events:
            if (p := known.get((event, within))) is not None and len(others) > 1:
                others.remove(event)
                constraints += [
                    Constraint(regions.form(cell & event).plus(regions.form(cell), -p))
                    for _, cell in regions.cells(others, within)
                ]
        if len(others) > 1:
            pending.append(Independence(tuple(others), within))
    polytope = piece.polytope.where(constraints)
    return Piece(polytope, tuple(pending), piece.solved) if polytope else None


def sample(regions: Regions, piece: Piece, first: int) -> Piece | None:
    """A part of a piece in which every fact holds, found by trying values for its free unknowns."""
    trials = TRIALS[first:] + TRIALS[:first]
    return next(_tried(regions, piece, trials, iter(range(_MOST_TRIALS))), None)


def _tried(
    regions: Regions, piece: Piece, trials: list[Fraction], allowance: Iterator[int]
) -> Iterator[Piece]:
    if not piece.pending:
        yield piece
        return
    ranges = {
        (event, within): [
            piece.polytope.bound(regions.form(event & within), regions.form(within), direction) or 0
            for direction in (-1, 1)
        ]
        for event, within in piece.pending[0].chances()[:-1]
    }
    # All at once is quickest where they are free; one at a time copes with ties between them.
    choices = [(ranges, trials[0])] if len(ranges) > 1 else []
    choices += [(dict(islice(ranges.items(), 1)), share) for share in trials]
    for (some, share), _ in zip(choices, allowance, strict=False):
        known = {chance: low + (high - low) * share for chance, (low, high) in some.items()}
        if fixed := _with_known(regions, piece, known):
            for smaller in _resolved(regions, fixed):
                yield from _tried(regions, smaller, trials, allowance)
