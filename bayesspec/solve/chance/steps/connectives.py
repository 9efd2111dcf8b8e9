"""Not, or and and: the complement, addition and multiplication rules."""

from itertools import combinations

from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    any_of,
    conjuncts,
    leaves,
    negation,
    op,
    operands,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.steps.step import Rule, Step

_MOST_TERMS = 8
ONE = Const(1)


@method(70)
def by_connective(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    if type(event) is not Op:
        return None
    if event.op in ("not", "!="):
        opposite = negation(event) if event.op == "not" else Op("=", event.args)
        return _complement(deriver, measure, opposite, context)
    if event.op == "or":
        return _addition(deriver, measure, operands(event, "or"), context)
    if event.op == "and" and len(leaves(event)) > 1:
        return _multiplication(deriver, measure, conjuncts(event), context)
    return None


def _complement(
    deriver: ChanceDeriver, measure: Measure, opposite: Expr, context: Conditions
) -> Step:
    return deriver.by(rules.COMPLEMENT, measure, op("-", ONE, probability(opposite, context)))


def _addition(
    deriver: ChanceDeriver, measure: Measure, parts: list[Expr], context: Conditions
) -> Step | None:
    def chance(*events: Expr) -> Measure:
        return probability(all_of(events), context)

    if len(deriver.graph.independent_parts(parts, context)) == len(parts) > 2:
        none = product_of(op("-", ONE, chance(part)) for part in parts)
        return deriver.by(Rule("chance.at-least-one"), measure, op("-", ONE, none))
    if len(parts) > _MOST_TERMS:
        return None
    pairs = [chance(*pair) for pair in combinations(parts, 2)]
    formula = sum_of(map(chance, parts))
    if all(deriver.answer(pair) == 0 for pair in pairs):
        return deriver.by(Rule("chance.disjoint-sum"), measure, formula)
    if len(parts) > 3:
        return None
    for pair in pairs:
        formula = op("-", formula, pair)
    formula = op("+", formula, chance(*parts)) if len(parts) == 3 else formula
    return deriver.by(Rule("chance.addition"), measure, formula)


def _multiplication(
    deriver: ChanceDeriver, measure: Measure, parts: list[Expr], context: Conditions
) -> Step | None:
    separate = deriver.graph.independent_parts(parts, context)
    if len(separate) > 1 and not any(part in context for part in parts):
        factors = [deriver.reduced(all_of(some), context) for some in separate]
        rule = Rule("chance.independent-given") if context else Rule("chance.independent")
        return deriver.by(rule, measure, product_of(factors))
    for part in parts:
        others = all_of(other for other in parts if other != part)
        if leaves(others) and deriver.answer(probability(part, [others, *context])) == 1:
            return deriver.by(Rule("chance.implied"), measure, probability(others, context))
    parts = sorted(parts, key=lambda part: _turn(deriver, part))
    known, factors = list(context), []
    while len(parts) > 1 and _can_lead(deriver, parts[0], parts[1:], known):
        factors.append(deriver.reduced(parts[0], known))
        known.append(parts.pop(0))
    if not factors:
        are_absences = all(type(part) is Op and part.op == "not" for part in parts)
        return (
            _complement(deriver, measure, any_of(map(negation, parts)), context)
            if are_absences
            else None
        )
    if deriver.answer(probability(all_of(known))) == 0:
        return deriver.by(
            rules.CONTAINS_IMPOSSIBLE, measure, probability(all_of(known[len(context) :]), context)
        )
    factors.append(deriver.reduced(all_of(parts), known))
    return deriver.by(rules.MULTIPLICATION, measure, product_of(factors))


def _turn(deriver: ChanceDeriver, event: Expr) -> tuple[int, int]:
    """Parents before children, and copies in the order drawn."""
    names, quantity = list(deriver.model.variables), as_equality(event)[0]
    last = max(map(names.index, deriver.graph.variables([quantity])), default=0)
    return last, max((leaf.copy for leaf in leaves(event) if type(leaf) is Var), default=0)


def _can_lead(deriver: ChanceDeriver, first: Expr, rest: list[Expr], known: Conditions) -> bool:
    quantity = as_equality(first)[0]
    if any(deriver.graph.is_upstream(quantity, later) for later in rest):
        return True
    drawn = [leaves(event) for event in (first, rest[0])]
    if not all(len(some) == 1 and type(some[0]) is Var and some[0].copy for some in drawn):
        return False
    var = drawn[0][0]
    return type(var) is Var and var[:2] != drawn[1][0][:2] and bool(deriver.row(var, known))
