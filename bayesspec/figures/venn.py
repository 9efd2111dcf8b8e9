"""A Venn diagram of two or three events."""

import math
from dataclasses import dataclass
from itertools import combinations, product

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import Canvas, Point
from bayesspec.figures.drawing.legend import Swatch, add_legend
from bayesspec.figures.drawing.palette import INK, LINE, MUTED, PAPER, TINT
from bayesspec.figures.drawing.text import LEADING, SIZE, clean, widest, wrap

# In radii. Each circle passes through the centres of the others.
_RISE = math.sqrt(3) / 2
_CENTRES = ((-0.5, 0.0), (0.5, 0.0), (0.0, _RISE))
# Where a region's text goes, by the number of events and then by those that hold the region.
_SPOTS: dict[int, dict[tuple[int, ...], Point]] = {
    2: {(0,): (-1, 0), (1,): (1, 0), (0, 1): (0, 0)},
    3: {
        (0,): (-0.96, -0.24),
        (1,): (0.96, -0.24),
        (2,): (0, 1.36),
        (0, 1): (0, -0.36),
        (0, 2): (-0.63, 0.68),
        (1, 2): (0.63, 0.68),
        (0, 1, 2): (0, 0.27),
    },
}
_FITS = ((84, SIZE), (98, SIZE), (112, SIZE), (126, 12), (144, 12), (164, 12))  # radius, text size
_PADDING = 28


@dataclass(frozen=True)
class Region:
    """`inside` says, for each event in order, whether the region lies in it."""

    inside: tuple[bool, ...]
    text: str = ""
    shaded: bool = False


@dataclass(frozen=True)
class Venn:
    """`universe` labels the frame; `shading` names the shaded regions, in a legend."""

    events: tuple[str, ...]
    regions: tuple[Region, ...] = ()
    universe: str = ""
    shading: str = ""


def draw(venn: Venn) -> Drawing | None:
    """The circles grow until every text lies within its region. Areas are not to scale."""
    count = len(venn.events)
    if count not in _SPOTS or any(len(region.inside) != count for region in venn.regions):
        return None
    regions = {tuple(i for i in range(count) if r.inside[i]): r for r in venn.regions}
    inner = {key: region for key, region in regions.items() if key}
    for radius, size in _FITS:
        texts = {key: wrap(region.text, radius * 0.8, 3, size) for key, region in inner.items()}
        if all(_fits(inner[k], texts[k], _SPOTS[count][k], radius, size) for k in inner):
            canvas = Canvas()
            _draw_sets(canvas, venn, regions, radius)
            for key, lines in texts.items():
                x, y = _SPOTS[count][key]
                canvas.lines(x * radius, y * radius, lines, size=size)
            if any(region.shaded for region in regions.values()):
                add_legend(canvas, [(Swatch(stroke=LINE), venn.shading)], 0)
            return canvas.finish()
    return None


def _fits(region: Region, lines: list[str], spot: Point, radius: float, size: float) -> bool:
    """Whether the text is whole, with no word or number split, and within its region."""
    text = clean(region.text)
    if "".join(lines).replace(" ", "") != text.replace(" ", ""):
        return False
    if any(word.isascii() and word not in " ".join(lines) for word in text.split()):
        return False
    across, down = widest(lines, size) / 2 / radius, len(lines) * size / 2 / radius
    return all(
        (math.dist((spot[0] + i * across, spot[1] + j * down), centre) < 1) == inside
        for i, j in product((-1, -0.5, 0, 0.5, 1), (-1, 1))
        for centre, inside in zip(_CENTRES, region.inside, strict=False)
    )


def _arcs(corners: list[Point], radius: float) -> str:
    """A closed outline of arcs, clockwise through the corners."""
    points = [f"{x * radius:z.1f} {y * radius:z.1f}" for x, y in (*corners, corners[0])]
    return "M" + f"A{radius} {radius} 0 0 1 ".join(points) + "z"


def _outlines(count: int, radius: float) -> dict[tuple[int, ...], str]:
    """Circles, then their overlaps: each covers what it shares with those before it."""
    centres = _CENTRES[:count]
    outlines: dict[tuple[int, ...], str] = {
        (i,): _arcs([(x - 1, y), (x + 1, y)], radius) for i, (x, y) in enumerate(centres)
    }
    for (i, (ax, ay)), (j, (bx, by)) in combinations(enumerate(centres), 2):
        x, y, dx, dy = (ax + bx) / 2, (ay + by) / 2, (by - ay) * _RISE, (ax - bx) * _RISE
        outlines[i, j] = _arcs([(x + dx, y + dy), (x - dx, y - dy)], radius)
    if count == 3:
        outlines[0, 1, 2] = _arcs(list(centres), radius)
    return outlines


def _draw_sets(
    canvas: Canvas, venn: Venn, regions: dict[tuple[int, ...], Region], radius: float
) -> None:
    count, side = len(venn.events), 1.5 * radius + _PADDING
    names = [wrap(name, side - 34, 2, SIZE, bold=True) for name in venn.events]
    heights = [len(lines) * SIZE * LEADING for lines in names]
    top = -radius - max(heights[:2]) - 16
    bottom = radius + (_RISE * radius + heights[2] + 16 if count == 3 else _PADDING)
    outside = regions.get((), Region(()))
    footer = wrap(venn.universe, side * 0.7, 1)
    corners = widest([outside.text, *footer]) + 16
    if count == 3 and corners + widest(names[2], SIZE, bold=True) / 2 > side:
        bottom += 18
    side = max(side, (widest([outside.text]) + widest(footer)) / 2 + 16)
    canvas.rect(-side, top, 2 * side, bottom - top, TINT if outside.shaded else PAPER, LINE, 1, 4)
    outlines = _outlines(count, radius)
    for key, outline in outlines.items():
        canvas.path(outline, "none", fill=TINT if key in regions and regions[key].shaded else PAPER)
    canvas.path("".join(outlines[(i,)] for i in range(count)), INK, 1.4)
    for sign, lines, height in zip((-1, 1), names, heights, strict=False):
        x = sign * max(radius * 0.62, widest(lines, SIZE, bold=True) / 2 + 12)
        canvas.lines(x, -radius - 5 - height / 2, lines, bold=True)
    if count == 3:
        canvas.lines(0, (1 + _RISE) * radius + 6 + heights[2] / 2, names[2], bold=True)
    canvas.lines(-side + 10, bottom - 14, footer, "start", colour=MUTED)
    canvas.text(side - 10, bottom - 14, outside.text, "end")
