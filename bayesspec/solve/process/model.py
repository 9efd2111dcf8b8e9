"""A chain or a process as a model: each query is watched along every path at once."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, by_size, compare, divide, multiply, proportions, total
from bayesspec.numbers.spelling import joint_value
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    UNDETERMINED,
    Scalar,
    Tie,
    Value,
    is_number,
)
from bayesspec.query.evaluation import apply, evaluate
from bayesspec.query.measures import is_level, most_probable
from bayesspec.query.tree import (
    STEPS,
    Const,
    Expr,
    Measure,
    Timed,
    children,
    jointly,
    names_in,
    op,
    operands,
    substituted,
    walk,
)
from bayesspec.solve.finite import FiniteModel, Joint
from bayesspec.solve.process.binder import ProcessBinder, is_stationary
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.absorption import finished
from bayesspec.solve.process.engine.classes import closed_classes, stationary
from bayesspec.solve.process.engine.monitor import Monitor, moment_of, untimed
from bayesspec.solve.process.engine.passes import Ends, ForwardPass, Marks, MomentMarks, TrailMarks
from bayesspec.solve.process.engine.residuals import polynomial
from bayesspec.solve.process.engine.space import Reader, StateSpace
from bayesspec.solve.process.moves import MoveProcess
from bayesspec.solve.process.queries import degree, is_event, open_counters, spelled_out
from bayesspec.solve.process.surroundings import largest_parts

# The value of a quantity on the paths whose counters are beyond a cut.
_BEYOND = Const((0,))
_FIRST_CUT = 32
_MOST_TIES = 1000


class ProcessModel(FiniteModel):
    """`space.matrix(roots())` is its transition matrix."""

    binder: ProcessBinder

    def __init__(self, dynamics: MarkovChain | MoveProcess) -> None:
        self.dynamics, self.around, self.binder = dynamics, dynamics.around, dynamics.binder
        self.space = StateSpace(dynamics)
        self._readers: dict[tuple[Expr, ...], Reader] = {}

    def settled_cases(self) -> Joint:
        return self.around.network.joint(self.around.settled, None)

    def roots(self) -> list[int]:
        """The states from which all can be reached: the starts, or every state of a chain."""
        return [
            self.space.number((*values, *settled, 0))
            for settled in self.settled_cases()
            for values in self.dynamics.declared(settled)
        ]

    def reader(self, exprs: tuple[Expr, ...]) -> Reader:
        if exprs not in self._readers:
            self._readers[exprs] = self.around.reader(exprs, self.dynamics.slots)
        return self._readers[exprs]

    def is_outside(self, exprs: Sequence[Expr | None]) -> bool:
        """Whether these are only about the groups and tables, and not about the process."""
        parts = [expr for expr in exprs if expr is not None]
        has_time = any(type(node) is Timed for part in parts for node in walk(part))
        return not has_time and not any(map(self.dynamics.binder.is_current, parts))

    def watching(
        self, quantity: Expr, given: Expr | None, how: str = "values"
    ) -> tuple[Monitor, dict[tuple[int, int], Any]]:
        """A monitor of a quantity's "values", "mean" or "path", and the weight of each start."""
        exprs = [spelled_out(expr, self.scope) for expr in (quantity, given) if expr is not None]
        timed = [node for expr in exprs for node in walk(expr) if type(node) is Timed]
        watched = [node.arg for node in timed if STEPS in walk(node.arg)]
        space = StateSpace(self.dynamics, watched) if watched else self.space
        monitor = Monitor(space, self.reader, lambda expr: is_event(expr, self.scope), Budget())
        settled = self.around.settled
        outside = largest_parts(exprs, lambda name: name not in self.around.stepwise)
        firsts: dict[tuple[Any, ...], int] = {}
        starts: dict[tuple[int, int], Any] = {}
        for values, weight in self.around.network.weights([*settled, *outside], ()).items():
            if (case := values[len(settled) :]) not in firsts:
                known = dict(zip(outside, map(Const, case), strict=True))
                asked, condition = (*(substituted(expr, known) for expr in exprs), None)[:2]
                assert asked is not None
                if how == "path":
                    firsts[case] = monitor.begin_path(operands(asked, "joint"), condition)
                else:
                    firsts[case] = monitor.begin(asked, condition, tallied=how == "mean")
            for state, start in space.starts(values[: len(settled)]):
                key, share = (firsts[case], state), multiply(weight, start.chance.number)
                starts[key] = add(starts.get(key, 0), share)
        return monitor, starts

    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        return self.joint(quantities, op("and", *conditions) if conditions else None)

    def joint(self, quantities: Sequence[Expr], given: Expr | None) -> Joint:
        if self.is_outside([*quantities, given]):
            return self.around.network.joint(quantities, given)
        quantity = jointly(quantities)
        if counters := open_counters(spelled_out(quantity, self.scope)):
            weights = self._until_none_is_beyond(quantity, given, counters)
        else:
            weights = self._weights(quantity, given)
        if UNDEFINED in weights:
            return {}
        return {x.parts if len(quantities) > 1 else (x,): w for x, w in weights.items()}

    def _phases(self, quantity: Expr, given: Expr | None) -> list[dict[Any, Any]]:
        """The weight of each value. For a limit in a periodic chain, at each time of its cycle."""
        monitor, starts = self.watching(quantity, given)
        return [
            {evaluate(monitor.residuals[end]): w for (end, _), w in ends.items() if w}
            for ends in finished(ForwardPass(monitor, Marks(), starts))
        ]

    def phases(self, event: Expr, given: Expr | None) -> list[Any]:
        """The values that a probability with no limit comes to go round."""
        return [proportions(weights).get(True, 0) for weights in self._phases(event, given)]

    def _weights(self, quantity: Expr, given: Expr | None) -> dict[Any, Any]:
        """The weight of each value; none if they have no limit."""
        first, *others = self._phases(quantity, given)
        return first if all(proportions(other) == proportions(first) for other in others) else {}

    def _cuts(
        self, quantity: Expr, given: Expr | None, counters: list[Expr]
    ) -> Iterator[dict[Any, Any]]:
        """The weights with the counters cut off further and further out."""
        cut = _FIRST_CUT
        while True:
            for_ever = quantity
            for counter in counters:
                endless = substituted(for_ever, {counter: Const(INFINITE)})
                finite = op("if", op(">", counter, Const(cut)), _BEYOND, for_ever)
                for_ever = op("if", op("=", counter, Const(INFINITE)), endless, finite)
            yield self._weights(for_ever, given)
            cut *= 4

    def _until_none_is_beyond(
        self, quantity: Expr, given: Expr | None, counters: list[Expr]
    ) -> dict[Any, Any]:
        """A path that is longer than there are states has a loop, which it could go round again."""
        numbers = [
            n.value
            for part in (quantity, given or quantity)
            for n in walk(part)
            if type(n) is Const
        ]
        slack = max([number for number in numbers if type(number) is int], default=0)
        for rounds, weights in enumerate(self._cuts(quantity, given, counters)):
            if _BEYOND.value not in weights:
                return weights
            if _FIRST_CUT * 4**rounds > 2 * (len(self.space.states) + slack):
                break
        raise error("too-large", Message("process.endless-values"), is_endless=True)

    def vet(self, query: Expr) -> None:
        self.binder.vet(query)
        self.around.network.vet(query)

    def ordered(self, quantity: Expr, values: list[Any]) -> list[Any]:
        return super().ordered(untimed(quantity), values)

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        if self.is_outside([quantity, given]):
            return self.around.network.expectation(quantity, given)
        if counters := open_counters(spelled_out(quantity, self.scope), in_mean=True):
            try:
                self._until_none_is_beyond(jointly(counters), given, counters)
            except SpecError as failure:
                if failure.faults[0].details.get("is_endless"):
                    raise error("unsupported", Message("process.no-mean")) from None
                raise
            return super().expectation(quantity, given)
        monitor, starts = self.watching(quantity, given, "mean")
        tallied = [number for number, watch in enumerate(monitor.watches) if watch.tallied]
        powers = max(degree(monitor.residuals[first]) for first, _ in starts)
        monitor.budget.foresee(math.comb(len(tallied) + powers, powers) ** 2 * 100)
        marks = MomentMarks(tallied, powers)
        means = {_mean(monitor, ends) for ends in finished(ForwardPass(monitor, marks, starts))}
        return means.pop() if len(means) == 1 else UNDEFINED

    def measure(self, measure: Measure) -> Value:
        kind, args, given = measure
        if is_stationary(measure):
            return self._stationary(measure)
        if self.is_outside(children(measure)):
            return self.around.network.measure(measure)
        if kind == "argmax" and is_path(args[0]):
            return self._likeliest_path(args[0], given)
        if kind in ("argmax", "quantile") and (
            counters := open_counters(spelled_out(args[0], self.scope))
        ):
            return self._from_cuts(measure, counters)
        return super().measure(measure)

    def _from_cuts(self, measure: Measure, counters: list[Expr]) -> Value:
        """A mode or a quantile, as soon as what is beyond the cut can no longer change it."""
        kind, (quantity, *rest), given = measure
        level = evaluate(rest[0]) if rest else 1
        for weights in self._cuts(quantity, given, counters):
            beyond, whole = weights.pop(_BEYOND.value, 0), total(weights.values())
            if UNDEFINED in weights or not (whole or beyond) or not is_level(level):
                break
            values: list[Scalar] = self.ordered(quantity, list(weights))
            if kind == "argmax" and weights and max(weights.values(), key=by_size) > beyond:
                return most_probable({value: weights[value] for value in values})
            if kind == "quantile":
                low, high = 0, len(values)
                while low < high:
                    below = self.probability(
                        op("<=", quantity, Const(values[middle := (low + high) // 2])), given
                    )
                    low, high = (low, middle) if apply(">=", [below, level]) else (middle + 1, high)
                if low < len(values):
                    under = self.probability(op("<", quantity, Const(values[low])), given)
                    if apply("<", [under, level]):
                        return values[low]
        return UNDEFINED

    def _likeliest_path(self, path: Expr, given: Expr | None) -> Value:
        monitor, starts = self.watching(path, given, "path")
        weights: dict[Any, Any] = {}
        for (end, trail), weight in finished(ForwardPass(monitor, TrailMarks(), starts))[0].items():
            if monitor.residuals[end] == Const(UNDEFINED):
                return UNDEFINED
            weights[trail] = weights.get(trail, 0) + weight
        if not weights:
            return UNDEFINED
        highest = max(weights.values(), key=by_size)
        best = (
            path
            for trail, w in weights.items()
            if not compare(w, highest)
            for path in trail.paths()
        )
        paths = [joint_value(*values) for values in islice(best, _MOST_TIES + 1)]
        if len(paths) > _MOST_TIES:
            raise limits.too_large(Message("process.ties"), _MOST_TIES)
        return paths[0] if len(paths) == 1 else Tie(tuple(self.ordered(path, paths)))

    def stationary_shares(self) -> list[dict[int, Any]]:
        """The stationary distribution of each closed class."""
        matrix, budget = self.space.matrix(self.roots()), Budget()
        return [stationary(members, matrix, budget) for members in closed_classes(matrix)]

    def _stationary(self, measure: Measure) -> Value:
        """A condition may pick one closed class, as it does where each case has its own."""
        kind, (asked,), given = measure
        quantity = untimed(asked)
        exprs = (quantity, given or Const(True))
        known = {*self.around.stepwise, *names_in(*self.around.settled)}
        if not all(names_in(expr) <= known and STEPS not in walk(expr) for expr in exprs):
            raise error("bad-query", Message("process.stationary-form"))
        read, found = self.reader(exprs), []
        for shares in self.stationary_shares():
            weights: dict[Any, Any] = {}
            for state, share in shares.items():
                for (value, holds), chance in read(self.space.states[state]).items():
                    if holds:
                        weights[value] = weights.get(value, 0) + share * chance
            found += [weights] if weights else []
        if len(found) != 1 or UNDEFINED in found[0]:
            return UNDETERMINED if len(found) > 1 else UNDEFINED
        chances = self.normalized(quantity, {(value,): w for value, w in found[0].items()})
        return chances.get(True, 0) if kind == "P" else chances


def is_path(quantity: Expr) -> bool:
    """Whether it is several values, each at one index, in the order of time."""
    indices: list[Any] = [moment_of(part) for part in operands(quantity, "joint")]
    return len(indices) > 1 and {*map(type, indices)} == {int} and indices == sorted(indices)


def _mean(monitor: Monitor, ends: Ends) -> Value:
    """Each end is a polynomial in what the counters gained, and has those gains' moments."""
    chances = {end: weight for (end, mark), weight in ends.items() if not mark and weight}
    usual = {end: evaluate(monitor.residuals[end], lambda leaf: 1) for end in chances}
    if not chances or not all(map(is_number, usual.values())):
        return apply("+", [x for x in usual.values() if not is_number(x)] or [UNDEFINED])
    terms = (
        multiply(factor, ends.get((end, tuple(sorted(leaf.copy for leaf in term))), 0))  # type: ignore[union-attr]
        for end in chances
        for term, factor in polynomial(monitor.residuals[end]).items()
    )
    return divide(total(terms), total(chances.values()))
