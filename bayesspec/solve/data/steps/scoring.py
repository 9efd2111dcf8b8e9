"""Steps for naive Bayes across the classes: scores, evidence, posteriors and the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bayesspec.numbers.arithmetic import by_size, divide, total
from bayesspec.numbers.values import UNDEFINED, Label, Number, Value, is_number
from bayesspec.query.evaluation import evaluate, may_be_undefined
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    all_of,
    conjuncts,
    equals,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.data.classifier import MOMENTS
from bayesspec.solve.data.evidence import Evidence
from bayesspec.solve.data.scope import columns_in
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.factors import EvidenceFactor, FactorDeriver, RemainingFactors
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import TABULATED, Detail, Rule, Step, Working, derive

# Of more classes, only the two with the highest scores are worked out in full.
_MOST_CLASSES = 6


@dataclass(frozen=True)
class Scores(Detail):
    """The classes side by side: each tuple of values has one for each class."""

    features: Expr
    classes: tuple[Label, ...]
    priors: tuple[Value, ...]
    factors: tuple[tuple[EvidenceFactor | RemainingFactors, tuple[Value, ...]], ...]
    scores: tuple[Number, ...]
    # Each score's share of their sum, unless that is 0 or is not the denominator in use.
    posteriors: tuple[Number, ...]


@dataclass(frozen=True)
class Measured(Detail):
    """A query's values of Gaussian features."""

    values: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Marginals(Detail):
    """The classes' values under `evidence = "marginals"`, which need not sum to 1."""

    whole: Number


