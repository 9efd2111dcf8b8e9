"""Pieces of notation that need no model: names, lists and calls."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Maths, Sign, Words, row
from bayesspec.language.letters import LETTER

_MOST_LISTED = 6


def separated(parts: Iterable[Maths], sign: str = ",") -> Maths:
    return row(*[piece for item in parts for piece in (Sign(sign), item)][1:])


def is_progression(values: Sequence[Any]) -> bool:
    """Whether these are numbers in equal steps, so that dots can stand for some of them."""
    are_exact = all(type(value) in (int, Fraction) for value in values)
    return are_exact and len({b - a for a, b in pairwise(values)}) == 1


def abridged(shown: Sequence[Maths], values: Sequence[Any]) -> Maths:
    """A list, with dots in it only if it is a long progression: 10, 20, 30, …, 90."""
    has_dots = len(values) > _MOST_LISTED and is_progression(values)
    return separated([*shown[:3], Sign("…"), shown[-1]] if has_dots else shown)


def ratio(top: Maths, bottom: Maths) -> Maths:
    """A half that is itself a fraction gets a slash: three bars of one length cannot be read."""
    return m.Ratio(_slashed(top), _slashed(bottom))


def _slashed(half: Maths) -> Maths:
    parts = half.parts if type(half) is m.Row else (half,)
    *sign, last = parts
    if type(last) is not m.Ratio or sign not in ([], [Sign("−")]):
        return half
    sides = (m.Fenced(s) if type(s) is m.Row else s for s in (last.numerator, last.denominator))
    return row(*sign, separated(sides, "/"))


def label(word: str) -> str:
    """A name as a reader sees it.

    >>> label("all_hearts"), label("A_1")
    ('all hearts', 'A1')
    """
    if "_" not in word:
        return word
    return word.replace("_", "" if LETTER.fullmatch(word) else " ").strip() or word


def name(word: str, meaning: object = None) -> Maths:
    """A lone letter, with any digits as its subscript, is a symbol; anything else is text."""
    if match := LETTER.fullmatch(word):
        letter = m.Letter(match[1], meaning)
        return m.Scripted(letter, m.Digits(match[2])) if match[2] else letter
    return Words(label(word))


def subscripted(base: Maths, below: Maths) -> Maths:
    """X₂, or X₁,₂ if it has a subscript already."""
    if type(base) is m.Scripted and base.below:
        return m.Scripted(base.base, separated([base.below, below]))
    return m.Scripted(base, below)


def call(function: Maths, *args: Maths) -> Maths:
    return row(function, m.Fenced(separated(args)))


def side_by_side(events: list[Maths]) -> Maths:
    """Two bars that touched would read as one, which is another event."""
    pieces = events[:1]
    for before, event in pairwise(events):
        pieces += [m.Space(0.17), event] if type(before) is type(event) is m.Overline else [event]
    return row(*pieces)
