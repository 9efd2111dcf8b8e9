"""The working of a question on unknowns is told from the model's own stages, as one step."""

from bayesspec.query.tree import Expr, Measure
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Rule, Step, Working
from bayesspec.solve.unknowns.model import UnknownsModel

WORKED = Rule("unknowns.worked")


class UnknownsDeriver(Deriver):
    model: UnknownsModel

    def probability(self, measure: Measure) -> Step:
        return self.step(measure)

    def step(self, expr: Expr) -> Step:
        return Step(WORKED, expr, self.answer(expr), decimal=self.model.cases.in_decimals)

    def checked_working(self, query: Expr) -> Working:
        """The workings inside it are checked by their own derivers."""
        return Working(self.step(query), is_directed=True)


def derivers(model: UnknownsModel, query: Expr) -> list[Deriver]:
    return [UnknownsDeriver(model)]
