"""One student's answers to one problem: what each earns, and why."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayesspec.check.answers import Answer
from bayesspec.check.typed import TypedAnswer, Unreadable, read_typed
from bayesspec.check.verdicts import QuestionVerdict, Solved
from bayesspec.datasets.gradebook.reading import DateCell, NumberCell
from bayesspec.handout.handout import Handout
from bayesspec.handout.wrong_answers.judging import judge
from bayesspec.language import Message
from bayesspec.marking.carried import EarlierAnswer, as_complement, carried_from, claims
from bayesspec.marking.marks import Outcome
from bayesspec.mistakes import Diagnosis
from bayesspec.numbers.arithmetic import magnitude
from bayesspec.numbers.values import is_number

# The days from 2010 to 2050, as a spreadsheet numbers them.
_DAYS = range(40_179, 54_789)


class Judgement(NamedTuple):
    """`sources` are the questions that a slip is carried from. A `doubt` sends it to review."""

    outcome: Outcome
    typed: TypedAnswer | None = None
    diagnoses: Sequence[Diagnosis] = ()
    sources: Sequence[str] = ()
    doubt: Message | None = None


def judge_answers(handout: Handout, cells: Sequence[str | None]) -> list[Judgement]:
    """A judgement for each of the handout's questions. A cell is None if it has no column."""
    judgements: list[Judgement] = []
    for index, cell in enumerate(cells):
        try:
            judgements.append(_judged(handout, index, cell, judgements))
        except Unreadable as failure:
            judgements.append(Judgement("review", doubt=failure.text))
    return judgements


def _judged(
    handout: Handout, index: int, cell: str | None, before: Sequence[Judgement]
) -> Judgement:
    question = handout.questions.get(index)
    if not question or not question.solved:
        raise Unreadable(Message("marking.open"))
    if cell is None:
        raise Unreadable(Message("marking.no-column"))
    if isinstance(cell, DateCell):
        raise Unreadable(Message("typed.date"))
    options = handout.options(index) if cell else []
    if not (typed := read_typed(cell, question, [option.value for option in options])):
        return Judgement("blank")
    is_right, diagnoses = judge(handout, index, typed)
    if is_right:
        return Judgement("right", typed, diagnoses)
    _check_unaltered(cell, question)
    if sources := _sources(handout, index, typed.answer, before):
        return Judgement("carried", typed, sources=sources)
    return Judgement("wrong", typed, diagnoses)


def _check_unaltered(cell: str, question: QuestionVerdict) -> None:
    """A wrong number may be a right answer that a spreadsheet has changed."""
    assert question.solved
    right = question.solved.value
    if not is_number(right):
        return
    if re.fullmatch("[0-9]{5}", cell) and int(cell) in _DAYS and magnitude(right) < 100:
        raise Unreadable(Message("typed.date"))
    if isinstance(cell, NumberCell) and "E" not in cell:
        digits, percent, _ = cell.partition("%")
        longer = digits + ("0" if "." in digits else ".0") + percent
        if (typed := read_typed(longer, question)) and typed.answer.matches(right):
            raise Unreadable(Message("marking.lost-zero", longer=longer))


def _sources(
    handout: Handout, index: int, answer: Answer, before: Sequence[Judgement]
) -> list[str]:
    if all(each.outcome not in ("wrong", "carried") for each in before):
        return []
    earlier = list(_earlier(handout, index, before))
    solved = handout.questions[index].solved
    assert solved
    result = handout.working(index).result
    return carried_from(answer, result, earlier) or as_complement(answer, solved, earlier)


def _earlier(handout: Handout, index: int, before: Sequence[Judgement]) -> Iterator[EarlierAnswer]:
    """The student's answers to earlier questions that suppose the same things as this one."""

    def supposing(solved: Solved | None) -> object:
        return solved and (solved.problem.suppose, solved.problem.setup.assumed)

    for n, (outcome, typed, *_) in enumerate(before):
        question = handout.questions[n]
        solved = question.solved
        if typed and solved and supposing(solved) == supposing(handout.questions[index].solved):
            result = None if outcome == "right" else handout.working(n).result
            claimed = claims(solved, typed.answer, result)
            yield EarlierAnswer(question.id, claimed, result is not None)
