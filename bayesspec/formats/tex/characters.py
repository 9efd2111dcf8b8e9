"""Text as TeX that prints it. This is the only way that text enters the document."""

import re
from unicodedata import normalize

from bayesspec.core.text import one_line
from bayesspec.formats.maths.latex import COMMANDS

CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_SCRIPTS = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᶜ", "_": "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₙ"}
_NAMED = "\\backslash ^asciicircum ~asciitilde <less >greater |bar `asciigrave"
_LATIN = str.maketrans(
    {
        **{sign: rf"\ensuremath{{{command}}}" for sign, command in COMMANDS.items()},
        **{name[0]: rf"\text{name[1:]}{{}}" for name in _NAMED.split()},
        **{character: f"\\{character}" for character in "_$%&#{}"},
        **dict(zip("\xa0–—‘’“”", ("~", "--", "---", "`", "'", "``", "''"), strict=True)),
        '"': r"\texttt{\symbol{34}}",
        "…": r"\ldots{}",
        "\N{EM SPACE}": r"\quad{}",
        "\N{THIN SPACE}": r"\,",
        "\N{NARROW NO-BREAK SPACE}": r"\,",
    }
)
# ctex gives these their full width.
_AMONG_CHINESE = _LATIN | {ord(mark): mark for mark in "—‘’“”…"}
_PIECES = re.compile(
    rf"(?P<above>[{_SCRIPTS['^']}]+)|(?P<below>[{_SCRIPTS['_']}]+)|(?P<barred>\w)\u0304"
    r"|(?P<ligature>-(?=-)|,(?=,))|[!-~]{10}(?=[!-~]{20})|."
)
# What `latex.write` leaves as it is: words, and signs that it has no command for.
_AS_TEXT = re.compile(r"\\(text|textbf)\{([^{}]*)\}|([^\x00-\x7f])")


def escaped(text: str, among_chinese: bool = False) -> str:
    r"""
    >>> print(escaped(r"\input{x} ^^5c 5% ≤ 10⁻³"))
    \textbackslash{}input\{x\} \textasciicircum{}\textasciicircum{}5c 5\% \ensuremath{\le} 10\ensuremath{{}^{-3}}
    """  # noqa: E501
    table = _AMONG_CHINESE if among_chinese or CHINESE.search(text) else _LATIN

    def written(found: re.Match[str]) -> str:
        if found.lastgroup in ("above", "below"):
            script = normalize("NFKC", found[0]).replace("−", "-")
            return rf"\ensuremath{{{{}}{'^' if found['above'] else '_'}{{{script}}}}}"
        if found["barred"]:
            return rf"\ensuremath{{\overline{{\mbox{{{found['barred'].translate(table)}}}}}}}"
        end = "{}" if found["ligature"] else r"\allowbreak{}" if len(found[0]) > 1 else ""
        return found[0].translate(table) + end

    # After a line's end or an item's start, [ and * would be read as arguments.
    return "{}" * text.lstrip().startswith(("[", "*")) + _PIECES.sub(written, one_line(text))


def for_tex(formula: str) -> str:
    """A formula that was written for MathJax, which has `\\lt` and takes any character."""

    def as_text(found: re.Match[str]) -> str:
        return rf"\{found[1] or 'text'}{{{escaped(found[2] or found[3] or '')}}}"

    return _AS_TEXT.sub(as_text, formula.replace(r"\lt", "<").replace(r"\gt", ">"))
