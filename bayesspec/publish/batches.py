"""A set of papers as files, made a few papers at a time so that each core can take some."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bayesspec.core.parallel import in_parallel
from bayesspec.document import Edition
from bayesspec.document.nodes import Document
from bayesspec.formats import FORMATS, Format, render, render_together
from bayesspec.handout.paper import Paper
from bayesspec.publish.index import with_navigation
from bayesspec.publish.manifest import edition_stem
from bayesspec.publish.sheets import KeyRow, key_of

if TYPE_CHECKING:
    from bayesspec.datasets.gradebook.roster import Student

# It is the same on every machine, because a file for printing is joined from its batches.
_PAPERS_A_BATCH = 10
_PAPERS_A_PROCESS = 20

# A handout's files by name, the main one first.
Files = dict[str, bytes]


class Dealer(Protocol):
    """It makes the paper of a form code, and can be pickled."""

    def __call__(self, form: str, student: "Student | None") -> Paper: ...


class Dealt(NamedTuple):
    stem: str
    form: str
    student: "Student | None"


class Layout(NamedTuple):
    formats: Sequence[Format]
    editions: Sequence[Edition]
    templates: Path | None

    def files(self, stem: str, document: Document, edition: Edition) -> Iterator[Files]:
        for kind in self.formats:
            # A student sheet is handed out by itself, and must not lead to the answers.
            page = document if edition == "student" else with_navigation(document, kind)
            yield render(page, kind, edition_stem(stem, edition), self.templates)


class MadePaper(NamedTuple):
    """The last of a batch has all the batch's student sheets `bound`, in the formats that bind."""

    handouts: list[Files]
    row: KeyRow
    bound: dict[Format, bytes]


def made_papers(
    dealer: Dealer, layout: Layout, dealt: Sequence[Dealt]
) -> Generator[MadePaper, None, None]:
    """The papers in order. Nothing is written here, so one process alone changes the folder."""
    kinds = [FORMATS[kind] for kind in layout.formats]
    size = _PAPERS_A_BATCH if any(kind.binds for kind in kinds) else 1
    batches = [dealt[n : n + size] for n in range(0, len(dealt), size)]
    job, warming = partial(_made_batch, dealer, layout), all(kind.templated for kind in kinds)
    for batch in in_parallel(job, batches, _PAPERS_A_PROCESS // size, warming):
        yield from batch


def _made_batch(dealer: Dealer, layout: Layout, batch: Sequence[Dealt]) -> list[MadePaper]:
    made, to_print = [], []
    for stem, form, student in batch:
        paper, handouts = dealer(form, student), list[Files]()
        for edition in (each for each in layout.editions if each != "key"):
            document = paper.document(edition)
            handouts += layout.files(stem, document, edition)
            to_print += [document] if edition == "student" else []
        key = key_of(paper) if "key" in layout.editions else []
        row = KeyRow(stem, paper.printed_form(), key, *(student[:2] if student else ()))
        made.append(MadePaper(handouts, row, {}))
    for kind in layout.formats:
        if to_print and FORMATS[kind].binds:
            made[-1].bound[kind] = render_together(to_print, kind)
    return made
