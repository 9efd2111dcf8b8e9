"""Mistakes about which values an event takes in."""

from collections.abc import Mapping
from itertools import islice

from bayesspec.mistakes.attempts import Mistake, Swaps, in_each_part
from bayesspec.mistakes.intervals import (
    comparison,
    equal_to,
    family_of,
    is_discrete,
    successes_of,
    trials_of,
)
from bayesspec.numbers.arithmetic import ceiling, floor
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Timed,
    leaves,
    op,
    substituted,
    walk,
)
from bayesspec.solve.problem import BuiltProblem

_OF_EVENTS = ("P", "freq", "ways", "rows", "P-poisson")
_TOGGLED = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_MOST_BOUNDS = 2


def _inequalities(problem: BuiltProblem, measure: Measure) -> list[Op]:
    """The first few. With a continuous quantity, a bound's own value makes no difference."""
    found = (node for node in walk(measure) if type(node) is Op and node.op in _TOGGLED)
    first = islice(dict.fromkeys(found), _MOST_BOUNDS)
    return [test for test in first if all(is_discrete(problem, x) for x in leaves(test))]


def _with(measure: Measure, changes: Mapping[Expr, Expr]) -> Expr:
    return substituted(measure, changes)


@in_each_part
def boundary(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind.startswith("P-normal"):
        return
    tests = _inequalities(problem, measure)
    toggled: dict[Expr, Expr] = {test: Op(_TOGGLED[test.op], test.args) for test in tests}
    for test in tests:
        reason = "bound-left-out" if "=" in test.op else "bound-taken-in"
        yield reason, _with(measure, {test: toggled[test]})
    if len(tests) > 1:
        yield "bounds-mistaken", _with(measure, toggled)
    nodes = list(dict.fromkeys(walk(measure)))
    if failures := {x: op("-", x, r) for x in nodes if (r := successes_of(problem, x))}:
        yield "failures-for-trials", _with(measure, failures)
    least = comparison(first := measure.args[0])
    is_two = least and least[1:] in ((">=", 2), (">", 1)) and not measure.given
    if least and is_two and _is_a_count(problem, least.quantity):
        yield "only-none-removed", _with(measure, {first: op(">=", least.quantity, Const(1))})
    if measure.kind == "E" and type(first) is Timed and first.kind in ("steps", "time", "visits"):
        yield "end-not-counted", op("-", measure, Const(1))
    times = [node for node in nodes if type(node) is Timed and node.kind == "at"]
    if len(times) == 1 and type(when := times[0].when) is Const and type(when.value) is int:
        for reason, by in (("step-too-few", -1), ("step-too-many", 1)):
            if when.value + by > 0:
                moved = times[0]._replace(when=Const(when.value + by))
                yield reason, _with(measure, {times[0]: moved})


@in_each_part
def exactly_for_at_least(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind not in _OF_EVENTS:
        return
    event = measure.args[0]
    for inequality in _inequalities(problem, measure):
        if (test := comparison(inequality)) and _is_one_sided(measure, test.quantity):
            nearest = {
                ">=": ceiling(test.bound),
                ">": floor(test.bound) + 1,
                "<=": floor(test.bound),
                "<": ceiling(test.bound) - 1,
            }[test.sign]
            reason = "exactly-for-at-least" if ">" in test.sign else "exactly-for-at-most"
            yield reason, _with(measure, {inequality: equal_to(test.quantity, nearest)})
    if type(event) is Aggregate and event.op == "any":
        yield "exactly-for-at-least", _with(measure, {event: _once(event._replace(op="count"))})
    elif type(event) is Op and event.op == "or":
        yield "exactly-for-at-least", _with(measure, {event: _once(Op("count", event.args))})
    elif (test := comparison(event)) and test.sign == "=" and _is_a_count(problem, test.quantity):
        for reason, sign in (("at-least-for-exactly", ">="), ("at-most-for-exactly", "<=")):
            if test.bound:
                yield reason, _with(measure, {event: op(sign, test.quantity, Const(test.bound))})


def _once(count: Expr) -> Expr:
    return equal_to(count, 1)


def _is_one_sided(measure: Measure, quantity: Expr) -> bool:
    tests = map(comparison, walk(measure.args[0]))
    return sum(test.quantity == quantity for test in tests if test) < 2


def _is_a_count(problem: BuiltProblem, quantity: Expr) -> bool:
    if type(quantity) is Op:
        return quantity.op == "count"
    return trials_of(problem, quantity) > 0 or family_of(problem, quantity) == "Poisson"


MISTAKES = (
    Mistake(
        "boundary",
        boundary,
        (
            *("bound-left-out", "bound-taken-in", "bounds-mistaken"),
            *("failures-for-trials", "only-none-removed", "end-not-counted"),
            *("step-too-few", "step-too-many"),
        ),
    ),
    Mistake(
        "exactly-for-at-least",
        exactly_for_at_least,
        (
            *("exactly-for-at-least", "exactly-for-at-most"),
            *("at-least-for-exactly", "at-most-for-exactly"),
        ),
    ),
)
