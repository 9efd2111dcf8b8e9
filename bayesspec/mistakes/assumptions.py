"""Mistakes that take events to be independent or disjoint, or change how things are drawn."""

import math
import re
from collections.abc import Iterator
from itertools import combinations, islice

from bayesspec.mistakes.attempts import Attempt, Mistake, Swaps, altered, in_each_part
from bayesspec.mistakes.intervals import interval, named_law, trials_of
from bayesspec.numbers.values import UNDETERMINED
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    conjuncts,
    op,
    operands,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.chance.tables.variables import ALL
from bayesspec.solve.problem import BuiltProblem

_MOST_EVENTS = 8
_MOST_CHANGES = 3
_ONE = Const(1)


def _ways(problem: BuiltProblem, event: Expr) -> tuple[list[Expr], int]:
    """An event as “at least one of these”, where each stands for so many that are alike."""
    if type(event) is Aggregate and event.op == "any":
        return [problem.model.scope.at_copy(event.arg, 1)], event.copies
    if type(event) is not Op:
        return [], 0
    if event.op == "or" and len(parts := operands(event, "or")) <= _MOST_EVENTS:
        return parts, 1
    total, bound = event.args[0], event.args[-1]
    test = (event.op, bound.value if type(bound) is Const else None)
    if test in ((">=", 1), (">", 0)):
        if type(total) is Aggregate and total.op == "count":
            return _ways(problem, total._replace(op="any"))
        if type(total) is Op and total.op == "count":
            return _ways(problem, Op("or", total.args))
    if type(total) is Aggregate and total.op == "distinct" and test == ("<", total.copies):
        pair = op("=", *(problem.model.scope.at_copy(total.arg, copy) for copy in (1, 2)))
        return [pair], math.comb(total.copies, 2)
    return [], 0


def _if_independent(problem: BuiltProblem, measure: Measure) -> Expr | None:
    def chance(event: Expr) -> Expr:
        return measure._replace(args=(event,))

    event = measure.args[0]
    if type(event) is Op and event.op == "not":
        inner = _if_independent(problem, measure._replace(args=event.args))
        return inner and op("-", _ONE, inner)
    if 1 < len(parts := conjuncts(event)) <= _MOST_EVENTS:
        return product_of(map(chance, parts))
    ways, times = _ways(problem, event)
    if len(ways) == 2:
        return op("-", sum_of(map(chance, ways)), product_of(map(chance, ways)))
    none = product_of(op("-", _ONE, chance(way)) for way in ways)
    return op("-", _ONE, op("^", none, Const(times)) if times > 1 else none) if ways else None


@in_each_part
def _multiplied(problem: BuiltProblem, measure: Measure) -> Swaps:
    kind, (first, *_), given = measure
    if kind in ("P", "freq") and (product := _if_independent(problem, measure)):
        yield "assumed-independent", product
    if kind == "P" and given is not None and 1 < len(signs := conjuncts(given)) <= _MOST_EVENTS:
        above = op("*", probability(first), probability(given, [first]))
        yield "independent-evidence", op("/", above, product_of(map(probability, signs)))
    if type(first) is Op and (kind, first.op) in (("E", "*"), ("Var", "+"), ("Var", "-")):
        parts = [a if type(a) is Const else measure._replace(args=(a,)) for a in first.args]
        variances = (part for part in parts if type(part) is Measure)
        yield "independent-quantities", product_of(parts) if kind == "E" else sum_of(variances)


def _if_disjoint(problem: BuiltProblem, measure: Measure) -> Expr | None:
    event = measure.args[0]
    if type(event) is Op and event.op == "not":
        inner = _if_disjoint(problem, measure._replace(args=event.args))
        return inner and op(
            "-", Measure("ways", (TRUE,)) if measure.kind == "ways" else _ONE, inner
        )
    ways, times = _ways(problem, event)
    if measure.kind == "ways" and times > 1:
        return None
    total = sum_of(measure._replace(args=(way,)) for way in ways)
    return (op("*", Const(times), total) if times > 1 else total) if ways else None


