"""Notation for data: texts in quotation marks, and long ones cut short."""

from bayesspec.query.tree import Const, Expr, Op, Symbol, Var, assignment
from bayesspec.report import numerals
from bayesspec.report.maths import Letter, Maths, Scripted, Sign, Words, row
from bayesspec.report.narration.narrator import in_cell
from bayesspec.report.notation import Notation, Values
from bayesspec.report.phrases import Filling
from bayesspec.solve.data.factors import REST
from bayesspec.values import Value, is_number

_LONGEST_TEXT = 100


def excerpt(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = " ".join(text[: 4 * longest].split())
    return text if len(text) <= longest else text[:longest].rsplit(" ", 1)[0] + " …"


class DataNotation(Notation):
    def _spelled_out(self, expr: Expr, values: Values) -> tuple[Maths, int]:
        if type(expr) is Symbol and expr.letter == REST:
            pair = assignment(expr.below[0]) if expr.below else None
            letter = Scripted(Letter(REST), self.state(pair[1])) if pair else Letter(REST)
            return letter, super()._spelled_out(Symbol(REST), values)[1]
        if type(expr) is Op and expr.op in ("has", "=") and self._is_text(expr.args[0]):
            column, text = expr.args
            if type(text) is Const:
                quoted = Words(f"“{excerpt(str(text.value))}”")
                sides = (quoted, Sign("∈"), self(column))
                sides = sides if expr.op == "has" else (self(column), Sign("="), quoted)
                return row(*sides), super()._spelled_out(Op("<", (column, column)), values)[1]
        return super()._spelled_out(expr, values)

    def _is_text(self, expr: Expr) -> bool:
        return type(expr) is Var and self.scope.variables[expr.name].sort == "text"

    def cell(self, value: Value, decimal: bool = False) -> Filling:
        """A number in a table: a fraction only while it is short."""
        if not is_number(value):
            return "—"
        shown = numerals.numeral(value, decimal)  # type: ignore[arg-type]
        if "/" in shown.text and len(shown.text) > 11:
            shown = numerals.rounded(value, numerals.WORKING_DIGITS)  # type: ignore[arg-type]
        return in_cell(shown)

    def decimal(self, value: Value, digits: int = numerals.WORKING_DIGITS) -> Filling:
        """A number in a table, always as a decimal."""
        if not is_number(value):
            return "—"
        shown = numerals.numeral(value, decimal=True)  # type: ignore[arg-type]
        is_short = shown.exact and "/" not in shown.text and len(shown.text) <= digits + 4
        return in_cell(shown if is_short else numerals.rounded(value, digits))  # type: ignore[arg-type]
