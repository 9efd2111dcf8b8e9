"""What a handout shows of a naive Bayes model itself: its conventions, training and figures."""

from copy import copy
from dataclasses import replace
from typing import Any

from bayesspec.document.nodes import Block, Paragraph, Section, Text
from bayesspec.document.phrases import interleaved
from bayesspec.document.symbols import name
from bayesspec.handout.data import comparison, conventions
from bayesspec.handout.data.formulas import MEAN, NORMAL_DENSITY, SCORE_RULE, VARIANCE
from bayesspec.handout.data.rows import RowNarrator
from bayesspec.handout.data.score_notation import ScoreNotation
from bayesspec.handout.data.tables import MOST_ROWS, DataTables
from bayesspec.handout.data.training import MOST_CLASSES, MOST_NORMALS, Training, values_used
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.values import Label, is_number
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.steps.scoring import Measured, Scores
from bayesspec.solve.problem import BuiltProblem

_MOST_FIGURES = 2


class ModelNarrator(RowNarrator):
    notation: ScoreNotation
    notation_type = ScoreNotation

    def __init__(self, problem: BuiltProblem, telling: Telling) -> None:
        super().__init__(problem, telling)
        assert isinstance(problem.model, Classifier)
        self.classifier = self.notation.classifier = problem.model
        self.estimates = problem.model.estimates
        # The text that `word_counts` describe has no cells to show.
        shown = copy(self.rows.table)
        shown.columns = {name: c for name, c in shown.columns.items() if c.position >= 0}
        self.tables = DataTables(shown, self.notation)
        self.training = Training(self.estimates, self.tables, self.brief)

    def conventions(self) -> list[Text]:
        say, estimates, model = self.say, self.estimates, self.problem.spec.naive_bayes
        assert model
        gaussian = conventions.having(estimates, "gaussian")
        in_use = {
            "variance": gaussian or self.asks_spread(),
            "smoothing": len(gaussian) + 1 < len(estimates.table.columns),
            "prior": True,
            "evidence": self.settings.evidence != "total",
        }
        clauses = [self.setting(setting) for setting, is_used in in_use.items() if is_used]

        return [
            *conventions.features(estimates, self.notation, model.words),
            say("data.conventions", clauses=interleaved(clauses, say("data.semicolon"))),
            *conventions.declared_values(estimates, self.notation),
        ]

    def setting(self, name: str) -> Text:
        if name == "smoothing":
            return conventions.smoothing(self.settings.smoothing, self.notation)
        if name == "prior" and not isinstance(self.settings.prior, str):
            return conventions.given_priors(self.settings, self.notation)
        return super().setting(name)

    def groundwork(self) -> list[Block]:
        """The brief form has only the figures that its formulas do not show."""
        say, training = self.say, self.training
        used = values_used(self.telling.questions, self.classifier)
        blocks: list[Block] = []
        if not self.brief and self.telling.is_first(SCORE_RULE):
            blocks += [Paragraph(say("data.assumption")), SCORE_RULE]
        if self.settings.smoothing or not self.brief:
            blocks += [*training.counts(used), *training.words(used)]
        gaussian = (column.name for column in conventions.having(self.estimates, "gaussian"))
        columns = [name for name in gaussian if name in used][:MOST_NORMALS]
        if columns and len(self.estimates.classes) <= MOST_CLASSES:
            blocks += self.normals(columns, self.estimates.classes) + self._example(columns[0])
        return [Section("part", say("data.model"), tuple(blocks))] if blocks else []

    def normals(self, columns: list[str], classes: list[Label]) -> list[Block]:
        """The means and variances that the reader has not seen."""
        learned = self.estimates.mean_and_variance
        firsts = {
            c: [self.telling.is_first((c, g, *learned(c, g))) for g in classes] for c in columns
        }
        new = [column for column in columns if any(firsts[column])]
        if not new:
            return []
        return [*self.normal_rule(), self.training.normals(new[:MOST_NORMALS], classes)]

    def normal_rule(self) -> list[Block]:
        lead = Paragraph(self.say(f"data.normals-{self.settings.variance}"))
        if self.brief or not self.telling.is_first(NORMAL_DENSITY):
            return [lead]
        return [Paragraph(self.say("data.normal")), NORMAL_DENSITY, lead]

    def _example(self, column: str) -> list[Block]:
        """One mean and variance worked out, if the rows are in sight and no question does it."""
        if self.brief or self.asks_spread() or self.rows.table.size > MOST_ROWS:
            return []
        group = self.estimates.classes[0]
        measures = (self.estimates.statistic(kind, column, group) for kind in ("E", "Var"))
        steps = [self.problem.explain(measure).result for measure in measures]
        if not all(is_number(step.value) for step in steps):
            return []
        mean, variance = map(self.in_numbers, steps)
        lead = self.say(
            "data.for-example", column=name(column), group=self.notation.class_name(group)
        )
        return [Paragraph(lead), replace(mean, left=MEAN), replace(variance, left=VARIANCE)]

    def _has_room_for(self, figure: object) -> bool:
        """A handout draws each thing once, and only its first few observations."""
        is_first = self.telling.is_first
        return is_first(figure) and any(
            is_first((type(figure).__name__, self.problem.setup.folders, n))
            for n in range(_MOST_FIGURES)
        )

    def _bells(self, measured: Measured) -> list[Block]:
        if not self._has_room_for(measured):
            return []
        return comparison.bell_curves(
            measured.column, measured.value, self.estimates, self.notation
        )

    def _figure(self, scores: Scores) -> list[Block]:
        if not self._has_room_for((scores.by_risk, *scores.features)):
            return []
        # The regions of the actions make those of the classes needless.
        self.telling.is_first((False, *scores.features))
        estimates, notation = self.estimates, self.notation
        measured = self.classifier.splitter.sort(scores.features).measured
        are_normal = all(estimates.table.columns[column].role == "gaussian" for column in measured)
        if not are_normal or len(measured) != len(scores.features) or len(measured) > 3:
            return comparison.pushed(scores, notation)
        losses: Any = self.problem.model.parts["decision"] if scores.by_risk else None
        rule = None
        if len(measured) < 3:
            rule = comparison.decision_rule(list(measured), estimates, notation, losses)
        if len(measured) == 1:
            return comparison.bell_curves(*measured.popitem(), estimates, notation, rule)
        return comparison.scattered(measured, estimates, notation, rule)
