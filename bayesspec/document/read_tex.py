"""An author's TeX as a `Maths` tree, so that it is written as our own maths is.

Only shapes and characters cross over from latex2mathml: no link, style or markup can.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from itertools import groupby
from xml.etree.ElementTree import Element

from bayesspec.document import maths as m
from bayesspec.document.line_breaking import BAR, BIG, children, parts_of, terms
from bayesspec.document.nodes import Equation, Inline, TeX, Text

LONGEST, DEEPEST = 5000, 24
_EMPTY = m.Row(())
_REWRITES = (
    (r"(?<=\d)%", r"\\%"),  # 5% is a percentage; TeX would drop the rest as a comment
    (r"(\\(?:begin|end))\{(?:aligned|split|(?:align|flalign|eqnarray)\*?)\}", r"\1{align*}"),
    (r"\\(?:begin|end)\{(?:equation|gather|gathered|multline|displaymath)\*?\}", ""),
    (r"\\(?:label\{[^{}]*\}|nonumber\b|notag\b)", ""),
    (r"\\not\s*=", r"\\neq "),
    (r"(?<=\d)\{,\}(?=\d)", r"\\text{,}"),
    (r"\\arg\s*\\?(max|min)(?![a-z])", r"\\operatorname{arg\1}"),
    (r"\\mathrm\{([A-Za-z])\}", r"\\text{\1}"),
    (r"\^(?:\\circ\b|\{\\circ\})", "°"),
)
# Words within maths, which may hold maths of their own.
WORDS = re.compile(r"(\\(?:text(?:rm|bf|it|sf)?|[mh]box)\s*\{)((?:[^{}$]|\$[^$]+\$)*)\}")
# Macros of the author's own can expand without bound.
_DEFINES = re.compile(r"\\(?:(?:re)?new(?:command|environment)|[gex]?def|let|DeclareMath\w+)\b")
_ACCENTS = dict(zip("^ˆ~˜˙¨→ˇ", "\u0302\u0302\u0303\u0303\u0307\u0308\u20d7\u030c", strict=True))
_SAME = str.maketrans("⟂⧵\\*-~", "⊥∖∖∗−∼")
_CLOSING = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩"}
_ALPHABETS = {"script": "SCRIPT", "double-struck": "DOUBLE-STRUCK", "fraktur": "FRAKTUR"}


@lru_cache(maxsize=1024)
def read(source: str) -> m.Maths | None:
    """The formula, or None if it cannot be shown faithfully."""
    from latex2mathml.converter import convert_to_element

    bare = re.sub(r"\\.", "", source)
    if len(source) > LONGEST or _DEFINES.search(source) or bare.count("{") != bare.count("}"):
        return None
    source = WORDS.sub(_unnested, source)
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    try:
        maths = _row(convert_to_element(source))
        return maths if _depth(maths) <= DEEPEST else None
    except Exception:  # latex2mathml's errors share no base class
        return None


def is_unknown(command: str) -> bool:
    """Whether it fails with any arguments, if it is not a part of a pair."""
    is_paired = command in (r"\begin", r"\end", r"\left", r"\right", r"\middle")
    return not is_paired and read(f"a {command}{{b}}{{c}}") is None


def _unnested(words: re.Match[str]) -> str:
    parts = enumerate(re.split(r"(?<!\\)\$|\\[()]", words[2]))
    return "".join(f"{{{part}}}" if n % 2 else f"{words[1]}{part}}}" for n, part in parts if part)


def displayed(text: Text) -> list[Text | Equation]:
    """A paragraph cut at each `$$formula$$`, which becomes an equation like our own."""
    found: list[list[Inline] | Equation] = []
    for item in text:
        if isinstance(item, TeX) and item.display and (maths := read(item.source)):
            found.append(_equation(maths))
        elif found and isinstance(found[-1], list):
            found[-1].append(item)
        elif not isinstance(item, str) or item.strip():
            found.append([item])
    return [tuple(part) if isinstance(part, list) else part for part in found]


def _equation(maths: m.Maths) -> Equation:
    left, *links = terms(maths, frozenset("=≈"))
    chain = ((sign.sign, m.row(*rest)) for sign, *rest in links if isinstance(sign, m.Sign))
    return Equation(m.row(*left), tuple(chain))


def _depth(maths: m.Maths) -> int:
    return 1 + max(map(_depth, children(maths)), default=0)


def _node(element: Element) -> m.Maths:
    match element.tag, list(element):
        case "mi" | "mn" | "mo" | "mtext", []:
            return _token(element)
        case "mrow" | "mstyle" | "mtd", _:
            return _row(element)
        case "mpadded", _ if element.get("width") != "0":
            return _row(element)
        case "mspace", _:
            found = re.fullmatch(r"([\d.]+)em", element.get("width", ""))
            return m.Space(min(float(found[1]), 4)) if found else _EMPTY
        case "mphantom", _:
            return m.Space(1)
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return m.Binomial(_node(above), _node(below))
        case "mfrac", [above, below]:
            return m.Ratio(_node(above), _node(below))
        case "msqrt", _:
            return m.Root(_row(element))
        case "mroot", [radicand, index]:
            return m.Root(_node(radicand), _node(index))
        case "menclose", _ if element.get("notation") == "box":
            return m.Bold(_row(element))
        case "mtable", rows:
            return _grid(rows)
    return _decorated(element.tag, *map(_node, element))


def _decorated(tag: str, base: m.Maths, first: m.Maths, second: m.Maths | None = None) -> m.Maths:
    mark = first.sign if isinstance(first, m.Sign) else "none"
    match tag:
        case "mover" if mark in "¯―‾":
            return m.Overline(base)
        case "mover" if accent := _ACCENTS.get(mark.replace("∼", "~")):
            return m.Accented(base, accent)
        case "munder" if mark in "¯―‾_":
            blank = all(isinstance(p, m.Space) or p == m.Words(" ") for p in parts_of(base))
            return m.Words("______") if blank else base
        case "munder" | "munderover" if isinstance(base, m.Sign) and base.sign in BIG:
            return m.Scripted(base, first, second)
        case "msup" if mark in "′″‴":
            return m.row(base, first)
        case "msub" | "msubsup":
            return m.Scripted(base, first, second)
        case "msup":
            return m.Scripted(base, None, first)
        case "munder" | "munderover":
            return m.Stacked(base, first, second)
        case "mover":
            return m.Stacked(base, None, first)
    raise ValueError(tag)


def _token(element: Element) -> m.Maths:
    text = unescape(element.text or "")
    variant = element.get("mathvariant", "")
    token: m.Maths
    if not text:
        return _EMPTY
    if element.tag == "mtext":
        text = re.sub(r"\\([_%&#${} ])", r"\1", text.replace("\xa0", " "))
        token = m.Words(text)
    elif text.startswith("\\") and text != "\\":
        raise ValueError(text)  # a command that latex2mathml does not know
    elif element.tag == "mn":
        token = m.Digits(text)
    elif len(text) == 1 and not text.isalnum():
        return m.Sign(text.translate(_SAME))
    elif len(text) > 1 or variant == "normal" or unicodedata.east_asian_width(text) in "WF":
        token = m.Words(text)
    elif variant in _ALPHABETS and text.isascii() and text.isupper():
        token = m.Letter(_alphabet(_ALPHABETS[variant], text))
    else:
        token = m.Letter(text)
    return m.Bold(token) if "bold" in variant else token


def _alphabet(name: str, capital: str) -> str:
    try:
        return unicodedata.lookup(f"MATHEMATICAL {name} CAPITAL {capital}")
    except KeyError:
        return unicodedata.lookup(f"{name.replace('FRAKTUR', 'BLACK-LETTER')} CAPITAL {capital}")


def _grid(rows: list[Element]) -> m.Grid:
    longest = max(rows, key=len)
    cells = (tuple(map(_node, row)) + (_EMPTY,) * (len(longest) - len(row)) for row in rows)
    return m.Grid(tuple(cells), "".join(cell.get("columnalign", "c")[0] for cell in longest))


def _row(element: Element) -> m.Maths:
    runs = groupby(element, lambda child: child.get("linebreak") == "newline")
    found = [_line(list(run)) for breaks, run in runs if not breaks]
    return m.Grid(tuple((line,) for line in found), "l") if len(found) > 1 else m.row(*found)


def _line(elements: list[Element]) -> m.Maths:
    opening = closing = ""
    if elements[0].get("fence") and elements[0].get("form") == "prefix":
        opening = unescape(elements.pop(0).text or "")
    if elements and elements[-1].get("fence") and elements[-1].get("form") == "postfix":
        closing = unescape(elements.pop().text or "")
    body = _bracketed(_joined(part for e in elements for part in parts_of(_node(e))))
    return m.Fenced(body, opening, closing) if opening or closing else body


def _joined(parts: Iterable[m.Maths]) -> Iterator[m.Maths]:
    """Words whole again, and 1,000 as one numeral."""
    found: list[m.Maths] = []
    for part in parts:
        match *found[-2:], part:
            case m.Digits(start), m.Words(","), m.Digits(end):
                found[-2:] = [m.Digits(f"{start},{end}")]
            case *_, m.Words(start), m.Words(end):
                found[-1] = m.Words(start + end)
            case m.Digits(start), m.Sign(","), m.Digits(end) if re.fullmatch(r"0\d\d", end):
                found[-2:] = [m.Digits(f"{start},{end}")]
            case _:
                found.append(part)
    return iter(found)


def _bracketed(parts: Iterable[m.Maths]) -> m.Maths:
    """Pairs the brackets, so that no line breaks inside them and they grow with their content."""
    stack: list[tuple[str, list[m.Maths]]] = [("", [])]
    for part in parts:
        base = part.base if isinstance(part, m.Scripted) else part
        if isinstance(part, m.Sign) and part.sign in _CLOSING:
            stack.append((part.sign, []))
        elif isinstance(base, m.Sign) and base.sign == _CLOSING.get(stack[-1][0]):
            opening, inside = stack.pop()
            pair: m.Maths = m.Fenced(_barred(inside), opening, base.sign)
            if opening == "(" and len(inside) == 1 and isinstance(inside[0], m.Binomial):
                pair = inside[0]
            if isinstance(part, m.Scripted):
                pair = m.Scripted(pair, part.below, part.above)
            stack[-1][1].append(pair)
        else:
            stack[-1][1].append(part)
    return _barred([p for sign, run in stack for p in ([m.Sign(sign)] if sign else []) + run])


def _barred(parts: list[m.Maths]) -> m.Maths:
    """Bars in pairs are |x|; a lone one, like `\\mid`, means "given"."""
    paired = parts.count(BAR) % 2 == 0
    runs: list[list[m.Maths]] = [[]]
    for part in parts:
        if paired and part == BAR:
            runs.append([])
        else:
            runs[-1].append(BAR if part == m.Sign("∣") else part)
    rows = [m.row(*run) for run in runs]
    return m.row(*(m.Fenced(each, "|", "|") if at % 2 else each for at, each in enumerate(rows)))
