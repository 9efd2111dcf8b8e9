"""The steps that a student would take through a chain or a process."""

from bayesspec.query.tree import Expr, Measure
from bayesspec.solve.process.model import ProcessModel
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Step


class ProcessDeriver(Deriver):
    def probability(self, measure: Measure) -> Step:
        return self.computed(measure)


def derivers(model: ProcessModel, query: Expr) -> list[Deriver]:
    return [ProcessDeriver(model)]
