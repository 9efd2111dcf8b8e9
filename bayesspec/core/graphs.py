"""The search of a graph that is given by each node's neighbours."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def reachable(starts: Iterable[N], neighbours: Callable[[N], Iterable[N]]) -> Iterator[N]:
    """The starts and all that they lead to, nearest first. The graph may be endless.

    >>> list(reachable([1], lambda n: [2 * n % 7]))
    [1, 2, 4]
    """
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        yield node
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
