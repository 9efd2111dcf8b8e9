"""Steps in words, formulas, tables and figures: one narrator for each kind of model."""

from importlib import import_module

from bayesspec.report.narration.narrator import Narrator
from bayesspec.report.phrases import Phrases
from bayesspec.solve.problem import Problem


def narrator_for(problem: Problem, say: Phrases) -> Narrator:
    """The module named after a model's `kind` has its narrator, as `NARRATOR`."""
    narrator: Narrator = import_module(f"{__name__}.{problem.model.kind}").NARRATOR(problem, say)
    return narrator
