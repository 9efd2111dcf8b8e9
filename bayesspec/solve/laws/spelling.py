"""A closed form as the tree that a book would print, and a tree as the text of a query."""

import math
from fractions import Fraction
from typing import Any, cast

from bayesspec.numbers.arithmetic import approximate
from bayesspec.numbers.closed.atoms import Atom, E, Monomial
from bayesspec.numbers.closed.forms import (
    ONE,
    ClosedForm,
    add,
    factored,
    letters_of,
    multiply,
    powers_of,
    term,
    terms_of,
    together,
)
from bayesspec.numbers.closed.functions import HALF
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import (
    Exact,
    Infinite,
    Number,
    Real,
    Tie,
    Value,
    is_open,
    rational,
    scalar,
    sign,
)
from bayesspec.query.tree import Const, Expr, Op, Symbol, Var, op, product_of, walk

_UNSPELLED = ("rounded", "beta-cdf", "gamma-cdf", "gamma-tail")
_MOST_TERMS = 40
_ORDER = {"prime": 0, "pi": 1, "letter": 2, "sum": 3, "e": 4}


def settled(value: Value) -> Value:
    """An answer as it leaves the model: a closed form only if it is exact and can be written."""
    if isinstance(value, dict):
        return {scalar(settled(state)): cast(Number, settled(p)) for state, p in value.items()}
    if isinstance(value, Tie):
        return Tie(tuple(scalar(settled(state)) for state in value.states))
    if type(value) is not ClosedForm:
        return value
    brackets = [atom.args[0] for atom in value.atoms if atom.kind == "sum"]
    size = sum(len(terms_of(form)) for form in (value, *brackets))
    if value.is_open or (size <= _MOST_TERMS and is_spelled(value)):
        is_long = size > _MOST_TERMS or any(e > 8 for e in _bracket_powers(value))
        other = value if is_long else together(value)
        return other if _size(other) < _size(value) else value
    return approximate(value) or 0


def _bracket_powers(form: ClosedForm) -> list[int]:
    return [e for m in form.terms for atom, e in m if atom.kind == "sum" and type(e) is int]


def _size(form: Real) -> int:
    return sum(1 for _ in walk(tree_of(form)))


def is_spelled(form: object) -> bool:
    return all(atom.kind not in _UNSPELLED for atom in getattr(form, "atoms", ()))


def tree_of(form: Value) -> Expr:
    """
    >>> from bayesspec.numbers.arithmetic import divide
    >>> from bayesspec.numbers.closed.functions import exp, ln, sqrt
    >>> query_text(tree_of(1 - 3 * exp(-2) * sqrt(Fraction(1, 2))))
    '1 - 3 * sqrt(2) * exp(-2) / 2'
    >>> query_text(tree_of(divide(ln(Fraction(1, 10)), ln(Fraction(4, 5)))))
    'ln(10) / ln(5/4)'
    """
    if type(form) is not ClosedForm:
        return Const(scalar(form))
    if len(form.terms) > 1 and (common := _common_factor(form)):
        return _product(*common)
    terms = sorted(_with_logs_joined(form), key=lambda each: _place(each[0]))
    if terms[0][1] < 0 and (first := next((each for each in terms if each[1] > 0), None)):
        terms = [first, *(each for each in terms if each is not first)]
    whole = _product(*terms[0])
    for monomial, c in terms[1:]:
        whole = op("+" if c > 0 else "-", whole, _product(monomial, abs(c)))
    return whole


def _place(monomial: Monomial) -> tuple[Any, ...]:
    """Constants first, then by rising powers, and a slow decay before a fast one."""
    powers = powers_of(monomial)
    rate = sum(abs(Fraction(c)) for atom, e in powers if atom == E for c in terms_of(e).values())
    degree = sum(e for atom, e in powers if atom.kind == "letter" and isinstance(e, Exact))
    return any(a.kind not in ("letter", "e") for a, _ in powers), rate, abs(degree), repr(powers)


def _common_factor(form: ClosedForm) -> tuple[Monomial, Exact] | None:
    """Brackets, roots and powers of e that all its terms share, with the rest in one bracket."""
    shared = frozenset(
        (atom, exponent)
        for atom, exponent in frozenset.intersection(*form.terms)
        if atom.kind != "letter"
    )
    if not shared:
        return None
    content, common, rest = factored(add(*(term(m - shared, c) for m, c in form.terms.items())))
    inside = multiply(rest, term(common.items()))
    if sign(content) < 0:
        content, inside = -content, -inside
    return shared | {(Atom("sum", (inside,)), 1)}, content


def _with_logs_joined(form: ClosedForm) -> list[tuple[Monomial, Exact]]:
    """2 ln 2 + ln 5 is ln 20."""
    terms: list[tuple[Monomial, Exact]] = []
    logs: dict[Monomial, list[tuple[Atom, Exact]]] = {}
    for monomial, c in form.terms.items():
        found = [a for a, e in monomial if a.kind == "ln" and e == 1 and type(a.args[0]) is int]
        if len(found) == 1:
            logs.setdefault(monomial - {(found[0], 1)}, []).append((found[0], c))
        else:
            terms.append((monomial, c))
    for rest, parts in logs.items():
        unit = _gcd([c for _, c in parts])
        is_short = sum(abs(c / unit) * math.log(a.args[0]) for a, c in parts) < 10
        if is_short and len(parts) > 1:
            number = Fraction(math.prod(Fraction(a.args[0]) ** int(c / unit) for a, c in parts))
            number, unit = (1 / number, -unit) if number < 1 else (number, unit)
            parts = [(Atom("ln", (add(number),)), rational(add(unit)))]
        terms += [(rest | {(atom, 1)}, c) for atom, c in parts]
    return terms


