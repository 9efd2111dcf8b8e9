"""All the real roots of a formula in one unknown: in closed form if they have one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import by_size, ceiling, compare, divide
from bayesspec.numbers.closed.atoms import Atom, Monomial, Unsolved, decimals, estimate
from bayesspec.numbers.closed.forms import add, from_number, letters_of, multiply, term, terms_of
from bayesspec.numbers.closed.functions import derivative, power, substitute
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.roots import RootFinder, between, by_part, edges
from bayesspec.numbers.unknowns.factors import guards, rationalized
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Exact, Infinite, Real, sign

_MOST_DERIVATIVES = 40
_MOST_ALTERNATING = 200
_MINUS_ONE = Atom("prime", (-1,))
_DIGITS = 50
# A sign is sought at distances from an end of up to 2 to this power, and down to its reciprocal.
_REACH = 48
_WORK_OF_A_TERM = 400


def ascending(numbers: Iterable[Real]) -> list[Real]:
    """Each once, however it is written."""
    order: list[Real] = sorted(dict.fromkeys(numbers), key=by_size)
    return [
        b for a, b in pairwise([None, *order]) if b is not None and (a is None or compare(a, b))
    ]


def real_roots(form: Real, name: str, depth: int = 0) -> list[Real]:
    """Where it is 0 or has a pole, from the least.

    >>> from bayesspec.numbers.closed.forms import letter
    >>> from bayesspec.numbers.closed.functions import exp
    >>> m = letter("m")
    >>> [f"{x.approximate(9):.4f}" for x in real_roots(exp(-m) * (1 + m) - Fraction(1, 2), "m")]
    ['-0.7680', '1.6783']
    """
    return ascending(root for each in guards(form) for root in _of_factor(each, name, depth))


@lru_cache(maxsize=4096)
def _of_factor(form: Real, name: str, depth: int) -> list[Real]:
    if _MINUS_ONE in getattr(form, "atoms", ()):
        return _while_alternating(form, name)
    try:
        found = RootFinder(name).roots(form)
    except Unsolved:
        found = list(_between_turns(form, name, depth))
    return [root for root in map(_plainest, found) if _is_root(form, name, root)]


def _while_alternating(form: Real, name: str) -> list[Real]:
    """With (−1)ⁿ in it, each whole number counts as a root until both parities keep one sign."""

    def with_parity(n: int) -> Real:
        def part(monomial: Monomial) -> Real:
            exponent = substitute(dict(monomial).get(_MINUS_ONE, 0), {name: n})
            return power(-1, exponent) * term(pair for pair in monomial if pair[0] != _MINUS_ONE)

        return add(*(part(monomial) * c for monomial, c in terms_of(form).items()))

    halves = [with_parity(n) for n in (0, 1)]
    if any(_MINUS_ONE in getattr(half, "atoms", ()) for half in halves):
        raise Unsolved
    last = max([0, *(ceiling(x) + 1 for half in halves for x in real_roots(half, name))])
    signs = {sign(substitute(half, {name: last})) for half in halves}
    if len(signs) > 1 or last > _MOST_ALTERNATING:
        raise Unsolved
    return list(range(last + 1))


def _is_root(form: Real, name: str, x: Real) -> bool:
    with suppress(ArithmeticError):
        return not sign(substitute(form, {name: x}))
    return False


def _plainest(root: Real) -> Real:
    if isinstance(root, Exact):
        return root
    near = add(Fraction(estimate(root, 20)).limit_denominator(10**5))
    return rationalized(root) if compare(root, near) else near


def _between_turns(form: Real, name: str, depth: int) -> Iterator[Real]:
    """By Rolle's theorem, it has at most one root between two of its derivative's."""
    if depth > _MOST_DERIVATIVES:
        raise Unsolved
    # Without the exponential in one of its terms, enough derivatives are rid of that term.
    growths = [
        term(pair for pair in part if name in letters_of(pair[1])) for part in by_part(form, name)
    ]
    scaled = form if 1 in growths else multiply(form, divide(1, min(growths, key=repr)))
    cutting = [derivative(scaled, name), *edges(form)]
    cuts = ascending(root for each in cutting for root in real_roots(each, name, depth + 1))
    yield from cuts

    def sign_at(x: Decimal) -> int:
        Budget().spend(_WORK_OF_A_TERM * len(terms_of(form)))
        return sign(estimate(form, 3, {name: x}))

    ends: list[End] = [MINUS_INFINITE, *cuts, INFINITE]
    for low, high in pairwise(ends):
        with suppress(ArithmeticError), decimals(2 * _DIGITS):
            start = estimate(between(low, high), _DIGITS)
            there = sign_at(start)
            tried = (x for end in (low, high) for x in _towards(start, end))
            other = next((x for x in tried if sign_at(x) == -there), None)
            if not there or other is not None:
                yield _bisected(sign_at, start, other if there else start, there)


def _towards(start: Decimal, end: End) -> Iterator[Decimal]:
    for bits in range(0, _REACH + 1, 3):
        if isinstance(end, Infinite):
            yield start + sign(end) * 2**bits
        else:
            yield (there := estimate(end, _DIGITS)) + (start - there) / 2 ** (bits + 1)


def _bisected(
    sign_at: Callable[[Decimal], int], near: Decimal, far: Decimal | None, there: int
) -> Real:
    assert far is not None
    for _ in range(4 * _DIGITS + 2 * _REACH):
        middle = (near + far) / 2
        if abs(near - far) <= abs(middle).scaleb(-_DIGITS):
            break
        near, far = (middle, far) if sign_at(middle) == there else (near, middle)
    return from_number(near, _DIGITS) if near.adjusted() > -_DIGITS else 0
