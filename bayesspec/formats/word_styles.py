"""The look of a Word handout, as named styles that a teacher can change."""

from functools import cache
from io import BytesIO

from docx import Document
from docx.document import Document as File
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle

from bayesspec.document import nodes
from bayesspec.language import Language, locale

TEXT_WIDTH, EM = Mm(170), Pt(10.5)
MARGIN = 560  # twentieths of a point, for the number of an exam's question
_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
ACCENT, WARNING, FAINT, RULE, WASH = "17548C", "9A4A00", "5A626D", "C5CBD3", "EDF4FB"
PANELS = {
    "answer": ("Answer", ACCENT, WASH),
    "mistake": ("Mistake", WARNING, "FDF5EA"),
    "note": ("Note", RULE, "auto"),
    "quote": ("Quotation", RULE, "auto"),
}


def element(tag: str, inside: str = "", **attributes: object) -> BaseOxmlElement:
    written = "".join(f' w:{name}="{value}"' for name, value in attributes.items())
    return parse_xml(f"<w:{tag} {nsdecls('w')}{written}>{inside}</w:{tag}>")


def border(side: str, colour: str, eighths: int, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour}"/>'


def blank(document: nodes.Document) -> File:
    return Document(BytesIO(_saved_blank(document.language, document.paper, document.is_exam)))


@cache
def _saved_blank(language: Language, paper: str, is_exam: bool) -> bytes:
    file, saved = Document(), BytesIO()
    _strip(file)
    _dress(file, language, paper, is_exam)
    file.save(saved)
    return saved.getvalue()


def _strip(file: File) -> None:
    """Nine tenths of python-docx's blank file is of no use, and would be copied into every one."""
    for unused in file.styles.element.xpath("w:style[@w:type='table' and not(@w:default)]"):
        unused.getparent().remove(unused)
    for links in (file.part.rels, file.part.package.rels):
        for key, link in list(links.items()):
            if link.reltype.endswith(("/stylesWithEffects", "/thumbnail", "/customXml")):
                del links[key]


def _dress(file: File, language: Language, paper: str, is_exam: bool) -> None:
    accent = "000000" if is_exam else ACCENT
    page = file.sections[0]
    width, _ = page.page_width, page.page_height = _PAPERS[paper]
    page.left_margin = page.right_margin = Emu((width - TEXT_WIDTH) // 2)
    page.top_margin, page.bottom_margin, page.footer_distance = Mm(17), Mm(19), Mm(9)
    for setting in file.styles.element.xpath("//w:rPrDefault//w:lang"):
        spoken = locale(language).word_tag
        setting.getparent().replace(setting, element("lang", val=spoken, eastAsia="zh-CN"))
    _style(file, "Normal", 10.5).paragraph_format.line_spacing = 1.05
    _boxed(_style(file, "Title", 16, "000000", heading=True), border("bottom", accent, 12, 4))
    _style(file, "Subtitle", 10, accent if is_exam else FAINT)
    _style(file, "Course", 12)
    _style(file, "Blanks", 10.5).paragraph_format.space_before = Pt(16)
    for name in ("Course", "Title", "Subtitle") if is_exam else ():
        file.styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for level in range(1, 7):
        heading = _style(file, f"Heading {level}", max(13 - level, 10.5), accent, heading=True)
        heading.paragraph_format.space_before = Pt(9)
        heading.paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for name in ("Caption", "Footer"):
        _style(file, name, 9, FAINT).paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for name, colour, fill in PANELS.values():
        top, bottom = (
            border(side, fill.replace("auto", "FFFFFF"), 4, 4) for side in ("top", "bottom")
        )
        _boxed(_style(file, name, 10.5), top + border("left", colour, 18, 6) + bottom, fill)
    _boxed(_style(file, "Colophon", 8.5, FAINT), border("top", RULE, 4, 6))
    file.styles["Colophon"].paragraph_format.space_before = Pt(10)
    ruled = _style(file, "Writing Line", 10.5)
    _boxed(ruled, border("bottom", RULE, 4) + border("between", RULE, 4))
    ruled.paragraph_format.line_spacing, ruled.paragraph_format.space_after = Pt(23), Pt(0)
    cell = _style(file, "Table Text", 10).paragraph_format
    cell.space_before = cell.space_after = Pt(2)
    _style(file, "Code", 9.5).font.name = "Consolas"


def _style(
    file: File, name: str, size: float, colour: str = "", heading: bool = False
) -> ParagraphStyle:
    if name not in file.styles:
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    style: ParagraphStyle = file.styles[name]
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        inherited.getparent().remove(inherited)
    chinese = "SimHei" if heading else "SimSun"
    fonts = element("rFonts", ascii="Cambria", hAnsi="Cambria", eastAsia=chinese)
    style.element.get_or_add_rPr().append(fonts)
    style.font.size, style.font.bold = Pt(size), heading or None
    if colour:
        style.font.color.rgb = RGBColor.from_string(colour)
    style.paragraph_format.space_after = Pt(4)
    return style


def _boxed(style: ParagraphStyle, borders: str, fill: str = "auto") -> None:
    spacing = style.element.xpath("w:pPr/w:spacing")[0]  # Word insists on the order
    spacing.addprevious(element("pBdr", borders))
    spacing.addprevious(element("shd", val="clear", color="auto", fill=fill))


def numbering(file: File, marker: str, start: int, indent: int) -> int:
    """The id of a new list, whose text is `indent` twentieths of a point in."""
    definitions = file.part.numbering_part.element
    number = 100 + len(definitions)
    kind = {"bullet": "bullet", "number": "decimal", "letter": "upperLetter"}[marker]
    level = (
        f'<w:lvl w:ilvl="0"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{"•" if marker == "bullet" else "%1."}"/>'
        f'<w:pPr><w:ind w:left="{indent}" w:hanging="340"/></w:pPr></w:lvl>'
    )
    definitions.insert(0, element("abstractNum", level, abstractNumId=number))
    return int(definitions.add_num(number).numId)
