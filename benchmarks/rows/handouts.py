"""Fifty variants written out, beside figures for R/exams that are scaled to this machine."""

from collections.abc import Callable, Iterator
from statistics import median
from xml.etree import ElementTree

from benchmarks.problems import Screening
from benchmarks.results import Comparison, Failure, Note
from benchmarks.running import Bench

VARIANTS = 50
PEER = "R/exams (scaled)"
SYMPY_BESIDE_IT = 0.275
BASELINE = (
    "R/exams is not run. Its figures are for version 2.4-2 on R 4.2.2, on two cores of an AMD "
    "EPYC, with one screening exercise whose two formula lines the author wrote, and no figure. "
    "SymPy took 275 ms there for one small problem, and they are scaled by what it takes here."
)


def _write(bench: Bench, command: str, count: int, *options: object) -> float:
    spec = bench.write("screening.bayes.toml", Screening.drawn(bench.random).varying_spec())
    variants = ("--variants", count, "--seed", bench.seed())
    return bench.bayesspec(command, spec, *variants, *options).seconds


def _html(bench: Bench, count: int) -> float:
    out = bench.new_folder()
    options = ("--format", "html", "--edition", "solution", "--out", out)
    seconds = _write(bench, "report", count, *options)
    drawn = sum(b"<svg" in page.read_bytes() for page in out.glob("screening*.html"))
    if drawn != count:
        raise Failure(f"{drawn} of {count} variants have a page with a figure")
    return seconds


def _moodle(bench: Bench, count: int) -> float:
    out = bench.new_folder() / "bank.xml"
    seconds = _write(bench, "export", count, "--to", "moodle", "--out", out)
    written = len(ElementTree.parse(out).findall("question/questiontext"))
    if written != count:
        raise Failure(f"{written} of {count} variants are in the Moodle bank")
    return seconds


def _yardstick(bench: Bench) -> float:
    """How many times as slow this machine is now as the one that ran R/exams."""
    run = bench.program("screening_sympy", *Screening.drawn(bench.random))
    return run.seconds / SYMPY_BESIDE_IT


def _compared(
    bench: Bench, form: str, write: Callable[[Bench, int], float], whole: float, each: float
) -> Iterator[Comparison]:
    passes = [
        (write(bench, 1), write(bench, VARIANTS), _yardstick(bench)) for _ in bench.rounds(7)
    ][1:]
    one, many, scale = map(median, zip(*passes, strict=True))
    work = f"{VARIANTS} variants as {form}, whole process"
    yield Comparison(work, many, PEER, whole * scale, 3)
    if many > one:
        further = (many - one) / (VARIANTS - 1)
        yield Comparison(f"each further variant as {form}", further, PEER, each * scale, 3)


def handouts(bench: Bench) -> Iterator[Comparison | Note]:
    yield Note(BASELINE)
    yield from _compared(bench, "HTML with figures", _html, whole=1.51, each=0.025)
    yield from _compared(bench, "Moodle XML", _moodle, whole=1.46, each=0.024)
