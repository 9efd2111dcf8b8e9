"""The long run: closed classes, their balance equations, and limits."""

from collections.abc import Sequence
from typing import Any, Literal

from bayesspec.core.budget import Budget
from bayesspec.query.tree import Expr, sum_of
from bayesspec.solve.process.engine.classes import closed_classes, period, stationary
from bayesspec.solve.process.steps.course import Spelling, times
from bayesspec.solve.process.steps.details import Balance, Classes, share
from bayesspec.solve.steps.deriver import NoRoute
from bayesspec.solve.steps.step import TABULATED, Step

_MOST_STATES = 400
_FEWEST_NEIGHBOURS = 5


class LongRun:
    """The closed classes that some states lead to."""

    def __init__(self, spell: Spelling, starts: Sequence[int]) -> None:
        self.spell, self.space = spell, spell.model.space
        self.matrix = self.space.matrix(starts)
        homes = {state: members[0] for members in closed_classes(self.matrix) for state in members}
        classes: dict[int, list[int]] = {}
        for state in spell.in_order(self.space, homes):
            classes.setdefault(homes[state], []).append(state)
        # A state in which it has stopped is the same whenever it stops.
        stops = {
            self._values(each[0]) if self.space.stopped[each[0]] else home: each
            for home, each in classes.items()
        }
        self.classes = list(stops.values())
        self.periods = [period(members, self.matrix) for members in self.classes]

    def _values(self, state: int) -> tuple[Any, ...]:
        return self.space.states[state][:-1]

    def is_told_by_values(self) -> bool:
        """Whether the values say which class the chain is in, without the number of steps."""
        shown = [{self._values(state) for state in members} for members in self.classes]
        inside = {state for members in self.classes for state in members}
        others = {
            self._values(s) for s in self.matrix if s not in inside and not self.space.stopped[s]
        }
        return len(shown) == 1 or len(others.union(*shown)) == len(others) + sum(map(len, shown))

    def described(self, for_limit: bool) -> Classes:
        states = list(self.matrix)
        legend, situations = self.spell.situations([self.space.states[state] for state in states])
        shown = dict(zip(states, situations, strict=True))
        classes = (tuple(map(shown.__getitem__, members)) for members in self.classes)
        is_all = len(self.classes[0]) == len(states)
        return Classes(legend, tuple(zip(classes, self.periods, strict=True)), is_all, for_limit)

    def balance(self, members: list[int], given: Expr | None) -> tuple[Balance, list[Step]]:
        """The equations, and a step for each state's share."""
        if len(members) > _MOST_STATES:
            raise NoRoute
        matrix = self.spell.matrix(self.space, members)
        solved = stationary(members, self.matrix, Budget())
        shares, letters = tuple(solved[state] for state in members), list(map(share, matrix.states))
        inflows = tuple(
            sum_of(times(p, x) for p, x in zip(column, letters, strict=True) if p.value)
            for column in zip(*matrix.rows, strict=True)
        )
        is_local = all(
            abs(i - j) < 2
            for i, row in enumerate(matrix.rows)
            for j, p in enumerate(row)
            if p.value
        )
        form: Literal["equations", "uniform", "neighbours"] = "equations"
        if len(set(shares)) == 1 and len(shares) > 3:
            form = "uniform"
        elif is_local and len(shares) >= _FEWEST_NEIGHBOURS:
            form = "neighbours"
        steps = [
            Step(TABULATED, x, p, decimal=self.spell.decimal)
            for x, p in zip(letters, shares, strict=True)
        ]
        return Balance(form, matrix, inflows, shares, given), steps

    def means(self, quantity: Expr, members: list[int]) -> list[Any]:
        """In each state, an event's probability or a quantity's mean."""
        read = self.spell.model.reader((quantity,))
        return [
            sum(x * p for (x,), p in read(self.space.states[state]).items()) for state in members
        ]

    def weighted(self, means: list[Any], steps: list[Step]) -> Expr:
        return sum_of(
            times(self.spell(mean), step.subject)
            for mean, step in zip(means, steps, strict=True)
            if mean
        )
