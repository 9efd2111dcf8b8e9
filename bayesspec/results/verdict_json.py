"""A verdict as the JSON that `check --json` prints."""

from typing import Any

from bayesspec.check.answers import written
from bayesspec.check.verdicts import QuestionVerdict, Verdict
from bayesspec.core.errors import Fault
from bayesspec.numbers.spelling import decimal_text, label_text, value_text
from bayesspec.numbers.values import EndlessDistribution, Symbolic, Tie, Value, is_number


def record(verdict: Verdict) -> dict[str, Any]:
    return {
        "path": str(verdict.path),
        "status": verdict.status,
        "errors": [_error(fault) for fault in verdict.faults],
        "questions": [_question(question) for question in verdict.questions],
    }


def _error(fault: Fault) -> dict[str, Any]:
    return {key: getattr(fault, key) for key in ("code", "message", "path", "line", "column")}


def _question(verdict: QuestionVerdict) -> dict[str, Any]:
    solved, expect = verdict.solved, verdict.question.expect
    value: Any = solved and solved.value
    is_state = bool(solved and solved.query.sort == "label")
    return {
        "id": verdict.id,
        "ask": verdict.question.ask,
        "status": verdict.status,
        "value": _value(value, is_state) if solved else None,
        "decimal": decimal_text(value) if is_number(value) and not is_state else None,
        "exact": _exact(value),
        "expected": None if expect is None else written(expect),
        "diagnoses": _diagnoses(verdict),
    }


def _diagnoses(verdict: QuestionVerdict) -> list[dict[str, str]]:
    """The diagnoses of a failed `expect`, and then those of each `wrong` answer."""
    answers = [*([verdict.expected] if verdict.expected and verdict.missed else []), *verdict.wrong]
    if not verdict.solved or not answers:
        return []
    from bayesspec.document.phrases import Phrases
    from bayesspec.formats.text import inline
    from bayesspec.handout.wrong_answers.explainer import Explainer

    explainer = Explainer(verdict.solved, Phrases(verdict.solved.problem.spec.lang))
    return [
        {
            "answer": answer.text,
            "code": found.code,
            "message": inline(explainer.alone(found, answer)),
        }
        for answer in answers
        for found in explainer.diagnoser.diagnose(answer)
    ]


def _exact(value: Value | None) -> str | None:
    """The closed form of a number that is not rational."""
    if not isinstance(value, Symbolic):
        return None
    from bayesspec.solve.laws.spelling import exact_text

    return exact_text(value)


def _value(value: Value, is_state: bool) -> object:
    if isinstance(value, EndlessDistribution):
        return value.spelled()
    if isinstance(value, dict):
        return {label_text(state): value_text(p) for state, p in value.items()}
    if isinstance(value, Tie):
        return list(map(label_text if is_state else value_text, value.states))
    if is_state:
        return label_text(value)
    return value if isinstance(value, bool) else value_text(value)
