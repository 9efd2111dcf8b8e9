"""The text of a spec or a network file, however its editor saved it."""

import os
import stat
import unicodedata
from pathlib import Path

from bayesspec.core import limits
from bayesspec.core.errors import Code, Fault, SpecError, nearest

_HOW_TO_SAVE = "save it as UTF-8 (in Notepad: File, Save as, Encoding)"


def tidied(text: str) -> str:
    """The text without a byte order mark, in one normal form and with one kind of line end."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def placed(fault: Fault, path: Path, text: str = "", at: int = 0) -> Fault:
    """The fault at this position in a file's text."""
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return fault._replace(path=str(path), line=line, column=column)


def read_text(path: Path, what: str, most_bytes: int) -> str:
    def refusal(code: Code, message: str, before: str = "") -> SpecError:
        return SpecError(placed(Fault(code, message), path, before, len(before)))

    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not an ordinary file"
            raise refusal("syntax", f"this is {kind}; name the file of {what}")
        if status.st_size > most_bytes:
            remedy = "split it, or move its data to a CSV file"
            excess = limits.too_large("this file has too many bytes", most_bytes, remedy)
            raise refusal("too-large", excess.faults[0].message)
        with open(path, "rb", buffering=0) as file:
            return file.read().decode()
    except UnicodeDecodeError as failure:
        before = tidied(failure.object[: failure.start].decode())
        raise refusal("syntax", f"this file is not UTF-8 text; {_HOW_TO_SAVE}", before) from None
    except FileNotFoundError:
        raise refusal("syntax", f"there is no such file; {_instead_of(path)}") from None
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", None) or failure
        message = f"this file cannot be read ({reason}); check its name and its permissions"
        raise refusal("syntax", message) from None


def _instead_of(path: Path) -> str:
    try:
        names = sorted(
            name for name in os.listdir(path.parent) if ".toml" in name and name != path.name
        )
    except OSError:
        names = []
    return nearest(path.name, names) if names else "check its name and its folder"
