"""Where each decision is taken, for one or two features that are normal within each class."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise, product

from bayesspec.figures.drawing.canvas import Canvas, Point, polyline, rectangle
from bayesspec.figures.drawing.palette import INK, SERIES
from bayesspec.figures.drawing.text import SMALL, measure, one_line

_CELL = 5
_HALVINGS = 8
SHADE = ' fill-opacity="0.12"'
# The decision at a point of the canvas.
Choice = Callable[[Point], int]


@dataclass(frozen=True)
class NormalClass:
    prior: float
    means: tuple[float, ...]
    deviations: tuple[float, ...]

    def log_score(self, values: Sequence[float]) -> float:
        terms = zip(values, self.means, self.deviations, strict=True)
        logs = (min(abs(x - mean) / sd, 1e150) ** 2 / 2 + math.log(sd) for x, mean, sd in terms)
        return math.log(self.prior) - math.fsum(logs)


@dataclass(frozen=True)
class DecisionRule:
    """Each of the `names` has a row of `losses`; with none, the likeliest class is chosen."""

    names: tuple[str, ...]
    classes: tuple[NormalClass, ...]
    losses: tuple[tuple[float, ...], ...] = ()

    def colour(self, region: int) -> str:
        """An action takes a colour after the classes', so as not to be taken for one of them."""
        return SERIES[(region + len(self.classes) * bool(self.losses)) % len(SERIES)].colour

    def choice(self, values: Sequence[float]) -> int:
        logs = [each.log_score(values) for each in self.classes]
        if not self.losses:
            return logs.index(max(logs))
        scores = [math.exp(log - max(logs)) for log in logs]
        risks = [math.fsum(map(float.__mul__, scores, row)) for row in self.losses]
        return risks.index(min(risks))


def boundary(choice: Choice, start: Point, end: Point, halvings: int = _HALVINGS) -> Point:
    """Where the decision changes, between two points at which it differs."""
    first = choice(start)
    for _ in range(halvings):
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        start, end = (middle, end) if choice(middle) == first else (start, middle)
    return start


def draw_regions(
    canvas: Canvas, rule: DecisionRule, choose: Choice, width: int, height: int
) -> Choice:
    """Shade each region and draw the boundaries, by marching squares. Gives `choose`, cached."""
    choice = cache(choose)
    shapes: dict[int, list[str]] = {}
    lines: list[str] = []
    for y in range(0, height, _CELL):
        cells = [_corners(x, y) for x in range(0, width, _CELL)]
        for choices, run in groupby(cells, lambda corners: {*map(choice, corners)}):
            alike = list(run)
            if len(choices) == 1:
                strip = rectangle(*alike[0][0], _CELL * len(alike), _CELL)
                shapes.setdefault(choices.pop(), []).append(strip)
                continue
            for corners in alike:
                for region, outline, edge in _pieces(corners, choice):
                    shapes.setdefault(region, []).append(f"{polyline(outline)}z")
                    lines.append(polyline(edge))
    for region, outlines in sorted(shapes.items()):
        canvas.path("".join(outlines), "none", fill=rule.colour(region), extra=SHADE)
    canvas.path("".join(dict.fromkeys(lines)), INK, 1.1, extra=' stroke-linecap="round"')
    return choice


def _corners(x: float, y: float) -> list[Point]:
    return [(x, y), (x + _CELL, y), (x + _CELL, y + _CELL), (x, y + _CELL)]


def _pieces(corners: list[Point], choice: Choice) -> Iterator[tuple[int, list[Point], list[Point]]]:
    """Each part of a cell that a boundary crosses: its region, its outline, and its boundary."""
    sides = list(pairwise([*corners, corners[0]]))
    crossings = {
        n: boundary(choice, min(s), max(s))
        for n, s in enumerate(sides)
        if len({*map(choice, s)}) > 1
    }
    centre = [(corners[0][0] + _CELL / 2, corners[0][1] + _CELL / 2)] * (len(crossings) > 2)
    for first, last in pairwise([*crossings, min(crossings) + 4]):
        own = [corners[n % 4] for n in range(first + 1, last + 1)]
        start, end = crossings[first], crossings[last % 4]
        yield (
            choice(own[0]),
            [start, *own, end, *centre],
            [min(start, end), *centre, max(start, end)],
        )


def name_regions(
    canvas: Canvas, rule: DecisionRule, choice: Choice, size: tuple[int, int], marks: list[Point]
) -> set[int]:
    """Write each name in its region, as far from the marks as it fits. Gives those left unnamed."""
    places = list(product(range(0, size[0] + 1, 2 * _CELL), range(10, size[1] - 9, 2 * _CELL)))
    unnamed = set()
    for region in sorted({*map(choice, places)}):
        text = one_line(rule.names[region], 130, SMALL, True)
        half = _CELL * math.ceil(measure(text, SMALL, True) / 2 / _CELL + 1)
        free = [
            (x, y)
            for x, y in places
            if half <= x <= size[0] - half
            and all(
                choice((x + dx, y + dy)) == region for dx in (-half, 0, half) for dy in (-10, 10)
            )
        ]
        if not free:
            unnamed.add(region)
            continue
        middle = [math.fsum(each) / len(free) for each in zip(*free, strict=True)]
        free.sort(key=lambda place: math.dist(place, middle))
        x, y = min(
            free, key=lambda p: sum(abs(p[0] - a) < half and abs(p[1] - b) < 14 for a, b in marks)
        )
        canvas.text(x, y, text, size=SMALL, colour=rule.colour(region), bold=True)
    return unnamed
