"""The states of a chain, and the arrows between them."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import PHONE_WIDTH, Canvas, polyline
from bayesspec.figures.drawing.layers import Layers
from bayesspec.figures.drawing.palette import ACCENT, INK, MUTED, PAPER, TINT
from bayesspec.figures.drawing.text import ELLIPSIS, LEADING, SIZE, SMALL, measure, widest, wrap

MOST_STATES = 12
_MOST_ARROWS = 26
_SAMPLES = 24
_BENDS = (0, 0.13, -0.13, 0.3, -0.3, 0.45, -0.45, 0.6, -0.6)
# What a layout is marked down for. Past the last, it is better left out.
_CROSSING, _COLLISION, _TOO_TANGLED = 1.0, 8.0, 12.0


@dataclass(frozen=True)
class Vertex:
    """A `final` state has a double outline. One labelled with an ellipsis stands for several."""

    label: str
    final: bool = False
    marked: bool = False


class Arrow(NamedTuple):
    source: int
    target: int
    label: str = ""


@dataclass(frozen=True)
class StateDiagram:
    """The places come in their natural order, if they have one."""

    places: tuple[Vertex, ...]
    arrows: tuple[Arrow, ...]


def draw(diagram: StateDiagram) -> Drawing | None:
    """The least tangled of a row, a ring and columns. Points are complex numbers."""
    if not 1 < len(diagram.places) <= MOST_STATES or len(diagram.arrows) > _MOST_ARROWS:
        return None
    lines = [wrap(place.label, 78, 2) for place in diagram.places]
    halves = [
        complex(max(widest(each) + 14, 34), max(len(each) * SIZE * LEADING + 12, 34)) / 2
        for each in lines
    ]
    found: list[tuple[float, int, Drawing]] = []
    for centres in _layouts(diagram, halves):
        sketch = _Sketch(diagram, centres, halves)
        if drawing := sketch.render(lines):
            found.append((sketch.flaws + (drawing.width > PHONE_WIDTH) * 0.4, len(found), drawing))
        if found and min(found)[0] < _CROSSING:
            break
    return min(found)[2] if found and min(found)[0] < _TOO_TANGLED else None


def _layouts(diagram: StateDiagram, halves: list[complex]) -> Iterator[list[complex]]:
    count, width = len(halves), 2 * max(half.real for half in halves)
    room = max(34, widest((arrow.label for arrow in diagram.arrows), SMALL) + 10)
    for gap in (room + 22, room):
        yield [complex(n * (width + gap)) for n in range(count)]
    if count > 2:
        radius = (width + room + 90) / 2 / math.sin(math.pi / count)
        turn = -math.pi / 2 - (math.pi / count if count % 2 == 0 else 0)
        yield [cmath.rect(radius, turn + 2 * math.pi * n / count) for n in range(count)]
    # Columns go by the distance from the first place, and only the arrows that lead away count.
    order = [0]
    for place in order:
        order += dict.fromkeys(b for a, b, _ in diagram.arrows if a == place and b not in order)
    order = sorted(
        [*order, *(n for n in range(count) if n not in order)],
        key=lambda n: diagram.places[n].final,
    )
    parents = [
        [a for a, b, _ in diagram.arrows if b == n and order.index(a) < order.index(n)]
        for n in range(count)
    ]
    layers = Layers(parents, count)
    layers.untangle()
    for pitch in (84, 112):
        along = layers.places([pitch] * count + [24] * (len(layers.depths) - count), 30)
        across = width + room + (pitch - 50 if len(layers.rows) > 3 else pitch)
        yield [complex(layers.depths[n] * across, along[n]) for n in range(count)]


def _crosses(first: Sequence[complex], second: Sequence[complex]) -> bool:
    if (
        abs(first[_SAMPLES // 2] - second[_SAMPLES // 2])
        > abs(first[0] - first[-1]) + abs(second[0] - second[-1]) + 50
    ):
        return False

    def side(a: complex, b: complex, point: complex) -> bool:
        return ((b - a).conjugate() * (point - a)).imag > 0

    return any(
        side(a, b, c) != side(a, b, d) and side(c, d, a) != side(c, d, b)
        for a, b in pairwise([*first[:-1:4], first[-1]])
        for c, d in pairwise([*second[:-1:4], second[-1]])
    )


def _is_within(point: complex, centre: complex, half: complex, margin: float) -> bool:
    offset = point - centre
    return abs(offset.real) < half.real + margin and abs(offset.imag) < half.imag + margin


class _Sketch:
    """Each arrow takes the course, and each label the spot, that runs into the least so far."""

    def __init__(
        self, diagram: StateDiagram, centres: list[complex], halves: list[complex]
    ) -> None:
        self.diagram, self.centres, self.halves = diagram, centres, halves
        self.flaws = 0.0
        self.curves: list[list[complex]] = []
        self.labels: list[tuple[complex, complex, str]] = []
        pairs = {arrow[:2] for arrow in diagram.arrows}
        arrows = sorted(
            diagram.arrows, key=lambda a: abs(centres[a[0]] - centres[a[1]]) or math.inf
        )
        for source, target, _ in arrows:
            if source == target:
                self._choose(self._loops(source), {source})
            else:
                bends = [b for b in _BENDS if b > 0 or (target, source) not in pairs]
                self._choose(
                    (
                        (abs(b) * (0.2 if abs(b) < 0.2 else 2), self._bent(source, target, b))
                        for b in bends
                    ),
                    {source, target},
                )
        for arrow, curve in zip(arrows, self.curves, strict=True):
            self._label(arrow.label, curve)

    def _outside(self, point: complex, place: int) -> bool:
        """Whether a point is clear of a place, whose ends are round."""
        offset, half = point - self.centres[place], self.halves[place]
        radius = min(half.real, half.imag)
        beyond = complex(
            max(abs(offset.real) - half.real + radius, 0),
            max(abs(offset.imag) - half.imag + radius, 0),
        )
        return abs(beyond) > radius + 1.5

    def _clipped(self, controls: Sequence[complex], ends: set[int]) -> list[complex]:
        """Points along the part of a Bézier curve that lies between its places."""
        a, b, c, d = controls

        def at(t: float) -> complex:
            return a * (1 - t) ** 3 + 3 * t * (1 - t) * (b * (1 - t) + c * t) + d * t**3

        def edge(inside: float) -> float:
            outside = 0.5
            for _ in range(9):
                middle = (inside + outside) / 2
                is_clear = all(self._outside(at(middle), end) for end in ends)
                inside, outside = (inside, middle) if is_clear else (middle, outside)
            return outside

        first, last = edge(0), edge(1)
        return [at(first + (last - first) * n / _SAMPLES) for n in range(_SAMPLES + 1)]

    def _bent(self, source: int, target: int, bend: float) -> list[complex]:
        a, d = self.centres[source], self.centres[target]
        lift = (d - a) * -1j * bend * (min(1.6, 130 / abs(d - a)) if abs(bend) < 0.2 else 1)
        return self._clipped(
            (a, a + (d - a) / 4 + lift, d - (d - a) / 4 + lift, d), {source, target}
        )

    def _directions(self, place: int) -> Iterator[tuple[float, complex, complex]]:
        """Eight ways out of a place: how much each is disliked, its direction, and its foot."""
        centre, half = self.centres[place], self.halves[place]
        outwards = centre - sum(self.centres) / len(self.centres)
        for eighth in range(8):
            way = -1j * cmath.rect(1, eighth * math.pi / 4)
            foot = centre + complex(way.real * (half.real - 17), way.imag * (half.imag - 17))
            facing = (outwards.conjugate() * way).real / (abs(outwards) + 1)
            spot = foot + way * 54
            is_crowded = any(abs(p - spot) < 22 for curve in self.curves for p in curve)
            yield (
                0.03 * (1 - facing) + 0.02 * (eighth % 2) + 0.01 * (eighth > 0) + is_crowded,
                way,
                foot,
            )

    def _loops(self, place: int) -> Iterator[tuple[float, list[complex]]]:
        for dislike, way, foot in sorted(self._directions(place), key=lambda each: each[0]):
            controls = (foot, foot + way * (54 - 36j), foot + way * (54 + 36j), foot)
            yield dislike, self._clipped(controls, {place})

    def _choose(self, courses: Iterator[tuple[float, list[complex]]], ends: set[int]) -> None:
        """The `courses` come best first, so one that runs into nothing ends the search."""

        def flaws(curve: list[complex]) -> float:
            others = (n for n in range(len(self.centres)) if n not in ends)
            hits = sum(
                any(_is_within(p, self.centres[n], self.halves[n], 6) for p in curve)
                for n in others
            )
            close = sum(
                abs(p - q) < 9 for other in self.curves for p in curve[::6] for q in other[::3]
            )
            crossings = sum(_crosses(curve, other) for other in self.curves)
            return hits * _COLLISION + crossings * _CROSSING + close * 0.05

        best: tuple[float, list[complex]] = math.inf, []
        for dislike, curve in courses:
            if (score := dislike + flaws(curve)) < best[0]:
                best = score, curve
            if score == dislike:
                break
        self.flaws += best[0]
        self.curves.append(best[1])

    def _label(self, text: str, curve: list[complex]) -> None:
        half = complex(measure(text, SMALL) * 0.46, SMALL * 0.55)
        boxes = [*zip(self.centres, self.halves, strict=True), *(each[:2] for each in self.labels)]
        middle = curve[_SAMPLES // 2]
        bulge = middle - (curve[0] + curve[-1]) / 2
        spots: list[tuple[float, int, complex]] = []
        for shift in (0, -3, 3, -6, 6, -8):
            at = _SAMPLES // 2 + shift
            heading = curve[at + 1] - curve[at - 1]
            for normal in (heading / abs(heading) * 1j, heading / abs(heading) * -1j):
                reach = abs(normal.real) * half.real + abs(normal.imag) * half.imag + 3.5
                spot = curve[at] + normal * reach
                hits: float = sum(
                    _is_within(spot, centre, size + half, 1) for centre, size in boxes
                )
                hits += any(_is_within(p, spot, half, 0) for p in curve)
                for other in (other for other in self.curves if other is not curve):
                    hits += any(_is_within(p, spot, half, 2) for p in other)
                    hits += 0.05 * any(_is_within(p, spot, half, 7) for p in other)
                is_inward = (normal.conjugate() * (bulge if abs(bulge) > 2 else -1j)).real < 0
                spots.append(
                    (hits * _COLLISION + abs(shift) * 0.02 + is_inward * 0.15, len(spots), spot)
                )
            if min(spots)[0] < 0.1:
                break
        if text:
            self.flaws += min(spots)[0] / 2
            self.labels.append((min(spots)[2], half, text))

    def render(self, lines: list[list[str]]) -> Drawing | None:
        canvas = Canvas()
        for curve in self.curves:
            tip, back = (
                curve[-1],
                next(p for p in reversed(curve) if abs(p - curve[-1]) > 5) - curve[-1],
            )
            head = [tip, *(tip + back / abs(back) * wing for wing in (7.5 + 3.2j, 7.5 - 3.2j))]
            canvas.path(polyline([(p.real, p.imag) for p in curve]), MUTED, 1.2)
            canvas.path(polyline([(p.real, p.imag) for p in head]) + "z", MUTED, 0.6, MUTED)
            for point in curve:
                canvas.cover(point.real, point.imag, point.real, point.imag)
        for place, centre, half, text in zip(
            self.diagram.places, self.centres, self.halves, lines, strict=True
        ):
            fill, stroke = (TINT, ACCENT) if place.marked else (PAPER, INK)
            for inset in () if place.label == ELLIPSIS else (0, 3) if place.final else (0,):
                corner, size = centre - half + inset * (1 + 1j), 2 * (half - inset * (1 + 1j))
                radius = round(min(size.real, size.imag) / 2, 1)
                canvas.rect(
                    corner.real, corner.imag, size.real, size.imag, fill, stroke, 1.1, radius
                )
            canvas.lines(centre.real, centre.imag, text, bold=place.marked)
        for spot, _, label in self.labels:
            canvas.text(spot.real, spot.imag, label, size=SMALL, colour=ACCENT)
        return canvas.finish()
