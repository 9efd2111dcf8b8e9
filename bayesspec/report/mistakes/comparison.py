"""The mistaken working beside the right one.

Every equation here is true: of what was computed instead, or under what its column supposes.
"""

from typing import TYPE_CHECKING

from bayesspec.check.answers import Answer
from bayesspec.check.diagnosis import Diagnosis
from bayesspec.check.diagnosis.rounding import Replay
from bayesspec.query.tree import Const, Expr, Op, walk
from bayesspec.report import numerals
from bayesspec.report.document import Block, Equation, Paragraph, Section, SideBySide
from bayesspec.report.equations import equation, value_of
from bayesspec.report.maths import Bold, Maths
from bayesspec.report.mistakes import quoting
from bayesspec.report.notation import Notation
from bayesspec.report.numerals import Numeral, numeral
from bayesspec.solve.steps import Step, in_order
from bayesspec.values import Number, is_number, significant

if TYPE_CHECKING:
    from bayesspec.report.mistakes.explainer import Explainer

Columns = tuple[list[Block], list[Block]]


def side_by_side(
    explainer: "Explainer", diagnosis: Diagnosis, answer: Answer | None
) -> list[Block]:
    """Nothing where the sentence has said it all."""
    attempt, say = diagnosis.attempt, explainer.say
    if diagnosis.code in ("truncated", "percent-scale") or not is_number(diagnosis.value):
        return []
    if diagnosis.replay:
        digits = quoting.digits_of(answer) or diagnosis.digits
        columns = _replayed(diagnosis.replay, explainer.notation, digits)
    elif not (columns := _resolved(explainer, diagnosis)):  # type: ignore[assignment]
        return []
    title = say("mistakes.mistaken")
    if not attempt.swaps:
        title = say("mistakes.mistaken-if", supposing=say(f"mistakes.{attempt.reason}-if"))
    titles = (title, say("mistakes.right"))
    sections = (
        Section("step", t, tuple(blocks)) for t, blocks in zip(titles, columns, strict=True)
    )
    return [SideBySide(tuple(sections))]


def _resolved(explainer: "Explainer", diagnosis: Diagnosis) -> Columns | None:
    attempt, notation = diagnosis.attempt, explainer.notation
    right, wrong = explainer.diagnoser.working(), explainer.diagnoser.working(attempt)
    if not right or not wrong or type(attempt.query) is Const:
        return None
    if not is_number(right.value):
        verdict = notation.state_text(right.value)  # type: ignore[arg-type]
        said = explainer.say("general.is", subject=notation(right.subject), value=verdict)
        return [_ending(wrong, notation, bold=False)], [Paragraph(said)]
    if attempt.swaps:
        return [_ending(wrong, notation, bold=False)], [_ending(right, notation, bold=True)]
    columns: Columns = ([], [])
    for column, step in zip(columns, _parting(wrong, right), strict=False):
        column.append(_in_figures(equation(step, notation), step))
    for column, step in zip(columns, (wrong, right), strict=True):
        column.append(_in_figures(_ending(step, notation, bold=step is right), step))
    return columns


def _ending(step: Step, notation: Notation, bold: bool) -> Equation:
    """Bold is kept for the right answer."""
    whole = equation(step, notation, final=True)
    plain = tuple((sign, m.stressed if type(m) is Bold else m) for sign, m in whole.chain)
    return whole if bold else Equation(whole.left, plain)


def _in_figures(whole: Equation, step: Step) -> Equation:
    """Without the formula in letters, which is the same on both sides."""
    return Equation(whole.left, whole.chain[1:]) if step.inputs and len(whole.chain) > 2 else whole


def _parting(wrong: Step, right: Step) -> tuple[Step, ...]:
    """The first step before the last at which the two workings differ."""
    rights = {step.subject: step for step in in_order(right) if step is not right}
    for step in in_order(wrong):
        other = rights.get(step.subject)
        if other and is_number(step.value) and is_number(other.value) and step.value != other.value:
            return step, other
    return ()


def _replayed(replay: Replay, notation: Notation, digits: int) -> Columns:
    """The last step in figures, first with the rounded results and then with the right ones."""
    step, shown = replay.result, max(digits + 2, numerals.WORKING_DIGITS)
    assert step.formula is not None
    right = {earlier.subject: value_of(earlier, notation, shown) for earlier in step.inputs}
    wrong = dict(right)
    slips = {slip.subject: slip for slip in replay.slips}
    for part in walk(step.formula):
        if part in slips:
            wrong[part] = numerals.decimal_numeral(slips[part].used)
            right[part] = right.get(part) or numeral(slips[part].right, True, digits=shown)
        elif part in replay.values and (part in right or type(part) is not Op):
            wrong[part] = numeral(replay.values[part], True, digits=shown)
    value: Number = step.value  # type: ignore[assignment]
    start = notation(step.subject)
    figures, sign, result = _in_numerals(step.formula, right, value, notation, digits)
    exact = all(form.exact for form in right.values())
    mistaken, relation, outcome = _in_numerals(step.formula, wrong, replay.value, notation, digits)
    return (
        [Equation(mistaken, ((relation, outcome),))],
        [Equation(start, (("=" if exact else "≈", figures), (sign, Bold(result))))],
    )


def _in_numerals(
    formula: Expr, forms: dict[Expr, Numeral], value: Number, notation: Notation, digits: int
) -> tuple[Maths, str, Maths]:
    exact = all(form.exact for form in forms.values()) and significant(value, digits) == value
    result = numerals.decimal_numeral(quoting.to_digits(value, digits), exact)
    return (
        notation(formula, {part: form.maths for part, form in forms.items()}),
        result.relation,
        result.maths,
    )
