"""Notation for a process: X₃, the stationary share π, and states."""

from functools import cache, partial

from bayesspec.document import maths as m
from bayesspec.document.maths import Letter, Maths, Sign, row
from bayesspec.document.nodes import Text
from bayesspec.document.symbols import call, name, separated, subscripted
from bayesspec.handout.narration.letters import Letters
from bayesspec.handout.narration.naming import Name
from bayesspec.handout.narration.notation import Notation, Values
from bayesspec.handout.process.wording import ANY_INDEX, MOST_SPELLED, ProcessNaming, ProcessWording
from bayesspec.query.tree import (
    STEPS,
    Expr,
    Measure,
    Op,
    Symbol,
    Timed,
    Var,
    assignment,
    leaves,
    walk,
)
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.steps.details import Situation


class ProcessNotation(Notation):
    naming: ProcessNaming
    words: ProcessWording

    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        super().__init__(problem, letters)
        self.naming = ProcessNaming(problem, letters)
        self.words = ProcessWording(problem, self.naming, self, self.definition)
        self._indexed = cache(self._indexed_letter)

    def _indexed_letter(self, found: Name) -> Maths:
        general = subscripted(name(found.symbol), Letter("n"))
        return name(found.symbol, cache(partial(self.words.at_index, found.about, general)))

    def _leveled(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if expr in values or expr in self._symbols:
            return super()._leveled(expr, values)
        binder = self.naming.model.binder
        if type(expr) is Var and self.naming.is_current(expr):
            is_final = binder.stops and expr.name in binder.values
            expr = expr if is_final else Timed("at", expr, ANY_INDEX)
        if self.naming.has(expr):
            return super()._leveled(expr, values)
        dated = {
            leaf.when if type(leaf) is Timed and leaf.kind == "at" else None
            for leaf in leaves(expr)
        }
        if len(dated) == 1 and (when := dated.pop()):
            current = untimed(expr)
            if found := self.naming.indexed(current):
                letter = subscripted(self._indexed(found), self(when))
                return letter, super()._leveled(Symbol("x"), {})[1]
            if type(expr) is Timed:
                return self._leveled(_dated(current, when), values)
        if type(expr) is Timed and expr.kind in ("stationary", "each"):
            return self._leveled(_dated(expr.arg, ANY_INDEX), values)
        if type(expr) is Op and expr.op == "joint" and len(expr.args) > MOST_SPELLED:
            expr = Op("joint", (*expr.args[:2], Symbol("…"), expr.args[-1]))
        return super()._leveled(expr, values)

    def _alone(self, event: Expr) -> str | None:
        return None if self.naming.is_current(event) else super()._alone(event)

    def _is_lettered(self, event: Expr) -> bool:
        if moment_of(event) not in (None, "final") and self.naming.indexed(untimed(event)):
            return True
        return super()._is_lettered(event)

    def _measure(self, measure: Measure) -> Maths:
        """A stationary probability is π with its state."""
        kind, (asked, *_), given = measure if measure.args else ("", (measure,), None)
        if kind != "P" or not any(type(n) is Timed and n.kind == "stationary" for n in walk(asked)):
            return super()._measure(measure)
        event = untimed(asked)
        pair = assignment(event)
        if (
            pair
            and pair[0].name in self.naming.model.binder.values
            and len(self.naming.model.binder.values) == 1
            and not given
        ):
            return m.Scripted(Letter("π"), self.state(pair[1]))
        inside = self.events(_dated(event, ANY_INDEX))
        return call(Letter("π"), row(inside, Sign("|"), self.events(given)) if given else inside)

    def that(self, event: Expr) -> Text:
        """“of A”, or “that X = 3”."""
        is_noun = self._is_lettered(event)
        return self.naming.say(
            "process.of-event" if is_noun else "process.that-event", event=self(event)
        )

    def situation(self, state: Situation, is_bare: bool = False) -> Maths:
        """Its values, in brackets if they are several, unless it is to be a subscript."""
        shown = separated(map(self.state, state.values))
        shown = shown if is_bare or len(state.values) == 1 else m.Fenced(shown)
        return row(shown, *[Sign("′")] * state.primes)

    def situation_text(self, state: Situation) -> str:
        text = ", ".join(map(self.state_text, state.values))
        return (text if len(state.values) == 1 else f"({text})") + "′" * state.primes


def _dated(current: Expr, when: Expr) -> Expr:
    """The formula with the index on its parts, where it has no letter of its own."""
    if type(current) is Op:
        return Op(
            current.op,
            tuple(Timed("at", arg, when) if leaves(arg) else arg for arg in current.args),
        )
    if current == STEPS:
        return when
    return Timed("at", current, when) if type(current) is Var else current
