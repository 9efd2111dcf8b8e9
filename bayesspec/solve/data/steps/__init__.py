"""The steps that a student would take from a table of data."""

from bayesspec.query.tree import Expr
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.steps.counted import RowDeriver
from bayesspec.solve.data.steps.logs import LogDeriver
from bayesspec.solve.data.steps.scoring import ScoreDeriver
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.routes import Routes


def derivers(model: Classifier | Frequencies, query: Expr) -> list[Deriver]:
    return [ScoreDeriver(model) if isinstance(model, Classifier) else RowDeriver(model, model)]


ROUTES: Routes = {
    "logs": lambda model, query, route: [LogDeriver(model)] if isinstance(model, Classifier) else []
}
