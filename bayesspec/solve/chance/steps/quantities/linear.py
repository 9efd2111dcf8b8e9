"""A quantity as a constant plus multiples of others."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, cast

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import Exact, is_open
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Op, Var, leaves, walk
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions
from bayesspec.solve.chance.steps.formulas import number, signed_sum, times
from bayesspec.solve.chance.steps.meaning import is_op
from bayesspec.solve.steps.notes import Note, Several, note
from bayesspec.solve.steps.step import is_decimal


class WeightedSum(NamedTuple):
    terms: dict[Expr, Exact]
    constant: Exact
    decimal: bool

    def size(self, value: Exact) -> Const:
        return number(value if _is_added(value) else -value, self.decimal)

    def applied(self, measure: Callable[[Expr], Expr]) -> Expr:
        """The same sum, with each quantity replaced by a measure of it."""
        parts = [(_is_added(c), times(self.size(c), measure(x))) for x, c in self.terms.items()]
        if self.constant:
            place = len(parts) if parts and parts[0][0] else 0
            parts.insert(place, (_is_added(self.constant), self.size(self.constant)))
        return signed_sum(parts)


def _is_added(coefficient: Exact) -> bool:
    """An unknown keeps the sign that it is written with."""
    return is_open(coefficient) or coefficient > 0


def weighted_sums(deriver: ChanceDeriver, quantity: Expr) -> Iterator[WeightedSum]:
    """In terms of the quantities that the author named, and of the plainest ones."""
    decimal = any(type(node) is Const and is_decimal(node) for node in walk(quantity))
    found = []
    for is_whole in (lambda part: part != quantity and deriver.is_named(part), lambda part: False):
        terms = {x: c for x, c in _expanded(quantity, is_whole).items() if c}
        constant = terms.pop(_UNIT, 0)
        form = WeightedSum(terms, constant, decimal)
        if form not in found and quantity not in terms:
            found.append(form)
            yield form


def is_indicator(quantity: Expr) -> bool:
    return type(quantity) is Op and quantity.op == "count" and len(quantity.args) == 1


def is_by_cases(quantity: Expr) -> bool:
    """Whether it is like a prize, whose own table a book draws up first."""
    return any(is_op(node, "if") or is_indicator(node) for node in walk(quantity))


def like_terms(deriver: ChanceDeriver, form: WeightedSum, known: Conditions) -> dict[Expr, Expr]:
    """For each term, the first that has the same distribution, such as another fair die."""

    def law(term: Expr) -> object:
        is_plain = type(term) is Var and not term.field and not known
        row = deriver.row(term, ()) if type(term) is Var and is_plain else None
        return frozenset(row.weights.items()) if row else term

    firsts: dict[object, Expr] = {}
    return {term: firsts.setdefault(law(term), term) for term in form.terms}


def likeness(firsts: dict[Expr, Expr]) -> tuple[Note, ...]:
    sets = ([x for x in firsts if firsts[x] == first] for first in dict.fromkeys(firsts.values()))
    return tuple(note("methods.same-law", all=Several(tuple(s))) for s in sets if len(s) > 1)


_UNIT = Const(1)


def _expanded(expr: Expr, is_whole: Callable[[Expr], bool]) -> dict[Expr, Exact]:
    if not leaves(expr):
        value = evaluate(expr)
        return (
            {_UNIT: cast(Exact, value)} if isinstance(value, Exact) or is_open(value) else {expr: 1}
        )
    if type(expr) is not Op or expr.op not in ("+", "-", "neg", "*", "/") or is_whole(expr):
        return {expr: 1}
    parts = [_expanded(arg, is_whole) for arg in expr.args]
    if expr.op in ("*", "/"):
        random = [part for part in parts if set(part) != {_UNIT}]
        if len(random) != 1 or (expr.op == "/" and not parts[1].get(_UNIT)):
            return {expr: 1}
        if expr.op == "/" and random[0] is parts[1]:
            return {expr: 1}
        scale: Any = Fraction(1)
        for part in (part for part in parts if part is not random[0]):
            scale *= part[_UNIT] if expr.op == "*" else divide(1, part[_UNIT])
        return {x: c * scale for x, c in random[0].items()}
    total: dict[Expr, Exact] = {}
    for n, part in enumerate(parts):
        sign = -1 if expr.op == "neg" or (expr.op == "-" and n) else 1
        for x, c in part.items():
            total[x] = total.get(x, 0) + sign * c
    return total
