"""Problems that give a few probabilities and no full model."""

from bayesspec.solve.facts.building import build

__all__ = ["build"]
