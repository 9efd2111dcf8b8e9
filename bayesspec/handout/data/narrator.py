"""Data has one narrator for counted rows, and one for naive Bayes."""

from bayesspec.handout.data.bayes import BayesNarrator
from bayesspec.handout.data.rows import RowNarrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.solve.problem import BuiltProblem


def narrator(problem: BuiltProblem, telling: Telling) -> RowNarrator:
    return (BayesNarrator if problem.spec.naive_bayes else RowNarrator)(problem, telling)
