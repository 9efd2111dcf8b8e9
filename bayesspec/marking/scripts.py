"""A table of answers as each student's script. No cell is ever put under another's question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bayesspec.core.errors import listing
from bayesspec.datasets.gradebook.reading import ClassTable, fault, read_class, role_of
from bayesspec.datasets.gradebook.roster import Student, read_roster, student_in
from bayesspec.language import Message

# As in `Q1.2`, `Question 1.2 (3 marks)` and `第 1.2 问`.
_DECORATED = re.compile(r"(?:question|q|第)?\s*(.+?)\s*[问题]?\s*(?:[(\[].*[)\]])?")
_NUMERAL = re.compile(r"\d{1,9}([.,]\d{1,9})?", re.ASCII)


class Script(NamedTuple):
    """`form` is None if the table has no such column, and `answers` lacks what has none."""

    line: int
    student: Student
    form: str | None
    answers: Mapping[str, str]
    is_shifted: bool = False


def read_scripts(
    path: Path, ids: Sequence[str], roster: Path | None = None
) -> tuple[list[Script], list[Message]]:
    """A script for every row, and remarks on whatever the teacher should look at."""

    def merit(table: ClassTable) -> int:
        return sum(bool(_meanings(heading, ids)) for heading in table.header.cells)

    table = read_class(path, merit)
    columns, form = _question_columns(table, ids), table.columns.get("form")
    scripts = [
        Script(
            row.line,
            student_in(table, row),
            None if form is None else row.at(form),
            {name: row.at(column) for name, column in columns.items()},
            row.is_shifted,
        )
        for row in table.rows
    ]
    remarks = _on_columns(table, columns, ids)
    if roster:
        enrolled = read_roster(roster)
        scripts = _as_enrolled(scripts, enrolled)
        remarks += _on_roster(scripts, enrolled)
    return scripts, remarks + _on_students(scripts)


def _as_enrolled(scripts: Sequence[Script], enrolled: Sequence[Student]) -> list[Script]:
    """Each student as the roster has them, with any first zeros that a spreadsheet has dropped."""
    numbered = [student for student in enrolled if student.id.isdigit()]
    counts = Counter(student.id.lstrip("0") for student in numbered)
    known = {
        each.id.lstrip("0") or "0": each for each in numbered if counts[each.id.lstrip("0")] == 1
    }
    known |= {student.id: student for student in enrolled}
    return [each._replace(student=known.get(each.student.id, each.student)) for each in scripts]


def _on_roster(scripts: Sequence[Script], enrolled: Sequence[Student]) -> list[Message]:
    present = dict.fromkeys(script.student.id for script in scripts)
    listed = dict.fromkeys(student.id for student in enrolled)
    remarks = []
    if absent := [name for name in listed if name not in present]:
        remarks.append(Message("marking.absent", students=listing(absent, most=100)))
    if strangers := [name for name in present if name and name not in listed]:
        remarks.append(Message("marking.strangers", students=listing(strangers, most=100)))
    return remarks


def _meanings(heading: str, ids: Sequence[str]) -> list[str]:
    """The questions that a heading may name. A spreadsheet shows `1.10` as 1.1, or as 1,1."""
    text = normalize("NFKC", heading).casefold()
    if heading in ids and not _NUMERAL.fullmatch(text):
        return [heading]
    plain = {name: normalize("NFKC", name).casefold() for name in ids}
    if not _NUMERAL.fullmatch(text):
        inner = None if text in plain.values() else _DECORATED.fullmatch(text)
        return [name for name in ids if plain[name] == (inner[1] if inner else text)]
    text = text.replace(",", ".")
    if text in ids and "." in text and text.endswith("0"):
        return [text]
    return [
        n for n in ids if _NUMERAL.fullmatch(n) and "," not in n and Decimal(n) == Decimal(text)
    ]


def _question_columns(table: ClassTable, ids: Sequence[str]) -> dict[str, int]:
    header = table.header
    named = {
        column: names
        for column, heading in enumerate(header.cells)
        if column not in table.columns.values() and (names := _meanings(heading, ids))
    }
    if not named:
        message = Message("marking.no-questions", ids=listing(ids))
        raise fault(table.path, message, header.line)
    # The whole row of ids, in the paper's own order, leaves no doubt about any one.
    if len(named) == len(ids) and all(map(list.__contains__, named.values(), ids)):
        return dict(zip(ids, named, strict=True))
    certain = {names[0] for names in named.values() if len(names) == 1}
    columns: dict[str, int] = {}
    for column, names in named.items():
        heading = header.cells[column]
        name, *others = [each for each in names if each not in certain] or names[:1]
        if others:
            message = Message("marking.which-question", name=heading, ids=listing(names, "or"))
            raise fault(table.path, message, header.line, column)
        if columns.setdefault(name, column) != column:
            raise fault(table.path, Message("sheets.column-twice", name=name), header.line, column)
    return columns


def _on_columns(table: ClassTable, columns: Mapping[str, int], ids: Sequence[str]) -> list[Message]:
    used = {*columns.values(), *table.columns.values()}
    width = max(len(row.cells) for row in (table.header, *table.rows))
    rows = [row for row in table.rows if not row.is_shifted]
    unknown = [
        table.header.at(n) or f"#{n + 1}"
        for n in range(width)
        if n not in used
        and not role_of(table.header.at(n))
        and (table.header.at(n) or any(row.at(n) for row in rows))
    ]
    remarks = [Message("marking.unknown-columns", names=listing(unknown))] if unknown else []
    if missing := [name for name in ids if name not in columns]:
        remarks.append(Message("marking.missing-columns", ids=listing(missing)))
    if short := [row.line for row in rows if len(row.cells) <= max(columns.values())]:
        remarks.append(Message("marking.short-rows", rows=listing(short)))
    return remarks


def _on_students(scripts: Sequence[Script]) -> list[Message]:
    counts = Counter(script.student.id for script in scripts)
    repeated = [name for name, count in counts.items() if name and count > 1]
    remarks = [Message("marking.repeated", students=listing(repeated))] if repeated else []
    if nameless := [script.line for script in scripts if not script.student.id]:
        remarks.append(Message("marking.nameless", rows=listing(nameless)))
    if garbled := [script.line for script in scripts if script.student.is_garbled]:
        remarks.append(Message("marking.garbled", rows=listing(garbled)))
    return remarks
