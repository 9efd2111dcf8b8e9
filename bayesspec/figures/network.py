"""A Bayesian network, in layers."""

from dataclasses import dataclass
from graphlib import CycleError
from itertools import pairwise
from math import fsum
from typing import NamedTuple

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import MAX_HEIGHT, MAX_WIDTH, PHONE_WIDTH, Canvas
from bayesspec.figures.drawing.layers import Layers
from bayesspec.figures.drawing.legend import Key, Stroke, Swatch, add_legend
from bayesspec.figures.drawing.palette import ACCENT, INK, LINE, MUTED, PAPER, TINT, WARM
from bayesspec.figures.drawing.text import LEADING, SIZE, SMALL, widest, wrap

_MAX_NODES = 30
_MAX_EDGES = 70
_ARROW = 7
_PLAIN = Swatch(PAPER, LINE, 1.2, 6)
_OBSERVED = Swatch(TINT, ACCENT, 1.2, 6)
_ASKED = Swatch(PAPER, WARM, 2.8, 6)
_EDGE, _OPEN, _BLOCKED = Stroke(MUTED, 1.2), Stroke(WARM, 3.2), Stroke(INK, 2, "4 4")


@dataclass(frozen=True)
class Node:
    """`parents` are indices into the network's nodes; `note` is a second line (the state seen)."""

    label: str
    parents: tuple[int, ...] = ()
    asked: bool = False
    observed: bool = False
    note: str = ""


@dataclass(frozen=True)
class NetworkDiagram:
    """`asked` and `observed` name the two kinds of marked node, in a legend.

    So do `open` and `blocked` the two kinds of marked path, each a run of indices of nodes.
    """

    nodes: tuple[Node, ...]
    asked: str = ""
    observed: str = ""
    open_paths: tuple[tuple[int, ...], ...] = ()
    blocked_paths: tuple[tuple[int, ...], ...] = ()
    open: str = ""
    blocked: str = ""


class _Box(NamedTuple):
    label: list[str]
    note: list[str]
    width: float
    height: float


def draw(network: NetworkDiagram) -> Drawing | None:
    """Top to bottom where that fits, else left to right, else with fewer nodes to a layer."""
    parents = [sorted(set(node.parents)) for node in network.nodes]
    count = len(parents)
    if not 0 < count <= _MAX_NODES or sum(map(len, parents)) > _MAX_EDGES:
        return None
    if not all(0 <= parent < count for own in parents for parent in own):
        return None
    best = None
    for capacity in (count, 5, 3):
        try:
            layers = Layers(parents, capacity)
        except CycleError:
            return None
        layers.untangle()
        for label_width, most_lines in ((120, 2), (84, 3), (96, 1)):
            boxes = [_box(node, label_width, most_lines) for node in network.nodes]
            for downwards, pull in ((True, 30), (True, 0), (False, 30), (False, 0)):
                drawing = _NetworkLayout(layers, boxes, downwards, pull).render(network)
                if drawing and drawing.width <= PHONE_WIDTH:
                    return drawing
                best = best or drawing
            if best and most_lines == 3:  # a wide figure is better than mangled labels
                return best
    return best


def _box(node: Node, width: float, most_lines: int) -> _Box:
    label, note = wrap(node.label, width, most_lines), wrap(node.note, width, 1, SMALL)
    height = (max(len(label), 1) * SIZE + len(note) * SMALL) * LEADING + (
        8 if most_lines == 1 else 14
    )
    return _Box(label, note, max(widest(label), widest(note, SMALL), 22) + 18, height)


