"""TOML's strings and bare values: what was probably meant by one that is mistyped."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

import tomli

from bayesspec.language import Message

STRING = re.compile(
    r'''"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"{3,5}|"(?!"")(?:[^"\\\n]++|\\.)*+"'''
    r"""|'''(?s:.*?)'{3,5}|'(?!'')[^'\n]*+'"""
)
_ESCAPE = re.compile(r"\\(?:[ \t]*\n\s*|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
# LaTeX commands that TOML would read as a tab or a new line, and then some letters.
_COMMAND = re.compile(
    r"\\(?:t(?:heta|imes|ext[a-z]*|au|anh?|ilde|op|frac|binom|riangle[a-z]*|herefore|hinspace)"
    r"|n(?:eq|eg|ot|otin|abla|mid|[lg]eq|less|gtr|sub[a-z]+|exists|ewline|oindent|onumber))"
    r"(?![A-Za-z])"
)
_COMMAND_IN_MATHS = re.compile(r"\\(?:t[a-z]|n[eui](?![A-Za-z]))")
_DRIVE = re.compile(r'"+[A-Za-z]:\\')
_PLAIN = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?")


def quoted(content: str) -> str:
    """The TOML string that holds exactly this, on one line."""
    if ('"' in content or "\\" in content) and "'" not in content:
        return f"'{content}'"
    return '"' + content.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(string: str) -> str:
    try:
        return str(tomli.loads(f"s={string}")["s"]) if "\\" in string else string[1:-1]
    except tomli.TOMLDecodeError:
        return string[1:-1]


def position_in_string(text: str, start: int, offset: int) -> int:
    """The position in the text of character `offset` of the string that begins at `start`."""
    string = STRING.match(text, start)
    if not string:
        return start
    quotes = 3 if text.startswith(text[start] * 3, start) else 1
    at = start + quotes + (quotes == 3 and text[start + 3] == "\n") + offset
    for escape in _ESCAPE.finditer(text, start, string.end() if text[start] == '"' else start):
        joins_lines = "\n" in escape[0]
        if escape.start() >= at + joins_lines:
            break
        at += len(escape[0]) - (not joins_lines)
    return min(at, string.end() - quotes)


def stray_backslashes(string: str, is_path: bool) -> Iterator[int]:
    """The positions in a double-quoted string of backslashes that were not meant as escapes."""
    is_path, has_maths = is_path or bool(_DRIVE.match(string)), "$" in string
    for escape in _ESCAPE.finditer(string):
        at, letter = escape.start(), escape[0][1]
        if letter in '\\"' or len(escape[0]) > 2 or letter == "\n":
            continue
        if (
            is_path
            or (letter not in "nt" and not string.startswith("\\r\\n", at))
            or _COMMAND.match(string, at)
            or (has_maths and _COMMAND_IN_MATHS.match(string, at))
        ):
            yield at


def is_scalar(bare: str) -> bool:
    """Whether TOML reads this without quotes. An OverflowError says that it is a huge number."""
    if _PLAIN.fullmatch(bare):
        return True
    if not re.fullmatch(r"[\w+:. -]+", bare, re.ASCII):
        return False
    try:
        value = tomli.loads(f"v={bare}", parse_float=Decimal)["v"]
    except tomli.TOMLDecodeError:
        return False
    except (ValueError, ArithmeticError):
        raise OverflowError from None
    if isinstance(value, int) and value.bit_length() > 15_000:
        raise OverflowError
    return True


def mended_bare(bare: str) -> tuple[str, Message]:
    """What to write for a value that TOML cannot read without quotes, and why."""
    narrow = unicodedata.normalize("NFKC", bare).replace("。", ".").replace("−", "-")
    if narrow.lower() in ("true", "false"):
        return narrow.lower(), Message("toml.truth-case")
    if _PLAIN.fullmatch(narrow):
        return narrow, Message("toml.half-width")
    if number := re.fullmatch(r"([+-]?)(\.[0-9]+(?:[eE][+-]?[0-9]+)?)", narrow):
        return f"{number[1]}0{number[2]}", Message("toml.leading-digit")
    if re.fullmatch(r"-?(0|[1-9][0-9]*)\.", narrow):
        return narrow[:-1], Message("toml.trailing-point")
    if re.fullmatch(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+", narrow):
        return narrow.replace(",", ""), Message("toml.commas")
    if re.fullmatch(r"-?[0-9]+,[0-9]+", narrow):
        return narrow.replace(",", "."), Message("toml.decimal-point")
    if re.fullmatch(r"[\d.]+ *%", narrow):
        return quoted(narrow), Message("toml.percentage")
    if re.fullmatch(r"-?\d+ *\.\.+ *\w+", narrow):
        return quoted(narrow), Message("toml.range")
    if re.fullmatch(r"[\d. ]+/[\d. ]+", narrow):
        return quoted(narrow), Message("toml.fraction")
    return quoted(bare), Message("toml.bare")
