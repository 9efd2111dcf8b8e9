"""The variables that a model offers to queries, and the sorts of thing a query deals in."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from bayesspec.core.errors import Code, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import Label, Scalar, Value, label
from bayesspec.query.tree import Aggregate, Expr, Var, rewrite

Sort = Literal["event", "number", "label", "text", "pattern", "distribution"]


class Typed(NamedTuple):
    """A tree with its sort.

    It is `random` until a measure such as P(…) is taken of it, and has `copies` while it stands
    for each copy of a repeated variable. `states` are the labels that it can be compared with.
    """

    expr: Expr
    sort: Sort
    random: bool = False
    copies: int = 0
    states: Collection[Scalar] = ()
    # For a column of data, the error that names the cell which keeps it from being a number.
    not_numeric: Callable[[], SpecError] | None = None


def variable(var: Var, states: Collection[Label], copies: int = 0) -> Typed:
    kinds = set(map(type, states))
    sort: Sort = "event" if bool in kinds else "label" if str in kinds else "number"
    return Typed(var, sort, True, copies, states)


class Scope:
    """Variables by name; a deck's field is named `hand.rank`."""

    # Whether `count`, `sum` and the like run over the rows of a table of data.
    over_rows = False
    # The classes of an `[evaluation]` and the actions of a `[decision]`, by section.
    options: Mapping[str, Collection[Label]] = {}
    # How a solution writes the ends of a stretch of copies, where one of them is unknown.
    written_ends: Mapping[range, Sequence[int]] = {}
    unknown_state: Code = "unknown-name"
    unknown_word = "query.unknown-name"

    def __init__(self, variables: dict[str, Typed]) -> None:
        self.variables = variables

    def names(self) -> Iterable[str]:
        return self.variables

    def find(self, name: str) -> Typed | None:
        return self.variables.get(name)

    def state(self, spelling: str) -> Label:
        return label(spelling)

    def split(self, text: str) -> list[str]:
        return text.split()

    def indexed(self, name: str, typed: Typed, ends: Sequence[Value]) -> Typed:
        """`name[i]`, or with two ends the stretch `name[i..j]`."""
        var, copies = typed.expr, typed.copies or 1
        if type(var) is not Var or not (typed.copies or var.copy):
            raise error("bad-query", Message("query.no-copies", name=name))
        numbers = [end for end in ends if isinstance(end, int) and 1 <= end <= copies]
        if len(numbers) < len(ends) or numbers[0] > numbers[-1]:
            copy = "..".join(map(value_text, ends))
            raise error("bad-query", Message("query.no-copy", name=name, copy=copy, copies=copies))
        if len(numbers) == 1:
            return typed._replace(expr=var._replace(copy=numbers[0]), copies=0)
        stretch = range(numbers[0], numbers[1] + 1)
        if len(stretch) == copies:
            return typed
        return typed._replace(expr=var._replace(stretch=stretch), copies=len(stretch))

    def own_things(self, var: Var) -> Sequence[Scalar]:
        """The state that belongs in each copy of a variable, from the first."""
        return ()

    def each_copy(self, typed: Typed) -> list[Typed]:
        """What stands for each copy, as one thing for each; anything else by itself."""
        if not isinstance(typed.copies, int):
            raise error("bad-query", Message("unknowns.open-stretch"))
        exprs = [self.at_copy(typed.expr, copy) for copy in range(1, typed.copies + 1)]
        return [typed._replace(expr=expr, copies=0) for expr in exprs] or [typed]

    def at_copy(self, expr: Expr, copy: int) -> Expr:
        """An expression of each copy, made to be of this one. An aggregate still goes over all."""

        def pick(node: Expr) -> Expr | None:
            if type(node) is Var and node.stretch:
                return Var(node.name, node.stretch[copy - 1], node.field)
            if type(node) is Var and not node.copy and self.variables[node.name].copies:
                return node._replace(copy=copy)
            return node if type(node) is Aggregate else None

        return rewrite(expr, pick)

    def words(self) -> Iterable[str]:
        """Every state that a query could name by itself."""
        return self._owners

    def owners(self, state: str) -> list[str]:
        """The names of the variables that have this state."""
        return self._owners.get(state, [])

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        owners: dict[str, list[str]] = {}
        for name, typed in self.variables.items():
            if typed.sort == "label":
                for state in typed.states:
                    if isinstance(state, str):
                        owners.setdefault(state, []).append(name)
        return owners
