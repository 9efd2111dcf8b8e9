"""What goes with a set of papers: the table of their keys, and one for their answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from bayesspec.document import Edition
from bayesspec.document.nodes import Block, Document, Link, Listing, Paragraph, Table, Text
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.options import brief
from bayesspec.handout.paper import Paper
from bayesspec.numbers.spelling import value_text


def options_of(paper: Paper) -> list[list[str]]:
    """The options of its multiple-choice questions, on which a key's letters depend."""
    offered = (each.options(index) for each in paper.handouts for index in each.questions)
    return [[value_text(option.value) for option in each] for each in offered if each]


def key_of(paper: Paper) -> list[Text]:
    return [brief(each, n, each.options(n)) for each in paper.handouts for n in each.questions]


class KeyRow(NamedTuple):
    """`stem` names the paper's files. With no roster, there is no `student` and no `name`."""

    stem: str
    form: str
    answers: Sequence[Text]
    student: str = ""
    name: str = ""


# The file of one edition of the paper with this stem, or nothing if that is not made.
Files = Callable[[str, Edition], str]


def table_of_keys(base: Paper, rows: Sequence[KeyRow], files: Files) -> Document:
    """`base` has the base problems, from which the title and the columns come."""
    say = base.say
    headings, asked = _columns(base)
    has_solutions = bool(files(rows[0].stem, "solution"))

    def linked(stem: str, edition: Edition, text: Text) -> Text:
        return (Link(quote(name), text),) if (name := files(stem, edition)) else text

    def names(row: KeyRow) -> list[str]:
        return list(filter(None, [f"{row.student} {row.name}".strip(), row.form]))

    body = tuple(
        cells(
            linked(row.stem, "student", (names(row)[0],)),
            *names(row)[1:],
            str(number),
            *row.answers,
            *([linked(row.stem, "solution", say("index.solution"))] if has_solutions else []),
        )
        for number, row in enumerate(rows, start=1)
    )
    first = [say("sheets.student")] if rows[0].student else []
    first += [say("variants.code")] if rows[0].form else []
    header = cells(*first, say("variants.number"), *headings, *([""] if has_solutions else []))
    table = Table(header, body, "l" * len(first) + "r" + "l" * (len(header) - len(first) - 1))
    subtitle = say.plain("variants.keys", n=len(rows))
    return base.dressed(Document(base.title, say.language, (*asked, table), subtitle))


def _columns(base: Paper) -> tuple[list[Text], list[Block]]:
    """Each question's heading with its marks; and for a sheet, its problems by number."""
    say = base.say
    headings = [
        (
            *((question.id,) if base.sheet else say("handout.question", id=question.id)),
            *say("variants.marks", marks=handout.marks(question.question)),
        )
        for handout in base.handouts
        for question in handout.questions.values()
    ]
    titles = tuple((Paragraph((handout.title,)),) for handout in base.handouts)
    return headings, [Listing(titles, "number")] if base.sheet else []


def answers_table(base: Paper, rows: Sequence[KeyRow]) -> list[list[str]]:
    """A row for each student, with an empty cell for each question."""
    kept = [key for key in ("student", "name", "form") if any(getattr(row, key) for row in rows)]
    ids = base.question_ids()
    return [
        [*kept, *ids],
        *([*(getattr(row, key) for key in kept), *[""] * len(ids)] for row in rows),
    ]
