"""An integral or a sum as a book sets it out: the limits, the antiderivative, the result."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Atom, E, Unsolved
from bayesspec.numbers.closed.forms import factored, letter, letters_of, term, terms_of
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.integrals import total_of
from bayesspec.numbers.closed.roots import by_part, linear
from bayesspec.numbers.values import INFINITE, UNDEFINED, Exact, Infinite, Real, Value, is_number
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    all_of,
    negation,
    op,
    product_of,
    sum_of,
    walk,
)
from bayesspec.solve.laws.calculus.integrands import ONE, Integrand
from bayesspec.solve.laws.calculus.iterated import Stage, inside
from bayesspec.solve.laws.calculus.polar import RADIUS
from bayesspec.solve.laws.calculus.regions import Bounds, cells
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import form_of, is_smooth, put, real
from bayesspec.solve.laws.spelling import is_spelled, tree_of
from bayesspec.solve.laws.steps.base import PLAIN, LawSteps
from bayesspec.solve.laws.steps.script import (
    Line,
    Passage,
    PlaneRegion,
    Plot,
    distinct_links,
    formula_in,
    in_values,
    summed_over,
    tell,
)
from bayesspec.solve.steps.step import Rule, Step

Letters = dict[Expr, Expr]
_MOST_TERMS, _MOST_CELLS = 8, 6


def iterated(stage: Stage, letters: Letters, body: Expr | None = None) -> Expr:
    """The integral signs with their limits. A variable that has just one value needs none."""
    if stage.inner and stage.spans[0].discrete and stage.spans[0].low == stage.spans[0].high:
        return iterated(stage.inner, letters)
    tree = body or formula_in(stage.form, letters)
    for span in reversed(stage.spans):
        if (
            span.low == span.high
            and stage.inner
            and is_number(stage.inner.value)
            and len(stage.spans) == 2
        ):
            tree = formula_in(stage.inner.value, letters)
        else:
            tree = summed_over(span, tree, letters)
    return tree


def _lines(stage: Stage, letters: Letters, body: Expr | None) -> list[Expr]:
    """One line for each integral done, from the inside."""
    if stage.inner and stage.spans[0].discrete and stage.spans[0].low == stage.spans[0].high:
        return _lines(stage.inner, letters, None)
    lines = [iterated(stage, letters, body)] if body else []
    lines.append(iterated(stage, letters))
    if not stage.inner:
        return lines
    span, inner = stage.spans[0], stage.inner
    if len(stage.spans) > 1 and _is_short(inner.value):
        lines.append(summed_over(span, formula_in(inner.value, letters), letters))
    if (
        not span.discrete
        and is_number(inner.value)
        and (known := _standard(real(inner.value), stage))
    ):
        return [*lines, in_values(known, letters)]
    if stage.antiderivative and _is_short(stage.antiderivative):
        ends = (formula_in(end, letters) for end in (span.low, span.high))
        lines.append(op("#between", formula_in(stage.antiderivative, letters), *ends))
    return lines


def _is_short(form: Value) -> bool:
    return is_number(form) and is_spelled(form) and len(terms_of(real(form))) <= _MOST_TERMS


def _standard(form: Real, stage: Stage) -> Expr | None:
    """A whole beta or gamma integral, by its formula."""
    x, _, low, high, _ = stage.spans[0]
    parts = by_part(form, x)
    if low != 0 or len(parts) != 1 or not is_number(stage.value):
        return None
    ((part, factor),) = parts.items()
    powers = dict(part)
    a = powers.pop(Atom("letter", (x,)), 0)
    if isinstance(a, Exact) and a in (0, 1):
        return None

    def factorial(n: Real) -> Expr:
        is_whole = all(type(c) is int for c in terms_of(n).values())
        return op("factorial", tree_of(n)) if is_whole else op("Gamma", tree_of(n + 1))

    if high == 1 and list(powers) == [Atom("sum", (1 - letter(x),))]:
        (b,) = powers.values()
        whole: Expr = op("/", op("*", factorial(a), factorial(b)), factorial(a + b + 1))
    elif high is INFINITE and list(powers) == [E] and (line := linear(powers[E], x)):
        scale = op("^", tree_of(-line[0]), tree_of(a + 1))
        whole = factorial(a) if line[0] == -1 else op("/", factorial(a), scale)
    else:
        return None
    return whole if factor == 1 else op("#times", tree_of(factor), whole)


def chain_of(
    stages: Sequence[Stage], letters: Letters, body: Expr | None = None
) -> tuple[Expr, ...]:
    """Several cells go side by side, each as far as it has got."""
    if not stages or len(stages) > _MOST_CELLS:
        return ()
    each = [_lines(stage, letters, body) for stage in stages]
    rows = [
        sum_of(lines[min(n, len(lines) - 1)] for lines in each) for n in range(max(map(len, each)))
    ]
    if len(stages) > 1 and all(_is_short(stage.value) for stage in stages):
        rows.append(sum_of(formula_in(stage.value, letters) for stage in stages))
    return distinct_links(rows)


def as_law(pieces: Piecewise, variable: Expr) -> Law:
    density = put(pieces.as_tree(), {X: variable})
    return Law((variable,), density, Const(True), pieces.kind == "mass")


def integral_step(
    steps: LawSteps,
    measure: Measure,
    whole: Integrand,
    inputs: Sequence[Step],
    first: Sequence[Expr] = (),
    letters: Letters | None = None,
    figure: Plot | PlaneRegion | None = None,
    rule: Rule = PLAIN,
) -> Step:
    """A probability or a mean, as its integral or sum."""
    letters = letters or {}
    portions = whole.portions(tidy=True)
    stages = _without_lone_start([portion.stage for portion in portions])
    value = total_of([stage.value for stage in stages])
    if any(stage.value is UNDEFINED and not stage.form for stage in stages):
        return steps.worked(measure, value, Passage((tell("laws.no-value-there"),)), inputs)
    body = _factors_apart(whole, stages, letters)
    links, after = distinct_links([*first, *chain_of(stages, letters, body)]), []
    if areas := _by_areas(whole, stages):
        links, rule = areas, Rule("laws.by-area")
    before = dict.fromkeys([*in_polar(stages), *filter(None, map(_series_used, stages))])
    if isinstance(value, Infinite) or value is UNDEFINED:
        after = [tell("laws.diverges" if value is not UNDEFINED else "laws.diverges-both")]
    elif any(atom.kind == "rounded" for atom in getattr(value, "atoms", ())):
        rule = Rule("laws.numerically")
    order = {span.variable: False for stage in stages[:1] for span in stage.spans}
    if whole.conditions and len(order) == 2 and order == whole.axes:
        support = tuple(cells(order, whole.supports, ONE, whole.densities))
        event = measure.args[0] if measure.kind == "P" else measure.given
        figure = PlaneRegion(support, tuple(stage.spans for stage in stages), event)
    script = Passage(tuple(before), links, tuple(after), figure)
    return steps.worked(measure, value, script, inputs, rule)


def in_polar(stages: Sequence[Stage]) -> list[Line]:
    is_polar = any(span.variable == RADIUS for stage in stages for span in stage.spans)
    return [tell("laws.polar")] if is_polar else []


def _without_lone_start(stages: list[Stage]) -> list[Stage]:
    """The first term of a sum may have a cell of its own, though the others' formula holds."""
    if len(stages) != 2 or not all(stage.spans and stage.spans[0].discrete for stage in stages):
        return stages
    (first, rest), (lone, span) = stages, (stage.spans[0] for stage in stages)
    if type(k := lone.low) is int and lone.high == k and span.low == k + 1 and rest.inner:
        with suppress(ArithmeticError, Unsolved):
            if substitute(real(rest.inner.value), {span.variable: k}) == first.value:
                spans = (span._replace(low=k), *rest.spans[1:])
                return [rest._replace(spans=spans, value=total_of([first.value, rest.value]))]
    return stages


