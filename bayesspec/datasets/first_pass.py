"""The one pass over the data that finds its columns, and all that naive Bayes counts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import islice

from bayesspec.core import limits
from bayesspec.core.errors import error
from bayesspec.datasets.cells import CellReader
from bayesspec.datasets.columns import Column, describe, too_varied
from bayesspec.datasets.counting import BatchCounter, WordCounts
from bayesspec.datasets.dataset import Dataset
from bayesspec.datasets.roles import COUNTED_TEXT, TEXTS, Roles, assign_roles
from bayesspec.datasets.source import Batch, Cells, IrregularFile, Moments, RowSource, bad_data
from bayesspec.datasets.totals import END_ROWS, Totals
from bayesspec.datasets.words import are_sentences
from bayesspec.language import Message
from bayesspec.numbers.values import Exact, truth
from bayesspec.spec.schema import Spec

_HEAD_ROWS = 600


def first_pass(sheet: RowSource, spec: Spec, is_test: bool = False) -> Dataset:
    """Test rows are checked and kept, and are not counted."""
    try:
        return _counted(sheet, spec, is_test)
    except IrregularFile:
        sheet.by_arrow = False
        return _counted(sheet, spec, is_test)


def _counted(sheet: RowSource, spec: Spec, is_test: bool) -> Dataset:
    assert spec.data
    if len(sheet.header) > limits.COLUMNS:
        raise limits.too_large(Message("data.columns"), limits.COLUMNS).at(("data",))
    roles = assign_roles(sheet, spec)
    sheet.check_cells([n for n, role in enumerate(roles.of) if role != "ignore"])
    head = [row.cells for row in islice(sheet.rows(), _HEAD_ROWS)]
    if not head:
        raise bad_data(Message("data.no-rows"))
    read = [n for n, role in enumerate(roles.of) if role not in ("ignore", *TEXTS)]
    reader = CellReader(sheet, spec, (row[n] for row in head for n in read))
    table = Dataset(sheet, BatchCounter(reader, roles.position("weight")), head)
    counters = [
        _COUNTERS.get(role, _Labels)(Column(name, position, role, "number"), table, roles)
        for position, (name, role) in enumerate(zip(sheet.header, roles.of, strict=True))
        if role not in ("ignore", "weight") and not is_test
    ]
    last: list[Sequence[str]] = []
    for batch in sheet.batches():
        table.size += batch.size
        last = [*last, *map(batch.row, range(batch.size)[-END_ROWS:])][-END_ROWS:]
        if is_test or (spec.evaluation and spec.evaluation.folds):
            table.kept.append(batch)
            if table.size * len(sheet.header) > limits.TEST_CELLS:
                raise limits.too_large(Message("evaluation.cells"), limits.TEST_CELLS)
        table.weight += sum(weight for _, weight in table.counting.tally(batch, []))
        for each in counters:
            each.add(batch)
    if spec.data.check_totals and not sheet.has_params:
        Totals(table, last, roles.values).check()
    table.columns = {each.column.name: each.described() for each in counters}
    for each in counters:
        each.keep()
    return table


class _ColumnCounter(ABC):
    """Counts one column, within each class if there is a class."""

    def __init__(self, column: Column, table: Dataset, roles: Roles) -> None:
        self.column, self.table, self.counting = column, table, table.counting
        self.declared = roles.values.get(column.position)
        target = roles.position("class")
        self.by = [] if target in (None, column.position) else [target or 0]
        self.by_names = [table.sheet.header[position] for position in self.by]
        self.counts: dict[Cells, Exact] = {}
        self.sums: dict[Cells, Moments] = {}
        self.words: dict[Cells, WordCounts] = {}

    @abstractmethod
    def add(self, batch: Batch) -> None: ...

    def described(self) -> Column:
        return self.column

    @abstractmethod
    def keep(self) -> None:
        """Hand the counts to the table, once it knows what every column's cells mean."""


class _Measurements(_ColumnCounter):
    def add(self, batch: Batch) -> None:
        self.counting.add_moments(batch, self.column.position, self.by, self.sums)

    def keep(self) -> None:
        self.table.keep_moments(self.column.name, self.by_names, self.sums)


