"""What a student types for a number: how many places, at what scale, and what is accepted."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from bayesspec.numbers.rounding import shifted, significant, to_places
from bayesspec.numbers.values import Exact, Number

_PLACES, _DIGITS = 4, 3
_SCALED_PLACES = 3
_MOST_SPELLED = 8
_LARGEST = 10**9
# The sites compare floating-point numbers, which hold whole ones up to here exactly.
_LARGEST_WHOLE = 10**12


class NumericEntry(NamedTuple):
    """The answer, or its `shortfall` from 1, times 10^`power`, rounded to so many `places`."""

    places: int
    power: int = 0
    shortfall: bool = False

    def before_rounding(self, value: Number) -> Number:
        value = 1 - value if self.shortfall else value
        return shifted(significant(value, 30), self.power) if self.power else value

    def typed(self, value: Number) -> Decimal | None:
        """The number that a student types for a value; None if it is too long to type."""
        number = self.before_rounding(value)
        if significant(number, 1).adjusted() > 15:
            return None
        if significant(number, 1).adjusted() < -30:
            number = 0
        rounded = to_places(number, self.places)
        return rounded or abs(rounded)

    def spellings(self, value: Number) -> list[str]:
        """The ways to type a value that rounds to a whole number; none for any other.

        Moodle would read `1/2` as 1, and Canvas as 0, so such an answer is marked as text.
        """
        rounded = self.typed(value)
        if rounded is None or rounded % 1:
            return []
        longer = (self._replace(places=n).typed(value) for n in range(_MOST_SPELLED + 1))
        grouped = f"{int(rounded):,}"
        # Three digits after a comma could be thousands.
        with_comma = f"{rounded:f}".replace(".", "." if self.places == 3 else ",")
        found = [f"{rounded:f}", *(f"{n:f}" for n in longer), grouped, grouped.replace(",", " ")]
        return list(dict.fromkeys([*found, with_comma]))

    @property
    def margin(self) -> Decimal:
        """Half a unit in the last place: it takes in whatever rounds to the answer."""
        return Decimal((0, (5,), -self.places - 1)) if self.places else Decimal(0)


def entry_for(value: Number, most_places: int) -> NumericEntry:
    """One in which the answer is not 0 or 1 unless it is just that, on a site with this limit."""
    size = significant(value, 30).copy_abs()
    if isinstance(value, Exact) and value.denominator == 1 and 1 < size < _LARGEST_WHOLE:
        return NumericEntry(0)
    if size >= _LARGEST:
        return _untied(value, NumericEntry(_SCALED_PLACES, -size.adjusted()), most_places)
    shortfall = Fraction(999, 1000) < value < 1
    small = significant(1 - value, 30) if shortfall else size
    if small in (0, 1):
        return NumericEntry(_PLACES)
    if small >= 1:
        return _untied(value, NumericEntry(max(2, _PLACES - 1 - small.adjusted())), most_places)
    places = max(_PLACES, _DIGITS - 1 - small.adjusted())
    # One digit fewer is better than a scale.
    if places <= most_places + 1:
        return _untied(value, NumericEntry(min(places, most_places)), most_places)
    return _untied(value, NumericEntry(_SCALED_PLACES, -small.adjusted(), shortfall), most_places)


def _untied(value: Number, entry: NumericEntry, most_places: int) -> NumericEntry:
    """A value halfway between two roundings is asked for in full, so no convention matters."""
    number = entry.before_rounding(value)
    longer = to_places(number, entry.places + 1)
    if longer != number or longer.as_tuple().digits[-1] != 5:
        return entry
    if entry.places < most_places:
        return entry._replace(places=entry.places + 1)
    return entry._replace(places=entry.places - 1, power=entry.power + 2)
