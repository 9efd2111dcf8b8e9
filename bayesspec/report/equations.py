"""A step as a chain of equalities: formula, substitution, result."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from bayesspec.query.operators import evaluate
from bayesspec.query.tree import Const, Expr, Op, walk
from bayesspec.report import numerals
from bayesspec.report.document import Equation
from bayesspec.report.maths import Bold, Maths, Sign, row
from bayesspec.report.notation import Notation
from bayesspec.report.numerals import Numeral, numeral
from bayesspec.solve.steps import Step
from bayesspec.values import is_number

_NUMBERS = (int, Fraction, Decimal)
_MOST_PARTS = 6


def value_of(step: Step, notation: Notation, digits: int = 0) -> Numeral:
    """A step's value as later steps put it in."""
    value = step.value
    if is_number(value):
        return numeral(value, step.decimal, step.written, digits)
    text = notation.state_text(value)  # type: ignore[arg-type]
    return Numeral(notation.state(text), text)


def stated(step: Step, notation: Notation) -> Maths:
    """`P(positive) = 0.0782`, for use within a sentence."""
    value = value_of(step, notation)
    return row(notation(step.subject), Sign(value.relation), value.maths)


def chain(forms: Iterable[Numeral]) -> list[tuple[str, Maths]]:
    return [(form.relation, form.maths) for form in forms]


def equation(step: Step, notation: Notation, final: bool = False, digits: int = 0) -> Equation:
    """The `final` step ends in bold. What is rounded keeps so many `digits`, or more."""
    links = _working(step, notation, digits)
    value = step.value
    if is_number(value):
        forms = [value_of(step, notation, digits)]
        forms = numerals.result(value, step.decimal, digits) if final else forms
        # Rounded figures cannot lead to an exact fraction. The answer's own line has that.
        links.extend(chain(forms[-1:] if any(sign == "≈" for sign, _ in links) else forms))
    left = notation(step.subject)
    kept: list[tuple[str, Maths]] = []
    for relation, maths in links:
        if maths != (kept[-1][1] if kept else left):
            # Nothing equals a rounded line before it.
            kept.append(("≈" if kept and kept[-1][0] == "≈" else relation, maths))
    if final and kept:
        kept[-1] = (kept[-1][0], Bold(kept[-1][1]))
    return Equation(left, tuple(kept))


def _working(step: Step, notation: Notation, digits: int) -> list[tuple[str, Maths]]:
    if step.formula is None:
        return []
    inputs = {earlier.subject: value_of(earlier, notation, digits) for earlier in step.inputs}
    nodes = list(walk(step.formula))
    constants = [node.value for node in nodes if type(node) is Const and not node.written]
    precise = all(numeral(c, True).exact for c in constants if isinstance(c, _NUMBERS))
    exact = all(inputs[node].exact for node in nodes if node in inputs)
    values = {subject: form.maths for subject, form in inputs.items()}
    return [
        ("=" if precise else "≈", notation(step.formula)),
        ("=" if exact else "≈", notation(step.formula, values)),
        *_partly_worked(step, notation, digits),
    ]


def _partly_worked(step: Step, notation: Notation, digits: int) -> list[tuple[str, Maths]]:
    """0.0297 + 0.0485, on the way from the products to their sum."""
    formula = step.formula
    if type(formula) is not Op or formula.op not in ("+", "-", "/"):
        return []
    known = {earlier.subject: earlier for earlier in step.inputs}
    terms = list(formula.args if formula.op == "/" else _terms(formula))
    compound = [arg for arg in terms if type(arg) is Op and arg not in known]
    if not compound or len(terms) > _MOST_PARTS:
        return []
    parts: dict[Expr, Numeral] = {
        s: value_of(earlier, notation, digits) for s, earlier in known.items()
    }
    for arg in compound:
        value = evaluate(arg, lambda leaf: known[leaf].value)
        if not isinstance(value, _NUMBERS):
            return []
        parts[arg] = numeral(value, step.decimal, digits=digits)
    exact = all(parts[arg].exact for arg in terms if arg in parts)
    values = {part: form.maths for part, form in parts.items()}
    return [("=" if exact else "≈", notation(formula, values))]


def _terms(expr: Expr) -> list[Expr]:
    """Of a run of additions and subtractions, such as a − b + c. A bracket is one term."""
    if type(expr) is Op and expr.op in ("+", "-"):
        return [*_terms(expr.args[0]), *expr.args[1:]]
    return [expr]
