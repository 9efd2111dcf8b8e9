"""One query as a product of tables: the variables that it depends on, and its own operators."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Number
from bayesspec.query.evaluation import compiled
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.tree import Aggregate, Expr, Op, Var, assignment, leaves, negation, walk
from bayesspec.solve.chance.elimination import ObservedFields
from bayesspec.solve.chance.factors import BitField, Factor, keyed
from bayesspec.solve.chance.layout import scaled_table
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.relations import EVALUATION, Relations, Rows, sought_pattern

if TYPE_CHECKING:
    from bayesspec.solve.chance.repeats.copies import Copies


def _compares_copies(formula: Expr) -> bool:
    if type(formula) is not Op or formula.op not in ("=", "!=", "in", "distinct", "pattern"):
        return False
    names = {arg.name if type(arg) is Var and arg.copy else None for arg in formula.args}
    return len(names) == 1 and None not in names


class Inference(Relations):
    def __init__(
        self,
        model: Network,
        quantities: Sequence[Expr],
        conditions: Sequence[Expr],
        weighings: Sequence[tuple[Sequence[Expr], Rows]] = (),
    ) -> None:
        """Each of the `weighings` is one more table in the product."""
        super().__init__(model)
        self.quantities = quantities
        self.contradictory = False
        self._nodes = 0
        self._unvisited: list[Expr] = []
        self._seen: set[Expr] = set()
        self._operations: list[tuple[Expr, Expr, list[Expr]]] = []
        self._copies: Copies | None = None
        for condition in conditions:
            fixed = assignment(condition) or self._other_state(condition)
            subject, state = fixed if fixed and not fixed[0].copy else (condition, True)
            self.contradictory |= self.evidence.setdefault(subject, state) != state
        self._weighings = weighings
        self._asked = [*quantities, *self.evidence, *(x for scope, _ in weighings for x in scope)]
        for expr in self._asked:
            self.need(expr)

    def _other_state(self, condition: Expr) -> tuple[Var, Any] | None:
        """For a variable with two states, not to have the one is to have the other."""
        if not (denied := assignment(negation(condition))) or denied[0].copy:
            return None
        states = self.model.variables[denied[0].name].states
        others = [state for state in states if state != denied[1]] if len(states) == 2 else []
        return (denied[0], others[0]) if len(others) == 1 else None

    def need(self, expr: Expr, to_compare: bool = False) -> None:
        """Give the expression a place in the product."""
        if type(expr) is Var and not expr.copy:
            layout = self.model.layout
            new = layout.lineage(expr.name) & ~self._nodes
            self._nodes |= new
            if new & layout.without_factor:
                for node in layout.nodes(new & layout.without_factor):
                    self._unvisited += node.variable.parents
            return
        if type(expr) is Var:
            is_so_far = self._only_compared.get(expr.name, True)
            self._only_compared[expr.name] = is_so_far and to_compare and not expr.field
        if expr not in self._seen:
            self._seen.add(expr)
            parts = leaves(expr)
            copies = {leaf[:2] if type(leaf) is Var and leaf.copy else None for leaf in parts}
            is_of_copies = any(type(leaf) is not Var or leaf.copy for leaf in parts)
            if is_of_copies and self._repeated().add_to_scan(expr):
                return
            if len(copies) == 1 and None not in copies:
                self._repeated().add_view(expr)
            elif type(expr) is not Aggregate and not sought_pattern(expr):
                self._add_operation(expr, expr, parts)
            elif spelled_out := self._repeated().add_aggregate(expr):
                self._add_operation(expr, spelled_out, leaves(spelled_out))

    def _repeated(self) -> "Copies":
        if self._copies is None:
            from bayesspec.solve.chance.repeats.copies import Copies

            self._copies = Copies(self, self._asked)
        return self._copies

    def _add_operation(self, result: Expr, formula: Expr, inputs: list[Expr]) -> None:
        """An operator becomes a table from its operands to its result, two operands at a time."""
        if len(inputs) > 1 or any(map(sought_pattern, walk(formula))):
            assert type(formula) is Op
            if len(formula.args) > 2 and (joining := FUNCTIONS[formula.op].joined_by):
                middle = len(formula.args) // 2
                halves = (formula.args[:middle], formula.args[middle:])
                formula = Op(joining, tuple(Op(formula.op, half) for half in halves))
            inputs = list(dict.fromkeys(arg for arg in formula.args if leaves(arg)))
        to_compare = _compares_copies(formula)
        for operand in inputs:
            self.need(operand, to_compare)
        self._operations.append((result, formula, inputs))

    def joint(self) -> Rows:
        """Weights in proportion to the probabilities of the quantities' values."""
        factors, asked, seen = self._product()
        keep = sum({field.mask for field in asked})
        weights = self.model.layout.eliminator.in_proportion(factors, keep, seen, self.budget)
        return {tuple([f.value(key | seen.key) for f in asked]): w for key, w in weights.items()}

    def chance_of_evidence(self) -> Number:
        factors, _, seen = self._product()
        weights = self.model.layout.eliminator.summed(factors, 0, seen, self.budget)
        return divide(weights.get(0, 0), math.prod(self.denominators))

    def _product(self) -> tuple[list[Factor], list[BitField], ObservedFields]:
        """The factors, the quantities' fields, and the evidence."""
        while self._unvisited or (self._copies and self._copies.needed):
            while self._unvisited:
                self.need(self._unvisited.pop())
            if self._copies:
                needed, self._copies.needed = self._copies.needed, []
                for expr in needed:
                    self.need(expr)
        if self._copies:
            self._copies.relate()
        for operation in self._operations:
            self._tabulate(*operation)
        self.relations += self._weighings
        factors, fields = self._factors()
        mask = key = 0
        for subject, state in self.evidence.items():
            if self.contradictory or state not in (field := fields[subject]).codes:
                return [Factor([], {})], [], ObservedFields()
            mask, key = mask | field.mask, key | field.codes[state]
        return (
            factors,
            [fields[quantity] for quantity in self.quantities],
            ObservedFields(mask, key),
        )

    def _tabulate(self, result: Expr, formula: Expr, inputs: list[Expr]) -> None:
        value = compiled(formula, inputs)
        self.relate(inputs, [result], {(*row, value(row)): 1 for row in self._combinations(inputs)})

    def _combinations(self, inputs: list[Expr]) -> Iterable[tuple[Any, ...]]:
        """The operands' combinations of values. If one table has them all, only its rows occur."""
        domains = [self.domain(operand) for operand in inputs]
        count = math.prod(map(len, domains))
        for scope, rows in self.relations if len(inputs) > 1 else ():
            if len(rows) < count and all(operand in scope for operand in inputs):
                self.budget.spend(len(rows) * EVALUATION)
                return dict.fromkeys(map(itemgetter(*map(scope.index, inputs)), rows))
        self.budget.spend(count * EVALUATION)
        return product(*domains)

    def _factors(self) -> tuple[list[Factor], dict[Expr, BitField]]:
        layout = self.model.layout
        fields = {**layout.fields} if self.domains else layout.fields
        shift = layout.width
        for expr, values in self.domains.items():
            fields[expr] = BitField(shift, values)
            shift = fields[expr].end
        factors = []
        for variable, field, factor, denominator in layout.nodes(self._nodes):
            if not factor:
                parents = [fields[parent] for parent in variable.parents]
                table, denominator = scaled_table(keyed(parents, variable.rows), field)
                factor = Factor([*parents, field], table)
            factors.append(factor)
            self.denominators.append(denominator)
        for scope, rows in self.relations:
            columns = [fields[expr] for expr in scope]
            factors.append(Factor(columns, keyed(columns, rows)))
        return factors, fields
