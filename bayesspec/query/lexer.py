"""Query text to tokens, with full-width and mathematical spellings read as the ASCII ones."""

import re

from bayesspec.core import limits
from bayesspec.core.errors import error
from bayesspec.language import Message

# One character for one, so that offsets into the folded text hold for the original.
ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "“”„「」‘’′´{}｛｝【】〔〕、∣│−–—×·⋅∗÷∼⋃⋂。\u200b\ufeff",
    '"""""\'\'\'\'()()[][],||---****/~∪∩.  ',
)

_SPELLINGS = {
    "=": ["=="],
    "!=": ["≠", "<>"],
    "<=": ["≤", "⩽", "≦"],
    ">=": ["≥", "⩾", "≧"],
    "^": ["**"],
    "'": ["ᶜ"],
    "not": ["¬", "~", "非"],
    "and": ["∩", "&", "&&", "∧", "且"],
    "or": ["∪", "∨", "或"],
    "in": ["∈"],
    "not in": ["∉"],
    "..": ["..."],
}
_CANONICAL = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings}
KEYWORDS = {"not", "and", "or", "in", "非", "且", "或"}
# A word is anything but spaces and signs, which admits every script's combining marks.
_LETTER = r"[^\s\x00-/:-@\[-^`{-\x7f≠≤⩽≦≥⩾≧¬∩∧∪∨∈∉ᶜ]"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<plain>,|=(?!=)|\|(?!\|))
    | (?P<number>(?>(?:[0-9]+(?:\.[0-9]+|\.(?![\w.]))?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
                 (?:(?!{_LETTER})|(?=[A-Za-z]+[0-9]*\())|[0-9]+\.[0-9]+)
    | (?P<word>{_LETTER}+)
    | (?P<quoted>"[^"]*"|`[^`]*`|(?<![^\s(\[,|=<>!&~≠¬∩∪+*/-])'[^']*')
    | (?P<sign>==|!=|<>|<=|>=|\*\*|&&|\.\.\.?|\|\||\S)
    )""",
    re.VERBOSE,
)


class Token:
    """`kind` is number, word, quoted, end, or the sign itself."""

    __slots__ = ("at", "kind", "text")

    def __init__(self, kind: str, text: str, at: int) -> None:
        self.kind, self.text, self.at = kind, text, at


def is_plain(word: str) -> bool:
    """Whether this is read as one word, without quotes."""
    return word not in KEYWORDS and bool(re.fullmatch(f"{_LETTER}+", word.translate(ASCII)))


def tokens(text: str) -> list[Token]:
    folded = text.translate(ASCII).rstrip()
    found = []
    end = 0
    while match := _TOKEN.match(folded, end):
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        piece = folded[start:end]
        if kind == "plain":
            kind = piece
        elif kind == "quoted":
            if text[end - 1] != text[start]:
                end = _end_of_quotation(text, start, end)
            piece = text[start + 1 : end - 1]
        elif kind == "sign" or piece in KEYWORDS:
            kind = _CANONICAL.get(piece, piece)
            if piece in '"`':
                raise error("bad-query", Message("query.open-quotation"), offset=start)
            if text[start] in "{｛}｝":
                piece = text[start]
        elif kind == "word":
            piece = text[start:end]
        found.append(Token(kind, piece, start))
        if len(found) > limits.QUERY_PARTS:
            raise limits.too_large(Message("query.size"), limits.QUERY_PARTS)
    return [*found, Token("end", "", len(folded))]


def _end_of_quotation(text: str, start: int, end: int) -> int:
    """Curly quotes within straight ones are part of the label, so that any label can be quoted."""
    mark = text[start]
    if mark.isascii() and text.count(mark, end) % 2:
        return text.index(mark, end) + 1
    return end
