"""Mistakes in the formula by which a solution counts. Each gets that formula, and no query."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice

from bayesspec.check.verdicts import Solved
from bayesspec.mistakes.attempts import Attempt, Attempts, Mistake, Swaps
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Measure, Op, leaves, op, product_of, substituted, walk
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Step, in_order

_COUNTING = ("C", "perm", "factorial")
_MOST_STEPS, _MOST_NODES, _MOST_TRIED = 8, 60, 6


def may_count(solved: Solved) -> bool:
    """Whether it asks for a count, or its outcomes are equally likely."""
    model, parts = solved.problem.model, leaves(solved.query.expr)
    if not isinstance(model, ChanceModel):
        return False
    is_even = all(v.form in ("urn", "outcomes") for v in model.variables.values())
    return is_even or any(type(part) is Measure and part.kind == "ways" for part in parts)


def counting_formula(result: Step) -> Expr | None:
    """The whole working as one formula, if it is a short one that counts in whole numbers."""
    formulas: dict[Expr, Expr] = {}
    for n, step in enumerate(in_order(result)):
        if step.formula is None or n >= _MOST_STEPS:
            return None
        formulas[step.subject] = substituted(step.formula, formulas)
    nodes = list(islice(walk(formula := formulas[result.subject]), _MOST_NODES + 1))
    if len(nodes) > _MOST_NODES or leaves(formula):
        return None
    is_whole = all(type(node.value) is int for node in nodes if type(node) is Const)
    is_of_ways = any(type(node) is Measure and node.kind == "ways" for node in formulas)
    counts = any(type(node) is Op and node.op in _COUNTING for node in nodes)
    return formula if is_whole and (is_of_ways or counts) else None


def _in_any_operation(swap: Callable[[Op], Swaps]) -> Attempts:
    @wraps(swap)
    def mistake(problem: BuiltProblem, formula: Expr) -> Iterator[Attempt]:
        parts = dict.fromkeys(node for node in walk(formula) if type(node) is Op)
        swaps = ((reason, part, instead) for part in parts for reason, instead in swap(part))
        for reason, part, instead in islice(swaps, _MOST_TRIED):
            changed = substituted(formula, {part: instead})
            yield Attempt(problem, changed, reason, ((part, instead),))

    return mistake


def _without(product: Op, *places: int) -> list[Expr]:
    return [factor for n, factor in enumerate(product.args) if n not in places]


def _arranges(factor: Expr) -> bool:
    if type(factor) is not Op:
        return False
    return factor.op == "factorial" or (factor.op == "perm" and len(set(factor.args)) == 1)


@_in_any_operation
def order(part: Op) -> Swaps:
    if part.op in ("C", "perm") and part.args[0] != part.args[1]:
        reason, other = ("arranged", "perm") if part.op == "C" else ("only-chosen", "C")
        if evaluate(part.args[1]) not in (0, 1):
            yield reason, Op(other, part.args)
    if part.op == "/" and _arranges(part.args[1]) and part.args[0] != Const(1):
        yield "not-divided", part.args[0]
    for n, factor in enumerate(part.args if part.op == "*" else ()):
        if _arranges(factor):
            yield "not-arranged", product_of(_without(part, n))
        size = factor.value if type(factor) is Const and type(factor.value) is int else 0
        if size > 2 and (following := Const(size - 1)) in part.args:
            rest = _without(part, n, part.args.index(following))
            yield "only-chosen", product_of([op("C", factor, Const(2)), *rest])


@_in_any_operation
def missing_coefficient(part: Op) -> Swaps:
    for n, factor in enumerate(part.args if part.op == "*" else ()):
        if type(factor) is Const or (type(factor) is Op and factor.op == "C"):
            yield "choice-left-out", product_of(_without(part, n))


@_in_any_operation
def counting_rule(part: Op) -> Swaps:
    if part.op == "*":
        yield "stages-added", Op("+", part.args)
    if part.op == "+":
        yield "cases-multiplied", Op("*", part.args)
    if part.op == "^" and all(type(arg) is Const for arg in part.args):
        yield "power-reversed", Op("^", part.args[::-1])


MISTAKES = (
    Mistake("order", order, ("arranged", "only-chosen", "not-arranged", "not-divided")),
    Mistake("missing-coefficient", missing_coefficient, ("choice-left-out",)),
    Mistake("counting-rule", counting_rule, ("stages-added", "cases-multiplied", "power-reversed")),
)
