"""Naive Bayes on a CSV of 20 features: fitting and one prediction, and cross-validation."""

import json
from collections.abc import Iterator
from statistics import median

from benchmarks.problems import question
from benchmarks.results import Comparison, Failure, agree
from benchmarks.running import Bench, Run

ROWS = 1_000_000
TOLERANCE = 1e-8
# "Linear time" and "no more memory" allow this much for noise.
ALLOWANCE = 1.1


def _model(case: dict) -> str:
    numeric = [name for name, value in case.items() if not isinstance(value, str)]
    return f"""[data]
file = "rows.csv"

[naive_bayes]
class = "label"
gaussian = {json.dumps(numeric)}
smoothing = 1
variance = "population"
"""


def _spec(case: dict) -> str:
    features = ", ".join(f"{name} = {value}" for name, value in case.items())
    return _model(case) + question(f"dist(label | {features})")


def _classify(bench: Bench, rows: int, with_peer: bool = True) -> list[Run]:
    """Our run and the peer's, on a new file that is in the page cache."""
    file = bench.new_folder() / "rows.csv"
    known = bench.program("training_rows", file, rows, bench.seed()).json()
    expected = list(known["posterior"].values())
    spec = file.with_name("rows.bayes.toml")
    spec.write_text(_spec(known["case"]))
    runs = [bench.bayesspec("check", "--json", spec)]
    found = [runs[0].values()[0].get(label) for label in known["posterior"]]
    agree(f"naive Bayes on {rows:,} rows", found, expected, TOLERANCE)
    if with_peer:
        runs.append(bench.program("naive_bayes_sklearn", file, json.dumps(known["case"])))
        agree(f"naive Bayes on {rows:,} rows, scikit-learn", found, runs[1].json(), TOLERANCE)
    file.unlink()
    return runs


def _medians(passes: list[list[Run]]) -> list[Run]:
    return [
        Run(median(run.seconds for run in side), median(run.peak_bytes for run in side), "")
        for side in zip(*passes, strict=True)
    ]


def few_rows(bench: Bench) -> Iterator[Comparison]:
    ours, theirs = _medians([_classify(bench, 8) for _ in bench.rounds(7)][1:])
    work = "naive Bayes on 8 rows, whole process"
    yield Comparison(work, ours.seconds, "scikit-learn", theirs.seconds, 2)


def folds(bench: Bench) -> Iterator[Comparison]:
    """The first pass is not timed, and compares every row's prediction."""
    passes, rows, file = [], ROWS // 10, bench.new_folder() / "rows.csv"
    for counts in bench.rounds(5):
        known = bench.program("training_rows", file, rows, bench.seed()).json()
        pairs = [f"confusion({a}, {b})" for a in known["posterior"] for b in known["posterior"]]
        spec = file.with_name("rows.bayes.toml")
        spec.write_text(
            _model(known["case"]) + "[evaluation]\nfolds = 5\n" + "".join(map(question, pairs))
        )
        ours = bench.bayesspec("check", "--json", spec)
        theirs = bench.program("folds_sklearn", file, 5, *["all"] * (not counts))
        agree("five folds", ours.values(), theirs.json()["confusion"])
        if counts:
            passes.append([ours, theirs])
        elif bench.program("folds_ours", spec).json() != theirs.json()["predicted"]:
            raise Failure("five folds: the predictions differ")
    ours, theirs = _medians(passes)
    work = f"five folds on a CSV of {rows:,} × 20, whole process"
    yield Comparison(work, ours.seconds, "scikit-learn, category dtypes", theirs.seconds, 2)


def large_file(bench: Bench) -> Iterator[Comparison]:
    # Large enough to be read as the timed files are, so that the same bytecode is compiled.
    _classify(bench, ROWS // 10)
    ours, theirs = _medians([_classify(bench, ROWS) for _ in range(bench.passes(3))])
    work, peer = f"naive Bayes on a CSV of {ROWS:,} × 20", "scikit-learn, category dtypes"
    yield Comparison(work, ours.seconds, peer, theirs.seconds, 4)
    yield Comparison("its peak memory", ours.peak_bytes, peer, theirs.peak_bytes, 2, True)
    if not bench.quick:
        [large] = _classify(bench, 10 * ROWS, with_peer=False)
        work, peer = f"naive Bayes on a CSV of {10 * ROWS:,} × 20", f"ours on {ROWS:,} rows"
        goal = 1 / ALLOWANCE
        yield Comparison(work, large.seconds, f"10 × {peer}", 10 * ours.seconds, goal)
        yield Comparison("its peak memory", large.peak_bytes, peer, ours.peak_bytes, goal, True)
