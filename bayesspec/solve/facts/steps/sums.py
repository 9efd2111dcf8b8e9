"""Sums of products of probabilities: what a rule equates, and what it gives for one of them."""

from collections.abc import Iterable
from typing import NamedTuple

from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import Exact
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Measure, Op, leaves, op, product_of, sum_of
from bayesspec.solve.steps.step import uses_decimals


class Term(NamedTuple):
    """sign × the product of the factors, which may be numbers."""

    sign: int
    factors: tuple[Expr, ...]


def added(*factors: Expr) -> Term:
    return Term(1, factors)


def taken(*factors: Expr) -> Term:
    return Term(-1, factors)


def number(value: Exact, decimal: bool) -> Const:
    """A number of our own, as a fraction unless the author works in decimals."""
    return Const(value, "" if decimal or value.denominator == 1 else fraction_text(value))


def scaled(size: Exact, factors: tuple[Expr, ...], decimal: bool) -> Term:
    coefficient = () if size in (1, -1) else (number(max(size, -size), decimal),)
    return Term(1 if size > 0 else -1, (*coefficient, *factors))


def written(terms: Iterable[Term]) -> Expr:
    """The sum of the terms in order, except that a positive one goes first if there is one."""
    rest = list(terms)
    if not rest:
        return Const(0)
    first = rest.pop(next((n for n, term in enumerate(rest) if term.sign > 0), 0))
    whole = product_of(first.factors)
    run = [whole if first.sign > 0 else op("neg", whole)]
    for sign, factors in rest:
        part = product_of(factors)
        run = [*run, part] if sign > 0 else [op("-", sum_of(run), part)]
    return sum_of(run)


def solved_for(unknown: Expr, left: Iterable[Term], right: Iterable[Term]) -> Expr:
    """No term may hold the unknown twice."""
    terms = [*left, *(Term(-sign, factors) for sign, factors in right)]
    holding = [term for term in terms if unknown in term.factors]
    side = min(holding, key=lambda term: len(term.factors)).sign
    rest = [Term(-side * sign, factors) for sign, factors in terms if unknown not in factors]
    top = written(rest if terms[0] == added(unknown) else sorted(rest, key=lambda t: -t.sign))
    bottom = written(
        Term(side * sign, tuple(f for f in factors if f != unknown)) for sign, factors in holding
    )
    return top if bottom == Const(1) else op("/", top, bottom)


def as_given(arithmetic: Expr) -> Const:
    """A fact's number, with the author's spelling if it is a numeral or a fraction."""
    if type(arithmetic) is Const:
        return arithmetic
    value = evaluate(arithmetic)
    assert isinstance(value, Exact) and type(arithmetic) is Op
    whole = [a.value for a in arithmetic.args if type(a) is Const and type(a.value) is int]
    if arithmetic.op == "/" and len(whole) == 2 and not uses_decimals(arithmetic):
        return Const(value, "/".join(map(str, whole)))
    return number(value, uses_decimals(arithmetic))


def terms_of(expr: Expr, sign: int = 1) -> list[Term] | None:
    """A sum of multiples of probabilities, term by term; None for anything else."""
    if not leaves(expr):
        return [Term(sign, (as_given(expr),))] if evaluate(expr) else []
    if type(expr) is not Op:
        return [Term(sign, (expr,))] if type(expr) is Measure and expr.kind == "P" else None
    if expr.op in ("+", "-"):
        signs = [sign] * len(expr.args) if expr.op == "+" else [sign, -sign]
        parts = list(map(terms_of, expr.args, signs))
        return None if None in parts else [term for part in parts for term in part or ()]
    varying = [arg for arg in expr.args if leaves(arg)]
    if expr.op != "*" or len(varying) > 1 or (inner := terms_of(varying[0], sign)) is None:
        return None
    numbers = tuple(as_given(arg) for arg in expr.args if not leaves(arg))
    return [Term(s, (*numbers, *factors)) for s, factors in inner]
