"""The steps of a chain or a process in words."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from typing import Any, ClassVar

from bayesspec.document.nodes import Block, Equation, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.chance import givens as variables
from bayesspec.handout.chance.narrator import ChanceNarrator
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.narrator import Given
from bayesspec.handout.process import equations, givens, hidden, long_run, paths, tables
from bayesspec.handout.process.states import StateNarrator
from bayesspec.handout.process.wording import ANY_INDEX
from bayesspec.handout.statement import Statement
from bayesspec.numbers.values import NoValue, is_number, label
from bayesspec.query.tree import Expr, Measure, Symbol, Timed
from bayesspec.solve.process.binder import is_stationary
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.steps import details
from bayesspec.solve.process.steps.base import PRELUDE, SO
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Detail, Step


def _remark(narrator: StateNarrator, remark: details.Remark) -> list[Block]:
    notation = narrator.notation

    def shown(name: str, about: Any) -> Filling:
        if type(about) is tuple:
            return narrator.say.series(map(notation, about), "comma")
        if name == "that":
            return notation.that(about)
        return notation(Timed("at", about, ANY_INDEX) if name == "quantity" else about)

    return [narrator.sentence(remark.key, **{name: shown(name, x) for name, x in remark.about})]


def _restart(narrator: StateNarrator, restart: details.Restart) -> list[Block]:
    state = narrator.notation.situation(restart.state)
    after = "process.after-one" if restart.index == 1 else "process.after-steps"
    key = "process.at-step" if narrator.model.dynamics.first else after
    words = narrator.say(key, words=narrator.say("process.the-state"), index=restart.index)
    return [
        *narrator.legend(restart.legend),
        narrator.sentence("process.restart", state=state, words=words),
    ]


def _of_tables(narrator: "ProcessNarrator", detail: Detail) -> list[Block]:
    return narrator.tables.detail(detail)


class ProcessNarrator(StateNarrator):
    details: ClassVar = {
        **dict.fromkeys(ChanceNarrator.details, _of_tables),
        DistributionTable: distributions.blocks,
        details.Remark: _remark,
        details.Restart: _restart,
        details.PathList: paths.listed,
        details.Mixes: paths.mixes,
        details.PathTree: paths.drawn,
        details.StepTable: tables.step_table,
        details.Recurrence: tables.recurrence,
        details.Passing: tables.passing,
        details.Hops: tables.hops,
        details.FirstSteps: equations.first_steps,
        details.Escape: long_run.escape,
        details.Ruin: equations.ruin,
        details.Stages: equations.stages,
        details.Balance: long_run.balance,
        details.Classes: long_run.classes,
        details.PassTable: hidden.passes,
    }

    _led: Expr | None = None

    @cached_property
    def tables(self) -> ChanceNarrator:
        """It tells what is only about the groups, tables and draws, in the same notation."""
        problem = copy(self.problem)
        problem.model, problem.spec = self.model.around.network, self.model.around.spec
        narrator = ChanceNarrator(problem, self.telling)
        narrator.notation = self.notation
        return narrator

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        own = givens.stated(self)
        return [*(given for given in self.tables.stated() if not given.names <= own.names), own]

    def _parts(self, kept: Collection[Given], for_student: bool) -> list[Block]:
        names, values = {name for given in kept for name in given.names}, self.model.binder.values
        found = givens.blocks(self, for_student) if names & values.keys() else []
        others = (names - values.keys()) & self.model.around.network.variables.keys()
        return [*(variables.blocks(self.tables, others, for_student) if others else []), *found]

    def givens(self) -> list[Block]:
        spec, stated = self.problem.spec, self.stated()
        if spec.statement.strip() and spec.givens is not True:
            return self.lacking_givens(stated)
        return self._parts(stated, for_student=False)

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        return self._parts(kept, for_student=True)

    def lacking_givens(self, lacking: Collection[Given]) -> list[Block]:
        """A solution shows each probability of a move where it is used."""
        values = self.model.binder.values
        return self._parts([given for given in lacking if given.names.isdisjoint(values)], False)

    def meaning(self, word: str) -> list[Block]:
        return [] if word in self.model.binder.values else self.tables.meaning(word)

    def groundwork(self) -> list[Block]:
        if isinstance(self.model.dynamics, MarkovChain):
            return self.say.flowed(
                self.telling.sifted(givens.chain_matrices(self, is_needed=False))
            )
        return self.say.flowed(givens.drawn_matrix(self)) if self.model.around.fresh else []

    def suppositions(self) -> list[Filling]:
        """A start that the question's own text gives is not said again."""
        problem = self.problem
        if (start := problem.setup.settings.get("start")) is None:
            return []
        values = [
            label(x)
            for x in (start.values() if isinstance(start, dict) else [start])
            if not isinstance(x, dict)
        ] or ["?"]
        texts = [q.text for q in problem.spec.question if q.suppose.get("start") == start]
        said = (Statement(text, problem.spec, problem.params) for text in texts)
        is_said = all(
            text.names(x) if isinstance(x, str) else text.has([x]) for text in said for x in values
        )
        return [] if is_said and texts else [self.say("process.instead", words=givens.start(self))]

    def lead(self, steps: Sequence[Step]) -> Text:
        """“So” follows a detail, and each step of a run that has one says its own."""
        self._led = steps[0].subject
        return super().lead(steps) if steps[0].rule != SO or self._follows_detail(steps[0]) else ()

    def _follows_detail(self, step: Step) -> bool:
        return bool(step.detail) or any(
            s.rule == PRELUDE and self.is_new((s.detail, SO)) for s in step.inputs
        )

    def task(self, query: Expr, is_claim: bool) -> Text:
        if type(query) is Measure and is_stationary(query) and not query.given:
            key = "process.ask-stationary" if query.kind == "dist" else "process.ask-share"
            return self.say(key, about=self.notation(query.args[0]))
        return super().task(query, is_claim)

    def is_small(self, step: Step) -> bool:
        is_ours = step.rule.key.startswith("process.")
        return not step.detail and super().is_small(step) if is_ours else self.tables.is_small(step)

    def opening(self, step: Step) -> list[Block]:
        is_timeless = type(step.subject) is Measure and is_stationary(step.subject)
        return [] if is_timeless else super().opening(step)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        if step.rule == PRELUDE and not (is_number(step.value) and type(step.subject) is Measure):
            return []
        is_led = step.rule == SO and step.subject != self._led and self._follows_detail(step)
        lead = [self.sentence("process.so")] if is_led else []
        symbols = (
            equations.unknowns(self, step.detail)
            if isinstance(step.detail, details.FirstSteps)
            else {}
        )
        with self.notation.writing(symbols):
            found = super().conclusion(step, final, digits)
        line = found[0] if symbols and type(step.formula) is Symbol else None
        if isinstance(line, Equation) and line.chain[1][0] == "≈":
            found = [Equation(line.left, (line.chain[0], line.chain[-1]))]
        return [*lead, *found]

    def answer(self, step: Step, digits: int = 0) -> Text:
        subject = step.subject
        if type(subject) is Measure and isinstance(step.value, NoValue):
            if is_stationary(subject):
                return self.say("process.stationary-is", value=self.notation.state_text(step.value))
            if subject.kind == "dist":
                return self.say("process.no-distribution", about=self.notation(subject.args[0]))
        return super().answer(step, digits)


narrator = ProcessNarrator
