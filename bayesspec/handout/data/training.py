"""What naive Bayes learns from the table, as far as the questions use it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.datasets.columns import Column
from bayesspec.datasets.roles import COUNTED_TEXT, TEXTS
from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.document.symbols import label
from bayesspec.handout.data import conventions
from bayesspec.handout.data.formulas import MEAN, VARIANCE
from bayesspec.handout.data.score_notation import ScoreNotation
from bayesspec.handout.data.tables import DataTables
from bayesspec.handout.narration.narrator import cells
from bayesspec.numbers.arithmetic import total
from bayesspec.numbers.values import Label
from bayesspec.query.tree import Const, Measure, Op, Var, children, equals, walk
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.estimates import Estimates
from bayesspec.spec.schema import Question

MOST_CLASSES, MOST_NORMALS = 6, 10
_MOST_ACROSS, _MOST_LINES, _WIDEST_HEADER = 10, 24, 70
# A title, and a count for each class.
Line = tuple[str, list[Any]]


def values_used(
    questions: Sequence[Question], classifier: Classifier
) -> dict[str, dict[Any, None]]:
    """The columns that the questions put to the model, each with the values or words they name."""
    used: dict[str, dict[Any, None]] = {}
    for measure in _measures(questions, classifier):
        nodes = () if classifier.is_counted(measure) else walk(measure)
        for node in nodes:
            if type(node) is Var:
                used.setdefault(node.name, {})
            elif type(node) is Op and type(var := node.args[0] if node.args else None) is Var:
                column = classifier.rows.table.columns[var.name]
                values: list[Any] = [arg.value for arg in children(node) if type(arg) is Const]
                if column.role == "word_counts":
                    used.setdefault(COUNTED_TEXT, {})[column.name] = None
                elif column.sort == "text":
                    values = [word for text in values for word in text.split()]
                used.setdefault(var.name, {}).update(dict.fromkeys(values))
    return used


def _measures(questions: Sequence[Question], classifier: Classifier) -> Iterator[Measure]:
    for question in questions:
        with suppress(SpecError):
            nodes = walk(classifier.binder.query(question.ask).expr) if question.ask else ()
            yield from (node for node in nodes if type(node) is Measure)


class Training:
    def __init__(self, estimates: Estimates, tables: DataTables, is_brief: bool = False) -> None:
        self.estimates, self.tables, self.is_brief = estimates, tables, is_brief
        assert isinstance(tables.notation, ScoreNotation)
        self.notation, self.say = tables.notation, tables.say
        self.classes, self.columns = estimates.classes, estimates.table.columns

    def _rule(self, kind: str) -> Text:
        if self.is_brief:
            return self.say(f"data.{kind}-counts")
        return conventions.estimate(kind, self.estimates.settings.smoothing, self.notation)

    def _table(self, lines: Sequence[Line], wholes: Line) -> list[Block]:
        """The classes go down while the rest fits across. Too much is not shown at all."""
        if len(self.classes) > MOST_CLASSES or len(lines) > _MOST_LINES:
            return []
        titles = [title for title, _ in (*lines, wholes)]
        counts = [list(map(self.tables.number, numbers)) for _, numbers in (*lines, wholes)]
        names = list(map(self.notation.class_text, self.classes))
        if len(lines) <= _MOST_ACROSS and sum(map(len, titles)) <= _WIDEST_HEADER:
            rows = tuple(cells(*line) for line in zip(names, *counts, strict=True))
            return [
                Table(cells(self.estimates.target.name, *titles), rows, "l" + "c" * len(titles))
            ]
        rows = tuple(cells(title, *numbers) for title, numbers in zip(titles, counts, strict=True))
        return [Table(cells("", *names), rows[:-1], "l" + "r" * len(names), rows[-1])]

    def counts(self, used: dict[str, dict[Any, None]]) -> list[Block]:
        """The rule for a category, and each class's cases with the values that are used."""
        estimates, lines = self.estimates, list[Line]()
        for column in conventions.having(estimates, "", "categorical"):
            if column.name in used and column.states:
                counts = [estimates.counts(column.name, group) for group in self.classes]
                named = [state for state in used[column.name] if state in column.states]
                for state in named or list(column.states)[: _MOST_LINES + 1]:
                    title = self.notation.text(equals(Var(column.name), state))
                    lines.append((title, [each.get(state, 0) for each in counts]))
        sizes = [estimates.prior_share(group).part for group in self.classes]
        wholes = (self.say.plain("data.all-rows"), sizes)
        table = [] if self.tables.is_crossed() else self._table(lines, wholes)
        is_told = lines and (table or not self.is_brief)
        return [Paragraph(self._rule("categorical")), *table] if is_told else []

    def words(self, used: dict[str, dict[Any, None]]) -> Iterator[Block]:
        for column in self.columns.values():
            if column.role in TEXTS and column.name in used:
                yield from self._words(column, used[column.name])

    def _words(self, column: Column, used: Iterable[str]) -> list[Block]:
        say, vocabulary = self.say, self.estimates.vocabulary(column.name)
        texts = [self.estimates.words(column.name, group) for group in self.classes]
        is_multinomial = column.role == "multinomial"
        wholes = [total(w.counts.values()) if is_multinomial else w.texts for w in texts]
        size = say("data.vocabulary", n=len(vocabulary))
        is_every = not is_multinomial and len(vocabulary) <= _MOST_LINES
        shown = vocabulary if is_every else [word for word in used if word in vocabulary]
        lines = [(word, [words.counts[word] for words in texts]) for word in shown]
        title = say.plain("data.all-words" if is_multinomial else "data.all-texts")
        table = self._table(lines, (title, wholes)) or self._table([], (title, wholes))
        return [Paragraph(say.sentences([size, self._rule(column.role)])), *table]

    def normals(self, columns: Sequence[str], classes: Sequence[Label]) -> Table:
        """Means and variances. A dash stands for one that the rows do not give."""
        rows = []
        heads = (
            self.say("data.mean-head", symbol=MEAN),
            self.say("data.variance-head", symbol=VARIANCE),
        )
        for column in columns:
            pairs = [self.estimates.mean_and_variance(column, group) for group in classes]
            for n, head in enumerate(heads):
                numbers = (self.notation.decimal(pair[n]) for pair in pairs)
                rows.append(cells("" if n else label(column), head, *numbers))
        header = cells(self.say("data.feature"), "", *map(self.notation.class_text, classes))
        return Table(header, tuple(rows), "ll" + "r" * len(classes))
