"""A table's columns, as the variables of queries."""

from collections.abc import Collection, Iterable

from bayesspec.query.scope import Scope, Typed
from bayesspec.query.tree import Expr, Var, walk
from bayesspec.spec.data.roles import spelling
from bayesspec.spec.data.table import Table


class Columns(Scope):
    over_rows = True
    unknown_state = "unseen-value"

    def __init__(self, table: Table, taken: Collection[str]) -> None:
        """The names that are `taken` by definitions and parameters match no other spelling."""
        super().__init__(
            {
                name: Typed(Var(name), c.sort, True, 0, c.states, c.not_numeric)
                for name, c in table.columns.items()
            }
        )
        self._table, self._taken = table, taken
        self._folded = {spelling(n, True): n for n in table.columns} if table.sheet.is_file else {}

    def find(self, name: str) -> Typed | None:
        if name not in self.variables and name not in self._taken:
            name = self._folded.get(spelling(name, True), name)
        if (column := self._table.columns.get(name)) and column.unusable:
            raise column.unusable()
        return self.variables.get(name)


def columns_in(exprs: Iterable[Expr]) -> list[str]:
    return list({n.name: None for expr in exprs for n in walk(expr) if type(n) is Var})
