"""Steps for any finite model: quantiles, and the independence of variables."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product, repeat
from typing import Any, Protocol

from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.values import Value
from bayesspec.query.measures import known_and_held
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Symbol,
    all_of,
    condition_of,
    conjuncts,
    equals,
    jointly,
    op,
    probability,
    product_of,
)
from bayesspec.solve.steps import general
from bayesspec.solve.steps.notes import Several, note
from bayesspec.solve.steps.step import TABULATED, Rule, Step

_MOST_CELLS, _MOST_TABLES = 400, 4


class Stepping(Protocol):
    """What these need of a deriver."""

    def answer(self, query: Expr) -> Value: ...

    def step(self, expr: Expr) -> Step: ...

    def are_separate(self, quantities: tuple[Expr, ...], known: list[Expr]) -> bool: ...


def quantile(deriver: Stepping, measure: Measure) -> Step | None:
    """The distribution function just before the answer, and at it."""
    (quantity, *levels), given, value = measure.args, measure.given, deriver.answer(measure)
    level = levels[0] if levels else Const(Fraction(1, 2), "1/2")
    values = sorted(_values(deriver, quantity, conjuncts(given)), key=by_size)
    if value not in values:
        return None
    place = values.index(value)
    near = values[max(0, place - 1) : place + 1]
    sides = [Measure("P", (op("<=", quantity, Const(each)),), given) for each in near]
    tests = Several(tuple(map(op, ("<", ">=")[-len(sides) :], sides, repeat(level))))
    said = note("joint.least", quantity=quantity, level=level, value=Const(near[-1]), tests=tests)
    return Step(
        Rule("joint.quantile"), measure, value, None, tuple(map(deriver.step, sides)), notes=(said,)
    )


def independence(deriver: Stepping, measure: Measure) -> Step | None:
    """One cell that is not the product of its margins; or else the whole of each table."""
    sides, (known, held) = measure.args, known_and_held(measure.given)
    if deriver.are_separate(sides, [*known, *held]):
        key = "joint.separate-given" if measure.given else "joint.separate"
        said = note(key, names=Several(sides), known=Several((*known, *held)))
        return Step(Rule("joint.by-model"), measure, True, notes=(said,))
    contexts = [held]
    if known:
        values = _values(deriver, jointly(known), held)
        contexts = [[*held, equals(jointly(known), value)] for value in values]
    if deriver.answer(measure) is not True:
        return _counterexample(deriver, measure, contexts)
    if len(contexts) > _MOST_TABLES or len(sides) > 2:
        return None
    tables = (Measure("dist", (jointly(sides),), condition_of(c)) for c in contexts)
    x, y = (op("=", side, Symbol(letter)) for side, letter in zip(sides, "xy", strict=True))
    given = [*held, *known]
    rule = op(
        "=", probability(all_of([x, y]), given), product_of(probability(e, given) for e in (x, y))
    )
    said = note("joint.each-cell", rule=rule)
    return Step(
        Rule("joint.by-model"), measure, True, None, tuple(map(deriver.step, tables)), notes=(said,)
    )


def _values(deriver: Stepping, quantity: Expr, conditions: list[Expr]) -> list[Any]:
    chances = deriver.answer(Measure("dist", (quantity,), condition_of(conditions)))
    return list(chances) if isinstance(chances, dict) else []


def _counterexample(deriver: Stepping, measure: Measure, contexts: list[list[Expr]]) -> Step | None:
    """A cell that cannot occur is the plainest."""
    for context in contexts[:_MOST_CELLS]:
        axes = [[equals(x, value) for value in _values(deriver, x, context)] for x in measure.args]
        cells = list(islice(product(*axes), _MOST_CELLS))
        cells.sort(key=lambda cell: deriver.answer(probability(all_of(cell), context)) != 0)
        for cell in cells:
            together = probability(all_of(cell), context)
            test = op("=", together, product_of(probability(event, context) for event in cell))
            if deriver.answer(test) is False:
                joint, margins = map(deriver.step, test.args)
                margins = replace(margins, notes=(note("joint.one-cell"), *margins.notes))
                step = Step(TABULATED, test, False, None, (joint, margins))
                return Step(general.INDEPENDENT, measure, False, None, (step,))
    return None


STEPS: dict[str, Callable[[Stepping, Measure], Step | None]] = {
    "quantile": quantile,
    "median": quantile,
    "independent-variables": independence,
}
