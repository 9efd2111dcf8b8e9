"""Exact answers and worked solutions for probability problems declared in TOML.

The names here load when first used, because pytest imports this package in every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bayesspec.api import Problem, Sheet, Solution, check_spec, load, loads, mark
    from bayesspec.core.errors import SpecError, UsageError
    from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, UNDEFINED, UNDETERMINED, Tie

__all__ = [
    "INFINITE",
    "MINUS_INFINITE",
    "UNDEFINED",
    "UNDETERMINED",
    "Problem",
    "Sheet",
    "Solution",
    "SpecError",
    "Tie",
    "UsageError",
    "check_spec",
    "load",
    "loads",
    "mark",
]


def __getattr__(name: str) -> object:
    for module in ("core.errors", "numbers.values", "api") if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
