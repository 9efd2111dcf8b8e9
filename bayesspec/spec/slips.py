"""Slips in a spec's TOML as faults, each with its line as it should be."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from bayesspec.errors import Fault
from bayesspec.spec.cursor import Slip
from bayesspec.spec.texts import placed

_CONTEXT, _LONGEST = 60, 300


def mended(text: str, slips: Sequence[Slip], start: int = 0, end: int | None = None) -> str:
    """The text, or a stretch of it, with these slips mended. They must be in order."""
    pieces = []
    for slip in slips:
        if slip.mended is not None and slip.start >= start:
            pieces += [text[start : slip.start], slip.mended]
            start = slip.end
    return "".join([*pieces, text[start:end]])


def as_faults(text: str, path: Path, slips: Sequence[Slip]) -> Iterator[Fault]:
    """One fault for all that can be mended on a line, and one for each thing that cannot."""
    for line_start, group in groupby(slips, lambda slip: text.rfind("\n", 0, slip.start) + 1):
        on_line = list(group)
        if mendable := [slip for slip in on_line if slip.mended is not None]:
            reasons = "; ".join(list(dict.fromkeys(slip.why for slip in mendable))[:3])
            line = _mended_line(text, line_start, mendable)
            message = f"{reasons}; write `{line}`" if line else f"{reasons}; remove the line"
            yield placed(Fault("syntax", message), path, text, mendable[0].start)
        for slip in on_line:
            if slip.mended is None:
                yield placed(Fault(slip.code, slip.why), path, text, slip.start)


def _mended_line(text: str, line_start: int, slips: list[Slip]) -> str:
    line_end = text.find("\n", slips[-1].end)
    line_end = len(text) if line_end < 0 else line_end
    start = max(line_start, slips[0].start - _CONTEXT)
    end = min(line_end, slips[-1].end + _CONTEXT)
    shown = mended(text, slips, start, end).strip()
    is_cut = end < line_end or len(shown) > _LONGEST
    return f"{'…' * (start > line_start)}{shown[:_LONGEST]}{'…' * is_cut}"