class ScoreDeriver(FactorDeriver):
    def working(self, query: Expr) -> Working:
        return Deriver.working(self, self.rows.on_same_rows(query, self.classifier.is_counted))

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        is_of_rows = self.classifier.is_counted(measure) or self.classifier.is_estimate(measure)
        if kind in MOMENTS and not is_of_rows:
            key, formula = self.classifier.moment(measure)
            rule = Rule(key)
            if formula == Const(UNDEFINED):
                return Step(rule, measure, UNDEFINED)
            return self.by(rule, measure, formula)
        if kind == "score":
            return self._score(measure)
        if kind == "likelihood" and given:
            group, features = self.classifier.scored(measure)
            self._exhibit(features)
            return self.within(measure, group)
        if kind == "likelihood":
            return self._mass(measure)
        if kind == "argmax" and args[0] == self.classifier.target:
            evidence = self.splitter.sort(conjuncts(given))
            if self._is_plain(evidence, conjuncts(given)) and self._possible(evidence):
                scores = self._scores(evidence)
                value, beside = self.answer(measure), self._beside(evidence, scores)
                return Step(rules.DECISION, measure, value, None, tuple(scores), detail=beside)
        if kind in ("dist", "argmax"):
            # The general rules would ask for the probability of a measurement.
            return self.from_distribution(measure)
        if kind in ("independent", "disjoint") and self.splitter.sort(conjuncts(given)).measured:
            return self._relation(measure)
        return super().measure(measure)

    def _exhibit(self, features: Sequence[Expr]) -> None:
        measured = Measured(tuple(self.splitter.sort(features).measured.items()))
        is_shown = any(
            isinstance(shown, Measured) and {*measured.values} <= {*shown.values}
            for shown in self.exhibits
        )
        if measured.values and not is_shown:
            self.exhibits.append(measured)

    def _is_plain(self, evidence: Evidence, events: Sequence[Expr]) -> bool:
        """Whether each event is about the class alone, or about features alone."""
        is_apart = self.classifier.target.name not in columns_in(evidence.features)
        return is_apart and not may_be_undefined(events)

    def _possible(self, evidence: Evidence) -> list[Label]:
        return [group for group in evidence.classes if self.estimates.priors[group]]

    def probability(self, measure: Measure) -> Step:
        events, conditions = conjuncts(measure.args[0]), conjuncts(measure.given)
        if not conditions:
            return self._mass(measure)
        event, given = self.splitter.sort(events), self.splitter.sort(conditions)
        both = list(dict.fromkeys([*events, *conditions]))
        if not self._is_plain(self.splitter.sort(both), both):
            return Step(rules.COMBINED, measure, self.answer(measure))
        if len(self._possible(given)) == 1 == len(given.classes) and event.features == events:
            if not given.features:
                return self.within(measure, given.classes[0])
            if {*columns_in(events)}.isdisjoint(columns_in(conditions)):
                alone = probability(measure.args[0], self.named(given.classes[0]))
                if is_number(self.answer(measure)):
                    return self.by(Rule("data.irrelevant"), measure, alone)
        evidence = self.subject_of(all_of(conditions), None)
        if event.features or given.features != conditions or not self._possible(event):
            formula = op("/", self.subject_of(all_of(both), None), evidence)
            return self.by(rules.CONDITIONAL, measure, formula)
        top = sum_of(self._subject(group, conditions) for group in self._possible(event))
        step = self.by(rules.POSTERIOR, measure, op("/", top, evidence))
        if self.settings.evidence == "marginals" and is_number(step.value):
            any_class = op("in", self.classifier.target, *map(Const, given.classes))
            whole = self.answer(probability(any_class, conditions))
            return replace(step, detail=Marginals(whole)) if is_number(whole) else step
        return step

    def _subject(self, group: Label, features: Sequence[Expr]) -> Measure:
        """A class's score, which with no features is its prior."""
        prior = probability(equals(self.classifier.target, group), features)
        return prior._replace(kind="score") if features else prior

    def _mass(self, measure: Measure) -> Step:
        """The probability or density of events, with no condition."""
        events = conjuncts(measure.args[0])
        evidence = self.splitter.sort(events)
        if len(evidence.classes) == 1 and events == self.named(evidence.classes[0]):
            return self.prior(measure, evidence.classes[0])
        if not self._is_plain(evidence, events):
            return Step(rules.COMBINED, measure, self.answer(measure))
        if self.classifier.is_marginal(events):
            return self.within(measure, None)
        scores = self._scores(evidence)
        formula = sum_of(score.subject for score in scores)
        if len(scores) < 2 or not evidence.features:
            return derive(
                rules.JOINT if evidence.features else rules.ADDITION, measure, formula, scores
            )
        return derive(rules.EVIDENCE, measure, formula, scores, self._beside(evidence, scores))

    def _scores(self, evidence: Evidence) -> list[Step]:
        subjects = [self._subject(group, evidence.features) for group in self._possible(evidence)]
        if len(subjects) > _MOST_CLASSES:
            values = {subject: self.answer(subject) for subject in subjects}
            if all(map(is_number, values.values())):
                for subject in sorted(subjects, key=lambda s: by_size(values[s]))[:-2]:  # type: ignore[arg-type]
                    self._steps.setdefault(subject, Step(TABULATED, subject, values[subject]))
        return [self.step(subject) for subject in subjects]

    def _score(self, measure: Measure) -> Step:
        group, features = self.classifier.scored(measure)
        self._exhibit(features)
        terms = self.terms(features, group) if self.estimates.priors[group] else []
        formula = product_of([self._subject(group, []), *(term for _, term in terms)])
        return self.by(rules.SCORE, measure, formula, self.texts(features))

    def _beside(self, evidence: Evidence, steps: Sequence[Step]) -> Scores | None:
        classes, scores = self._possible(evidence), tuple(step.value for step in steps)
        if not evidence.features or len(classes) < 2 or not all(map(is_number, scores)):
            return None
        terms = [self.terms(evidence.features, c) for c in classes[: _MOST_CLASSES + 1]]
        factors = [
            (
                row[0][0],
                tuple(evaluate(term, lambda leaf: self.step(leaf).value) for _, term in row),
            )
            for row in (zip(*terms, strict=True) if len(classes) <= _MOST_CLASSES else ())
        ]
        numbers: Any = scores
        whole = total(numbers) if self.settings.evidence == "total" else 0
        return Scores(
            all_of(evidence.features),
            tuple(classes),
            tuple(self.estimates.priors[group] for group in classes),
            tuple(factors),
            numbers,
            tuple(divide(score, whole) for score in numbers) if whole else (),
        )
