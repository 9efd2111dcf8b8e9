"""The bars of a distribution."""

from dataclasses import dataclass
from itertools import pairwise

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.axes import Scale, draw_x_axis, draw_y_axis, plottable
from bayesspec.figures.drawing.canvas import Canvas, rectangle
from bayesspec.figures.drawing.legend import Swatch, add_legend
from bayesspec.figures.drawing.palette import ACCENT, INK, MUTED, RULE, TINT
from bayesspec.figures.drawing.text import ELLIPSIS, LEADING, SMALL, measure, widest, wrap

_WIDTH = 400
_WIDEST = 480
_HEIGHT = 180
_ROW_LENGTH = 240
_FEW = 30  # up to this many bars, each can have its label
_NEGLIGIBLE = 1 / 500  # of the tallest bar: under half a pixel
_SHORT_LABEL = 44
_TEXT = 11.0
_SEAM = 0.3  # bars that touch overlap by this much, or hairlines would show between them


@dataclass(frozen=True)
class Bar:
    """`text` is the height as printed. When every bar has a `position`, the axis is to scale."""

    label: str
    height: float
    text: str = ""
    marked: bool = False
    position: float | None = None


@dataclass(frozen=True)
class Bars:
    """`event` names the marked bars, in a legend."""

    bars: tuple[Bar, ...]
    value_title: str = ""
    height_title: str = ""
    event: str = ""


_GAP = Bar(ELLIPSIS, 0)


def draw(bars: Bars) -> Drawing | None:
    shown = list(bars.bars)
    positions = [bar.position for bar in shown if bar.position is not None]
    if not all(0 <= bar.height < 1e290 for bar in shown) or not plottable(positions):
        return None
    if max((bar.height for bar in shown), default=0) < 1e-290:
        return None
    numeric = len(set(positions)) == len(shown)
    if numeric:
        shown.sort(key=lambda bar: bar.position or 0)
    canvas = Canvas()
    label_width = widest((bar.label for bar in shown), SMALL)
    if len(shown) > _FEW:
        upright = numeric or label_width <= _SHORT_LABEL
    else:
        upright = (label_width + 6) * len(shown) <= _WIDEST or (numeric and _is_regular(positions))
    if upright:
        centre = _draw_upright(canvas, bars, shown, numeric) / 2
    else:
        _draw_rows(canvas, bars, _tallest(shown))
        centre = (canvas.bounds()[0] + canvas.bounds()[2]) / 2
    if any(bar.marked for bar in shown):
        add_legend(canvas, [(Swatch(ACCENT), bars.event)], centre)
    return canvas.finish()


def _step(positions: list[float]) -> float:
    return min((b - a for a, b in pairwise(sorted(positions))), default=0)


def _is_resolvable(positions: list[float]) -> bool:
    return max(positions) - min(positions) > max(map(abs, positions)) * 1e-11


def _is_regular(positions: list[float]) -> bool:
    """Whether bars drawn to scale would be wide enough to see, unlike a lottery's prizes."""
    longest = _step(positions) * max(_FEW, 3 * len(positions))
    return _is_resolvable(positions) and max(positions) - min(positions) <= longest


def _without_tails(bars: list[Bar]) -> list[Bar]:
    """Drop the bars too low to see from both ends, but never all the marked ones."""
    if len(bars) <= _FEW:
        return bars
    floor = max(bar.height for bar in bars) * _NEGLIGIBLE
    kept = [i for i, bar in enumerate(bars) if bar.height >= floor]
    marked = [i for i, bar in enumerate(bars) if bar.marked]
    if marked:
        kept.append(min(marked, key=lambda i: max(kept[0] - i, i - kept[-1])))
    return bars[max(min(kept) - 2, 0) : max(kept) + 3]


def _tallest(bars: list[Bar]) -> list[Bar]:
    """The marked and the tallest bars, in their order; a last row stands for the rest."""
    if len(bars) <= _FEW:
        return bars
    ranked = sorted(range(len(bars)), key=lambda i: (not bars[i].marked, -bars[i].height))
    tallest = max(range(len(bars)), key=lambda i: bars[i].height)
    return [*(bars[i] for i in sorted({tallest, *ranked[: _FEW - 2]})), _GAP]


def _true_positions(bars: list[Bar]) -> list[float] | None:
    """The positions, if the bars can stand at them and still be told apart."""
    positions = [bar.position or 0.0 for bar in bars]
    crowded = len(bars) > _FEW and _is_resolvable(positions)
    return positions if crowded or _is_regular(positions) else None


