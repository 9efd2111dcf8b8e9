"""The forward pass: weights over states and residuals, carried from one time to the next."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations_with_replacement
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Real
from bayesspec.solve.process.engine.monitor import LEFT_OUT, Gains, Monitor
from bayesspec.solve.process.engine.space import whole

# The weight of each state, for each residual and mark.
Layer = dict[tuple[int, Any], dict[int, Any]]
Ends = dict[tuple[int, Any], Any]
_WORK_OF_A_STATE = 12


class Marks:
    """What a pass keeps apart besides residuals. These keep nothing, and give probabilities."""

    start: Hashable = ()

    def after(self, mark: Any, gains: Gains) -> list[tuple[Any, Real]]:
        """The marks that a weight goes to on these gains, each with a factor."""
        return [(mark, 1)]

    def is_last(self, mark: Any) -> bool:
        """Whether no gain can change it."""
        return True

    def pruned(self, layer: Layer) -> Layer:
        return layer


class MomentMarks(Marks):
    """A mark is a product of counters, and a weight is that product's mean over the paths."""

    def __init__(self, counters: list[int], degree: int) -> None:
        self.degree = degree
        self.marks = [
            mark for n in range(degree + 1) for mark in combinations_with_replacement(counters, n)
        ]
        self._known: dict[object, list[tuple[Any, Real]]] = {}

    def after(self, mark: Any, gains: Gains) -> list[tuple[Any, Real]]:
        """By the binomial theorem, in each counter."""
        if (mark, gains) not in self._known:
            gain, have = dict(gains), Counter(mark)
            factors = {
                higher: math.prod(
                    math.comb(n, have[c]) * gain.get(c, 0) ** (n - have[c]) for c, n in need.items()
                )
                for higher in self.marks
                if have <= (need := Counter(higher))
            }
            self._known[mark, gains] = [(higher, x) for higher, x in factors.items() if x]
        return self._known[mark, gains]

    def is_last(self, mark: Any) -> bool:
        return len(mark) == self.degree


class Trail:
    """The values seen so far, last first. `ties` are other trails that are just as good."""

    def __init__(self, values: tuple[Any, ...] = (), before: "Trail | None" = None) -> None:
        self.values, self.before = values, before
        self.ties: list[Trail] = []

    def paths(self) -> Iterator[tuple[Any, ...]]:
        pending: list[tuple[Trail | None, tuple[Any, ...]]] = [(self, ())]
        while pending:
            trail, rest = pending.pop()
            if trail is None:
                yield rest
            else:
                pending += [
                    *((tie, rest) for tie in trail.ties),
                    (trail.before, trail.values + rest),
                ]


class TrailMarks(Marks):
    """Viterbi's method. Of trails whose weights are in proportion, only the heaviest can win."""

    def __init__(self) -> None:
        self.start = Trail()
        self._longer: dict[object, Trail] = {}

    def after(self, mark: Any, gains: Gains) -> list[tuple[Any, Real]]:
        if not gains:
            return [(mark, 1)]
        return [(self._longer.setdefault((mark, gains), Trail(gains[0][1].parts, mark)), 1)]

    def pruned(self, layer: Layer) -> Layer:
        if not self._longer:
            return layer
        self._longer = {}
        weights: dict[Trail, list[tuple[int, int, Any]]] = defaultdict(list)
        for (residual, trail), row in layer.items():
            weights[trail] += [(residual, state, weight) for state, weight in row.items()]
        best: dict[object, tuple[Any, Trail]] = {}
        for trail, each in weights.items():
            (*place, size), *others = sorted(each)
            shape = *place, *((residual, state, divide(w, size)) for residual, state, w in others)
            if shape not in best or size > best[shape][0]:
                best[shape] = size, trail
            elif size == best[shape][0]:
                best[shape][1].ties.append(trail)
        kept = {trail for _, trail in best.values()}
        return {key: row for key, row in layer.items() if key[1] in kept}


class ForwardPass:
    """All its weights, those of the `ends` too, are probabilities times one common scale."""

    def __init__(
        self, monitor: Monitor, marks: Marks, starts: Mapping[tuple[int, int], Any]
    ) -> None:
        self.monitor, self.marks, self.time = monitor, marks, 0
        self.layer: Layer = defaultdict(dict)
        self.ends: Ends = {}
        self._bits = 0.0
        for (residual, state), weight in whole(starts.items()).weights:
            self.layer[residual, marks.start][state] = weight

    def run(self) -> None:
        """Go on until the time no longer matters, and the residuals begin to repeat."""
        seen: set[int] = set()
        while self.layer:
            residuals = {residual for residual, _ in self.layer}
            if self.time > self.monitor.horizon and not seen.isdisjoint(residuals):
                return
            seen |= residuals
            self._look()
            self._move()
            self.time += 1

    def _rescale(self, totals: set[int], states: int, products: int) -> int:
        scale = math.lcm(*totals)
        self._bits += math.log2(scale)
        products += len(self.ends)
        self.monitor.budget.spend(states * _WORK_OF_A_STATE + products * (1 + self._bits / 2000))
        if scale > 1:
            self.ends = {end: weight * scale for end, weight in self.ends.items()}
        return scale

    def _look(self) -> None:
        monitor = self.monitor
        layer: Layer = defaultdict(dict)
        seen = [
            (mark, state, weight, look(state))
            for (residual, mark), row in self.layer.items()
            for look in [monitor.looker(residual, self.time)]
            for state, weight in row.items()
        ]
        scale = self._rescale({sights.total for *_, sights in seen}, len(seen), 2 * len(seen))
        for mark, state, weight, (sights, total) in seen:
            for (residual, gains), share in sights:
                for later, factor in self.marks.after(mark, gains):
                    part, key = weight * (scale // total * share * factor), (residual, later)
                    if monitor.waiting[residual]:
                        layer[key][state] = layer[key].get(state, 0) + part
                    elif monitor.residuals[residual] != LEFT_OUT:
                        self.ends[key] = self.ends.get(key, 0) + part
        # A mark that has begun to end can no longer be judged by the rest of its weight.
        self.layer = layer if self.ends else self.marks.pruned(layer)

    def _move(self) -> None:
        row_of = self.monitor.space.whole_row
        rows = [row_of(state) for weights in self.layer.values() for state in weights]
        products = sum([len(row.weights) for row in rows])
        scale = self._rescale({row.total for row in rows}, len(rows), products)
        for key, weights in self.layer.items():
            moved: dict[int, Any] = defaultdict(int)
            for state, weight in weights.items():
                shares, total = row_of(state)
                if total != scale:
                    weight = weight * (scale // total)
                for target, share in shares:
                    moved[target] += weight * share
            self.layer[key] = moved
