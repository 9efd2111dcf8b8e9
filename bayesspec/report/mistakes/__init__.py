"""Why a wrong answer is wrong, in words and as working."""

from bayesspec.report.mistakes.boxes import sections

__all__ = ["sections"]
