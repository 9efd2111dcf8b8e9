"""The letters of one handout, and the sentence that introduces each before its first use."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import is_dataclass
from itertools import chain, count, groupby
from typing import Literal, NamedTuple, cast

from bayesspec.document.maths import Digits, Letter, Maths, Sign, Words
from bayesspec.document.nodes import Drawing, Figure, Picture, Text
from bayesspec.document.phrases import Phrases

EVENTS, QUANTITIES, CONSTANTS = "ABCDFGHJKLM", "XYZWUVT", "abcdrstuvw"
# These have a meaning of their own in a formula.
_RESERVED = "PEIONe"
_LEAVES = (str, int, float, Digits, Sign, Words, Drawing, Picture)


class Meaning(NamedTuple):
    """What a letter stands for. Its `form` is the message `words.let-FORM`."""

    letter: Maths
    form: Literal["event", "label", "name", "quantity", "formula"]
    words: Text


class Letters:
    """Gives each thing a letter of its own. A `Letter` carries its meaning into the document."""

    def __init__(self, say: Phrases) -> None:
        self.say = say
        self.symbols: dict[Hashable, str] = {}
        self.taken, self._has_reserved = set(_RESERVED), False
        # A figure holds plain text, so its letters are noted as they are written.
        self.in_figures: list[Maths] = []
        self._told: set[Meaning] = set()

    def reserve(self, in_use: Callable[[], Iterable[str]]) -> None:
        """Keep clear of the author's own letters, which are looked for once."""
        if not self._has_reserved:
            self._has_reserved = True
            self.taken.update(in_use())

    def give(self, thing: Hashable, wishes: Iterable[str]) -> str:
        """The thing's letter. A new one is the first of the `wishes` that is free."""
        if thing not in self.symbols:
            spares = chain(EVENTS, QUANTITIES, "RS", (f"Q{n}" for n in count(1)))
            symbol = next(s for s in chain(wishes, spares) if s not in self.taken)
            self.symbols[thing] = symbol
            self.taken.add(symbol)
        return self.symbols[thing]

    def forget(self) -> None:
        """Begin a text that is read by itself. Everything keeps its letter."""
        self._told, self.in_figures = set(), []

    def introduce(self, part: object) -> Text:
        """“Let A be …” for the letters in some blocks or text that have yet to be introduced."""
        if not self.symbols:
            return ()
        return self._sentence(list(self._untold(part, self._told)))

    def meanings(self, part: object) -> Text:
        """The same for all its letters, new or not."""
        return self._sentence(list(self._untold(part, set())))

    def alone(self, text: Text) -> Text:
        """A text for a reader who has seen nothing else, with its letters introduced."""
        return self.say.run_on(self.meanings(text), text)

    def _untold(self, part: object, told: set[Meaning]) -> Iterator[Meaning]:
        for find in dict.fromkeys(self._carried(part)):
            if (meaning := find()) and meaning not in told:
                told.add(meaning)
                yield from self._untold(meaning.words, told)
                yield meaning

    def _carried(self, part: object) -> Iterator[Callable[[], Meaning | None]]:
        pending = [part]
        while pending:
            part = pending.pop()
            if isinstance(part, Letter):
                if part.meaning:
                    yield cast(Callable[[], Meaning | None], part.meaning)
            elif isinstance(part, Figure):
                pending += reversed(self.in_figures)
                self.in_figures = []
            elif isinstance(part, tuple | list):
                pending += reversed(part)
            elif not isinstance(part, _LEAVES) and is_dataclass(part):
                pending += [getattr(part, field) for field in reversed(part.__dataclass_fields__)]

    def _sentence(self, meanings: list[Meaning]) -> Text:
        say, parts = self.say, []
        for form, run in groupby(meanings, lambda meaning: meaning.form):
            # Events that are only labels go together: “Let A and B be the events …”.
            like = list(run)
            size = 1 if form not in ("label", "name") else len(like) if len(like) <= 4 else 3
            for group in (like[start : start + size] for start in range(0, len(like), size)):
                letters = say.listed(each.letter for each in group)
                words = say.series((each.words for each in group), "labels")
                parts.append(say(f"words.let-{form}", n=len(group), letter=letters, words=words))
        sentences = (parts[start : start + 3] for start in range(0, len(parts), 3))
        return say.sentences(say("words.let", meanings=say.listed(s, "also")) for s in sentences)
