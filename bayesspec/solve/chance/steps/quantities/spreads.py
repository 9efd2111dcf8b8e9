"""Methods for a variance, a standard deviation and a covariance."""

from collections import Counter
from collections.abc import Iterator

from bayesspec.query.measures import ALL_MEASURES, Definition
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    condition_of,
    leaves,
    op,
    sum_of,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import TwoWayTable
from bayesspec.solve.chance.steps.events.trials import trials_of
from bayesspec.solve.chance.steps.formulas import (
    ONE,
    ZERO,
    N,
    P,
    less,
    over,
    power,
    signed_sum,
    times,
)
from bayesspec.solve.chance.steps.quantities import means
from bayesspec.solve.chance.steps.quantities.linear import like_terms, likeness, weighted_sums
from bayesspec.solve.chance.steps.quantities.tabulating import chances_of, in_table
from bayesspec.solve.steps.notes import Several, note
from bayesspec.solve.steps.step import Rule

_MOST_TERMS = 8
SUM_OF_VARIANCES = Rule("methods.sum-of-variances")


def _measure(kind: str, known: Conditions, *quantities: Expr) -> Measure:
    return Measure(kind, quantities, condition_of(known))


def _defined(measure: Measure) -> StepPlan:
    definition = ALL_MEASURES[measure.kind].meaning
    assert isinstance(definition, Definition)
    return StepPlan(Rule(definition.rule), definition.formula(measure))