def _factors_apart(whole: Integrand, stages: Sequence[Stage], letters: Letters) -> Expr | None:
    """The quantity and each density, before they are multiplied."""
    if len(stages) != 1 or {span.variable for span in stages[0].spans} != set(whole.axes):
        return None
    if not is_smooth(whole.quantity) or len(whole.axes) > 2:
        return None
    point: dict[Any, Real] = {}
    for span in stages[0].spans:
        point[span.variable] = inside(span, point)
    factors = [
        formula_in(form_of(density, point), letters) for density in reversed(whole.densities)
    ]
    factors = [factor for factor in (in_values(whole.quantity, letters), *factors) if factor != ONE]
    is_plain = len(whole.axes) > 1 and whole.quantity == ONE
    apart = Op("#times", tuple(factors))
    is_plain |= _signs(apart) == _signs(formula_in(stages[0].form, letters))
    return apart if len(factors) > 1 and not is_plain else None


def _signs(tree: Expr) -> Counter[object]:
    """What a product is written with, in any order."""
    return Counter(node[0] for node in walk(tree) if node[0] not in ("*", "#times"))


def _by_areas(whole: Integrand, stages: Sequence[Stage]) -> tuple[Expr, ...]:
    """Under an even density, a polygon's share of the area; or one minus that of the rest."""
    if whole.quantity != ONE or not whole.conditions or not _are_even_polygons(whole, stages):
        return ()
    rest = whole._replace(conditions=(negation(all_of(whole.conditions)),))
    others = [portion.stage for portion in rest.portions(tidy=True)]
    if not _are_even_polygons(whole, [*stages, *others]):
        return ()
    own, opposite = map(_trapezia, (stages, others))
    is_opposite, areas = 0 < len(opposite) < len(own), []
    for outer, inner in opposite if is_opposite else own:
        (left, right), (bottom, top) = (map(real, span.ends) for span in (outer, inner))
        heights = [substitute(top - bottom, {outer.variable: end}) for end in (left, right)]
        sides, width = [tree_of(h) for h in heights if h], tree_of(right - left)
        halved = op("*", op("/", ONE, Const(2)), width, sum_of(sides))
        areas.append(op("*", width, sides[0]) if heights[0] == heights[1] else halved)
    share = op("/", sum_of(areas), tree_of(divide(1, stages[0].form)))
    return (op("-", ONE, share) if is_opposite else share,)


