"""Powers and functions of closed forms; putting values for letters; derivatives.

A function with no value there raises ArithmeticError, as in `arithmetic`.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from bayesspec.numbers.arithmetic import compare, divide, rational_or_decimal
from bayesspec.numbers.closed.atoms import PI, Atom, E, Unsolved, estimate
from bayesspec.numbers.closed.forms import (
    ClosedForm,
    add,
    each_term,
    expanded,
    exponential,
    factored,
    from_number,
    letters_of,
    multiply,
    powers_of,
    rounded,
    simplified,
    sort_key,
    term,
    terms_of,
    whole_power,
)
from bayesspec.numbers.values import Exact, Number, Real, is_open, sign

HALF = Fraction(1, 2)
pi = term([(PI, 1)])
_LARGEST_TRIED_FACTOR = 1000
_LARGEST_EXACT_FACTORIAL = 12_000
# Past this, a table's Φ(z) is all nines, and the tail itself is the number to keep.
_FAR_TAIL = 6
_POSITIVE = ("e", "pi", "prime", "rounded", "Phi")
# The sines of the multiples of π/12 that a student knows, as squares.
_SQUARED_SINES: dict[int, Exact] = {0: 0, 2: Fraction(1, 4), 3: HALF, 4: Fraction(3, 4), 6: 1}


def _call(kind: str, *args: Real) -> Real:
    return term([(Atom(kind, tuple(map(expanded, args))), 1)])


def _only_atom(form: Real, kind: str) -> Atom | None:
    atoms = [atom for monomial in terms_of(form) for atom, _ in monomial]
    is_alone = len(atoms) == 1 and atoms[0].kind == kind and form == term([(atoms[0], 1)])
    return atoms[0] if is_alone else None


@lru_cache(maxsize=1024)
def _primes(number: int) -> dict[int, int]:
    """What has no small factor, and is no square, counts as a prime."""
    found: dict[int, int] = {}
    for factor in range(2, min(_LARGEST_TRIED_FACTOR, math.isqrt(number) + 1)):
        while number % factor == 0:
            number, found[factor] = number // factor, found.get(factor, 0) + 1
    if number > 1:
        root = math.isqrt(number)
        found |= {root: 2} if root * root == number else {number: 1}
    return found


def _positive_parts(form: Real) -> Iterator[tuple[Atom, Real]]:
    """Powers whose product it is, each of an atom that is positive wherever the form is."""
    content, common, rest = factored(form)
    for number, direction in ((abs(content.numerator), 1), (content.denominator, -1)):
        yield from ((Atom("prime", (p,)), n * direction) for p, n in _primes(number).items())
    doubtful = {
        atom: exponent
        for atom, exponent in common.items()
        if (atom.kind not in _POSITIVE or atom.args == (-1,)) and not _is_positive(atom)
    }
    yield from (pair for pair in common.items() if pair[0] not in doubtful)
    if len(doubtful) == 1 and rest == 1:
        ((atom, exponent),) = doubtful.items()
        is_odd = type(exponent) is int and exponent % 2
        if content > 0 and (is_odd or type(exponent) is not int):
            yield atom, exponent
            return
        if is_odd and atom.kind == "sum":
            yield Atom("sum", (-atom.args[0],)), exponent
            return
    if (left := multiply(term(doubtful.items(), sign(content)), rest)) != 1:
        yield Atom("sum", (left,)), 1


def _is_positive(atom: Atom) -> bool:
    return not letters_of(alone := term([(atom, 1)])) and sign(alone) > 0


def power(base: Real, exponent: Real) -> Real:
    """
    >>> power(12, HALF) == 2 * power(3, HALF)
    True
    """
    if type(exponent) is int:
        return whole_power(base, exponent)
    if isinstance(exponent, Exact) and exponent.denominator == 1:
        return whole_power(base, exponent.numerator)
    if not letters_of(base) and (direction := sign(base)) <= 0:
        if not direction:
            return whole_power(0, sign(exponent))
        if isinstance(exponent, Exact) and exponent.denominator % 2:
            return power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        if not letters_of(exponent):
            raise ArithmeticError
        return multiply(term([(Atom("prime", (-1,)), exponent)]), power(-base, exponent))
    exponents = [(atom, expanded(multiply(own, exponent))) for atom, own in _positive_parts(base)]
    return multiply(*(exp(own) if atom == E else term([(atom, own)]) for atom, own in exponents))


def sqrt(form: Real) -> Real:
    return power(form, HALF)


def exp(form: Real) -> Real:
    """A logarithm in the exponent comes down as a base."""
    plain, powers = [], []
    for part in each_term(expanded(form)):
        ((monomial, coefficient),) = terms_of(part).items()
        logs = [
            atom for atom, exponent in powers_of(monomial) if (atom.kind, exponent) == ("ln", 1)
        ]
        if logs:
            powers.append(power(logs[0].args[0], term(monomial - {(logs[0], 1)}, coefficient)))
        else:
            plain.append(part)
    return multiply(exponential(add(*plain)), *powers)


def ln(form: Real) -> Real:
    if not letters_of(form) and sign(form) <= 0:
        raise ArithmeticError
    return add(
        *(
            multiply(exponent, 1 if atom == E else _call("ln", term([(atom, 1)])))
            for atom, exponent in _positive_parts(form)
        )
    )


def normal_cdf(z: Real) -> Real:
    if inner := _only_atom(z, "invPhi"):
        return inner.args[0]  # type: ignore[no-any-return]
    if letters_of(z := expanded(z)):
        first = min((m for m in terms_of(z) if letters_of(term(m))), key=sort_key)
        return _call("Phi", z) if terms_of(z)[first] > 0 else 1 - normal_cdf(-z)
    if is_open(z):
        first = min(
            (m for m in terms_of(z) if is_open(term(m))), key=lambda m: (len(m), sort_key(m))
        )
        return _call("Phi", z) if terms_of(z)[first] > 0 else 1 - normal_cdf(-z)
    if not sign(z):
        return HALF
    if (sign(z) < 0) == (abs(estimate(z, 5)) <= _FAR_TAIL):
        return 1 - normal_cdf(-z)
    return _call("Phi", z)


def normal_quantile(p: Real) -> Real:
    if is_open(p):
        return _call("invPhi", p)
    if sign(p) <= 0 or sign(1 - p) <= 0:
        raise ArithmeticError
    if inner := _only_atom(p, "Phi"):
        return inner.args[0]  # type: ignore[no-any-return]
    if inner := _only_atom(1 - p, "Phi"):
        return -inner.args[0]  # type: ignore[no-any-return]
    if not (side := compare(p, HALF)):
        return 0
    is_far = estimate(p * (1 - p), 5) < 1e-9
    return -_call("invPhi", 1 - p) if (side < 0) != is_far else _call("invPhi", p)


def _known_sine(angle: Real) -> Real | None:
    twelfths = divide(angle * 12, pi)
    if type(twelfths) is not int:
        return None
    square = _SQUARED_SINES.get(min(twelfths % 12, -twelfths % 12))
    return None if square is None else sqrt(square) * (1 if twelfths % 24 < 12 else -1)


def sin(angle: Real) -> Real:
    if inner := _only_atom(angle, "arcsin"):
        return inner.args[0]  # type: ignore[no-any-return]
    return _call("sin", angle) if (known := _known_sine(angle)) is None else known


def cos(angle: Real) -> Real:
    if inner := _only_atom(angle, "arcsin"):
        return sqrt(1 - inner.args[0] * inner.args[0])
    return _call("cos", angle) if (known := _known_sine(angle + pi * HALF)) is None else known


def _angle(kind: str, value: Real, squared_sine: Real) -> Real:
    if letters_of(value):
        return _call(kind, value)
    if sign(value) < 0:
        return -_angle(kind, -value, squared_sine)
    if compare(squared_sine, 1) > 0:
        raise ArithmeticError
    twelfths = [n for n, square in _SQUARED_SINES.items() if square == squared_sine]
    return pi * Fraction(twelfths[0], 12) if twelfths else _call(kind, value)


def arcsin(value: Real) -> Real:
    return _angle("arcsin", value, value * value)


def arctan(value: Real) -> Real:
    return _angle("arctan", value, divide(value * value, 1 + value * value))


def factorial(number: Real) -> Real:
    """Γ(x + 1), for any x but a negative whole number."""
    if not isinstance(number, Exact):
        return _call("factorial", number)
    if abs(Fraction(number)) > _LARGEST_EXACT_FACTORIAL // number.denominator**3 + 100:
        return rounded(_call("factorial", number))
    whole = math.floor(number)
    if number == whole:
        if whole < 0:
            raise ZeroDivisionError
        return math.factorial(whole)
    part = number - whole
    least = sqrt(pi) * HALF if part == HALF else _call("factorial", part)
    steps = math.prod(part + n for n in range(min(whole, 0) + 1, max(whole, 0) + 1))
    return least * steps if whole >= 0 else divide(least, steps)


def choose(among: Real, chosen: Real) -> Real:
    if type(chosen) is int and type(among) is int and 0 <= among <= _LARGEST_EXACT_FACTORIAL:
        return math.comb(among, chosen) if chosen >= 0 else 0
    if type(chosen) is int and 0 <= chosen <= (8 if is_open(among) else 1000):
        return divide(multiply(*(among - n for n in range(chosen))), math.factorial(chosen))
    return divide(factorial(among), multiply(factorial(chosen), factorial(among - chosen)))


def beta_cdf(a: Real, b: Real, x: Real) -> Real:
    """At a number, the smaller tail is the one that is kept. So it is for `gamma_tail`."""
    if x in (0, 1):
        return x
    if not letters_of(add(a, b)) and not letters_of(x) and compare(x, divide(a, a + b)) > 0:
        return 1 - _call("beta-cdf", b, a, 1 - x)
    return _call("beta-cdf", a, b, x)


def gamma_tail(shape: Real, x: Real) -> Real:
    if x and not letters_of(shape) and not letters_of(x) and compare(x, shape) < 0:
        return 1 - _call("gamma-cdf", shape, x)
    return _call("gamma-tail", shape, x) if x else 1


def _normal_density(z: Real) -> Real:
    return divide(exp(z * z * -HALF), sqrt(2 * pi))


def _beta_density(a: Real, b: Real, x: Real) -> Real:
    constant = divide(factorial(a + b - 1), factorial(a - 1) * factorial(b - 1))
    return multiply(constant, power(x, a - 1), power(1 - x, b - 1))


def _gamma_density(shape: Real, x: Real) -> Real:
    return divide(multiply(power(x, shape - 1), exp(-x)), factorial(shape - 1))


class AtomKind(NamedTuple):
    """How an atom is made from its arguments, and its slope in the last of them."""

    make: Callable[..., Real]
    slope: Callable[..., Real] | None = None


ATOM_KINDS: dict[str, AtomKind] = {
    "sum": AtomKind(lambda inside: inside, lambda inside: 1),
    "ln": AtomKind(ln, lambda x: divide(1, x)),
    "Phi": AtomKind(normal_cdf, _normal_density),
    "invPhi": AtomKind(normal_quantile, lambda p: divide(1, _normal_density(normal_quantile(p)))),
    "sin": AtomKind(sin, cos),
    "cos": AtomKind(cos, lambda x: -sin(x)),
    "arcsin": AtomKind(arcsin, lambda x: power(1 - x * x, -HALF)),
    "arctan": AtomKind(arctan, lambda x: divide(1, 1 + x * x)),
    "factorial": AtomKind(factorial),
    "beta-cdf": AtomKind(beta_cdf, _beta_density),
    "gamma-cdf": AtomKind(lambda shape, x: 1 - gamma_tail(shape, x)),
    "gamma-tail": AtomKind(gamma_tail, lambda shape, x: -_gamma_density(shape, x)),
}


SPECIAL_FUNCTIONS: dict[str, Callable[[Real], Real]] = {
    **{name: ATOM_KINDS[name].make for name in ("Phi", "invPhi", "sin", "cos", "arcsin", "arctan")},
    "tan": lambda x: divide(sin(x), cos(x)),
    "Gamma": lambda x: factorial(x - 1),
}


def special_value(name: str, number: Number) -> Number:
    """For arithmetic in decimals, where a multiple of π comes rounded."""
    if is_open(number) and type(number) is not ClosedForm:
        raise Unsolved
    argument = from_number(number)
    if name in ("sin", "cos", "tan") and isinstance(number, Decimal):
        twelfths = divide(argument * 12, pi)
        nearest = round(estimate(twelfths, 20))
        argument = argument if compare(twelfths, nearest) else pi * Fraction(nearest, 12)
    value = SPECIAL_FUNCTIONS[name](argument)
    return value if letters_of(value) else rational_or_decimal(value)


def substitute(form: Real, values: Mapping[Hashable, Real]) -> Real:
    """With these values for some of its letters."""
    if type(form) is not ClosedForm or form.letters.isdisjoint(values):
        return form
    parts, bases = [], {}
    for monomial, coefficient in form.terms.items():
        kept, changed = [], []
        for atom, exponent in powers_of(monomial):
            if atom not in bases:
                bases[atom] = _base(atom, values)
            if (base := bases[atom]) is None and letters_of(exponent).isdisjoint(values):
                kept.append((atom, exponent))
            elif base is _POLE:
                changed.append(whole_power(0, -sign(exponent)))
            elif atom == E:
                changed.append(exp(substitute(exponent, values)))
            else:
                base = term([(atom, 1)]) if base is None else base
                changed.append(power(base, substitute(exponent, values)))
        parts.append(multiply(term(kept, coefficient), *changed))
    return simplified(add(*parts))


# It stands for the factorial of a negative whole number, whose reciprocal is 0.
_POLE = ClosedForm({})


def _base(atom: Atom, values: Mapping[Hashable, Real]) -> Real | None:
    if atom.kind == "letter":
        return values.get(atom.args[0])
    if all(letters_of(arg).isdisjoint(values) for arg in atom.args):
        return None
    args = [substitute(arg, values) for arg in atom.args]
    if atom.kind == "factorial" and type(args[0]) is int and args[0] < 0:
        return _POLE
    return ATOM_KINDS[atom.kind].make(*args)


def derivative(form: Real, name: Hashable) -> Real:
    parts = []
    for monomial, coefficient in terms_of(form).items() if name in letters_of(form) else ():
        for atom, exponent in powers_of(monomial):
            if name in letters_of(exponent):
                rate = multiply(derivative(exponent, name), ln(term([(atom, 1)])))
                parts.append(multiply(term(monomial, coefficient), rate))
            if slope := _slope(atom, name):
                lowered = term((dict(monomial) | {atom: exponent - 1}).items(), coefficient)
                parts.append(multiply(lowered, exponent, slope))
    return simplified(add(*parts))


def _slope(atom: Atom, name: Hashable) -> Real:
    if atom.kind == "letter":
        return int(atom.args[0] == name)
    depends = [name in letters_of(arg) for arg in atom.args]
    if not any(depends):
        return 0
    if any(depends[:-1]) or not (slope := ATOM_KINDS[atom.kind].slope):
        raise Unsolved
    return multiply(slope(*atom.args), derivative(atom.args[-1], name))
