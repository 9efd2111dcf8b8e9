"""A grid of outcomes, or a contingency table."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Cell:
    """The event is `shaded` and the condition `outlined`."""

    text: str = ""
    shaded: bool = False
    outlined: bool = False
    impossible: bool = False


@dataclass(frozen=True)
class Grid:
    """`cells[row][column]`. `event` and `condition` name the shading and outline, in a legend."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[Cell, ...], ...]
    row_title: str = ""
    column_title: str = ""
    event: str = ""
    condition: str = ""


def draw(grid: Grid) -> Drawing | None:
    return None
