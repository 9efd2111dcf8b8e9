"""A spec file to a validated `Source`. What explains a faulty file is imported only for one."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeVar

import tomli
from pydantic import ValidationError

from bayesspec.core import limits
from bayesspec.core.errors import Fault, KeyPath, SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.core.reading import read_text, tidied
from bayesspec.language import DEFAULT, LANGUAGES, Language, Message, verbatim
from bayesspec.numbers.values import WrittenDecimal
from bayesspec.spec.fields import SpecSection
from bayesspec.spec.finding import name_of
from bayesspec.spec.schema import Question, Spec

Root = TypeVar("Root", bound=SpecSection)

# TOML that has no backslash between double quotes, where `\theta` would be a tab and "heta".
_NO_ESCAPES = (
    r"""(?:[^"'#]++|#.*+|'''(?s:.*?)'{3,5}|'.*?'|"{3}[^\\]*?"{3,5}|"(?!"")[^"\\\n]*+")*+"""
)
# A key of very many parts, or an integer of very many digits: either is slow to work with.
_OUTSIZED = rf"(?m)^(?:[^.\n]*+\.){{{limits.NESTING}}}|0[xob]\w{{1000}}"
# A file that is not even TOML may still say, as typed, what language its author reads.
_LANG = rf"(?m)^\s*lang\W+({'|'.join(LANGUAGES)})\b"


class Source(NamedTuple):
    """A spec with its text. It has `faults` if parts had to be left out for the rest to be read."""

    path: Path
    text: str
    spec: Spec
    folders: ReadableFolders
    faults: tuple[Fault, ...] = ()
    # Whether the questions came from the command line or a program, and so are on no line.
    asked: bool = False
    # That of its errors, if the user has chosen one in place of the spec's.
    language: Language | None = None
    # Where each question stands in the file, if a sheet has chosen among them.
    kept: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return name_of(self.path)

    def asking(self, query: str, answer: object = None, **keys: object) -> "Source":
        """The same problem with this one question in place of its own."""
        try:
            question = Question.model_validate({"ask": tidied(query), **keys})
        except ValidationError as failure:
            from bayesspec.spec.toml.validation_messages import reworded

            raise SpecError(*reworded(failure, ("question", 0))).in_language(
                self.spec.lang
            ) from None
        question = question.model_copy(update={"expect": answer})
        spec = self.spec.model_copy(update={"question": [question], "expect_error": None})
        return self._replace(spec=spec, asked=True)

    def place(self, fault: Fault) -> Fault:
        """The fault with its file, line and column, and in the language of its reader."""
        fault = fault._replace(language=self.language or self.spec.lang)
        if fault.line:
            return fault
        from bayesspec.spec.toml import positions

        if self.asked and fault.key[:1] == ("question",):
            return positions.in_query(fault, self.spec.question[0].ask)
        match fault.key:
            case ("question", int(n), *rest) if self.kept:
                fault = fault._replace(key=("question", self.kept[n], *rest))
        return positions.in_spec(fault, self.text, self.path)

    def with_questions(self, positions: Iterable[int], ids: Sequence[str]) -> "Source":
        """The same problem with only these questions. `ids` names all that it has now."""
        chosen = list(positions)
        questions = [self.spec.question[n].model_copy(update={"id": ids[n]}) for n in chosen]
        return self._replace(
            spec=self.spec.model_copy(update={"question": questions}),
            kept=tuple(self.kept[n] if self.kept else n for n in chosen),
        )

    def locate(self, key: KeyPath) -> Fault:
        """The place of a key, as a fault with no message."""
        return self.place(Fault("schema", verbatim(""), key))

    def question_lines(self) -> list[int]:
        """The line on which each question starts."""
        count = len(self.spec.question)
        before = f"\n{self.text}".split("\n[[question]]")[:-1]
        if len(before) == count and not self.asked:
            return list(accumulate(piece.count("\n") + 1 for piece in before))
        return [self.locate(("question", n)).line for n in range(count)]


def load(path: Path, allowed: Iterable[Path] = (), language: Language | None = None) -> Source:
    """Read a spec file. A SpecError from here has its faults placed."""
    try:
        text = read_text(path, Message("command.a-spec"), limits.SPEC_BYTES)
    except SpecError as failure:
        raise failure.in_language(language or DEFAULT) from None
    return loads(text, path, allowed, language)


def loads(
    text: str, path: Path, allowed: Iterable[Path] = (), language: Language | None = None
) -> Source:
    text = tidied(text)
    folders = ReadableFolders(path.parent, tuple(allowed))
    if spec := parsed(text, Spec):
        return Source(path, text, spec, folders, language=language)
    from bayesspec.spec.toml.salvage import salvage

    language = language or stated_language(text) or DEFAULT
    try:
        spec, faults = salvage(text, path)
    except SpecError as failure:
        raise failure.in_language(language) from None
    return Source(
        path,
        text,
        spec,
        folders,
        SpecError(*faults).in_language(language).faults,
        language=language,
    )


def parsed(text: str, root: type[Root]) -> Root | None:
    """What the text declares, unless it has a fault or may have one."""
    if _needs_a_closer_look(text):
        return None
    try:
        return root.model_validate(tomli.loads(text, parse_float=WrittenDecimal))
    except (ValueError, ArithmeticError, RecursionError):
        return None


def stated_language(text: str) -> Language | None:
    return stated[1] if (stated := re.search(_LANG, text)) else None


def _needs_a_closer_look(text: str) -> bool:
    """Whether TOML may accept something here that it had better not."""
    if "\\" in text and not re.fullmatch(_NO_ESCAPES, text):
        return True
    if _is_deep(text):
        return True
    is_large = len(text) > 4000 or text.count(".") >= limits.NESTING
    return is_large and bool(re.search(_OUTSIZED, text))


def _is_deep(text: str) -> bool:
    """Whether its braces, those in quotations too, nest half-way to the limit."""
    if text.count("{") < limits.NESTING // 2:
        return False
    steps = (1 if brace == "{" else -1 for brace in re.findall("[{}]", text))
    return max(accumulate(steps)) >= limits.NESTING // 2
