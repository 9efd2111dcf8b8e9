"""Bayesian networks in BIF files, beside pyAgrum and pgmpy."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from benchmarks import problems
from benchmarks.results import Comparison, Failure, Note, agree
from benchmarks.running import Bench

TOLERANCE = 1e-6
PROGRAMS = {"ours": "network_ours", "pyAgrum": "network_agrum", "pgmpy": "network_pgmpy"}
# Seconds, by network and side.
Times = dict[tuple[str, str], list[float]]


class Task(NamedTuple):
    """A query is {"target": [variable, state], "evidence": {variable: state}, "p": answer}."""

    file: Path
    queries: list[dict]

    def job(self, bench: Bench, side: str) -> dict:
        if side == "ours":
            asks = list(map(_ask, self.queries))
            return {"file": self.spec(bench, ""), "queries": asks}
        task = self._plainly_named(bench) if side == "pyAgrum" else self
        return task._asdict()

    def spec(self, bench: Bench, questions: str) -> Path:
        spec = f'[network]\nfile = "network.bif"\n{questions}'
        files = {"network.bayes.toml": spec, "network.bif": self.file.read_text(encoding="utf-8")}
        return bench.write_all(files) / "network.bayes.toml"

    def check(self, bench: Bench) -> tuple[float, list[str]]:
        spec = self.spec(bench, problems.questions(map(_ask, self.queries)))
        run = bench.bayesspec("check", "--json", spec)
        return run.seconds, run.values()

    def verify(self, side: str, answers: list) -> None:
        expected = [query["p"] for query in self.queries]
        agree(f"{self.file.stem}, {side}", answers, expected, TOLERANCE)
        if side == "ours" and not all(re.fullmatch(r"\d+/\d+", answer) for answer in answers):
            raise Failure(f"{self.file.stem}: an answer is not an exact fraction")

    def _plainly_named(self, bench: Bench) -> "Task":
        """pyAgrum refuses state names such as `<5`, so it gets a copy with those renamed."""
        lists = r"(?<=\] \{)[^}]*|(?<=  \()[^)]*"
        text = re.sub(
            lists,
            lambda states: re.sub(r"[^\s,]+", lambda state: _plain(state[0]), states[0]),
            self.file.read_text(encoding="utf-8"),
        )
        queries = [
            {
                "target": [query["target"][0], _plain(query["target"][1])],
                "evidence": {name: _plain(state) for name, state in query["evidence"].items()},
            }
            for query in self.queries
        ]
        return Task(bench.write(self.file.name, text), queries)


def _plain(state: str) -> str:
    return state if re.fullmatch(r"\w+", state) else f"s{state.encode().hex()}"


def _ask(query: dict) -> str:
    target, *evidence = (f'{n} = "{s}"' for n, s in [query["target"], *query["evidence"].items()])
    return f"P({target} | {', '.join(evidence)})" if evidence else f"P({target})"


def _files(bench: Bench) -> list[Path]:
    if bench.networks:
        return sorted(bench.networks.glob("*.bif"), key=lambda file: file.stat().st_size)
    return [bench.write("generated.bif", problems.network(bench.random, 60))]


def _drawn(bench: Bench, files: list[Path], passes: int) -> tuple[Task, list[list[Task]]]:
    """A small task to warm up on, and for each pass a task on every network."""
    files = [bench.write("warm-up.bif", problems.network(bench.random, 12)), *files]
    drawn = bench.program("network_queries", bench.seed(), passes, *files).json()
    rounds = [[Task(*pair) for pair in zip(files, sets, strict=True)] for sets in drawn]
    return rounds[0][0], [tasks[1:] for tasks in rounds]


def _stored(bench: Bench, folder: Path) -> Note:
    stored = json.loads((folder / "queries.json").read_text(encoding="utf-8"))
    for name, queries in stored.items():
        task = Task(folder / f"{name}.bif", queries)
        task.verify("ours", task.check(bench)[1])
    count = sum(map(len, stored.values()))
    return Note(f"All {count} stored answers on the networks agree to 1e-6, as exact fractions.")


def _sides(bench: Bench) -> list[str]:
    return [side for side in PROGRAMS if not (bench.quick and side == "pgmpy")]


def queries_only(bench: Bench) -> Iterator[Comparison | Note]:
    if bench.networks:
        yield _stored(bench, bench.networks)
    goals = {"pyAgrum": (0.5, 2), "pgmpy": (None, None)}
    yield from _rows(_query_times(bench, _files(bench)), "20 queries on {}, queries only", goals)


def other_shapes(bench: Bench) -> Iterator[Comparison]:
    files = [
        bench.write(f"{name}.bif", problems.network(bench.random, *shape))
        for name, shape in problems.SHAPES.items()
    ]
    work = "20 queries on {}, generated, queries only"
    yield from _rows(_query_times(bench, files), work, {"pyAgrum": (None, None)})


def _query_times(bench: Bench, files: list[Path]) -> Times:
    times: Times = defaultdict(list)
    warm_up, rounds = _drawn(bench, files, bench.passes(5, 3))
    for tasks in rounds:
        for side in _sides(bench):
            job = bench.job([task.job(bench, side) for task in [warm_up, *tasks]])
            results = bench.program(PROGRAMS[side], job).json()[1:]
            for task, result in zip(tasks, results, strict=True):
                task.verify(side, result["answers"])
                times[task.file.stem, side].append(result["seconds"])
    return times


def whole_process(bench: Bench) -> Iterator[Comparison]:
    times: Times = defaultdict(list)
    warm_up, rounds = _drawn(bench, _files(bench), bench.passes(5))
    for side in _sides(bench):
        _whole(bench, warm_up, side)
    for number, tasks in enumerate(rounds):
        for task in tasks:
            for side in _sides(bench):
                # pgmpy spends seconds on its imports, the same in every pass.
                if side != "pgmpy" or number < 2:
                    times[task.file.stem, side].append(_whole(bench, task, side))
    goals = {"pyAgrum": (None, 1), "pgmpy": (None, 10)}
    yield from _rows(times, "20 queries on {}, whole process", goals)


def _whole(bench: Bench, task: Task, side: str) -> float:
    if side == "ours":
        seconds, answers = task.check(bench)
    else:
        run = bench.program(PROGRAMS[side], bench.job([task.job(bench, side)]))
        seconds, answers = run.seconds, run.json()[0]["answers"]
    task.verify(side, answers)
    return seconds


def _rows(times: Times, work: str, goals: dict[str, tuple]) -> Iterator[Comparison]:
    """Each peer has a goal for every network, and one for the mean."""
    medians = {key: median(seconds) for key, seconds in times.items()}
    for peer, (each, overall) in goals.items():
        rows = [
            Comparison(work.format(name), medians[name, "ours"], peer, theirs, each)
            for (name, side), theirs in medians.items()
            if side == peer
        ]
        if len(rows) == 1:
            yield rows[0]._replace(goal=overall)
        elif rows:
            ours = geometric_mean(row.ours for row in rows)
            theirs = geometric_mean(row.theirs for row in rows)
            yield from rows
            mean = f"**{work.format('each network')}: geometric mean**"
            yield Comparison(mean, ours, peer, theirs, overall)
