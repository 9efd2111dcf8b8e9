"""A pandas DataFrame, as the Python API passes one."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from bayesspec.core.errors import SpecError
from bayesspec.datasets.coded import Coded, CodedBatch
from bayesspec.datasets.source import Batch, RowSource, SourceRow, bad_data, is_blank, tidy
from bayesspec.language import Message

_BATCH_ROWS, _LISTED_ROWS = 200_000, 1_000


class Frame(RowSource):
    def __init__(self, frame: Any) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise bad_data(Message("data.not-a-frame", name=type(frame).__name__))
        # Later passes must count the rows that the first did, whatever the caller does to them.
        self._frame = frame.copy()
        self.header = [tidy(str(name)) for name in frame.columns]

    def _columns(self, start: int, rows: int) -> list[Coded]:
        part = self._frame.iloc[start : start + rows]
        return [self._coded(part.iloc[:, n]) for n in range(len(self.header))]

    def _coded(self, column: "pd.Series[Any]") -> Coded:
        if column.dtype == object:
            # True equals 1, so mixed cells are told apart by their text.
            column = column.map(str, na_action="ignore")
        codes, found = column.factorize()
        # A NumPy float prints as the shortest decimal that its own width reads back.
        texts = [str(value) for value in pd.Index(found).to_numpy()]
        return Coded(pa.array([*texts, ""], pa.string()), codes % (len(texts) + 1))

    def rows(self) -> Iterator[SourceRow]:
        for start in range(0, len(self._frame) if self.header else 0, _LISTED_ROWS):
            columns = self._columns(start, _LISTED_ROWS)
            texts = ([column.texts[code] for code in column.codes] for column in columns)
            for place, cells in enumerate(zip(*texts, strict=True), start + 1):
                if not is_blank(cells):
                    yield SourceRow(place, cells)

    def batches(self) -> Iterator[Batch]:
        for start in range(0, len(self._frame), _BATCH_ROWS):
            yield CodedBatch(self._columns(start, _BATCH_ROWS))

    def fault(self, message: Message, place: int | None, column: int) -> SpecError:
        return bad_data(Message("data.in-frame", place=self.where(place, column), message=message))
