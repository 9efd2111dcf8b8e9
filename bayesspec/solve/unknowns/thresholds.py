"""A condition such as P(X ≤ k) ≥ 0.95, which needs no formula: it can change only once."""

from bisect import bisect_left
from fractions import Fraction
from functools import cache

from bayesspec.core import limits
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.closed.roots import linear
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import is_real, sign
from bayesspec.query.tree import Expr, Measure, Op, leaves
from bayesspec.solve.laws.formulas import value_of
from bayesspec.solve.unknowns.cases import Instances
from bayesspec.solve.unknowns.formulas import unknowns_in

_WAYS = {"<": -1, "<=": -1, ">": 1, ">=": 1}


def _trend(tree: Expr, name: str) -> int | None:
    """1 if a number rises with the unknown, or a comparison comes to hold; −1 for the reverse."""
    if not unknowns_in(tree):
        return 0
    if type(tree) is Measure:
        is_plain = tree.kind == "P" and not (tree.given and unknowns_in(tree.given))
        return _trend(tree.args[0], name) if is_plain else None
    if not leaves(tree) and is_real(form := value_of(tree)):
        return sign(line[0]) if (line := linear(form, name)) else None
    if type(tree) is not Op or tree.op not in (*_WAYS, "and", "or", "not"):
        return None
    way = _WAYS.get(tree.op)
    signs = (way, -way) if way else [-1 if tree.op == "not" else 1] * len(tree.args)
    parts = [_trend(arg, name) for arg in tree.args]
    found = {None if part is None else part * s for part, s in zip(parts, signs, strict=True)} - {0}
    return found.pop() if len(found) == 1 else None


def by_threshold(cases: Instances, claim: Expr, region: ValueRegion) -> bool | None:
    """Whether it holds, once the region is split where it changes; None if that is not found."""
    if not region.counts or len(region.values) > 1 or cases.uses:
        return None
    (name,) = region.free
    if not (way := _trend(claim, name)):
        return None

    @cache
    def is_past(n: int) -> bool:
        return cases.value(claim, ValueRegion({name: n}, cases.whole)) is (way > 0)

    low, high = region.cells[0].low, region.cells[-1].high
    near = low if isinstance(low, int) else high if isinstance(high, int) else 0
    step = -1 if is_past(near) else 1
    while abs(step) <= limits.UNKNOWN_VALUES:
        end = low if step < 0 else high
        far = near + step
        far = end if isinstance(end, int) and (far - end) * step > 0 else far
        if is_past(far) != is_past(near):
            first, last = sorted([near, far])
            change = first + bisect_left(range(first, last), True, key=is_past)
            return sign(letter(name) - change + Fraction(1, 2)) == way
        if far == end:
            return is_past(far) == (way > 0)
        step *= 2
    return None
