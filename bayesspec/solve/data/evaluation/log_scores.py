"""Every test case's log score at once, in floats, one class at a time.

Terms that all classes share are left out. NaN marks a score that floats cannot be trusted with.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from bayesspec.core.errors import SpecError
from bayesspec.datasets.labelled import Array
from bayesspec.numbers.values import Label
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.evaluation.trial import Trial

# A feature's term in each case's log score, from a class and what each case has held back of it.
Term = Callable[[Label, Array], Array]
# A variance is doubted below these shares of the squares that it is the difference of.
_LEAST_OF_CENTRED, _LEAST_OF_RAW = 1e-4, 1e-10


def log_scores(estimates: Estimates, trial: Trial) -> Iterator[Array]:
    """An array for each of the trial's classes."""
    terms = [
        _KINDS.get(column.role, _counted)(estimates, trial, column.name)
        for column in trial.features
        if column.role != "word_counts"
    ]
    for number, group in enumerate(trial.classes):
        held = np.where(trial.actual == number, trial.held, 0).astype(float)
        prior = _prior(estimates, trial, group, held)
        scores = sum((term(group, held) for term in terms), prior)
        yield np.where(prior == -np.inf, prior, scores)


def _float(number: Any) -> float:
    """NaN for a number that is too large or too small to calculate with."""
    return float(number) if not number or 1e-100 < abs(number) < 1e100 else np.nan


def _by_fold(trial: Trial, amounts: Array) -> Array:
    return np.bincount(trial.fold, amounts, trial.fold_count)


def _prior(estimates: Estimates, trial: Trial, group: Label, held: Array) -> Array:
    if estimates.settings.prior not in ("frequency", "smoothed"):
        return np.full(trial.size, np.log(_float(estimates.priors[group])))
    part, _, values, smoothing = estimates.prior_share(group)
    left = _float(part) - _by_fold(trial, held)
    return np.log(left + _float(smoothing.added(values)[0]))[trial.fold]


class _FoldCounts:
    """A column's counts without each fold, for the pairs of a fold and a value that occur."""

    def __init__(self, estimates: Estimates, trial: Trial, name: str) -> None:
        self.trial, self.name, self.estimates = trial, name, estimates
        self.values, self.cases, codes, times = trial.occurrences(name)
        self.times, width = times.astype(float), len(self.values) or 1
        keys = trial.fold[self.cases] * width + codes
        is_seen = np.bincount(keys) > 0 if trial.fold_count * width <= len(keys) else None
        if is_seen is None:
            pairs, self.pair = np.unique(keys, return_inverse=True)
        else:
            pairs, self.pair = np.flatnonzero(is_seen), (np.cumsum(is_seen) - 1)[keys]
        self.fold, self.code = np.divmod(pairs, width)

    def counts(self, group: Label, held: Array) -> tuple[Array, Array]:
        """Each pair's count in the class, and how much of that is in the pair's fold."""
        estimates, name = self.estimates, self.name
        is_text = name in estimates.table.words
        counts = estimates.words(name, group).counts if is_text else estimates.counts(name, group)
        whole = np.array([_float(counts.get(value, 0)) for value in self.values])
        return whole[self.code], np.bincount(
            self.pair, held[self.cases] * self.times, len(self.code)
        )

    def by_case(self, terms: Array) -> Array:
        return np.bincount(self.cases, terms[self.pair] * self.times, self.trial.size)


def _counted(estimates: Estimates, trial: Trial, name: str) -> Term:
    """A category or a multinomial text."""
    pairs = _FoldCounts(estimates, trial, name)
    share = estimates.word_share if name in estimates.table.words else estimates.share

    def term(group: Label, held: Array) -> Array:
        _, whole, values, smoothing = share(name, "", group)
        to_part, to_whole = map(_float, smoothing.added(values))
        counts, in_fold = pairs.counts(group, held)
        wholes = _float(whole) - np.bincount(pairs.fold, in_fold, trial.fold_count)
        return pairs.by_case(np.log((counts - in_fold + to_part) / (wholes[pairs.fold] + to_whole)))

    return term


