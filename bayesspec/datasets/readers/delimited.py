"""CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from bayesspec.core import limits
from bayesspec.core.errors import SpecError, error
from bayesspec.datasets.readers.layout import TOP_ROWS, FileSource, find_header, has_names, top_of
from bayesspec.datasets.source import Batch, SourceRow, bad_data
from bayesspec.language import Message
from bayesspec.spec.schema import Data

_SEPARATORS = ("\t", ";", ",")
# Below this, importing Arrow takes longer than it saves.
LARGE_BYTES = 500_000
BLOCK_CHARACTERS = 6_000_000
_QUOTED_LINES = 10_000


class Delimited(FileSource):
    def __init__(self, path: Path, data: Data, named: Sequence[str]) -> None:
        if data.sheet is not None:
            raise error("schema", Message("data.no-worksheets"), ("data", "sheet"))
        self.path, self.encoding = path, data.encoding or "utf-8"
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        self.separator = data.separator or self._likeliest_separator(named)
        self.frees_comma = self.separator != ","
        self.lay_out(data.header, named)
        self.by_arrow = path.stat().st_size > LARGE_BYTES

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file
        except UnicodeError:
            raise bad_data(
                Message("data.wrong-encoding", name=self.path.name, encoding=self.encoding),
                ("data", "file"),
            ) from None
        except (LookupError, ValueError):
            message = Message("data.no-encoding", encoding=self.encoding)
            raise error("schema", message, ("data", "encoding")) from None
        except OSError as failure:
            message = Message("data.cannot-read", name=self.path.name, strerror=failure.strerror)
            raise bad_data(message, ("data", "file")) from None

    def _line(self, file: TextIO) -> str:
        line = file.readline(limits.LINE_CHARACTERS + 1)
        if "\0" in line:
            raise UnicodeError
        if len(line) > limits.LINE_CHARACTERS:
            what = Message("data.long-line", name=self.path.name)
            raise limits.too_large(what, limits.LINE_CHARACTERS).at(("data", "file"))
        return line

    def _lines(self) -> Iterator[str]:
        with self._opened() as file:
            line = self._line(file).removeprefix("\ufeff")
            while line:
                yield line
                line = self._line(file)

    def records(self) -> Iterator[SourceRow]:
        return self._records(self.separator)

    def _records(self, separator: str) -> Iterator[SourceRow]:
        has_ended = False
        record: list[str] = []

        def lines() -> Iterator[str]:
            nonlocal has_ended
            for text in self._lines():
                record.append(text)
                yield text
            has_ended = True

        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        line = 1
        with suppress(csv.Error):
            for cells in reader:
                if has_ended or (len(record) > 1 and _has_stray_quote("".join(record), separator)):
                    break
                record.clear()
                # Excel may say on the first line what the separator is.
                is_hint = line == 1 and separator.join(cells).lower() == f"sep={separator}"
                yield SourceRow(line, [] if is_hint else cells)
                line = reader.line_num + 1
            else:
                return
        raise self.fault_in_file(Message("data.open-quotation", line=line), line)

    def _likeliest_separator(self, named: Sequence[str]) -> str:
        """The one that finds the named columns, or else splits the top rows most evenly."""

        def fit(separator: str) -> tuple[bool, bool, float]:
            readable: list[SourceRow] = []
            with suppress(SpecError):
                readable.extend(islice(self._records(separator), 4 * TOP_ROWS))
            if not (top := top_of(readable)):
                return False, False, 0
            names = find_header(top, named)
            widths = Counter(len(row.cells) for row in top)
            # Decimal commas split every row but the header, which then passes for a title.
            is_split = len(names.cells) > 1 and any(map(str.isalpha, names.cells[-1] or "a"))
            return has_names(names, named), is_split, widths[len(names.cells)] / len(top)

        fits = {separator: fit(separator) for separator in _SEPARATORS}
        best = max(fits, key=fits.__getitem__)
        return best if fits[best][1] or fits[best] > fits[","] else ","

    def batches(self) -> Iterator[Batch]:
        if not self.by_arrow:
            return super().batches()
        from bayesspec.datasets.readers.arrow import parsed

        start = next(self.rows()).place
        first = next(row for row in self.records() if row.place == start)
        return parsed(self._blocks(start), self.separator, len(first.cells), self.kept)

    def _blocks(self, first_line: int) -> Iterator[bytes]:
        """Whole lines, cut outside any quotation."""
        with self._opened() as file:
            for _ in range(1, first_line):
                self._line(file)
            while block := file.read(BLOCK_CHARACTERS):
                more = [self._line(file)]
                is_open = sum(text.count('"') for text in (block, *more) if '"' in text) % 2 == 1
                while is_open and len(more) < _QUOTED_LINES and (line := self._line(file)):
                    more.append(line)
                    is_open = line.count('"') % 2 == 0
                yield "".join([block, *more]).encode()


def _has_stray_quote(record: str, separator: str) -> bool:
    """A quotation that ends within a cell was never one: it has swallowed the rows between."""
    other = f"[^{re.escape(separator)}]"
    cell = rf' *+(?:"(?:[^"]|"")*+"[^\S{re.escape(separator)}]*+|(?!"){other}*+)'
    return not re.fullmatch(f"{cell}(?:{re.escape(separator)}{cell})*+", record)
