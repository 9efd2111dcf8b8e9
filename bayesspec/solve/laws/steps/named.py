"""The formulas by which a named law gives a probability."""

from collections.abc import Sequence

from bayesspec.numbers.values import Exact, Infinite, Value, sign
from bayesspec.query.tree import (
    Const,
    Expr,
    Op,
    any_of,
    op,
    sum_of,
)
from bayesspec.solve.laws.calculus.integrands import ONE, bounds_of, integrand_of
from bayesspec.solve.laws.calculus.regions import Bounds, size_of
from bayesspec.solve.laws.distributions import X
from bayesspec.solve.laws.families import Named
from bayesspec.solve.laws.formulas import form_of, real, value_of
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.laws.steps.script import (
    height,
    summed_over,
    value_letter,
)

_MOST_TERMS, _SIMPLE = 4, 200


def deviation(named: Named) -> Expr:
    spread = named.arguments[1]
    if named.family.parameters[1] == "sd":
        return spread
    root = op("sqrt", spread)
    return Const(value) if isinstance(value := value_of(root), Exact) else root


def score(named: Named, at: Expr) -> Expr:
    """(x − μ) / σ."""
    mean, spread = named.arguments[0], deviation(named)
    centred = at if form_of(mean) == 0 else op("-", at, mean)
    return centred if form_of(spread) == 1 else op("/", centred, spread)


def _worked_score(named: Named, at: Expr) -> Expr:
    """One number, if that is simple; else the distance from the mean over the deviation."""
    z = form_of(score(named, at))
    if (isinstance(z, Exact) and z.denominator <= _SIMPLE) or form_of(deviation(named)) == 1:
        return tree_of(z)
    gap = form_of(op("-", at, named.arguments[0]))
    size = op("/", tree_of(gap * sign(gap)), deviation(named))
    return op("neg", size) if sign(gap) < 0 else size


def standardized(named: Named, spans: Sequence[Bounds]) -> list[Expr]:
    """Φ((b − μ)/σ) − Φ((a − μ)/σ); and then with each z worked out."""
    lines = []
    for z in (score, _worked_score):
        terms = []
        for span in spans:
            lower, upper = (
                None if isinstance(end, Infinite) else op("Phi", z(named, tree_of(end)))
                for end in (span.low, span.high)
            )
            terms.append(op("-", upper or ONE, lower) if lower else upper or ONE)
        lines.append(sum_of(terms))
    return lines


def chance_under(named: Named, spans: Sequence[Bounds]) -> Value:
    where = any_of(
        Op("and", (Const(True), *bounds_of(span._replace(variable=X)))) for span in spans
    )
    return integrand_of([named.law(X)], [where]).total()


def mass_links(
    named: Named,
    quantity: Expr,
    given: Expr | None,
    spans: Sequence[Bounds],
    others: Sequence[Bounds],
) -> list[Expr]:
    """The terms of an event, or one minus the rest, whichever are fewer."""
    inside, outside = (sum(size_of(*span.ends) for span in each) for each in (spans, others))
    own = named.family
    if own.tail and len(spans) == 1 and inside > 1:
        _, _, low, high, _ = spans[0]
        beyond = [
            ONE if k == 0 else named.formula(own.tail, tree_of(k))
            for k in (real(low) - 1, high)
            if not isinstance(k, Infinite)
        ]
        return [op("-", *beyond) if len(beyond) > 1 else beyond[0]]
    is_opposite = outside < inside and (inside > 2 or not outside)
    chosen, k = others if is_opposite else spans, value_letter(quantity, True)
    if not chosen:
        return []
    if min(inside, outside) <= _MOST_TERMS and (is_opposite or inside <= _MOST_TERMS):
        values = [Const(n) for span in chosen for n in span.values()]
        lines: list[list[Expr]] = [
            [height(quantity, value, given, True) for value in values],
            [named.formula(own.density, value) for value in values],
        ]
    else:
        terms = (
            summed_over(span._replace(variable=X), named.formula(own.density, k), {X: k})
            for span in chosen
        )
        lines = [list(terms)]
    return [Op("-", (ONE, *terms)) if is_opposite else sum_of(terms) for terms in lines]
