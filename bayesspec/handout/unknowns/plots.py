"""A quantity drawn against the one unknown, with the values that were found marked."""

import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.document.numerals import numeral, size_of
from bayesspec.figures import curves
from bayesspec.handout.narration.narrator import figure
from bayesspec.handout.unknowns.account import OpenWorking, widest
from bayesspec.numbers.closed.atoms import estimate
from bayesspec.numbers.closed.forms import from_number
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import Infinite, is_number, is_open
from bayesspec.query.tree import Expr
from bayesspec.solve.unknowns.answers import runs

_POINTS, _FEWEST_POINTS, _MOST_MARKS, _USUAL_WHOLES = 120, 4, 4, 12


def plot(
    account: OpenWorking,
    quantities: Sequence[Expr],
    over: Sequence[ValueRegion],
    marked: Sequence[ValueRegion] = (),
    levels: Sequence[Any] = (),
) -> None:
    """A quantity is drawn once in a handout. `levels` are numbers that it is compared with."""
    if account.telling.brief or not quantities or not over or account.figures:
        return
    free, counted = widest(over).free, account.counted(over)
    name = free[0] if len(free) == 1 else counted[0] if counted else ""
    if not name or not (spans := runs(over, name)) or ("plot", *quantities) in account.told:
        return
    ends = [end for a, _, b, _ in runs(marked, name) or () for end in (a, b)]
    marks = [x for x in dict.fromkeys(ends) if not isinstance(x, Infinite)][:_MOST_MARKS]
    marks = [x for x in marks if not levels or x not in (spans[0][0], spans[-1][2])]
    is_whole = name in account.cases.whole
    low, high = _range(spans[0][0], spans[-1][2], list(map(size_of, marks)), is_whole)
    with suppress(SpecError):
        outlines = [_outline(account, each, over, name, low, high) for each in quantities]
        lines = [size_of(level) for level in levels if is_number(level) and not is_open(level)]
        heights = sorted(y for outline in outlines for _, y in outline)
        if min(map(len, outlines)) < _FEWEST_POINTS or heights[0] == heights[-1]:
            return
        texts = [account.notation.text(each) for each in quantities]
        labels = texts if len(texts) > 1 else [""]
        graphs = curves.Graphs(
            (low, high),
            _window(heights, lines),
            tuple(curves.Trace(*pair, is_whole) for pair in zip(labels, outlines, strict=True)),
            marks=tuple(
                (size_of(x), _text(account, x)) for x in marks if low <= size_of(x) <= high
            ),
            titles=(letter := _name(account, name), "" if len(texts) > 1 else texts[0]),
            levels=tuple(lines),
        )
        caption = account.say.plain("unknowns.plot", quantity=", ".join(texts), name=letter)
        account.told["plot", *quantities] = True
        account.figures += figure(curves.draw(graphs), caption)


def _name(account: OpenWorking, name: str) -> str:
    return account.notation.text(account.cases.params[name])


def _text(account: OpenWorking, value: Any) -> str:
    shown = numeral(value, account.cases.in_decimals, digits=0)
    return shown.text if shown.exact else f"{size_of(value):.4g}"


def _range(first: Any, last: Any, marks: list[float], is_whole: bool) -> tuple[float, float]:
    """An endless side goes on well past the last mark."""
    ends = [size_of(end) for end in (first, last) if not isinstance(end, Infinite)]
    low, high = min([*ends, *marks], default=-1), max([*ends, *marks], default=1)
    reach = (high - low) or (_USUAL_WHOLES if is_whole else 4 * max(abs(low), 1))
    reach = max(reach, _FEWEST_POINTS) if is_whole else reach * 1.5
    return low - reach * isinstance(first, Infinite), high + reach * isinstance(last, Infinite)


def _outline(
    account: OpenWorking,
    quantity: Expr,
    over: Sequence[ValueRegion],
    name: str,
    low: float,
    high: float,
) -> curves.Outline:
    is_whole, points = name in account.cases.whole, {}
    places = [low + (high - low) * n / _POINTS for n in range(_POINTS + 1)]
    places = sorted(set(map(round, places))) if is_whole else places
    for region, value in account.cases.over(over, lambda part: account.cases.value(quantity, part)):
        if is_number(value) and not region.free:
            points[size_of(region.values[name])] = size_of(value)
        for cell in region.cells if is_number(value) and region.free == [name] else ():
            start, stop = (_float(end) for end in cell[:2])
            for x in (x for x in places if start <= x <= stop):
                with suppress(ArithmeticError):
                    points[x] = float(estimate(from_number(value), 6, {name: Decimal(str(x))}))  # type: ignore[arg-type]
    every = sorted(point for point in points.items() if math.isfinite(point[1]))
    return tuple(every[:: 1 + len(every) // (2 * _POINTS)])


def _float(end: Any) -> float:
    return (
        math.copysign(math.inf, end.value != "-infinite" or -1)
        if isinstance(end, Infinite)
        else size_of(end)
    )


def _window(heights: list[float], levels: list[float]) -> tuple[float, float]:
    """From 0 if that is near. What shoots off towards a pole is cut."""
    cut = len(heights) // 10
    inner = heights[-1 - cut] - heights[cut]
    is_pole = (
        inner and heights[-1] - heights[0] > 5 * inner and len(heights) > 40 and max(heights) > 1
    )
    low, high = (heights[cut], heights[-1 - cut]) if is_pole else (heights[0], heights[-1])
    low, high = min([low, *levels]), max([high, *levels])
    low = 0 if 0 < low < 0.6 * high else low
    margin = (high - low) / 12
    return low - margin * bool(low), high + margin
