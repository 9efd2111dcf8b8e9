"""Graphs with shaded areas: a density, a prior beside its posterior, a region of the plane."""

from dataclasses import dataclass

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.axes import Scale, draw_x_axis, draw_y_axis, plottable
from bayesspec.figures.drawing.canvas import Canvas, Point, polyline
from bayesspec.figures.drawing.legend import Curve, Key, Swatch, add_legend
from bayesspec.figures.drawing.palette import ACCENT, INK, LINE, SERIES, TINT, WASH
from bayesspec.figures.drawing.text import SMALL, measure

_WIDTH, _HEIGHT, _SIDE = 380, 150, 210
Outline = tuple[Point, ...]


@dataclass(frozen=True)
class Trace:
    label: str
    points: Outline
    # Whether it has values only at its points, which are then drawn as dots.
    is_dotted: bool = False


@dataclass(frozen=True)
class Graphs:
    """`shaded` areas are named by `event`, and `pale` ones lie under them, named by `ground`.

    `marks` are labelled places on the axis, and `levels` are heights to rule across.
    A `plane` has a variable on each axis, and is square.
    """

    across: tuple[float, float]
    up: tuple[float, float]
    traces: tuple[Trace, ...] = ()
    shaded: tuple[Outline, ...] = ()
    pale: tuple[Outline, ...] = ()
    marks: tuple[tuple[float, str], ...] = ()
    titles: tuple[str, str] = ("", "")
    event: str = ""
    ground: str = ""
    plane: bool = False
    levels: tuple[float, ...] = ()


def draw(graphs: Graphs) -> Drawing | None:
    ranges = (graphs.across, graphs.up)
    if not plottable([*graphs.across, *graphs.up]) or any(
        high - low <= 1e-9 * abs(high) for low, high in ranges
    ):
        return None
    across, up = (Scale(*ends) for ends in ranges)
    width, height = (_SIDE, _SIDE) if graphs.plane else (_WIDTH, _HEIGHT)

    def placed(point: Point) -> Point:
        x, y = (min(max(share, 0), 1) for share in (across.share(point[0]), up.share(point[1])))
        return width * x, height * (1 - y)

    canvas = Canvas()
    draw_y_axis(canvas, up, width, height, graphs.titles[1])
    for areas, fill, stroke in ((graphs.pale, WASH, LINE), (graphs.shaded, TINT, ACCENT)):
        for area in areas:
            canvas.path(polyline(list(map(placed, area))) + "z", stroke, 1.1, fill)
    for trace, series in zip(graphs.traces, SERIES, strict=False):
        outline = polyline(list(map(placed, trace.points)))
        if trace.is_dotted:
            dots = (placed(point) for point in trace.points)
            outline = "".join(
                f"M{x - 1:z.1f} {y:z.1f}a1 1 0 1 0 2 0a1 1 0 1 0-2 0" for x, y in dots
            )
        canvas.path(outline, series.colour, 1.8, dash="" if trace.is_dotted else series.dash)
        if trace.label:
            canvas.marker(*placed(max(trace.points, key=lambda point: point[1])), series)
    for level in graphs.levels:
        y = placed((0, level))[1]
        canvas.line((0, y), (width, y), stroke=INK, dash="3 3", weight=0.8)
    for at, text in graphs.marks:
        x = width * across.share(at)
        canvas.line((x, -4), (x, height), stroke=INK, dash="3 3", weight=0.8)
        if canvas.is_free(x, -13, measure(text, SMALL) + 4, SMALL):
            canvas.text(x, -13, text, size=SMALL)
    draw_x_axis(canvas, across, width, height, graphs.titles[0])
    keys: list[tuple[Key, str]] = [(Swatch(WASH, LINE), graphs.ground), (Swatch(), graphs.event)]
    keys += [(Curve(s), trace.label) for trace, s in zip(graphs.traces, SERIES, strict=False)]
    add_legend(canvas, keys, width / 2)
    return canvas.finish()
