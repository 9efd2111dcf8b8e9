"""Why an answer is wrong: the problem is done again with each known mistake."""

from bayesspec.mistakes.diagnoser import Diagnoser, Diagnosis

__all__ = ["Diagnoser", "Diagnosis"]
