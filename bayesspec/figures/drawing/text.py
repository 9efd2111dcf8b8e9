"""Measuring and wrapping text without a font at hand.

Widths are those of DejaVu Sans, the widest font a reader is likely to get, so real text fits.
"""

import re
import unicodedata
from collections.abc import Iterable
from math import fsum

from bayesspec.core.text import CONTROL

SIZE = 13.0
SMALL = 12.0
LEADING = 1.25
ELLIPSIS = "…"
_BOLD = 1.16
_LONGEST = 200

# A word, or one CJK character, with the punctuation that may not start or end a line.
_UNBREAKABLE = re.compile(r"[（《“「]*(?:[^ \u2e80-\uffef_-]+[_-]?|.)[，。、；：！？）》”」]* ?")


class _Widths(dict[str, float]):
    def __missing__(self, character: str) -> float:
        if unicodedata.combining(character):
            return 0.0
        if unicodedata.category(character) == "So":
            return 1.3
        if unicodedata.east_asian_width(character) in "WF":
            return 1.02
        return 0.8 if character.islower() else 1.05


_EMS = _Widths(
    (character, em)
    for em, characters in (
        (0.30, "ijlIJ'"),
        (0.34, " .,:;/\\|"),
        (0.42, "frt()[]-!⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"),
        (0.56, 'csz?"*_`⁻'),
        (0.64, "0123456789abdeghknopquvxyEFLPSTY${}"),
        (0.71, "ABCKRVXZ"),
        (0.79, "DGHNOQU&"),
        (0.87, "wM#+<=>^~"),
        (1.00, "mW%@"),
    )
    for character in characters
)


def clean(text: str) -> str:
    """One line, without the characters that XML forbids or that would reorder their neighbours."""
    return text.strip() if text.isprintable() else " ".join(CONTROL.sub(" ", text).split())


def measure(text: str, size: float = SIZE, bold: bool = False) -> float:
    return fsum(map(_EMS.__getitem__, text)) * size * (_BOLD if bold else 1)


def widest(texts: Iterable[str], size: float = SIZE, bold: bool = False) -> float:
    return max([measure(clean(text), size, bold) for text in texts], default=0.0)


def wrap(
    text: str, width: float, most: int = 2, size: float = SIZE, bold: bool = False
) -> list[str]:
    """Wrap text onto at most `most` lines, shortening the last if need be."""
    rest = clean(text)
    if len(rest) > 2 * _LONGEST:
        rest = rest[:_LONGEST] + ELLIPSIS + rest[-_LONGEST:]
    room = width / size / (_BOLD if bold else 1) + 1e-6
    lines: list[str] = []
    while measure(rest, 1) > room:
        if len(lines) == most - 1:
            return [*lines, _shorten(rest, room)]
        line = _first_line(rest, room)
        lines.append(line.rstrip())
        rest = rest[len(line) :].lstrip()
    return [*lines, rest] if rest else lines


def one_line(text: str, width: float, size: float = SIZE, bold: bool = False) -> str:
    """The text, shortened if it is too wide."""
    return "".join(wrap(text, width, 1, size, bold))


def _first_line(text: str, room: float) -> str:
    line = ""
    for piece in _UNBREAKABLE.findall(text):
        if measure((line + piece).rstrip(), 1) > room:
            break
        line += piece
    return line or _prefix(text, room) or text[0]


def _prefix(text: str, room: float) -> str:
    for index, character in enumerate(text):
        room -= _EMS[character]
        if room < 0:
            return text[:index]
    return text


def _shorten(text: str, room: float) -> str:
    """Cut from the middle: similar labels tend to differ at their ends."""
    room -= _EMS[ELLIPSIS]
    tail = _prefix(text[::-1], room * 0.45)[::-1]
    if " " in tail:
        tail = tail.partition(" ")[2]
    return _prefix(text, room - measure(tail, 1)).rstrip() + ELLIPSIS + tail
