"""Pieces of notation that need no model: names, lists and calls."""

import re
from collections.abc import Iterable
from itertools import pairwise

from bayesspec.report import maths as m
from bayesspec.report.maths import Maths, Sign, Words, row

LETTER = re.compile(r"([A-Za-zα-ωΑ-Ω])_?([0-9]*)")
MOST_TERMS = 12


def separated(parts: Iterable[Maths], sign: str = ",") -> Maths:
    """The parts with a sign between them, and the middle of very many left out."""
    items = list(parts)
    if len(items) > MOST_TERMS:
        items[4:-2] = [Sign("…")]
    return row(*[piece for item in items for piece in (Sign(sign), item)][1:])


def name(word: str) -> Maths:
    """A lone letter, with any digits as its subscript, is a symbol; anything else is text."""
    if match := LETTER.fullmatch(word):
        letter = m.Letter(match[1])
        return m.Scripted(letter, m.Digits(match[2])) if match[2] else letter
    return Words(word)


def call(function: Maths, *args: Maths) -> Maths:
    return row(function, m.Fenced(separated(args)))


def side_by_side(events: list[Maths]) -> Maths:
    """Two bars that touched would read as one, which is another event."""
    pieces = events[:1]
    for before, event in pairwise(events):
        pieces += [m.Space(0.17), event] if type(before) is type(event) is m.Overline else [event]
    return row(*pieces)
