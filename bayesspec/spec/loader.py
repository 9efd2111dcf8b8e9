"""A spec file to a validated `Source`. What explains a faulty file is imported only for one."""

import re
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import tomli
from pydantic import ValidationError

from bayesspec.core import limits
from bayesspec.core.errors import Fault, SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.core.reading import read_text, tidied
from bayesspec.numbers.values import WrittenDecimal
from bayesspec.spec.finding import SUFFIX
from bayesspec.spec.schema import Question, Spec

# TOML that has no backslash between double quotes, where `\theta` would be a tab and "heta".
_NO_ESCAPES = (
    r"""(?:[^"'#]++|#.*+|'''(?s:.*?)'{3,5}|'.*?'|"{3}[^\\]*?"{3,5}|"(?!"")[^"\\\n]*+")*+"""
)
# A key of very many parts, or an integer of very many digits: either is slow to work with.
_OUTSIZED = rf"(?m)^(?:[^.\n]*+\.){{{limits.NESTING}}}|0[xob]\w{{1000}}"


class Source(NamedTuple):
    """A spec with its text. It has `faults` if parts had to be left out for the rest to be read."""

    path: Path
    text: str
    spec: Spec
    folders: ReadableFolders
    faults: tuple[Fault, ...] = ()
    # Whether the questions came from the command line or a program, and so are on no line.
    asked: bool = False

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX).removesuffix(".toml")

    def asking(self, query: str, answer: object = None, **keys: object) -> "Source":
        """The same problem with this one question in place of its own."""
        try:
            question = Question.model_validate({"ask": tidied(query), **keys})
        except ValidationError as failure:
            from bayesspec.spec.toml.validation_messages import reworded

            raise SpecError(*reworded(failure, ("question", 0))) from None
        question = question.model_copy(update={"expect": answer})
        spec = self.spec.model_copy(update={"question": [question], "expect_error": None})
        return self._replace(spec=spec, asked=True)

    def place(self, fault: Fault) -> Fault:
        """The fault with its file, line and column."""
        if fault.line:
            return fault
        from bayesspec.spec.toml import positions

        if self.asked and fault.key[:1] == ("question",):
            return positions.in_query(fault, self.spec.question[0].ask)
        return positions.in_spec(fault, self.text, self.path)

    def question_lines(self) -> list[int]:
        """The line on which each question starts."""
        count = len(self.spec.question)
        before = f"\n{self.text}".split("\n[[question]]")[:-1]
        if len(before) == count and not self.asked:
            return list(accumulate(piece.count("\n") + 1 for piece in before))
        return [self.place(Fault("schema", "", ("question", n))).line for n in range(count)]


def load(path: Path, allowed: Iterable[Path] = ()) -> Source:
    """Read a spec file. A SpecError from here has its faults placed."""
    return loads(read_text(path, "a spec", limits.SPEC_BYTES), path, allowed)


def loads(text: str, path: Path, allowed: Iterable[Path] = ()) -> Source:
    text = tidied(text)
    folders = ReadableFolders(path.parent, tuple(allowed))
    if not _needs_a_closer_look(text):
        try:
            spec = Spec.model_validate(tomli.loads(text, parse_float=WrittenDecimal))
            return Source(path, text, spec, folders)
        except (ValueError, ArithmeticError, RecursionError):
            pass
    from bayesspec.spec.toml.salvage import salvage

    spec, faults = salvage(text, path)
    return Source(path, text, spec, folders, faults)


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
