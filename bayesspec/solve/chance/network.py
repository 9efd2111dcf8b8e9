"""A chance model's variables and their copies, before any query is put to them."""

from bayesspec.numbers.values import Scalar
from bayesspec.query.binder import Binder
from bayesspec.query.tree import Expr, Var
from bayesspec.solve.chance.layout import FactorLayout
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.finite import FiniteModel


class Network(FiniteModel):
    def __init__(self, variables: dict[str, Variable], binder: Binder) -> None:
        self.variables = variables
        self.binder = binder
        self.layout = FactorLayout(variables)
        self._supports: dict[Expr, list[Scalar]] = {}

    def support(self, quantity: Expr) -> list[Scalar]:
        """The values that a quantity takes with positive probability, in order."""
        if quantity not in self._supports:
            values = [value for (value,) in self.weights([quantity], ())]
            self._supports[quantity] = self.ordered(quantity, values)
        return self._supports[quantity]

    def at_copy(self, expr: Expr, copy: int) -> Expr:
        return self.scope.at_copy(expr, copy)

    def is_each_copy(self, expr: Expr) -> bool:
        return type(expr) is Var and not expr.copy and self.variables[expr.name].copies > 0
