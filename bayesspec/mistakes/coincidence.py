"""Whether a match could be luck: the candidates tried, against the precision of the answer."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.numbers.arithmetic import approximate, magnitude, subtract
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant
from bayesspec.numbers.values import Exact, Number, Symbolic, Value, is_number

# One search may cover one in so many of the answers with the same number of digits.
_ONE_IN = 110
_FOR_TWO_DIGITS = 4
_FOR_AN_EXACT_ANSWER = 8


def number_in(value: object) -> Number | None:
    if not is_number(value):
        return None
    return _in_decimals(value) if isinstance(value, Symbolic) else value


@lru_cache(maxsize=256)
def _in_decimals(form: Symbolic) -> Number:
    """A closed form would be evaluated again for each answer that it is compared with."""
    return approximate(form)


class CoincidenceGuard:
    """`digits` is how many a rounded answer has, and 0 for an exact one."""

    def __init__(self, answer: Answer, right: Value) -> None:
        self._answer, self._right = answer, number_in(right)
        self.digits, self._allowed = 0, _FOR_AN_EXACT_ANSWER
        self._size: int | None = None
        self._fits_right = False
        if not isinstance(answer.meaning, WrittenNumber):
            return
        figure = _at_its_digits(answer.meaning)
        self._answer, self._size = answer._replace(meaning=figure), _size(figure.value)
        self._fits_right = self._answer.matches(self._right or right)
        if figure.rounded and figure.digits is not None:
            self.digits = min(len(figure.digits.as_tuple().digits), SIGNIFICANT_DIGITS)
            self._allowed = max(_allowed(self.digits), _FOR_TWO_DIGITS if self.digits > 1 else 1)
        else:
            self._allowed = max(_allowed(_exact_digits(figure.value)), _FOR_AN_EXACT_ANSWER)

    @property
    def replays(self) -> int:
        """How many ways of rounding may be tried at all: a tenth as many as there are answers."""
        count: int = 9 * 10 ** (self.digits - 2) if self.digits > 1 else 0
        return count

    @property
    def gap(self) -> Number:
        """How far a rounded answer is from the right one at least, given its last digit."""
        figure = self._answer.meaning
        if not self.digits or self._right is None:
            return 0
        unit = Fraction(10) ** figure.digits.as_tuple().exponent
        return subtract(magnitude(subtract(figure.value, significant(self._right, 20))), unit)

    def gives(self, value: Value) -> bool:
        """Whether the value comes to the answer, where the right one does not."""
        return not self._fits_right and self._answer.matches(number_in(value) or value)

    def is_rival(self, value: Value) -> bool:
        """Whether it might have matched: it is of the answer's size, and is visibly wrong."""
        if (number := number_in(value)) is None:
            return not self.gives(value)
        if _size(number) != self._size or self.gives(value):
            return False
        if not self.digits or self._right is None:
            return True
        return significant(number, self.digits) != significant(self._right, self.digits)

    def are_few(self, tried: Iterable[Value]) -> bool:
        """Whether one match beside these misses is still too unlikely to be luck."""
        rivals = filter(self.is_rival, tried)
        distinct = {tuple(v.items()) if isinstance(v, dict) else v for v in rivals}
        return len(distinct) < self._allowed


def _at_its_digits(figure: WrittenNumber) -> WrittenNumber:
    """A tolerance is for marking, not for this. And 38 is read as rounded, though 40 is not."""
    is_whole = (
        figure.digits is not None
        and magnitude(figure.value) > 10
        and figure.digits.as_tuple().digits[-1] != 0
    )
    return figure._replace(margin=None, rounded=figure.rounded or is_whole)


def _size(number: Number) -> int:
    return significant(number, SIGNIFICANT_DIGITS).adjusted()


def _allowed(digits: int) -> int:
    answers: int = 9 * 10 ** (min(digits, SIGNIFICANT_DIGITS) - 1)
    return answers // _ONE_IN


def _exact_digits(number: Number) -> int:
    """A fraction is as telling as a decimal with as many digits as it has in all."""
    if not isinstance(number, Exact):
        return SIGNIFICANT_DIGITS
    return sum(Decimal(part).adjusted() + 1 for part in number.as_integer_ratio())
