"""What naive Bayes learns without one fold: the whole table's counts, less the fold's."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

from bayesspec.datasets.counting import WordCounts
from bayesspec.datasets.labelled import Array
from bayesspec.datasets.source import Moments
from bayesspec.numbers.values import Label, Number
from bayesspec.solve.data.estimates import Estimates, Group
from bayesspec.solve.data.evaluation.trial import Trial


class HeldOut(Estimates):
    def __init__(self, whole: Estimates, trial: Trial, fold: int) -> None:
        super().__init__(whole.rows)
        self.whole, self.trial, self.cases = whole, trial, np.flatnonzero(trial.fold == fold)
        self._counts_left: dict[tuple[str, Group], dict[Any, Number]] = {}
        self._words_left: dict[tuple[str, Group], WordCounts] = {}
        self._moments_left: dict[tuple[str, Group], Moments] = {}

    def vocabulary(self, column: str) -> dict[str, None]:
        return self.whole.vocabulary(column)

    def _held(self, group: Group) -> Array:
        """The fold's cases of one class."""
        return self.cases.compress(self.trial.actual[self.cases] == self.trial.classes.index(group))

    def _less(self, counts: Any, column: str, group: Group) -> Any:
        values, cases, codes, times = self.trial.occurrences(column)
        found, left = np.isin(cases, self._held(group)), Counter(counts)
        sums = np.bincount(codes[found], times[found] * self.trial.held[cases[found]])
        left.subtract({values[code]: int(sums[code]) for code in np.flatnonzero(sums).tolist()})
        return left

    def counts(self, column: str, group: Group) -> dict[Any, Number]:
        if (column, group) not in self._counts_left:
            counts: Any = self.whole.counts(column, group)
            if column != self.target.name:
                counts = self._less(counts, column, group)
            else:
                held = self.trial.held
                counts = {c: n - int(held[self._held(c)].sum()) for c, n in counts.items()}
            self._counts_left[column, group] = counts
        return self._counts_left[column, group]

    def words(self, column: str, group: Group) -> WordCounts:
        if (column, group) not in self._words_left:
            words, cases = self.whole.words(column, group), self._held(group)
            texts = words.texts
            if self.table.columns[column].role == "bernoulli":
                texts -= int(self.trial.held[cases] @ self.trial.has(column)[cases])
            self._words_left[column, group] = WordCounts(
                texts, self._less(words.counts, column, group)
            )
        return self._words_left[column, group]

    def moments(self, column: str, group: Label) -> Moments:
        if (column, group) not in self._moments_left:
            is_filled, multiples, scale = self.trial.examples.numbers(column)
            rows = self.trial.rows[cases := self._held(group)]
            weights = (self.trial.held[cases] * is_filled[rows]).astype(object)
            numbers = multiples[rows].astype(object)
            total, squares = (weights * numbers).sum(), (weights * numbers**2).sum()
            held = Moments(weights.sum(), Fraction(total, scale), Fraction(squares, scale**2))
            self._moments_left[column, group] = self.whole.moments(column, group).plus(held, -1)
        return self._moments_left[column, group]
