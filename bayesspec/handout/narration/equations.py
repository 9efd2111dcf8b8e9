"""A step as a chain of equalities: formula, substitution, result."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial

from bayesspec.document import numerals
from bayesspec.document.maths import Bold, Maths
from bayesspec.document.nodes import Equation
from bayesspec.document.numerals import Numeral, numeral
from bayesspec.handout.narration.notation import Notation
from bayesspec.handout.narration.small_steps import without_idle_factors, written_out
from bayesspec.numbers.arithmetic import refined
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import Value, is_number, is_open
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Op, substituted, walk
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import Step

_NUMBERS = (int, Fraction, Decimal)
_MOST_PARTS, _MOST_DIGITS, _LONGEST_RATIO, _LONGEST_TERM = 6, 30, 13, 6
# Parts of a formula, each with its value, and how that is shown to so many digits.
Figures = dict[Expr, tuple[Value, Callable[[int], Numeral]]]


def value_of(step: Step, notation: Notation, digits: int = 0) -> Numeral:
    """A step's value as later steps put it in."""
    value = step.value
    if is_number(value):
        return numeral(value, step.decimal, step.written, digits)
    text = notation.state_text(value)  # type: ignore[arg-type]
    return Numeral(notation.state(text), text)


def chain(forms: Iterable[Numeral]) -> list[tuple[str, Maths]]:
    return [(form.relation, form.maths) for form in forms]


def equation(
    step: Step, notation: Notation, final: bool = False, digits: int = 0, brief: bool = False
) -> Equation:
    """The `final` step ends in bold. What is rounded keeps so many `digits`, or more."""
    value, forms, shown = step.value, [], None
    if is_number(value):
        forms = [value_of(step, notation, digits)]
        forms = numerals.result(value, step.decimal, digits) if final else forms
        places = max(numerals.WORKING_DIGITS, sum(map(str.isdigit, forms[-1].text)))
        shown = None if is_open(value) else forms[-1].rounded or significant(value, places)
    links = _working(step, notation, digits, shown, brief)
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


def keyable(
    formula: Expr, figures: Figures, result: Decimal | None, digits: int
) -> dict[Expr, Numeral]:
    """The figures to so many digits, or to as few more as make a calculator show the `result`."""
    for enough in range(max(digits, numerals.WORKING_DIGITS), _MOST_DIGITS):
        forms = {part: show(enough) for part, (_, show) in figures.items()}
        if result is None or all(form.exact for form in forms.values()):
            return forms
        typed = {part: Const(form.rounded or figures[part][0]) for part, form in forms.items()}  # type: ignore[arg-type]
        keyed = refined(partial(evaluate, substituted(formula, typed)))
        if is_number(keyed) and significant(keyed, len(result.as_tuple().digits)) == result:
            return forms
    return {part: show(digits) for part, (_, show) in figures.items()}


def _working(
    step: Step, notation: Notation, digits: int, result: Decimal | None, brief: bool
) -> list[tuple[str, Maths]]:
    """The formula; its numbers put in; and 0.0297 + 0.0485, on the way from products to a sum."""
    if step.formula is None:
        return []
    formula, inputs = written_out(step)
    formula = without_idle_factors(formula)

    def line(figures: Figures) -> tuple[str, Maths]:
        forms = keyable(formula, figures, result, digits)
        maths = notation(formula, {part: form.maths for part, form in forms.items()})
        return "=" if all(form.exact for form in forms.values()) else "≈", maths

    nodes = set(walk(formula))
    long: Figures = {
        node: (node.value, partial(numeral, node.value, True, ""))
        for node in nodes
        if type(node) is Const and not node.written and isinstance(node.value, _NUMBERS)
        if not numeral(node.value, True).exact
    }
    known: Figures = {
        s.subject: (s.value, partial(value_of, s, notation)) for s in inputs if s.subject in nodes
    }
    figures = {**long, **known}
    lines = []
    # A table has named each probability.
    is_lettered = step.lettered and not isinstance(step.detail, DistributionTable)
    if is_lettered and any(earlier.subject in walk(step.formula) for earlier in step.inputs):
        lines = [("≈" if long else "=", notation(without_idle_factors(step.formula)))]
    lines.append(line(figures))
    if type(formula) is not Op or formula.op not in ("+", "-", "/"):
        return lines
    terms = list(formula.args if formula.op == "/" else _terms(formula))
    compound = [term for term in terms if type(term) is Op and term not in known]
    if not compound or len(terms) > _MOST_PARTS:
        return lines
    figures = {term: figures[term] for term in terms if term in figures}
    for term in compound:
        value = evaluate(term, lambda leaf: known[leaf][0])
        if not isinstance(value, _NUMBERS) or (type(value) is Decimal and step.value == 0):
            return lines
        figures[term] = value, partial(numeral, value, step.decimal, "")
    texts = [show(digits).text for _, show in figures.values()]
    # Unlike fractions add no insight, and nor do very long whole numbers.
    is_long = formula.op == "/" and not step.decimal and len("".join(texts)) > _LONGEST_RATIO
    # Nor do long terms of a sum, unless they are what a calculator gave.
    are_exact = all(show(digits).exact for _, show in figures.values())
    is_long |= formula.op != "/" and are_exact and max(map(len, texts)) > _LONGEST_TERM
    is_count = formula.op == "/" and all(map(str.isdigit, texts))
    is_idle = (brief and are_exact and not is_count) or len(terms) - texts.count("0") < 2
    return lines if is_long or is_idle or "/" in "".join(texts) else [*lines, line(figures)]


def _terms(expr: Expr) -> list[Expr]:
    """The terms of a run of additions and subtractions. A bracket is one term."""
    if type(expr) is Op and expr.op in ("+", "-"):
        return [*_terms(expr.args[0]), *expr.args[1:]]
    return [expr]
