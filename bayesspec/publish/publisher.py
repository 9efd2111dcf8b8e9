"""Bringing a folder of handouts up to date, or finding what in it is stale."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from bayesspec.core.errors import UsageError, listing
from bayesspec.document import Edition
from bayesspec.document.nodes import Document
from bayesspec.formats import Format, render
from bayesspec.language import Language, Message
from bayesspec.publish import manifest, output
from bayesspec.publish.index import INDEXED, index, row, with_navigation
from bayesspec.publish.manifest import OWN, SET, HandoutFile, Manifest, ManifestEntry, edition_stem
from bayesspec.publish.sheets import KeyRow, Sheet, table_of_keys


class PublishRequest(NamedTuple):
    """What a run should write. `checking` writes nothing, and `pruning` removes stale files."""

    folder: Path
    formats: Sequence[Format]
    editions: Sequence[Edition]
    language: Language | None = None
    templates: Path | None = None
    checking: bool = False
    pruning: bool = False


class Publisher:
    """One run. `changed` is what a check would write; `stale` is what it left, by spec."""

    def __init__(self, request: PublishRequest) -> None:
        self.request, self.folder = request, request.folder
        self.manifest = Manifest(request.folder)
        self.changed: list[Path] = []
        self.published: list[str] = []
        self.removed: list[str] = []
        self.stale: dict[str, list[HandoutFile]] = {}
        self._has_begun = False

    @cached_property
    def _earlier(self) -> Mapping[str, list[HandoutFile]]:
        return self.manifest.files()

    def publish_sheet(self, entry: ManifestEntry, base: Sheet, sheet: Sheet) -> None:
        """The base problems themselves, or one variant of them."""
        group = f"form-{sheet.form}" if sheet.form else OWN
        entry = self.manifest.planned(entry, group, base.inputs(), base.options())
        stem = f"{entry.stem}.{group}" if group else entry.stem
        self._write_sheet(stem, sheet, self.request.editions, self.manifest.origin(entry, group))
        self.manifest.update(entry)

    def publish_set(
        self, entry: ManifestEntry, base: Sheet, forms: Iterable[str], sheets: Iterable[Sheet]
    ) -> None:
        """Numbered sheets, which have these form codes, and one table of their keys."""
        names = [f"{number:02}-{form}" for number, form in enumerate(forms, start=1)]
        entry = self.manifest.planned(entry, SET, base.inputs(), base.options(), names)
        origin, editions = partial(self.manifest.origin, entry, SET), self.request.editions
        with self._replacing_set(entry) as current:
            rows = []
            for name, sheet in zip(names, sheets, strict=True):
                stem = f"{entry.stem}.{name}"
                self._write_sheet(stem, sheet, (e for e in editions if e != "key"), origin(name))
                key = sheet.key() if "key" in editions else []
                rows.append(KeyRow(stem, sheet.printed_form(), key))
            for kind in self.request.formats if "key" in editions else ():
                keys = table_of_keys(base, rows, partial(self._file, kind, current))
                self._write(f"{entry.stem}.{SET}.key", with_navigation(keys, kind), kind, origin())

    @contextmanager
    def _replacing_set(self, entry: ManifestEntry) -> Iterator[set[str]]:
        """An earlier set goes only from formats in which it is written anew, and keeps a key.

        Gives the names of the files that belong to the new set too.
        """
        request, files = self.request, [f for f in self._earlier[entry.stem] if f.group == SET]
        stale = self.manifest.stale(entry, files)
        ours = [file for file in stale if output.is_ours(self.folder / file.name)]
        replaced = [file for file in ours if file.format in request.formats]
        lost = {file.edition for file in replaced}
        kept = {file.edition for file in ours if file.format not in request.formats}
        is_partial = lost - {*request.editions} or (kept and "key" in lost - kept)
        if is_partial and not (request.pruning or request.checking):
            formats = listing(sorted({file.format for file in ours}))
            raise UsageError(
                Message(
                    "command.partial-set",
                    folder=self.folder,
                    stem=entry.stem,
                    lost=listing(sorted(lost | kept)),
                    formats=formats,
                )
            )
        yield {file.name for file in {*files} - {*stale}}
        self.manifest.update(entry)
        published = set(self.published)
        self._remove(file for file in replaced if file.name not in published)

    def _file(self, kind: Format, current: Collection[str], stem: str, edition: Edition) -> str:
        name = f"{edition_stem(stem, edition)}.{kind}"
        return name if edition in self.request.editions or name in current else ""

    def _write_sheet(
        self, stem: str, sheet: Sheet, editions: Iterable[Edition], origin: str
    ) -> None:
        for edition in editions:
            document = sheet.document(edition)
            for kind in self.request.formats:
                # A student sheet is handed out by itself, and must not lead to the answers.
                page = document if edition == "student" else with_navigation(document, kind)
                self._write(edition_stem(stem, edition), page, kind, origin)

    def _write(self, stem: str, page: Document, kind: Format, origin: str) -> None:
        self._put(render(page, kind, stem, self.request.templates), origin)
        self.published.append(f"{stem}.{kind}")

    def _put(self, files: Mapping[str, bytes], origin: str = "") -> None:
        if self.request.checking:
            self.changed += output.stale(self.folder, files, origin)
        elif self._has_begun or output.stale(self.folder, files, origin):
            self._begin()
            output.write(self.folder, files, origin)

    def _remove(self, files: Iterable[HandoutFile]) -> None:
        """Last name first, so that a table of keys never outlives a sheet that it links to."""
        for name in [] if self.request.checking else sorted((f.name for f in files), reverse=True):
            self._begin()
            if output.remove(self.folder, name):
                self.removed.append(name)

    def _begin(self) -> None:
        """A run may be killed at any point, so while files change the index links to none."""
        if not self._has_begun:
            self._has_begun = True
            entries = self.manifest.entries.values()
            self._write_record([(entry._replace(status="unfinished"), [], []) for entry in entries])

    def finish(self, may_prune: bool = True) -> list[UsageError]:
        """Writes the record and the indexes, and says why any of them could not be."""
        records, listed = self.manifest, []
        files = records.files()
        if self.request.pruning and may_prune:
            self._remove(
                f for e in records.entries.values() for f in records.stale(e, files[e.stem])
            )
            files = records.files()
        for entry in list(records.entries.values()):
            own, is_orphan = files[entry.stem], records.is_orphan(entry)
            if stale := records.stale(entry, own):
                self.stale[entry.spec] = stale
            if not own and (is_orphan or entry.is_worksheet):
                del records.entries[entry.spec]
            elif not is_orphan:
                listed.append((entry, own, stale))
        return self._write_record(listed)

    def _write_record(
        self, listed: Sequence[tuple[ManifestEntry, list[HandoutFile], list[HandoutFile]]]
    ) -> list[UsageError]:
        """Each entry comes with its files, and those of them that are stale."""
        request, failures = self.request, []
        for kind in (*filter(self._has_index, INDEXED), None):
            try:
                if kind:
                    page = index((row(*each, kind) for each in listed), request.language)
                    self._put(render(page, kind, "index", request.templates))
                else:
                    self._put({manifest.FILE: self.manifest.content()})
            except UsageError as failure:
                failures.append(failure)
        return failures

    def _has_index(self, kind: Format) -> bool:
        """One that an earlier run wrote must not go on linking to what is now stale."""
        is_left = not self.request.checking and output.is_ours(self.folder / f"index.{kind}")
        return is_left or any(each in self.request.formats for each in INDEXED[kind])
