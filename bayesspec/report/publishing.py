"""Bringing a folder of handouts up to date, or finding what in it is stale."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from bayesspec.report import catalogue, output
from bayesspec.report.catalogue import FORM, NUMBERED, Catalogue, Entry
from bayesspec.report.document import Document, Edition, Language
from bayesspec.report.formats import Format, render
from bayesspec.report.index import index
from bayesspec.report.sheets import KeyRow, Sheet, table_of_keys

EDITIONS: tuple[Edition, ...] = ("solution", "student", "key")
_VARIANT_FILE = re.compile(rf"(.*)\.({FORM})(?:\.student|\.key)?\.(?:md|html|pdf|docx)", re.DOTALL)


def edition_stem(stem: str, edition: Edition) -> str:
    return stem if edition == "solution" else f"{stem}.{edition}"


class Publisher:
    """If it is `checking`, nothing is written, and `changed` is what would have been."""

    def __init__(
        self, folder: Path, formats: Sequence[Format], templates: Path | None, checking: bool
    ) -> None:
        self.folder, self.formats, self.templates, self.checking = (
            folder,
            formats,
            templates,
            checking,
        )
        self.catalogue = Catalogue(folder)
        self.changed: list[Path] = []
        self.published: list[str] = []

    def publish(self, stem: str, document: Document, formats: Sequence[Format] = ()) -> None:
        for files in [
            render(document, each, stem, self.templates) for each in formats or self.formats
        ]:
            self._put(files)
            self.published.append(next(iter(files)))

    def publish_sheet(self, stem: str, sheet: Sheet, editions: Iterable[Edition]) -> None:
        for edition in editions:
            self.publish(edition_stem(stem, edition), sheet.document(edition))

    def publish_set(
        self, stem: str, base: Sheet, sheets: Iterable[Sheet], editions: Collection[Edition]
    ) -> None:
        """Numbered sheets and one table of their keys, in place of any earlier set."""
        rows = []
        for number, sheet in enumerate(sheets, start=1):
            name = f"{stem}.{number:02}-{sheet.form}"
            self.publish_sheet(name, sheet, (each for each in editions if each != "key"))
            rows.append(
                KeyRow(name, sheet.printed_form(), sheet.key() if "key" in editions else [])
            )
        self._remove_other_sheets(stem, {row.stem for row in rows})
        for each in self.formats if "key" in editions else ():
            keys = table_of_keys(base, rows, partial(self._file, each, editions))
            self.publish(f"{stem}.variants.key", keys, [each])

    def _file(self, kind: Format, made: Collection[Edition], stem: str, edition: Edition) -> str:
        name = f"{edition_stem(stem, edition)}.{kind}"
        return name if edition in made or (self.folder / name).is_file() else ""

    def _remove_other_sheets(self, stem: str, kept: Collection[str]) -> None:
        """A sheet must not outlive its row in the table of keys, nor the table its sheets."""
        files = self._variant_files.get(stem, {})
        numbered = {form for form in files.values() if re.fullmatch(NUMBERED, form)}
        others = {form for form in numbered if f"{stem}.{form}" not in kept}
        for name, form in files.items():
            if form in others and self.checking:
                self.changed.append(self.folder / name)
            elif others and form in (*others, "variants") and not self.checking:
                output.remove(self.folder, name)

    @cached_property
    def _variant_files(self) -> dict[str, dict[str, str]]:
        """For each stem, its variants' files that were here at the start, with their forms."""
        found: dict[str, dict[str, str]] = {}
        with suppress(OSError):
            for match in filter(
                None, map(_VARIANT_FILE.fullmatch, sorted(os.listdir(self.folder)))
            ):
                found.setdefault(match[1], {})[match[0]] = match[2]
        return found

    def _put(self, files: Mapping[str, bytes]) -> None:
        self.changed += (output.stale if self.checking else output.write)(self.folder, files)

    def withdraw(self, stem: str) -> None:
        """An old handout must not outlive the answers in it."""
        for each in () if self.checking else self.formats:
            names = [f"{edition_stem(stem, edition)}.{each}" for edition in EDITIONS]
            names += [name for name in self._variant_files.get(stem, ()) if name.endswith(each)]
            for name in names:
                output.remove(self.folder, name)

    def finish(self, language: Language | None) -> None:
        """The index: in Markdown for Markdown handouts, and in HTML for all the others."""
        self._put({catalogue.FILE: self.catalogue.content()})
        entries = self.catalogue.entries.values()
        if "md" in self.formats:
            self.publish("index", index(entries, lambda e: self._links(e, "md"), language), ["md"])
        if set(self.formats) != {"md"}:
            page = index(entries, lambda e: self._links(e, "html", "pdf", "docx"), language)
            self.publish("index", page, ["html"])

    def _links(self, entry: Entry, *formats: Format) -> Iterator[tuple[str, str]]:
        stems: dict[str, str] = {edition: edition_stem(entry.stem, edition) for edition in EDITIONS}
        stems["variants"] = f"{entry.stem}.variants.key"
        for each in formats if entry.status not in ("failed", "error") else ():
            for kind, stem in stems.items():
                if (self.folder / f"{stem}.{each}").is_file():
                    yield f"{stem}.{each}", kind if each == formats[0] else f"{kind}-{each}"
