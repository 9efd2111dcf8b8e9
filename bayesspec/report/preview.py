"""Pages made on request from the specs as they are now, which reload when those change."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from bayesspec.check.verdicts import Verdict, check_file
from bayesspec.errors import SpecError, UsageError
from bayesspec.report.catalogue import Catalogue, Entry
from bayesspec.report.document import Document, Edition, Language, Section, Verbatim
from bayesspec.report.failures import describe
from bayesspec.report.formats import html
from bayesspec.report.handout import Handout
from bayesspec.report.index import described, index
from bayesspec.report.phrases import Phrases
from bayesspec.report.publishing import EDITIONS, edition_stem
from bayesspec.spec.finding import Found, find_specs

_WATCHER = """(async function watch() {
  try {
    const reply = await fetch(location.pathname + "?stamp");
    if (reply.ok && await reply.text() !== "%s") return location.reload();
  } catch {}
  setTimeout(watch, 200);
})();"""
_INDEX = "index.html"


class Preview:
    def __init__(
        self,
        paths: list[Path],
        allowed: list[Path],
        language: Language | None,
        templates: Path | None,
    ) -> None:
        self.paths, self.allowed, self.language, self.templates = (
            paths,
            allowed,
            language,
            templates,
        )
        self._catalogue = Catalogue()
        self._specs: list[Found] = []
        self._pages: dict[str, tuple[Found, Edition]] = {}
        # The files that each spec was last seen to read.
        self._read: dict[Path, set[Path]] = {}

    def _look_for_specs(self) -> None:
        if (specs := find_specs(self.paths)) != self._specs:
            self._specs = specs
            self._catalogue.add(specs)
            self._pages = {
                name: (found, edition)
                for found in specs
                for name, edition in _links(self._catalogue[found])
            }

    def stamp(self, name: str) -> str | None:
        """Something that changes whenever the page would."""
        if name not in self._pages:
            self._look_for_specs()
        if name != _INDEX and name not in self._pages:
            return None
        specs = (
            [found.path for found in self._specs] if name == _INDEX else [self._pages[name][0].path]
        )
        files = [file for spec in specs for file in (spec, *sorted(self._read.get(spec, ())))]
        files += sorted(self.templates.glob("*")) if self.templates else []
        return sha256(repr(list(_versions(files))).encode()).hexdigest()

    def page(self, name: str) -> str | None:
        # Taken first, so that a save during the work is noticed.
        if (stamp := self.stamp(name)) is None:
            return None
        try:
            document = self._index() if name == _INDEX else self._handout(*self._pages[name])
            return html.page(document, self.templates, _WATCHER % stamp)
        except (SpecError, UsageError) as failure:
            return html.page(self._to_mend(name, str(failure)), None, _WATCHER % stamp)

    def _checked(self, found: Found) -> Verdict:
        verdict = check_file(found.path, self.allowed)
        if verdict.source:
            self._read[found.path] = verdict.source.folders.sought
        return verdict

    def _index(self) -> Document:
        entries = [described(self._catalogue[f], f, self._checked(f)) for f in self._specs]
        return index(entries, _links, self.language)

    def _handout(self, found: Found, edition: Edition) -> Document:
        verdict = self._checked(found)
        if verdict.status == "error":
            return self._to_mend(found.path.name, describe(verdict))
        document = Handout(verdict, self.language).document(edition)
        if verdict.status != "failed":
            return document
        failures = self._to_mend("", describe(verdict)).blocks
        return replace(document, blocks=failures + document.blocks)

    def _to_mend(self, title: str, faults: str) -> Document:
        say = Phrases(self.language or "en")
        section = Section("mistake", say("index.to-mend"), (Verbatim(faults),))
        return Document(title, say.language, (section,))


def _links(entry: Entry) -> list[tuple[str, Edition]]:
    return [(f"{edition_stem(entry.stem, edition)}.html", edition) for edition in EDITIONS]


def _versions(files: Iterable[Path]) -> Iterator[object]:
    for file in files:
        try:
            status = os.stat(file)
            yield str(file), status.st_mtime_ns, status.st_size
        except (OSError, ValueError):
            yield str(file)
