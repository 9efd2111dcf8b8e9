"""Conditions: dropping those that do not matter, and turning round those that are evidence."""

from bayesspec.query.tree import Expr, Measure, all_of, op, probability
from bayesspec.solve.chance.steps import partitions, tables
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.steps import general
from bayesspec.solve.steps.step import Rule, Step


@method(10)
def by_irrelevance(
    deriver: ChanceDeriver, measure: Measure, event: Expr, conditions: Conditions
) -> Step | None:
    relevant = deriver.graph.relevant(event, conditions)
    if len(relevant) == len(conditions):
        return None
    return deriver.by(Rule("chance.irrelevant"), measure, probability(event, relevant))


@method(60)
def by_evidence(
    deriver: ChanceDeriver, measure: Measure, event: Expr, conditions: Conditions
) -> Step | None:
    """Bayes' formula or a ratio. Later methods then meet only conditions on ancestors."""
    context = [c for c in conditions if deriver.graph.is_upstream(as_equality(c)[0], event)]
    if not (evidence := [c for c in conditions if c not in context]):
        return None
    bayes = partitions.by_bayes(deriver, measure, event, evidence, context)
    return bayes or by_ratio(deriver, measure, evidence, context)


def by_ratio(
    deriver: ChanceDeriver, measure: Measure, evidence: list[Expr], context: Conditions
) -> Step:
    """The definition of conditional probability."""
    event = measure.args[0]
    condition = measure.given if measure.given and not context else all_of(evidence)
    both = probability(all_of([event, condition]), context)
    if deriver.step(both).rule == general.COMPUTED:
        # Then the distribution under the condition says more than a ratio of two totals.
        table = tables.distribution_table(deriver.model, event, measure.given)
        if table and len(table.distribution) > 2:
            return deriver.computed(measure, table)
    ratio = op("/", both, probability(condition, context))
    return deriver.by(Rule("chance.conditional"), measure, ratio)
