"""Numbers above or below a bound: the cases go by the first digit that differs from it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Var, conjuncts, leaves, sum_of, walk
from bayesspec.solve.chance.steps.arranging.line import Way, arrangements
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import power, times
from bayesspec.solve.chance.steps.meaning import is_op, place_of
from bayesspec.solve.steps.notes import Several, ValueList, note

_MOST_OUTCOMES, _MOST_CASES = 6000, 7


def by_leading_places(pool: DrawPool, event: Expr) -> Iterator[Way]:
    n = pool.taken

    def rest(filled: int) -> Expr:
        if pool.replace:
            return power(Const(pool.stock), n - filled)
        return arrangements(pool.stock - filled, n - filled)

    is_of_digits = all(type(leaf) is Var for leaf in leaves(event))
    is_of_digits &= any(is_op(node, "<", "<=", ">", ">=") for node in walk(event))
    is_of_digits &= not any(is_op(node, "matches", "count") for node in walk(event))
    sizes: list[Any] = [evaluate(rest(filled)) for filled in range(min(n, _MOST_CASES) + 1)]
    if (
        not is_of_digits
        or all(map(place_of, conjuncts(event)))
        or n > _MOST_CASES
        or sizes[0] > _MOST_OUTCOMES
        or not leaves(event)
    ):
        return
    rows = pool.model.joint([Var(pool.variable.name, place + 1) for place in range(n)], event)
    starts = Counter(row[:length] for row in rows for length in range(n + 1))
    cases: dict[tuple[Any, ...], list[Any]] = {}
    for start in sorted(
        starts, key=lambda each: (len(each), [pool.variable.states[x] for x in each])
    ):
        is_whole = starts[start] == sizes[len(start)]
        if start and is_whole and starts[start[:-1]] < sizes[len(start) - 1]:
            cases.setdefault(start[:-1], []).append(start[-1])
    if 0 < len(cases) <= _MOST_CASES:
        terms = [times(Const(len(last)), rest(len(start) + 1)) for start, last in cases.items()]
        told = (
            note(
                "counting.leading-row" if start else "counting.leading-first",
                start=ValueList(tuple(map(Const, start))),
                next=Several(tuple(map(Const, last)), "or"),
                ways=term,
            )
            for (start, last), term in zip(cases.items(), terms, strict=True)
        )
        said = note("counting.leading", rows=Several(tuple(told), between="methods.next"))
        yield Way(sum_of(terms), (said,), 8 + 3 * len(cases))
