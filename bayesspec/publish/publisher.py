"""Bringing a folder of handouts up to date, or finding what in it is stale."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bayesspec.core.errors import UsageError, listing
from bayesspec.core.parallel import in_parallel
from bayesspec.document import Edition
from bayesspec.formats import Format, join, render
from bayesspec.handout.paper import Paper
from bayesspec.language import Language, Message
from bayesspec.publish import manifest, output
from bayesspec.publish.batches import Dealer, Dealt, Files, Layout, made_papers
from bayesspec.publish.index import INDEXED, index, row, with_navigation
from bayesspec.publish.manifest import (
    COPY,
    OWN,
    SET,
    HandoutFile,
    Manifest,
    ManifestEntry,
    edition_stem,
)
from bayesspec.publish.sheets import KeyRow, answers_table, options_of, table_of_keys

if TYPE_CHECKING:
    from bayesspec.datasets.gradebook.roster import Student

# For so many papers, the table of keys is set while the file for printing is joined.
_PAPERS_WORTH_A_PROCESS = 100


class PublishRequest(NamedTuple):
    """What a run should write. `checking` writes nothing, and `pruning` removes stale files.

    The `editions` are those that come in every format, and so not the practice page.
    """

    folder: Path
    formats: Sequence[Format]
    editions: Sequence[Edition]
    language: Language | None = None
    templates: Path | None = None
    checking: bool = False
    pruning: bool = False
    roster: Path | None = None


def _for_printing(stem: str, kind: Format, parts: Sequence[bytes]) -> Files:
    return {f"{stem}.student.{kind}": join(parts, kind)}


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
        self._layout = Layout(request.formats, request.editions, request.templates)

    @cached_property
    def _earlier(self) -> Mapping[str, list[HandoutFile]]:
        return self.manifest.files()

    def publish_paper(self, entry: ManifestEntry, base: Paper, paper: Paper) -> None:
        """The base problems themselves, or one variant of them."""
        group = f"form-{paper.form}" if paper.form else OWN
        entry = self.manifest.planned(entry, group, base.inputs(), options_of(base))
        stem = f"{entry.stem}.{group}" if group else entry.stem
        for edition in self.request.editions:
            origin = self.manifest.origin(entry, group)
            for files in self._layout.files(stem, paper.document(edition), edition):
                self._write(files, origin)
        self.manifest.update(entry)

    def publish_practice(
        self, entry: ManifestEntry, base: Paper, variants: Sequence[Paper]
    ) -> None:
        """One page, which like a student sheet does not lead to the index."""
        from bayesspec.handout.practice import practice

        entry = self.manifest.planned(entry, OWN, base.inputs(), options_of(base))
        stem, origin = edition_stem(entry.stem, "practice"), self.manifest.origin(entry, OWN)
        self._write(render(practice(base, variants), "html", stem, self.request.templates), origin)
        self.manifest.update(entry)

    def publish_set(
        self,
        entry: ManifestEntry,
        base: Paper,
        dealer: Dealer,
        papers: "Sequence[tuple[str, Student | None]]",
        progress: Callable[[Sequence[str]], Iterable[str]] = iter,
    ) -> list[Message]:
        """Numbered papers with these form codes, and what goes with them. It gives any remarks."""
        request = self.request
        names = [f"{number:02}-{form or COPY}" for number, (form, _) in enumerate(papers, start=1)]
        dealt = [Dealt(f"{entry.stem}.{n}", *each) for n, each in zip(names, papers, strict=True)]
        inputs = [*base.inputs(), *filter(None, [request.roster])]
        entry = self.manifest.planned(entry, SET, inputs, options_of(base), names)
        origin, editions = partial(self.manifest.origin, entry, SET), request.editions
        rows, to_print = [], defaultdict[Format, list[bytes]](list)
        made = made_papers(dealer, self._layout, dealt)
        with self._replacing_set(entry) as current, closing(made):
            for name, paper in zip(progress(names), made, strict=True):
                for files in paper.handouts:
                    self._write(files, origin(name))
                for kind, bound in paper.bound.items():
                    to_print[kind].append(bound)
                rows.append(paper.row)
            whole = f"{entry.stem}.{SET}"
            jobs = [partial(_for_printing, whole, *each) for each in to_print.items()]
            for kind in request.formats if "key" in editions else ():
                keys = table_of_keys(base, rows, partial(self._file, kind, current))
                page = with_navigation(keys, kind)
                jobs.append(partial(render, page, kind, f"{whole}.key", request.templates))
            is_long = to_print and len(rows) >= _PAPERS_WORTH_A_PROCESS
            for files in in_parallel(call, jobs, 1) if is_long else map(call, jobs):
                self._write(files, origin())
        return self._write_answers_table(entry.stem, base, rows) if request.roster else []

    def _write_answers_table(self, stem: str, base: Paper, rows: Sequence[KeyRow]) -> list[Message]:
        """One that has been filled in is the teacher's, and is neither replaced nor stale."""
        from bayesspec.datasets.gradebook.saving import as_files

        remarks = []
        for name, content in as_files(f"{stem}.answers", answers_table(base, rows)).items():
            if (path := self.folder / name).exists() and not output.is_ours(path):
                remarks.append(Message("sheets.answers-kept", path=path))
            else:
                self._put({name: content})
                self.published.append(name)
        return remarks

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

    def _write(self, files: Files, origin: str) -> None:
        self._put(files, origin)
        self.published.append(next(iter(files)))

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
        formats = {*self.request.formats, *(name.rpartition(".")[2] for name in self.published)}
        return is_left or not formats.isdisjoint(INDEXED[kind])
