"""Hidden states: the forward, backward and Viterbi tables."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.query.tree import TRUE, Const, Expr, all_of, op, product_of, sum_of
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps.course import Spelling
from bayesspec.solve.process.steps.details import Cell, Observed, PassTable, message
from bayesspec.solve.steps.step import TABULATED, Step

MOST_HIDDEN = 12
_WORKED_COLUMNS = 6


class Passes:
    """Each of the `seen` events is about one index."""

    def __init__(self, spell: Spelling, seen: list[Expr]) -> None:
        self.spell, self.model, self.space = spell, spell.model, spell.model.space
        self.first = self.space.dynamics.first
        self.seen: dict[Any, list[Expr]] = {}
        for event in seen:
            self.seen.setdefault(moment_of(event), []).append(event)
        self.last: int = max(self.seen, default=self.first)
        cases: Any = self.model.settled_cases()
        self.start: dict[int, Any] = Counter()
        for case, weight in cases.items():
            for state, way in self.space.starts(case):
                self.start[state] += _product([divide(weight, sum(cases.values())), way.chance])
        states = list(islice(self.space.reachable(self.start), MOST_HIDDEN + 1))
        self.fits = len(states) <= MOST_HIDDEN
        if self.fits:
            self.states = spell.whole_chain(self.space, states)
            self.matrix = spell.matrix(self.space, self.states)

    def likelihoods(self, index: int, also: Expr = TRUE) -> list[Any]:
        """For each state, the probability of what is seen at this index."""
        read = self.model.reader((untimed(all_of([*self.seen.get(index, ()), also])),))
        return [read(self.space.states[state]).get((True,), 0) for state in self.states]

    def _column(self, index: int, cells: list[Cell]) -> Observed:
        Budget().spend(len(cells) ** 2 * (20 + (index - self.first) / 2))
        return Observed(
            index, all_of(self.seen[index]) if index in self.seen else None, tuple(cells)
        )

    def _cell(
        self, terms: list[list[Any]], seen: Any, is_worked: bool, is_best: bool = False
    ) -> Cell:
        """A sum of products, or the greatest of them, times the chance of what is seen."""
        values = [_product(term) for term in terms]
        value = (max(values) if is_best else sum(values)) * (1 if seen is None else seen)
        before = values.index(max(values)) if is_best and value else None
        if not is_worked or not value:
            return Cell(value, None, before)
        shown = [
            product_of(map(self.spell, term)) for term, x in zip(terms, values, strict=True) if x
        ]
        inner = op("max", *shown) if is_best and len(shown) > 1 else sum_of(shown)
        return Cell(value, inner if seen is None else op("*", inner, self.spell(seen)), before)

    def forward(self, last: int, best_from: int | None = None) -> PassTable:
        """From `best_from` on, each cell keeps only its best path."""
        columns: list[Observed] = []
        for index in range(self.first, last + 1):
            seen = self.likelihoods(index) if index in self.seen else [None] * len(self.states)
            is_worked, cells = len(columns) <= _WORKED_COLUMNS, []
            for n, state in enumerate(self.states):
                terms = [[self.start.get(state, 0)]]
                if columns:
                    terms = [
                        [cell.value, row[n]]
                        for cell, row in zip(columns[-1].cells, self.matrix.rows, strict=True)
                    ]
                cells.append(
                    self._cell(
                        terms, seen[n], is_worked, best_from is not None and index > best_from
                    )
                )
            columns.append(self._column(index, cells))
        return PassTable("α", self.matrix, tuple(columns))

    def backward(self, first: int) -> PassTable:
        columns = [self._column(self.last, [Cell(1)] * len(self.states))]
        for index in range(self.last - 1, first - 1, -1):
            seen = [[x] if index + 1 in self.seen else [] for x in self.likelihoods(index + 1)]
            cells = [
                self._cell(
                    [
                        [p, *x, cell.value]
                        for p, x, cell in zip(row, seen, columns[-1].cells, strict=True)
                    ],
                    None,
                    len(columns) <= _WORKED_COLUMNS,
                )
                for row in self.matrix.rows
            ]
            columns.append(self._column(index, cells))
        return PassTable("β", self.matrix, tuple(columns))

    def viterbi(self, first: int, last: int) -> PassTable:
        table = self.forward(last, best_from=first)
        columns = table.columns[first - self.first :]
        values = [cell.value for cell in columns[-1].cells]
        path = [values.index(max(values))]
        for column in columns[:0:-1]:
            path.append(column.cells[path[-1]].before or 0)
        return replace(table, letter="δ", columns=columns, path=tuple(path[::-1]))

    def place_of(self, event: Expr) -> int | None:
        """The one state that an event names."""
        read = self.model.reader((untimed(event),))
        places = [n for n, s in enumerate(self.states) if (True,) in read(self.space.states[s])]
        return places[0] if len(places) == 1 else None

    def arrival(self, index: int, place: int, before: int | None = None) -> list[Any]:
        """The chance of starting in a state or of stepping to it, and that of what is then seen."""
        start = self.start.get(self.states[place], 0)
        step = self.spell(start) if before is None else self.matrix.rows[before][place]
        return [step, self.spell(self.likelihoods(index)[place])][: 1 + (index in self.seen)]

    def entries(self, table: PassTable) -> list[Step]:
        """A step for each cell of the column that was found last."""
        index, _, cells = table.columns[-1]
        return [
            Step(
                TABULATED,
                message(table.letter, index, state),
                cell.value,
                decimal=self.spell.decimal,
            )
            for state, cell in zip(self.matrix.states, cells, strict=True)
        ]


def _product(factors: list[Any]) -> Any:
    result: Any = 1
    for factor in factors:
        result *= factor.value if type(factor) is Const else factor
    return result
