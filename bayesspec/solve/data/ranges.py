"""A Gaussian feature that is only compared with numbers, which cut its line into stretches."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import add, by_size, compare, divide, subtract
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Op, leaves, op, walk

# Beyond so many standard deviations, 1 − Φ(z) would cancel many digits.
_FAR = 4


class NormalStretch(NamedTuple):
    """An end that is None is open. Each comparison holds all over it if it does at `inside`."""

    low: Expr | None
    high: Expr | None
    inside: Number

    def chance(self, mean: Expr, variance: Expr, known: tuple[Any, Any]) -> Expr:
        """Φ((b − μ)/σ) − Φ((a − μ)/σ), where μ and σ² have the `known` values."""

        def phi(left: Expr, right: Expr) -> Expr:
            return op("Phi", op("/", op("-", left, right), op("sqrt", variance)))

        low, high = self.low, self.high
        edge = op("+", Const(known[0]), op("*", Const(_FAR), op("sqrt", Const(known[1]))))
        if low and compare(_number(low), _number(edge)) > 0:
            return op("-", phi(mean, low), phi(mean, high)) if high else phi(mean, low)
        below = phi(high, mean) if high else Const(1)
        return op("-", below, phi(low, mean)) if low else below


def _number(constant: Expr) -> Any:
    return evaluate(constant)


def bound_on(feature: Expr, node: Expr) -> Expr | None:
    """The constant in a comparison such as `length > 8`."""
    if type(node) is not Op or node.op not in ("<", "<=", ">", ">=") or feature not in node.args:
        return None
    other = node.args[node.args[0] == feature]
    return None if leaves(other) else other


def stretches(feature: Expr, events: Iterable[Expr]) -> list[NormalStretch]:
    bounds = (bound for event in events for n in walk(event) if (bound := bound_on(feature, n)))
    cuts = {x: bound for bound in bounds if is_number(x := _number(bound))}
    points = sorted(cuts, key=by_size)
    points = [subtract(points[0], 1), *points, add(points[-1], 1)] if points else [0, 1]
    return [
        NormalStretch(cuts.get(a), cuts.get(b), divide(add(a, b), 2)) for a, b in pairwise(points)
    ]
