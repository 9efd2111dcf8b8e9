"""Whether a written density, mass or distribution function is one; and the law that it gives."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import compare, floor
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import add, letters_of
from bayesspec.numbers.closed.integrals import limit_of
from bayesspec.numbers.closed.roots import Witness
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import (
    INFINITE,
    UNDEFINED,
    Infinite,
    NoValue,
    Real,
    Value,
    is_number,
    is_open,
    sign,
)
from bayesspec.query.tree import Const, op, walk
from bayesspec.solve.laws.calculus.integrands import in_pieces, within_parents
from bayesspec.solve.laws.calculus.iterated import inside
from bayesspec.solve.laws.calculus.pieces import FormulaPiece, jumps_of, pieces_of, slope_of
from bayesspec.solve.laws.calculus.regions import Bounds, RegionCell, cells, intervals
from bayesspec.solve.laws.declarations import Declared
from bayesspec.solve.laws.families import Law, behind
from bayesspec.solve.laws.formulas import Point, form_of, value_of
from bayesspec.solve.laws.spelling import exact_text, is_spelled, settled, tree_of

_SCANNED = {1: 400, 2: 20}


def checked(declared: Declared, law: Law, earlier: Sequence[Law]) -> Law:
    """The law, ready to compute with. Those of all that it depends on are among the `earlier`."""
    if law.named:
        return without_spread(law)
    parents = behind(law.mentions(), earlier)
    if (key := (law, *parents)) not in declared.checked:
        try:
            declared.checked[key] = _checked(declared, law, parents)
        except SpecError as failure:
            raise failure.at(declared.key) from None
    return declared.checked[key]


def without_spread(law: Law) -> Law:
    """A discrete law of one value is a jump, since its formula would raise 0 to a power."""
    with suppress(ArithmeticError):
        if not law.named or not law.discrete or form_of(law.moments[1]):
            return law
    return law._replace(density=Const(0), jumps=((law.moments[0], 1),))


def _checked(declared: Declared, law: Law, parents: Sequence[Law]) -> Law:
    names = ", ".join(declared.names)
    if declared.form == "cdf":
        law = _from_cdf(law, parents, names)
    # An area that fixes one unknown leaves fewer for the search for a negative value.
    has_unknowns = any(is_open(node[0]) for node in walk(law.density)) and not declared.normalize
    if not has_unknowns:
        _refuse_negative(declared, law, parents)
    portions = within_parents([law], parents).portions()
    if endless := [
        p.stage.value for p in portions if isinstance(p.stage.value, Infinite | NoValue)
    ]:
        raise _wrong_area(declared, endless[0])
    area = in_pieces(portions)
    if declared.normalize and area != Const(0):
        return law._replace(density=op("/", law.density, area))
    whole = within_parents([], parents)
    for cell in cells(
        whole.axes, whole.supports, op("-", area, Const(1 - add(*dict(law.jumps).values())))
    ):
        if isinstance(cell.form, NoValue) or letters_of(cell.form) or sign(cell.form):
            raise _wrong_area(
                declared,
                UNDEFINED if isinstance(cell.form, NoValue) else cell.form + 1,
                law=law,
                portions=portions,
            )
    if has_unknowns:
        _refuse_negative(declared, law, parents)
    return law


def _wrong_area(declared: Declared, area: Value, **working: Any) -> SpecError:
    is_exact = is_number(area) and is_spelled(area)
    shown = exact_text(area) if is_exact else value_text(settled(area))
    can_scale = is_number(area) and area != 0 and declared.form != "cdf"
    remedy = Message("laws.normalize-it" if can_scale else "laws.mend-formula")
    key = "laws.wrong-sum" if declared.form == "pmf" else "laws.wrong-area"
    message = Message(key, names=", ".join(declared.names), area=shown, remedy=remedy)
    return error("not-a-partition", message, area=shown, total=area, **working)


def _refuse_negative(declared: Declared, law: Law, parents: Sequence[Law]) -> None:
    """By its roots where they can be found, and else by looking at many points."""
    whole = within_parents([law], parents)
    try:
        found = cells(whole.axes, [*whole.supports, op("<", law.density, Const(0))])
        points = [_point_in(cell.spans) for cell in found]
    except Unsolved:
        found = cells(whole.axes, whole.supports, Const(1), [law.density])
        points = [point for cell in found for point in _scanned(cell)]
    for point in points:
        height = value_of(law.density, point.__getitem__)
        if not is_number(height) or (not letters_of(height) and sign(height) < 0):
            at = ", ".join(f"{x[0]} = {value_text(settled(point[x]))}" for x in whole.axes)
            key = "laws.falls" if declared.form == "cdf" else "laws.negative"
            message = Message(key, names=", ".join(declared.names), at=at)
            raise error("bad-probability", message, at=at)


def _point_in(spans: Sequence[Bounds], shares: Sequence[Fraction] = ()) -> Point:
    point: dict[object, Real] = {}
    for span, share in zip(spans, [*shares, *[None] * len(spans)], strict=False):
        span = span.at(point)
        low, high, at = span.low, span.high, inside(span, point)
        if share is not None:
            # An endless side is scanned more thinly the farther out it is.
            reach = 4 * share / (1 - share)
            if not isinstance(low, Infinite):
                at = low + (reach if isinstance(high, Infinite) else (high - low) * share)
            else:
                at = reach - 16 / reach if isinstance(high, Infinite) else high - reach
        point[span.variable] = floor(at) if span.discrete else at
    return point


def _scanned(cell: RegionCell) -> list[Point]:
    size = _SCANNED.get(len(cell.spans), 4)
    shares = [Fraction(2 * n + 1, 2 * size) for n in range(size)]
    return [_point_in(cell.spans, each) for each in product(shares, repeat=len(cell.spans))]


def _from_cdf(law: Law, parents: Sequence[Law], name: str) -> Law:
    """Its slope, and its jumps. A jump at an end of `where` must be written within it."""
    (x,), written = law.variables, op("if", law.support, law.density, Const(0))
    density = slope_of(written, x, within_parents([], parents))
    if parents:
        return law._replace(density=density)
    spans, pieces = intervals(x, False, [law.support]), pieces_of(written, x)
    if not spans or not pieces:
        return law._replace(density=density)
    low, high = spans[0].low, spans[-1].high
    for end, piece, side, wanted in ((low, pieces[0], -1, 0), (high, pieces[-1], 1, 1)):
        reached = limit_of(piece.form, x, end, side, Witness()) if end in piece[:2] else 0
        there = UNDEFINED if isinstance(end, Infinite) else value_of(written, {x: end}.__getitem__)
        if compare(reached, wanted) and not (
            is_number(there) and (there == 1 or (side < 0 and there))
        ):
            message = Message(
                "laws.cdf-ends", name=name, end=exact_text(end), reached=exact_text(reached)
            )
            raise error("not-a-partition", message, total=reached, end=end, wanted=wanted)
    beyond = [] if isinstance(high, Infinite) else [FormulaPiece(high, INFINITE, 1)]
    jumps = list(jumps_of([*pieces, *beyond], x))
    for at, rise in jumps:
        if sign(rise) < 0:
            where = f"{name} = {exact_text(at)}"
            raise error("bad-probability", Message("laws.falls", names=name, at=where))
    return law._replace(density=density, jumps=tuple((tree_of(at), rise) for at, rise in jumps))
