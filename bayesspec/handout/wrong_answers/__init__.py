"""Why a wrong answer is wrong, in words and as working."""

from bayesspec.handout.wrong_answers.boxes import sections

__all__ = ["sections"]
