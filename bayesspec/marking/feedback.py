"""The page that tells one student how they did."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayesspec.document.nodes import Block, Document, Paragraph, Section, Styled, Table, Text
from bayesspec.document.phrases import Phrases
from bayesspec.handout import options
from bayesspec.handout.handout import Handout
from bayesspec.handout.paper import Paper, dotted, marks_of
from bayesspec.handout.wrong_answers import quoting
from bayesspec.handout.wrong_answers.judging import authors_reason
from bayesspec.marking.marker import Judgement
from bayesspec.marking.marks import MarkedAnswer, MarkedStudent, as_decimal
from bayesspec.numbers.values import Exact

_LONGEST_SHOWN = 200


class MarkedProblem(NamedTuple):
    """`handout` is that of the student's variant, or of the base problem if theirs is not known."""

    handout: Handout
    judgements: Sequence[Judgement]
    answers: Sequence[MarkedAnswer]


def as_typed(answer: MarkedAnswer) -> Text:
    text = answer.answer
    return (text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…",)


def out_of(say: Phrases, marks: Exact | None, most: Exact) -> str:
    earned = "–" if marks is None else str(as_decimal(marks, 2))
    return say.plain("marking.out-of", marks=earned, most=str(as_decimal(most, 2)))


def feedback_page(
    base: Paper, student: MarkedStudent, problems: Sequence[MarkedProblem], solutions: bool
) -> Document:
    """Every answer beside the right one, and then what went wrong in each problem."""
    say = base.say
    most = marks_of(q for each in base.handouts for q in each.spec.question)
    headings = ("handout.number", "marking.yours", "marking.correct", "marking.result")
    table = Table(
        (*map(say, headings), say("marking.marks")),
        tuple(row for problem in problems for row in _rows(problem, say)),
        "llllr",
        (say("sheets.sum"), (), (), (), (out_of(say, student.total, most),)),
    )
    blocks: list[Block] = [table]
    if waiting := student.to_review:
        ids = say.series(answer.id for answer in waiting)
        blocks.append(Paragraph(say("marking.waiting", n=len(waiting), questions=ids)))
    for number, problem in enumerate(problems, start=1):
        told = tuple(_explained(problem, solutions))
        title = say("index.numbered", n=number, title=problem.handout.title)
        blocks += [Section("problem", title, told)] if told and base.sheet else told
    form = student.form and say.plain("variants.form", code=student.form)
    subtitle = dotted(say.plain("marking.feedback"), student.student, student.name, form)
    return base.dressed(Document(base.title, say.language, tuple(blocks), subtitle))


def _is_missed(answer: MarkedAnswer) -> bool:
    return answer.status not in ("right", "review")


def _rows(problem: MarkedProblem, say: Phrases) -> Iterator[tuple[Text, ...]]:
    handout = problem.handout
    for index, answer in enumerate(problem.answers):
        status = say(f"marking.{answer.status}")
        yield (
            (answer.id,),
            as_typed(answer),
            _right_answer(handout, index) if _is_missed(answer) else (),
            status if answer.status == "right" else (Styled("strong", status),),
            (out_of(say, answer.marks, marks_of([handout.spec.question[index]])),),
        )


def _right_answer(handout: Handout, index: int) -> Text:
    return options.brief(handout, index, handout.options(index), as_worked=False)


def _explained(problem: MarkedProblem, solutions: bool) -> Iterator[Block]:
    """The statement, and each question that was missed. Only its solution can add to a blank."""
    handout, say = problem.handout, problem.handout.say
    missed = [
        index
        for index, answer in enumerate(problem.answers)
        if _is_missed(answer) and (solutions or answer.status != "blank")
    ]
    if not missed:
        return
    handout.begin()
    statement = handout.prose(handout.spec.statement, ("statement",))
    yield from handout.setting(for_student=False) if solutions else statement
    for index in missed:
        answer = problem.answers[index]
        blocks = [*_asked(handout, index), *options.listed(handout, handout.options(index))[1:]]
        blocks += handout.solution(index) if solutions else []
        blocks += handout.telling.introduced(_verdict(handout, index, problem.judgements[index]))
        if not solutions:
            right = Paragraph(_right_answer(handout, index))
            blocks.append(Section("answer", say("marking.correct"), (right,)))
        earned = out_of(say, answer.marks, marks_of([handout.spec.question[index]]))
        yield Section("question", say("handout.question", id=answer.id), tuple(blocks), earned)


def _asked(handout: Handout, index: int) -> list[Block]:
    """The question's own words are enough, unless it has none or supposes something."""
    question = handout.spec.question[index]
    if question.text.strip() and not (question.suppose or question.assume):
        return handout.prose(question.text, ("question", index, "text"))
    return handout.prompt(index, for_student=False)


def _verdict(handout: Handout, index: int, judgement: Judgement) -> list[Block]:
    say = handout.say
    if not judgement.typed:
        return []
    answer, explainer = judgement.typed.answer, handout.explainer(index)
    if judgement.sources:
        quoted, sources = quoting.quoted(answer), say.series(judgement.sources)
        text = say("marking.follows", n=len(judgement.sources), answer=quoted, questions=sources)
        return [Section("note", say("marking.yours"), (Paragraph(text),))]
    blocks = authors_reason(handout, index, answer)
    for diagnosis in judgement.diagnoses[:1]:
        blocks.append(Paragraph(explainer.text(diagnosis, answer)))
    if not blocks:
        blocks.append(Paragraph(explainer.how_far(answer)))
    return [Section("mistake", say("marking.yours"), tuple(blocks))]
