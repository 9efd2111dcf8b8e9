"""The working of an unknown that independence leaves: its equation, and what each root comes to."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Literal

from bayesspec.numbers.algebraic import Polynomial, coefficients, polynomial, primitive, real_roots
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import Number, rational
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    children,
    leaves,
    negation,
    op,
    operands,
    probability,
    product_of,
    substituted,
)
from bayesspec.solve.facts.polytope import proportion
from bayesspec.solve.facts.quotients import as_answer
from bayesspec.solve.facts.reading import Chance
from bayesspec.solve.facts.steps.details import Premise, RootFinding
from bayesspec.solve.facts.steps.identities import Prover
from bayesspec.solve.facts.steps.sums import added, scaled, written
from bayesspec.solve.facts.unknown import LinearSystem, UnknownChance

X = Symbol("x")


def in_x(p: Polynomial, decimal: bool) -> Expr:
    sizes = coefficients(p)
    powers: list[tuple[Expr, ...]] = [(), (X,)]
    powers += [(op("^", X, Const(n)),) for n in range(2, len(sizes))]
    terms = [scaled(c, power, decimal) for c, power in zip(sizes, powers, strict=False) if c]
    return written(terms[::-1] if sizes and sizes[-1] > 0 else terms)


def _by_addition(subject: Expr) -> list[Expr]:
    """The addition rule, if the subject is the probability of a union of three events."""
    is_plain = type(subject) is Measure and not subject.given
    events = operands(children(subject)[0], "or") if is_plain else []
    if len(events) != 3:
        return []
    formula: Expr = op("+", *map(probability, events))
    for pair in combinations(events, 2):
        formula = op("-", formula, probability(op("and", *pair)))
    return [op("+", formula, probability(op("and", *events)))]


class RootSteps:
    def __init__(self, prover: Prover, unknown: UnknownChance) -> None:
        self.prover, self.model, self.unknown = prover, prover.model, unknown
        self.subject = self._probability(unknown.chance)
        self.lines = {self._probability(chance): line for chance, line in unknown.others.items()}

    def _probability(self, chance: Chance) -> Measure:
        mask = self.model.regions.mask
        return next(
            Measure("P", (event,), stated.given)
            for claim in self.model.claims
            if claim.independence and type(stated := claim.expr) is Measure
            for event in stated.args
            if (mask(event), mask(stated.given)) == chance
        )

    def links(self) -> Iterator[Expr]:
        """The constant sums that tie each other probability to x, unless a fact says as much."""
        prover = self.prover
        stated = [prover.weights(k.premise.left, k.premise.value) for k in prover.known]
        for other, line in self.lines.items():
            constant, slope, *_ = *coefficients(line), 0, 0
            if other != self.subject and not other.given:
                link = written([scaled(-slope, (self.subject,), prover.decimal), added(other)])
                weights = prover.weights(link, Const(constant))
                if any(weights) and not any(proportion([*s], [*weights]) for s in stated):
                    yield link

    def solving(self) -> RootFinding:
        decimal, equation = self.prover.decimal, self.unknown.polynomial
        lines: dict[Expr, Expr] = {p: in_x(line, decimal) for p, line in self.lines.items()}
        others = tuple((p, line) for p, line in lines.items() if p != self.subject)
        roots = [as_answer(root) for root in real_roots(equation)]
        return RootFinding(
            self.subject,
            others,
            tuple(self._equations(lines)),
            in_x(equation, decimal),
            tuple((root, self._fate(root)) for root in roots),
        )

    def _fate(self, root: Number) -> Literal["kept", "outside", "infeasible"]:
        taken = [r for piece in self.model.pieces for u, r in piece.solved if u is self.unknown]
        if any(significant(other, 20) == significant(root, 20) for other in taken):
            return "kept"
        return "infeasible" if 0 <= root <= 1 else "outside"

    def _equations(self, lines: Mapping[Expr, Expr]) -> Iterator[tuple[Expr, ...]]:
        """The facts that, with independence, say something of x."""
        prover, system = self.prover, LinearSystem()
        for cell, product in self.unknown.cells:
            system.add([rational(w) for w in self.model.regions.form(cell).weights], product)
        seen = []
        for known in prover.known:
            left, value = known.premise.left, known.premise.value
            is_equation = known.premise.relation == "="
            gap = system.add(prover.weights(left, value), polynomial([])) if is_equation else None
            if not gap or primitive(gap) in seen:
                continue
            seen.append(primitive(gap))
            expanded = in_x(gap + polynomial([rational(evaluate(value))]), prover.decimal)
            formula = self._by_independence(left)
            if not formula and (ratio := self._as_ratio(known.premise, lines)):
                yield ratio
                continue
            if formula and all(leaf in lines for leaf in leaves(formula)):
                yield left, formula, substituted(formula, lines), expanded, value
            else:
                yield left, *_by_addition(left), expanded, value

    def _as_ratio(self, premise: Premise, lines: Mapping[Expr, Expr]) -> tuple[Expr, ...]:
        """A conditional probability as it was stated, and not as P(AB) − c P(B) = 0."""
        parts = leaves(premise.left)
        facts = (fact.expr for fact in self.model.facts)
        for fact in (f for f in facts if type(f) is Op and f.op == "=" and not leaves(f.args[1])):
            subject, value = fact.args
            if type(subject) is Measure and subject.given and len(parts) == 2:
                top, bottom = map(self._in_unknowns, parts)
                both, mask = op("and", subject.args[0], subject.given), self.model.regions.mask
                regions = [mask(part.args[0]) for part in parts if type(part) is Measure]
                if regions == [mask(both), mask(subject.given)] and top and bottom:
                    return subject, op("/", *parts), substituted(op("/", top, bottom), lines), value
        return ()

    def _in_unknowns(self, subject: Expr) -> Expr | None:
        formula = subject if subject in self.lines else self._by_independence(subject)
        return formula if formula and all(leaf in self.lines for leaf in leaves(formula)) else None

    def _by_independence(self, subject: Expr) -> Expr | None:
        if type(subject) is not Measure or type(event := subject.args[0]) is not Op:
            return None
        if event.op not in ("and", "or") or not self.model.declares_independent(event.args, None):
            return None

        def chance(part: Expr) -> Expr:
            if probability(part) in self.lines:
                return probability(part)
            return op("-", Const(1), probability(negation(part)))

        if event.op == "and":
            return product_of(map(chance, event.args))
        if len(event.args) == 2:
            return op("-", op("+", *map(chance, event.args)), op("*", *map(chance, event.args)))
        return op("-", Const(1), product_of(chance(negation(part)) for part in event.args))
