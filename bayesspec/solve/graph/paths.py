"""d-separation as a student shows it: path by path."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from bayesspec.core.graphs import reachable
from bayesspec.query.tree import Expr
from bayesspec.solve.graph.separation import Arrows

MOST_PATHS = 8
_MOST_TRIES = 2_000
Path = tuple[Expr, ...]


class Junction(NamedTuple):
    """A node inside a path. A collider is opened by an `observed` node: itself, or a descendant."""

    node: Expr
    shape: Literal["chain", "fork", "collider"]
    observed: Expr | None

    @property
    def blocks(self) -> bool:
        return (self.observed is None) == (self.shape == "collider")


class PathFinder:
    def __init__(
        self, arrows: Arrows, left: Sequence[Expr], right: Sequence[Expr], known: Sequence[Expr]
    ) -> None:
        self.arrows, self.left, self.right, self.known = arrows, left, {*right}, {*known}
        self.neighbours = {node: list(parents) for node, parents in arrows.items()}
        for node, parents in arrows.items():
            for parent in parents:
                self.neighbours[parent].append(node)
        self._observed_below = {node: node for node in known}
        for node in reachable(known, arrows.__getitem__):
            for parent in arrows[node]:
                self._observed_below.setdefault(parent, self._observed_below[node])

    def junction(self, before: Expr, node: Expr, after: Expr) -> Junction:
        inward = (before in self.arrows[node]) + (after in self.arrows[node])
        if inward == 2:
            return Junction(node, "collider", self._observed_below.get(node))
        return Junction(node, "chain" if inward else "fork", node if node in self.known else None)

    def junctions(self, path: Path) -> tuple[Junction, ...]:
        return tuple(map(self.junction, path, path[1:], path[2:]))

    def all_paths(self) -> list[Path] | None:
        """Every path from one side to the other, shortest first; None if they are too many."""
        begun = list(islice(self._begun(), _MOST_TRIES))
        paths = [path for path in begun if path[-1] in self.right]
        return paths if len(begun) < _MOST_TRIES and len(paths) <= MOST_PATHS else None

    def _begun(self) -> Iterator[Path]:
        pending: list[Path] = [(node,) for node in self.left]
        for path in pending:
            yield path
            onward = () if path[-1] in self.right else self.neighbours[path[-1]]
            pending += [(*path, n) for n in onward if n not in path and n not in self.left]

    def shortest_open(self) -> Path | None:
        """A search over the arrows, each crossed at most once in either direction."""
        pending = [(node, first) for node in self.left for first in self.neighbours[node]]
        earlier: dict[tuple[Expr, Expr], tuple[Expr, Expr] | None] = dict.fromkeys(pending)
        for before, node in pending:
            if node in self.right:
                path, link = [node], (before, node)
                while previous := earlier[link]:
                    path.append((link := previous)[1])
                return (link[0], *reversed(path))
            for after in self.neighbours[node]:
                is_new = after != before and (node, after) not in earlier
                if is_new and not self.junction(before, node, after).blocks:
                    earlier[node, after] = before, node
                    pending.append((node, after))
        return None
