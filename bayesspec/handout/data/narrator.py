"""Data has one narrator for counted rows, and one for naive Bayes."""

from bayesspec.document.phrases import Phrases
from bayesspec.handout.data.bayes import BayesNarrator
from bayesspec.handout.data.rows import RowNarrator
from bayesspec.solve.problem import BuiltProblem


def narrator(problem: BuiltProblem, say: Phrases) -> RowNarrator:
    return (BayesNarrator if problem.spec.naive_bayes else RowNarrator)(problem, say)
