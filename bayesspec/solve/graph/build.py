"""From `[graph]` to a model that has arrows and no numbers."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product

from bayesspec.core.errors import KeyPath, error
from bayesspec.language import Message
from bayesspec.numbers.values import Value
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Scope, variable
from bayesspec.query.tree import Expr, Var
from bayesspec.solve.graph.separation import Arrows
from bayesspec.solve.kinds import Setup
from bayesspec.solve.model import Model

_ARROW = re.compile(r"([-－—]{1,2}[>＞]|→|[<＜][-－—]{1,2}|←)")
_COMMA = re.compile("[,，、]")


class GraphModel(Model):
    def __init__(self, parents: Arrows, binder: Binder) -> None:
        self.parents, self.binder = parents, binder

    def arrows(self, named: Sequence[Expr]) -> Arrows:
        if any(node not in self.parents for node in named):
            raise error("bad-query", Message("graph.only-nodes"))
        return self.parents

    def probability(self, event: Expr, given: Expr | None) -> Value:
        raise error("bad-query", Message("graph.no-numbers"))

    expectation = distribution = probability  # type: ignore[assignment]


def build(setup: Setup) -> GraphModel:
    graph = setup.spec.graph
    assert graph
    parents = {name.strip(): dict[str, int]() for name in graph.nodes}
    for number, edge in enumerate(graph.edges):
        for parent, child in _pairs(edge, ("graph", "edges", number)):
            parents.setdefault(parent, {})
            parents.setdefault(child, {}).setdefault(parent, number)
    if not parents or "" in parents:
        raise error("schema", Message("graph.no-nodes"), ("graph",))
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as cycle:
        loop = cycle.args[1]
        last = max(parents[child][parent] for parent, child in pairwise(loop))
        message = Message("graph.cycle", loop=" → ".join(loop))
        raise error("cycle", message, ("graph", "edges", last)) from None
    _check_spellings(list(parents))
    scope = Scope({name: variable(Var(name), (True, False)) for name in parents})
    arrows: Arrows = {Var(name): [*map(Var, own)] for name, own in parents.items()}
    return GraphModel(arrows, Binder(scope, setup.spec.define, setup.params))


def _pairs(edge: str, key: KeyPath) -> Iterator[tuple[str, str]]:
    """The arrows of `a -> b`, of a chain such as `a -> b <- c`, or of `a, b -> c`."""
    pieces = _ARROW.split(edge)
    groups = [[name.strip() for name in _COMMA.split(piece)] for piece in pieces[::2]]
    names = [name for group in groups for name in group]
    if len(groups) < 2 or not all(names) or any(name[0] in ">＞" for name in names):
        raise error("schema", Message("graph.edge-form"), key)
    for before, arrow, after in zip(groups, pieces[1::2], groups[1:], strict=False):
        yield from product(after, before) if arrow[0] in "<＜←" else product(before, after)


def _check_spellings(names: list[str]) -> None:
    """Nodes are declared by use, so `Alarm` beside `alarm` would quietly cut the graph in two."""
    spellings: dict[str, str] = {}
    for name in names:
        if len(name) > 2 and (first := spellings.setdefault(name.casefold(), name)) != name:
            message = Message("graph.twins", name=name, first=first)
            raise error("schema", message, ("graph", "edges"))
