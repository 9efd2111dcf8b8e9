"""Data as counts. Only test rows are kept: what the first pass did not count takes another."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from bayesspec.core import limits
from bayesspec.core.errors import error
from bayesspec.datasets.columns import Column
from bayesspec.datasets.counting import BatchCounter, WordCounts
from bayesspec.datasets.source import Batch, Cells, Moments, RowSource
from bayesspec.language import Message
from bayesspec.numbers.values import Exact, truth

# One value for each of some columns; None is a missing cell.
Values = tuple[Any, ...]
# Numeric columns, each with the only numbers that it is compared with.
Cuts = tuple[tuple[str, tuple[Exact, ...]], ...]


class Dataset:
    """Training data of `size` rows, which stand for `weight` rows. `head` has the first ones."""

    def __init__(self, sheet: RowSource, counting: BatchCounter, head: list[Sequence[str]]) -> None:
        self.sheet, self.counting, self.head = sheet, counting, head
        self.size = 0
        self.weight: Exact = 0
        self.columns: dict[str, Column] = {}
        # For each text column, by class.
        self.words: dict[str, dict[Any, WordCounts]] = {}
        self.gaps: dict[str, bool] = {}
        # The rows, if they are to be classified.
        self.kept: list[Batch] = []
        self._tallies: dict[frozenset[object], tuple[list[str], dict[Values, Exact]]] = {}
        self._moments: dict[tuple[object, ...], dict[Values, Moments]] = {}

    def meaning(self, name: str) -> Callable[[str], Any]:
        """What a cell of this column stands for."""
        column, reader = self.columns[name], self.counting.reader
        if column.sort == "number":
            return partial(reader.number, column=column.position)
        if column.sort == "event":
            return lambda cell: truth(reader.label(cell))
        return reader.spaced if column.sort == "text" else reader.label

    def has_gaps(self, name: str) -> bool:
        """Whether any row lacks this column."""
        if name not in self.gaps:
            self.gaps[name] = any(value is None for (value,), _ in self.tally([name]))
        return self.gaps[name]

    def _reading(self, names: Sequence[str]) -> Callable[[Cells], Values]:
        meanings = [self.meaning(name) for name in names]
        return lambda cells: tuple([mean(c) for mean, c in zip(meanings, cells, strict=True)])

    def _positions(self, names: Sequence[str]) -> list[int]:
        for name in names:
            if objection := self.columns[name].unusable:
                raise objection()
            if self.columns[name].position < 0:
                raise error("unsupported", Message("data.only-counts", name=name))
        return [self.columns[name].position for name in names]

    def first_rows(self, names: Sequence[str]) -> list[Values]:
        read, positions = self._reading(names), self._positions(names)
        return [read(tuple([row[n] for n in positions])) for row in self.head]

    def _batches(self, cuts: Cuts) -> Iterator[Batch]:
        for batch in self.kept or self.sheet.batches():
            for name, numbers in cuts:
                if numerals := self.counting.numerals(batch, self.columns[name].position):
                    batch = numerals.coarsened(numbers)
            yield batch

    def tally(self, names: Sequence[str], cuts: Cuts = ()) -> Iterator[tuple[Values, Exact]]:
        """Each combination of values with a count. One may come several times.

        A number may stand for all those that compare with its column's `cuts` as it does.
        """
        positions, key = self._positions(names), frozenset([*names, *cuts])
        if not names:
            yield (), self.weight
        elif kept := self._tallies.get(frozenset(names)) or self._tallies.get(key):
            order = [kept[0].index(name) for name in names]
            yield from ((tuple([v[n] for n in order]), weight) for v, weight in kept[1].items())
        else:
            yield from self._recount(names, positions, cuts)

    def _recount(
        self, names: Sequence[str], positions: list[int], cuts: Cuts
    ) -> Iterator[tuple[Values, Exact]]:
        counts: dict[Cells, Exact] = {}
        read, is_whole = self._reading(names), True
        for batch in self._batches(cuts):
            if len(counts) > limits.STATES:
                yield from ((read(cells), weight) for cells, weight in counts.items())
                counts, is_whole = {}, False
            for cells, weight in self.counting.tally(batch, positions):
                counts[cells] = counts.get(cells, 0) + weight
        if is_whole:
            yield from self.keep_tally(names, counts.items(), cuts).items()
        else:
            yield from ((read(cells), weight) for cells, weight in counts.items())

    def moments(self, name: str, by: Sequence[str], cuts: Cuts = ()) -> Mapping[Values, Moments]:
        """A numeric column's count, sum and sum of squares, grouped by some other columns."""
        if (name, *by, *cuts) not in self._moments:
            (column, *others), sums = self._positions([name, *by]), dict[Cells, Moments]()
            for batch in self._batches(cuts):
                self.counting.add_moments(batch, column, others, sums)
            self.keep_moments(name, by, sums, cuts)
        return self._moments[name, *by, *cuts]

    def keep_tally(
        self, names: Sequence[str], counts: Iterable[tuple[Cells, Exact]], cuts: Cuts = ()
    ) -> dict[Values, Exact]:
        read, merged = self._reading(names), dict[Values, Exact]()
        for cells, weight in counts:
            values = read(cells)
            merged[values] = merged.get(values, 0) + weight
        self._tallies[frozenset([*names, *cuts])] = list(names), merged
        return merged

    def keep_moments(
        self, name: str, by: Sequence[str], sums: Mapping[Cells, Moments], cuts: Cuts = ()
    ) -> None:
        read, merged = self._reading(by), dict[Values, Moments]()
        for cells, part in sums.items():
            merged[read(cells)] = merged.get(read(cells), Moments()).plus(part)
        self._moments[name, *by, *cuts] = merged

    def keep_words(self, name: str, by: Sequence[str], words: Mapping[Cells, WordCounts]) -> None:
        """A row with no class is no training row, so its words are in no vocabulary."""
        read, merged = self._reading(by), self.words.setdefault(name, {})
        for cells, part in words.items():
            if (group := read(cells)[0]) is not None:
                kept = merged.setdefault(group, WordCounts())
                kept.texts += part.texts
                kept.counts.update(part.counts)
