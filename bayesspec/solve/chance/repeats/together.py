"""What every table over copies shares: a part for each value of whatever is outside them."""

import math
from abc import ABC, abstractmethod
from itertools import product
from typing import Any

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Expr, Var
from bayesspec.solve.chance.relations import EVALUATION, Relations, Rows
from bayesspec.solve.chance.repeats.packing import Values
from bayesspec.solve.chance.tables.variables import Variable


class DrawnTogether(ABC):
    """Variables whose copies are drawn together, given the values of what is `outside` them.

    A kind of copy is a value for each of `slots`. A copy that is drawn `alone` has its parents'
    copies outside it.
    """

    results: list[Expr]

    def __init__(
        self,
        relations: Relations,
        variables: list[Variable],
        outside: list[Expr],
        alone: bool = False,
    ) -> None:
        self.relations, self.variables, self.outside = relations, variables, outside
        self.own = [Var(v.name, 0, field) for v in variables for field in ("", *v.fields)]
        self.slots: list[Expr] = [*outside, *self.own]
        self.parents = [
            [compiled(parent, self.slots) for parent in (outside if alone else v.parents)]
            for v in variables
        ]

    @abstractmethod
    def distribution(self, context: Values) -> tuple[Rows, int]:
        """The weights of the results' values, and their sum had no evidence ruled any out."""

    def relate(self) -> None:
        relations = self.relations
        domains = [self._domain(expr) for expr in self.outside]
        states = math.prod(len(v.states) for v in self.variables)
        relations.budget.spend(math.prod(map(len, domains)) * states * EVALUATION)
        contexts = list(product(*domains))
        parts = {
            context: self.distribution(context) for context in relations.budget.paced(contexts)
        }
        scale = math.lcm(*{total for _, total in parts.values()})
        rows = {
            context + values: weight * multiplier
            for context, (table, total) in parts.items()
            for multiplier in [scale // total]
            for values, weight in table.items()
        }
        relations.denominators.append(scale)
        relations.relate(self.outside, self.results, rows)

    def known(self, context: Values) -> dict[Expr, Any]:
        return {**self.relations.evidence, **dict(zip(self.outside, context, strict=True))}

    def _domain(self, expr: Expr) -> list[Any]:
        if type(expr) is Var and not expr.copy:
            return self.relations.domain(expr)
        return self.relations.model.support(expr)

    def kinds(self, context: Values) -> tuple[dict[Values, int], int]:
        """Everything that one copy can be, with its weight, and the sum of the weights."""
        kinds, total = {context: 1}, 1
        for v, parents in zip(self.variables, self.parents, strict=True):
            rows = {kind: v.rows.get(tuple([p(kind) for p in parents])) for kind in kinds}
            scale = math.lcm(*{row.total for row in rows.values() if row})
            kinds = {
                (*kind, state, *[values[state] for values in v.fields.values()]): (
                    kinds[kind] * weight * (scale // row.total)
                )
                for kind, row in rows.items()
                if row
                for state, weight in row.weights.items()
                if weight
            }
            total *= scale
        return kinds, total
