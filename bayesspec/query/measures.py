"""The table of measures, each defined once by what every model answers."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Literal, NamedTuple, Protocol, TypeGuard

from bayesspec.core import limits
from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, by_size, compare, divide, product
from bayesspec.numbers.values import (
    UNDEFINED,
    Distribution,
    JointValue,
    NoValue,
    Number,
    Scalar,
    Tie,
    Value,
    is_number,
)
from bayesspec.query.evaluation import evaluate
from bayesspec.query.functions import ANY_NUMBER, FUNCTIONS
from bayesspec.query.scope import Sort
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    condition_of,
    conjuncts,
    jointly,
    negation,
    op,
    operands,
    product_of,
)


class Answering(Protocol):
    """What a measure may ask of a model. Each gives UNDEFINED if the condition cannot hold."""

    def probability(self, event: Expr, given: Expr | None) -> Value: ...

    def expectation(self, quantity: Expr, given: Expr | None) -> Value: ...

    def distribution(self, quantity: Expr, given: Expr | None) -> Value: ...

    def answer(self, query: Expr) -> Value: ...

    def separates(self, sets: Sequence[Expr]) -> bool: ...


class Definition(NamedTuple):
    """A formula in other measures. It gives both the value and, by this rule, the working."""

    rule: str
    formula: Callable[[Measure], Expr]


class Needs(NamedTuple):
    """Only the model of a spec with this section answers it."""

    section: str


class MeasureType(NamedTuple):
    """A measure `takes` one sort, or any. It is written as the message `notation.NAME`.

    One that `joins` takes its arguments as one: an event, or a quantity with joint values.
    """

    meaning: Callable[[Answering, Measure], Value] | Definition | Needs
    takes: Sort | None = "number"
    gives: Sort = "number"
    arity: tuple[int, int] = (1, 1)
    joins: Literal["", "and", "joint"] = ""
    # Whether its arguments are names, which `query.named` binds.
    takes_names: bool = False


def _covariance(measure: Measure) -> Expr:
    """E(XY) − E(X)E(Y), or for one quantity its variance, E(X²) − E(X)²."""

    def times(*factors: Expr) -> Expr:
        return op("*", *factors) if len(factors) > 1 else op("^", *factors, Const(2))

    both, *means = (
        Measure("E", (x,), measure.given) for x in (times(*measure.args), *measure.args)
    )
    return op("-", both, times(*means))


def _deviation(measure: Measure) -> Expr:
    return op("sqrt", measure._replace(kind="Var"))


def _correlation(measure: Measure) -> Expr:
    """One root of the product, and not a product of roots, is exact more often."""
    variances = (Measure("Var", (x,), measure.given) for x in measure.args)
    return op("/", measure._replace(kind="Cov"), op("sqrt", op("*", *variances)))


def _median(measure: Measure) -> Expr:
    return Measure("quantile", (*measure.args, Const(Fraction(1, 2), "1/2")), measure.given)


def is_level(value: Value) -> TypeGuard[Number]:
    return is_number(value) and compare(value, 0) > 0 and compare(value, 1) <= 0


def _listed(model: Answering, quantity: Expr, given: Expr | None) -> Distribution | NoValue:
    """A model with endless values answers for itself whatever would need them all."""
    chances = model.answer(Measure("dist", (quantity,), given))
    if not isinstance(chances, dict | NoValue):
        raise error("unsupported", Message("query.needs-values"))
    return chances


def _quantile(model: Answering, measure: Measure) -> Value:
    """The least x with P(X ≤ x) at least the level."""
    chances, level = _listed(model, measure.args[0], measure.given), evaluate(measure.args[1])
    if isinstance(chances, NoValue):
        return chances
    so_far: Number = 0
    for value in sorted(chances, key=by_size) if is_level(level) else ():  # type: ignore[arg-type]
        if compare(so_far := add(so_far, chances[value]), level) >= 0:  # type: ignore[arg-type]
            return value
    return UNDEFINED


def _mode(model: Answering, measure: Measure) -> Value:
    chances = model.distribution(measure.args[0], measure.given)
    return most_probable(chances) if isinstance(chances, dict) else chances


def most_probable(distribution: Distribution) -> Scalar | Tie:
    highest = max(distribution.values(), key=by_size)
    best = tuple(
        state for state, p in distribution.items() if p is highest or not compare(p, highest)
    )
    return best[0] if len(best) == 1 else Tie(best)


def product_rules(measure: Measure) -> Iterator[Op]:
    """The equations of mutual independence: P(AB) = P(A)P(B) for each set of the events."""
    _, events, given = measure
    for size in range(2, len(events) + 1):
        for some in combinations(events, size):
            separately = product_of(Measure("P", (event,), given) for event in some)
            yield op("=", Measure("P", (all_of(some),), given), separately)


def _are_independent(model: Answering, measure: Measure) -> Value:
    """One equation that fails settles it, even if the model cannot decide some of the others."""
    if len(measure.args) > limits.EVENTS:
        raise limits.too_large(Message("query.events"), limits.EVENTS)
    undecided: SpecError | Value = True
    for rule in product_rules(measure):
        try:
            holds = model.answer(rule)
        except SpecError as failure:
            undecided = failure
            continue
        if holds is False or holds is UNDEFINED:
            return holds
        undecided = undecided if holds is True else holds
    if isinstance(undecided, SpecError):
        raise undecided
    return undecided


def known_and_held(given: Expr | None) -> tuple[list[Expr], list[Expr]]:
    """The variables in a condition, which mean each of their values; and its events."""
    parts = conjuncts(given)
    known = [part for part in parts if type(part) is Op and part.op == "known"]
    return [x for part in known for x in part.args], [part for part in parts if part not in known]


def _factorizes(model: Answering, measure: Measure) -> Value:
    """Whether each cell of the joint table is the product of its margins, for each value known.

    The products of all the cells add up to 1, so if those that occur agree, no other is missing.
    """
    known, held = known_and_held(measure.given)
    sides = [known, *(operands(arg, "joint") for arg in measure.args)]
    chances = _listed(model, jointly(x for side in sides for x in side), condition_of(held))
    if isinstance(chances, NoValue):
        return chances
    margins: dict[object, Number] = {}
    cells = []
    for value, p in chances.items():
        assert type(value) is JointValue
        parts = iter(value.parts)
        context, *cell = (tuple([next(parts) for _ in side]) for side in sides)
        keys = [(context, i, part) for i, part in enumerate(cell)]
        for key in (*keys, (context,)):
            margins[key] = add(margins.get(key, 0), p)
        cells.append((p, (context,), keys))
    return not any(
        compare(
            divide(p, margins[whole]), product(divide(margins[k], margins[whole]) for k in keys)
        )
        for p, whole, keys in cells
    )


def breach(relation: Measure) -> Expr:
    """The event that would break `disjoint`, `partition` or `implies`."""
    kind, events, _ = relation
    if kind == "implies":
        return op("and", events[0], negation(events[1]))
    if kind == "disjoint" and len(events) == 2:
        return all_of(events)
    return op("!=" if kind == "partition" else ">", Op("count", events), Const(1))


def _is_never_breached(model: Answering, relation: Measure) -> Value:
    return model.answer(op("=", Measure("P", (breach(relation),), relation.given), Const(0)))


def _not_countable(model: Answering, measure: Measure) -> Value:
    raise error("bad-query", Message("counting.needs-outcomes"))


def _of_events(meaning: Callable[[Answering, Measure], Value] | Needs) -> MeasureType:
    return MeasureType(meaning, "event", arity=(1, ANY_NUMBER), joins="and")


def _of_values(meaning: Callable[[Answering, Measure], Value], gives: Sort) -> MeasureType:
    return MeasureType(meaning, None, gives, (1, ANY_NUMBER), "joint")


def _naming(
    meaning: Callable[[Answering, Measure], Value] | Needs,
    fewest: int,
    most: int,
    gives: Sort = "number",
) -> MeasureType:
    return MeasureType(meaning, None, gives, (fewest, most), takes_names=True)


def _relation(meaning: Callable[[Answering, Measure], Value], most: int) -> MeasureType:
    return MeasureType(meaning, "event", "event", (2, most))


MEASURES: dict[str, MeasureType] = {
    "P": _of_events(lambda model, m: model.probability(m.args[0], m.given)),
    "E": MeasureType(lambda model, m: model.expectation(m.args[0], m.given)),
    "dist": _of_values(lambda model, m: model.distribution(m.args[0], m.given), "distribution"),
    "argmax": _of_values(_mode, "label"),
    "quantile": MeasureType(_quantile, arity=(2, 2)),
    "median": MeasureType(Definition("joint.median", _median)),
    "Var": MeasureType(Definition("general.variance", _covariance)),
    "SD": MeasureType(Definition("general.deviation", _deviation)),
    "Cov": MeasureType(Definition("general.covariance", _covariance), arity=(2, 2)),
    "Corr": MeasureType(Definition("joint.correlation", _correlation), arity=(2, 2)),
    "independent": _relation(_are_independent, ANY_NUMBER)._replace(takes=None),
    "disjoint": _relation(_is_never_breached, ANY_NUMBER),
    "partition": _relation(_is_never_breached, ANY_NUMBER),
    "implies": _relation(_is_never_breached, 2),
    # A full model leaves nothing open, so a bound is the value itself.
    "lower": MeasureType(lambda model, m: model.answer(m.args[0])),
    "upper": MeasureType(lambda model, m: model.answer(m.args[0])),
    "values": MeasureType(Needs("unknowns")),
    **dict.fromkeys(["maximize", "minimize"], MeasureType(Needs("unknowns"), arity=(2, 2))),
    "likelihood": _of_events(Needs("naive_bayes")),
    "score": _of_events(Needs("naive_bayes")),
    "density": _of_events(Needs("variable")),
    "cdf": MeasureType(Needs("variable"), gives="distribution"),
    "freq": _of_events(Needs("data")),
    "accuracy": _naming(Needs("evaluation"), 0, 0),
    **dict.fromkeys(["precision", "recall", "f1"], _naming(Needs("evaluation"), 1, 1)),
    "confusion": _naming(Needs("evaluation"), 2, 2),
    "risk": _naming(Needs("decision"), 1, 1),
    "decide": _naming(Needs("decision"), 0, ANY_NUMBER, "label"),
    "separated": _naming(lambda model, m: model.separates(m.args), 2, 2, "event"),
    "chi2": MeasureType(Needs("data"), None, arity=(2, 2)),
    "ways": MeasureType(_not_countable, "event", arity=(0, ANY_NUMBER), joins="and"),
}
# On data, these aggregates go over the rows, and are measures. `count` is called `rows` there.
ROW_MEASURES: dict[str, MeasureType] = {
    "rows": MeasureType(Needs("data"), "event", arity=(0, ANY_NUMBER), joins="and"),
    **{
        name: MeasureType(Needs("data"), FUNCTIONS[name].takes)
        for name in ("sum", "min", "max", "distinct")
    },
}
ALL_MEASURES = MEASURES | ROW_MEASURES
# This is what `independent` becomes where it names a variable that is no yes/no event.
ALL_MEASURES["independent-variables"] = MEASURES["independent"]._replace(meaning=_factorizes)
# And these are what a question's `approximate` makes of a probability or a quantile.
APPROXIMATIONS = {
    f"{kind}-{law}": MEASURES[kind]._replace(meaning=Needs("variable"))
    for kind in ("P", "quantile")
    for law in ("poisson", "normal", "normal-corrected")
}
ALL_MEASURES |= APPROXIMATIONS
