"""The steps that a student would take through a chance model."""

from collections.abc import Iterable, Iterator

from bayesspec.query.tree import Expr, Measure, conjuncts
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import rules
from bayesspec.solve.chance.steps.arranging import totals
from bayesspec.solve.chance.steps.deriver import METHODS, ChanceDeriver, StepPlan
from bayesspec.solve.chance.steps.events.partitions import over_cases
from bayesspec.solve.chance.steps.quantities.means import over_means
from bayesspec.solve.chance.steps.textbook import PATIENCE, DirectedDeriver, TextbookDeriver
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.routes import Route, Routes
from bayesspec.solve.steps.step import Rule

# The rules that each of a question's `method`s stands for.
NAMED_METHODS: dict[str, set[Rule]] = {
    "list": {rules.LISTING, totals.LISTING},
    "count": {rules.COUNTING, rules.HYPERGEOMETRIC, rules.BINOMIAL},
    "complement": {rules.COMPLEMENT, rules.AT_LEAST_ONE, totals.COMPLEMENT},
    "inclusion-exclusion": {rules.INCLUSION_EXCLUSION, rules.ADDITION, totals.SIEVE},
    "linearity": {rules.LINEARITY, rules.INDICATORS},
}


def derivers(model: ChanceModel, query: Expr) -> list[Deriver]:
    """If the search runs out of work, the second goes straight to the solver's table."""
    return [TextbookDeriver(model, query, patience) for patience in (PATIENCE, 0)]


def _by_name(model: ChanceModel, query: Expr, route: Route) -> list[Deriver]:
    def chosen(deriver: ChanceDeriver, measure: Measure) -> Iterator[StepPlan]:
        plans = (p for each in METHODS.get(measure.kind, ()) for p in deriver.plans(measure, each))
        return (plan for plan in plans if plan.rule in NAMED_METHODS[route.name])

    return [DirectedDeriver(model, query, chosen)]


def _by_condition(model: ChanceModel, query: Expr, route: Route) -> list[Deriver]:
    typed = model.binder.names.declared(route.on) or model.binder.bind_text(route.on)
    cause = typed.expr if typed.random and not typed.copies else None

    def chosen(deriver: ChanceDeriver, measure: Measure) -> Iterable[StepPlan]:
        over = {"P": over_cases, "E": over_means}.get(measure.kind)
        known = conjuncts(measure.given)
        if not over or not cause or measure.args[0] == cause:
            return ()
        if any(deriver.graph.is_upstream(cause, condition) for condition in known):
            return ()
        is_idle = len(deriver.graph.independent_parts([cause, measure.args[0]], known)) > 1
        return () if is_idle else over(deriver, measure.args[0], [cause], known)

    return [DirectedDeriver(model, query, chosen)]


def _by_elimination(model: ChanceModel, query: Expr, route: Route) -> list[Deriver]:
    from bayesspec.solve.graph.elimination import EliminationDeriver

    return [EliminationDeriver(model, query, route)]


ROUTES: Routes = {
    **dict.fromkeys(NAMED_METHODS, _by_name),
    "condition": _by_condition,
    "elimination": _by_elimination,
}
