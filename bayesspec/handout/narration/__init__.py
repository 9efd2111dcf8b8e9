"""Steps in words, formulas, tables and figures: one narrator for each kind of model."""

from importlib import import_module

from bayesspec.document.phrases import Phrases
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.solve.problem import BuiltProblem


def narrator_for(problem: BuiltProblem, say: Phrases) -> Narrator:
    """The module named after a model's `kind` has its narrator, as `NARRATOR`."""
    narrator: Narrator = import_module(f"bayesspec.handout.{problem.model.kind}").NARRATOR(
        problem, say
    )
    return narrator
