"""Events that only ask which places are marked: the first of them, their runs, and stretches."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from bayesspec.numbers.values import INFINITE, Label
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Symbol,
    Var,
    leaves,
    op,
    probability,
    sum_of,
    walk,
)
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.arranging.line import Way
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import (
    K,
    N,
    choose,
    power,
    signed_sum,
    times,
    ways_to_choose,
)
from bayesspec.solve.chance.steps.givens import is_in_decimals
from bayesspec.solve.steps.notes import Note, Several, ValueList, note

_MOST_TERMS, _MOST_LISTED, _MOST_WRITTEN = 8, 20, 4


class Marking(NamedTuple):
    """The `event` of one copy that all the parts are about, and the states that have it."""

    event: Expr
    states: list[Label]


def marking_of(pool: DrawPool, parts: Sequence[Expr]) -> Marking | None:
    totals = [leaf for part in parts for leaf in leaves(part) if type(leaf) is Aggregate]
    counts = [n for part in parts for n in walk(part) if type(n) is Op and n.op == "count"]
    events = [*(total.arg for total in totals), *(term for n in counts for term in n.args)]
    if not all(type(meaning.place_of(event)) is Var for event in events):
        return None
    if any(var.copy for total in totals for var in leaves(total.arg) if type(var) is Var):
        return None
    marks = set(map(meaning.each_copy, events))
    if len(marks) != 1 or not meaning.is_event(pool.model, event := marks.pop()):
        return None
    return Marking(event, [state for state, holds in pool.values(event).items() if holds is True])


def places_counted(pool: DrawPool, part: Expr) -> tuple[Sequence[int], int] | None:
    """The places of which the part says just how many are marked, and that number."""
    counted = meaning.as_counts(part)
    for total in meaning.deciders(pool.model, counted)[-1:]:
        if type(total) is Aggregate and total.op == "count":
            var: Any = leaves(total.arg)[0]
            places: Sequence[int] = var.stretch or range(1, total.copies + 1)
        elif type(total) is Op and total.op == "count":
            places = [
                place.copy for place in map(meaning.place_of, total.args) if type(place) is Var
            ]
        else:
            return None
        inside = meaning.values_where(counted, total, range(len(places) + 1))
        return (places, inside[0]) if len(inside) == 1 else None
    return None


def at_most(total: Expr, part: Expr, n: int) -> int | None:
    """The k, if the part says just that a run is at most k."""
    if part == total and meaning.is_op(total, "apart"):
        return 1
    inside = meaning.values_where(part, total, range(n + 1)) if meaning.is_op(total, "run") else []
    return inside[-1] if inside and inside[-1] == len(inside) - 1 else None


def lone_total(pool: DrawPool, parts: Sequence[Expr]) -> Aggregate | None:
    """The one aggregate, over the whole row, that the parts depend on."""
    total, *others = {leaf for part in parts for leaf in leaves(part)}
    is_whole = type(total) is Aggregate and total.copies == pool.variable.copies
    return total if type(total) is Aggregate and is_whole and not others else None


def patterns(pool: DrawPool, parts: Sequence[Expr], n: int, marked: int) -> Iterator[Way]:
    """Of the ways to mark so many of n places, those in which the parts hold."""
    counted = [places_counted(pool, part) for part in parts]
    if all(counted):
        yield from by_stretches([each for each in counted if each], n, marked)
    total = lone_total(pool, parts)
    if not total or len(parts) > 1:
        return
    [part], others = parts, n - marked
    if total.op == "first":
        k, is_exact = first_is(total, part)
        if k is not None and marked - is_exact <= n - k and marked:
            key = "counting.first-at" if is_exact else "counting.first-after"
            said = note(key, k=k, n=marked - is_exact, later=n - k)
            yield Way(choose(n - k, marked - is_exact), (said,))
    elif n != total.copies or not marked:
        return
    elif part == total and total.op == "together":
        yield Way(Const(others + 1), (note("counting.one-block", n=others + 1),))
    elif (longest := at_most(total, part, n)) == 1:
        yield Way(
            choose(others + 1, marked), (note("counting.one-to-a-gap", n=others, gaps=others + 1),)
        )
    elif longest and marked // (longest + 1) < _MOST_TERMS:
        terms = [
            (
                k % 2 == 0,
                times(ways_to_choose(others + 1, k), choose(n - k * (longest + 1), others)),
            )
            for k in range(min(marked // (longest + 1), others + 1) + 1)
        ]
        general = op("C", formulas.less(Const(n), times(Const(longest + 1), K)), Const(others))
        said = note(
            "counting.few-to-a-gap", n=others, gaps=others + 1, most=longest, k=K, ways=general
        )
        yield Way(signed_sum(terms), (said,), 4)


def first_is(total: Aggregate, part: Expr) -> tuple[int | None, bool]:
    """The k, if the part says that the first is at k or after k; and whether it says at."""
    values = [*range(1, total.copies + 1), INFINITE]
    inside = meaning.values_where(part, total, values)
    if inside and inside == values[-len(inside) :]:
        return len(values) - len(inside), False
    return (inside[0] if len(inside) == 1 else None), True


def by_stretches(counted: list[tuple[Sequence[int], int]], n: int, marked: int) -> Iterator[Way]:
    places = [place for each, _ in counted for place in each]
    shares = [(len(each), k) for each, k in counted]
    shares += [(n - len(places), marked - sum(k for _, k in shares))] * (len(places) < n)
    if (
        len(set(places)) == len(places)
        and sum(k for _, k in shares) == marked
        and shares[-1][1] >= 0
    ):
        rows = [note("counting.share", k=k, n=size) for size, k in shares]
        ways = formulas.powers(
            ways_to_choose(*share) if share[1] <= share[0] else Const(0) for share in shares
        )
        said = note("counting.shares", shares=Several(tuple(rows)))
        if len(shares) > 1 and len(set(shares)) == 1:
            said = note("counting.equal-shares", n=len(shares), size=shares[0][0], k=shares[0][1])
        yield Way(ways, (said,), 1)


def without_long_runs(longest: int, n: int, hit: Const, miss: Const, whole: Const) -> Way:
    """Go by the first place that is not marked. The weights are counts, or probabilities."""

    def term(index: Expr) -> Expr:
        return Symbol("a", (index,))

    def weighed(j: int, later: Expr) -> Expr:
        return times(power(hit, j), miss, later)

    lags = [weighed(j, term(formulas.less(N, Const(j + 1)))) for j in range(min(longest, n) + 1)]
    shown = lags if len(lags) <= _MOST_WRITTEN else [*lags[:2], Symbol("⋯"), lags[-1]]
    weights: list[Any] = [evaluate(weighed(j, formulas.ONE)) for j in range(len(lags))]
    values: list[Any] = [evaluate(power(whole, m)) for m in range(len(lags))]
    while len(values) <= n:
        values.append(sum(w * values[-j] for j, w in enumerate(weights, start=1)))
    is_chance = whole == formulas.ONE and hit != whole
    key = "counting.no-run-chance" if is_chance else "counting.no-run"
    rule = op("=", term(N), sum_of(shown))
    start = op("=", term(N), whole if is_chance else op("^", whole, N))
    notes = [
        note(
            key,
            a=term(N),
            n=N,
            most=longest,
            rule=rule,
            start=start,
            small=op("<=", N, Const(longest)),
        )
    ]
    if longest + 1 < n <= _MOST_LISTED:
        later = (formulas.number(value, "." in hit.written) for value in values[longest + 1 : n])
        notes.append(note("counting.terms", first=longest + 1, values=ValueList(tuple(later))))
    last = [formulas.number(values[n - j - 1], "." in hit.written) for j in range(len(lags))]
    ways = sum_of(weighed(j, value) for j, value in enumerate(last))
    if n > _MOST_LISTED:
        notes.append(note("counting.and-so-on", n=n))
        ways = Const(values[n])
    return Way(ways, tuple(notes), 6)


def for_each_run(quantity: Expr, pool: DrawPool, known: Sequence[Expr]) -> Iterator[Note]:
    """The recurrence for any length, which gives the whole distribution of the longest run."""
    marking = marking_of(pool, [quantity])
    if not marking or not pool.replace or not meaning.is_op(quantity, "run"):
        return
    share = Fraction(pool.stock_of(marking.states), pool.stock)
    hit = formulas.number(share, is_in_decimals(pool.variable))
    miss, before = formulas.rest_of(hit), formulas.less(K, formulas.ONE)
    earlier = (formulas.less(N, *lag) for lag in ([Const(1)], [Const(2)], [K, Const(1)]))
    first, second, last = (Symbol("a", (index,)) for index in earlier)
    terms = [first, times(hit, second), Symbol("⋯"), times(op("^", hit, K), last)]
    at, up_to, below = (
        probability(op(sign, quantity, k), known)
        for sign, k in (("=", K), ("<=", K), ("<=", before))
    )
    yield note("counting.success", outcome=marking.event)
    yield note(
        "counting.run-table",
        k=K,
        chance=op("=", Symbol("a", (Const(pool.taken),)), up_to),
        rule=op("=", Symbol("a", (N,)), times(miss, sum_of(terms))),
        start=op("=", Symbol("a", (N,)), formulas.ONE),
        small=op("<=", N, K),
        difference=op("=", at, formulas.less(up_to, below)),
    )
