"""Ten questions on six named laws."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchmarks.results import Comparison, agree
from benchmarks.running import Bench

PEERS = {"scipy.stats": "laws_scipy", "sympy.stats": "laws_sympy"}


def _spec(rate: int, trials: int, mean: int, sd: int, life: int, shape: int) -> str:
    laws = f"""
    [variable]
    K.law = "Poisson({rate})"
    B.law = "Binomial({trials}, 0.3)"
    G.law = "Geometric(1/{rate})"
    X.law = "Normal({mean}, sd = {sd})"
    T.law = "Exponential(mean = {life})"
    R.law = "Beta({shape}, 3)"
    """
    asks = ["P(K = 2)", "P(K > 3)", "P(B <= 4)", "P(G > 3)", f"P({mean - 2} < X < {mean + 3})"]
    asks += ["quantile(X, 0.9)", "P(T > 12 | T > 5)", "Var(T)", "P(R < 0.5)", "E(R)"]
    return laws + "".join(f'[[question]]\nask = "{ask}"\n' for ask in asks)


def named_laws(bench: Bench) -> Iterator[Comparison]:
    times = defaultdict(list)
    for counts in bench.rounds(7, 3):
        ranges = [(2, 9), (10, 40), (20, 200), (2, 9), (3, 20), (2, 8)]
        numbers = [bench.random.randint(*ends) for ends in ranges]
        ours = bench.bayesspec("check", "--json", bench.write("laws.bayes.toml", _spec(*numbers)))
        times["ours"] += [ours.seconds] * counts
        for peer, program in PEERS.items():
            theirs = bench.program(program, *numbers)
            agree(f"named laws, {peer}", ours.values(), theirs.json(), 1e-9)
            times[peer] += [theirs.seconds] * counts
    work = "ten questions on named laws, whole process"
    for peer in PEERS:
        yield Comparison(work, median(times["ours"]), peer, median(times[peer]), 3)
