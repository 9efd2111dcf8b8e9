"""The record of a folder of handouts: whose each name is, and what its files are made from.

Each file carries its origin, a hash of what it was made from. It is current while the record
gives the same hash, so no edit, merge or killed run can make an old file pass for a new one.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, cast

import tomli
from pydantic import TypeAdapter

from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from bayesspec.core.files import checksum
from bayesspec.core.reading import read_text, tidied
from bayesspec.document import EDITIONS, Edition
from bayesspec.formats import FORMATS
from bayesspec.language import DEFAULT, Language, Message
from bayesspec.publish import output
from bayesspec.spec.finding import SpecPath, name_of

FILE = ".handouts.txt"
# Files that must agree form a group: a problem's own, its set of variants, or one `form-CODE`.
OWN, SET = "", "variants"
# What stands for the form code in the name of a student's paper, where nothing varies.
COPY = "same-for-all"
_CODE = "[0-9A-Z]{3,4}(?:-[0-9A-Z]{1,4})+"
_GROUP = rf"(?P<form>form-{_CODE})|(?P<set>(?P<sheet>[0-9]{{2,}}-(?:{_CODE}|{COPY}))|{SET})"
_EDITION = rf"(?:\.(?P<edition>{'|'.join(each for each in EDITIONS if each != 'solution')}))?"
_LIKE_A_VARIANT = re.compile(rf"\.(?=(?:{_GROUP}){_EDITION}$)", re.IGNORECASE)
_NAME = re.compile(rf"(?P<stem>.*?)(?:\.(?:{_GROUP}))?{_EDITION}", re.DOTALL)
_WORKSHEET = "worksheet:"


def edition_stem(stem: str, edition: Edition) -> str:
    return stem if edition == "solution" else f"{stem}.{edition}"


class Recipe(NamedTuple):
    """What a group was last made from, beside its spec.

    That is other files, a hash of the multiple-choice options, and for a set its sheets' names.
    """

    inputs: Sequence[str] = ()
    options: str = ""
    sheets: Sequence[str] = ()


class ManifestEntry(NamedTuple):
    """Paths lead from the folder of handouts. `recipes` are by group."""

    stem: str
    spec: str
    title: str = ""
    topic: str = ""
    status: str = ""
    language: Language = DEFAULT
    recipes: Mapping[str, Recipe] = {}

    @property
    def is_worksheet(self) -> bool:
        return self.spec.startswith(_WORKSHEET)


class HandoutFile(NamedTuple):
    name: str
    group: str
    edition: Edition
    format: str
    sheet: str = ""

    @property
    def is_table(self) -> bool:
        return self.group == SET and not self.sheet


class Manifest:
    """Entries by their spec's path. One whose spec is gone is an orphan, and its name is free."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path()
        self.entries = {entry.spec: entry for entry in _read(folder / FILE)} if folder else {}
        self._content_of = cache(lambda path: _content(self._located(path)))

    def _path(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.folder)).as_posix()
        except ValueError:  # on another drive
            return path.absolute().as_posix()

    def _located(self, path: str) -> Path:
        """The folder may be a link, from which `..` would lead somewhere else."""
        return Path(os.path.abspath(self.folder / path))

    def is_orphan(self, entry: ManifestEntry) -> bool:
        return not entry.is_worksheet and not os.path.isfile(self._located(entry.spec))

    def add(self, specs: Sequence[SpecPath]) -> None:
        """Give each new spec its own name, or else that with the folders that it is in."""
        orphans = {e.stem.casefold(): e for e in self.entries.values() if self.is_orphan(e)}
        taken = _names(e.stem for e in self.entries.values() if e.stem.casefold() not in orphans)
        for found in specs:
            if (path := self._path(found.path)) not in self.entries:
                stem = next(s for s in _stems(found.path) if _is_free(s, taken))
                taken |= _names([stem])
                moved = orphans.get(stem.casefold(), ManifestEntry(stem, path))
                self.entries.pop(moved.spec, None)
                self.update(moved._replace(spec=path))

    def worksheet(self, title: str) -> ManifestEntry:
        """A worksheet has no spec of its own, and is known by its title."""
        stem = re.sub(r"\W+", "-", title).strip("-")[:60].lower() or "worksheet"
        known = [e for e in self.entries.values() if e.is_worksheet and e.title == title]
        taken = _names(entry.stem for entry in self.entries.values())
        free = next(each for each in _numbered(stem) if _is_free(each, taken))
        return known[0] if known else ManifestEntry(free, _WORKSHEET + free, title)

    def __getitem__(self, found: SpecPath) -> ManifestEntry:
        return self.entries[self._path(found.path)]

    def update(self, entry: ManifestEntry) -> None:
        self.entries[entry.spec] = entry

    def files(self) -> defaultdict[str, list[HandoutFile]]:
        """The handouts that are in the folder now, by their entry's stem."""
        stems, found = {entry.stem for entry in self.entries.values()}, defaultdict(list)
        for name in sorted(os.listdir(self.folder)) if self.folder.is_dir() else ():
            stem, _, suffix = name.rpartition(".")
            if suffix in FORMATS and stem in stems:
                found[stem].append(HandoutFile(name, OWN, "solution", suffix))
            elif suffix in FORMATS and (parts := _NAME.fullmatch(stem)):
                group = SET if parts["set"] else parts["form"] or OWN
                edition = cast(Edition, parts["edition"] or "solution")
                found[parts["stem"]].append(
                    HandoutFile(name, group, edition, suffix, parts["sheet"] or "")
                )
        return found

    def planned(
        self,
        entry: ManifestEntry,
        group: str,
        inputs: Iterable[Path],
        options: Sequence[object],
        sheets: Sequence[str] = (),
    ) -> ManifestEntry:
        """The entry as it will be once this group is written."""
        others = [path for path in map(self._path, inputs) if path != entry.spec]
        recipe = Recipe(others, _hashed(options) if options else "", sheets)
        return entry._replace(recipes={**entry.recipes, group: recipe})

    def note_contents(self, specs: Iterable[SpecPath]) -> None:
        """Hash the specs before they are solved, so that a save during the run is noticed."""
        for found in specs:
            self._content_of(self._path(found.path))

    def origin(self, entry: ManifestEntry, group: str, sheet: str = "") -> str:
        """The origin that a file made now would have. A sheet's does not depend on its set."""
        inputs, options, sheets = entry.recipes.get(group, Recipe())
        contents = list(map(self._content_of, (entry.spec, *inputs)))
        return _hashed([contents, options, () if sheet else sheets])

    def stale(self, entry: ManifestEntry, files: Sequence[HandoutFile]) -> list[HandoutFile]:
        """Pick out the stale files. A table of keys is stale if a sheet that it links to is."""
        if self.is_orphan(entry):
            return list(files)
        sheets = set(entry.recipes.get(SET, Recipe()).sheets)
        found = {
            file
            for file in files
            if (file.sheet and sheets and file.sheet not in sheets)
            or not self._is_current(entry, file)
        }
        mixed = {
            f.format for f in found if f.sheet in sheets and output.is_ours(self.folder / f.name)
        }
        return [f for f in files if f in found or (f.is_table and f.format in mixed)]

    def _is_current(self, entry: ManifestEntry, file: HandoutFile) -> bool:
        if origin := output.origin_of(self.folder, file.name):
            return origin == self.origin(entry, file.group, file.sheet)
        recipe = entry.recipes.get(file.group, Recipe())
        # It is from version 0.1.0, or was saved again by an editor: only its date can tell.
        inputs = [path for each in entry.recipes.values() for path in (entry.spec, *each.inputs)]
        written = _date(self.folder / file.name)
        is_newer = all(_date(self._located(path)) <= written for path in inputs)
        return is_newer and not recipe.options and not (file.is_table and recipe.sheets)

    def content(self) -> bytes:
        entries = sorted(self.entries.values(), key=lambda entry: (entry.stem, entry.spec))
        lines = (json.dumps(entry, ensure_ascii=False, sort_keys=True) for entry in entries)
        return "\n".join(lines).encode("utf-8", "backslashreplace")