@in_each_part
def _added(problem: BuiltProblem, measure: Measure) -> Swaps:
    if measure.kind not in ("P", "freq", "ways"):
        return
    if overcount := _one_set_aside(problem, measure):
        yield "set-aside", overcount
    if total := _if_disjoint(problem, measure):
        yield "assumed-disjoint", total
    parts = conjuncts(measure.args[0])
    opposites = [opposite for part in parts if (opposite := _denied(part))]
    if len(parts) == len(opposites) > 1:
        either = measure._replace(args=(op("not", Op("or", tuple(opposites))),))
        if neither := _if_disjoint(problem, either):
            yield "assumed-disjoint", neither
    elif len(parts) == 2 and not opposites and measure.kind != "ways":
        yield "never-together", Const(0)


def _denied(event: Expr) -> Expr | None:
    if type(event) is Op and event.op in ("not", "!="):
        return event.args[0] if event.op == "not" else Op("=", event.args)
    return None


def _one_set_aside(problem: BuiltProblem, measure: Measure) -> Expr | None:
    """“At least k” by choosing k first, which counts an outcome once for each k that it has."""
    span = interval(measure.args[0])
    if not span or span.high or span.outside or not trials_of(problem, span.quantity):
        return None
    least, _ = span.whole_ends()
    # For a probability of at least one, this is the sum of the trials' probabilities.
    if least < 1 or (least == 1 and measure.kind != "ways" and type(span.quantity) is Aggregate):
        return None
    mean = Measure("E", (op("C", span.quantity, Const(least)),), measure.given)
    return op("*", Measure("ways", (TRUE,)), mean) if measure.kind == "ways" else mean


def _as_a_fact(
    problem: BuiltProblem, query: Expr, relation: str, confused: str
) -> Iterator[Attempt]:
    """The relation read in place of the one it is confused with, or added to fix the answer."""
    if not (facts := problem.spec.facts):
        return
    stated = re.compile(rf"^\s*{confused}(?=\s*[(（])")
    known, assumed = (
        [stated.sub(relation, fact) for fact in some]
        for some in (facts.known, problem.setup.assumed)
    )
    if (known, tuple(assumed)) != (facts.known, problem.setup.assumed):
        sections = {"facts": facts.model_copy(update={"known": known})}
        for changed in altered(problem, sections, assumed=tuple(assumed)):
            yield Attempt(changed, query, f"read-as-{relation}")
    if problem.answer(query) is UNDETERMINED:
        for a, b in islice(combinations(map(str.strip, facts.events), 2), _MOST_CHANGES):
            more = (*problem.setup.assumed, f"{relation}({a}, {b})")
            for changed in altered(problem, assumed=more):
                yield Attempt(
                    changed, query, f"taken-as-{relation}", (), {"a": Var(a), "b": Var(b)}
                )


def assumed_independent(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    yield from _multiplied(problem, query)
    yield from _as_a_fact(problem, query, "independent", confused="disjoint")


def assumed_disjoint(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    yield from _added(problem, query)
    yield from _as_a_fact(problem, query, "disjoint", confused="independent")


def replacement(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    draws = problem.spec.draw
    # Nobody lets one thing stand in two places of a row that has a condition on it.
    fixed = (1,) if query == Measure("ways", (TRUE,)) else (1, *ALL)
    for replace in (True, False):
        names = [
            n for n, draw in draws.items() if draw.replace != replace and draw.take not in fixed
        ]
        together = [names] if len(names) > 1 else []
        for some in [*together, *([name] for name in names[:_MOST_CHANGES])]:
            turned = {name: draws[name].model_copy(update={"replace": replace}) for name in some}
            for changed in altered(problem, {"draw": {**draws, **turned}}):
                yield Attempt(changed, query, "put-back" if replace else "not-put-back")
    for name, variable in (variables := problem.spec.variable).items():
        if (law := named_law(problem, Var(name))) and law.family.name == "Hypergeometric":
            n, p = (evaluate(law.formula(text)) for text in ("draws", "successes / population"))
            binomial = variable.model_copy(update={"law": f"Binomial({n}, {p})"})
            for changed in altered(problem, {"variable": {**variables, name: binomial}}):
                yield Attempt(changed, query, "put-back")


MISTAKES = (
    Mistake("replacement", replacement, changes=("put-back", "not-put-back")),
    Mistake(
        "assumed-disjoint",
        assumed_disjoint,
        swaps=("assumed-disjoint", "never-together", "set-aside"),
        changes=("read-as-disjoint", "taken-as-disjoint"),
    ),
    Mistake(
        "assumed-independent",
        assumed_independent,
        swaps=("assumed-independent", "independent-evidence", "independent-quantities"),
        changes=("read-as-independent", "taken-as-independent"),
    ),
)
