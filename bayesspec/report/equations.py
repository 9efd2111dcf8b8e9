"""A step as a chain of equalities: formula, substitution, result."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from bayesspec.query.operators import evaluate
from bayesspec.query.tree import Const, Expr, Op, leaves, walk
from bayesspec.report import numerals
from bayesspec.report.document import Equation
from bayesspec.report.maths import Bold, Maths, Sign, row
from bayesspec.report.notation import Notation
from bayesspec.report.numerals import Numeral, numeral
from bayesspec.solve.steps import Step

_NUMBERS = (int, Fraction, Decimal)
_MOST_PARTS = 6


def value_of(step: Step, notation: Notation) -> Numeral:
    """A step's value as later steps put it in."""
    value = step.value
    if isinstance(value, _NUMBERS) and not isinstance(value, bool):
        return numeral(value, step.decimal, step.written)
    text = notation.state_text(value)  # type: ignore[arg-type]
    return Numeral(notation.state(text), text)


def stated(step: Step, notation: Notation) -> Maths:
    """`P(positive) = 0.0782`, for use within a sentence."""
    value = value_of(step, notation)
    return row(notation(step.subject), Sign(value.relation), value.maths)


def chain(forms: Iterable[Numeral]) -> list[tuple[str, Maths]]:
    return [(form.relation, form.maths) for form in forms]


def equation(step: Step, notation: Notation, final: bool = False, digits: int = 0) -> Equation:
    """The `final` step of an answer ends in bold, with its decimal to so many `digits` or more."""
    links: list[tuple[str, Maths]] = []
    exact = True
    if step.formula is not None:
        inputs = {earlier.subject: value_of(earlier, notation) for earlier in step.inputs}
        used = [inputs[node] for node in walk(step.formula) if node in inputs]
        constants = [n.value for n in walk(step.formula) if type(n) is Const and not n.written]
        precise = all(numeral(c, True).exact for c in constants if isinstance(c, _NUMBERS))
        exact = precise and all(form.exact for form in used)
        values = {subject: form.maths for subject, form in inputs.items()}
        links.append(("=" if precise else "≈", notation(step.formula)))
        links.append(("=" if exact else "≈", notation(step.formula, values)))
        links.extend(_partly_worked(step, notation))
    value = step.value
    if isinstance(value, _NUMBERS) and not isinstance(value, bool):
        forms = (
            numerals.result(value, step.decimal, digits) if final else [value_of(step, notation)]
        )
        if not exact and forms[0].exact:
            # An exact result cannot follow rounded working with “=”.
            links = links[:1] if links[0][0] == "=" and leaves(step.formula or step.subject) else []
        links.extend(chain(forms))
    left = notation(step.subject)
    distinct = [link for n, link in enumerate(links) if link[1] != (links[n - 1][1] if n else left)]
    if final and distinct:
        distinct[-1] = (distinct[-1][0], Bold(distinct[-1][1]))
    return Equation(left, tuple(distinct))


def _partly_worked(step: Step, notation: Notation) -> list[tuple[str, Maths]]:
    """0.0297 + 0.0485, on the way from the products to their sum."""
    formula = step.formula
    if type(formula) is not Op or formula.op not in ("+", "-", "/"):
        return []
    known = {earlier.subject: earlier for earlier in step.inputs}
    compound = [arg for arg in formula.args if type(arg) is Op and arg not in known]
    if not compound or len(formula.args) > _MOST_PARTS:
        return []
    parts: dict[Expr, Numeral] = {s: value_of(earlier, notation) for s, earlier in known.items()}
    for arg in compound:
        value = evaluate(arg, lambda leaf: known[leaf].value)
        if not isinstance(value, _NUMBERS):
            return []
        parts[arg] = numeral(value, step.decimal)
    exact = all(parts[arg].exact for arg in formula.args if arg in parts)
    values = {part: form.maths for part, form in parts.items()}
    return [("=" if exact else "≈", notation(formula, values))]
