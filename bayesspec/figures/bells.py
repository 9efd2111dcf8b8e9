"""Each class's normal curve for one feature."""

import math
from dataclasses import dataclass
from itertools import pairwise

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.axes import Scale, draw_x_axis, draw_y_axis, plottable, scale_for
from bayesspec.figures.drawing.canvas import Canvas, Point, polyline, rectangle
from bayesspec.figures.drawing.legend import Curve, Key, Swatch, add_legend
from bayesspec.figures.drawing.palette import INK, PAPER, SERIES
from bayesspec.figures.drawing.regions import SHADE, DecisionRule, boundary
from bayesspec.figures.drawing.text import SMALL, clean, one_line, widest, wrap

_WIDTH = 380
_HEIGHT = 170
_BAND = 22
_REACH = 3.5  # in standard deviations
_SAMPLES = [step / 10 for step in range(-45, 46)]
_TOLD_BY_DASHES = 5
_SPIKE = 25  # a peak this many times the lowest runs off the top, so as not to flatten the rest


@dataclass(frozen=True)
class Bell:
    """`text` follows the label in the legend, in brackets (the density at the query, say)."""

    label: str
    mean: float
    deviation: float
    text: str = ""
    area: float = 1


@dataclass(frozen=True)
class Bells:
    """A `rule` has its regions named in a band above the curves."""

    curves: tuple[Bell, ...]
    query: float | None = None
    query_text: str = ""
    value_title: str = ""
    height_title: str = ""
    rule: DecisionRule | None = None


def draw(bells: Bells) -> Drawing | None:
    """Markers show where the query's line meets each curve; or its peak, to identify it."""
    curves, query = bells.curves, bells.query
    if not 0 < len(curves) <= len(SERIES) or not all(b.deviation > 0 < b.area for b in curves):
        return None
    if not plottable([query or 0, *(n for bell in curves for n in (bell.mean, bell.deviation))]):
        return None
    low = min(bell.mean - _REACH * bell.deviation for bell in curves)
    high = max(bell.mean + _REACH * bell.deviation for bell in curves)
    values = scale_for(low, high, query, margin=0.02)
    peaks = [_density(bell, 0) for bell in curves]
    heights = Scale(0, 1.1 * max(peak for peak in peaks if peak <= _SPIKE * min(peaks)))
    canvas = Canvas()
    draw_y_axis(canvas, heights, _WIDTH, _HEIGHT, bells.height_title)
    outlines = [polyline(_points(bell, values, heights)) for bell in curves]
    for outline, series in zip(outlines, SERIES, strict=False):
        canvas.path(outline, "none", fill=series.colour, extra=' fill-opacity="0.08"')
    for outline, series in zip(outlines, SERIES, strict=False):
        canvas.path(outline, series.colour, 1.8, dash=series.dash)
    draw_x_axis(canvas, values, _WIDTH, _HEIGHT, bells.value_title)
    rule = bells.rule if values.far is None else None
    unnamed = _draw_band(canvas, rule, values) if rule and len(rule.names) <= len(SERIES) else []
    if query is not None:
        _draw_query(canvas, _WIDTH * values.share(query), -_BAND * bool(rule), bells.query_text)
    for bell, series in zip(curves, SERIES, strict=False):
        places = [] if query is None else [query]
        if query is None or len(curves) > _TOLD_BY_DASHES:
            places.append(bell.mean)
        for at in places:
            density = _density(bell, (at - bell.mean) / bell.deviation)
            canvas.marker(_WIDTH * values.share(at), _y(density, heights), series)
    keys = [(Curve(series), _name(bell)) for bell, series in zip(curves, SERIES, strict=False)]
    add_legend(canvas, [*keys, *unnamed], _WIDTH / 2)
    return canvas.finish()


def _density(bell: Bell, z: float) -> float:
    return bell.area * math.exp(-z * z / 2) / (bell.deviation * math.sqrt(math.tau))


def _y(density: float, heights: Scale) -> float:
    return _HEIGHT * (1 - min(heights.share(density), 1))


def _points(bell: Bell, values: Scale, heights: Scale) -> list[Point]:
    """Sampled in the curve's own deviations, so that a narrow one keeps its peak."""
    samples = [(bell.mean + z * bell.deviation, _density(bell, z)) for z in _SAMPLES]
    points = [
        (_WIDTH * values.share(value), _y(density, heights))
        for value, density in samples
        if values.low <= value <= values.high
    ]
    return [(points[0][0], _HEIGHT), *points, (points[-1][0], _HEIGHT)]


def _draw_band(canvas: Canvas, rule: DecisionRule, values: Scale) -> list[tuple[Key, str]]:
    """Gives the legend's entries for the regions that are too narrow for their names."""

    def choice(point: Point) -> int:
        return rule.choice([values.low + point[0] / _WIDTH * (values.high - values.low)])

    steps = pairwise((float(x), 0.0) for x in range(0, _WIDTH + 1, 2))
    cuts = [boundary(choice, a, b)[0] for a, b in steps if choice(a) != choice(b)]
    named, regions = set(), set()
    for start, end in pairwise([0, *cuts, _WIDTH]):
        regions.add(region := choice(((start + end) / 2, 0)))
        colour, name = rule.colour(region), one_line(rule.names[region], 150, SMALL, True)
        canvas.path(
            rectangle(start, -_BAND, end - start, _BAND - 2), colour, 1, colour, extra=SHADE
        )
        if widest([name], SMALL, True) + 4 < end - start:
            canvas.text(
                (start + end) / 2, -1 - _BAND / 2, name, size=SMALL, colour=colour, bold=True
            )
            named.add(region)
    for x in cuts:
        canvas.line((x, -_BAND), (x, _HEIGHT), stroke=INK, weight=1.1)
    canvas.cover(0, -_BAND, _WIDTH, 0)
    return [(Swatch(PAPER, rule.colour(n), 2), rule.names[n]) for n in sorted(regions - named)]


def _draw_query(canvas: Canvas, x: float, top: float, text: str) -> None:
    canvas.line((x, 0 if top else -6), (x, _HEIGHT), stroke=INK, dash="4 3")
    canvas.line((x, top - 6), (x, top), stroke=INK)
    lines = wrap(text, 260, 1, SMALL, bold=True)
    half = widest(lines, SMALL, bold=True) / 2
    canvas.cover(x, -6, x, 0)
    canvas.lines(min(max(x, half), _WIDTH + 8 - half), top - 17, lines, size=SMALL, bold=True)


def _name(bell: Bell) -> str:
    if not clean(bell.text):
        return bell.label
    return f"{one_line(bell.label, 170, SMALL)} ({bell.text})"
