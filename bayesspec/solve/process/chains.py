"""A `[chain]`: one value, and a row of a table for each of its states."""

from collections.abc import Iterable
from typing import Any

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, nearest
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, label, truth
from bayesspec.query.evaluation import compiled
from bayesspec.query.scope import Typed
from bayesspec.query.tree import STEPS, TRUE, Const, Expr, Var, walk
from bayesspec.solve.chance.build import match_rows
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable, read_table
from bayesspec.solve.kinds import Setup
from bayesspec.solve.process.binder import ProcessBinder
from bayesspec.solve.process.engine.residuals import simplified
from bayesspec.solve.process.engine.space import Dynamics, State, Transition
from bayesspec.solve.process.surroundings import Surroundings, described
from bayesspec.spec.fields import as_list
from bayesspec.spec.schema import ConditionalTable


def _depth(rows: object) -> int:
    return 1 + max(map(_depth, rows.values()), default=0) if isinstance(rows, dict) else 0


def _transitions(row: ProbabilityRow) -> list[Transition]:
    return [
        Transition(row.written.get(state) or Const(row.probability(state)), (state,))
        for state, weight in row.weights.items()
        if weight
    ]


class MarkovChain(Dynamics):
    width = 1

    def __init__(self, setup: Setup) -> None:
        (self.name, chain), *_ = setup.spec.chain.items()
        self.key, self.first, self._setup = ("chain", self.name), chain.first, setup
        given = as_list(chain.given)
        # Variables that only the start or the stop depend on need not nest the rows.
        nesting = given if _depth(chain.p) > 2 else []
        self.table = self._table(chain.p, [*nesting, self.name], (*self.key, "p"))
        is_event = bool in map(type, self.table.states)
        listed = () if is_event else (label(path[-1]) for path in self.table.rows)
        states = dict.fromkeys([*listed, *self.table.states])
        self.around = Surroundings(setup, self.key, {self.name: states}, given)
        self.value = self.around.network.scope.variables[self.name]
        self.slots = [Var(self.name), *self.around.settled, STEPS]
        values = {self.name: self.value}
        self.binder = ProcessBinder(setup, self.around, values, chain.first, bool(chain.until))
        if chain.until:
            self.until = self.binder.read(chain.until, "event", (*self.key, "until"), self.slots)
        self._nested, self.is_nested = len(nesting), bool(nesting)
        self.counts_steps = STEPS in walk(self.until)
        self._match(self.table, [*self.around.given[: self._nested], self.value])
        self._check_rows()
        self._read_start(setup.settings.get("start", chain.start), given)

    def _table(self, rows: object, given: list[str], key: KeyPath) -> Variable:
        """The rows, read as those of any table are, with their faults placed under `key`."""
        faults, table = Faults(), ConditionalTable.model_construct(p=rows, given=given)
        try:
            variable = read_table(self.name, table, key[:-1], self._setup.params, faults)
            faults.raise_any()
        except SpecError as failure:
            moved = (f._replace(key=(*key, *f.key[len(key) :])) for f in failure.faults)
            raise SpecError(*moved) from None
        if not variable.rows:
            raise error("schema", Message("process.needs-rows"), key)
        variable.key = key
        return variable

    @staticmethod
    def _match(table: Variable, parents: list[Typed]) -> None:
        if parents:
            match_rows(table, parents, [()] * len(parents))

    def _check_rows(self) -> None:
        for settled in self.around.network.joint(self.around.settled, None):
            for state in self.value.states:
                if (*settled[: self._nested], state) not in self.table.rows:
                    known = dict(zip(self.slots, (state, *settled), strict=False))
                    constants: dict[Expr, Expr] = {slot: Const(x) for slot, x in known.items()}
                    if simplified(self.until, constants, ()) != TRUE:
                        message = Message("process.no-row", state=described(known))
                        raise error("missing-row", message, self.table.key)

    def _read_start(self, raw: Any, given: list[str]) -> None:
        setup = self._setup
        key = (*setup.key, "with", "start") if "start" in setup.settings else (*self.key, "start")
        self.start: Variable | Expr | None = None
        self._start_key = key
        if isinstance(raw, dict):
            self.start = self._table(raw, given if _depth(raw) > 1 else [], key)
            self._match(self.start, self.around.given[: len(self.start.given)])
            for state in self.start.states:
                self._state(state)
        elif isinstance(raw, list):
            raise error("schema", Message("process.chain-start"), key)
        elif raw is not None:
            named = truth(raw) if self.value.sort == "event" else label(raw)
            if named in self.value.states or not isinstance(raw, str):
                self.start = Const(self._state(label(raw) if named is None else named))
                return
            try:
                typed = self.binder.bind_text(raw)
            except SpecError:
                self._state(raw)
                raise
            try:
                self.start = self.binder.formula(typed, self.around.settled)
            except SpecError as failure:
                raise failure.at(key) from None

    def _state(self, state: Label) -> Label:
        if state not in self.value.states:
            text, known = label_text(state), map(label_text, self.value.states)
            message = Message(
                "tables.no-state", name=self.name, text=text, remedy=nearest(text, known)
            )
            raise error("unknown-name", message, self._start_key)
        return state

    def starts(self, settled: tuple[Any, ...]) -> list[Transition]:
        if self.start is None:
            raise error("schema", Message("process.needs-start"), self.key)
        if not isinstance(self.start, Variable):
            state = self._state(compiled(self.start, self.around.settled)(settled))
            return [Transition(Const(1), (state,))]
        if (path := settled[: len(self.start.given)]) not in self.start.rows:
            known = dict(zip(self.around.settled, path, strict=False))
            message = Message("process.no-row", state=described(known))
            raise error("missing-row", message, self._start_key)
        return _transitions(self.start.rows[path])

    def declared(self, settled: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        return [(state,) for state in self.value.states]

    def transitions(self, state: State) -> Iterable[Transition]:
        return _transitions(self.table.rows[(*state[1 : 1 + self._nested], state[0])])

    def numbers(self) -> Iterable[Const]:
        return (number for row in self.table.rows.values() for number in row.written.values())
