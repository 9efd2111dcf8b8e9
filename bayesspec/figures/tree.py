"""A probability tree."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import PHONE_WIDTH, Canvas
from bayesspec.figures.drawing.palette import ACCENT, GLOW, INK, LINE, MUTED, RULE, WASH
from bayesspec.figures.drawing.text import ELLIPSIS, LEADING, SIZE, SMALL, widest, wrap

_MAX_LEAVES = 27
_MAX_DEPTH = 8
_ROW = 31
_PADDING = 7
# Roomiest first: the width and lines of a label, and the width over which branches fan out.
_FITS = ((130, 2, 38), (96, 3, 28), (130, 1, 24), (72, 3, 20), (72, 1, 16))


@dataclass(frozen=True)
class Branch:
    """`probability` goes on the edge, `result` after a leaf. Marking a leaf marks its path."""

    label: str
    probability: str = ""
    children: tuple["Branch", ...] = ()
    result: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Tree:
    """`headings` name the levels, from the root outwards."""

    branches: tuple[Branch, ...]
    headings: tuple[str, ...] = ()


class _TreeNode(NamedTuple):
    branch: Branch
    lines: list[str]
    children: list["_TreeNode"]
    on_path: bool
    height: float  # of the band that holds the node and all after it


class _Level(NamedTuple):
    """Where a level's edges start and straighten, and where its boxes start and end."""

    start: float
    straight: float
    left: float
    right: float


_FOLDED = Branch(ELLIPSIS)


def draw(tree: Tree) -> Drawing | None:
    branches = _simplified(tree.branches)
    if not branches:
        return None
    best = None
    for label_width, most_lines, fan in _FITS:
        nodes = [_node(branch, label_width, most_lines) for branch in branches]
        drawing = _render(nodes, tree.headings, fan)
        if drawing and drawing.width <= PHONE_WIDTH:
            return drawing
        best = best or drawing
        if best and label_width < 96:  # a wide figure is better than mangled labels
            break
    return best


def _simplified(branches: tuple[Branch, ...]) -> tuple[Branch, ...]:
    level = list(branches)
    for _ in range(_MAX_DEPTH):
        level = [child for branch in level for child in branch.children]
    if level:
        return ()
    if _leaves(branches) <= _MAX_LEAVES:
        return branches
    if any(map(_on_path, branches)):
        for merge in (False, True):
            folded = _fold(branches, merge)
            if _leaves(folded) <= _MAX_LEAVES:
                return folded
    return ()


def _leaves(branches: tuple[Branch, ...]) -> int:
    return sum(_leaves(branch.children) or 1 for branch in branches)


def _on_path(branch: Branch) -> bool:
    return branch.marked or any(map(_on_path, branch.children))


def _fold(branches: tuple[Branch, ...], merge: bool) -> tuple[Branch, ...]:
    """Hide what follows each unmarked branch; with `merge`, each run of such branches too."""
    kept: list[Branch] = []
    for branch in branches:
        if _on_path(branch):
            kept.append(replace(branch, children=_fold(branch.children, merge)))
        elif merge and kept and not _on_path(kept[-1]):
            kept[-1] = _FOLDED
        else:
            kept.append(replace(branch, children=(_FOLDED,)) if branch.children else branch)
    return tuple(kept)


def _node(branch: Branch, label_width: float, most_lines: int) -> _TreeNode:
    children = [_node(child, label_width, most_lines) for child in branch.children]
    lines = wrap(branch.label, label_width, most_lines)
    height = max(_ROW, _box_height(lines) + 7, sum([child.height for child in children]))
    on_path = branch.marked or any(child.on_path for child in children)
    return _TreeNode(branch, lines, children, on_path, height)


def _box_height(lines: list[str]) -> float:
    return max(len(lines), 1) * SIZE * LEADING + 6


def _levels(nodes: list[_TreeNode], fan: float) -> list[_Level]:
    levels, x = [], 0.0
    while nodes:
        run = widest([node.branch.probability for node in nodes], SMALL) + 8
        box = widest([line for node in nodes for line in node.lines]) + 2 * _PADDING
        levels.append(_Level(x, x + fan, x + fan + run, x + fan + run + box))
        x = levels[-1].right
        nodes = [child for node in nodes for child in node.children]
    return levels


def _render(nodes: list[_TreeNode], headings: tuple[str, ...], fan: float) -> Drawing | None:
    canvas = Canvas()
    levels = _levels(nodes, fan)
    root = _draw_fan(canvas, nodes, levels, 0, sum(node.height for node in nodes))
    canvas.rect(-3, root - 3, 6, 6, INK, radius=3)
    for heading, level in zip(headings, levels, strict=False):
        lines = wrap(heading, level.right - level.start - 10, 2, SMALL)
        if lines:
            y = -12 - len(lines) * SMALL * LEADING / 2
            canvas.lines((level.start + level.right + 8) / 2, y, lines, size=SMALL, colour=MUTED)
            canvas.line((level.start + 8, -8), (level.right, -8), stroke=RULE)
    return canvas.finish()


def _draw_fan(
    canvas: Canvas,
    nodes: list[_TreeNode],
    levels: list[_Level],
    top: float,
    height: float,
    own: float = 0,
) -> float:
    """Draw siblings within a band, and return the y of their parent, which is `own` tall."""
    level, ys = levels[0], []
    y = top + (height - sum([node.height for node in nodes])) / 2
    for node in nodes:
        ys.append(_draw_node(canvas, node, levels, y))
        y += node.height
    origin = min(max((ys[0] + ys[-1]) / 2, top + own / 2), top + height - own / 2)
    bend = f"{(level.start + level.straight) / 2:.1f}"
    start = f"M{level.start:.1f} {origin:.1f}C{bend} {origin:.1f} {bend}"
    plain, marked = "", ""
    for node, y in zip(nodes, ys, strict=True):
        edge = f"{start} {y:.1f} {level.straight:.1f} {y:.1f}H{level.left:.1f}"
        if node.on_path:
            marked += edge
        else:
            plain += edge
    canvas.path(plain, LINE, 1.1)
    canvas.path(marked, ACCENT, 2.4)
    return origin


def _draw_node(canvas: Canvas, node: _TreeNode, levels: list[_Level], top: float) -> float:
    level, branch, box = levels[0], node.branch, _box_height(node.lines)
    y = top + node.height / 2
    if node.children:
        y = _draw_fan(canvas, node.children, levels[1:], top, node.height, box + 7)
    colour = ACCENT if node.on_path else MUTED
    if branch is not _FOLDED:
        fill, stroke, weight = (GLOW, ACCENT, 1.5) if node.on_path else (WASH, RULE, 1)
        canvas.rect(level.left, y - box / 2, level.right - level.left, box, fill, stroke, weight, 5)
    canvas.lines((level.left + level.right) / 2, y, node.lines)
    x = (level.straight + level.left) / 2 - 1
    canvas.text(x, y - 9.5, branch.probability, size=SMALL, colour=colour)
    if branch.result and not node.children:
        end = levels[-1].right
        if level.right < end:
            canvas.line((level.right + 4, y), (end + 4, y), dash="1 4")
        canvas.text(end + 10, y, branch.result, "start", SMALL, colour, node.on_path)
    return y
