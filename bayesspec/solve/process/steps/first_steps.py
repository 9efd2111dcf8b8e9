"""First-step equations over the states that matter, and the walks that have a formula."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.core.graphs import reachable
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.linear import solve_linear
from bayesspec.numbers.values import Real
from bayesspec.query.tree import Const, Expr, Symbol, op, sum_of
from bayesspec.solve.process.steps.course import Course, Stand, times
from bayesspec.solve.process.steps.details import (
    FirstSteps,
    Ruin,
    Situation,
    Sought,
    Stages,
    Unknown,
    unknown,
)
from bayesspec.solve.steps.deriver import NoRoute

POSITION = Symbol("i")
_MOST_EQUATIONS = 10
_SHORTEST_RUIN = 4
_MOST_ROUNDS = 30
_MOST_UNKNOWNS = 500


class System:
    """The value at a node is its `reward` plus the mean value one step on, unless it is `known`."""

    def __init__(
        self, course: Course, known: Mapping[Stand, Real], rewards: Mapping[Stand, Real]
    ) -> None:
        self.course, self.known, self.rewards = course, known, rewards
        starts = (edge.target for edge in course.starts)
        self.reached = list(
            reachable(starts, lambda node: () if node in known else self._row(node))
        )
        self.open = [node for node in self.reached if node not in known]
        self.rows = {node: self._row(node) for node in self.open}

    def _row(self, node: Stand) -> dict[Stand, Real]:
        row: dict[Stand, Any] = Counter()
        for target, chance, _ in self.course.edges(node):
            row[target] += chance.value
        return row

    def values(self) -> dict[Stand, Real]:
        if len(self.open) > _MOST_UNKNOWNS:
            raise NoRoute
        equations: dict[Any, dict[Any, Real]] = {}
        for node, row in self.rows.items():
            constant = self.rewards.get(node, 0) + sum(
                p * self.known.get(t, 0) for t, p in row.items()
            )
            equations[node] = {t: p for t, p in row.items() if t in self.rows} | {"one": constant}
        solved = solve_linear(equations, self.open, Budget())
        return {**self.known, **{node: terms.get("one", 0) for node, terms in solved.items()}}

    def _alike(self) -> list[list[Stand]]:
        """The coarsest grouping in which a group's nodes all have the same equation."""
        groups: dict[Stand, object] = {node: ("known", x) for node, x in self.known.items()}
        groups |= {node: self.rewards.get(node, 0) for node in self.open}
        for _ in range(_MOST_ROUNDS):
            split: dict[object, list[Stand]] = {}
            for node, row in self.rows.items():
                flows: dict[object, Any] = Counter()
                for target, chance in row.items():
                    flows[groups[target]] += chance
                split.setdefault((groups[node], frozenset(flows.items())), []).append(node)
            if len(split) == len({groups[node] for node in self.open}):
                return list(split.values())
            groups |= {node: n for n, members in enumerate(split.values()) for node in members}
        return [[node] for node in self.open]

    def equations(
        self, sought: Sought, about: Expr, given: Expr | None
    ) -> tuple[FirstSteps, dict[Stand, int]]:
        """The equations, and the number of each node's unknown."""
        course, spell, values = self.course, self.course.spell, self.values()
        ranks = {
            s: n
            for n, s in enumerate(spell.in_order(course.space, (n.state for n in self.reached)))
        }

        def in_order(nodes: Iterable[Stand]) -> list[Stand]:
            return sorted(nodes, key=lambda node: ranks[node.state])

        groups = sorted(map(in_order, self._alike()), key=lambda group: ranks[group[0].state])
        # Nodes of one group that differ only in their past are one situation.
        shown = [_one_for_each_state(group[::-1])[::-1] for group in groups]
        ends = sorted({self.known[n] for n in self.reached if n in self.known}, reverse=True)
        last = [
            _one_for_each_state(n for n in in_order(self.reached) if self.known.get(n) == x)
            for x in ends
        ]
        inner = [node for group in shown for node in group]
        legend, situations = course.situations(inner)
        slots, states = course.space.dynamics.slots, course.space.states
        places = [slots.index(slot) for slot in legend.slots if slot in slots]
        seen = dict(zip(inner, situations, strict=True))
        outer = [
            [Situation(tuple(states[node.state][k] for k in places)) for node in nodes]
            for nodes in last
        ]
        # An ending is named by its states only if they, as shown, say that it is one.
        every = [situation for each in [*outer, situations] for situation in each]
        is_clear = len(set(every)) == len(every)
        endings = tuple(
            (x, tuple(each) if is_clear and len(places) == len(legend.slots) else ())
            for x, each in zip(ends, outer, strict=True)
        )
        numbers = {node: n for n, group in enumerate(groups) for node in group}
        numbers |= {
            node: len(groups) + ends.index(x) for node, x in self.known.items() if x in ends
        }
        unknowns = []
        for group in shown:
            exits = self._exits(group[0], numbers)
            terms: list[Expr] = [spell(reward)] if (reward := self.rewards.get(group[0])) else []
            onward = [(n, chance) for n, chance in exits if n < len(groups)]
            is_even = len(onward) > 2 and len({chance for _, chance in onward}) == 1
            if is_even:
                terms.append(op("*", onward[0][1], sum_of(unknown(n) for n, _ in onward)))
            for n, chance in exits[len(onward) * is_even :]:
                factor = unknown(n) if n < len(groups) else spell(ends[n - len(groups)])
                if factor != Const(0):
                    terms.append(chance if factor == Const(1) else times(chance, factor))
            alike = tuple(dict.fromkeys(seen[node] for node in group))
            unknowns.append(Unknown(alike, sum_of(terms), values[group[0]], exits))
        count = len(groups) if len(groups) > _MOST_EQUATIONS else 0
        return FirstSteps(sought, about, given, legend, tuple(unknowns), endings, count), numbers

    def _exits(self, node: Stand, numbers: Mapping[Stand, int]) -> tuple[tuple[int, Const], ...]:
        """A chance that is one edge's keeps its author's spelling."""
        chances: dict[int, list[Any]] = {}
        for target, chance, _ in self.course.edges(node):
            chances.setdefault(numbers[target], []).append(chance)
        return tuple(
            (n, each[0] if len(each) == 1 else self.course.spell(sum(x.value for x in each)))
            for n, each in sorted(chances.items())
        )

    def ruin(self, sought: Sought, about: Expr) -> tuple[Expr, Ruin] | None:
        """A walk by ones with the same chances everywhere, between two ends."""
        course, spell = self.course, self.course.spell
        if len(self.open) < _SHORTEST_RUIN or len(course.starts) > 1:
            return None
        states = [course.space.states[node.state] for node in self.reached]
        legend, situations = spell.situations(states)
        place = {node: each.values[0] for node, each in zip(self.reached, situations, strict=True)}
        if len(legend.slots) > 1 or {*map(type, place.values())} != {int}:
            return None
        ends = {place[node]: self.known[node] for node in self.reached if node in self.known}
        steps = {
            frozenset((place[t] - place[node], p) for t, p in row.items())
            for node, row in self.rows.items()
        }
        (low, high), chances = (min(place.values()), max(place.values())), dict(steps.pop())
        if (
            steps
            or chances.keys() - {0} != {1, -1}
            or ends.keys() != {low, high}
            or len(place) != high - low + 1
        ):
            return None
        is_mean = (
            sought == "mean"
            and {*ends.values()} == {0}
            and {self.rewards[n] for n in self.open} == {1}
        )
        if not is_mean and (sought != "chance" or ends[low] == ends[high]):
            return None
        up, down, stay = (spell(chances.get(step, 0)) for step in (1, -1, 0))
        goal = high if is_mean or ends[high] else low
        solution = _ruin_formula(is_mean, low, high, goal, chances[1], chances[-1], spell)
        start = Const(place[course.starts[0].target])
        detail = Ruin(sought, about, legend, low, high, goal, up, down, stay, solution)
        at_start = _ruin_formula(
            is_mean, low, high, goal, chances[1], chances[-1], spell, start.value
        )
        return at_start, detail

    def stages(self, about: Expr) -> Stages | None:
        """Each step counts, and each state is left only for the next."""
        exits = [{t: p for t, p in row.items() if t != node} for node, row in self.rows.items()]
        onward = [{t if t in self.rows else None for t in each} for each in exits]
        if len(self.course.starts) > 1 or onward != [{node} for node in [*self.open[1:], None]]:
            return None
        if any(self.rewards[n] != 1 for n in self.open) or any(
            self.known.get(n) for n in self.reached
        ):
            return None
        legend, situations = self.course.situations(self.open)
        chances = (self.course.spell(sum(each.values())) for each in exits)
        return Stages(about, legend, tuple(zip(situations, chances, strict=True)))


