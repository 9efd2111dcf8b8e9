"""A language's sentences, with formulas and labels in their blanks."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from string import Formatter

from bayesspec.document.maths import Maths, Row, Sign, Words
from bayesspec.document.nodes import Block, Formula, Inline, Paragraph, Styled, Text
from bayesspec.language import Language, locale, wording

_RELATIONS = frozenset(map(Sign, "=≈≠<>≤≥"))
_CAPITALIZED = re.compile(r"^[A-Z](?=[a-z]| [a-z])")
_UNFINISHED = re.compile(r"(,|\b[Ss]o)$")
_INNER, _UNMARKED = str.maketrans("“”", "‘’"), str.maketrans("", "", "“”")
Filling = Inline | Text | Maths | int


@cache
def _pieces(key: str, language: Language, is_one: bool) -> list[tuple[str, str | None]]:
    if (sentence := wording(language, "handout", key, is_one)) is None:
        raise KeyError(key)
    return [(literal, field) for literal, field, _, _ in Formatter().parse(sentence)]


def as_text(filling: Filling) -> Text:
    if isinstance(filling, Maths):
        return (Formula(filling),)
    if isinstance(filling, int):
        return (f"{filling:,}",)
    return filling if isinstance(filling, tuple) else (filling,)


def interleaved(items: Iterable[Filling], link: Text) -> Text:
    """The items with the link between each and the next."""
    return tuple(part for item in items for part in (*link, *as_text(item)))[len(link) :]


class Phrases:
    """Says things in one language. What fills a `{blank}` is never itself read as a template."""

    def __init__(self, language: Language) -> None:
        self.language, self.locale = language, locale(language)

    def __call__(self, key: str, /, **fillings: Filling) -> Text:
        """The message `AREA.NAME`. Where the filling `n` is 1, its form for one."""
        text: list[Inline] = []
        for literal, field in _pieces(key, self.language, fillings.get("n") == 1):
            if literal:
                text.append(literal)
            if field:
                text.extend(self._in_sentence(fillings[field], is_quoted=literal.endswith("“")))
        return _spaced(text) if self.locale.ideographic else tuple(text)

    def _in_sentence(self, filling: Filling, is_quoted: bool = False) -> Text:
        """A label that stands alone is set off from the sentence's own words."""
        if not isinstance(filling, Words):
            return as_text(filling)
        if not self.locale.ideographic:
            return (Styled("emphasis", (filling.words,)),)
        return (filling.words if is_quoted else f"“{filling.words}”",)

    def sentences(self, texts: Iterable[Text]) -> Text:
        return interleaved(texts, tuple(self.locale.gap))

    def plain(self, key: str, /, **fillings: str | int) -> str:
        return "".join(map(str, self(key, **fillings)))

    def has(self, key: str) -> bool:
        return wording(self.language, "handout", key) is not None

    def series(self, items: Iterable[Filling], last: str = "and") -> Text:
        """`a, b and c`, or `甲、乙和丙`. `last` is `and`, `or`, `nor` or `comma`."""
        texts = [self._in_sentence(item) for item in items]
        if self.locale.ideographic and last != "or" and any(map(is_equation, texts)):
            return self.clauses(texts)
        joined: list[Inline] = []
        for position, text in enumerate(texts):
            link = last if position == len(texts) - 1 else "comma"
            # Quotation marks keep Chinese labels apart by themselves.
            is_apart = self.locale.ideographic and link in ("comma", "labels")
            if position and not (is_apart and all(map(_is_quoted, (texts[position - 1], text)))):
                joined.extend(self(f"common.{link}"))
            joined.extend(text)
        return _spaced(joined) if self.locale.ideographic else tuple(joined)

    def listed(self, items: Iterable[Filling], last: str = "list") -> Text:
        """Like `series`, but with the comma of clauses: `A, B and C`, or `A，B，C`."""
        *others, final = map(as_text, items)
        return (*self.clauses(others), *self(f"common.{last}"), *final) if others else final

    def run_on(self, text: Text, more: Text) -> Text:
        """One text after another, which goes on from it if the first is no whole sentence."""
        if not text or not more:
            return text or more
        if isinstance(end := text[-1], str) and _UNFINISHED.search(end) and type(more[0]) is str:
            more = (_CAPITALIZED.sub(lambda initial: initial[0].lower(), more[0]), *more[1:])
        return self.sentences([text, more])

    def flowed(self, blocks: Iterable[Block]) -> list[Block]:
        """The blocks, with neighbouring paragraphs run on into one."""
        found: list[Block] = []
        for block in blocks:
            if isinstance(block, Paragraph) and found and isinstance(found[-1], Paragraph):
                found[-1] = Paragraph(self.run_on(found[-1].text, block.text))
            else:
                found.append(block)
        return found

    def unquoted(self, text: Text, keeps_marks: bool = True) -> Text:
        """A clause that is about to go between quotation marks, as Chinese sets an event's."""
        if not self.locale.ideographic:
            return text
        inner = _INNER if keeps_marks else _UNMARKED
        if not keeps_marks:
            # Labels that only their marks kept apart now need a comma.
            text = tuple(
                f"{self.plain('common.comma')}{part}"
                if _is_quoted((before,)) and _is_quoted((part,))
                else part
                for before, part in pairwise(("", *text))
            )
        return tuple(part.translate(inner) if isinstance(part, str) else part for part in text)

    def clauses(self, items: Iterable[Filling]) -> Text:
        """`a, b, c`, or `甲，乙，丙`."""
        return interleaved(items, self("common.clause"))


def is_equation(text: Text) -> bool:
    maths = [item.maths for item in text if isinstance(item, Formula)]
    return any(part in _RELATIONS for row in maths if isinstance(row, Row) for part in row.parts)


def _is_quoted(text: Text) -> bool:
    return len(text) == 1 and isinstance(text[0], str) and text[0][:1] + text[0][-1:] == "“”"


def _spaced(text: list[Inline]) -> Text:
    """Chinese type has a space between its characters and a formula, a number or a Latin word."""
    spaced = text[:1]
    for before, after in pairwise(text):
        edges = {_script(before, -1), _script(after, 0)}
        spaced += [" ", after] if edges == {"han", "latin"} else [after]
    return tuple(spaced)


def _script(item: Inline, end: int) -> str:
    if not isinstance(item, str):
        return "latin" if isinstance(item, Formula) else ""
    edge = item[end] if item else " "
    if "\u3400" <= edge <= "\u9fff":
        return "han"
    return "latin" if edge.isascii() and (edge.isalnum() or edge in "%()") else ""
