"""Steps in words, formulas, tables and figures: one narrator for each kind of model."""

from bayesspec.document.phrases import Phrases
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.solve.problem import BuiltProblem


def narrator_for(problem: BuiltProblem, say: Phrases) -> Narrator:
    narrator: Narrator = problem.kind.part("handout.{}.narrator").narrator(problem, say)
    return narrator