def _gcd(numbers: list[Exact]) -> Fraction:
    top = math.gcd(*(n.numerator for n in numbers))
    return Fraction(top, math.lcm(*(n.denominator for n in numbers)))


def _rank(atom: Atom) -> tuple[int, str]:
    """Letters go in the order of the alphabet."""
    name = atom.args[0] if atom.kind == "letter" else ""
    return _ORDER.get(atom.kind, 5), name.name.lower() if type(name) is Var else ""


def _product(monomial: Monomial, coefficient: Exact) -> Expr:
    above: list[Expr] = []
    below: list[Expr] = []
    primes: dict[Monomial, list[tuple[int, Exact]]] = {}
    for atom, exponent in sorted(powers_of(monomial), key=lambda pair: _rank(pair[0])):
        if atom.args == (-1,) and _has_root_of_power(monomial):
            # Within one base with the others, its sign would be squared away.
            above.append(op("^", Const(-1), tree_of(exponent)))
        elif atom.kind == "prime":
            for part, c in terms_of(exponent).items():
                primes.setdefault(part, []).append((atom.args[0], c))
        elif atom.kind == "rounded" and not letters_of(exponent):
            above.append(Const(term([(atom, exponent)])))
        elif atom == E:
            above.append(op("exp", tree_of(exponent)))
        elif all(c < 0 for c in terms_of(exponent).values()):
            below.append(_raised(_base(atom), -exponent))
        else:
            above.append(_raised(_base(atom), exponent))
    for part, powers in sorted(primes.items(), key=lambda each: bool(each[0]), reverse=True):
        unit = _gcd([c for _, c in powers])
        base = math.prod(Fraction(p) ** int(c / unit) for p, c in powers if abs(c / unit) < 999)
        if any(abs(c / unit) >= 999 for _, c in powers):
            above[:0] = [_raised(Const(p), term(part, c)) for p, c in powers]
        elif part != ONE:
            base, unit = (
                (base**unit.numerator, 1 / Fraction(unit.denominator))
                if unit < 99
                else (base, unit)
            )
            above.insert(0, _raised(Const(add(base)), term(part, unit)))
        elif unit == HALF and op("sqrt", op("pi")) in below and not coefficient.denominator % base:
            # √2 / (2√π) is the normal law's 1 / √(2π).
            below[below.index(op("sqrt", op("pi")))] = op(
                "sqrt", op("*", Const(add(base)), op("pi"))
            )
            coefficient = rational(add(coefficient * base))
        else:
            above.insert(0, _raised(Const(add(base)), add(unit)))
    top, bottom = abs(coefficient.numerator), coefficient.denominator
    if not above and not below:
        return Const(coefficient)
    # A factor's sign goes to the front, where two of them cancel.
    for factors in (above, below):
        for place, factor in enumerate(factors):
            if type(factor) is Op and factor.op == "neg":
                factors[place], coefficient = factor.args[0], -coefficient
    whole = product_of([Const(top)] * (top != 1) + above)
    if below or bottom != 1:
        whole = op("/", whole, product_of([Const(bottom)] * (bottom != 1) + below))
    return op("neg", whole) if coefficient < 0 else whole


def _has_root_of_power(monomial: Monomial) -> bool:
    exponents = (terms_of(e).items() for atom, e in monomial if atom.kind == "prime")
    return any(part and type(c) is not int for each in exponents for part, c in each)


def _raised(base: Expr, exponent: Real) -> Expr:
    if exponent in (1, HALF):
        return base if exponent == 1 else op("sqrt", base)
    return op("^", base, tree_of(exponent))


def _base(atom: Atom) -> Expr:
    kind, args = atom
    if kind == "letter":
        # A letter that names no variable is an unknown, which is a constant of the tree.
        name = args[0]
        return name if isinstance(name, Expr) else Const(term([(atom, 1)]), str(name))
    if kind in ("sum", "rounded"):
        return Const(term([(atom, 1)])) if kind == "rounded" else tree_of(args[0])
    if kind == "factorial" and any(type(c) is not int for c in terms_of(args[0]).values()):
        return op("Gamma", tree_of(args[0] + 1))
    return Op(kind, tuple(map(tree_of, args)))


_LEVELS = {"or": -2, "and": -1, **dict.fromkeys(["<", "<=", "=", ">", ">="], 0)}
_LEVELS |= {"+": 1, "-": 1, "neg": 1, "*": 2, "/": 2, "^": 3}


def query_text(expr: Expr, tightest: int = -2) -> str:
    """Arithmetic in the language of queries."""
    if type(expr) is Const:
        value = expr.value
        if isinstance(value, Infinite):
            return "inf" if sign(value) > 0 else "-inf"
        text = expr.written or (exact_text(value) if is_open(value) else value_text(value))
        level = 1 if text.startswith("-") else 2 if "/" in text else 4
    elif type(expr) is Var or type(expr) is Symbol:
        return expr[0]
    else:
        assert type(expr) is Op
        name, args = expr
        level = _LEVELS.get(name, 4)
        if level == 4:
            return f"{name}({', '.join(map(query_text, args))})" if args else name
        if name == "neg":
            text = f"-{query_text(args[0], 2)}"
        else:
            parts = [query_text(arg, level + (n > 0 or name == "^")) for n, arg in enumerate(args)]
            text = ("^" if name == "^" else f" {name} ").join(parts)
    return f"({text})" if level < tightest else text


def exact_text(form: Value) -> str:
    return query_text(tree_of(form))
