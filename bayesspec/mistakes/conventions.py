"""Mistakes of convention: another divisor, other smoothing, another scale."""

from collections.abc import Iterator
from typing import Any

from bayesspec.mistakes.attempts import Attempt, Mistake, altered
from bayesspec.mistakes.conditions import is_of_chances
from bayesspec.numbers.values import Exact
from bayesspec.query.tree import Const, Expr, op
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.numbers import read_exact


def _setting(problem: BuiltProblem, name: str) -> Any:
    return problem.setup.settings.get(name, getattr(problem.spec.naive_bayes, name, None))


def smoothing_of(problem: BuiltProblem) -> tuple[str, Exact]:
    """The letter that it goes by, α or m, and its value."""
    raw = _setting(problem, "smoothing")
    letter, size = ("m", raw["m"]) if isinstance(raw, dict) else ("α", raw)
    return letter, read_exact(size, problem.params, ())


def variance_convention(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if problem.spec.data:
        other = "sample" if _setting(problem, "variance") == "population" else "population"
        for changed in altered(problem, settings={"variance": other}):
            yield Attempt(changed, query, f"{other}-variance")


def smoothing_convention(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if not problem.spec.naive_bayes:
        return
    (letter, alpha), prior = smoothing_of(problem), _setting(problem, "prior")
    is_add_one = (letter, alpha) == ("α", 1)
    changes: list[tuple[str, bool, dict[str, Any]]] = [
        ("unsmoothed", alpha != 0, {"smoothing": 0}),
        ("add-one", not is_add_one, {"smoothing": 1}),
        ("prior-smoothed", alpha != 0 and prior == "frequency", {"prior": "smoothed"}),
        ("prior-unsmoothed", alpha != 0 and prior == "smoothed", {"prior": "frequency"}),
        (
            "add-one-all",
            not is_add_one and prior == "frequency",
            {"smoothing": 1, "prior": "smoothed"},
        ),
    ]
    for reason, applies, settings in changes:
        for changed in altered(problem, settings=settings) if applies else ():
            yield Attempt(changed, query, reason)


def percent_scale(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if is_of_chances(query):
        yield Attempt(problem, op("*", query, Const(100)), "percent-missing")
        yield Attempt(problem, op("/", query, Const(100)), "percent-twice")


MISTAKES = (
    Mistake(
        "variance-convention",
        variance_convention,
        changes=("sample-variance", "population-variance"),
    ),
    Mistake(
        "smoothing-convention",
        smoothing_convention,
        changes=("unsmoothed", "add-one", "prior-smoothed", "prior-unsmoothed", "add-one-all"),
    ),
    Mistake("percent-scale", percent_scale, slips=("percent-missing", "percent-twice")),
)
