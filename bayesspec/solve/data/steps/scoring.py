"""Steps for naive Bayes across the classes: scores, evidence, posteriors and the decision."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.values import UNDEFINED, Label, Number, is_number
from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    conjuncts,
    equals,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.data.classifier import MOMENTS
from bayesspec.solve.data.estimates import Share
from bayesspec.solve.data.evidence import Evidence
from bayesspec.solve.data.scope import columns_in
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.factors import EvidenceFactor, FactorDeriver
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import TABULATED, Detail, Rule, Step, Working, derive

# Of more classes, only the two with the highest scores are worked out in full.
MOST_CLASSES = 4
_LOGARITHMS = ("ln", "log2", "log10")


class FactorValues(NamedTuple):
    """One factor's value in each of some classes, with its counts if it is a share of them."""

    factor: EvidenceFactor
    values: tuple[Number, ...]
    shares: tuple[Share | None, ...]


@dataclass(frozen=True)
class Scores(Detail):
    """The likeliest classes side by side, best first. `by_risk` if losses decide among actions."""

    features: tuple[Expr, ...]
    classes: tuple[Label, ...]
    priors: tuple[Number, ...]
    factors: tuple[FactorValues, ...]
    scores: tuple[Number, ...]
    by_risk: bool = False


@dataclass(frozen=True)
class Ranked(Detail):
    """The scores of many classes, or their logarithms, best first."""

    scores: tuple[tuple[Label, Step], ...]


@dataclass(frozen=True)
class Measured(Detail):
    """The value of one Gaussian feature, whose density is asked for."""

    column: str
    value: Number


@dataclass(frozen=True)
class Marginals(Detail):
    """The classes' values under `evidence = "marginals"`, which need not sum to 1."""

    whole: Number


