"""Plain text, for a terminal or a failed test: Unicode maths, aligned tables, no figures."""

import re
from collections.abc import Iterable

from bayesspec.core.text import columns, one_line
from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.document.plain_maths import formula
from bayesspec.formats.typography import (
    all_rows,
    blanks_as_text,
    code_lines,
    letter,
    run_in,
    with_aside,
)
from bayesspec.language import DEFAULT, Language, locale

WIDTH = 88
_COLOURS = {"answer": "1;32", "mistake": "1;33"}


def render(document: d.Document, colour: bool = False) -> str:
    layout = _TextWriter(document.language, colour)
    title = one_line(document.title)
    head = [
        one_line(document.heading),
        layout.stress(title),
        "═" * min(columns(title), WIDTH),
        one_line(document.subtitle),
    ]
    parts = ("\n".join(filter(None, head)), layout.blocks(document.blocks))
    return "\n\n".join(filter(None, (*parts, one_line(document.colophon)))) + "\n"


def blocks(blocks: Iterable[d.Block], language: Language = DEFAULT, colour: bool = False) -> str:
    return _TextWriter(language, colour).blocks(blocks)


def inline(text: d.Text) -> str:
    return "".join(map(_inline, text))


def _inline(item: d.Inline) -> str:
    match item:
        case str():
            return one_line(item)
        case d.Formula(maths):
            return formula(maths)
        case d.TeX(source, display):
            read = read_tex.read(source)
            written = formula(read) if read else one_line(source)
            return f" {written} " if display else written
        case d.Styled(_, text):
            return inline(text)
        case d.Link(target, text):
            words = inline(text)
            return words if target.endswith(words) else f"{words} <{one_line(target)}>"
        case d.Picture(description=description):
            return f"[{one_line(description)}]" if description else ""
        case d.LineBreak():
            return "\n"


def _indented(text: str, first: str, rest: str | None = None) -> str:
    return first + re.sub(r"\n(?=.)", "\n" + (first if rest is None else rest), text)


def _equation(equation: d.Equation) -> str:
    if columns(one := formula(f.whole(equation))) <= WIDTH - 4:
        return one
    left, lines = f.fixed_lines(equation, WIDTH / 2)
    if len(lines) == 1 and left:  # fractions are wider here than on paper
        lines = [f.link(*pair) for pair in equation.chain]
    start = f"{formula(left)} " if left else ""
    body = "\n".join(_continued(line) for line in lines)
    return _indented(body, start, " " * columns(start))


def _continued(line: m.Maths) -> str:
    first, *rest = f.parts_of(line)
    if isinstance(first, m.Space) and rest:
        return "  " + formula(m.row(m.Words(""), *rest))
    return formula(line)


def _table(table: d.Table) -> str:
    rows = [[inline(cell).replace("\n", " ") for cell in cells] for cells in all_rows(table)]
    widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(_padded, cells, widths, table.align)).rstrip() for cells in rows]
    for marked in table.marked:
        lines[marked + bool(table.header)] += "  ◂"
    rule = "─" * (sum(widths) + 2 * len(widths) - 2)
    if table.footer:
        lines.insert(-1, rule)
    if table.header:
        lines.insert(1, rule)
    return "\n".join([inline(table.caption), *lines] if table.caption else lines)


def _padded(cell: str, width: int, side: str) -> str:
    spare = width - columns(cell)
    before = {"l": 0, "c": spare // 2, "r": spare}[side]
    return " " * before + cell + " " * (spare - before)


def markers(listing: d.Listing, bullet: str) -> list[str]:
    numbers = range(listing.start, listing.start + len(listing.items))
    if listing.marker == "bullet":
        return [bullet for _ in numbers]
    return [f"{letter(n) if listing.marker == 'letter' else n}." for n in numbers]


class _TextWriter:
    def __init__(self, language: Language, colour: bool) -> None:
        self.language, self.colour = language, colour

    def stress(self, text: str, role: str = "") -> str:
        return f"\x1b[{_COLOURS.get(role, '1')}m{text}\x1b[0m" if self.colour and text else text

    def blocks(self, blocks: Iterable[d.Block], between: str = "\n\n") -> str:
        return between.join(filter(None, map(self.block, blocks)))

    def block(self, block: d.Block) -> str:
        match block:
            case d.Paragraph(text):
                return inline(text)
            case d.Heading(text):
                return self.stress(inline(text))
            case d.Equation():
                return _indented(_equation(block), "    ")
            case d.Table():
                return _indented(_table(block), "    ")
            case d.Verbatim(code):
                return _indented("\n".join(code_lines(code)), "    ")
            case d.Listing(items):
                return "\n".join(
                    _indented(self.blocks(item, "\n"), f"  {marker} ", " " * (len(marker) + 3))
                    for marker, item in zip(markers(block, "•"), items, strict=True)
                )
            case d.Blanks():
                return inline(blanks_as_text(block, self.language))
            case d.SideBySide(sections):
                return self.blocks(sections)
            case d.Section():
                return self.section(block)
            case d.Figure() | d.WritingSpace():
                return ""

    def section(self, section: d.Section) -> str:
        title = with_aside(section.title, section.aside, self.language)
        if section.role == "quote":
            return _indented(self.blocks(section.blocks), "│ ")
        if section.role in ("problem", "question", "item", "part"):
            parts = (self.stress(inline(title)), self.blocks(section.blocks))
            return "\n\n".join(filter(None, parts))
        head = self.stress(inline(run_in(title, self.language)), section.role)
        runs_on = section.blocks and isinstance(section.blocks[0], d.Paragraph)
        gap = locale(self.language).gap if runs_on else "\n"
        return gap.join(filter(None, (head, self.blocks(section.blocks, "\n"))))
