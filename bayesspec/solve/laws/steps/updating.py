"""A law under a condition: posterior ∝ prior × likelihood, on a grid too, or a ratio."""

from collections.abc import Sequence
from functools import partial

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.forms import letters_of
from bayesspec.numbers.closed.roots import linear
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    children,
    conjuncts,
    leaves,
    op,
    product_of,
    sum_of,
)
from bayesspec.solve.laws.calculus.regions import intervals
from bayesspec.solve.laws.copies import added
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.families import CONJUGATE, Law, Named, family, filled
from bayesspec.solve.laws.formulas import form_of, put
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, fixed_by, joined
from bayesspec.solve.laws.steps.densities import (
    concluded,
    joint_height,
    scenarios_of,
    tree_of_density,
)
from bayesspec.solve.laws.steps.finding import by_name, normalizing, tidied
from bayesspec.solve.laws.steps.integrals import as_law, kernel_of
from bayesspec.solve.laws.steps.script import (
    Line,
    Plot,
    follows,
    height,
    in_cases,
    in_values,
    law_name,
    related,
    shown,
    tell,
    value_letter,
    whole_numbers,
    within,
)
from bayesspec.solve.steps.step import Step

Sighting = tuple[Expr, Law, Expr]
_MOST_WRITTEN = 6


def sightings(
    steps: LawSteps, given: Expr | None, known: Expr | None = None
) -> list[Sighting] | None:
    """Each thing observed, with its law in its parents and its value; None if there is more."""
    found = []
    for part in conjuncts(given):
        *_, (seen, value) = fixed_by(part).items()
        value = Const(int(value[0])) if type(value[0]) is bool else value
        if seen[0] == "/" and not leaves((sides := children(seen))[1]):
            seen, value = sides[0], tree_of(form_of(op("*", value, sides[1])))
        if type(seen) is Aggregate and seen.op in ("sum", "count"):
            law = steps.stated(steps.model.terms(seen)[0], known, free=True)
            total = added(law.named, seen.copies) if law and law.named else None
            law = total.law(X) if total else None
        else:
            law = steps.stated(seen, known, free=True)
        if not law or len(law.variables) > 1:
            return None
        found.append((seen, law.mapped(partial(put, values={law.variables[0]: X})), value))
    return found


def given_its_parents(seen: Sequence[Sighting], about: Sequence[Expr]) -> list[Line]:
    laws = [
        follows(Var(x.name) if type(x) is Var and len(seen) > 1 else x, law.named)
        for x, law, _ in seen
        if law.named
    ]
    return (
        [tell("laws.given-parent", parent=tuple(about), laws=tuple(dict.fromkeys(laws)))]
        if laws
        else []
    )


def _likelihood(given: Expr, about: Sequence[Expr], discrete: bool) -> Expr:
    at = joined(op("#at", x) for x in about)
    return Measure("P" if discrete else "density", (given,), at)


