"""The groups, tables and draws around a process: settled before it, or drawn at every step."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import KeyPath, SpecError, error, listing, nearest
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import proportions
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, Real
from bayesspec.query.evaluation import compiled
from bayesspec.query.lexer import tokens
from bayesspec.query.names import Names
from bayesspec.query.scope import Typed
from bayesspec.query.tree import (
    Expr,
    Measure,
    Timed,
    Var,
    all_of,
    children,
    equals,
    leaves,
    names_in,
    walk,
)
from bayesspec.solve.chance.build import build
from bayesspec.solve.kinds import Setup
from bayesspec.solve.process.engine.space import Reader, State, by_slots
from bayesspec.spec.schema import Group


def largest_parts(exprs: Iterable[Expr], is_wanted: Callable[[str], bool]) -> list[Expr]:
    """The largest parts of some formulas that are about wanted variables and nothing else."""
    found: dict[Expr, None] = {}

    def is_only_wanted(expr: Expr) -> bool:
        """If it is not, its largest parts that are have been noted."""
        if type(expr) is Var:
            return is_wanted(expr.name)
        parts = [part for part in children(expr) if is_only_wanted(part)]
        if len(parts) == len(children(expr)) and type(expr) is not Timed:
            return True
        found.update(dict.fromkeys(filter(names_in, parts)))
        return False

    whole = [expr for expr in exprs if is_only_wanted(expr) and names_in(expr)]
    return list(dict.fromkeys([*whole, *found]))


def _binds(names: Names, word: str, unknown: Collection[str]) -> bool:
    """One that plainly names an `unknown` word is not tried, since wording its error is slow."""
    with suppress(SpecError):
        is_plainly_not = any(token.text in unknown for token in tokens(names.definitions[word]))
        return not is_plainly_not and bool(names.definition(word))
    return False


class Surroundings:
    """The chance package reads and answers them. To it, a value of the process is a group.

    `fresh` variables are drawn for each move, and `emitted` ones at each time, given its state.
    """

    def __init__(
        self,
        setup: Setup,
        key: KeyPath,
        values: Mapping[str, Collection[Label]],
        given: Sequence[str],
        fresh: Sequence[str] = (),
    ) -> None:
        spec, self.key = setup.spec, key
        for name in values.keys() & {
            *spec.group,
            *spec.table,
            *spec.draw,
            *(n for j in spec.joint.values() for n in j.of),
        }:
            raise error("schema", Message("tables.same-name", name=name), key)
        roots = {
            name: Group.model_construct(outcomes=list(map(label_text, states)))
            for name, states in values.items()
            if states
        }
        self.spec = spec.model_copy(update={"group": roots | spec.group})
        self.network = network = build(setup._replace(spec=self.spec))
        # The tables know only the definitions that are not about the process's other values.
        names = network.binder.names
        states = {state for each in network.scope.variables.values() for state in each.states}
        others = values.keys() - roots.keys() - states
        names.definitions = {w: text for w, text in spec.define.items() if _binds(names, w, others)}
        self.spec = self.spec.model_copy(update={"define": names.definitions, "describe": {}})
        self.fresh, self.emitted = set(fresh), set[str]()
        for name in self.fresh - (network.variables.keys() - values.keys()):
            remedy = nearest(name, network.variables.keys() - values.keys())
            message = Message("process.unknown-fresh", name=name, remedy=remedy)
            raise error("unknown-name", message, (*key, "fresh"))
        parents = self._sort_variables(values.keys())
        self.stepwise = {*values, *self.fresh, *self.emitted}
        self.given = [self._given(text) for text in given]
        outside = [p for p in parents if self.stepwise.isdisjoint(names_in(p))]
        self.settled = list(dict.fromkeys([*(typed.expr for typed in self.given), *outside]))
        self._causes = [*self.settled, *(p for p in parents if type(p) is Var and p.name in values)]

    def _sort_variables(self, values: Collection[str]) -> list[Expr]:
        """What depends on a thing drawn at every step is so too. Returns what they depend on."""
        parents: list[Expr] = []
        for name, variable in self.network.variables.items():
            above = {each for parent in variable.parents for each in names_in(parent)}
            if above & self.fresh:
                self.fresh.add(name)
            elif name not in self.fresh and not above.isdisjoint([*values, *self.emitted]):
                if variable.copies > 1:
                    raise error("schema", Message("process.repeats", name=name), variable.key[:-1])
                self.emitted.add(name)
            if name in self.fresh or name in self.emitted:
                parents += [leaf for parent in variable.parents for leaf in leaves(parent)]
        return [p._replace(copy=0) if type(p) is Var and p.name in values else p for p in parents]

    def _given(self, text: str) -> Typed:
        binder = self.network.binder
        try:
            typed = binder.names.declared(text) or binder.bind_text(text)
        except SpecError as failure:
            raise failure.at((*self.key, "given")) from None
        is_variable = (
            typed.random and not typed.copies and Measure not in map(type, walk(typed.expr))
        )
        if not is_variable or names_in(typed.expr) & self.stepwise:
            raise error("schema", Message("process.bad-given", text=text), (*self.key, "given"))
        return typed

    def drawer(self, parts: Sequence[Expr], slots: Sequence[Expr]) -> Reader:
        """For each state, the joint distribution of these parts of formulas."""

        def draw(state: State) -> dict[tuple[Any, ...], Real]:
            known = {s: x for s, x in zip(slots, state, strict=True) if s in self._causes}
            condition = all_of(equals(*each) for each in known.items()) if known else None
            weights: Mapping[Any, Any] = self.network.joint(parts, condition)
            if not weights:
                names = listing(sorted({name for part in parts for name in names_in(part)}))
                message = Message("process.no-row-drawn", names=names, state=described(known))
                raise error("missing-row", message)
            return proportions(weights)

        return by_slots(draw, self._causes, slots) if parts else lambda state: {(): 1}

    def reader(self, exprs: Sequence[Expr], slots: Sequence[Expr]) -> Reader:
        """For each state, the joint distribution of some formulas of it and of what it emits."""
        parts = largest_parts(exprs, self.emitted.__contains__)
        formulas = [compiled(expr, [*slots, *parts]) for expr in exprs]
        if not parts:
            return lambda state: {tuple([formula(state) for formula in formulas]): 1}
        draw = self.drawer(parts, slots)

        def read(state: State) -> dict[tuple[Any, ...], Real]:
            chances: dict[tuple[Any, ...], Real] = {}
            for drawn, chance in draw(state).items():
                values = tuple([formula(state + drawn) for formula in formulas])
                chances[values] = chances.get(values, 0) + chance
            return chances

        return by_slots(read, [*exprs, *self._causes], slots)


def described(values: Mapping[Expr, Any]) -> str:
    """A state, as an error's message names it."""
    names = {slot: "steps" if type(slot) is Timed else " ".join(names_in(slot)) for slot in values}
    return ", ".join(f"{names[slot]} = {label_text(value)}" for slot, value in values.items())
