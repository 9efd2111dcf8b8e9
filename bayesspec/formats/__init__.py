"""The table of formats. Each one's module is imported only when it is used."""

import re
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from bayesspec.core.errors import UsageError, listing
from bayesspec.language import Message

if TYPE_CHECKING:
    from bayesspec.document.nodes import Document

# The suffix of a file's name.
Format = str


class FormatType(NamedTuple):
    """Its `module` has `files(document, stem, templates)`, and needs these optional `extras`.

    A text format has a `comment` in which to carry the mark of a file that we wrote. One that is
    `templated` is read on a screen: it takes a user's templates, and has an index of its own. One
    that `binds` has `together(documents)` and `joined(files)` too.
    """

    module: str
    extras: tuple[str, ...] = ()
    comment: bytes = b""
    templated: bool = False
    binds: bool = False


MARKUP_COMMENT = b"\n<!-- %s -->\n"
FORMATS: dict[Format, FormatType] = {
    "md": FormatType("markdown", comment=MARKUP_COMMENT, templated=True),
    "html": FormatType("html", comment=MARKUP_COMMENT, templated=True),
    "pdf": FormatType("pdf", ("typst", "pypdf"), binds=True),
    "docx": FormatType("word", ("docx", "typst")),
    "tex": FormatType("tex", comment=b"%% %s\n"),
}
TEMPLATED = [name for name, entry in FORMATS.items() if entry.templated]
# Each is a module of `banks`, with its `SITE`.
QUIZ_SITES = ("moodle", "canvas")


def render(
    document: "Document", format: Format, stem: str, templates: Path | None = None
) -> dict[str, bytes]:
    """File name to content: `STEM.EXT` first, then any files that it links."""
    files: dict[str, bytes] = _writer(format).files(document, stem, templates)
    return files


def figures_folder(name: str) -> str:
    """Where the pictures go that the file `STEM.EXT` links, if its format links any."""
    stem, _, suffix = name.rpartition(".")
    if suffix == "tex":
        # TeX reads this name, so nothing in it may be a command.
        return re.sub(r"[^\w.-]", lambda found: f"+{ord(found[0]):x}+", name) + ".figures"
    return f"{stem}.figures" if suffix == "md" else ""


def render_together(documents: "Sequence[Document]", format: Format) -> bytes:
    """One file for two-sided printing, in which each document starts on a fresh leaf."""
    content: bytes = _writer(format).together(documents)
    return content


def join(files: Sequence[bytes], format: Format) -> bytes:
    """Several from `render_together` as one."""
    content: bytes = files[0] if len(files) == 1 else _writer(format).joined(files)
    return content


def _writer(format: Format) -> ModuleType:
    if format not in FORMATS:
        raise UsageError(
            Message("command.no-format", format=format, formats=listing(FORMATS, "or"))
        )
    if not all(map(find_spec, FORMATS[format].extras)):
        raise UsageError(Message("command.needs-extra", format=format))
    return import_module(f"{__name__}.{FORMATS[format].module}")
