"""Trees as closed forms. A variable becomes a letter whose name is the variable's own node."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from itertools import combinations, product
from typing import Any, cast

from bayesspec.numbers.arithmetic import by_size, compare, divide, floor
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import from_number, is_held_whole, letter, letters_of, terms_of
from bayesspec.numbers.closed.roots import edges
from bayesspec.numbers.values import UNDEFINED, Infinite, Real, Value, is_number, sign
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Op, leaves, rewrite

Point = Mapping[Any, Real]
_MOST_BRANCHES = 500
_CLOSED: dict[str, Callable[..., Any]] = {
    "^": f.power,
    "sqrt": f.sqrt,
    "exp": f.exp,
    "ln": f.ln,
    "log2": lambda x: divide(f.ln(x), f.ln(2)),
    "log10": lambda x: divide(f.ln(x), f.ln(10)),
    "pi": lambda: f.pi,
    "C": f.choose,
    "perm": lambda n, k: f.choose(n, k) * f.factorial(k),
    "factorial": f.factorial,
    "floor": lambda x: x if is_held_whole(x) else floor(x),
    **f.SPECIAL_FUNCTIONS,
    **{name: f.ATOM_KINDS[name].make for name in ("beta-cdf", "gamma-cdf", "gamma-tail")},
    "=": lambda a, b: not compare(a, b),
    "!=": lambda a, b: bool(compare(a, b)),
}
# These have one formula everywhere. Any other operator chooses among formulas, or among values.
SMOOTH = frozenset({"+", "-", "*", "/", "neg", *_CLOSED} - COMPARISONS - {"floor"})


def _applied(name: str, values: list[Any]) -> Value:
    if name not in _CLOSED or not all(map(is_number, values)):
        return apply(name, values)
    try:
        return cast(Value, _CLOSED[name](*values))
    except ArithmeticError:
        return UNDEFINED


def value_of(expr: Expr, leaf: Callable[[Expr], Value] = letter) -> Value:
    """As `evaluation.evaluate`, but roots, logarithms and the like stay exact."""
    if type(expr) is Op:
        if expr.op == "if":
            holds = value_of(expr.args[0], leaf)
            return value_of(expr.args[2 - holds], leaf) if type(holds) is bool else holds
        return _applied(expr.op, [value_of(arg, leaf) for arg in expr.args])
    value = expr.value if type(expr) is Const else leaf(expr)
    return from_number(value) if isinstance(value, Decimal) else value


def real(value: Value) -> Real:
    """A value that must be a finite number for a method to go on."""
    if isinstance(value, Infinite):
        raise Unsolved
    if not is_number(value):
        raise ArithmeticError
    return from_number(value)


def form_of(expr: Expr, point: Point | None = None) -> Real:
    """The formula that holds round a point. With no point, each choice stands as one letter."""
    if type(expr) is not Op or not leaves(expr):
        return real(value_of(expr))
    if expr.op in SMOOTH:
        return real(_applied(expr.op, [form_of(arg, point) for arg in expr.args]))
    if point is None:
        return letter(expr)

    def here(part: Expr) -> Any:
        return value_of(part, point.__getitem__)

    if expr.op == "if" and type(holds := here(expr.args[0])) is bool:
        return form_of(expr.args[2 - holds], point)
    if expr.op == "abs":
        return form_of(expr.args[0], point) * (sign(real(here(expr.args[0]))) or 1)
    if expr.op in ("min", "max"):
        pick = min if expr.op == "min" else max
        return form_of(pick(expr.args, key=lambda arg: by_size(real(here(arg)))), point)
    return real(here(expr))


def is_smooth(expr: Expr) -> bool:
    if type(expr) is not Op or not leaves(expr):
        return True
    return expr.op in SMOOTH and all(map(is_smooth, expr.args))


def branches(expr: Expr) -> list[Real]:
    """Every formula that a quantity can have. An event or a label has none."""
    if is_smooth(expr):
        value = value_of(expr)
        return [real(value)] if is_number(value) else []
    assert type(expr) is Op
    if expr.op == "count":
        return list(range(len(expr.args) + 1))
    options = [branches(arg) for arg in expr.args[expr.op == "if" :]]
    found: list[Any] = []
    if expr.op in SMOOTH:
        for choice in product(*options):
            if len(found) > _MOST_BRANCHES:
                raise Unsolved
            found.append(_applied(expr.op, list(choice)))
    elif expr.op in ("if", "min", "max", "abs"):
        found = [form for forms in options for form in forms]
        found += [-form for form in found if expr.op == "abs"]
    elif expr.op in ("floor", "ceil", "mod", "distinct"):
        raise Unsolved
    return list(dict.fromkeys(filter(is_number, found)))


def turning_forms(expr: Expr) -> Iterator[Real]:
    """Forms such that the tree keeps one truth value, or one formula, while none changes sign."""
    if type(expr) is not Op or not leaves(expr):
        return
    if is_smooth(expr):
        yield from (edge for form in branches(expr) for edge in edges(form))
        return
    for arg in expr.args:
        yield from turning_forms(arg)
    pairs: Any = ()
    if expr.op in COMPARISONS or expr.op in ("min", "max"):
        pairs = combinations(expr.args, 2)
    elif expr.op in ("in", "abs"):
        pairs = [(expr.args[0], other) for other in expr.args[1:] or [Const(0)]]
    elif expr.op in SMOOTH:
        yield from (edge for form in branches(expr) for edge in edges(form))
    elif expr.op not in ("and", "or", "not", "if", "count"):
        raise Unsolved
    for first, second in pairs:
        yield from (a - b for a in branches(first) for b in branches(second))


def is_whole(form: Real, whole_letters: Any) -> bool:
    """Whether it is a polynomial with whole coefficients in letters that are whole."""
    return all(name in whole_letters for name in letters_of(form)) and all(
        type(c) is int and all(a.kind == "letter" and type(e) is int and e > 0 for a, e in monomial)
        for monomial, c in terms_of(form).items()
    )


def put(expr: Expr, values: Mapping[Any, Expr]) -> Expr:
    return rewrite(expr, values.get) if values else expr
