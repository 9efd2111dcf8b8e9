"""`bayesspec check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import painted, progress
from bayesspec.core.errors import UsageError
from bayesspec.core.parallel import in_parallel
from bayesspec.core.text import harmless

if TYPE_CHECKING:
    from bayesspec.variants.family import VariantCheck


# Starting a process takes about as long as checking so many small specs.
_CHECKS_WORTH_A_PROCESS = 100


def run(arguments: Namespace) -> int:
    try:
        paths = [found.path for found in named_specs(arguments)]
    except UsageError:
        if arguments.json:
            _as_json(())
        raise
    job = partial(_record if arguments.json else _outcome, arguments, allowed_folders(arguments))
    results: Any = in_parallel(job, paths, _CHECKS_WORTH_A_PROCESS)
    return (_as_json if arguments.json else _as_text)(progress(results, "specs", len(paths)))


def _with_variants(verdict: Verdict, arguments: Namespace) -> "VariantCheck":
    from bayesspec.variants.sheets import check_forms

    return check_forms(verdict, arguments.variants, arguments.seed)


def _record(arguments: Namespace, allowed: list[Path], path: Path) -> dict[str, Any]:
    from bayesspec.results.verdict_json import record

    verdict = check_path(path, allowed, arguments.lang)
    if not arguments.variants:
        return record(verdict)
    from bayesspec.results.variant_checks import variants_record

    return variants_record(_with_variants(verdict, arguments))


def _as_json(records: Iterable[dict[str, Any]]) -> int:
    import json

    records = list(records)
    print(json.dumps({"specs": records}, indent=1))
    return exit_status(spec["status"] for spec in records)


def _outcome(arguments: Namespace, allowed: list[Path], path: Path) -> tuple[str, list[str], str]:
    """A spec's status, those of its questions, and its summary."""
    verdict = check_path(path, allowed, arguments.lang)
    questions: list[str] = [question.status for question in verdict.questions]
    if not arguments.variants:
        return verdict.status, questions, summary(verdict)
    varied = _with_variants(verdict, arguments)
    return varied.verdict.status, questions, variants_summary(varied)


def _as_text(outcomes: Iterable[tuple[str, list[str], str]]) -> int:
    specs: Counter[str] = Counter()
    questions: Counter[str] = Counter()
    lines = []
    for status, statuses, line in outcomes:
        specs[status] += 1
        questions.update(statuses)
        lines.append(line)
    print(*lines, sep="\n")
    print(f"\n{_tally(specs, 'spec')}; {_tally(questions, 'question')}")
    return exit_status(specs)


def summary(verdict: Verdict) -> str:
    """A spec's line, and under it whatever does not hold."""
    line = f"{painted(f'{verdict.status:<9}', verdict.status)} {harmless(str(verdict.path))}"
    if verdict.status == "passed" and all(q.status == "passed" for q in verdict.questions):
        flaws = {fault.code for fault in verdict.faults}
        is_flawed = flaws and not verdict.sheet
        return f"{line} (flawed as expected: {flaws.pop()})" if is_flawed else line
    from bayesspec.results.verdict_text import describe

    return f"{line}\n{harmless(describe(verdict))}".rstrip()


def variants_summary(outcome: "VariantCheck") -> str:
    """The same, with how many variants were checked, and those that fail."""
    from bayesspec.results.variant_checks import describe_failures, tally

    line, *rest = summary(outcome.verdict).split("\n")
    if outcome.checked:
        line += f" ({tally(outcome)})"
    return "\n".join([line, *rest, harmless(describe_failures(outcome))]).rstrip()


def _tally(statuses: Counter[str], noun: str) -> str:
    total = statuses.total()
    parts = [
        painted(f"{statuses[status]} {'in error' if status == 'error' else status}", status)
        for status in ("passed", "failed", "unchecked", "error")
        if statuses[status]
    ]
    return ": ".join(filter(None, [f"{total} {noun}{'' if total == 1 else 's'}", ", ".join(parts)]))
