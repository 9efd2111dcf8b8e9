"""Notation for naive Bayes: a score is written as the product that it is."""

from typing import Any

from bayesspec.document.maths import Maths, Sign, Space, Words, row
from bayesspec.document.symbols import call
from bayesspec.handout.data.notation import DataNotation
from bayesspec.handout.narration.notation import Values
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Expr, Measure, Op, assignment, children, equals, op
from bayesspec.solve.data.classifier import Classifier
from bayesspec.solve.data.scope import columns_in


class ScoreNotation(DataNotation):
    classifier: Classifier

    def _spelled_out(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if type(expr) is Measure and expr.kind == "score" and expr.given:
            columns = self.classifier.rows.table.columns
            is_density = any(columns[name].role == "gaussian" for name in columns_in([expr.given]))
            likelihood = Measure("likelihood" if is_density else "P", (expr.given,), expr.args[0])
            return super()._spelled_out(op("*", Measure("P", expr.args), likelihood), {})
        if type(expr) is Op and expr.op == "ln" and type(inner := expr.args[0]) is Measure:
            maths, level = super()._spelled_out(expr, values)
            is_bare = inner.kind != "score" and inner not in values
            return row(Words("ln"), Space(0.17), self(inner)) if is_bare else maths, level
        return super()._spelled_out(expr, values)

    def class_name(self, group: Any) -> Maths:
        """The classes of a yes/no column are called `spam` and `not spam`."""
        is_event = isinstance(group, bool)
        return self(equals(self.classifier.target, group)) if is_event else self.state(group)

    def class_text(self, group: Any) -> str:
        is_event = isinstance(group, bool)
        return (
            self.text(equals(self.classifier.target, group)) if is_event else self.state_text(group)
        )

    def classes(self, measure: Measure) -> list[Maths]:
        return [self.class_name(evaluate(arg)) for arg in measure.args]

    def _alone(self, event: Expr) -> str | None:
        """Even a class called Yes goes by its name alone, as in P(Sunny | Yes)."""
        variable, state = (children(event) and assignment(event)) or (None, None)
        is_class = variable == self.classifier.target and not self.say.locale.ideographic
        is_word = isinstance(state, str) and state.isalpha() and len(state) > 1
        if is_class and is_word and len(self.scope.owners(str(state))) == 1:
            return str(state)
        return super()._alone(event)

    def _measure(self, measure: Measure) -> Maths:
        if measure.kind == "accuracy":
            return self._function(measure.kind)
        if measure.kind == "confusion":
            actual, predicted = self.classes(measure)
            return call(self._function(measure.kind), row(actual, Sign("→"), predicted))
        if measure.kind in ("precision", "recall", "f1"):
            return call(self._function(measure.kind), *self.classes(measure))
        return super()._measure(measure)
