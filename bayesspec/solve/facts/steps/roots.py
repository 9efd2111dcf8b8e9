"""The working of an unknown that independence leaves: its equation, and what each root comes to."""

from collections.abc import Iterator, Mapping
from typing import Literal

from bayesspec.numbers.algebraic import as_number, real_roots
from bayesspec.numbers.values import Number
from bayesspec.query.operators import evaluate
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    leaves,
    negation,
    op,
    probability,
    product_of,
    rewrite,
)
from bayesspec.solve.facts import polynomials as poly
from bayesspec.solve.facts.polynomials import Polynomial
from bayesspec.solve.facts.polytope import proportion
from bayesspec.solve.facts.reading import Chance
from bayesspec.solve.facts.steps.details import RootFinding
from bayesspec.solve.facts.steps.identities import Prover
from bayesspec.solve.facts.steps.sums import added, scaled, written
from bayesspec.solve.facts.unknown import LinearSystem, UnknownChance, rational

X = Symbol("x")


def in_x(polynomial: Polynomial, decimal: bool) -> Expr:
    powers: list[tuple[Expr, ...]] = [(), (X,)]
    powers += [(op("^", X, Const(n)),) for n in range(2, len(polynomial))]
    terms = [scaled(c, power, decimal) for c, power in zip(polynomial, powers, strict=False) if c]
    return written(terms[::-1] if polynomial and polynomial[-1] > 0 else terms)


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
        for other, (constant, slope) in self.lines.items():
            if other != self.subject and not other.given:
                link = written([scaled(-slope, (self.subject,), prover.decimal), added(other)])
                weights = prover.weights(link, Const(constant))
                if any(weights) and not any(proportion([*s], [*weights]) for s in stated):
                    yield link

    def solving(self) -> RootFinding:
        decimal, polynomial = self.prover.decimal, self.unknown.polynomial
        lines: dict[Expr, Expr] = {p: in_x(line, decimal) for p, line in self.lines.items()}
        others = tuple((p, line) for p, line in lines.items() if p != self.subject)
        roots = [as_number(root) for root in real_roots(polynomial)]
        return RootFinding(
            self.subject,
            others,
            tuple(self._equations(lines)),
            in_x(polynomial, decimal),
            tuple((root, self._fate(root)) for root in roots),
        )

    def _fate(self, root: Number) -> Literal["kept", "outside", "infeasible"]:
        taken = [r for piece in self.model.pieces for u, r in piece.solved if u is self.unknown]
        if any(abs(float(as_number(other)) - float(root)) < 1e-13 for other in taken):
            return "kept"
        return "infeasible" if 0 <= root <= 1 else "outside"

    def _equations(self, lines: Mapping[Expr, Expr]) -> Iterator[tuple[Expr, ...]]:
        """The facts that, with independence, say something of x."""
        prover, system = self.prover, LinearSystem()
        for cell, product in self.unknown.cells:
            system.add([rational(w) for w in self.model.regions.form(cell).weights], product)
        seen = set()
        for known in prover.known:
            left, value = known.premise.left, known.premise.value
            is_equation = known.premise.relation == "="
            gap = system.add(prover.weights(left, value), ()) if is_equation else None
            if not gap or poly.primitive(gap) in seen:
                continue
            seen.add(poly.primitive(gap))
            expanded = in_x(poly.plus(gap, (rational(evaluate(value)),)), prover.decimal)
            formula = self._by_independence(left)
            if formula and all(leaf in lines for leaf in leaves(formula)):
                yield left, formula, rewrite(formula, lines.get), expanded, value
            else:
                yield left, expanded, value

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
