"""Where the paths end up in the long run: first-step equations over states and residuals."""

import math
from collections.abc import Iterable
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.linear import solve_linear
from bayesspec.numbers.values import Real
from bayesspec.solve.process.engine.classes import closed_classes, period, stationary
from bayesspec.solve.process.engine.monitor import LEFT_OUT, Gains, Monitor
from bayesspec.solve.process.engine.passes import Ends, ForwardPass, Marks

# A residual, a state that it is about to see, and the time's remainder on division by a cycle.
Place = tuple[int, int, int]
_ENDED = -1
_WORK_OF_AN_ARROW = 20


class WatchedChain:
    """The chain of places. A residual that has ended is one place, which leads to itself."""

    def __init__(self, monitor: Monitor, starts: Iterable[tuple[int, int]], cycle: int = 1) -> None:
        self.monitor, self.cycle = monitor, cycle
        self.places: list[Place] = []
        self.numbers: dict[Place, int] = {}
        # For each place, its gains with the chance of each next place.
        self.branches: list[list[tuple[Gains, dict[int, Real]]]] = []
        self.matrix: dict[int, dict[int, Real]] = {}
        for residual, state in starts:
            self._number((residual, state, 0))
        for number, place in enumerate(self.places):
            self.branches.append(branches := self._branches(number, *place))
            self.matrix[number] = branches[0][1] if len(branches) == 1 else _summed(branches)
        self.classes = closed_classes(self.matrix)

    def _number(self, place: Place) -> int:
        if (number := self.numbers.setdefault(place, len(self.places))) == len(self.places):
            self.places.append(place)
        return number

    def _branches(
        self, number: int, residual: int, state: int, phase: int
    ) -> list[tuple[Gains, dict[int, Real]]]:
        if state == _ENDED:
            return [((), {number: 1})]
        monitor, phase, branches = self.monitor, (phase + 1) % self.cycle, []
        sights, total = monitor.looker(residual, monitor.horizon + 1)(state)
        for (left, gains), share in sights:
            row: dict[int, Real]
            if monitor.waiting[left]:
                row = {
                    self._number((left, s, phase)): p for s, p in monitor.space.row(state).items()
                }
            else:
                row = {self._number((left, _ENDED, 0)): 1}
            if len(sights) > 1:
                row = {target: divide(p * share, total) for target, p in row.items()}
            monitor.budget.spend((2 + len(row)) * _WORK_OF_AN_ARROW)
            branches.append((gains, row))
        return branches

    def asks_for_limit(self, members: list[int]) -> bool:
        waiting = self.monitor.waiting[self.places[members[0]][0]]
        return any(self.monitor.watches[watch].kind == "limit" for watch in waiting)

    def endings(self, members: list[int]) -> list[dict[int, Real]]:
        """How the paths in a closed class end, for each remainder of a far time."""
        monitor, (residual, state, _) = self.monitor, self.places[members[0]]
        if state == _ENDED:
            return [{residual: 1}] * self.cycle
        growing = monitor.growing(residual, [self.places[member][1] for member in members])
        if not self.asks_for_limit(members):
            return [monitor.endings(residual, state, growing)] * self.cycle
        ends: list[dict[int, Real]] = [{} for _ in range(self.cycle)]
        for member, share in stationary(members, self.matrix, monitor.budget).items():
            residual, state, phase = self.places[member]
            for end, chance in monitor.endings(residual, state, growing).items():
                ends[phase][end] = ends[phase].get(end, 0) + share * chance * self.cycle
        return ends

    def absorbed(self, marks: Marks, weights: dict[tuple[int, Any], Any]) -> Ends:
        """The weight that reaches each closed class, with each mark, from places with marks."""
        homes = {member: members[0] for members in self.classes for member in members}
        only = self.classes[0][0] if len(self.classes) == 1 else None
        source: dict[tuple[int, Any], Real] = {}
        for (place, mark), weight in weights.items():
            key = homes.get(place, place), mark
            source[key] = source.get(key, 0) + weight
        equations, pending = {(_ENDED, ()): source}, list(source)
        for key in pending:
            place, mark = key
            if key in equations or place in homes:
                continue
            terms = equations[key] = {}
            for gains, row in self.branches[place]:
                for later, factor in marks.after(mark, gains):
                    steps = row.items()
                    # With one way to end and nothing more to gain, the rest of the path is idle.
                    if only is not None and marks.is_last(later):
                        steps = {
                            only: sum(row.values()) if row is not self.matrix[place] else 1
                        }.items()
                    for target, p in steps:
                        term, p = (
                            (homes.get(target, target), later),
                            p if factor == 1 else p * factor,
                        )
                        terms[term] = terms[term] + p if term in terms else p
            pending += terms
        return solve_linear(equations, [(_ENDED, ())], self.monitor.budget)[_ENDED, ()]


def _summed(branches: list[tuple[Gains, dict[int, Real]]]) -> dict[int, Real]:
    whole: dict[int, Real] = {}
    for _, row in branches:
        for target, chance in row.items():
            whole[target] = whole.get(target, 0) + chance
    return whole


def finished(forward: ForwardPass) -> list[Ends]:
    """The weight of each way to end. A limit in a periodic chain has one list for each phase."""
    forward.run()
    if not forward.layer:
        return [forward.ends]
    monitor, layer = forward.monitor, forward.layer
    starts = [(residual, state) for (residual, _), row in layer.items() for state in row]
    chain = WatchedChain(monitor, starts)
    periods = [period(each, chain.matrix) for each in chain.classes if chain.asks_for_limit(each)]
    if (cycle := math.lcm(*periods)) > 1:
        monitor.budget.foresee(cycle * len(chain.places) * _WORK_OF_AN_ARROW)
        chain = WatchedChain(monitor, starts, cycle)
    weights = {
        (chain.numbers[residual, state, 0], mark): weight
        for (residual, mark), row in layer.items()
        for state, weight in row.items()
    }
    endings = {members[0]: chain.endings(members) for members in chain.classes}
    phases = [dict(forward.ends) for _ in range(cycle)]
    for (home, mark), weight in chain.absorbed(forward.marks, weights).items():
        for ends, shares in zip(phases, endings[home], strict=True):
            for end, share in shares.items():
                if monitor.residuals[end] != LEFT_OUT:
                    ends[end, mark] = ends.get((end, mark), 0) + weight * share
    return phases
