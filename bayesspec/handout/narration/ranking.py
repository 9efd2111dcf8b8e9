"""Several values in order, as the ground for choosing one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.numbers.arithmetic import by_size, compare
from bayesspec.solve.steps.step import Step

_MOST_DIGITS = 30


def ranking(steps: Sequence[Step], sign: Literal["<", ">"], most: int = 4) -> Maths:
    """9/11 < 12/11; or else in decimals, with digits enough to tell different values apart."""
    numbers: list[Any] = [step.value for step in steps]
    values = sorted(numbers, key=by_size, reverse=sign == ">")[:most]
    signs = [sign if compare(a, b) else "=" for a, b in pairwise(values)]
    forms = [numerals.numeral(v, any(step.decimal for step in steps)) for v in values]
    are_alike = len({form.text.partition("/")[2] for form in forms}) == 1
    for digits in range(numerals.WORKING_DIGITS, _MOST_DIGITS):
        if are_alike and len({form.text for form in forms}) > signs.count(sign):
            break
        short = (numerals.numeral(value, True, digits=digits) for value in values)
        forms = [
            numerals.rounded(v, digits) if "/" in f.text else f
            for v, f in zip(values, short, strict=True)
        ]
        are_alike = True
    links = zip(map(Sign, signs), (form.maths for form in forms[1:]), strict=True)
    return row(forms[0].maths, *(part for link in links for part in link))
