"""The area diagram of a partition."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import fsum

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.axes import plottable, ticks
from bayesspec.figures.drawing.canvas import Canvas, spread_within
from bayesspec.figures.drawing.legend import Swatch, add_legend
from bayesspec.figures.drawing.palette import ACCENT, INK, LINE, MUTED, PAPER, RULE, TINT, WASH
from bayesspec.figures.drawing.text import LEADING, SIZE, SMALL, measure, widest, wrap

_WIDTH = 380
_HEIGHT = 200
_ROW_LENGTH = 200
_ROW = 19
_MAX_COLUMNS = 40
_SMALL_LIKELIHOOD = 0.15
_TO_SCALE = 0.84  # the share of a broken axis that comes before the break
_BREAK = 0.91
_WHOLE_AXIS = [(0.0, "0"), (0.5, "0.5"), (1.0, "1")]


@dataclass(frozen=True)
class AreaColumn:
    label: str
    prior: float
    likelihood: float
    prior_text: str = ""
    likelihood_text: str = ""
    stressed: bool = False


@dataclass(frozen=True)
class Area:
    """`event` names the shaded part, in a legend."""

    columns: tuple[AreaColumn, ...]
    event: str = ""


def draw(area: Area) -> Drawing | None:
    """Widths are always true. If all likelihoods are small, their axis is stretched and broken."""
    columns = area.columns
    numbers = [number for column in columns for number in (column.prior, column.likelihood)]
    total = fsum(column.prior for column in columns)
    if len(columns) > _MAX_COLUMNS or not total > 0 or not all(0 <= n < 1.001 for n in numbers):
        return None
    edges = [edge / total for edge in accumulate((c.prior for c in columns), initial=0.0)]
    canvas = Canvas()
    labels = _column_labels(columns)
    if labels:
        _draw_columns(canvas, columns, edges, labels)
    else:
        _draw_rows(canvas, columns, edges)
    add_legend(canvas, [(Swatch(), area.event)], (_WIDTH if labels else _ROW_LENGTH) / 2)
    return canvas.finish()


def _axis(columns: tuple[AreaColumn, ...]) -> tuple[float, list[tuple[float, str]]]:
    """The stretch of the likelihood axis, and its ticks as shares of its length."""
    peak = max(column.likelihood for column in columns)
    if not 0 < peak < _SMALL_LIKELIHOOD or not plottable([peak]):
        return 1, _WHOLE_AXIS
    stretch = _TO_SCALE / (peak * 1.15)
    found = ticks(0, peak * 1.15, 4)
    marks = [(v * stretch, f"{text} {found.factor}" if v else text) for v, text in found.marks]
    return stretch, [*marks, (1, "1")]


def _label_width(column: AreaColumn, lines: list[str]) -> float:
    return max(widest(lines, SIZE, column.stressed), measure(column.prior_text, SMALL)) + 10


def _column_labels(columns: tuple[AreaColumn, ...]) -> list[list[str]] | None:
    """The labels, wrapped to stand side by side; None if they cannot."""
    if fsum(measure(column.likelihood_text, SMALL) + 10 for column in columns) > _WIDTH:
        return None
    for width in (170, 115, 84):
        labels = [wrap(column.label, width, 3, SIZE, column.stressed) for column in columns]
        if fsum(map(_label_width, columns, labels)) <= _WIDTH + 20:
            return labels
    return None


def _shade(canvas: Canvas, column: AreaColumn, *box: float) -> None:
    if column.prior > 0 and column.likelihood > 0:
        x, y, width, height = box
        thickness = min(width, height)
        if thickness < 2:  # an outline would make a sliver look several times its true area
            canvas.rect(x, y, width, height, ACCENT, ACCENT, 0.5)
            return
        heavy = column.stressed and thickness > 8
        canvas.rect(x, y, width, height, TINT, ACCENT, 1.8 if heavy else 0.8)
        if column.stressed:
            canvas.hatch(x, y, width, height)


def _draw_break(canvas: Canvas, length: float, at: float, level: bool) -> None:
    start = -13 if level else 0  # through the axis too
    teeth = [(start + (length - start) * i / 48, at + (2 if i % 2 else -2)) for i in range(49)]
    points = teeth if level else [(x, y) for y, x in teeth]
    canvas.line(*points, weight=5.5)
    canvas.line(*points, stroke=PAPER, weight=4)


def _draw_columns(
    canvas: Canvas, columns: tuple[AreaColumn, ...], edges: list[float], labels: list[list[str]]
) -> None:
    stretch, marks = _axis(columns)
    spans = list(pairwise(edge * _WIDTH for edge in edges))
    tops = [_HEIGHT * (1 - column.likelihood * stretch) for column in columns]
    canvas.rect(0, 0, _WIDTH, _HEIGHT, WASH, RULE)
    canvas.path("".join([f"M{left:.1f} 0v{_HEIGHT}" for left, _ in spans[1:]]), LINE, 0.5)
    for index in sorted(range(len(columns)), key=lambda i: columns[i].stressed):
        (left, right), top = spans[index], tops[index]
        _shade(canvas, columns[index], left, top, right - left, _HEIGHT - top)
    # The axis stands apart, or it would hide a first column as thin as itself.
    notches = "".join([f"M-9 {_HEIGHT * (1 - share):z.1f}h-4" for share, _ in marks])
    canvas.path(f"M-9 0v{_HEIGHT}{notches}", LINE, 0.8)
    for share, text in marks:
        canvas.text(-16, _HEIGHT * (1 - share), text, "end", SMALL, MUTED)
    if stretch != 1:
        _draw_break(canvas, _WIDTH, _HEIGHT * (1 - _BREAK), level=True)
    _write_likelihoods(canvas, columns, spans, tops)
    _write_labels(canvas, columns, spans, labels)


def _write_likelihoods(
    canvas: Canvas,
    columns: tuple[AreaColumn, ...],
    spans: list[tuple[float, float]],
    tops: list[float],
) -> None:
    """Each on top of its shading where there is room; else above the frame, with a leader."""
    outside = []
    for column, (left, right), top in zip(columns, spans, tops, strict=True):
        text, x = column.likelihood_text, (left + right) / 2
        width = measure(text, SMALL) + 6
        if width <= right - left and top >= 20:
            canvas.text(x, top - 10, text, size=SMALL, colour=ACCENT)
        elif text:
            outside.append((x, top, width + 4, text))
    places = spread_within([o[0] for o in outside], [o[2] for o in outside], -10, _WIDTH + 10)
    for (x, top, _, text), place in zip(outside, places, strict=True):
        canvas.line((place, -15), (x, -4), (x, top), stroke=ACCENT, weight=0.8, dash="2 2")
        canvas.rect(x - 2, top - 2, 4, 4, ACCENT, radius=2)
        canvas.text(place, -24, text, size=SMALL, colour=ACCENT)


def _write_labels(
    canvas: Canvas,
    columns: tuple[AreaColumn, ...],
    spans: list[tuple[float, float]],
    labels: list[list[str]],
) -> None:
    centres = [(left + right) / 2 for left, right in spans]
    places = spread_within(centres, list(map(_label_width, columns, labels)), -20, _WIDTH + 20)
    moved = any(abs(place - centre) > 4 for place, centre in zip(places, centres, strict=True))
    top = _HEIGHT + (26 if moved else 16)
    brackets = ""
    for column, (left, right), place, lines in zip(columns, spans, places, labels, strict=True):
        inset = min(1.5, (right - left) / 2)
        brackets += f"M{left + inset:.1f} {_HEIGHT + 4}v4H{right - inset:.1f}v-4"
        brackets += f"M{(left + right) / 2:.1f} {_HEIGHT + 8}v3L{place:z.1f} {top - 3}"
        height = len(lines) * SIZE * LEADING
        canvas.lines(place, top + height / 2, lines, bold=column.stressed)
        canvas.text(place, top + height + 8, column.prior_text, size=SMALL, colour=MUTED)
    canvas.path(brackets, MUTED, 0.8)


def _draw_rows(canvas: Canvas, columns: tuple[AreaColumn, ...], edges: list[float]) -> None:
    """The diagram on its side, which has room for many labels or long ones."""
    stretch, marks = _axis(columns)
    labels = [wrap(c.label, 150, 2 if len(columns) <= 20 else 1, SIZE, c.stressed) for c in columns]
    sizes = [_ROW + (max(len(lines), 1) - 1) * SIZE * LEADING for lines in labels]
    height = max(240, fsum(sizes), min(1.25 * fsum(sizes), 520))
    spans = list(pairwise(edge * height for edge in edges))
    places = spread_within([(top + bottom) / 2 for top, bottom in spans], sizes, 0, height)
    canvas.rect(0, 0, _ROW_LENGTH, height, WASH, LINE)
    canvas.path("".join(f"M0 {top:.1f}h{_ROW_LENGTH}" for top, _ in spans[1:]), LINE, 0.8)
    if stretch != 1:
        _draw_break(canvas, height, _ROW_LENGTH * _BREAK, level=False)
    label_end = -40 - widest((column.prior_text for column in columns), SMALL)
    for column, (top, bottom), y, lines in zip(columns, spans, places, labels, strict=True):
        length, middle = _ROW_LENGTH * column.likelihood * stretch, (top + bottom) / 2
        _shade(canvas, column, 0, top, length, bottom - top)
        canvas.line((-28, y), (-24, y), (-4, middle), (0, middle), weight=0.8)
        canvas.text(-32, y, column.prior_text, "end", SMALL, MUTED)
        canvas.lines(label_end, y, lines, "end", SIZE, INK, column.stressed)
        if column.likelihood_text:
            leader = (length, middle), (_ROW_LENGTH + 4, middle), (_ROW_LENGTH + 26, y)
            canvas.line(*leader, stroke=ACCENT, weight=0.8, dash="2 2")
            canvas.text(_ROW_LENGTH + 30, y, column.likelihood_text, "start", SMALL, ACCENT)
    for share, text in [marks[-1], *marks[:-1]]:
        x = _ROW_LENGTH * share
        canvas.line((x, height), (x, height + 4))
        if canvas.is_free(x, height + 15, measure(text, SMALL) + 6, SMALL):
            canvas.text(x, height + 15, text, size=SMALL, colour=MUTED)
