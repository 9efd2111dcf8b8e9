"""The mistaken working beside the right one.

Every equation here is true: of what was computed instead, or under what its column supposes.
"""

from decimal import Decimal
from functools import partial

from bayesspec.check.answers import Answer
from bayesspec.document import numerals
from bayesspec.document.maths import Bold, Ratio
from bayesspec.document.nodes import Block, Equation, Paragraph, Section, SideBySide
from bayesspec.document.numerals import Numeral, numeral
from bayesspec.handout.narration.equations import Figures, chain, equation, keyable, value_of
from bayesspec.handout.narration.notation import Notation
from bayesspec.handout.wrong_answers import quoting
from bayesspec.mistakes import Diagnosis
from bayesspec.mistakes.diagnoser import Diagnoser
from bayesspec.mistakes.rounding import Replay, terms_of
from bayesspec.numbers.rounding import to_digits
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.tree import Const, Op
from bayesspec.solve.steps.step import Step, in_order

Columns = tuple[list[Block], list[Block]]


def side_by_side(
    diagnoser: Diagnoser,
    notation: Notation,
    diagnosis: Diagnosis,
    answer: Answer | None,
    is_solved: bool,
) -> list[Block]:
    """The two workings, less what the sentence has said or, if it `is_solved`, the solution."""
    attempt, say = diagnosis.attempt, notation.say
    if (diagnosis.is_slip and not diagnosis.replay) or not is_number(diagnosis.value):
        return []
    if diagnosis.replay:
        digits = quoting.digits_of(answer) or diagnosis.digits
        columns = _replayed(diagnosis.replay, notation, digits)
    elif not (columns := _resolved(diagnoser, notation, diagnosis)):  # type: ignore[assignment]
        return []
    title = say("mistakes.mistaken")
    if not attempt.swaps:
        title = say("mistakes.mistaken-if", supposing=say(f"mistakes.{attempt.reason}-if"))
    if is_solved and not diagnosis.replay and len(columns[0]) == 1:
        results = len(numerals.result(diagnosis.value))
        is_worked = any(type(b) is Equation and len(b.chain) > results for b in columns[0])
        is_named = attempt.swaps and not say.has(f"mistakes.{attempt.reason}-alone")
        return [Section("step", title, tuple(columns[0]))] if is_worked and not is_named else []
    titles = (title, say("mistakes.right"))
    sections = (
        Section("step", t, tuple(blocks)) for t, blocks in zip(titles, columns, strict=True)
    )
    return [SideBySide(tuple(sections))]


def _resolved(diagnoser: Diagnoser, notation: Notation, diagnosis: Diagnosis) -> Columns | None:
    attempt = diagnosis.attempt
    right, wrong = diagnoser.working(), diagnoser.working(attempt)
    if not right or not wrong or not is_number(wrong.value) or type(attempt.query) is Const:
        return None
    if not is_number(right.value):
        verdict = notation.state_text(right.value)  # type: ignore[arg-type]
        said = notation.say("general.is", subject=notation(right.subject), value=verdict)
        return [_briefly(wrong, notation)], [Paragraph(said)]
    if attempt.swaps:
        return [_briefly(wrong, notation)], [_in_bold(_briefly(right, notation))]
    pairs = [*_parting(wrong, right), (wrong, right)]
    mistaken, sound = ([_briefly(pair[n], notation, False) for pair in pairs] for n in (0, 1))
    return [*mistaken], [*sound[:-1], _in_bold(sound[-1])]


def _briefly(step: Step, notation: Notation, in_letters: bool = True) -> Equation:
    """Formula, substitution and result. Letters that both columns would share are left out."""
    whole = equation(step, notation, final=True)
    forms = numerals.result(step.number, step.decimal)
    results = [form.maths for form in forms]
    working = [link for link in whole.chain[:-1] if link[1] not in results]
    has_letters = bool(step.inputs) and step.formula != step.subject
    working = working[has_letters and not in_letters : 1 + has_letters]
    # Nothing equals a rounded line before it.
    is_rounded = any(sign == "≈" for sign, _ in working)
    ending = [("≈", results[-1])] if is_rounded else chain(forms)
    return Equation(whole.left, (*working, *ending))


def _in_bold(right: Equation) -> Equation:
    ending = [(sign, Bold(maths)) for sign, maths in right.chain[-1:]]
    return Equation(right.left, (*right.chain[:-1], *ending))


def _parting(wrong: Step, right: Step) -> list[tuple[Step, Step]]:
    """The first step before the last at which the two workings differ, if there is one."""
    rights = {step.subject: step for step in in_order(right) if step is not right}
    for step in in_order(wrong):
        other = rights.get(step.subject)
        if other and is_number(step.value) and is_number(other.value) and step.value != other.value:
            return [(step, other)]
    return []


def _replayed(replay: Replay, notation: Notation, digits: int) -> Columns:
    """The last step in figures, first with the rounded results and then with the right ones."""
    step = replay.result
    assert step.formula is not None
    formula, inputs = step.formula, {earlier.subject: earlier for earlier in step.inputs}
    is_ratio = type(formula) is Op and formula.op == "/"

    def figure(value: Number, shown: int) -> Numeral:
        form = numeral(value, True, digits=shown)
        return numerals.rounded(value, shown) if is_ratio and type(form.maths) is Ratio else form

    def in_figures(figures: Figures, value: Number) -> tuple[str, Equation]:
        short = to_digits(value, digits)
        forms = keyable(formula, figures, short, digits + 2)
        exact = all(form.exact for form in forms.values())
        is_decimal = isinstance(value, Decimal)
        result = numerals.decimal_numeral(short, exact and short == value and not is_decimal)
        left = notation(formula, {part: form.maths for part, form in forms.items()})
        return "=" if exact else "≈", Equation(left, ((result.relation, result.maths),))

    right: Figures = {}
    for part in (*inputs, *terms_of(step)):
        right[part] = replay.right[part], partial(figure, replay.right[part])
        if part in inputs and (inputs[part].written or not is_ratio):
            right[part] = replay.right[part], partial(value_of, inputs[part], notation)
    wrong = right | {
        part: (value, partial(figure, value))
        for part, value in replay.values.items()
        if part in right
    }
    for slip in (slip for slip in replay.slips if slip.subject in right):
        wrong[slip.subject] = slip.used, partial(_as_used, slip.used)
    relation, sound = in_figures(right, replay.right[step.subject])
    whole = Equation(notation(step.subject), ((relation, sound.left), *sound.chain))
    return [in_figures(wrong, replay.value)[1]], [_in_bold(whole)]


def _as_used(number: Decimal, _: int) -> Numeral:
    return numerals.decimal_numeral(number)
