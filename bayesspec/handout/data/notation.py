"""Notation for data: texts in quotation marks, and long ones cut short."""

from functools import cached_property

from bayesspec.document import numerals
from bayesspec.document.maths import Letter, Maths, Scripted, Sign, Words, row
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import call
from bayesspec.handout.narration.narrator import in_cell
from bayesspec.handout.narration.notation import SPACE, Notation, Values
from bayesspec.numbers.values import Value, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Measure, Op, Symbol, Var, assignment
from bayesspec.solve.data.steps.factors import REST

_LONGEST_TEXT = 100
_LONGEST_FACTOR = 7


def excerpt(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = " ".join(text[: 4 * longest].split())
    return text if len(text) <= longest else text[:longest].rsplit(" ", 1)[0] + " …"


def quoted(text: object) -> Words:
    return Words(f"“{excerpt(str(text))}”")


class DataNotation(Notation):
    def _spelled_out(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if type(expr) is Symbol and expr.letter == REST:
            pair = assignment(expr.below[0]) if expr.below else None
            letter = Scripted(Letter(REST), self.state(pair[1])) if pair else Letter(REST)
            return letter, super()._spelled_out(Symbol(REST), values)[1]
        if (
            type(expr) is Op
            and expr.op == "="
            and expr.args[0] == expr.args[1]
            and type(expr.args[0]) is Var
        ):
            known = Words(SPACE + self.say.plain("data.known"))
            return row(self(expr.args[0]), known), super()._spelled_out(expr, values)[1]
        if type(expr) is Op and expr.op in ("has", "=", "!=", "in"):
            shown = {arg: quoted(arg.value) for arg in expr.args if self._needs_quotes(expr, arg)}  # type: ignore[union-attr]
            maths, level = super()._spelled_out(expr, {**values, **shown})
            if expr.op == "has":
                maths = row(shown[expr.args[1]], Sign("∈"), self(expr.args[0]))
            return maths, level
        return super()._spelled_out(expr, values)

    def _needs_quotes(self, comparison: Op, side: Expr) -> bool:
        """A text does, and so does a label that could be read as a sign, such as `<=30`."""
        if type(side) is not Const or not isinstance(side.value, str):
            return False
        return self._is_text(comparison.args[0]) or not side.value[:1].isalnum()

    def _measure(self, measure: Measure) -> Maths:
        """Where there is one text, a word's probability is just P(“word” | class)."""
        event = measure.args[0] if measure.kind == "P" else None
        if type(event) is Op and event.op == "has" and self._has_one_text:
            given = (Sign("|"), self.events(measure.given)) if measure.given else ()
            return call(Letter("P"), row(quoted(evaluate(event.args[1])), *given))
        return super()._measure(measure)

    @cached_property
    def _has_one_text(self) -> bool:
        return sum(typed.sort == "text" for typed in self.scope.variables.values()) == 1

    def _is_text(self, expr: Expr) -> bool:
        return type(expr) is Var and self.scope.variables[expr.name].sort == "text"

    def cell(self, value: Value) -> Filling:
        """A number in a table: a fraction only while it is short."""
        if not is_number(value):
            return "—"
        shown = numerals.numeral(value)
        if "/" in shown.text and len(shown.text) > _LONGEST_FACTOR:
            shown = numerals.rounded(value, numerals.WORKING_DIGITS)
        return in_cell(shown)

    def decimal(self, value: Value, digits: int = numerals.WORKING_DIGITS) -> Filling:
        """A number in a table, always as a decimal."""
        if not is_number(value):
            return "—"
        shown = numerals.numeral(value, decimal=True)
        is_short = shown.exact and "/" not in shown.text and len(shown.text) <= digits + 4
        return in_cell(shown if is_short else numerals.rounded(value, digits))
