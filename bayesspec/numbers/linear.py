"""Sparse linear equations over any field, solved exactly by elimination."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import Any, TypeVar

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Real

K = TypeVar("K", bound=Hashable)
Terms = dict[int, Any]

# With fewer terms than this, importing FLINT takes longer than it saves.
_TERMS_WORTH_FLINT = 200


def solve_linear(
    equations: Mapping[K, Mapping[K, Real]], wanted: Collection[K], budget: Budget
) -> dict[K, dict[K, Real]]:
    """Each unknown equals a sum of terms. A key that has no equation stands for a constant.

    The `wanted` unknowns are returned as sums of the constants. No rows are swapped, so every
    set of the unknowns must be determined by the others, as the transient states of a chain are.

    >>> half = Fraction(1, 2)
    >>> solve_linear({"x": {"y": half, "win": half}, "y": {"x": half}}, ["x"], Budget())
    {'x': {'win': Fraction(2, 3)}}
    """
    places = {key: place for place, key in enumerate(equations)}
    numbers = {id(x): x for row in equations.values() for x in row.values()}
    is_rational = {*map(type, numbers.values())} <= {int, Fraction}
    uses_flint = is_rational and sum(map(len, equations.values())) > _TERMS_WORTH_FLINT
    if uses_flint:
        from flint import fmpq

        numbers = {key: fmpq(*x.as_integer_ratio()) for key, x in numbers.items()}  # type: ignore[union-attr,misc]
    rows = [
        {places.setdefault(key, len(places)): numbers[id(x)] for key, x in row.items()}
        for row in equations.values()
    ]
    values = _Elimination(rows, uses_flint, budget).solve({places[key] for key in wanted})
    keys = list(places)
    ours: Callable[[Any], Real] = _from_flint if uses_flint else lambda x: x
    return {key: {keys[c]: ours(x) for c, x in values[places[key]].items() if x} for key in wanted}


def _from_flint(number: Any) -> Real:
    return divide(int(number.p), int(number.q))


class _Elimination:
    """Unknowns go cheapest first. The cost counts how many have been merged into a row, so that a
    long path is halved again and again, and few operations are on long numbers."""

    def __init__(self, rows: list[Terms], uses_flint: bool, budget: Budget) -> None:
        self.rows, self.uses_flint, self.budget = dict(enumerate(rows)), uses_flint, budget
        self.merged = [1] * len(rows)
        self.users: dict[int, set[int]] = defaultdict(set)
        for unknown, row in enumerate(rows):
            for term in row:
                self.users[term].add(unknown)

    def solve(self, wanted: set[int]) -> dict[int, Terms]:
        self._remove(self.rows.keys() - wanted)
        removed = self._remove(wanted) if self.rows.keys() == wanted else []
        values = self._solve_dense(wanted) if self.rows else {}
        for unknown, row in reversed(removed):
            value = values[unknown] = {}
            for term, factor in row.items():
                for constant, x in values.get(term, {term: 1}).items():
                    value[constant] = value.get(constant, 0) + factor * x
            self.budget.spend(len(row) * sum(map(self._cost, value.values())))
        return values

    def _remove(self, unknowns: set[int]) -> list[tuple[int, Terms]]:
        """Substitute them away, until what is left is so dense that FLINT solves it faster."""
        rows, users, merged, removed = self.rows, self.users, self.merged, []
        costs = {u: len(users[u]) * len(rows[u]) * merged[u] for u in unknowns}
        heap = [(cost, unknown) for unknown, cost in costs.items()]
        heapify(heap)
        while heap:
            cost, unknown = heappop(heap)
            if costs.get(unknown) != cost:
                continue
            work = len(users[unknown]) * len(rows[unknown])
            if self.uses_flint and work > 10 + len(rows) // 2:
                break
            del costs[unknown]
            removed.append((unknown, row := self._substitute(unknown)))
            for near in costs.keys() & [*row, *users.pop(unknown)]:
                if (cost := len(users[near]) * len(rows[near]) * merged[near]) != costs[near]:
                    costs[near] = cost
                    heappush(heap, (cost, near))
        return removed

    def _substitute(self, unknown: int) -> Terms:
        row, users = self.rows.pop(unknown), self.users
        if unknown in row:
            rest = 1 - row.pop(unknown)
            scale = 1 / rest if self.uses_flint else divide(1, rest)
            row = {term: x * scale for term, x in row.items()}
            users[unknown].remove(unknown)
        for term in row:
            users[term].remove(unknown)
        work = 0.0
        for user in users[unknown]:
            into = self.rows[user]
            factor = into.pop(unknown)
            self.merged[user] += self.merged[unknown]
            for term, x in row.items():
                if term in into:
                    into[term] += factor * x
                else:
                    into[term] = factor * x
                    users[term].add(user)
            work += len(row) * self._cost(factor)
        self.budget.spend(work)
        return row

    def _cost(self, number: Any) -> float:
        """The work of a multiplication and an addition of numbers of this length."""
        if not self.uses_flint:
            return 20
        bits: int = number.height_bits()
        return 4 + bits / 40 + (bits / 1000) ** 2

    def _solve_dense(self, wanted: set[int]) -> dict[int, Terms]:
        from flint import fmpq_mat

        places = {unknown: place for place, unknown in enumerate(self.rows)}
        terms = {term for row in self.rows.values() for term in row}
        constants = {term: place for place, term in enumerate(terms - places.keys())}
        size = len(places)
        bits = (
            sum(x.height_bits() for row in self.rows.values() for x in [*row.values()][:1]) / size
        )
        self.budget.spend(size**2 * (size / 150 + len(constants)) * (1 + bits / 16) ** 1.5)
        left, right = fmpq_mat(size, size), fmpq_mat(size, len(constants))
        for place, row in enumerate(self.rows.values()):
            for term, x in row.items():
                if term in places:
                    left[place, places[term]] = -x
                else:
                    right[place, constants[term]] = x
            left[place, place] += 1
        solution = left.solve(right)
        return {
            unknown: {term: solution[places[unknown], column] for term, column in constants.items()}
            for unknown in wanted & places.keys()
        }
