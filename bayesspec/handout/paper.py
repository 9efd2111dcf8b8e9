"""One student's problems as one document: a spec's handout, or a sheet's exam paper."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bayesspec.check.verdicts import Verdict
from bayesspec.document import Edition, Extent
from bayesspec.document.nodes import Blanks, Block, Document, Section, Table, WritingSpace
from bayesspec.document.phrases import Phrases
from bayesspec.handout.handout import Handout
from bayesspec.language import Language
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Exact
from bayesspec.spec.numbers import read_exact
from bayesspec.spec.schema import Question
from bayesspec.variants.family import Variant
from bayesspec.variants.forms import with_stamp
from bayesspec.variants.sheets import Form, unvaried

if TYPE_CHECKING:
    from bayesspec.datasets.gradebook.roster import Student
    from bayesspec.spec.sheet import SheetSource

# Past this, the table for the marker's scores would not fit across the page.
_MOST_SCORES = 12


def marks_of(questions: Iterable[Question]) -> Exact:
    return sum(read_exact(question.marks, {}, ()) for question in questions)


def marks_text(say: Phrases, key: str, marks: Exact) -> str:
    return say.plain(key, n=1 if marks == 1 else label_text(marks))


class Paper(NamedTuple):
    """A varying paper has a `form` code, and one from a roster has its `student`."""

    handouts: Sequence[Handout]
    sheet: "SheetSource | None" = None
    form: str = ""
    student: "Student | None" = None

    @property
    def say(self) -> Phrases:
        return self.handouts[0].say

    @property
    def title(self) -> str:
        return self.sheet.title if self.sheet else self.handouts[0].title

    def printed_form(self) -> str:
        return with_stamp(self.form, (each.verdict for each in self.handouts))

    def form_line(self) -> str:
        return self.form and self.say.plain("variants.form", code=self.printed_form())

    def question_ids(self) -> list[str]:
        return [name for each in self.handouts for name in each.spec.question_ids()]

    def inputs(self) -> list[Path]:
        """Its specs, and the files that they and the sheet read."""
        return [
            path
            for each in self.handouts
            for path in (each.source.path, *sorted(map(Path.resolve, each.source.folders.sought)))
        ] + sorted(map(Path.resolve, self.sheet.folders.sought if self.sheet else ()))

    def dressed(self, document: Document) -> Document:
        """A document with the sheet's heading, on its size of paper."""
        spec = self.sheet and self.sheet.spec
        return replace(document, heading=spec.heading, paper=spec.paper) if spec else document

    def document(self, edition: Edition) -> Document:
        document = self._bound(edition) if self.sheet else self.handouts[0].document(edition)
        name = self.student.label if self.student else ""
        if edition != "student":
            return replace(document, subtitle=dotted(document.subtitle, name))
        if not (self.sheet or self.student):
            return document
        return replace(
            document,
            blocks=(*self._blanks(), *document.blocks),
            running=dotted(name, self.form_line()),
        )

    def _blanks(self) -> list[Block]:
        fields = self.sheet.spec.fields if self.sheet else None
        fields = self.say.plain("sheets.fields").split("|") if fields is None else fields
        if self.student:
            return [Blanks(self.student.filled_in(fields, self.say.plain("sheets.student")))]
        return [Blanks(tuple((label, "") for label in fields))] if fields else []

    def _bound(self, edition: Edition) -> Document:
        say, is_exam = self.say, edition == "student"
        total = marks_of(q for each in self.handouts for q in each.spec.question)
        subtitle = dotted(
            say.plain(f"handout.{edition}"),
            marks_text(say, "sheets.total", total) if total else "",
            self.form_line(),
        )
        blocks = (*(self._front() if is_exam else ()), *self._problems(edition))
        return self.dressed(Document(self.title, say.language, blocks, subtitle, is_exam=is_exam))

    def _front(self) -> Iterator[Block]:
        """The instructions, and a table for the marker."""
        assert self.sheet
        say = self.say
        if instructions := self.sheet.spec.instructions.strip():
            from bayesspec.document import prose

            yield from prose.blocks(instructions, self.sheet.folders)
        marks = [marks_of(each.spec.question) for each in self.handouts]
        if 1 < len(marks) <= _MOST_SCORES and any(marks):
            numbers = ((str(n),) for n in range(1, len(marks) + 1))
            out_of = ((label_text(each),) for each in (*marks, sum(marks)))
            yield Table(
                (say("sheets.problem"), *numbers, say("sheets.sum")),
                (
                    (say("handout.marks-head"), *out_of),
                    (say("sheets.score"), *[()] * (len(marks) + 1)),
                ),
                "c" * (len(marks) + 2),
                is_grid=True,
            )

    def _problems(self, edition: Edition) -> Iterator[Section]:
        shown: set[Hashable] = set()
        for n, handout in enumerate(self.handouts, start=1):
            blocks = handout.blocks(edition, shown)
            marks = marks_of(handout.spec.question)
            yield Section(
                "problem",
                self.say("index.numbered", n=n, title=handout.title),
                tuple(_as_exam(handout, blocks) if edition == "student" else blocks),
                marks_text(self.say, "sheets.problem-marks", marks) if marks else "",
            )


def _as_exam(handout: Handout, blocks: Iterable[Block]) -> Iterator[Block]:
    """An exam numbers a question in the margin, and ends it with a line for the answer."""
    ids, say = enumerate(handout.spec.question_ids()), handout.say
    for block in blocks:
        if not isinstance(block, Section) or block.role not in ("question", "part"):
            yield block
        elif block.role == "part":
            yield from block.blocks
        else:
            index, name = next(ids)
            *asked, space = block.blocks
            assert isinstance(space, WritingSpace)
            label = "" if handout.is_open(index) else say.plain("sheets.answer")
            marks = marks_of([handout.spec.question[index]])
            yield Section("item", (name,), tuple(asked), marks_text(say, "sheets.marks", marks))
            yield WritingSpace(0 if handout.options(index) else space.lines, label)


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


class Papers:
    """Sets the forms of one spec or sheet. An `option_count` makes them multiple choice."""

    def __init__(
        self,
        base: Verdict,
        language: Language | None = None,
        option_count: int | None = None,
        extent: Extent = "full",
    ) -> None:
        self.sheet, self._option_count, self._extent = base.sheet, option_count, extent
        self._language = language or (base.sheet and base.sheet.spec.lang)
        self.unvaried = unvaried(base)
        handouts = [self.handout(n, each) for n, each in enumerate(self.unvaried.variants)]
        self.base = Paper(handouts, self.sheet)

    def handout(self, position: int, variant: Variant) -> Handout:
        own = self.sheet.spec.problems[position].choices if self.sheet else None
        count = own or self._option_count
        return Handout(variant.verdict, self._language, variant.form, count, self._extent)

    def of(self, form: Form, student: "Student | None" = None) -> Paper:
        handouts = [
            self.handout(n, variant) if variant.form else self.base.handouts[n]
            for n, variant in enumerate(form.variants)
        ]
        return Paper(handouts, self.sheet, form.code, student)
