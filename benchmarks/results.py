"""What was measured, whether the answers agree, and the tables that say so."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple


class Failure(Exception):
    """A program failed, or two gave different answers: the times mean nothing."""


class Refusal(Failure):
    """The spec was past a stated limit."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def agree(what: str, ours: Sequence, theirs: Sequence, tolerance: float = 0) -> None:
    """Answers are numbers, or their text. With no tolerance they must be the same fractions."""
    if not ours or len(ours) != len(theirs):
        raise Failure(f"{what}: {len(ours)} answers against {len(theirs)}")
    for number, (one, other) in enumerate(zip(ours, theirs, strict=True), start=1):
        try:
            is_close = abs(Fraction(one) - Fraction(other)) <= tolerance
        except (TypeError, ValueError):
            is_close = False
        if not is_close:
            raise Failure(f"{what}: ANSWERS DISAGREE at number {number}: {one} against {other}")


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def duration(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{_figure(seconds * 1000)} ms"


def _times(ratio: float) -> str:
    return f"{ratio:,.2f}×" if ratio < 10 else f"{ratio:,.1f}×"


class Comparison(NamedTuple):
    """The ratio is the peer's cost over ours, and the goal is the least that it should be."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None
    is_memory: bool = False

    HEADINGS = ("work", "ours", "peer", "its time", "ratio", "goal", "result")

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        ours, theirs = (
            f"{cost / 2**20:,.0f} MiB" if self.is_memory else duration(cost)
            for cost in (self.ours, self.theirs)
        )
        verdict = ["", ""]
        if self.goal:
            verdict = [f"{self.goal:.2g}×", "met" if ratio >= self.goal else "**missed**"]
        return [self.work, ours, self.peer, theirs, _times(ratio), *verdict]


class Growth(NamedTuple):
    """A job at its usual size and at ten times that."""

    work: str
    sizes: str
    usual: float
    tenfold: float
    is_refused: bool = False

    HEADINGS = ("work", "sizes", "usual size", "ten times it", "growth")

    def cells(self) -> list[str]:
        tenfold = duration(self.tenfold)
        growth = "refused as too large" if self.is_refused else _times(self.tenfold / self.usual)
        return [self.work, self.sizes, duration(self.usual), tenfold, growth]


class Note(NamedTuple):
    text: str


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])
