"""Methods for the most probable value."""

from collections.abc import Iterator
from fractions import Fraction

from bayesspec.query.tree import Aggregate, Const, Expr, Var, equals, op, probability
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.events.trials import trials_of
from bayesspec.solve.chance.steps.formulas import ONE, K, P, less, number, over, power, times
from bayesspec.solve.chance.steps.quantities.tabulating import tabulations
from bayesspec.solve.steps import general
from bayesspec.solve.steps.notes import Follows, Several, note
from bayesspec.solve.steps.step import is_decimal

_FEWEST_CANDIDATES = 5


@method("argmax", 4)
def by_comparing(deriver: ChanceDeriver, quantity: Expr, known: Conditions) -> Iterator[StepPlan]:
    return (plan._replace(rule=general.ARGMAX) for plan in tabulations(deriver, quantity, known))


@method("argmax", 3)
def by_binomial_mode(
    deriver: ChanceDeriver, quantity: Expr, known: Conditions
) -> Iterator[StepPlan]:
    trials = trials_of(deriver, quantity, known)
    if trials and (p := trials.chance) and not trials.is_rest and p.value not in (0, 1):
        assert isinstance(p.value, Fraction)
        size = (trials.n + 1) * p.value
        shown = number(size, is_decimal(p))
        bound = op("=", op("*", op("+", Const(trials.n), ONE), p), shown)
        ratio = over(*(probability(op("=", quantity, k), known) for k in (K, less(K, ONE))))
        said = note("methods.binomial-mode", ratio=ratio, k=K, bound=bound)
        yield StepPlan(general.ARGMAX, None, (trials.law(known), said), None, 8, trials.needs)


@method("argmax", 3)
def by_likelihood(deriver: ChanceDeriver, cause: Expr, known: Conditions) -> Iterator[StepPlan]:
    """With an even prior, the best value makes the chance of success closest to its share."""
    model = deriver.model
    if type(cause) is not Var or len(known) != 1 or not (prior := deriver.row(cause, ())):
        return
    count, hits = as_equality(known[0])
    values = model.support(cause)
    if type(count) is not Aggregate or type(hits) is not int or len(values) < _FEWEST_CANDIDATES:
        return
    if len(set(prior.weights.values()) - {0}) > 1 or deriver.graph.variables([count])[:-1] != [
        cause.name
    ]:
        return
    trials = trials_of(deriver, count, [equals(cause, values[0])])
    if not trials or not trials.chance:
        return
    once, n = model.at_copy(count.arg, 1), trials.n
    chances = {v: deriver.chance_as_number(once, [equals(cause, v)])[0] for v in values}
    share = Fraction(hits, n)
    sizes: list[Fraction] = [chance.value for chance in chances.values()]  # type: ignore[misc]
    below, above = [p for p in sizes if p <= share], [p for p in sizes if p >= share]
    nearest = {*sorted(below)[-1:], *sorted(above)[:1]}
    best = [value for value in values if chances[value].value in nearest]
    likelihood = times(power(P, hits), power(less(ONE, P), n - hits))
    law = Follows(count, "binomial", (Const(n), P))
    written = model.variables[deriver.graph.variables([count])[-1]].formula
    is_stated = written and type(once) is Var
    chance = model.binder.bind_text(written).expr if is_stated else probability(once, [cause])
    p_is, observed = op("=", P, chance), over(Const(hits), Const(n))
    notes = [
        note("methods.likelihood", cause=cause, law=law, p_is=p_is, likelihood=likelihood),
        note("methods.best-share", equation=op("=", chance, observed)),
    ]
    cases = Several(tuple(equals(cause, value) for value in best))
    notes.append(
        note("methods.share-is-at" if share in nearest else "methods.nearest", cases=cases)
    )
    needs = () if len(nearest) == 1 else (probability(known[0], [equals(cause, v)]) for v in best)
    yield StepPlan(general.ARGMAX, None, tuple(notes), effort=8, needs=tuple(needs))
