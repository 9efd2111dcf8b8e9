"""The weight of conditions and observations, and the means of quantities under them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeVar

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letters_of, multiply, rounded_sum
from bayesspec.numbers.closed.integrals import Total, total_of
from bayesspec.numbers.closed.roots import edges
from bayesspec.numbers.values import (
    UNDEFINED,
    Exact,
    Infinite,
    NoValue,
    Real,
    is_number,
    sign,
)
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    children,
    conjuncts,
    leaves,
    op,
    walk,
)
from bayesspec.solve.laws.calculus.idle_laws import without_idle
from bayesspec.solve.laws.calculus.integrands import ONE, Integrand, integrand_of
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import branches, put, real, value_of
from bayesspec.solve.laws.network import LawNetwork
from bayesspec.solve.laws.scenarios import Scenario, ScenarioPlan

T = TypeVar("T")
_MOST_EXACT = 30


class Weigher(LawNetwork):
    """A weight is kept by its order: the number of observed values whose densities are in it.

    Where a condition has weights of several orders, the lowest outweighs the others.
    """

    def scenarios(
        self,
        quantity: Expr,
        conditions: Sequence[Expr],
        observations: Sequence[Expr] = (),
        spell_out: bool = False,
        lean: bool = True,
    ) -> Iterator[Scenario]:
        """Copies of which only a total is asked are lumped, unless we must `spell_out` each.

        If `lean`, a lump may have only its mean and variance.
        """
        return ScenarioPlan(self, quantity, conditions, observations, spell_out).scenarios(lean)

    def split(self, given: Expr | None) -> tuple[list[Expr], list[Expr]]:
        """A condition's ordinary parts, and its observations, each with the value on the right."""
        parts = conjuncts(given)
        observations = [part for part in parts if self._is_observation(part)]
        return [part for part in parts if part not in observations], observations

    def _is_observation(self, event: Expr) -> bool:
        if type(event) is not Op or event.op != "=" or leaves(event.args[1]):
            return False
        seen = event.args[0]
        if type(seen) is Op and seen.op == "/" and type(seen.args[0]) is Aggregate:
            seen = seen if leaves(seen.args[1]) else seen.args[0]
        if type(seen) is Aggregate and seen.op == "sum":
            seen = seen.arg
        return (
            type(seen) is Var and self.is_law(seen) and self.declared[seen.name].form != "formula"
        )

    def either_way(self, job: Callable[[bool], T], trees: Sequence[Expr]) -> T:
        """With the copies lumped, or if that fails, one by one."""
        try:
            return job(False)
        except Unsolved:
            if not any(type(node) is Aggregate for tree in trees for node in walk(tree)):
                raise
        return job(True)

    def weights(
        self,
        quantity: Expr,
        conditions: Sequence[Expr],
        observations: Sequence[Expr],
        by: Expr = ONE,
    ) -> tuple[dict[int, dict[Expr, Total]], Real]:
        """For each order, and each value of the finite quantity `by`; and a factor of them all."""

        def job(spell_out: bool) -> tuple[dict[int, dict[Expr, Total]], Real]:
            found: dict[int, dict[Expr, list[Total]]] = {}
            plan = ScenarioPlan(self, quantity, conditions, observations, spell_out)
            plan.visited(by)
            for scenario in plan.scenarios(lean=True, scaled=False):
                for order, weight in _weighed(scenario):
                    key = scenario.values.get(by, by)
                    found.setdefault(order, {}).setdefault(key, []).append(weight)
            return {order: _summed(parts) for order, parts in found.items()}, plan.scale

        return self.either_way(job, [quantity, *conditions, *observations])

    def evidence(self, given: Expr | None) -> tuple[int, Real] | None:
        """The order and weight of a condition; None if it cannot hold."""
        if given is None:
            return 0, 1
        return self._lowest(*self.weights(ONE, *self.split(given)))

    def _lowest(
        self, weights: dict[int, dict[Expr, Total]], scale: Real
    ) -> tuple[int, Real] | None:
        for order in sorted(weights):
            weight = _summed({ONE: list(weights[order].values())})[ONE]
            if isinstance(weight, Infinite | NoValue):
                return None
            if letters_of(weight) or sign(weight):
                return order, multiply(weight, scale)
        return None

    def mean(
        self,
        quantity: Expr,
        given: Expr | None,
        events: Sequence[Expr] = (),
        seen: Sequence[Expr] = (),
    ) -> Total:
        """Of the quantity where the events hold, and else 0. What is `seen` gives a density."""
        if not (evidence := self.evidence(given)):
            return UNDEFINED
        (order, whole), (conditions, observations) = evidence, self.split(given)
        weights, scale = self.weights(quantity, [*conditions, *events], [*observations, *seen])
        order = min(weights, default=order) if seen else order
        part = weights.get(order, {}).get(ONE, 0)
        return (
            part if isinstance(part, Infinite | NoValue) else divide(multiply(part, scale), whole)
        )

    def is_possible(self, event: Expr) -> bool:
        """Whether it has a positive probability, or is undefined with one."""
        if not leaves(event):
            return value_of(event) is not False
        if self.is_finite(event):
            return self.finite.probability(event, None) != 0
        scenarios = self.scenarios(ONE, [event])
        return any(each.is_possible() for s in scenarios for _, _, each in integrands(s))


