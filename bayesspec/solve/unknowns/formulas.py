"""Trees that hold unknowns: their values on a region, and the way a book writes a formula."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.forms import (
    ONE,
    ClosedForm,
    add,
    expanded,
    letter,
    letters_of,
    multiply,
    term,
    terms_of,
)
from bayesspec.numbers.closed.functions import power, substitute
from bayesspec.numbers.unknowns.cells import Point, sign_at
from bayesspec.numbers.unknowns.factors import factorized, rationalized
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import UNDEFINED, Exact, Real, Value, is_number, is_open, scalar, sign
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Timed,
    op,
    operands,
    product_of,
    walk,
)
from bayesspec.solve.laws.formulas import is_whole, value_of
from bayesspec.solve.laws.spelling import tree_of

# The signs that a function's last argument may have.
_DOMAINS = {"/": (-1, 1), "sqrt": (0, 1), "ln": (1,), "log2": (1,), "log10": (1,)}
_LONGEST_EXPANDED = 12
NOWHERE: Point = {}


def _no_leaf(leaf: Expr) -> Value:
    raise LookupError(leaf)


def evaluated(expr: Expr, region: ValueRegion, leaf: Callable[[Expr], Value] = _no_leaf) -> Value:
    """Its value all over a region. Where it has one only in part, the region is split."""
    if type(expr) is Const:
        return region.of(expr.value) if is_open(expr.value) else value_of(expr)
    if type(expr) is not Op:
        return leaf(expr)
    values: list[Any] = []
    for arg in expr.args:
        values.append(evaluated(arg, region, leaf))
        if expr.op == "if":
            holds = values[0]
            return evaluated(expr.args[2 - holds], region, leaf) if type(holds) is bool else holds
        if expr.op in ("and", "or") and values[-1] is (expr.op == "or"):
            return expr.op == "or"
    if expr.op in _DOMAINS and is_open(values[-1]) and sign(values[-1]) not in _DOMAINS[expr.op]:
        return UNDEFINED
    if expr.op in ("floor", "ceil") and is_open(values[0]) and is_whole(values[0], region.whole):
        return scalar(values[0])
    if expr.op == "^" and all(map(is_number, values)):
        base, exponent = values
        if not is_whole(exponent, region.whole):
            if sign(base) < 0 and (is_open(base) or is_open(exponent)):
                return UNDEFINED
        elif is_open(base) and (is_open(exponent) or exponent < 0):
            values[0] = base if sign(base) else 0
    return value_of(Op(expr.op, tuple(map(Const, values))))


def with_values(expr: Expr, value: Callable[[Any], Any]) -> Expr:
    """With each formula in it changed, also one that is an index or a number of copies."""

    def changed(node: Any) -> Any:
        if is_open(node):
            return value(node)
        if type(node) in (Op, Measure, Aggregate, Timed, Const):
            return type(node)(*map(changed, node))
        return tuple(map(changed, node)) if type(node) is tuple else node

    return changed(expr)  # type: ignore[no-any-return]


def unknowns_in(expr: Expr) -> set[str]:
    found: set[str] = set()
    with_values(expr, lambda form: found.update(letters_of(form)))
    return found


def _terms(tree: Expr, is_added: bool = True) -> list[tuple[bool, Expr]]:
    if type(tree) is Op and tree.op in ("+", "-"):
        first, *others = tree.args
        later = [t for arg in others for t in _terms(arg, is_added == (tree.op == "+"))]
        return [*_terms(first, is_added), *later]
    if type(tree) is Op and tree.op == "neg":
        return [(not is_added, tree.args[0])]
    value = tree.value if type(tree) is Const else None
    if is_number(value) and not is_open(value) and sign(value) < 0:
        return [(not is_added, Const(-value))]
    return [(is_added, tree)]


def sum_tree(form: Real) -> Expr:
    """A polynomial by falling powers, unless that would put a minus before just two terms."""
    if type(form) is not ClosedForm or len(form.terms) < 2 or not form.is_open:
        return tree_of(form)
    if any(a.kind != "letter" or type(e) is not int for m in form.terms for a, e in m):
        return tree_of(form)

    def rank(monomial: Any) -> tuple[int, list[tuple[str, int]]]:
        powers = sorted((str(atom.args[0]), -e) for atom, e in monomial)
        return sum(e for _, e in powers), powers

    order = sorted(form.terms, key=rank)
    if form.terms[order[0]] < 0 and (len(order) == 2 or len(letters_of(form)) > 1):
        order.sort(key=lambda monomial: (form.terms[monomial] < 0, -rank(monomial)[0]))
    parts = [_terms(tree_of(add(ClosedForm({m: form.terms[m]}))))[0] for m in order]
    return _signed_sum(parts)


def _signed_sum(parts: list[tuple[bool, Expr]]) -> Expr:
    whole = parts[0][1] if parts[0][0] else op("neg", parts[0][1])
    for is_added, part in parts[1:]:
        whole = op("+" if is_added else "-", whole, part)
    return whole


def _product_tree(content: Any, powers: list[tuple[Real, int]], point: Point) -> Expr:
    """Each factor is written so as to be positive at the point."""
    sides: tuple[list[Expr], list[Expr]] = [], []
    plain = [(f, n) for f, n in powers if len(terms_of(f)) == 1]
    brackets = sorted(
        (pair for pair in powers if pair not in plain), key=lambda pair: _size(sum_tree(pair[0]))
    )
    for factor, times in brackets:
        if sign_at(factor, point) == -1:
            factor, content = -factor, content * (-1) ** (times % 2)
        tree = sum_tree(factor)
        sides[times < 0].append(tree if abs(times) == 1 else op("^", tree, Const(abs(times))))
    lead: Real = abs(content)
    for factor, times in plain:
        lead = multiply(lead, factor**times)
    front = tree_of(lead)
    if type(front) is Const and not is_open(lead):
        front = op("/", Const(content.numerator * sign(content)), Const(content.denominator))
    top, bottom = front.args if type(front) is Op and front.op == "/" else (front, Const(1))
    above, below = (
        [*(each for each in operands(first, "*") if each != Const(1)), *rest]
        for first, rest in zip((top, bottom), sides, strict=True)
    )
    whole = op("/", product_of(above), product_of(below)) if below else product_of(above)
    return op("neg", whole) if content < 0 else whole


def _size(tree: Expr) -> int:
    """Long numbers and minus signs in front count against a way of writing it."""
    nodes = list(walk(tree))
    numbers = (n.value for n in nodes if type(n) is Const and not is_open(n.value))
    return len(nodes) + sum(len(str(x)) // 3 for x in numbers) + 2 * (tree[0] == "neg")


def formula_tree(form: Value, point: Point = NOWHERE) -> Expr:
    """The shortest of the usual ways to write it: in factors, multiplied out, or from 1."""
    if type(form) is not ClosedForm:
        return Const(scalar(form))
    if not letters_of(form):
        return _over_one_denominator(rationalized(form))
    options = []
    with suppress(SpecError):
        found, rest = factorized(form), factorized(1 - form)
        if not letters_of(found.top) and not letters_of(found.bottom):
            return tree_of(divide(found.top, found.bottom))
        options.append(_product_tree(found.content, found.powers, point))
        if len(terms_of(found.bottom)) == 1 and len(terms_of(found.top)) <= _LONGEST_EXPANDED:
            options.insert(not found.is_plain, sum_tree(expanded(divide(found.top, found.bottom))))
        other = _product_tree(rest.content, rest.powers, point)
        if other[0] != "neg" and _size(other) + 2 < 0.7 * min(map(_size, options)):
            options.append(op("-", Const(1), other))
        if found.is_plain:
            return min(options, key=_size)
    return _with_powers(expanded(form)) or min([tree_of(form), *options], key=_size)


def in_factors(form: Real, point: Point) -> Expr:
    found = factorized(form)
    return _product_tree(found.content, found.powers, point) if found.content else Const(0)


def _over_one_denominator(number: Real) -> Expr:
    """(7 − √13) / 12, where its terms have the same denominator."""
    below = {c.denominator for c in terms_of(number).values()}
    if len(terms_of(number)) < 2 or len(below) > 1 or below == {1}:
        return tree_of(number)
    return op("/", tree_of(number * (common := below.pop())), Const(common))


def _with_powers(form: Real) -> Expr | None:
    """A sum of geometric terms, each as a coefficient times a power: 1/3 + (1/6)(2/5)ⁿ⁻¹."""
    parts: list[tuple[tuple[bool, int], bool, Expr]] = []
    sizes = {abs(c) for c in [terms_of(form).get(ONE, 0)]}
    for monomial, c in terms_of(form).items():
        growth = {(a, e) for a, e in monomial if is_open(e)}
        rest, tree = term(monomial - growth), None
        if growth:
            names = {name for _, e in growth for name in letters_of(e)}
            n, base = letter(name := min(names)), substitute(term(growth), {min(names): 1})
            if len(names) > 1 or not isinstance(base, Exact) or power(base, n) != term(growth):
                return None
            shifts = (0,) if abs(c) in sizes or base < 0 or name in letters_of(rest) else (0, 1)
            shift = min(shifts, key=lambda s: (abs(c * base**s).numerator > 1, s))
            c, tree = c * base**shift, op("^", Const(base), sum_tree(n - shift))
        if tree is None:
            parts.append(((False, -len(monomial)), c > 0, tree_of(multiply(rest, abs(c)))))
        else:
            factors = [Const(add(c * sign(c))), tree_of(rest), tree]
            parts.append(((True, 0), c > 0, product_of(x for x in factors if x != Const(1))))
    if not any(place[0] for place, _, _ in parts):
        return None
    parts.sort(key=lambda part: (part[0], not part[1], repr(part[2])))
    return _signed_sum([part[1:] for part in parts])


def named(name: str) -> Const:
    return Const(letter(name))
