"""Mistakes with the normal law, its printed table, and the laws that approximate a count."""

from collections.abc import Iterator
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from bayesspec.mistakes.attempts import Attempt, Mistake
from bayesspec.mistakes.intervals import Interval, family_of, interval, is_discrete, trials_of
from bayesspec.numbers.rounding import to_places
from bayesspec.numbers.values import Number, Symbolic, Value, exact, is_number
from bayesspec.query.evaluation import apply, evaluate
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    leaves,
    op,
    rewrite,
    sum_of,
    walk,
)
from bayesspec.solve.problem import BuiltProblem

_ONE, _HALF = Const(1), Fraction(1, 2)
# Nobody approximates fewer trials, or a law with less variance by a normal one.
_FEWEST_TRIALS, _LEAST_VARIANCE = 10, 2
_RAREST = Fraction(1, 5)
_MOST_TERMS, _TABLES_END = 30, 4


class Tail(NamedTuple):
    """A query that is one probability of an interval, with the moments of its quantity."""

    kind: str
    span: Interval
    mean: Any
    variance: Any
    is_whole: bool

    def by_normal(self, widening: Number | None = None, sd: Expr | None = None) -> Expr:
        """With a `widening`, the ends are whole numbers moved out by it; else they are as typed."""
        low, high = self.span.ends()
        if widening is not None:
            low, high = (
                end if end is None else end + by
                for end, by in zip(self.span.whole_ends(), (-widening, widening), strict=True)
            )

        def below(end: Number) -> Expr:
            gap = op("-", Const(end), Const(self.mean))
            return op("Phi", op("/", gap, sd or op("sqrt", Const(self.variance))))

        chance = _ONE if high is None else below(high)
        return self._oriented(chance if low is None else op("-", chance, below(low)))

    def by_poisson(self) -> Expr | None:
        low, high = self.span.whole_ends()
        values = range(max(low or 0, 0), high + 1) if high is not None else range(low)
        if not 0 < len(values) <= _MOST_TERMS:
            return None
        mean = Const(self.mean)
        terms = (op("/", op("^", mean, Const(k)), op("factorial", Const(k))) for k in values)
        chance = op("*", sum_of(terms), op("exp", op("neg", mean)))
        return self._oriented(op("-", _ONE, chance) if high is None else chance)

    def _oriented(self, chance: Expr) -> Expr:
        return op("-", _ONE, chance) if self.span.outside else chance


def _tail(problem: BuiltProblem, query: Expr, or_normal: bool = False) -> Tail | None:
    """The query as a `Tail`, if its quantity is one that is approximated, `or_normal`."""
    if type(query) is not Measure or query.kind.partition("-")[0] != "P" or query.given:
        return None
    if not (span := interval(query.args[0])) or problem.kind.name not in ("chance", "laws"):
        return None
    quantity = span.quantity
    copies = max(_copies(problem, leaf) for leaf in leaves(quantity))
    is_whole = is_discrete(problem, quantity)
    is_normal = or_normal and any(family_of(problem, x) == "Normal" for x in walk(quantity))
    is_poisson = family_of(problem, quantity) == "Poisson"
    if query.kind == "P" and copies < _FEWEST_TRIALS and not is_normal and not is_poisson:
        return None
    mean, variance = (problem.answer(Measure(kind, (quantity,))) for kind in ("E", "Var"))
    if not is_number(mean) or not is_number(variance) or not variance:
        return None
    return Tail(query.kind, span, mean, variance, is_whole)


def _copies(problem: BuiltProblem, total: Expr) -> int:
    is_sum = type(total) is Aggregate and total.op == "sum"
    return total.copies if type(total) is Aggregate and is_sum else trials_of(problem, total)


