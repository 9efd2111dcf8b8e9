"""Rows that sum up other rows: totals, means, subtotals and the margins of a cross-table.

Counted as examples, they would spoil every answer. A row earns points for each sign that it is
one, by how seldom an example shows that sign by chance, and is refused if it has enough.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from bayesspec.core.errors import SpecError
from bayesspec.datasets.counting import BatchCounter
from bayesspec.datasets.dataset import Dataset
from bayesspec.datasets.source import Cells, Moments
from bayesspec.language import Message
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import Label, is_number

REMEDY = Message("data.remove-totals")
END_ROWS, _CLOSING_ROWS, _MOST_GROUPS, _MOST_COLUMNS = 60, 5, 5, 50
# 30, 20 and 50 are as likely three counts as two and their sum. Then only the caption can tell.
_CAPTIONS = ("total", "合计")
Values = list[Any]
# How many numbers, and their sum.
Sum = tuple[Decimal, Decimal]


class Signs(NamedTuple):
    """Points for a row's `shape` and for its `figures`, which `agree` if each is a statistic.

    A row `is_bare` if only numbers set it apart from the others.
    """

    shape: int
    figures: int
    agree: bool
    is_bare: bool


class Totals:
    """Looks for summary rows: in all of a small table, and at the two ends of a large one."""

    def __init__(
        self, table: Dataset, last: Sequence[Sequence[str]], listed: Collection[int]
    ) -> None:
        """A label in a column whose values are `listed` is an example's."""
        self.table, self.sheet, self.listed = table, table.sheet, listed
        self.columns = range(min(len(self.sheet.header), _MOST_COLUMNS))
        is_whole = table.size == len(table.head)
        self.first = table.size if is_whole else END_ROWS
        ends = table.head if is_whole else [*table.head[:END_ROWS], *last]
        self.cells = [row[:_MOST_COLUMNS] for row in ends]
        label = table.counting.reader.label
        self.rows = [[_quick(label(cell)) for cell in row] for row in self.cells]

    def check(self) -> None:
        size = len(self.rows)
        places = [size - n for n in range(1, _CLOSING_ROWS + 1) if size - n > 1]
        found = [place for place in [*places[::-1], 0] if size > 2 and self._is_summary(place)]
        found = found or [groups[0][-1] for groups in self._groupings() if self._add_up(groups)]
        if found:
            skipped = self.table.size - size if found[0] >= self.first else 0
            row = next(islice(self.sheet.rows(), found[0] + skipped, None))
            pairs = enumerate(zip(self.rows[found[0]], self.rows[found[0] - 1], strict=True))
            column = next((n for n, (a, b) in pairs if a != b and not is_number(a)), 0)
            raise self.sheet.fault(Message("data.totals", remedy=REMEDY), row.place, column)

    def _is_summary(self, place: int) -> bool:
        """Whether a row summarizes those above it or, if it is the first, those below."""
        row, others = self.rows[place], self.rows[:place] or self.rows[1:]
        if not (first := self._signs(row, others)):
            return False
        if self.table.size > len(self.rows):
            # Summing a large table takes another pass, so the row must stand out first.
            if not (first.shape or self._is_longest(place)):
                return False
            first = self._signs(row, others, self._unseen) or first
        doubts = self.sheet.is_typed + (place == 0) + first.is_bare
        surplus = min(first.shape, 2) + max(first.figures, 0) - 2 - doubts
        # Whatever follows a summary is one too, though strong signs excuse one that we cannot name.
        later = self.rows[place + 1 :] if place else []
        return surplus >= 0 and all(
            (signs := self._signs(each, others)) and (surplus or signs.agree or signs.shape > 1)
            for each in later
        )

    def _is_longest(self, place: int) -> bool:
        others = self.cells[:place] or self.cells[1:]
        numeric = [n for n in self.columns if is_number(self.rows[place][n])]
        longer = [all(len(self.cells[place][n]) > len(row[n]) for row in others) for n in numeric]
        return 0 < len(longer) <= 2 * sum(longer)

    @cached_property
    def _unseen(self) -> dict[int, Sum]:
        """Each numeric column's totals over the rows between the two ends."""
        counting = BatchCounter(self.table.counting.reader, None)
        seen = {n: [row[n] for row in self.rows if type(row[n]) is Decimal] for n in self.columns}
        sums: dict[int, dict[Cells, Moments]] = {n: {(): Moments()} for n in seen if seen[n]}
        for batch in self.sheet.batches():
            for n in sums:
                with suppress(SpecError):
                    counting.add_moments(batch, n, [], sums[n])
        return {
            n: (_quick(each[()].size) - len(seen[n]), _quick(each[()].total) - sum(seen[n]))
            for n, each in sums.items()
        }

    def _groupings(self) -> Iterator[list[list[int]]]:
        """Ways to part the first rows into groups, each of which may end in its subtotal."""
        head, weight = self.rows[: self.first], self.table.counting.weight
        for column in (n for n in self.columns if any(type(row[n]) is str for row in head)):
            keys = [column]
            if weight is not None:
                keys = [n for n in self.columns if n not in (column, weight)]
            alike: dict[tuple[Any, ...], list[int]] = {}
            runs: list[list[int]] = [[]]
            for place, row in enumerate(head):
                alike.setdefault(tuple([row[n] for n in keys]), []).append(place)
                runs[-1].append(place)
                if row[column] != head[runs[-1][0]][column]:
                    runs.append([])
            yield [group for group in alike.values() if len(group) > 1][:_MOST_GROUPS]
            yield runs[:-1][:_MOST_GROUPS]

    def _add_up(self, groups: Sequence[Sequence[int]]) -> bool:
        points = 0
        for group in groups:
            *others, row = (self.rows[place] for place in group)
            if not (signs := self._signs(row, others)) or not signs.agree or signs.is_bare:
                return False
            points += signs.figures
        return len(groups) > 1 and points >= 3

    def _signs(
        self, row: Values, others: Sequence[Values], unseen: Mapping[int, Sum] = {}
    ) -> Signs | None:
        """The signs that a row is a summary; None if it shares a label, as examples do."""
        columns = [n for n in self.columns if any(row[n] != other[n] for other in others)]
        labels = [n for n in columns if type(row[n]) is str]
        if any(n in self.listed or any(row[n] == other[n] for other in others) for n in labels):
            return None
        gaps, is_strange, figures = 0, False, []
        for n in columns:
            seen = [other[n] for other in others]
            numbers = [value for value in seen if is_number(value)]
            if row[n] is None:
                gaps += None not in seen
            elif n in labels:
                is_strange |= bool(numbers) or 2 * len(set(seen)) - 1 <= len(seen) > 2
            elif numbers:
                figures.append(_points(row[n], numbers, *unseen.get(n, ())))
            else:
                is_strange = True
                figures.append(1 if row[n] == len(seen) else -1)
        agree = -1 not in figures
        is_captioned = any(row[n].rstrip(":：").casefold() in _CAPTIONS for n in labels)
        shape = is_strange + gaps if is_strange or figures else 0
        points = sum(figures) + 3 * (agree and is_captioned)
        return Signs(shape, points, agree, len(figures) == len(columns))


