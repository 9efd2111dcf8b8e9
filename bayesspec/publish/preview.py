"""Pages made on request from the specs as they are now, which reload when those change."""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape
from pathlib import Path

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.document import EDITIONS, Edition
from bayesspec.document.nodes import Document, Section, Verbatim
from bayesspec.document.phrases import Phrases
from bayesspec.formats import html
from bayesspec.handout.paper import Papers
from bayesspec.handout.practice import practice
from bayesspec.language import DEFAULT, Language, verbatim
from bayesspec.publish.index import described, index, with_navigation
from bayesspec.publish.manifest import OWN, HandoutFile, Manifest, ManifestEntry, edition_stem
from bayesspec.results.verdict_text import describe
from bayesspec.spec.finding import SpecPath, find_specs
from bayesspec.variants.sheets import Forms

# A page that only shows an error is short, so it neither takes nor leaves the reader's place.
_WATCHER = """const stamp = "%s", place = %s && `place ${location.pathname}`;
history.scrollRestoration = "manual";
if (place) {
  onpageshow = () => scrollTo(0, sessionStorage[place] ?? 0);
  onpagehide = () => { sessionStorage[place] = scrollY; };
}
(async function watch() {
  try {
    const reply = await fetch(location.pathname + "?stamp");
    if (await reply.text() !== stamp) return location.reload();
  } catch {}
  setTimeout(watch, 200);
})();"""
# It is outside the templates, so that none of a user's can hide it.
_NOTICE = """<aside role="alert" style="position: sticky; bottom: 0; max-height: 40vh;
overflow: auto; padding: .6em 1em; background: #8a1c1c; color: #fff; font-family: sans-serif">
<strong>%s</strong><pre style="margin: 0; white-space: pre-wrap">%s</pre></aside>"""
_INDEX = "index.html"
_PRACTISED = 3  # variants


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
        self._manifest = Manifest()
        self._specs: list[SpecPath] = []
        self._pages: dict[str, tuple[SpecPath, Edition]] = {}
        # The files that each spec was last seen to read.
        self._read: dict[Path, set[Path]] = {}

    def _look_for_specs(self) -> None:
        if (specs := find_specs(self.paths)) != self._specs:
            self._specs = specs
            self._manifest.add(specs)
            self._pages = {
                file.name: (found, file.edition)
                for found in specs
                for file in _files(self._manifest[found])
            }

    def stamp(self, name: str) -> str:
        """Something that changes whenever the page would; nothing, if there is no such page."""
        if name not in self._pages or not self._pages[name][0].path.exists():
            self._look_for_specs()
        if name != _INDEX and name not in self._pages:
            return ""
        specs = (
            [found.path for found in self._specs] if name == _INDEX else [self._pages[name][0].path]
        )
        files = [file for spec in specs for file in (spec, *sorted(self._read.get(spec, ())))]
        files += sorted(self.templates.glob("*")) if self.templates else []
        return sha256(repr(list(_versions(files))).encode()).hexdigest()

    def page(self, name: str, stamp: str) -> str:
        """The `stamp` is taken first, so that a save during the work is noticed."""
        watcher = _WATCHER % (stamp, "true")
        try:
            if not stamp:
                raise UsageError(verbatim(Phrases(self.language or DEFAULT).plain("index.gone")))
            if name == _INDEX:
                return html.page(self._index(), self.templates, watcher)
            return self._handout(*self._pages[name], watcher)
        except (SpecError, UsageError) as failure:
            say = Phrases(self.language or DEFAULT)
            section = Section("mistake", say("index.to-mend"), (Verbatim(str(failure)),))
            document = with_navigation(Document(name, say.language, (section,)), "html")
            return html.page(document, None, _WATCHER % (stamp, "false"))

    def _checked(self, found: SpecPath) -> Verdict:
        verdict = check_path(found.path, self.allowed, self.language)
        if sources := [each for v in (verdict, *verdict.parts) if (each := v.source or v.sheet)]:
            self._read[found.path] = {path for each in sources for path in each.folders.sought}
        return verdict

    def _index(self) -> Document:
        entries = [described(self._manifest[f], self._checked(f), f) for f in self._specs]
        return index(((entry, _files(entry)) for entry in entries), self.language)

    def _handout(self, found: SpecPath, edition: Edition, watcher: str) -> str:
        """What does not hold is told with computed values, which a student sheet must not have."""
        verdict, is_private = self._checked(found), edition != "student"
        if verdict.status == "error":
            raise (
                UsageError(verbatim(describe(verdict)))
                if is_private
                else SpecError(*verdict.faults)
            )
        papers = Papers(verdict, self.language)
        paper = papers.base
        if edition == "practice":
            forms = Forms(verdict).drawn(_PRACTISED, seed=0)[1]
            document = practice(paper, list(map(papers.of, forms)))
        else:
            document = paper.document(edition)
        page = html.page(with_navigation(document, "html"), self.templates, watcher)
        if verdict.status != "failed":
            return page
        details = describe(verdict) if is_private else ""
        return page + _NOTICE % (escape(paper.say.plain("index.failing")), escape(details))


def _files(entry: ManifestEntry) -> list[HandoutFile]:
    return [
        HandoutFile(f"{edition_stem(entry.stem, each)}.html", OWN, each, "html")
        for each in EDITIONS
    ]


def _versions(files: Iterable[Path]) -> Iterator[object]:
    for file in files:
        try:
            status = os.stat(file)
            yield str(file), status.st_mtime_ns, status.st_size
        except (OSError, ValueError):
            yield str(file)