def posterior(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    model = steps.model
    if type(quantity) is not Var or quantity.name not in model.declared or not given:
        return None
    evidence = [part for part in conjuncts(given) if quantity in model.ancestry([part])]
    known = joined(part for part in conjuncts(given) if part not in evidence)
    if not evidence or any(quantity in leaves(part) for part in evidence):
        return None
    if len(model.declared[quantity.name].names) > 1 or not (prior := steps.law(quantity, known)):
        return None
    after = steps.answer(Measure("dist", (quantity,), given))
    if not isinstance(after, Piecewise) or after.kind == "cdf":
        return None
    before, data, discrete = prior.pieces(), joined(evidence), after.kind == "mass"
    assert data
    at, seen = value_letter(quantity), sightings(steps, data, known)
    lines = given_its_parents(seen or [], [quantity])
    is_counted = all(
        model.is_whole(leaf) or leaf[0] in model.finite.variables for leaf in leaves(data)
    )
    subject = height(quantity, at, given, discrete)
    links = [
        op(
            "#times",
            height(quantity, at, known, discrete),
            _likelihood(data, [quantity], is_counted),
        )
    ]
    updated = _conjugate(prior.named, seen, quantity) if prior.named and seen else None
    if updated and updated[0].family.name == "Normal":
        lines += [shown(subject, related("∝", links[0])), *updated[1]]
    elif len(after.pieces) == len(before.pieces) == 1:
        low, high, form = after.pieces[0]
        forms = (before.pieces[0].form, divide(form, before.pieces[0].form), form)
        first, second, both = (in_values(kernel_of(each, X), {X: at}) for each in forms)
        where = whole_numbers(at, low, high) if discrete else within(at, low, high)
        links += [op("#times", first, second)] * (first != Const(1)) + [op("#cases", both, where)]
        lines += [tell("laws.posterior"), shown(subject, *(related("∝", link) for link in links))]
        lines += updated[1] if updated else []
        if not after.named:
            kernel = Piecewise(
                after.kind, (after.pieces[0]._replace(form=form_of(kernel_of(form, X))),)
            )
            lines += normalizing(as_law(kernel, X), {X: at})
    else:
        lines += [tell("laws.posterior"), shown(subject, related("∝", links[0]))]
    named = updated[0] if updated else after.named
    if named:
        lines.append(tell("laws.so-posterior", law=follows(quantity, named, given)))
    else:
        lines.append(shown(subject, in_cases(after, at)))
    step = steps.said(*lines, inputs=[prior.step], figure=Plot(quantity, after, prior=before))
    return by_name(step, named) if named else KnownLaw(step, None, lambda: after)


def _conjugate(prior: Named, seen: Sequence[Sighting], t: Expr) -> tuple[Named, list[Line]] | None:
    """The posterior by the rule for its family, with the arithmetic of that rule."""
    is_flat = prior.family.name == "Uniform" and tuple(map(form_of, prior.arguments)) == (0, 1)
    start = Named(family("Beta"), (Const(1), Const(1))) if is_flat else prior.general() or prior
    laws = [law.named.general() for _, law, _ in seen if law.named]
    gains: list[tuple[Expr, ...]] = []
    for law, (x, _, value) in zip(laws, seen, strict=False):
        if not law or len(laws) < len(seen):
            return None
        is_normal = law.family.name == start.family.name == "Normal"
        *others, varying = law.arguments[::-1] if is_normal else law.arguments
        line = linear(form_of(varying), t)
        if not line or line[1] or letters_of(line[0]) or any(map(leaves, others)):
            return None
        c, u = tree_of(line[0]), others[0] if others else Const(0)
        if is_normal:
            if type(x) is Aggregate:
                # A total of n values counts as those values do.
                c, u = (tree_of(divide(form_of(each), x.copies)) for each in (c, u))
            pull = value if c == Const(1) else tree_of(form_of(op("*", c, value)))
            gains.append((pull, tree_of(form_of(c) * line[0]), u))
            continue
        rule = CONJUGATE.get((start.family.name, law.family.name))
        if not rule or (start.family.name == "Beta" and line[0] != 1):
            return None
        gains.append(tuple(filled(text, {"x": value, "u": u, "c": c}) for text in rule))
    if not gains:
        return None
    start = tidied(start) if start.family.name != "Normal" else start
    if start.family.name == "Normal":
        return _by_precision(start, gains)
    totals = (tree_of(form_of(sum_of(column))) for column in zip(*gains, strict=True))
    sums = Named(start.family, tuple(map(op, "++", start.arguments, totals)))
    return tidied(sums), [tell(f"laws.conjugate-{start.family.name}", law=law_name(sums))]


def _by_precision(prior: Named, gains: list[tuple[Expr, ...]]) -> tuple[Named, list[Line]]:
    """Precisions add, and the mean is weighed by them."""
    mean, variance = prior.arguments
    by_variance: dict[Expr, list[tuple[Expr, ...]]] = {}
    for gain in gains:
        by_variance.setdefault(gain[2], []).append(gain)
    precisions, pulls = [op("/", Const(1), variance)], [op("/", mean, variance)]
    for spread, alike in by_variance.items():
        total = sum_of(gain[0] for gain in alike)
        pulls.append(
            op("/", total if len(alike) <= _MOST_WRITTEN else tree_of(form_of(total)), spread)
        )
        precisions.append(op("/", tree_of(form_of(sum_of(gain[1] for gain in alike))), spread))
    precision = form_of(sum_of(precisions))
    spread = tree_of(divide(1, precision))
    centre = tree_of(form_of(op("*", spread, sum_of(pulls))))
    one = (Const(1),)
    return Named(family("Normal"), (centre, spread)), [
        tell("laws.conjugate-Normal"),
        shown(op("/", Const(1), Symbol("σ", one, "2")), sum_of(precisions), tree_of(precision)),
        shown(
            Symbol("μ", one),
            op("*", Symbol("σ", one, "2"), sum_of(pulls)),
            op("#times", spread, sum_of(pulls)),
            centre,
        ),
    ]


def on_a_grid(steps: LawSteps, about: Sequence[Expr], given: Expr) -> Step | None:
    """The formula for the posterior of finite variables that have too many values to list."""
    model = steps.model
    if not (seen := sightings(steps, given)):
        return None
    parents = list(
        dict.fromkeys(leaf for _, law, _ in seen for leaf in law.mentions() if leaf != X)
    )
    if not set(about) <= set(parents) or any(
        model.has_law(x) or type(x) is not Var for x in parents
    ):
        return None
    discrete = all(law.discrete for _, law, _ in seen)
    point = joined(op("=", x, value_letter(x)) for x in parents)
    assert point
    groups = [model.variables[x.name] for x in parents if type(x) is Var]
    weights = [in_values(model.weighted[v.name]) for v in groups if v.name in model.weighted]
    is_plain = all(v.form == "outcomes" and not v.parents for v in groups)
    factors = [in_values(put(law.density, {X: value})) for _, law, value in seen]
    if len(seen) > _MOST_WRITTEN or len(seen) > len(set(factors)):
        whole = form_of(product_of(put(law.density, {X: value}) for _, law, value in seen))
        factors = [in_values(tree_of(whole))]
    prior: list[Expr] = weights if is_plain else [Measure("P", (point,))]
    product = Op("#times", (*prior, *factors))
    limits = dict.fromkeys(
        part
        for _, law, value in seen
        for part in conjuncts(put(law.support, {X: value}))
        if leaves(part)
    )
    if limits:
        where = all_of(limits)
        if len(parents) == 1 and len(spans := intervals(parents[0], False, [where]) or []) == 1:
            where = within(parents[0], spans[0].low, spans[0].high, ("<=", "<="))
        product = op("#cases", product, in_values(where))
    bayes = op("#times", Measure("P", (point,)), _likelihood(given, parents, discrete))
    lines = [
        *given_its_parents(seen, parents),
        tell("laws.posterior"),
        shown(Measure("P", (point,), given), related("∝", bayes), related("∝", product)),
        tell("laws.on-a-grid"),
    ]
    figure = None
    if len(about) == 1:
        (x,) = about
        curves = [model.by_value(x, condition) for condition in (given, None)]
        figure = Plot(x, curves[0], prior=curves[1])
    return steps.said(*lines, figure=figure, decimal=True)


def by_ratio(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """One of a joint's variables, given the other: the joint density over the marginal."""
    declaration = steps.model.declared.get(quantity.name) if type(quantity) is Var else None
    if not declaration or type(given) is not Op or given.op != "=" or leaves(given.args[1]):
        return None
    other, value = given.args
    if {quantity, other} != set(map(Var, declaration.names)):
        return None
    margin = steps.step(height(other, value))
    (scenario,) = scenarios_of(steps, quantity, (), None)
    (law,) = scenario.laws
    ratio = op("/", joint_height(law.variables, {other: value}), margin.subject)
    numbers = op("/", in_values(put(tree_of_density(law), {other: value})), tree_of(margin.value))
    lines: list[Line] = [
        tell("laws.conditional-density"),
        shown(height(quantity, value_letter(quantity), given), ratio, numbers),
    ]
    return concluded(steps, quantity, given, lines, [margin])


def by_restricting(steps: LawSteps, quantity: Expr, given: Expr | None) -> KnownLaw | None:
    """Given an event about itself, its law is cut down to that event and scaled."""
    if not given or leaves(given) != [quantity] or not (whole := steps.law(quantity, None)):
        return None
    discrete = whole.pieces().kind == "mass"
    at, chance = value_letter(quantity, discrete), steps.step(Measure("P", (given,)))
    ratio = op("/", height(quantity, at, None, discrete), chance.subject)
    lines: list[Line] = [
        tell("laws.restricted", given=given),
        shown(height(quantity, at, given, discrete), ratio),
    ]
    return concluded(steps, quantity, given, lines, [whole.step, chance])
