"""Steps in words, formulas, tables and figures: one narrator for each kind of model."""

from bayesspec.handout.narration.narrator import Narrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.solve.problem import BuiltProblem


def narrator_for(problem: BuiltProblem, telling: Telling) -> Narrator:
    narrator: Narrator = problem.kind.part("handout.{}.narrator").narrator(problem, telling)
    return narrator
