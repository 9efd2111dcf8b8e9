"""HTML: a page that needs nothing else, a fragment for a notebook, a fragment for a quiz site."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from html import escape
from pathlib import Path

from markupsafe import Markup

from bayesspec.core.text import one_line
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.formats.maths import latex, mathml
from bayesspec.formats.templating import Templates
from bayesspec.formats.typography import (
    SIDES,
    WIDEST_CELL,
    bands,
    code_lines,
    column_widths,
    labelled,
    merged_runs,
    run_in,
)
from bayesspec.language import Language, locale

# The room for a table in ems, at the smallest size that its text may shrink to.
PAGE, PHONE = 52, 27
WIDE_FONT = 1.1  # how much wider than our estimates a reader's font may be
_LEAST_SCALE = 0.79  # of a figure, whose labels are then 9.5 px; past that it scrolls sideways
_TAGS = {"strong": "strong", "emphasis": "em", "code": "code"}
_UNBROKEN = re.compile(r"[A-Za-z0-9_]{20,}")  # would widen a table
_STOPS = tuple(".,;:?!)，。、；：？！）")


def files(document: d.Document, stem: str, templates: Path | None) -> dict[str, bytes]:
    return {f"{stem}.html": page(document, templates).encode()}


def page(document: d.Document, templates: Path | None = None, watcher: str = "") -> str:
    """A `watcher` is a script of ours that may ask the page's own server for news."""
    return _render("handout.html.j2", document, templates, watcher) + "\n"


def fragment(document: d.Document) -> str:
    """HTML for a notebook, with styles that apply only within it."""
    return _render("fragment.html.j2", document, None)


def portable(
    blocks: Iterable[d.Block], language: Language, source: Callable[[d.Picture], str]
) -> str:
    r"""For a site with its own MathJax: maths as `\( \)`, images at `source(picture)`."""
    return _Portable(language, source).blocks(blocks, 3)


