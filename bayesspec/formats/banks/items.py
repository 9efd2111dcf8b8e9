"""A problem's questions as items that each stand alone, for any site."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from bayesspec.check.verdicts import QuestionVerdict
from bayesspec.core.parallel import in_parallel
from bayesspec.document import numerals
from bayesspec.document.maths import Digits, Scripted
from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.document.phrases import Phrases
from bayesspec.formats.banks.entries import NumericEntry, entry_for
from bayesspec.formats.banks.markup import unique
from bayesspec.handout.distractors import Distractors
from bayesspec.handout.handout import Handout
from bayesspec.handout.options import choices, instruction
from bayesspec.language import Message
from bayesspec.numbers.rounding import to_places
from bayesspec.numbers.values import UNDETERMINED, Number, is_number
from bayesspec.spec.numbers import read_exact

Blocks = Sequence[Block]
_VARIANTS_A_PROCESS = 20


class Numeric(NamedTuple):
    """`mistakes` are numbers as typed, clear of the answer and of each other, with feedback.

    If there are `spellings`, only they are right.
    """

    answer: Decimal
    margin: Decimal
    mistakes: Sequence[tuple[Decimal, Blocks]]
    spellings: Sequence[str]


class Choice(NamedTuple):
    text: Text
    is_right: bool
    feedback: Blocks


class Item(NamedTuple):
    name: str
    text: Blocks
    solution: Blocks
    response: Numeric | Sequence[Choice]


class Pool(NamedTuple):
    """One question of a problem, with an item for each variant. A quiz draws one of them."""

    title: str
    marks: str
    items: Sequence[Item]


class Topic(NamedTuple):
    """One problem."""

    title: str
    say: Phrases
    pools: Sequence[Pool]


class QuizSite(NamedTuple):
    """A site reads so many decimal places. `advice` is for a bank that could be made better."""

    bank: Callable[[Sequence[Topic]], bytes]
    most_places: int
    fitted: Callable[[Item, Phrases], Item] = lambda item, say: item
    advice: Callable[[], Message | None] = lambda: None


def topic(title: str, handouts: Sequence[Handout], most_places: int) -> Topic:
    """A question that is flawed on purpose has no answer to mark, and so no item."""
    first, headings = handouts[0], dict[int, str]()
    for index, question in first.questions.items():
        if question.solved:
            heading = first.say.plain("handout.question", id=question.id)
            headings[index] = unique(heading, list(headings.values()))
    # Or the only questions with options would be those whose answer is in words.
    all_choices = any(
        _is_open(question) for each in handouts for question in each.questions.values()
    )
    names = {index: f"{title} · {heading}" for index, heading in headings.items()}
    job = partial(_items, handouts, names, most_places, all_choices)
    by_variant = in_parallel(job, range(len(handouts)), _VARIANTS_A_PROCESS, warming=True)
    pools = []
    for index, items in zip(headings, zip(*by_variant, strict=True), strict=True):
        marks = to_places(read_exact(first.spec.question[index].marks, {}, ()), 7).normalize()
        pools.append(Pool(headings[index], f"{marks:f}", list(items)))
    return Topic(title, first.say, pools)


def _items(
    handouts: Sequence[Handout], names: dict[int, str], most_places: int, as_choice: bool, n: int
) -> list[Item]:
    handout = handouts[n]
    return [_item(handout, index, name, most_places, as_choice) for index, name in names.items()]


def _is_open(question: QuestionVerdict) -> bool:
    solved = question.solved
    return bool(solved and solved.query.sort == "number" and solved.value is UNDETERMINED)


def _item(handout: Handout, index: int, name: str, most_places: int, as_choice: bool) -> Item:
    say, solved = handout.say, handout.questions[index].solved
    assert solved
    text = [*handout.setting(for_student=True), *handout.prompt(index)]
    solution = handout.solution_alone(index)
    is_numeric = solved.query.sort == "number" and is_number(solved.value)
    options = handout.options(index) or (
        [] if is_numeric and not as_choice else choices(handout, index, None)
    )
    response: Numeric | list[Choice] = [
        Choice(each.text, each.is_right, handout.telling.alone(each.feedback)) for each in options
    ]
    if options:
        text.append(instruction(handout, options))
    else:
        value: Any = solved.value
        notation = handout.step_writer(solved.problem).narrator.notation
        if solved.query.sort == "distribution" and not isinstance(value, dict):
            kind, at, value = value.one_value()
            text.append(Paragraph(say(f"export.one-{kind}", at=notation.state(at))))
        elif isinstance(value, dict):
            state = max(value, key=value.__getitem__)
            text.append(Paragraph(say("export.one-entry", state=notation.state(state))))
            value = value[state]
        entry = entry_for(value, most_places)
        response = _numeric(value, entry, Distractors(handout, index) if is_numeric else None)
        text.append(Paragraph(_instruction(entry, say)))
        if entry.power or not is_numeric:
            number = numerals.decimal_numeral(response.answer).maths
            solution.append(Paragraph(say("export.entered", number=number)))
    if handout.form:
        form = handout.form_line()
        name, solution = f"{name} · {handout.form}", [*solution, Paragraph((form,))]
    return Item(name, text, solution, response)


def _instruction(entry: NumericEntry, say: Phrases) -> Text:
    if not entry.places:
        return say("export.whole")
    if not entry.power:
        return say("export.places", n=entry.places)
    scale = Scripted(Digits("10"), above=numerals.fraction_numeral(entry.power, 1).maths)
    return say(
        f"export.{'shortfall' if entry.shortfall else 'scaled'}", scale=scale, n=entry.places
    )


def _numeric(value: Number, entry: NumericEntry, distractors: Distractors | None) -> Numeric:
    answer = entry.typed(value)
    assert answer is not None
    mistakes = list(_mistakes(answer, entry, distractors)) if distractors else []
    return Numeric(answer, entry.margin, mistakes, entry.spellings(value))


def _mistakes(
    answer: Decimal, entry: NumericEntry, distractors: Distractors
) -> Iterator[tuple[Decimal, Blocks]]:
    taken = [answer]
    for known in distractors.known:
        typed = entry.typed(known.value) if is_number(known.value) else None
        if typed is None or any(abs(typed - other) <= 2 * entry.margin for other in taken):
            continue
        if feedback := distractors.feedback(known):
            taken.append(typed)
            yield typed, distractors.handout.telling.alone(feedback)
