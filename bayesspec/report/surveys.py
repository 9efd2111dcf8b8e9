"""What checking variants found, as text for a terminal and as JSON."""

from textwrap import indent
from typing import Any

from bayesspec.check.variants import Survey, Variant
from bayesspec.spec.blanks import spoken

_NAMED = 10


def tally(survey: Survey) -> str:
    of = "" if survey.possible is None else f" of {survey.possible:,}"
    noun = "variant" if (survey.possible or survey.checked) == 1 else "variants"
    failed = f"; {survey.failed:,} failed" * bool(survey.failed)
    return (
        f"{survey.checked:,}{of} {noun}: {survey.with_expect:,} with an `expect` to meet, "
        f"{survey.checked - survey.with_expect:,} only solved{failed}"
    )


def describe_failures(survey: Survey) -> str:
    """The first to fail in each way is told in full."""
    lines, told = [], set()
    for variant in survey.failures[:_NAMED]:
        verdict = variant.verdict
        way = (
            tuple(fault.code for fault in verdict.faults),
            tuple(question.status for question in verdict.questions),
            tuple(question.id for question in variant.undefined),
        )
        lines.append(_heading(variant) if way in told else describe_variant(variant))
        told.add(way)
    if lines and survey.failed > len(lines):
        lines.append(f"and so do {survey.failed - len(lines):,} more")
    return indent("\n".join(lines), "  ")


def describe_variant(variant: Variant) -> str:
    from bayesspec.report.failures import describe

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


def survey_record(survey: Survey) -> dict[str, Any]:
    from bayesspec.report.records import record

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
        for variant in survey.failures
        for found in [record(variant.verdict)]
    ]
    counts = {key: getattr(survey, key) for key in ("checked", "failed", "possible", "with_expect")}
    counts["only_solved"] = survey.checked - survey.with_expect
    return {**record(survey.verdict), "variants": counts, "failed_variants": failures}
