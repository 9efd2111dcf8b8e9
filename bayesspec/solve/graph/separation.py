"""d-separation, in any directed acyclic graph."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from bayesspec.core.graphs import reachable
from bayesspec.query.tree import Expr, children

N = TypeVar("N", bound=Hashable)
# Each node's parents.
Arrows = Mapping[Expr, Sequence[Expr]]


def linked_parts(
    nodes: Iterable[N], known: Collection[N], parents: Callable[[N], Iterable[N]]
) -> list[set[N]]:
    """The connected parts of the moral graph of everything's ancestors, cut at the known nodes.

    Nodes in different parts are d-separated. A known node is in every part that it touches.

    >>> collider = {"c": "ab"}
    >>> [len(linked_parts("ab", known, lambda n: collider.get(n, ""))) for known in ("", "c")]
    [2, 1]
    """
    families = {n: {n, *parents(n)} for n in reachable([*nodes, *known], parents)}
    holders: dict[N, list[N]] = {}
    for child, family in families.items():
        for member in family.difference(known):
            holders.setdefault(member, []).append(child)
    parts = []
    for start in list(families):
        part, pending = set[N](), [start]
        for child in pending:
            for member in families.pop(child, ()):
                part.add(member)
                pending += holders.pop(member, ())
        parts += [part] if part else []
    return parts


def sides_of(sets: Sequence[Expr]) -> tuple[tuple[Expr, ...], ...]:
    """The nodes that separated(…) has on the left, on the right, and as observed."""
    return (*map(children, sets), ())[:3]


def are_separated(
    arrows: Arrows, left: Sequence[Expr], right: Sequence[Expr], known: Sequence[Expr]
) -> bool:
    parts = linked_parts([*left, *right], {*known}, arrows.__getitem__)
    return all(part.isdisjoint(left) or part.isdisjoint(right) for part in parts)
