"""Which files a spec may read: a spec from someone else must not reach the rest of the disk."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from bayesspec.core.errors import error, listing, nearest
from bayesspec.language import Message

FileKind = Literal["table", "network", "image", "spec"]

_NETWORK = re.compile(r"[a-zA-Z][\w+.-]+:|[\\/]{2}")
_SUFFIXES: dict[FileKind, tuple[str, ...]] = {
    "table": (".csv", ".tsv", ".xlsx", ".xlsm"),
    "network": (".bif",),
    "spec": (".toml",),
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"),
}


class ReadableFolders:
    """The spec's own folder, and the others that the user has named or allowed."""

    def __init__(self, home: Path, allowed: Iterable[Path] = ()) -> None:
        self.home, self.allowed = home, tuple(allowed)
        # The files that the spec depends on, whether or not they are there yet.
        self.sought: set[Path] = set()

    def find(self, name: str, kind: FileKind) -> Path:
        """The existing local file that a spec calls `name`."""
        if _NETWORK.match(name) or "\0" in name:
            raise error("bad-data", Message("files.not-local", name=name))
        path = self.home / name.replace("\\", "/")
        try:
            real = path.resolve()
            if objection := self._objection(name, real, kind):
                raise error("bad-data", objection)
            self.sought.add(path)
            if real.is_file():
                return path
            others = real.parent.glob(f"[!.]*{path.suffix[:9]}")
            siblings = sorted(p.name for p in others if not self._objection(name, p, kind))
        except (OSError, RuntimeError, ValueError) as failure:
            raise error(
                "bad-data", Message("files.cannot-open", name=name, failure=failure)
            ) from None
        remedy = nearest(path.name, siblings) if siblings else Message("files.relative-name")
        raise error("bad-data", Message("files.no-file", name=name, remedy=remedy))

    def _objection(self, name: str, real: Path, kind: FileKind) -> Message | None:
        roots = [root.resolve() for root in (self.home, Path.cwd(), *self.allowed)]
        routes = [real.relative_to(root).parts for root in roots if real.is_relative_to(root)]
        if not routes:
            return Message("files.outside", name=name)
        if all(any(part.startswith(".") for part in route) for route in routes):
            return Message("files.hidden", name=name)
        if not real.is_relative_to(roots[0]) and real.suffix.lower() not in _SUFFIXES[kind]:
            return Message(
                "files.outside-suffix", name=name, suffixes=listing(_SUFFIXES[kind], "or")
            )
        return None


def checksum(path: Path) -> str:
    """A hash of a file's content that ignores its line ends and byte order mark."""
    from hashlib import sha256

    with path.open("rb") as file:
        digest = sha256(file.read(len(BOM_UTF8)).removeprefix(BOM_UTF8).replace(b"\r", b""))
        while chunk := file.read(2**20):
            digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()
