"""Mistakes about what is given and what is asked."""

from collections.abc import Iterator

from bayesspec.mistakes.attempts import Attempt, Mistake, Swaps, in_each_part
from bayesspec.mistakes.intervals import trials_of
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    assignment,
    conjuncts,
    equals,
    leaves,
    negation,
    op,
    probability,
    substituted,
    sum_of,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.problem import BuiltProblem

_CHANCES = ("P", "freq")
_TRANSPOSED = {"precision": "recall", "recall": "precision", "confusion": "confusion"}
_MOST_CONDITIONS = 8
_MOST_CAUSES = 12


def is_posterior(problem: BuiltProblem, measure: Measure) -> bool:
    """Whether it is a naive Bayes model's probability of one class, given features."""
    classifier, fixed = problem.spec.naive_bayes, assignment(measure.args[0])
    if not classifier or not fixed or measure.kind != "P" or measure.given is None:
        return False
    return fixed[0].name.casefold() == classifier.target.strip().casefold()


def _turned(problem: BuiltProblem, measure: Measure, cause: Expr) -> Measure:
    """The chance of the measure's condition, given a cause."""
    assert measure.given is not None
    kind = "likelihood" if is_posterior(problem, measure) else measure.kind
    return Measure(kind, (measure.given,), cause)


@in_each_part
def inverse_conditional(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (event, *_), given = measure
    if kind in _CHANCES and given is not None:
        yield "inverse-conditional", _turned(problem, measure, event)
        if not problem.spec.naive_bayes:
            false_alarm = Measure(kind, (given,), negation(event))
            yield "false-alarm", op("-", Const(1), false_alarm)
    if kind in _TRANSPOSED:
        yield "matrix-transposed", Measure(_TRANSPOSED[kind], measure.args[::-1])


@in_each_part
def base_rate_neglect(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (event, *_), given = measure
    if kind == "score" and given is not None:
        yield "prior-left-out", Measure("likelihood", (given,), event)
    if kind in _CHANCES and given is not None and _may_be_a_cause(problem, measure):
        for causes in _partitions(problem, event):
            chances = [_turned(problem, measure, cause) for cause in causes]
            yield "base-rate-neglect", op("/", _turned(problem, measure, event), sum_of(chances))


def _may_be_a_cause(problem: BuiltProblem, measure: Measure) -> bool:
    """An effect, given its cause, has no base rate to neglect."""
    if problem.spec.naive_bayes:
        return is_posterior(problem, measure)
    variables = problem.model.variables if isinstance(problem.model, ChanceModel) else {}
    asked = [variables.get(node.name) for node in walk(measure.args[0]) if type(node) is Var]
    parents = {parent for variable in asked if variable for parent in variable.parents}
    return measure.given is not None and parents.isdisjoint(leaves(measure.given))


def _partitions(problem: BuiltProblem, event: Expr) -> Iterator[list[Expr]]:
    """The event among the other values of its quantity, and then against its opposite."""
    if type(event) is Op and event.op == "=" and type(event.args[1]) is Const:
        values = problem.answer(Measure("dist", event.args[:1]))
        if isinstance(values, dict) and 1 < len(values) <= _MOST_CAUSES:
            yield [equals(event.args[0], value) for value in values]
            if len(values) == 2 or problem.spec.naive_bayes:
                return
    yield [event, negation(event)]


@in_each_part
def joint_for_conditional(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (event, *_), given = measure
    if kind in _CHANCES and given is not None and not is_posterior(problem, measure):
        yield "joint-for-conditional", Measure(kind, (all_of([event, given]),))


@in_each_part
def unnormalized_score(problem: BuiltProblem, measure: Measure) -> Swaps:
    if is_posterior(problem, measure):
        yield "unnormalized-score", measure._replace(kind="score")


@in_each_part
def condition_ignored(problem: BuiltProblem, measure: Measure) -> Swaps:
    conditions = conjuncts(measure.given)
    if not conditions or measure.kind == "likelihood":
        return
    whole = measure._replace(given=None)
    yield "condition-ignored", probability(whole.args[0]) if whole.kind == "score" else whole
    if 1 < len(conditions) <= _MOST_CONDITIONS:
        for dropped in conditions:
            rest = all_of(other for other in conditions if other is not dropped)
            yield "condition-dropped", measure._replace(given=rest)


@in_each_part
def _part_complemented(problem: BuiltProblem, measure: Measure) -> Swaps:
    if _is_a_chance(measure):
        yield "complement", op("-", Const(1), measure)
    if measure.kind == "ways" and measure.args != (TRUE,):
        yield "other-outcomes", op("-", Measure("ways", (TRUE,)), measure)
    if type(event := measure.args[0]) is Aggregate and event.op == "apart":
        scattered = negation(event._replace(op="together"))
        yield "not-together", measure._replace(args=(scattered,))
    counted = next(iter(leaves(event)), event)
    if measure.kind in ("P", "E") and (n := trials_of(problem, counted)):
        yield "others-counted", substituted(measure, {counted: op("-", Const(n), counted)})
    if measure.kind == "quantile":
        quantity, level = measure.args
        yield "other-tail", measure._replace(args=(quantity, op("-", Const(1), level)))


def _is_a_chance(measure: Measure) -> bool:
    """An approximation of one counts too."""
    return measure.kind.partition("-")[0] in _CHANCES


def is_of_chances(query: Expr) -> bool:
    """Whether it is made of probabilities alone."""
    parts = leaves(query)
    return bool(parts) and all(
        type(part) is Measure and (_is_a_chance(part) or part.kind in ("lower", "upper"))
        for part in parts
    )


def complement(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if type(query) is Op and query.op in ("*", "^") and is_of_chances(query):
        opposite = op("-", Const(1), query)
        yield Attempt(problem, opposite, "complement", ((query, opposite),))
    yield from _part_complemented(problem, query)


MISTAKES = (
    Mistake(
        "inverse-conditional",
        inverse_conditional,
        ("inverse-conditional", "false-alarm", "matrix-transposed"),
    ),
    Mistake("condition-ignored", condition_ignored, ("condition-ignored", "condition-dropped")),
    Mistake("joint-for-conditional", joint_for_conditional, ("joint-for-conditional",)),
    Mistake("unnormalized-score", unnormalized_score, ("unnormalized-score",)),
    Mistake(
        "complement",
        complement,
        ("complement", "other-outcomes", "not-together", "others-counted", "other-tail"),
    ),
    Mistake("base-rate-neglect", base_rate_neglect, ("prior-left-out", "base-rate-neglect")),
)
