"""Trees in x and y that depend only on the distance from the origin, or on the quadrant."""

from collections.abc import Sequence
from fractions import Fraction

from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import expanded, letter, letters_of
from bayesspec.numbers.closed.functions import exp, ln, pi, sqrt, substitute
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Op, Var, any_of, leaves, op
from bayesspec.solve.laws.formulas import form_of, is_smooth, turning_forms, value_of
from bayesspec.solve.laws.spelling import tree_of

RADIUS, ANGLE = Var("#radius"), Var("#angle")
# A point in each eighth of the plane, anticlockwise.
_OCTANTS = ((2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1))


def in_radius(tree: Expr, x: Expr, y: Expr) -> Expr:
    """The tree with r² for x² + y². It is `Unsolved` if x or y is left."""
    if {x, y}.isdisjoint(leaves(tree)):
        return tree
    if type(tree) is Op and tree.op in COMPARISONS:
        return op(tree.op, in_radius(op("-", *tree.args), x, y), Const(0))
    if type(tree) is Op and not is_smooth(tree):
        return Op(tree.op, tuple(in_radius(arg, x, y) for arg in tree.args))
    # With eᵗ for r, which is known to be positive, √(r²) comes out as r.
    other = sqrt(exp(2 * letter("t")) - letter(x) ** 2)
    if x in letters_of(form := expanded(substitute(form_of(tree), {y: other}))):
        raise Unsolved
    return tree_of(substitute(form, {"t": ln(letter(RADIUS))}))


def is_angular(event: Expr, x: Expr, y: Expr) -> bool:
    """Whether it is bounded by the axes and the diagonals alone."""
    lines = (letter(x), letter(y), letter(x) + letter(y), letter(x) - letter(y))
    return all(form in lines or -form in lines for form in turning_forms(event))


def angles(events: Sequence[Expr], x: Expr, y: Expr) -> Expr:
    """Where angular events hold."""
    ends = [tree_of(pi * Fraction(n, 4)) for n in range(9)]
    return any_of(
        op("and", op("<", ends[n], ANGLE), op("<", ANGLE, ends[n + 1]))
        for n, (a, b) in enumerate(_OCTANTS)
        if all(value_of(event, {x: a, y: b}.__getitem__) is True for event in events)
    )
