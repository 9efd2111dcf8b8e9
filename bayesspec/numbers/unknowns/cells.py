"""A point in every part of the space in which some formulas have given signs.

This is a cylindrical decomposition, of which only the open cells are kept.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from bayesspec.core.budget import Budget, charge
from bayesspec.numbers.arithmetic import ceiling, floor
from bayesspec.numbers.closed.forms import add, letter, letters_of
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder, between, edges
from bayesspec.numbers.unknowns.factors import guards
from bayesspec.numbers.unknowns.field import Field
from bayesspec.numbers.unknowns.roots import ascending, real_roots
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Exact, Infinite, Real, sign

Signs = Sequence[tuple[Real, int]]
Point = Mapping[str, Real]
# How far across a cell its point is: at first simply, and then where no formula is special.
SHARES = tuple(
    Fraction(*pair)
    for pair in [
        (1, 2),
        (1, 3),
        (2, 3),
        (1, 7),
        (9, 11),
        (3, 23),
        (89, 233),
        (1009, 1201),
        (37, 4001),
    ]
)
_WORK_OF_A_CELL, _WORK_OF_A_SIGN = 2000, 200
_FARTHEST_WHOLE = 300


class SampleCell(NamedTuple):
    """The first unknown lies between `low` and `high`; if it is whole, they are included."""

    low: End
    high: End
    point: Point


def cells(
    signs: Signs, order: Sequence[str], is_whole: bool = False, attempt: int = 0
) -> Iterator[SampleCell]:
    """Only the first unknown can be whole. Each `attempt` gives other points in the same cells.

    >>> x = letter("x")
    >>> [cell[:2] for cell in cells([(x * x - 4, -1)], ["x"], is_whole=True)]
    [(-1, 1)]
    """
    forms = [guard for form, _ in signs for each in (form, *edges(form)) for guard in guards(each)]
    levels = _projected(tuple(dict.fromkeys(forms)), tuple(order))
    tests: list[list[tuple[Real, int]]] = [[] for _ in order]
    for form, wanted in signs:
        tests[max(map(order.index, letters_of(form)))].append((form, wanted))
    budget = Budget()

    def lifted(depth: int, point: dict[str, Real]) -> Iterator[SampleCell]:
        name, roots = order[depth], []
        for form in levels[depth]:
            with suppress(ArithmeticError):
                roots += real_roots(substitute(form, point), name)  # type: ignore[arg-type]
        turn = attempt and attempt + depth
        for low, high, at in _spans(ascending(roots), is_whole and not depth, turn):
            budget.spend(_WORK_OF_A_CELL)
            here = {**point, name: at}
            if all(sign_at(form, here) == wanted for form, wanted in tests[depth]):
                deeper = (
                    lifted(depth + 1, here) if depth + 1 < len(order) else [SampleCell(0, 0, here)]
                )
                yield from (SampleCell(low, high, cell.point) for cell in deeper)

    return lifted(0, {})


def sign_at(form: Real, point: Point) -> int | None:
    """None where it has no value."""
    charge(_WORK_OF_A_SIGN)
    with suppress(ArithmeticError):
        return sign(substitute(form, point))  # type: ignore[arg-type]
    return None


def _spans(roots: list[Real], is_whole: bool, turn: int) -> Iterator[tuple[End, End, Real]]:
    share = SHARES[turn % len(SHARES)]
    ends: list[End] = [MINUS_INFINITE, *roots, INFINITE]
    for low, high in pairwise(ends):
        if not is_whole:
            yield low, high, _across(low, high, share)
            continue
        first = low if isinstance(low, Infinite) else floor(low) + 1
        last = high if isinstance(high, Infinite) else ceiling(high) - 1
        step = turn and (turn if turn < 4 else share.denominator % _FARTHEST_WHOLE)
        if isinstance(first, Infinite):
            yield first, last, -step if isinstance(last, Infinite) else last - step
        elif isinstance(last, Infinite):
            yield first, last, first + step
        elif first <= last:
            yield first, last, first + step % (last - first + 1)
        if type(high) is int:
            yield high, high, high


def _across(low: End, high: End, share: Fraction) -> Real:
    """A rational strictly between them."""
    middle = between(low, high)
    if share == SHARES[0]:
        return middle
    if isinstance(low, Infinite):
        return add(middle - share)
    start = low if isinstance(low, Exact) else between(low, middle)
    stop = high if isinstance(high, Exact) else between(middle, high)
    return add(start + (stop - start) * share)


@lru_cache(maxsize=256)
def _projected(forms: tuple[Real, ...], order: tuple[str, ...]) -> list[list[Real]]:
    """For each unknown, the forms whose roots in it bound the cells, given those before it."""
    name = order[-1]
    own = [form for form in forms if name in letters_of(form)]
    if len(order) == 1:
        return [own]
    others = [form for form in forms if name not in letters_of(form)]
    others += [guard for form in _shadows(own, name) for guard in guards(form)]
    return [*_projected(tuple(dict.fromkeys(others)), order[:-1]), own]


def _shadows(forms: list[Real], name: str) -> Iterator[Real]:
    """Forms without the unknown, at whose zeros its roots appear, leave or meet."""
    field = Field.holding(forms)
    holders = [each for each in field.generators if name in letters_of(each)]
    if holders != [letter(name)]:
        finder = RootFinder(name)
        roots = [root for form in forms for root in finder.roots(form)]
        yield from finder.provisos
        yield from (edge for root in roots for edge in edges(root))
        yield from (a - b for a, b in combinations(roots, 2))
        return
    place = field.generators.index(holders[0])
    polynomials = [field.parts(field.element(form))[0] for form in forms]
    pairs = [*((p, p.derivative(place)) for p in polynomials), *combinations(polynomials, 2)]
    for first, second in pairs:
        Budget().spend((len(first) * len(second)) ** 2 * 10 + _WORK_OF_A_CELL)
        # With a polynomial's own derivative, this has its leading coefficient as a factor.
        yield field.closed(first.resultant(second, field.ring.names()[place]))
