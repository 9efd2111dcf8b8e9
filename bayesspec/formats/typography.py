"""What every format needs to know about text: its width, its safety, how titles and tables sit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf

from bayesspec.core.text import columns, one_line
from bayesspec.document.line_breaking import children, width
from bayesspec.document.maths import Binomial, Digits, Grid, Maths, Ratio, Row, Sign, Stacked, Words
from bayesspec.document.nodes import (
    Blanks,
    Block,
    Equation,
    Formula,
    Inline,
    LineBreak,
    Link,
    Listing,
    Paragraph,
    Picture,
    Styled,
    Table,
    TeX,
    Text,
)
from bayesspec.document.phrases import Phrases
from bayesspec.language import Language

_HAN = re.compile("[\u3400-\u9fff]")
CELL_PADDING, WIDEST_CELL = 1.2, 12  # ems
_OPTIONS = 34  # ems across an exam's question
_BOLD = 1.2  # how much wider a heading is
SIDES = {"l": "left", "c": "center", "r": "right"}


def code_lines(code: str) -> list[str]:
    return [one_line(line.expandtabs(4)) for line in code.splitlines()]


def merged_runs(text: Text) -> Text:
    """The text with plain labels and numerals as words, neighbouring words as one string, and a
    space between Chinese and a formula."""
    found: list[Inline] = []
    for item in text:
        if isinstance(item, Formula):
            item = _as_words(item.maths) or item
        last = found[-1] if found else None
        if isinstance(last, str) and isinstance(item, str):
            found[-1] = last + item
        elif isinstance(last, str) and isinstance(item, Formula | TeX) and _HAN.match(last[-1:]):
            found[-1:] = [f"{last} ", item]
        elif isinstance(item, str) and isinstance(last, Formula | TeX) and _HAN.match(item):
            found.append(f" {item}")
        else:
            found.append(item)
    return tuple(found)


def _as_words(maths: Maths) -> str:
    if isinstance(maths, Digits):
        return maths.digits
    parts = maths.parts if isinstance(maths, Row) else (maths,)
    if len(parts) == 2 and parts[0] == Sign("≈") and isinstance(parts[1], Digits):
        return f"≈\N{NO-BREAK SPACE}{parts[1].digits}"
    words = [part.words for part in parts if isinstance(part, Words)]
    return "".join(words) if len(words) == len(parts) else ""


def run_in(title: Text, language: Language) -> Text:
    """A title that shares its line with what follows ends in a mark."""
    if not title or (isinstance(title[-1], str) and title[-1].endswith(tuple(".:?!。：？！"))):
        return title
    return (*title, *Phrases(language)("layout.after-title"))


def with_aside(title: Text, aside: str, language: Language) -> Text:
    """The title with its aside in brackets, for formats that have no margin for it."""
    if not aside:
        return title
    if aside.startswith(tuple("([（")):
        return (*title, f" {aside}")
    return (*title, *Phrases(language)("layout.aside", aside=aside))


def labelled(label: str, language: Language) -> str:
    """The label of a line to fill in."""
    return Phrases(language).plain("sheets.label", label=label.rstrip(":： "))


def blanks_as_text(blanks: Blanks, language: Language) -> Text:
    """For formats that cannot rule a line."""
    gap = Phrases(language).locale.gap
    fields = (labelled(label, language) + gap + (v or "_" * 16) for label, v in blanks.fields)
    return ("\N{EM SPACE}".join(fields),)


def fit_on_a_line(listing: Listing) -> list[Text]:
    """The options of a multiple-choice question, if they are so short; else none."""
    alone = (item[0] for item in listing.items if len(item) == 1)
    texts = [block.text for block in alone if isinstance(block, Paragraph)]
    fits = len(texts) == len(listing.items) and listing.marker == "letter"
    return texts if fits and (max(map(text_width, texts)) + 3) * len(texts) <= _OPTIONS else []


def letter(number: int) -> str:
    """A, B … Z, AA."""
    before, last = divmod(number - 1, 26)
    return (letter(before) if before > 0 else "") + chr(ord("A") + last)


def text_width(text: Text) -> float:
    """The text's rough width in ems, on one line."""
    total = 0.0
    for item in text:
        if isinstance(item, str):
            total += 0.56 * columns(item)
        elif isinstance(item, Formula):
            total += width(item.maths)
        elif isinstance(item, Styled | Link):
            total += text_width(item.text)
        elif isinstance(item, TeX | Picture):
            total += 8 if isinstance(item, Picture) else 0.45 * len(item.source)
    return total


