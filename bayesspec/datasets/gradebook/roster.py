"""The students of a class, and where each one's particulars go on a paper."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bayesspec.datasets.gradebook.reading import (
    ClassRow,
    ClassTable,
    DateCell,
    fault,
    read_class,
    role_of,
    spelling,
)
from bayesspec.language import Message

_SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Student(NamedTuple):
    """`id` is a number or a name. `details` are the row's other cells, by their headings."""

    id: str
    name: str = ""
    details: Mapping[str, str] = {}

    @property
    def label(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (self.id, self.name))))

    def filled_in(self, fields: Sequence[str], unlisted: str) -> tuple[tuple[str, str], ...]:
        """Each field with its value. If none would say who this is, `unlisted` is one more."""
        is_number = bool(self.name) or any(map(str.isdigit, self.id))
        known: dict[object, str] = {"student": self.id, "name": self.name}
        if not is_number:
            known = {"name" if "name" in map(role_of, fields) else "student": self.id}
        filled = [
            (label, known.get(role_of(label)) or self.details.get(spelling(label), ""))
            for label in fields
        ]
        is_named = any(value == self.id for _, value in filled)
        return tuple(filled if is_named else [(unlisted, self.id), *filled])

    @property
    def is_garbled(self) -> bool:
        """Whether a spreadsheet has made a date of the id, or cut a long number short."""
        return isinstance(self.id, DateCell) or bool(_SHORTENED.fullmatch(self.id))


def student_in(table: ClassTable, row: ClassRow) -> Student:
    details = dict(zip(map(spelling, table.header.cells), row.cells, strict=False))
    return Student(row.at(table.columns["student"]), row.at(table.columns.get("name")), details)


def read_roster(path: Path) -> list[Student]:
    """Papers are not yet printed, so anything doubtful is refused."""
    table = read_class(path)
    students, lines = [], dict[str, int]()
    for row in table.rows:
        student, objection = student_in(table, row), None
        if row.is_shifted or (len(table.header.cells) == 1 and any(row.cells[1:])):
            objection = Message("sheets.long-row")
        elif not student.id:
            objection = Message("sheets.nameless")
        elif student.is_garbled:
            objection = Message("sheets.garbled-student", student=student.id)
        elif (first := lines.setdefault(student.id, row.line)) != row.line:
            objection = Message("sheets.student-twice", student=student.id, first=first)
        if objection:
            raise fault(path, objection, row.line, table.columns["student"])
        students.append(student)
    return students
