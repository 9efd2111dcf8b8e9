"""Where each key of a spec stands, and the typos in its TOML. tomli alone reads the values."""

import re
from functools import lru_cache

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, SpecError
from bayesspec.language import Message
from bayesspec.spec.toml.cursor import (
    CURLY,
    MOST_TYPOS,
    QUOTES,
    SIGNS,
    Cursor,
    Typo,
    UnreadableStatement,
)
from bayesspec.spec.toml.quoting import STRING, is_scalar, mended_bare, quoted

_COMMENT = r"(?:[#＃].*)?"
_REST_OF_LINE = re.compile(rf"[^\S\n]*+[,，;；。]?[^\S\n]*+(?:{_COMMENT}|//.*)$", re.MULTILINE)
_AFTER_ITEM = re.compile(r"[^\S\n]*+(?:[,，、;；\]］】}｝#\n]|\Z)|[ \t]++(?:[\"']|\S+ *=)")
_LAST_QUOTE = re.compile(rf"(.*?)[{QUOTES}](?=[^\S\n]*+{_COMMENT}$)", re.MULTILINE)
_NEXT_QUOTE = re.compile(rf"(.*?)[{QUOTES}](?={_AFTER_ITEM.pattern})")
_ONE_LINE = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_STRINGS = re.compile(rf"{_ONE_LINE}(?: *, *{_ONE_LINE})++")
_MEMBER = rf"(?:{_ONE_LINE}|-?[0-9.]++)"
_OTHER_BRACKETS = re.compile(rf"[({{] *+({_MEMBER}(?: *+, *+{_MEMBER})++) *+[)}}]")
_NEEDS_BRACKETS = Message("toml.brackets")
_SPACED_HEADING = re.compile(r"(group|table|draw)[ :：]++(?![.\]])")
_CURLY_BLOCK = re.compile(r"[“”‘’]{3}((?s:.*?))(?:[“”‘’]{3}|'{3}|\"{3})")
_ITEM = r"(?:[(（][^()（）\n]*+[)）]|[^\s,，、;；\]］】}｝#])++"
# A bare value: alone on its line, in a list, and in an inline table.
_BARE = {
    "": re.compile(r"(?:[^\S\n]*+(?![,，;；。][^\S\n]*+$|//)[^\s#＃])*+", re.MULTILINE),
    "]": re.compile(rf"(?:{_ITEM}(?: ++{_ITEM})*+)?"),
    "}": re.compile(rf"\d++,\d++(?= *[,;}}])|(?:{_ITEM}(?: ++(?![^\s,}}=]++ *=){_ITEM})*+)?"),
}
_NEXT_STATEMENT = re.compile(r"\[\[?[a-z_]+[\].]|[^\s\"'#,\[\]{}=]++ *=")
_HEADING = re.compile(r"^\[\[?[a-z_]+[\].]", re.MULTILINE)
_SPLIT_NUMERAL = re.compile(r"-?[0-9]+\.[0-9]+")
_NOT_A_STATEMENT = Message("toml.not-a-statement")


@lru_cache(maxsize=2)
def scan(text: str) -> "TomlScanner":
    return TomlScanner(text)


def _too_large(at: int, excess: SpecError) -> UnreadableStatement:
    return UnreadableStatement(at, excess.faults[0].text, "too-large")


