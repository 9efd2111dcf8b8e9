"""The working for a distribution, a density, a quantile, a mode, independence, an approximation."""

from dataclasses import replace

from bayesspec.core.budget import Budget
from bayesspec.core.limits import WORK
from bayesspec.numbers.values import Tie, is_number, scalar
from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    children,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.laws.approximations import STAND_IN
from bayesspec.solve.laws.calculus.regions import intervals
from bayesspec.solve.laws.distributions import Piecewise, of_law
from bayesspec.solve.laws.formulas import put, real
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps import chances, conditioning, cumulative, densities, named, one_law
from bayesspec.solve.laws.steps.base import LawSteps, joined
from bayesspec.solve.laws.steps.script import (
    Line,
    Passage,
    Plot,
    as_typed,
    distinct_links,
    height,
    law_name,
    related,
    result,
    shown,
    tell,
    value_letter,
)
from bayesspec.solve.laws.steps.updating import on_a_grid
from bayesspec.solve.laws.summaries import counterexample, is_normal
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Rule, Step

# The exact value beside an approximation is worth only so much.
_WORK_OF_COMPARING = WORK // 2


def _grid(steps: LawSteps, measure: Measure) -> Step | None:
    quantity, given = measure.args[0], measure.given
    if (
        not given
        or steps.model.has_law(quantity)
        or len(steps.model.finite.support(quantity)) <= conditioning.MOST_CASES
    ):
        return None
    return on_a_grid(steps, leaves(quantity), given)


