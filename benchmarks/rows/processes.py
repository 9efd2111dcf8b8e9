"""A long walk, a board game and a dense chain, beside Storm's exact engine and icepool."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks import walks
from benchmarks.results import Comparison, agree
from benchmarks.running import Bench

WORKS = ("a board game of 100 squares", "a dense chain of 50 states", "a walk of 3,000 states")
# The full walk would take icepool many minutes.
SHORT_WALK = 300


def _specs(bench: Bench, chains: list[walks.Chain]) -> list:
    return [bench.write("chain.bayes.toml", chain.spec) for chain in chains]


def _storm(bench: Bench, chains: list[walks.Chain]):
    files = [(bench.write("chain.pm", chain.prism), chain.goal) for chain in chains]
    return bench.program("process_storm", bench.job(files))


def processes(bench: Bench) -> Iterator[Comparison]:
    sys.set_int_max_str_digits(0)
    random, times = bench.random, defaultdict(list)
    for counts in bench.rounds(5):
        # The first two are solved untimed, so that no import is timed.
        chains = [walks.walk(random, 200), walks.dense(random, 9)]
        # The long walk is last, because Storm is slower at whatever follows it.
        chains += [walks.board(random), walks.dense(random), walks.walk(random)]
        short = walks.walk(random, SHORT_WALK)
        ours = bench.program("process_ours", *_specs(bench, [*chains, short])).json()
        storm = _storm(bench, chains).json()
        for mine, theirs in zip(ours["answers"], storm["answers"], strict=False):
            agree("processes, Storm", mine, theirs)
        job = bench.job([(chain.rules, chain.goal) for chain in [*chains[2:4], short]])
        icepool = bench.program("process_icepool", job).json()
        shared = (2, 3, 5)
        agree("processes, icepool", [ours["answers"][n][0] for n in shared], icepool["answers"])
        whole = bench.bayesspec("check", "--json", *_specs(bench, chains[4:]))
        theirs = _storm(bench, chains[4:])
        agree("a walk, whole process", whole.values(), theirs.json()["answers"][0])
        pairs = [
            *zip(ours["seconds"][2:5], storm["seconds"][2:], strict=True),
            *zip((ours["firsts"][n] for n in shared), icepool["seconds"], strict=True),
            (whole.seconds, theirs.seconds),
        ]
        for row, pair in enumerate(pairs if counts else ()):
            times[row].append(pair)
    rows = [
        *((f"{work}: chance and mean time, solving only", "Storm") for work in WORKS),
        *((f"{work}: the chance, solving only", "icepool") for work in WORKS[:2]),
        (f"a walk of {SHORT_WALK} states: the chance, solving only", "icepool"),
        (f"{WORKS[2]}, whole process", "Storm"),
    ]
    for row, (work, peer) in enumerate(rows):
        mine, theirs = map(median, zip(*times[row], strict=True))
        yield Comparison(work, mine, peer, theirs, 2)
