"""An answer as its writer spelled it, and other numbers spelled the same way."""

import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.core.errors import SpecError
from bayesspec.document.maths import Digits, Maths, Words, row
from bayesspec.document.numerals import as_written, decimal_numeral, numeral
from bayesspec.document.symbols import label
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS
from bayesspec.query.lexer import ASCII
from bayesspec.query.tree import Expr, Op
from bayesspec.spec.numbers import arithmetic

_FRACTION = re.compile(r"-?\d{1,20}/\d{1,20}", re.ASCII)
_LONGEST_FORMULA = 200


def figure_of(answer: Answer | None) -> WrittenNumber | None:
    return answer.meaning if answer and isinstance(answer.meaning, WrittenNumber) else None


def is_percentage(answer: Answer | None) -> bool:
    return bool(answer and answer.text.translate(ASCII).strip().endswith("%"))


def digits_of(answer: Answer | None) -> int:
    """How many significant digits it is written to; 0 if it is not a numeral."""
    figure = figure_of(answer)
    if not figure or figure.digits is None:
        return 0
    return min(len(figure.digits.as_tuple().digits), SIGNIFICANT_DIGITS)


def quoted(answer: Answer, show: Callable[[Expr], Maths] | None = None) -> Maths | str:
    """Arithmetic is set by `show`, from its parsed form. Anything else stays text."""
    if not (figure := figure_of(answer)):
        return Words(label(answer.text)) if isinstance(answer.meaning, str) else answer.text
    if figure.digits is not None:
        return spelled(figure.digits, is_percentage(answer))
    if _FRACTION.fullmatch(text := answer.text.replace(" ", "")):
        return as_written(text).maths
    if answer.names_a_parameter:
        return numeral(figure.value, decimal=True).maths
    if show and len(answer.text) <= _LONGEST_FORMULA:
        with suppress(SpecError):
            if type(tree := arithmetic(answer.text, {})) is Op:
                return show(tree)
    return answer.text


def spelled(number: Decimal, percent: bool) -> Maths:
    if not percent:
        return decimal_numeral(number).maths
    sign, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    hundredths = decimal_numeral(Decimal((sign, digits, exponent + 2))).maths
    if type(hundredths) is Digits:
        return Digits(f"{hundredths.digits}%")
    return row(hundredths, Digits("%"))