def _one_for_each_state(nodes: Iterable[Stand]) -> list[Stand]:
    return list({node.state: node for node in nodes}.values())


def _ruin_formula(
    is_mean: bool, low: int, high: int, goal: int, up: Any, down: Any, spell: Any, at: Any = None
) -> Expr:
    """In terms of the position i, or `at` one position."""

    def distance(end: int, sign: int) -> Expr:
        if at is not None:
            return Const(sign * (at - end))
        if sign < 0:
            return op("-", Const(end), POSITION) if end else op("neg", POSITION)
        return op("-" if end > 0 else "+", POSITION, Const(abs(end))) if end else POSITION

    one, length = Const(1), Const(high - low)
    gone, left = distance(low, 1), distance(high, -1)
    if up == down:
        if not is_mean:
            return op("/", gone if goal == high else left, length)
        return op("*", gone, left) if 2 * up == 1 else op("/", op("*", gone, left), spell(2 * up))
    ratio = spell(divide(down, up))
    near, far = op("^", ratio, gone), op("^", ratio, length)
    pairs = [(one, near) if goal == high else (near, far), (one, far)]
    chance = op("/", *(op("-", *(pair if down < up else pair[::-1])) for pair in pairs))
    if not is_mean:
        return chance
    drift = spell(abs(down - up))
    terms = [op("/", gone, drift), op("*", op("/", length, drift), chance)]
    return op("-", *(terms if down > up else terms[::-1]))
