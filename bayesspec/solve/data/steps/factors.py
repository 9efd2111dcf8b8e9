"""Steps for naive Bayes within one class: its prior, and each feature's factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from bayesspec.datasets.roles import COUNTED_TEXT
from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import UNDEFINED, Exact, Label, Number, Value, rational
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    assignment,
    conjuncts,
    equals,
    leaves,
    negation,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.estimates import Group, Share
from bayesspec.solve.data.evidence import column_of
from bayesspec.solve.data.ranges import stretches
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.counted import RowDeriver
from bayesspec.solve.steps.step import Detail, Rule, Step, derive, given, is_decimal

# Of more factors than the first number, the second are derived and the rest are one product.
MOST_FACTORS, _FIRST_FACTORS = 12, 6
_MOST_VALUES, _MOST_ABSENT = 6, 4
REST = "R"
_RULES_OF_WORDS = {"bernoulli": rules.BERNOULLI, "multinomial": rules.MULTINOMIAL}


class EvidenceFactor(NamedTuple):
    """An event's probability or density, to a `power`. With none, the event did not happen."""

    event: Expr
    power: int = 1


@dataclass(frozen=True)
class RemainingFactors(Detail):
    """The number of factors that are too many to show, which may all be of absent words."""

    factors: int
    are_absent: bool


@dataclass(frozen=True)
class Estimated(Detail):
    share: Share


