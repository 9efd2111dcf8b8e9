"""Data has one narrator for counted rows, one for naive Bayes, and one for its test too."""

from bayesspec.handout.data.bayes import BayesNarrator
from bayesspec.handout.data.rows import RowNarrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.solve.problem import BuiltProblem


def narrator(problem: BuiltProblem, telling: Telling) -> RowNarrator:
    if problem.spec.evaluation:
        from bayesspec.handout.data.evaluation.narrator import EvaluationNarrator

        return EvaluationNarrator(problem, telling)
    return (BayesNarrator if problem.spec.naive_bayes else RowNarrator)(problem, telling)