@method("Var", 0)
def by_no_spread(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    yield from means.restated(deriver, "Var", quantity, known)
    for plan in means.by_constancy(deriver, quantity, known):
        if plan.rule == rules.CERTAINTY:
            yield plan._replace(formula=ZERO)


@method("Var", 5)
def by_mean_square(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A book finds the mean before the mean square, and both from one table if it makes one."""
    mean = _measure("E", known, quantity)
    plan = _defined(mean._replace(kind="Var"))._replace(needs=(mean,))
    square = _measure("E", known, op("^", quantity, Const(2)))
    tables = (means.from_table(deriver, m.args[0], [quantity], known) for m in (mean, square))
    for first, second in zip(*tables, strict=False):
        second = second._replace(effort=0) if not deriver.is_settled(mean) else second
        yield plan._replace(using=((mean, first), (square, second)))
    yield plan


@method("Var", 3)
def by_spread_of_law(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[StepPlan]:
    if chance := means.bernoulli_chance(deriver, quantity, known):
        said = note("methods.bernoulli", quantity=quantity)
        yield StepPlan(rules.BY_LAW, op("*", chance, less(ONE, chance)), (said,), lettered=False)
    trials = trials_of(deriver, quantity, known)
    if trials and not trials.is_rest:
        p, law = trials.share, trials.law(known)
        formula = times(Const(trials.n), p, less(ONE, p))
        if trials.chance:
            notes = (law, note("methods.binomial-variance", formula=op("*", N, P, less(ONE, P))))
            yield StepPlan(rules.BY_LAW, formula, notes, needs=trials.needs, lettered=False)
        else:
            shrink = over(Const(trials.stock - trials.n), Const(trials.stock - 1))
            rule = Rule("methods.hypergeometric-variance")
            yield StepPlan(rule, times(formula, shrink), (law,), effort=24)
    if type(quantity) is Op and quantity.op == "count" and len(quantity.args) <= _MOST_TERMS:
        events = quantity.args
        if len(deriver.graph.independent_parts(events, known)) == len(events):
            chances = (deriver.chance(event, known) for event in events)
            formula = sum_of(op("*", chance, less(ONE, chance)) for chance in chances)
            yield StepPlan(Rule("methods.indicator-variances"), formula, effort=6)


@method("Var", 3)
def by_terms(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    for form in weighted_sums(deriver, quantity):
        parts = list(form.terms)
        if not 0 < len(parts) <= _MOST_TERMS:
            continue
        terms = [
            (True, times(power(form.size(c), 2), deriver.under("Var", x, known)))
            for x, c in form.terms.items()
        ]
        if len(deriver.graph.independent_parts(parts, known)) == len(parts):
            rule = SUM_OF_VARIANCES if len(parts) > 1 else Rule("methods.scaled-variance")
            firsts = like_terms(deriver, form, known)
            sizes = Counter((firsts[x], form.size(c)) for x, c in form.terms.items())
            formula = sum_of(
                times(Const(n), power(size, 2), deriver.under("Var", x, known))
                for (x, size), n in sizes.items()
            )
            yield StepPlan(rule, formula, likeness(firsts))
        elif len(parts) == 2:
            a, b = form.terms.values()
            terms += [(a * b > 0, times(form.size(2 * a * b), _measure("Cov", known, *parts)))]
            yield StepPlan(Rule("methods.variance-with-covariance"), signed_sum(terms))
    if type(quantity) is Aggregate and quantity.op == "sum" and quantity.copies > 1:
        first, second = (deriver.model.at_copy(quantity.arg, copy) for copy in (1, 2))
        are_independent = len(deriver.graph.independent_parts([first, second], known)) == 2
        if are_independent and means.like_copy(deriver, quantity, known):
            formula = times(Const(quantity.copies), deriver.under("Var", first, known))
            yield StepPlan(
                SUM_OF_VARIANCES, formula, (note("methods.like-copies", n=quantity.copies),)
            )


@method("SD", 0)
def by_root(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    yield _defined(_measure("SD", known, quantity))
    for form in weighted_sums(deriver, quantity):
        for part, scale in form.terms.items() if len(form.terms) == 1 else ():
            if deriver.is_settled(earlier := _measure("SD", known, part)):
                formula = times(form.size(scale), earlier)
                yield StepPlan(Rule("methods.scaled-variance"), formula, effort=-1)


@method("Cov", 0)
def by_independent_pair(
    deriver: ChanceDeriver, pair: Expr, known: Conditions
) -> Iterator[StepPlan]:
    assert type(pair) is Op
    x, y = pair.args
    if x == y:
        yield StepPlan(rules.RESTATED, _measure("Var", known, x))
    elif len(deriver.graph.independent_parts(pair.args, known)) == 2:
        yield StepPlan(
            rules.CERTAINTY, ZERO, (note("methods.independent-pair", pair=Several((x, y))),)
        )
    for side in pair.args:
        for plan in means.by_constancy(deriver, side, known):
            if plan.rule == rules.CERTAINTY:
                yield plan._replace(formula=ZERO)


def _two_way_plans(
    deriver: ChanceDeriver, pair: Op, known: Conditions
) -> Iterator[tuple[StepPlan, tuple[tuple[Expr, StepPlan], ...]]]:
    """E(XY) from the joint table, with the means that its margins then give."""
    if deriver.is_settled(_measure("E", known, pair)):
        return  # no table will be made; one that has been is at hand anyway
    margins = []
    for side in pair.args:
        _, chances = chances_of(deriver, side, known)
        for plan in list(means.from_table(deriver, side, [side], known))[:1]:
            bare = StepPlan(plan.rule, plan.formula, using=in_table(chances), lettered=False)
            margins.append((_measure("E", known, side), bare._replace(effort=-len(chances))))
    for plan in means.from_table(deriver, pair, pair.args, known):
        if isinstance(plan.detail, TwoWayTable):
            yield plan, tuple(margins)


@method("Cov", 5)
def by_mean_product(deriver: ChanceDeriver, pair: Expr, known: Conditions) -> Iterator[StepPlan]:
    assert type(pair) is Op
    plan = _defined(_measure("Cov", known, *pair.args))
    if all(map(leaves, pair.args)) and len(set(pair.args)) == 2:
        for product, margins in _two_way_plans(deriver, pair, known):
            yield plan._replace(using=((_measure("E", known, pair), product), *margins))
    yield plan._replace(effort=6)


@method("Cov", 5)
def by_bilinearity(deriver: ChanceDeriver, pair: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Only the pairs of terms that are not independent count."""
    assert type(pair) is Op
    sides = []
    for side in pair.args:
        plain = (
            meaning.copy_by_copy(deriver.model, side)
            if meaning.can_be_spelled_out(deriver.model, side)
            else side
        )
        forms = [*weighted_sums(deriver, side)] or [*weighted_sums(deriver, plain)]
        sides.append(forms[-1] if forms else None)
    left, right = (form.terms if form else {x: 1} for form, x in zip(sides, pair.args, strict=True))
    if not (form := sides[0] or sides[1]) or len(left) * len(right) > 2 * _MOST_TERMS:
        return
    terms = [
        (a * b > 0, times(form.size(a * b), spread))
        for x, a in left.items()
        for y, b in right.items()
        if len(deriver.graph.independent_parts([x, y], known)) == 1
        for spread in [_measure("Var", known, x) if x == y else _measure("Cov", known, x, y)]
    ]
    yield StepPlan(Rule("methods.bilinearity"), signed_sum(terms), effort=6)
