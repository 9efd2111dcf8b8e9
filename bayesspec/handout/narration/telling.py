"""What all the narrators of one handout share."""

from collections.abc import Hashable, Iterable

from bayesspec.document.nodes import Block, Paragraph
from bayesspec.document.phrases import Phrases
from bayesspec.handout.narration.letters import Letters


class Telling:
    """The language, whether the solution is `brief`, the letters, and what has been shown."""

    def __init__(self, say: Phrases, brief: bool = False) -> None:
        self.say, self.brief = say, brief
        self.letters = Letters(say)
        self.shown: set[Hashable] = set()

    def begin(self, shown: set[Hashable] | None = None) -> None:
        """Start a text that is read by itself, or after one in which these things were `shown`."""
        self.letters.forget()
        self.shown = set() if shown is None else shown

    def is_first(self, thing: Hashable) -> bool:
        """Whether a lesson or a figure has yet to be shown. From now on it has."""
        is_first = thing not in self.shown
        self.shown.add(thing)
        return is_first

    def introduced(self, blocks: Iterable[Block]) -> list[Block]:
        """The blocks, after a sentence on any letters in them that are new to the reader."""
        blocks = list(blocks)
        opening = self.letters.introduce(blocks)
        return [Paragraph(opening), *blocks] if opening else blocks
