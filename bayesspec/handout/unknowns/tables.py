"""Quantities at a few values of the unknowns, side by side; and how they run between."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Table
from bayesspec.handout.narration.narrator import cells, in_cell
from bayesspec.handout.unknowns.account import OpenWorking
from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import Exact, Infinite, is_number
from bayesspec.query.tree import Expr
from bayesspec.solve.unknowns.answers import runs

MOST_COLUMNS = 8
_LONGEST_EXACT = 7


def tabulate(
    account: OpenWorking,
    quantities: Sequence[Expr],
    regions: Sequence[ValueRegion],
    near: Sequence[Any] = (),
) -> None:
    """Rounded values keep enough digits to differ from each other, and from those `near`."""
    notation, names = account.notation, account.cases.names
    names = [n for n in names if len({region.values[n] for region in regions}) > 1] or names
    values = [[account.value(each, region) for region in regions] for each in quantities]
    numbers = {x for line in (*values, near) for x in line if is_number(x)}
    digits = next(
        (n for n in range(4, 9) if len({significant(x, n) for x in numbers}) == len(numbers)),
        SIGNIFICANT_DIGITS - 3,
    )
    lines = [
        [notation.name(n), *(account.forms(r.values[n])[0][1] for r in regions)] for n in names
    ]
    for quantity, line in zip(quantities, values, strict=True):
        exact = [
            numerals.numeral(x, account.cases.in_decimals) for x in line if isinstance(x, Exact)
        ]
        is_short = all(each.exact and len(each.text) <= _LONGEST_EXACT for each in exact)
        is_short &= len(exact) == sum(map(is_number, line))
        lines.append(
            [notation(quantity), *(_cell(account, x, 0 if is_short else digits) for x in line)]
        )
    header, *rows = (cells(*line) for line in lines)
    account.add(Table(header, tuple(rows), "c" * len(header)))


def _cell(account: OpenWorking, value: Any, digits: int) -> Maths:
    if digits and is_number(value):
        return in_cell(numerals.rounded(value, digits))
    sign, maths = account.forms(value)[0]
    return maths if sign == "=" else row(Sign(sign), maths)


def at_wholes(
    regions: Sequence[ValueRegion], name: str, wanted: Sequence[Any]
) -> list[ValueRegion]:
    """Those of some whole numbers that an unknown may be, from the least."""
    found = []
    for n in sorted({each for each in wanted if not isinstance(each, Infinite)}):
        for region in regions:
            there = region.put(name, n) if region.free else region
            found += [there] if there and not there.free and there.values[name] == n else []
    return found


def neighbours(
    before: Sequence[ValueRegion], after: Sequence[ValueRegion], name: str
) -> list[ValueRegion]:
    """The values on both sides of each place where a condition starts or stops holding."""
    wanted = []
    for low, _, high, _ in runs(after, name) or ():
        for end, step in ((low, -1), (high, 1)):
            is_inside = not isinstance(end, Infinite) and at_wholes(before, name, [end + step])
            wanted += [end, end + step] if is_inside else []
    return at_wholes(before, name, wanted)


def tell_trend(
    account: OpenWorking, quantity: Expr, name: str, regions: Sequence[ValueRegion]
) -> None:
    """How a quantity runs over single values, which are in order."""
    if not account.is_new(("trend", quantity, len(regions))):
        return account.tell("near-best")
    values: list[Any] = [account.value(quantity, region) for region in regions]
    shown = {"quantity": account.notation(quantity), "name": account.notation.name(name)}
    steps = [compare(b, a) for a, b in pairwise(values)] if all(map(is_number, values)) else []
    trend = tuple(way for way, _ in groupby(step for step in steps if step))
    key = {(1,): "rises", (-1,): "falls", (1, -1): "peaks", (-1, 1): "dips"}.get(trend, "tried")
    low, high = (account.forms(regions[n].values[name])[0][1] for n in (0, -1))
    return account.tell(key, low=low, high=high, **shown)
