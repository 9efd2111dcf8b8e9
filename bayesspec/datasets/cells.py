"""What a cell's text means: missing, a number or a label."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from bayesspec.core.errors import SpecError
from bayesspec.datasets.readers.inline import spelled
from bayesspec.datasets.source import RowSource, shortened, tidy
from bayesspec.datasets.words import SPLITTERS
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Exact, Label, is_number, label
from bayesspec.spec.schema import Spec

_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?", re.ASCII)
_DECIMAL_POINT = re.compile(r"[+-]?\d*\.\d+([eE][+-]?\d+)?", re.ASCII)
# By decimal mark: numbers whose thousands are set apart by the other mark, or by spaces.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,'’ \xa0\u202f]\d{3})+(\.\d+)?", re.ASCII),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.'’ \xa0\u202f]\d{3})+(,\d+)?", re.ASCII),
}
_SEPARATORS = re.compile(r"[^\d+.,-]")
_ASCII_NUMERALS = str.maketrans("０１２３４５６７８９．＋－−", "0123456789.+--")
_PERCENT = re.compile(r"\s?[%％]$")
_RATIO = re.compile(r"\d{1,999}/\d{1,999}", re.ASCII)


def state_of(text: str) -> Label:
    """A label or a number. As in a spreadsheet, 10% is the number 0.1."""
    if (percent := _PERCENT.search(text)) and is_number(share := label(text[: percent.start()])):
        return divide(share, 100)  # type: ignore[return-value]
    return label(text)


def has_doubtful_marks(text: str) -> bool:
    """Whether it is a number under some reading of its points and commas."""
    forms = (_DECIMAL_COMMA, _DECIMAL_POINT, *_GROUPED.values())
    return any(form.fullmatch(_PERCENT.sub("", text)) for form in forms)


def _shows_decimal_commas(cells: Iterable[str]) -> bool:
    """5,92 does, and 1,234 does not; nor does anything beside 5.92."""
    texts = [_PERCENT.sub("", cell.strip()) for cell in cells]
    return not any(map(_DECIMAL_POINT.fullmatch, texts)) and any(
        _DECIMAL_COMMA.fullmatch(text) and not _GROUPED["."].fullmatch(text) for text in texts
    )


class CellReader:
    def __init__(self, sheet: RowSource, spec: Spec, sample: Iterable[str]) -> None:
        data, words = spec.data, spec.naive_bayes.words if spec.naive_bayes else None
        assert data
        self.split, self.needs_spaces = SPLITTERS[words], words in (None, "letters")
        self.sheet, self._declared = sheet, data.decimal if sheet.is_file else None
        commas = not self._declared and sheet.frees_comma and _shows_decimal_commas(sample)
        self.mark = self._declared or ("," if commas else ".")
        self.missing = {"", *(tidy(spelled(cell)) for cell in data.missing)}
        # A code such as -999 must be looked for cell by cell.
        self.has_numeric_gaps = any(not isinstance(self._label(t), str) for t in self.missing)
        self._gaps = {self._label(text) for text in self.missing}
        self.label = lru_cache(maxsize=1 << 16)(self._read)

    def text(self, cell: str) -> str | None:
        text = tidy(cell)
        return None if text in self.missing else text

    def spaced(self, cell: str) -> str | None:
        """A text as its words, with a space between each two."""
        return None if (text := self.text(cell)) is None else " ".join(self.split(text))

    def _read(self, cell: str) -> Label | None:
        value = self._label(tidy(cell))
        return None if value in self._gaps else value

    def _label(self, text: str) -> Label:
        value = state_of(self.numeral(text))
        return text if isinstance(value, str) or self._is_foreign(text) else value

    def _is_foreign(self, text: str) -> bool:
        grouped = self._declared and _GROUPED[self.mark].fullmatch(text)
        return self.mark == "," and "." in text and not grouped

    def numeral(self, text: str) -> str:
        """A number's text with a decimal point, and nothing between its thousands."""
        if self.sheet.is_file and not text.isascii():
            text = text.translate(_ASCII_NUMERALS)
        if self._declared and _GROUPED[self.mark].fullmatch(text):
            text = _SEPARATORS.sub("", text).replace("." if self.mark == "," else ",", "")
        return text.replace(",", ".") if self.mark == "," else text

    def number(self, cell: str, column: int) -> Exact | None:
        value = self.label(cell)
        if isinstance(value, str):
            raise self.not_a_number(cell, column, Message("data.only-numbers"))
        return value

    def occurrences(self, cell: str, column: int) -> int | None:
        times = self.number(cell, column)
        if times is None or (isinstance(times, int) and times >= 0):
            return times
        message = Message("data.not-a-count", text=shortened(tidy(cell)))
        raise self.sheet.fault_at(cell, column, message)

    def weight(self, cell: str, column: int) -> Exact:
        value = self.label(cell)
        if isinstance(value, str) and _RATIO.fullmatch(value):
            with suppress(ZeroDivisionError):
                value = Fraction(value)
        if isinstance(value, str):
            raise self.not_a_number(cell, column, Message("data.weight-is-number"), "")
        if value is None or value < 0:
            found = (
                Message("data.weight-missing")
                if value is None
                else Message("data.negative", cell=tidy(cell))
            )
            raise self.sheet.fault_at(cell, column, Message("data.bad-weight", found=found))
        return value

    def not_a_number(
        self, cell: str, column: int, why: Message, also: Message | str | None = None
    ) -> SpecError:
        """`also` offers a remedy besides correcting the cell: by default, calling it missing."""
        text = shortened(tidy(cell))
        if has_doubtful_marks(text):
            return self.doubtful_marks(cell, column)
        also = Message("data.or-missing", text=text) if also is None else also
        message = Message("data.not-a-number", text=text, why=why, also=also)
        return self.sheet.fault_at(cell, column, message)

    def doubtful_marks(self, cell: str, column: int) -> SpecError:
        text = shortened(tidy(cell))
        message = (
            Message("data.not-with-mark", text=text, mark=self.mark)
            if self._declared
            else Message("data.doubtful-marks", text=text)
        )
        return self.sheet.fault_at(cell, column, message)
