"""The index of a folder of handouts: by topic, with each problem's status."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from urllib.parse import quote

from bayesspec.check.verdicts import Verdict
from bayesspec.report.catalogue import Entry
from bayesspec.report.document import Document, Language, Link, Section, Table, Text
from bayesspec.report.narration.narrator import cells
from bayesspec.report.phrases import Phrases
from bayesspec.spec.blanks import fill
from bayesspec.spec.finding import Found

# What an index links to: each kind of file by the end of its name, and its message.
Links = Callable[[Entry], Iterable[tuple[str, str]]]


def described(entry: Entry, found: Found, verdict: Verdict) -> Entry:
    """A spec's topic is the folder that it is in below the one named, or else its first tag."""
    spec = verdict.source.spec if verdict.source else None
    folder = found.path.parent.relative_to(found.root).as_posix()
    topic = folder if folder != "." else entry.topic or (spec.tags[0] if spec and spec.tags else "")
    title = (
        fill(spec.title or "", verdict.problem.params if verdict.problem else {}) if spec else ""
    )
    is_flawed = verdict.status == "passed" and bool(verdict.faults)
    return entry._replace(
        title=title or entry.stem,
        topic=topic,
        status="flawed" if is_flawed else verdict.status,
        language=spec.lang if spec else entry.language,
    )


def described_worksheet(entry: Entry, title: str, verdicts: Sequence[Verdict]) -> Entry:
    """A worksheet has the status of its worst problem."""
    statuses = {verdict.status for verdict in verdicts}
    status = next(each for each in ("error", "failed", "unchecked", "passed") if each in statuses)
    language = verdicts[0].source.spec.lang if verdicts[0].source else entry.language
    return entry._replace(title=title, status=status, language=language)


def index(entries: Iterable[Entry], links: Links, language: Language | None) -> Document:
    listed = sorted(entries, key=lambda entry: (not entry.topic, entry.topic, entry.stem))
    in_chinese = bool(listed) and all(entry.language == "zh" for entry in listed)
    say = Phrases(language or ("zh" if in_chinese else "en"))
    header = cells(say("index.problem"), say("index.status"), say("index.handouts"))

    def handouts(entry: Entry) -> Text:
        found = (Link(quote(name), say(f"index.{kind}")) for name, kind in links(entry))
        return say.series(found, "comma")

    def status(entry: Entry) -> Text:
        return say(f"index.{entry.status}") if say.has(f"index.{entry.status}") else ()

    sections = [
        Section(
            "problem",
            (topic,) if topic else say("index.other"),
            (Table(header, tuple(cells(e.title, status(e), handouts(e)) for e in group), "lll"),),
        )
        for topic, group in groupby(listed, lambda entry: entry.topic)
    ]
    blocks = sections[0].blocks if len(sections) == 1 and not listed[0].topic else tuple(sections)
    return Document(
        say.plain("index.title"), say.language, blocks, say.plain("index.count", n=len(listed))
    )
