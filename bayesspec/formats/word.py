"""Word, by python-docx, with editable equations and named styles."""

import gc
from collections.abc import Iterable, Sequence
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor, Twips
from docx.text.paragraph import Paragraph

from bayesspec.core.archives import EPOCH, undated
from bayesspec.core.text import one_line
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.document.line_breaking import fixed_lines, width
from bayesspec.document.phrases import Phrases
from bayesspec.formats import typesetter
from bayesspec.formats import word_styles as look
from bayesspec.formats.maths import omml
from bayesspec.formats.typography import (
    all_rows,
    bands,
    code_lines,
    column_widths,
    fit_on_a_line,
    labelled,
    letter,
    merged_runs,
    run_in,
    with_aside,
)
from bayesspec.formats.word_styles import border, element
from bayesspec.language import locale

LINE = 42.0  # ems across the page
MATHS_LINE = 35.0  # LibreOffice sets all maths at 12 pt
_SIDES = {
    "l": WD_ALIGN_PARAGRAPH.LEFT,
    "c": WD_ALIGN_PARAGRAPH.CENTER,
    "r": WD_ALIGN_PARAGRAPH.RIGHT,
}
_PPI = 240


class _Place(NamedTuple):
    level: int = 1
    style: str = "Normal"
    indent: int = 0  # twentieths of a point


def files(document: d.Document, stem: str, templates: Path | None) -> dict[str, bytes]:
    content = render(document)
    # python-docx leaves its trees in cycles, whose size the collector cannot see.
    gc.collect(0)
    return {f"{stem}.docx": content}


def render(document: d.Document) -> bytes:
    layout = _WordWriter(document, typesetter.pngs(d.pictures_in(document.blocks), _PPI))
    if document.heading:
        layout.add((document.heading,), _Place(style="Course"))
    layout.add((document.title,), _Place(style="Title"))
    if document.subtitle:
        layout.add((document.subtitle,), _Place(style="Subtitle"))
    layout.blocks(document.blocks, _Place())
    if document.colophon:
        layout.add((document.colophon,), _Place(style="Colophon"))
    layout.number_pages(document.running)
    about = layout.file.core_properties
    about.title, about.author, about.comments = one_line(document.title)[:255], "", ""
    about.created = about.modified = datetime(*EPOCH)
    saved = BytesIO()
    layout.file.save(saved)
    return undated(saved)


