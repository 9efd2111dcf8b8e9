"""A number as people write it around the world, in the one spelling that a spec has."""

import re

from bayesspec.language import Message

_SIGNED = re.compile(r"([+-]?) ?[$¥€£]?([\d.,'’ ]*\d)( ?%|[eE][+-]?\d+)?")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[x×*·] ?10 ?\^ ?[({]?([+-]?\d+)[)}]?$", re.IGNORECASE)
_MIXED = re.compile(r"(-?)(\d+)[ 又] ?(\d+) ?/ ?(\d+)")
_ELLIPSIS = re.compile(r"(?<=[.,]\d\d)(\d*) ?\.{3,}(?=%?$)")
# What a spreadsheet makes of a fraction, once it is saved as text: 3/4/2025, 4-Mar or 3月4日.
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\.?( \d+:\d+.*)?|\d+[-. ]+[^\W\d]{3,4}\.?([- ]\d+)?"
    r"|[^\W\d]{3,4}\.?[- ]\d+|.*\d月.*"
)
_MONTH = re.compile(
    r"\d\W\d+\W\d|月|jan|feb|m[aä]?r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]", re.I
)
# Thousands are set apart by one mark, and the decimals by another.
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'’ ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
# The notations of books and of TeX, in turn, as a spec has them. The practice page shares these.
NOTATIONS = (
    (r"\\(?:left|right|[,; ])", ""),
    (r"\\(?:times|cdot)|(?<=\d) ?x ?(?=\d)", "*"),
    (r"([_^])[({](\d+)[)}]", r"\1\2"),
    (r"\\[dt]?binom ?\{(\d+)\} ?\{(\d+)\}", r"C(\1,\2)"),
    (r"C_?(\d+)\^(\d+)", r"C(\1,\2)"),
    (r"[AP]_?(\d+)\^(\d+)", r"A(\1,\2)"),
    (r"(\d+)(?:C| choose )(\d+)", r"C(\1,\2)"),
    (r"(\d+)P(\d+)", r"A(\1,\2)"),
    (r"\((\d+!) ?(\d+!)\)", r"(\1*\2)"),
    (r"\((\d+!) ?(\d+!) ?(\d+!)\)", r"(\1*\2*\3)"),
    (r"\((\d+!) ?(\d+!) ?(\d+!) ?(\d+!)\)", r"(\1*\2*\3*\4)"),
    (rf"\\[dt]?frac ?{_BRACED} ?{_BRACED}", r"((\1)/(\2))"),
    (r"\\(sqrt|pi|Phi|ln|exp)", r" \1"),
    (r"√|根号", " sqrt"),
    (r"Φ", " Phi"),
    (r"(sqrt|ln) ?(\d+(?:\.\d+)?|π|pi)", r"\1(\2)"),
    (r"(?<![a-zA-Z])e(?=\^)|(?<=/)e(?![a-zA-Z\d])", " exp(1)"),
    (r"\{", "("),
    (r"\}", ")"),
)


class Unreadable(Exception):
    """An answer that a person must read. `text` says why."""

    def __init__(self, text: Message) -> None:
        super().__init__(text)
        self.text = text


def plain_number(text: str) -> tuple[str, bool]:
    """A numeral or some arithmetic, and whether an ellipsis says that its digits go on.

    >>> [plain_number(text)[0] for text in ("0,38", "2,598,960", "1 1/2", "3.8×10^-2")]
    ['0.38', '2598960', '3/2', '3.8e-2']
    """
    if _DATE.fullmatch(text) and _MONTH.search(text) and not _GROUPED.fullmatch(text):
        raise Unreadable(Message("typed.date"))
    text, goes_on = _ELLIPSIS.subn(r"\1", _POWER_OF_TEN.sub(r"e\1", text))
    text = re.sub(r"^(-?0)·(?=\d)", r"\1.", text)
    if mixed := _MIXED.fullmatch(text):
        whole, numerator, denominator = map(int, mixed.groups()[1:])
        if whole and numerator < denominator:
            return f"{mixed[1]}{whole * denominator + numerator}/{denominator}", False
    if number := _SIGNED.fullmatch(text):
        return number[1] + _digits(number[2]) + (number[3] or "").strip(), bool(goes_on)
    for notation, plain in NOTATIONS:
        text = re.sub(notation, plain, text).strip()
    if (
        goes_on
        or re.fullmatch(r"[a-zA-Z]|\d+·\d+|[\d.]+%? ?- ?[\d.]+%?", text)
        or re.search(r"\d \d", text)
    ):
        raise Unreadable(Message("typed.unreadable"))
    if not re.search(r"[^\W\d]\s*\(", text):
        # With no function in it, a comma parts no arguments.
        text = re.sub(r"[\d.]*\d,[\d,.]*\d", lambda found: _digits(found[0]), text)
    return text, False


def _digits(text: str) -> str:
    if re.fullmatch(r"\d*\.?\d+", text):
        return text
    if grouped := _GROUPED.fullmatch(text):
        if re.fullmatch(r"\d+,\d+", text):
            raise Unreadable(Message("typed.comma"))
        return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    if re.fullmatch(r"\d*,\d+", text):
        return text.replace(",", ".")
    raise Unreadable(Message("typed.unreadable"))
