"""The arrows of a model of groups and tables."""

from collections.abc import Iterator, Mapping, Sequence

from bayesspec.core.budget import Budget
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Expr, Var, children, walk
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.graph.separation import Arrows

_WORK_OF_AN_ARROW = 50


def arrows_of(variables: Mapping[str, Variable], scope: Scope, named: Sequence[Expr]) -> Arrows:
    """A repeated variable is one node, unless a copy is `named`. So is a named definition."""
    nodes = (node for expr in named for node in walk(expr) if type(node) is Var)
    by_copy = any(node.copy and variables[node.name].copies > 1 for node in nodes)

    def copies(var: Var) -> list[Expr]:
        count = variables[var.name].copies
        if count > 1 and not by_copy:
            return [Var(var.name)]
        return [Var(var.name, n) for n in ([var.copy] if var.copy else range(count > 0, count + 1))]

    def sources(expr: Expr) -> Iterator[Expr]:
        if expr in named:
            yield expr
        elif type(expr) is Var:
            yield from copies(expr)
        else:
            yield from (source for child in children(expr) for source in sources(child))

    def parents(node: Expr) -> Iterator[Expr]:
        if type(node) is not Var:
            yield from (source for child in children(node) for source in sources(child))
        elif node not in (own := copies(node)):
            yield from own
        else:
            for parent in variables[node.name].parents:
                yield from sources(scope.at_copy(parent, node.copy) if node.copy else parent)
            if not variables[node.name].replace:
                yield from (Var(node.name, earlier) for earlier in range(1, node.copy))

    arrows, budget = {}, Budget()
    for node in dict.fromkeys([*(c for name in variables for c in copies(Var(name))), *named]):
        arrows[node] = list(dict.fromkeys(parents(node)))
        budget.spend(_WORK_OF_AN_ARROW * len(arrows[node]))
    return arrows
