"""Which of a process's things go by a letter, and the words that introduce them."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

from bayesspec.document.maths import Letter, Maths, Sign
from bayesspec.document.nodes import TeX, Text
from bayesspec.document.phrases import Filling, Phrases, as_text
from bayesspec.document.symbols import label, name
from bayesspec.handout.narration.letters import QUANTITIES, Letters, Meaning
from bayesspec.handout.narration.naming import Name, Naming
from bayesspec.handout.narration.words.clauses import Wording
from bayesspec.language import Language
from bayesspec.query.tree import (
    STEPS,
    Aggregate,
    Const,
    Expr,
    Op,
    Symbol,
    Timed,
    Var,
    assignment,
    children,
    conjuncts,
    leaves,
    rewrite,
    walk,
)
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.process.engine.monitor import moment_of, untimed
from bayesspec.solve.process.model import ProcessModel
from bayesspec.spec.parameter_space import words
from bayesspec.spec.schema import Spec

ANY_INDEX = Symbol("n")
_WORDED = ("steps", "time", "visits", "ever")
MOST_SPELLED = 8


def model_of(problem: BuiltProblem) -> ProcessModel:
    assert isinstance(problem.model, ProcessModel)
    return problem.model


def _stretch_in(expr: Expr) -> Timed | None:
    return next((node for node in walk(expr) if type(node) is Timed and node.kind == "each"), None)


class StepPhrases(Phrases):
    """Its `{unit}` is what the statement calls a step, such as a game, if it has one such word."""

    def __init__(self, language: Language, spec: Spec) -> None:
        super().__init__(language)
        texts = "\n".join([spec.statement, *(question.text for question in spec.question)])
        # Several lengths of time in a statement are what its moves take, and not counts of steps.
        if len(re.findall(self.plain("process.duration-pattern"), spec.statement)) > 1:
            texts = ""
        for key, text in (
            ("process.unit-pattern", spec.statement),
            ("process.units-pattern", texts),
        ):
            said = re.findall(self.plain(key), text.lower())
            if units := {word for match in said for word in match if word}:
                break
        unit = units.pop() if len(units) == 1 else self.plain("process.unit")
        plural = "process.units-after-s" if unit.endswith("s") else "process.units"
        at = self.plain("process.on" if unit == "day" else "process.at")
        self.units = {"unit": unit, "units": self.plain(plural, unit=unit), "at": at}

    units: Mapping[str, str] = {}

    def __call__(self, key: str, /, **fillings: Filling) -> Text:
        return super().__call__(key, **{**self.units, **fillings})


class ProcessNaming(Naming):
    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        super().__init__(problem, letters)
        self.model, self.say = model_of(problem), StepPhrases(letters.say.language, problem.spec)
        # A definition that only the moves use is part of the modelling, and is never told.
        asked = {
            word
            for question in problem.spec.question
            for word in words(question.ask, problem.spec.define)
        }
        inner = {node for formula in self.model.dynamics.formulas for node in walk(formula)}
        for word, typed in list(self.definitions.items()):
            if typed.expr in inner and word not in asked and word not in self.described:
                del self.definitions[word]
                self.words.pop(typed.expr, None)

    def is_current(self, expr: Expr) -> bool:
        """Whether it names a value or a table of the process, with no index."""
        variables = (leaf for leaf in leaves(expr) if type(leaf) is Var)
        return not self.model.is_outside(list(variables))

    def words_key(self, expr: Expr) -> str:
        if type(expr) is Timed and expr.kind in _WORDED:
            return f"process.{expr.kind}"
        return super().words_key(expr)

    def is_event(self, expr: Expr) -> bool:
        if type(expr) is Timed:
            return expr.kind == "ever" or (expr.kind not in _WORDED and self.is_event(expr.arg))
        return super().is_event(expr)

    def _prepare(self, expr: Expr, uses: Any) -> None:
        """What is watched for over time is told in words, so its parts need no letters."""
        if type(expr) is Timed and expr.kind == "at":
            self.indexed(expr.arg)
        else:
            super()._prepare(expr, uses)

    def _given(self, thing: Hashable, about: Expr, word: str = "") -> Name:
        if type(about) is Timed and about.kind != "ever":
            self.letters.give(thing, self.say.plain(f"process.{about.kind}-letters"))
        return super()._given(thing, about, word)

    def of_word(self, word: str) -> Name | None:
        described = self.described.get(word)
        if described and described.typed.expr == STEPS and not described.symbol and word == "steps":
            self.letters.give(("word", word), self.say.plain("process.steps-letters"))
        return super().of_word(word)

    def _of_state(self, var: Var, state: str, copy: int | None) -> Name | None:
        return None if self.is_current(var) else super()._of_state(var, state, copy)

    def indexed(self, current: Expr) -> Name | None:
        """The letter that takes an index: a variable has one, as has whatever the spec names."""
        if type(current) is Var and not self.of(current):
            return Name(self.letters.give(current, QUANTITIES), current)
        return self.of(current) if type(current) is Var or current in self.words else None


class ProcessWording(Wording):
    naming: ProcessNaming
    say: StepPhrases

    def noun(self, slot: Expr, is_brief: bool = False) -> Text:
        """What a value stands for, at any time."""
        if slot == STEPS:
            return self.say("process.steps-so-far")
        if (
            type(slot) is not Var
            and not self.naming.is_current(slot)
            and slot not in self.naming.words
        ):
            if Timed not in map(type, walk(slot)):
                return self(slot)
            key = "process.sum-so-far" if slot[0] == "sum" else "process.count-so-far"
            return self.say(key, each=self.watched(untimed(children(slot)[0])))
        if text := self._authors(slot):
            return self.say("process.whether", words=text) if self.naming.is_event(slot) else text
        word = self.naming.words.get(slot) or (slot.name if type(slot) is Var else "")
        if word and is_brief:
            return as_text(name(word))
        return (
            self.say(
                "process.named",
                name=label(word)
                if self.say.locale.ideographic and len(word.encode()) > 2
                else name(word),
            )
            if word
            else as_text(self.show(by_name(slot, self)))
        )

    def _thing(self, slot: Expr) -> Text:
        """“The weather”, if its name is a word with states; “the state”, for a lone letter."""
        if type(slot) is not Var:
            return ()
        if len(slot.name.encode()) < 3:
            is_whole = list(self.naming.model.binder.values) == [slot.name]
            return self.say("process.the-state") if is_whole else ()
        has_states = self.naming.scope.variables[slot.name].states
        return self.say("process.thing", name=label(slot.name)) if has_states else ()

    def at_index(self, about: Expr, letter: Maths) -> Meaning:
        """“Xₙ be the weather after n steps”. An author may place the index, as `$n$`."""
        say, model, is_event = self.say, self.naming.model, self.naming.is_event(about)
        text = self._authors(about)
        if not is_event and not text:
            text = self._thing(about) or self.noun(about)
        text = text or say("process.holds", event=self.show(by_name(about, self)))
        if TeX("n") not in text and TeX("i") not in text:
            is_counted = model.dynamics.first == 0 and not model.around.emitted
            is_counted = is_counted and say.units["unit"] not in say.plain("process.dates").split()
            key = "process.after-steps" if is_counted else "process.at-step"
            text = say(key, words=text, index=Letter("n"))
        text = tuple(TeX("n") if part == TeX("i") else part for part in text)
        return Meaning(letter, "event" if is_event else "quantity", say.unquoted(text))

    def meaning(self, name: Name, letter: Maths) -> Meaning | None:
        about = name.about
        is_final = self.naming.is_current(about) and self.naming.model.binder.stops
        if (
            is_final
            and not self.naming.is_event(about)
            and (self._authors(about) or type(about) is Var)
        ):
            is_bare = not self._authors(about) and label(getattr(about, "name", "")) == name.symbol
            return (
                None
                if is_bare
                else Meaning(letter, "quantity", self.say("process.at-end", words=self.noun(about)))
            )
        return super().meaning(name, letter)

    def watched(self, event: Expr) -> Text:
        """An event about the state at some time, as a clause."""
        if text := self._authors(event):
            return self.say("process.watched", words=text)
        if (
            type(event) is Op
            and event.op in ("and", "or")
            and self.naming.words.keys() & event.args
        ):
            return self.say.series(map(self.watched, event.args), event.op)
        dated = rewrite(
            event, lambda node: Timed("at", node, ANY_INDEX) if self._has_index(node) else None
        )
        shown = self.show(dated)
        return (
            self.say("process.occurs", event=shown)
            if type(dated) is Timed and self.naming.is_event(dated)
            else as_text(shown)
        )

    def _has_index(self, node: Expr) -> bool:
        is_named = type(node) is Var or node in self.naming.words
        return node == STEPS or (is_named and self.naming.is_current(node))

    def _last(self, first: Any, call: Aggregate) -> Any:
        last = first.value + call.copies - 1
        return last if type(last) is int else self.show(Const(last))

    def _call(self, call: Expr) -> Text:
        say = self.say
        if type(call) is Timed:
            if call.kind == "steps":
                return say("process.steps")
            key = f"process.{call.kind}" + ("-again" if call.when != Const(0) else "")
            return say(key, event=self.watched(call.arg), after=self.show(call.when))
        if type(call) is Aggregate and (stretch := _stretch_in(call)):
            first: Any = stretch.when
            each, ends = (
                untimed(call.arg),
                {"first": first.value, "last": self._last(first, call)},
            )
            if say.has(key := f"process.{call.op}-over"):
                return say(key, each=self.watched(each), **ends)
        return super()._call(call)

    def _blanks(self, call: Expr) -> dict[str, Filling]:
        if type(call) is not Aggregate or not (stretch := _stretch_in(call)):
            return super()._blanks(call)
        first: Any = stretch.when
        trials = self.say("process.stretch", first=first.value, last=self._last(first, call))
        each = self.watched(untimed(call.arg))
        values = self.say("process.values-over", each=each, stretch=trials)
        return {
            "n": call.copies,
            "trials": trials,
            "outcome": each,
            "words": each,
            "name": each,
            "values": values,
        }

    def _clause(self, event: Expr) -> Text:
        """Many indices of one thing are a list of its values."""
        parts = conjuncts(event)
        pairs = [assignment(untimed(part)) for part in parts]
        indices: list[Any] = [moment_of(part) for part in parts]
        is_row = len(parts) > 2 and all(pairs) and len({pair[0] for pair in pairs if pair}) == 1
        if (
            not is_row
            or {*map(type, indices)} != {int}
            or indices != list(range(indices[0], indices[-1] + 1))
        ):
            return super()._clause(event)
        var = pairs[0][0] if pairs[0] else event
        values: list[Filling] = [self.show(Const(pair[1])) for pair in pairs if pair]
        values = values if len(values) <= 2 * MOST_SPELLED else [*values[:MOST_SPELLED], Sign("…")]
        ends = [self.show(Timed("at", var, Const(index))) for index in (indices[0], indices[-1])]
        return self.say(
            "process.in-turn", first=ends[0], last=ends[1], values=self.say.series(values, "comma")
        )


def by_name(expr: Expr, words: Wording) -> Expr:
    """The formula with each variable as its name, since a letter alone means its final value."""

    def named(node: Expr) -> Expr | None:
        if node == STEPS:
            return Symbol(words.say.plain("process.steps-name"))
        is_stepwise = type(node) is Var and node.name in model_of(words.problem).around.stepwise
        return (
            Symbol(label(node.field or node.name), (Const(node.copy),) * bool(node.copy))
            if is_stepwise
            and type(node) is Var
            and (node.copy or not words.naming.scope.variables[node.name].copies)
            else None
        )

    return rewrite(expr, named)
