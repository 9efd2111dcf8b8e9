"""What does not hold in a spec, as text for a terminal or a pytest failure."""

from functools import lru_cache
from textwrap import indent
from typing import TYPE_CHECKING

from bayesspec.check.answers import Answer
from bayesspec.check.verdicts import QuestionVerdict, Verdict
from bayesspec.core.errors import Fault
from bayesspec.numbers.spelling import exact_and_decimal
from bayesspec.spec.loader import Source

if TYPE_CHECKING:
    from bayesspec.handout.handout import Handout
    from bayesspec.handout.wrong_answers.explainer import Explainer

_LONGEST_VALUE = 200


def describe(verdict: Verdict) -> str:
    if verdict.sheet:
        told = [*map(str, verdict.own_faults), *map(describe, verdict.parts)]
        return "\n".join(filter(None, dict.fromkeys(told)))
    source = verdict.source
    parts = [describe_fault(fault, source) for fault in verdict.faults if verdict.status == "error"]
    if source and source.spec.expect_error and verdict.status != "passed":
        parts += _unmet_flaw(verdict, source)
    handout = None
    for question in verdict.questions:
        if question.status == "failed":
            from bayesspec.handout.handout import Handout

            handout = handout or Handout(verdict)
            parts.append(_describe_failure(handout, question))
        elif question.status == "unchecked" and question.solved:
            value = exact_and_decimal(question.solved.value)
            parts.append(f"  question {question.id}, unchecked: {question.question.ask} = {value}")
        elif question.status == "unchecked":
            parts.append(f"  question {question.id}, unchecked: it is an open question")
    return "\n".join(parts)


def describe_fault(fault: Fault, source: Source | None) -> str:
    """The fault, and under it the line that it is on."""
    if not source or fault.path != str(source.path) or "\n" in fault.message:
        return str(fault)
    line = _lines(source.text)[fault.line - 1 : fault.line]
    return "\n".join(
        [str(fault), *(f"    {text.strip()[:_LONGEST_VALUE]}" for text in line if text)]
    )


@lru_cache(maxsize=1)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _unmet_flaw(verdict: Verdict, source: Source) -> list[str]:
    flaw = source.spec.expect_error
    if any(fault.code == flaw for fault in verdict.faults):
        return []
    place = source.locate(("expect_error",))
    return [
        f"{place.path}:{place.line}:{place.column}: the error {flaw} was expected, and did not "
        "occur; remove `expect_error` if the problem is sound"
    ]


def _describe_failure(handout: "Handout", question: QuestionVerdict) -> str:
    """Where, what was expected, what was computed, and the working."""
    from bayesspec.formats import text

    index, source = question.position, handout.source
    assert question.solved
    value = question.solved.value
    key = ("question", index, "expect" if question.missed else "wrong")
    place = source.locate(key)
    lines = []
    if question.missed and question.expected:
        lines.append(f"expected  {question.expected.text}")
    lines.append(f"computed  {exact_and_decimal(value)}")
    handout.begin()
    if question.missed and question.expected:
        lines += _why_missed(question.expected, handout.explainer(index))
    lines += [f"{answer.text} is listed as wrong, but it is right" for answer in question.not_wrong]
    steps = handout.step_writer(question.solved.problem).steps(handout.working(index))
    lines += ["", text.blocks(steps, handout.language)]
    heading = f"{place.path}:{place.line}:{place.column}: question {question.id}: "
    return f"{heading}{question.question.ask}\n" + indent("\n".join(lines), "    ") + "\n"


def _why_missed(expected: Answer, explainer: "Explainer") -> list[str]:
    """Each diagnosis with its code; with none, how far off a number is."""
    from bayesspec.formats.text import inline

    value = explainer.solved.value
    lines = [
        f"{found.code}: {inline(explainer.alone(found, expected))}"
        for found in explainer.diagnoser.diagnose(expected)
    ]
    if expected.wants_tilde(value):
        lines.append(
            f"{expected.text} is too coarse to be read as rounded, so it means exactly "
            f'that; if it is rounded, write "~{expected.text}"'
        )
    if witness := explainer.witness(expected):
        lines.append(inline(witness))
    if not lines and explainer.can_measure(expected):
        lines.append(inline(explainer.how_far(expected)))
    return lines
