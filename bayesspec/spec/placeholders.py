"""Parameters in a spec's text, as `{{ rate }}` or `{{ rate | percent }}`. This is no template."""

import re
from collections.abc import Collection, Iterator

from bayesspec.core.errors import error, nearest
from bayesspec.language import Message
from bayesspec.numbers.spelling import prose_text
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Const
from bayesspec.spec.numbers import Params

BLANK = re.compile(r"\{\{\s*([^\W\d]\w*)\s*(?:[|｜]\s*(\w+)\s*)?\}\}")
_MATHS = re.compile(
    r"\$\$.*?\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)|\$ [^$\n]+ \$|\\\(.*?\\\)|\\\[.*?\\\]"
    r"|\\begin\{(\w+\*?)\}.*?\\end\{\1\}",
    re.DOTALL,
)
_TEX_SPACE = re.compile(r"\\[,;:! ]|\\left|\\right")
# What may stand just before a negative number, or before or after a fraction, and need brackets
# round it; first in plain text and then in maths. A `-` that starts a line is a bullet.
_BEFORE_NEGATIVE = (
    re.compile(r"[\w)}%] *[-+−×·/÷^] *$|[\w)}](\*| \* )$"),
    re.compile(r"([-+−×·*/÷\d)]|\\(times|cdot|div|pm|mp)|(?<![\\a-zA-Z])[a-zA-Z]+)\s*$"),
)
_BEFORE_FRACTION = (re.compile(r"[/÷^] *$"), re.compile(r"([/÷\d]|\\div)\s*$"))
_AFTER_FRACTION = (
    re.compile(r" *[/÷]|[a-zA-Z(]"),
    re.compile(r"\s*([/÷a-zA-Z(]|\\(div|frac|sqrt|pi|binom))"),
)
_RAISED = (re.compile(r" *(\^|\*\*[\d(])|[²³⁴ⁿ]"), re.compile(r"\s*[\^²³⁴ⁿ!]"))
# In maths, a number after one of these is an argument, which TeX wants in braces.
_TAKES_ARGUMENT = re.compile(r"([\^_}\]]|\\[a-zA-Z]+)\s*$")


def _blanks(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each blank, and whether it stands inside maths, where braces also have their own use."""
    spans = [maths.span() for maths in _MATHS.finditer(text)]
    for blank in BLANK.finditer(text):
        yield blank, any(start < blank.start() < end for start, end in spans)


def check_blanks(text: str, params: Collection[str]) -> None:
    """In a spec with parameters, a blank that names none of them is a typo."""
    if not params or "{{" not in text:
        return
    for blank, in_maths in _blanks(text):
        name, style = blank.groups()
        if name not in params and not (in_maths and " " not in blank[0]):
            message = Message("spec.no-parameter", name=name, remedy=nearest(name, params))
            raise error("unknown-name", message, offset=blank.start(1))
        if name in params and style not in (None, "percent"):
            message = Message("spec.no-style", style=style)
            raise error("unknown-name", message, offset=blank.start(2))


def fill(text: str, params: Params) -> str:
    if "{{" not in text:
        return text
    pieces, done = [], 0
    for blank, in_maths in _blanks(text):
        if blank[1] in params:
            number = spoken(params[blank[1]], percent=bool(blank[2]))
            before = _TEX_SPACE.sub("", text[max(0, blank.start() - 40) : blank.start()])
            after = _TEX_SPACE.sub("", text[blank.end() : blank.end() + 40])
            if _needs_brackets(number, before, after, in_maths):
                number = f"({number})"
            if in_maths:
                number = number.replace("%", r"\%")
                number = f"{{{number}}}" if _TAKES_ARGUMENT.search(before) else number
            pieces += [text[done : blank.start()], number]
            done = blank.end()
    return "".join([*pieces, text[done:]])


def _needs_brackets(number: str, before: str, after: str, in_maths: bool) -> bool:
    """Whether its neighbours would take only a part of it, as in −3², 10 − −3 and 1/2/3."""
    is_negative, is_fraction = number.startswith("-"), "/" in number
    if _RAISED[in_maths].match(after):
        return is_negative or is_fraction or number.endswith("%")
    if is_negative and _BEFORE_NEGATIVE[in_maths].search(before):
        return True
    beside = _BEFORE_FRACTION[in_maths].search(before) or _AFTER_FRACTION[in_maths].match(after)
    return is_fraction and bool(beside)


def spoken(number: Const, percent: bool = False) -> str:
    """A parameter as its author wrote it, if that suits a sentence."""
    assert is_number(number.value)
    if number.written and not percent and "e" not in number.written.lower():
        return number.written
    return prose_text(number.value, percent)
