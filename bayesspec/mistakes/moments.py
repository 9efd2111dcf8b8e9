"""Mistakes about means, variances and the arguments of laws."""

import re
from collections.abc import Iterator
from typing import Any

from bayesspec.mistakes.attempts import Attempt, Mistake, Swaps, altered, in_each_part
from bayesspec.mistakes.normal import spread_mistaken
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    chained,
    equals,
    leaves,
    names_in,
    op,
    square_root_of,
    substituted,
    sum_of,
    walk,
)
from bayesspec.solve.problem import BuiltProblem

_MOST_VALUES = 12


def _of(kind: str, quantity: Expr, like: Measure) -> Measure:
    return Measure(kind, (quantity,), like.given)


def _squared(quantity: Expr) -> Expr:
    return op("^", quantity, Const(2))


def _misread(problem: BuiltProblem, query: Expr, *readings: tuple[str, ...]) -> Iterator[Attempt]:
    """A reading is its reason, how the law's name starts, an argument, and what that becomes."""

    def reread(law: Any, start: str, name: str, other: str) -> Any:
        if isinstance(law, dict):
            return {state: reread(each, start, name, other) for state, each in law.items()}
        is_meant = isinstance(law, str) and law.strip().lower().startswith(start)
        return re.sub(rf"\b{name}(?=\s*[=＝])", other, law) if is_meant else law

    variables = problem.spec.variable
    for reason, *reading in readings:
        laws = {name: reread(each.law, *reading) for name, each in variables.items()}
        if any(laws[name] != each.law for name, each in variables.items()):
            section = {n: each.model_copy(update={"law": laws[n]}) for n, each in variables.items()}
            for changed in altered(problem, {"variable": section}):
                yield Attempt(changed, query, reason)


