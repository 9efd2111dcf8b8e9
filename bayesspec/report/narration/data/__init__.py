"""The worked solution of a problem about data."""

from bayesspec.report.narration.data.bayes import BayesNarrator
from bayesspec.report.narration.data.rows import RowNarrator
from bayesspec.report.phrases import Phrases
from bayesspec.solve.problem import Problem


def narrator(problem: Problem, say: Phrases) -> RowNarrator:
    return (BayesNarrator if problem.spec.naive_bayes else RowNarrator)(problem, say)


NARRATOR = narrator
