"""Birthdays, poker hands and dice, stated as directly to icepool as to us."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks import problems
from benchmarks.results import Comparison, agree
from benchmarks.running import Bench

WORKS = {"birthdays": "23 birthdays", "hand": "a poker hand", "dice": "100 dice"}
PATTERNS = ([3, 2], [4, 1], [2, 2, 1], [3, 1, 1], [2, 1, 1, 1])
# Solved first and untimed, so that no import is timed. They share no die or deck with the others.
WARM_UP = [("birthdays", [3, 7]), ("hand", [3, [2, 1], 3]), ("dice", [3, 6, 4])]


def _specs(bench: Bench, jobs: list) -> list:
    return [bench.write(f"{kind}.bayes.toml", getattr(problems, kind)(*at)) for kind, at in jobs]


def counting(bench: Bench) -> Iterator[Comparison]:
    ours, theirs = defaultdict(list), defaultdict(list)
    bench.bayesspec("check", "--json", *_specs(bench, WARM_UP))
    for _ in range(bench.passes(5)):
        jobs = [
            ("birthdays", [23, 365]),
            ("hand", [5, bench.random.choice(PATTERNS), 13]),
            ("dice", [100, bench.random.randint(320, 400), 6]),
        ]
        mine = bench.program("counting_ours", *_specs(bench, WARM_UP + jobs)).json()
        peer = bench.program("counting_icepool", bench.job(WARM_UP + jobs)).json()
        agree("counting, icepool", mine["answers"], peer["answers"])
        for side, result in ((ours, mine), (theirs, peer)):
            for kind, seconds in zip(WORKS, result["seconds"][len(WARM_UP) :], strict=True):
                side[kind].append(seconds)
        checked = bench.bayesspec("check", "--json", *_specs(bench, jobs))
        rolled = bench.program("counting_icepool", bench.job(jobs))
        agree("counting, whole process", sorted(checked.values()), sorted(rolled.json()["answers"]))
        ours["all"].append(checked.seconds)
        theirs["all"].append(rolled.seconds)
    for kind, work in WORKS.items():
        work = f"{work}, solving only"
        yield Comparison(work, median(ours[kind]), "icepool", median(theirs[kind]), 2)
    work = "those three, whole process"
    yield Comparison(work, median(ours["all"]), "icepool", median(theirs["all"]), 5)
