"""A path that never comes back to a state: the probability that it passes through each."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.query.tree import Const, Expr, Measure, op, sum_of
from bayesspec.solve.process.steps.at_index import plus
from bayesspec.solve.process.steps.base import CourseDeriver, after, prelude
from bayesspec.solve.process.steps.course import Course, Stand
from bayesspec.solve.process.steps.details import Hops, Passing
from bayesspec.solve.process.steps.first_steps import POSITION
from bayesspec.solve.steps.step import Step

_MOST_STATES = 30
_FEWEST_HOPS = 6


def by_passing(
    deriver: CourseDeriver, course: Course, subjects: Mapping[Any, Measure]
) -> list[Step]:
    """The probability of each value, where states can be reached at several different times."""
    order = course.in_time_order(course.endings) if len(course.starts) == 1 else None
    if not order:
        return []
    chances: dict[Stand, Any] = Counter({course.starts[0].target: 1})
    times = {course.starts[0].target: {0}}
    inner = [node for node in order if node not in course.endings]
    for node in inner:
        for edge in course.edges(node):
            chances[edge.target] += chances[node] * edge.p
            times.setdefault(edge.target, set()).update(time + 1 for time in times[node])
    if sum(len(times[node]) for node in inner) < 2 * len(inner):
        return []
    legend, situations = course.situations(inner)
    place = {node: each.values[0] for node, each in zip(inner, situations, strict=True)}
    is_one_value = len(legend.slots) == 1 and not legend.pasts
    hops = _hops(deriver, course, legend, place) if is_one_value else None
    if not hops and len(inner) > _MOST_STATES:
        return []
    entries = [(state, chances[node]) for state, node in zip(situations, inner, strict=True)]
    if not hops:
        entries.sort(key=lambda entry: 0 if str in map(type, entry[0].values) else entry[0])
    shown = prelude(hops or Passing(legend, tuple(entries)))
    steps = []
    for value, subject in subjects.items():
        ways = [
            (n, e)
            for n in inner
            for e in course.edges(n)
            if course.endings.get(e.target, ()) == value
        ]
        passed = [
            hops.at(Const(place[n] - hops.start)) if hops else deriver.spell(chances[n])
            for n, _ in ways
        ]
        terms: list[Expr] = [
            op("*", edge.chance, x) for (_, edge), x in zip(ways, passed, strict=True)
        ]
        if hops and len(ways) == 2 and ways[0][1].target.state == ways[1][1].target.state:
            terms = [hops.at(Const(max(place[n] for n, _ in ways) + 1 - hops.start))]
        elif len(ways) > 1 and len({edge.chance for _, edge in ways}) == 1:
            terms = [op("*", ways[0][1].chance, sum_of(passed))]
        steps.append(after(deriver.so(subject, sum_of(terms), None), shown))
    return steps


def _hops(
    deriver: CourseDeriver, course: Course, legend: Any, place: dict[Stand, Any]
) -> Hops | None:
    """Each step goes on by 1 or by 2, with the same chances everywhere."""
    slots, spell = course.space.dynamics.slots, deriver.spell
    if (
        len(place) < _FEWEST_HOPS
        or {*map(type, place.values())} != {int}
        or legend.slots[0] not in slots
    ):
        return None
    slot = slots.index(legend.slots[0])
    rows = {
        frozenset(
            (course.space.states[e.target.state][slot] - x, e.chance) for e in course.edges(node)
        )
        for node, x in place.items()
    }
    chances: dict[Any, Any] = dict(row := rows.pop())
    if (
        rows
        or len(row) != 2
        or chances.keys() != {1, 2}
        or len(place) != max(place.values()) - min(place.values()) + 1
    ):
        return None
    far = chances[2].value
    limit, gap, ratio = map(spell, (divide(1, 1 + far), divide(far, 1 + far), -far))
    formula = plus(limit, gap, op("^", ratio, POSITION))
    return Hops(legend, min(place.values()), chances[1], chances[2], ratio, formula)