class TomlScanner(Cursor):
    """`spots` has the position of each key, and of its value if it has one of its own."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.spots: dict[KeyPath, tuple[int, int | None]] = {}
        self._table: KeyPath = ()
        self._headers: set[KeyPath] = set()
        self._lengths: dict[KeyPath, int] = {}
        self._numerals: dict[KeyPath, list[re.Match[str]]] = {}
        self.skip(lines=True)
        while self.at < len(text) and len(self.typos) < MOST_TYPOS and self._statement():
            self.skip(lines=True)
        self._quote_numerals()

    def _statement(self) -> bool:
        """Read one, and say whether what follows can still be made out."""
        start, known = self.at, len(self.typos)
        try:
            if self.text.startswith("```", start):
                self.mend(self.line_end(), "", Message("toml.fence"))
            elif self.sees(SIGNS["["]):
                self._header()
            else:
                self._pair(self._table, "")
            self.skip()
            if self.sees(",，;；。"):
                self.mend(self.at + 1, "", Message("toml.punctuation"))
                self.skip()
            if not self.at_line_end():
                raise UnreadableStatement(self.at, Message("toml.after-line"))
        except UnreadableStatement as lost:
            self.typos[known:] = [lost.typo]
            # What lies before the next heading may be the rest of what was not understood.
            heading = _HEADING.search(self.text, max(self.at, start + 1))
            self.at = heading.start() if heading else len(self.text)
            return lost.typo.code != "too-large"
        return True

    def _key(self, table: KeyPath) -> tuple[KeyPath, int]:
        """A dotted key's whole path, and where its last part stands."""
        path = table
        while True:
            self.skip()
            at = self.at
            path = (*path, self.name())
            self._check_depth(path)
            self.skip()
            if not self.sign("."):
                return path, at
            self.spots.setdefault(path, (at, None))
            if numeral := _SPLIT_NUMERAL.match(self.text, at):
                self._numerals.setdefault(path, []).append(numeral)
            if path in self._lengths:
                path = (*path, self._lengths[path] - 1)

    def _check_depth(self, path: KeyPath) -> None:
        if len(path) > limits.NESTING:
            excess = limits.too_large(Message("query.depth"), limits.NESTING)
            raise _too_large(self.at, excess)

    def _header(self) -> None:
        start = self.at
        opened = self.sign("[") + self.sign("[")
        if spaced := _SPACED_HEADING.match(self.text, self.at):
            self.at = spaced.end(1)
            self.mend(spaced.end(), ".", Message("toml.heading-point"))
        path, _ = self._key((spaced[1],) if spaced else ())
        if self.sign("]") + self.sign("]") != opened:
            raise UnreadableStatement(self.at, Message("toml.open-heading", value="]" * opened))
        if path == ("question",) and opened == 1:
            self.typos = [typo for typo in self.typos if typo.start < start]
            why = Message("toml.double-brackets")
            self.typos.append(Typo(start, self.at, "[[question]]", why))
        if opened == 2 or path == ("question",):
            self.spots.setdefault(path, (start, None))
            self._lengths[path] = self._lengths.get(path, 0) + 1
            path = (*path, self._lengths[path] - 1)
        elif path in self._headers:
            self._twice(path, start, Message("toml.merge-sections"))
            path = (*path, start)
        self._headers.add(path)
        self._table, self.spots[path] = path, (start, None)

    def _pair(self, table: KeyPath, closer: str) -> None:
        start = self.at
        path, at = self._key(table)
        if not self.sign("="):
            why = Message("toml.no-value") if closer else _NOT_A_STATEMENT
            raise UnreadableStatement(start, why)
        self.skip()
        if path in self.spots and path not in self._numerals:
            in_question = path[0] == "question" and len(path) == 3
            remedy = Message("toml.keep-or-begin")
            self._twice(path, at, remedy if in_question else Message("toml.keep-one"))
        self.spots[path] = (at, self.at)
        self._value(path, closer)

    def _twice(self, path: KeyPath, at: int, remedy: Message) -> None:
        line = self.text.count("\n", 0, self.spots[path][0]) + 1
        why = Message("toml.twice", path=path[-1], line=line, remedy=remedy)
        self.typos.append(Typo(at, at, None, why))

    def _quote_numerals(self) -> None:
        """Beside the key 1, the key 1.5 can only be a numeral that TOML has split."""
        for path, numerals in self._numerals.items():
            if self.spots[path][1] is not None:
                why = Message("toml.split-key")
                self.typos += [Typo(*n.span(), quoted(n[0]), why) for n in numerals]

    def _value(self, path: KeyPath, closer: str) -> None:
        if listed := _OTHER_BRACKETS.match(self.text, self.at):
            self.mend(listed.end(), f"[{listed[1]}]", _NEEDS_BRACKETS)
        elif self.sees(SIGNS["["]):
            self._items(path, "[", "]")
        elif self.sees(SIGNS["{"]):
            self._items(path, "{", "}")
        elif self.sees(QUOTES):
            self._quotation(path, closer)
        else:
            self._bare(closer)

    def _items(self, path: KeyPath, opener: str, closer: str) -> None:
        start, count = self.at, 0
        unclosed = UnreadableStatement(
            start, Message("toml.open-bracket", opener=opener, closer=closer)
        )
        self._check_depth(path)
        self.sign(opener)
        self.skip(lines=True)
        while not self.sign(closer):
            if self.at == len(self.text) or self.sees(SIGNS["]"] + SIGNS["}"]):
                raise unclosed
            if len(self.typos) > MOST_TYPOS:
                last = self.typos[-1]
                raise UnreadableStatement(start, Message("toml.many-typos", why=last.why))
            if closer == "}":
                self._pair(path, closer)
            else:
                self.spots[*path, count] = (self.at, self.at)
                self._value((*path, count), closer)
            count, end = count + 1, self.at
            self.skip(lines=True)
            separated = self.sign(",")
            self.skip(lines=True)
            if self._is_a_new_statement(closer, separated):
                raise unclosed
            if not separated and not self.sees(SIGNS[closer]):
                self.typos.append(Typo(end, end, ",", Message("toml.no-comma")))

    def _is_a_new_statement(self, closer: str, separated: bool) -> bool:
        if self.text[self.at - 1] != "\n" or not _NEXT_STATEMENT.match(self.text, self.at):
            return False
        return not separated or self.sees("[") == (closer == "}")

    def _quotation(self, path: KeyPath, closer: str) -> None:
        text, at = self.text, self.at
        string = STRING.match(text, at)
        is_block = text.startswith(('"""', "'''"), at)
        ending = _AFTER_ITEM if closer else _REST_OF_LINE
        if string and (is_block or ending.match(text, string.end())):
            self.string(string[0], is_path=path[-1] == "file")
        elif is_block:
            raise UnreadableStatement(at, Message("toml.open-text", text=text[at] * 3))
        elif block := _CURLY_BLOCK.match(text, at):
            self.mend(at + 3, "'''", CURLY)
            self.at = block.end(1)
            self.mend(block.end(), "'''", CURLY)
        elif not closer and (strings := _STRINGS.match(text, at)):
            self.mend(strings.end(), f"[{strings[0]}]", _NEEDS_BRACKETS)
        elif inner := (_NEXT_QUOTE if closer else _LAST_QUOTE).match(text, at + 1):
            self.mend(inner.end(), quoted(inner[1]), _why_misquoted(text[at], text[inner.end(1)]))
        elif string:
            self.string(string[0], is_path=False)
        else:
            raise UnreadableStatement(at, Message("toml.open-quotation"))

    def _bare(self, closer: str) -> None:
        match = _BARE[closer].match(self.text, self.at)
        if not match or not match[0]:
            raise UnreadableStatement(self.at, Message("toml.missing-value"))
        try:
            if not is_scalar(match[0]):
                self.mend(match.end(), *mended_bare(match[0]))
        except OverflowError:
            excess = limits.too_large(Message("toml.long-numeral"), limits.DIGITS)
            raise _too_large(self.at, excess) from None
        self.at = match.end()


def _why_misquoted(opening: str, closing: str) -> Message:
    if opening not in "\"'" or closing not in "\"'":
        return CURLY
    if opening != closing:
        return Message("toml.other-quote")
    return Message("toml.inner-quote")
