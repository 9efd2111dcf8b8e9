"""A trellis: a column for each time, a row for each state, and a number in each cell."""

from dataclasses import dataclass
from itertools import pairwise

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import Canvas
from bayesspec.figures.drawing.palette import ACCENT, LINE, MUTED, PAPER, RULE, TINT
from bayesspec.figures.drawing.text import SMALL, widest, wrap

_MOST_STATES = 6
_ROW, _CELL, _HEADING = 52, 24, 19


@dataclass(frozen=True)
class Moment:
    """`heading` has the time, and below it what was seen. `links` are pairs of rows: one in the
    column before, and one in this."""

    heading: tuple[str, ...]
    cells: tuple[str, ...]
    links: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Trellis:
    """`path` has a row for each column, and is drawn boldly."""

    states: tuple[str, ...]
    columns: tuple[Moment, ...]
    path: tuple[int, ...] = ()


def draw(trellis: Trellis) -> Drawing | None:
    columns, path = trellis.columns, trellis.path
    if len(columns) < 2 or len(trellis.states) > _MOST_STATES:
        return None
    width = widest((cell for column in columns for cell in column.cells), SMALL) + 10
    pitch = max(width + (44 if len(columns) < 5 else 24), 72)
    canvas = Canvas()

    def link(time: int, before: int, row: int, stroke: str, weight: float) -> None:
        start = (time - 1) * pitch + width / 2, before * _ROW
        canvas.line(start, (time * pitch - width / 2, row * _ROW), stroke=stroke, weight=weight)

    for time, column in enumerate(columns):
        for before, row in column.links:
            link(time, before, row, LINE, 1)
    for time, (before, row) in enumerate(pairwise(path), start=1):
        link(time, before, row, ACCENT, 3)
    for time, column in enumerate(columns):
        for line, text in enumerate(column.heading):
            y = (line - len(column.heading)) * _HEADING - _CELL / 3
            canvas.lines(time * pitch, y, wrap(text, pitch - 4, 1, SMALL), size=SMALL, colour=MUTED)
        for row, cell in enumerate(column.cells):
            paint = (TINT, ACCENT, 2.0) if path[time : time + 1] == (row,) else (PAPER, RULE, 1.2)
            canvas.rect(time * pitch - width / 2, row * _ROW - _CELL / 2, width, _CELL, *paint, 6)
            canvas.text(time * pitch, row * _ROW, cell, size=SMALL)
    for row, state in enumerate(trellis.states):
        canvas.lines(-width / 2 - 10, row * _ROW, wrap(state, 80), "end")
    return canvas.finish()