def _quick(value: Label | None) -> Any:
    """Decimals add much faster than fractions, and these sums need not be exact."""
    return significant(value, 20) if is_number(value) else value


def _points(figure: Decimal, numbers: Values, size: Any = 0, total: Any = 0) -> int:
    """Score the evidence that a cell is its column's sum or mean; −1 if it is no statistic."""
    size, total, terms = size + len(numbers), total + sum(numbers), [n for n in numbers if n]
    digits, last_place = len(figure.as_tuple().digits), int(figure.as_tuple().exponent)
    # A figure may be rounded, unless it has one digit; and a spreadsheet's last digits are noise.
    slack = max(Decimal(5 * (digits > 1)).scaleb(last_place - 1), abs(figure).scaleb(-12))
    # Subtotals among many rows double their sum.
    sums = [total, total / 2] if len(terms) > 20 else [total]
    if len(terms) > 1 and any(abs(figure - each) <= slack for each in sums):
        # Examples often begin 1, 1, 2 or 1, 2, 3.
        return 3 if len(terms) > 2 else 0 if terms[1] in (terms[0], 2 * terms[0]) else 2
    if abs(figure - total / size) <= slack:
        return min(max(digits - 1, 1), 3) if size > 2 and numbers.count(figure) < 2 else 0
    return 0 if figure in (total, size, min(numbers), max(numbers)) else -1
