"""A step's notes in words."""

from collections.abc import Callable
from typing import Any

from bayesspec.document.maths import Fenced, Sign, row
from bayesspec.document.nodes import Text
from bayesspec.document.phrases import Filling, interleaved
from bayesspec.document.symbols import abridged
from bayesspec.handout.narration.notation import Notation
from bayesspec.query.tree import Const
from bayesspec.solve.steps.notes import Blank, Follows, Note, Several, ValueList


def sentence(note: Note, notation: Notation) -> Text:
    """A note that opens with another's clause still opens with a capital."""
    text = worded(note, notation)
    if text and isinstance(start := text[0], str):
        return (start[:1].upper() + start[1:], *text[1:])
    return text


def worded(note: Note, notation: Notation) -> Text:
    """The blanks `outcome`, `kind` and `are` are events of one trial, and are said as nouns."""
    words = notation.words
    nouns: dict[str, Callable[[Any], dict[str, Filling]]] = {
        "outcome": words.outcomes,
        "kind": lambda about: {"kind": words.kind(about)},
        "field": lambda field: {"field": notation(field), "fields": words.values_of(field)},
        "are": lambda about: {"are": words.are(about)},
    }
    blanks: dict[str, Filling] = {}
    for name, blank in note.blanks:
        blanks |= nouns[name](blank) if name in nouns else {name: _filling(blank, notation)}
    return notation.say(note.key, **blanks)


def _filling(blank: Blank, notation: Notation) -> Filling:
    say = notation.say
    if isinstance(blank, int):
        return blank
    if isinstance(blank, Note):
        return worded(blank, notation)
    if isinstance(blank, Follows):
        return notation.law(blank.quantity, blank.law, *blank.arguments)
    if isinstance(blank, ValueList):
        values = [value.value if type(value) is Const else None for value in blank.values]
        listed = abridged(list(map(notation, blank.values)), values)
        listed = row(notation(blank.of), Sign("="), listed) if blank.of else listed
        return Fenced(listed, *blank.brackets) if blank.brackets else listed
    if not isinstance(blank, Several):
        return notation(blank)
    items = [_filling(item, notation) for item in blank.items]
    if not blank.between:
        return say.series(items, blank.last)
    link = say(blank.between)
    return interleaved(items, link)
