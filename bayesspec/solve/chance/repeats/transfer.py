"""The transfer-matrix method: count rows by going along them once.

A state is what the query must remember, and how many things of each sort have gone.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.query.tree import Const
from bayesspec.solve.chance.relations import Rows
from bayesspec.solve.chance.repeats import formulas
from bayesspec.solve.chance.repeats.automata import Look
from bayesspec.solve.chance.repeats.machine import END, Machine
from bayesspec.solve.chance.repeats.packing import Values

# Moving a machine on takes about as long as this many multiplications.
_READING = 50
# Weights by the machine's state, then by the numbers gone, which are packed into one int.
States = dict[Values, dict[int, int]]


class ThingSort(NamedTuple):
    """Things that look alike: how many of each kind, and each look with its weight.

    A thing has several looks if other variables are drawn along with it. It has `own_places`
    among the matches that were put off.
    """

    stocks: list[int]
    looks: Sequence[tuple[Values, int]]
    own_places: int = 0


class Transfer:
    """One pass along the row. Results that are `required` to have a value rule out the rest."""

    def __init__(
        self,
        machine: Machine,
        places: list[float],
        sorts: list[ThingSort],
        growth: int,
        required: list[tuple[int, Any]],
        budget: Budget,
    ) -> None:
        self.machine, self.places, self.sorts = machine, places, sorts
        self.growth, self.required, self.budget = growth, required, budget
        self.start: States = {(None,) * len(machine.nodes): {0: 1}}
        self.bits = len(places).bit_length() if growth else 0
        self.things = sum(sum(sort.stocks) for sort in sorts)
        self.each_look = sum(weight for _, weight in sorts[0].looks)

    def of_draws(self) -> tuple[Rows, int]:
        """The ordered draws that give each value of the results, and all the draws."""
        states, settled, whole = self.start, Counter[Values](), 1
        for turn, place in enumerate(self.places):
            states = self._draw(states, place)
            # What is settled goes on in every way.
            ways = (self.things + self.growth * turn) * self.each_look
            whole *= ways
            self.budget.spend(len(settled))
            settled = Counter({values: weight * ways for values, weight in settled.items()})
            for state in [s for s in states if all(type(part) is Const for part in s)]:
                settled[tuple([part.value for part in state])] += sum(states.pop(state).values())
        return self._with_matches(states, settled, whole)

    def _next(self, state: Values, place: float, look: Look) -> Values | None:
        after = tuple(
            [
                own if type(own) is Const or node.start > place else node.read(own, place, look)
                for node, own in zip(self.machine.nodes, state, strict=True)
            ]
        )
        is_ruled_out = any(
            type(after[n]) is Const and after[n].value != v for n, v in self.required
        )
        return None if is_ruled_out else after

    def _draw(self, states: States, place: float, weighed: bool = True) -> States:
        views = sorted(self.machine.read_at.get(place, ()))
        moves: dict[Values, Counter[int]] = {}
        for n, sort in enumerate(self.sorts):
            for whole, weight in sort.looks:
                moves.setdefault(tuple([whole[view] for view in views]), Counter())[n] += weight
        size, count = sum(map(len, states.values())), sum(map(len, moves.values()))
        work = _READING * len(states) * len(moves) + 2 * size * count + 4 * len(self.sorts)
        self.budget.spend(math.inf if size > limits.WORKING_CELLS else work)
        following: States = {}
        for seen, drawn in moves.items():
            look = dict(zip(views, seen, strict=True))
            steps = [
                (n * self.bits, self._choices(n, weight, weighed)) for n, weight in drawn.items()
            ]
            for state, gone in states.items():
                if (after := self._next(state, place, look)) is not None:
                    self._add(following.setdefault(after, {}), gone, steps)
        return {state: gone for state, gone in following.items() if gone}

    def _choices(self, sort: int, weight: int, weighed: bool) -> tuple[int, int, int]:
        """The weight of the next thing is a + b × (how many have gone), while fewer than c have."""
        stock = sum(self.sorts[sort].stocks)
        most = stock if self.growth < 0 else 1 << self.bits
        return (stock * weight, self.growth * weight, most) if weighed else (weight, 0, most)

    def _add(
        self,
        total: dict[int, int],
        gone: dict[int, int],
        steps: list[tuple[int, tuple[int, int, int]]],
    ) -> None:
        mask, so_far = (1 << self.bits) - 1, total.get
        for shift, (first, change, most) in steps:
            one = (mask and 1) << shift
            for key, weight in gone.items():
                if (taken := key >> shift & mask) < most:
                    key += one
                    total[key] = so_far(key, 0) + weight * (first + change * taken)

    def _gone(self, key: int) -> list[int]:
        return [key >> n * self.bits & (1 << self.bits) - 1 for n in range(len(self.sorts))]

    def of_things_alike(self, ordered: bool) -> tuple[Rows, int]:
        """Each row of sorts counts once, and then each sort's places are filled with its kinds."""
        states, n = self.start, len(self.places)
        for place in self.places:
            states = self._draw(states, place, weighed=False)

        def rows(stocks: list[int]) -> list[int]:
            ways = formulas.selections(stocks, n, ordered, self.budget)
            return ways if ordered else [w * math.factorial(k) for k, w in enumerate(ways)]

        fillings, table = [rows(sort.stocks) for sort in self.sorts], Counter[Values]()
        for state, gone in states.items():
            table[tuple([part.value for part in state])] += sum(
                weight * math.prod(map(list.__getitem__, fillings, self._gone(key)))
                for key, weight in gone.items()
            )
        whole = rows([stock for sort in self.sorts for stock in sort.stocks])[n]
        return table, whole * self.each_look**n

    def _with_matches(self, states: States, settled: Rows, whole: int) -> tuple[Rows, int]:
        """The places that were put off are filled from what is left, all at once."""
        places, left = self.machine.own_places.total(), self.things - len(self.places)
        ways = math.perm(left, places) if places else 1
        table = Counter({values: weight * ways for values, weight in settled.items()})
        known: dict[object, list[int]] = {}
        for state, gone in states.items():
            by_matches = Counter[int]()
            for key, weight in gone.items():
                singles, blocks = self._matchable(key)
                if (singles, blocks) not in known:
                    known[singles, blocks] = formulas.matchings(
                        singles, blocks, places, left, self.budget
                    )
                self.budget.spend(2 * places)
                for matches, more in enumerate(known[singles, blocks]):
                    by_matches[matches] += weight * more
            self.budget.spend(_READING * len(by_matches))
            for matches, weight in (+by_matches).items():
                if after := self._next(state, END, {-1: matches}):
                    table[tuple([part.value for part in after])] += weight
        return table, whole * ways

    def _matchable(self, key: int) -> tuple[int, tuple[tuple[int, int], ...]]:
        singles, blocks = 0, []
        for sort, gone in zip(self.sorts, self._gone(key), strict=True):
            left = sum(sort.stocks) - gone
            if sort.own_places == sort.stocks[0] == 1:
                singles += left
            elif sort.own_places:
                blocks.append((sort.own_places, left))
        return singles, tuple(sorted(blocks))
