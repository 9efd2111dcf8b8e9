"""A sheet: a paper that binds several specs, with what is printed above them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, ValidationError

from bayesspec.core import limits
from bayesspec.core.errors import Fault, KeyPath, SpecError, error, nearest
from bayesspec.core.files import ReadableFolders
from bayesspec.core.reading import read_text, tidied
from bayesspec.language import DEFAULT, Language, Message
from bayesspec.spec.fields import Cell, LanguageCode, SpecSection, or_just
from bayesspec.spec.finding import is_sheet, name_of
from bayesspec.spec.loader import Source, parsed, stated_language


def _in_lower_case(raw: object) -> object:
    return raw.lower() if isinstance(raw, str) else raw


class SheetProblem(SpecSection):
    """A spec, or some of its questions."""

    file: str = Field(description="A spec file, relative to the sheet.")
    questions: list[Cell] | None = Field(None, description="The ids of those to set, in order.")
    choices: int | None = Field(
        None, ge=2, le=8, description="Set them as multiple choice, with so many options."
    )


class SheetSpec(SpecSection):
    """An exam, a quiz or a homework sheet."""

    title: str | None = Field(None, description="By default, the file's name.")
    heading: str = Field("", description="A line above the title, such as the course and term.")
    instructions: str = Field("", description="What students read first; Markdown.")
    lang: LanguageCode | None = Field(None, description="By default, that of the first problem.")
    fields: list[str] | None = Field(None, description="Lines to fill in, such as the name.")
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(_in_lower_case)] = "a4"
    problems: list[Annotated[SheetProblem, or_just("file", "string")]]


class SheetSource(NamedTuple):
    """A sheet with its text. One that the command line binds has none, and names its own files."""

    path: Path
    text: str
    spec: SheetSpec
    folders: ReadableFolders
    language: Language = DEFAULT

    @property
    def title(self) -> str:
        return self.spec.title or name_of(self.path)

    def placed(self, failure: SpecError, key: KeyPath) -> tuple[Fault, ...]:
        from bayesspec.spec.toml.positions import in_spec

        faults = failure.at(key).in_language(self.language).faults
        return tuple(f if f.line else in_spec(f, self.text, self.path) for f in faults)

    def path_of(self, position: int) -> Path:
        name = self.spec.problems[position].file
        if is_sheet(Path(name)):
            raise error("schema", Message("sheets.nested", name=name))
        return self.folders.find(name, "spec") if self.text else Path(name)

    def as_set(self, position: int, source: Source) -> Source:
        """A problem's spec with just the questions that are set, numbered as on the sheet."""
        ids, chosen = source.spec.question_ids(), self.spec.problems[position].questions
        kept = range(len(ids)) if chosen is None else _positions(chosen, ids, position)
        return source.with_questions(kept, [f"{position + 1}.{name}" for name in ids])


def _positions(chosen: list[Cell], ids: list[str], problem: int) -> list[int]:
    names, key = list(map(str, chosen)), ("problems", problem, "questions")
    if not names:
        raise error("schema", Message("sheets.no-questions"), key)
    for n, name in enumerate(names):
        if name not in ids:
            message = Message("sheets.no-question", name=name, remedy=nearest(name, ids))
            raise error("unknown-name", message, (*key, n))
        if name in names[:n]:
            raise error("schema", Message("sheets.question-twice", name=name), (*key, n))
    return list(map(ids.index, names))


def load_sheet(
    path: Path, allowed: Iterable[Path] = (), language: Language | None = None
) -> SheetSource:
    """Read a sheet, but not its problems. A SpecError from here has its faults placed."""
    try:
        text = tidied(read_text(path, Message("sheets.a-sheet"), limits.SPEC_BYTES))
        language = language or stated_language(text)
        spec = _validated(text, path)
    except SpecError as failure:
        raise failure.in_language(language or DEFAULT) from None
    folders = ReadableFolders(path.parent, allowed)
    sheet = SheetSource(path, text, spec, folders, language or DEFAULT)
    if not spec.problems:
        fault = error("schema", Message("sheets.no-problems"))
        raise SpecError(*sheet.placed(fault, ("problems",)))
    if len(spec.problems) > limits.SHEET_PROBLEMS:
        excess = limits.too_large(Message("sheets.problems"), limits.SHEET_PROBLEMS)
        raise SpecError(*sheet.placed(excess, ("problems",)))
    return sheet


def _validated(text: str, path: Path) -> SheetSpec:
    if spec := parsed(text, SheetSpec):
        return spec
    from bayesspec.spec.toml import positions, salvage, validation_messages

    data, faults = salvage.as_toml(text, path)
    try:
        spec = SheetSpec.model_validate(data)
    except ValidationError as failure:
        wrong = validation_messages.reworded(failure, root=SheetSpec)
        faults += [positions.in_spec(fault, text, path) for fault in wrong]
    if faults or not spec:
        raise SpecError(*faults)
    return spec


def bound(title: str, paths: Iterable[Path], allowed: Iterable[Path]) -> SheetSource:
    """The sheet that holds these specs, and the problems of these sheets."""
    problems: list[SheetProblem] = []
    for path in paths:
        if not is_sheet(path):
            problems.append(SheetProblem.model_construct(file=str(path)))
            continue
        sheet = load_sheet(path, allowed)
        for n, problem in enumerate(sheet.spec.problems):
            try:
                problems.append(problem.model_copy(update={"file": str(sheet.path_of(n))}))
            except SpecError as failure:
                raise SpecError(*sheet.placed(failure, ("problems", n))) from None
    spec = SheetSpec.model_construct(title=title, problems=problems)
    return SheetSource(Path(title), "", spec, ReadableFolders(Path(), allowed))