class _WordWriter:
    def __init__(self, document: d.Document, pngs: dict[bytes, bytes]) -> None:
        self.language, self.is_exam, self.pngs = document.language, document.is_exam, pngs
        self.file = look.blank(document)
        self.styles = {style.name: style.style_id for style in self.file.styles}
        self.written: list[Paragraph] = []
        self.room = MATHS_LINE

    def number_pages(self, running: str) -> None:
        footer = self.file.sections[0].footer.paragraphs[0]
        if running:
            footer.add_run(f"{one_line(running)} · ")
        for part in Phrases(self.language)("layout.page", page="PAGE", pages="NUMPAGES"):
            if part in ("PAGE", "NUMPAGES"):
                footer._p.append(element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr=part))
            else:
                footer.add_run(str(part))

    def add(self, text: d.Text, place: _Place) -> Paragraph:
        paragraph = self.file.add_paragraph()
        paragraph._p.style = self.styles[place.style]
        if place.indent:
            paragraph.paragraph_format.left_indent = Twips(place.indent)
        self.inline(paragraph, text)
        self.written.append(paragraph)
        return paragraph

    def inline(self, paragraph: Paragraph, text: d.Text, styles: tuple[str, ...] = ()) -> None:
        for item in merged_runs(text):
            match item:
                case str(words):
                    self.words(paragraph, words, styles)
                case d.Formula(maths):
                    paragraph._p.extend(map(parse_xml, omml.inline(maths, self.room)))
                    if len(text) == 1:  # Word centres a formula that is alone in its paragraph
                        paragraph.add_run("\u200b")
                case d.TeX(source):
                    read = read_tex.read(source)
                    shown = d.Formula(read) if read else d.Styled("code", (source,))
                    self.inline(paragraph, (shown,), styles)
                case d.Styled(style, inside):
                    self.inline(paragraph, inside, (*styles, style))
                case d.Link():
                    self.link(paragraph, item, styles)
                case d.Picture():
                    self.picture(paragraph, item)
                case d.LineBreak():
                    paragraph.add_run().add_break()

    def words(self, paragraph: Paragraph, words: str, styles: tuple[str, ...]) -> None:
        font = paragraph.add_run(one_line(words)).font
        for style in styles:
            if style == "code":
                font.name = "Consolas"
            elif style == "link":
                font.underline, font.color.rgb = True, RGBColor.from_string(look.ACCENT)
            else:
                setattr(font, "bold" if style == "strong" else "italic", True)

    def link(self, paragraph: Paragraph, link: d.Link, styles: tuple[str, ...]) -> None:
        known = len(paragraph._p)
        self.inline(paragraph, link.text, (*styles, "link"))
        target = self.file.part.relate_to(one_line(link.target), RELATIONSHIP_TYPE.HYPERLINK, True)
        anchor = element("hyperlink")
        anchor.set(qn("r:id"), target)
        anchor.extend(paragraph._p[known:])
        paragraph._p.append(anchor)

    def picture(self, paragraph: Paragraph, picture: d.Picture, scale: float = 1) -> None:
        # Every image is redrawn, as Word reads fewer kinds than a browser does.
        image = BytesIO(self.pngs[picture.content])
        shape = paragraph.add_run().add_picture(image)
        pixels = int.from_bytes(image.getvalue()[16:20])
        wide = pixels / _PPI * Pt(72) * scale
        tall = wide * shape.height / shape.width
        fit = min(1, look.TEXT_WIDTH / wide, Mm(200) / tall)
        shape.width, shape.height = Emu(int(wide * fit)), Emu(int(tall * fit))
        shape._inline.docPr.set("descr", one_line(picture.description))

    def blocks(self, blocks: Iterable[d.Block], place: _Place) -> None:
        for block in blocks:
            match block:
                case d.Paragraph(text):
                    for part in read_tex.displayed(text):
                        if isinstance(part, d.Equation):
                            self.equation(part, place)
                        else:
                            self.add(part, place)
                case d.Equation():
                    self.equation(block, place)
                case d.Table():
                    for band in bands(block, LINE * 1.1, column_widths(block)):
                        self.table(band)
                case d.Figure():
                    self.figure(block)
                case d.Listing() if self.is_exam and (options := fit_on_a_line(block)):
                    self.across(options, place)
                case d.Listing():
                    self.listing(block, place)
                case d.Verbatim(code):
                    lines = [p for line in code_lines(code) for p in (d.LineBreak(), line)]
                    self.add(tuple(lines[1:]), place._replace(style="Code"))
                case d.Heading(text):
                    self.add(text, _Place(style=f"Heading {min(place.level + 1, 6)}"))
                case d.WritingSpace():
                    self.writing_space(block)
                case d.Blanks(fields):
                    for start in range(0, len(fields), 3):
                        self.blanks(fields[start : start + 3])
                case d.SideBySide(sections):
                    self.blocks(sections, place)
                case d.Section("item"):
                    self.item(block, place)
                case d.Section():
                    self.section(block, place)

    def writing_space(self, space: d.WritingSpace) -> None:
        """It stays with its question, so no page holds ruled lines alone."""
        first = max(0, len(self.written) - 1)
        for _ in range(space.lines):
            self.add((), _Place(style="Writing Line", indent=look.MARGIN * self.is_exam))
        if space.label:
            self.blanks([(space.label, "")], indent=5400)
        for paragraph in self.written[first:-1]:
            paragraph.paragraph_format.keep_with_next = True

    def blanks(self, fields: Sequence[tuple[str, str]], indent: int = 0) -> None:
        paragraph = self.add((), _Place(style="Blanks", indent=indent))
        for n, (label, value) in enumerate(fields, start=1):
            paragraph.add_run("  " * (n > 1) + one_line(labelled(label, self.language)))
            paragraph.add_run(f"  {one_line(value)}\t").font.underline = True
            paragraph.paragraph_format.tab_stops.add_tab_stop(
                Emu(look.TEXT_WIDTH * n // len(fields) - 1000)
            )

    def across(self, options: Sequence[d.Text], place: _Place) -> None:
        paragraph, start = self.add((), place), Twips(place.indent)
        for n, option in enumerate(options):
            paragraph.add_run("\t" * (n > 0) + f"{letter(n + 1)}. ")
            self.inline(paragraph, option)
            stop = start + (look.TEXT_WIDTH - start) * (n + 1) // len(options)
            paragraph.paragraph_format.tab_stops.add_tab_stop(Emu(stop))

    def item(self, item: d.Section, place: _Place) -> None:
        """The number hangs in the margin, and the marks end the first paragraph."""
        first, inner = len(self.written), place._replace(indent=look.MARGIN)
        number = self.add((d.Styled("strong", item.title),), inner)
        number.add_run("\t")
        number.paragraph_format.first_line_indent = Twips(-look.MARGIN)
        number.paragraph_format.space_before = Pt(10)
        blocks = item.blocks
        if isinstance(blocks[0], d.Paragraph) and len(read_tex.displayed(blocks[0].text)) == 1:
            self.inline(number, blocks[0].text)
            blocks = blocks[1:]
        number.paragraph_format.tab_stops.add_tab_stop(look.TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
        number.add_run("\t" + one_line(item.aside).replace(" ", "\xa0")).font.size = Pt(9.5)
        self.blocks(blocks, inner)
        for paragraph in self.written[first:]:
            paragraph.paragraph_format.keep_with_next = True

    def equation(self, equation: d.Equation, place: _Place) -> None:
        left, _ = fixed_lines(equation, MATHS_LINE)
        hanging = int(width(left) * 0.95 * look.EM.twips) if left else 0
        for position, line in enumerate(omml.display(equation, MATHS_LINE)):
            paragraph = self.add((), place)
            # A first-line indent leaves a panel's border where it is.
            paragraph.paragraph_format.first_line_indent = Twips(340 + (hanging if position else 0))
            paragraph._p.append(parse_xml(line))

    def figure(self, figure: d.Figure) -> None:
        paragraph = self.add((), _Place())
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = bool(figure.caption)
        self.picture(paragraph, figure.as_picture(), 0.8)
        if figure.caption:
            self.add((figure.caption,), _Place(style="Caption"))

    def listing(self, listing: d.Listing, place: _Place) -> None:
        inner = place._replace(indent=place.indent + 440)
        number = look.numbering(self.file, listing.marker, listing.start, inner.indent)
        for item in listing.items:
            first = len(self.written)
            if (
                not item
                or not isinstance(item[0], d.Paragraph | d.Verbatim)
                or item[0] == d.Paragraph(())
            ):
                self.add((), inner)
            self.blocks(item, inner)
            marker = self.written[first]._p.get_or_add_pPr().get_or_add_numPr()
            marker.get_or_add_ilvl().val, marker.get_or_add_numId().val = 0, number

    def section(self, section: d.Section, place: _Place) -> None:
        if section.role in ("problem", "question", "part"):
            heading = self.add(section.title, _Place(style=f"Heading {min(place.level, 6)}"))
            if section.aside:
                aside = heading.add_run(f"\t{one_line(section.aside)}").font
                aside.bold, aside.size = False, Pt(9.5)
            first = len(self.written)
            self.blocks(section.blocks, place._replace(level=place.level + 1))
            if self.is_exam and section.blocks and isinstance(section.blocks[0], d.Paragraph):
                self.written[first].paragraph_format.keep_with_next = True
            return
        blocks, first = section.blocks, len(self.written)
        if section.role == "answer":
            self.written[-1].paragraph_format.keep_with_next = True
        if title := with_aside(section.title, section.aside, self.language):
            start: d.Text = (d.Styled("strong", run_in(title, self.language)),)
            if blocks and isinstance(blocks[0], d.Paragraph):
                start, blocks = (*start, locale(self.language).gap, *blocks[0].text), blocks[1:]
            blocks = (d.Paragraph(start), *blocks)
        self.blocks(blocks, place._replace(style=look.PANELS.get(section.role, [place.style])[0]))
        for paragraph in self.written[first:]:
            paragraph.paragraph_format.keep_together = True
            paragraph.paragraph_format.keep_with_next = paragraph is not self.written[-1]

    def table(self, table: d.Table) -> None:
        if table.caption:
            self.add(table.caption, _Place(style="Caption")).paragraph_format.keep_with_next = True
        rows, widths = all_rows(table), column_widths(table)
        widths = [max(ems, 4) for ems in widths] if table.is_grid else widths
        em = min(look.EM * 1.1, look.TEXT_WIDTH / sum(widths))
        grid = self.file.add_table(0, 0)
        grid.alignment = WD_TABLE_ALIGNMENT.CENTER
        for ems in widths:
            grid.add_column(Emu(int(ems * em)))
        self.room = 12
        for at, texts in enumerate(rows):
            row, heads = grid.add_row(), at == 0 and bool(table.header)
            row._tr.get_or_add_trPr().extend(
                map(element, ["cantSplit", "tblHeader"] if heads else ["cantSplit"])
            )
            for cell, text, side in zip(row.cells, texts, table.align, strict=True):
                fill = look.WASH if at - bool(table.header) in table.marked else "auto"
                shading = element("shd", val="clear", color="auto", fill=fill)
                cell._tc.get_or_add_tcPr().extend(
                    [element("tcBorders", _rules(table, at)), shading]
                )
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
                paragraph = cell.paragraphs[0]
                paragraph._p.style, paragraph.alignment = self.styles["Table Text"], _SIDES[side]
                paragraph.paragraph_format.keep_with_next = at < len(rows) - 1 < 16
                self.inline(paragraph, text, ("strong",) if heads else ())
        self.room = MATHS_LINE
        self.add((), _Place()).paragraph_format.line_spacing = Pt(4)  # or two tables would merge


def _rules(table: d.Table, row: int) -> str:
    if table.is_grid:
        return "".join(border(side, "000000", 4) for side in ("top", "left", "bottom", "right"))
    last = len(table.rows) + bool(table.header) + bool(table.footer) - 1
    top = border("top", "000000", 8) if row == 0 else ""
    if row == last:
        return (top or (border("top", look.RULE, 4) if table.footer else "")) + border(
            "bottom", "000000", 8
        )
    return top + border("bottom", "000000", 4) if row == 0 and table.header else top
