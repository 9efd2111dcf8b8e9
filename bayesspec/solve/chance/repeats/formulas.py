"""Counts of arrangements that have a formula or a short recurrence."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate

from bayesspec.core.budget import Budget
from bayesspec.numbers.values import INFINITE, Scalar


def rising(start: int, step: int, factors: int) -> int:
    """The ordered draws from so many things, when each draw changes their number by `step`."""
    if not step:
        return int(start**factors)
    return math.perm(start if step < 0 else start + factors - 1, factors) if factors else 1


def _firsts(n: int, marked: int) -> dict[Scalar, int]:
    places = range(1, n - marked + 2)
    return {k: math.comb(n - k, marked - 1) for k in places} if marked else {INFINITE: 1}


def _either(true: int, n: int, marked: int) -> dict[Scalar, int]:
    return {True: true, False: math.comb(n, marked) - true}


def _runs(n: int, marked: int) -> dict[Scalar, int]:
    """The marks fill the gaps between the others, with at most k in each: inclusion–exclusion."""
    others = n - marked
    overfull = [(-1) ** j * math.comb(others + 1, j) for j in range(min(others + 1, marked) + 1)]
    fillings = list(accumulate(range(1, marked + 1), lambda w, m: w * (others + m) // m, initial=1))
    at_most = [sum(map(int.__mul__, overfull, fillings[:: -k - 1])) for k in range(marked + 1)]
    return {k: ways - (k and at_most[k - 1]) for k, ways in enumerate(at_most)}


# Of the C(n, marked) ways to mark some of n places, how many give a function each of its values.
BY_MARKS: dict[str, Callable[[int, int], dict[Scalar, int]]] = {
    "first": _firsts,
    "run": _runs,
    "together": lambda n, marked: _either(n - marked + 1 if marked else 1, n, marked),
    "apart": lambda n, marked: _either(math.comb(n - marked + 1, marked), n, marked),
}


def runs_at_most(longest: int, n: int, hits: Sequence[int], total: int) -> int:
    """The weight of n trials with no longer run of any one kind. Those kinds weigh `hits` each."""
    # For each kind: the rows that end in a run of it; and by length, those that do not.
    ending, starts, rows = [0] * len(hits), [[1] for _ in hits], 1
    too_long, others = [hit ** (longest + 1) for hit in hits], total - sum(hits)
    for m in range(n if longest < n else 0):
        for kind, hit in enumerate(hits):
            ending[kind] = hit * rows - (
                m >= longest and too_long[kind] * starts[kind][m - longest]
            )
        rows = others * rows + sum(ending)
        for kind, ended in enumerate(ending):
            starts[kind].append(rows - ended)
    return rows if longest < n else int(total**n)


def times(a: Sequence[int], b: Sequence[int], most: int, shuffled: bool = False) -> list[int]:
    """The product of two series, up to a degree; if `shuffled`, as exponential series."""
    return [
        sum(
            a[i] * b[k - i] * (math.comb(k, i) if shuffled else 1)
            for i in range(max(0, k - len(b) + 1), min(k + 1, len(a)))
        )
        for k in range(min(most + 1, len(a) + len(b) - 1))
    ]


def selections(stocks: Iterable[int], most: int, ordered: bool, budget: Budget) -> list[int]:
    """For each size up to `most`, the selections that differ when things of a kind are alike."""
    series = [1]
    for stock in stocks:
        budget.spend(4 * len(series) * min(stock + 1, most + 1) * (1 + ordered * most // 50))
        series = times(series, [1] * (min(stock, most) + 1), most, ordered)
    return series


def matchings(
    singles: int, blocks: Iterable[tuple[int, int]], places: int, things: int, budget: Budget
) -> list[int]:
    """The ways to fill the places from the things, by the number of matches, from rook numbers.

    `singles` things have one place of their own. A block is some places and things of one kind.
    """
    budget.spend(places**2 * (1 + places / 300))
    rooks = [math.comb(singles, k) for k in range(singles + 1)]
    for own, alike in blocks:
        block = [math.comb(own, k) * math.perm(alike, k) for k in range(min(own, alike) + 1)]
        rooks = times(rooks, block, places)
    ways = [r * math.perm(things - k, places - k) for k, r in enumerate(rooks)]
    # Inclusion–exclusion for every number of matches at once: put x − 1 for x.
    for done in range(len(ways) - 1):
        for k in reversed(range(done, len(ways) - 1)):
            ways[k] -= ways[k + 1]
    return ways


def ties(
    stocks: Sequence[int], n: int, growth: int, budget: Budget
) -> Mapping[tuple[int, ...], int]:
    """The weight of any one ranking of n draws, by its ties' sizes. The values are in order."""
    if growth < 0 and set(stocks) == {1}:
        return {(1,) * n: math.comb(len(stocks), n)}
    budget.spend(len(stocks) * 2**n * 2)
    draws = cache(rising)
    weights: dict[tuple[int, ...], int] = {(): 1}
    for stock in stocks:
        for sizes, weight in list(weights.items()):
            for size in range(1, n - sum(sizes) + 1):
                if more := draws(stock, growth, size):
                    weights[*sizes, size] = weights.get((*sizes, size), 0) + weight * more
    return {sizes: weight for sizes, weight in weights.items() if sum(sizes) == n}
