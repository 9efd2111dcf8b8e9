"""Typos in a spec's TOML as faults, each with its line as it should be."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from bayesspec.core.errors import Fault
from bayesspec.core.reading import placed
from bayesspec.language import Message, series
from bayesspec.spec.toml.cursor import Typo

_CONTEXT, _LONGEST = 60, 300


def mended(text: str, typos: Sequence[Typo], start: int = 0, end: int | None = None) -> str:
    """The text, or a stretch of it, with these typos mended. They must be in order."""
    pieces = []
    for typo in typos:
        if typo.mended is not None and typo.start >= start:
            pieces += [text[start : typo.start], typo.mended]
            start = typo.end
    return "".join([*pieces, text[start:end]])


def as_faults(text: str, path: Path, typos: Sequence[Typo]) -> Iterator[Fault]:
    """One fault for all that can be mended on a line, and one for each thing that cannot."""
    for line_start, group in groupby(typos, lambda typo: text.rfind("\n", 0, typo.start) + 1):
        on_line = list(group)
        if mendable := [typo for typo in on_line if typo.mended is not None]:
            reasons = series(list(dict.fromkeys(typo.why for typo in mendable))[:3], "semicolon")
            line = _mended_line(text, line_start, mendable)
            message = (
                Message("toml.write-line", reasons=reasons, line=line)
                if line
                else Message("toml.remove-line", reasons=reasons)
            )
            yield placed(Fault("syntax", message), path, text, mendable[0].start)
        for typo in on_line:
            if typo.mended is None:
                yield placed(Fault(typo.code, typo.why), path, text, typo.start)


def _mended_line(text: str, line_start: int, typos: list[Typo]) -> str:
    line_end = text.find("\n", typos[-1].end)
    line_end = len(text) if line_end < 0 else line_end
    start = max(line_start, typos[0].start - _CONTEXT)
    end = min(line_end, typos[-1].end + _CONTEXT)
    shown = mended(text, typos, start, end).strip()
    is_cut = end < line_end or len(shown) > _LONGEST
    return f"{'…' if start > line_start else ''}{shown[:_LONGEST]}{'…' if is_cut else ''}"
