"""An event as the few paths that lead to it, listed or grouped by the binomial."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from bayesspec.numbers.arithmetic import by_size
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, op, product_of, sum_of
from bayesspec.solve.process.steps.course import Course, Edge, Stand, times
from bayesspec.solve.process.steps.details import Mix, Mixes, Path, PathList, PathTree, Twig
from bayesspec.solve.steps.step import Detail

MOST_PATHS = 16
_FEW_PATHS = 6
_MOST_MIXES = 6
_LONGEST_LISTED = 10
_MOST_KEPT = 400
# A move, with its chance and the chances of all the moves beside it.
Kind = tuple[tuple[Const, ...], int, Const]


def _power(base: Const, exponent: int) -> Expr:
    return base if exponent == 1 else op("^", base, Const(exponent))


def powers(factors: list[Const], in_runs: bool = False) -> Expr:
    """A product with like factors as powers: all of them, or only those that come in a run."""
    kept = [factor for factor in factors if factor.value != 1]
    counts = [(x, len(list(run))) for x, run in groupby(kept)] if in_runs else Counter(kept).items()
    return product_of(_power(x, n) for x, n in counts)


class EventPaths:
    """The paths on which the course's query has a value, each as far as that is in doubt."""

    def __init__(self, course: Course, value: object = True) -> None:
        self.course, self.sure = course, course.certainties(value)
        # A path goes on through a step that has only one outcome.
        for node in [n for n, is_sure in self.sure.items() if is_sure and n not in course.endings]:
            if len(course.edges(node)) == 1 and not course.space.stopped[node.state]:
                del self.sure[node]
        hopeless = [node for node, is_sure in self.sure.items() if not is_sure]
        self.order = course.in_time_order(self.sure) or []
        self._hopeless = set(hopeless)
        # The chances of the moves at each step, where those depend on the step alone.
        self._rounds: dict[int, tuple[Const, ...]] = {}
        counts: dict[Stand, int] = Counter(edge.target for edge in course.starts)
        for node in self.order:
            for edge in self._onward(node):
                counts[edge.target] += counts[node]
        goals = [node for node in self.order if self.sure.get(node) and counts[node]]
        self.count = sum(counts[goal] for goal in goals) if self.order else math.inf
        self.cut = any(not course.space.stopped[n.state] and n not in course.endings for n in goals)

    def _onward(self, node: Stand) -> list[Edge]:
        edges = [] if node in self.sure else self.course.edges(node)
        return [edge for edge in edges if edge.target not in self._hopeless]

    def each(self) -> Iterator[list[Edge]]:
        pending = [[edge] for edge in reversed(self.course.starts)]
        while pending:
            path = pending.pop()
            if self.sure.get(path[-1].target):
                yield path
            pending += [[*path, edge] for edge in reversed(self._onward(path[-1].target))]

    def listed(self, event: Expr) -> tuple[Expr, Detail] | None:
        if self.count > MOST_PATHS:
            return None
        course, paths = self.course, sorted(self.each(), key=len)
        if self.count > 1 and len(paths[-1]) > _LONGEST_LISTED:
            return None
        legend, shown = course.stepless_situations(edge.target for path in paths for edge in path)
        situations, found = iter(shown), []
        for path in paths:
            product = powers([edge.chance for edge in path], in_runs=len(path) <= _LONGEST_LISTED)
            moves: Any = tuple(edge.move for edge in path[1:])
            is_told = all(map(course.model.dynamics.label, moves)) and len(course.starts) == 1
            is_told = is_told and all(course.has_plain_moves(edge.target) for edge in path[:-1])
            found.append(Path(tuple(islice(situations, len(path))), moves * is_told, product))
        detail = PathList(event, legend, tuple(found), self.cut)
        ordered = (
            [e.chance for e in sorted(path, key=lambda e: by_size(e.p), reverse=True)]
            for path in paths
        )
        alike = Counter(map(powers, ordered))
        if len(found) <= 3 and (len(alike) > 1 or len(found) == 1):
            return sum_of(path.product for path in found), detail
        return sum_of(times(Const(n), x) for x, n in alike.items()), detail

    def found(self, event: Expr, most: int = _MOST_MIXES) -> tuple[Expr, Detail] | None:
        """Grouped if they can be, unless there is just one short path."""
        is_short = self.count == 1 and len(next(self.each())) <= 4
        return (not is_short and self.mixed(event, most)) or self.listed(event)

    def _counts(self) -> dict[tuple[frozenset[tuple[Kind, int]], Kind | None], int] | None:
        """How many paths have each count of each kind of move, and each last move."""
        course, (start, *others) = self.course, self.course.starts
        if others or not self.order:
            return None
        ways: dict[Stand, Any] = {start.target: {(frozenset(), None): 1}}
        found: Any = Counter()
        rounds = self._rounds
        for node in self.order:
            here, chances = ways.pop(node, {}), tuple(e.chance for e in course.edges(node))
            found.update(here if self.sure.get(node) else {})
            for target, chance, move in self._onward(node) if here else ():
                if move is None or not course.has_plain_moves(node):
                    return None
                there = ways.setdefault(target, Counter())
                for (counts, _), n in here.items():
                    more = Counter(dict(counts))
                    if (
                        rounds.setdefault(more.total(), chances) != chances
                        or len(there) > _MOST_KEPT
                    ):
                        return None
                    more[kind := (chances, move, chance)] += 1
                    there[frozenset(more.items()), kind] += n
        return dict(found)

    def mixed(self, event: Expr, most: int = _MOST_MIXES) -> tuple[Expr, Detail] | None:
        """Only where every order of the moves counts, or every order before one last move."""
        groups: dict[frozenset[tuple[Kind, int]], dict[Kind | None, int]] = {}
        for (counts, last), n in (self._counts() or {}).items():
            groups.setdefault(counts, {})[last] = n
        if not groups or len(groups) > most:
            return None
        # A decider at odds of its own does not spoil the binomial before it.
        rounds = list(self._rounds.values())
        if len(set(rounds[:-1] if len(rounds) > 3 else rounds)) > 1 and self.count <= _FEW_PATHS:
            return None
        if self.course.time and any(sum(n for _, n in counts) == 1 for counts in groups):
            return None
        found = []
        for counts in sorted(
            groups, key=lambda c: (sum(n for _, n in c), sorted((k[1], -n) for k, n in c))
        ):
            kinds, lasts = Counter(dict(counts)), groups[counts]
            is_free = len(lasts) > 1 or len(kinds) == 1
            if is_free and (term := self._any_order(kinds, None))[0] == sum(lasts.values()):
                found.append(term)
                continue
            for last, n in lasts.items():
                found.append(term := self._any_order(kinds, last))
                if term[0] != n:
                    return None
        if len(found) > most:
            return None
        return sum_of(term for _, term, _ in found), Mixes(event, tuple(mix for *_, mix in found))

    def _any_order(self, counts: Counter[Kind], last: Kind | None) -> tuple[Any, Expr, Mix]:
        """The number of orders, and their probability."""
        counts = counts - Counter([last] if last else [])
        steps: dict[object, list[int]] = {}
        for step in range(counts.total()):
            steps.setdefault(self._rounds[step], []).append(self.course.time + step + 1)
        orders: list[Expr] = []
        factors: list[Expr] = []
        rounds = []
        for chances, numbers in steps.items():
            moves = sorted((move, n, x) for (own, move, x), n in counts.items() if own == chances)
            left = len(numbers)
            for _, n, _ in moves[:-1]:
                orders.append(op("C", Const(left), Const(n)))
                factors.append(orders[-1])
                left -= n
            factors += [_power(x, n) for _, n, x in moves if x.value != 1]
            rounds.append((tuple(numbers), tuple((move, n) for move, n, _ in moves)))
        factors += [last[2]] if last else []
        return (
            evaluate(product_of(orders)),
            product_of(factors),
            Mix(tuple(rounds), last and last[1]),
        )


def tree_of(course: Course) -> PathTree | None:
    """Every path to its end, if they are few."""
    if not course.is_acyclic:
        return None
    legend, shown = course.stepless_situations(course.nodes)
    situations, room = dict(zip(course.nodes, shown, strict=True)), iter(range(2 * MOST_PATHS))

    def twig(edge: Edge) -> Twig:
        next(room)
        node = edge.target
        twigs = () if node in course.endings else tuple([twig(each) for each in course.edges(node)])
        return Twig(situations[node], edge.move, edge.chance, twigs, course.endings.get(node))

    try:
        twigs = tuple([twig(edge) for edge in course.starts])
    except StopIteration:
        return None
    twigs = twigs[0].twigs if len(twigs) == 1 else twigs
    return PathTree(course.quantity, legend, twigs) if any(each.twigs for each in twigs) else None
