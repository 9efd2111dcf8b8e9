"""The methods for a probability that need no conditioning."""

from collections.abc import Callable, Iterator
from functools import partial

from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.values import Infinite
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    any_of,
    assignment,
    children,
    conjuncts,
    equals,
    leaves,
    op,
    operands,
    probability,
    product_of,
    rewrite,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps.givens import stated
from bayesspec.solve.laws.approximations import as_difference, cores
from bayesspec.solve.laws.calculus.integrands import ONE, by_each
from bayesspec.solve.laws.calculus.pieces import jumps_of
from bayesspec.solve.laws.calculus.regions import intervals
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.formulas import form_of, put, real, value_of
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps import one_law
from bayesspec.solve.laws.steps.base import (
    PLAIN,
    LawSteps,
    constant_choices,
    denied,
    fixed_by,
    is_all_chance,
)
from bayesspec.solve.laws.steps.finding import is_sample
from bayesspec.solve.laws.steps.script import (
    Passage,
    as_typed,
    cumulative,
    in_values,
    tell,
)
from bayesspec.solve.laws.steps.updating import sightings
from bayesspec.solve.steps.step import Rule, Step

Method = Callable[[LawSteps, Measure], Step | None]


def from_table(steps: LawSteps, measure: Measure) -> Step | None:
    """An entry of a table, or the formula of one, where the conditions fix its parents."""
    model, pair, fixed = steps.model, assignment(measure.args[0]), fixed_by(measure.given)
    if not pair or pair[0].field or (measure.given and pair[0] in model.ancestry([measure.given])):
        return None
    var, state = pair
    variable, parents = model.variables[var.name], model.parents(var)
    if variable.form == "law" or (var.copy and not variable.replace):
        return None
    if var.name in model.declared and (law := steps.stated(var, measure.given, free=True)):
        chance = law.moments[0] if state else op("-", ONE, law.moments[0])
        if not leaves(chance):
            return steps.by(PLAIN, measure, chance)
        return steps.by(
            Rule("laws.total-probability"), measure, Measure("E", (chance,), measure.given)
        )
    if var.name in model.tilts and not measure.given:
        weight = model.at_copy(model.weighted[var.name], var.copy)
        whole = op("#over", in_values(weight), in_values(var))
        script = Passage(links=(op("/", put(weight, {var: Const(state)}), whole),))
        return steps.worked(measure, steps.answer(measure), script)
    if var.name in model.tilts or any(parent not in fixed for parent in parents):
        return None
    row = variable.rows.get(tuple(value_of(fixed[parent]) for parent in parents))
    return row and stated(measure, variable, row, state, False)


def by_distribution_function(steps: LawSteps, measure: Measure) -> Step | None:
    """F(b) − F(a), where F is what is given. At a jump, it matters which ends are in."""
    (event,), given = measure.args, measure.given
    x, *others = leaves(event) or [event]
    if others or type(x) is not Var or not steps.stated(x, given):
        return None
    if steps.model.declared[x.name].form != "cdf":
        return None
    rising = steps.answer(Measure("cdf", (x,), given))
    assert isinstance(rising, Piecewise)
    jumps = dict(jumps_of(rising.pieces, X))
    held = [at for at in jumps if value_of(put(event, {x: Const(at)})) is True]

    def side(end: End, is_low: bool) -> tuple[Expr, Expr]:
        """F there, or just before; and its value."""
        if isinstance(end, Infinite):
            return ONE, ONE
        if end in jumps and (end in held) == is_low:
            at = op("#before", tree_of(end))
            return cumulative(x, at, given), tree_of(rising.at(end) - jumps[end])
        return cumulative(x, tree_of(end), given), tree_of(rising.at(end))

    spans = [span.ends for span in intervals(x, False, [event]) or ()]
    spans += [
        (t, t) for t in held if not any(compare(a, t) <= 0 <= compare(b, t) for a, b in spans)
    ]
    terms = [
        side(high, False)
        if isinstance(low, Infinite)
        else map(op, "--", side(high, False), side(low, True))
        for low, high in spans
    ]
    links = tuple(map(sum_of, zip(*terms, strict=True)))
    if links and not compare(value := form_of(links[1]), real(steps.answer(measure))):
        return steps.worked(measure, value, Passage(links=links))
    return None