def _render(template: str, document: d.Document, templates: Path | None, watcher: str = "") -> str:
    layout = _HtmlWriter(document.language, Templates(templates))
    body = Markup(layout.blocks(document.blocks, 2))
    scripts = [*layout.scripts, watcher] if watcher else layout.scripts
    hashes = (b64encode(sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{each}'" for each in hashes) or "'none'"
    return layout.templates(
        template,
        title=one_line(document.title),
        subtitle=one_line(document.subtitle),
        heading=one_line(document.heading),
        is_exam=document.is_exam,
        page_style=Markup(_page_style(document)),
        colophon=one_line(document.colophon),
        navigation=Markup(layout.inline(document.navigation)),
        language=locale(document.language).html_tag,
        body=body,
        figure_styles=Markup("\n".join(layout.styles)),
        scripts=list(map(Markup, scripts)),
        policy=Markup(
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
            f"base-uri 'none'; form-action 'none'; script-src {allowed}"
            + ("; connect-src 'self'" if watcher else "")
        ),
    )


def _page_style(document: d.Document) -> str:
    style = "@page { size: letter; }" if document.paper == "letter" else ""
    if running := "".join(f"\\{ord(c):06x}" for c in one_line(document.running)):
        style += f'@page {{ @top-right {{ content: "{running}"; font: 8pt sans-serif; }} }}'
    return style


class _HtmlWriter:
    cell_style = ""

    def __init__(self, language: Language, templates: Templates) -> None:
        self.language, self.templates = language, templates
        self.room: float = mathml.PHONE
        self.styles: dict[str, None] = {}
        self.scripts: dict[str, None] = {}

    def words(self, words: str) -> str:
        escaped = escape(one_line(words), quote=False)
        return _UNBROKEN.sub(lambda found: "<wbr>".join(re.findall(".{1,10}", found[0])), escaped)

    def formula(self, maths: m.Maths) -> str:
        return mathml.flowing(maths, room=self.room)

    def equation(self, equation: d.Equation) -> str:
        return mathml.equation(equation)

    def source(self, picture: d.Picture) -> str:
        return f"data:{picture.media_type};base64,{b64encode(picture.content).decode()}"

    def drawing(self, figure: d.Figure) -> str:
        drawing = figure.drawing
        for kept, code in ((self.styles, drawing.style), (self.scripts, drawing.script)):
            if code:
                kept[code] = None
        svg, least = drawing.svg[drawing.svg.index("<svg") :], drawing.width * _LEAST_SCALE
        return f'<div class="drawing" style="--least:{least:.0f}px">{svg}</div>'

    def inline(self, text: d.Text) -> str:
        written = [self.item(item) for item in merged_runs(text)]
        for at in range(1, len(written)):
            # A browser would break between a formula and the full stop after it.
            body, closing, rest = written[at - 1].rpartition("</math>")
            is_last = not rest or (rest == "</span>" and 'class="fraction"' not in body)
            if closing and is_last and written[at].startswith(_STOPS):
                start, tag, last = body.rpartition("<math")
                tied = f'<span class="tied">{tag}{last}{closing}{written[at][0]}</span>'
                written[at - 1] = start + tied + rest
                written[at] = written[at][1:]
        return "".join(written)

    def item(self, item: d.Inline) -> str:
        match item:
            case str():
                return self.words(item)
            case d.Formula():
                return self.formula(item.maths)
            case d.TeX(source):
                read = read_tex.read(source)
                return self.formula(read) if read else f"<code>{self.words(source)}</code>"
            case d.Styled(style, text):
                return f"<{_TAGS[style]}>{self.inline(text)}</{_TAGS[style]}>"
            case d.Link(target, text):
                return f'<a href="{escape(one_line(target))}">{self.inline(text)}</a>'
            case d.Picture():
                description = escape(one_line(item.description))
                return f'<img src="{escape(self.source(item))}" alt="{description}">'
            case d.LineBreak():
                return "<br>"

    def blocks(self, blocks: Iterable[d.Block], level: int) -> str:
        return "\n".join([self.block(block, level) for block in blocks])

    def block(self, block: d.Block, level: int) -> str:
        match block:
            case d.Paragraph():
                return self.paragraph(block.text)
            case d.Equation():
                return self.equation(block)
            case d.PracticeForm() | d.Exercise():
                from bayesspec.formats import practice

                self.styles[practice.STYLE] = self.scripts[practice.script()] = None
                return practice.written(block, partial(self.blocks, level=level), self.language)
            case d.Section():
                return self.section(block, level)
            case d.Table():
                return self.table(block)
            case d.Figure(_, caption):
                image, words = Markup(self.drawing(block)), Markup(self.words(caption))
                return self.templates("figure.html.j2", image=image, caption=words)
            case d.Heading(text):
                return f"<h{min(level + 1, 6)}>{self.inline(text)}</h{min(level + 1, 6)}>"
            case d.Listing(items, marker, start):
                body = "".join(f"<li>{self.blocks(item, level)}</li>\n" for item in items)
                if marker == "bullet":
                    return f"<ul>\n{body}</ul>"
                return (
                    f'<ol type="{"A" if marker == "letter" else 1}" start="{start}">\n{body}</ol>'
                )
            case d.Verbatim(code):
                lines = "\n".join(map(self.words, code_lines(code)))
                return f"<pre><code>{lines}</code></pre>"
            case d.WritingSpace(count, label):
                line = self.block(d.Blanks(((label, ""),)), level) if label else ""
                return f'<div class="writing">{"<div></div>" * count}{line}</div>'
            case d.Blanks(fields):
                spans = (
                    f"<span>{self.words(labelled(label, self.language))} "
                    f"<u>{self.words(value)}</u></span>"
                    for label, value in fields
                )
                return f'<p class="blanks">{" ".join(spans)}</p>'
            case d.SideBySide(sections):
                return f'<div class="columns">\n{self.blocks(sections, level)}\n</div>'

    def paragraph(self, text: d.Text, start: str = "") -> str:
        written = []
        for part in read_tex.displayed(text):
            if isinstance(part, d.Equation):
                written.append((f"<p>{start}</p>" if start else "") + self.equation(part))
            else:
                written.append(f"<p>{start}{self.inline(part)}</p>")
            start = ""
        return "\n".join(written) or f"<p>{start}</p>"

    def section(self, section: d.Section, level: int) -> str:
        headed = section.role in ("problem", "question", "item", "part")
        title = self.inline(section.title if headed else run_in(section.title, self.language))
        blocks, opening = section.blocks, ""
        if title and not headed:
            start = f'<strong class="run-in">{title}</strong>{locale(self.language).gap}'
            if blocks and isinstance(blocks[0], d.Paragraph):
                opening, blocks = self.paragraph(blocks[0].text, start), blocks[1:]
            else:
                opening = f"<p>{start}</p>"
        return self.templates(
            "section.html.j2",
            role=section.role,
            level=min(level, 6),
            heading=Markup(title if headed else ""),
            aside=Markup(self.words(section.aside)),
            body=Markup(opening + self.blocks(blocks, level + headed)),
        )

    def table(self, table: d.Table) -> str:
        widths = column_widths(table)
        wide, narrow = bands(table, PAGE, widths), bands(table, PHONE, widths)
        if len(wide) == len(narrow):
            return self.tables(wide, " grid" * table.is_grid, min(sum(widths), PAGE))
        return self.tables(wide, " on-page", min(sum(widths), PAGE)) + self.tables(
            narrow, " on-phone", PHONE
        )

    def tables(self, parts: list[d.Table], kind: str, ems: float) -> str:
        self.room = WIDEST_CELL - 3
        written = "".join(map(self.band, parts))
        self.room = mathml.PHONE
        return f'<div class="table{kind}" style="--ems:{ems * WIDE_FONT:.0f}">{written}</div>'

    def band(self, table: d.Table) -> str:
        def cells(row: tuple[d.Text, ...], tag: str = "td") -> Markup:
            return Markup(
                "".join(
                    f'<{tag} style="{self.cell_style}text-align:{SIDES[side]}">'
                    f"{self.inline(cell)}</{tag}>"
                    for cell, side in zip(row, table.align, strict=False)
                )
            )

        return self.templates(
            "table.html.j2",
            caption=Markup(self.inline(table.caption)),
            header=cells(table.header, "th"),
            rows=[(cells(row), at in table.marked) for at, row in enumerate(table.rows)],
            footer=cells(table.footer),
        )


class _Portable(_HtmlWriter):
    cell_style = "border:1px solid #999;padding:.2em .6em;"

    def __init__(self, language: Language, source: Callable[[d.Picture], str]) -> None:
        super().__init__(language, Templates(None))
        self.place = source

    def words(self, words: str) -> str:
        """MathJax reads no delimiter that an element splits."""
        escaped = super().words(words)
        return escaped.replace("\\", "<span>\\</span>").replace("$", "<span>$</span>")

    def formula(self, maths: m.Maths) -> str:
        return rf"\({escape(latex.write(maths), quote=False)}\)"

    def equation(self, equation: d.Equation) -> str:
        return rf"<p>\(\displaystyle {escape(latex.display(equation, ' '), quote=False)}\)</p>"

    def source(self, picture: d.Picture) -> str:
        return self.place(picture)

    def drawing(self, figure: d.Figure) -> str:
        return self.item(figure.as_picture())

    def table(self, table: d.Table) -> str:
        style = "border-collapse:collapse;margin:.8em 0"
        return self.band(table).replace("<table>", f'<table style="{style}">', 1)
