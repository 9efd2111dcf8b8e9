"""The polynomial that independence gives, where the events' probabilities share one unknown."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from bayesspec.numbers.algebraic import Polynomial, coefficients, polynomial, primitive, real_roots
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Exact, Real, rational
from bayesspec.solve.facts.polytope import Constraint, Polytope, proportion
from bayesspec.solve.facts.reading import Chance, Independence
from bayesspec.solve.facts.regions import LinearForm, Regions


class UnknownChance(NamedTuple):
    """x is the probability `chance`. The `others` and the `cells` are polynomials in x."""

    chance: Chance
    others: Mapping[Chance, Polynomial]
    cells: Sequence[tuple[int, Polynomial]]
    polynomial: Polynomial

    def roots(self) -> list[Real]:
        return real_roots(self.polynomial)

    def constraints(self, regions: Regions, root: Real) -> Iterator[Constraint]:
        """Each cell has the probability that its polynomial gives at this root."""
        for cell, product in self.cells:
            value: Real = 0
            for coefficient in reversed(coefficients(product)):
                value = value * root + coefficient
            yield Constraint(regions.form(cell).shifted(-value))


class LinearSystem:
    """Equations `Σ weights × variables = a polynomial`, kept in echelon form."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[dict[int, Exact], Polynomial]] = {}

    def add(self, weights: Sequence[Exact], value: Polynomial) -> Polynomial | None:
        """What the earlier equations make the left side, if they fix it."""
        left = {column: weight for column, weight in enumerate(weights) if weight}
        known = polynomial([])
        for pivot, (row, worth) in self._rows.items():
            if pivot in left:
                factor = Fraction(left[pivot], row[pivot])
                known = known + worth * polynomial([factor])
                for column, weight in row.items():
                    if rest := left.pop(column, 0) - factor * weight:
                        left[column] = rest
        if not left:
            return known
        self._rows[next(iter(left))] = left, value - known
        return None


def unknowns(
    regions: Regions, polytope: Polytope, pending: Sequence[Independence]
) -> Iterator[UnknownChance]:
    """Each probability that the independences hold to the roots of a polynomial."""
    sizes = {i.within: polytope.ratio(regions.form(i.within), regions.one) for i in pending}
    forms = {
        (event, i.within): regions.form(event & i.within).times(divide(1, size))
        for i in pending
        if (size := sizes[i.within])
        for event in i.events
    }
    tried: set[Chance] = set()
    for chance, form in forms.items():
        if chance in tried:
            continue
        # With the smallest of them as x, the others are whole multiples of it where they can be.
        lines = _lines(polytope, forms, form)
        least = min(lines, key=lambda other: lines[other][1] ** 2)
        lines = _lines(polytope, forms, forms[least])
        tried.update(lines)
        cells = [
            (cell, product * polynomial([rational(sizes[i.within])]))
            for i in pending
            if sizes[i.within]
            for cell, product in _products(regions, i, lines)
        ]
        if common := _eliminate(polytope, [(regions.form(c), p) for c, p in cells]):
            yield UnknownChance(least, lines, cells, common)


def _lines(
    polytope: Polytope, forms: Mapping[Chance, LinearForm], x: LinearForm
) -> dict[Chance, Polynomial]:
    return {
        c: line
        for c, form in forms.items()
        if (line := _in_terms_of(polytope, form, x)) is not None
    }


def _in_terms_of(polytope: Polytope, form: LinearForm, x: LinearForm) -> Polynomial | None:
    a, b = polytope.row(form), polytope.row(x)
    if (slope := proportion(a.slopes, b.slopes)) is None:
        return None
    slope = divide(slope * b.scale, a.scale)
    return polynomial([rational(a.value - slope * b.value), rational(slope)])


def _products(
    regions: Regions, independence: Independence, lines: Mapping[Chance, Polynomial]
) -> Iterator[tuple[int, Polynomial]]:
    events, within = independence
    usable = [event for event in events if (event, within) in lines]
    products: list[Polynomial] = [polynomial([1])]
    for event in usable:
        factors = lines[event, within], 1 - lines[event, within]
        products = [product * factor for product in products for factor in factors]
    cells = regions.cells(usable, within, empty=True)
    return zip((cell for _, cell in cells), products, strict=True)


def _eliminate(polytope: Polytope, equations: list[tuple[LinearForm, Polynomial]]) -> Polynomial:
    """What must be 0 for the equations to hold together; nothing if they always do."""
    rows = [(polytope.row(form), value) for form, value in equations]
    system = LinearSystem()
    common = polynomial([])
    for row, value in sorted(rows, key=lambda pair: -pair[0].slopes.count(0)):
        wanted = (value - polynomial([rational(row.value)])) * row.scale
        if (known := system.add(row.slopes, wanted)) is not None:
            common = common.gcd(known - wanted)
    return primitive(common)
