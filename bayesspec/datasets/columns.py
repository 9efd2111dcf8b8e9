"""A column's sort and possible values, from the cells seen in it."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, SpecError, error, nearest
from bayesspec.datasets.cells import CellReader, has_doubtful_marks, state_of
from bayesspec.datasets.roles import Role
from bayesspec.datasets.source import shortened, tidy
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, truth
from bayesspec.query.scope import Sort

# Finding a cell's row means reading the data again, so it waits until the error is raised.
Objection = Callable[[], SpecError]


class Column(NamedTuple):
    """`states` are in order, and are not kept for measurements or texts.

    `unusable` is why no query can use it, and `not_numeric` why none can calculate with it.
    """

    name: str
    position: int
    role: Role
    sort: Sort
    states: Collection[Label] = ()
    is_declared: bool = False
    unusable: Objection | None = None
    not_numeric: Objection | None = None


def describe(
    column: Column,
    cells: Iterable[str],
    declared: tuple[list[str], KeyPath] | None,
    reader: CellReader,
) -> Column:
    """The column of labels or numbers that has these cells."""
    seen: dict[Label, str] = {}
    for cell in cells:
        if (value := reader.label(cell)) is not None:
            seen.setdefault(value, cell)
    listed = _listed(*declared) if declared else {}
    if (seen or listed) and all(truth(value) is not None for value in (*seen, *listed)):
        return column._replace(sort="event", states={True: None, False: None})
    if declared:
        column = column._replace(is_declared=True)
        _check_listed(column, seen, listed, reader)
    else:
        _check_spellings(column, seen, reader)
    states = listed or dict.fromkeys(seen)
    words = [value for value in states if isinstance(value, str)]
    if not words:
        return column._replace(sort="number", states=listed or dict.fromkeys(sorted(states)))
    column = column._replace(sort="label", states=states)
    return column if declared else _with_objections(column, seen, words, reader)


def _listed(cells: list[str], key: KeyPath) -> dict[Label, None]:
    states: dict[Label, None] = {}
    for n, cell in enumerate(cells):
        if (state := state_of(tidy(cell))) in states or state == "":
            problem = (
                Message("data.listed-twice", cell=cell)
                if tidy(cell)
                else Message("data.empty-value")
            )
            raise error("schema", Message("data.remove-value", problem=problem), (*key, n))
        states[state] = None
    return states


def _check_listed(
    column: Column, seen: Mapping[Label, str], listed: Collection[Label], reader: CellReader
) -> None:
    for value, cell in seen.items():
        if value not in listed:
            text = shortened(tidy(cell))
            remedy = nearest(text, map(label_text, listed))
            message = Message("data.not-in-values", text=text, name=column.name, remedy=remedy)
            raise reader.sheet.fault_at(cell, column.position, message)


def _check_spellings(column: Column, seen: Mapping[Label, str], reader: CellReader) -> None:
    spellings: dict[str, str] = {}
    for value, cell in seen.items():
        if isinstance(value, str):
            typed = as_meant(value) if reader.sheet.is_file else value
            if (first := spellings.setdefault(typed.casefold(), value)) != value:
                raise reader.sheet.fault_at(cell, column.position, twins(value, first, column.name))


def twins(value: str, first: str, name: str) -> Message:
    is_case = first.casefold() == value.casefold()
    return Message(
        "data.near-twins",
        value=shortened(value),
        first=shortened(first),
        difference=Message("data.letter-case" if is_case else "data.spacing"),
        name=name,
    )


def as_meant(text: str) -> str:
    """The label without the differences that typing adds by accident."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(".。") or text


def _with_objections(
    column: Column, seen: Mapping[Label, str], words: list[str], reader: CellReader
) -> Column:
    """Words that may be numbers badly written, or stand for a gap among numbers."""
    sheet, cell = reader.sheet, seen[words[0]]
    is_guess = sheet.is_file and not column.role
    if all(map(has_doubtful_marks, words)):
        doubt = partial(reader.doubtful_marks, cell, column.position)
        return column._replace(not_numeric=doubt, unusable=doubt if is_guess else None)
    if len(words) == len(seen):
        return column
    among = partial(reader.not_a_number, cell, column.position, Message("data.others-are"))
    column = column._replace(not_numeric=among)
    # A label such as `3+` or `5more` belongs among numbers; `n/a` may not.
    strays = [word for word in words if not any(map(str.isdigit, word))]
    if not is_guess or not strays or 2 * len(words) >= len(seen):
        return column
    message = Message("data.stray-word", strays=shortened(strays[0]), name=column.name)
    return column._replace(
        unusable=partial(sheet.fault_at, seen[strays[0]], column.position, message)
    )


def too_varied(name: str) -> SpecError:
    return limits.too_large(Message("data.too-varied", name=name), limits.STATES)
