"""What depends on what, read from the model's structure and never from a coincidence of numbers."""

import math
from collections.abc import Iterable, Sequence

from bayesspec.core.graphs import reachable
from bayesspec.numbers.values import Scalar
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, leaves, rewrite, variables_in
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.repeats.plan import paired
from bayesspec.solve.graph.separation import linked_parts

# A longer stretch of copies is taken to depend on them all.
_LONGEST_STRETCH = 60


def as_equality(event: Expr) -> tuple[Expr, Scalar]:
    """Any event says that some quantity has some value, if only that it is itself true."""
    if type(event) is Op and event.op == "not":
        return event.args[0], False
    if type(event) is Op and event.op == "=" and type(state := event.args[1]) is Const:
        return event.args[0], state.value
    return event, True


class Dependence:
    """A graph whose nodes are variables, copies, and quantities computed from them.

    A repeated variable as a whole is a parent of its copies wherever they are tied together: by
    an urn that empties, or by a total over them.
    """

    def __init__(self, model: ChanceModel) -> None:
        self.model = model
        self._relevant: dict[tuple[Expr, ...], list[Expr]] = {}
        self._ancestors: dict[Expr, dict[Expr, None]] = {}

    def parents(self, node: Expr) -> Sequence[Expr]:
        if type(node) is not Var:
            return leaves(node.arg if type(node) is Aggregate else node)
        if node.field:
            return [node._replace(field="")]
        if node.stretch:
            is_short = len(node.stretch) <= _LONGEST_STRETCH
            return [Var(node.name, copy) for copy in (node.stretch if is_short else [0])]
        variable = self.model.variables[node.name]
        own = self.table_parents(node)
        tied = node.copy and not variable.replace
        return [*own, Var(node.name)] if tied else own

    def table_parents(self, var: Var) -> Sequence[Expr]:
        parents = self.model.variables[var.name].parents
        return [self.model.at_copy(p, var.copy) for p in parents] if var.copy else parents

    def ancestors(self, node: Expr) -> dict[Expr, None]:
        """The node and all that it depends on, nearest first."""
        if node not in self._ancestors:
            self._ancestors[node] = dict.fromkeys(reachable([node], self.parents))
        return self._ancestors[node]

    def variables(self, exprs: Iterable[Expr]) -> list[str]:
        """The names of all the variables behind these, parents first."""
        names = {n.name for expr in exprs for n in self.ancestors(expr) if type(n) is Var}
        return [name for name in self.model.variables if name in names]

    def turn(self, event: Expr) -> tuple[int, float]:
        """Parents come before children, and copies in the order drawn, before their total."""
        last = max(map(list(self.model.variables).index, self.variables([event])), default=0)
        own = variables_in(event)
        return last, max((var.copy or max(var.stretch, default=math.inf) for var in own), default=0)

    def are_alike(self, term: Expr, conditions: Sequence[Expr]) -> bool:
        """Whether nothing in the model or the conditions tells the copies of a term apart."""
        generic = rewrite(term, lambda n: Var(n.name, 0, n.field) if type(n) is Var else None)
        own = paired(self.model, generic)
        behind = (node for expr in (generic, *conditions) for node in self.ancestors(expr))
        return not any(type(node) is Var and node.copy and node.name in own for node in behind)

    def is_upstream(self, cause: Expr, effect: Expr) -> bool:
        """Whether `cause` is a parent in some table that `effect` depends on."""
        return any(
            cause in self.ancestors(parent)
            for node in self.ancestors(effect)
            if type(node) is Var
            for parent in self.table_parents(node)
        )

    def _linked(self, events: Sequence[Expr], conditions: Sequence[Expr]) -> list[set[Expr]]:
        """The connected parts of the moral graph without the conditions: d-separation."""
        asked, known = ([as_equality(e)[0] for e in some] for some in (events, conditions))
        nodes = {node for each in (*asked, *known) for node in self.ancestors(each)}

        def parents(node: Expr) -> Sequence[Expr]:
            is_tied = type(node) is Var and node != (whole := Var(node.name)) and whole in nodes
            return [*self.parents(node), whole] if is_tied else self.parents(node)

        return linked_parts(asked, known, parents)

    def relevant(self, event: Expr, conditions: Sequence[Expr]) -> list[Expr]:
        """The conditions that bear on the event."""
        if not conditions:
            return []
        quantity, *known = key = tuple(as_equality(each)[0] for each in (event, *conditions))
        if key not in self._relevant:
            groups = [group for group in self._linked([event], conditions) if quantity in group]
            self._relevant[key] = [k for k in known if any(k in group for group in groups)]
        return [c for c in conditions if as_equality(c)[0] in self._relevant[key]]

    def independent_parts(
        self, events: Sequence[Expr], conditions: Sequence[Expr]
    ) -> list[list[Expr]]:
        """The events in sets that are independent of each other, given the conditions."""
        groups = self._linked(events, conditions)
        parts: dict[int, list[Expr]] = {}
        for event in events:
            quantity = as_equality(event)[0]
            group = next(n for n, group in enumerate(groups) if quantity in group)
            parts.setdefault(group, []).append(event)
        return list(parts.values())
