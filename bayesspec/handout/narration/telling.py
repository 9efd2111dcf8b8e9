"""What all the narrators of one handout share."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from bayesspec.document.nodes import Block, Figure, Paragraph, Section
from bayesspec.document.phrases import Phrases
from bayesspec.handout.narration.letters import Letters
from bayesspec.spec.schema import Question


class Telling:
    """The language, whether the solution is `brief`, the letters, and what has been shown."""

    def __init__(self, say: Phrases, brief: bool = False) -> None:
        self.say, self.brief = say, brief
        self.letters = Letters(say)
        # What the handout asks, which need not be what the problem's own spec does.
        self.questions: Sequence[Question] = ()
        self.shown: set[Hashable] = set()
        self._drawn: set[str] = set()
        # What narrators of different questions need to know of each other.
        self.memory: dict[Hashable, Any] = {}

    def begin(self, shown: set[Hashable] | None = None) -> None:
        """Start a text that is read by itself, or after one in which these things were `shown`."""
        self.letters.forget()
        self._drawn, self.memory = set(), {}
        self.shown = set() if shown is None else shown

    def is_first(self, thing: Hashable) -> bool:
        """Whether a lesson or a figure has yet to be shown. From now on it has."""
        is_first = thing not in self.shown
        self.shown.add(thing)
        return is_first

    def may_draw(self, kind: str) -> bool:
        """Whether this problem has yet to have an exhibit of this kind. A second adds little."""
        is_first = kind not in self._drawn
        self._drawn.add(kind)
        return is_first

    def introduced(self, blocks: Iterable[Block]) -> list[Block]:
        """The blocks, after a sentence on any letters in them that are new to the reader."""
        blocks = list(blocks)
        opening = self.letters.introduce(blocks)
        if opening and isinstance(box := blocks[0], Section) and box.role == "mistake":
            # A letter that only a mistake needs is introduced inside its box.
            return [replace(box, blocks=(Paragraph(opening), *box.blocks)), *blocks[1:]]
        return [Paragraph(opening), *blocks] if opening else blocks

    def alone(self, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        """The same, for a reader who has seen nothing else."""
        opening = self.letters.meanings(blocks)
        return (Paragraph(opening), *blocks) if opening else blocks

    def sifted(self, blocks: Iterable[Block]) -> list[Block]:
        """No figure is shown twice, and the brief form has no figures or notes."""
        return list(filter(self._is_kept, blocks))

    def _is_kept(self, block: Block) -> bool:
        if isinstance(block, Figure):
            return not self.brief and self.is_first(block.drawing.svg)
        return not (self.brief and isinstance(block, Section) and block.role == "note")
