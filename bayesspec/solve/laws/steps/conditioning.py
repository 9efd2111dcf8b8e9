"""The methods that go through other variables: by cases, by Bayes, or over all their values."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from bayesspec.numbers.values import INFINITE, MINUS_INFINITE
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    equals,
    jointly,
    leaves,
    op,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.laws.calculus.integrands import ONE
from bayesspec.solve.laws.calculus.regions import Bounds
from bayesspec.solve.laws.distributions import X
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import put, value_of
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.base import (
    PLAIN,
    KnownLaw,
    LawSteps,
    choices,
    fixed_by,
    has_choice,
    joined,
)
from bayesspec.solve.laws.steps.chances import stepped_chances, tidy_event
from bayesspec.solve.laws.steps.densities import introduced, product_of_heights
from bayesspec.solve.laws.steps.integrals import as_law, integral_step
from bayesspec.solve.laws.steps.script import (
    Passage,
    height,
    in_values,
    summed_over,
    tell,
    value_letter,
)
from bayesspec.solve.laws.steps.updating import given_its_parents, on_a_grid, sightings
from bayesspec.solve.laws.weighing import integrands
from bayesspec.solve.steps.step import Rule, Step

MOST_CASES = 8


def cases_for(steps: LawSteps, trees: Sequence[Expr], given: Expr | None) -> list[Expr]:
    """The few values of the nearest finite thing that the trees depend on, as events."""
    model, fixed = steps.model, fixed_by(given)
    own = list(dict.fromkeys(leaf for tree in trees for leaf in leaves(tree)))
    parents = [
        p for leaf in own for var in walk(leaf) if type(var) is Var for p in model.parents(var)
    ]
    for each in dict.fromkeys([*parents, *(own if own[1:] else [])]):
        # A parent of each copy is not one thing.
        is_single = model.at_copy(each, 1) == each
        if each not in fixed and is_single and (each in model.stand_ins or not model.has_law(each)):
            values = steps.attempt(partial(model.finite_values, each, given))
            if values and 1 < len(values) <= MOST_CASES:
                return [equals(each, value) for value in model.finite.ordered(each, values)]
    return []


def by_cases(steps: LawSteps, measure: Measure) -> Step | None:
    """Total probability, or total expectation. A case that settles the event needs no working."""
    given, is_mean, terms = conjuncts(measure.given), measure.kind == "E", []
    for case in (cases := cases_for(steps, measure.args, measure.given)):
        chance = steps.simplified(probability(case, given))
        if steps.answer(chance) == 0:
            continue
        inner = steps.simplified(measure._replace(given=all_of([case, *given])))
        if measure.kind == "P":
            inner = inner._replace(args=(tidy_event(steps, inner.args[0]),))
        value = steps.answer(inner)
        is_settled = not leaves(inner.args[0]) or (measure.kind == "P" and value == 1)
        if is_mean or value != 0:
            terms.append(op("*", chance, tree_of(value) if is_settled else inner))
    rule = Rule("laws.total-expectation" if is_mean else "laws.total-probability")
    return steps.by(rule, measure, sum_of(terms)) if cases else None


def by_bayes(steps: LawSteps, measure: Measure) -> Step | None:
    """For a finite cause of what is given. An observed value has its density for a probability."""
    model, (event,), given = steps.model, measure.args, measure.given
    if not given or model.has_law(event) or not model.ancestry([given]) >= model.ancestry([event]):
        return None
    if set(leaves(event)) & set(leaves(given)) or len(leaves(event)) != 1:
        return None
    (cause,) = leaves(event)
    values = model.finite_values(cause, None) or []
    if len(values) > MOST_CASES:
        return None
    evidence = model.evidence(given)
    if evidence and not evidence[0]:
        top = op("*", probability(event), probability(given, [event]))
        return steps.by(Rule("laws.bayes"), measure, op("/", top, probability(given)))
    if model.split(given)[0]:
        return None
    cases = [equals(cause, value) for value in model.finite.ordered(cause, values)]
    terms = {case: op("*", probability(case), Measure("density", (given,), case)) for case in cases}
    held = [term for case, term in terms.items() if value_of(put(event, fixed_by(case))) is True]
    formula = op("/", sum_of(held), sum_of(terms.values()))
    return steps.by(Rule("laws.bayes-density"), measure, formula)


def by_grid(steps: LawSteps, measure: Measure) -> Step | None:
    """A sum over the posterior of a grid."""
    model, (about,), given = steps.model, measure.args, measure.given
    if not given or model.is_finite(given):
        return None
    shared = sorted(model.ancestry([about]) & model.ancestry([given]))
    causes: list[Expr] = (
        [x for x in shared if not model.is_law(x)] if model.has_law(about) else leaves(about)
    )
    if not causes or len(model.finite.support(jointly(causes))) <= MOST_CASES:
        return None
    if not (grid := on_a_grid(steps, causes, given)):
        return None
    point = all_of(op("=", x, value_letter(x)) for x in causes)
    term: Expr = Measure("P", (point,), given)
    under: Expr = (
        Op("joint", tuple(map(value_letter, causes))) if causes[1:] else value_letter(causes[0])
    )
    if model.has_law(about):
        term = op("*", measure._replace(given=point), term)
    elif measure.kind == "E":
        term = op("*", in_values(about), term)
    else:
        under = in_values(about)
    return steps.worked(
        measure,
        steps.answer(measure),
        Passage(links=(op("#over", term, under),)),
        [grid],
        Rule("laws.so"),
    )


def by_ratio(steps: LawSteps, measure: Measure) -> Step | None:
    """Observed densities stay as conditions, and so do finite causes."""
    model, (event,), parts = steps.model, measure.args, conjuncts(measure.given)
    known = [c for c in model.split(measure.given)[1] if not model.is_whole(children(c)[0])]
    known += [
        c for c in parts if model.is_finite(c) and model.ancestry([c]).isdisjoint(leaves(event))
    ]
    if not (conditions := [c for c in parts if c not in known]):
        return None
    both = tidy_event(steps, all_of(dict.fromkeys([*conjuncts(event), *conditions])))
    ratio = op("/", probability(both, known), probability(all_of(conditions), known))
    return steps.by(Rule("laws.conditional"), measure, ratio)


def by_stepped_evidence(steps: LawSteps, measure: Measure) -> Step | None:
    """Where the evidence has just a few chances, no posterior density is needed."""
    is_stepped = any(stepped_chances(steps, part) for part in conjuncts(measure.given))
    return by_ratio(steps, measure) if is_stepped and steps.model.has_law(measure.args[0]) else None


def by_integral(steps: LawSteps, measure: Measure) -> Step | None:
    """Over all the variables that it depends on. What is known of a parent is in its posterior."""
    model, (about,), given = steps.model, measure.args, measure.given
    quantity, event = (about, None) if measure.kind == "E" else (ONE, about)
    finite = [c for c in conjuncts(given) if model.is_finite(c)]
    data = joined(c for c in conjuncts(given) if c not in finite)
    seen = [c for c in model.split(event)[1] if model.is_whole(children(c)[0])]
    seen += [
        c
        for c in conjuncts(event)
        if c[0] == "="
        and children(c)[0][0] == "count"
        and c not in seen
        and not leaves(children(c)[1])
    ]
    conditions = [*(c for c in conjuncts(event) if c not in seen), *finite]
    has_count = any(leaf[0] == "count" for leaf in leaves(about))
    found = list(islice(model.scenarios(quantity, conditions, seen, not has_count, lean=False), 2))
    if len(found) != 1 or found[0].weight != (
        steps.answer(probability(all_of(finite))) if finite else 1
    ):
        return None
    (scenario,) = found
    if (posteriors := _posteriors(steps, scenario.laws, data, given)) is None:
        return None
    laws = [
        as_law(posteriors[law].pieces(), law.variables[0]) if law in posteriors else law
        for law in scenario.laws
    ]
    if len(parts := list(integrands(scenario._replace(laws=laws), lean=False))) != 1:
        return None
    whole = parts[0][2]
    if event and not whole.is_possible():
        return steps.worked(measure, 0, Passage((tell("laws.no-area"),)))
    inputs = [known.step for known in posteriors.values()]
    inputs += introduced(steps, [law for law in scenario.laws if law in laws], joined(finite))
    if totals := [x for x in sightings(steps, joined(seen)) or () if type(x[0]) is Aggregate]:
        parents = [x for x in totals[0][1].mentions() if x != X]
        inputs.append(steps.said(*given_its_parents(totals, parents[:1])))
    first: list[Expr] = []
    rule = PLAIN
    is_plane = len(whole.axes) == 2 and not whole.whole() and not data and not seen
    if is_plane and all(type(leaf) is Var for part in measure.args for leaf in leaves(part)):
        first = _over_the_plane(scenario.laws, quantity, event)
    elif event and len(whole.densities) > 1 and (len(whole.axes) == 1 or whole.whole()):
        x, discrete = whole.portions(tidy=True)[0].stage.spans[0][:2]
        body = op(
            "*", Measure("P", (event,), op("#at", x)), height(x, in_values(x), data, discrete)
        )
        first = [summed_over(Bounds(x, discrete, MINUS_INFINITE, INFINITE), body)]
        rule = Rule("laws.total-probability")
    return integral_step(steps, measure, whole, inputs, first, rule=rule)


def _over_the_plane(laws: Sequence[Law], quantity: Expr, event: Expr | None) -> list[Expr]:
    """The double integral. A quantity with two formulas has one for each."""
    parts = [(formula, event if case == TRUE else case) for case, formula in choices(quantity)]
    if any(has_choice(*filter(None, part)) for part in parts):
        return []
    density, axes = product_of_heights(laws, {}), [x for law in laws for x in law.variables]
    integrals = (
        op(
            "#double",
            op("#times", in_values(formula), density),
            *map(in_values, [*axes, *filter(None, [region])]),
        )
        for formula, region in parts
        if formula[0] != 0 or not parts[1:]
    )
    return [sum_of(integrals)]


def _posteriors(
    steps: LawSteps, laws: Sequence[Law], data: Expr | None, given: Expr | None
) -> dict[Law, KnownLaw] | None:
    """Those of the variables that the data bear on; None unless they stay independent."""
    above = steps.model.ancestry([data] if data else [])
    shared = [law for law in laws if not above.isdisjoint(law.variables)]
    found = {law: known for law in shared if (known := steps.law(law.variables[0], given))}
    variables = [x for law in shared for x in law.variables]
    return found if len(found) == len(shared) and steps.are_independent(variables, given) else None


def by_prediction(steps: LawSteps, measure: Measure) -> Step | None:
    """Of new values, given others that share their parent."""
    given = measure.given
    if (
        not given
        or set(leaves(given)) & set(leaves(measure.args[0]))
        or steps.model.is_finite(given)
    ):
        return None
    return by_integral(steps, measure)
