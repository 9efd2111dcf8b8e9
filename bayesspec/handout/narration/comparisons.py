"""Two values, with the relation that really holds between them."""

from collections.abc import Sequence
from itertools import pairwise

from bayesspec.document import numerals
from bayesspec.document.maths import Sign, row
from bayesspec.document.nodes import Block, Equation, Text
from bayesspec.handout.narration.equations import value_of
from bayesspec.handout.narration.notation import Notation
from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Op
from bayesspec.solve.steps.step import GIVEN, Step


def _sides(test: Step) -> list[Step]:
    assert type(test.subject) is Op
    known = {earlier.subject: earlier for earlier in test.inputs}
    return [
        known.get(side) or Step(GIVEN, side, side.value, written=side.written)  # type: ignore[union-attr]
        for side in test.subject.args
    ]


def _relation(test: Step, notation: Notation) -> tuple[str, Sequence[numerals.Numeral]]:
    """The sign and the two numbers; no numbers, if a side is something else."""
    assert type(test.subject) is Op
    left, right = sides = _sides(test)
    if not is_number(left.value) or not is_number(right.value):
        return "", ()
    signs = "=≠≠" if test.subject.op in ("=", "!=") else "=><"
    forms = numerals.comparable([left.value, right.value], [value_of(s, notation) for s in sides])
    return signs[compare(left.value, right.value)], forms


def since(test: Step, notation: Notation) -> Text:
    """“Since 20/1296 > 10/1296,” if both sides have just been worked out, and exactly."""
    sign, forms = _relation(test, notation)
    if not forms or not all(form.exact for form in forms):
        return ()
    if any(side.rule.silent for side in test.inputs):
        return ()
    if sign == "=":
        return notation.say("general.sides-equal" if len(test.inputs) > 1 else "general.computed")
    return notation.say("general.since", fact=row(forms[0].maths, Sign(sign), forms[1].maths))


def shown(test: Step, notation: Notation) -> list[Block]:
    sign, forms = _relation(test, notation)
    if not forms:
        return []
    first, last = (notation(side.subject) for side in _sides(test))
    if not all(form.exact for form in forms):
        return [Equation(first, ((sign, last),))]
    links = [("=", first), ("=", forms[0].maths), (sign, forms[1].maths), ("=", last)]
    return [Equation(first, tuple(b for a, b in pairwise(links) if a[1] != b[1]))]
