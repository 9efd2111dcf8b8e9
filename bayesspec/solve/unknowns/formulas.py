"""Trees that hold unknowns: their values on a region."""

from collections.abc import Callable
from typing import Any

from bayesspec.numbers.closed.forms import (
    letter,
    letters_of,
)
from bayesspec.numbers.unknowns.factors import guards
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import UNDEFINED, Real, Value, is_number, is_open, scalar, sign
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Timed,
)
from bayesspec.solve.laws.formulas import is_whole, value_of

# The signs that a function's last argument may have.
_DOMAINS = {"sqrt": (0, 1), "ln": (1,), "log2": (1,), "log10": (1,)}


def _no_leaf(leaf: Expr) -> Value:
    raise LookupError(leaf)


def evaluated(expr: Expr, region: ValueRegion, leaf: Callable[[Expr], Value] = _no_leaf) -> Value:
    """Its value all over a region. Where it has one only in part, the region is split."""
    if type(expr) is Const:
        return region.of(expr.value) if is_open(expr.value) else value_of(expr)
    if type(expr) is not Op:
        return leaf(expr)
    values: list[Any] = []
    for arg in expr.args:
        values.append(evaluated(arg, region, leaf))
        if expr.op == "if":
            holds = values[0]
            return evaluated(expr.args[2 - holds], region, leaf) if type(holds) is bool else holds
        if expr.op in ("and", "or") and values[-1] is (expr.op == "or"):
            return expr.op == "or"
    if expr.op == "/" and is_open(values[1]) and _is_zero(values[1], region):
        return UNDEFINED
    if expr.op in _DOMAINS and is_open(values[-1]) and sign(values[-1]) not in _DOMAINS[expr.op]:
        return UNDEFINED
    if expr.op in ("floor", "ceil") and is_open(values[0]) and is_whole(values[0], region.whole):
        return scalar(values[0])
    if expr.op == "^" and all(map(is_number, values)):
        base, exponent = values
        if not is_whole(exponent, region.whole):
            if sign(base) < 0 and (is_open(base) or is_open(exponent)):
                return UNDEFINED
        elif is_open(base) and (is_open(exponent) or exponent < 0):
            values[0] = base if sign(base) else 0
    return value_of(Op(expr.op, tuple(map(Const, values))))


def _is_zero(divisor: Real, region: ValueRegion) -> bool:
    """A factor such as (−1)ⁿ has no one sign, but is never 0."""
    factors = (each for each in guards(divisor) if not region.vanishes(each * each - 1))
    return region.vanishes(divisor) or not all(map(sign, factors))


def with_values(expr: Expr, value: Callable[[Any], Any]) -> Expr:
    """With each formula in it changed, also one that is an index or a number of copies."""

    def changed(node: Any) -> Any:
        if is_open(node):
            return value(node)
        if type(node) in (Op, Measure, Aggregate, Timed, Const):
            return type(node)(*map(changed, node))
        return tuple(map(changed, node)) if type(node) is tuple else node

    return changed(expr)  # type: ignore[no-any-return]


def unknowns_in(expr: Expr) -> set[str]:
    found: set[str] = set()
    with_values(expr, lambda form: found.update(letters_of(form)))
    return found


def named(name: str) -> Const:
    return Const(letter(name))
