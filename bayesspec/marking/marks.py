"""What marking found, as plain data."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple, get_args

from bayesspec.numbers.rounding import to_places
from bayesspec.numbers.values import Exact

Outcome = Literal["right", "carried", "wrong", "blank", "review"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
_PLACES = 4


class NamedMistake(NamedTuple):
    code: str
    message: str


class MarkedAnswer(NamedTuple):
    """`marks` is None for `review`, and `note` then says why. `answer` is as it was typed."""

    id: str
    answer: str
    status: Outcome
    marks: Exact | None
    diagnoses: tuple[NamedMistake, ...] = ()
    note: str = ""


class MarkedStudent(NamedTuple):
    student: str
    name: str
    form: str
    answers: tuple[MarkedAnswer, ...]

    @property
    def total(self) -> Exact:
        """The marks so far, without any that are left for review."""
        return sum(answer.marks or 0 for answer in self.answers)

    @property
    def to_review(self) -> list[MarkedAnswer]:
        return [answer for answer in self.answers if answer.status == "review"]


def as_decimal(marks: Exact, places: int = _PLACES) -> Decimal:
    return Decimal(marks if isinstance(marks, int) else f"{to_places(marks, places).normalize():f}")


def marks_table(students: Sequence[MarkedStudent]) -> list[list[str | Decimal]]:
    def cell(marks: Exact | None) -> str | Decimal:
        return "" if marks is None else as_decimal(marks)

    return [
        ["student", *(answer.id for answer in students[0].answers), "total"],
        *([s.student, *(cell(a.marks) for a in s.answers), cell(s.total)] for s in students),
    ]


def student_record(student: MarkedStudent) -> dict[str, Any]:
    answers = [
        {
            **answer._asdict(),
            "marks": _number(answer.marks),
            "diagnoses": [mistake._asdict() for mistake in answer.diagnoses],
        }
        for answer in student.answers
    ]
    return {
        "student": student.student,
        "name": student.name,
        "form": student.form or None,
        "total": _number(student.total),
        "answers": answers,
    }


def _number(marks: Exact | None) -> int | float | None:
    return marks and (int(marks) if marks.denominator == 1 else float(as_decimal(marks)))  # type: ignore[return-value]
