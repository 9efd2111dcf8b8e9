"""Naive Bayes: within each class, the features are independent."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import (
    add,
    divide,
    multiply,
    product,
    subtract,
    total,
    working_digits,
)
from bayesspec.numbers.values import UNDEFINED, Label, Number, Value
from bayesspec.query.evaluation import evaluate, may_be_undefined
from bayesspec.query.measures import MEASURES, ROW_MEASURES, Definition, most_probable
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    conjuncts,
    equals,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.data.atoms import TOGETHER, Chances
from bayesspec.solve.data.estimates import MEASURED, Estimates, Group
from bayesspec.solve.data.evidence import Evidence, EvidenceSplitter, column_of
from bayesspec.solve.data.frequencies import Frequencies
from bayesspec.solve.data.ranges import stretches
from bayesspec.solve.data.scope import columns_in
from bayesspec.solve.finite import FiniteModel, Joint

# What is always of the rows themselves, whatever the model.
_OF_ROWS = ("freq", "chi2", *ROW_MEASURES)
MOMENTS = ("E", "Var", "SD", "Cov")


class Classifier(FiniteModel):
    def __init__(self, rows: Frequencies, estimates: Estimates | None = None) -> None:
        self.rows, self.binder, self.settings = rows, rows.binder, rows.settings
        self.estimates = estimates or Estimates(rows)
        self.splitter = EvidenceSplitter(self.estimates)
        self.target, self.atoms = self.splitter.target, self.splitter.atoms
        self._texts: dict[tuple[Expr, Group, int], Number] = {}
        if not any(self.estimates.counts(self.target.name, None).values()):
            message = Message("data.no-class", name=self.target.name)
            raise error("bad-data", message, ("naive_bayes", "class"))

    def answer(self, query: Expr) -> Value:
        return super().answer(self.rows.on_same_rows(query, self.is_counted))

    def arrows(self, named: Sequence[Expr]) -> Mapping[Expr, Sequence[Expr]]:
        columns = self.rows.table.columns
        arrows: dict[Expr, Sequence[Expr]] = {Var(name): [self.target] for name in columns}
        defined = {node: [*map(Var, columns_in([node]))] for node in named if node not in arrows}
        return {**arrows, self.target: [], **defined}

    def is_counted(self, measure: Measure) -> bool:
        """Whether it is taken from the rows. So is a mean that the model gives no meaning to."""
        kind, args, given = measure
        if kind not in MOMENTS:
            return kind in _OF_ROWS
        columns = [self.rows.table.columns[name] for name in columns_in(args)]
        if any(
            column.sort == "number" and column.role in ("", "word_counts") for column in columns
        ):
            return True
        if not self._has_measurements(args):
            return False
        try:
            self.splitter.check([], conjuncts(given))
        except SpecError:
            return True
        evidence = self.splitter.sort(conjuncts(given))
        named = columns_in(evidence.features)
        return self._has_measurements(evidence.others) or any(c.name in named for c in columns)

    def is_estimate(self, measure: Measure) -> bool:
        """Whether it is a Gaussian feature's mean or variance within a class, or the like."""
        if measure.kind not in MOMENTS or not self._has_measurements(measure.args):
            return False
        evidence = self.splitter.sort(conjuncts(measure.given))
        return len(evidence.classes) == 1 and not evidence.features

    def _has_measurements(self, exprs: Sequence[Expr]) -> bool:
        return any(self.rows.table.columns[name].role == "gaussian" for name in columns_in(exprs))

    def moment(self, measure: Measure) -> tuple[str, Expr]:
        """The rule and the formula for one of `MOMENTS`, in terms of the model's probabilities."""
        kind, args, given = measure
        is_mixed, meaning = self._has_measurements(args), MEASURES[kind].meaning
        if isinstance(meaning, Definition) and (kind == "SD" or not is_mixed):
            return meaning.rule, meaning.formula(measure)

        def of_means(condition: Expr | None) -> Expr:
            means = [Measure("E", (arg,), condition) for arg in args]
            return op("^", means[0], Const(2)) if kind == "Var" else product_of(means)

        by = self.target if is_mixed else args[0]
        chances, terms = self.measure(Measure("dist", (by,), given)), []
        if not isinstance(chances, dict):
            return "general.undefined", Const(UNDEFINED)
        for value in chances:
            term = Measure(kind, args, equals(by, value)) if is_mixed else Const(value)
            part = term if kind == "E" else op("+", term, of_means(equals(by, value)))
            terms.append(op("*", part, probability(equals(by, value), conjuncts(given))))
        if kind == "E":
            return "data.total-mean" if is_mixed else "general.mean", sum_of(terms)
        return "data.total-variance", op("-", sum_of(terms), of_means(given))

    def measure(self, measure: Measure) -> Value:
        if self.is_counted(measure) or self.is_estimate(measure):
            return self.rows.measure(measure)
        if measure.kind in MOMENTS:
            return self.answer(self.moment(measure)[1])
        try:
            return self._modelled(measure)
        except ZeroDivisionError:
            return UNDEFINED

    def _modelled(self, measure: Measure) -> Value:
        kind, args, given = measure
        if kind in ("likelihood", "score"):
            group, features = self.scored(measure)
            prior = self.estimates.priors[group] if kind == "score" else 1
            return prior and multiply(prior, self.likelihood(features, group))
        self.splitter.check(args, conjuncts(given))
        if kind == "argmax" and args[0] == self.target:
            # No denominator changes the order, so the scores decide whatever `evidence` is.
            scores = self.normalized(args[0], self.joint(args, given))
            return most_probable(scores) if scores else UNDEFINED
        if kind in ("P", "dist") and self._is_unscaled(args[0], conjuncts(given)):
            return self._as_ratio(measure)
        if self.settings.evidence == "marginals" and kind == "independent":
            raise error("unsupported", Message("data.marginals-independence"))
        return super().measure(measure)

    def scored(self, measure: Measure) -> tuple[Label, list[Expr]]:
        """The class and the features of likelihood(features | class) or score(class | features)."""
        sides = [conjuncts(measure.args[0]), conjuncts(measure.given)]
        features, named = sides if measure.kind == "likelihood" else sides[::-1]
        self.splitter.check([], [*features, *named])
        evidence = self.splitter.sort(named)
        is_one_class = named and len(evidence.classes) == 1 and not evidence.features
        if not is_one_class or self.target.name in columns_in(features):
            form = "features | class" if measure.kind == "likelihood" else "class | features"
            message = Message(
                "data.score-form", kind=measure.kind, form=form, name=self.target.name
            )
            raise error("bad-query", message)
        measured = [pair[1] for event in features if (pair := self.splitter.measurement(event))]
        if UNDEFINED in measured or may_be_undefined([*map(self._calculated, features)]):
            raise error("unsupported", Message("data.undefined-feature", kind=measure.kind))
        return evidence.classes[0], features

    def likelihood(self, features: Sequence[Expr], group: Group) -> Number:
        """The likelihood within a class; with no class, the product of the marginal frequencies."""
        evidence = self.splitter.sort(features)
        if not evidence.classes:
            return 0
        density = self._densities(evidence, group)
        return multiply(density, total(self._within([], evidence, group, Budget()).values()))

    def _mass(self, events: Sequence[Expr]) -> Number:
        """The scores of the classes that the events allow; nothing is asked of the others."""
        priors = {
            c: p for c in self.splitter.sort(events).classes if (p := self.estimates.priors[c])
        }
        return total(multiply(p, self.likelihood(events, c)) for c, p in priors.items())

    def probability(self, event: Expr, given: Expr | None) -> Value:
        if given or may_be_undefined([event]) or self.is_marginal([event]):
            return super().probability(event, given)
        return self._mass(conjuncts(event))

    def joint(self, quantities: Sequence[Expr], given: Expr | None) -> Joint:
        return super().joint(quantities, all_of(map(self._calculated, conjuncts(given))))

    def _calculated(self, event: Expr) -> Expr:
        """`x = sqrt(2)` as a plain measurement."""
        pair = self.splitter.measurement(event)
        return equals(Var(pair[0]), pair[1]) if pair else event

    def _densities(self, evidence: Evidence, group: Group) -> Number:
        return 1 if group is None else self.estimates.density(evidence.measured, group)

    def chance(self, atom: Expr, value: Any, group: Group) -> Number:
        if type(atom) is Var:
            return self.estimates.share(atom.name, value, group).estimate
        assert type(atom) is Op
        column, text = column_of(atom), str(evaluate(atom.args[1]))
        if atom.op == "has":
            p = self.estimates.word_share(column, text, group).estimate
        elif (key := (atom, group, working_digits())) in self._texts:
            p = self._texts[key]
        else:
            p = self._texts[key] = self.estimates.text_probability(column, text, group)
        return p if value else subtract(1, p)

    def _within(
        self, quantities: Sequence[Expr], evidence: Evidence, group: Group, budget: Budget
    ) -> Chances:
        """The quantities' chances within one class, jointly with the discrete evidence."""

        @cache
        def of_atom(atom: Expr) -> Chances:
            if self.splitter.is_gaussian(atom):
                return self._by_stretch(atom, together, evidence, group)
            values = evidence.allowed.get(atom, self.splitter.values(atom))
            return {value: p for value in values if (p := self.chance(atom, value, group))}

        whole = Op(TOGETHER, (*quantities, all_of(evidence.others)))
        together = self.atoms.fixed(whole, {self.target: group})
        used = set(self.atoms.of(together))
        apart = product(total(of_atom(a).values()) for a in evidence.allowed if a not in used)
        chances = self.atoms.chances(together, of_atom, budget) if apart else {}
        return {v[:-1]: multiply(apart, p) for v, p in chances.items() if v[-1] is True}

    def _by_stretch(self, feature: Any, events: Expr, evidence: Evidence, group: Any) -> Chances:
        """One value stands for each stretch that the events tell apart."""
        if feature.name in evidence.measured:
            return {evidence.measured[feature.name]: 1}
        mean, variance = known = self.estimates.normal(feature.name, group)
        return {
            stretch.inside: evaluate(stretch.chance(Const(mean), Const(variance), known))
            for stretch in stretches(feature, [events])
        }

    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        evidence, budget = self.splitter.sort(conditions), Budget()
        if self.is_marginal([*quantities, *conditions]):
            return self._within(quantities, evidence, None, budget)
        priors = {c: p for c in evidence.classes if (p := self.estimates.priors[c])}
        densities = {group: self._densities(evidence, group) for group in priors}
        parts = {group: self._within(quantities, evidence, group, budget) for group in priors}
        # With one class left, its densities cancel, and the answer stays exact.
        is_decided = sum(map(bool, parts.values())) == 1
        joint: dict[tuple[Any, ...], Number] = {}
        for group, chances in parts.items():
            scale = 1 if is_decided else multiply(priors[group], densities[group])
            for values, p in chances.items():
                joint[values] = add(joint.get(values, 0), multiply(scale, p))
        return joint

    def is_marginal(self, exprs: Sequence[Expr]) -> bool:
        """Whether these go by each feature's own frequency, and not through the classes."""
        if self.settings.evidence != "marginals":
            return False
        if self.target.name in (names := columns_in(exprs)):
            return False
        for column in (self.rows.table.columns[name] for name in names):
            if column.role in MEASURED or column.sort == "text":
                message = Message("data.marginals-categorical", name=column.name, role=column.role)
                raise error("unsupported", message)
        return True

    def _is_unscaled(self, subject: Expr, conditions: Sequence[Expr]) -> bool:
        """Whether a convention gives probabilities here that need not sum to 1."""
        is_over_marginals = (
            conditions and self.is_marginal(conditions) and not self.is_marginal([subject])
        )
        is_unscaled = is_over_marginals or self.settings.smoothing.p is not None
        return is_unscaled and not may_be_undefined([subject, *conditions])

    def _as_ratio(self, measure: Measure) -> Value:
        kind, (subject,), given = measure
        conditions = conjuncts(given)

        def mass(events: Sequence[Expr]) -> Number:
            return self.likelihood(events, None) if self.is_marginal(events) else self._mass(events)

        evidence = mass(conditions)

        def share(event: Expr) -> Number:
            return divide(mass([*conjuncts(event), *conditions]), evidence)

        if kind == "P":
            return share(subject)
        values = self.normalized(subject, self.joint([subject], given))
        return {value: share(equals(subject, value)) for value in values} or UNDEFINED
