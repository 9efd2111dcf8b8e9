"""How a classifier is tested, and each measure of the result."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property

from bayesspec.datasets.roles import ROW_NAMES
from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.data.bayes import BayesNarrator
from bayesspec.handout.data.evaluation.predictions import PredictionWriter
from bayesspec.handout.data.tables import DataTables
from bayesspec.handout.narration.narrator import Given
from bayesspec.query.tree import Expr, Measure
from bayesspec.solve.data.evaluation.steps import RULES
from bayesspec.solve.data.evaluation.tester import Tester
from bayesspec.solve.steps.step import Step


class EvaluationNarrator(BayesNarrator):
    @cached_property
    def _tester(self) -> Tester:
        tester = self.problem.model.parts["evaluation"]
        assert isinstance(tester, Tester)
        return tester

    def conventions(self) -> list[Text]:
        tester, say = self._tester, self.say
        if tester.folds:
            how = say("evaluation.by-folds", folds=self.setting("folds"))
        else:
            how = say("evaluation.by-rows", n=tester.examples.table.size)
        has_values = any(
            column.states for column in self.tables.table.columns.values() if column.role != "class"
        )
        values = [say("evaluation.all-values" if tester.folds else "evaluation.new-values")] * (
            has_values or bool(self.estimates.table.words)
        )
        return [*super().conventions(), how, *values, say("evaluation.ties")]

    def setting(self, name: str) -> Text:
        if name != "folds":
            return super().setting(name)
        folds = self._tester.folds
        if isinstance(folds, int):
            return self.say("evaluation.folds", n=folds, second=folds + 1, third=2 * folds + 1)
        return self.say("evaluation.leave-one-out")

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        """Whoever is shown the training rows needs the test rows too."""
        blocks, examples = super().some_givens(kept), self._tester.examples
        if self._tester.folds or not any("data" in given.names for given in kept):
            return blocks
        tests = copy(examples.table)
        tests.columns = {
            name: column._replace(position=examples.position(name), states=())
            for name, column in self.tables.table.columns.items()
            if name != ROW_NAMES
        }
        rows = DataTables(tests, self.notation).given(for_student=True)
        return [*blocks, Paragraph(self.say("evaluation.rows")), *rows]

    def task(self, query: Expr, is_claim: bool) -> Text:
        if type(query) is not Measure or query.kind not in RULES:
            return super().task(query, is_claim)
        return self._about(f"evaluation.ask-{query.kind}", query)

    def _about(self, key: str, measure: Expr, **more: Filling) -> Text:
        assert type(measure) is Measure
        classes = dict(zip(["group", "other"], self.notation.classes(measure), strict=False))
        return self.say(key, **classes, **more)

    def opening(self, step: Step) -> list[Block]:
        """The test comes before what is taught of its measures."""
        is_due = step.rule in RULES.values() and self.is_new(self._tester)
        return [
            *super().opening(step),
            *(PredictionWriter(self, self._tester).blocks() if is_due else ()),
        ]

    def lead(self, steps: Sequence[Step]) -> Text:
        if steps[0].rule in RULES.values() and len(steps) == 1:
            return self._about(f"{steps[0].rule.key}-of", steps[0].subject)
        return super().lead(steps)