def approximation(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    if not (tail := _tail(problem, query)):
        return
    if tail.kind != "P":
        assert type(query) is Measure
        yield Attempt(problem, query._replace(kind="P"), "not-approximated")
    trials = trials_of(problem, tail.span.quantity)
    if tail.kind != "P-poisson" and tail.mean <= _RAREST * trials and (chance := tail.by_poisson()):
        yield Attempt(problem, chance, "poisson-approximation")
    if "normal" not in tail.kind and (tail.variance >= _LEAST_VARIANCE or not tail.is_whole):
        if tail.is_whole:
            yield Attempt(problem, tail.by_normal(_HALF), "corrected-approximation")
        yield Attempt(problem, tail.by_normal(), "normal-approximation")


def continuity(problem: BuiltProblem, query: Expr) -> Iterator[Attempt]:
    is_asked = type(query) is Measure and query.kind.startswith("P-normal")
    if not is_asked or not (tail := _tail(problem, query)) or not tail.is_whole:
        return
    if tail.kind == "P-normal":
        yield Attempt(problem, tail.by_normal(_HALF), "corrected")
        return
    yield Attempt(problem, tail.by_normal(), "not-corrected")
    yield Attempt(problem, tail.by_normal(0), "not-corrected")
    yield Attempt(problem, tail.by_normal(-_HALF), "corrected-wrongly")


def spread_mistaken(problem: BuiltProblem, query: Expr, reason: str) -> Iterator[Attempt]:
    """A normal probability with the variance, or the terms' SDs added up, in place of its SD."""
    tail = _tail(problem, query, or_normal=True) if problem.kind.name == "laws" else None
    if not tail or tail.kind == "P-poisson" or (tail.kind == "P" and tail.is_whole):
        return
    sd: Expr = Const(tail.variance)
    if reason == "sds-added":
        copies = max(_copies(problem, leaf) for leaf in leaves(tail.span.quantity))
        if tail.is_whole or copies < 2:
            return
        sd = op("sqrt", op("*", Const(copies), sd))
    instead = tail.by_normal(_HALF if tail.kind == "P-normal-corrected" else None, sd)
    yield Attempt(problem, instead, reason, ((query, instead),))


def from_tables(value: Value) -> Iterator[Number]:
    """What a closed form in Φ comes to with z to two places, and with Φ to four or in full."""
    if not isinstance(value, Symbolic):
        return
    from bayesspec.solve.laws.spelling import tree_of

    tree = tree_of(value)
    if not any(type(node) is Op and node.op in ("Phi", "invPhi") for node in walk(tree)):
        return
    # Beyond the table's end, every chance would be 0 or 1.
    seen = [value, 0, 1]
    for way in product((ROUND_HALF_UP, ROUND_HALF_DOWN), (False, True)):
        rough = evaluate(rewrite(tree, partial(_looked_up, *way)))
        if is_number(rough) and rough not in seen:
            seen.append(rough)
            yield rough


def _looked_up(rounding: str, in_full: bool, node: Expr) -> Expr | None:
    if type(node) is not Op or node.op not in ("Phi", "invPhi"):
        return None
    if node.op == "invPhi":
        # Books give 1.645, 1.64 and 1.65 for the same point.
        z: Any = to_places(evaluate(node), 3)  # type: ignore[arg-type]
        return Const(exact(z if in_full else to_places(z, 2, rounding)))
    z = evaluate(rewrite(node.args[0], partial(_looked_up, rounding, in_full)))
    z = exact(to_places(z, 2, rounding))
    if not -_TABLES_END <= z <= _TABLES_END:
        return Const(int(z > 0))
    chance: Any = apply("Phi", [z])
    return Const(chance if in_full else exact(to_places(chance, 4)))


MISTAKES = (
    Mistake("continuity", continuity, slips=("corrected", "not-corrected", "corrected-wrongly")),
    Mistake(
        "approximation",
        approximation,
        slips=(
            *("not-approximated", "poisson-approximation"),
            *("corrected-approximation", "normal-approximation"),
        ),
    ),
)
