"""A formula as Office Math, which Word edits like any equation typed into it."""

import re
from collections.abc import Sequence
from html import escape

from bayesspec.core.text import one_line
from bayesspec.document import line_breaking as f
from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation
from bayesspec.formats.typography import SIDES

NAMESPACES = (
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
)
_NOTHING = m.Words("\u200b")  # LibreOffice marks an error where an operand is missing


def inline(maths: m.Maths, room: float) -> list[str]:
    """Word breaks an equation only at its operators, so a very wide one goes in pieces."""
    pieces = [f.parts_of(maths)] if f.width(maths) <= room else f.pieces(maths, room)
    return [f"<m:oMath {NAMESPACES}>{_write(f.folded(m.row(*p), room))}</m:oMath>" for p in pieces]


def display(equation: Equation, room: float) -> list[str]:
    """A paragraph's content for each line."""
    left, lines = f.fixed_lines(equation, room)
    spare = room - (f.width(left) if left else 0)
    lines = [f.folded(line, spare) for line in lines]
    if left:
        lines[0] = m.row(left, lines[0])
    return [
        f'<m:oMathPara {NAMESPACES}><m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
        f"<m:oMath>{_write(line)}</m:oMath></m:oMathPara>"
        for line in lines
    ]


def _run(text: str, bold: bool, kind: str) -> str:
    if kind == "words":
        style = f"<m:rPr><m:nor/></m:rPr><w:rPr>{'<w:b/>' if bold else ''}</w:rPr>"
    else:
        weight = ("bi" if bold else "i") if kind == "letter" else ("b" if bold else "p")
        style = (
            f'<m:rPr><m:sty m:val="{weight}"/></m:rPr>'
            '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
        )
    return f'<m:r>{style}<m:t xml:space="preserve">{escape(one_line(text))}</m:t></m:r>'


def _element(tag: str, properties: str, bold: bool, **parts: m.Maths | None) -> str:
    body = "".join(f"<m:{k}>{_write(part, bold)}</m:{k}>" for k, part in parts.items() if part)
    return f"<m:{tag}><m:{tag}Pr>{properties}</m:{tag}Pr>{body}</m:{tag}>"


def _set(**properties: str) -> str:
    return "".join(f'<m:{k} m:val="{escape(one_line(v))}"/>' for k, v in properties.items())


def _write(maths: m.Maths, bold: bool = False) -> str:
    return _row(f.parts_of(maths) or [_NOTHING], bold)


def _row(parts: Sequence[m.Maths], bold: bool) -> str:
    if isinstance(parts[0], m.Sign) and parts[0].sign not in "−¬":
        parts = [_NOTHING, *parts]
    if isinstance(parts[-1], m.Sign):
        parts = [*parts, _NOTHING]
    written = []
    for position, part in enumerate(parts):
        if position and f.needs_gap(parts[position - 1], part):
            written.append(_run("\u2009", bold, "words"))
        written.append(_part(part, bold))
    return "".join(written)


def _part(maths: m.Maths, bold: bool) -> str:
    match maths:
        case m.Letter(text):
            return _run(text, bold, "letter")
        case m.Sign("|"):
            return _run("\u2009|\u2009", bold, "words")
        case m.Sign(text) if text in f.RELATIONS or text in f.OPERATORS or text == ",":
            return _run(text, bold, "plain")
        case m.Digits(text) if text.replace(".", "").isdigit():
            return _run(text, bold, "plain")
        case m.Words(text) | m.Sign(text) | m.Digits(text):
            # LibreOffice shows a brace within words with a backslash before it.
            runs = filter(None, re.split("([{}])", text))
            return "".join(_run(run, bold, "plain" if run in "{}" else "words") for run in runs)
        case m.Row():
            return _write(maths, bold)
        case m.Fenced(body, "(", ")") if not f.is_tall(body):
            return _run("(", bold, "plain") + _write(body, bold) + _run(")", bold, "plain")
        case m.Fenced(body, opening, closing):
            return _element("d", _set(begChr=opening, endChr=closing), bold, e=body)
        case m.Ratio(numerator, denominator):
            return _element("f", "", bold, num=numerator, den=denominator)
        case m.Binomial(n, k):
            return f"<m:d><m:e>{_element('f', _set(type='noBar'), bold, num=n, den=k)}</m:e></m:d>"
        case m.Scripted(base, below, above) if below or above:
            tag = "s" + ("Sub" if below else "") + ("Sup" if above else "")
            return _element(tag, "", bold, e=base, sub=below, sup=above)
        case m.Stacked(base, below, above) if above:
            return _element("limUpp", "", bold, e=m.Stacked(base, below), lim=above)
        case m.Stacked(base, below) if below:
            return _element("limLow", "", bold, e=base, lim=below)
        case m.Scripted(base) | m.Stacked(base):
            return _write(base, bold)
        case m.Root(radicand, index):
            hidden = "" if index else _set(degHide="1")
            return _element("rad", hidden, bold, deg=index or _NOTHING, e=radicand)
        case m.Overline(negated):
            return _element("bar", _set(pos="top"), bold, e=negated)
        case m.Accented(base, accent):
            return _element("acc", _set(chr=accent), bold, e=base)
        case m.Bold(stressed):
            return _write(stressed, bold=True)
        case m.Grid():
            return _grid(maths, bold)
        case m.Space(ems):
            return _run("\u2003" * round(ems) or "\u2009", bold, "words")


def _grid(grid: m.Grid, bold: bool) -> str:
    columns = "".join(
        f"<m:mc><m:mcPr>{_set(count='1', mcJc=SIDES[side])}</m:mcPr></m:mc>" for side in grid.align
    )
    rows = ("".join(f"<m:e>{_write(cell, bold)}</m:e>" for cell in cells) for cells in grid.rows)
    body = "".join(f"<m:mr>{cells}</m:mr>" for cells in rows)
    return f"<m:m><m:mPr><m:mcs>{columns}</m:mcs></m:mPr>{body}</m:m>"
