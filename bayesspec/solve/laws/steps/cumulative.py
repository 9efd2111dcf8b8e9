"""The distribution-function method."""

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import MINUS_INFINITE
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Var,
    children,
    conjuncts,
    leaves,
    op,
    product_of,
)
from bayesspec.solve.laws.calculus.integrands import ONE, Portion, integrand_of
from bayesspec.solve.laws.calculus.iterated import Stage
from bayesspec.solve.laws.distributions import Piecewise, X, at_letter
from bayesspec.solve.laws.steps.base import KnownLaw, LawSteps, has_choice, joined
from bayesspec.solve.laws.steps.densities import (
    MOST_SCENARIOS,
    by_pieces,
    case_of,
    concluded,
    introduced,
    over_cases,
    scenarios_of,
    spelled_out,
)
from bayesspec.solve.laws.steps.finding import is_sample
from bayesspec.solve.laws.steps.integrals import as_law
from bayesspec.solve.laws.steps.script import (
    Line,
    cumulative,
    height,
    in_cases,
    shown,
    tell,
    value_letter,
    within,
)
from bayesspec.solve.laws.weighing import integrands
from bayesspec.solve.steps.step import Step


def distribution_function(
    steps: LawSteps, quantity: Expr, given: Expr | None, quoted: bool = False
) -> Step | None:
    """F(y) = P(g(X) ≤ y), for each range of y. That of a named law may just be `quoted`."""
    rising = steps.answer(Measure("cdf", (quantity,), given))
    if not isinstance(rising, Piecewise):
        return None
    at = value_letter(quantity)
    subject = cumulative(quantity, at, given)
    spelled = quantity if has_choice(quantity) else op("#spelled", quantity)
    meaning = Measure("P", (op("<=", spelled, at),), given)
    ending: list[Line] = [tell("laws.so"), shown(subject, in_cases(rising, at))]
    if quoted and (known := steps.law(quantity, given, named=True)):
        lead = tell("laws.given-cdf", about=quantity)
        return steps.said(lead, ending[1], inputs=[known.step])
    if extreme := _of_extreme(steps, quantity, given):
        formula, inputs = extreme
        return steps.said(
            tell("laws.extreme"), shown(subject, meaning, formula), *ending, inputs=inputs
        )
    has_law = steps.model.has_law
    is_plain = type(quantity) is Var and has_law(quantity)
    if type(quantity) is Var and not given:
        is_plain &= all(map(has_law, steps.model.parents(quantity)))
    if is_plain and (known := steps.law(quantity, given)) and known.pieces().kind == "density":
        lines = by_pieces([(1, p) for p in running_integral(known.pieces())], at, subject, "cdf")
        inputs = [known.step, *spelled_out(steps, quantity, given, known)]
        return steps.said(tell("laws.integrate-density"), *lines, *ending, inputs=inputs)
    scenarios, evidence = scenarios_of(steps, quantity, (), given), steps.model.evidence(given)
    shares, inputs = [], []
    is_shown = len(scenarios) <= MOST_SCENARIOS and (not given or steps.model.is_finite(given))
    for scenario in scenarios if is_shown else ():
        inputs += introduced(steps, scenario.laws, joined([*case_of(scenario), *conjuncts(given)]))
        for _, weight, part in integrands(scenario, lean=False):
            free = at_letter(part, "cdf")
            assert free and evidence
            shares += [(divide(weight, evidence[1]), p) for p in free.portions(tidy=True)]

    def as_event(stages: list[Stage]) -> Expr | None:
        if len(stages) > 1 or len(stages[0].spans) != 1 or type(quantity) is Var:
            return None
        variable, _, low, high, _ = stages[0].spans[0]
        return Measure("P", (within(variable, low, high, ("<=", "<="), {X: at}),), given)

    lead = tell("laws.cdf-by-cases" if len(scenarios) > 1 else "laws.cdf-method")
    total = [] if given else over_cases(steps, scenarios, "<=", at)
    # The integral of one normal density is Φ.
    names = [[law.named and law.named.family.name for law in each.laws] for each in scenarios]
    with_integrals = any(each != ["Normal"] for each in names)
    lines = by_pieces(shares, at, subject, "cdf", as_event, with_integrals)
    ending = (
        []
        if lines and len(rising.pieces) == 1 and rising.pieces[0].low is MINUS_INFINITE
        else ending
    )
    return steps.said(lead, shown(subject, meaning, *total), *lines, *ending, inputs=inputs)


def running_integral(density: Piecewise, quick: bool = False) -> list[Portion]:
    """From the left up to x, in the letter t."""
    whole = at_letter(integrand_of([as_law(density, t := Var("#t"))], (), t), "cdf")
    assert whole
    return whole.portions(quick=quick)


def _of_extreme(
    steps: LawSteps, quantity: Expr, given: Expr | None
) -> tuple[Expr, list[Step]] | None:
    """The greatest is small when all are, and the least is large when all are."""
    if quantity[0] not in ("min", "max") or type(quantity) is Var:
        return None
    if type(quantity) is Aggregate:
        parts, is_apart = steps.model.terms(quantity)[:1], is_sample(steps, quantity, given)
    else:
        parts = list(children(quantity))
        is_apart = all(map(leaves, parts)) and steps.are_independent(parts, given)
    inputs = [
        s for part in parts if is_apart and (s := distribution_function(steps, part, given, True))
    ]
    if len(inputs) < len(parts):
        return None
    factors: list[Expr] = [cumulative(part, value_letter(quantity), given) for part in parts]
    whole = product_of(f if quantity[0] == "max" else op("-", ONE, f) for f in factors)
    whole = op("^", whole, Const(quantity.copies)) if type(quantity) is Aggregate else whole
    return whole if quantity[0] == "max" else op("-", ONE, whole), inputs


def by_distribution_function(
    steps: LawSteps, quantity: Expr, given: Expr | None
) -> KnownLaw | None:
    found = steps.answer(Measure("dist", (quantity,), given))
    if not isinstance(found, Piecewise) or not (
        rising := distribution_function(steps, quantity, given)
    ):
        return None
    at = value_letter(quantity, found.kind == "mass")
    if found.kind == "cdf":
        return concluded(steps, quantity, given, [tell("laws.has-jumps", about=quantity)], [rising])
    if found.kind == "mass":
        rise = op("-", *(cumulative(quantity, k, given) for k in (at, op("-", at, ONE))))
        return concluded(
            steps, quantity, given, [shown(height(quantity, at, given, True), rise)], [rising]
        )
    slope = op("#prime", cumulative(quantity, at, given))
    return concluded(steps, quantity, given, [], [rising], first=[slope])
