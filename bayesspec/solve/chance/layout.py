"""A model's variables as factors, each made when a query first needs it and then kept."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bayesspec.query.tree import Expr, Var
from bayesspec.solve.chance.factors import BitField, Factor, factor, keyed
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable


class ScaledFactor(NamedTuple):
    """A variable's rows over their common denominator."""

    factor: Factor
    denominator: int


class FactorLayout:
    """A field has only the states that can occur, so zeros shrink every table below them."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.variables = variables
        self.fields: dict[Expr, BitField] = {}
        # A variable has no table here if a parent is a copy or a definition.
        self.tables: dict[Expr, ScaledFactor] = {}
        self.width = 0

    def add(self, var: Var) -> None:
        pending = [var]
        while pending:
            variable = self.variables[pending[-1].name]
            plain = [p for p in variable.parents if type(p) is Var and not p.copy]
            if missing := [parent for parent in plain if parent not in self.fields]:
                pending += missing
            elif (var := pending.pop()) not in self.fields:
                self._place(var, variable, has_table=len(plain) == len(variable.parents))

    def _place(self, var: Var, variable: Variable, has_table: bool) -> None:
        parents = [self.fields[parent] for parent in variable.parents] if has_table else []
        rows = (
            keyed(parents, variable.rows) if has_table else dict(enumerate(variable.rows.values()))
        )
        possible: set[object] = set()
        for row in rows.values():
            possible.update([state for state, weight in row.weights.items() if weight])
            if len(possible) == len(variable.states):
                break
        own = self.fields[var] = BitField(self.width, [s for s in variable.states if s in possible])
        self.width = own.end
        if has_table:
            self.tables[var] = table(rows, parents, own)


def table(
    rows: Mapping[int, ProbabilityRow], parents: Sequence[BitField], own: BitField
) -> ScaledFactor:
    denominator = math.lcm(*{row.total for row in rows.values()})
    codes = own.codes
    weights = {
        start | codes[state]: weight * multiplier
        for start, row in rows.items()
        for multiplier in [denominator // row.total]
        for state, weight in row.weights.items()
        if weight
    }
    return ScaledFactor(factor([*parents, own], weights), denominator)
