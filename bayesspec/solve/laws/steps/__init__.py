"""The steps that a student would take through a problem with laws."""

from bayesspec.query.tree import Expr
from bayesspec.solve.chance import steps as chance
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.steps.base import is_all_chance
from bayesspec.solve.laws.steps.deriver import LawDeriver
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.routes import Routes


def derivers(model: LawModel, query: Expr) -> list[Deriver]:
    return (
        chance.derivers(model.written, query)
        if is_all_chance(model, query)
        else [LawDeriver(model, query)]
    )


# A question about tables alone can take any of their routes.
ROUTES: Routes = {
    name: lambda model, query, route: (
        chance.ROUTES[route.name](model.written, query, route) if model.is_finite(query) else ()
    )
    for name in chance.ROUTES
}
