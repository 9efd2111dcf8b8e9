"""PDF, by typst. The source is all function calls, and text is only ever a string in them."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from math import inf
from pathlib import Path

from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.document.phrases import Phrases
from bayesspec.formats import text as plain
from bayesspec.formats import typesetter
from bayesspec.formats.typesetter import string
from bayesspec.formats.typography import (
    SIDES,
    bands,
    code_lines,
    column_widths,
    fit_on_a_line,
    height,
    labelled,
    letter,
    merged_runs,
    run_in,
)
from bayesspec.language import Language, locale

LINE = 48.0  # ems across the page
SMALLEST = 0.8  # the most that a table's text shrinks
_UNBROKEN_EMS = 12  # a shorter formula is never split between lines
_UNSPLIT_EMS = 20  # a lower block stays on one page
_IMPORT = '#import "handout.typ": *\n'
_PAPERS = {"a4": "a4", "letter": "us-letter"}
_CAPITAL = re.compile("[A-Z]")
_UNBROKEN = re.compile(r"[!-~]{30,}")


def files(document: d.Document, stem: str, templates: Path | None) -> dict[str, bytes]:
    return {f"{stem}.pdf": render(document)}


def render(document: d.Document) -> bytes:
    layout = _TypstWriter(document.language)
    return typesetter.pdf(f"{_IMPORT}#{layout.document(document)}", layout.pictures)


def together(documents: Sequence[d.Document]) -> bytes:
    layout, paper = _TypstWriter(documents[0].language), string(_PAPERS[documents[0].paper])
    each = _array(layout.document(document, n) for n, document in enumerate(documents))
    return typesetter.pdf(f"{_IMPORT}#two-sided({paper},{each})", layout.pictures)


def joined(files: Sequence[bytes]) -> bytes:
    """Typst holds half a megabyte for each page, so a long file is set in parts."""
    from pypdf import PdfReader, PdfWriter

    whole, saved = PdfWriter(), BytesIO()
    for content in files:
        part = PdfReader(BytesIO(content))
        for page in part.pages:
            whole.add_page(page, excluded_keys=["/StructParents"])
        whole.metadata = part.metadata
        whole.reset_translation(part)
    whole.write(saved)
    return saved.getvalue()


def _seq(parts: Iterable[str]) -> str:
    """Starting from content makes each string text, and keeps each symbol a symbol."""
    return f"([],{','.join(parts)}).join()"


def _array(items: Iterable[object]) -> str:
    return f"({''.join(f'{item},' for item in items)})"


def _symbol(text: str) -> str:
    return f"symbol({string(text)})" if len(text) == 1 else f"words({string(text)})"


def _maths(maths: m.Maths) -> str:
    match maths:
        case m.Sign("|"):
            return "given"
        case m.Sign("…" | "⋯" | "/" | "%" as sign):
            return f'math.class("normal",{_symbol(sign)})'
        case m.Letter(text) | m.Sign(text):
            return _symbol(text)
        case m.Digits(text) | m.Words(text):
            return f"words({string(text)})"
        case m.Row(parts):
            return _row(parts)
        case m.Fenced(body, opening, closing):
            ends = [
                f'math.class("{side}",{_symbol(end)})' if end else "[]"
                for side, end in (("opening", opening), ("closing", closing))
            ]
            inside = _seq([ends[0], _maths(body), ends[1]])
            return f"math.lr({inside})" if f.is_tall(body) else inside
        case m.Ratio(numerator, denominator):
            return f"math.frac({_maths(numerator)},{_maths(denominator)})"
        case m.Binomial(n, k):
            return f"math.binom({_maths(n)},{_maths(k)})"
        case m.Scripted(base, below, above) | m.Stacked(base, below, above):
            core = f"math.limits({_maths(base)})" if isinstance(maths, m.Stacked) else _maths(base)
            scripts = (f",{at}:{_maths(part)}" for at, part in (("b", below), ("t", above)) if part)
            return f"math.attach({core}{''.join(scripts)})"
        case m.Root(radicand, index):
            return f"math.root({_maths(index) if index else 'none'},{_maths(radicand)})"
        case m.Overline(negated):
            return f"math.overline({_maths(negated)})"
        case m.Accented(base, accent):
            return f"math.accent({_maths(base)},{string(accent)})"
        case m.Bold(m.Digits(text) | m.Words(text)):
            return f"heavy({string(text)})"
        case m.Bold(m.Ratio(numerator, denominator)):
            return _maths(m.Ratio(m.Bold(numerator), m.Bold(denominator)))
        case m.Bold(m.Row()):
            return _row(f.parts_of(maths))
        case m.Bold(stressed):
            return f"math.bold({_maths(stressed)})"
        case m.Grid(rows, align):
            side = "center" if set(align) == {"c"} else "left"
            if align.startswith("rl"):
                return f"cells(left,{','.join(_aligned(cells) for cells in rows)})"
            return f"cells({side},{','.join(_array(map(_maths, cells)) for cells in rows)})"
        case m.Space(ems):
            return f"h({ems}em)"


def _aligned(cells: Sequence[m.Maths]) -> str:
    return _array([_seq(part for cell in cells for part in (_maths(cell), "aligned"))])


def _row(parts: Sequence[m.Maths]) -> str:
    written = []
    for position, part in enumerate(parts):
        before = parts[position - 1] if position else None
        if before and f.needs_gap(before, part):
            written.append("h(0.17em)")
        elif position == 1 and isinstance(before, m.Space):
            written.append("nothing")  # so that a + that starts a line is spaced as a sum's
        written.append(_maths(part))
    return _seq(written)


class _TypstWriter:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.pictures: dict[str, d.Picture] = {}
        self.names: dict[d.Picture, str] = {}
        self.is_exam = False
        self.room = LINE - 2
        self.roomy = False  # whether inline fractions are set full size

    def document(self, document: d.Document, number: int = 0) -> str:
        """The `number` tells it from others in the same file."""
        self.is_exam = document.is_exam
        label = Phrases(document.language)("layout.page", page="\0page", pages="\0pages")
        numbering = _seq(str(p)[1:] if str(p)[0] == "\0" else string(str(p)) for p in label)
        texts = ("title", "subtitle", "colophon", "heading", "running", "language")
        about = "".join(f"{name}:{string(getattr(document, name))}," for name in texts)
        about += f"paper:{string(_PAPERS[document.paper])},exam:{str(document.is_exam).lower()}"
        body = self.blocks(document.blocks, 1)
        return f"handout({number},({about}),(page,pages)=>{numbering},{body})"

    def file(self, picture: d.Picture) -> str:
        name = self.names.setdefault(picture, str(len(self.names)))
        self.pictures[name] = picture
        return string(name)

    def inline(self, text: d.Text) -> str:
        return _seq(map(self.item, merged_runs(text)))

    def item(self, item: d.Inline) -> str:
        match item:
            case str():
                return f"wrapping({string(item)})" if _UNBROKEN.search(item) else string(item)
            case d.Formula(maths):
                return self.formula(maths)
            case d.TeX(source):
                read = read_tex.read(source)
                return self.formula(read) if read else f"raw({string(source)})"
            case d.Styled("code", text):
                return f"raw({string(plain.inline(text))})"
            case d.Styled("strong", text):
                return f"strong({self.inline(text)})"
            case d.Styled(_, text):
                inside = self.inline(text)
                return f"{'emph' if inside.isascii() else 'stressed'}({inside})"
            case d.Link(target, text):
                return f"link({string(target)},{self.inline(text)})"
            case d.Picture():
                return f"picture({self.file(item)},{string(item.description)})"
            case d.LineBreak():
                return "linebreak()"

    def formula(self, maths: m.Maths) -> str:
        wide = f.width(maths) > self.room
        call = "large-formula" if (self.roomy or wide) and f.is_tall(maths) else "formula"
        if not wide:
            whole = f"{call}({_maths(maths)})"
            return f"box({whole})" if f.width(maths) < _UNBROKEN_EMS else whole
        first, *rest = (f.folded(m.row(*piece), self.room) for piece in f.pieces(maths, self.room))
        later = (f"sym.zws,{call}(nothing+{_maths(piece)})" for piece in rest)
        return _seq([f"{call}({_maths(first)})", *later])

    def equation(self, equation: d.Equation) -> str:
        left, lines = f.fixed_lines(equation, self.room)
        spare = self.room - (f.width(left) if left else 0)
        lines = [f.folded(line, spare) for line in lines]
        start, rest = [_maths(left)] if left else [], [f"aligned,{_maths(line)}" for line in lines]
        # Only the text's own letters are capitals, and they are wider than `width` takes them.
        capitals = max((len(_CAPITAL.findall("".join([*start, each]))) for each in rest), default=0)
        ems = self.room - spare + max(map(f.width, lines), default=0) + capitals / 2
        return f"equation({ems:.1f}em,{_seq([*start, ',linebreak(),'.join(rest)])})"

    def blocks(self, blocks: Iterable[d.Block], level: int) -> str:
        written: list[str] = []
        for block in blocks:
            if written and isinstance(block, d.Section) and block.role == "answer":
                written[-1] = f"leading({written[-1]})"
            elif written and isinstance(block, d.WritingSpace):
                written[-1] = f"block(sticky:true,width:100%,above:1.4em,{written[-1]})"
            written.append(self.block(block, level))
        return _seq(f"{each},parbreak()\n" for each in written)

    def block(self, block: d.Block, level: int) -> str:
        match block:
            case d.Paragraph(text):
                return self.paragraph(text)
            case d.Equation():
                return self.equation(block)
            case d.Table():
                widths = column_widths(block)
                return _seq(map(self.table, bands(block, self.room / SMALLEST, widths)))
            case d.Figure(drawing, caption):
                name = self.file(d.Picture(drawing.svg.encode(), "image/svg+xml", caption))
                scale = min(0.6, 560 / drawing.height)  # points a pixel; it must fit a page
                return f"drawing({name},{drawing.width * scale:.1f}pt,{string(caption)})"
            case d.Listing() if self.is_exam and (options := fit_on_a_line(block)):
                roomy, self.roomy = self.roomy, True
                cells = [self.inline((f"{letter(n)}. ", *o)) for n, o in enumerate(options, 1)]
                self.roomy = roomy
                return f"across({','.join(cells)})"
            case d.Listing(items, marker, start):
                body = ",".join(self.blocks(item, level) for item in items)
                pattern = "A." if marker == "letter" else "1."
                numbered = f'enum(numbering:"{pattern}",start:{start},{body})'
                return f"list({body})" if marker == "bullet" else numbered
            case d.Verbatim(code):
                return (
                    f'raw(block:true,{_array(map(string, code_lines(code) or [""]))}.join("\\n"))'
                )
            case d.Heading(text):
                return f"heading(level:{level + 1},{self.inline(text)})"
            case d.WritingSpace(lines, label):
                words = string(label and labelled(label, self.language))
                return f"writing({lines},{words},{str(self.is_exam).lower()})"
            case d.Blanks(fields):
                pairs = (map(string, (labelled(label, self.language), v)) for label, v in fields)
                return f"blanks({','.join(map(_array, pairs))})"
            case d.SideBySide(sections):
                return self.side_by_side(sections, level)
            case d.Section():
                return self.section(block, level)

    def paragraph(self, text: d.Text) -> str:
        parts = read_tex.displayed(text)
        return _seq(
            self.equation(p) if isinstance(p, d.Equation) else self.inline(p) for p in parts
        )

    def side_by_side(self, sections: Sequence[d.Section], level: int) -> str:
        if len(sections) < 2 or self.room < LINE / 2:
            return self.blocks(sections, level)
        room, self.room = self.room, self.room / 2 - 1
        columns = ",".join(self.section(section, level) for section in sections)
        self.room = room
        return f"block(spacing:1.8em,grid(columns:(1fr,1fr),gutter:1.6em,{columns}))"

    def section(self, section: d.Section, level: int) -> str:
        role, blocks = string(section.role), section.blocks
        named = f"{self.inline(section.title)},{string(section.aside)}"
        if section.role == "item":
            room, self.room = self.room, self.room - 7
            body, self.room = self.blocks(blocks, level), room
            return f"item({named},{self.splits(blocks)},{body})"
        if section.role in ("problem", "question", "part"):
            head = f"headed({role},{level},{named},{str(self.is_exam).lower()})"
            is_asking = section.role == "question" or self.is_exam
            while is_asking and blocks[1:] and isinstance(blocks[0], d.Paragraph):
                # What is asked stays with the start of its answer.
                head += f",block(sticky:true,{self.paragraph(blocks[0].text)})"
                blocks = blocks[1:]
            return _seq([head, self.blocks(blocks, level + 1)])
        start = []
        if section.title:
            start = [f"run-in({role},{self.inline(run_in(section.title, self.language))})"]
            runs_on = blocks and isinstance(blocks[0], d.Paragraph)
            gap = "h(0.5em)" if locale(self.language).gap else "[]"
            start.append(gap if runs_on else "parbreak()")
        if section.aside:
            start.insert(1, string(f" {section.aside}"))
        self.roomy = section.role == "answer"
        body = self.blocks(blocks, level)
        self.roomy = False
        return f"section({role},{self.splits(blocks)},{_seq([*start, body])})"

    def splits(self, blocks: Iterable[d.Block]) -> str:
        """Whether they may run over a page. Measuring lays them out twice, so it is for doubts."""
        ems = sum(height(block, self.room) for block in blocks)
        return "false" if ems < _UNSPLIT_EMS else "true" if 4 * _UNSPLIT_EMS < ems < inf else "auto"

    def table(self, table: d.Table) -> str:
        size = max(SMALLEST, min(0.95, self.room / sum(column_widths(table))))
        room, self.room = self.room, max(12, self.room / len(table.align))
        roomy, self.roomy = self.roomy, True
        header, footer = (_array(map(self.inline, row)) for row in (table.header, table.footer))
        rows = _array(self.inline(cell) for row in table.rows for cell in row)
        self.room, self.roomy = room, roomy
        if table.is_grid:
            return f"boxes({len(table.align)},{header}+{rows})"
        sides = _array(SIDES[side] for side in table.align)
        marked = _array(at + bool(table.header) for at in sorted(table.marked))
        shape = f"{size:.2f}em,{len(table.align)},{sides},{marked},{self.splits([table])}"
        return f"tabulate({self.inline(table.caption)},{shape},{header},{rows},{footer})"
