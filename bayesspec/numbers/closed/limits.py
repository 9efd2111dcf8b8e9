"""A closed form's limit at the end of an interval, by the growth of each of its terms."""

from collections.abc import Hashable
from fractions import Fraction

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Atom, Monomial, Unsolved
from bayesspec.numbers.closed.forms import ONE, add, expanded, letter, powers_of, simplified, term
from bayesspec.numbers.closed.roots import Witness, by_part, coefficients, holds
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Exact, Infinite, Real, sign

End = Real | Infinite
# As t grows, a term is like exp(Σ c tᵖ) tᵃ (ln t)ᵇ. Each c is under (2, p), a under (1, 0), and b
# under (0, 0), so that the greatest key that has a value decides.
Growth = dict[tuple[int, Exact], Real]
_POWER, _LOGARITHM = (1, 0), (0, 0)
_T = ("t",)
_FAST: Growth = {(2, 10**9): -1}


def limit(form: Real, name: Hashable, end: End, side: int, witness: Witness) -> End:
    """As the letter rises to the end (`side` is 1), or falls to it (−1).

    >>> limit(f.exp(-letter("x")) * letter("x") + 2, "x", INFINITE, 1, Witness())
    2
    """
    t = letter(_T)
    if isinstance(end, Infinite):
        far = side * t
    else:
        try:
            return f.substitute(form, {name: end})
        except (ArithmeticError, Unsolved):
            far = end - divide(side, t)
    finite: list[Real] = []
    growing: list[tuple[Growth, Real]] = []
    for part, coefficient in by_part(expanded(f.substitute(form, {name: far}), _T), _T).items():
        growth, size = _leading(part, witness)
        if (direction := _direction(growth, witness)) >= 0 and size is None:
            raise Unsolved
        if size is not None and direction > 0:
            growing.append((growth, size * coefficient))
        elif size is not None and direction == 0:
            finite.append(size * coefficient)
    if not growing:
        return simplified(add(*finite))
    return INFINITE if witness.sign(_fastest(growing, witness)[1]) > 0 else MINUS_INFINITE


def _fastest(terms: list[tuple[Growth, Real]], witness: Witness) -> tuple[Growth, Real]:
    """The greatest growth among the terms of a sum, and its constant, which must not cancel."""
    best, constant = terms[0]
    for growth, size in terms[1:]:
        if (lead := _direction(_joined(growth, best, -1), witness)) >= 0:
            best, constant = growth, size if lead else constant + size
    if not witness.sign(constant):
        raise Unsolved
    return best, constant


def _joined(first: Growth, second: Growth, times: Real) -> Growth:
    return {key: first.get(key, 0) + times * second.get(key, 0) for key in first | second}


def _direction(growth: Growth, witness: Witness) -> int:
    signs = (witness.sign(growth[key]) for key in sorted(growth, reverse=True))
    return next(filter(None, signs), 0)


def _leading(part: Monomial, witness: Witness) -> tuple[Growth, Real | None]:
    """A product's growth, and the constant before it; None if it swings."""
    growth: Growth = {}
    size: Real | None = 1
    for atom, exponent in powers_of(part):
        if not holds(atom, _T):
            growth = _joined(growth, _rates(exponent), f.ln(term([(atom, 1)])))
            continue
        own, constant = _of_atom(atom, witness)
        if by_part(exponent, _T).keys() != {ONE} or (constant is None and sign(exponent) < 0):
            raise Unsolved
        growth = _joined(growth, own, exponent)
        size = None if size is None or constant is None else size * f.power(constant, exponent)
    return growth, size


def _rates(exponent: Real) -> Growth:
    rates: Growth = {}
    for part, coefficient in by_part(exponent, _T).items():
        powers = dict(part)
        degree = powers.pop(Atom("letter", (_T,)), 0)
        if powers or not isinstance(degree, Exact):
            raise Unsolved
        if degree > 0:
            rates[2, degree] = coefficient
    return rates


def _of_atom(atom: Atom, witness: Witness) -> tuple[Growth, Real | None]:
    if atom.kind == "letter":
        return {_POWER: 1}, 1
    if atom.kind in ("sin", "cos"):
        return {}, None
    inside = atom.args[-1]
    if atom.kind == "sum":
        terms = [(*_leading(part, witness), c) for part, c in by_part(inside, _T).items()]
        if any(size is None for _, size, _ in terms):
            raise Unsolved
        return _fastest([(growth, c * (size or 0)) for growth, size, c in terms], witness)
    if atom.kind == "ln" and coefficients(inside, _T) == [0, 1]:
        return {_LOGARITHM: 1}, 1
    reached = limit(inside, _T, INFINITE, 1, witness)
    if not isinstance(reached, Infinite):
        if atom.kind == "ln" and not reached:
            raise Unsolved
        if value := f.ATOM_KINDS[atom.kind].make(*atom.args[:-1], reached):
            return {}, value
    elif atom.kind == "arctan":
        return {}, f.pi * Fraction(sign(reached), 2)
    elif atom.kind == "Phi" and reached is INFINITE:
        return {}, 1
    elif atom.kind in ("Phi", "gamma-tail"):
        return dict(_FAST), 1
    raise Unsolved
