"""Losses, risks and the decision, on top of the narrator of the model's own kind."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import ClassVar

from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.handout.narration.narrator import Given, Narrator, cells, check_size
from bayesspec.handout.narration.ranking import ranking
from bayesspec.handout.statement import numbers_in
from bayesspec.numbers.values import UNDEFINED, Tie, scalar
from bayesspec.query.tree import Expr, Measure, equals
from bayesspec.solve.decision.losses import Losses
from bayesspec.solve.decision.steps import LEAST_RISK, RISK
from bayesspec.solve.steps.step import Step

_NAMES = frozenset(["decision"])


class DecisionNarrator(Narrator):
    details: ClassVar = {}

    @cached_property
    def _losses(self) -> Losses:
        losses = self.problem.model.parts["decision"]
        assert isinstance(losses, Losses)
        return losses

    def givens(self) -> list[Block]:
        return [*super().givens(), *self._loss_table()]  # type: ignore[safe-super]

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        """A statement need not mention a loss of 0."""
        losses, section = self._losses, self.problem.spec.decision
        assert section
        _, words = numbers_in([section.loss], self.problem.params)
        numbers = frozenset(loss.value for row in losses.table.values() for loss in row.values())
        own = Given(_NAMES, numbers - {0}, words, (losses.quantity,))
        return [*super().stated([*asked, losses.quantity] if asked else ()), own]  # type: ignore[safe-super]

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        others = [given for given in kept if given.names != _NAMES]
        table = self._loss_table() if len(others) < len(kept) else []
        return [*super().some_givens(others), *table]  # type: ignore[safe-super]

    def _loss_table(self) -> list[Block]:
        losses, notation = self._losses, self.notation
        check_size(len(losses.table), len(losses.table) * len(losses.states), ("decision",))
        states = (notation(equals(losses.quantity, state)) for state in losses.states)
        rows = tuple(
            cells(notation.state_text(action), *map(notation, row.values()))
            for action, row in losses.table.items()
        )
        table = Table(
            cells(self.say("decision.action"), *states), rows, "l" + "c" * len(losses.states)
        )
        return [Paragraph(self.say("decision.losses")), table]

    def task(self, query: Expr, is_claim: bool) -> Text:
        if type(query) is not Measure or query.kind not in ("risk", "decide"):
            return super().task(query, is_claim)
        about = self.say.series(map(self.notation, query.args))
        if not query.given:
            return self.say(f"decision.ask-{query.kind}", action=about)
        given = self.notation(query.given)
        return self.say(f"decision.ask-{query.kind}-given", action=about, given=given)

    def is_small(self, step: Step) -> bool:
        """The risks stand side by side, to be compared."""
        return step.rule != RISK and super().is_small(step)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        if step.rule != LEAST_RISK:
            return super().conclusion(step, final, digits)
        risks = [risk for risk in step.inputs if risk.rule == RISK]
        since = self.say("decision.since", order=ranking(risks, "<"))
        # The brief form ends with the answer anyway.
        return [
            Paragraph(since if final and self.brief else self.say.run_on(since, self._chosen(step)))
        ]

    def answer(self, step: Step, digits: int = 0) -> Text:
        is_decision = type(step.subject) is Measure and step.subject.kind == "decide"
        return self._chosen(step) if is_decision else super().answer(step, digits)

    def _chosen(self, step: Step) -> Text:
        if step.value is UNDEFINED:
            return self.say("decision.undefined")
        if isinstance(step.value, Tie):
            actions = self.say.series(map(self.notation.state, step.value.states))
            return self.say("decision.tie", actions=actions)
        return self.say("decision.chosen", action=self.notation.state(scalar(step.value)))