def _weighed(scenario: Scenario) -> Iterator[tuple[int, Total]]:
    """Its parts that are not 0, with their orders."""
    if scenario.quantity == ONE and not (
        scenario.laws or scenario.conditions or scenario.observations
    ):
        yield scenario.order, scenario.weight
        return
    for order, share, integrand in integrands(scenario):
        if (total := _checked_total(integrand, scenario)) != 0:
            yield order, total if isinstance(total, Infinite | NoValue) else multiply(share, total)


def _summed(parts: dict[Expr, list[Total]]) -> dict[Expr, Total]:
    every: list[Any] = [part for terms in parts.values() for part in terms]
    if is_unwieldy(every):
        return {key: rounded_sum(map(real, terms)) for key, terms in parts.items()}
    return {key: total_of(terms) for key, terms in parts.items()}


def grand_total(weights: Iterable[Total]) -> Real:
    return real(_summed({ONE: list(weights)})[ONE])


def is_unwieldy(terms: Sequence[Total]) -> bool:
    """Whether they are numbers, of which too many are irrational for their sum to be written."""
    are_numbers = all(is_number(term) and not letters_of(term) for term in terms)
    return are_numbers and sum(not isinstance(term, Exact) for term in terms) > _MOST_EXACT


def integrands(scenario: Scenario, lean: bool = True) -> Iterator[tuple[int, Real, Integrand]]:
    """A scenario's integrands with their orders and weights: one, unless a law has jumps.

    If `lean`, a law's own mean and variance take the place of its integral where they can.
    """
    laws, quantity = scenario.laws, scenario.quantity
    if lean:
        laws, quantity = without_idle(laws, scenario.conditions + scenario.observations, quantity)
    for choice in product(*([None, *law.jumps] for law in laws)):
        weight = scenario.weight
        fixed: dict[Expr, Expr] = {}
        kept: list[Law] = []
        for law, jump in zip(laws, choice, strict=True):
            if jump:
                fixed[law.variables[0]], weight = put(jump[0], fixed), weight * jump[1]
            else:
                kept.append(law)
        if any(law.density == Const(0) for law in kept):
            continue
        whole = integrand_of(kept, scenario.conditions, quantity)
        pending = [put(each, fixed) for each in scenario.observations]
        if observed := _observed(whole.mapped(fixed), pending):
            yield scenario.order + observed[0], weight, observed[1]


def _observed(whole: Integrand, observations: list[Expr]) -> tuple[int, Integrand] | None:
    """Single variables are fixed first. A sum then fixes one of its terms."""
    order = 0
    fixed: dict[Expr, Expr] = {}
    for observation in sorted(observations, key=lambda each: type(children(each)[0]) is not Var):
        seen, value = children(put(observation, fixed))
        is_discrete = all(whole.axes[leaf] for leaf in leaves(seen))
        order += not is_discrete
        if type(seen) is Var and not leaves(value):
            if is_discrete and value_of(op("=", op("floor", value), value)) is False:
                return None
            fixed[seen] = value
        elif is_discrete:
            whole = whole._replace(conditions=(*whole.conditions, op("=", seen, value)))
        elif solution := whole.solution(seen, value):
            variable, tree, factor = solution
            fixed = {x: put(earlier, {variable: tree}) for x, earlier in fixed.items()}
            fixed[variable], whole = tree, whole._replace(densities=(*whole.densities, factor))
        else:
            raise Unsolved
    return order, whole.mapped(fixed)


def _checked_total(integrand: Integrand, scenario: Scenario) -> Total:
    """An inner integral that comes to 0 can hide two parts that both diverge."""
    if not integrand.axes and not any(integrand[1:4]):
        value = value_of(integrand.quantity)
        return real(value) if is_number(value) else value if type(value) is Infinite else UNDEFINED
    portions = integrand.portions()
    total = total_of([portion.stage.value for portion in portions])
    quantity = scenario.quantity
    if (
        sum(len(law.variables) for law in scenario.laws) < 2
        or not leaves(quantity)
        or isinstance(total, Infinite | NoValue)
    ):
        return total
    with suppress(Unsolved):
        has_poles = any(True for form in branches(quantity) for _ in edges(form, poles_only=True))
        spans = [span for portion in portions for span in portion.stage.spans]
        is_endless = not spans or any(Infinite in map(type, span.ends) for span in spans)
        if has_poles or (is_endless and not all(law.moments for law in scenario.laws)):
            positive = scenario._replace(
                conditions=[*scenario.conditions, op(">", quantity, Const(0))]
            )
            if any(isinstance(each.total(), Infinite) for _, _, each in integrands(positive)):
                return UNDEFINED
    return total
