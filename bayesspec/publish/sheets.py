"""A set of sheets, each with its own variant of every problem, and the table of their keys."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from bayesspec.document import Edition, Extent
from bayesspec.document.nodes import Block, Document, Link, Listing, Paragraph, Table, Text
from bayesspec.document.phrases import Phrases
from bayesspec.handout.handout import Handout
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.options import brief
from bayesspec.handout.worksheet import worksheet
from bayesspec.language import Language
from bayesspec.numbers.spelling import value_text
from bayesspec.variants.family import Variant, VariantCheck, VariantFamily
from bayesspec.variants.forms import FormCodes, with_stamp


class Sheet(NamedTuple):
    """One student's problems. A worksheet has a `title`, and a varying sheet a `form` code."""

    handouts: Sequence[Handout]
    form: str = ""
    title: str | None = None

    def document(self, edition: Edition) -> Document:
        first = self.handouts[0]
        if self.title is None:
            return first.document(edition)
        form = self.form and first.say.plain("variants.form", code=self.printed_form())
        return worksheet(self.title, self.handouts, edition, form)

    def printed_form(self) -> str:
        return with_stamp(self.form, (each.verdict for each in self.handouts))

    def inputs(self) -> list[Path]:
        """Its specs, and the files that they read."""
        return [
            path
            for each in self.handouts
            for path in (each.source.path, *sorted(map(Path.resolve, each.source.folders.sought)))
        ]

    def options(self) -> list[list[str]]:
        """The options of its multiple-choice questions, on which a key's letters depend."""
        offered = (each.options(index) for each in self.handouts for index in each.questions)
        return [[value_text(option.value) for option in each] for each in offered if each]

    def key(self) -> list[Text]:
        return [
            brief(each, index, each.options(index))
            for each in self.handouts
            for index in each.questions
        ]


class Sheets:
    """Sheet n has the nth variant of each problem. One that has fewer begins again."""

    def __init__(
        self,
        outcomes: Sequence[VariantCheck],
        title: str | None,
        language: Language | None,
        option_count: int | None,
        extent: Extent = "full",
    ) -> None:
        self._outcomes, self._title = outcomes, title
        self._handout = partial(
            Handout, language=language, option_count=option_count, extent=extent
        )
        self.base = Sheet([self._handout(outcome.verdict) for outcome in outcomes], "", title)
        self.different = max(len(outcome.variants) for outcome in outcomes)
        self._codes = FormCodes(
            [VariantFamily(each.verdict).space for each in outcomes if each.variants]
        )

    def _variants(self, position: int) -> dict[int, Variant]:
        return {
            n: outcome.variants[position % len(outcome.variants)]
            for n, outcome in enumerate(self._outcomes)
            if outcome.variants
        }

    def form(self, position: int) -> str:
        return self._codes.code([variant.number for variant in self._variants(position).values()])

    def at(self, position: int) -> Sheet:
        handouts = list(self.base.handouts)
        for n, variant in self._variants(position).items():
            handouts[n] = self._handout(variant.verdict, form=variant.form)
        return Sheet(handouts, self.form(position), self._title)


class KeyRow(NamedTuple):
    """`stem` names the sheet's files."""

    stem: str
    form: str
    answers: Sequence[Text]


# The file of one edition of the sheet with this stem, or nothing if that is not made.
Files = Callable[[str, Edition], str]


def table_of_keys(base: Sheet, rows: Sequence[KeyRow], files: Files) -> Document:
    """`base` has the base problems, from which the title and the columns come."""
    say = base.handouts[0].say
    headings, asked = _columns(base, say)
    has_solutions = bool(files(rows[0].stem, "solution"))

    def linked(stem: str, edition: Edition, text: Text) -> Text:
        return (Link(quote(name), text),) if (name := files(stem, edition)) else text

    body = tuple(
        cells(
            linked(row.stem, "student", (row.form,)),
            str(number),
            *row.answers,
            *([linked(row.stem, "solution", say("index.solution"))] if has_solutions else []),
        )
        for number, row in enumerate(rows, start=1)
    )
    header = cells(
        say("variants.code"), say("variants.number"), *headings, *([""] if has_solutions else [])
    )
    table = Table(header, body, "lr" + "l" * (len(header) - 2))
    title = base.handouts[0].title if base.title is None else base.title
    return Document(title, say.language, (*asked, table), say.plain("variants.keys", n=len(rows)))


def _columns(base: Sheet, say: Phrases) -> tuple[list[Text], list[Block]]:
    """Each question's heading with its marks; and for a worksheet, its problems by number."""
    headings = [
        (
            *(
                say("handout.question", id=question.id)
                if base.title is None
                else say("variants.of-problem", problem=number, question=question.id)
            ),
            *say("variants.marks", marks=handout.marks(question.question)),
        )
        for number, handout in enumerate(base.handouts, start=1)
        for question in handout.questions.values()
    ]
    titles = tuple((Paragraph((handout.title,)),) for handout in base.handouts)
    return headings, [] if base.title is None else [Listing(titles, "number")]
