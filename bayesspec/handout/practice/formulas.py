"""A page knows a formula in unknowns by its values at a few points."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, cast

from bayesspec.check.formulas import FormulaReader
from bayesspec.check.verdicts import Solved
from bayesspec.core.errors import SpecError
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.tree import Expr
from bayesspec.solve.unknowns.answers import OpenFormula, finished
from bayesspec.solve.unknowns.formulas import evaluated

_MOST_POINTS = 24

Values = Mapping[str, Any]


def value_at(tree: Expr, point: Values) -> Number | None:
    with suppress(SpecError, ArithmeticError):
        value = finished(evaluated(tree, ValueRegion(dict(point))))
        return value if is_number(value) else None
    return None


def points_of(formula: OpenFormula, tree: Expr) -> list[Values]:
    """Values of all the unknowns, from each part of what is left, at which it is a number."""

    def of_piece(region: ValueRegion) -> Iterator[Values]:
        for point in islice(region.points(), _MOST_POINTS):
            with suppress(SpecError, ArithmeticError):
                yield {name: substitute(x, cast(Any, point)) for name, x in region.values.items()}

    points = (point for region, _ in formula.pieces[:_MOST_POINTS] for point in of_piece(region))
    return [point for point in points if value_at(tree, point) is not None]


def letters_of(solved: Solved) -> dict[str, str]:
    """Each way to write an unknown, with its name."""
    reader = FormulaReader(solved, None, by_student=True)
    spellings = {**reader.spellings, **reader.letters}
    return {
        spelling: name
        for spelling, value in spellings.items()
        for name, unknown in reader.letters.items()
        if value is unknown
    }