class ScoreDeriver(FactorDeriver):
    _asked: Expr | None = None

    def working(self, query: Expr) -> Working:
        self._asked = query
        return Deriver.working(self, self.rows.on_same_rows(query, self.classifier.is_counted))

    def step(self, expr: Expr) -> Step:
        """The logarithm of a product is found as a sum."""
        if expr not in self._steps and type(expr) is Op and expr.op in _LOGARITHMS:
            inner = expr.args[0]
            is_product = type(inner) is Measure and inner.kind in ("score", "likelihood")
            if is_product and is_number(self.answer(expr)) and not self._has_measures(inner):
                logs = self._logs(expr.op, inner)  # type: ignore[arg-type]
                if len(logs.inputs) > 1:
                    self._steps[expr] = logs
        return super().step(expr)

    def _has_measures(self, measure: Any) -> bool:
        return self.model.with_inner_values(measure) is not measure

    def _logs(self, name: str, product: Measure) -> Step:
        def logarithm(term: Any) -> Expr:
            if type(term) is Op and term.op == "^":
                return op("*", term.args[1], op(name, term.args[0]))
            return op(name, term)

        formula = sum_of(map(logarithm, self._factors_of(product)))
        return self.with_estimates(rules.LOGS, op(name, product), formula)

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
            return self.score(measure)
        if kind == "likelihood" and given:
            group, features = self.classifier.scored(measure)
            if (
                measure == self._asked
                and len(features) == 1
                and (pair := self.splitter.measurement(features[0]))
            ):
                is_normal = self.rows.table.columns[pair[0]].role == "gaussian"
                self.exhibits += [Measured(*pair)] if is_normal else []
            return self.within(measure, group)
        if kind == "likelihood":
            return self._mass(measure)
        if kind == "argmax" and args[0] == self.classifier.target:
            evidence = self.splitter.sort(conjuncts(given))
            if self._is_plain(evidence, conjuncts(given)) and self._possible(evidence):
                scores, ranked = self.scores(evidence)
                return Step(
                    rules.DECISION, measure, self.answer(measure), None, scores, detail=ranked
                )
        if kind in ("dist", "argmax"):
            # The general rules would ask for the probability of a measurement.
            return self.from_distribution(measure)
        if kind in ("independent", "disjoint") and self.splitter.sort(conjuncts(given)).measured:
            return self._relation(measure)
        return super().measure(measure)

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
        if event.features or given.features != conditions or not self._possible(event):
            formula = op(
                "/", self.subject_of(all_of(both), None), self.subject_of(all_of(conditions), None)
            )
            return self.by(rules.CONDITIONAL, measure, formula)
        step = self.posterior(measure, self._possible(event), given)
        if self.settings.evidence == "marginals" and is_number(step.value):
            any_class = op("in", self.classifier.target, *map(Const, given.classes))
            whole = self.answer(probability(any_class, conditions))
            return replace(step, detail=Marginals(whole)) if is_number(whole) else step
        return step

    def posterior(self, measure: Measure, classes: Sequence[Label], given: Evidence) -> Step:
        """Bayes' formula. With two classes, its denominator is written out as their scores."""
        top = sum_of(self._subject(group, given.features) for group in classes)
        whole = self.subject_of(all_of(given.features), None)
        is_defined = is_number(self.answer(measure))
        if self.settings.evidence != "total" or len(given.classes) > 2 or not is_defined:
            return self.by(rules.POSTERIOR, measure, op("/", top, whole))
        scores, _ = self.scores(given)
        formula = op("/", top, sum_of(score.subject for score in scores))
        return derive(rules.POSTERIOR, measure, formula, scores)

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
        scores, ranked = ScoreDeriver.scores(self, evidence)
        formula = sum_of(score.subject for score in scores)
        if len(scores) < 2 or not evidence.features:
            return derive(
                rules.JOINT if evidence.features else rules.ADDITION, measure, formula, scores
            )
        return derive(rules.EVIDENCE, measure, formula, scores, ranked)

    def scores(self, evidence: Evidence) -> tuple[tuple[Step, ...], Ranked | None]:
        """A step for each class that is possible; and if they are many, a table of them."""
        return self._for_each_class(
            evidence, self.step, lambda score: Step(TABULATED, score, self.answer(score))
        )

    def _for_each_class(
        self,
        evidence: Evidence,
        worked: Callable[[Measure], Step],
        listed: Callable[[Measure], Step],
    ) -> tuple[tuple[Step, ...], Ranked | None]:
        subjects = {c: self._subject(c, evidence.features) for c in self._possible(evidence)}
        values: Any = {group: self.answer(subject) for group, subject in subjects.items()}
        are_numbers = all(map(is_number, values.values()))
        if are_numbers and evidence.features and len(values) > 1 and any(values.values()):
            with suppress(ZeroDivisionError):
                beside = self.side_by_side(evidence.features, values)
                self.exhibits += [beside] if beside not in self.exhibits else []
        if len(subjects) <= MOST_CLASSES or not are_numbers:
            return tuple(map(worked, subjects.values())), None
        order = _best_first(values)
        steps = {c: (worked if n < 2 else listed)(subjects[c]) for n, c in enumerate(order)}
        return tuple(steps[c] for c in subjects), Ranked(tuple(steps.items()))

    def _factors_of(self, product: Measure) -> list[Expr]:
        """The terms of a score or a likelihood."""
        if product.kind == "likelihood" and not product.given:
            return [product]
        group, features = self.classifier.scored(product)
        if product.kind == "likelihood":
            return self.terms(features, group)
        terms = self.terms(features, group) if self.estimates.priors[group] else []
        return [self._subject(group, []), *terms]

    def score(self, measure: Measure) -> Step:
        return self.with_estimates(rules.SCORE, measure, product_of(self._factors_of(measure)))

    def side_by_side(self, features: Sequence[Expr], scores: Mapping[Label, Number]) -> Scores:
        classes = [c for c in _best_first(scores) if self.estimates.priors[c]][:MOST_CLASSES]
        factors = (
            FactorValues(
                factor,
                tuple(self.factor_value(factor, group) for group in classes),
                tuple(self.share_of(factor.event, group) for group in classes),
            )
            for factor in self.factors(features)
        )
        priors = tuple(self.estimates.priors[group] for group in classes)
        own = tuple(scores[group] for group in classes)
        by_risk = type(self._asked) is Measure and self._asked.kind in ("risk", "decide")
        return Scores(tuple(features), tuple(classes), priors, tuple(factors), own, by_risk)


def _best_first(scores: Mapping[Label, Number]) -> list[Label]:
    return sorted(scores, key=lambda group: by_size(scores[group]), reverse=True)
