"""Parameters in a spec's text, as `{{ rate }}` or `{{ rate | percent }}`. This is no template."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from fractions import Fraction

from bayesspec.errors import error, nearest
from bayesspec.query.tree import Const
from bayesspec.spec.numbers import Params
from bayesspec.values import label_text, significant, terminating, value_text

_BLANK = re.compile(r"\{\{\s*([^\W\d]\w*)\s*(?:[|｜]\s*(\w+)\s*)?\}\}")
_MATHS = re.compile(r"\$\$.*?\$\$|\$[^$\n]+\$", re.DOTALL)


def _blanks(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each blank, and whether it stands inside maths, where braces also have their own use."""
    spans = [maths.span() for maths in _MATHS.finditer(text)]
    for blank in _BLANK.finditer(text):
        yield blank, any(start < blank.start() < end for start, end in spans)


def check_blanks(text: str, params: Collection[str]) -> None:
    """In a spec with parameters, a blank that names none of them is a slip."""
    if not params or "{{" not in text:
        return
    for blank, in_maths in _blanks(text):
        name, style = blank.groups()
        if name not in params and not (in_maths and " " not in blank[0]):
            message = f"there is no parameter `{name}`; {nearest(name, params)}"
            raise error("unknown-name", message, offset=blank.start(1))
        if name in params and style not in (None, "percent"):
            message = f"there is no style `{style}`; write `percent`, or leave it out"
            raise error("unknown-name", message, offset=blank.start(2))


def fill(text: str, params: Params) -> str:
    if "{{" not in text:
        return text
    pieces, done = [], 0
    for blank, in_maths in _blanks(text):
        if blank[1] in params:
            number = spoken(params[blank[1]], percent=bool(blank[2]))
            braced = "{" + number.replace("%", r"\%") + "}"
            pieces += [text[done : blank.start()], braced if in_maths else number]
            done = blank.end()
    return "".join([*pieces, text[done:]])


def spoken(number: Const, percent: bool = False) -> str:
    """A parameter as a person would write it: 0.3, 1/3, 7.5%, 33 1/3%."""
    value = number.value
    if isinstance(value, Decimal):
        return f"{significant(value * 100, 4):f}%" if percent else f"{significant(value, 4):f}"
    assert isinstance(value, int | Fraction)
    if not percent:
        plain = number.written and "e" not in number.written.lower()
        return number.written if plain else label_text(value)
    hundredths = value * 100
    if terminating(hundredths) is not None or hundredths < 1:
        return f"{label_text(hundredths)}%"
    return f"{int(hundredths)} {value_text(hundredths % 1)}%"
