"""The one command: tables on standard output, progress and failures on standard error."""

import sys
from argparse import ArgumentParser, Namespace
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from random import Random, randrange
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import machine
from benchmarks.results import Comparison, Failure, Growth, Note, table
from benchmarks.rows import (
    counting,
    growth,
    handouts,
    laws,
    marking,
    naive_bayes,
    networks,
    printing,
    processes,
    small,
)
from benchmarks.running import Bench

ROWS = {
    "small": small.one_spec,
    "bank": small.bank,
    "pytest": small.under_pytest,
    "variants": small.all_variants,
    "solved": small.variants,
    "queries": networks.queries_only,
    "shapes": networks.other_shapes,
    "networks": networks.whole_process,
    "csv": naive_bayes.large_file,
    "rows": naive_bayes.few_rows,
    "folds": naive_bayes.folds,
    "counting": counting.counting,
    "laws": laws.named_laws,
    "processes": processes.processes,
    "handouts": handouts.handouts,
    "printing": printing.printing,
    "marking": marking.marking,
    "commands": growth.commands,
    "sizes": growth.sizes,
}
LEGEND = (
    "Times are medians of interleaved passes, each in a new process. A ratio is the peer's cost "
    "over ours, so above 1× we are ahead. A goal is the least ratio that we aim for."
)


def parse() -> Namespace:
    parser = ArgumentParser("python -m benchmarks", description="Time bayesspec beside its peers.")
    parser.add_argument(
        "--networks",
        type=lambda text: Path(text).resolve(),
        metavar="DIR",
        help="BIF files and their queries.json (default: a generated network)",
    )
    parser.add_argument(
        "--only", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS)
    )
    parser.add_argument(
        "--quick", action="store_true", help="few passes, no 10,000,000 rows, and pgmpy not timed"
    )
    parser.add_argument(
        "--cpu",
        action="store_true",
        help="on a busy machine: CPU time, summed over all cores, for processes and networks",
    )
    parser.add_argument(
        "--seed", type=int, default=randrange(10**6), metavar="S", help="default: a new one"
    )
    arguments = parser.parse_args()
    if arguments.networks and not (arguments.networks / "queries.json").is_file():
        parser.error(f"{arguments.networks} has no queries.json")
    return arguments


def measure(name: str, arguments: Namespace) -> list[Comparison | Growth | Note | Failure]:
    """A row has its own stream of random numbers, so that a seed repeats it under --only."""
    results, start = [], perf_counter()
    random = Random(f"{arguments.seed} {name}")
    with TemporaryDirectory(prefix="bayesspec-bench-") as folder:
        try:
            for result in ROWS[name](
                Bench(Path(folder), random, arguments.quick, arguments.networks, arguments.cpu)
            ):
                results.append(result)
        except Failure as failure:
            results.append(failure)
    print(f"{name}: {perf_counter() - start:.0f} s", file=sys.stderr)
    return results


def main() -> int:
    arguments = parse()
    try:
        setting = machine.describe()
    except PackageNotFoundError as missing:
        sys.exit(f"{missing}; install the peers with: pip install -e '.[bench]'")
    print(f"seed {arguments.seed}", file=sys.stderr)
    results = [result for name in arguments.only for result in measure(name, arguments)]
    for kind in (Comparison, Growth):
        if rows := [result.cells() for result in results if isinstance(result, kind)]:
            print(table(kind.HEADINGS, rows), end="\n\n")
    notes = dict.fromkeys(result.text for result in results if isinstance(result, Note))
    seed = f"Seed: {arguments.seed}{', with `--quick`' * arguments.quick}."
    seed += " Times are CPU times." * arguments.cpu
    print(LEGEND, *notes, setting, seed, sep="\n\n", flush=True)
    failures = [result for result in results if isinstance(result, Failure)]
    for failure in failures:
        print(f"\nFAILED: {failure}", file=sys.stderr)
    if failures:
        print(f"\n**These tables are incomplete. Failures: {len(failures)}.**")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