def rate_for_mean(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    return _misread(
        *(problem, query),
        ("mean-as-rate", "exp", "mean", "rate"),
        ("rate-as-mean", "exp", "rate", "mean"),
        ("scale-as-rate", "gamma", "scale", "rate"),
        ("rate-as-scale", "gamma", "rate", "scale"),
    )


@in_each_part
def _root_mistaken(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind == "SD":
        yield "variance-for-sd", measure._replace(kind="Var")
    if measure.kind == "Var":
        yield "sd-for-variance", measure._replace(kind="SD")
    if measure.kind == "Corr":
        variances = op("*", *(_of("Var", x, measure) for x in measure.args))
        yield "variances-for-sds", op("/", measure._replace(kind="Cov"), variances)


def variance_for_sd(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    yield from _root_mistaken(problem, query)
    yield from spread_mistaken(problem, query, "divided-by-variance")
    yield from _misread(
        *(problem, query),
        ("variance-as-sd", "n", "variance", "sd"),
        ("sd-as-variance", "n", "sd", "variance"),
    )


@in_each_part
def mean_square(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (quantity, *_), _ = measure
    square = _of("E", _squared(quantity), measure)
    if kind in ("Var", "SD"):
        unsquared = op("-", square, _of("E", quantity, measure))
        for reason, variance in (("mean-square", square), ("mean-not-squared", unsquared)):
            yield reason, variance if kind == "Var" else op("sqrt", variance)
    if kind == "Cov":
        yield "mean-product", _of("E", op("*", *measure.args), measure)
    if kind == "E" and (root := square_root_of(quantity)):
        yield "variance-for-mean-square", _of("Var", root, measure)


def _few_values(problem: BuiltProblem, quantity: Expr, given: Expr | None) -> list[Any]:
    model: Any = problem.model
    if problem.kind.name == "laws" and model.finite_values(quantity, given) is None:
        return []
    chances = problem.answer(Measure("dist", (quantity,), given))
    return list(chances) if isinstance(chances, dict) and 1 < len(chances) <= _MOST_VALUES else []


@in_each_part
def unweighted_mean(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (quantity, *_), given = measure
    if kind not in ("E", "P") or problem.spec.facts:
        return
    values = _few_values(problem, quantity, given) if kind == "E" else []
    if values and all(map(is_number, values)):
        yield "unweighted-mean", op("/", sum_of(map(Const, values)), Const(len(values)))
    variables = getattr(problem.model, "variables", {})
    asked = names_in(quantity)
    parents = [parent for name in asked & set(variables) for parent in variables[name].parents]
    if len(parents) == len(asked) == 1 and type(cause := parents[0]) is Var and not given:
        states = [] if variables[cause.name].copies > 1 else _few_values(problem, cause, None)
        cases = sum_of(measure._replace(given=equals(cause, state)) for state in states)
        if states:
            yield "cases-averaged", op("/", cases, Const(len(states)))
            yield "cases-added", cases


def _as_if_linear(quantity: Expr, like: Measure, shifts: bool) -> Expr:
    """The measure taken inside sums and multiples, as only a mean may be.

    An added constant is kept if it `shifts`.
    """
    if not leaves(quantity):
        return quantity
    if type(quantity) is Aggregate and quantity.op == "sum" and type(quantity.arg) is Var:
        one = quantity.arg._replace(copy=(quantity.arg.stretch or [1])[0], stretch=range(0))
        return op("*", Const(quantity.copies), _of(like.kind, one, like))
    if type(quantity) is not Op:
        return _of(like.kind, quantity, like)
    if quantity.op in ("+", "-"):
        terms = [_as_if_linear(x, like, shifts) for x in quantity.args if shifts or leaves(x)]
        return chained(quantity.op, terms, Const(0))
    random = [x for x in quantity.args if leaves(x)]
    is_scaled = quantity.op == "*" or (quantity.op == "/" and not leaves(quantity.args[1]))
    if is_scaled and len(random) == 1:
        return substituted(quantity, {random[0]: _as_if_linear(random[0], like, shifts)})
    return _of(like.kind, quantity, like)


@in_each_part
def _taken_inside(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (quantity, *_), _ = measure
    operators = {node.op for node in walk(quantity) if type(node) is Op}
    is_smooth = type(quantity) is Op and operators.isdisjoint(("if", "count"))
    if kind == "E" and is_smooth and len(inner := leaves(quantity)) == 1:
        yield "function-of-mean", substituted(quantity, {inner[0]: _of("E", inner[0], measure)})
    if kind not in ("Var", "SD") or type(quantity) not in (Op, Aggregate):
        return
    for linear in dict.fromkeys(_as_if_linear(quantity, measure, each) for each in (False, True)):
        if linear != measure:
            yield f"{'variance' if kind == 'Var' else 'sd'}-as-linear", linear
    if kind == "Var" and type(quantity) is Op and quantity.op in ("+", "-"):
        terms = tuple(_of(kind, x, measure) if leaves(x) else x for x in quantity.args)
        is_shifted = not all(map(leaves, quantity.args))
        if is_shifted or quantity.op == "-":
            yield "shift-kept" if is_shifted else "variances-subtracted", Op(quantity.op, terms)


def false_linearity(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    yield from _taken_inside(problem, query)
    yield from spread_mistaken(problem, query, "sds-added")


MISTAKES = (
    Mistake(
        "variance-for-sd",
        variance_for_sd,
        swaps=("variance-for-sd", "sd-for-variance", "variances-for-sds", "divided-by-variance"),
        changes=("variance-as-sd", "sd-as-variance"),
    ),
    Mistake(
        "mean-square",
        mean_square,
        ("mean-square", "mean-not-squared", "mean-product", "variance-for-mean-square"),
    ),
    Mistake(
        "rate-for-mean",
        rate_for_mean,
        changes=("mean-as-rate", "rate-as-mean", "scale-as-rate", "rate-as-scale"),
    ),
    Mistake(
        "unweighted-mean", unweighted_mean, ("unweighted-mean", "cases-averaged", "cases-added")
    ),
    Mistake(
        "false-linearity",
        false_linearity,
        (
            *("function-of-mean", "variance-as-linear", "sd-as-linear"),
            *("shift-kept", "variances-subtracted", "sds-added"),
        ),
    ),
)
