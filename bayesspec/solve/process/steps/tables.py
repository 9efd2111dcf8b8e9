"""One step at a time: the table of each state's probability, or a recurrence for one number."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Real, is_number
from bayesspec.query.tree import Expr
from bayesspec.solve.process.steps.course import Course, Stand
from bayesspec.solve.process.steps.details import Entry, Recurrence, StepTable

MOST_COLUMNS = 8
_MOST_STATES = 300
_MOST_ENTRIES = 16
Vector = dict[int, Any]


def step_table(course: Course, event: Expr | None, value: bool = True) -> StepTable | None:
    """Each path counts until it settles the query. Those that give the `value` are marked."""
    if not course.is_acyclic:
        return None
    layer: dict[Stand, Any] = {edge.target: edge.p for edge in course.starts}
    cells: list[tuple[int, Stand, Real]] = []
    index = course.time + course.space.dynamics.first
    while layer:
        ranks = course.spell.in_order(course.space, (node.state for node in layer))
        if len(layer) > _MOST_ENTRIES:
            return None
        cells += [
            (index, node, layer[node]) for node in sorted(layer, key=lambda n: ranks.index(n.state))
        ]
        before, layer, index = layer, Counter(), index + 1
        for node in before.keys() - course.endings.keys():
            for edge in course.edges(node):
                layer[edge.target] += before[node] * edge.p
    legend, situations = course.situations([node for _, node, _ in cells], [i for i, _, _ in cells])
    rows: dict[int, list[Entry]] = {}
    places = {cell: n for n, cell in enumerate((index, node.state) for index, node, _ in cells)}
    for (index, node, chance), state in sorted(
        zip(cells, situations, strict=True),
        key=lambda each: (places[each[0][0], each[0][1].state], *filter(is_number, each[1].values)),
    ):
        ending = (course.endings[node],) if node in course.endings else ()
        is_marked = event is not None and course.endings.get(node) is value
        rows.setdefault(index, []).append(Entry(state, chance, is_marked, ending))
    return StepTable(legend, tuple((i, tuple(row)) for i, row in rows.items()), None, event)


class StateVectors:
    """The distribution of the state at each index, from the course's beginning."""

    def __init__(self, course: Course) -> None:
        self.course, self.space, self.spell = course, course.space, course.spell
        self.index = course.time + self.space.dynamics.first
        self.start: Vector = Counter()
        for edge in course.starts:
            self.start[edge.target.state] += edge.p
        self.states = list(islice(self.space.reachable(self.start), _MOST_STATES + 1))

    def vectors(self, last: int) -> Iterator[Vector]:
        vector, budget = self.start, Budget()
        for steps in range(last - self.index):
            yield vector
            before, vector = vector, Counter()
            for state, weight in before.items():
                budget.spend(len(row := self.space.row(state)) * (20 + steps / 2))
                for target, chance in row.items():
                    vector[target] += weight * chance
        yield vector

    def table(self, last: int) -> tuple[StepTable, list[Vector]] | None:
        if len(self.states) > MOST_COLUMNS:
            return None
        states = self.spell.whole_chain(self.space, self.states)
        matrix, vectors = self.spell.matrix(self.space, states), list(self.vectors(last))
        rows = (
            (
                index,
                tuple(
                    Entry(s, vector.get(n, 0)) for n, s in zip(states, matrix.states, strict=True)
                ),
            )
            for index, vector in enumerate(vectors, self.index)
        )
        return StepTable(matrix.legend, tuple(rows), matrix), vectors

    def mean_in(self, quantity: Expr, state: int) -> Any:
        """Of an event, its probability."""
        chances = self.course.model.reader((quantity,))(self.space.states[state])
        return sum(value * chance for (value,), chance in chances.items())

    def mean(self, quantity: Expr, vector: Mapping[int, Any]) -> Any:
        return sum(weight * self.mean_in(quantity, state) for state, weight in vector.items())

    def line(self, later: Expr, earlier: Expr, states: Any) -> tuple[Any, Any] | None:
        """a and b, if in these states the mean of `later` one step on is a × `earlier` + b."""
        points = {(self.mean_in(earlier, s), self.mean(later, self.space.row(s))) for s in states}
        (x, y), (far_x, far_y) = min(points), max(points)
        slope = divide(far_y - y, far_x - x) if far_x != x else 0
        is_straight = all(b == y + slope * (a - x) for a, b in points)
        return (slope, y - slope * x) if is_straight else None

    def recurrence(self, quantity: Expr, is_event: bool, last: int) -> Recurrence | None:
        states: Any = self.states
        if len(states) > _MOST_STATES:
            states = {state for vector in self.vectors(last - 1) for state in vector}
        if not (line := self.line(quantity, quantity, states)):
            return None
        (factor, constant), spell = line, self.spell
        if is_event and not all(self.mean_in(quantity, state) in (0, 1) for state in states):
            return None
        start = self.mean(quantity, self.start)
        fixed_point = 0 if factor == 1 else divide(constant, 1 - factor)
        return Recurrence(
            quantity,
            spell(factor),
            spell(constant),
            None if factor == 1 else spell(fixed_point),
            self.index,
            spell(start),
            spell(start - fixed_point),
            (spell(factor + constant), spell(constant)) if is_event else None,
        )

    def growth(self, quantity: Expr, last: int) -> list[Any] | None:
        """The factors by which a mean grows, if each step has one factor for all its states."""
        factors = []
        for vector in self.vectors(last - 1):
            now = {state: self.mean_in(quantity, state) for state in vector}
            if not all(now.values()):
                return None
            ratios = {divide(self.mean(quantity, self.space.row(s)), x) for s, x in now.items()}
            if len(ratios) > 1:
                return None
            factors.append(ratios.pop())
        return factors
