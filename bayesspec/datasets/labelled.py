"""Rows that are to be classified, with each column as an array."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from bayesspec.datasets.columns import Column, as_meant, twins
from bayesspec.datasets.dataset import Dataset
from bayesspec.datasets.roles import spelling
from bayesspec.datasets.source import Batch, tidy
from bayesspec.numbers.values import Exact, truth

Array = np.ndarray[Any, Any]


class Categories(NamedTuple):
    """A column's distinct `values`, and each row's position among them."""

    values: list[Any]
    codes: Array


class ScaledNumbers(NamedTuple):
    """Each row's number exactly, as a multiple of 1/`scale`."""

    is_filled: Array
    multiples: Array
    scale: int


class LabelledRows:
    """The kept rows of a table. Their cells mean what they would in the `training` table."""

    def __init__(self, table: Dataset, training: Dataset) -> None:
        self.table, self.training, self.reader = table, training, table.counting.reader
        self._starts = [0, *accumulate(batch.size for batch in table.kept)]
        self._any_case = table.sheet.is_file
        self._positions = {spelling(n, self._any_case): i for i, n in enumerate(table.sheet.header)}
        self.categories, self.numbers = cache(self._categories), cache(self._numbers)
        self.meaning = cache(self._meaning)

    def position(self, name: str) -> int:
        return self._positions[spelling(name, self._any_case)]

    def cells(self, index: int) -> Sequence[str]:
        number = bisect_right(self._starts, index) - 1
        return self.table.kept[number].row(index - self._starts[number])

    def _meaning(self, name: str) -> Callable[[str], Any]:
        column, position = self.training.columns[name], self.position(name)
        if column.sort == "text":
            return self.reader.spaced
        if column.role == "word_counts":
            return partial(self.reader.occurrences, column=position)
        if column.sort == "number":
            return partial(self.reader.number, column=position)
        known = {_folded(s): s for s in column.states if isinstance(s, str)}
        return partial(self._label, column, {} if column.is_declared else known)

    def _label(self, column: Column, known: dict[str, str], cell: str) -> Any:
        """A misspelt label would pass for a new one, and quietly drop out of its row's score."""
        value = self.reader.label(cell)
        if column.sort == "event" and truth(value) is not None:
            return truth(value)
        is_new = isinstance(value, str) and value not in column.states
        if is_new and (first := known.get(_folded(tidy(cell)))):
            message = twins(tidy(cell), first, column.name)
            raise self.table.sheet.fault_at(cell, self.position(column.name), message)
        return value

    def _coded(self, position: int, meaning: Callable[[str], Any]) -> Categories:
        values: dict[Any, int] = {}
        parts = []
        for batch in self.table.kept:
            cells, codes = batch.coded(position)
            merged = [values.setdefault(meaning(cell), len(values)) for cell in cells]
            parts.append(np.array(merged, np.int32)[codes])
        return Categories(list(values), np.concatenate(parts))

    def _categories(self, name: str) -> Categories:
        return self._coded(self.position(name), self.meaning(name))

    def weights(self) -> Categories:
        if (position := self.table.counting.weight) is None:
            return Categories([1], np.zeros(self.table.size, np.int32))

        def weight(cell: str) -> Exact:
            # A batch may still list the cell of a blank row that it has dropped.
            return self.reader.weight(cell, position) if tidy(cell) else 0

        return self._coded(position, weight)

    def _numbers(self, name: str) -> ScaledNumbers:
        parts = [self._scaled(batch, name) for batch in self.table.kept if batch.size]
        scale = lcm(*(part.scale for part in parts))
        multiples = np.concatenate(list(_rescaled(parts, scale)))
        return ScaledNumbers(np.concatenate([part.is_filled for part in parts]), multiples, scale)

    def _scaled(self, batch: Batch, name: str) -> ScaledNumbers:
        if numerals := self.table.counting.numerals(batch, self.position(name)):
            return ScaledNumbers(*numerals.by_row())
        cells, codes = batch.coded(self.position(name))
        numbers = list(map(self.meaning(name), cells))
        scale = lcm(*(number.denominator for number in numbers if number))
        multiples = [n.numerator * (scale // n.denominator) if n else 0 for n in numbers]
        is_filled = np.array([number is not None for number in numbers])
        return ScaledNumbers(is_filled[codes], np.array(multiples, object)[codes], scale)


def _rescaled(parts: Sequence[ScaledNumbers], scale: int) -> Iterator[Array]:
    """Python's integers take over wherever 64 bits might overflow."""
    for _, multiples, own in parts:
        yield multiples if own == scale else multiples.astype(object) * (scale // own)


def _folded(label: str) -> str:
    return as_meant(label).casefold()
