"""What checking variants found, as text for a terminal and as JSON."""

from textwrap import indent
from typing import Any

from bayesspec.spec.placeholders import spoken
from bayesspec.variants.family import Variant, VariantCheck

_NAMED = 10


def tally(outcome: VariantCheck) -> str:
    of = "" if outcome.possible is None else f" of {outcome.possible:,}"
    noun = "variant" if (outcome.possible or outcome.checked) == 1 else "variants"
    failed = f"; {outcome.failed:,} failed" if outcome.failed else ""
    return (
        f"{outcome.checked:,}{of} {noun}: {outcome.with_expect:,} with an `expect` to meet, "
        f"{outcome.checked - outcome.with_expect:,} only solved{failed}"
    )


def describe_failures(outcome: VariantCheck) -> str:
    """The first to fail in each way is told in full."""
    lines, told = [], set()
    for variant in outcome.failures[:_NAMED]:
        verdict = variant.verdict
        way = (
            tuple(fault.code for fault in verdict.faults),
            tuple(question.status for question in verdict.questions),
            tuple(question.id for question in variant.undefined),
        )
        lines.append(_heading(variant) if way in told else describe_variant(variant))
        told.add(way)
    if lines and outcome.failed > len(lines):
        lines.append(f"and so do {outcome.failed - len(lines):,} more")
    return indent("\n".join(lines), "  ")


def describe_variant(variant: Variant) -> str:
    from bayesspec.results.verdict_text import describe

    verdict = variant.verdict
    checked = tuple(q for q in verdict.questions if q.status != "unchecked")
    lines = [describe(verdict._replace(questions=checked)).rstrip()]
    lines += [
        f"question {question.id}: {question.question.ask} is undefined, though not in the base "
        "problem"
        for question in variant.undefined
    ]
    if variant.undefined or verdict.status == "error":
        lines.append("To leave such values out, narrow [params] or add to [variants] `require`.")
    return f"{_heading(variant)}\n" + indent("\n".join(filter(None, lines)), "  ")


def _heading(variant: Variant) -> str:
    values = ", ".join(f"{name} = {spoken(value)}" for name, value in variant.values.items())
    return f"form {variant.form} fails, with {values}"


def variants_record(outcome: VariantCheck) -> dict[str, Any]:
    from bayesspec.results.verdict_json import record

    failures = [
        {
            "form": variant.form,
            "params": {name: spoken(value) for name, value in variant.values.items()},
            "errors": found["errors"],
            "questions": [
                {**entry, "status": "failed"} if question in variant.undefined else entry
                for entry, question in zip(
                    found["questions"], variant.verdict.questions, strict=True
                )
                if question in variant.undefined or question.status in ("failed", "error")
            ],
        }
        for variant in outcome.failures
        for found in [record(variant.verdict)]
    ]
    counts = {
        key: getattr(outcome, key) for key in ("checked", "failed", "possible", "with_expect")
    }
    counts["only_solved"] = outcome.checked - outcome.with_expect
    return {**record(outcome.verdict), "variants": counts, "failed_variants": failures}
