"""A sheet's verdict: that of each of its problems, and of the whole."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from bayesspec.check.text_checks import check_markup
from bayesspec.check.verdicts import Verdict, base_problem, check_file, check_problem, judge
from bayesspec.core.errors import Fault, SpecError, distinct
from bayesspec.language import Language
from bayesspec.spec.finding import is_sheet
from bayesspec.spec.loader import Source, load

if TYPE_CHECKING:
    from bayesspec.spec.sheet import SheetSource


def check_path(
    path: Path, allowed: Iterable[Path] = (), language: Language | None = None
) -> Verdict:
    """Check a spec or a sheet, whichever the file's name says that it is."""
    if not is_sheet(path):
        return check_file(path, allowed, language)
    from bayesspec.spec.sheet import load_sheet

    try:
        return check_sheet(load_sheet(path, allowed, language), language)
    except SpecError as failure:
        return Verdict(path, "error", failure.faults)


def check_sheet(sheet: "SheetSource", language: Language | None = None) -> Verdict:
    parts, faults = list[Verdict](), list[Fault]()
    allowed = (*sheet.folders.allowed, sheet.folders.home)
    try:
        check_markup(sheet.spec.instructions, {}, sheet.folders)
    except SpecError as failure:
        faults += sheet.placed(failure, ("instructions",))
    for position in range(len(sheet.spec.problems)):
        try:
            whole = load(sheet.path_of(position), allowed, language or sheet.spec.lang)
            parts.append(_check_part(sheet, position, whole))
        except SpecError as failure:
            faults += sheet.placed(failure, ("problems", position))
    return combined(Verdict(sheet.path, "error", tuple(faults), sheet=sheet), parts)


def _check_part(sheet: "SheetSource", position: int, whole: Source) -> Verdict:
    """The model is checked with all of its spec, and then only the questions that are set."""
    try:
        problem = base_problem(whole)
    except SpecError as failure:
        broken = judge(whole, None, failure.faults, ())
        is_on_purpose = broken.status != "error"
        return broken._replace(source=sheet.as_set(position, whole)) if is_on_purpose else broken
    source = sheet.as_set(position, whole)
    verdict = check_problem(source, problem)
    if (
        whole.spec.expect_error
        and not verdict.faults
        and len(source.kept) < len(whole.spec.question)
    ):
        # The flaw lies in a question that is left out.
        source = source._replace(spec=source.spec.model_copy(update={"expect_error": None}))
        return judge(source, problem, (), verdict.questions)
    return verdict


def combined(whole: Verdict, parts: Iterable[Verdict]) -> Verdict:
    """A sheet's verdict with these as its problems. It has the status of the worst."""
    parts, own = tuple(parts), whole.own_faults
    statuses = {part.status for part in parts} | ({"error"} if own else set())
    return whole._replace(
        status=next(s for s in ("error", "failed", "passed", "unchecked") if s in statuses),
        faults=tuple(distinct([*own, *(fault for part in parts for fault in part.faults)])),
        questions=tuple(question for part in parts for question in part.questions),
        parts=parts,
    )
