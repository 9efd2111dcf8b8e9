"""An SVG under construction. Its view box grows round what is drawn, so nothing is cut off."""

import re
from collections.abc import Sequence
from math import fsum
from typing import Literal

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.palette import ACCENT, INK, LINE, PAPER, STYLE, Series
from bayesspec.figures.drawing.text import LEADING, SIZE, clean, measure

Anchor = Literal["start", "middle", "end"]
Box = tuple[float, float, float, float]  # left, top, right, bottom
Point = tuple[float, float]

# A wider figure scrolls sideways on a phone.
PHONE_WIDTH = 455
# Past these, the figure overruns an A4 page.
MAX_WIDTH = 640
MAX_HEIGHT = 900
_MARGIN = 8
_SHARE_BEFORE = {"start": 0.0, "middle": 0.5, "end": 1.0}
_FONTS = (
    "Helvetica Neue,Segoe UI,Noto Sans,Noto Sans CJK SC,Arial,PingFang SC,Microsoft YaHei,"
    "DejaVu Sans,sans-serif"
)
# Many fonts have only some of the raised digits, and a mixture sits at different heights.
_EXPONENT = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]{2,}|⁰")
# Few fonts can put a combining bar over a capital.
_BARRED = re.compile("(\\w)\u0304")
_IN_ONE_FONT = r'<tspan font-family="Segoe UI,Noto Sans,DejaVu Sans,Lucida Grande">\g<0></tspan>'


def polyline(points: Sequence[Point]) -> str:
    return "M" + "L".join([f"{x:z.1f} {y:z.1f}" for x, y in points])


def rectangle(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:z.2f} {y:z.1f}h{width:z.2f}v{height:z.1f}h{-width:z.2f}z"


