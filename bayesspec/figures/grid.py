"""A grid of outcomes, or a contingency table."""

from dataclasses import dataclass

from bayesspec.document.nodes import Drawing
from bayesspec.figures.drawing.canvas import Canvas, rectangle
from bayesspec.figures.drawing.legend import Swatch, add_legend
from bayesspec.figures.drawing.palette import ACCENT, INK, LINE, MUTED, PAPER, TINT, WARM, WASH
from bayesspec.figures.drawing.text import LEADING, SMALL, one_line, widest, wrap

_MAX_SIDE = 32
_ROOM = 520  # for the cells and the row labels
_TALLEST = 600
_SMALLEST = 15
_DOT = "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"


@dataclass(frozen=True)
class GridCell:
    """The event is `shaded` and the condition `outlined`."""

    text: str = ""
    shaded: bool = False
    outlined: bool = False
    impossible: bool = False


@dataclass(frozen=True)
class CellGrid:
    """`cells[row][column]`. `event` and `condition` name the shading and outline, in a legend."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[GridCell, ...], ...]
    row_title: str = ""
    column_title: str = ""
    event: str = ""
    condition: str = ""


def draw(grid: CellGrid) -> Drawing | None:
    """Cell texts are left out if they do not fit, provided that shading or an outline remains."""
    down, across = len(grid.rows), len(grid.columns)
    if not (0 < down <= _MAX_SIDE and 0 < across <= _MAX_SIDE):
        return None
    if [len(row) for row in grid.cells] != [across] * down:
        return None
    cells = {(i, j): cell for i, row in enumerate(grid.cells) for j, cell in enumerate(row)}
    label_width = 110 if across <= 24 else 40
    rows = [wrap(row, label_width, 2 if down <= 16 else 1, SMALL) for row in grid.rows]
    margin = widest((line for lines in rows for line in lines), SMALL)
    most = (_ROOM - margin) / across
    needed = widest((cell.text for cell in cells.values()), SMALL) + 6
    if needed > most and not any(cell.shaded or cell.outlined for cell in cells.values()):
        return None
    side = max(_SMALLEST, min(42, 380 / max(down, across)))
    heading = min(widest(grid.columns, SMALL), 110) + 8
    width = max(side, needed if needed <= most else 0)
    if heading <= most or most >= 64:
        width = max(width, min(heading, most))
    height = min(max(side, max(map(len, rows)) * SMALL * LEADING + 4), _TALLEST / down)
    canvas = Canvas()
    _draw_cells(canvas, grid, cells, width, height)
    if needed <= most:
        for (i, j), cell in cells.items():
            if not cell.impossible:
                canvas.text((j + 0.5) * width, (i + 0.5) * height, cell.text, size=SMALL)
    for i, lines in enumerate(rows):
        canvas.lines(-8, (i + 0.5) * height, lines, "end", SMALL, MUTED)
    _write_columns(canvas, grid.columns, width)
    _write_titles(canvas, grid, across * width, down * height)
    keys = [
        (Swatch(stroke=LINE), grid.event if any(c.shaded for c in cells.values()) else ""),
        (
            Swatch(PAPER, WARM, 2.4),
            grid.condition if any(c.outlined for c in cells.values()) else "",
        ),
    ]
    add_legend(canvas, keys, across * width / 2)
    return canvas.finish()


def _draw_cells(
    canvas: Canvas,
    grid: CellGrid,
    cells: dict[tuple[int, int], GridCell],
    width: float,
    height: float,
) -> None:
    right, bottom = len(grid.columns) * width, len(grid.rows) * height
    shaded, impossible, crosses = "", "", ""
    for (i, j), cell in cells.items():
        x, y = j * width, i * height
        if cell.impossible:
            impossible += rectangle(x, y, width, height)
            crosses += f"M{x + width / 2 - 4:.1f} {y + height / 2 - 4:.1f}l8 8m0-8l-8 8"
        elif cell.shaded:
            shaded += rectangle(x, y, width, height)
    canvas.path(shaded, "none", fill=TINT)
    canvas.path(impossible, "none", fill=WASH)
    canvas.path(crosses)
    rules = [f"M0 {i * height:.1f}H{right:.1f}" for i in range(1, len(grid.rows))]
    rules += [f"M{j * width:.1f} 0V{bottom:.1f}" for j in range(1, len(grid.columns))]
    canvas.path("".join(rules), LINE, 0.5)
    canvas.rect(0, 0, right, bottom, stroke=LINE)
    if not any(cell.text for cell in cells.values()):
        _dot_the_event(canvas, cells, width, height)
    outlined = [place for place, cell in cells.items() if cell.outlined and not cell.impossible]
    canvas.path(_boundary(outlined, width, height), WARM, 2.6, extra=' stroke-linecap="round"')


def _dot_the_event(
    canvas: Canvas, cells: dict[tuple[int, int], GridCell], width: float, height: float
) -> None:
    """Dots survive a photocopier that loses the tint."""
    dots = (
        f"M{(j + 0.5) * width:.1f} {(i + 0.5) * height:.1f}{_DOT}"
        for (i, j), cell in cells.items()
        if cell.shaded and not cell.impossible
    )
    canvas.path("".join(dots), "none", fill=ACCENT)


def _boundary(places: list[tuple[int, int]], width: float, height: float) -> str:
    """The sides that part the given cells from the rest."""
    within, sides = set(places), []
    for i, j in places:
        for step, far in ((-1, 0), (1, 1)):
            if (i + step, j) not in within:
                sides.append(f"M{j * width:.1f} {(i + far) * height:.1f}h{width:.1f}")
            if (i, j + step) not in within:
                sides.append(f"M{(j + far) * width:.1f} {i * height:.1f}v{height:.1f}")
    return "".join(sides)


def _write_columns(canvas: Canvas, columns: tuple[str, ...], width: float) -> None:
    upright = width >= 64 or widest(columns, SMALL) <= width - 1
    for j, label in enumerate(columns):
        x = (j + 0.5) * width
        if upright:
            lines = wrap(label, width - (6 if width >= 64 else 1), 3, SMALL)
            canvas.lines(x, -5 - len(lines) * SMALL * LEADING / 2, lines, size=SMALL, colour=MUTED)
        else:
            short = one_line(label, 110, SMALL)
            canvas.text(x, -7, short, "start", SMALL, MUTED, upright=False)


def _write_titles(canvas: Canvas, grid: CellGrid, width: float, height: float) -> None:
    left, top, _, _ = canvas.bounds()
    above = one_line(grid.column_title, max(width, 160))
    beside = one_line(grid.row_title, max(height, 120))
    canvas.text(width / 2, min(top, -20) - 13, above, colour=INK)
    canvas.text(left - 15, max(height / 2, widest([beside]) / 2 - 20), beside, upright=False)
