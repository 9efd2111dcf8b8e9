"""A class's marks, and the folder that holds them with the feedback and the summary."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bayesspec.core.errors import UsageError, listing
from bayesspec.core.parallel import in_parallel
from bayesspec.datasets.gradebook.saving import as_files
from bayesspec.document.nodes import Document
from bayesspec.formats import FORMATS, Format, render
from bayesspec.language import Message
from bayesspec.marking.marks import MarkedStudent, marks_table, student_record
from bayesspec.marking.scripts import Script
from bayesspec.marking.session import ClassMarker
from bayesspec.marking.summary import class_summary
from bayesspec.publish import output

FEEDBACK, _MARKS, _SUMMARY = "feedback", "marks", "summary"
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
# Fewer are marked in about the time that a process takes to start.
_STUDENTS_A_PROCESS = 150


class Page(NamedTuple):
    script: Script
    path: Path


class ClassMarks(NamedTuple):
    """`notes` are what the teacher should look at. In Jupyter it shows as its `summary`."""

    students: Sequence[MarkedStudent]
    notes: Sequence[str]
    summary: Document

    def record(self) -> dict[str, Any]:
        """What `mark --json` prints."""
        return {"students": list(map(student_record, self.students)), "notes": list(self.notes)}

    def __repr__(self) -> str:
        return f"<Marks of {len(self.students):,} for {self.summary.title!r}>"

    def _repr_html_(self) -> str:
        from bayesspec.formats import html

        return html.fragment(self.summary)


def mark_only(marker: ClassMarker, answers: Path) -> ClassMarks:
    scripts, notes = marker.read(answers)
    students = [marker.mark(script)[0] for script in scripts]
    return ClassMarks(students, notes, class_summary(marker.paper, students, notes))


def mark_into(
    folder: Path,
    marker: ClassMarker,
    answers: Path,
    format: Format = "html",
    *,
    solutions: bool = False,
    on_every_core: bool = False,
    progress: Callable[[Collection[Page]], Iterable[Page]] = iter,
) -> ClassMarks:
    """Write the feedback, the summary and the marks. `on_every_core` needs a picklable marker."""
    scripts, notes = marker.read(answers)
    pages = [
        Page(script, folder / FEEDBACK / f"{stem}.{format}")
        for script, stem in zip(scripts, _stems(scripts), strict=True)
    ]
    with output.locked(folder, lambda: None):
        for name in (f"{_MARKS}.csv", f"{_MARKS}.xlsx", f"{_SUMMARY}.{format}"):
            if _is_edited(folder / name):
                raise UsageError(Message("marking.marks-edited", path=folder / name))
        job = partial(_write_page, marker, solutions)
        done = in_parallel(job, pages, _STUDENTS_A_PROCESS) if on_every_core else map(job, pages)
        students, edited = [], []
        for page, (student, is_edited) in zip(progress(pages), done, strict=True):
            students.append(student)
            edited += [page.path.name] if is_edited else []
        if edited:
            notes.append(Message("marking.edited", names=listing(edited)).say(marker.language))
        _remove_earlier(folder, {page.path.name for page in pages}, format)
        links = [f"{FEEDBACK}/{page.path.name}" for page in pages]
        summary = class_summary(marker.paper, students, notes, links)
        output.write(folder, render(summary, format, _SUMMARY))
        output.write(folder, as_files(_MARKS, marks_table(students)))
    return ClassMarks(students, notes, summary)


def _write_page(marker: ClassMarker, solutions: bool, page: Page) -> tuple[MarkedStudent, bool]:
    """The student's marks, and whether their page was left as someone had edited it."""
    student, document = marker.with_feedback(page.script, solutions)
    if not (is_edited := _is_edited(page.path)):
        output.write(page.path.parent, render(document, page.path.suffix[1:], page.path.stem))
    return student, is_edited


def _is_edited(path: Path) -> bool:
    return path.exists() and not output.is_ours(path)


def _stems(scripts: Sequence[Script]) -> list[str]:
    """A file name for each student, which no other has in any letter case."""
    stems, last, taken = [], dict[str, int](), set[str]()
    for script in scripts:
        stem = wanted = (
            re.sub(r"\W+", "-", script.student.id).strip("-")[:60] or f"row-{script.line}"
        )
        while stem.casefold() in taken or _RESERVED_ON_WINDOWS.fullmatch(stem):
            last[wanted] = last.get(wanted, 1) + 1
            stem = f"{wanted}-{last[wanted]}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def _remove_earlier(folder: Path, names: Collection[str], format: Format) -> None:
    """Pages from an earlier run, in any format, would give out marks that no longer hold."""
    for kind in FORMATS:
        earlier = [path.name for path in (folder / FEEDBACK).glob(f"*.{kind}")]
        for name in (each for each in earlier if each not in names):
            output.remove(folder / FEEDBACK, name)
        if kind != format:
            output.remove(folder, f"{_SUMMARY}.{kind}")
