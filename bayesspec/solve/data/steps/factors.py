"""Steps for naive Bayes within one class: its prior, and each feature's factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bayesspec.numbers.arithmetic import subtract
from bayesspec.numbers.values import UNDEFINED, Label, Number, Value
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    conjuncts,
    equals,
    negation,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.estimates import Group, Share
from bayesspec.solve.data.evidence import column_of
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.counted import RowDeriver
from bayesspec.solve.steps.step import Detail, Rule, Step, derive, given, is_decimal

# Of more factors than the first number, the second are derived and the rest are one product.
_MOST_FACTORS, _FIRST_FACTORS = 12, 6
_MOST_VALUES = 6
REST = "R"


class EvidenceFactor(NamedTuple):
    """An event's probability or density, to a `power`. With none, the event did not happen."""

    event: Expr
    power: int = 1


@dataclass(frozen=True)
class ClassifiedText:
    """A text that is classified, and its words that are in no training text."""

    column: str
    dropped: tuple[str, ...]


@dataclass(frozen=True)
class RemainingFactors(Detail):
    """The number of factors that are too many to show."""

    factors: int


@dataclass(frozen=True)
class ClassifiedTexts(Detail):
    texts: tuple[ClassifiedText, ...]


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
        if share.alpha:
            alpha, values = self.settings.smoothing, Const(share.values)
            top = op("+", top, alpha)
            bottom = op("+", bottom, values if share.alpha == 1 else op("*", alpha, values))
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
            else:
                factors.append(EvidenceFactor(event))
        return factors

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

    def terms(
        self, features: Sequence[Expr], group: Group
    ) -> list[tuple[EvidenceFactor | RemainingFactors, Expr]]:
        """Each factor with its term in a product. `step` explains the leaves of the terms."""
        factors = self.factors(features)
        shown = factors if len(factors) <= _MOST_FACTORS else factors[:_FIRST_FACTORS]
        terms: list[tuple[EvidenceFactor | RemainingFactors, Expr]] = []
        for factor in shown:
            term: Expr = self.subject_of(factor.event, group)
            if factor.power != 1:
                term = (
                    op("^", term, Const(factor.power)) if factor.power else op("-", Const(1), term)
                )
            terms.append((factor, term))
        if others := factors[len(shown) :]:
            # The evidence tells this product from another query's; a handout does not print it.
            subject = Symbol(REST, tuple(self.named(group)), arguments=(all_of(features),))
            value, rest = self._product(others, group), RemainingFactors(len(others))
            self._steps.setdefault(subject, Step(rules.REST, subject, value, detail=rest))
            terms.append((rest, subject))
        return terms

    def _product(self, factors: Sequence[EvidenceFactor], group: Group) -> Value:
        times: dict[Number, int] = {}
        try:
            for event, n in factors:
                if type(event) is Op and event.op == "has":
                    p = self.classifier.chance(event, True, group)
                else:
                    p = self.classifier.likelihood(conjuncts(event), group)
                p = p if n else subtract(1, p)
                times[p] = times.get(p, 0) + (n or 1)
        except ZeroDivisionError:
            return UNDEFINED
        return self.estimates.long_product(list(times.items()))

    def texts(self, features: Sequence[Expr]) -> ClassifiedTexts | None:
        found = []
        for atom in self.classifier.atoms.of(*features):
            if type(atom) is Op and atom.op == "=":
                vocabulary = self.estimates.vocabulary(column := column_of(atom))
                words = dict.fromkeys(str(evaluate(atom.args[1])).split())
                found.append(ClassifiedText(column, tuple(w for w in words if w not in vocabulary)))
        return ClassifiedTexts(tuple(found)) if found else None

    def within(self, measure: Measure, group: Group) -> Step:
        """The probability or density of features within a class, or by their own frequencies."""
        features = conjuncts(event := measure.args[0])
        if self.factors(features) != [EvidenceFactor(event)] or measure != self.subject_of(
            event, group
        ):
            rule = rules.MARGINAL_PRODUCT if group is None else rules.LIKELIHOOD
            formula = product_of(term for _, term in self.terms(features, group))
            return self.by(rule, measure, formula, self.texts(features))
        if (pair := self.splitter.measurement(event)) and type(event) is Op and group is not None:
            return self._density(measure, pair[0], event.args[1], group)
        atoms = self.classifier.atoms.of(event)
        if type(event) is Op and event.op == "has":
            share = self.estimates.word_share(column_of(event), str(evaluate(event.args[1])), group)
            role = self.rows.table.columns[column_of(event)].role
            rule = rules.BERNOULLI if role == "bernoulli" else rules.MULTINOMIAL
            return self._share(rule, measure, share)
        if len(atoms) == 1 and type(var := atoms[0]) is Var and measure.kind == "P":
            values = self.splitter.satisfying(event, var)
            if len(values) == 1 and event == equals(var, values[0]):
                rule = rules.MARGINAL if group is None else rules.CATEGORICAL
                return self._share(rule, measure, self.estimates.share(var.name, values[0], group))
            if 0 < len(values) <= _MOST_VALUES:
                terms = (self.subject_of(equals(var, value), group) for value in values)
                return self.by(rules.ADDITION, measure, sum_of(terms))
        return self._compound(measure, group)

    def _compound(self, measure: Measure, group: Group) -> Step:
        event = measure.args[0]
        if type(event) is Op and event.op in ("not", "or"):
            opposite = all_of(map(negation, event.args)) if event.op == "or" else event.args[0]
            formula = op("-", Const(1), self.subject_of(opposite, group))
            return self.by(rules.COMPLEMENT, measure, formula)
        try:
            value: Value = self.classifier.likelihood(conjuncts(event), group)
        except ZeroDivisionError:
            value = UNDEFINED
        return Step(rules.COMBINED, measure, value, decimal=is_decimal(self.settings.smoothing))

    def _density(self, measure: Measure, column: str, x: Expr, group: Label) -> Step:
        self.estimates.normal(column, group)
        mean, variance = (self.estimates.statistic(kind, column, group) for kind in ("E", "Var"))
        return self.by(rules.DENSITY, measure, normal_density(x, mean, variance))


def normal_density(x: Expr, mean: Expr, variance: Expr) -> Expr:
    scale = op("/", Const(1), op("sqrt", op("*", Const(2), op("pi"), variance)))
    exponent = op("/", op("^", op("-", x, mean), Const(2)), op("*", Const(2), variance))
    return op("*", scale, op("exp", op("neg", exponent)))