def by_meaning(steps: LawSteps, measure: Measure) -> Step | None:
    """Where U is 1 if A holds and else 0, the event U = 1 is A."""

    def meaning(node: Expr) -> Expr | None:
        if type(node) is not Op or node.op not in COMPARISONS or leaves(node.args[1]):
            return None
        held = [
            tidy_event(steps, event)
            for event, value in constant_choices(node.args[0])
            if value_of(op(node.op, value, node.args[1])) is True
        ]
        return any_of(held) if held else None

    event = rewrite(measure.args[0], meaning)
    plain = measure._replace(args=(event,))
    if plain == measure:
        return None
    return (
        steps.restated(measure, plain)
        if measure == steps.query
        else steps.by(PLAIN, measure, plain)
    )


def stepped_chances(steps: LawSteps, event: Expr) -> list[tuple[Expr, Expr]]:
    """If a law gives an event one of a few chances, each with the case in which it has that."""
    model, pair = steps.model, assignment(event)
    if not pair or len(parents := model.parents(pair[0])) != 1:
        return []
    if not model.is_law(pair[0]):
        values = model.finite_values(parents[0], None) if model.has_law(parents[0]) else None
        cases = (equals(parents[0], value) for value in values or ())
        return [(case, probability(event, [case])) for case in cases]
    law = steps.stated(pair[0], None, free=True) if type(pair[1]) is bool else None
    found = constant_choices(law.moments[0]) if law else []
    return [(case, p if pair[1] else op("-", ONE, p)) for case, p in found]


def by_stepped_chances(steps: LawSteps, measure: Measure) -> Step | None:
    """Total probability, over the cases that set one part's chance."""
    for part in () if measure.given else conjuncts(measure.args[0]):
        rest = [other for other in conjuncts(measure.args[0]) if other != part]
        if set(leaves(part)) & steps.model.ancestry(rest):
            continue
        cases = []
        for case, p in stepped_chances(steps, part):
            is_whole = not rest and (case[0] == "not" or case in steps.defined())
            event = case if is_whole else tidy_event(steps, all_of([*rest, *conjuncts(case)]))
            cases.append((probability(event), p))
        if terms := [op("*", chance, p) for chance, p in cases if steps.answer(chance)]:
            rule = Rule("laws.total-probability" if terms[1:] else "laws.multiplication")
            return steps.by(rule, measure, sum_of(terms))
    return None


def by_lack_of_memory(steps: LawSteps, measure: Measure) -> Step | None:
    """P(X > s + t | X > s) = P(X > t), for an exponential or a geometric variable."""
    event, given = measure.args[0], measure.given
    if type(event) is not Op or type(given) is not Op or given.op != ">":
        return None
    x, start = given.args
    law = steps.stated(x, None)
    if not law or not law.named or not law.named.family.tail or leaves(start):
        return None
    if event.op[0] not in "<>" or event.args[0] != x or leaves(event.args[1]):
        return None
    waited, left = form_of(start), form_of(op("-", event.args[1], start))
    if (
        compare(waited, 0) < 0
        or compare(left, 0) <= 0
        or (law.discrete and type(waited) is not int)
    ):
        return None
    fresh = probability(op(event.op, x, tree_of(left)))
    return steps.restated(measure, fresh, tell("laws.memoryless", about=x))


def of_extreme(steps: LawSteps, measure: Measure) -> Step | None:
    """max < c says that all are less."""
    event, given = measure.args[0], conjuncts(measure.given)
    if type(event) is not Op or event.op not in ("<", "<=", ">", ">=") or leaves(event.args[1]):
        return None
    extreme = event.args[0]
    if not isinstance(extreme, Op | Aggregate) or extreme.op not in ("min", "max"):
        return None
    if (extreme.op == "max") != (event.op[0] == "<"):
        return steps.by(
            Rule("laws.complement"), measure, op("-", ONE, probability(denied(event), given))
        )
    if isinstance(extreme, Op):
        return steps.restated(measure, probability(rewrite(event, by_each), given))
    if not is_sample(steps, extreme, measure.given):
        return None
    one = probability(op(event.op, steps.model.terms(extreme)[0], event.args[1]), given)
    return steps.by(Rule("laws.all-copies"), measure, op("^", one, Const(extreme.copies)))


