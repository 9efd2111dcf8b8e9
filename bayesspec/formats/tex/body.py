"""A document's blocks, in the commands of LaTeX itself and of a few standard packages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.util import find_spec

from bayesspec.core.errors import UsageError
from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.document import read_tex
from bayesspec.formats import typography as t
from bayesspec.formats.maths import latex
from bayesspec.formats.tex import tikz
from bayesspec.formats.tex.characters import escaped, for_tex
from bayesspec.language import Message, locale

_LINE = 44.0  # ems across the page
_MOST_ROWS = 25  # of a table that cannot break between pages
_DEEPEST = 4  # LaTeX nests no more lists than this
_STYLES = {"strong": "textbf", "emphasis": "emph", "code": "texttt"}
_HEADINGS = ("section", "subsection", "subsubsection")
_SUFFIXES = {"image/png": "png", "image/jpeg": "jpg"}
_KEPT = r"\par\nopagebreak"


def _within(name: str, body: str, options: str = "") -> str:
    return f"\\begin{{{name}}}{options}\n{body}\n\\end{{{name}}}"


def _fitted(box: str) -> str:
    """Widths are only estimated, and other notes have narrower lines."""
    return f"\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{box}}}"


def _unbroken(body: str, width: str = r"\linewidth") -> str:
    return _within("minipage", body, f"[t]{{{width}}}")


class BodyWriter:
    def __init__(self, document: d.Document, folder: str) -> None:
        """An author's pictures go in the `folder`."""
        self.document, self.language, self.folder = document, document.language, folder
        self.is_chinese = locale(self.language).ideographic
        self.pictures: dict[d.Picture, str] = {}
        self.room, self.depth = _LINE - 1, 0
        self.roomy = False  # whether inline fractions are set full size

    def body(self) -> str:
        document = self.document
        lines = (
            (r"\large", document.heading),
            (r"\Large\bfseries", document.title),
            (r"\normalsize", document.subtitle),
        )
        head = "\n".join(
            rf"{{{look} {self.item(text)}\par}}\smallskip" for look, text in lines if text
        )
        parts = [
            _within("center" if document.is_exam else "flushleft", rf"{head}\hrule"),
            self.blocks(document.blocks, 1),
            document.colophon
            and rf"\bigskip\noindent{{\footnotesize {self.item(document.colophon)}}}",
        ]
        return "\n\n".join(filter(None, parts))

    def picture_files(self) -> dict[str, bytes]:
        """TeX reads PNG and JPEG, so any other kind is redrawn."""
        drawn = {}
        if others := [each for each in self.pictures if each.media_type not in _SUFFIXES]:
            if not find_spec("typst"):
                raise UsageError(Message("command.needs-extra", format="tex"))
            from bayesspec.formats.typesetter import pngs

            drawn = pngs(others, 288)
        return {name: drawn.get(p.content, p.content) for p, name in self.pictures.items()}

    def inline(self, text: d.Text) -> str:
        return "".join(map(self.item, t.merged_runs(text)))

    def item(self, item: d.Inline) -> str:
        match item:
            case str():
                return escaped(item, self.is_chinese)
            case d.Formula(maths):
                return self.formula(maths)
            case d.TeX(source):
                read = read_tex.read(source)
                return self.formula(read) if read else self.item(d.Styled("code", (source,)))
            case d.Styled(style, text):
                return f"\\{_STYLES[style]}{{{self.inline(text)}}}"
            case d.Link(target, text):
                is_shown = "://" in target and text != (target,)
                return self.inline(
                    (*text, " (", d.Styled("code", (target,)), ")") if is_shown else text
                )
            case d.Picture():
                suffix = _SUFFIXES.get(item.media_type, "png")
                name = f"{self.folder}/{len(self.pictures) + 1}.{suffix}"
                return _fitted(rf"\includegraphics{{{self.pictures.setdefault(item, name)}}}")
            case d.LineBreak():
                return "\\mbox{}\\newline\n"

    def formula(self, maths: m.Maths) -> str:
        is_wide = f.width(maths) > self.room
        style = r"\displaystyle " if (self.roomy or is_wide) and f.is_tall(maths) else ""
        pieces = (m.row(*each) for each in f.pieces(maths, self.room)) if is_wide else [maths]
        written = (for_tex(latex.write(f.folded(piece, self.room))) for piece in pieces)
        return rf"\({style}" + r"\allowbreak ".join(written) + r"\)"

    def equation(self, equation: d.Equation) -> str:
        written = for_tex(latex.display(equation, room=self.room, environment="align*"))
        return written if written.startswith(r"\begin{align*}") else rf"\[ {written} \]"

    def blocks(self, blocks: Iterable[d.Block], level: int) -> str:
        written: list[str] = []
        for block in blocks:
            each = self.block(block, level)
            if written and isinstance(block, d.WritingSpace):
                # What is asked stays with the room for its answer.
                written[-1] = r"\medskip\noindent" + _unbroken(f"{written[-1]}\n{each}")
            elif written and isinstance(block, d.Equation):
                written[-1] += f"\n{each}"
            else:
                written.append(each)
        return "\n\n".join(filter(None, written))

    def block(self, block: d.Block, level: int) -> str:
        match block:
            case d.Paragraph(text):
                return "\n".join(
                    self.equation(p) if isinstance(p, d.Equation) else self.inline(p)
                    for p in read_tex.displayed(text)
                )
            case d.Equation():
                return self.equation(block)
            case d.Table():
                parts = t.bands(block, _LINE, t.column_widths(block))
                return "\n".join(self.table(page) for part in parts for page in _pages(part))
            case d.Figure(drawing, caption):
                picture = _fitted(tikz.picture(drawing))
                return _within("center", f"{picture}{_KEPT}\n{{\\small {self.item(caption)}}}")
            case d.Listing():
                return self.listing(block, level)
            case d.Verbatim(code):
                lines = (self.item(line.replace(" ", "\xa0")) for line in t.code_lines(code))
                return _within("flushleft", "\\\\\n".join(rf"\texttt{{{line}}}" for line in lines))
            case d.Heading(text):
                return self.heading(text, level + 1)
            case d.WritingSpace(lines, label):
                ruled = [r"\par\noindent\rule{0pt}{7mm}{\color{gray}\dotfill}"] * lines
                answer = [rf"\par\noindent\rule{{0pt}}{{8mm}}\hfill{self.blank(label, '')}"]
                return "\n".join(ruled + answer * bool(label)) + r"\par\medskip"
            case d.Blanks(fields):
                blanks = "\\hfill\n".join(self.blank(*field) for field in fields)
                return _within("flushleft", rf"\linespread{{2}}\selectfont\bigskip {blanks}")
            case d.SideBySide(sections):
                return self.blocks(sections, level)
            case d.Section():
                return self.section(block, level)

    def blank(self, label: str, value: str) -> str:
        words = self.item(t.labelled(label, self.language))
        filled = rf"\rlap{{\quad\raisebox{{3pt}}{{{self.item(value)}}}}}" if value else ""
        return rf"\makebox[0.47\linewidth]{{{words} {filled}\hrulefill}}"

    def listing(self, listing: d.Listing, level: int) -> str:
        if self.document.is_exam and (options := t.fit_on_a_line(listing)):
            box = rf"\makebox[{0.98 / len(options):.3f}\linewidth][l]"
            cells = (
                f"{box}{{{t.letter(n)}. {self.full_size(o)}}}" for n, o in enumerate(options, 1)
            )
            return r"\medskip\noindent" + "%\n".join(cells)
        numbers = range(listing.start, listing.start + len(listing.items))
        labels = (f"[{t.letter(n) if listing.marker == 'letter' else n}.]" for n in numbers)
        pairs = zip(labels, listing.items, strict=True)
        return self.items([(a * (listing.marker != "bullet"), b) for a, b in pairs], level)

    def items(self, items: Sequence[tuple[str, Sequence[d.Block]]], level: int) -> str:
        self.room, self.depth = self.room - 2.5, self.depth + 1
        written = [(label, self.blocks(blocks, level)) for label, blocks in items]
        self.room, self.depth = self.room + 2.5, self.depth - 1
        if self.depth >= _DEEPEST or not items:
            return "\n\n".join(f"{label[1:-1]} {body}" for label, body in written)
        return _within("itemize", "\n".join(rf"\item{label} {body}" for label, body in written))

    def heading(self, title: d.Text, level: int, aside: str = "") -> str:
        aside = aside and rf"\hfill{{\normalfont\small {self.item(aside)}}}"
        return f"\\{_HEADINGS[min(level, 2)]}*{{{self.inline(title)}{aside}}}"

    def section(self, section: d.Section, level: int) -> str:
        role, title, blocks = section.role, section.title, section.blocks
        if role in ("problem", "question", "part"):
            return f"{self.heading(title, level, section.aside)}\n{self.blocks(blocks, level + 1)}"
        if role == "item":
            self.room -= 9
            asked, self.room = self.blocks(blocks, level), self.room + 9
            return (
                rf"\noindent\makebox[3em][l]{{\textbf{{{self.inline(title)}}}}}%"
                + "\n"
                + _unbroken(asked, r"\dimexpr\linewidth-8.5em")
                + rf"\hfill{{\small {self.item(section.aside)}}}"
            )
        if title:
            title = t.run_in(t.with_aside(title, section.aside, self.language), self.language)
            first, *rest = blocks or (d.Paragraph(()),)
            start = (d.Styled("strong", title), locale(self.language).gap)
            runs_on = isinstance(first, d.Paragraph)
            opening = d.Paragraph(
                (*start, *first.text) if isinstance(first, d.Paragraph) else start
            )
            blocks = (opening, *(rest if runs_on else blocks))
        if role == "step":
            return self.blocks(blocks, level)
        if role != "answer":
            return self.items([("[]", blocks)], level)
        self.roomy = True
        answer, self.roomy = self.blocks(blocks, level), False
        inside = _within("minipage", answer, r"{\dimexpr\linewidth-2\fboxsep-2\fboxrule}")
        return rf"\nopagebreak\noindent\fbox{{{inside}}}"

    def full_size(self, text: d.Text) -> str:
        roomy, self.roomy = self.roomy, True
        written, self.roomy = self.inline(text), roomy
        return written

    def table(self, table: d.Table) -> str:
        def line(cells: Sequence[d.Text]) -> str:
            row = " & ".join(map(self.full_size, cells))
            # Fractions at full size would touch the next row.
            return row + r"\rule[-2.3ex]{0pt}{6ex}" * (r"\displaystyle" in row) + r" \\"

        room, self.room = self.room, max(t.WIDEST_CELL, self.room / len(table.align))
        columns = [
            f"p{{{self.room:.0f}em}}" if max(map(t.text_width, cells)) > self.room else side
            for side, cells in zip(table.align, zip(*t.all_rows(table), strict=True), strict=True)
        ]
        header, footer = ([line(cells)] if cells else [] for cells in (table.header, table.footer))
        rows = [
            r"\rowcolor{black!8} " * (n in table.marked) + line(r) for n, r in enumerate(table.rows)
        ]
        self.room = room
        if table.is_grid:
            layout = "|c|" + "w{c}{2.6em}|" * (len(columns) - 1)
            lines = [
                r"\hline",
                *(rf"\rule[-1.5ex]{{0pt}}{{4.4ex}}{row}\hline" for row in header + rows),
            ]
        else:
            layout = "".join(columns)
            lines = [r"\toprule", *header, *[r"\midrule"] * len(header), *rows]
            lines += [*[r"\midrule"] * len(footer), *footer, r"\bottomrule"]
        caption = f"{{\\small {self.inline(table.caption)}}}{_KEPT}\n" if table.caption else ""
        return _within(
            "center", caption + _fitted(_within("tabular", "\n".join(lines), f"{{{layout}}}"))
        )


def _pages(table: d.Table) -> Iterable[d.Table]:
    """A long table in parts, each under the same header."""
    for start in range(0, len(table.rows) or 1, _MOST_ROWS):
        end = start + _MOST_ROWS
        yield replace(
            table,
            rows=table.rows[start:end],
            marked=frozenset(n - start for n in table.marked),
            caption=() if start else table.caption,
            footer=table.footer if end >= len(table.rows) else (),
        )
