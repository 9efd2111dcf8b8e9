"""A `[process]`: named values, and the moves that change them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, nearest
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import compare, multiply, subtract, total
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import Label, NoValue, is_number, label
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import STEPS, TRUE, Const, Expr, Op, Var, walk
from bayesspec.solve.chance.tables.rows import REST
from bayesspec.solve.kinds import Setup
from bayesspec.solve.process.binder import ProcessBinder
from bayesspec.solve.process.engine.space import Dynamics, State, Transition, by_slots
from bayesspec.solve.process.surroundings import Surroundings, described, largest_parts
from bayesspec.solve.process.values import bind_value, sort_of_start, typed_values
from bayesspec.spec.fields import RawLabel, as_list
from bayesspec.spec.numbers import read_number
from bayesspec.spec.placeholders import fill
from bayesspec.spec.schema import Move, Spec

_KEY = ("process",)


class BoundMove(NamedTuple):
    """A move's formulas. One with no `chance` takes the rest."""

    label: str
    guard: Expr
    chance: Expr | None
    changes: dict[str, Expr]

    def shift(self, name: str) -> tuple[str, Const] | None:
        """The sign and the amount, if it only adds a fixed amount to a value or takes one away."""
        change = self.changes.get(name)
        if type(change) is Op and change.op in ("+", "-") and len(change.args) == 2:
            value, amount = change.args
            return (change.op, amount) if value == Var(name) and type(amount) is Const else None
        return None


def _row_keys(spec: Spec, name: str) -> list[Label]:
    """The states of a value for which the tables that are given it have rows."""
    found: list[Label] = []
    for child, table in spec.table.items():
        if name in (given := as_list(table.given)):
            level = [table.p or table.counts or table.outcomes]
            for _ in range(given.index(name)):
                level = [row for rows in level if isinstance(rows, dict) for row in rows.values()]
            found += [label(key) for rows in level if isinstance(rows, dict) for key in rows]
            if not found:
                message = Message("process.table-needs-rows", name=name)
                raise error("missing-row", message, ("table", child))
    return list(dict.fromkeys(found))


