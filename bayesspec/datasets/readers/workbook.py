"""Excel workbooks."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from bayesspec.core import limits
from bayesspec.core.errors import error, listing, nearest
from bayesspec.datasets.readers.layout import FileSource, filled, has_names, top_of
from bayesspec.datasets.source import SourceRow, bad_data
from bayesspec.datasets.totals import REMEDY
from bayesspec.language import Message
from bayesspec.spec.schema import Data

# By row and column, each from 1: every cell that holds anything, with its formula or "".
Formulas = dict[tuple[int, int], str]
# A program that cannot calculate leaves that to the spreadsheet. openpyxl always reports this mark.
_UNCALCULATED = re.compile(rb"""fullCalcOnLoad=["'][1t]|calcOnSave=["'][0f]""")
# Such as =ROUND(AVERAGE(C2:C7),2). The group is the column.
_AGGREGATE = re.compile(r"=[\w.(]+\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)[\d,)]*")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_", re.IGNORECASE)


def open_workbook(path: Path, data: Data, named: Sequence[str]) -> "Worksheet":
    for key in ("encoding", "separator"):
        if getattr(data, key) is not None:
            raise error("schema", Message("data.not-for-excel", name=key), ("data", key))
    values, formulas, is_calculated = loaded(path)
    sheets = {
        sheet.title: Worksheet(path, sheet, formulas[sheet.title], is_calculated, data)
        for sheet in values.worksheets
    }
    chosen = _only_table(sheets, named) if data.sheet is None else _named(sheets, data.sheet)
    chosen.lay_out(data.header, named)
    return chosen


def loaded(path: Path) -> tuple[Any, dict[str, Formulas], bool]:
    """The values; each worksheet's formulas; and whether a spreadsheet has calculated those."""
    try:
        with ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) <= limits.WORKBOOK_BYTES:
                with closing(openpyxl.load_workbook(path, read_only=True)) as book:
                    formulas = {sheet.title: _formulas(sheet) for sheet in book.worksheets}
                parts = (archive.read(n) for n in archive.namelist() if n.endswith("workbook.xml"))
                is_calculated = not any(map(_UNCALCULATED.search, parts))
                return openpyxl.load_workbook(path, data_only=True), formulas, is_calculated
    except OSError as failure:
        message = Message("data.cannot-read", name=path.name, strerror=failure.strerror or failure)
        raise error("bad-data", message) from None
    except Exception:  # A damaged file can fail in any part of the reader, in any way.
        raise error("bad-data", Message("data.bad-workbook", name=path.name)) from None
    raise limits.too_large(Message("data.workbook-size", name=path.name), limits.WORKBOOK_BYTES)


def _formulas(sheet: Any) -> Formulas:
    # Within its stated size, a sheet has a cell for every place up to the last one formatted.
    sheet.reset_dimensions()
    return {
        (cell.row, cell.column): str(cell.value) if cell.data_type == "f" else ""
        for row in sheet.rows
        for cell in row
        if cell.value is not None
    }


def _named(sheets: dict[str, "Worksheet"], sheet: str | int) -> "Worksheet":
    """Find a worksheet by its name in any letter case, or else by its number, from 1."""
    by_name = {title.strip().casefold(): found for title, found in sheets.items()}
    if found := by_name.get(str(sheet).strip().casefold()):
        return found
    if isinstance(sheet, int) and 1 <= sheet <= len(sheets):
        return list(sheets.values())[sheet - 1]
    message = Message("data.no-worksheet", sheet=sheet, remedy=nearest(str(sheet), sheets))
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
        raise error("bad-data", Message("data.which-worksheet", titles=listing(titles)))
    return sheets[titles[0]]


class Worksheet(FileSource):
    def __init__(
        self, path: Path, values: Any, formulas: Formulas, is_calculated: bool, data: Data
    ) -> None:
        self.path, self.within = path, Message("data.worksheet", title=values.title)
        self.is_visible = values.sheet_state == "visible"
        self._merged = [merged.bounds for merged in values.merged_cells.ranges]
        self._rows: dict[int, dict[int, str]] = {}
        self._broken: dict[tuple[int, int], Message] = {}
        totals = {
            (bottom, column)
            for table in values.tables.values()
            for left, _, right, bottom in [openpyxl.utils.range_boundaries(table.ref)]
            for column in range(left, right + 1)
            if table.totalsRowCount
        }
        cells = {place: values.cell(*place) for place in formulas if place not in totals}
        calculated = {place[1] for place, cell in cells.items() if formulas[place] and cell.value}
        for place, cell in cells.items():
            is_dummy = not is_calculated and place[1] not in calculated and cell.value == 0
            aggregate = _AGGREGATE.fullmatch(formulas[place]) if data.check_totals else None
            if cell.data_type == "e":
                self._broken[place] = Message("data.cell-error", value=cell.value)
            elif aggregate and aggregate[1] == cell.column_letter:
                self._broken[place] = Message(
                    "data.cell-aggregate", aggregate=aggregate[0], remedy=REMEDY
                )
            elif formulas[place] and (is_dummy or (cell.value is None and cell.data_type == "n")):
                self._broken[place] = Message("data.cell-uncalculated")
            elif cell.value is None:
                continue
            self._rows.setdefault(cell.row, {})[cell.column - 1] = _text(cell.value, data.decimal)
        # A title merged across the table must not pass for its header, so this only fills down.
        for left, top, _, bottom in self._merged:
            self._fill([left - 1], top, bottom, left - 1)

    def lay_out(self, header: int | None, named: Sequence[str]) -> None:
        super().lay_out(header, named)
        for left, top, right, bottom in self._merged:
            columns = [column for column in self.kept if left <= column + 1 <= right]
            if top > self.names.place and self._rows.get(top, {}).get(left - 1):
                if len(columns) == len(self.kept) > 1:
                    raise self.fault_in_file(Message("data.merged-row", top=top), top, left - 1)
                self._fill(columns, top, bottom, left - 1)

    def _fill(self, columns: Sequence[int], top: int, bottom: int, left: int) -> None:
        """A merged cell is the value of each place that it covers."""
        if text := self._rows.get(top, {}).get(left):
            for row in filter(self._rows.__contains__, range(top, bottom + 1)):
                self._rows[row].update(dict.fromkeys(columns, text))

    def records(self) -> Iterator[SourceRow]:
        width = max((max(cells) + 1 for cells in self._rows.values()), default=0)
        for place, cells in self._rows.items():
            yield SourceRow(place, [cells.get(column, "") for column in range(width)])

    def check_cells(self, used: Sequence[int]) -> None:
        columns = {self.kept[column]: column for column in used}
        for (row, column), what in self._broken.items():
            if row > self.names.place and column - 1 in columns:
                raise self.fault(Message("data.cell-holds", what=what), row, columns[column - 1])


def _text(value: Any, mark: str | None) -> str:
    """A number has the fifteen digits that Excel keeps, and the mark of those stored as text."""
    if isinstance(value, float):
        return f"{value:.15g}".replace(".", mark or ".")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), str(value))
    return text.replace("\r\n", "\n")
