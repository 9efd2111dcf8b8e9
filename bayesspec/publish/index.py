"""The index of a folder of handouts: by topic, with each problem's status."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from urllib.parse import quote

from bayesspec.check.verdicts import Verdict
from bayesspec.document import EDITIONS
from bayesspec.document.nodes import (
    Document,
    LineBreak,
    Link,
    Listing,
    Paragraph,
    Section,
    Styled,
    Text,
)
from bayesspec.document.phrases import Phrases
from bayesspec.formats import FORMATS, Format
from bayesspec.language import DEFAULT, LANGUAGES, Language
from bayesspec.publish.manifest import OWN, HandoutFile, ManifestEntry
from bayesspec.spec.finding import SpecPath
from bayesspec.spec.placeholders import fill

# Markdown handouts have an index in Markdown, and all the others one in HTML.
INDEXED: dict[Format, list[Format]] = {
    "md": ["md"],
    "html": [each for each in FORMATS if each != "md"],
}


def described(
    entry: ManifestEntry, verdict: Verdict, found: SpecPath | None = None
) -> ManifestEntry:
    """A spec's topic is the folder that it is in below the one named, or else its first tag."""
    spec = verdict.source.spec if verdict.source else None
    folder = found.path.parent.relative_to(found.root).as_posix() if found else "."
    topic = folder if folder != "." else entry.topic or (spec.tags[0] if spec and spec.tags else "")
    title = (
        fill(spec.title or "", verdict.problem.params if verdict.problem else {}) if spec else ""
    )
    is_flawed = verdict.status == "passed" and bool(verdict.faults) and not verdict.sheet
    return entry._replace(
        title=verdict.sheet.title if verdict.sheet else title or entry.stem,
        topic=topic,
        status="flawed" if is_flawed else verdict.status,
        language=verdict.language if spec or verdict.sheet else entry.language,
    )


def row(
    entry: ManifestEntry, files: Sequence[HandoutFile], stale: Sequence[HandoutFile], kind: Format
) -> tuple[ManifestEntry, list[HandoutFile]]:
    """An entry as one index lists it, and the files that it links to."""
    if entry.status in ("failed", "error"):
        return entry, []
    files = [f for f in files if f.format in INDEXED[kind] and (f.group == OWN or f.is_table)]
    linked = [file for file in files if file not in stale]
    return entry._replace(status="stale") if files and not linked else entry, linked


def index(
    rows: Iterable[tuple[ManifestEntry, Sequence[HandoutFile]]], language: Language | None
) -> Document:
    listed = sorted(rows, key=lambda row: (not row[0].topic, row[0].topic, row[0].stem))
    used = {entry.language for entry, _ in listed}.intersection(LANGUAGES)
    say = Phrases(language or (used.pop() if len(used) == 1 else DEFAULT))
    sections = [
        Section(
            "problem",
            (topic,) if topic else say("index.other"),
            (Listing(tuple((_item(*row, say),) for row in group)),),
        )
        for topic, group in groupby(listed, lambda row: row[0].topic)
    ]
    has_topics = any(entry.topic for entry, _ in listed)
    blocks = tuple(sections) if has_topics or not sections else sections[0].blocks
    return Document(
        say.plain("index.title"), say.language, blocks, say.plain("index.count", n=len(listed))
    )


def _item(entry: ManifestEntry, files: Sequence[HandoutFile], say: Phrases) -> Paragraph:
    """The title leads to the first file; under it are the status and all of them."""
    links = [Link(quote(file.name), _label(file, say)) for file in sorted(files, key=_rank)]
    title: Text = (Styled("strong", (entry.title or entry.stem,)),)
    status = say(f"index.{entry.status if say.has(f'index.{entry.status}') else 'stale'}")
    return Paragraph(
        (
            *([Link(links[0].target, title)] if links else title),
            LineBreak(),
            *status,
            *(part for link in links for part in (" · ", link)),
        )
    )


def _rank(file: HandoutFile) -> tuple[int, str, int]:
    return list(FORMATS).index(file.format), file.group, EDITIONS.index(file.edition)


def _label(file: HandoutFile, say: Phrases) -> Text:
    is_for_class = file.group and file.edition == "student"
    name = say("sheets.all-papers" if is_for_class else f"index.{file.group or file.edition}")
    return name if file.format in INDEXED else say(f"index.{file.format}", name=name)


def with_navigation(document: Document, kind: Format) -> Document:
    link = Link(f"index.{kind}", Phrases(document.language)("index.all"))
    return replace(document, navigation=(link,)) if kind in INDEXED else document
