"""The text of a spec or a network file, however its editor saved it."""

import os
import stat
import unicodedata
from pathlib import Path

from bayesspec.core import limits
from bayesspec.core.errors import Code, Fault, SpecError, nearest
from bayesspec.language import Message

_HOW_TO_SAVE = Message("files.save-as-utf8")


def tidied(text: str) -> str:
    """The text without a byte order mark, in one normal form and with one kind of line end."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def placed(fault: Fault, path: Path, text: str = "", at: int = 0) -> Fault:
    """The fault at this position in a file's text."""
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return fault._replace(path=str(path), line=line, column=column)


def read_text(
    path: Path, what: Message, most_bytes: int, how_to_save: Message = _HOW_TO_SAVE
) -> str:
    def refusal(code: Code, message: Message, before: str = "") -> SpecError:
        return SpecError(placed(Fault(code, message), path, before, len(before)))

    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            kind = (
                Message("files.a-folder")
                if stat.S_ISDIR(status.st_mode)
                else Message("files.special-file")
            )
            raise refusal("syntax", Message("files.not-a-file", kind=kind, what=what))
        if status.st_size > most_bytes:
            excess = limits.too_large(Message("files.file-size"), most_bytes)
            raise refusal("too-large", excess.faults[0].text)
        with open(path, "rb", buffering=0) as file:
            return file.read().decode()
    except UnicodeDecodeError as failure:
        before = tidied(failure.object[: failure.start].decode())
        raise refusal(
            "syntax", Message("files.not-utf8", how_to_save=how_to_save), before
        ) from None
    except FileNotFoundError:
        raise refusal("syntax", Message("files.no-such-file", remedy=_instead_of(path))) from None
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", None) or failure
        raise refusal("syntax", Message("files.unreadable-file", reason=reason)) from None


def _instead_of(path: Path) -> Message:
    suffix = path.suffix if path.suffix in (".csv", ".tsv") else ".toml"
    try:
        names = sorted(
            name for name in os.listdir(path.parent) if suffix in name and name != path.name
        )
    except OSError:
        names = []
    return nearest(path.name, names) if names else Message("files.check-name")
