"""A model's variables as factors, each made once and then shared by all its queries."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bayesspec.query.tree import Expr, Var
from bayesspec.solve.chance.elimination import Eliminator
from bayesspec.solve.chance.factors import BitField, Factor, Table, keyed
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable


class NetworkNode(NamedTuple):
    """A variable, with its rows over their common denominator.

    It has no `factor` if a parent is a copy or a definition, since each query makes those anew.
    """

    variable: Variable
    field: BitField
    factor: Factor | None
    denominator: int


class FactorLayout:
    """A field has only the states that can occur, so zeros shrink every table below them.

    A set of nodes is an int with a bit for each. Parents have lower bits than their children.
    """

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.variables = variables
        self.fields: dict[Expr, BitField] = {}
        self.width = 0
        self.without_factor = 0
        self.eliminator = Eliminator()
        self._nodes: list[NetworkNode] = []
        self._lineages: dict[str, int] = {}

    def lineage(self, name: str) -> int:
        """The set of a variable and its ancestors, as far as any copy or definition."""
        pending = [name]
        while name not in self._lineages:
            variable = self.variables[pending[-1]]
            plain = [p.name for p in variable.parents if type(p) is Var and not p.copy]
            if missing := [parent for parent in plain if parent not in self._lineages]:
                pending += missing
            elif pending.pop() not in self._lineages:
                self._place(variable, plain)
        return self._lineages[name]

    def nodes(self, members: int) -> Iterator[NetworkNode]:
        """Children come before their parents."""
        while members:
            last = members.bit_length() - 1
            members ^= 1 << last
            yield self._nodes[last]

    def _place(self, variable: Variable, plain_parents: list[str]) -> None:
        lineage = bit = 1 << len(self._nodes)
        for parent in plain_parents:
            lineage |= self._lineages[parent]
        if len(plain_parents) == len(variable.parents):
            parents = [self.fields[parent] for parent in variable.parents]
            rows = keyed(parents, variable.rows)
            own = self._field(variable, rows)
            table, denominator = scaled_table(rows, own)
            node = NetworkNode(
                variable, own, Factor([*parents, own], table, sources=1), denominator
            )
        else:
            node = NetworkNode(variable, self._field(variable, variable.rows), None, 1)
            self.without_factor |= bit
        self._nodes.append(node)
        self._lineages[variable.name] = lineage

    def _field(self, variable: Variable, rows: Mapping[Any, ProbabilityRow]) -> BitField:
        possible: set[object] = set()
        for row in rows.values():
            possible.update([state for state, weight in row.weights.items() if weight])
            if len(possible) == len(variable.states):
                break
        field = BitField(self.width, [state for state in variable.states if state in possible])
        self.fields[Var(variable.name)], self.width = field, field.end
        return field


def scaled_table(rows: Mapping[int, ProbabilityRow], own: BitField) -> tuple[Table, int]:
    """A variable's rows over their common denominator, and that denominator."""
    denominator = math.lcm(*{row.total for row in rows.values()})
    codes = own.codes
    weights = {
        start | codes[state]: weight * multiplier
        for start, row in rows.items()
        for multiplier in [denominator // row.total]
        for state, weight in row.weights.items()
        if weight
    }
    return weights, denominator
