"""Closed forms as a textbook sets them: 3x², e⁻²ˣ, Φ(1.5)."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document import numerals
from bayesspec.document.maths import Letter, Maths, Sign, Words, row
from bayesspec.document.symbols import call
from bayesspec.handout.narration.letters import Letters
from bayesspec.handout.narration.notation import (
    ATOM,
    POWER,
    PRODUCT,
    SUM,
    Notation,
    Values,
)
from bayesspec.numbers.closed.forms import ClosedForm
from bayesspec.numbers.values import Exact, Scalar, rational
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    children,
    op,
    operands,
    product_of,
    walk,
)
from bayesspec.solve.laws.spelling import is_spelled, tree_of
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import is_decimal

Leveled = tuple[Maths, int]
_LONGEST_CLOSED, _LARGEST_WHOLE, _MOST_FACTORS = 45, 10**8, 12
_SIGNS: set[Maths] = {Sign("+"), Sign("−")}
THIN = m.Space(0.17)


class AlgebraNotation(Notation):
    def __init__(self, problem: BuiltProblem, letters: Letters) -> None:
        super().__init__(problem, letters)
        model: Any = problem.model
        laws = (law for each in model.declared.values() for law in each.laws.values())
        numbers = [n for law in laws for n in walk(law.density) if type(n) is Const]
        rows = (row for v in model.finite.variables.values() for row in v.rows.values())
        numbers += [n for each in rows for n in each.written.values()]
        # A number of our own is written as the author writes theirs.
        states = (state for v in model.finite.variables.values() for state in v.states)
        self.decimal = (
            any(map(is_decimal, numbers)) or not model.declared or Fraction in map(type, states)
        )

    @contextmanager
    def _in_decimals(self) -> Iterator[None]:
        before, self.decimal = self.decimal, True
        try:
            yield
        finally:
            self.decimal = before

    def state(self, value: Scalar) -> Maths:
        if type(value) is ClosedForm:
            return self(tree_of(value)) if is_short(value) else numerals.rounded(value).maths
        return super().state(value)

    def _operation(self, expr: Op, values: Values) -> Leveled:
        sign, args = expr
        if sign == "=" and args[1][1:] == (args[:1],) and self(args[0]) == self(args[1]):
            return self._leveled(args[0], values)
        if sign == "exp" and args[0] == Const(1):
            return Letter("e"), ATOM
        if sign == "exp":
            return m.Scripted(Letter("e"), above=on_one_line(self(args[0], values))), POWER
        if sign == "^":
            base = self._within(args[0], values, ATOM)
            base = m.Fenced(base, "[", "]") if type(base) is m.Row else base
            return m.Scripted(base, above=on_one_line(self(args[1], values))), POWER
        if sign in ("Phi", "invPhi"):
            with self._in_decimals():
                letter = (
                    m.Scripted(Words("Φ"), above=self(Const(-1))) if sign != "Phi" else Words("Φ")
                )
                return call(letter, self(args[0], values)), ATOM
        if sign in ("ln", "sin", "cos", "tan", "arcsin", "arctan"):
            inside, level = self._leveled(args[0], values)
            if level == ATOM and type(inside) is not m.Row:
                return row(Words(sign), THIN, inside), PRODUCT
        if sign == "/" and args[0][0] == args[1][0] == "sqrt" and not values:
            return self._leveled(op("sqrt", op("/", *(children(a)[0] for a in args))), values)
        if sign == "/" and args[0][0] == "neg" and not values:
            return self._leveled(op("neg", op("/", *children(args[0]), args[1])), values)
        if sign == "/" and type(top := args[0][0]) is int and top < 0 and not values:
            return self._leveled(op("neg", op("/", Const(-top), args[1])), values)
        if sign == "/" and (split := _coefficient_first(*args)) and not values:
            return self._leveled(split, values)
        if sign == "neg" and type(args[0]) is Op and args[0].op in "*/":
            return row(Sign("−"), self(args[0], values)), SUM
        return super()._operation(expr, values)

    def _product(self, args: tuple[Expr, ...], values: Values) -> Maths:
        """Only a number that follows something needs a sign."""
        factors = [
            factor
            for arg in args
            for factor in ([arg] if arg in values or self.naming.has(arg) else operands(arg, "*"))
        ]
        if not values:
            factors = [f for f in factors if type(f) is not Const or f.value != 1] or factors[:1]
            if len(roots := [f for f in factors if f[0] == "sqrt"]) > 1:
                joined = op("sqrt", product_of(children(root)[0] for root in roots))
                factors = [joined if f == roots[0] else f for f in factors if f not in roots[1:]]
        if any(factor in values for factor in factors) or len(factors) > _MOST_FACTORS:
            return super()._product(args, values)
        is_signed = factors[0][0] == "neg" or type(factors[0][0]) in (int, Fraction)
        pieces = [self._within(factors[0], values, SUM if is_signed else PRODUCT)]
        for before, factor in pairwise(factors):
            maths = self._within(factor, values, PRODUCT)
            is_factorial = factor[0] == "factorial" and type(before) is Const
            if _starts_with_number(maths) or _ends_open(pieces[-1]) or is_factorial:
                pieces.append(Sign("·" if _has_letters(before) or _has_letters(factor) else "×"))
            elif type(_first_part(maths)) is Words:
                pieces.append(THIN)
            pieces.append(maths)
        return row(*pieces)

    def _leveled(self, expr: Expr, values: Values) -> Leveled:
        if type(expr) is Const and expr not in values:
            if type(value := expr.value) is ClosedForm:
                if expr.written:
                    return self.name(expr.written), ATOM
                is_written = value.letters or is_short(value)
                return self._leveled(
                    tree_of(value if is_written else value.approximate(20)), values
                )
            if type(value) is Fraction and not expr.written:
                values = {expr: numerals.numeral(value, self.decimal).maths}
        return super()._leveled(expr, values)


def is_short(value: object) -> bool:
    """Whether a closed form is worth printing."""
    if type(value) is not ClosedForm or not is_spelled(value):
        return False
    nodes = list(walk(tree_of(value)))
    numbers = (n.value for n in nodes if type(n) is Const and isinstance(n.value, Exact))
    sizes = (max(abs(n.numerator), n.denominator) for n in numbers)
    return len(nodes) <= _LONGEST_CLOSED and all(size < _LARGEST_WHOLE for size in sizes)


def _coefficient_first(top: Expr, bottom: Expr) -> Expr | None:
    """2e⁻ˣ / 9 is (2/9)e⁻ˣ."""
    factors = operands(top, "*")
    number = factors.pop(0) if type(factors[0][0]) is int else Const(1)
    is_tall = any(
        f[0] in ("exp", "Phi")
        or (f[0] in ("+", "-") and f != top)
        or (f[0] == "^" and type(children(f)[1]) is not Const)
        for f in factors
    )
    if type(bottom[0]) is not int or not is_tall or Const in map(type, factors):
        return None
    return product_of([Const(Fraction(rational(number[0]), bottom[0])), *factors])


def _first_part(maths: Maths) -> Maths:
    if type(maths) is m.Row:
        return _first_part(maths.parts[0])
    return _first_part(maths.base) if type(maths) is m.Scripted else maths


def _starts_with_number(maths: Maths) -> bool:
    return type(_first_part(maths)) in (m.Digits, m.Ratio)


def _ends_open(maths: Maths) -> bool:
    """Whether what follows would be read as part of its argument, as after ln 2."""
    return type(maths) is m.Row and THIN in maths.parts[-2:]


def _has_letters(tree: Expr) -> bool:
    return any(type(node) in (Var, Symbol, Measure) for node in walk(tree))


def on_one_line(maths: Maths) -> Maths:
    """A fraction in an exponent or a limit has a slash, unless a factor follows it."""
    if type(maths) is m.Row:
        pairs = pairwise([*maths.parts, Sign("+")])
        return row(*(on_one_line(part) if after in _SIGNS else part for part, after in pairs))
    if type(maths) is not m.Ratio:
        return maths
    top, bottom = maths.numerator, maths.denominator
    top = m.Fenced(top) if type(top) is m.Row and _SIGNS & set(top.parts[1:]) else top
    return row(top, Sign("/"), m.Fenced(bottom) if type(bottom) is m.Row else bottom)
