"""Which spec each handout in a folder came from, so that no spec takes another's name."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bayesspec.spec.finding import SUFFIX, Found

FILE = ".handouts.txt"
_EDITIONS = ("", ".student", ".key")
# What follows a stem in the names of its variants' files: NAME.01-K7M-2QX, NAME.form-K7M-2QX.
_CODE = "[0-9A-Z]{3,4}(?:-[0-9A-Z]{1,4})+"
NUMBERED = rf"[0-9]{{2,}}-{_CODE}"
FORM = rf"{NUMBERED}|form-{_CODE}|variants"
_LIKE_A_VARIANT = re.compile(rf"\.(?=(?:{FORM})(?:\.student|\.key)?$)", re.IGNORECASE)
_WORKSHEET = "worksheet:"


class Entry(NamedTuple):
    """`spec` is the spec's path from the folder of handouts."""

    stem: str
    spec: str
    title: str = ""
    topic: str = ""
    status: str = ""
    language: str = "en"


class Catalogue:
    """Entries by their spec's path. One whose spec is gone is forgotten, and its name is free."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path()
        known = _read(folder / FILE) if folder else []
        self.entries = {entry.spec: entry for entry in known if self._is_current(entry)}

    def _is_current(self, entry: Entry) -> bool:
        if entry.spec.startswith(_WORKSHEET):
            return any(name.startswith(f"{entry.stem}.") for name in os.listdir(self.folder))
        return (self.folder / entry.spec).is_file()

    def worksheet(self, stem: str) -> Entry:
        """A worksheet has no spec of its own, and is forgotten when its files are gone."""
        taken = {"index", *(entry.stem.casefold() for entry in self.entries.values())}
        free = f"{stem}.worksheet" if stem in taken else stem
        return self.entries.get(_WORKSHEET + stem, Entry(free, _WORKSHEET + stem))

    def _path(self, found: Found) -> str:
        try:
            return Path(os.path.relpath(found.path, self.folder)).as_posix()
        except ValueError:  # on another drive
            return found.path.absolute().as_posix()

    def add(self, specs: Sequence[Found]) -> None:
        """Give each new spec its own name, or else that with the folders that it is in."""
        stems = [entry.stem for entry in self.entries.values()]
        taken = {
            "index",
            *(f"{stem}{edition}".casefold() for stem in stems for edition in _EDITIONS),
        }
        for found in specs:
            if (path := self._path(found)) not in self.entries:
                stem = next(
                    stem
                    for stem in _stems(found.path)
                    if taken.isdisjoint(f"{stem}{edition}".casefold() for edition in _EDITIONS)
                )
                taken.update(f"{stem}{edition}".casefold() for edition in _EDITIONS)
                self.entries[path] = Entry(stem, path)

    def __getitem__(self, found: Found) -> Entry:
        return self.entries[self._path(found)]

    def update(self, entry: Entry) -> None:
        self.entries[entry.spec] = entry

    def content(self) -> bytes:
        lines = (json.dumps(entry, ensure_ascii=False) for entry in sorted(self.entries.values()))
        return "\n".join(lines).encode("utf-8", "backslashreplace")


def _stems(path: Path) -> Iterable[str]:
    stem = _LIKE_A_VARIANT.sub("-", path.name.removesuffix(SUFFIX).removesuffix(".toml"))
    yield stem
    for folder in Path(os.path.abspath(path)).parents[:-1]:
        yield (stem := f"{folder.name}-{stem}")
    yield from (f"{stem}-{number}" for number in range(2, 10**9))


def _read(path: Path) -> list[Entry]:
    try:
        lines = path.read_text("utf-8").split("\n")
        entries = [Entry(*map(str, json.loads(line))) for line in lines if line.startswith("[")]
    except (OSError, ValueError, TypeError):
        return []
    return [entry for entry in entries if Path(entry.stem).name == entry.stem]
