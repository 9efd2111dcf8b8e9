"""Laws that need no integral, since only their mean and variance are asked for."""

from collections.abc import Sequence

from bayesspec.numbers.closed.forms import add, expanded, letters_of
from bayesspec.numbers.closed.roots import coefficients
from bayesspec.numbers.values import Real
from bayesspec.query.tree import Expr, leaves
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import form_of
from bayesspec.solve.laws.spelling import tree_of


def without_idle(
    laws: Sequence[Law], conditions: Sequence[Expr], quantity: Expr
) -> tuple[list[Law], Expr]:
    """Less each law of which nothing is asked but its mean and variance, which are put in."""
    kept: list[Law] = []
    needed = {leaf for condition in conditions for leaf in leaves(condition)}
    unsure = {variable for law in laws if not law.moments for variable in law.variables}
    for law in reversed(laws):
        if needed.isdisjoint(law.variables):
            if set(law.variables).isdisjoint(leaves(quantity)):
                continue
            if law.moments and (powers := quadratic(quantity, law.variables[0])):
                mean, variance = map(form_of, law.moments)
                moments = zip(powers, (1, mean, variance + mean * mean), strict=False)
                simpler = tree_of(expanded(add(*(c * moment for c, moment in moments))))
                # A mean of 0 must not hide a factor that may have no mean.
                if unsure.isdisjoint({*leaves(quantity)} - {*leaves(simpler)}):
                    quantity = simpler
                    continue
        kept.insert(0, law)
        needed |= set(law.mentions())
    return kept, quantity


def quadratic(quantity: Expr, variable: Expr) -> list[Real] | None:
    """Its coefficients, if it is a polynomial in the variable of at most the second degree."""
    try:
        form = form_of(quantity)
    except ArithmeticError:
        return None
    if any(name != variable and variable in leaves(name) for name in letters_of(form)):
        return None
    powers = coefficients(form, variable)
    return powers if powers and len(powers) <= 3 else None