def height(block: Block, room: float) -> float:
    """A block's rough height in ems, or infinity if there is no telling."""
    match block:
        case Paragraph(text):
            breaks = sum(isinstance(item, LineBreak) for item in text)
            return (1 + breaks + text_width(text) // room) * 1.5 * _tallest(text)
        case Equation(left, chain):
            sides = [left, *(side for _, side in chain)]
            return (1 + 1.5 * sum(map(width, sides)) / room) * 1.3 * max(map(_storeys, sides))
        case Table():
            rows = all_rows(block)
            return sum(max(height(Paragraph(cell), WIDEST_CELL) for cell in row) for row in rows)
    return inf


def _tallest(text: Text) -> float:
    """How many lines high its tallest part is."""
    most = 1.0
    for item in text:
        if isinstance(item, Formula):
            most = max(most, _storeys(item.maths))
        elif isinstance(item, Styled | Link):
            most = max(most, inf if LineBreak() in item.text else _tallest(item.text))
        elif isinstance(item, TeX | Picture):
            return inf
    return most


def _storeys(maths: Maths) -> int:
    if isinstance(maths, Grid):
        return sum(max(map(_storeys, row), default=1) for row in maths.rows)
    inner = list(map(_storeys, children(maths))) or [1]
    return sum(inner) if isinstance(maths, Ratio | Binomial | Stacked) else max(inner)


def all_rows(table: Table) -> list[tuple[Text, ...]]:
    return [cells for cells in (table.header, *table.rows, table.footer) if cells]


def column_widths(table: Table) -> list[float]:
    """What each column needs, in ems, given that a long cell wraps."""
    stretch = _BOLD if table.header else 1
    return [
        min(max([text_width(first) * stretch, *map(text_width, rest)]), WIDEST_CELL) + CELL_PADDING
        for first, *rest in zip(*all_rows(table), strict=True)
    ]


def bands(table: Table, room: float, widths: list[float]) -> list[Table]:
    """The table cut into parts that each fit `room` and each repeat the columns that name a row."""
    if sum(widths) <= room or (keys := _key_columns(table)) >= len(widths) - 1:
        return [table]
    count = len(list(_runs(widths, keys, room)))
    while len(list(_runs(widths, keys, room - 1))) == count < len(widths) - keys:
        room -= 1  # the same number of parts, more alike in width
    return [_band(table, keys, run) for run in _runs(widths, keys, room)]


def _key_columns(table: Table) -> int:
    """The fewest leading columns that tell the rows apart, if a few do."""
    counts = range(1, min(len(table.align), 5))
    return next((n for n in counts if len({r[:n] for r in table.rows}) == len(table.rows)), 1)


def _runs(widths: list[float], keys: int, room: float) -> Iterator[slice]:
    start, used = keys, sum(widths[:keys])
    for position in range(keys, len(widths)):
        if used + widths[position] > room and position > start:
            yield slice(start, position)
            start, used = position, sum(widths[:keys])
        used += widths[position]
    yield slice(start, None)


def _band(table: Table, keys: int, run: slice) -> Table:
    return replace(
        table,
        header=table.header[:keys] + table.header[run],
        rows=tuple(cells[:keys] + cells[run] for cells in table.rows),
        footer=table.footer[:keys] + table.footer[run],
        align=table.align[:keys] + table.align[run],
        caption=table.caption if run.start == keys else (),
    )
