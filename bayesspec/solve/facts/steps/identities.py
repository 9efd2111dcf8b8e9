"""A value or a bound as a combination of the facts: the solution of the dual linear program."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from bayesspec.numbers.values import Exact, rational
from bayesspec.query.evaluation import evaluate
from bayesspec.query.measures import breach
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    conjuncts,
    leaves,
    op,
    probability,
)
from bayesspec.solve.facts.polytope import Polytope
from bayesspec.solve.facts.quotients import Quotients
from bayesspec.solve.facts.simplex import Tableau
from bayesspec.solve.facts.steps import rules
from bayesspec.solve.facts.steps.details import Identity, Premise
from bayesspec.solve.facts.steps.search import RuleSearch
from bayesspec.solve.facts.steps.sums import as_given, number, scaled, written
from bayesspec.solve.steps.step import GIVEN, Step

_MOST_PREMISES = 60
_MOST_TERMS = 10
# Steps by these rules bring in a fact that is not itself a probability.
_FROM_FACTS = {rules.MULTIPLICATION, rules.PRODUCT, rules.EXCLUDED, rules.ROOT}


class KnownPremise(NamedTuple):
    """A premise, the step that gives it, and whether it differs from the fact as written."""

    premise: Premise
    step: Step | None = None
    restated: bool = False


class Prover:
    def __init__(self, search: RuleSearch, decimal: bool) -> None:
        self.model, self.events, self.search = search.model, search.events, search
        self.decimal = decimal
        regions = self.model.regions
        self._linear = Quotients(regions, Polytope.of_all(regions.size))
        search.find(None)
        self.known = [*self._from_steps(), *self._from_claims(), *self._from_independence()]

    def weights(self, left: Expr, value: Expr) -> list[Exact]:
        """left − value, with its constant spread over the regions."""
        form = self._linear.read(op("-", left, value)).top
        return [rational(weight + form.constant) for weight in form.weights]

    def _from_steps(self) -> Iterator[KnownPremise]:
        for step in self.search.found.values():
            is_plain = type(step.subject) is Measure and not step.subject.given
            if is_plain and step.rule in (GIVEN, *_FROM_FACTS) and isinstance(step.value, Exact):
                value = Const(step.value, step.written) if step.written else None
                premise = Premise(step.subject, "=", value or number(step.value, self.decimal))
                yield KnownPremise(premise, step)

    def _from_claims(self) -> Iterator[KnownPremise]:
        for claim in (claim.expr for claim in self.model.claims):
            if type(claim) is Measure and claim.kind != "independent":
                event = all_of([breach(claim), *conjuncts(claim.given)])
                yield KnownPremise(Premise(probability(event), "=", Const(0)), restated=True)
            elif type(claim) is Op and claim.op != "!=" and leaves(claim):
                yield from self._comparison(claim)

    def _comparison(self, claim: Op) -> Iterator[KnownPremise]:
        (left, right), relation = claim.args, claim.op
        if not leaves(left):
            left, right, relation = right, left, relation.translate(str.maketrans("<>", "><"))
        if type(left) is Measure and left.kind == "P" and left.given and not leaves(right):
            yield self._share(left.args[0], left.given, relation, as_given(right))
        elif is_linear(op("-", left, right)):
            if leaves(right):
                yield KnownPremise(Premise(op("-", left, right), relation, Const(0)), restated=True)
            else:
                yield KnownPremise(Premise(left, relation, as_given(right)))

    def _share(self, event: Expr, given: Expr, relation: str, share: Const) -> KnownPremise:
        both = self.events.spelled(self.events.both(event, given))
        part = probability(given) if share.value == 1 else op("*", share, probability(given))
        left = op("-", both, part) if share.value else both
        return KnownPremise(Premise(left, relation, Const(0)), restated=True)

    def _from_independence(self) -> Iterator[KnownPremise]:
        for claim in (claim.expr for claim in self.model.claims if claim.independence):
            assert type(claim) is Measure
            for event in claim.args if len(claim.args) <= 4 else ():
                step = self.search.find(Measure("P", (event,), claim.given))
                if step and isinstance(step.value, Exact):
                    others = [other for other in claim.args if other != event]
                    for some in (c for n in (1, 2, 3) for c in combinations(others, n)):
                        given = all_of([*some, *conjuncts(claim.given)])
                        known = self._share(event, given, "=", number(step.value, self.decimal))
                        yield known._replace(step=step)

    def prove(
        self, subject: Expr, value: Exact, direction: int
    ) -> tuple[Identity, list[Step]] | None:
        """Prove that a linear subject equals the value (direction 0), or is bounded by it."""
        usable = [k for k in self.known if direction or k.premise.relation == "="]
        if len(usable) > _MOST_PREMISES:
            return None
        columns = [self.weights(k.premise.left, k.premise.value) for k in usable]
        target = self.weights(subject, Const(value))
        if (sizes := _multipliers(usable, columns, target, direction)) is None:
            return None
        used = [(k, size) for k, size in zip(usable, sizes, strict=True) if size]
        if len(used) > _MOST_TERMS:
            return None
        constant = value - sum(size * rational(evaluate(k.premise.value)) for k, size in used)
        terms = [scaled(size, (k.premise.left,), self.decimal) for k, size in used]
        terms += [scaled(constant, (), self.decimal)] if constant else []
        terms.sort(key=lambda term: -term.sign)
        rest: dict[Exact, int] = {}
        for region, weight in enumerate(target):
            if left := weight - sum(s * c[region] for s, c in zip(sizes, columns, strict=True)):
                rest[left] = rest.get(left, 0) | 1 << region
        spare = [
            scaled(size, (probability(self.events.spelled(self.events.named(mask))),), self.decimal)
            for size, mask in rest.items()
        ]
        identity = Identity(
            subject,
            written([*terms, *spare]),
            written(terms),
            tuple(k.premise for k, _ in used),
            tuple(k.premise for k, _ in used if k.restated),
            value,
            direction,
        )
        return identity, [k.step for k, _ in used if k.step]


def is_linear(expr: Expr) -> bool:
    """Whether it is a sum of multiples of plain probabilities and means, as it is written."""
    if type(expr) is not Op:
        return type(expr) is not Measure or (expr.kind in ("P", "E") and not expr.given)
    varying = [arg for arg in expr.args if leaves(arg)]
    allowed = {"*": len(varying) == 1, "/": varying == [expr.args[0]]}
    if not allowed.get(expr.op, expr.op in ("+", "-", "neg")):
        return not varying and isinstance(evaluate(expr), Exact)
    return all(is_linear(arg) for arg in expr.args)


def _multipliers(
    known: Sequence[KnownPremise], columns: list[list[Exact]], target: list[Exact], direction: int
) -> list[Exact] | None:
    """The lightest multiples of the premises that leave the target's rest of one sign, or 0."""
    side = -direction or 1
    signs = {"=": (1, -1), ">": (side,), "<": (-side,)}
    unknowns = [(n, sign) for n, k in enumerate(known) for sign in signs[k.premise.relation[0]]]
    tableau = Tableau(len(unknowns))
    for wanted, *weights in dict.fromkeys(zip(target, *columns, strict=True)):
        row = tableau.express([-side * sign * weights[n] for n, sign in unknowns], side * wanted)
        if not tableau.require(row, equal=not direction):
            return None
    costs = [-3 if known[n].restated else -1 if known[n].step else -2 for n, _ in unknowns]
    tableau.maximize(tableau.express(costs, 0))
    sizes: list[Exact] = [0] * len(known)
    for (n, sign), size in zip(unknowns, tableau.vertex(), strict=True):
        sizes[n] += sign * rational(size)
    return sizes
