"""The other commands and formats, and the promised sizes, each also at ten times the size."""

import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from random import Random
from statistics import median
from time import perf_counter
from typing import NamedTuple

from benchmarks import sized
from benchmarks.problems import Causes, Screening, bank_of
from benchmarks.results import Failure, Growth, Note, Refusal
from benchmarks.running import BAYESSPEC, ENVIRONMENT, Bench

Writer = Callable[[Random, int], str]
NOTE = (
    "Growth is for the whole process, start-up included, except that a reload is timed from saving "
    "the spec to receiving its page. A job that is past a limit shows how soon it is refused."
)


class Job(NamedTuple):
    work: str
    size: int
    unit: str
    time: Callable[[Bench, int], float]


def _on_spec(write: Writer, command: str, *options: str, says: str = "") -> Callable:
    def time(bench: Bench, size: int) -> float:
        spec = bench.write("problem.bayes.toml", write(bench.random, size))
        out = ("--out", bench.new_folder()) if command == "report" else ()
        return bench.bayesspec(command, spec, *options, *out).saying(says).seconds

    return time


def _checking(write: Writer) -> Callable:
    return _on_spec(write, "check", says="1 question: 1 passed")


def _reporting(form: str) -> Callable:
    return _on_spec(sized.screenings, "report", "--format", form)


def _library(bench: Bench, size: int) -> float:
    specs = bench.write_all(bank_of(Causes.drawn(bench.random) for _ in range(size)))
    return bench.bayesspec("report", specs, "--out", bench.new_folder()).seconds


def _canvas(bench: Bench, size: int) -> float:
    spec = bench.write("screening.bayes.toml", Screening.drawn(bench.random).varying_spec())
    options = ("--to", "canvas", "--variants", size, "--out", bench.new_folder() / "bank.zip")
    return bench.bayesspec("export", spec, *options).seconds


def _page(port: int) -> bytes:
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET", "/problem.html")
        return connection.getresponse().read()
    finally:
        connection.close()


def _reload(bench: Bench, size: int) -> float:
    spec = bench.write("problem.bayes.toml", sized.screenings(bench.random, 1))
    command = [BAYESSPEC, "serve", spec, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as server:
        try:
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())):
                raise Failure("`serve` did not say where it listens")
            _page(int(address[1]))
            spec.write_text(f'title = "Edited"\n{sized.screenings(bench.random, size)}')
            start = perf_counter()
            page = _page(int(address[1]))
            seconds = perf_counter() - start
        finally:
            server.terminate()
    if b"Edited" not in page or b"<svg" not in page:
        raise Failure("`serve` did not show the edited spec's handout")
    return seconds


_diagnosing = _on_spec(
    partial(sized.screenings, with_mistakes=True), "check", "--json", says="inverse-conditional"
)
COMMANDS = [
    Job("`check`", 1_000, "questions", _on_spec(sized.separate_tests, "check")),
    Job("`report` on many variables", 40, "questions", _on_spec(sized.separate_tests, "report")),
    Job("`solve`", 5, "questions", _on_spec(sized.screenings, "solve")),
    Job("`report` as Markdown", 5, "questions", _reporting("md")),
    Job("`report` as HTML", 5, "questions", _reporting("html")),
    Job("`report` as PDF", 5, "questions", _reporting("pdf")),
    Job("`report` as Word", 5, "questions", _reporting("docx")),
    Job("`report` of a folder, as Markdown and HTML", 10, "specs", _library),
    Job("`export` to Canvas", 10, "variants", _canvas),
    Job("diagnosing three wrong answers a question", 5, "questions", _diagnosing),
    Job("`solve` from facts", 5, "questions", _on_spec(sized.facts_questions, "solve")),
    Job("a reload under `serve`", 5, "questions", _reload),
]
SIZES = [
    Job("`check`: a count of heads", 1_000, "tosses", _checking(sized.tosses)),
    Job("`check`: a sum", 100, "dice", _checking(sized.dice)),
    Job("`check`: a shared birthday", 100, "people", _checking(sized.birthdays)),
    Job("`check`: the pattern of a hand", 13, "cards", _checking(sized.hand)),
    Job("`check`: a network", 500, "variables", _checking(sized.chain)),
    Job("`check`: a fair game's length", 3_000, "states", _checking(sized.ruin)),
    Job("`check`: filtering a hidden chain", 1_000, "steps", _checking(sized.filtering)),
    Job("`check`: a bound from facts", 8, "events", _checking(sized.events)),
    Job("`check`: classifying a text", 5_000, "words", _checking(sized.text)),
    Job("`check`: choosing a class", 300, "classes", _checking(sized.classes)),
    Job("`report`: choosing a class", 300, "classes", _on_spec(sized.classes, "report")),
    Job("`check`: a classifier's accuracy", 10_000, "test rows", _checking(sized.tested_rows)),
    Job("`report`: its accuracy", 10_000, "test rows", _on_spec(sized.tested_rows, "report")),
]


def _measured(bench: Bench, job: Job) -> Growth:
    usual, tenfold, is_refused = [], [], False
    for counts in bench.rounds(3):
        usual += [job.time(bench, job.size)] * counts
        try:
            if counts:
                tenfold.append(job.time(bench, 10 * job.size))
        except Refusal as refusal:
            tenfold.append(refusal.seconds)
            is_refused = True
    sizes = f"{job.size:,} and {10 * job.size:,} {job.unit}"
    return Growth(job.work, sizes, median(usual), median(tenfold), is_refused)


def _table(bench: Bench, jobs: list[Job]) -> Iterator[Growth | Note | Failure]:
    yield Note(NOTE)
    for job in jobs:
        try:
            yield _measured(bench, job)
        except Failure as failure:
            yield Failure(f"{job.work}: {failure}")


commands = partial(_table, jobs=COMMANDS)
sizes = partial(_table, jobs=SIZES)
