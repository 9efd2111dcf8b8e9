"""Small problems: one, a bank of them, the bank under pytest, and variants."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.problems import Causes, Screening, ScreeningGrid, bank_of
from benchmarks.results import Comparison, Failure, agree
from benchmarks.running import PROGRAMS, Bench

SPECS = 1_000
QUESTIONS = 3 * SPECS
VARIANTS = 2_000
ALL_VARIANTS = 20_000

_AGRUM_TESTS = """
import json
from functools import cache
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


@cache
def solved(case):
    return answers(*CASES[case][:2])


@pytest.mark.parametrize("case, question", [(c, q) for c in range(len(CASES)) for q in range(3)])
def test_answer(case, question):
    assert abs(solved(case)[question] - CASES[case][2][question]) < 1e-9
"""
_EMPTY_TESTS = f"""
import pytest


@pytest.mark.parametrize("number", range({QUESTIONS}))
def test_nothing(number):
    pass
"""


def one_spec(bench: Bench) -> Iterator[Comparison]:
    times = defaultdict(list)
    for counts in bench.rounds(15, 3):
        problem = Screening.drawn(bench.random)
        spec = bench.write("screening.bayes.toml", problem.spec())
        runs = {"ours": bench.bayesspec("check", spec).saying("1 question: 1 passed")}
        for peer in ("SymPy", "Lea", "icepool"):
            runs[peer] = bench.program(f"screening_{peer.lower()}", *problem)
            agree(f"one small spec, {peer}", [problem.answer()], [runs[peer].output])
        runs["floor"] = bench.program("floor_pydantic")
        for side, run in runs.items():
            times[side] += [run.seconds] * counts
    work, ours = "`check` of one small spec, whole process", median(times["ours"])
    yield Comparison(work, ours, "SymPy", median(times["SymPy"]), 2.5)
    yield Comparison(work, ours, "pydantic with 10 small models", median(times["floor"]), 1 / 1.4)
    for peer in ("Lea", "icepool"):
        yield Comparison(work, ours, peer, median(times[peer]))


def _agrum_tests(bench: Bench, problems: list[Causes]) -> Path:
    cases = [[*problem, list(map(float, problem.answers()))] for problem in problems]
    tests = f"from agrum_causes import answers\n{_AGRUM_TESTS}"
    solver = (PROGRAMS / "agrum_causes.py").read_text()
    files = {"cases.json": str(cases), "test_bank.py": tests, "agrum_causes.py": solver}
    return bench.write_all(files)


def _drawn(bench: Bench, counts: bool) -> list[Causes]:
    """Compiling bytecode needs just one problem."""
    return [Causes.drawn(bench.random) for _ in range(SPECS if counts else 1)]


def bank(bench: Bench) -> Iterator[Comparison]:
    """Both sides check their answers against the same derived ones."""
    ours, theirs = [], []
    for counts in bench.rounds(5):
        problems = _drawn(bench, counts)
        passed = f"{3 * len(problems)} passed"
        specs, tests = bench.write_all(bank_of(problems)), _agrum_tests(bench, problems)
        ours += [bench.bayesspec("check", specs).saying(passed).seconds] * counts
        theirs += [bench.pytest(tests).saying(passed).seconds] * counts
    work = f"`check` of {SPECS:,} specs, {QUESTIONS:,} questions"
    yield Comparison(work, median(ours), "pytest tests on pyAgrum", median(theirs), 5)


def under_pytest(bench: Bench) -> Iterator[Comparison]:
    ours, theirs = [], []
    empty = bench.write_all({"test_empty.py": _EMPTY_TESTS})
    for counts in bench.rounds(5):
        problems = _drawn(bench, counts)
        run = bench.pytest(bench.write_all(bank_of(problems)), "-p", "bayesspec.pytest_plugin")
        ours += [run.saying(f"{3 * len(problems)} passed").seconds] * counts
        if counts:
            theirs.append(bench.pytest(empty).saying(f"{QUESTIONS} passed").seconds)
    peer = f"{QUESTIONS:,} empty tests"
    yield Comparison(f"`pytest` on {SPECS:,} specs", median(ours), peer, median(theirs), 0.5)


def all_variants(bench: Bench) -> Iterator[Comparison]:
    """Both sides must find the one variant, if any, for which the first `expect` is wrong."""
    for slips, outcome in ((False, "all pass"), (True, "one fails")):
        ours, theirs = [], []
        for counts in bench.rounds(3):
            problem = ScreeningGrid.drawn(bench.random, slips)
            spec = bench.write("screening.bayes.toml", problem.spec())
            mine = bench.bayesspec("check", spec, "--variants", "all", "--json", status=slips)
            if not counts:
                continue
            peer, (found,) = bench.program("grid_agrum", bench.job(problem)), mine.json()["specs"]
            failed = [list(map(float, v["params"].values())) for v in found["failed_variants"]]
            is_whole = found["variants"]["with_expect"] == ALL_VARIANTS
            if not (is_whole and failed == peer.json() == [problem.slip] * slips):
                raise Failure(f"variants: {found['variants']}, {failed} against {peer.output}")
            ours.append(mine.seconds)
            theirs.append(peer.seconds)
        work = f"`check` of {ALL_VARIANTS:,} variants, 3 questions, {outcome}, whole process"
        yield Comparison(work, median(ours), "pyAgrum", median(theirs), 2)


def variants(bench: Bench) -> Iterator[Comparison]:
    """pyAgrum is given the numbers that we drew, so only our time includes drawing them."""
    ours, theirs = [], []
    for _ in range(bench.passes(5)):
        spec = bench.write("mills.bayes.toml", Causes.drawn_to_vary(bench.random).varying_spec())
        mine = bench.program("variants_ours", spec, VARIANTS, bench.seed()).json()
        peer = bench.program("variants_agrum", bench.job(mine["problems"])).json()
        agree("variants, pyAgrum", mine["answers"], peer["answers"], 1e-9)
        ours.append(mine["seconds"] / len(mine["problems"]))
        theirs.append(peer["seconds"] / len(mine["problems"]))
    work = "each variant that is solved by itself, 3 questions"
    yield Comparison(work, median(ours), "pyAgrum, in process", median(theirs), 2)
