"""A function of one variable, with a formula on each of some intervals."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letters_of
from bayesspec.numbers.closed.functions import derivative, substitute
from bayesspec.numbers.closed.integrals import limit_of
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import Witness
from bayesspec.numbers.values import Infinite, NoValue, Real
from bayesspec.query.tree import Const, Expr, all_of, op
from bayesspec.solve.laws.calculus.integrands import Integrand, bounds_of
from bayesspec.solve.laws.calculus.regions import cells
from bayesspec.solve.laws.spelling import tree_of


class FormulaPiece(NamedTuple):
    """If the variable is discrete, both ends belong to it."""

    low: End
    high: End
    form: Real


def pieces_of(
    tree: Expr, variable: Expr, discrete: bool = False, where: Sequence[Expr] = ()
) -> list[FormulaPiece]:
    """As few as can be, from left to right. Where it is 0 there is none."""
    found: list[FormulaPiece] = []
    for (span,), form in cells({variable: discrete}, where, Const(1), [tree]):
        if isinstance(form, NoValue):
            raise Unsolved
        piece = FormulaPiece(*span.at({}).ends, form)
        if found and (joined := _joined(found[-1], piece, variable, discrete)):
            found[-1] = joined
        elif not (piece.low == piece.high and _agree(form, 0, variable, piece.low)):
            found.append(piece)
    return found


def _joined(
    a: FormulaPiece, b: FormulaPiece, variable: Expr, discrete: bool
) -> FormulaPiece | None:
    if isinstance(a.high, Infinite) or compare(a.high + discrete, b.low):
        return None
    if a.form == b.form or (b.low == b.high and _agree(a.form, b.form, variable, b.low)):
        return a._replace(high=b.high)
    is_same = a.low == a.high and _agree(a.form, b.form, variable, a.low)
    return b._replace(low=a.low) if is_same else None


def _agree(first: Real, second: Real, variable: Expr, at: End) -> bool:
    assert not isinstance(at, Infinite)
    with suppress(ArithmeticError):
        gap = substitute(first, {variable: at}) - substitute(second, {variable: at})
        return not letters_of(gap) and not compare(gap, 0)
    return False


def jumps_of(pieces: Sequence[FormulaPiece], variable: Expr) -> Iterator[tuple[Real, Real]]:
    """Where a bounded function jumps, and by how much."""
    rises: dict[Real, Real] = {}
    for low, high, form in pieces:
        for end, side in ((low, -1), (high, 1)):
            if not isinstance(end, Infinite):
                if isinstance(height := limit_of(form, variable, end, side, Witness()), Infinite):
                    raise Unsolved
                rises[end] = rises.get(end, 0) - side * height
    return ((at, rise) for at, rise in rises.items() if letters_of(rise) or compare(rise, 0))


def slope_of(tree: Expr, variable: Expr, parents: Integrand) -> Expr:
    """The derivative in each piece, for each value of the parents. Jumps are left out."""
    slope: Expr = Const(0)
    for spans, form in cells({**parents.axes, variable: False}, parents.supports, Const(1), [tree]):
        if isinstance(form, NoValue):
            raise Unsolved
        spans = tuple(span.at({}) for span in spans)
        where = all_of(part for span in spans for part in bounds_of(span))
        slope = op("if", where, tree_of(derivative(form, variable)), slope)
    return slope