def _bernoulli(estimates: Estimates, trial: Trial, name: str) -> Term:
    """As if no word were present, and then corrected for those that are."""
    pairs, has_text = _FoldCounts(estimates, trial, name), trial.has(name)
    vocabulary = estimates.vocabulary(name)
    if not vocabulary:
        return lambda group, held: np.zeros(trial.size)

    def term(group: Label, held: Array) -> Array:
        words = estimates.words(name, group)
        to_part, to_whole = estimates.settings.smoothing.added(2)
        to_rest, added = _float(to_whole - to_part), _float(to_part)
        every = np.array([_float(words.counts[word]) for word in vocabulary])
        texts = _float(words.texts) - _by_fold(trial, held * has_text)
        sizes, size_of = np.unique(texts, return_inverse=True)
        counts, in_fold = pairs.counts(group, held)
        # The texts that lack each word, by the whole table's counts and by the fold's own.
        lacking = texts[pairs.fold] - counts
        before, absent = lacking + to_rest, lacking + in_fold + to_rest

        def summed(f: Callable[[Array], Array]) -> Array:
            of_all = np.array([f(size - every + to_rest).sum() for size in sizes])[size_of]
            of_all += np.bincount(pairs.fold, f(absent) - f(before), trial.fold_count)
            present = pairs.by_case(f(counts - in_fold + added) - f(absent))
            return np.asarray(of_all[trial.fold] + present)

        # A logarithm of 0 cannot be taken away again, so the zeros are counted apart.
        logs = summed(lambda x: np.log(np.where(x <= 0, 1, x)))
        logs[summed(lambda x: (x <= 0) * 1.0) > 0] = -np.inf
        logs -= len(vocabulary) * np.log(texts + _float(to_whole))[trial.fold]
        return np.where(has_text, logs, 0)

    return term


def _gaussian(estimates: Estimates, trial: Trial, name: str) -> Term:
    is_filled, multiples, scale = trial.examples.numbers(name)
    is_filled, x = is_filled[trial.rows], np.full(trial.size, np.nan)
    with suppress(OverflowError):
        x = multiples[trial.rows].astype(float) / _float(scale)

    def term(group: Label, held: Array) -> Array:
        mean = variance = np.full(1, np.nan)
        if trial.folds:
            mean, variance = _without_each_fold(estimates, trial, x, held * is_filled)
        else:
            with suppress(SpecError):
                mean, variance = (np.full(1, _float(n)) for n in estimates.normal(name, group))
        variance = np.where(variance > _LEAST_OF_RAW * mean**2, variance, np.nan)
        logs = (x - mean[trial.fold]) ** 2 / variance[trial.fold] + np.log(variance)[trial.fold]
        return np.where(is_filled, np.where(logs < np.inf, -logs / 2, np.nan), 0)

    return term


def _without_each_fold(
    estimates: Estimates, trial: Trial, x: Array, held: Array
) -> tuple[Array, Array]:
    """A class's mean and variance. The other folds are added up, since subtracting loses digits."""
    own = np.flatnonzero(held)
    centre = np.sort(x[own])[len(own) // 2] if len(own) else 0
    fold, gaps, weights = trial.fold[own], x[own] - centre, trial.weights[own]

    def left(power: int) -> Array:
        parts = np.bincount(fold, weights * gaps**power, trial.fold_count)
        sums = np.bincount(fold, (weights - held[own]) * gaps**power, trial.fold_count) * 1.0
        sums[1:] += np.cumsum(parts)[:-1]
        sums[:-1] += np.cumsum(parts[::-1])[-2::-1]
        return sums

    size, total, squares = map(left, range(3))
    spread = squares - total**2 / size
    spread[spread <= _LEAST_OF_CENTRED * squares] = np.nan
    return centre + total / size, spread / (size - (estimates.settings.variance == "sample"))


_KINDS: dict[str, Callable[[Estimates, Trial, str], Term]] = {
    "gaussian": _gaussian,
    "bernoulli": _bernoulli,
}
