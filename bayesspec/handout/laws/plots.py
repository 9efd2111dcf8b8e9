"""The figures of a solution with laws, from their formulas."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from bayesspec.document import numerals
from bayesspec.document.nodes import Block
from bayesspec.figures import bars, curves
from bayesspec.figures.curves import Graphs, Outline, Trace
from bayesspec.handout.narration.narrator import Narrator, figure
from bayesspec.numbers.closed.atoms import estimate
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.values import Infinite, is_number, sign
from bayesspec.query.tree import op
from bayesspec.solve.laws.calculus.regions import Bounds
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.formulas import form_of
from bayesspec.solve.laws.steps.script import PlaneRegion, Plot

_POINTS, _MOST_BARS = 120, 400
# A curve is drawn as far as it has this share of its height.
_VISIBLE = 1 / 150
Window = tuple[float, float]


def _size(form: End, point: Mapping[Any, float] = {}) -> float:
    if isinstance(form, Infinite):
        return math.inf * sign(form)
    try:
        return float(estimate(form, 6, {x: Decimal(at) for x, at in point.items()}))
    except ArithmeticError:
        return math.nan


def _steps(low: float, high: float, count: int) -> list[float]:
    """From just inside one end to just inside the other."""
    shares = (min(max(n / count, 1e-9), 1 - 1e-9) for n in range(count + 1))
    return [low + (high - low) * share for share in shares]


def _window(law: Piecewise) -> Window:
    low, high = _size(law.pieces[0].low), _size(law.pieces[-1].high)
    if law.named and (
        math.isinf(high - low) or law.kind == "mass" or law.named.family.name == "Beta"
    ):
        own = law.named.family
        mean, variance = (
            _size(form_of(law.named.formula(text))) for text in (own.mean, own.variance)
        )
        reach = 3.8 * math.sqrt(variance)
        return max(low, mean - reach), min(high, mean + reach)
    if math.isfinite(high - low):
        return low, high
    anchors = [x for piece in law.pieces for x in map(_size, piece[:2]) if math.isfinite(x)] or [
        0.0
    ]
    offsets = [way * 1.2**n for n in range(-27, 80) for way in (1, -1)]
    tried = [
        x for x in (a + d for a in {anchors[0], anchors[-1]} for d in offsets) if low < x < high
    ]
    tried = [float(round(x)) for x in tried] if law.kind == "mass" else tried
    heights = {x: y for x in tried if (y := _height(law, x)) > 0}
    # Near a pole the height says nothing of where the weight lies.
    top = sorted(heights.values())[-len(heights) // 8 or -1]
    seen = [*anchors, *(x for x, y in heights.items() if y > top * _VISIBLE * 3)]
    return min(seen), max(seen)


def _height(law: Piecewise, x: float) -> float:
    held = (p.form for p in law.pieces if _size(p.low) <= x <= _size(p.high))
    return _size(next(held, 0), {X: x})


def _outline(law: Piecewise, window: Window, count: int = _POINTS) -> Outline:
    """Where a piece ends, the line drops to the axis."""
    points: list[tuple[float, float]] = []
    for first, last, form in law.pieces:
        low, high = max(window[0], _size(first)), min(window[1], _size(last))
        if low < high:
            if not points or not math.isclose(points[-1][0], low, rel_tol=1e-6):
                points += (
                    [(points[-1][0], 0), (low, 0)] if points else [(low, 0)] * (low > window[0])
                )
            size = max(8, round(count * (high - low) / (window[1] - window[0])))
            points += [
                (x, y) for x in _steps(low, high, size) if math.isfinite(y := _size(form, {X: x}))
            ]
    ends_within = points and _size(law.pieces[-1].high) < window[1] and law.kind != "cdf"
    return (*points, *([(points[-1][0], 0.0)] if ends_within else []))


def _masses(law: Piecewise | Mapping[Any, Any], window: Window | None = None) -> dict[float, float]:
    if isinstance(law, Piecewise):
        low, high = window or _window(law)
        stride = math.ceil((high - low + 1) / _MOST_BARS)
        return {
            k: _height(law, k)
            for k in range(math.floor(low), math.ceil(high) + 1, stride)
            if _height(law, k) > 0
        }
    if not all(map(is_number, law)):
        return {}
    sizes = {numerals.size_of(x): numerals.size_of(p) for x, p in law.items()}
    return (
        {x: size / math.fsum(sizes.values()) for x, size in sizes.items()}
        if any(sizes.values())
        else {}
    )


def of_law(narrator: Narrator, plot: Plot) -> list[Block]:
    law, say, notation = plot.law, narrator.say, narrator.notation
    kind: str
    if isinstance(law, Piecewise) and law.kind != "mass":
        graphs, kind = _densities(plot, law), law.kind
    elif plot.prior is None:
        return _bars(narrator, plot)
    else:
        outlines = [tuple(_masses(each).items()) for each in (law, plot.prior)]
        if not all(len(outline) > 1 for outline in outlines):
            return []
        across = outlines[1][0][0], max(outline[-1][0] for outline in outlines)
        graphs, kind = _graphs(across, outlines), "mass"
    if not graphs:
        return []
    traces = graphs.traces
    if plot.prior is not None:
        labels = say.plain("laws.posterior-word"), say.plain("laws.prior-word")
        traces = tuple(Trace(label, t.points) for label, t in zip(labels, traces, strict=False))
    has_letter = notation.naming.of(plot.quantity)
    title = notation.text(op("#value", plot.quantity) if has_letter else plot.quantity)
    titles, event = (title, say.plain(f"laws.{kind}-word")), plot.event
    graphs = replace(
        graphs, traces=traces, titles=titles, event=notation.text(event) if event else ""
    )
    key = "updating" if plot.prior is not None else "shaded" if graphs.shaded else kind
    caption = say.plain(f"laws.figure-{key}", quantity=notation.text(plot.quantity))
    return figure(curves.draw(graphs), caption)


def _graphs(across: Window, outlines: Sequence[Outline]) -> Graphs:
    """A curve that rises without bound runs off the top."""
    heights = [sorted(y for _, y in outline) for outline in outlines]
    top = max(min(ys[-1], 4 * ys[-4]) if len(ys) > _POINTS else ys[-1] for ys in heights)
    return Graphs(across, (0, 1.08 * top), tuple(Trace("", outline) for outline in outlines))


def _densities(plot: Plot, law: Piecewise) -> Graphs | None:
    """None if the event lies too far out in a tail to be seen."""
    low, high = _window(law)
    priors = [plot.prior] if isinstance(plot.prior, Piecewise) else []
    for before in map(_window, priors):
        reach = 4 * (high - low)
        low, high = max(min(low, before[0]), low - reach), min(max(high, before[1]), high + reach)
    ends = {_size(e): e for span in plot.spans for e in span.ends if not isinstance(e, Infinite)}
    if not all(2 * low - high < x < 2 * high - low for x in ends):
        return None
    low, high = min([low, *ends]), max([high, *ends])
    across = low - (high - low) * 0.05, high + (high - low) * 0.05
    tops = (
        _outline(law, (max(across[0], _size(span.low)), min(across[1], _size(span.high))), 60)
        for span in plot.spans
    )
    own = {_size(end) for piece in law.pieces for end in piece[:2]}
    return replace(
        _graphs(
            across, [_outline(each, across, _POINTS * (1 + len(priors))) for each in (law, *priors)]
        ),
        shaded=tuple(((top[0][0], 0), *top, (top[-1][0], 0)) for top in tops if len(top) > 1),
        marks=tuple(
            (x, numerals.tabulated(end, True).text) for x, end in ends.items() if x not in own
        ),
    )


def _bars(narrator: Narrator, plot: Plot) -> list[Block]:
    chances, notation = _masses(plot.law), narrator.notation
    spans = [(_size(span.low), _size(span.high)) for span in plot.spans]
    marked = {k for k in chances if any(low <= k <= high for low, high in spans)}
    if len(chances) < 4 or (spans and not marked) or len(set(chances.values())) == 1:
        return []
    if not narrator.is_new(("bars", plot.quantity, tuple(chances.items()))):
        return []
    chart = bars.Bars(
        tuple(bars.Bar(f"{k:.12g}", p, "", k in marked, k) for k, p in chances.items()),
        notation.text(plot.quantity),
        narrator.say.plain("general.probability"),
        notation.text(plot.event) if plot.event else "",
    )
    key = "laws.figure-marked" if marked else "laws.figure-mass"
    return figure(bars.draw(chart), narrator.say.plain(key, quantity=chart.value_title))


def of_region(narrator: Narrator, region: PlaneRegion) -> list[Block]:
    """The first variable declared runs across. An endless side is cut off."""
    support = [cell.spans for cell in region.support]
    variables: list[object] = list(narrator.notation.scope.variables)
    x, y = sorted(
        (span.variable for span in support[0]), key=lambda v: (variables.index(v[0]), v[1])
    )
    numbers = [
        abs(n)
        for spans in (*support, *region.part)
        for end in spans[0].ends
        if math.isfinite(n := _size(end))
    ]
    reach = 2 * max(numbers, default=0) or 3

    def outline(spans: Sequence[Bounds]) -> Outline:
        outer, inner = spans
        low, high = (min(max(_size(end), -reach), reach) for end in outer.ends)
        sides = [
            [(t, _size(end, {outer.variable: t})) for t in _steps(low, high, 40)]
            for end in inner.ends
        ]
        points = [
            (t, u if math.isfinite(u) else math.copysign(reach, u))
            for t, u in (*sides[0], *sides[1][::-1])
            if not math.isnan(u)
        ]
        return tuple(points if outer.variable == x else [(u, t) for t, u in points])

    pale, shaded = (tuple(map(outline, cells)) for cells in (support, region.part))
    ranges = []
    for values in zip(*(point for area in pale for point in area), strict=True):
        low, high = max(min(values), -4 * reach), min(max(values), 4 * reach)
        ranges.append((low - (high - low) * 0.06, high + (high - low) * 0.06))
    say, text = narrator.say, narrator.notation.text
    graphs = Graphs(
        ranges[0],
        ranges[1],
        (),
        shaded,
        pale,
        (),
        (text(op("#own", x)), text(op("#own", y))),
        text(region.event) if region.event else "",
        say.plain("laws.support-word"),
        True,
    )
    return figure(
        curves.draw(graphs), say.plain("laws.figure-region" if shaded else "laws.figure-support")
    )
