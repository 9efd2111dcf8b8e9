"""Text as a terminal or a page shows it: its width, and the characters it must not hold."""

import re
from unicodedata import combining, east_asian_width

# Terminal escapes, what XML cannot hold, and the overrides that reorder what a reader sees.
CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_END = re.compile("[\t-\r\u2028\u2029]")


def one_line(text: str) -> str:
    return text if text.isprintable() else CONTROL.sub("\ufffd", _LINE_END.sub(" ", text))


def columns(text: str) -> int:
    """How many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else 0 if combining(c) else 1 for c in text)


def harmless(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot drive a terminal."""
    return CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