class MoveProcess(Dynamics):
    def __init__(self, setup: Setup) -> None:
        assert setup.spec.process
        self._setup, self._section = setup, setup.spec.process
        process = self._section
        self.first, self.width = process.first, len(process.start)
        starts = self._starts()
        roots = {name: _row_keys(setup.spec, name) for name in process.start}
        self.around = Surroundings(
            setup, _KEY, roots, as_list(process.given), as_list(process.fresh)
        )
        self._type_values(starts)
        self.binder = ProcessBinder(
            setup, self.around, self.values, self.first, bool(process.until)
        )
        self.slots = [*map(Var, self.values), *self.around.settled, STEPS]
        faults = Faults()
        self.moves = [
            self._move(move, (*_KEY, "move", n), faults) for n, move in enumerate(process.move)
        ]
        self.start = {
            name: self._value(name, raw, key, faults, is_start=True)
            for name, (raw, key) in starts.items()
        }
        if process.until:
            self.until = self._formula(process.until, "event", (*_KEY, "until"), faults)
        faults.raise_any()
        self._compile()

    def _starts(self) -> dict[str, tuple[RawLabel, KeyPath]]:
        """Each value's start and its place. A question's `with` may change some of them."""
        process, key = self._section, (*self._setup.key, "with", "start")
        supposed = self._setup.settings.get("start", {})
        if not isinstance(supposed, dict) or not all(
            isinstance(x, str | int | Decimal) for x in supposed.values()
        ):
            raise error("schema", Message("process.start-form"), key)
        tables: dict[KeyPath, Any] = {
            (*_KEY, "move", n, "set"): move.changes for n, move in enumerate(process.move)
        }
        for place, table in {key: supposed, **tables}.items():
            for name in (name for name in table if name not in process.start):
                message = Message(
                    "process.no-value", name=name, remedy=nearest(name, process.start)
                )
                raise error("unknown-name", message, (*place, name))
        declared = {name: (raw, (*_KEY, "start", name)) for name, raw in process.start.items()}
        return declared | {name: (raw, (*key, name)) for name, raw in supposed.items()}

    def _type_values(self, starts: dict[str, tuple[RawLabel, KeyPath]]) -> None:
        process, binder, sorts = self._section, self.around.network.binder, {}
        sources = {
            name: [raw, *(move.changes[name] for move in process.move if name in move.changes)]
            for name, raw in process.start.items()
        }
        for name, text in self._setup.spec.define.items():
            sources.setdefault(name, [text])
        try:
            for name, raw in process.start.items():
                key: KeyPath = (*_KEY, "start", name)
                sorts[name] = sort_of_start(raw, binder)
            key = _KEY
            self.values = typed_values(sorts, sources, binder)
        except SpecError as failure:
            raise failure.at(key) from None

    def _formula(
        self, text: str, sort: Any, key: KeyPath, faults: Faults, fresh: bool = False
    ) -> Expr:
        try:
            return self.binder.read(text, sort, key, self.slots, fresh)
        except SpecError as failure:
            faults.add(failure)
            return TRUE

    def _value(
        self, name: str, raw: RawLabel, key: KeyPath, faults: Faults, is_start: bool
    ) -> Expr:
        try:
            typed = bind_value(raw, self.values[name], self.binder, key)
            may_name = self.around.settled if is_start else self.slots
            return self.binder.formula(typed, may_name, fresh=not is_start)
        except SpecError as failure:
            faults.add(failure, key)
            return TRUE

    def _move(self, move: Move, key: KeyPath, faults: Faults) -> BoundMove:
        guard = (
            self._formula(move.when, "event", (*key, "when"), faults, True) if move.when else TRUE
        )
        chance: Expr | None = None
        if not isinstance(move.p, str):
            chance = read_number(move.p, {}, (*key, "p"))
        elif move.p.strip().lower() not in REST:
            chance = self._formula(move.p, "number", (*key, "p"), faults, True)
        changes = {
            name: self._value(name, raw, (*key, "set", name), faults, is_start=False)
            for name, raw in move.changes.items()
        }
        return BoundMove(move.label, guard, chance, changes)

    def _compile(self) -> None:
        deciding = [f for move in self.moves for f in (move.guard, move.chance) if f is not None]
        self.formulas = [*deciding, *(f for move in self.moves for f in move.changes.values())]
        self.drawn = largest_parts(self.formulas, self.around.fresh.__contains__)
        self._draw = self.around.drawer(self.drawn, self.slots)
        slots, places = [*self.slots, *self.drawn], list(self.values)
        self._tests = [
            (compiled(move.guard, slots), move.chance and compiled(move.chance, slots))
            for move in self.moves
        ]
        self._changes = [
            [
                (places.index(name), compiled(formula, slots))
                for name, formula in move.changes.items()
            ]
            for move in self.moves
        ]
        self.chances = by_slots(self._chances, deciding, slots)

    def _fault(self, state: State) -> str:
        read = {slot: x for slot, x in zip(self.slots, state, strict=False) if slot != STEPS or x}
        return described(read)

    def _chances(self, state: State) -> list[tuple[int, Const]]:
        """The moves that can be made, each with its probability."""
        chances, rests = {}, []
        for number, (applies, chance) in enumerate(self._tests):
            if applies(state) is True and chance:
                chances[number] = self._probability(number, chance(state), state)
            elif applies(state) is True:
                rests.append(number)
        left = subtract(1, total(chance.number for chance in chances.values()))
        if len(rests) > 1:
            message = Message("process.two-rests", state=self._fault(state))
            raise error("schema", message, (*_KEY, "move", rests[1], "p"))
        if left and (not rests or compare(left, 0) < 0):
            raise self._not_a_partition(chances, bool(rests), state)
        chances |= dict.fromkeys(rests, Const(left))
        return [(number, chances[number]) for number in sorted(chances) if chances[number].value]

    def _probability(self, number: int, value: Any, state: State) -> Const:
        key, formula = (*_KEY, "move", number, "p"), self.moves[number].chance
        if isinstance(value, Decimal):
            raise error("unsupported", Message("spec.irrational"), key)
        if not is_number(value) or compare(value, 0) < 0 or compare(value, 1) > 0:
            where = self._fault(state)
            message = Message("process.bad-chance", state=where, chance=value_text(value))
            raise error("bad-probability", message, key, is_undefined=not is_number(value))
        return formula if type(formula) is Const else Const(value)

    def _not_a_partition(
        self, chances: dict[int, Const], has_rest: bool, state: State
    ) -> SpecError:
        where = self._fault(state)
        if not chances:
            return error("not-a-partition", Message("process.no-move", state=where), _KEY)
        terms = [chance.written or label_text(chance.value) for chance in chances.values()]
        reached = label_text(total(chance.number for chance in chances.values()))
        sums = " = ".join(dict.fromkeys([" + ".join(terms), reached]))
        remedy = Message("tables.lower-them") if has_rest else Message("process.mend-sum")
        message = Message("process.not-a-partition", state=where, sums=sums, remedy=remedy)
        key = (*_KEY, "move", max(chances), "p")
        return error(
            "not-a-partition", message, key, flaw="process.flaw-sum", state=where, sums=sums
        )

    def starts(self, settled: tuple[Any, ...]) -> list[Transition]:
        values = [compiled(start, self.around.settled)(settled) for start in self.start.values()]
        return [Transition(Const(1), self._checked(values, (*_KEY, "start"), ()))]

    def _checked(self, values: list[Any], key: KeyPath, state: State) -> tuple[Any, ...]:
        for name, value in zip(self.values, values, strict=True):
            if isinstance(value, Decimal):
                raise error("unsupported", Message("spec.irrational"), (*key, name))
            if isinstance(value, NoValue):
                message = Message(
                    "process.undefined-value", name=name, state=self._fault(state) or "start"
                )
                raise error("schema", message, (*key, name))
        return tuple(values)

    def transitions(self, state: State) -> Iterator[Transition]:
        for drawn, share in self._draw(state).items():
            row = state + drawn
            for number, chance in self.chances(row):
                values = list(state[: self.width])
                for place, formula in self._changes[number]:
                    values[place] = value = formula(row)
                    if type(value) is not int:
                        self._checked(values, (*_KEY, "move", number, "set"), state)
                if drawn:
                    chance = Const(share if chance.value == 1 else multiply(share, chance.number))
                yield Transition(chance, tuple(values), number)

    def numbers(self) -> Iterator[Const]:
        for move in self.moves:
            yield from (node for node in walk(move.chance or TRUE) if type(node) is Const)
        for name in self.around.fresh:
            for row in self.around.network.variables[name].rows.values():
                yield from row.written.values()

    def label(self, move: int | None) -> str:
        return "" if move is None else fill(self.moves[move].label, self._setup.params)
