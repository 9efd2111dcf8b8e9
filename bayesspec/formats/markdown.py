"""Markdown that GitHub renders, and that reads well as source."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import category
from urllib.parse import quote

from bayesspec.core.text import one_line
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.document.plain_maths import formula
from bayesspec.formats import text as plain
from bayesspec.formats.maths import latex
from bayesspec.formats.templating import Templates
from bayesspec.formats.typography import blanks_as_text, code_lines, merged_runs, run_in, with_aside
from bayesspec.language import Language

_MARKUP = re.compile(
    r"[\\`*\[\]~|]|(?<![^\W_])_|_(?![^\W_])|<(?![\s=])|&(?=#?\w+;)|(?<=\{)[{%]|(?<!\S)#(?=#*\s*$)"
)
_STARTS_BLOCK = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#+-]+(?:\s|$)|[>=]|:-))", re.MULTILINE)
_RULES = {"l": ":--", "c": ":-:", "r": "--:"}
_SUFFIXES = {"image/svg+xml": "svg", "image/jpeg": "jpg"}
_MATHS = "\0"  # marks where a formula starts and ends; `one_line` keeps it out of all text


def files(document: d.Document, stem: str, templates: Path | None) -> dict[str, bytes]:
    layout = _MarkdownWriter(document.language, stem, Templates(templates))
    page = layout.templates(
        "handout.md.j2",
        title=layout.inline((document.title,)),
        subtitle=layout.line((document.subtitle,)),
        heading=layout.line((document.heading,)),
        colophon=layout.line((document.colophon,)),
        navigation=layout.inline(document.navigation),
        body=layout.blocks(document.blocks, 2),
        language=document.language,
    )
    return {f"{stem}.md": f"{page.strip()}\n".encode(), **layout.files}


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else f"\\{found[0]}", one_line(text))


def _fenced(content: str, kind: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}{kind}\n{content}\n{fence}"


def _code(code: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{ticks} {code} {ticks}" if "`" in code else f"{ticks}{code}{ticks}"


def _is_mark(character: str) -> bool:
    return not character.strip() or category(character)[0] == "P"


def _spaced(text: str) -> str:
    """GitHub sees a formula only after a space or a bracket, and not right before a letter."""
    runs = text.split(_MATHS)
    for at in range(1, len(runs), 2):
        before, after = runs[at - 1], runs[at + 1][:1]
        opened = before in ("", "**") and at == 1
        if not opened and not before.endswith((" ", "(", "\n", " **")):
            runs[at] = f" {runs[at]}"
        if not _is_mark(after):
            runs[at] += " "
    return "".join(runs)


class _MarkdownWriter:
    def __init__(self, language: Language, stem: str, templates: Templates) -> None:
        self.language, self.stem, self.templates = language, stem, templates
        self.files: dict[str, bytes] = {}
        self.dollar = r"\$"
        self.nested = 0

    def image(self, content: bytes, media_type: str, description: str) -> str:
        suffix = _SUFFIXES.get(media_type, media_type.removeprefix("image/"))
        name = f".figures/{len(self.files) + 1}.{suffix}"
        self.files[self.stem + name] = content
        return f"![{_escape(description)}]({quote(self.stem.rpartition('/')[2] + name)})"

    def inline(self, text: d.Text) -> str:
        # GitHub pairs dollars even when they are escaped; only an element keeps them apart.
        text = merged_runs(text)
        words = [item for item in text if isinstance(item, str)]
        risky = len(words) < len(text) or re.search(r"\S\$(?!\d)", "".join(words).partition("$")[2])
        self.dollar = "<span>$</span>" if risky else r"\$"
        return _spaced(self.run(text)).strip()

    def line(self, text: d.Text) -> str:
        return _STARTS_BLOCK.sub(r"\1\\", re.sub(r"\n +", "\n", self.inline(text)))

    def run(self, text: d.Text, typeset: bool = True) -> str:
        """GitHub typesets no maths in links or italics, so there it is Unicode text."""
        text = merged_runs(text)
        written = [self.item(item, typeset) for item in text]
        for at, item in enumerate(text):
            if isinstance(item, d.Link) and at and written[at - 1].endswith("!"):
                written[at - 1] = written[at - 1][:-1] + r"\!"  # or the link is an image
            elif isinstance(item, d.Styled) and item.style != "code":
                before = "".join(written[max(at - 1, 0) : at])[-1:]
                after = "".join(written[at + 1 : at + 2])[:1]
                written[at] = _emphasised(written[at], item.style, before, after)
        return "".join(written)

    def item(self, item: d.Inline, typeset: bool) -> str:
        match item:
            case str():
                return _escape(item).replace("$", self.dollar)
            case d.Formula(maths) if typeset:
                return f"{_MATHS}$`{latex.write(maths) or '{}'}`${_MATHS}"
            case d.Formula(maths):
                return self.item(formula(maths), typeset)
            case d.TeX(source):
                read = read_tex.read(source)
                return self.item(d.Formula(read), typeset) if read else _code(one_line(source))
            case d.Styled("code", text):
                return _code(plain.inline(text))
            case d.Styled(style, text):
                return self.run(text, typeset and style == "strong")
            case d.Link(target, text):
                return f"[{self.run(text, False)}]({quote(target, safe='%/:?#@&=+,;')})"
            case d.Picture(content, media_type, description):
                return self.image(content, media_type, description)
            case d.LineBreak():
                return "\\\n"

    def blocks(self, blocks: Iterable[d.Block], level: int) -> str:
        written: list[str] = []
        previous = None
        for block in blocks:
            if isinstance(block, d.Listing) and isinstance(previous, d.Listing):
                written.append("<!-- -->")  # or the two lists would be read as one
            written.append(self.block(block, level))
            previous = block
        return "\n\n".join(filter(None, written))

    def block(self, block: d.Block, level: int) -> str:
        match block:
            case d.Paragraph(text):
                return self.paragraph(text, level)
            case d.Heading(text):
                return f"{'#' * min(level + 1, 6)} {self.cell(text)}"
            case d.Equation() if self.nested:  # GitHub leaves a fence in a list as code
                return f"$`\\displaystyle {latex.display(block, ' ')}`$"
            case d.Equation():
                return _fenced(latex.display(block), "math")
            case d.Table():
                return self.table(block)
            case d.Figure(drawing, caption):
                image = self.image(drawing.svg.encode(), "image/svg+xml", caption)
                return self.templates("figure.md.j2", image=image, caption=self.line((caption,)))
            case d.Listing():
                return self.listing(block, level)
            case d.Verbatim(code):
                return _fenced("\n".join(code_lines(code)))
            case d.WritingSpace(lines, label):
                line = self.block(d.Blanks(((label, ""),)), level) if label else ""
                return f"{'<br>' * lines}\n\n{line}".rstrip()
            case d.Blanks():
                return self.line(blanks_as_text(block, self.language))
            case d.SideBySide(sections):
                return self.blocks(sections, level)
            case d.Section():
                return self.section(block, level)

    def paragraph(self, text: d.Text, level: int) -> str:
        parts = read_tex.displayed(text)
        return "\n\n".join(
            self.block(part, level) if isinstance(part, d.Equation) else self.line(part)
            for part in parts
        )

    def cell(self, text: d.Text) -> str:
        return self.inline(text).replace("\\\n", "<br>")

    def table(self, table: d.Table) -> str:
        def cells(row: Iterable[d.Text], bold: bool = False) -> list[str]:
            texts = [(d.Styled("strong", c),) if bold and not at else c for at, c in enumerate(row)]
            return [re.sub(r"(?<!\\)\|", r"\\|", self.cell(text)) for text in texts]

        rows = [cells(row, at in table.marked) for at, row in enumerate(table.rows)]
        return self.templates(
            "table.md.j2",
            caption=self.line(table.caption),
            header=cells(table.header or [()] * len(table.align)),
            rules=[_RULES[side] for side in table.align],
            rows=[*rows, cells(table.footer)] if table.footer else rows,
        ).strip()

    def listing(self, listing: d.Listing, level: int) -> str:
        self.nested += 1
        items = [self.blocks(item, level) for item in listing.items]
        self.nested -= 1
        written = []
        for marker, item in zip(plain.markers(listing, "-"), items, strict=True):
            if listing.marker == "letter":
                marker, item = "-", f"**{marker}** {item}"
            written.append(f"{marker} " + re.sub(r"\n(?=.)", "\n " + " " * len(marker), item))
        return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(written)

    def section(self, section: d.Section, level: int) -> str:
        headed = section.role in ("problem", "question", "part")
        title = with_aside(section.title, section.aside, self.language)
        if not headed and title:
            title = (d.Styled("strong", run_in(title, self.language)),)
        blocks = section.blocks
        written = self.cell(title)
        if not headed and title and blocks and isinstance(blocks[0], d.Paragraph):
            written, blocks = self.paragraph((*title, " ", *blocks[0].text), level), blocks[1:]
        quoted = section.role in ("answer", "mistake", "quote")
        self.nested += quoted
        body = self.blocks(blocks, level + headed)
        self.nested -= quoted
        return self.templates(
            "section.md.j2", role=section.role, level=min(level, 6), title=written, body=body
        ).strip()


def _emphasised(inside: str, style: str, before: str, after: str) -> str:
    """Stars, or an element where CommonMark would leave stars as they are: `**注意：**下`."""
    core = inside.strip()
    if not core:
        return inside
    opens = core[0].isalnum() or _is_mark(before)
    closes = core[-1].isalnum() or _is_mark(after)
    stars, tag = ("**", "strong") if style == "strong" else ("*", "em")
    if opens and closes and "*" not in (before, core[0], core[-1]):
        return inside.replace(core, f"{stars}{core}{stars}")
    return f"<{tag}>{inside}</{tag}>"
