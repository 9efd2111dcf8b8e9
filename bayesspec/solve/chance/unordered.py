"""A draw with `ordered = false` has no first thing, so nothing may depend on its order."""

from bayesspec.core.errors import error
from bayesspec.language import Message
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    children,
    op,
    rewrite,
    walk,
)
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.repeats.plan import each_copy_in, paired
from bayesspec.solve.chance.tables.variables import Variable


def check_order(model: Network, query: Expr) -> None:
    for node in walk(query):
        for part in children(node) if type(node) is Measure else ():
            for v in model.variables.values():
                if v.ordered is False and v.copies > 1 and _depends_on_order(model, v, part):
                    raise error("bad-query", Message("counting.needs-order", name=v.name))


def _depends_on_order(model: Network, v: Variable, expr: Expr) -> bool:
    """Copies may be named if all orders give one value, as in `x[1] + x[2]`."""
    nodes = list(walk(expr))
    for each in nodes:
        if type(each) is Aggregate and v.name in paired(model, each.arg):
            over = each_copy_in(model, each.arg)
            if is_by_order(each) or any(x.stretch or v.name not in paired(model, x) for x in over):
                return True
    named = {node.copy for node in nodes if type(node) is Var and node.name == v.name} - {0}
    if not named:
        return False
    if len(named) < v.copies or any(type(node) is Op and is_by_order(node) for node in nodes):
        return True

    def moved(order: list[int]) -> Expr:
        def move(node: Expr) -> Expr | None:
            is_named = type(node) is Var and node.name == v.name and node.copy
            return (
                node._replace(copy=order[node.copy - 1]) if type(node) is Var and is_named else None
            )

        return rewrite(expr, move)

    # A swap and a rotation generate every order.
    swap, rotation = [2, 1, *range(3, v.copies + 1)], [*range(2, v.copies + 1), 1]
    changes = (Measure("P", (op("!=", expr, moved(order)),)) for order in (swap, rotation))
    return any(model.answer(op(">", change, Const(0))) is True for change in changes)
