"""`bayesspec check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable

from bayesspec.check.verdicts import Verdict, check_file
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import harmless, painted, progress


def run(arguments: Namespace) -> int:
    allowed = allowed_folders(arguments)
    specs = progress(named_specs(arguments), "specs")
    verdicts = (check_file(found.path, allowed) for found in specs)
    return _as_json(verdicts) if arguments.json else _as_text(verdicts)


def _as_json(verdicts: Iterable[Verdict]) -> int:
    import json

    from bayesspec.report.records import record

    records = [record(verdict) for verdict in verdicts]
    print(json.dumps({"specs": records}, indent=1))
    return exit_status(spec["status"] for spec in records)


def _as_text(verdicts: Iterable[Verdict]) -> int:
    specs: Counter[str] = Counter()
    questions: Counter[str] = Counter()
    lines = []
    for verdict in verdicts:
        specs[verdict.status] += 1
        questions.update(question.status for question in verdict.questions)
        lines.append(summary(verdict))
    print(*lines, sep="\n")
    print(f"\n{_tally(specs, 'spec')}; {_tally(questions, 'question')}")
    return exit_status(specs)


def summary(verdict: Verdict) -> str:
    """A spec's line, and under it whatever does not hold."""
    line = f"{painted(f'{verdict.status:<9}', verdict.status)} {harmless(str(verdict.path))}"
    if verdict.status == "passed" and all(q.status == "passed" for q in verdict.questions):
        flaws = {fault.code for fault in verdict.faults}
        return f"{line} (flawed as expected: {flaws.pop()})" if flaws else line
    from bayesspec.report.failures import describe

    return f"{line}\n{harmless(describe(verdict))}".rstrip()


def _tally(statuses: Counter[str], noun: str) -> str:
    total = statuses.total()
    parts = [
        painted(f"{statuses[status]} {'in error' if status == 'error' else status}", status)
        for status in ("passed", "failed", "unchecked", "error")
        if statuses[status]
    ]
    return ": ".join(filter(None, [f"{total} {noun}{'' if total == 1 else 's'}", ", ".join(parts)]))
