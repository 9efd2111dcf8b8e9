"""Formulas as a book writes them, with no idle factors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from bayesspec.numbers.rounding import terminating
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import Value, is_real
from bayesspec.query.tree import Const, Expr, Op, Symbol, op, operands, product_of
from bayesspec.solve.steps.step import is_decimal

ZERO, ONE = Const(0), Const(1)
K, N, P = map(Symbol, "knp")
_LONGEST_NUMBER = 10**7


def number(value: Value, decimal: bool = False) -> Const:
    """A number of the working's own, spelled as a fraction unless the author works in decimals."""
    if isinstance(value, Fraction) and value.denominator == 1:
        return Const(value.numerator)
    if not isinstance(value, Fraction) or value.denominator > _LONGEST_NUMBER:
        return Const(value)  # type: ignore[arg-type]
    is_decimal_too = decimal and terminating(value) is not None
    return Const(value, label_text(value) if is_decimal_too else value_text(value))


def rest_of(chance: Const) -> Const:
    assert is_real(chance.value)
    return number(1 - chance.value, is_decimal(chance) or not chance.written)


def choose(n: int, k: int) -> Expr:
    return op("C", Const(n), Const(k))


def ways_to_choose(n: int, k: int) -> Expr:
    """C(n, k) as a factor, where books write the easy ones as numbers."""
    return ONE if k in (0, n) else Const(n) if k == 1 else choose(n, k)


def factorial(n: int) -> Expr:
    return op("factorial", Const(n)) if n > 1 else ONE


def falling(n: int, k: int) -> Expr:
    """The number of ways to arrange k of n things."""
    return factorial(n) if k == n > 2 else times(*(Const(n - i) for i in range(k)))


def orders(repeats: Sequence[int]) -> Expr:
    """The number of orders of things that come in sets of these sizes."""
    sizes = [size for size in repeats if size]
    if len(sizes) <= 2:
        return choose(sum(sizes), sizes[0]) if len(sizes) == 2 else ONE
    return over(factorial(sum(sizes)), times(*map(factorial, sizes)))


def power(base: Expr, exponent: int) -> Expr:
    if base == ONE or not exponent:
        return ONE
    return base if exponent == 1 else op("^", base, Const(exponent))


def times(*factors: Expr) -> Expr:
    return product_of(f for factor in factors for f in operands(factor, "*") if f != ONE)


def powers(factors: Iterable[Expr]) -> Expr:
    """A product in which a factor that repeats is a power."""
    return times(*(power(factor, count) for factor, count in Counter(factors).items()))


def over(top: Expr, bottom: Expr) -> Expr:
    return top if bottom == ONE else op("/", top, bottom)


def signed_sum(terms: Iterable[tuple[bool, Expr]]) -> Expr:
    """The terms from left to right, each added or, if its flag is false, taken away."""
    total: Expr | None = None
    for is_added, term in terms:
        if total is None:
            total = term if is_added else op("neg", term)
        elif is_added and type(total) is Op and total.op == "+":
            total = Op("+", (*total.args, term))
        else:
            total = op("+" if is_added else "-", total, term)
    return ZERO if total is None else total


def less(first: Expr, *others: Expr) -> Expr:
    return signed_sum([(True, first), *((False, other) for other in others)])


def length(formula: Expr | None) -> int:
    """How many numbers a reader meets. A long sum or product is written with dots."""
    if type(formula) is not Op:
        return int(formula is not None)
    if len(formula.args) > 12 and formula.op in ("+", "*"):
        return (6 if formula.op == "+" else 3) * length(formula.args[-1])
    return sum(map(length, formula.args))
