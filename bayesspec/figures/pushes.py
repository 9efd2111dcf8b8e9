"""How far each piece of evidence pushes a decision between two classes, and which way."""

import math
from dataclasses import dataclass

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import Canvas, polyline
from bayesspec.figures.drawing.palette import ACCENT, LINE, MUTED, PAPER, RULE, WARM
from bayesspec.figures.drawing.text import SMALL, one_line, widest

_WIDTH, _LABEL, _ROW, _BAR = 190, 150, 19, 11
_MOST_BARS = 30


@dataclass(frozen=True)
class Push:
    """`size` is the logarithm of a ratio, and may be infinite. Positive favours the right."""

    label: str
    size: float
    text: str = ""


@dataclass(frozen=True)
class Pushes:
    """`left` and `right` name the two classes. The `total` stands under a rule."""

    pushes: tuple[Push, ...]
    total: Push
    left: str
    right: str


def draw(chart: Pushes) -> Drawing | None:
    rows = [*chart.pushes, chart.total]
    if not 1 < len(rows) <= _MOST_BARS or any(math.isnan(push.size) for push in rows):
        return None
    endless = 1.2 * max((abs(p.size) for p in rows if math.isfinite(p.size)), default=0) or 1
    sizes = [max(-endless, min(push.size, endless)) for push in rows]
    scale = _WIDTH / (max(0, *sizes) - min(0, *sizes) or 1)
    canvas = Canvas()
    texts = [one_line(push.text, 100, SMALL) for push in rows]
    reaches = (
        min(x, 0) * scale - widest([t], SMALL) * (x < 0) for x, t in zip(sizes, texts, strict=True)
    )
    edge = min(reaches) - 14
    for number, (push, size, text) in enumerate(zip(rows, sizes, texts, strict=True)):
        is_total = number == len(chart.pushes)
        y = _ROW * number + 6 * is_total
        label = one_line(push.label, _LABEL, SMALL, is_total)
        canvas.text(edge, y, label, "end", SMALL, bold=is_total)
        _draw_bar(canvas, size * scale, y, math.isinf(push.size))
        side = -1 if size < 0 else 1
        canvas.text(size * scale + 5 * side, y, text, "end" if size < 0 else "start", SMALL, MUTED)
    left, _, right, bottom = canvas.bounds()
    rule = _ROW * (len(rows) - 1.5) + 3
    canvas.line((left, rule), (right, rule), stroke=RULE)
    canvas.line((0, -1.6 * _ROW), (0, bottom + 2), stroke=LINE)
    names = [one_line(name, 130, SMALL, True) for name in (chart.left, chart.right)]
    canvas.text(-7, -1.2 * _ROW, f"← {names[0]}", "end", SMALL, WARM, True)
    canvas.text(7, -1.2 * _ROW, f"{names[1]} →", "start", SMALL, ACCENT, True)
    return canvas.finish()


def _draw_bar(canvas: Canvas, end: float, y: float, is_endless: bool) -> None:
    """An endless bar is hollow, and ends in a point."""
    colour, half = WARM if end < 0 else ACCENT, _BAR / 2
    shoulder = end - math.copysign(_BAR, end) * is_endless
    corners = [(0, y - half), (shoulder, y - half), (end, y), (shoulder, y + half), (0, y + half)]
    canvas.path(f"{polyline(corners)}z", colour, 1, PAPER if is_endless else colour)
    canvas.cover(min(end, 0), y - half, max(end, 0), y + half)
