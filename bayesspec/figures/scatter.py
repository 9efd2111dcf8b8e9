"""Training points by class, with the query."""

import math
from dataclasses import dataclass

from bayesspec.document.nodes import Drawing
from bayesspec.figures import cube
from bayesspec.figures.drawing.axes import Scale, draw_x_axis, draw_y_axis, plottable, scale_for
from bayesspec.figures.drawing.canvas import Canvas, Point
from bayesspec.figures.drawing.legend import Key, Swatch, add_legend
from bayesspec.figures.drawing.palette import INK, MUTED, PAPER, SERIES, STAR, Series
from bayesspec.figures.drawing.regions import DecisionRule, draw_regions, name_regions
from bayesspec.figures.drawing.text import SMALL, wrap

_WIDTH = 360
_HEIGHT = 250
_MAX_POINTS = 600
_RING = Series(INK, "", "m-7.5 0a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z", "none")

_Marks = list[tuple[tuple[float, ...], Series]]


@dataclass(frozen=True)
class PointGroup:
    label: str
    points: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Scatter:
    """Two or three `axes`. `hint` says how to turn three; it shows only where they can turn.

    A `rule` for two axes has its regions shaded. `ringed` points are those that it gets wrong.
    """

    axes: tuple[str, ...]
    groups: tuple[PointGroup, ...]
    query: tuple[float, ...] | None = None
    query_label: str = ""
    hint: str = ""
    rule: DecisionRule | None = None
    ringed: tuple[tuple[float, ...], ...] = ()
    ringed_label: str = ""


def draw(scatter: Scatter) -> Drawing | None:
    """Large data is thinned evenly within each class. Points with a missing value are left out."""
    count, query = len(scatter.axes), scatter.query
    if count not in (2, 3) or len(scatter.groups) > len(SERIES):
        return None
    if query is not None and not (len(query) == count and plottable(query)):
        return None
    marks = _marks(scatter.groups, count)
    if not marks:
        return None
    points = [*(point for point, _ in marks), *filter(plottable, scatter.ringed)]
    ranges = [(min(values), max(values)) for values in zip(*points, strict=True)]
    scales = [scale_for(*ranges[i], query[i] if query else None) for i in range(count)]
    keys: list[tuple[Key, str]] = [
        (s, g.label) for g, s in zip(scatter.groups, SERIES, strict=False)
    ]
    if query:
        keys.append((STAR, scatter.query_label))
    canvas = Canvas()
    if count == 2:
        keys += _draw_plane(canvas, scatter, scales, marks)
        add_legend(canvas, keys, _WIDTH / 2)
        return canvas.finish()
    cube.draw_cube(canvas, scatter.axes, scales, marks, query)
    add_legend(canvas, keys, 0)
    for line in wrap(scatter.hint, 360, 2, SMALL):
        canvas.text(0, canvas.bounds()[3] + 10, line, size=SMALL, colour=MUTED, extra=cube.HINT)
    return canvas.finish(cube.STYLE, cube.SCRIPT)


def _marks(groups: tuple[PointGroup, ...], count: int) -> _Marks:
    """The classes interleaved, so that none is hidden under another."""
    stride = math.ceil(sum(len(group.points) for group in groups) / _MAX_POINTS) or 1
    ranked = []
    for group, series in zip(groups, SERIES, strict=False):
        own_stride = min(stride, len(group.points) // 20 or 1)  # a rare class stays in sight
        points = [p for p in group.points[::own_stride] if len(p) == count and plottable(p)]
        ranked += [((i + 0.5) / len(points), point, series) for i, point in enumerate(points)]
    return [(point, series) for _, point, series in sorted(ranked, key=lambda entry: entry[0])]


def _draw_plane(
    canvas: Canvas, scatter: Scatter, scales: list[Scale], marks: _Marks
) -> list[tuple[Key, str]]:
    """Gives what it adds to the legend."""

    def place(point: tuple[float, ...]) -> tuple[float, float]:
        return _WIDTH * scales[0].share(point[0]), _HEIGHT * (1 - scales[1].share(point[1]))

    def values(point: Point) -> list[float]:
        shares = point[0] / _WIDTH, 1 - point[1] / _HEIGHT
        return [s.low + t * (s.high - s.low) for s, t in zip(scales, shares, strict=True)]

    keys: list[tuple[Key, str]] = []
    canvas.line((0, 0), (0, _HEIGHT), stroke=MUTED)
    draw_y_axis(canvas, scales[1], _WIDTH, _HEIGHT, scatter.axes[1])
    draw_x_axis(canvas, scales[0], _WIDTH, _HEIGHT, scatter.axes[0])
    is_to_scale = all(scale.far is None for scale in scales)
    if (rule := scatter.rule) and is_to_scale and len(rule.names) <= len(SERIES):
        choice = draw_regions(
            canvas, rule, lambda point: rule.choice(values(point)), _WIDTH, _HEIGHT
        )
        taken = [place(p) for p in (*(p for p, _ in marks), *filter(None, [scatter.query]))]
        unnamed = name_regions(canvas, rule, choice, (_WIDTH, _HEIGHT), taken)
        keys += [(Swatch(PAPER, rule.colour(n), 2), rule.names[n]) for n in sorted(unnamed)]
    for point, series in marks:
        canvas.marker(*place(point), series)
    for point in list(filter(plottable, scatter.ringed))[:_MAX_POINTS]:
        canvas.marker(*place(point), _RING)
    keys += [(_RING, scatter.ringed_label)] * bool(scatter.ringed)
    if scatter.query:
        x, y = place(scatter.query)
        canvas.line((0, y), (x, y), (x, _HEIGHT), stroke=INK, weight=0.8, dash="4 3")
        canvas.marker(x, y, STAR)
    return keys
