"""What is left of a formula once some of it is known, in a normal form.

A counter is a leaf whose value is a whole number from 0 up, or infinite. Putting `1 + c` for it
again and again leaves few different forms: `c <= 10` becomes false, and `mod(c, 2)` repeats.
"""

import math
from collections.abc import Container, Mapping
from fractions import Fraction
from itertools import takewhile
from typing import Any

from bayesspec.numbers.arithmetic import divide, modulo
from bayesspec.numbers.values import INFINITE, UNDEFINED, Exact, Real, is_number, scalar
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS, FUNCTIONS
from bayesspec.query.tree import (
    FALSE,
    TRUE,
    Const,
    Expr,
    Op,
    chained,
    leaves,
    op,
    product_of,
    sum_of,
)

Polynomial = dict[tuple[Expr, ...], Real]
HIGHEST_POWER = 8
_ROUNDINGS = ("floor", "ceil")


def simplified(expr: Expr, known: Mapping[Expr, Expr], counters: Container[Expr]) -> Expr:
    """The formula with what is `known` put for its leaves.

    >>> from bayesspec.query.tree import Var
    >>> c = Var("c")
    >>> simplified(op("<", c, Const(2)), {c: op("+", Const(2), c)}, [c]).value
    False
    """
    if type(expr) is not Op:
        return expr if type(expr) is Const else known.get(expr, expr)
    name = expr.op
    if name == "if" and type(test := simplified(expr.args[0], known, counters)) is Const:
        branch = expr.args[1 if test.value else 2]
        return test if test.value is UNDEFINED else simplified(branch, known, counters)
    args = [simplified(arg, known, counters) for arg in expr.args]
    if FUNCTIONS[name].joined_by == name:
        return _joined(name, args)
    if all(type(arg) is Const for arg in args):
        return _value(name, args)
    if name in ("first", "run"):
        return _of_row(name, args)
    if name == "in" and any(leaf in counters for leaf in leaves(args[0])):
        return _joined("or", [_compared("=", args[0], each, counters) for each in args[1:]])
    if name in COMPARISONS:
        return _compared(name, args[0], args[1], counters)
    return _periodic(name, args) if name in ("mod", *_ROUNDINGS) else Op(name, tuple(args))


def _value(name: str, constants: list[Any]) -> Const:
    return Const(scalar(apply(name, [constant.value for constant in constants])))


def _joined(name: str, args: list[Expr]) -> Expr:
    """An associative operator, with its constants made one."""
    parts = [p for a in args for p in (a.args if type(a) is Op and a.op == name else (a,))]
    constants = [part for part in parts if type(part) is Const]
    others = [part for part in parts if type(part) is not Const]
    if name in ("and", "or"):
        if (decisive := Const(name == "or")) in constants:
            return decisive
        undefined = [constant for constant in constants if constant.value is UNDEFINED]
        return chained(name, [*undefined[:1], *others], Const(name == "and"))
    folded = [_value(name, constants)] if constants else []
    is_idle = name == "+" and folded == [Const(0)]
    return chained(name, others if is_idle else [*folded, *others], Const(0))


def _of_row(name: str, events: list[Expr]) -> Expr:
    """Of the events so far, `run` needs only its best run and the one that is going on."""
    seen = list(takewhile(lambda event: type(event) is Const, events))
    if name == "first":
        return _value(name, seen) if TRUE in seen else Op(name, tuple(events))
    best: Any = _value(name, seen).value
    going_on = takewhile(TRUE.__eq__, reversed(seen))
    return op(name, *[TRUE] * best, FALSE, *going_on, *events[len(seen) :])


def polynomial(expr: Expr) -> Polynomial:
    """The formula multiplied out. Whatever is no sum, product or power is one of its letters."""
    if type(expr) is Const and is_number(expr.value):
        return {(): expr.value}  # type: ignore[dict-item]
    if type(expr) is not Op or not is_polynomial(expr):
        return {(expr,): 1}
    name, (first, *others) = expr.op, map(polynomial, expr.args)
    if name == "^":
        return _product([first] * others[0][()])  # type: ignore[operator]
    if name in ("*", "/", "neg"):
        scale = divide(1, others.pop()[()]) if name == "/" else -1 if name == "neg" else 1
        return _product([first, *others, {(): scale}])
    for other in others:
        for term, factor in other.items():
            first[term] = first.get(term, 0) + (factor if name == "+" else -factor)
    return first


def is_polynomial(expr: Op) -> bool:
    """Whether the operator makes a polynomial of polynomials."""
    last = expr.args[-1].value if expr.args and type(expr.args[-1]) is Const else None
    if expr.op == "^":
        return type(last) is int and 0 <= last <= HIGHEST_POWER
    return is_number(last) and bool(last) if expr.op == "/" else expr.op in ("+", "-", "*", "neg")


def _product(factors: list[Polynomial]) -> Polynomial:
    result: Polynomial = {(): 1}
    for factor in factors:
        before, result = result, {}
        for left, a in before.items():
            for right, b in factor.items():
                term = tuple(sorted(left + right, key=repr)) if left and right else left or right
                result[term] = result.get(term, 0) + a * b
    return result


def _written(terms: Polynomial) -> Expr:
    return sum_of(
        product_of(term if factor == 1 and term else (Const(factor), *term))
        for term, factor in terms.items()
        if factor
    )


def _is_count(letter: Expr, counters: Container[Expr]) -> bool:
    if type(letter) is Op and letter.op in _ROUNDINGS:
        terms = polynomial(letter.args[0]).items()
        return all(x >= 0 and all(_is_count(each, counters) for each in term) for term, x in terms)
    return letter in counters or letter == Const(INFINITE)


def _compared(relation: str, left: Expr, right: Expr, counters: Container[Expr]) -> Expr:
    """Counters with positive factors on both sides, and one constant on the right."""
    terms = polynomial(op("-", left, right))
    bound = -terms.pop((), 0)
    if not all(_is_count(letter, counters) for term in terms for letter in term):
        return op(relation, left, right)
    sides = [{t: x * sign for t, x in terms.items() if x * sign > 0} for sign in (1, -1)]
    if any(Const(INFINITE) in term for term in terms):
        left, right = (
            Const(INFINITE) if any(Const(INFINITE) in term for term in side) else _written(side)
            for side in sides
        )
        is_known = type(left) is type(right) is Const
        return _value(relation, [left, right]) if is_known else op(relation, left, right)
    # A side that is empty settles it, if the other could only move further the same way.
    at_least, at_most = bound < 0 or relation in ("<", ">="), bound > 0 or relation in (">", "<=")
    if (
        (not sides[0] and bound >= 0 and at_most)
        or (not sides[1] and bound <= 0 and at_least)
        or not any(sides)
    ):
        return _value(relation, [Const(0), Const(bound)])
    return op(relation, _written(sides[0]), _written(sides[1] | {(): bound}))


def _periodic(name: str, args: list[Expr]) -> Expr:
    """A remainder forgets whole multiples, and a rounding lets whole numbers out."""
    terms, size = polynomial(args[0]), args[1] if name == "mod" else Const(1)
    constant = terms.pop((), 0)
    if type(size) is not Const or not isinstance(constant, int | Fraction):
        return Op(name, tuple(args))
    if not isinstance(size.value, Exact) or not size.value:
        return Op(name, tuple(args))
    inner = _written({(): modulo(constant, size.value)} | terms)  # type: ignore[arg-type]
    if name == "mod":
        return op(name, inner, size)
    return _joined("+", [Const(math.floor(constant)), op(name, inner)])
