"""Methods for an expectation."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bayesspec.numbers.values import JointValue, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    equals,
    jointly,
    leaves,
    op,
    operands,
    probability,
    product_of,
    rewrite,
    square_root_of,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.counting.pool import pool_of
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.events.cases import table_axes
from bayesspec.solve.chance.steps.events.partitions import causes_of
from bayesspec.solve.chance.steps.events.trials import trials_of
from bayesspec.solve.chance.steps.formulas import N, P, length, number, over, times
from bayesspec.solve.chance.steps.quantities.linear import (
    is_by_cases,
    is_indicator,
    like_terms,
    likeness,
    weighted_sums,
)
from bayesspec.solve.chance.steps.quantities.tabulating import AT_HAND, chances_of, tabulations
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule

_MOST_CASES, _MOST_INDICATORS = 8, 400


def mean_of(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Expr:
    if not leaves(quantity):
        return quantity
    if is_indicator(quantity):
        return deriver.chance(children(quantity)[0], known)
    return deriver.under("E", quantity, known)


def bernoulli_chance(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Measure | None:
    """P(X = 1), for a variable that is 0 or 1."""
    is_binary = type(quantity) is Var and deriver.values(quantity, known) == [0, 1]
    return probability(equals(quantity, 1), known) if is_binary else None


def restated(
    deriver: ChanceDeriver, kind: str, about: Expr, known: Conditions
) -> Iterator[StepPlan]:
    """The measure with what is known put in, and without the conditions that do not matter."""
    plain = meaning.substituted(deriver.model, about, meaning.facts_of(known))
    if known and leaves(plain):
        measure = deriver.under(kind, plain, known)
        if measure != Measure(kind, (about,), all_of(known)):
            said = note("methods.irrelevant", event=about, given=all_of(known))
            notes = (said,) if plain == about and not measure.given else ()
            yield StepPlan(rules.RESTATED, measure, notes, effort=-1)


@method("E", 0)
def by_constancy(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    yield from restated(deriver, "E", quantity, known)
    if len(meaning.atoms(deriver.model, quantity)) <= 3:
        value, *others = deriver.values(quantity, known)
        if not others:
            said = note("methods.constant", quantity=quantity, value=number(value))
            yield StepPlan(rules.CERTAINTY, number(value), (said,), effort=2)


@method("E", 3)
def by_linearity(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    for form in weighted_sums(deriver, quantity):
        plain = form.applied(lambda part: part)
        is_collected = length(plain) < length(quantity) and len(form.terms) == 1
        notes = (
            (note("methods.that-is", equation=op("=", quantity, plain)),) if is_collected else ()
        )
        # A prize of a few values is read more easily from its table than as a sum of indicators.
        is_prize = deriver.is_named(quantity) and all(map(is_indicator, form.terms))
        firsts, sizes = like_terms(deriver, form, known), Counter[Expr]()
        for term, size in form.terms.items():
            sizes[firsts[term]] += size  # type: ignore[assignment]
        alike = form._replace(terms=dict(sizes)) if all(sizes.values()) else form
        formula = alike.applied(lambda x: mean_of(deriver, x, known))
        said = (*notes, *likeness(firsts)) if alike is not form else notes
        yield StepPlan(rules.LINEARITY, formula, said, effort=40 if is_prize else 0)
    if type(quantity) is Aggregate and quantity.op == "sum":
        if first := like_copy(deriver, quantity, known):
            formula = times(Const(quantity.copies), mean_of(deriver, first, known))
            yield StepPlan(
                rules.LINEARITY, formula, (note("methods.like-copies", n=quantity.copies),)
            )
        elif quantity.copies <= _MOST_CASES:
            terms = operands(meaning.copy_by_copy(deriver.model, quantity), "+")
            yield StepPlan(rules.LINEARITY, sum_of(mean_of(deriver, term, known) for term in terms))


def like_copy(deriver: ChanceDeriver, total: Aggregate, known: Conditions) -> Expr | None:
    """The first of a total's terms, if nothing in the model or the conditions tells them apart."""
    is_named = any(type(leaf) is Var and leaf.copy for leaf in leaves(total.arg))
    if is_named or not deriver.graph.are_alike(total.arg, known):
        return None
    return deriver.model.at_copy(total.arg, 1)


