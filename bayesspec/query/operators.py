"""What each operator computes. Solvers, steps and expected answers all evaluate through here."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cmp_to_key
from operator import itemgetter
from typing import Any

from bayesspec.numbers import arithmetic
from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, NoValue, Pattern, Value, is_number
from bayesspec.query.tree import Const, Expr, Op

by_size = cmp_to_key(compare)


def _equal(a: Any, b: Any) -> bool:
    if (type(a) is Decimal and is_number(b)) or (type(b) is Decimal and is_number(a)):
        return compare(a, b) == 0
    return bool(a == b)


def _pattern(*values: object) -> Pattern:
    return tuple(sorted(Counter(values).values(), reverse=True))


OPERATORS: dict[str, Any] = {
    "and": lambda *events: all(events),
    "or": lambda *events: any(events),
    "not": lambda event: not event,
    "if": lambda event, then, otherwise: then if event else otherwise,
    "=": _equal,
    "!=": lambda a, b: not _equal(a, b),
    "<": lambda a, b: compare(a, b) < 0,
    "<=": lambda a, b: compare(a, b) <= 0,
    ">": lambda a, b: compare(a, b) > 0,
    ">=": lambda a, b: compare(a, b) >= 0,
    "in": lambda a, *options: any(_equal(a, option) for option in options),
    "has": lambda text, word: word in str(text).split(),
    "+": lambda *terms: arithmetic.total(terms),
    "-": arithmetic.subtract,
    "*": lambda *factors: arithmetic.product(factors),
    "/": arithmetic.divide,
    "^": arithmetic.power,
    "neg": arithmetic.negate,
    "abs": lambda a: arithmetic.negate(a) if a < 0 else a,
    "C": arithmetic.choose,
    "factorial": arithmetic.factorial,
    "sqrt": arithmetic.sqrt,
    "exp": arithmetic.exp,
    "ln": arithmetic.ln,
    "log2": lambda a: arithmetic.logarithm(a, 2),
    "log10": lambda a: arithmetic.logarithm(a, 10),
    "pi": arithmetic.pi,
    "count": lambda *events: sum(events),
    "min": lambda *numbers: min(numbers, key=by_size),
    "max": lambda *numbers: max(numbers, key=by_size),
    "distinct": lambda *values: len(set(values)),
    "pattern": _pattern,
}
# These have no value for some arguments.
PARTIAL = frozenset({"/", "^", "C", "factorial", "sqrt", "ln", "log2", "log10"})
# These can be taken in parts, and the parts' results joined by this operator.
JOINED_BY = {"and": "and", "or": "or", "+": "+", "*": "*", "min": "min", "max": "max", "count": "+"}
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">="})


def apply(name: str, values: Sequence[Value]) -> Value:
    """Anything computed from an undefined value is undefined, but `if` ignores a branch."""
    needed = values[:1] if name == "if" else values
    if NoValue in map(type, needed):
        return UNDEFINED if UNDEFINED in needed else UNDETERMINED
    operator: Callable[..., Value] = OPERATORS[name]
    try:
        return operator(*values)
    except ArithmeticError:
        return UNDEFINED


def _no_leaf(leaf: Expr) -> Value:
    raise LookupError(leaf)


def evaluate(expr: Expr, leaf: Callable[[Expr], Value] = _no_leaf) -> Value:
    """The value of a tree, with `leaf` giving that of whatever is not an operator or a constant."""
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
