"""What kind of question a formula about a process is."""

from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.scope import Scope
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Timed, Var, rewrite, walk
from bayesspec.solve.process.engine.monitor import COUNTERS
from bayesspec.solve.process.engine.residuals import is_polynomial

_LOGIC = ("and", "or", "not", "in", *COMPARISONS)


def spelled_out(expr: Expr, scope: Scope) -> Expr:
    """With each aggregate over a stretch of indices written as an operator on all of them."""

    def each(node: Expr) -> Expr | None:
        if type(node) is not Aggregate or Timed not in map(type, walk(node)):
            return None
        parts = (
            spelled_out(scope.at_copy(node.arg, copy + 1), scope) for copy in range(node.copies)
        )
        return Op("or" if node.op == "any" else node.op, tuple(parts))

    return rewrite(expr, each)


def is_event(expr: Expr, scope: Scope) -> bool:
    if type(expr) is Op:
        if expr.op == "if":
            return is_event(expr.args[1], scope)
        return expr.op in _LOGIC or FUNCTIONS[expr.op].gives == "event"
    if type(expr) is Var:
        return scope.variables[expr.name].sort == "event"
    return type(expr) is Const and type(expr.value) is bool


def open_counters(expr: Expr, in_mean: bool = False) -> list[Expr]:
    """The counters whose every value counts: those in no comparison and under no remainder.

    A mean needs only the moments of those in which it is a polynomial.
    """
    if type(expr) is Timed:
        return [expr] if expr.kind in COUNTERS and not in_mean else []
    if type(expr) is not Op or expr.op in (*_LOGIC, "mod"):
        return []
    if expr.op == "min" and Const in map(type, expr.args):
        return []
    in_mean = in_mean and (is_polynomial(expr) or expr.op in ("if", "min", "max", "abs"))
    return list(dict.fromkeys(each for arg in expr.args for each in open_counters(arg, in_mean)))


def degree(residual: Expr) -> int:
    """At most how many of the counters' gains are multiplied together."""
    if type(residual) is not Op:
        return int(type(residual) is Var and residual.name == "gained")
    degrees = list(map(degree, residual.args))
    if residual.op == "^" and degrees[0]:
        return degrees[0] * residual.args[1].value  # type: ignore[union-attr,operator,return-value]
    return sum(degrees) if residual.op == "*" else max(degrees, default=0)
