"""The table of operators and functions of values. Measures such as P(…) are in `measures`."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple

from bayesspec.numbers import arithmetic, combinatorics, infinite
from bayesspec.numbers.arithmetic import by_size, compare
from bayesspec.numbers.infinite import by_signs, if_positive, unchanged
from bayesspec.numbers.spelling import joint_value
from bayesspec.numbers.values import INFINITE, Extended, Number, Pattern, Symbolic, is_number
from bayesspec.query.scope import Sort
from bayesspec.query.tree import Aggregate, Expr, Op

ANY_NUMBER = 10**9
Rule = Callable[..., Any]


class Shape(NamedTuple):
    """How a textbook writes a function. A call with no `text` is named by `notation.NAME`."""

    form: Literal["sign", "call", "brackets", "root", "choose", "arrange", "postfix", "letter"] = (
        "call"
    )
    text: str = ""
    below: str = ""


class Function(NamedTuple):
    """`value` raises ArithmeticError where there is none, and the function is then `partial`.

    A query can call it by name if it has an `arity`: the fewest and the most arguments. It `takes`
    one sort, or any. An aggregate also goes `over_copies`. If it can be taken in parts, their
    results are `joined_by` that operator. Its `limit` is its value where an argument is infinite;
    without one, that is undefined. One that goes `by_order` changes if its terms are shuffled.
    """

    value: Rule
    shape: Shape = Shape()
    arity: tuple[int, int] | None = None
    takes: Sort | None = "number"
    gives: Sort = "number"
    partial: bool = False
    over_copies: bool = False
    joined_by: str = ""
    limit: Rule | None = None
    by_order: bool = False


def _sign(
    value: Rule, partial: bool = False, joined_by: str = "", limit: Rule | None = None
) -> Function:
    shape = Shape("sign")
    return Function(value, shape, partial=partial, joined_by=joined_by, limit=limit or value)


def _of_one(
    value: Rule, shape: Shape, partial: bool = False, limit: Rule | None = None
) -> Function:
    return Function(value, shape, (1, 1), partial=partial, limit=limit)


def _aggregate(
    value: Rule,
    takes: Sort | None,
    gives: Sort = "number",
    joined_by: str = "",
    limit: Rule | None = None,
) -> Function:
    arity = (1, ANY_NUMBER)
    return Function(value, Shape(), arity, takes, gives, False, True, joined_by, limit or value)


def _of_a_row(value: Rule, gives: Sort, takes: Sort = "event", joined_by: str = "") -> Function:
    return _aggregate(value, takes, gives, joined_by)._replace(by_order=True)


def _first(*events: bool) -> Extended:
    return events.index(True) + 1 if True in events else INFINITE


def _runs(events: Sequence[bool]) -> list[int]:
    return [len(list(run)) for holds, run in groupby(events) if holds]


def _logarithm(base: int) -> Function:
    shape = Shape("call", "log", str(base))
    return _of_one(lambda a: arithmetic.logarithm(a, base), shape, True, if_positive)


def _special(name: str, text: str = "", limit: Rule | None = None) -> Function:
    """A function that is a closed form first, and so is exact wherever it is rational."""

    def value(number: Number) -> Number:
        from bayesspec.numbers.closed.functions import special_value

        return special_value(name, number)

    return _of_one(value, Shape("call", text or name), True, limit)


def _always(*values: object) -> bool:
    return True


def _choice(event: bool, then: object, otherwise: object) -> object:
    return then if event else otherwise


def _equal(a: Any, b: Any) -> bool:
    if (type(a) is Decimal and is_number(b)) or (type(b) is Decimal and is_number(a)):
        return compare(a, b) == 0
    if isinstance(a, Symbolic) or isinstance(b, Symbolic):
        return is_number(a) and is_number(b) and compare(a, b) == 0
    return bool(a == b)


def _pattern(*values: object) -> Pattern:
    return tuple(sorted(Counter(values).values(), reverse=True))


_SUM_LIMIT = by_signs(lambda *terms: sum(terms))
_PRODUCT_LIMIT = by_signs(lambda *factors: math.prod(factors))

FUNCTIONS: dict[str, Function] = {
    "and": _sign(lambda *events: all(events), joined_by="and"),
    "or": _sign(lambda *events: any(events), joined_by="or"),
    "not": _sign(lambda event: not event),
    "=": _sign(_equal),
    "!=": _sign(lambda a, b: not _equal(a, b)),
    "<": _sign(lambda a, b: compare(a, b) < 0),
    "<=": _sign(lambda a, b: compare(a, b) <= 0),
    ">": _sign(lambda a, b: compare(a, b) > 0),
    ">=": _sign(lambda a, b: compare(a, b) >= 0),
    "in": _sign(lambda a, *options: any(_equal(a, option) for option in options)),
    "has": _sign(lambda text, word: word in str(text).split()),
    "+": _sign(lambda *terms: arithmetic.total(terms), joined_by="+", limit=_SUM_LIMIT),
    "-": _sign(arithmetic.subtract, limit=by_signs(operator.sub)),
    "*": _sign(lambda *factors: arithmetic.product(factors), joined_by="*", limit=_PRODUCT_LIMIT),
    "/": _sign(arithmetic.divide, partial=True, limit=by_signs(operator.truediv)),
    "^": _sign(arithmetic.power, partial=True, limit=infinite.power),
    "neg": _sign(arithmetic.negate, limit=by_signs(operator.neg)),
    "count": _aggregate(lambda *events: sum(events), "event", joined_by="+"),
    "sum": _aggregate(lambda *terms: arithmetic.total(terms), "number", "number", "+", _SUM_LIMIT),
    "min": _aggregate(lambda *numbers: min(numbers, key=by_size), "number", joined_by="min"),
    "max": _aggregate(lambda *numbers: max(numbers, key=by_size), "number", joined_by="max"),
    "distinct": _aggregate(lambda *values: len(set(values)), None),
    "pattern": _aggregate(_pattern, None, "pattern"),
    "first": _of_a_row(_first, "number"),
    "run": _of_a_row(lambda *events: max(_runs(events), default=0), "number"),
    "together": _of_a_row(lambda *events: len(_runs(events)) <= 1, "event"),
    "apart": _of_a_row(lambda *events: max(_runs(events), default=0) <= 1, "event"),
    "increasing": _of_a_row(
        lambda *xs: all(compare(*two) < 0 for two in pairwise(xs)), "event", "number"
    ),
    # Its terms are the events that each copy is its own thing.
    "matches": _of_a_row(lambda *events: sum(events), "number", joined_by="+"),
    "C": Function(combinatorics.choose, Shape("choose"), (2, 2), partial=True),
    "perm": Function(combinatorics.arrangements, Shape("arrange"), (2, 2), partial=True),
    "factorial": _of_one(combinatorics.factorial, Shape("postfix", "!"), True, if_positive),
    "abs": _of_one(arithmetic.magnitude, Shape("brackets", "||"), limit=by_signs(abs)),
    "floor": _of_one(arithmetic.floor, Shape("brackets", "⌊⌋"), limit=unchanged),
    "ceil": _of_one(arithmetic.ceiling, Shape("brackets", "⌈⌉"), limit=unchanged),
    "mod": Function(arithmetic.modulo, Shape("call", "mod"), (2, 2), partial=True),
    "sqrt": _of_one(arithmetic.sqrt, Shape("root"), True, if_positive),
    "exp": _of_one(arithmetic.exp, Shape("call", "exp"), limit=by_signs(math.exp)),
    "ln": _of_one(arithmetic.ln, Shape("call", "ln"), True, if_positive),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    **{name: _special(name) for name in ("sin", "cos", "tan", "arcsin", "arctan")},
    "Phi": _special("Phi", "Φ", lambda end: int(end is INFINITE)),
    "invPhi": _special("invPhi", "Φ⁻¹"),
    "Gamma": _special("Gamma", "Γ"),
    "pi": Function(arithmetic.pi, Shape("letter", "π")),
    "if": Function(_choice, arity=(3, 3), limit=_choice),
    # Several quantities as one, as in dist(X, Y).
    "joint": Function(joint_value, Shape("brackets", "()"), limit=joint_value),
    # A variable in the condition of `independent`, which is tested at each of its values.
    "known": Function(_always, Shape("brackets"), limit=_always),
}
# Each comparison when it is denied, and when its sides change places.
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
COMPARISONS = frozenset(OPPOSITE)


def is_by_order(node: Expr) -> bool:
    is_call = type(node) is Op or type(node) is Aggregate
    return is_call and node[0] != "any" and FUNCTIONS[str(node[0])].by_order
