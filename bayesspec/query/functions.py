"""The table of operators and functions of values. Measures such as P(…) are in `measures`."""

from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from bayesspec.numbers import arithmetic
from bayesspec.numbers.arithmetic import by_size, compare
from bayesspec.numbers.values import Pattern, is_number
from bayesspec.query.scope import Sort

ANY_NUMBER = 10**9


class Shape(NamedTuple):
    """How a textbook writes a function. A call with no `text` is named by `notation.NAME`."""

    form: Literal["sign", "call", "brackets", "root", "choose", "postfix", "letter"] = "call"
    text: str = ""
    below: str = ""


class Function(NamedTuple):
    """`value` raises ArithmeticError where there is none, and the function is then `partial`.

    A query can call it by name if it has an `arity`: the fewest and the most arguments. It `takes`
    one sort, or any. An aggregate also goes `over_copies`. If it can be taken in parts, their
    results are `joined_by` that operator.
    """

    value: Callable[..., Any]
    shape: Shape = Shape()
    arity: tuple[int, int] | None = None
    takes: Sort | None = "number"
    gives: Sort = "number"
    partial: bool = False
    over_copies: bool = False
    joined_by: str = ""


def _sign(value: Callable[..., Any], partial: bool = False, joined_by: str = "") -> Function:
    return Function(value, Shape("sign"), partial=partial, joined_by=joined_by)


def _of_one(value: Callable[..., Any], shape: Shape, partial: bool = False) -> Function:
    return Function(value, shape, (1, 1), partial=partial)


def _aggregate(
    value: Callable[..., Any], takes: Sort | None, gives: Sort = "number", joined_by: str = ""
) -> Function:
    return Function(value, Shape(), (1, ANY_NUMBER), takes, gives, False, True, joined_by)


def _equal(a: Any, b: Any) -> bool:
    if (type(a) is Decimal and is_number(b)) or (type(b) is Decimal and is_number(a)):
        return compare(a, b) == 0
    return bool(a == b)


def _pattern(*values: object) -> Pattern:
    return tuple(sorted(Counter(values).values(), reverse=True))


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
    "+": _sign(lambda *terms: arithmetic.total(terms), joined_by="+"),
    "-": _sign(arithmetic.subtract),
    "*": _sign(lambda *factors: arithmetic.product(factors), joined_by="*"),
    "/": _sign(arithmetic.divide, partial=True),
    "^": _sign(arithmetic.power, partial=True),
    "neg": _sign(arithmetic.negate),
    "count": _aggregate(lambda *events: sum(events), "event", joined_by="+"),
    "sum": _aggregate(lambda *terms: arithmetic.total(terms), "number", joined_by="+"),
    "min": _aggregate(lambda *numbers: min(numbers, key=by_size), "number", joined_by="min"),
    "max": _aggregate(lambda *numbers: max(numbers, key=by_size), "number", joined_by="max"),
    "distinct": _aggregate(lambda *values: len(set(values)), None),
    "pattern": _aggregate(_pattern, None, "pattern"),
    "C": Function(arithmetic.choose, Shape("choose"), (2, 2), partial=True),
    "factorial": _of_one(arithmetic.factorial, Shape("postfix", "!"), partial=True),
    "abs": _of_one(arithmetic.magnitude, Shape("brackets", "||")),
    "sqrt": _of_one(arithmetic.sqrt, Shape("root"), partial=True),
    "exp": _of_one(arithmetic.exp, Shape("call", "exp")),
    "ln": _of_one(arithmetic.ln, Shape("call", "ln"), partial=True),
    "log2": _of_one(lambda a: arithmetic.logarithm(a, 2), Shape("call", "log", "2"), True),
    "log10": _of_one(lambda a: arithmetic.logarithm(a, 10), Shape("call", "log", "10"), True),
    "pi": Function(arithmetic.pi, Shape("letter", "π")),
    "if": Function(lambda event, then, otherwise: then if event else otherwise, arity=(3, 3)),
}
COMPARISONS = frozenset({"=", "!=", "<", "<=", ">", ">="})
