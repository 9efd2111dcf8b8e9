"""A classifier's predictions for its test cases, and the measures of how good they are.

Floats settle nearly every case. Where two classes come close, the exact scores decide.
"""

from collections import Counter
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import KeyPath, SpecError, error
from bayesspec.datasets.labelled import Array, LabelledRows
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, refined, total
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, Number, Tie, Value
from bayesspec.query.evaluation import evaluate
from bayesspec.query.measures import most_probable
from bayesspec.query.tree import Const, Expr, Measure, Symbol, leaves, op, sum_of
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.evaluation.held_out import HeldOut
from bayesspec.solve.data.evaluation.log_scores import log_scores
from bayesspec.solve.data.evaluation.trial import LEAVE_ONE_OUT, Trial

# Log scores closer than this, and this share of their size, are too close to call.
_CLOSE, _CLOSE_SHARE = 1e-7, 1e-8
# One exact factor costs about as much as so many multiplications in a table.
_FACTOR_WORK = 20
MOST_IN_MATRIX = 10
_TP, _FP, _FN = map(Symbol, ["TP", "FP", "FN"])
_RATIOS = {
    "precision": op("/", _TP, op("+", _TP, _FP)),
    "recall": op("/", _TP, op("+", _TP, _FN)),
    "f1": op("/", op("*", Const(2), _TP), op("+", op("*", Const(2), _TP), _FP, _FN)),
}


class Predictions(NamedTuple):
    """Each case's class, by position in the trial's `classes`, and whether a tie gave it."""

    predicted: Array
    is_tied: Array


class Tester:
    def __init__(
        self, estimates: Estimates, examples: LabelledRows, folds: int | str | None, key: KeyPath
    ) -> None:
        self.estimates, self.examples, self.folds, self.key = estimates, examples, folds, key
        self.trained_for = lru_cache(maxsize=20)(self._trained_for)

    @cached_property
    def trial(self) -> Trial:
        return Trial(self.estimates, self.examples, self.folds, self.key)

    def _trained_for(self, fold: int) -> Estimates:
        return HeldOut(self.estimates, self.trial, fold) if self.folds else self.estimates

    def features(self, case: int) -> dict[str, Any]:
        """The values that count in a case's score."""
        values = self.trial.values(case).items()
        return {name: value for name, value in values if self.trial.is_possible(name, value)}

    def scores(self, case: int) -> dict[Any, Number]:
        """A case's exact score for each class."""
        estimates, features = self.trained_for(int(self.trial.fold[case])), self.features(case)
        scores = {}
        for group in self.trial.classes:
            try:
                scores[group] = estimates.score(features, group)
            except ZeroDivisionError:
                message = Message("evaluation.nothing-learned", group=label_text(group))
                raise self._in_fold(error("bad-data", message), case) from None
            except SpecError as failure:
                raise self._in_fold(failure, case) from None
        return scores

    def _in_fold(self, failure: SpecError, case: int) -> SpecError:
        if not self.folds:
            return failure
        fault, number = failure.faults[0], int(self.trial.fold[case]) + 1
        key = "evaluation.without-row" if self.folds == LEAVE_ONE_OUT else "evaluation.without-fold"
        return SpecError(fault._replace(text=Message(key, number=number, message=fault.text)))

    @cached_property
    def predictions(self) -> Predictions:
        trial = self.trial
        if trial.size * len(trial.classes) * len(trial.features) > limits.TEST_FACTORS:
            raise limits.too_large(Message("evaluation.factors"), limits.TEST_FACTORS)
        best = second = np.full(trial.size, -np.inf)
        predicted = np.zeros(trial.size, np.int64)
        with np.errstate(all="ignore"):
            for number, scores in enumerate(log_scores(self.estimates, trial)):
                predicted[scores > best] = number
                best, second = (
                    np.maximum(best, scores),
                    np.maximum(second, np.minimum(best, scores)),
                )
            is_clear = best - second > _CLOSE + _CLOSE_SHARE * abs(best)
        found = Predictions(predicted, best == -np.inf)
        self._settle(np.flatnonzero(~is_clear & ~found.is_tied), found)
        return found

    def _settle(self, cases: Array, found: Predictions) -> None:
        """Decide these cases exactly, a fold at a time. Cases that are alike are scored once."""
        trial, budget = self.trial, Budget()
        words = sum(
            len(self.estimates.vocabulary(c.name)) for c in trial.features if c.role == "bernoulli"
        )
        work = _FACTOR_WORK * len(trial.classes) * (len(trial.features) + words)
        decided: dict[tuple[Any, ...], Any] = {}
        for case in cases[np.argsort(trial.fold[cases], kind="stable")].tolist():
            held = trial.actual[case] if self.folds == LEAVE_ONE_OUT else trial.fold[case]
            if (key := (int(held), *self.features(case).items())) not in decided:
                budget.spend(work + (trial.size // 20 if self.folds == LEAVE_ONE_OUT else 0))
                decided[key] = refined(partial(self._best, case))
            found.is_tied[case] = is_tied = isinstance(best := decided[key], Tie)
            found.predicted[case] = trial.classes.index(best.states[0] if is_tied else best)

    def _best(self, case: int) -> Value:
        return most_probable(self.scores(case))

    @cached_property
    def confusion(self) -> dict[tuple[Label, Label], Number]:
        """How many test rows have each true class and predicted class."""
        trial, counts = self.trial, dict[tuple[Label, Label], Number]()
        columns = (trial.actual, self.predictions.predicted, trial.weights)
        cases = Counter(zip(*(column.tolist() for column in columns), strict=True))
        for (actual, predicted, weight), times in cases.items():
            pair = trial.classes[actual], trial.classes[predicted]
            counts[pair] = add(counts.get(pair, 0), weight * times)
        return counts

    def formula(self, measure: Measure) -> tuple[Expr, dict[Expr, Any]]:
        """A measure in terms of the confusion matrix, and the counts that its letters stand for."""
        classes: Any = [evaluate(arg) for arg in measure.args]
        matrix = self.confusion
        if measure.kind == "confusion":
            return Const(matrix.get(tuple(classes), 0)), {}
        if measure.kind == "accuracy":
            right = [matrix.get((group, group), 0) for group in self.estimates.classes]
            right = right if len(right) <= MOST_IN_MATRIX else [total(right)]
            return op("/", sum_of(map(Const, right)), Const(total(matrix.values()))), {}
        misses = [(pair, n) for pair, n in matrix.items() if pair[0] != pair[1]]
        counts: dict[Expr, Any] = {
            _TP: matrix.get((classes[0], classes[0]), 0),
            _FP: total(n for (_, predicted), n in misses if predicted == classes[0]),
            _FN: total(n for (actual, _), n in misses if actual == classes[0]),
        }
        return (formula := _RATIOS[measure.kind]), {name: counts[name] for name in leaves(formula)}

    def measure(self, measure: Measure) -> Value:
        formula, counts = self.formula(measure)
        return evaluate(formula, counts.__getitem__)
