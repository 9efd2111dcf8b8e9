"""Not, or and and: the complement, addition and multiplication rules."""

from collections.abc import Iterator
from itertools import combinations

from bayesspec.query.tree import (
    Expr,
    Measure,
    Var,
    all_of,
    conjuncts,
    leaves,
    operands,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.deriver import (
    UNUSUAL,
    ChanceDeriver,
    Conditions,
    StepPlan,
    method,
)
from bayesspec.solve.chance.steps.events.restating import solving
from bayesspec.solve.chance.steps.formulas import ONE, less, signed_sum
from bayesspec.solve.steps.step import Rule

_MOST_DISJOINT, _MOST_OVERLAPPING, _MOST_FACTORS = 10, 4, 12


@method("P", 4)
def by_complement(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A book turns to the opposite of a denial, of a union, and of what a total must reach."""
    other = meaning.opposite(deriver.model, event)
    if not leaves(other):
        return
    chance, parts = probability(other, known), conjuncts(event)
    is_union = meaning.is_op(event, "or") and type(meaning.place_of(event)) is not Var
    is_usual = (
        meaning.is_op(event, "not", "!=", "<", "<=", ">", ">=")
        or (is_union and all(map(meaning.place_of, conjuncts(other))))
        or (len(parts) > 1 and all(meaning.is_op(p, "not", "!=", "any", ">=", ">") for p in parts))
        or deriver.is_settled(chance)
    )
    effort: float = -1 if meaning.is_op(event, "not") else 1
    effort += 0 if deriver.is_settled(chance) else deriver.detour(event, known)
    yield StepPlan(rules.COMPLEMENT, less(ONE, chance), effort=effort if is_usual else UNUSUAL)


@method("P", 4)
def by_independence(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    for name in ("and", "or"):
        parts = operands(event, name)
        if len(parts) < 2 or any(part in known for part in parts):
            continue
        separate = deriver.graph.independent_parts(parts, known)
        chances = [deriver.chance(meaning.joined(name, some), known) for some in separate]
        if len(separate) > 1 and name == "and":
            is_conditional = any(chance.given for chance in chances)
            rule = rules.INDEPENDENT_GIVEN if is_conditional else rules.INDEPENDENT
            yield StepPlan(rule, product_of(chances))
        elif len(separate) > 1:
            none = product_of(less(ONE, chance) for chance in chances)
            yield StepPlan(rules.AT_LEAST_ONE, less(ONE, none), effort=-len(chances))


@method("P", 4)
def by_addition(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    parts = operands(event, "or")
    if not 1 < len(parts) <= _MOST_DISJOINT:
        return
    detour = deriver.detour(event, known)
    if not any(deriver.is_possible([*pair, *known]) for pair in combinations(parts, 2)):
        yield StepPlan(
            rules.CASES, sum_of(deriver.chance(part, known) for part in parts), effort=detour
        )
    elif len(parts) <= _MOST_OVERLAPPING:
        overlaps = (some for n in range(len(parts)) for some in combinations(parts, n + 1))
        terms = [
            (len(some) % 2 == 1, deriver.chance(meaning.joined("and", some), known))
            for some in overlaps
            if deriver.is_possible([*some, *known])
        ]
        rule = rules.ADDITION if len(parts) == 2 else rules.INCLUSION_EXCLUSION
        yield StepPlan(rule, signed_sum(terms), effort=detour)


@method("P", 6)
def by_multiplication(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Each part given those before it; or the first, and then all the others together."""
    parts = sorted(conjuncts(event), key=deriver.graph.turn)
    if not 1 < len(parts) <= _MOST_FACTORS or meaning.place_of(event):
        return
    are_plain = (
        type(place := meaning.place_of(part)) is Var or (place and meaning.is_op(part, "="))
        for part in parts[:-1]
    )
    if not all(are_plain) or not deriver.is_possible([*parts, *known]):
        return
    for stages in dict.fromkeys([tuple(parts), (parts[0], all_of(parts[1:]))]):
        factors = [
            deriver.chance(stage, list(dict.fromkeys([*known, *parts[:n]])))
            for n, stage in enumerate(stages)
        ]
        if any(set(conjuncts(factor.given)) - set(known) for factor in factors):
            yield StepPlan(
                rules.MULTIPLICATION, product_of(factors), effort=1 + solving(event, parts[0])
            )


@method("P", 12)
def by_difference(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A without B."""
    parts = conjuncts(event)
    if not 1 < len(parts) <= 3 or len(deriver.graph.independent_parts(parts, known)) > 1:
        return
    for part in () if meaning.place_of(event) else parts:
        if meaning.is_op(part, "not", "!=", ">=", "any"):
            others = [other for other in parts if other != part]
            both = all_of([*others, meaning.opposite(deriver.model, part)])
            terms: list[Measure] = [deriver.chance(e, known) for e in (all_of(others), both)]
            is_usual = type(meaning.place_of(part)) is not Var or deriver.is_settled(terms[1])
            yield StepPlan(Rule("methods.difference"), less(*terms), effort=4 if is_usual else 30)
