"""Means and variances by linearity, which spare a student the whole distribution."""

from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    conjuncts,
    leaves,
    op,
    probability,
    sum_of,
)
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.steps.deriver import ChanceDeriver
from bayesspec.solve.steps.step import Rule, Step


def _is_scaled(quantity: Op) -> bool:
    """Whether it is one random thing times, or divided by, fixed numbers."""
    random = [arg for arg in quantity.args if leaves(arg)]
    return len(random) == 1 and (
        quantity.op in ("*", "neg") or (quantity.op == "/" and random[0] is quantity.args[0])
    )


def _alike_copies(deriver: ChanceDeriver, measure: Measure) -> Aggregate | None:
    """The count or sum that is measured, if nothing in the query tells its copies apart."""
    each = measure.args[0]
    if type(each) is not Aggregate or each.op not in ("count", "sum"):
        return None
    if not all(map(deriver.model.is_each_copy, leaves(each.arg))):
        return None
    # Where one of them depends on a particular copy of another, that copy is not like the rest.
    totalled = {var.name for var in leaves(each.arg) if type(var) is Var}
    if any(type(n) is Var and n.copy and n.name in totalled for n in deriver.graph.ancestors(each)):
        return None
    upstream = deriver.graph.is_upstream
    named = (n for c in conjuncts(measure.given) for n in leaves(c))
    return each if all(type(n) is Var and not n.copy and upstream(n, each) for n in named) else None


def mean(deriver: ChanceDeriver, measure: Measure) -> Step | None:
    quantity, conditions = measure.args[0], conjuncts(measure.given)

    def of(part: Expr) -> Expr:
        if type(part) is Op and part.op == "count" and len(part.args) == 1:
            return probability(part.args[0], conditions)
        if type(part) is Op and _is_scaled(part):
            return Op(part.op, tuple(map(of, part.args)))
        return measure._replace(args=(part,)) if leaves(part) else part

    if each := _alike_copies(deriver, measure):
        first = deriver.model.at_copy(each.arg, 1)
        once = probability(first, conditions) if each.op == "count" else of(first)
        return deriver.by(Rule("chance.mean-of-copies"), measure, op("*", Const(each.copies), once))
    if type(quantity) is not Op:
        return None
    if quantity.op == "count":
        chances = (probability(event, conditions) for event in quantity.args)
        return deriver.by(Rule("chance.mean-of-count"), measure, sum_of(chances))
    if quantity.op in ("+", "-") or _is_scaled(quantity):
        return deriver.by(
            Rule("chance.linearity"), measure, Op(quantity.op, tuple(map(of, quantity.args)))
        )
    return None


def variance(deriver: ChanceDeriver, measure: Measure) -> Step | None:
    quantity, conditions = measure.args[0], conjuncts(measure.given)

    def of(part: Expr) -> Expr:
        return measure._replace(args=(part,))

    def of_indicator(event: Expr) -> list[Expr]:
        chance = probability(event, conditions)
        return [chance, op("-", Const(1), chance)]

    if each := _alike_copies(deriver, measure):
        copies = [leaf for leaf in leaves(each.arg) if type(leaf) is Var]
        if all(
            deriver.model.variables[v.name].replace and deriver.row(v, conditions) for v in copies
        ):
            first = deriver.model.at_copy(each.arg, 1)
            once = of_indicator(first) if each.op == "count" else [of(first)]
            return deriver.by(rules.VARIANCE_OF_SUM, measure, op("*", Const(each.copies), *once))
    if type(quantity) is not Op:
        return None
    random = [arg for arg in quantity.args if leaves(arg)]
    if quantity.op in ("+", "-") and len(random) == 1:
        return deriver.by(Rule("chance.variance-shift"), measure, of(random[0]))
    if quantity.op not in ("+", "-", "count") or len(random) > 8:
        return None
    if len(deriver.graph.independent_parts(random, conditions)) < len(random):
        return None
    terms = [op("*", *of_indicator(arg)) if quantity.op == "count" else of(arg) for arg in random]
    return deriver.by(rules.VARIANCE_OF_SUM, measure, sum_of(terms))
