"""One query as a product of tables: the variables that it depends on, and its own operators."""

import math
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from bayesspec import limits
from bayesspec.limits import Budget
from bayesspec.query.operators import compiled
from bayesspec.query.tree import Each, Expr, Op, Var, assignment, leaves
from bayesspec.solve.chance.factors import Factor, Field, eliminate, factor, packed, restricted
from bayesspec.spec.variables import Variable

if TYPE_CHECKING:
    from bayesspec.solve.chance.copies import Copies
    from bayesspec.solve.chance.model import ChanceModel

Rows = dict[tuple[Any, ...], int]
_SPLIT_AS = {"and": "and", "or": "or", "+": "+", "*": "*", "min": "min", "max": "max", "count": "+"}
# Evaluating a tree on one row takes about as long as this many multiplications.
EVALUATION = 12


class Inference:
    def __init__(
        self, model: "ChanceModel", quantities: Sequence[Expr], conditions: Sequence[Expr]
    ) -> None:
        self.model, self.quantities = model, quantities
        self.budget = Budget()
        self.evidence: dict[Expr, Any] = {}
        self.contradictory = False
        # Tables over expressions other than plain variables, and the values that those take.
        self.relations: list[tuple[Sequence[Expr], Rows]] = []
        self.domains: dict[Expr, dict[Any, None]] = {}
        self.scales: list[int] = []
        self._plain: dict[str, Variable] = {}
        self._unvisited: list[Variable] = []
        self._seen: set[Expr] = set()
        self._operations: list[tuple[Expr, Expr, list[Expr]]] = []
        self._copies: Copies | None = None
        for condition in conditions:
            fixed = assignment(condition)
            subject, state = fixed if fixed and not fixed[0].copy else (condition, True)
            self.contradictory |= self.evidence.setdefault(subject, state) != state
        for expr in (*quantities, *self.evidence):
            self.need(expr)

    def need(self, expr: Expr) -> None:
        """Give the expression a place in the product."""
        if type(expr) is Var and not expr.copy:
            if expr.name not in self._plain:
                variable = self._plain[expr.name] = self.model.variables[expr.name]
                self._unvisited.append(variable)
        elif expr not in self._seen:
            self._seen.add(expr)
            parts = leaves(expr)
            copies = {leaf[:2] if type(leaf) is Var and leaf.copy else None for leaf in parts}
            if len(copies) == 1 and None not in copies:
                self._repeated().add_view(expr)
            elif type(expr) is not Each:
                self._add_operation(expr, expr, parts)
            elif spelled_out := self._repeated().add_aggregate(expr):
                self._add_operation(expr, spelled_out, leaves(spelled_out))

    def _repeated(self) -> "Copies":
        if self._copies is None:
            from bayesspec.solve.chance.copies import Copies

            self._copies = Copies(self)
        return self._copies

    def _add_operation(self, result: Expr, formula: Expr, inputs: list[Expr]) -> None:
        """An operator becomes a table from its operands to its result, two operands at a time."""
        if len(inputs) > 1:
            assert type(formula) is Op
            if len(formula.args) > 2 and formula.op in _SPLIT_AS:
                middle = len(formula.args) // 2
                halves = (formula.args[:middle], formula.args[middle:])
                formula = Op(_SPLIT_AS[formula.op], tuple(Op(formula.op, half) for half in halves))
            inputs = list(dict.fromkeys(arg for arg in formula.args if leaves(arg)))
        for operand in inputs:
            self.need(operand)
        self._operations.append((result, formula, inputs))

    def joint(self) -> Rows:
        if self.contradictory:
            return {}
        while self._unvisited or (self._copies and self._copies.need_parents()):
            while self._unvisited:
                for parent in self._unvisited.pop().parents:
                    self.need(parent)
        if self._copies:
            self._copies.relate()
        for operation in self._operations:
            self._tabulate(*operation)
        factors, fields = self._factors()
        mask = key = 0
        for subject, state in self.evidence.items():
            if state not in (field := fields[subject]).codes:
                return {}
            mask, key = mask | field.mask, key | field.codes[state]
        asked = [fields[quantity] for quantity in self.quantities]
        table = eliminate([restricted(f, mask, key) for f in factors], asked, self.budget)
        return {tuple([f.value(k | key) for f in asked]): weight for k, weight in table.items()}

    def denominator(self) -> int:
        """What the weights of `joint` are out of."""
        return math.prod(self.scales)

    def domain(self, expr: Expr) -> list[Any]:
        if expr in self.evidence:
            values = self._all_values(expr)
            return [self.evidence[expr]] if self.evidence[expr] in values else []
        return list(self._all_values(expr))

    def _all_values(self, expr: Expr) -> dict[Any, Any]:
        is_plain = type(expr) is Var and not expr.copy
        return self._plain[expr[0]].states if is_plain else self.domains[expr]  # type: ignore[index]

    def relate(self, inputs: Sequence[Expr], results: Sequence[Expr], rows: Rows) -> None:
        """Add a table whose columns are the inputs and then the results."""
        if len(rows) > limits.TABLE_CELLS:
            self.budget.foresee(math.inf)
        self.relations.append(((*inputs, *results), rows))
        for column, result in enumerate(results, start=len(inputs)):
            self.domains[result] = dict.fromkeys([row[column] for row in rows])

    def _tabulate(self, result: Expr, formula: Expr, inputs: list[Expr]) -> None:
        domains = [self.domain(operand) for operand in inputs]
        self.budget.spend(math.prod(map(len, domains)) * EVALUATION)
        value = compiled(formula, inputs)
        self.relate(inputs, [result], {(*row, value(row)): 1 for row in product(*domains)})

    def _factors(self) -> tuple[list[Factor], dict[Expr, Field]]:
        layout, factors = self.model.layout, []
        fields: dict[Expr, Field] = {}
        for name, variable in self._plain.items():
            fields[Var(name)] = layout.field(name, variable.states)
        for name, variable in self._plain.items():
            if name not in layout.tables and all(parent in fields for parent in variable.parents):
                columns = [fields[parent] for parent in variable.parents]
                layout.tables[name] = _table(variable, columns, fields[Var(name)])
        shift = layout.width
        for expr, values in self.domains.items():
            fields[expr] = Field(shift, values)
            shift = fields[expr].mask.bit_length()
        for name, variable in self._plain.items():
            table, scale = layout.tables.get(name) or _table(
                variable, [fields[parent] for parent in variable.parents], fields[Var(name)]
            )
            factors.append(table)
            self.scales.append(scale)
        for scope, rows in self.relations:
            factors.append(packed([fields[expr] for expr in scope], rows))
        return factors, fields


def _table(variable: Variable, parents: list[Field], own: Field) -> tuple[Factor, int]:
    """A variable's rows over their common denominator, and that denominator."""
    scale = math.lcm(*{row.total for row in variable.rows.values()})
    numbered = {states: n for n, states in enumerate(variable.rows)}
    rows, codes, table = list(variable.rows.values()), own.codes, {}
    for start, n in packed(parents, numbered).table.items():
        weights, total = rows[n][:2]
        multiplier = scale // total
        for state, weight in weights.items():
            if weight:
                table[start | codes[state]] = weight * multiplier
    return factor([*parents, own], table), scale
