"""The places of a short row, with its blocks, its gaps and the choices at each place."""

from typing import Literal, NamedTuple

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import Canvas
from bayesspec.figures.drawing.palette import ACCENT, GLOW, INK, LINE, MUTED, PAPER, TINT
from bayesspec.figures.drawing.text import SMALL, one_line, widest

_HEIGHT, _NARROWEST, _WIDEST_LABEL = 32, 28, 64
_FRAME, _SPACE, _GAP = 4, 6, 14


class Slot(NamedTuple):
    """A `place` or a `marked` one has a label, and a `block` has one for each thing in it.

    A `gap` is where something may go between places, and a `bar` divides them. The `note` stands
    underneath.
    """

    kind: Literal["place", "marked", "block", "gap", "bar"]
    labels: tuple[str, ...] = ("",)
    note: str = ""


class Slots(NamedTuple):
    row: tuple[Slot, ...]


def draw(slots: Slots) -> Drawing | None:
    canvas, x = Canvas(), 0.0
    canvas.cover(0, -_FRAME, 0, _HEIGHT + _FRAME)
    for slot in slots.row:
        is_thin, note = slot.kind in ("gap", "bar"), _short(slot.note)
        labels = [] if is_thin else list(map(_short, slot.labels))
        sizes = [max(_NARROWEST, widest([label]) + 10) for label in labels]
        own = _GAP if is_thin else sum(sizes) + _FRAME * (len(sizes) + 1) * (slot.kind == "block")
        room = max(own, widest([note], SMALL))
        left, middle = x + (room - own) / 2, x + room / 2
        if slot.kind == "gap":
            caret = ((left + 1, _HEIGHT), (middle, _HEIGHT - 12), (left + _GAP - 1, _HEIGHT))
            canvas.line(*caret, stroke=ACCENT, weight=2)
        elif slot.kind == "bar":
            canvas.line((middle, -_FRAME), (middle, _HEIGHT + _FRAME), stroke=ACCENT, weight=3)
        elif slot.kind == "block":
            canvas.rect(left, -_FRAME, own, _HEIGHT + 2 * _FRAME, TINT, ACCENT, 2, 7)
            left += _FRAME
        for label, size in zip(labels, sizes, strict=True):
            fill, edge, weight = (GLOW, ACCENT, 2) if slot.kind == "marked" else (PAPER, LINE, 1)
            canvas.rect(left, 0, size, _HEIGHT, fill, edge, weight, 4)
            canvas.text(left + size / 2, _HEIGHT / 2, label, colour=INK)
            left += size + _FRAME
        canvas.text(middle, _HEIGHT + 17, note, size=SMALL, colour=MUTED)
        canvas.cover(x, 0, x + room, _HEIGHT)
        x += room + _SPACE
    return canvas.finish()


def _short(label: str) -> str:
    return one_line(label, _WIDEST_LABEL)
