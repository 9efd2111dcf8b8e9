"""A chance model's variables and their copies, before any query is put to them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice

from bayesspec.numbers.values import Scalar, truth
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Scope, Typed, variable
from bayesspec.query.tree import Expr, Var
from bayesspec.solve.chance.layout import FactorLayout
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.finite import FiniteModel


class NetworkScope(Scope):
    def __init__(self, variables: dict[str, Variable]) -> None:
        super().__init__({name: typed for v in variables.values() for name, typed in _names(v)})
        self._declared = variables

    def own_things(self, var: Var) -> Sequence[Scalar]:
        """With `copies`, the things of `from` come round again."""
        v = self._declared[var.name]
        listings = {
            tuple(islice(cycle(row.things()), min(v.copies, row.total)))
            if v.form in ("urn", "outcomes")
            else tuple(v.states)
            for row in v.rows.values()
        }
        if var.field or len(listings) != 1:
            return ()
        things = listings.pop()
        return [bool(truth(x)) for x in things] if bool in map(type, v.states) else things


def _names(v: Variable) -> Iterator[tuple[str, Typed]]:
    only, copies = (1, 0) if v.copies == 1 else (0, v.copies)
    yield v.name, variable(Var(v.name, only), v.states, copies)
    for field, values in v.fields.items():
        states = dict.fromkeys(values.values())
        yield f"{v.name}.{field}", variable(Var(v.name, only, field), states, copies)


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

    def arrows(self, named: Sequence[Expr]) -> Mapping[Expr, Sequence[Expr]]:
        from bayesspec.solve.graph.of_tables import arrows_of

        return arrows_of(self.variables, self.scope, named)

    def at_copy(self, expr: Expr, copy: int) -> Expr:
        return self.scope.at_copy(expr, copy)

    def is_each_copy(self, expr: Expr) -> bool:
        return type(expr) is Var and not expr.copy and self.variables[expr.name].copies > 0
