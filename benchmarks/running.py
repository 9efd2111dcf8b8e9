"""Running a program, and what that cost.

Every pass is a new process, so that no side profits from what an earlier pass cached. This process
imports nothing heavy, because a child's peak memory counts from its parent's.
"""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryFile, mkdtemp
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks.results import Failure, Refusal

PROGRAMS = Path(__file__).parent / "programs"
BAYESSPEC = Path(sysconfig.get_path("scripts"), "bayesspec")
# The peers' dependencies bring pytest plugins, which would slow both sides alike.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONUNBUFFERED": "",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str

    def json(self) -> Any:
        return json.loads(self.output)

    def values(self) -> list[Any]:
        """The answers that `check --json` printed."""
        return [question["value"] for s in self.json()["specs"] for question in s["questions"]]

    def saying(self, words: str) -> "Run":
        if words not in self.output:
            raise Failure(f"expected `{words}` in:\n{self.output[-1000:]}")
        return self


@dataclass
class Bench:
    """What the rows share. Everything in `folder` is deleted afterwards."""

    folder: Path
    random: Random
    quick: bool
    networks: Path | None
    cpu: bool = False

    def passes(self, full: int, quick: int = 1) -> int:
        return quick if self.quick else full

    def rounds(self, full: int, quick: int = 1) -> Iterator[bool]:
        """Whether each pass counts. The first does not: it compiles bytecode."""
        return (number > 0 for number in range(1 + self.passes(full, quick)))

    def seed(self) -> int:
        return self.random.getrandbits(31)

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def write(self, name: str, text: str) -> Path:
        return self.write_all({name: text}) / name

    def write_all(self, files: Mapping[str, str]) -> Path:
        folder = self.new_folder()
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    def job(self, content: object) -> Path:
        return self.write("job.json", json.dumps(content, default=str))

    def run(self, *command: object, status: int = 0) -> Run:
        words = list(map(str, command))
        # A library's idle threads spin, which would count against its CPU time.
        clock = {"BENCH_CLOCK": "process_time", "OPENBLAS_NUM_THREADS": "1"} if self.cpu else {}
        with TemporaryFile() as output, TemporaryFile() as errors:
            start = perf_counter()
            child = subprocess.Popen(
                words, stdout=output, stderr=errors, cwd=self.folder, env=ENVIRONMENT | clock
            )
            _, ending, usage = os.wait4(child.pid, 0)
            seconds = usage.ru_utime + usage.ru_stime if self.cpu else perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(ending)
            output.seek(0)
            errors.seek(0)
            printed = output.read().decode()
            if child.returncode != status:
                said = f"{printed[-1000:]}{errors.read().decode()[-1500:]}"
                message = f"`{' '.join(words)}` ended with {child.returncode}:\n{said}"
                raise Refusal(message, seconds) if "too-large" in said else Failure(message)
        return Run(seconds, usage.ru_maxrss * _RSS_UNIT, printed)

    def bayesspec(self, *arguments: object, status: int = 0) -> Run:
        return self.run(BAYESSPEC, *arguments, status=status)

    def program(self, name: str, *arguments: object) -> Run:
        return self.run(sys.executable, PROGRAMS / f"{name}.py", *arguments)

    def pytest(self, folder: Path, *options: str) -> Run:
        quiet = ("-q", "-p", "no:cacheprovider", f"--rootdir={folder}")
        return self.run(sys.executable, "-m", "pytest", *quiet, *options, folder)
