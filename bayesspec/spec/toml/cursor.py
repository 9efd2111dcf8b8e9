"""A forgiving reader of TOML's smallest pieces, which notes each typo with its mending."""

import re
from itertools import islice
from typing import NamedTuple

from bayesspec.core.errors import Code
from bayesspec.language import Message
from bayesspec.spec.toml.quoting import STRING, quoted, stray_backslashes, unquoted

MOST_TYPOS = 1000
# Each sign, and then what people type for it.
SIGNS = {
    "=": "=＝:：",
    ",": ",，、;；",
    ".": ".．。",
    "[": "[［【",
    "]": "]］】",
    "{": "{｛",
    "}": "}｝",
}
QUOTES = "\"'“”„‘’＂＇「」`"
_SPACE = re.compile(r"[ \t]*(?:#.*)?")
_SPACE_AND_LINES = re.compile(r"(?:[ \t\n]++|#.*+)*+")
_ODD_SPACE = re.compile(r"(?:[^\S \t\n]|[\u200b\ufeff])+")
_ODD_COMMENT = re.compile(r"(＃|//).*")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_KEY_LETTER = rf"(?:[<>]=|[^\s\u200b\ufeff#{QUOTES}{re.escape(''.join(SIGNS.values()))}])"
_WORDS = re.compile(rf"{_KEY_LETTER}++(?: ++{_KEY_LETTER}++)*+")
_ANY_QUOTATION = re.compile(rf"[{QUOTES}]([^{QUOTES}\n]*+)[{QUOTES}]")
_FULL_WIDTH = Message("toml.full-width")
CURLY = Message("toml.curly")


class Typo(NamedTuple):
    """What is wrong from `start` to `end`, and what to write there if that is clear."""

    start: int
    end: int
    mended: str | None
    why: Message
    code: Code = "syntax"


class UnreadableStatement(Exception):
    """The rest of a statement cannot be made out."""

    def __init__(self, at: int, why: Message, code: Code = "syntax") -> None:
        self.typo = Typo(at, at, None, why, code)


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.typos: list[Typo] = []

    def sees(self, characters: str) -> bool:
        return self.text[self.at : self.at + 1] in characters and self.at < len(self.text)

    def at_line_end(self) -> bool:
        return self.text[self.at : self.at + 1] in "\n"

    def line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def mend(self, end: int, mended: str, why: Message) -> None:
        """Pass over the text up to `end`, which should have been `mended`."""
        self.typos.append(Typo(self.at, end, mended, why))
        self.at = end

    def skip(self, lines: bool = False) -> None:
        """Pass over spaces and comments."""
        while space := (_SPACE_AND_LINES if lines else _SPACE).match(self.text, self.at):
            self.at = space.end()
            if odd := _ODD_SPACE.match(self.text, self.at):
                self.mend(odd.end(), " ", Message("toml.odd-space"))
            elif odd := _ODD_COMMENT.match(self.text, self.at):
                self.mend(odd.end(1), "#", Message("toml.comment"))
                self.at = odd.end()
            else:
                return

    def sign(self, sign: str) -> bool:
        """Pass over this sign or a look-alike, if one is next."""
        if not self.sees(SIGNS[sign]):
            return False
        if (typed := self.text[self.at]) == sign:
            self.at += 1
        else:
            why = (
                Message("toml.other-sign", sign=sign, typed=typed)
                if typed.isascii()
                else _FULL_WIDTH
            )
            mended = " =" if typed in ":：" and self.text[self.at - 1] != " " else sign
            self.mend(self.at + 1, mended, why)
        return True

    def name(self) -> str:
        """One part of a key."""
        if string := STRING.match(self.text, self.at):
            self.string(string[0], is_path=False)
            return unquoted(string[0])
        if quotation := _ANY_QUOTATION.match(self.text, self.at):
            self.mend(quotation.end(), quoted(quotation[1]), CURLY)
            return quotation[1]
        if not (words := _WORDS.match(self.text, self.at)):
            raise UnreadableStatement(self.at, Message("toml.no-name"))
        if not _BARE_KEY.fullmatch(words[0]):
            why = Message("toml.name-quotes")
            self.mend(words.end(), quoted(words[0]), why)
        self.at = words.end()
        return words[0]

    def string(self, string: str, is_path: bool) -> None:
        """Pass over a string that is properly closed."""
        start, end = self.at, self.at + len(string)
        self.at = end
        if string[0] != '"' or not (
            strays := list(islice(stray_backslashes(string, is_path), MOST_TYPOS))
        ):
            return
        is_block = string.startswith('"""')
        if not is_block and len(strays) == string.count("\\") and "'" not in string:
            self.typos.append(Typo(start, end, f"'{string[1:-1]}'", _escaped(string, strays[0])))
            return
        for at in strays:
            why = _escaped(string, at)
            why = Message("toml.in-block", why=why) if is_block else why
            self.typos.append(Typo(start + at, start + at + 1, "\\\\", why))


def _escaped(string: str, at: int) -> Message:
    command = string[at : at + 2] + re.split("[^A-Za-z]", string[at + 2 : at + 20])[0]
    return Message("toml.escape", command=command)