class FactorDeriver(RowDeriver):
    def __init__(self, classifier: Classifier) -> None:
        super().__init__(classifier, classifier.rows)
        self.classifier, self.splitter = classifier, classifier.splitter
        self.estimates, self.settings = classifier.estimates, classifier.settings

    def named(self, group: Group) -> list[Expr]:
        """The condition of being in a class."""
        return [] if group is None else [equals(self.classifier.target, group)]

    def prior(self, measure: Measure, group: Label) -> Step:
        prior = self.settings.prior
        if not isinstance(prior, str):
            return replace(given(measure, prior[group]), rule=rules.PRIOR)
        if prior == "uniform":
            classes = Const(len(self.estimates.classes))
            return derive(rules.PRIOR, measure, op("/", Const(1), classes))
        return self._share(rules.PRIOR, measure, self.estimates.prior_share(group))

    def _share(self, rule: Rule, subject: Expr, share: Share) -> Step:
        top: Expr = Const(share.part)
        bottom: Expr = Const(share.whole)
        if share.smoothing:
            size, is_m, p = share.smoothing
            values = Const(share.values)
            if is_m:
                top = op("+", top, op("*", size, p or op("/", Const(1), values)))
                bottom = op("+", bottom, size)
            else:
                top = op("+", top, size)
                bottom = op("+", bottom, values if size.value == 1 else op("*", size, values))
        return derive(rule, subject, op("/", top, bottom), detail=Estimated(share))

    def factors(self, features: Sequence[Expr]) -> list[EvidenceFactor]:
        """Independent parts of the evidence: a text gives one for each word."""
        factors = []
        for event in self._independent(features):
            atom = self.classifier.atoms.of(event)
            if atom == [event] and type(event) is Op and event.op == "=":
                column, text = column_of(event), str(evaluate(event.args[1]))
                words = self.estimates.text_factors(column, text).items()
                factors += [EvidenceFactor(op("has", Var(column), Const(w)), n) for w, n in words]
            elif (pair := self.splitter.measurement(event)) and self._counts_a_word(pair[0]):
                word = op("has", Var(COUNTED_TEXT), Const(pair[0]))
                factors += [EvidenceFactor(word, pair[1])] if pair[1] else []
            else:
                factors.append(EvidenceFactor(event))
        return factors

    def _counts_a_word(self, column: str) -> bool:
        return self.rows.table.columns[column].role == "word_counts"

    def _independent(self, events: Sequence[Expr]) -> list[Expr]:
        """The events, with those that have an atom in common joined."""
        groups: dict[int, list[Expr]] = {}
        group_of: dict[Expr, int] = {}
        for number, event in enumerate(dict.fromkeys(events)):
            linked = sorted({group_of[a] for a in self.classifier.atoms.of(event) if a in group_of})
            groups[number] = [*(earlier for n in linked for earlier in groups.pop(n)), event]
            group_of.update(dict.fromkeys(self.classifier.atoms.of(*groups[number]), number))
        return [all_of(group) for group in groups.values()]

    def subject_of(self, event: Expr, group: Group) -> Measure:
        kind = "likelihood" if any(map(self.splitter.measurement, conjuncts(event))) else "P"
        return probability(event, self.named(group))._replace(kind=kind)

    def terms(self, features: Sequence[Expr], group: Group) -> list[Expr]:
        """The terms of a likelihood's product. `step` explains their leaves."""
        factors = self.factors(features)
        present = [factor for factor in factors if factor.power]
        shown = present if len(factors) - len(present) > _MOST_ABSENT else factors
        shown = shown if len(shown) <= MOST_FACTORS else shown[:_FIRST_FACTORS]
        terms: list[Expr] = []
        for event, power in shown:
            term: Expr = self.subject_of(event, group)
            if power != 1:
                term = op("^", term, Const(power)) if power else op("-", Const(1), term)
            terms.append(term)
        if others := [factor for factor in factors if factor not in shown]:
            # The evidence tells this product from another query's; a handout does not print it.
            subject = Symbol(REST, tuple(self.named(group)), arguments=(all_of(features),))
            terms.append(subject)
            if subject not in self._steps:
                self._steps[subject] = self._rest(subject, others, group)
        return terms

    def factor_value(self, factor: EvidenceFactor, group: Group) -> Number:
        """A factor's value before it is raised to its power."""
        event, power = factor
        if type(event) is Op and event.op == "has":
            return self.classifier.chance(event, power > 0, group)
        return self.classifier.likelihood(conjuncts(event), group)

    def _rest(self, subject: Expr, factors: Sequence[EvidenceFactor], group: Group) -> Step:
        """Factors that are equal go together, and are written out if few are different."""
        detail = RemainingFactors(len(factors), not any(factor.power for factor in factors))
        times: dict[Number, int] = {}
        try:
            for factor in factors:
                p = self.factor_value(factor, group)
                times[p] = times.get(p, 0) + (factor.power or 1)
        except ZeroDivisionError:
            return Step(rules.REST, subject, UNDEFINED, detail=detail)
        value = self.estimates.long_product(list(times.items()))
        powers = (op("^", Const(p, fraction_text(rational(p))), Const(n)) for p, n in times.items())
        is_short = len(times) <= _FIRST_FACTORS and isinstance(value, Exact) and value != 0
        return Step(
            rules.REST, subject, value, product_of(powers) if is_short else None, detail=detail
        )

    def with_estimates(self, rule: Rule, subject: Expr, formula: Expr) -> Step:
        """A step in whose formula each estimate stands as its own fraction, and is not told."""
        steps = map(self.step, leaves(formula))
        inputs = (
            replace(s, rule=rules.ESTIMATED) if s.rule in rules.ESTIMATES else s for s in steps
        )
        return derive(rule, subject, formula, inputs)

    def share_of(self, event: Expr, group: Group) -> Share | None:
        """The counts behind one word or one category."""
        if type(event) is Op and event.op == "has":
            return self.estimates.word_share(column_of(event), str(evaluate(event.args[1])), group)
        if (pair := assignment(event)) and self.rows.table.columns[pair[0].name].states:
            return self.estimates.share(pair[0].name, pair[1], group)
        return None

    def within(self, measure: Measure, group: Group) -> Step:
        """The probability or density of features within a class, or by their own frequencies."""
        features = conjuncts(event := measure.args[0])
        is_one_factor = self.factors(features) == [EvidenceFactor(event)]
        if not is_one_factor or measure != self.subject_of(event, group):
            rule = rules.MARGINAL_PRODUCT if group is None else rules.LIKELIHOOD
            return self.with_estimates(rule, measure, product_of(self.terms(features, group)))
        if (pair := self.splitter.measurement(event)) and type(event) is Op and group is not None:
            return self._density(measure, pair[0], event.args[1], group)
        if share := self.share_of(event, group):
            role = self.rows.table.columns[column_of(event)].role
            rule = _RULES_OF_WORDS.get(role, rules.MARGINAL if group is None else rules.CATEGORICAL)
            return self._share(rule, measure, share)
        atoms = self.classifier.atoms.of(event)
        if len(atoms) == 1 and type(var := atoms[0]) is Var and measure.kind == "P":
            if self.splitter.is_gaussian(var) and group is not None:
                return self._range(measure, var, group)
            values = self.splitter.satisfying(event, var)
            if 0 < len(values) <= _MOST_VALUES:
                terms = (self.subject_of(equals(var, value), group) for value in values)
                return self.with_estimates(rules.ADDITION, measure, sum_of(terms))
        return self._compound(measure, group)

    def _compound(self, measure: Measure, group: Group) -> Step:
        event = measure.args[0]
        # Where nothing is rescaled, an event and its opposite need not sum to 1.
        if type(event) is Op and event.op in ("not", "or") and not self.settings.smoothing.p:
            opposite = all_of(map(negation, event.args)) if event.op == "or" else event.args[0]
            formula = op("-", Const(1), self.subject_of(opposite, group))
            return self.with_estimates(rules.COMPLEMENT, measure, formula)
        try:
            value: Value = self.classifier.likelihood(conjuncts(event), group)
        except ZeroDivisionError:
            value = UNDEFINED
        return Step(
            rules.COMBINED, measure, value, decimal=is_decimal(self.settings.smoothing.size)
        )

    def _range(self, measure: Measure, feature: Var, group: Label) -> Step:
        known, (event,) = self.estimates.normal(feature.name, group), measure.args
        mean, variance = (self.estimates.statistic(k, feature.name, group) for k in ("E", "Var"))
        runs = groupby(
            stretches(feature, [event]),
            key=lambda stretch: bool(self.splitter.satisfying(event, feature, [stretch.inside])),
        )
        held = (list(run) for holds, run in runs if holds)
        terms = [run[0]._replace(high=run[-1].high).chance(mean, variance, known) for run in held]
        return self.by(rules.RANGE, measure, sum_of(terms))

    def _density(self, measure: Measure, column: str, x: Expr, group: Label) -> Step:
        self.estimates.normal(column, group)
        mean, variance = (self.estimates.statistic(kind, column, group) for kind in ("E", "Var"))
        return self.by(rules.DENSITY, measure, normal_density(x, mean, variance))


def normal_density(x: Expr, mean: Expr, variance: Expr) -> Expr:
    scale = op("/", Const(1), op("sqrt", op("*", Const(2), op("pi"), variance)))
    exponent = op("/", op("^", op("-", x, mean), Const(2)), op("*", Const(2), variance))
    return op("*", scale, op("exp", op("neg", exponent)))
