"""The steps that a student would take through a chance model."""

from contextlib import suppress

from bayesspec.core.errors import SpecError
from bayesspec.query.tree import Expr
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, TooLong
from bayesspec.solve.steps.step import Step, Working


def explain(model: ChanceModel, query: Expr) -> Working:
    """Go as deep as fits a page; what lies deeper is computed, with its table shown."""
    for depth in (8, 2, 1, 0):
        # A step on the way can be too large to solve although the query itself is not.
        with suppress(TooLong, SpecError):
            return ChanceDeriver(model, depth).working(query)
    return Working(Step("general.computed", query, model.answer(query)))
