"""Probabilities, moments and quantiles from the law of one quantity."""

from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.closed.functions import derivative
from bayesspec.numbers.closed.integrals import total_of
from bayesspec.numbers.values import UNDEFINED, Infinite, Tie, is_number
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    conjuncts,
    negation,
    op,
    sum_of,
    walk,
)
from bayesspec.solve.laws.calculus.integrands import ONE, integrand_of
from bayesspec.solve.laws.calculus.regions import Bounds, intervals
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.families import Named
from bayesspec.solve.laws.formulas import form_of, put, real, value_of
from bayesspec.solve.laws.spelling import is_spelled, tree_of
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, has_choice
from bayesspec.solve.laws.steps.cumulative import running_integral
from bayesspec.solve.laws.steps.densities import spelled_out
from bayesspec.solve.laws.steps.integrals import as_law, chain_of, integral_step
from bayesspec.solve.laws.steps.named import (
    chance_under,
    deviation,
    mass_links,
    score,
    standardized,
)
from bayesspec.solve.laws.steps.script import (
    Line,
    Passage,
    Plot,
    closed_within,
    distinct_links,
    formula_in,
    height,
    in_values,
    result,
    shown,
    summed_over,
    tell,
    value_letter,
    within,
)
from bayesspec.solve.steps.step import GIVEN, Rule, Step

_MOST_TERMS = 6
_LETTERS = {
    "Poisson mean": "λ",
    "Exponential mean": "θ",
    "mean": "μ",
    "sd": "σ",
    "rate": "λ",
    "Gamma rate": "β",
    "shape": "α",
    "scale": "θ",
    "population": "N",
    "successes": "M",
    "draws": "n",
}


def _extent(law: Piecewise) -> Expr:
    return op(
        "and", op("<=", tree_of(law.pieces[0].low), X), op("<=", X, tree_of(law.pieces[-1].high))
    )


def probability_from(
    steps: LawSteps, measure: Measure, quantity: Expr, event: Expr, known: KnownLaw
) -> Step | None:
    """`event` is the measure's, as one about the quantity."""
    given, named = measure.given, known.named
    discrete = named.family.discrete if named else known.pieces().kind == "mass"
    about = put(event, {quantity: X})
    if not named and known.pieces().kind == "cdf":
        return None
    own = named.law(X) if named else as_law(known.pieces(), X)
    support = [own.support] if named else [_extent(known.pieces())]
    if any(node[0] == "mod" for node in walk(about)):
        inputs = [known.step, *spelled_out(steps, quantity, given, known)]
        return integral_step(
            steps,
            measure,
            integrand_of([own], [about]),
            inputs,
            letters={X: value_letter(quantity, True)},
        )
    if (spans := intervals(X, discrete, [about, *support])) is None:
        return None
    is_plain = event == measure.args[0] and event not in steps.defined()
    first: list[Expr] = [] if is_plain else [Measure("P", (op("#spelled", event),), given)]
    if not all(
        type(part) is Op and part.op in COMPARISONS and X in part.args for part in conjuncts(about)
    ):
        first.append(sum_of(Measure("P", (closed_within(quantity, s),), given) for s in spans))
    if not spans:
        key = "laws.one-point" if not discrete and about[0] in ("=", "in") else "laws.never"
        return steps.worked(measure, 0, Passage((tell(key, about=quantity),)), [known.step])
    figure = Plot(quantity, known.pieces(), measure.args[0], tuple(spans))
    if named and named.family.name == "Normal":
        script = Passage(links=distinct_links([*first, *standardized(named, spans)]), figure=figure)
        return steps.worked(
            measure, chance_under(named, spans), script, [known.step], Rule("laws.standardize")
        )
    if named and discrete:
        others = intervals(X, True, [negation(about), *support]) or []
        links = distinct_links([*first, *mass_links(named, quantity, given, spans, others)])
        return steps.worked(
            measure, chance_under(named, spans), Passage(links=links, figure=figure), [known.step]
        )
    whole = integrand_of([as_law(known.pieces(), X)], [about])
    inputs = [known.step, *spelled_out(steps, quantity, given, known)]
    return integral_step(
        steps, measure, whole, inputs, first, {X: value_letter(quantity, discrete)}, figure
    )


def moment_from(steps: LawSteps, measure: Measure, known: KnownLaw) -> Step | None:
    """The mean or the variance of a named law, by its formula."""
    if not (named := known.named):
        return None
    own = named.family
    text = own.mean if measure.kind == "E" else own.variance
    symbols = [
        Symbol("σ", above="2")
        if name == "variance"
        else Symbol(_LETTERS.get(f"{own.name} {name}") or _LETTERS.get(name, name))
        for name in own.parameters
    ]
    formula = named.formula(text)
    links: tuple[Expr, ...] = (Named(own, tuple(symbols)).formula(text), formula)
    if own.name in ("Normal", "Poisson"):
        links = links[1:]
    value = value_of(formula)
    if type(formula) is Const and not links[1:] and measure != steps.query:
        return Step(
            GIVEN, measure, value, None, (known.step,), formula.written, decimal=known.step.decimal
        )
    return (
        steps.worked(measure, value, Passage(links=links), [known.step])
        if value is not UNDEFINED
        else None
    )


