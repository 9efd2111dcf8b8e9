"""Rows of text under a header: what every source of data comes to, read a batch at a time."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple, Protocol

from bayesspec.core.errors import KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.values import Exact

Cells = tuple[str, ...]
_BATCH_CELLS = 200_000
_INVISIBLE = "\u200b\ufeff"


class SourceRow(NamedTuple):
    """`place` is a line of a file, or a position among the rows in a spec."""

    place: int
    cells: Sequence[str]


class Moments(NamedTuple):
    """How many numbers, their sum, and the sum of their squares."""

    size: Exact = 0
    total: Exact = 0
    squares: Exact = 0

    @staticmethod
    def scaled(size: Exact, total: Exact, squares: Exact, scale: int) -> "Moments":
        """Make moments from the sums of numbers that were each multiplied by `scale`."""
        return Moments(size, Fraction(total, scale), Fraction(squares, scale**2))

    def plus(self, other: "Moments", times: Exact = 1) -> "Moments":
        return Moments(*(a + b * times for a, b in zip(self, other, strict=True)))


class Numerals(Protocol):
    """A batch's column of plain numerals, which can be added up without reading each cell."""

    def has_gaps(self) -> bool: ...

    def moments(self, by: Sequence[int]) -> Iterator[tuple[Cells, Moments]]: ...

    def coarsened(self, cuts: Sequence[Exact]) -> "Batch": ...

    def by_row(self) -> tuple[Any, Any, int]:
        """Arrays of which rows have a number, and of each as a multiple of 1/scale; the scale."""


class Batch(Protocol):
    """Some rows. It groups cells by their spelling, and knows nothing of what they mean."""

    @property
    def size(self) -> int: ...

    def tally(self, columns: Sequence[int]) -> Iterable[tuple[Cells, int]]:
        """Each combination of cells, with the number of rows that have it."""

    def coded(self, column: int) -> tuple[Sequence[str], Any]:
        """A column's distinct cells, and for each row the position of its cell among them."""

    def row(self, index: int) -> Sequence[str]: ...

    def numerals(self, column: int, mark: str) -> Numerals | None:
        """The column as numbers, if its cells are known at a glance to be numerals or empty."""


class RowBatch(NamedTuple):
    rows: list[Sequence[str]]

    @property
    def size(self) -> int:
        return len(self.rows)

    def tally(self, columns: Sequence[int]) -> Iterable[tuple[Cells, int]]:
        if not columns:
            return [((), len(self.rows))]
        picked = ([row[column] for row in self.rows] for column in columns)
        return Counter(zip(*picked, strict=True)).items()

    def coded(self, column: int) -> tuple[Sequence[str], list[int]]:
        cells: dict[str, int] = {}
        codes = [cells.setdefault(row[column], len(cells)) for row in self.rows]
        return list(cells), codes

    def row(self, index: int) -> Sequence[str]:
        return self.rows[index]

    def numerals(self, column: int, mark: str) -> None:
        return None


class IrregularFile(Exception):
    """Arrow might split this file wrongly, so all of it must be read row by row."""


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().strip(_INVISIBLE).strip())


def is_blank(cells: Iterable[str]) -> bool:
    return not tidy("".join(cells))


class RowSource:
    """A subclass gives `header`, `rows` and `fault`."""

    header: list[str]
    # A file's column names match in any letter case, and its numbers may have commas.
    is_file = False
    # Whether its separator leaves the comma free to be a decimal mark.
    frees_comma = False
    # Whether its author typed it, and so has seen every row; and with parameters, which vary.
    is_typed = has_params = False
    # Whether Arrow splits it into cells.
    by_arrow = False
    # The column of a cross-table's counts, which has no name.
    weight: int | None = None

    def rows(self) -> Iterator[SourceRow]:
        """The rows of data. Each is as long as the header, and none is blank."""
        raise NotImplementedError

    def fault(self, message: Message, place: int | None, column: int) -> SpecError:
        """An error at a cell; with no `place`, at a column's name."""
        raise NotImplementedError

    def check_cells(self, used: Sequence[int]) -> None:
        """Refuse cells in these columns whose text does not show that they are broken."""

    def batches(self) -> Iterator[Batch]:
        rows, size = self.rows(), _BATCH_CELLS // len(self.header) + 1
        while (batch := RowBatch([row.cells for row in islice(rows, size)])).rows:
            yield batch

    def fault_at(self, cell: str, column: int, message: Message) -> SpecError:
        """An error at the first row with this cell. Counting keeps no places, so it reads again."""
        places = (row.place for row in self.rows() if row.cells[column] == cell)
        return self.fault(message, next(places, None), column)

    def where(self, place: int | None, column: int) -> Message:
        name = self.header[column] if column < len(self.header) else ""
        named = (
            Message("data.named-column", name=shortened(name))
            if name
            else Message("data.column", column=column + 1)
        )
        return named if place is None else Message("data.cell", place=place, named=named)


def bad_data(message: Message, key: KeyPath = ("data",)) -> SpecError:
    return error("bad-data", message, key)


def shortened(cell: str) -> str:
    text = " ".join(cell[:200].split())
    return text if len(text) <= 40 else f"{text[:39]}…"