class Canvas:
    """Rectangles and text extend the view box; a caller that draws paths beyond them `cover`s."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._covered: list[Box] = []
        self._texts: list[Box] = []

    def cover(self, left: float, top: float, right: float, bottom: float) -> None:
        self._covered.append((left, top, right, bottom))

    def bounds(self) -> Box:
        lefts, tops, rights, bottoms = zip(*self._covered, *self._texts, strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def is_free(self, x: float, y: float, width: float, height: float) -> bool:
        """Whether a box centred on (x, y) would be clear of all text so far."""
        return not any(
            left < x + width / 2
            and x - width / 2 < right
            and top < y + height / 2
            and y - height / 2 < bottom
            for left, top, right, bottom in self._texts
        )

    def path(
        self,
        outline: str,
        stroke: str = LINE,
        weight: float = 1,
        fill: str = "none",
        dash: str = "",
        extra: str = "",
    ) -> None:
        """`extra`, here and in `text`, is markup of our own: never a caller's text."""
        if dash:
            extra += f' stroke-dasharray="{dash}"'
        if outline:
            self._parts.append(
                f'<path d="{outline}" fill="{fill}" stroke="{stroke}"'
                f' stroke-width="{weight}"{extra}/>'
            )

    def line(self, *points: Point, stroke: str = LINE, weight: float = 1, dash: str = "") -> None:
        self.path(polyline(points), stroke, weight, dash=dash)

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str = "none",
        stroke: str = "none",
        weight: float = 1,
        radius: float = 0,
    ) -> None:
        self._covered.append((x, y, x + width, y + height))
        self._parts.append(
            f'<rect x="{x:z.1f}" y="{y:z.1f}" width="{width:z.2f}" height="{height:z.1f}"'
            f' rx="{radius:g}" fill="{fill}" stroke="{stroke}" stroke-width="{weight}"/>'
        )

    def hatch(self, x: float, y: float, width: float, height: float) -> None:
        """Strokes rather than a pattern, whose id would be shared by every figure in a page."""
        strokes = []
        for reach in range(4, int(width + height), 7):
            start, end = max(0, reach - height), min(width, reach)
            strokes.append(
                f"M{x + start:z.1f} {y + reach - start:z.1f}l{end - start:z.1f} {start - end:z.1f}"
            )
        self.path("".join(strokes), ACCENT, 0.9)

    def marker(self, x: float, y: float, series: Series, extra: str = "") -> None:
        place = f' transform="translate({x:z.1f} {y:z.1f})"'
        self.path("M0 0" + series.shape, series.colour, 1.2, series.fill, extra=place + extra)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: Anchor = "middle",
        size: float = SIZE,
        colour: str = INK,
        bold: bool = False,
        upright: bool = True,
        extra: str = "",
    ) -> None:
        """One line, centred on `y`; or, if not `upright`, reading upwards and centred on `x`."""
        text = clean(text)
        if not text:
            return
        length, half = measure(text, size, bold), size * 0.6
        before = length * _SHARE_BEFORE[anchor]
        if upright:
            self._texts.append((x - before, y - half, x - before + length, y + half))
            y += size * 0.35
        else:
            self._texts.append((x - half, y + before - length, x + half, y + before))
            x += size * 0.35
            extra += f' transform="rotate(-90 {x:z.1f} {y:z.1f})"'
        if bold:
            extra += ' font-weight="bold"'
        escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        if not text.isascii():
            escaped = _EXPONENT.sub(_IN_ONE_FONT, escaped)
            escaped = _BARRED.sub(r'<tspan text-decoration="overline">\1</tspan>', escaped)
        self._parts.append(
            f'<text x="{x:z.1f}" y="{y:z.1f}" text-anchor="{anchor}" font-size="{size:g}"'
            f' fill="{colour}"{extra}>{escaped}</text>'
        )

    def lines(
        self,
        x: float,
        y: float,
        lines: Sequence[str],
        anchor: Anchor = "middle",
        size: float = SIZE,
        colour: str = INK,
        bold: bool = False,
    ) -> None:
        """A block of lines, centred on `y`."""
        for index, line in enumerate(lines):
            offset = (index - (len(lines) - 1) / 2) * size * LEADING
            self.text(x, y + offset, line, anchor, size, colour, bold)

    def finish(self, style: str = "", script: str = "") -> Drawing | None:
        """The drawing, on its own sheet of paper; None if it is too large to read."""
        left, top, right, bottom = self.bounds()
        x, y = round(left) - _MARGIN, round(top) - _MARGIN
        width, height = round(right) + _MARGIN - x, round(bottom) + _MARGIN - y
        if width > MAX_WIDTH or height > MAX_HEIGHT:
            return None
        size = f'width="{width}" height="{height}"'
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="bs-figure" {size}'
            f' viewBox="{x} {y} {width} {height}" font-family="{_FONTS}" stroke-linejoin="round">'
            f'<rect x="{x}" y="{y}" {size} rx="6" fill="{PAPER}"/>{"".join(self._parts)}</svg>'
        )
        return Drawing(svg, width, height, STYLE + style, script)


def spread(wanted: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """Centres as near as can be to those wanted, in the same order, with no two items touching."""
    offsets, end = [], 0.0
    runs: list[tuple[float, int]] = []  # items that move together: their total shift and count
    for centre, size in zip(wanted, sizes, strict=True):
        offsets.append(end + size / 2)
        end += size
        total, count = centre - offsets[-1], 1
        while runs and runs[-1][0] / runs[-1][1] > total / count:
            earlier_total, earlier_count = runs.pop()
            total, count = total + earlier_total, count + earlier_count
        runs.append((total, count))
    shifts = [total / count for total, count in runs for _ in range(count)]
    return [offset + shift for offset, shift in zip(offsets, shifts, strict=True)]


def spread_within(
    wanted: Sequence[float], sizes: Sequence[float], low: float, high: float
) -> list[float]:
    """Spread positions apart, but keep them between `low` and `high`, which must have room."""
    centres = []
    high -= fsum(sizes)
    for centre, size in zip(spread(wanted, sizes), sizes, strict=True):
        centres.append(min(max(centre, low + size / 2), high + size / 2))
        low, high = low + size, high + size
    return centres
