"""The count, sum, least or greatest of many independent copies, as one variable with a law."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import add, expanded, letter, multiply
from bayesspec.numbers.closed.roots import linear
from bayesspec.numbers.values import Real
from bayesspec.query.tree import TRUE, Const, Expr, Op, Var, leaves, op, walk
from bayesspec.solve.laws.calculus.idle_laws import without_idle
from bayesspec.solve.laws.calculus.integrands import Integrand, in_pieces, within_parents
from bayesspec.solve.laws.calculus.pieces import slope_of
from bayesspec.solve.laws.families import Law, Named, behind, family
from bayesspec.solve.laws.formulas import SMOOTH, form_of, is_smooth, is_whole, put
from bayesspec.solve.laws.spelling import tree_of

LUMPED = ("count", "sum", "min", "max")
_MOST_CONVOLVED, _WORK_OF_A_PAIR = 30, 15


class Lump(NamedTuple):
    """`op` over `size` copies that are like `term`, whose `own` variables no other copy shares."""

    op: str
    term: Expr
    size: int
    own: frozenset[Expr]


def added(named: Named, times: int) -> Named | None:
    """The law of the sum of so many copies."""
    if not (general := named.general()):
        return None
    adding = general.arguments[: general.family.adds]
    scaled = tuple(tree_of(form_of(argument) * times) for argument in adding)
    return Named(general.family, scaled + general.arguments[len(scaled) :])


def lumped(
    variable: Expr, lump: Lump, own: Sequence[Law], shared: Sequence[Law], in_full: bool
) -> Law:
    """Its law given the `shared` variables; unless `in_full`, its mean and variance will do."""
    term, size = lump.term, Const(lump.size)
    parents = behind([*leaves(term), *(leaf for law in own for leaf in law.mentions())], shared)

    def mean(quantity: Expr) -> Expr:
        laws, rest = without_idle(own, (), quantity)
        if any(law.jumps for law in laws):
            raise Unsolved
        return in_pieces(within_parents(laws, parents, (), rest).portions()) if laws else rest

    if lump.op == "count":
        is_trial = len(own) == 1 and own[0].named and own[0].named.family.name == "Bernoulli"
        is_success = is_trial and term == op("=", own[0].variables[0], Const(1))
        chance = own[0].moments[0] if is_success else mean(op("if", term, Const(1), Const(0)))
        return Named(family("Binomial"), (size, chance)).law(variable)
    is_plain = len(own) == 1 and own[0].variables == (term,)
    if lump.op == "sum" and is_plain and own[0].named and (named := added(own[0].named, lump.size)):
        return named.law(variable)
    if any(law.jumps for law in own):
        raise Unsolved
    discrete = all(law.discrete for law in own)
    if lump.op == "sum" and not in_full:
        spread = op("-", mean(op("^", term, Const(2))), op("^", first := mean(term), Const(2)))
        moments = (op("*", size, first), op("*", size, spread))
        return Law((variable,), Const(0), TRUE, discrete, moments=moments)

    # A choice can give one value a probability of its own, which no density shows.
    if not all(type(n) is not Op or n.op in SMOOTH or n.op == "abs" for n in walk(term)):
        raise Unsolved
    above = within_parents([], parents)

    def at(value: Expr, integrand: Integrand, relation: str) -> Expr:
        """The chance that a quantity is so related to the variable; or for `=`, its density."""
        axes = {**integrand.axes, variable: discrete}
        free = integrand._replace(axes=axes, free=(*integrand.free, variable))
        if relation != "=" or discrete:
            if discrete and not (is_smooth(value) and is_whole(form_of(value), free.whole())):
                raise Unsolved
            return in_pieces(free._replace(conditions=(op(relation, value, variable),)).portions())
        if solved := free.solved(value, variable):
            return in_pieces(solved.portions())
        return slope_of(at(value, integrand, "<="), variable, above)

    one = within_parents(own, parents)
    if lump.op != "sum":
        near, far = ("<=", "<") if lump.op == "max" else (">=", ">")
        whole = op("^", at(term, one, near), size)
        if discrete:
            return Law((variable,), op("-", whole, op("^", at(term, one, far), size)), TRUE, True)
        slope = slope_of(whole, variable, above)
        return Law((variable,), slope if lump.op == "max" else op("neg", slope), TRUE)
    if lump.size > _MOST_CONVOLVED:
        raise Unsolved
    if is_plain and (flat := own[0].named) and flat.family.name == "Uniform" and not parents:
        return _irwin_hall(variable, flat, lump.size)
    first, second = Var("#first"), Var("#second")
    density = each = at(term, one, "=")
    for _ in range(lump.size - 1):
        Budget().spend(_WORK_OF_A_PAIR * sum(1 for _ in walk(density)) ** 2)
        pair = [
            Law((x,), put(tree, {variable: x}), TRUE, discrete)
            for x, tree in ((first, density), (second, each))
        ]
        density = at(op("+", first, second), within_parents(pair, parents), "=")
    return Law((variable,), density, TRUE, discrete)


def _irwin_hall(variable: Expr, uniform: Named, n: int) -> Law:
    """The sum of n uniform variables, by inclusion and exclusion."""
    low, high = map(form_of, uniform.arguments)
    scaled = divide(letter(variable) - n * low, high - low)
    density: Expr = Const(0)
    form: Real = 0
    for k in range(n):
        size = divide((-1) ** k * math.comb(n, k), math.factorial(n - 1) * (high - low))
        form = add(form, expanded(multiply(size, (scaled - k) ** (n - 1))))
        start = tree_of(n * low + k * (high - low))
        density = op("if", op(">", variable, start), tree_of(form), density)
    return Law((variable,), density, op("<", variable, tree_of(n * high)))


def scaled_term(term: Expr) -> tuple[Expr, Expr, Expr] | None:
    """The a, X and b of a term aX + b."""
    if not is_smooth(term) or len(found := leaves(term)) != 1 or term == found[0]:
        return None
    line = linear(form_of(term), found[0])
    return line and (tree_of(line[0]), found[0], tree_of(line[1]))
