"""Every sentence that a user reads. A language is a folder here, named by its code.

It holds `locale.toml`, the catalogues `handout/AREA.toml` and `errors/AREA.toml`, and `starters/`.
"""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

Language = str
FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(name for name in os.listdir(FOLDER) if name.isalpha()))
DEFAULT: Language = "en"


class Locale(NamedTuple):
    """How a language sets text and mathematics."""

    html_tag: str
    word_tag: str
    # Sentences run on with no space, labels are quoted, and Latin text and formulas are padded.
    ideographic: bool = False
    # C with two indices, in place of n over k in brackets.
    indexes_choose: bool = False
    # AB for an intersection, and a bar over a word for its complement.
    juxtaposes_events: bool = False
    # A letter for each state, where English writes P(defective).
    letters_states: bool = False
    # χ² of a two-by-two table by n(ad − bc)² over the margins, with no expected counts.
    cross_multiplies: bool = False

    @property
    def gap(self) -> str:
        """What stands between two sentences."""
        return "" if self.ideographic else " "


@cache
def _table(language: Language, name: str) -> dict[str, Any]:
    import tomli

    return tomli.loads((FOLDER / language / f"{name}.toml").read_text("utf-8"))


@cache
def locale(language: Language) -> Locale:
    return Locale(**_table(language, "locale"))


def wording(
    language: Language, part: Literal["handout", "errors"], key: str, is_one: bool = False
) -> str | None:
    """The message `AREA.NAME`, with its blanks. It may have the forms `one` and `other`.

    >>> wording("zh", "handout", "common.or")
    '或'
    """
    area, name = key.split(".", 1)
    forms: str | dict[str, str] | None = _table(language, f"{part}/{area}").get(name)
    return forms["one" if is_one else "other"] if isinstance(forms, dict) else forms


class Message:
    """An error's sentence, `errors/AREA.toml`'s NAME, kept until its language is known.

    What fills a blank is another message, or is plain text and never itself a template.

    >>> Message("common.more", count=3).say("en")
    '3 more'
    """

    def __init__(self, key: str, /, **fillings: object) -> None:
        self.key, self.fillings = key, fillings

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.fillings})"

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(self.key)

    def say(self, language: Language) -> str:
        if (sentence := wording(language, "errors", self.key)) is None:
            raise KeyError(self.key)
        return sentence.format_map(
            {
                blank: filling.say(language) if isinstance(filling, Message) else filling
                for blank, filling in self.fillings.items()
            }
        )


def verbatim(text: object) -> Message:
    """Text that is the same in every language, such as a library's own complaint."""
    return Message("common.verbatim", text=text)


def series(parts: Sequence[object], link: str = "comma", last: str = "") -> Message:
    """The parts with the message `common.LINK` between them, and `common.LAST` before the last."""
    if len(parts) < 2:
        return verbatim(parts[0] if parts else "")
    half = len(parts) // 2 if not last else -1
    return Message(
        f"common.{last or link}",
        first=series(parts[:half], link),
        second=series(parts[half:], link),
    )
