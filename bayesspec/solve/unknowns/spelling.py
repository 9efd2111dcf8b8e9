"""A formula in unknowns as the tree that a book would print."""

from contextlib import suppress
from functools import partial
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Atom, E, Monomial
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
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.cells import Point, sign_at
from bayesspec.numbers.unknowns.factors import factorized, rationalized
from bayesspec.numbers.values import Exact, Real, Value, is_number, is_open, scalar, sign
from bayesspec.query.tree import (
    Const,
    Expr,
    Op,
    children,
    op,
    operands,
    product_of,
    rewrite,
    sum_of,
    walk,
)
from bayesspec.solve.laws.formulas import value_of
from bayesspec.solve.laws.spelling import tree_of
from bayesspec.solve.unknowns.formulas import unknowns_in

_LONGEST_EXPANDED = 12
# Each sign nests a sum one deeper, so a longer one is written flat.
_DEEPEST_SUM = 40
NOWHERE: Point = {}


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
    if len(parts) > _DEEPEST_SUM:
        return sum_of(part if is_added else op("neg", part) for is_added, part in parts)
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
    raised = {atom for factor, _ in plain for monomial in terms_of(factor) for atom, _ in monomial}
    for factor, times in brackets:
        if same := [way for way in (1, -1) if Atom("sum", (factor * way,)) in raised]:
            # It joins a power of the same bracket.
            plain.append((factor * same[0], times))
            content *= same[0] ** (times % 2)
            continue
        is_placed = letters_of(factor) <= point.keys()
        if is_placed and sign_at(factor, point) == -1:
            factor, content = -factor, content * (-1) ** (times % 2)
        tree = sum_tree(factor)
        sides[times < 0].append(tree if abs(times) == 1 else op("^", tree, Const(abs(times))))
    lead: Real = abs(content)
    for factor, times in plain:
        closed_up = ClosedForm({frozenset([(Atom("sum", (factor,)), times)]): 1})
        lead = multiply(lead, closed_up if len(terms_of(factor)) > 1 else factor**times)
    front = tree_of(lead)
    if type(front) is Const and not is_open(lead):
        front = op("/", Const(content.numerator * sign(content)), Const(content.denominator))
    top, bottom = front.args if type(front) is Op and front.op == "/" else (front, Const(1))
    above, below = (
        [*(each for each in operands(first, "*") if each != Const(1)), *rest]
        for first, rest in zip((top, bottom), sides, strict=True)
    )
    if content < 0 and len(above) == 1 and above[0][0] == "-":
        above, content = [op("-", *children(above[0])[::-1])], -content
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
            options.insert(
                not found.is_plain or is_open(found.bottom),
                sum_tree(expanded(divide(found.top, found.bottom))),
            )
        other = _product_tree(rest.content, rest.powers, point)
        if other[0] != "neg" and _size(other) + 2 < 0.7 * min(map(_size, options)):
            options.append(op("-", Const(1), other))
        if found.is_plain:
            return min(options, key=_size)
        if _factorials(form) and not _factorials(found.top) + _factorials(found.bottom):
            return min(options, key=_size)
    best = min([tree_of(form), *options], key=_size)
    geometric = _with_powers(expanded(form))
    is_better = geometric is not None and _size(geometric) <= 1.3 * _size(best)
    return (
        geometric
        if geometric and is_better
        else rewrite(best, partial(_with_tidy_arguments, point))
    )


def _factorials(form: Real) -> int:
    return sum(atom.kind == "factorial" for atom in getattr(form, "atoms", ()))


def in_factors(form: Real, point: Point) -> Expr:
    found = factorized(form)
    return _product_tree(found.content, found.powers, point) if found.content else Const(0)


def _over_one_denominator(number: Real) -> Expr:
    """(7 − √13) / 12, where its terms have the same denominator."""
    below = {c.denominator for c in terms_of(number).values()}
    if len(terms_of(number)) < 2 or len(below) > 1 or below == {1}:
        tree: Any = tree_of(number)
        inside = tree.args[0] if tree[0] == "neg" else tree
        is_doubled = inside is not tree and inside[0] == "/" and inside.args[1][0] == "neg"
        return op("/", inside.args[0], *inside.args[1].args) if is_doubled else tree
    return op("/", tree_of(number * (common := below.pop())), Const(common))


def _with_powers(form: Real) -> Expr | None:
    """A sum of geometric terms, each as a coefficient times a power: 1/3 + (1/6)(2/5)ⁿ⁻¹."""
    groups: dict[tuple[Monomial, Monomial], Real] = {}
    for monomial, c in terms_of(form).items():
        raised: Monomial = frozenset((a, e) for a, e in monomial if is_open(e))
        starts = {a: terms_of(e).get(ONE, 0) * (a.kind == "prime") for a, e in raised}
        growth: Monomial = frozenset((a, e - starts[a]) for a, e in raised)
        rest = frozenset(pair for pair in monomial - raised if is_open(term([pair])))
        size = multiply(term(monomial - raised - rest, c), term(starts.items()))
        groups[growth, rest] = add(groups.get((growth, rest), 0), size)
    steady = groups.get((ONE, ONE), 0)
    parts: list[tuple[tuple[bool, int], bool, Expr]] = []
    for (growth, rest), size in groups.items():
        factors = [tree_of(term(rest))]
        if growth:
            name = min(letters_of(term(growth)))
            n, base = letter(name), rationalized(substitute(term(growth), {name: 1}))
            if is_open(base) or any(a == E or substitute(e, {name: 0}) for a, e in growth):
                return None
            # A book counts from the first term, where that gives a coefficient such as 1/6.
            is_free = (
                isinstance(base, Exact) and base > 0 and not rest and steady not in (size, -size)
            )
            is_shifted = is_free and not _is_unit(size) and _is_unit(size * base)
            size = size * base if is_shifted else size
            factors.append(op("^", formula_tree(base), sum_tree(n - 1 if is_shifted else n)))
        way = sign(size)
        whole = product_of(x for x in (formula_tree(size * way), *factors) if x != Const(1))
        tree = whole if growth else tree_of(multiply(term(rest), size, way))
        parts.append(((bool(growth), -len(rest)), way > 0, tree))
    parts.sort(key=lambda part: (part[0], not part[1], repr(part[2])))
    return _signed_sum([part[1:] for part in parts]) if parts[-1][0][0] else None


def _is_unit(number: Real) -> bool:
    return isinstance(number, Exact) and abs(number.numerator) == 1


def _with_tidy_arguments(point: Point, node: Expr) -> Expr | None:
    """Φ((4 − μ) / σ), where the algebra has multiplied the argument out."""
    if type(node) is Op and node.op in ("Phi", "sqrt", "ln") and unknowns_in(node):
        return op(node.op, formula_tree(value_of(node.args[0]), point))
    return None
