"""A table's columns, as the variables of queries."""

from collections.abc import Collection, Iterable

from bayesspec.datasets.cells import state_of
from bayesspec.datasets.dataset import Cuts, Dataset
from bayesspec.datasets.roles import spelling
from bayesspec.numbers.values import Exact, Label
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.scope import Scope, Typed
from bayesspec.query.tree import Const, Expr, Op, Var, children, variables_in


class ColumnScope(Scope):
    over_rows = True
    unknown_state = "unseen-value"

    def __init__(self, table: Dataset, taken: Collection[str]) -> None:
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

    def state(self, spelling: str) -> Label:
        return state_of(spelling)

    def split(self, text: str) -> list[str]:
        return self._table.counting.reader.split(text)


def columns_in(exprs: Iterable[Expr]) -> list[str]:
    return list({var.name: None for var in variables_in(*exprs)})


def cuts_in(exprs: Iterable[Expr]) -> Cuts:
    """The columns that are only ever compared with exact numbers, and those numbers."""
    cuts: dict[str, list[Exact]] = {}
    others, pending = set(), list(exprs)
    while pending:
        parts = children(node := pending.pop())
        numbers = [p.value for p in parts if type(p) is Const and isinstance(p.value, Exact)]
        names = [part.name for part in parts if type(part) is Var]
        is_comparison = type(node) is Op and node.op in (*COMPARISONS, "in")
        if is_comparison and len(set(names)) == 1 and len(numbers) + len(names) == len(parts):
            cuts.setdefault(names[0], []).extend(numbers)
        elif type(node) is Var:
            others.add(node.name)
        else:
            pending += parts
    return tuple((name, tuple(sorted({*cuts[name]}))) for name in sorted(cuts.keys() - others))
