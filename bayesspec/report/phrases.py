"""The wording of handouts, from `messages/AREA.toml`, where each key has an `en` and a `zh`."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Formatter

import tomli

from bayesspec.report.document import Formula, Inline, Language, Text
from bayesspec.report.maths import Maths

MESSAGES = Path(__file__).with_name("messages")
Filling = Inline | Text | Maths | int


@cache
def _area(name: str) -> dict[str, dict[str, str]]:
    return tomli.loads((MESSAGES / f"{name}.toml").read_text("utf-8"))


@cache
def _pieces(key: str, language: Language, singular: bool) -> list[tuple[str, str | None]]:
    area, name = key.split(".", 1)
    forms = _area(area)[name]
    wording = forms.get(f"{language}-one", forms[language]) if singular else forms[language]
    return [(literal, field) for literal, field, _, _ in Formatter().parse(wording)]


def as_text(filling: Filling) -> Text:
    if isinstance(filling, Maths):
        return (Formula(filling),)
    if isinstance(filling, int):
        return (f"{filling:,}",)
    return filling if isinstance(filling, tuple) else (filling,)


class Phrases:
    """Says things in one language. What fills a `{blank}` is never itself read as a template."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, key: str, /, **fillings: Filling) -> Text:
        """The message `AREA.NAME`. Where the filling `n` is 1, its `en-one` form if it has one."""
        text: list[Inline] = []
        for literal, field in _pieces(key, self.language, fillings.get("n") == 1):
            if literal:
                text.append(literal)
            if field:
                text.extend(as_text(fillings[field]))
        return tuple(text)

    def plain(self, key: str, /, **fillings: str | int) -> str:
        return "".join(map(str, self(key, **fillings)))

    def has(self, key: str) -> bool:
        area, name = key.split(".", 1)
        return name in _area(area)

    def series(self, items: Iterable[Filling], last: str = "and") -> Text:
        """`a, b and c`, or `甲、乙和丙`. `last` is `and`, `or` or `comma`."""
        texts = [as_text(item) for item in items]
        joined: list[Inline] = []
        for position, text in enumerate(texts):
            if position:
                joined.extend(self(f"common.{last if position == len(texts) - 1 else 'comma'}"))
            joined.extend(text)
        return tuple(joined)
