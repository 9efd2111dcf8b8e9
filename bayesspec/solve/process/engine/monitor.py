"""A query as an automaton that watches a path, and keeps only what the answer still needs.

Its states are residuals: the query with all that has been seen so far put in. A counter whose
moments suffice is not put in; its gains are handed to the pass, and so it adds no states.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.values import INFINITE, UNDEFINED, Real, Scalar
from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.functions import COMPARISONS, FUNCTIONS, MIRRORED
from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Op,
    Timed,
    Var,
    all_of,
    leaves,
    negation,
    op,
    rewrite,
    substituted,
    walk,
)
from bayesspec.solve.process.engine.residuals import is_polynomial, simplified
from bayesspec.solve.process.engine.space import Reader, StateSpace, Whole, whole

# What the counters gain at one time, each by its number.
Gains = tuple[tuple[int, Any], ...]
Sight = tuple[int, Gains]
# The value of a query on a path that does not meet its condition. No label can be this.
LEFT_OUT = Const(())
COUNTERS = ("steps", "time", "visits")
_WORK_OF_A_PART, _WORK_OF_A_PLAN = 40, 250


class Watch(NamedTuple):
    """One thing to look out for. A `stretch` reads the formulas of a schedule, one at each time."""

    kind: Literal["stretch", "final", "limit", "steps", "time", "visits"]
    formula: Expr = TRUE
    schedule: tuple[tuple[int, Expr], ...] = ()
    joined_by: str = "+"
    after: int = 0
    # Whether its gains go to the pass.
    tallied: bool = False
    # A final value where the process never stops.
    otherwise: Scalar = UNDEFINED


def gained(watch: int) -> Var:
    """What a tallied counter has gained so far."""
    return Var("gained", watch)


def untimed(expr: Expr) -> Expr:
    return rewrite(expr, lambda node: node.arg if type(node) is Timed else None)


def moment_of(expr: Expr) -> Scalar | None:
    """The one index that a formula is about, "final" for the stop, and None if it has neither."""
    moments = set(map(_moment, leaves(expr)))
    return moments.pop() if len(moments) == 1 else None


def _moment(leaf: Expr) -> Scalar | None:
    if type(leaf) is Timed and leaf.kind == "at" and type(leaf.when) is Const:
        return leaf.when.value
    return "final" if type(leaf) is Var else None


def is_counter(expr: Expr) -> bool:
    return type(expr) is Timed and expr.kind in COUNTERS


def has_counter(expr: Expr) -> bool:
    return any(map(is_counter, leaves(expr)))


def _by_cases(expr: Op) -> Expr | None:
    """`min`, `max` and `abs` as choices, and choices lifted out of a comparison."""
    name, args = expr
    if name in ("min", "max"):
        relation = "<=" if name == "min" else ">="
        return reduce(lambda a, b: op("if", op(relation, a, b), a, b), args)
    if name == "abs":
        return op("if", op(">=", args[0], Const(0)), args[0], op("neg", args[0]))
    for part in walk(expr) if name in COMPARISONS else ():
        is_choice = type(part) is Op and part.op in ("if", "min", "max", "abs")
        if is_choice and type(part) is Op and has_counter(part):
            choice = _by_cases(part) or part
            if type(choice) is Op and choice.op == "if":
                test, *branches = choice.args
                return op("if", test, *(substituted(expr, {part: b}) for b in branches))
    return None


def _counting_the_fewer(expr: Op) -> Op:
    """“At least 990 of 1,000” is settled as soon as 11 have failed."""
    total, bound = expr.args[0], expr.args[-1]
    if expr.op not in MIRRORED or type(total) is not Op or total.op != "count":
        return expr
    if (
        type(bound) is not Const
        or type(bound.value) is not int
        or 2 * bound.value <= len(total.args)
    ):
        return expr
    failures = Op("count", tuple(map(negation, total.args)))
    return op(MIRRORED[expr.op], failures, Const(len(total.args) - bound.value))


class Monitor:
    def __init__(
        self,
        space: StateSpace,
        reader: Callable[[tuple[Expr, ...]], Reader],
        is_event: Callable[[Expr], bool],
        budget: Budget,
    ) -> None:
        self.space, self.reader, self.is_event, self.budget = space, reader, is_event, budget
        self.watches: list[Watch] = []
        self.residuals: list[Expr] = []
        # For each residual, the watches that it still waits for. With none, it has ended.
        self.waiting: list[tuple[int, ...]] = []
        # The last time at which it matters what time it is.
        self.horizon = 0
        self._schedules: list[dict[int, Expr]] = []
        self._counters: set[Expr] = set()
        self._numbers: dict[Expr, int] = {}
        self._plans: dict[tuple[int, int], Callable[[int], Whole[Sight]]] = {}
        self._successors: dict[object, Sight] = {}

    def begin(self, quantity: Expr, given: Expr | None, tallied: bool = False) -> int:
        """The first residual. If it is `tallied`, only the quantity's mean can be had."""
        left = self._watching(simplified(quantity, {}, ()), tallied)
        return self._under(left, given)

    def begin_path(self, parts: Sequence[Expr], given: Expr | None) -> int:
        """The first residual of a query whose gains are the values of these parts."""
        return self._under(self._stretch("joint", parts, tallied=True), given)

    def _under(self, left: Expr, given: Expr | None) -> int:
        if given is not None:
            left = op("if", self._watching(simplified(given, {}, ()), False), left, LEFT_OUT)
        return self.residual(left, {})

    def residual(self, expr: Expr, known: dict[Expr, Expr]) -> int:
        left = simplified(expr, known, self._counters)
        nodes = list(walk(left))
        self.budget.spend((len(nodes) + 4) * _WORK_OF_A_PART)
        if (number := self._numbers.setdefault(left, len(self.residuals))) == len(self.residuals):
            self.residuals.append(left)
            awaited = (node.copy for node in nodes if type(node) is Var and node.name == "watch")
            self.waiting.append(tuple(dict.fromkeys(awaited)))
        return number

    def _leaf(self, watch: Watch, is_count: bool = False) -> Expr:
        if watch not in self.watches:
            self.watches.append(watch)
            self._schedules.append(dict(watch.schedule))
            self.horizon = max(self.horizon, watch.after, *self._schedules[-1])
        leaf = Var("watch", number := self.watches.index(watch))
        if is_count:
            self._counters.add(leaf)
        return op("+", gained(number), leaf) if watch.tallied else leaf

    def _watching(self, expr: Expr, tallied: bool) -> Expr:
        """The formula with a watch for each largest part that is about one time."""
        if type(expr) is Const:
            return expr
        if (moment := moment_of(expr)) == "final":
            otherwise = False if self.is_event(expr) else UNDEFINED
            return self._leaf(Watch("final", expr, otherwise=otherwise))
        if moment is INFINITE:
            return self._leaf(Watch("limit", untimed(expr)))
        if moment is not None:
            return self._stretch("", [expr], tallied=False)
        if type(expr) is Timed:
            if expr.kind == "ever":
                return op("<", self._watching(expr._replace(kind="time"), False), Const(INFINITE))
            after: Any = expr.when.value  # type: ignore[union-attr]
            watch = Watch(expr.kind, expr.arg, after=after, tallied=tallied)  # type: ignore[arg-type]
            return self._leaf(watch, is_count=True)
        assert type(expr) is Op
        return self._operation(expr, tallied)

    def _operation(self, expr: Op, tallied: bool) -> Expr:
        name, args = expr = _counting_the_fewer(expr)
        if has_counter(expr) and (cases := _by_cases(expr)):
            return self._watching(cases, tallied)
        dated = [arg for arg in args if type(moment_of(arg)) is int]
        if (joined_by := FUNCTIONS[name].joined_by) and len(dated) > 1:
            tallied = tallied and joined_by == "+"
            others = [op(name, arg) for arg in args if type(moment_of(arg)) is not int]
            stretch = self._stretch(name, dated, tallied and not may_be_undefined(dated))
            return op(joined_by, stretch, *(self._watching(each, tallied) for each in others))
        if name == "if":
            test, *branches = args
            return op(
                name, self._watching(test, False), *(self._watching(b, tallied) for b in branches)
            )
        tallied = tallied and is_polynomial(expr)
        watched = op(name, *(self._watching(arg, tallied) for arg in args))
        if name in (*COMPARISONS, "in") and Var in map(type, leaves(expr)):
            return all_of([self._leaf(Watch("final", otherwise=False)), watched])
        return watched

    def _stretch(self, name: str, parts: Sequence[Expr], tallied: bool) -> Expr:
        by_time: dict[int, list[Expr]] = {}
        for part in parts:
            index: Any = moment_of(part)
            by_time.setdefault(index - self.space.dynamics.first, []).append(untimed(part))
        schedule = [(t, op(name, *each) if name else each[0]) for t, each in by_time.items()]
        joined_by = FUNCTIONS[name].joined_by if name else ""
        watch = Watch("stretch", TRUE, tuple(sorted(schedule)), joined_by, tallied=tallied)
        return self._leaf(watch, is_count=name == "count")

    def looker(self, residual: int, time: int) -> Callable[[int], Whole[Sight]]:
        """For each state, what the residual may become on seeing it, and with what chances."""
        key = residual, min(time, self.horizon + 1)
        if key not in self._plans:
            self.budget.spend(_WORK_OF_A_PLAN)
            self._plans[key] = self._plan(*key)
        return self._plans[key]

    def _due(self, residual: int, time: int) -> dict[int, Expr]:
        """The formula that each awaited watch reads at this time."""
        return {
            number: self._schedules[number].get(time, watch.formula)
            for number in self.waiting[residual]
            if (watch := self.watches[number]).kind != "limit"
            and (watch.kind != "stretch" or time in self._schedules[number])
        }

    def readings(self, expr: Expr, residual: int, time: int, state: int) -> dict[int, Any]:
        """For each residual that this one may become in a state, a value that `expr` then has."""
        due, stopped = self._due(residual, time), self.space.stopped[state]
        return {
            self._successor(residual, dict(zip(due, seen, strict=True)), time, stopped)[0]: value
            for value, *seen in self.reader((expr, *due.values()))(self.space.states[state])
        }

    def _plan(self, residual: int, time: int) -> Callable[[int], Whole[Sight]]:
        due = self._due(residual, time)
        read, space = self.reader(tuple(due.values())), self.space
        sights: dict[object, Whole[Sight]] = {}

        def look(state: int) -> Whole[Sight]:
            readings, stopped = read(space.states[state]), space.stopped[state]
            key = (stopped, *(readings.items() if len(readings) > 1 else readings))
            if key not in sights:
                sights[key] = whole(
                    (
                        self._successor(
                            residual, dict(zip(due, values, strict=True)), time, stopped
                        ),
                        p,
                    )
                    for values, p in readings.items()
                )
            return sights[key]

        return look

    def _successor(self, residual: int, seen: dict[int, Any], time: int, stopped: bool) -> Sight:
        changes = {n: _change(self.watches[n], value, time, stopped) for n, value in seen.items()}
        key = residual, *changes.items()
        if key not in self._successors:
            known: dict[Expr, Expr] = {}
            gains = []
            for number, (gain, end) in changes.items():
                watch, leaf = self.watches[number], Var("watch", number)
                known[leaf] = end or leaf
                if gain is not None and watch.tallied:
                    gains.append((number, gain))
                elif gain is not None:
                    known[leaf] = Op(watch.joined_by, (Const(gain), known[leaf]))
                if watch.kind == "stretch" and end and not watch.tallied:
                    known[leaf] = Const(gain)
            self._successors[key] = self.residual(self.residuals[residual], known), tuple(gains)
        return self._successors[key]

    def endings(self, residual: int, state: int, growing: set[int]) -> dict[int, Real]:
        """How the residual ends if the path stays for ever in a closed class, seen in one state.

        The watches in `growing` gain somewhere in that class.
        """
        waiting = {number: self.watches[number] for number in self.waiting[residual]}
        known: dict[Expr, Expr] = {}
        for number, watch in waiting.items():
            endless = watch.kind != "visits" or number in growing
            value = watch.otherwise if watch.kind == "final" else INFINITE if endless else 0
            known[Var("watch", number)] = Const(value)
        limits = {
            number: watch.formula for number, watch in waiting.items() if watch.kind == "limit"
        }
        ends: dict[int, Real] = {}
        for values, chance in self.reader(tuple(limits.values()))(self.space.states[state]).items():
            known |= {Var("watch", n): Const(x) for n, x in zip(limits, values, strict=True)}
            end = self.residual(self.residuals[residual], known)
            ends[end] = ends.get(end, 0) + chance
        return ends

    def growing(self, residual: int, states: Sequence[int]) -> set[int]:
        """The awaited counts of visits that some of these states add to."""
        return {
            number
            for number in self.waiting[residual]
            if (watch := self.watches[number]).kind == "visits"
            and any((True,) in self.reader((watch.formula,))(self.space.states[s]) for s in states)
        }


def _change(watch: Watch, value: Any, time: int, stopped: bool) -> tuple[Any, Const | None]:
    """What a watch gains on seeing this, if anything; and the rest of its value if it now ends."""
    if watch.kind == "stretch":
        return value, Const(0) if time == watch.schedule[-1][0] else None
    if watch.kind == "final":
        return None, Const(value) if stopped else None
    if value is UNDEFINED:
        return None, Const(UNDEFINED)
    if watch.kind == "visits":
        return 1 if value else None, Const(0) if stopped else None
    if watch.kind == "steps":
        return (None, Const(0)) if stopped else (1, None)
    if time >= watch.after and (value or stopped):
        return None, Const(0 if value else INFINITE)
    return 1, None
