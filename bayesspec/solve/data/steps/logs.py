"""Naive Bayes by `method = "logs"`."""

from collections.abc import Sequence
from dataclasses import replace

from bayesspec.numbers.values import Label, is_number
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Symbol,
    op,
    sum_of,
)
from bayesspec.solve.data.evidence import Evidence
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.scoring import Ranked, ScoreDeriver
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import NoRoute
from bayesspec.solve.steps.step import TABULATED, Step, Working, derive, in_order


class LogDeriver(ScoreDeriver):
    """Takes every score by its logarithm."""

    def working(self, query: Expr) -> Working:
        working = super().working(query)
        if all(step.rule != rules.LOGS for step in in_order(working.result)):
            raise NoRoute
        return working

    def scores(self, evidence: Evidence) -> tuple[tuple[Step, ...], Ranked | None]:
        return self._for_each_class(evidence, self._log_score, self._listed_log)

    def _listed_log(self, score: Measure) -> Step:
        """It goes by a letter, so that later formulas can take it whole."""
        if score.given is None or not is_number(value := self.answer(op("ln", score))):
            raise NoRoute
        group = Const(self.classifier.scored(score)[0])
        return Step(TABULATED, Symbol("L", (group,), arguments=(score.given,)), value, decimal=True)

    def _log_score(self, score: Measure) -> Step:
        letter = self._listed_log(score).subject
        worked = replace(self._logs("ln", score), subject=letter, decimal=True)
        return self._steps.setdefault(letter, worked)

    def score(self, measure: Measure) -> Step:
        log = self._log_score(measure)
        return derive(general.ARITHMETIC, measure, op("exp", log.subject), [log])

    def posterior(self, measure: Measure, classes: Sequence[Label], given: Evidence) -> Step:
        """Bayes' formula, divided through by the class's own score."""
        if self.settings.evidence != "total" or len(classes) > 1:
            return super().posterior(measure, classes, given)
        logs, ranked = self.scores(given)
        own = self._listed_log(self._subject(classes[0], given.features)).subject
        others = (op("exp", op("-", log.subject, own)) for log in logs if log.subject != own)
        formula = op("/", Const(1), sum_of([Const(1), *others]))
        return derive(rules.POSTERIOR_FROM_LOGS, measure, formula, logs, ranked)
