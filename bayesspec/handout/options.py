"""A multiple-choice question's options in words, and an answer in the fewest."""

from decimal import Decimal
from typing import Any, NamedTuple

from bayesspec.check.verdicts import Solved
from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Block, Listing, Paragraph, Section, Text
from bayesspec.document.phrases import Phrases, as_text
from bayesspec.handout.material import Material
from bayesspec.handout.narration.narrator import in_cell
from bayesspec.handout.wrong_answers.boxes import sections
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import EndlessDistribution, Infinite, NoValue, Tie, Value, is_number

LETTERS = "ABCDEFGH"


class WrittenOption(NamedTuple):
    """An option, with `feedback` if a known mistake gives it. `listed` is its place in `wrong`."""

    text: Text
    is_right: bool
    value: Value
    feedback: tuple[Block, ...]
    listed: int | None


def choices(handout: Material, index: int, count: int | None) -> list[WrittenOption]:
    """The same for a form code and a question, whatever the seed, language or edition."""
    from bayesspec.handout.distractors import Distractors
    from bayesspec.variants.choices import OptionChooser

    question = handout.questions[index]
    solved = question.solved
    assert solved
    key = f"{handout.form}:{question.id}:{question.question.ask}:{value_text(solved.value)}"
    distractors = Distractors(handout, index)
    known = distractors.misconceptions()
    in_decimals = handout.working(index).result.decimal
    others = [each.solved for each in handout.peers if each.solved]
    authors = sum(each.listed is not None for each in known)
    chooser = OptionChooser(
        solved, key, [each.value for each in known], others, in_decimals, authors
    )
    return [
        WrittenOption(
            _written(handout, solved, option.value),
            option.is_right,
            option.value,
            distractors.feedback(cause, option.value) if cause else (),
            cause.listed if cause else None,
        )
        for option in chooser.options(count)
        for cause in [None if option.mistake is None else known[option.mistake]]
    ]


def _written(handout: Material, solved: Solved, value: Value, number: Any = None) -> Text:
    say, notation = handout.say, handout.step_writer(solved.problem).narrator.notation
    number = number or _as_shown
    if isinstance(value, NoValue):
        return say(f"choices.{value.value}")
    if isinstance(value, Infinite):
        return (notation.state_text(value),)
    if isinstance(value, Tie) and solved.query.sort == "number":
        return say.series(map(notation.state, value.states), "or")
    if isinstance(value, Tie):
        return say("choices.tie", states=say.series(map(notation.state, value.states)))
    if isinstance(value, dict):
        between = say("choices.between-entries")
        entries = (
            say("choices.entry", state=as_text(notation.state(state)), p=number(p))
            for state, p in value.items()
        )
        return tuple(part for entry in entries for part in (*between, *entry))[len(between) :]
    if isinstance(value, EndlessDistribution):
        return as_text(notation.state(value))
    if solved.query.sort == "event":
        return say("choices.true" if value else "choices.false")
    if solved.query.sort == "number":
        return as_text(number(value))
    return (
        (notation.state_text(value),) if isinstance(value, str) else as_text(notation.state(value))
    )


def _as_shown(number: Any) -> Maths:
    if not isinstance(number, Decimal):
        return numerals.fraction_numeral(number.numerator, number.denominator).maths
    return numerals.decimal_numeral(number, exact=False).maths


def instruction(handout: Material, options: list[WrittenOption]) -> Paragraph:
    """The line above the options. It never reveals whether the right one is rounded."""
    if any(isinstance(option.value, dict) for option in options):
        return Paragraph(handout.say("choices.choose-distribution"))
    is_rounded = any(isinstance(o.value, Decimal) and o.value != int(o.value) for o in options)
    return Paragraph(handout.say("choices.choose-rounded" if is_rounded else "choices.choose"))


def listed(handout: Material, options: list[WrittenOption]) -> list[Block]:
    if not options:
        return []
    items = tuple((Paragraph(option.text),) for option in options)
    return [instruction(handout, options), Listing(items, "letter")]


def lettered(say: Phrases, options: list[WrittenOption], answer: Text) -> Text:
    for letter, option in zip(LETTERS, options, strict=False):
        if option.is_right:
            return say("choices.lettered", letter=letter, answer=answer)
    return answer


def chosen(say: Phrases, options: list[WrittenOption]) -> list[Block]:
    letters = (letter for letter, each in zip(LETTERS, options, strict=False) if each.is_right)
    return [Paragraph(say("handout.chosen", letter=letter)) for letter in letters]


def why_not(handout: Material, index: int, options: list[WrittenOption]) -> list[Block]:
    """A box for each option that a mistake leads to; one listed under `wrong` has a fuller one."""
    boxes: list[Block] = []
    titles = {}
    for letter, option in zip(LETTERS, options, strict=False):
        title = handout.say("choices.why-not", letter=letter)
        if option.listed is not None:
            titles[option.listed] = title
        elif option.feedback:
            boxes.append(Section("mistake", title, option.feedback))
    return boxes + sections(handout, index, titles)


def brief(
    handout: Material, index: int, options: list[WrittenOption], as_worked: bool = True
) -> Text:
    """The answer alone, for a table. `as_worked`, it is a decimal if the working has those."""
    from bayesspec.variants.choices import MOST_ENTRIES

    solved = handout.questions[index].solved
    if not solved:
        return handout.no_answer(index)
    is_long = isinstance(solved.value, dict) and len(solved.value) > MOST_ENTRIES
    is_law = isinstance(solved.value, EndlessDistribution) and solved.query.sort == "distribution"
    if is_long or (is_law and not options):
        return handout.telling.letters.alone(handout.answer(index))
    in_decimals = as_worked and handout.working(index).result.decimal

    def number(value: Any) -> Any:
        first, *rest = numerals.result(value, in_decimals)
        if rest and is_number(solved.value):
            return row(first.maths, Sign(rest[0].relation), rest[0].maths)
        return in_cell(first)

    return lettered(handout.say, options, _written(handout, solved, solved.value, number))
