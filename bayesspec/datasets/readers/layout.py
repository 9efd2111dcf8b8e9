"""Where the table is in a file as a spreadsheet saves it: under titles, among empty cells."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from bayesspec.core.errors import Fault, SpecError
from bayesspec.datasets.roles import ROW_NAMES, spelling
from bayesspec.datasets.source import RowSource, SourceRow, bad_data, is_blank, shortened, tidy
from bayesspec.language import Message, series
from bayesspec.numbers.values import label

TOP_ROWS = 50
_OR_HEADER = Message("data.or-header")


def top_of(records: Iterable[SourceRow]) -> list[SourceRow]:
    return list(islice((row for row in records if not is_blank(row.cells)), TOP_ROWS))


def filled(row: SourceRow) -> list[int]:
    return [n for n, cell in enumerate(row.cells) if tidy(cell)]


def has_names(row: SourceRow, names: Sequence[str]) -> bool:
    found = {spelling(tidy(cell), True) for cell in row.cells}
    return all(spelling(name, True) in found for name in names)


def find_header(top: Sequence[SourceRow], named: Sequence[str]) -> SourceRow:
    """The first row that is no title. Best is one that has the columns that the spec names."""
    first = min(filled(row)[0] for row in top)
    rows = [row for row in top if filled(row) != [first]] or top
    return next((row for row in rows if named and has_names(row, named)), rows[0])


class FileSource(RowSource):
    """A subclass gives `records`, and then calls `lay_out`."""

    is_file = True
    path: Path
    # Said before the row in an error, such as which worksheet.
    within: Message | str = ""

    def records(self) -> Iterator[SourceRow]:
        """Every row of the file, from the first."""
        raise NotImplementedError

    def lay_out(self, header: int | None, named: Sequence[str]) -> None:
        top = top_of(row for row in self.records() if row.place >= (header or 0))
        if not top or (header and top[0].place != header):
            if header:
                raise bad_data(Message("data.empty-header", header=header), ("data", "header"))
            raise bad_data(Message("data.empty-file", name=self.path.name), ("data", "file"))
        self.names = top[0] if header else find_header(top, named)
        self.kept = filled(self.names)
        self.header = [" ".join(tidy(self.names.cells[n]).split()) for n in self.kept]
        body = [row for row in top if row.place > self.names.place]
        if self.kept[0] == 1 and body and all(filled(row)[0] == 0 for row in body):
            self.kept, self.header = [0, *self.kept], [ROW_NAMES, *self.header]
        if not header:
            self._check_header(body)

    def _check_header(self, body: Sequence[SourceRow]) -> None:
        """A first row of data, taken for names, would be lost without a word."""
        like_data = sum(
            not isinstance(label(name), str)
            or any(at < len(row.cells) and tidy(row.cells[at]) == name for row in body)
            for name, at in zip(self.header, self.kept, strict=True)
        )
        if 2 * like_data > len(self.header):
            message = Message("data.no-header", place=self.names.place)
            raise self.fault_in_file(message, self.names.place)

    def rows(self) -> Iterator[SourceRow]:
        return self.fitted(row for row in self.records() if row.place > self.names.place)

    def fitted(self, records: Iterable[SourceRow]) -> Iterator[SourceRow]:
        kept, width = self.kept, self.kept[-1] + 1
        is_solid = len(kept) == width
        for row in records:
            cells = row.cells
            if not (cells and cells[0][:1].isalnum()) and is_blank(cells):
                continue
            if len(cells) != width or not is_solid:
                self._check_shape(row)
                row = SourceRow(row.place, [cells[n] for n in kept])
            yield row

    def _check_shape(self, row: SourceRow) -> None:
        if strays := sorted(set(filled(row)).difference(self.kept)):
            message = Message(
                "data.stray-cell",
                place=row.place,
                strays=strays[0] + 1,
                cells=shortened(row.cells[strays[0]]),
                header=self.names.place,
                or_header=_OR_HEADER,
            )
            raise self.fault_in_file(message, row.place, strays[0])
        if len(row.cells) <= self.kept[-1]:
            message = Message(
                "data.short-row",
                place=row.place,
                count=len(row.cells),
                kept=self.kept[-1] + 1,
                header=self.names.place,
                or_header=_OR_HEADER,
            )
            raise self.fault_in_file(message, row.place, len(row.cells))

    def fault(self, message: Message, place: int | None, column: int) -> SpecError:
        place = self.names.place if place is None else place
        message = series([self.where(place, column), message], "colon")
        return self.fault_in_file(message, place, self.kept[column])

    def fault_in_file(self, message: Message, line: int, column: int = 0) -> SpecError:
        text, path = series([self.within, message], "then"), str(self.path)
        return SpecError(Fault("bad-data", text, path=path, line=line, column=column + 1))
