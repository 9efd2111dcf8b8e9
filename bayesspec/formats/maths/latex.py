"""A formula as LaTeX that MathJax and KaTeX both read, within GitHub's restrictions.

It holds no `<`, `>`, `|` or backtick, and no macro that GitHub forbids.
"""

import re

from bayesspec.core.text import one_line
from bayesspec.document import maths as m
from bayesspec.document.line_breaking import fixed_lines, folded, is_tall, needs_gap, whole
from bayesspec.document.nodes import Equation

_ROOM = 44
# Renderers disagree on escapes inside \text{}, so these are written between \text{}s.
_LITERAL = {
    **{character: f"\\{character}" for character in "_$%&#{}"},
    "\\": r"\backslash",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    "~": r"\sim",
    "^": r"\hat{\ }",
    "`": r"\grave{\ }",
}
_ROUNDING = {"⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil"}
_SPECIAL = re.compile(f"([{re.escape(''.join(_LITERAL))}])")
_NAMES = (
    "≈approx ≠ne ≤le ≥ge ×times ·cdot ⋅cdot ÷div ±pm ∩cap ∪cup ∈in ∉notin ⊂subset ⊆subseteq |mid "
    "…ldots ⋯cdots ∑sum ∏prod ∫int ∝propto ∼sim →to ⇒Rightarrow ∞infty ∅varnothing ∖setminus ¬neg "
    "←gets ⊥perp αalpha βbeta θtheta λlambda μmu πpi σsigma φvarphi ΩOmega ΦPhi"
)
_SYMBOLS = {**_LITERAL, "−": "-", "′": "{}'", **{n[0]: f"\\{n[1:]}" for n in _NAMES.split()}}
_ACCENTS = {
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
    "\u030c": "check",
}
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


def display(equation: Equation, new_line: str = "\n") -> str:
    left, lines = fixed_lines(equation, _ROOM)
    if len(lines) == 1:
        return write(folded(whole(equation), _ROOM))
    body = f" \\\\{new_line}&".join(write(folded(line, _ROOM)) for line in lines)
    start = f"{write(left)} &" if left else "&"
    return new_line.join([r"\begin{aligned}", start + body, r"\end{aligned}"])


def write(maths: m.Maths, bold: bool = False) -> str:
    def group(part: m.Maths) -> str:
        return f"{{{write(part, bold)}}}"

    match maths:
        case m.Letter(symbol) | m.Sign(symbol):
            written = _SYMBOLS.get(symbol) or _escaped(symbol)
            return rf"\boldsymbol{{{written}}}" if bold and symbol.isalpha() else written
        case m.Digits(digits):
            written = _escaped(digits).replace(",", "{,}").replace("−", "-")
            return rf"\mathbf{{{written}}}" if bold else written
        case m.Words(words):
            return _words(words, "textbf" if bold else "text")
        case m.Row(parts):
            return _row(parts, bold)
        case m.Fenced():
            return _fenced(maths, bold)
        case m.Ratio(numerator, denominator):
            return rf"\frac{group(numerator)}{group(denominator)}"
        case m.Binomial(n, k):
            return rf"\binom{group(n)}{group(k)}"
        case m.Scripted(base, below, above):
            simple = isinstance(base, m.Letter | m.Digits | m.Sign | m.Fenced)
            written = write(base, bold) if simple else group(base)
            return written + "".join(c + group(p) for c, p in (("_", below), ("^", above)) if p)
        case m.Stacked(base, below, above):
            written = write(base, bold)
            for command, part in (("underset", below), ("overset", above)):
                written = f"\\{command}{group(part)}{{{written}}}" if part else written
            return written
        case m.Root(radicand, index):
            return rf"\sqrt{f'[{group(index)}]' if index else ''}{group(radicand)}"
        case m.Overline(negated):
            return rf"\overline{group(negated)}"
        case m.Accented(base, accent):
            return f"\\{_ACCENTS[accent]}{group(base)}"
        case m.Bold(stressed):
            return write(stressed, bold=True)
        case m.Grid(rows, align):
            body = r" \\ {}".join(" & ".join(write(c, bold) for c in cells) for cells in rows)
            return rf"\begin{{array}}{{{align}}} {body} \end{{array}}"
        case m.Space(ems):
            return r"\quad" * round(ems) or r"\,"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _LITERAL[found[0]], one_line(text))


def _words(words: str, command: str) -> str:
    runs = filter(None, _SPECIAL.split(one_line(words)))
    return "".join(f"{{{_LITERAL[r]}}}" if r in _LITERAL else f"\\{command}{{{r}}}" for r in runs)


def _row(parts: tuple[m.Maths, ...], bold: bool) -> str:
    written = []
    for position, part in enumerate(parts):
        if position and needs_gap(parts[position - 1], part):
            written.append(r"\,")
        elif position and not isinstance(part, m.Fenced) and part != m.Sign(","):
            written.append(" ")
        written.append(write(part, bold))
    return "".join(written)


def _fenced(maths: m.Fenced, bold: bool) -> str:
    opening, closing = (
        _ROUNDING.get(end) or _escaped(end) for end in (maths.opening, maths.closing)
    )
    if is_tall(maths.body) or maths.opening == "|":
        opening, closing = rf"\left{opening or '.'}", rf"\right{closing or '.'}"
    gap = " " if _ENDS_IN_COMMAND.search(opening) else ""
    return f"{opening}{gap}{write(maths.body, bold)}{closing}"
