"""The formula for the nth term of a sequence that obeys a linear recurrence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import add, letter, letters_of, multiply, whole_power
from bayesspec.numbers.closed.functions import power
from bayesspec.numbers.closed.roots import RootFinder, coefficients
from bayesspec.numbers.unknowns.factors import factorized, rationalized, released
from bayesspec.numbers.unknowns.field import Field
from bayesspec.numbers.values import Exact, Real, sign

_X = ("x",)


class LinearRecurrence(NamedTuple):
    """From the index `start` on, each term is `formula`, a sum of polynomials times powers.

    The `roots` of the characteristic polynomial are repeated as often as they divide it. A term
    is the sum of the `weights` times the terms before it, the latest first.
    """

    weights: list[Real]
    roots: list[Real]
    start: int
    formula: Real


def _shortest(terms: Sequence[Any]) -> list[Any]:
    """The weights of the shortest recurrence, by the algorithm of Berlekamp and Massey."""
    current: list[Any] = [1]
    last, last_gap, length, since = [1], 1, 0, 1
    for n in range(len(terms)):
        if gap := sum(c * terms[n - i] for i, c in enumerate(current[: length + 1])):
            before, scale = current, divide(gap, last_gap)
            current = current + [0] * (since + len(last) - len(current))
            for i, c in enumerate(last):
                current[since + i] = current[since + i] - scale * c
            if 2 * length <= n:
                last, last_gap, length, since = before, gap, n + 1 - length, 0
        since += 1
    return [-c for c in (current + [0] * length)[1 : length + 1]]


def recurrence(terms: Sequence[Real], first: int, name: str) -> LinearRecurrence:
    """The terms start at the index `first`. There must be more than twice the recurrence's order.

    >>> found = recurrence([1, 3, 7, 15, 31, 63], 1, "n")
    >>> found.roots, found.formula == power(2, letter("n")) - 1
    ([1, 2], True)
    """
    field = Field.holding(terms)
    weights = list(map(released, _shortest(list(map(field.element, terms)))))
    if 2 * len(weights) + 2 > len(terms):
        raise Unsolved
    start = first
    while weights and not weights[-1]:
        start, _ = start + 1, weights.pop()
    x, order = letter(_X), len(weights)
    parts = (multiply(-w, whole_power(x, order - n)) for n, w in enumerate(weights, start=1))
    roots: list[Real] = []
    for factor, times in factorized(add(whole_power(x, order), *parts)).powers:
        if degree := len(coefficients(factor, _X) or [0]) - 1:
            found = RootFinder(_X).roots(factor) if degree < 3 else []
            if len(found) < degree:
                raise Unsolved
            roots += [rationalized(root) for root in found] * times
    roots.sort(key=lambda root: (root != 1, repr(root)))
    basis = [(roots[:n].count(root), root) for n, root in enumerate(roots)]
    rows = [
        [*(multiply(n**k, whole_power(root, n)) for k, root in basis), terms[n - first]]
        for n in range(start, start + order)
    ]
    n = letter(name)
    summands = (
        multiply(c, whole_power(n, k), power(root, n))
        for c, (k, root) in zip(_solved(rows), basis, strict=True)
    )
    return LinearRecurrence(weights, roots, start, add(*summands))


def _solved(rows: list[list[Real]]) -> list[Real]:
    """Gauss–Jordan elimination. Each row ends with its right side."""

    def lowest(form: Real) -> Real:
        if isinstance(form, Exact) or not letters_of(form):
            return rationalized(form) if sign(form) else 0
        return divide(factorized(form).top, factorized(form).bottom)

    for n in range(len(rows)):
        pivot = rows.pop(next(i for i in range(n, len(rows)) if rows[i][n]))
        pivot = [lowest(divide(x, pivot[n])) for x in pivot]
        rows = [[lowest(x - row[n] * y) for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(n, pivot)
    return [row[-1] for row in rows]
