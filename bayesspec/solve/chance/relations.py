"""The tables that one query adds to a model's own: over its operators, copies and totals."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers.values import Pattern
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var
from bayesspec.solve.chance.network import Network

Rows = dict[tuple[Any, ...], int]
# Evaluating a tree on one row takes about as long as this many multiplications.
EVALUATION = 12
_LISTED_PATTERNS = 13


def sought_pattern(event: Expr) -> Pattern:
    """The pattern that an event asks of very many copies, whose others are too many to list."""
    if type(event) is Op and event.op == "=":
        each, pattern = event.args
        if type(each) is Aggregate and each.copies > _LISTED_PATTERNS and type(pattern) is Const:
            return pattern.value if isinstance(pattern.value, tuple) else ()
    return ()


class Relations:
    def __init__(self, model: Network) -> None:
        self.model, self.budget = model, Budget()
        self.evidence: dict[Expr, Any] = {}
        # Tables over expressions other than plain variables, and the values that those take.
        self.relations: list[tuple[Sequence[Expr], Rows]] = []
        self.domains: dict[Expr, dict[Any, None]] = {}
        self.denominators: list[int] = []
        self._only_compared: dict[str, bool] = {}

    def is_only_compared(self, name: str) -> bool:
        """Whether the states of its named copies matter only for being equal to each other's."""
        return self._only_compared.get(name, False)

    def tell_states_apart(self, name: str) -> None:
        """Copies that are in different tables can be compared only by their states."""
        self._only_compared[name] = False

    def domain(self, expr: Expr) -> list[Any]:
        values: Collection[Any]
        if type(expr) is Var and not expr.copy:
            values = self.model.variables[expr.name].states
        else:
            values = self.domains[expr]
        if expr in self.evidence:
            return [self.evidence[expr]] if self.evidence[expr] in values else []
        return list(values)

    def relate(self, inputs: Sequence[Expr], results: Sequence[Expr], rows: Rows) -> None:
        """Add a table whose columns are the inputs and then the results."""
        if len(rows) > limits.WORKING_CELLS:
            self.budget.foresee(math.inf)
        self.relations.append(((*inputs, *results), rows))
        for column, result in enumerate(results, start=len(inputs)):
            self.domains[result] = dict.fromkeys([row[column] for row in rows])
