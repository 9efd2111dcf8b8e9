"""A class's table from CSV or Excel, with each cell as near as can be to what was typed."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache
from io import StringIO
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args
from unicodedata import normalize

from bayesspec.core import limits
from bayesspec.core.errors import Fault, SpecError, listing
from bayesspec.core.reading import read_text, tidied
from bayesspec.datasets import OTHER_WORKBOOKS, WORKBOOKS
from bayesspec.datasets.readers.layout import TOP_ROWS
from bayesspec.datasets.source import is_blank, tidy
from bayesspec.language import LANGUAGES, Message, wording

Role = Literal["student", "name", "form"]
# What a spreadsheet would run. `saving` puts an apostrophe before it, and reading takes that off.
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_AS_TEXT = re.compile(r'="([^"]*)"')


class NumberCell(str):
    """What a spreadsheet held as a number, and so without any zeros that ended it."""


class DateCell(str):
    """What a spreadsheet held as a date or a time, as it does when someone types 3/4."""


class ClassRow(NamedTuple):
    """It `is_shifted` if a stray separator may have moved cells from under their headings."""

    line: int
    cells: Sequence[str]
    is_shifted: bool = False

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class ClassTable(NamedTuple):
    """`columns` has the place of each role. With no column of students, names stand for them."""

    path: Path
    header: ClassRow
    rows: Sequence[ClassRow]
    columns: dict[Role, int]


def fault(path: Path, message: Message, line: int = 1, column: int = 0) -> SpecError:
    return SpecError(Fault("bad-data", message, path=str(path), line=line, column=column + 1))


def spelling(heading: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKC", heading).casefold())


@cache
def _headings() -> dict[str, tuple[Role, int]]:
    """Each heading that any language knows, with its role. A lower rank is a surer sign."""
    return {
        spelling(heading): (role, rank)
        for language in reversed(LANGUAGES)
        for role in get_args(Role)
        for rank, heading in enumerate(_listed(language, f"{role}-headings"))
    }


@cache
def _totals() -> set[str]:
    return {word for language in LANGUAGES for word in _listed(language, "total-rows")}


def _listed(language: str, key: str) -> list[str]:
    return str(wording(language, "handout", f"sheets.{key}")).split("|")


def role_of(heading: str) -> Role | None:
    return _headings().get(spelling(heading), (None,))[0]


def read_class(path: Path, merit: Callable[[ClassTable], int] = lambda table: 0) -> ClassTable:
    """Of a workbook's tables of students, the one with the most `merit` is taken."""
    suffix = path.suffix.lower()
    if suffix in OTHER_WORKBOOKS:
        raise fault(path, Message("data.other-workbook", suffix=suffix))
    sheets = _worksheets(path) if suffix in WORKBOOKS else {"": _delimited(path)}
    tables = {title: table for title, rows in sheets.items() if (table := _table(path, rows))}
    if not tables:
        raise fault(path, Message("sheets.no-students-column"))
    best = max(map(merit, tables.values()))
    titles = [title for title, table in tables.items() if merit(table) == best]
    if len(titles) > 1:
        raise fault(path, Message("sheets.which-worksheet", titles=listing(titles)))
    table = tables[titles[0]]
    if not table.rows:
        raise fault(path, Message("sheets.no-students"), table.header.line)
    if len(table.rows) > limits.STUDENTS:
        excess = limits.too_large(Message("sheets.students"), limits.STUDENTS).faults[0]
        raise SpecError(excess._replace(path=str(path), line=1, column=1))
    return table


def _table(path: Path, rows: Sequence[ClassRow]) -> ClassTable | None:
    if (start := _header_among(rows)) is None:
        return None
    header, columns = rows[start], dict[Role, int]()
    known = ((_headings().get(spelling(cell)), n) for n, cell in enumerate(header.cells))
    ranked = sorted((found, n) for found, n in known if found)
    for (heading, before), (other, n) in pairwise(ranked):
        if heading == other and spelling(header.cells[before]) == spelling(header.cells[n]):
            raise fault(path, Message("sheets.column-twice", name=header.cells[n]), header.line, n)
    for (role, _), n in ranked:
        columns.setdefault(role, n)
    if "student" not in columns:
        columns["student"] = columns.pop("name")
    # Tables that are pasted together repeat their header, and a rule or a total may end one.
    body = [
        row
        for row in rows[start + 1 :]
        if row.cells != header.cells
        and spelling("".join(row.cells))
        and spelling(row.at(columns["student"])) not in _totals()
    ]
    return ClassTable(path, header, body, columns)