def _hashed(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:16]


def _content(path: Path) -> str:
    """A spec's comments and layout are no part of it. Whatever cannot be read has none."""
    with suppress(OSError, ValueError, RecursionError, SpecError):
        if path.suffix != ".toml":
            return checksum(path) if path.is_file() else ""
        text = tidied(read_text(path, Message("command.a-spec"), limits.SPEC_BYTES))
        return _hashed(repr(tomli.loads(text, parse_float=str)))
    return ""


def _date(path: Path) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0


def _names(stems: Iterable[str]) -> set[str]:
    return {edition_stem(stem, edition).casefold() for stem in stems for edition in EDITIONS}


def _is_free(stem: str, taken: set[str]) -> bool:
    return stem.casefold() != "index" and taken.isdisjoint(_names([stem]))


def _stems(path: Path) -> Iterable[str]:
    stem = _LIKE_A_VARIANT.sub("-", name_of(path))
    for folder in Path(os.path.abspath(path)).parents[:-1]:
        yield stem
        stem = f"{folder.name}-{stem}"
    yield from _numbered(stem)


def _numbered(stem: str) -> Iterable[str]:
    return (f"{stem}-{number}" if number > 1 else stem for number in range(1, 10**9))


def _read(path: Path) -> list[ManifestEntry]:
    try:
        lines = path.read_text("utf-8").split("\n")
        rows = [json.loads(line) for line in lines if line.startswith("[")]
        entries = TypeAdapter(list[ManifestEntry]).validate_python(rows)
    except (OSError, ValueError):
        return []
    return [entry for entry in entries if Path(entry.stem).name == entry.stem]