def _are_even_polygons(whole: Integrand, stages: Sequence[Stage]) -> bool:
    if len({stage.form for stage in stages}) != 1 or letters_of(stages[0].form):
        return False
    spans = [span for stage in stages for span in stage.spans]
    ends = [end for span in spans for end in span.ends]
    is_plane = len(whole.axes) == 2 and {span[:2] for span in spans} == {
        (x, False) for x in whole.axes
    }
    if not is_plane or Infinite in map(type, ends):
        return False
    return all(not letters_of(end) or linear(real(end), *letters_of(end)) for end in ends)


def _trapezia(stages: Sequence[Stage]) -> list[tuple[Bounds, Bounds]]:
    """Cells that lie side by side between the same two lines are one."""
    found: dict[Bounds, Bounds] = {}
    apart = []
    for outer, inner in (stage.spans for stage in stages):
        if inner in found and found[inner].high != outer.low:
            apart.append((found.pop(inner), inner))
        found[inner] = found.get(inner, outer)._replace(high=outer.high)
    return [*apart, *((outer, inner) for inner, outer in found.items())]


def _series_used(stage: Stage) -> Line | None:
    """The standard series by which an endless sum is done."""
    if not stage.spans or not stage.spans[0].discrete or stage.spans[0].high is not INFINITE:
        return None
    if not stage.inner or not is_number(stage.value) or not is_spelled(stage.value):
        return None
    atoms, k, t = getattr(stage.inner.value, "atoms", ()), Symbol("j"), Symbol("t")
    factorials = [a for a in atoms if a.kind == "factorial" and letters_of(a.args[0])]
    if len(factorials) == 1:
        left, right = op("/", op("^", t, k), op("factorial", k)), op("exp", t)
    elif not factorials and any(atom.kind == "prime" for atom in atoms):
        left, right = op("^", t, k), op("/", ONE, op("-", ONE, t))
    else:
        return None
    is_plain = Atom("letter", (stage.spans[0].variable,)) not in {
        a for m in terms_of(real(stage.inner.value)) for a, _ in m
    }
    series = op("=", op("#sum", left, k, Const(0), Const(INFINITE)), right)
    return tell("laws.by-series" if is_plain else "laws.by-series-slopes", series=series)


def kernel_of(form: Real, x: Expr) -> Expr:
    """Its factors that depend on the letter, left unmultiplied."""
    _, common, rest = factored(form)
    own = next(iter(by_part(term(common.items()), x)))
    factors = [term(own), *([rest] if x in letters_of(rest) else [])]
    return product_of(tree_of(factor) for factor in factors if factor != 1)