def _header_among(rows: Sequence[ClassRow]) -> int | None:
    """The fullest row that names the students. A title above it may be `Name: Quiz 1`."""
    named = [
        n
        for n, row in enumerate(rows[:TOP_ROWS])
        if not {"student", "name"}.isdisjoint(map(role_of, row.cells))
    ]
    return max(named, key=lambda n: sum(map(bool, rows[n].cells)), default=None)


def _delimited(path: Path) -> list[ClassRow]:
    what, how_to_save = Message("sheets.a-table"), Message("sheets.save-table")
    text = tidied(read_text(path, what, limits.WORKBOOK_BYTES, how_to_save))

    def columns_named(separator: str) -> int:
        top: list[ClassRow] = []
        with suppress(SpecError):
            top.extend(islice(_records(path, text, separator), TOP_ROWS))
        return 0 if (n := _header_among(top)) is None else len(top[n].cells)

    separator = max(",;\t", key=columns_named)
    rows = list(_records(path, text, separator))
    if (start := _header_among(rows)) is None:
        return rows
    headings, body = rows[start].cells, rows[start + 1 :]
    # Some programs end every row with a separator, though not the header.
    length = max(len(headings), min(len(r.cells) for r in body) if len(body) > 1 else 0)
    return [row._replace(is_shifted=_is_shifted(row, headings, length, separator)) for row in rows]


def _records(path: Path, text: str, separator: str) -> Iterator[ClassRow]:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if not is_blank(cells):
                yield ClassRow(line, list(map(_unprotected, cells)))
            line = reader.line_num + 1
    except csv.Error:
        raise fault(path, Message("data.open-quotation", line=line), line) from None


def _is_shifted(row: ClassRow, headings: Sequence[str], length: int, separator: str) -> bool:
    """A decimal comma splits a cell, though what that pushes out may be empty or left off."""
    if any(row.cells[len(headings) :]):
        return True
    width = max(n for n, heading in enumerate(headings) if heading) + 1
    is_long = len(row.cells) > length or any(row.cells[width:])
    if separator != "," or (len(row.cells) == length and not is_long):
        return False
    whole, decimals = (r"\d+", r"\d+") if is_long else ("0", r"\d\d+")
    return any(
        re.search(rf"(?<![\w./]){whole}$", left) and re.fullmatch(rf"{decimals} ?%?", right)
        for left, right in pairwise(row.cells)
    )


def _unprotected(cell: str) -> str:
    """Without what keeps a spreadsheet from reading it as a number or a formula."""
    text = " ".join(tidy(cell).split())
    if quoted := _AS_TEXT.fullmatch(text):
        return quoted[1]
    is_marked = text.startswith("'") and (text[1:2].isdigit() or FORMULA.match(text, 1))
    return text[1:] if is_marked else text


def _worksheets(path: Path) -> dict[str, list[ClassRow]]:
    from bayesspec.datasets.readers.workbook import loaded

    try:
        book, formulas, is_calculated = loaded(path)
    except SpecError as failure:
        raise fault(path, failure.faults[0].text) from None
    found = {}
    for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
        rows: dict[int, dict[int, str]] = {}
        for (line, column), formula in formulas[sheet.title].items():
            cell = sheet.cell(line, column)
            has_value = is_calculated and cell.value is not None and cell.data_type != "e"
            text = _unprotected(formula) if formula and not has_value else _typed(cell)
            if text:
                rows.setdefault(line, {})[column - 1] = text
        width = max((max(cells) + 1 for cells in rows.values()), default=0)
        if width * len(rows) > limits.WORKBOOK_BYTES:
            raise fault(path, Message("sheets.stray-cells", title=sheet.title))
        found[sheet.title] = [
            ClassRow(line, [cells.get(n, "") for n in range(width)]) for line, cells in rows.items()
        ]
    return found


def _typed(cell: Any) -> str:
    value, shown_as = cell.value, cell.number_format
    if isinstance(value, date | time | timedelta):
        return DateCell(str(value).removesuffix(" 00:00:00"))
    if type(value) not in (int, float):
        return _unprotected("" if value is None else str(value))
    number = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    if re.search(r'(?<![\\"])%', shown_as):
        return NumberCell(f"{(number * 100).normalize():f}%")
    if re.fullmatch("00+", shown_as) and isinstance(value, int):
        return str(value).zfill(len(shown_as))
    return NumberCell(number)