def _draw_upright(canvas: Canvas, bars: Bars, every: list[Bar], numeric: bool) -> float:
    """Draw vertical bars, and return the width of the plot."""
    shown = _without_tails(every)
    true_positions = _true_positions(shown) if numeric else None
    positions = true_positions or [float(i) for i in range(len(shown))]
    step = _step(positions) or 1
    room = max(step * 0.65, (positions[-1] - positions[0]) * 0.01)
    scale = Scale(positions[0] - room, positions[-1] + room)
    slots = (scale.high - scale.low) / step
    label_width = widest((bar.label for bar in shown), SMALL) + 6
    needs = (label_width, widest((bar.text for bar in shown), _TEXT) + 3)
    wishes = [need * slots + 0.1 for need in needs if need * slots <= _WIDEST]
    width = max([min(_WIDTH, max(280, 56 * slots)), *wishes])
    slot, xs = width / slots, [width * scale.share(position) for position in positions]
    _draw_heights(canvas, shown, xs, slot, width, bars.height_title)
    if true_positions and label_width > slot:
        whole = all(position == int(position) for position in positions)
        draw_x_axis(canvas, scale, width, _HEIGHT, bars.value_title, whole)
    else:
        _label_bars(canvas, shown, xs, int(label_width / slot) + 1)
        canvas.line((0, _HEIGHT), (width, _HEIGHT), stroke=MUTED)
        canvas.lines(width / 2, _HEIGHT + 35, wrap(bars.value_title, width, 1))
    for x, end in ((6, 0), (width - 6, -1)):
        if shown[end] is not every[end] and canvas.is_free(x, _HEIGHT + 15, 14, 14):
            canvas.text(x, _HEIGHT + 15, ELLIPSIS, size=SMALL, colour=MUTED)
    return width


def _draw_heights(
    canvas: Canvas, bars: list[Bar], xs: list[float], slot: float, width: float, title: str
) -> None:
    """The bars with their texts; rules run across only where some bar has no text to read."""
    scale = Scale(0, max(bar.height for bar in bars) * 1.12)
    tops = [_HEIGHT * (1 - scale.share(bar.height)) for bar in bars]
    all_fit = 0 < widest((bar.text for bar in bars), _TEXT) <= slot - 3
    draw_y_axis(canvas, scale, -4 if all_fit else width, _HEIGHT, title)
    canvas.cover(0, 0, width, _HEIGHT)
    if all_fit:
        canvas.line((0, 0), (0, _HEIGHT), stroke=RULE)
    _fill_bars(canvas, bars, xs, tops, slot)
    any_marked = any(bar.marked for bar in bars)
    for bar, x, top in zip(bars, xs, tops, strict=True):
        if all_fit:
            canvas.text(x, top - 9, bar.text, size=_TEXT, colour=_colour(bar))
        elif slot >= 14 and bar.marked == any_marked:
            canvas.text(x, top - 5, bar.text, "start", _TEXT, _colour(bar), upright=False)


def _colour(bar: Bar) -> str:
    return ACCENT if bar.marked else MUTED


def _fill_bars(
    canvas: Canvas, bars: list[Bar], xs: list[float], tops: list[float], slot: float
) -> None:
    """Marked bars are dark and also underlined, which shows those too low to see."""
    apart = slot >= 5
    width = min(slot * 0.76, 56) if apart else max(slot, 1) + _SEAM
    for marked in (False, True):
        tallest: dict[float, float] = {}  # bars within one pixel are drawn as one
        for bar, x, top in zip(bars, xs, tops, strict=True):
            if bar.marked == marked:
                left = (x if slot >= 1 else round(x)) - width / 2
                tallest[left] = min(top, tallest.get(left, top))
        outline = "".join(rectangle(x, top, width, _HEIGHT - top) for x, top in tallest.items())
        canvas.path(outline, ACCENT if apart else "none", 0.8, ACCENT if marked else TINT)
        if marked:
            canvas.path(
                "".join(rectangle(x, _HEIGHT + 3, width, 2) for x in tallest), "none", fill=ACCENT
            )
        elif not apart:
            canvas.path(_skyline(tallest, width), ACCENT, 0.8)


def _skyline(tops: dict[float, float], width: float) -> str:
    """The outline of bars that touch."""
    steps, end = [], None
    for x, top in tops.items():
        move = "L" if end is not None and x <= end else "M"
        steps.append(f"{move}{x:z.1f} {top:.1f}h{width - _SEAM:.1f}")
        end = x + width
    return "".join(steps)


def _label_bars(canvas: Canvas, bars: list[Bar], xs: list[float], stride: int) -> None:
    for bar, x in zip(bars[::stride], xs[::stride], strict=True):
        if canvas.is_free(x, _HEIGHT + 15, measure(bar.label, SMALL), SMALL):
            canvas.text(x, _HEIGHT + 15, bar.label, size=SMALL)
            if stride > 1:
                canvas.line((x, _HEIGHT), (x, _HEIGHT + 5), stroke=MUTED)


def _draw_rows(canvas: Canvas, bars: Bars, shown: list[Bar]) -> None:
    labels = [wrap(bar.label, 160, 2 if len(shown) <= 20 else 1, SMALL) for bar in shown]
    pitch = max(max(map(len, labels)) * SMALL * LEADING + 5, 24)
    scale = Scale(0, max(bar.height for bar in shown) * 1.04)
    for index, (bar, lines) in enumerate(zip(shown, labels, strict=True)):
        y, length = (index + 0.5) * pitch, _ROW_LENGTH * scale.share(bar.height)
        canvas.lines(-8, y, lines, "end", SMALL, INK)
        if bar is not _GAP:
            canvas.rect(0, y - 8, length, 16, ACCENT if bar.marked else TINT, ACCENT, 0.8)
            canvas.text(length + 6, y, bar.text, "start", SMALL, _colour(bar), bar.marked)
    bottom = len(shown) * pitch + 4
    canvas.line((0, 0), (0, bottom), stroke=MUTED)
    canvas.lines(-8, -12, wrap(bars.value_title, 160, 1, SMALL, True), "end", SMALL, bold=True)
    draw_x_axis(canvas, scale, _ROW_LENGTH, bottom, bars.height_title)
