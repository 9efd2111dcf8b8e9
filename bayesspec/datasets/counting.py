"""Weighted counts and sums over one batch of rows, grouped by the spelling of cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bayesspec.datasets.cells import CellReader
from bayesspec.datasets.source import Batch, Cells, Moments, Numerals
from bayesspec.numbers.values import Exact


@dataclass
class WordCounts:
    """Some texts: how many, and how often each word occurs in them."""

    texts: Exact = 0
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, words: Sequence[str], weight: Exact) -> None:
        self.texts += weight
        if weight == 1:
            self.counts.update(words)
        else:
            self.counts.update({word: n * weight for word, n in Counter(words).items()})


class BatchCounter:
    def __init__(self, reader: CellReader, weight: int | None) -> None:
        self.reader, self.weight = reader, weight
        self._weight = [] if weight is None else [weight]

    def _weighed(self, cells: Cells) -> tuple[Cells, Exact]:
        if not self._weight:
            return cells, 1
        return cells[:-1], self.reader.weight(cells[-1], self._weight[0])

    def tally(self, batch: Batch, columns: Sequence[int]) -> Iterator[tuple[Cells, Exact]]:
        """A combination comes once for each weight that it has."""
        for spelled, rows in batch.tally([*columns, *self._weight]):
            cells, weight = self._weighed(spelled)
            yield cells, weight * rows

    def numerals(self, batch: Batch, column: int) -> Numerals | None:
        return None if self.reader.has_numeric_gaps else batch.numerals(column, self.reader.mark)

    def add_moments(
        self, batch: Batch, column: int, by: Sequence[int], sums: dict[Cells, Moments]
    ) -> None:
        if numerals := self.numerals(batch, column):
            for spelled, part in numerals.moments([*by, *self._weight]):
                group, weight = self._weighed(spelled)
                sums[group] = sums.get(group, Moments()).plus(part, weight)
            return
        # Whole numbers add far faster than fractions, so those of one denominator go together.
        parts: dict[tuple[Cells, int], list[Exact]] = {}
        for cells, weight in self.tally(batch, [column, *by]):
            if (number := self.reader.number(cells[0], column)) is not None:
                part_sums = parts.setdefault((cells[1:], number.denominator), [0, 0, 0])
                part_sums[0] += weight
                part_sums[1] += weight * number.numerator
                part_sums[2] += weight * number.numerator**2
        for (group, scale), (size, total, squares) in parts.items():
            part = Moments.scaled(size, total, squares, scale)
            sums[group] = sums.get(group, Moments()).plus(part)
