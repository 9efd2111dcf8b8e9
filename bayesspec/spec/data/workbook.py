"""Excel workbooks."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from bayesspec import limits
from bayesspec.errors import error, listing, nearest
from bayesspec.spec.data.layout import FileSheet, filled, has_names, top_of
from bayesspec.spec.data.sheet import Row, bad_data
from bayesspec.spec.schema import Data


def open_workbook(path: Path, data: Data, named: Sequence[str]) -> "Worksheet":
    for key in ("encoding", "separator"):
        if getattr(data, key) is not None:
            raise error("schema", f"an Excel file needs no `{key}`; remove it", ("data", key))
    values, formulas = _loaded(path)
    mark = data.decimal or "."
    sheets = {s.title: Worksheet(path, s, formulas[s.title], mark) for s in values.worksheets}
    chosen = _only_table(sheets, named) if data.sheet is None else _named(sheets, data.sheet)
    chosen.lay_out(data.header, named)
    return chosen


def _loaded(path: Path) -> list[Any]:
    """The cells' values, and their formulas: a formula that was never calculated has no value."""
    try:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= limits.WORKBOOK_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return [openpyxl.load_workbook(path, data_only=only) for only in (True, False)]
    except OSError as failure:
        message = (
            f"cannot read `{path.name}`: {failure.strerror or failure}; close it if it is open"
        )
        raise error("bad-data", message) from None
    except Exception:  # A damaged file can fail in any part of the reader, in any way.
        message = f"`{path.name}` is no readable workbook; save it again, with no password"
        raise error("bad-data", message) from None
    what = f"`{path.name}` unpacks to too many bytes"
    raise limits.too_large(what, limits.WORKBOOK_BYTES, "save the table as a CSV file")


def _named(sheets: dict[str, "Worksheet"], sheet: str | int) -> "Worksheet":
    """By its name in any letter case, or else by its number, from 1."""
    by_name = {title.strip().casefold(): found for title, found in sheets.items()}
    if found := by_name.get(str(sheet).strip().casefold()):
        return found
    if isinstance(sheet, int) and 1 <= sheet <= len(sheets):
        return list(sheets.values())[sheet - 1]
    message = f"the workbook has no worksheet `{sheet}`; {nearest(str(sheet), sheets)}"
    raise bad_data(message, ("data", "sheet"))


def _only_table(sheets: dict[str, "Worksheet"], named: Sequence[str]) -> "Worksheet":
    """Worksheets that are hidden, empty, mere notes or about something else do not compete."""
    tops = {title: top_of(sheet.records()) for title, sheet in sheets.items()}
    tests: list[Callable[[str], object]] = [
        lambda title: tops[title],
        lambda title: sheets[title].is_visible,
        lambda title: any(has_names(row, named) for row in tops[title]),
        lambda title: sum(len(filled(row)) > 1 for row in tops[title]) > 1,
    ]
    titles = list(sheets)
    for test in tests:
        titles = [title for title in titles if test(title)] or titles
    if len(titles) != 1 and (not titles or tops[titles[0]]):
        message = (
            f"the workbook has the worksheets {listing(titles)}; pick one with `sheet` in [data]"
        )
        raise error("bad-data", message)
    return sheets[titles[0]]


class Worksheet(FileSheet):
    def __init__(self, path: Path, values: Any, formulas: Any, mark: str) -> None:
        self.path, self.within = path, f"worksheet `{values.title}`, "
        self.is_visible = values.sheet_state == "visible"
        self._rows: dict[int, dict[int, str]] = {}
        self._broken: dict[tuple[int, int], str] = {}
        # The public iterators would make a cell for every place up to the last one formatted.
        for place, cell in sorted(values._cells.items()):
            if cell.data_type == "e":
                self._broken[place] = f"the error `{cell.value}`; correct it"
            elif cell.value is None and cell.data_type == "n":
                with suppress(KeyError):
                    if formulas._cells[place].data_type == "f":
                        self._broken[place] = "a formula with no value; open the file and save it"
            if cell.value is not None or place in self._broken:
                self._rows.setdefault(place[0], {})[place[1] - 1] = _text(cell.value, mark)
        for merged in values.merged_cells.ranges:
            self._fill_down(merged)

    def _fill_down(self, merged: Any) -> None:
        """A cell merged over several rows is the value of each."""
        column = merged.min_col - 1
        if merged.min_col == merged.max_col and (
            text := self._rows.get(merged.min_row, {}).get(column)
        ):
            for row in range(merged.min_row + 1, merged.max_row + 1):
                if row in self._rows:
                    self._rows[row][column] = text

    def records(self) -> Iterator[Row]:
        width = max((max(cells) + 1 for cells in self._rows.values()), default=0)
        for place, cells in self._rows.items():
            yield Row(place, [cells.get(column, "") for column in range(width)])

    def check_cells(self, used: Sequence[int]) -> None:
        columns = {self.kept[column]: column for column in used}
        for (row, column), what in self._broken.items():
            if row > self.names.place and column - 1 in columns:
                raise self.fault(f"this cell holds {what}", row, columns[column - 1])


def _text(value: Any, mark: str) -> str:
    """A number has the fifteen digits that Excel keeps, and the mark of those stored as text."""
    if isinstance(value, float):
        return f"{value:.15g}".replace(".", mark)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "=" if value is None else str(value)
