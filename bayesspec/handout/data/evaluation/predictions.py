"""A classifier's predictions: one row in full, the misses, and the confusion matrix."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from bayesspec.document import numerals
from bayesspec.document.maths import Digits, Fenced, Maths, Scripted, Words
from bayesspec.document.nodes import Block, Paragraph, Styled, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import label, ratio
from bayesspec.figures import scatter
from bayesspec.handout.data import comparison
from bayesspec.handout.data.model_narrator import ModelNarrator
from bayesspec.handout.data.notation import excerpt
from bayesspec.handout.data.remarks import dropped_words
from bayesspec.handout.data.training import MOST_NORMALS, Training
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.numbers.arithmetic import by_size, subtract, total
from bayesspec.numbers.values import Label
from bayesspec.query.tree import Const, Op, Var
from bayesspec.solve.data.estimates import Estimates, Share
from bayesspec.solve.data.evaluation.steps import side_by_side
from bayesspec.solve.data.evaluation.tester import MOST_IN_MATRIX, Tester
from bayesspec.solve.data.evaluation.trial import LEAVE_ONE_OUT
from bayesspec.solve.data.steps.factors import MOST_FACTORS, EvidenceFactor
from bayesspec.solve.data.steps.scoring import FactorValues, Scores

_MOST_LISTED, _MOST_MISSES, _MOST_COLUMNS, _MOST_SCORES, _MOST_POINTS = 20, 8, 5, 3, 600


class PredictionWriter:
    def __init__(self, narrator: ModelNarrator, tester: Tester) -> None:
        self.narrator, self.tester, self.estimates = narrator, tester, narrator.estimates
        self.say, self.notation, self.tables = narrator.say, narrator.notation, narrator.tables

    def blocks(self) -> list[Block]:
        """A question with other settings gets its own predictions, but no second row in full."""
        trial, (predicted, is_tied) = self.tester.trial, self.tester.predictions
        if not trial.size:
            return [Paragraph(self.say("evaluation.no-rows"))]
        missed = np.flatnonzero(predicted != trial.actual)
        is_taught = not self.narrator.brief and self.narrator.telling.is_first(
            (Tester, self.narrator.problem.setup.folders)
        )
        blocks: list[Block] = []
        if is_taught:
            # A miss teaches most, unless a tie decided it.
            case = int(np.argmax((predicted != trial.actual) + 2 * ~is_tied))
            scores = side_by_side(self.tester, case)
            blocks += self._in_full(case, scores)
            blocks += self._regions() or comparison.pushed(scores, self.notation)
        if trial.size <= _MOST_LISTED:
            blocks += [
                Paragraph(self.say("evaluation.all-rows")),
                self._listing(list(range(trial.size))),
            ]
        elif len(missed) and not self.narrator.brief:
            key = "evaluation.missed" if len(missed) <= _MOST_MISSES else "evaluation.first-missed"
            shown = missed[:_MOST_MISSES].tolist()
            blocks += [Paragraph(self.say(key, n=len(shown))), self._listing(shown)]
        return [*blocks, *map(Paragraph, self._irregular()), *self._matrix()]

    def _class_of(self, numbers: Any, case: int) -> Any:
        return self.tester.trial.classes[numbers[case]]

    def _in_full(self, case: int, scores: Scores) -> list[Block]:
        tester, say, notation, trial = self.tester, self.say, self.notation, self.tester.trial
        estimates, classes = tester.trained_for(fold := int(trial.fold[case])), scores.classes
        actual, predicted = (
            self._class_of(each, case) for each in (trial.actual, tester.predictions.predicted)
        )
        how = "test" if not tester.folds else "alone" if tester.folds == LEAVE_ONE_OUT else "fold"
        blocks: list[Block] = [
            Paragraph(say(f"evaluation.take-{how}", row=int(trial.rows[case]) + 1, fold=fold + 1))
        ]
        unseen = self._unseen(trial.values(case).items())
        blocks += map(Paragraph, [unseen, dropped_words(scores.features, self.estimates, say)])
        if columns := [c.name for c in trial.features if c.role == "gaussian"][:MOST_NORMALS]:
            if tester.folds:
                blocks += self.narrator.normal_rule()
                blocks.append(Training(estimates, self.tables).normals(columns, classes))
            else:
                blocks += self.narrator.normals(columns, list(classes))
        lines: list[list[Filling]] = [
            [say("data.prior-head"), *(self._prior(estimates, c) for c in classes)]
        ]
        lines += [
            [comparison.title(each.factor, notation), *self._factor(each)]
            for each in scores.factors[:MOST_FACTORS]
        ]
        if others := len(scores.factors[MOST_FACTORS:]):
            lines.append([say("data.rest-head", n=others), *["…"] * len(classes)])
        footer = cells(say("data.score-head"), *map(notation.decimal, scores.scores))
        header = cells("", *map(notation.class_text, classes))
        blocks += [
            Paragraph(say("evaluation.factors")),
            Table(header, tuple(cells(*line) for line in lines), "l" + "c" * len(classes), footer),
        ]
        key = "evaluation.right" if actual == predicted else "evaluation.wrong"
        return [
            *blocks,
            Paragraph(
                say(
                    key,
                    predicted=notation.class_name(predicted),
                    actual=notation.class_name(actual),
                )
            ),
        ]

    def _prior(self, estimates: Estimates, group: Label) -> Filling:
        if self.estimates.settings.prior in ("frequency", "smoothed"):
            return self._fraction(estimates.prior_share(group))
        return self.notation.cell(estimates.priors[group])

    def _fraction(self, share: Share, is_absent: bool = False) -> Maths:
        part, whole = share.smoothed
        top = subtract(whole, part) if is_absent else part
        return ratio(*(numerals.numeral(n, decimal=True).maths for n in (top, whole)))

    def _factor(self, each: FactorValues) -> list[Filling]:
        power = each.factor.power
        shown: list[Any] = [
            self._fraction(share, not power) if share else self.notation.decimal(value)
            for value, share in zip(each.values, each.shares, strict=True)
        ]
        return (
            [Scripted(Fenced(p), above=Digits(str(power))) for p in shown] if power > 1 else shown
        )

    def _listing(self, cases: list[int]) -> Table:
        """Few rows are listed with their scores, and the misses among many with their features."""
        tester, say, notation, trial = self.tester, self.say, self.notation, self.tester.trial
        predicted, is_all = tester.predictions.predicted, len(cases) == trial.size
        names = [column.name for column in trial.features if column.position >= 0]
        is_weighted, has_folds = (
            self.tables.table.counting.weight is not None,
            isinstance(tester.folds, int),
        )
        # The rows of a small training table are in sight already.
        names = (
            []
            if (tester.folds and is_all and not is_weighted) or len(names) > _MOST_COLUMNS
            else names
        )
        classes = self.estimates.classes if is_all and len(trial.classes) <= _MOST_SCORES else []
        rows = []
        for case in cases:
            values, scores = trial.values(case), tester.scores(case) if classes else {}
            shown = (
                excerpt(notation.state_text(values[n]), 40) if n in values else "—" for n in names
            )
            rows.append(
                cells(
                    str(trial.rows[case] + 1),
                    *[str(trial.fold[case] + 1)] * has_folds,
                    *[self.tables.number(trial.weights.item(case))] * is_weighted,
                    *shown,
                    *(notation.decimal(scores[group], numerals.RESULT_DIGITS) for group in classes),
                    *(
                        notation.class_text(self._class_of(each, case))
                        for each in (predicted, trial.actual)
                    ),
                )
            )
        header = cells(
            say("data.row"),
            *[say("evaluation.fold")] * has_folds,
            *[say("data.count-head")] * is_weighted,
            *map(label, names),
            *(say("evaluation.score-of", group=notation.class_text(group)) for group in classes),
            say("evaluation.predicted"),
            say("evaluation.actual"),
        )
        marked = frozenset(
            n for n, case in enumerate(cases) if is_all and predicted[case] != trial.actual[case]
        )
        return Table(header, tuple(rows), "r" + "c" * (len(header) - 1), marked=marked)

    def _unseen(self, values: Iterable[tuple[str, Any]]) -> Text:
        new = [
            Words(
                comparison.title(EvidenceFactor(Op("=", (Var(name), Const(value)))), self.notation)
            )
            for name, value in values
            if value is not None and not self.tester.trial.is_possible(name, value)
        ]
        named = self.say.series([*new[:_MOST_MISSES], *["…"] * (len(new) > _MOST_MISSES)])
        return self.say("evaluation.unseen", n=len(new), values=named) if new else ()

    def _irregular(self) -> Iterator[Text]:
        """What happened to rows with no class, with a new value, or with tied scores."""
        trial, say, notation = self.tester.trial, self.say, self.notation
        if trial.unlabelled:
            yield say("evaluation.unlabelled", count=self.tables.number(trial.unlabelled))
        labelled = (column.name for column in trial.features if column.states)
        yield self._unseen((n, v) for n in labelled for v in trial.examples.categories(n).values)
        if tied := list(dict.fromkeys(trial.rows[self.tester.predictions.is_tied].tolist())):
            order = say.series(map(notation.class_name, trial.classes[:_MOST_MISSES]), "comma")
            key = "evaluation.tied" if len(tied) <= _MOST_MISSES else "evaluation.many-tied"
            yield say(
                key,
                n=len(tied),
                rows=say.series(row + 1 for row in tied[:_MOST_MISSES]),
                order=order,
            )

    def _matrix(self) -> list[Block]:
        say, text, number = self.say, self.notation.class_text, self.tables.number
        matrix, classes = self.tester.confusion, self.estimates.classes
        if len(classes) > MOST_IN_MATRIX:
            misses = sorted(
                (p for p in matrix if p[0] != p[1]), key=lambda p: by_size(matrix[p]), reverse=True
            )
            rows = tuple(
                cells(*map(text, pair), number(matrix[pair])) for pair in misses[:_MOST_MISSES]
            )
            header = cells(
                say("evaluation.actual"), say("evaluation.predicted"), say("data.count-head")
            )
            right = number(total(matrix.get((group, group), 0) for group in classes))
            size = Paragraph(
                say(
                    "evaluation.large",
                    classes=len(classes),
                    right=right,
                    rows=number(total(matrix.values())),
                )
            )
            return (
                [size, Table(header, rows, "llr", caption=say("evaluation.commonest"))]
                if rows
                else [size]
            )
        lines = [
            [matrix.get((actual, predicted), 0) for predicted in classes] for actual in classes
        ]
        lines = [[*line, total(line)] for line in lines]
        rows = tuple(
            (
                *cells(text(group)),
                *(
                    (Styled("strong", (number(n),)),) if i == j else (number(n),)
                    for j, n in enumerate(line)
                ),
            )
            for i, (group, line) in enumerate(zip(classes, lines, strict=True))
        )
        header = cells(say("evaluation.corner"), *map(text, classes), say("data.total"))
        footer = cells(
            say("data.total"), *(number(total(each)) for each in zip(*lines, strict=True))
        )
        return [
            Paragraph(say("evaluation.matrix")),
            Table(header, rows, "l" + "c" * (len(classes) + 1), footer),
        ]

    def _regions(self) -> list[Block]:
        tester, say, notation, trial = self.tester, self.say, self.notation, self.tester.trial
        names = [column.name for column in trial.features]
        if not 0 < len(names) <= 2 or any(column.role != "gaussian" for column in trial.features):
            return []
        if not (rule := comparison.decision_rule(names, self.estimates, notation)):
            return []
        if len(names) == 1:
            return comparison.bell_curves(names[0], None, self.estimates, notation, rule)
        points: dict[Label, list[list[Any]]] = {group: [] for group in self.estimates.classes}
        ringed = []
        cases = np.unique(
            np.linspace(0, trial.size - 1, min(trial.size, _MOST_POINTS)).round().astype(int)
        )
        for case in cases.tolist():
            point = list(map(trial.values(case).get, names))
            points[self._class_of(trial.actual, case)].append(point)
            if tester.predictions.predicted[case] != trial.actual[case]:
                ringed.append(comparison.as_floats(point))
        groups = comparison.point_groups(points, notation)
        chart = scatter.Scatter(
            tuple(map(label, names)),
            groups,
            rule=rule,
            ringed=tuple(ringed),
            ringed_label=say.plain("evaluation.key-missed"),
        )
        return figure(
            scatter.draw(chart),
            say.plain("evaluation.regions-folds" if tester.folds else "evaluation.regions"),
        )
