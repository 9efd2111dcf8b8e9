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
from bayesspec.query.functions import COMPARISONS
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

    def by_density(self, value: Number) -> Expr:
        """De Moivre's approximation of one value's probability."""
        twice = Const(2 * self.variance)
        power = op("/", op("^", op("-", Const(value), Const(self.mean)), Const(2)), twice)
        height = op("/", op("exp", op("neg", power)), op("sqrt", op("*", op("pi"), twice)))
        return self._oriented(height)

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
    event = query.args[0]
    if type(event) is Op and event.op in COMPARISONS and all(map(leaves, event.args)):
        event = op(event.op, op("-", *event.args), Const(0))
    if not (span := interval(event)) or problem.kind.name not in ("chance", "laws"):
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
        low, high = tail.span.ends()
        chance = tail.by_density(low) if low is not None and low == high else tail.by_normal()
        yield Attempt(problem, chance, "normal-approximation")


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
        total = tail.span.quantity
        copies = max(_copies(problem, leaf) for leaf in leaves(total))
        if type(total) is Op and total.op in ("+", "-") and len(leaves(total)) > 1:
            variances: Any = [problem.answer(Measure("Var", (term,))) for term in total.args]
            sd = sum_of(op("sqrt", Const(each)) for each in variances)
        elif copies > 1 and not tail.is_whole:
            sd = op("sqrt", op("*", Const(copies), sd))
        else:
            return
    instead = tail.by_normal(_HALF if tail.kind == "P-normal-corrected" else None, sd)
    yield Attempt(problem, instead, reason, ((query, instead),))


def closed_form(value: Value) -> Expr | None:
    if not isinstance(value, Symbolic):
        return None
    from bayesspec.solve.laws.spelling import tree_of

    return tree if type(tree := tree_of(value)) is Op and not leaves(tree) else None


def from_tables(query: Expr, value: Value) -> Iterator[Number]:
    """What a formula in Φ comes to with z to two places, and with Φ to four or in full."""
    tree = closed_form(value) if leaves(query) else query
    if not tree or not any(type(x) is Op and x.op in ("Phi", "invPhi") for x in walk(tree)):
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