def mean_from(steps: LawSteps, measure: Measure, quantity: Expr, known: KnownLaw) -> Step | None:
    """Of a function of the quantity, as its integral against the density."""
    if (pieces := known.pieces()).kind == "cdf":
        return None
    if measure.args[0] == quantity and (step := moment_from(steps, measure, known)):
        return step
    discrete, function = pieces.kind == "mass", put(measure.args[0], {quantity: X})
    at = value_letter(quantity, discrete)
    whole = integrand_of([as_law(pieces, X)], (), function)
    span = Bounds(
        X,
        discrete,
        *(
            (pieces.pieces[0].low, pieces.pieces[-1].high)
            if discrete
            else (Infinite.BELOW, Infinite.ABOVE)
        ),
    )
    first = []
    if not has_choice(function):
        first = [
            summed_over(
                span,
                op(
                    "*", in_values(function, {X: at}), height(quantity, at, measure.given, discrete)
                ),
                {X: at},
            )
        ]
    inputs = [known.step, *spelled_out(steps, quantity, measure.given, known)]
    return integral_step(steps, measure, whole, inputs, first, {X: at})


def height_from(
    steps: LawSteps, measure: Measure, quantity: Expr, at: Expr, known: KnownLaw
) -> Step:
    value, pieces = steps.answer(measure), known.pieces()
    held = [
        p for p in pieces.pieces if compare(p.low, form_of(at)) <= 0 <= compare(p.high, form_of(at))
    ]
    links: list[Expr] = []
    if held:
        is_named = known.named and known.named.family.name == "Normal"
        formula = (
            known.named.formula(known.named.family.density, X)
            if is_named and known.named
            else tree_of(held[-1].form)
        )
        links, value = [put(formula, {X: at})], value_of(put(formula, {X: at}))
    inputs = [known.step, *spelled_out(steps, quantity, measure.given, known)]
    return steps.worked(measure, value, Passage(links=tuple(links)), inputs)


def quantile_from(steps: LawSteps, measure: Measure, known: KnownLaw) -> Step | None:
    """The x at which the distribution function reaches the level."""
    (quantity, level), given, value = measure.args, measure.given, steps.answer(measure)
    pieces, at = known.pieces(), steps.asked_as.get(measure, measure)
    if pieces.kind != "density" or not is_number(value):
        return None
    below = Measure("P", (op("<=", quantity, at),), given)
    span = Bounds(X, False, Infinite.BELOW, real(value))
    figure = Plot(quantity, pieces, op("<=", quantity, at), (span,))
    if known.named and known.named.family.name == "Normal":
        mean, spread = known.named.arguments[0], deviation(known.named)
        formula = (
            op("invPhi", level) if form_of(spread) == 1 else op("*", spread, op("invPhi", level))
        )
        formula = formula if form_of(mean) == 0 else op("+", mean, formula)
        before: list[Line] = [
            tell("laws.solve-for", at=at),
            shown(below, op("Phi", score(known.named, at)), level),
        ]
        script = Passage(tuple(before), (formula,), figure=figure)
        return steps.worked(measure, value_of(formula), script, [known.step], Rule("laws.so"))
    portions = steps.attempt(lambda: running_integral(pieces, quick=True)) or []
    held = [
        s for (at_x,), s in portions if compare(at_x.low, value) < 0 <= compare(at_x.high, value)
    ]
    links, total = list(chain_of(held, {X: at})[:1]), total_of([stage.value for stage in held])
    if held and is_spelled(total) and len(getattr(total, "terms", ())) <= _MOST_TERMS:
        links.append(formula_in(total, {X: at}))
    before = [tell("laws.solve-for", at=at), shown(below, *links, level)]
    inputs = [known.step, *spelled_out(steps, quantity, given, known)]
    rule = Rule("laws.so" if is_spelled(value) else "laws.numerically")
    return steps.worked(measure, value, Passage(tuple(before), figure=figure), inputs, rule)


def mode_from(steps: LawSteps, measure: Measure, known: KnownLaw) -> Step:
    (quantity,), given, value = measure.args, measure.given, steps.answer(measure)
    pieces, best = known.pieces(), list(value.states) if isinstance(value, Tie) else [value]
    lines: list[Line] = []
    at = value_letter(quantity, pieces.kind == "mass")
    inputs = [known.step, *spelled_out(steps, quantity, given, known)]
    if pieces.kind == "mass" and len(pieces.pieces) == 1 and known.named:
        ratio = op(
            "/", height(quantity, at, given, True), height(quantity, op("-", at, ONE), given, True)
        )
        lines = [
            tell("laws.compare-neighbours"),
            shown(ratio, known.named.formula(known.named.family.ratio, at)),
        ]
        lines.append(tell("laws.ratio-falls", best=tuple(map(tree_of, best))))
    elif pieces.kind == "mass":
        top = height(quantity, tree_of(best[0]), given, True)
        lines = [tell("laws.greatest", top=result(top, steps.answer(top)))]
    elif value is UNDEFINED:
        lines = [tell("laws.flat-top")]
    elif pieces.kind == "density":
        for low, high, form in pieces.pieces:
            slope = shown(
                op("#prime", height(quantity, at, given)),
                op("#cases", formula_in(derivative(form, X), {X: at}), within(at, low, high)),
            )
            lines.append(slope)
        lines = [
            tell("laws.find-top"),
            *lines,
            tell("laws.top-at", at=tuple(op("=", at, tree_of(x)) for x in best)),
        ]
    return steps.worked(
        measure,
        value,
        Passage(tuple(lines), figure=Plot(quantity, pieces) if pieces.kind == "mass" else None),
        inputs,
    )
