"""The value of a tree. Solvers, steps and expected answers all evaluate through here."""

from collections.abc import Callable, Sequence
from operator import add, eq, ge, gt, itemgetter, le, lt, ne, sub
from typing import Any

from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Infinite, NoValue, Value
from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.tree import Const, Expr, Op, Var, assignment, children, leaves

_SPECIAL = frozenset([NoValue, Infinite])
_OF_WHOLE_NUMBERS = {"+": add, "-": sub, "=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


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
    if type(expr) is Op and expr.op == "if" and (switch := _switch(expr, slots)):
        return switch
    if type(expr) is Op:
        return _applying(expr.op, [compiled(arg, slots) for arg in expr.args])
    value = evaluate(expr)
    return lambda row: value


def _switch(choice: Expr, slots: Sequence[Expr]) -> Callable[[Sequence[Any]], Any] | None:
    """`if(x = 1, a, if(x = 4, b, c))` as one look-up of x."""
    cases: dict[Any, Expr] = {}
    subject = None
    while type(choice) is Op and choice.op == "if" and choice not in slots:
        test, then, otherwise = choice.args
        if type(test) is not Op or test.op != "=" or test in slots:
            break
        left, right = test.args
        if type(right) is not Const or type(right.value) is not int or left != (subject or left):
            break
        subject, choice = left, otherwise
        cases.setdefault(right.value, then)
    if subject is None or len(cases) < 3:
        return None
    read, rest = compiled(subject, slots), compiled(choice, slots)
    branches = {value: compiled(then, slots) for value, then in cases.items()}

    def chosen(row: Sequence[Any]) -> Any:
        if type(value := read(row)) is NoValue:
            return value
        if type(value) is not int:
            value = next((case for case in cases if apply("=", (value, case))), None)
        return branches.get(value, rest)(row)

    return chosen


def _applying(name: str, parts: list[Callable[..., Any]]) -> Callable[[Sequence[Any]], Any]:
    """Most of a long job is choices, and pairs of whole numbers. Both have a short way."""

    def choice(row: Sequence[Any]) -> Any:
        test = parts[0](row)
        return test if type(test) is NoValue else parts[1 if test else 2](row)

    def pair(row: Sequence[Any]) -> Any:
        a, b = parts[0](row), parts[1](row)
        return plain(a, b) if type(a) is type(b) is int else apply(name, (a, b))

    if len(parts) == 2 and name in _OF_WHOLE_NUMBERS:
        plain: Callable[[int, int], object] = _OF_WHOLE_NUMBERS[name]
        return pair
    return choice if name == "if" else lambda row: apply(name, [part(row) for part in parts])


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
    if all(map(assignment, exprs)):
        return False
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
