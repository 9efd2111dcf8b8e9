"""The data as tables: its rows, a cross-table, and a contingency table with a query marked."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

from bayesspec.core.limits import PRINTED_ROWS, STATES
from bayesspec.datasets.dataset import Dataset, Values
from bayesspec.datasets.source import tidy
from bayesspec.document import nodes
from bayesspec.document.nodes import Block, Paragraph
from bayesspec.document.numerals import as_written
from bayesspec.document.symbols import label
from bayesspec.figures import grid
from bayesspec.handout.data.notation import DataNotation, excerpt
from bayesspec.handout.narration.narrator import cells, check_size, figure
from bayesspec.numbers.arithmetic import add, total
from bayesspec.numbers.values import Number
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import TRUE, Var
from bayesspec.solve.data.scope import columns_in
from bayesspec.solve.data.steps.counted import CountedRows

# These hold for a solution, which has the counts. A student needs everything.
MOST_ROWS, _EXCERPT = 30, 8
_MOST_COLUMNS = 12
_MOST_ACROSS, _MOST_DOWN = 8, 16


class DataTables:
    def __init__(self, table: Dataset, notation: DataNotation) -> None:
        self.table, self.notation, self.say = table, notation, notation.say

    def number(self, count: Number) -> str:
        return f"{count:,}" if isinstance(count, int) else self.notation.state_text(count)

    def given(self, for_student: bool) -> list[Block]:
        names = list(self.table.columns)
        if self.is_crossed():
            return [self._cross_table(names, with_totals=not for_student)]
        if for_student and self.table.size > PRINTED_ROWS and (grouped := self._grouped(names)):
            return grouped
        return self._rows(whole=for_student)

    def _grouped(self, names: list[str]) -> list[Block]:
        """Each different row once, with its count, if those are few."""
        kinds = [0 if c.unusable else len(c.states) for c in self.table.columns.values()]
        if not 0 < prod(kinds) <= STATES or len(counts := self._counts(names)) > PRINTED_ROWS:
            return []
        check_size(len(counts), len(counts) * len(names), ("data",))
        text, count = self.notation.state_text, self.say.plain("data.count-head")
        rows = tuple(
            cells(*("—" if value is None else text(value) for value in values), self.number(n))
            for values, n in counts.items()
        )
        notes = [self.say("data.weighted", column=count)]
        notes += [self.say("data.dash")] if any(None in values for values in counts) else []
        listing = nodes.Table(cells(*map(label, names), count), rows, "l" * len(names) + "r")
        return [listing, Paragraph(self.say.sentences(notes))]

    def is_crossed(self) -> bool:
        """Whether the data is counts that are best shown with the last column across."""
        names = list(self.table.columns)
        if self.table.counting.weight is None or len(names) < 2 or not self._fits(names):
            return False
        counts = self._counts(names)
        is_dense = 2 * len(counts) >= prod(len(self._states(name)) for name in names)
        return is_dense and not any(None in values for values in counts)

    def _states(self, name: str) -> list[Any]:
        return list(self.table.columns[name].states)

    def _fits(self, names: Sequence[str]) -> bool:
        columns = [self.table.columns[name] for name in names]
        if not columns or any(column.unusable or not column.states for column in columns):
            return False
        *down, across = (len(column.states) for column in columns)
        return across <= _MOST_ACROSS and prod(down) <= _MOST_DOWN

    def _counts(self, names: Sequence[str]) -> dict[Values, Number]:
        counts: dict[Values, Number] = {}
        for values, weight in self.table.tally(names):
            counts[values] = add(counts.get(values, 0), weight)
        return counts

    def _cross_table(self, names: Sequence[str], with_totals: bool) -> Block:
        *down, across = names
        counts, text, word = self._counts(names), self.notation.state_text, self.say("data.total")
        lines = {
            line: [counts.get((*line, state), 0) for state in self._states(across)]
            for line in product(*map(self._states, down))
        }
        header = cells(
            *map(label, down), *map(text, self._states(across)), *([word] if with_totals else [])
        )
        if with_totals:
            lines = {line: [*numbers, total(numbers)] for line, numbers in lines.items()}
        rows = tuple(cells(*map(text, line), *map(self.number, ns)) for line, ns in lines.items())
        sums = [self.number(total(column)) for column in zip(*lines.values(), strict=True)]
        footer = cells(word, *[""] * (len(down) - 1), *sums) if with_totals else ()
        align = "l" * len(down) + "r" * len(sums)
        caption = self.say(
            "data.crossed", down=self.say.series(map(label, down)), across=label(across)
        )
        return nodes.Table(header, rows, align, footer, caption=caption)

    def _rows(self, whole: bool) -> list[Block]:
        table, weight = self.table, self.table.counting.weight
        columns = list(table.columns.values())
        shown = columns
        if whole:
            check_size(table.size, table.size * len(columns), ("data",))
        elif len(columns) > _MOST_COLUMNS:
            shown = [c for n, c in enumerate(columns) if n < _EXCERPT or c.role == "class"]
        header = [label(column.name) for column in shown]
        positions = [column.position for column in shown]
        align = "".join("r" if column.sort == "number" else "l" for column in shown)
        if weight is not None:
            header.append(table.sheet.header[weight] or self.say.plain("data.count-head"))
            positions, align = [*positions, weight], f"{align}r"
        head = table.head if whole or table.size <= MOST_ROWS else table.head[:_EXCERPT]
        rows = [
            [self._cell(row[at], at, str if whole else excerpt) for at in positions] for row in head
        ]
        if self.numbers_rows():
            header, align = [self.say.plain("data.row"), *header], f"r{align}"
            rows = [[str(number), *row] for number, row in enumerate(rows, start=1)]
        notes = []
        if len(head) < table.size:
            notes.append(self.say("data.first-rows", shown=len(head), rows=table.size))
        if len(shown) < len(columns):
            notes.append(self.say("data.first-columns", shown=len(shown), columns=len(columns)))
        if weight is not None:
            notes.append(self.say("data.weighted", column=header[-1]))
        if any("—" in row for row in rows):
            notes.append(self.say("data.dash"))
        listing = nodes.Table(cells(*header), tuple(cells(*row) for row in rows), align)
        return [listing, Paragraph(self.say.sentences(notes))] if notes else [listing]

    def numbers_rows(self) -> bool:
        """Whether the rows are numbered, so that a solution can point to them."""
        is_plain = self.table.counting.weight is None and self.table.size <= MOST_ROWS
        return is_plain and not any(column.role for column in self.table.columns.values())

    def _cell(self, cell: str, position: int, cut: Callable[[str], str]) -> str:
        reader = self.table.counting.reader
        column = self.table.columns.get(self.table.sheet.header[position])
        if column and column.sort == "text":
            return cut((reader.text if reader.needs_spaces else reader.spaced)(cell) or "—")
        if (value := reader.label(cell)) is None:
            return "—"
        if column and column.sort == "event":
            return self.notation.state_text(self.table.meaning(column.name)(cell))
        if isinstance(value, str):
            return cut(label(value))
        written = reader.numeral(tidy(cell))
        return as_written(written).text if "e" in written.lower() else written

    def contingency(self, counted: CountedRows) -> list[Block]:
        """The cells that are counted are shaded, and those of the condition outlined."""
        given = counted.given or TRUE
        names = columns_in([given, counted.event])
        if len(names) == 1 and self.is_crossed() and len(self.table.columns) == 2:
            names = list(self.table.columns)
        # As in the given table, if that fits.
        orders = [[name for name in self.table.columns if name in names], names, names[::-1]]
        names = next(filter(self._fits, orders), [])
        if len(names) < 2:
            return []
        slots, counts, text = [Var(n) for n in names], self._counts(names), self.notation.state_text
        event, holds = compiled(counted.event, slots), compiled(given, slots)

        def cell(values: Values) -> grid.GridCell:
            is_among = holds(values) is True
            is_counted = is_among and event(values) is True
            return grid.GridCell(
                self.number(counts.get(values, 0)), is_counted, is_among and given != TRUE
            )

        lines, across = list(product(*map(self._states, names[:-1]))), self._states(names[-1])
        comma = self.say.plain("common.comma")
        chart = grid.CellGrid(
            tuple(comma.join(map(text, line)) for line in lines),
            tuple(map(text, across)),
            tuple(tuple(cell((*line, state)) for state in across) for line in lines),
            comma.join(map(label, names[:-1])),
            label(names[-1]),
            self.notation.text(counted.event),
            self.notation.text(counted.given) if counted.given else "",
        )
        key = "data.grid-given" if counted.given else "data.grid"
        return figure(
            grid.draw(chart), self.say.plain(key, event=chart.event, given=chart.condition)
        )
