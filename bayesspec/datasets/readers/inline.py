"""Data written in the spec itself: rows, or a cross-table."""

from collections.abc import Iterator
from typing import Any

from bayesspec.core.errors import KeyPath, SpecError, error, listing
from bayesspec.datasets.source import RowSource, SourceRow, bad_data, is_blank, tidy
from bayesspec.language import Message, series
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import label
from bayesspec.spec.fields import RawLabel
from bayesspec.spec.numbers import Params, read_exact
from bayesspec.spec.schema import Data


def spelled(cell: RawLabel) -> str:
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


class InlineRows(RowSource):
    is_typed = True

    def __init__(self, data: Data, section: str = "data") -> None:
        self.section = section
        self.header = [tidy(name) for name in data.columns or ()]
        self._rows = [
            SourceRow(n, [*map(spelled, row)]) for n, row in enumerate(data.rows or (), 1)
        ]
        for place, cells in self._rows:
            if len(cells) != len(self.header):
                raise bad_data(
                    Message(
                        "data.row-length",
                        place=place,
                        count=len(cells),
                        header=listing(self.header),
                    ),
                    (section, "rows", place - 1),
                )

    def rows(self) -> Iterator[SourceRow]:
        return (row for row in self._rows if not is_blank(row.cells))

    def fault(self, message: Message, place: int | None, column: int) -> SpecError:
        key: KeyPath = ("columns",) if place is None else ("rows", place - 1)
        return bad_data(
            series([self.where(place, column), message], "colon"), (self.section, *key, column)
        )


class CrossTable(RowSource):
    """One row for each count, with the count in a last column."""

    is_typed = True

    def __init__(self, data: Data, params: Params) -> None:
        self.header = [*(tidy(name) for name in data.columns or ()), ""]
        self.weight = len(self.header) - 1
        self._rows = list(self._flattened(data.counts, (), params))

    def _flattened(self, nest: Any, path: tuple[str, ...], params: Params) -> Iterator[list[str]]:
        key, columns = ("data", "counts", *path), self.header[:-1]
        if isinstance(nest, dict) == (len(path) == len(columns)):
            wanted = (
                Message("data.a-count")
                if isinstance(nest, dict)
                else Message("data.a-table", columns=columns[len(path)])
            )
            message = Message("data.counts-nesting", columns=listing(columns), wanted=wanted)
            raise error("schema", message, key)
        if not isinstance(nest, dict):
            self.has_params |= bool(params) and isinstance(nest, str)
            yield [*path, label_text(read_exact(nest, params, key))]
            return
        seen = set()
        for state, inner in nest.items():
            if label(state) in seen:
                raise bad_data(Message("data.state-twice", state=state), (*key, state))
            seen.add(label(state))
            yield from self._flattened(inner, (*path, state), params)

    def rows(self) -> Iterator[SourceRow]:
        return (SourceRow(place, cells) for place, cells in enumerate(self._rows))

    def fault(self, message: Message, place: int | None, column: int) -> SpecError:
        if place is None:
            return bad_data(
                series([self.where(None, column), message], "colon"), ("data", "columns", column)
            )
        return bad_data(message, ("data", "counts", *self._rows[place][:-1][: column + 1]))