def distribution(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given, value = measure.args, measure.given, steps.answer(measure)
    if isinstance(value, dict):
        known = steps.law(quantity, given, named=True)
        inputs = (
            [known.step, *densities.spelled_out(steps, quantity, given, known)]
            if known
            else [_grid(steps, measure)]
        )
        if not inputs[0]:
            is_plain = steps.model.is_finite(measure) and not leaves(quantity)[1:]
            return None if is_plain else steps.from_distribution(measure)
        table = DistributionTable(quantity, given, value, decimal=inputs[0].decimal)
        return Step(
            Rule("general.dist"), measure, value, None, tuple(filter(None, inputs)), detail=table
        )
    if not isinstance(value, Piecewise) or not (known := steps.law(quantity, given)):
        return None
    return steps.worked(
        measure,
        replace(value, named=None) if known.is_written else known.pieces(),
        Passage(),
        [known.step, *([] if given else densities.spelled_out(steps, quantity, None, known, True))],
    )


def distribution_function(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given = measure.args, measure.given
    found: Step | None
    if steps.attempt(lambda: steps.model.finite_values(quantity, given)):
        table = steps.step(measure._replace(kind="dist"))
        found = steps.said(tell("laws.accumulate"), inputs=[table])
    else:
        found = cumulative.distribution_function(steps, quantity, given)
    return found and steps.worked(measure, steps.answer(measure), Passage(), [found])


def density(steps: LawSteps, measure: Measure) -> Step | None:
    points = {children(p)[0]: children(p)[1] for p in conjuncts(measure.args[0])}
    if len(points) > 1:
        return chances.of_observations(steps, measure) or _joint_density(steps, measure, points)
    ((quantity, at),) = points.items()
    is_mixture = type(quantity) is Var and not steps.stated(quantity, measure.given)
    if is_mixture and (step := conditioning.by_cases(steps, measure)):
        return step
    known = steps.law(quantity, measure.given)
    return known and one_law.height_from(steps, measure, quantity, at, known)


def _joint_density(steps: LawSteps, measure: Measure, points: dict[Expr, Expr]) -> Step | None:
    laws = densities.scenarios_of(steps, measure.args[0], (), None)[0].laws
    formula, value = put(densities.tree_of_density(laws[0]), points), steps.answer(measure)
    if measure.given or len(laws) > 1 or leaves(formula) or not value:
        return None
    inputs = densities.introduced(steps, laws, None)
    return steps.worked(measure, value, Passage(links=(formula,)), inputs)


def quantile(steps: LawSteps, measure: Measure) -> Step | None:
    model, (quantity, level), given, value = (
        steps.model,
        measure.args,
        measure.given,
        steps.answer(measure),
    )
    if not is_number(value):
        return None
    grid = _grid(steps, measure)
    is_discrete = (
        grid
        or model.is_whole(quantity)
        or steps.answer(probability(equals(quantity, value), conjuncts(given)))
    )
    if not is_discrete:
        known = steps.law(quantity, given)
        return known and one_law.quantile_from(steps, measure, known)
    # It is the first value at which the running total reaches the level.
    sides = [
        probability(op(sign, quantity, Const(value)), conjuncts(given)) for sign in ("<", "<=")
    ]
    if model.is_whole(quantity):
        sides[0] = probability(op("<=", quantity, Const(real(value) - 1)), conjuncts(given))
    inputs = [grid] if grid else [steps.step(side) for side in sides if steps.answer(side)]
    below, upto = (result(side, steps.answer(side)) for side in sides)
    line = tell("laws.first-to-reach", below=below, upto=upto, level=level)
    return steps.worked(measure, value, Passage((line,)), inputs, Rule("laws.so"))


def mode(steps: LawSteps, measure: Measure) -> Step | None:
    (quantity,), given, value = measure.args, measure.given, steps.answer(measure)
    if grid := _grid(steps, measure):
        best = value.states[0] if isinstance(value, Tie) else value
        top = probability(equals(quantity, scalar(best)), conjuncts(given))
        line = tell("laws.greatest", top=result(top, steps.answer(top)))
        return steps.worked(measure, value, Passage((line,)), [grid])
    is_few = steps.model.is_finite(measure) or not steps.model.has_law(quantity)
    known = steps.law(quantity, given, named=is_few)
    return known and one_law.mode_from(steps, measure, known)


def independence(steps: LawSteps, measure: Measure) -> Step | None:
    sides, value = measure.args, steps.answer(measure)
    if not isinstance(value, bool) or steps.model.is_finite(measure):
        return None

    def because(*lines: Line, inputs: tuple[Step, ...] = ()) -> Step:
        return steps.worked(measure, value, Passage(lines), inputs)

    if measure.given or len(sides) > 2:
        return (
            because(tell("laws.separate"))
            if value
            and steps.are_independent(
                sides,
                None
                if not measure.given
                else joined(
                    op("=", x, Const(0)) for part in conjuncts(measure.given) for x in leaves(part)
                ),
            )
            else None
        )
    if steps.are_independent(sides):
        return because(tell("laws.separate"))
    if steps.attempt(lambda: is_normal(steps.model, sides, None)):
        return because(
            tell("laws.normal-independence"), inputs=(steps.step(Measure("Cov", sides)),)
        )
    if all(type(x) is Var and not steps.model.is_whole(x) for x in sides):
        margins = [steps.law(side, None) for side in sides]
        if all(margins):
            product = product_of(height(side, value_letter(side)) for side in sides)
            key = "laws.factorizes" if value else "laws.does-not-factorize"
            line = tell(key, joint=densities.joint_height(sides), product=product)
            return because(line, inputs=tuple(margin.step for margin in margins if margin))
    covariance = Measure("Cov", sides)
    if is_number(size := steps.attempt(lambda: steps.answer(covariance))) and size:
        line = tell("laws.correlated", covariance=op("=", covariance, tree_of(size)))
        return because(line, inputs=(steps.step(covariance),))
    if not value and (events := steps.attempt(lambda: counterexample(steps.model, sides, None))):
        sides = (probability(Op("and", tuple(events))), product_of(map(probability, events)))
        both, apart = (result(side, steps.answer(side)) for side in sides)
        inputs = tuple(steps.step(leaf) for side in sides for leaf in leaves(side))
        return because(tell("laws.one-failure", both=both, apart=apart), inputs=inputs)
    product = product_of(Measure("cdf", (side, value_letter(side))) for side in sides)
    joint = Measure("P", (Op("and", tuple(op("<=", side, value_letter(side)) for side in sides)),))
    return because(
        tell(
            "laws.factorizes" if value else "laws.does-not-factorize", joint=joint, product=product
        )
    )


def approximately(steps: LawSteps, measure: Measure) -> Step | None:
    found, value = steps.model.approximation(measure), steps.answer(measure)
    quantity, law = found.quantity, found.law
    inputs = [steps.step(moment) for moment in found.moments]
    key = "laws.nearly-poisson" if law.family.discrete else "laws.nearly-normal"
    inputs = [steps.said(tell(key, about=quantity, law=law_name(law)), inputs=inputs)]
    exact = measure._replace(kind=measure.kind.partition("-")[0])
    truth = steps.attempt(lambda: Budget(_WORK_OF_COMPARING).attempt(lambda: steps.answer(exact)))
    after = (tell("laws.exactly", exact=result(exact, truth)),) if is_number(truth) else ()
    links: tuple[Expr, ...]
    if exact.kind == "quantile":
        formula = op(
            "+", law.arguments[0], op("*", named.deviation(law), op("invPhi", measure.args[1]))
        )
        links = (related("≈", formula),) if quantity == measure.args[0] else ()
        below = Measure("P", (op("<=", quantity, measure),), found.known)
        equation = shown(below, related("≈", op("Phi", named.score(law, measure))), measure.args[1])
        lines = (tell("laws.solve-for", at=measure), equation) if links else ()
        return steps.worked(measure, value, Passage(lines, links, after), inputs, Rule("laws.so"))
    if found.narrowing:
        both = chances.tidy_event(steps, Op("and", (measure.args[0], *found.narrowing)))
        ratio = op(
            "/",
            *(Measure(measure.kind, (e,), found.known) for e in (both, all_of(found.narrowing))),
        )
        return steps.by(Rule("laws.conditional"), measure, ratio)
    spans = found.spans([measure.args[0]])
    before = (tell("laws.correction"),) if found.corrected else ()
    if law.family.discrete:
        support = law.law(STAND_IN).support
        where = found.where([measure.args[0]])
        spans, others = (
            intervals(STAND_IN, True, [e, support]) or [] for e in (where, op("not", where))
        )
        first, *rest = named.mass_links(law, quantity, None, spans, others)[-1:] or [tree_of(value)]
        links = (related("≈", first), *rest)
    else:
        first, *rest = distinct_links(named.standardized(law, spans))
        where = TRUE if found.corrected else found.where([measure.args[0]])
        events = [
            Measure("P", (as_typed(quantity, s, where, STAND_IN),), found.known) for s in spans
        ]
        is_restated = found.corrected or not all(
            type(p) is Op and quantity in p.args for p in conjuncts(measure.args[0])
        )
        links = (
            *([op("#decimal", sum_of(events))] if is_restated else []),
            related("≈", first),
            *rest,
        )
    figure = Plot(quantity, of_law(law), measure.args[0], tuple(spans))
    return steps.worked(measure, value, Passage(before, links, after, figure), inputs)


METHODS: dict[str, chances.Method] = {
    "dist": distribution,
    "cdf": distribution_function,
    "density": density,
    "quantile": quantile,
    "argmax": mode,
    "independent-variables": independence,
}