@method("E", 3)
def by_named_law(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    if chance := bernoulli_chance(deriver, quantity, known):
        yield StepPlan(rules.BY_LAW, chance, (note("methods.bernoulli", quantity=quantity),))
    if (trials := trials_of(deriver, quantity, known)) and not trials.is_rest:
        formula, law = op("*", Const(trials.n), trials.share), trials.law(known)
        if trials.chance:
            notes = (law, note("methods.binomial-mean", formula=op("*", N, P)))
            yield StepPlan(
                rules.BY_LAW, formula, notes, effort=-1, needs=trials.needs, lettered=False
            )
        else:
            # An exam that has asked for the table expects the mean from it.
            effort = 12 if deriver.is_settled(deriver.under("dist", quantity, known)) else 0
            yield StepPlan(Rule("methods.hypergeometric-mean"), formula, (law,), effort=effort)


def indicators_of(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Sequence[Expr]:
    """The events that a quantity counts."""
    if meaning.is_op(quantity, "matches"):
        quantity = meaning.in_events(deriver.model, quantity)
    if type(quantity) is Op and quantity.op in ("count", "matches"):
        return quantity.args
    if type(quantity) is not Aggregate or quantity.copies > _MOST_INDICATORS:
        return ()
    if quantity.op == "count":
        return [deriver.model.at_copy(quantity.arg, n + 1) for n in range(quantity.copies)]
    if quantity.op != "distinct":
        return ()
    values = deriver.values(deriver.model.at_copy(quantity.arg, 1), ())
    if len(values) > _MOST_INDICATORS or not all(
        map(deriver.model.is_each_copy, leaves(quantity.arg))
    ):
        return ()
    return [Aggregate("any", equals(quantity.arg, v), quantity.copies) for v in values]


def _is_a_shuffle(deriver: ChanceDeriver, count: Expr, known: Conditions) -> bool:
    """Whether it counts matches among things that all differ, so that no place is special."""
    pool = pool_of(deriver, count, known) if meaning.is_op(count, "matches") else None
    return bool(pool and set(pool.row.weights.values()) == {1})


def are_alike(
    deriver: ChanceDeriver, quantity: Expr, events: Sequence[Expr], known: Conditions
) -> bool:
    """Whether the indicators all have one probability."""
    if type(quantity) is Aggregate and quantity.op == "count":
        return like_copy(deriver, quantity, known) is not None
    if (
        type(quantity) is Aggregate
        and quantity.op == "distinct"
        and (pool := pool_of(deriver, quantity, known))
    ):
        return len(set(pool.sizes_by(quantity.arg).values())) == 1
    if _is_a_shuffle(deriver, quantity, known):
        return True
    return len(events) <= 60 and len({deriver.answer(probability(e, known)) for e in events}) == 1


@method("E", 3)
def by_indicators(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    events = indicators_of(deriver, quantity, known)
    if not events:
        return
    key = (
        "methods.counts-values" if meaning.is_op(quantity, "distinct") else "methods.counts-events"
    )
    notes = (note(key, quantity=quantity, n=len(events)),)
    detour = 14 if trials_of(deriver, quantity, known) else 0  # a book names the law
    if len(events) > 2 and are_alike(deriver, quantity, events, known):
        first = deriver.chance(events[0], known)
        notes += (note("methods.each-like", first=first),)  # type: ignore[assignment]
        yield StepPlan(rules.INDICATORS, times(Const(len(events)), first), notes, effort=3 + detour)
    elif len(events) <= _MOST_CASES:
        formula = sum_of(deriver.chance(event, known) for event in events)
        yield StepPlan(rules.INDICATORS, formula, notes * (len(events) > 1), effort=3 + detour)


@method("E", 4)
def by_product(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    factors = operands(quantity, "*")
    separate = deriver.graph.independent_parts(factors, known) if all(map(leaves, factors)) else []
    if len(separate) > 1:
        means = (mean_of(deriver, product_of(some), known) for some in separate)
        yield StepPlan(rules.INDEPENDENT, product_of(means))


def over_means(
    deriver: ChanceDeriver, quantity: Expr, causes: Sequence[Expr], known: Conditions
) -> Iterator[StepPlan]:
    """The law of total expectation."""
    if 0 < len(cases := deriver.cases_of(causes, known)) <= _MOST_CASES:
        terms = []
        for case in cases:
            plain = meaning.substituted(deriver.model, quantity, meaning.facts_of(case))
            mean = mean_of(deriver, quantity if leaves(plain) else plain, [*known, *case])
            terms.append(op("*", deriver.chance(all_of(case), known), mean))
        yield StepPlan(Rule("methods.total-expectation"), sum_of(terms), effort=4)


@method("E", 10)
def by_total_expectation(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[StepPlan]:
    for causes in causes_of(deriver, quantity, known):
        yield from over_means(deriver, quantity, causes, known)


@method("E", 4)
def by_even_chances(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[StepPlan]:
    """The mean of equally likely values is their average."""
    var = meaning.place_of(quantity)
    if type(var) is not Var or len(leaves(quantity)) > 1 or not (row := deriver.row(var, known)):
        return
    variable = deriver.model.variables[var.name]
    if var.field or set(row.weights.values()) != {1} or len(known) != len(variable.parents):
        return
    is_range = all(type(s) is int and s - 1 in row.weights for s in list(row.weights)[1:])
    if 2 < row.total <= (_MOST_INDICATORS if is_range else 12):
        terms = (at_values(quantity, [var], [state]) for state in row.weights)
        formula = over(sum_of(terms), Const(row.total))
        yield StepPlan(Rule("methods.average"), formula, effort=-length(formula) / 2)


def at_values(quantity: Expr, inner: Sequence[Expr], values: Sequence[object]) -> Expr:
    """A short formula shows the values put in; anything else just its own value."""
    put_in = rewrite(quantity, dict(zip(inner, map(Const, values), strict=True)).get)  # type: ignore[arg-type]
    is_plain = length(put_in) <= 4 and not any(
        meaning.is_op(n, "if", "count") for n in walk(put_in)
    )
    return put_in if is_plain else Const(evaluate(put_in))  # type: ignore[arg-type]


def from_table(
    deriver: ChanceDeriver, quantity: Expr, inner: Sequence[Expr], known: Conditions
) -> Iterator[StepPlan]:
    """Each value times its probability, by the table of the quantities that decide it."""
    distribution, chances = chances_of(deriver, jointly(inner), known)
    terms = []
    for value, chance in zip(distribution, chances, strict=True):
        parts = value.parts if type(value) is JointValue else [value]
        weight = at_values(quantity, inner, parts)
        if not is_number(size := evaluate(weight)):
            return
        if size or len(inner) == 1:
            terms.append(op("*", *operands(weight, "*"), chance))
    for plan in tabulations(deriver, jointly(inner), known):
        formula = sum_of(terms)
        effort = plan.effort - length(formula) / 2
        if plan.rule == AT_HAND:
            plan = plan._replace(detail=None)
        yield plan._replace(
            rule=Rule("general.mean"), formula=formula, effort=effort, lettered=False
        )


@method("E", 3)
def by_table(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    """A named quantity has its own table. Any other may go by that of one or two within it."""
    found = [part for part in meaning.deciders(deriver.model, quantity) if leaves(part)]
    named = [part for part in found if deriver.is_named(part)]
    squared = square_root_of(quantity)
    for inner in dict.fromkeys([*named[:1], squared or quantity, *found[-1:]]):
        detour = 0 if inner == (named or found[-1:] or [quantity])[0] or inner == squared else 4
        detour += 30 if is_by_cases(quantity) and inner not in (quantity, squared, *named) else 0
        for plan in from_table(deriver, quantity, [inner], known):
            yield plan._replace(effort=plan.effort + detour)
    if len(pair := pair_in(deriver, quantity)) == 2 and not any(
        meaning.is_event(deriver.model, part) for part in pair
    ):
        detour = 24 if len(deriver.graph.independent_parts(pair, known)) == 2 else 0
        for plan in from_table(deriver, quantity, pair, known):
            yield plan._replace(effort=plan.effort + detour)


def pair_in(deriver: ChanceDeriver, quantity: Expr) -> list[Expr]:
    """The quantities that it is made from: the named ones, or else the plainest."""

    def parts(expr: Expr) -> Iterator[Expr]:
        if type(expr) is not Op or (expr != quantity and deriver.is_named(expr)):
            yield from [expr] if leaves(expr) else []
        else:
            yield from (part for arg in expr.args for part in parts(arg))

    factors = operands(quantity, "*")
    is_product = len(set(factors)) == len(factors) == 2 and all(map(leaves, factors))
    found = factors if is_product else list(dict.fromkeys(parts(quantity)))
    # A table keeps the rows and columns that it was given or shown with.
    tables = (axes for axes in table_axes(deriver, quantity) if set(axes) == set(found))
    return next(tables, found)


@method("E", 12)
def by_pairs(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    """The square of a count counts each event once, and each ordered pair of events."""
    count = square_root_of(quantity)
    events = indicators_of(deriver, count, known) if count else ()
    if not count or (n := len(events)) < 3 or not are_alike(deriver, count, events, known):
        return
    pairs = (all_of([a, b]) for i, a in enumerate(events) for b in events[:i])
    is_spelled_out = type(count) is Op or meaning.is_op(count, "matches")
    if (
        is_spelled_out
        and not _is_a_shuffle(deriver, count, known)
        and (n > 12 or len({deriver.answer(probability(p, known)) for p in pairs}) > 1)
    ):
        return
    if meaning.is_op(count, "distinct") and not pool_of(deriver, count, known):
        return
    one, both = (deriver.chance(all_of(events[:k]), known) for k in (1, 2))
    formula = op("+", times(Const(n), one), times(Const(n), Const(n - 1), both))
    yield StepPlan(
        rules.INDICATORS, formula, (note("methods.pairs", quantity=count, n=n),), effort=12
    )


@method("E", 5)
def by_variance(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    if (root := square_root_of(quantity)) and leaves(root):
        spread = deriver.under("Var", root, known)
        trials = trials_of(deriver, root, known)
        if deriver.is_settled(spread) or (trials and trials.chance) or meaning.is_op(root, "sum"):
            formula = op("+", spread, op("^", mean_of(deriver, root, known), Const(2)))
            yield StepPlan(Rule("methods.mean-square"), formula, effort=2)