class _Texts(_ColumnCounter):
    def add(self, batch: Batch) -> None:
        for cells, weight in self.counting.tally(batch, [self.column.position, *self.by]):
            if (text := self.counting.reader.text(cells[0])) is not None:
                words = self.counting.reader.split(text)
                if self.column.role == "bernoulli":
                    words = list(dict.fromkeys(words))
                if cells[1:] not in self.words:
                    self.words[cells[1:]] = WordCounts()
                self.words[cells[1:]].add(words, weight)

    def described(self) -> Column:
        """Other tools take one column for each word. Read as texts, those give other answers."""
        name, role, groups = self.column.name, self.column.role, self.words.values()
        words = {word for group in groups for word in group.counts}
        are_marks = all(word.isdigit() or truth(word) is not None for word in words)
        are_alone = all(group.counts.total() == group.texts for group in groups)
        if self.counting.reader.needs_spaces and are_sentences(words, are_alone):
            raise bad_data(Message("data.unsplit", text=f"`{name}`"), ("naive_bayes", role))
        if words and are_marks and are_alone:
            raise bad_data(Message("data.not-texts", name=name, role=role), ("naive_bayes", role))
        return self.column._replace(sort="text")

    def keep(self) -> None:
        self.table.keep_words(self.column.name, self.by_names, self.words)


class _CountedWord(_ColumnCounter):
    """How often one word is in each row's text."""

    def add(self, batch: Batch) -> None:
        for cells, weight in self.counting.tally(batch, [self.column.position, *self.by]):
            times = self.counting.reader.occurrences(cells[0], self.column.position)
            self.words.setdefault(cells[1:], WordCounts()).counts[self.column.name] += (  # type: ignore[assignment]
                weight * (times or 0)
            )

    def keep(self) -> None:
        text = Column(COUNTED_TEXT, -1, "multinomial", "text")
        if self.table.columns.setdefault(COUNTED_TEXT, text) != text:
            message = Message("data.words-taken", name=COUNTED_TEXT)
            raise error("schema", message, ("naive_bayes", "word_counts"))
        self.table.keep_words(COUNTED_TEXT, self.by_names, self.words)


class _Labels(_ColumnCounter):
    """Plain numbers that nothing says are categories are passed over until a query needs them."""

    passed_over = False
    has_gaps = False
    has_others = False
    is_too_varied = False

    def add(self, batch: Batch) -> None:
        is_open = not (self.column.role or self.declared or self.has_others)
        if is_open and (numerals := self.counting.numerals(batch, self.column.position)):
            self.has_gaps |= numerals.has_gaps()
            self.passed_over = True
            return
        self.has_others = True
        if self.is_too_varied:
            return
        for cells, weight in self.counting.tally(batch, [self.column.position, *self.by]):
            self.counts[cells] = self.counts.get(cells, 0) + weight
        if len(self.counts) > limits.STATES and len(self._cells()) > limits.STATES:
            if self.column.role:
                raise too_varied(self.column.name).at(("naive_bayes", self.column.role))
            self.is_too_varied = True

    def _cells(self) -> dict[str, None]:
        return dict.fromkeys(cells[0] for cells in self.counts)

    def described(self) -> Column:
        if self.passed_over and self.has_others:
            self.counts, self.passed_over, self.is_too_varied = {}, False, False
            for batch in self.table.sheet.batches():
                self.add(batch)
        reader = self.counting.reader
        if not self.is_too_varied:
            return describe(self.column, self._cells(), self.declared, reader)
        if any(isinstance(reader.label(cell), str) for cell in self._cells()):
            objection = partial(too_varied, self.column.name)
            return self.column._replace(sort="label", unusable=objection)
        return self.column

    def keep(self) -> None:
        if self.passed_over:
            self.table.gaps[self.column.name] = self.has_gaps
        elif not self.is_too_varied:
            self.table.keep_tally([self.column.name, *self.by_names], self.counts.items())


_COUNTERS: dict[str, type[_ColumnCounter]] = {
    "gaussian": _Measurements,
    "word_counts": _CountedWord,
    **dict.fromkeys(TEXTS, _Texts),
}
