"""What naive Bayes learns from the table, set out once: counts, means and variances."""

from collections.abc import Iterable, Sequence
from typing import Any

from bayesspec.datasets.columns import Column
from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.document.symbols import name
from bayesspec.handout.data.formulas import MEAN, VARIANCE
from bayesspec.handout.data.tables import DataTables
from bayesspec.handout.narration.narrator import cells
from bayesspec.numbers.arithmetic import total
from bayesspec.query.tree import Measure
from bayesspec.solve.data.estimates import Estimates

MOST_CLASSES = 6
_MOST_LINES, _MOST_VALUES, _MOST_WORDS = 30, 10, 24


class Training:
    def __init__(self, estimates: Estimates, tables: DataTables) -> None:
        self.estimates, self.tables = estimates, tables
        self.notation, self.say = tables.notation, tables.say
        self.classes = estimates.classes
        self.columns = list(estimates.table.columns.values())

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def _by_class(
        self, titles: Sequence[Any], lines: Iterable[Sequence[Any]], footer: Sequence[Any] = ()
    ) -> Table:
        """The class's name heads its first value, as `sex = male` does."""
        names = [self.notation.state_text(group) for group in self.classes]
        align = "l" * len(titles) + "r" * len(names)
        return Table(
            cells(*titles, *names), tuple(cells(*line) for line in lines), align, cells(*footer)
        )

    def _numbers(self, counts: Iterable[Any]) -> list[str]:
        return [self.tables.number(count) for count in counts]

    def counts(self) -> list[Block]:
        """The table of counts by class. It omits a column that has a value for every row."""
        estimates, lines = self.estimates, list[list[Any]]()
        if len(self.classes) > MOST_CLASSES or self.tables.is_crossed():
            return []
        for column in self.having("", "categorical"):
            is_category = (column.role or column.sort != "number") and not column.unusable
            is_few = (
                len(column.states) <= _MOST_VALUES and len(column.states) != estimates.table.size
            )
            if is_category and is_few and len(lines) + len(column.states) <= _MOST_LINES:
                counts = [estimates.counts(column.name, group) for group in self.classes]
                for n, state in enumerate(column.states):
                    numbers = self._numbers(row.get(state, 0) for row in counts)
                    lines.append(
                        ["" if n else column.name, self.notation.state_text(state), *numbers]
                    )
        if not lines and estimates.table.size <= 30:
            return []
        sizes = self._numbers(estimates.prior_share(group).part for group in self.classes)
        titles, footer = (
            [self.say("data.feature"), self.say("data.value")],
            [self.say("data.all-rows"), "", *sizes],
        )
        table = (
            self._by_class(titles, lines, footer)
            if lines
            else self._by_class([""], [[footer[0], *sizes]])
        )
        return [Paragraph(self.say("data.counts", target=name(estimates.target.name))), table]

    def words(self, column: Column) -> list[Block]:
        vocabulary = self.estimates.vocabulary(column.name)
        blocks: list[Block] = [
            Paragraph(
                self.say(f"data.{column.role}-counts", column=name(column.name), n=len(vocabulary))
            )
        ]
        if len(self.classes) > MOST_CLASSES:
            return blocks
        texts = [self.estimates.words(column.name, group) for group in self.classes]
        shown = list(vocabulary)
        if len(shown) > _MOST_WORDS:
            shown.sort(key=lambda word: -sum(words.counts[word] for words in texts))
            shown = shown[: _MOST_WORDS // 3]
            blocks.append(Paragraph(self.say("data.commonest", n=len(shown))))
        lines = [[word, *self._numbers(words.counts[word] for words in texts)] for word in shown]
        is_multinomial = column.role == "multinomial"
        wholes = (total(w.counts.values()) if is_multinomial else w.texts for w in texts)
        footer = [
            self.say("data.all-words" if is_multinomial else "data.all-texts"),
            *self._numbers(wholes),
        ]
        return [*blocks, self._by_class([self.say("data.word")], lines, footer)]

    def tabulated(self) -> list[Column]:
        """The Gaussian features whose means and variances are in the table."""
        gaussian = self.having("gaussian")
        return gaussian[:_MOST_VALUES] if len(self.classes) <= MOST_CLASSES else []

    def statistics(self) -> list[Measure]:
        return [
            self.estimates.statistic(kind, column.name, group)
            for column in self.tabulated()
            for group in self.classes
            for kind in ("E", "Var")
        ]

    def normals(self) -> Table:
        rows: list[tuple[Text, ...]] = []
        values = iter([self.estimates.rows.measure(each) for each in self.statistics()])
        for column in self.tabulated():
            for n, group in enumerate(self.classes):
                numbers = [self.notation.decimal(next(values)) for _ in range(2)]
                rows.append(
                    cells("" if n else column.name, self.notation.state_text(group), *numbers)
                )
        header = cells(
            self.say("data.feature"),
            self.estimates.target.name,
            self.say("data.mean-head", symbol=MEAN),
            self.say("data.variance-head", symbol=VARIANCE),
        )
        return Table(header, tuple(rows), "llrr")
