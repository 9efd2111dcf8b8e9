"""Numeric scales with round ticks, and the axes drawn from them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from bayesspec.figures.drawing.canvas import Canvas
from bayesspec.figures.drawing.palette import MUTED, PAPER, RULE
from bayesspec.figures.drawing.text import SIZE, SMALL, measure, one_line, widest
from bayesspec.numbers.spelling import superscript

_FAR = 2  # in ranges of the data
_BREAK_AT = 1.06
_STUB_AT = 1.14
_STUB_END = 1.2


def plottable(values: Iterable[float]) -> bool:
    """Whether differences and reciprocals of the values are sure to be finite."""
    return all(value == 0 or 1e-290 < abs(value) < 1e290 for value in values)


class Ticks(NamedTuple):
    """`factor` is the power of ten that the texts leave out, as printed."""

    marks: list[tuple[float, str]]
    factor: str

    def title(self, name: str, width: float) -> str:
        """The axis's name on one line, with the factor, which is never shortened."""
        if not self.factor:
            return one_line(name, width)
        suffix = f" ({self.factor})"
        short = one_line(name, max(width - measure(suffix), 40))
        return short + suffix if short else self.factor


def ticks(
    low: float, high: float, most: int, whole: bool = False, far: float | None = None
) -> Ticks:
    """Multiples of 1, 2 or 5 times a power of ten, at most `most` steps from `low` to `high`."""
    start, end = Decimal(f"{low:.15g}"), Decimal(f"{high:.15g}")
    least = max((end - start) / most, Decimal(whole))
    steps = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least).normalize()
    values = [step * n for n in range(math.ceil(start / step), math.floor(end / step) + 1)]
    largest = max(map(abs, values), default=step) or step
    plain = -3 <= largest.adjusted() <= 5 or (largest > 1 and step < 100)
    power = 0 if plain else (largest / 2).adjusted()
    marks = [(float(value), _digits(value.scaleb(-power))) for value in values]
    if far is not None:
        marks.insert(0, (far, _far_text(Decimal(far), end, power)))
    return Ticks(marks, _times_ten(power) if power else "")


def _digits(value: Decimal) -> str:
    return f"{value:f}".replace("-", "−") if value else "0"


def _times_ten(power: int) -> str:
    return f"× 10{superscript(power)}"


def _far_text(far: Decimal, near: Decimal, power: int) -> str:
    """The label of an outlying tick, with enough digits to tell it from the rest of the axis."""
    place = (far - near).adjusted() - 2
    value = Decimal(round(far.scaleb(-place))).scaleb(place - power).normalize()
    if value.adjusted() <= 5:
        return _digits(value)
    return f"{_digits(value.scaleb(-value.adjusted()))} {_times_ten(value.adjusted())}"


@dataclass(frozen=True)
class Scale:
    """`low` to `high` is to scale. A value `far` outside gets a stub of axis beyond a break."""

    low: float
    high: float
    far: float | None = None

    def share(self, value: float) -> float:
        """How far along the axis the value lies, from 0 to 1."""
        if value == self.far:
            return self._from_near_end(_STUB_AT)
        share = (value - self.low) / (self.high - self.low)
        if self.far is None:
            return share
        return self._from_near_end(share if self.far > self.high else 1 - share)

    def break_share(self) -> float:
        return self._from_near_end(_BREAK_AT)

    def _from_near_end(self, distance: float) -> float:
        upwards = self.far is not None and self.far > self.high
        return distance / _STUB_END if upwards else 1 - distance / _STUB_END


def scale_for(low: float, high: float, query: float | None = None, margin: float = 0.07) -> Scale:
    """A scale for data from `low` to `high`, and for a query that may be nowhere near them."""
    far = None
    if query is not None:
        if low < high and max(low - query, query - high) > _FAR * (high - low):
            far = query
        else:
            low, high = min(low, query), max(high, query)
    size = max(abs(low), abs(high))
    room = max((high - low) * margin, size * 1e-11) if low < high else size / 10 or 1
    if far is not None and low - room <= far <= high + room:
        far = None
    return Scale(low - room, high + room, far)


def draw_x_axis(
    canvas: Canvas, scale: Scale, width: float, y: float, title: str, whole: bool = False
) -> None:
    """An axis from (0, y) to (width, y), with as many ticks as fit."""
    length = width * (scale.share(scale.high) - scale.share(scale.low))
    for most in (9, 6, 4, 3, 2):
        found = ticks(scale.low, scale.high, most, whole, scale.far)
        if (
            widest((text for at, text in found.marks if at != scale.far), SMALL) + 12
            < length / most
        ):
            break
    canvas.line((0, y), (width, y), stroke=MUTED)
    canvas.cover(0, y, width, y)
    for value, text in found.marks:
        x = width * scale.share(value)
        canvas.line((x, y), (x, y + 4), stroke=MUTED)
        if canvas.is_free(x, y + 15, measure(text, SMALL) + 4, SMALL * 1.2):
            canvas.text(x, y + 15, text, size=SMALL, colour=MUTED)
    if scale.far is not None:
        _draw_break(canvas, width * scale.break_share(), y, (1, 0))
    canvas.text(width / 2, y + 35, found.title(title, width))


def draw_y_axis(canvas: Canvas, scale: Scale, width: float, height: float, title: str) -> None:
    """Ticks left of a plot from (0, 0) to (width, height), with a faint rule across at each."""
    found = ticks(scale.low, scale.high, 6, far=scale.far)
    for value, text in found.marks:
        y = height * (1 - scale.share(value))
        canvas.line((0, y), (width, y), stroke=RULE, weight=0.7)
        canvas.text(-7, y, text, "end", SMALL, MUTED)
    canvas.cover(0, 0, width, height)
    if scale.far is not None:
        canvas.line((0, 0), (0, height), stroke=MUTED)
        _draw_break(canvas, 0, height * (1 - scale.break_share()), (0, 1))
    x = -widest((text for _, text in found.marks), SMALL) - 10 - SIZE
    canvas.text(x, height / 2, found.title(title, height), upright=False)


def _draw_break(canvas: Canvas, x: float, y: float, along: tuple[int, int]) -> None:
    dx, dy = along
    canvas.line((x - 3 * dx, y - 3 * dy), (x + 3 * dx, y + 3 * dy), stroke=PAPER, weight=3)
    lean_x, lean_y = 2 * dx + 6 * dy, 6 * dx + 2 * dy
    for side in (-3, 3):
        at_x, at_y = x + side * dx, y + side * dy
        canvas.line(
            (at_x - lean_x, at_y + lean_y), (at_x + lean_x, at_y - lean_y), stroke=MUTED, weight=1.2
        )