class _NetworkLayout:
    """Positions are `along` a layer and `across` the layers.

    Edges bend only in the gaps between layers, so none can pass through a node.
    """

    def __init__(self, layers: Layers, boxes: list[_Box], downwards: bool, pull: int) -> None:
        self.layers, self.boxes, self.downwards = layers, boxes, downwards
        waypoints = [0.0] * (len(layers.depths) - len(boxes))
        widths = [box.width for box in boxes] + waypoints
        heights = [box.height for box in boxes] + waypoints
        self.lengths, self.depths = (widths, heights) if downwards else (heights, widths)
        space = 16 if downwards else 8
        self.along = layers.places([size + (space if size else 10) for size in self.lengths], pull)
        self.bands = self._bands()

    def _bands(self) -> list[tuple[float, float]]:
        """Where each layer starts and ends. Gaps widen for edges that travel far sideways."""
        rows = self.layers.rows
        thickness = [max(self.depths[v] for v in row) for row in rows]
        gaps = [32.0] * len(rows)
        for route in self.layers.routes:
            for upper, lower in pairwise(route):
                row, reach = self.layers.depths[upper], abs(self.along[upper] - self.along[lower])
                gaps[row] = max(gaps[row], min(32 + reach / 4, 130))
        room = (MAX_HEIGHT - 70 if self.downwards else MAX_WIDTH - 20) - fsum(thickness)
        squeeze = min(1, room / (fsum(gaps[:-1]) or 1))
        bands, start = [], 0.0
        for size, gap in zip(thickness, gaps, strict=True):
            bands.append((start, start + size))
            start += size + max(gap * squeeze, gap / 3)
        return bands

    def _across(self, vertex: int) -> float:
        return sum(self.bands[self.layers.depths[vertex]]) / 2

    def _at(self, along: float, across: float) -> str:
        return f"{along:z.1f} {across:z.1f}" if self.downwards else f"{across:z.1f} {along:z.1f}"

    def _port(self, route: list[int]) -> float:
        """Where an edge meets its child: side by side with the others, in the order they come."""
        child = route[-1]
        sources = sorted(self.along[r[-2]] for r in self.layers.routes if r[-1] == child)
        pitch = min(14, (self.lengths[child] - 10) / len(sources))
        offset = sources.index(self.along[route[-2]]) - (len(sources) - 1) / 2
        return self.along[child] + offset * pitch

    def _draw_edge(self, canvas: Canvas, route: list[int], pen: Stroke) -> None:
        at, parent, child = self._at, route[0], route[-1]
        stops = [*(self.along[v] for v in route[:-1]), self._port(route)]
        outline = "M" + at(stops[0], self._across(parent) + self.depths[parent] / 2)
        for row, (source, target) in enumerate(pairwise(stops), self.layers.depths[parent]):
            start, end = self.bands[row][1], self.bands[row + 1][0] - _ARROW
            bend = (start + end) / 2
            outline += (
                f"L{at(source, start)}C{at(source, bend)} {at(target, bend)} {at(target, end)}"
            )
            x, y = (target, end) if self.downwards else (end, target)
            canvas.cover(x, y, x, y)
        tip, port = self._across(child) - self.depths[child] / 2 - 1, stops[-1]
        base = tip - _ARROW + 1
        canvas.path(f"{outline}L{at(port, base)}", pen.colour, pen.weight, dash=pen.dash)
        head = f"M{at(port, tip)}L{at(port - 3.2, base)}L{at(port + 3.2, base)}z"
        canvas.path(head, pen.colour, pen.weight / 2, pen.colour)

    def render(self, network: NetworkDiagram) -> Drawing | None:
        canvas = Canvas()
        marked = ((network.blocked_paths, _BLOCKED), (network.open_paths, _OPEN))
        pens = {frozenset(e): pen for paths, pen in marked for p in paths for e in pairwise(p)}
        for route in self.layers.routes:
            self._draw_edge(canvas, route, pens.get(frozenset([route[0], route[-1]]), _EDGE))
        for index, (node, box) in enumerate(zip(network.nodes, self.boxes, strict=True)):
            along, across = self.along[index], self._across(index)
            _draw_node(canvas, node, box, *((along, across) if self.downwards else (across, along)))
        keys: list[tuple[Key, str]] = [
            (_ASKED, network.asked if any(node.asked for node in network.nodes) else ""),
            (_OBSERVED, network.observed if any(node.observed for node in network.nodes) else ""),
            (_OPEN, network.open if network.open_paths else ""),
            (_BLOCKED, network.blocked if _BLOCKED in pens.values() else ""),
        ]
        left, _, right, _ = canvas.bounds()
        add_legend(canvas, keys, (left + right) / 2)
        return canvas.finish()


def _draw_node(canvas: Canvas, node: Node, box: _Box, x: float, y: float) -> None:
    fill = (_OBSERVED if node.observed else _PLAIN).fill
    _, stroke, weight, _ = _ASKED if node.asked else _OBSERVED if node.observed else _PLAIN
    canvas.rect(
        x - box.width / 2, y - box.height / 2, box.width, box.height, fill, stroke, weight, 12
    )
    canvas.lines(x, y - len(box.note) * SMALL * LEADING / 2, box.label)
    canvas.lines(x, y + len(box.label) * SIZE * LEADING / 2, box.note, size=SMALL, colour=ACCENT)
