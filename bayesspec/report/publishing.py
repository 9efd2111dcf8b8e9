"""Bringing a folder of handouts up to date, or finding what in it is stale."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bayesspec.report import catalogue, output
from bayesspec.report.catalogue import Catalogue, Entry
from bayesspec.report.document import Document, Edition, Language
from bayesspec.report.formats import Format, render
from bayesspec.report.index import index

EDITIONS: tuple[Edition, ...] = ("solution", "student", "key")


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

    def _put(self, files: Mapping[str, bytes]) -> None:
        self.changed += (output.stale if self.checking else output.write)(self.folder, files)

    def withdraw(self, stem: str) -> None:
        """An old handout must not outlive the answers in it."""
        for each in () if self.checking else self.formats:
            for edition in EDITIONS:
                output.remove(self.folder, f"{edition_stem(stem, edition)}.{each}")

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
        for each in formats if entry.status not in ("failed", "error") else ():
            for edition in EDITIONS:
                name = f"{edition_stem(entry.stem, edition)}.{each}"
                if (self.folder / name).is_file():
                    yield name, edition if each == formats[0] else f"{edition}-{each}"
