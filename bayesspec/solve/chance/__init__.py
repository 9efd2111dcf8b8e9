"""Chance models: groups, tables, draws and networks."""

from bayesspec.solve.chance.building import build

__all__ = ["build"]
