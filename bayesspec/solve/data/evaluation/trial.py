"""Which rows are tested, and which training rows are held back meanwhile."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, error, nearest
from bayesspec.datasets.columns import Column
from bayesspec.datasets.labelled import Array, LabelledRows
from bayesspec.datasets.roles import COUNTED_TEXT, ROW_NAMES
from bayesspec.datasets.source import shortened
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Exact
from bayesspec.solve.data.estimates import Estimates

LEAVE_ONE_OUT = "leave-one-out"
# Whole numbers up to this are exact as floats, and so are their differences.
_MOST_WEIGHT = 10**15


class Occurrences(NamedTuple):
    """Entry i says that case `cases[i]` has `values[codes[i]]`, `times[i]` times."""

    values: list[Any]
    cases: Array
    codes: Array
    times: Array


class Trial:
    """The test cases: each is a row of `examples` with a class, and stands for `weights` rows.

    While a fold is tested, `held` rows of each of its cases are taken out of the training counts.
    Separate test rows are one fold, with none held. `classes` are in the order that breaks ties.
    """

    def __init__(
        self, estimates: Estimates, examples: LabelledRows, folds: int | str | None, key: KeyPath
    ) -> None:
        self.examples, self.table, self.folds = examples, estimates.table, folds
        self.target = estimates.target
        self.classes = list({**estimates.counts(self.target.name, None), **self.target.states})  # type: ignore[dict-item]
        self.features = list(self._features())
        amounts, codes = examples.weights()
        weights = np.array(amounts, object)[codes]
        if folds:
            weights = self._whole(amounts, key)[codes]
        self.rows, self.fold = np.arange(len(codes)), np.zeros(len(codes), np.int64)
        if folds == LEAVE_ONE_OUT:
            self.fold = self.rows
        elif isinstance(folds, int):
            self.rows, self.fold, weights = _dealt(weights, folds, key)
        actual = self._actual()[self.rows]
        self.unlabelled: Exact = sum(weights[actual < 0].tolist())
        kept = (actual >= 0) & (weights != 0)
        self.rows, self.fold, self.actual = self.rows[kept], self.fold[kept], actual[kept]
        self.weights = weights[kept]
        self.size, self.fold_count = len(self.rows), int(self.fold.max(initial=0)) + 1
        self.held = self.weights if isinstance(folds, int) else np.full(self.size, int(bool(folds)))
        self.occurrences = cache(self._occurrences)

    def _features(self) -> Iterator[Column]:
        for column in self.table.columns.values():
            if column.role == "class" or (column.name == ROW_NAMES and not column.role):
                continue
            if column.unusable:
                raise column.unusable()
            if column.sort == "number" and not column.role:
                message = Message("evaluation.unlisted", name=column.name)
                raise error("bad-query", message)
            yield column

    def _whole(self, amounts: list[Exact], key: KeyPath) -> Array:
        if any(amount.denominator != 1 for amount in amounts):
            raise error("unsupported", Message("evaluation.part-rows"), key)
        if self.table.weight > _MOST_WEIGHT:
            raise limits.too_large(Message("evaluation.weight"), _MOST_WEIGHT).at(key)
        return np.array([int(amount) for amount in amounts])

    def _actual(self) -> Array:
        """Each row's class, by its position in `classes`; −1 if it has none."""
        name, examples = self.target.name, self.examples
        values, codes = examples.categories(name)
        positions = {None: -1, **{group: n for n, group in enumerate(self.classes)}}
        for code, value in enumerate(values):
            if value not in positions:
                text, column = shortened(label_text(value)), examples.position(name)
                remedy = nearest(text, map(label_text, self.classes))
                message = Message("evaluation.new-class", text=text, name=name, remedy=remedy)
                cell = examples.cells(int(np.argmax(codes == code)))[column]
                raise examples.table.sheet.fault_at(cell, column, message)
        return np.array([positions[value] for value in values])[codes]

    def values(self, case: int) -> dict[str, Any]:
        """What a case has in each column, but for missing cells."""
        examples, cells = self.examples, self.examples.cells(int(self.rows[case]))
        names = (column.name for column in self.features if column.position >= 0)
        found = ((name, examples.meaning(name)(cells[examples.position(name)])) for name in names)
        return {name: value for name, value in found if value is not None}

    def is_possible(self, name: str, value: Any) -> bool:
        column = self.table.columns[name]
        return column.role not in ("", "categorical") or value in column.states

    def has(self, name: str) -> Array:
        """Which cases have a cell in this column."""
        values, codes = self.examples.categories(name)
        return np.array([value is not None for value in values])[codes[self.rows]]

    def _occurrences(self, name: str) -> Occurrences:
        """A column's categories or words, without those that the training table lacks."""
        column = self.table.columns[name]
        if name == COUNTED_TEXT and column.position < 0:
            return self._counted_words()
        values, codes = self.examples.categories(name)
        codes = codes[self.rows]
        if column.sort == "text":
            return self._words(column, values, codes)
        known = {value: n for n, value in enumerate(v for v in values if v in column.states)}
        codes = np.array([known.get(value, -1) for value in values])[codes]
        cases = np.flatnonzero(codes >= 0)
        return Occurrences(list(known), cases, codes[cases], np.ones(len(cases), np.int8))

    def _counted_words(self) -> Occurrences:
        words = [column.name for column in self.features if column.role == "word_counts"]
        counts = (self.examples.categories(word) for word in words)
        table = np.stack([np.array([n or 0 for n in ns])[codes[self.rows]] for ns, codes in counts])
        codes, cases = np.nonzero(table)
        return Occurrences(words, cases, codes, table[codes, cases])

    def _words(self, column: Column, texts: list[Any], text_of: Array) -> Occurrences:
        vocabulary = {w for words in self.table.words[column.name].values() for w in words.counts}
        known: dict[str, int] = {}
        spelled = []
        for text in texts:
            words = (text or "").split()
            words = dict.fromkeys(words) if column.role == "bernoulli" else words
            spelled.append([known.setdefault(w, len(known)) for w in words if w in vocabulary])
        codes = np.array([code for text in text_of.tolist() for code in spelled[text]], np.int64)
        cases = np.repeat(np.arange(self.size), np.array(list(map(len, spelled)))[text_of])
        return Occurrences(list(known), cases, codes, np.ones(len(cases), np.int8))


def _dealt(weights: Array, folds: int, key: KeyPath) -> tuple[Array, Array, Array]:
    """Row i goes to fold i mod `folds`, as if each were written out as often as its weight says."""
    if folds > (whole := int(weights.sum())):
        raise error("bad-data", Message("evaluation.few-rows", folds=folds, rows=whole), key)
    parts = np.minimum(weights, folds)
    if parts.sum() > limits.TEST_CELLS:
        raise limits.too_large(Message("evaluation.cells"), limits.TEST_CELLS).at(key)
    rows = np.repeat(np.arange(len(weights)), parts)
    turn = np.arange(len(rows)) - (np.cumsum(parts) - parts)[rows]
    first = (np.cumsum(weights) - weights)[rows]
    return rows, (first + turn) % folds, (weights[rows] - turn - 1) // folds + 1
