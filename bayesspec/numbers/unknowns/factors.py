"""A formula in unknowns taken apart: its factors, and the two guises of its letters."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Atom
from bayesspec.numbers.closed.forms import (
    ClosedForm,
    Held,
    add,
    each_term,
    expanded,
    letters_of,
    multiply,
    term,
    terms_of,
)
from bayesspec.numbers.unknowns.field import Field, RationalFunction
from bayesspec.numbers.values import Exact, Real, is_open

_POSITIVE = ("e", "Phi", "factorial", "rounded", "pi")


def _renamed(form: Any, rename: Callable[[Any], Any]) -> Any:
    if type(form) is not ClosedForm or not form.is_open:
        return form

    def changed(atom: Atom) -> Atom:
        if atom.kind == "letter":
            return Atom("letter", (rename(atom.args[0]),))
        return Atom(atom.kind, tuple(_renamed(arg, rename) for arg in atom.args))

    return ClosedForm(
        {
            frozenset((changed(atom), _renamed(e, rename)) for atom, e in monomial): c
            for monomial, c in form.terms.items()
        }
    )


def held(form: Real, whole: Collection[str]) -> Real:
    """As a solver gets it, with its unknowns passing for numbers."""
    return _renamed(form, lambda name: Held(name, name in whole))  # type: ignore[no-any-return]


def released(value: Any) -> Any:
    """What a solver gives, with its unknowns as letters."""
    if isinstance(value, RationalFunction):
        return value.closed
    return _renamed(value, lambda name: name.name if type(name) is Held else name)


class Factored(NamedTuple):
    """The `powers` are of irreducible factors. The number is also `top` over `bottom`."""

    content: Exact
    powers: list[tuple[Real, int]]
    top: Real
    bottom: Real
    is_plain: bool


@lru_cache(maxsize=4096)
def factorized(form: Real) -> Factored:
    field = Field.holding([form])
    top, bottom = field.parts(field.element(form))
    if not top:
        return Factored(0, [], 0, 1, True)
    (over, above), (under, below) = field.factors(top), field.factors(bottom)
    powers = [*above, *((factor, -times) for factor, times in below)]
    content: Any = divide(over, under)
    return Factored(content, powers, field.closed(top), field.closed(bottom), field.is_plain)


def without_idle_letters(form: Real) -> Real:
    """In lowest terms, if letters cancel there."""
    found = factorized(form)
    left = letters_of(found.top) | letters_of(found.bottom)
    return form if left == letters_of(form) else divide(found.top, found.bottom)


def guards(form: Real) -> Iterator[Real]:
    """Irreducible forms such that this one keeps its sign, and exists, while none of them is 0."""
    for factor, _ in factorized(form).powers if letters_of(form) else ():
        (monomial, _), *others = terms_of(factor).items()
        if others or len(monomial) > 1:
            yield from [factor] if letters_of(factor) else []
            continue
        ((atom, exponent),) = monomial
        if atom.kind in _POSITIVE or (atom.kind == "prime" and atom.args != (-1,)):
            continue
        if exponent != 1 and atom.kind != "prime":
            yield from guards(term([(atom, 1)]))
        elif letters_of(factor):
            yield factor


def rationalized(number: Real) -> Real:
    """With no square root in a denominator, where a conjugate takes it away."""
    if type(number) is not ClosedForm or is_open(number):
        return number
    if any(atom.kind not in ("prime", "sum") for atom in number.atoms):
        return number
    found = factorized(number)
    top, bottom = found.top, found.bottom
    if len(terms := list(each_term(bottom))) == 2:
        conjugate = add(terms[0], multiply(terms[1], -1))
        top, bottom = multiply(top, conjugate), multiply(bottom, conjugate)
    return expanded(multiply(top, divide(1, bottom))) if len(terms_of(bottom)) == 1 else number
