"""A formula as LaTeX that MathJax and KaTeX both read, within GitHub's restrictions.

It holds no `<`, `>`, `|` or backtick, and no macro that GitHub forbids.
"""

import re
from unicodedata import name, normalize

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
_SPECIAL = re.compile(f"([{re.escape(''.join(_LITERAL))}])")
_NAMES = (
    "≈approx ≠ne ≤le ≥ge ⩽leqslant ⩾geqslant ≪ll ≫gg ≡equiv ≃simeq ≅cong ≐doteq ≜triangleq "
    "∝propto ∼sim ×times ·cdot ⋅cdot ÷div ±pm ∓mp ∗ast ∘circ ⊕oplus ⊗otimes ∩cap ∪cup ∖setminus "
    "∧wedge ∨vee ¬neg ∈in ∉notin ∋ni ⊂subset ⊆subseteq ⊊subsetneq ⊃supset ⊇supseteq ∁complement "
    "∣mid ∤nmid ⊥perp ⊤top ∥parallel ∑sum ∏prod ∫int ∬iint ⋃bigcup ⋂bigcap √surd ∂partial ∇nabla "
    "∞infty ∅varnothing ∀forall ∃exists ∴therefore ∵because …ldots ⋯cdots ⋮vdots ⋱ddots →to ←gets "
    "↔leftrightarrow ↑uparrow ↓downarrow ↦mapsto ⟶longrightarrow ⇒Rightarrow ⇐Leftarrow "
    "⇔Leftrightarrow ⟹Longrightarrow ⟺Longleftrightarrow ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⟨langle "
    "⟩rangle ‖Vert ♠spadesuit ♥heartsuit ♡heartsuit ♦diamondsuit ♢diamondsuit ♣clubsuit ★bigstar "
    "✓checkmark △triangle □square ∠angle ℓell αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon "
    "ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon "
    "ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega "
)
# The command for each sign that not every TeX engine reads as it is.
COMMANDS = {"−": "-", "′": "{}'", "″": "{}''", **{n[0]: f"\\{n[1:]}" for n in _NAMES.split()}}
_SYMBOLS = {**_LITERAL, **COMMANDS, "|": r"\mid", "'": "{}'"}
_STRETCHY = ("", *"()[]{}|⌊⌋⌈⌉⟨⟩‖")
_ALPHABETS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR|BLACK-LETTER": "mathfrak"}
_ACCENTS = {
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u20d7": "vec",
    "\u030c": "check",
}
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


def display(
    equation: Equation, new_line: str = "\n", room: float = _ROOM, environment: str = "aligned"
) -> str:
    left, lines = fixed_lines(equation, room)
    if len(lines) == 1:
        return write(folded(whole(equation), room))
    body = f" \\\\{new_line}&".join(write(folded(line, room)) for line in lines)
    start = f"{write(left)} &" if left else "&"
    return new_line.join([rf"\begin{{{environment}}}", start + body, rf"\end{{{environment}}}"])


def write(maths: m.Maths, bold: bool = False) -> str:
    def group(part: m.Maths) -> str:
        return f"{{{write(part, bold)}}}"

    match maths:
        case m.Letter(symbol) | m.Sign(symbol):
            written = _SYMBOLS.get(symbol) or _in_alphabet(symbol) or _escaped(symbol)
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


def _in_alphabet(letter: str) -> str:
    """Such as ℝ, which no text font has."""
    described = name(letter, "") if len(letter) == 1 and not letter.isascii() else ""
    found = (c for kind, c in _ALPHABETS.items() if re.search(f"({kind}) CAPITAL .$", described))
    return next((f"\\{command}{{{normalize('NFKC', letter)}}}" for command in found), "")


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
    ends = (maths.opening, maths.closing)
    if not all(end in _STRETCHY for end in ends):
        return _row((m.Words(ends[0]), maths.body, m.Words(ends[1])), bold)
    opening, closing = (COMMANDS.get(end) or _escaped(end) for end in ends)
    if is_tall(maths.body) or maths.opening == "|":
        opening, closing = rf"\left{opening or '.'}", rf"\right{closing or '.'}"
    gap = " " if _ENDS_IN_COMMAND.search(opening) else ""
    return f"{opening}{gap}{write(maths.body, bold)}{closing}"
