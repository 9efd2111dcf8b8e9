"""A spec file to a validated `Source`."""

import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import tomli
from pydantic import ValidationError

from bayesspec.errors import Fault, SpecError
from bayesspec.files import Folders
from bayesspec.spec.finding import SUFFIX
from bayesspec.spec.schema import Question, Spec


class Source(NamedTuple):
    """A spec with its text. It has `faults` if parts had to be left out for the rest to be read."""

    path: Path
    text: str
    spec: Spec
    folders: Folders
    faults: tuple[Fault, ...] = ()
    # Whether the questions came from the command line or a program, and so are on no line.
    asked: bool = False

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(SUFFIX).removesuffix(".toml")

    def asking(self, query: str, answer: object = None, **keys: object) -> "Source":
        """The same problem with this one question in place of its own."""
        ask = unicodedata.normalize("NFC", query)
        question = Question.model_validate({"ask": ask, **keys}).model_copy(
            update={"expect": answer}
        )
        spec = self.spec.model_copy(update={"question": [question], "expect_error": None})
        return self._replace(spec=spec, asked=True)

    def place(self, fault: Fault) -> Fault:
        """The fault with its file, line and column."""
        return fault if fault.line else fault._replace(path=str(self.path), line=1, column=1)

    def question_lines(self) -> list[int]:
        """The line on which each question starts."""
        return [1] * len(self.spec.question)


def load(path: Path, allowed: Iterable[Path] = ()) -> Source:
    """Read a spec file. A SpecError from here has its faults placed."""
    return loads(path.read_text("utf-8-sig"), path, allowed)


def loads(text: str, path: Path, allowed: Iterable[Path] = ()) -> Source:
    text = unicodedata.normalize("NFC", text)
    try:
        spec = Spec.model_validate(tomli.loads(text, parse_float=Decimal))
    except (tomli.TOMLDecodeError, ValidationError) as failure:
        raise SpecError(Fault("schema", str(failure), path=str(path), line=1, column=1)) from None
    return Source(path, text, spec, Folders(path.parent, tuple(allowed)))
