"""The legend under a figure."""

from collections.abc import Iterable
from math import fsum
from typing import NamedTuple

from bayesspec.figures.drawing.canvas import Canvas
from bayesspec.figures.drawing.palette import ACCENT, TINT, Series
from bayesspec.figures.drawing.text import LEADING, SMALL, clean, widest, wrap

_GAP = 18


class Swatch(NamedTuple):
    fill: str = TINT
    stroke: str = ACCENT
    weight: float = 1
    radius: float = 0


class Curve(NamedTuple):
    series: Series


class Stroke(NamedTuple):
    colour: str
    weight: float
    dash: str = ""


Key = Swatch | Curve | Stroke | Series


class _LegendEntry(NamedTuple):
    key: Key
    lines: list[str]
    indent: float
    width: float


def add_legend(canvas: Canvas, keys: Iterable[tuple[Key, str]], centre: float) -> None:
    """Set the keys that have a name in centred rows, or in a list if each needs its own row."""
    named = [(key, name) for key, name in keys if clean(name)]
    if not named:
        return
    left, _, right, top = canvas.bounds()
    room = max(2 * min(centre - left, right - centre), 300)
    rows = _rows([_entry(key, name, room) for key, name in named], room)
    widths = [fsum(entry.width + _GAP for entry in row) - _GAP for row in rows]
    top += 10
    for row in rows:
        x = centre - max(widths) / 2
        height = max(len(entry.lines) for entry in row) * SMALL * LEADING + 5
        for entry in row:
            _draw_key(canvas, entry.key, x, top + height / 2)
            canvas.lines(x + entry.indent, top + height / 2, entry.lines, "start", SMALL)
            x += entry.width + _GAP
        top += height


def _entry(key: Key, name: str, room: float) -> _LegendEntry:
    indent = 44 if isinstance(key, Curve | Stroke) else 22
    lines = wrap(name, room - indent, 2, SMALL)
    return _LegendEntry(key, lines, indent, indent + widest(lines, SMALL))


def _rows(entries: list[_LegendEntry], room: float) -> list[list[_LegendEntry]]:
    if fsum(entry.width + _GAP for entry in entries) - _GAP <= room:
        return [entries]
    width = max(entry.width for entry in entries)
    across = max(1, int((room + _GAP) / (width + _GAP)))
    aligned = [entry._replace(width=width) for entry in entries]
    return [aligned[start : start + across] for start in range(0, len(aligned), across)]


def _draw_key(canvas: Canvas, key: Key, x: float, y: float) -> None:
    canvas.cover(x, y - 8, x + 16, y + 8)
    if isinstance(key, Swatch):
        canvas.rect(x, y - 6, 16, 12, *key)
    elif isinstance(key, Stroke):
        canvas.line((x, y), (x + 38, y), stroke=key.colour, weight=key.weight, dash=key.dash)
    elif isinstance(key, Curve):
        canvas.line((x, y), (x + 38, y), stroke=key.series.colour, weight=1.8, dash=key.series.dash)
        canvas.marker(x + 19, y, key.series)
    else:
        canvas.marker(x + 8, y, key)
