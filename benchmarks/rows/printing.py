"""A large class's variants as Word and as PDF, beside the first release."""

import subprocess
import sys
import tarfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from benchmarks.problems import Screening
from benchmarks.results import Comparison, Failure, Note
from benchmarks.running import Bench, Run

RELEASE, PEER = "f727b48", "bayesspec 0.1.0"
MANY, FEW = 300, 60
FORMATS = {"docx": "Word", "pdf": "PDF"}


def _release(bench: Bench) -> Path | None:
    command = ["git", "-C", Path(__file__).parents[2], "archive", RELEASE, "bayesspec"]
    archived = subprocess.run(command, capture_output=True)
    if archived.returncode:
        return None
    with tarfile.open(fileobj=BytesIO(archived.stdout)) as archive:
        archive.extractall(folder := bench.new_folder(), filter="data")
    (folder / "run.py").write_text("from bayesspec.cli import main\nraise SystemExit(main())\n")
    return folder / "run.py"


def _report(bench: Bench, spec: Path, format: str, count: int, release: Path | None = None) -> Run:
    out = bench.new_folder()
    words = ("report", spec, "--variants", count, "--format", format, "--out", out)
    run = bench.run(sys.executable, release, *words) if release else bench.bayesspec(*words)
    if (written := len(list(out.glob(f"screening.[0-9]*.{format}")))) != 2 * count:
        raise Failure(f"{written} {format} files for {count} solutions and {count} sheets")
    return run


def printing(bench: Bench) -> Iterator[Comparison | Note]:
    """One pass each, after one that compiles bytecode, as the release takes half a minute."""
    if not (release := _release(bench)):
        yield Note(f"Word and PDF are not timed: this is no git clone with commit {RELEASE}.")
        return
    spec = bench.write("screening.bayes.toml", Screening.drawn(bench.random).varying_spec())
    for format, name in FORMATS.items():
        _report(bench, spec, format, 1, release)
        few, ours = (_report(bench, spec, format, count) for count in (FEW, MANY))
        theirs = _report(bench, spec, format, MANY, release)
        work = f"{MANY} variants as {name}, whole process"
        yield Comparison(work, ours.seconds, PEER, theirs.seconds, 3)
        work, peak = "its largest process's peak memory", ours.peak_bytes
        yield Comparison(work, peak, PEER, theirs.peak_bytes, is_memory=True)
        yield Comparison(work, peak, f"ours on {FEW} variants", few.peak_bytes, 1 / 1.1, True)
