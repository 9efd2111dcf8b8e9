"""A probability or a mean as a formula in an index, from the solver's first few values.

In a finite chain they obey a linear recurrence no longer than there are states to keep apart, and
twice that many values settle it.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from bayesspec.language import Message
from bayesspec.numbers.arithmetic import ceiling, magnitude
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import from_number, letter, letters_of
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.roots import edges, linear
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.unknowns.sequences import recurrence
from bayesspec.numbers.values import UNDEFINED, Exact, Real, Value, is_number, is_open, sign
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Aggregate, Expr, Measure, Op, Timed, children, leaves, walk
from bayesspec.solve.laws.formulas import value_of

MOST_TERMS = 160


def _thresholds(expr: Expr, name: str) -> Iterator[Any]:
    """The numbers that something is compared with or indexed by, at the index 0."""
    for node in walk(expr):
        is_test = type(node) is Op and node.op in (*COMPARISONS, "in", "min", "max", "mod")
        parts = [node.when] if type(node) is Timed else children(node) if is_test else ()
        for value in (value_of(part) for part in parts if not leaves(part)):
            if is_number(value) and letters_of(value) <= {name}:
                if is_open(value) and not linear(value, name):
                    raise Unsolved(Message("unknowns.no-formula", name=name))
                yield magnitude(substitute(from_number(value), {name: 0}))


def _order(measure: Measure, name: str, model: Any) -> int:
    """At most how many terms before it a term depends on."""
    reach = max(map(ceiling, _thresholds(measure, name)), default=0)
    if not hasattr(model, "space"):
        return reach + 6
    states = len(model.space.matrix(model.roots()))
    watches = [n for n in walk(measure) if type(n) is Aggregate or type(n) is Timed]
    counters = sum(type(n) is Aggregate or n[0] == "visits" for n in watches)
    indices = len({n.when for n in watches if type(n) is Timed and is_open(n.when[0])})
    return states * (reach + 3 if counters else 2 if indices > 1 else 1) + reach + 1


def _margins(measure: Measure, name: str, first: int) -> list[Real]:
    """None of these is negative where its indices exist."""
    margins: list[Real] = [letter(name)]
    for node in walk(measure):
        if type(node) is Timed and is_open(when := node.when[0]):
            margins.append(when - first * (node.kind in ("at", "each")))
        if type(node) is Aggregate and is_open(copies := node.copies):
            margins.append(copies - 1)
    return margins


def nth_term(
    measure: Measure, region: ValueRegion, model: Any, term: Callable[[int], Value]
) -> Value:
    """Its recurrence is kept in the region's results, for the solution to tell."""
    name = region.free[0]
    margins = _margins(measure, name, getattr(model.binder, "first", 0))
    if any(sign(margin + Fraction(1, 2)) < 0 for margin in margins):
        return UNDEFINED
    first, count = region.cells[0].low, 2 * _order(measure, name, model) + 2
    assert isinstance(first, int)
    if hasattr(model, "space"):
        # A book starts a chain's sequence at its first term.
        earlier = range(max(0, first - 2), first + 1)
        first = next(
            n for n in earlier if all(sign(substitute(x, {name: n})) >= 0 for x in margins)
        )
    unsolved = Unsolved(Message("unknowns.no-formula", name=name))
    if count > MOST_TERMS:
        raise unsolved
    terms: list[Any] = [term(n) for n in range(first, first + count)]
    if not all(map(is_number, terms)):
        raise unsolved
    try:
        found = recurrence(terms, first, name)
    except Unsolved:
        raise unsolved from None
    # Where another unknown makes a root 0, or two roots meet, the formula is a different one.
    for form in (*found.roots, *edges(found.formula, poles_only=True)):
        if not isinstance(form, Exact) and name not in letters_of(form):
            sign(form)
    if sign(letter(name) - found.start + Fraction(1, 2)) < 0:
        raise unsolved
    region.results["recurrence", measure] = found, first, terms
    return found.formula
