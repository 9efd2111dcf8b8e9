"""A class's table as CSV or Excel, in which text is never a formula."""

import csv
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from io import BytesIO, StringIO
from zipfile import ZipFile

from bayesspec.core.archives import EPOCH, undated
from bayesspec.core.text import columns, one_line
from bayesspec.datasets.gradebook.reading import FORMULA

Rows = Sequence[Sequence[str | Decimal]]
_NARROWEST, _WIDEST = 10, 40


def as_files(stem: str, rows: Rows) -> dict[str, bytes]:
    """Both, since Excel alters what it reads from a CSV: `3/4`, `1.10` and `007` among them."""
    return {f"{stem}.csv": _as_csv(rows), f"{stem}.xlsx": _as_workbook(rows)}


def _as_csv(rows: Rows) -> bytes:
    def written(cell: str | Decimal) -> str:
        text = one_line(str(cell))
        return f"'{text}" if FORMULA.match(text) else text

    file = StringIO()
    for row in rows:
        cells = list(map(written, row))
        # Where lists are set apart by semicolons, a formula could start after one.
        is_quoted = any(";" in cell for cell in cells)
        writer = csv.writer(
            file, lineterminator="\n", quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL
        )
        writer.writerow(cells)
    text = file.getvalue()
    # Without the mark, Excel takes UTF-8 for the system's own encoding.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _as_workbook(rows: Rows) -> bytes:
    """Text and empty cells have the format Text, so that what is typed there stays as typed."""

    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "B2"
    for n, cells in enumerate(zip(*rows, strict=True), start=1):
        widest = max(columns(str(cell)) for cell in cells) + 3
        sheet.column_dimensions[get_column_letter(n)].width = min(max(widest, _NARROWEST), _WIDEST)

    def kept(value: str | Decimal) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, one_line(value) or None)
        cell.data_type = "s" if value else "n"
        cell.number_format = "@"
        return cell

    for row in rows:
        sheet.append(list(map(kept, row)))
    book.properties.creator = ""
    book.properties.created = book.properties.modified = datetime(*EPOCH)
    saved = BytesIO()
    ExcelWriter(book, ZipFile(saved, "w")).save()
    return undated(saved)
