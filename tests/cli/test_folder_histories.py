"""Random terms of edits, renames, slips, runs and kills, judged by a diary of who wrote what."""

import os
import random
import re
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest

from tests.samples import MODEL, question

SCREENING = (
    "[params]\nrate = { value = 0.03, from = 0.01, to = 0.09, step = 0.01 }\n"
    + MODEL.replace("0.03", '"rate"')
    + question("P(positive)")
)
COUNTED = '[data]\nfile = "rows.csv"' + question("P(a)")
OUT = Path("reports")


class Killed(BaseException):
    pass


class Written(NamedTuple):
    """The version of each spec on a page when it was written, and the options that change it."""

    versions: frozenset
    options: tuple


@contextmanager
def killed_after(count):
    """Past so many changes to the disk, none succeeds: not even one that would clean up."""
    turns = iter(range(count))

    def mortal(change):
        def changing(*arguments, **options):
            if next(turns, None) is None:
                raise Killed
            return change(*arguments, **options)

        return changing

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "unlink"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        yield


def snapshot():
    return {p: p.read_text("utf-8") for p in OUT.rglob("[!.]*") if p.is_file()}


def linked(pages):
    found, pending = set(), [path for path in pages if path.stem == "index"]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            names = re.findall(r'(?:\]\(|<a href=")([^)"]+)', pages[path])
            pending += [OUT / unquote(name) for name in names if not name.startswith("index.")]
    return {path for path in found if path.stem != "index"}


def group(path):
    stem, rest = path.relative_to(OUT).as_posix().split(".", 1)
    return stem, bool(re.match(r"\d\d-|variants", rest))


def kind(path):
    return group(path), path.suffix, re.findall(r"\.(student|key)\.", path.name)


def has_key(sheet, pages, diary):
    tables = [path for path in pages if path.stem == f"{group(sheet)[0]}.variants.key"]
    code = sheet.name.split(".")[1][3:]
    return any(code in pages[table] and diary[table] == diary[sheet] for table in tables)


class Term:
    def __init__(self, seed, command, capsys):
        self.random, self.command, self.capsys = random.Random(seed), command, capsys
        self.paths = {name: Path(f"{name}.bayes.toml") for name in "ab"}
        self.versions, self.broken, self.diary = {"a": 1, "b": 1}, set(), {}
        self.save()

    def save(self):
        Path("rows.csv").write_text("kind\na\n" + "b\n" * self.versions["b"])
        texts = {"a": SCREENING.replace("0.05", f"0.0{self.versions['a']}"), "b": COUNTED}
        for name, path in self.paths.items():
            path.write_text(f'title = "Spec-{name}"\n{texts[name]}' + "[" * (name in self.broken))

    def edit(self):
        self.versions[self.random.choice("aab")] = self.random.randint(1, 3)
        self.broken.clear()
        self.save()

    def slip(self):
        self.broken.add(self.random.choice("ab"))
        self.save()

    def rename(self):
        name = self.random.choice("ab")
        new = f"{name}{self.random.choice(['', '2'])}.bayes.toml"
        self.paths[name] = self.paths[name].rename(new)

    def arguments(self):
        pick, some = self.random.choice, self.random.sample
        options = pick([(), (), ("--choices", 3), ("--choices", 4)])
        drawn = pick([(), ("--variants", pick([1, 2]), "--seed", pick([0, 0, 1]))])
        words = [*some([*self.paths.values()], pick([0, 0, 1])), *options, *drawn]
        words += [f"--format={each}" for each in some(["md", "html"], pick([0, 1]))]
        words += [
            f"--edition={each}" for each in some(["solution", "student", "key"], pick([0, 1]))
        ]
        words += pick([[], [], [], ["--worksheet=Quiz"]]) + pick([[]] * 7 + [["--prune"]])
        return words, options

    def report(self, changes=10**6):
        (words, self.options), before, run = self.arguments(), snapshot(), None
        earlier = dict(self.diary)
        with killed_after(changes):
            run = self.command("report", *words)
        after = snapshot()
        for path in (path for path in after if after[path] != before.get(path)):
            is_figure = path.suffix == ".svg"
            names = "a" if is_figure else re.findall("Spec-(.)", after[path])
            versions = frozenset((name, self.versions[name]) for name in names)
            self.diary[path] = Written(versions, self.options)
        if "--prune" not in words:
            self.check_nothing_is_lost(before, after, earlier, is_whole=bool(run))
        if run:
            self.check_nothing_stale_is_unnoticed(after, words, run)

    def kill(self):
        self.report(self.random.randrange(16))
        self.capsys.readouterr()

    def check_nothing_is_lost(self, before, after, earlier, is_whole):
        pages = [path for path in before if path.parent == OUT and path.stem != "index"]
        for path in (path for path in pages if path not in after):
            heirs = [p for p in after if kind(p) == kind(path) and self.diary[p] == self.latest(p)]
            assert group(path)[1] and heirs, path
        for sheet in (
            p
            for p in pages
            if is_whole and re.search(r"\.\d\d-", p.name) and before[p] == after.get(p)
        ):
            assert has_key(sheet, after, self.diary) or not has_key(sheet, before, earlier), sheet

    def latest(self, path):
        names = dict(self.diary[path].versions)
        return Written(frozenset((name, self.versions[name]) for name in names), self.options)

    def check_nothing_stale_is_unnoticed(self, pages, words, run):
        old = {
            path
            for path in pages
            if path.parent == OUT and path.stem != "index"
            if not self.diary[path].versions <= self.versions.items()
        }
        assert not old & linked(pages)
        checked = self.command("report", *words, "--check")
        assert [path for path in old if f"stale {path}\n" not in checked.out] == []
        if "--prune" in words:
            assert not old
        if run.status == 0:
            assert checked.status == ("stale" in run.err)

    def check_linked_files_agree(self):
        versions, options = {}, {}
        for path in linked(snapshot()):
            written = self.diary[path]
            assert options.setdefault(group(path), written.options) == written.options, path
            for name, version in written.versions:
                assert versions.setdefault(name, version) == version, path


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 5))))
def test_linked_files_agree_and_nothing_is_lost(seed, command, capsys):
    term = Term(seed, command, capsys)
    steps = [term.report, term.kill, term.edit, term.rename, term.slip]
    for step in term.random.choices(steps, [7, 5, 5, 1, 1], k=30):
        step()
        term.check_linked_files_agree()
