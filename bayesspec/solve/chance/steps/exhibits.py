"""What goes with an answer: the tree, the Bayes table, whole numbers, the part of the network."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, cast

from bayesspec.numbers.values import Exact, Symbolic
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    leaves,
    names_in,
    negation,
    probability,
    walk,
)
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver
from bayesspec.solve.chance.steps.details import (
    BayesTable,
    Case,
    Cases,
    Partition,
    Paths,
    Subnetwork,
    WholeNumbers,
)
from bayesspec.solve.steps.step import TABULATED, Detail, Step

# A handout's givens show a network of up to so many variables whole.
SHOWN_WHOLE = 12
# A problem gets one figure: a tree, or the area diagram if it has more cases than this.
MOST_BRANCHES = 3
_MOST_CASES = 12
_LARGEST_POPULATION = 10**7


def choose(deriver: ChanceDeriver, result: Step) -> tuple[Detail, ...]:
    measure = result.subject
    if len(deriver.model.variables) > SHOWN_WHOLE:
        measures = [node for node in walk(measure) if type(node) is Measure]
        return tuple(_subnetwork(deriver, each) for each in measures[:2])
    if type(measure) is not Measure or not measure.args:
        return ()
    event, conditions = measure.args[0], conjuncts(measure.given)
    if isinstance(result.detail, Cases) and measure.kind == "P":
        return (Paths(_partition(deriver, result.detail.events, event, conditions)),)
    if result.rule == rules.MULTIPLICATION and not conditions:
        return _two_draws(deriver, result)
    if any(step.rule == rules.BAYES for step in (result, *result.inputs)) and measure.given:
        return _bayes(deriver, measure)
    return ()


def _aside(deriver: ChanceDeriver, measure: Measure) -> Step:
    """A probability for a table or a figure: it is looked up or computed, but not derived."""
    decimal = deriver.works_in_decimals(measure.args[0])
    return deriver.given(measure) or Step(
        TABULATED, measure, deriver.answer(measure), decimal=decimal
    )


def _partition(
    deriver: ChanceDeriver, events: Sequence[Expr], effect: Expr, context: list[Expr]
) -> Partition:
    cases, steps = [], []
    for event in events:
        known = [*context, *conjuncts(event)]
        prior, likelihood = (
            _aside(deriver, deriver.chance(*asked)) for asked in ((event, context), (effect, known))
        )
        p, q = cast(list[Exact], [prior.value, likelihood.value])
        numbers = Const(p, prior.written), Const(q, likelihood.written)
        cases.append(Case(event, *numbers, p * q, 1 - q))
        steps += [prior, likelihood]
    decimal = any(step.decimal for step in steps)
    return Partition(tuple(cases), effect, tuple(context), sum(c.joint for c in cases), decimal)


def _two_draws(deriver: ChanceDeriver, result: Step) -> tuple[Detail, ...]:
    assert type(result.formula) is Op
    first, *later = (factor.args[0] for factor in result.formula.args if type(factor) is Measure)
    if len(later) != 1 or deriver.answer(probability(first)) in (0, 1):
        return ()
    if not all(type(leaf) is Var and leaf.copy for leaf in leaves(first)):
        return ()
    return (Paths(_partition(deriver, [first, negation(first)], later[0], []), only=0),)


def _bayes(deriver: ChanceDeriver, measure: Measure) -> tuple[Detail, ...]:
    asked, conditions = measure.args[0], conjuncts(measure.given)
    cause = as_equality(asked)[0] if measure.kind == "P" else asked
    context = [c for c in conditions if deriver.graph.is_upstream(as_equality(c)[0], cause)]
    evidence = [c for c in conditions if c not in context]
    effect = measure.given if measure.given and not context else all_of(evidence)
    events = [case[0] for case in deriver.cases_of([cause], context)]
    if not 1 < len(events) <= _MOST_CASES or not deriver.graph.is_upstream(cause, effect):
        return ()
    partition = _partition(deriver, events, effect, context)
    if any(isinstance(case.joint, Symbolic) for case in partition.cases):
        return ()
    posteriors = tuple(Fraction(case.joint, partition.total) for case in partition.cases)
    chosen = [n for n, event in enumerate(events) if as_equality(event) == as_equality(asked)]
    if measure.kind != "P":
        modes = [n for n, p in enumerate(posteriors) if p == max(posteriors)]
        chosen = modes if measure.kind == "argmax" else []
    found: list[Detail] = [Paths(partition)]
    # The working of a short distribution has tabulated the posteriors already.
    if measure.kind == "P" or len(events) > MOST_BRANCHES:
        found.append(BayesTable(partition, posteriors, frozenset(chosen)))
    if measure.kind == "P" and chosen and not context:
        found += _whole_numbers(partition, chosen[0])
    return tuple(found)


def _whole_numbers(partition: Partition, asked: int) -> list[WholeNumbers]:
    priors: list[Any] = [case.prior.value for case in partition.cases]
    joints = [case.joint for case in partition.cases]
    least = math.lcm(*[share.denominator for share in priors + joints])
    population = next((10**k for k in range(2, 8) if 10**k % least == 0), least)
    # Thirds and eighths read best in a small population of their own.
    population = (
        least if population > 1000 and least <= 1000 and not partition.decimal else population
    )
    if population > _LARGEST_POPULATION or (population == least and least > 10**4 and least % 1000):
        return []
    members, affected = (tuple(int(p * population) for p in ps) for ps in (priors, joints))
    return [WholeNumbers(partition, population, members, affected, asked)]


def _subnetwork(deriver: ChanceDeriver, measure: Measure) -> Subnetwork:
    def named(*exprs: Expr) -> frozenset[str]:
        return frozenset(names_in(*exprs))

    names = deriver.graph.variables(children(measure))
    return Subnetwork(tuple(names), named(*measure.args), named(*conjuncts(measure.given)))
