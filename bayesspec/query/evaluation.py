"""The value of a tree. Solvers, steps and expected answers all evaluate through here."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Infinite, NoValue, Value
from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.tree import Const, Expr, Op, Var, children, leaves

_SPECIAL = frozenset([NoValue, Infinite])


def apply(name: str, values: Sequence[Value]) -> Value:
    """Anything computed from an undefined value is undefined, but `if` ignores a branch."""
    needed = values[:1] if name == "if" else values
    operator: Callable[..., Value] | None = FUNCTIONS[name].value
    if not _SPECIAL.isdisjoint(map(type, needed)):
        if NoValue in map(type, needed):
            return UNDEFINED if UNDEFINED in needed else UNDETERMINED
        operator = FUNCTIONS[name].limit
    try:
        return operator(*values) if operator else UNDEFINED
    except ArithmeticError:
        return UNDEFINED


def _no_leaf(leaf: Expr) -> Value:
    raise LookupError(leaf)


def evaluate(expr: Expr, leaf: Callable[[Expr], Value] = _no_leaf) -> Value:
    """The value of a tree, with `leaf` giving that of whatever is not an operator or a constant.

    >>> evaluate(Op("C", (Const(5), Const(2))))
    10
    """
    if type(expr) is Op:
        return apply(expr.op, [evaluate(arg, leaf) for arg in expr.args])
    return expr.value if type(expr) is Const else leaf(expr)


def compiled(expr: Expr, slots: Sequence[Expr]) -> Callable[[Sequence[Any]], Any]:
    """The tree as a function of the values of `slots`, for evaluating it on many rows."""
    if expr in slots:
        return itemgetter(slots.index(expr))
    if type(expr) is Op:
        name, parts = expr.op, [compiled(arg, slots) for arg in expr.args]
        return lambda row: apply(name, [part(row) for part in parts])
    value = evaluate(expr)
    return lambda row: value


def _is_partial(node: Expr) -> bool:
    if type(node) is not Op:
        return False
    if any(type(arg) is Const and type(arg.value) is Infinite for arg in node.args):
        return node.op not in COMPARISONS
    if not FUNCTIONS[node.op].partial:
        return False
    divisor = node.args[-1]
    is_division = node.op in ("/", "mod")
    return not is_division or bool(leaves(divisor)) or evaluate(divisor) in (0, UNDEFINED)


def may_be_undefined(exprs: Sequence[Expr]) -> bool:
    """`first` may be infinite, and then a difference or a product may have no value."""
    return contains(exprs, _is_partial) or (
        contains(exprs, lambda node: node[0] == "first")
        and contains(exprs, lambda node: node[0] in ("+", "-", "*"))
    )


def contains(exprs: Sequence[Expr], test: Callable[[Expr], bool]) -> bool:
    pending = list(exprs)
    for expr in pending:
        if type(expr) is not Var and type(expr) is not Const:
            if test(expr):
                return True
            pending += children(expr)
    return False
