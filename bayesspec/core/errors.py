"""What can be wrong with a spec or a call, and where."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from bayesspec.language import DEFAULT, Language, Message, series

Code = Literal[
    "syntax",
    "schema",
    "bad-probability",
    "not-a-partition",
    "missing-row",
    "cycle",
    "unknown-name",
    "ambiguous-name",
    "bad-query",
    "inconsistent-facts",
    "bad-data",
    "zero-variance",
    "unseen-value",
    "too-large",
    "unsupported",
]
KeyPath = tuple[str | int, ...]


class Fault(NamedTuple):
    """One thing that is wrong. The message says what, and how to mend it.

    Code that finds a fault gives the `key` in the spec, and `offset` within that key's string;
    `Source.place` turns these into a line and column. A fault in another file (a CSV, a BIF)
    gives `path`, `line` and `column` itself. `details` lets a handout explain it in any language.
    """

    code: Code
    text: Message
    key: KeyPath = ()
    offset: int | None = None
    path: str = ""
    line: int = 0
    column: int = 0
    details: Mapping[str, object] = {}
    language: Language = DEFAULT

    @property
    def message(self) -> str:
        return self.text.say(self.language)

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:{self.column}: " if self.line else ""
        return f"{place}{self.code}: {self.message}"


class SpecError(Exception):
    """A spec, a query or a file that one names has these faults."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))

    def at(self, key: KeyPath) -> "SpecError":
        """The same error, with `key` as the place of each fault that has none yet."""
        return SpecError(*(f if f.key or f.line else f._replace(key=key) for f in self.faults))

    def in_language(self, language: Language) -> "SpecError":
        return SpecError(*(fault._replace(language=language) for fault in self.faults))


class UsageError(Exception):
    """The call cannot be carried out: a missing extra or font, a file that is not ours."""

    def __init__(self, text: Message) -> None:
        super().__init__(text)
        self.text, self.language = text, DEFAULT

    def __str__(self) -> str:
        return self.text.say(self.language)


class Disagreement(AssertionError):
    """A step's value is not the solver's value of its subject. This is always a bug of ours."""


def error(
    code: Code, message: Message, key: KeyPath = (), offset: int | None = None, **details: object
) -> SpecError:
    return SpecError(Fault(code, message, key, offset, details=details))


class Faults:
    """Gathers the faults of independent parts, so that a file's errors are reported together."""

    def __init__(self) -> None:
        self.found: list[Fault] = []

    def add(self, failure: SpecError, key: KeyPath = ()) -> None:
        self.found.extend(failure.at(key).faults)

    def raise_any(self) -> None:
        if self.found:
            raise SpecError(*distinct(self.found))


def distinct(faults: Iterable[Fault]) -> list[Fault]:
    """Each fault once, though several parts of a spec may have run into it."""
    return list({(str(fault), fault.key, fault.offset): fault for fault in faults}.values())


def nearest(word: str, candidates: Iterable[str]) -> Message:
    """A remedy for an unknown word: the likeliest intended ones, or else what there is."""
    from difflib import get_close_matches

    names = list(dict.fromkeys(candidates))
    by_folded = {name.casefold(): name for name in names}
    if close := get_close_matches(word[:100].casefold(), by_folded, n=3, cutoff=0.5):
        return Message(
            "common.did-you-mean", names=listing([by_folded[name] for name in close], "or")
        )
    return (
        Message("common.use-one-of", names=listing(names, "or"))
        if names
        else Message("common.declare-it")
    )


def listing(names: Iterable[object], conjunction: str = "and", most: int = 8) -> Message:
    quoted: list[object] = [f"`{name}`" for name in names]
    if len(quoted) > most:
        quoted[most - 1 :] = [Message("common.more", count=len(quoted) - most + 1)]
    return series(quoted, last=conjunction)
