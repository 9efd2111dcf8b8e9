"""Arranging a directed acyclic graph in layers, with few crossings."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from math import fsum

from bayesspec.figures.drawing.canvas import spread

_SWEEPS = 8


class Layers:
    """Vertices are the nodes, then a waypoint for each layer that an edge passes over.

    Each of `routes` is an edge, as its vertices from parent to child.
    """

    def __init__(self, parents: Sequence[Sequence[int]], capacity: int) -> None:
        depths = _depths(parents, capacity)
        self.routes: list[list[int]] = []
        for child, own in enumerate(parents):
            for parent in own:
                between = range(depths[parent] + 1, depths[child])
                self.routes.append([parent, *range(len(depths), len(depths) + len(between)), child])
                depths.extend(between)
        self.depths = depths
        self.rows = [
            [v for v, d in enumerate(depths) if d == row] for row in range(max(depths) + 1)
        ]
        self._above: list[list[int]] = [[] for _ in depths]
        self._below: list[list[int]] = [[] for _ in depths]
        for route in self.routes:
            for upper, lower in pairwise(route):
                self._below[upper].append(lower)
                self._above[lower].append(upper)
        self._rank = {v: i for row in self.rows for i, v in enumerate(row)}

    def untangle(self) -> None:
        """Sort each layer by its neighbours' places, down and up in turn, and keep the best."""
        best, fewest = [row[:] for row in self.rows], self.crossings()
        for sweep in range(_SWEEPS):
            if not fewest:
                break
            neighbours = self._below if sweep % 2 else self._above
            for row in self.rows[:: -1 if sweep % 2 else 1]:
                row.sort(key={v: _mean(self._rank, neighbours[v], v) for v in row}.__getitem__)
                self._rank.update((v, i) for i, v in enumerate(row))
            self._swap_neighbours()
            if (crossings := self.crossings()) < fewest:
                best, fewest = [row[:] for row in self.rows], crossings
        self.rows = best
        self._rank = {v: i for row in best for i, v in enumerate(row)}

    def crossings(self) -> int:
        return sum(
            self._crossed(a, b, self._below) for row in self.rows for a, b in combinations(row, 2)
        )

    def _crossed(self, first: int, second: int, *sides: list[list[int]]) -> int:
        rank = self._rank
        return sum(rank[a] > rank[b] for side in sides for a in side[first] for b in side[second])

    def _swap_neighbours(self) -> None:
        sides = self._above, self._below
        for row in self.rows * 2:
            for i in range(len(row) - 1):
                a, b = row[i : i + 2]
                if self._crossed(b, a, *sides) < self._crossed(a, b, *sides):
                    row[i : i + 2] = b, a
                    self._rank[b], self._rank[a] = i, i + 1

    def places(self, sizes: Sequence[float], pull: int) -> dict[int, float]:
        """Each vertex's centre along its layer, drawn towards its neighbours in `pull` rounds."""
        places = dict.fromkeys(range(len(sizes)), 0.0)
        both = [above + below for above, below in zip(self._above, self._below, strict=True)]
        rounds: list[list[list[int]]] = [[[] for _ in sizes], *[both] * pull]
        for neighbours in rounds:
            for row in self.rows:
                wanted = [_mean(places, neighbours[v], v) for v in row]
                places.update(zip(row, spread(wanted, [sizes[v] for v in row]), strict=True))
        return places


def _mean(places: dict[int, int] | dict[int, float], neighbours: list[int], vertex: int) -> float:
    return fsum(places[v] for v in neighbours) / len(neighbours) if neighbours else places[vertex]


def _depths(parents: Sequence[Sequence[int]], capacity: int) -> list[int]:
    """Each node below its parents, at most `capacity` to a layer, and roots near their children."""
    depths = [-1] * len(parents)
    order = list(TopologicalSorter(dict(enumerate(parents))).static_order())
    for node in order:
        depth = max((depths[parent] + 1 for parent in parents[node]), default=0)
        while depths.count(depth) >= capacity:
            depth += 1
        depths[node] = depth
    for node in reversed(order):
        children = [depths[child] for child, own in enumerate(parents) if node in own]
        if len(children) > len(parents[node]) and depths.count(min(children) - 1) < capacity:
            depths[node] = min(children) - 1
    used = sorted(set(depths))
    return [used.index(depth) for depth in depths]
