"""The paths of one query, as a graph small enough to write about."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any, NamedTuple

from bayesspec.core.graphs import reachable
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.spelling import fraction_text
from bayesspec.numbers.values import Real
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import STEPS, Aggregate, Const, Expr, Timed, children, op, walk
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.classes import closed_classes
from bayesspec.solve.process.engine.monitor import LEFT_OUT, moment_of, untimed
from bayesspec.solve.process.engine.space import StateSpace
from bayesspec.solve.process.model import ProcessModel
from bayesspec.solve.process.steps.details import Legend, Situation, TransitionMatrix
from bayesspec.solve.steps.step import is_decimal

MOST_NODES = 4000
_WORK_OF_AN_EDGE = 200
_LONGEST_FRACTION = 10**7


class Stand(NamedTuple):
    """A state just seen: what is left of the query, and what its counter has gained here."""

    state: int
    residual: int
    gain: Real
    time: int


class Edge(NamedTuple):
    target: Stand
    chance: Const
    move: int | None = None

    @property
    def p(self) -> Any:
        return self.chance.value


def times(factor: Const, x: Expr) -> Expr:
    return x if factor.value == 1 else op("*", factor, x)


class Spelling:
    """Numbers in the author's style, and states as a reader sees them."""

    def __init__(self, model: ProcessModel) -> None:
        self.model = model
        self.decimal = any(map(is_decimal, model.dynamics.numbers()))

    def __call__(self, number: Any) -> Const:
        if type(number) is Const and number.written:
            return number
        value: Any = number.value if type(number) is Const else number
        is_short = (
            type(value) is Fraction and max(map(abs, value.as_integer_ratio())) < _LONGEST_FRACTION
        )
        return Const(value, fraction_text(value) if is_short and not self.decimal else "")

    def situations(
        self, states: Sequence[tuple[Any, ...]], extra: Sequence[Expr] = ()
    ) -> tuple[Legend, list[Situation]]:
        """Only the values that vary are shown, and the steps so far only if they are needed."""
        slots = [*self.model.dynamics.slots, *extra]
        varying = [n for n in range(len(slots)) if len({state[n] for state in states}) > 1]
        clock = slots.index(STEPS)
        if len({state[:clock] + state[clock + 1 :] for state in states}) == len(set(states)):
            varying = [n for n in varying if n != clock]
        shown = varying or range(self.model.dynamics.width)
        legend = Legend(tuple(slots[n] for n in shown))
        return legend, [Situation(tuple(state[n] for n in shown)) for state in states]

    def in_order(self, space: StateSpace, numbers: Iterable[int]) -> list[int]:
        """Numbers by size, and labels as they were declared."""
        numbers, slots = list(dict.fromkeys(numbers)), space.dynamics.slots
        columns = (list({space.states[n][k] for n in numbers}) for k in range(len(slots)))
        ranks = [
            {x: r for r, x in enumerate(self.model.ordered(slot, each))}
            for slot, each in zip(slots, columns, strict=True)
        ]
        return sorted(numbers, key=lambda n: list(map(dict.__getitem__, ranks, space.states[n])))

    def whole_chain(self, space: StateSpace, numbers: Sequence[int]) -> list[int]:
        """These states in order, with those of a small chain that they do not lead to."""
        if (
            self.model.around.settled
            or len(roots := self.model.roots()) > 6
            or space is not self.model.space
        ):
            return self.in_order(space, numbers)
        is_chain = (
            isinstance(self.model.dynamics, MarkovChain) and not self.model.dynamics.counts_steps
        )
        return self.in_order(space, [*numbers, *(roots if is_chain else ())])

    def matrix(self, space: StateSpace, numbers: Sequence[int]) -> TransitionMatrix:
        legend, states = self.situations([space.states[n] for n in numbers])
        rows = []
        for number in numbers:
            written = {target: way.chance for target, way in space.arrows(number)}
            chances = {
                t: written[t] if written[t].value == p else p for t, p in space.row(number).items()
            }
            rows.append(tuple(self(chances.get(target, 0)) for target in numbers))
        return TransitionMatrix(legend, tuple(states), tuple(rows))


