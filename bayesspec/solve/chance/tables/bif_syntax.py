"""The blocks of a BIF file, as text with positions. `bif` makes variables of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message

_QUOTED = r'"[^"\n]*+"'
_COMMENT = r"//.*+|/\*(?s:.*?)(?:\*/|\Z)"
_PROPERTY = rf'(?:\s++|{_COMMENT})*+property[\s"](?:"[^"]*+"|[^;{{}}]|\{{[^{{}}]*+\}})*+;'
_REMARKS = rf"{_QUOTED}|{_COMMENT}|(?<=[{{;]){_PROPERTY}"
_TEXT = rf'(?:[^;{{}}"]++|{_QUOTED})*+'
_KEYWORD = re.compile(r'(?:^|(?<=[};]))[ \t]*+(network|variable|probability)(?=[\s("{])|[{}]', re.M)
_BLOCKS = {
    "network": (re.compile(rf"{_TEXT}\{{{_TEXT}\}}"), "network NAME { }"),
    "variable": (
        re.compile(
            rf"({_TEXT})\{{\s*+type\s++discrete\s*+\[\s*+([0-9]{{1,9}})\s*+\]\s*+"
            rf"\{{({_TEXT})\}}[\s;]*+\}}"
        ),
        "variable NAME { type discrete [ 2 ] { yes, no }; }",
    ),
    "probability": (
        re.compile(rf"\s*+\(({_TEXT})\{{"),
        "probability ( NAME | PARENT ) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }",
    ),
}
_ENTRY = re.compile(rf"\s*+({_TEXT})([;}}]?)")
_NAME = re.compile(rf'{_QUOTED}|[^\s,|"]+')


class Declaration(NamedTuple):
    at: int
    name: str
    states: list[str]


class Probabilities(NamedTuple):
    """`entries` are the texts between semicolons, each with its position."""

    at: int
    name: str
    parents: tuple[str, ...]
    entries: list[tuple[int, str]]


def not_bif(message: Message, at: int) -> SpecError:
    return error("syntax", message, offset=at)


def names(text: str, expected: int = 0) -> list[str]:
    """Commas between names are optional; but where they alone give the count, spaces are kept."""
    found = _NAME.findall(text)
    if '"' in text:
        return [name.strip('"').strip() for name in found]
    if len(found) > expected == text.count(",") + 1 > 1:
        return [name.strip() for name in text.split(",")]
    return found


def _blanked(remark: re.Match[str]) -> str:
    text = remark[0]
    if text.startswith("/*") and not text[2:].endswith("*/"):
        raise not_bif(Message("tables.bif-open-comment"), remark.start())
    return text if text[0] == '"' else re.sub(".", " ", text)


def blocks(text: str) -> Iterator[Declaration | Probabilities]:
    """Comments, properties and any words between the blocks are passed over."""
    if "/" in text or "property" in text:
        text = re.sub(_REMARKS, _blanked, text)
    at = 0
    while keyword := _KEYWORD.search(text, at):
        if not (kind := keyword[1]):
            raise not_bif(Message("tables.bif-stray-brace"), keyword.start())
        start, (pattern, form) = keyword.start(1), _BLOCKS[kind]
        block = pattern.match(text, keyword.end())
        if not block or (kind == "probability" and not block[1].rstrip().endswith(")")):
            raise not_bif(Message("tables.bif-unreadable", form=form), start)
        at = block.end()
        if kind == "variable":
            yield _declaration(block, start)
        elif kind == "probability":
            family = names(block[1].rstrip()[:-1])
            if not family:
                raise not_bif(Message("tables.bif-unnamed", form=form), start)
            entries, at = _entries(text, at)
            yield Probabilities(start, family[0], tuple(family[1:]), entries)


def _declaration(block: re.Match[str], at: int) -> Declaration:
    name, count = names(block[1]), int(block[2])
    if len(name) != 1:
        raise not_bif(Message("tables.bif-one-name"), at)
    states = names(block[3], count)
    if len(states) != count or not count:
        message = Message("tables.bif-state-count", count=count, listed=len(states))
        raise not_bif(message, block.start(2))
    return Declaration(at, name[0], states)


def _entries(text: str, at: int) -> tuple[list[tuple[int, str]], int]:
    """A block's entries, and where it ends."""
    entries = []
    for entry in _ENTRY.finditer(text, at):
        if entry[1]:
            entries.append((entry.start(1), entry[1]))
        if entry[2] != ";":
            break
    if not entry[2]:
        raise not_bif(Message("tables.bif-unfinished"), entry.start(1))
    return entries, entry.end()
