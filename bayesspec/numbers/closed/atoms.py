"""What closed forms are made of, and their values in decimals."""

from collections.abc import Hashable, Mapping
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext, localcontext
from math import factorial
from typing import Any, NamedTuple

from bayesspec.core.errors import Fault, SpecError
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import too_many_digits
from bayesspec.numbers.special import SPECIAL
from bayesspec.numbers.values import Exact, Real


class Atom(NamedTuple):
    """A number that is not taken apart, though it may be raised to any power.

    It is a `prime` (or −1), a `letter` with its name, a `sum` in brackets, a `rounded` decimal, or
    one of `special.SPECIAL` with its arguments.
    """

    kind: str
    args: tuple[Any, ...] = ()


# Atoms with their exponents; and a sum of such products, each with its coefficient.
Monomial = frozenset[tuple[Atom, Real]]
Terms = dict[Monomial, Exact]
E, PI = Atom("e"), Atom("pi")
# So many digits may cancel in a sum, at each attempt in turn.
_GUARDS = (12, 60, 400)
_LAST_GUARD = 3000
_SMALL_FACTORIAL = 1000
_NOISY_DIGITS = 5


class Unsolved(SpecError):
    """No method that we have applies."""

    def __init__(self, message: Message | None = None) -> None:
        super().__init__(Fault("unsupported", message or Message("laws.unsolved")))


class _DigitsLost(Exception):
    pass


def decimals(digits: int) -> Any:
    """A `with` block in which decimals have so many digits, and any size."""
    return localcontext(Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX))


def estimate(form: Real, digits: int, letters: Mapping[Hashable, Decimal] = {}) -> Decimal:
    """Its value to so many digits. A sum that cancels to hundreds of digits is taken to be 0."""
    for guard in (*_GUARDS, _LAST_GUARD):
        try:
            with decimals(digits + guard + _GUARDS[0]):
                return _Estimator(letters, guard).value(form)
        except _DigitsLost:
            continue
    raise too_many_digits()


class _Estimator:
    def __init__(self, letters: Mapping[Hashable, Decimal], guard: int) -> None:
        self.letters, self.guard = letters, guard
        self.known: dict[Atom, Decimal] = {}

    def value(self, form: Any) -> Decimal:
        if isinstance(form, Exact):
            return _leading_digits(form.numerator) / _leading_digits(form.denominator)
        parts = []
        for monomial, coefficient in form.terms.items():
            part = self.value(coefficient)
            for atom, exponent in monomial:
                part *= self._power(atom, exponent)
            parts.append(part)
        total, largest = sum(parts, Decimal(0)), max(map(abs, parts))
        if len(parts) == 1 or not largest:
            return total
        lost = largest.adjusted() - total.adjusted() if total else getcontext().prec
        if lost <= _GUARDS[0]:
            return total
        atoms = {atom for monomial in form.terms for atom, _ in monomial}
        trusted = [_digits_of(atom) for atom in atoms if atom.kind == "rounded"]
        if trusted and lost > min(trusted) - _NOISY_DIGITS:
            return Decimal(0)
        if lost <= self.guard:
            return total
        # By Lindemann's theorem, a sum of different powers of e is never 0.
        if self.guard < _GUARDS[-1] or (atoms == {E} and not self.letters):
            raise _DigitsLost
        return Decimal(0)

    def _power(self, atom: Atom, exponent: Real) -> Decimal:
        if atom == E:
            return self.value(exponent).exp()
        if atom not in self.known:
            self.known[atom] = self._atom(atom)
        base = self.known[atom]
        power = exponent if type(exponent) is int else self.value(exponent)
        if not base and power <= 0:
            if power:
                raise ZeroDivisionError
            return Decimal(1)
        if isinstance(exponent, Exact) and exponent.denominator == 2:
            return base.sqrt() ** exponent.numerator
        if isinstance(exponent, Exact) and base < 0 and exponent.denominator % 2:
            return (-base) ** power * (-1 if exponent.numerator % 2 else 1)
        return base**power

    def _atom(self, atom: Atom) -> Decimal:
        kind, args = atom
        if kind == "letter":
            if args[0] not in self.letters:
                raise Unsolved
            return self.letters[args[0]]
        if kind == "rounded":
            return Decimal(args[0])
        values = [self.value(arg) for arg in args]
        if kind == "ln" and not values[0]:
            raise ArithmeticError
        if kind == "factorial" and 0 <= values[0] < _SMALL_FACTORIAL and not values[0] % 1:
            return +Decimal(factorial(int(values[0])))
        return SPECIAL[kind](*values) if kind in SPECIAL else values[0]


def _digits_of(rounded: Atom) -> int:
    return len(rounded.args[0].as_tuple().digits)


def _leading_digits(number: int) -> Decimal:
    """Turning all of a very long number into a decimal would be slow."""
    dropped = number.bit_length() - 4 * getcontext().prec - 1000
    return Decimal(number >> dropped) * Decimal(2) ** dropped if dropped > 0 else Decimal(number)