class Course:
    """It begins at the start, or wherever the condition puts it if that is one state."""

    def __init__(
        self, spell: Spelling, quantity: Expr, given: Expr | None, how: str = "values"
    ) -> None:
        self.spell, self.model, self.quantity = spell, spell.model, quantity
        self.monitor, weights = self.model.watching(quantity, given, how)
        self.space, self.time, self.gained = self.monitor.space, 0, 0
        self.pasts: dict[Stand, Stand | None] = {}
        self._edges: dict[Stand, list[Edge]] = {}
        arrivals = [
            (left, e) for (left, s), w in weights.items() for e in self._seen(left, s, 0, Const(w))
        ]
        # What was left of the query before each start was seen.
        self._firsts = {edge.target: left for left, edge in arrivals}
        self.starts = self._normalized([edge for _, edge in arrivals])
        if not self.is_unconditional:
            self._restart()
        self.pasts = dict.fromkeys(edge.target for edge in self.starts)

    def _seen(
        self, residual: int, state: int, time: int, chance: Any, move: int | None = None
    ) -> list[Edge]:
        sights, total = self.monitor.looker(residual, time)(state)
        time = min(time, self.monitor.horizon)
        return [
            Edge(
                Stand(state, left, sum(gain for _, gain in gains), time),
                self.spell(chance if share == total else divide(chance.value * share, total)),
                move,
            )
            for (left, gains), share in sights
        ]

    def _normalized(self, edges: list[Edge]) -> list[Edge]:
        weights: dict[Stand, Any] = Counter()
        for node, chance, _ in edges:
            if self.monitor.residuals[node.residual] != LEFT_OUT:
                weights[node] += chance.value
        return [
            Edge(node, self.spell(divide(w, sum(weights.values())))) for node, w in weights.items()
        ]

    def _is_conditional(self, edges: list[Edge]) -> bool:
        return any(LEFT_OUT in walk(self.monitor.residuals[edge.target.residual]) for edge in edges)

    @property
    def is_unconditional(self) -> bool:
        return not self._is_conditional(self.starts)

    def _restart(self) -> None:
        layer, gains = self.starts, set[Any]([0])
        for time in range(1, min(max(self.monitor.horizon, 30), MOST_NODES // 10) + 1):
            if len(layer) > 50 or not all(self.monitor.waiting[e.target.residual] for e in layer):
                return
            gains = {before + edge.target.gain for before in gains for edge in layer}
            layer = self._normalized([edge for node, _, _ in layer for edge in self.edges(node)])
            if len(layer) == len(gains) == 1 and not self._is_conditional(layer):
                self.starts, self.time, self.gained = layer, time, gains.pop()
                return

    def edges(self, node: Stand) -> list[Edge]:
        """Ways that differ only in what was drawn for them are one edge."""
        if node not in self._edges:
            found: dict[object, Edge] = {}
            for target, way in (
                self.space.arrows(node.state) if self.monitor.waiting[node.residual] else ()
            ):
                for edge in self._seen(node.residual, target, node.time + 1, way.chance, way.move):
                    if other := found.get(key := (edge.target, edge.move)):
                        edge = edge._replace(chance=self.spell(edge.p + other.p))
                    found[key] = edge
                    self.pasts.setdefault(edge.target, node)
            self.monitor.budget.spend((1 + len(found)) * _WORK_OF_AN_EDGE)
            self._edges[node] = list(found.values())
        return self._edges[node]

    def has_plain_moves(self, node: Stand) -> bool:
        """Whether each move from here has one outcome, and so can name it."""
        return len({edge.move for edge in self.edges(node)}) == len(self.edges(node))

    def _targets(self, node: Stand) -> list[Stand]:
        targets = [edge.target for edge in self.edges(node)]
        for target in targets:
            self.pasts.setdefault(target, node)
        return targets

    @cached_property
    def nodes(self) -> list[Stand]:
        """All of them, nearest first; or none if they are too many."""
        starts = (edge.target for edge in self.starts)
        nodes = list(islice(reachable(starts, self._targets), MOST_NODES + 1))
        return nodes if len(nodes) <= MOST_NODES else []

    @cached_property
    def endings(self) -> dict[Stand, Any]:
        """The query's value at each node that settles it, for a counter with nothing gained."""
        numbers = {node: n for n, node in enumerate(self.nodes)}
        found: dict[Stand, Any] = {}
        arrows = {
            n: [numbers[edge.target] for edge in self.edges(node)] for node, n in numbers.items()
        }
        for members in closed_classes(arrows):
            nodes = [self.nodes[member] for member in members]
            growing = self.monitor.growing(nodes[0].residual, [node.state for node in nodes])
            end, *_ = self.monitor.endings(nodes[0].residual, nodes[0].state, growing)
            found |= dict.fromkeys(nodes, evaluate(self.monitor.residuals[end], lambda leaf: 0))
        return found

    def leading_to(self, goals: Iterable[Stand]) -> set[Stand]:
        sources: dict[Stand, list[Stand]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for edge in self.edges(node):
                sources[edge.target].append(node)
        return set(reachable(goals, sources.__getitem__))

    def certainties(self, value: object = True) -> dict[Stand, int]:
        """1 at the nodes from which the query is sure to have this value, and 0 where it cannot."""
        may = self.leading_to(node for node, end in self.endings.items() if end == value)
        may_not = self.leading_to(node for node, end in self.endings.items() if end != value)
        return {
            node: int(node in may) for node in self.nodes if node not in may or node not in may_not
        }

    def in_time_order(self, stops: Iterable[Stand]) -> list[Stand] | None:
        """The nodes up to the `stops`, each before those that it leads to; None if they loop."""
        stops = set(stops)
        later = {
            node: [] if node in stops else [e.target for e in self.edges(node)]
            for node in self.nodes
        }
        try:
            return list(TopologicalSorter(later).static_order())[::-1]
        except CycleError:
            return None

    @property
    def is_acyclic(self) -> bool:
        """Whether its nodes are few, and no path comes back to one before it ends."""
        return bool(self.nodes) and self.in_time_order(self.endings) is not None

    def stepless_situations(self, nodes: Iterable[Stand]) -> tuple[Legend, list[Situation]]:
        """The states at these nodes, without the number of steps so far."""
        return self.spell.situations([(*self.space.states[n.state][:-1], 0) for n in nodes])

    def past(self, node: Stand) -> list[Stand]:
        path = [node]
        while before := self.pasts[path[-1]]:
            path.append(before)
        return path[::-1]

    def _is_dated(self, total: Aggregate) -> bool:
        return type(moment_of(self.model.scope.at_copy(total.arg, 1))) is int

    def _tally(self, tally: Expr, node: Stand) -> Any:
        """What a count over the path has reached, by one of the ways to the node."""
        arg, times = untimed(children(tally)[0]), range(MOST_NODES)
        if type(tally) is Aggregate:
            index: Any = moment_of(self.model.scope.at_copy(tally.arg, 1))
            times = range(first := index - self.space.dynamics.first, first + tally.copies)
        past = self.past(node)
        before = [self._firsts[past[0]], *(each.residual for each in past)]
        return sum(
            self.monitor.readings(arg, before[t], t, each.state)[each.residual]
            for t, each in enumerate(past)
            if t in times
        )

    def situations(
        self, nodes: Sequence[Stand], groups: Sequence[object] = ()
    ) -> tuple[Legend, list[Situation]]:
        """Nodes of different `groups` need not be told apart."""
        tallies = [
            part
            for part in dict.fromkeys(walk(self.quantity))
            if (type(part) is Aggregate and part.op in ("count", "sum") and self._is_dated(part))
            or (type(part) is Timed and part.kind == "visits" and part != self.quantity)
        ]
        if self.time:
            tallies = []
        states = [
            (*self.space.states[n.state], *(self._tally(t, n) for t in tallies)) for n in nodes
        ]
        if groups:
            clock = self.space.dynamics.slots.index(STEPS)
            states = [(*state[:clock], 0, *state[clock + 1 :]) for state in states]
        legend, plain = self.spell.situations(states, tallies)
        places = [self.space.dynamics.slots.index(s) for s in legend.slots if s not in tallies]
        uses: Counter[object] = Counter()
        found, pasts = [], []
        for node, state, group in zip(nodes, plain, groups or [0] * len(nodes), strict=True):
            found.append(state._replace(primes=uses[state, group]))
            uses[state, group] += 1
            if found[-1].primes:
                past = (self.space.states[each.state] for each in self.past(node))
                pasts.append(
                    (found[-1], tuple(Situation(tuple(s[n] for n in places)) for s in past))
                )
        return legend._replace(pasts=tuple(pasts)), found