def subjects(steps: LawSteps, event: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each one quantity that the event is about, with the event in terms of it."""
    defined = steps.defined()
    event = rewrite(
        event,
        lambda n: (
            op(">=", n._replace(op="count"), ONE)
            if type(n) is Aggregate and n.op == "any"
            else None
        ),
    )
    if len(leaves(event)) > 1:
        event = rewrite(event, as_difference)
    if len(found := cores(event)) == 1:
        (core,) = found
        for node in walk(event):
            is_around = (
                node in defined and type(node) is Op and node.op in "+-*/" and core in walk(node)
            )
            if (is_around and leaves(put(event, {node: X})) == [X]) or node == core:
                yield node, event
                if node == core:
                    break
        if [core] != leaves(event) == leaves(event)[:1]:
            yield leaves(event)[0], event


def by_its_law(steps: LawSteps, measure: Measure) -> Step | None:
    """If the event is about one quantity whose law is stated, named or a posterior."""
    model, given = steps.model, measure.given
    is_observed = any(map(model.has_law, model.split(given)[1]))
    for quantity, event in subjects(steps, measure.args[0]):
        if type(quantity) is Var and given and leaves(given) == [quantity]:
            return None
        is_own = type(quantity) is Var and (is_observed or steps.stated(quantity, given))
        is_extreme = type(quantity) is Aggregate and quantity.op in ("min", "max")
        if known := steps.law(quantity, given, named=not (is_own or is_extreme)):
            return one_law.probability_from(steps, measure, quantity, event, known)
    return None


def by_parts(steps: LawSteps, measure: Measure) -> Step | None:
    """Independent parts multiply. A variable that one part fixes is put into the others."""
    event, given = measure.args[0], conjuncts(measure.given)
    if type(event) is Op and event.op == "not":
        return steps.by(
            Rule("laws.complement"), measure, op("-", ONE, probability(event.args[0], given))
        )
    if len(options := operands(event, "or")) > 1 and steps.are_independent(options, measure.given):
        none = product_of(probability(denied(option), given) for option in options)
        return steps.by(Rule("laws.none-of-them"), measure, op("-", ONE, none))
    parts = conjuncts(event)
    values = {
        x: v
        for x, v in fixed_by(event).items()
        if type(x) is Var and steps.model.is_whole_variable(x)
    }
    parts = [
        p if fixed_by(p).keys() & values.keys() else tidy_event(steps, put(p, values))
        for p in parts
    ]
    groups: list[tuple[set[object], list[Expr]]] = []
    for part, tied in zip(parts, steps.components(parts, measure.given), strict=True):
        near = [group for group in groups if group[0] & tied]
        groups = [group for group in groups if group not in near]
        groups.append((tied.union(*(g[0] for g in near)), [*(p for g in near for p in g[1]), part]))
    if len(groups) < 2:
        return None
    factors = (steps.simplified(probability(all_of(own), given)) for _, own in groups)
    return steps.by(Rule("laws.independence"), measure, product_of(factors))


def tidy_event(steps: LawSteps, event: Expr) -> Expr:
    """2 + Y = 8 is Y = 6, and X > 5 with X > 2 is X > 5."""
    model, found = steps.model, leaves(event)
    if len(found) != 1 or assignment(event) or is_all_chance(model, event):
        return event
    (x,) = found
    discrete = model.is_whole_variable(x) if type(x) is Var else model.is_whole(x)
    if not discrete and not model.is_continuous(x):
        return event
    whole = steps.attempt(partial(intervals, x, discrete, [event]))
    for part in conjuncts(event):
        is_plain = (
            part[0] in COMPARISONS and children(part)[0] == x and not leaves(children(part)[1])
        )
        if is_plain and whole == steps.attempt(partial(intervals, x, discrete, [part])):
            return part
    if whole and whole[1:] and (law := steps.stated(x, None)):
        whole = steps.attempt(partial(intervals, x, discrete, [event, law.support]))
    return as_typed(x, whole[0], event, x) if whole and len(whole) == 1 else event


def of_observations(steps: LawSteps, measure: Measure) -> Step | None:
    """Several observed values, which are independent where their parents are known."""
    seen = (
        sightings(steps, measure.args[0], measure.given)
        if len(conjuncts(measure.args[0])) > 1
        else None
    )
    if not seen or not all(law.named for _, law, _ in seen):
        return None
    formula = product_of(put(law.density, {X: value}) for _, law, value in seen)
    if leaves(formula) or any(value_of(put(law.support, {X: v})) is not True for _, law, v in seen):
        return None
    inputs = [known.step for x, _, _ in seen[:1] if (known := steps.law(x, measure.given))]
    return steps.worked(
        measure, value_of(formula), Passage(links=(formula,)), inputs, Rule("laws.independence")
    )
