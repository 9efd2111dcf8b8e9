"""`bayesspec check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict
from bayesspec.cli.inputs import allowed_folders, exit_status, named_specs
from bayesspec.cli.terminal import painted, progress
from bayesspec.core.errors import UsageError
from bayesspec.core.text import harmless

if TYPE_CHECKING:
    from bayesspec.variants.family import VariantCheck


def run(arguments: Namespace) -> int:
    allowed = allowed_folders(arguments)
    try:
        specs = progress(named_specs(arguments), "specs")
    except UsageError:
        if arguments.json:
            _as_json((), arguments)
        raise
    verdicts = (check_path(found.path, allowed, arguments.lang) for found in specs)
    return (_as_json if arguments.json else _as_text)(verdicts, arguments)


def _with_variants(verdict: Verdict, arguments: Namespace) -> "VariantCheck":
    from bayesspec.variants.sheets import check_forms

    return check_forms(verdict, arguments.variants, arguments.seed)


def _as_json(verdicts: Iterable[Verdict], arguments: Namespace) -> int:
    import json

    from bayesspec.results.verdict_json import record

    if arguments.variants:
        from bayesspec.results.variant_checks import variants_record

        records = [variants_record(_with_variants(verdict, arguments)) for verdict in verdicts]
    else:
        records = [record(verdict) for verdict in verdicts]
    print(json.dumps({"specs": records}, indent=1))
    return exit_status(spec["status"] for spec in records)


def _as_text(verdicts: Iterable[Verdict], arguments: Namespace) -> int:
    specs: Counter[str] = Counter()
    questions: Counter[str] = Counter()
    lines = []
    for verdict in verdicts:
        outcome = _with_variants(verdict, arguments) if arguments.variants else None
        specs[(outcome.verdict if outcome else verdict).status] += 1
        questions.update(question.status for question in verdict.questions)
        lines.append(variants_summary(outcome) if outcome else summary(verdict))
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
