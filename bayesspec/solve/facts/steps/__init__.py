"""The steps that a student would take from the facts."""

from bayesspec.query.tree import Expr
from bayesspec.solve.facts.model import FactsModel
from bayesspec.solve.facts.steps.deriver import FactsDeriver
from bayesspec.solve.steps.deriver import Deriver


def derivers(model: FactsModel, query: Expr) -> list[Deriver]:
    return [FactsDeriver(model, query)]
