"""The steps that a student would take through a chance model."""

from bayesspec.query.tree import Expr
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.outcomes import by_listing
from bayesspec.solve.chance.steps.textbook import DirectedDeriver, TextbookDeriver
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.routes import Route, Routes


def derivers(model: ChanceModel, query: Expr) -> list[Deriver]:
    """Go as deep as fits a page; what lies deeper is computed, with its table shown."""
    return [TextbookDeriver(model, query, depth) for depth in (8, 2, 1, 0)]


def _by_elimination(model: ChanceModel, query: Expr, route: Route) -> list[Deriver]:
    from bayesspec.solve.graph.elimination import EliminationDeriver

    return [EliminationDeriver(model, query, route)]


ROUTES: Routes = {
    "elimination": _by_elimination,
    "list": lambda model, query, _: [DirectedDeriver(model, query, by_listing)],
}
