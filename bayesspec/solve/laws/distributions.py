"""A quantity's distribution: a table if its values are finitely many, and else formulas."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal
from zlib import crc32

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import compare, divide
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import factored, from_number, letters_of, multiply, together
from bayesspec.numbers.closed.functions import derivative, factorial, substitute
from bayesspec.numbers.closed.roots import RootFinder, between, edges
from bayesspec.numbers.spelling import joint_value
from bayesspec.numbers.values import EndlessDistribution, Infinite, Real, Scalar, sign
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Symbol, Var, leaves, op, sum_of, walk
from bayesspec.solve.laws.calculus.integrands import ONE, Integrand, in_pieces
from bayesspec.solve.laws.calculus.iterated import inside
from bayesspec.solve.laws.calculus.pieces import FormulaPiece, jumps_of, pieces_of
from bayesspec.solve.laws.calculus.regions import Bounds, cells, size_of
from bayesspec.solve.laws.families import FAMILIES, Family, Named, filled
from bayesspec.solve.laws.formulas import Point, branches, form_of, is_whole, value_of
from bayesspec.solve.laws.spelling import exact_text, is_spelled, query_text, tree_of
from bayesspec.solve.laws.weighing import Weigher, integrands

# The letter in which a distribution's formulas are written.
X = Symbol("x")
_MOST_OPTIONS = 8
Kind = Literal["density", "mass", "cdf"]


@dataclass(frozen=True, eq=False)
class Piecewise(EndlessDistribution):
    """It is 0 outside its pieces. What is neither discrete nor continuous has a `cdf`."""

    kind: Kind
    pieces: tuple[FormulaPiece, ...]
    named: Named | None = None

    def spelled(self) -> str | dict[str, str]:
        if self.named:
            return law_text(self.named)
        return {self._where(piece): exact_text(piece.form) for piece in self.pieces}

    def lookalikes(self) -> list["Piecewise"]:
        """Of a named law: each argument has one wrong value, and they come in every pairing.

        So no argument's right value is commoner among the options than its wrong one.
        """
        if not self.named:
            return []
        own, right = self.named.family, tuple(map(form_of, self.named.arguments))
        found: list[Named] = []
        wrong = [
            _near(x, crc32(f"{law_text(self.named)}{n}".encode())) for n, x in enumerate(right)
        ]
        for choice in sorted(product(*map(enumerate, wrong)), key=lambda c: max(n for n, _ in c)):
            named = Named(own, tuple(tree_of(x) for _, x in choice))
            if value_of(named.formula(own.valid)) is True and len(found) < _MOST_OPTIONS:
                found.append(named)
        return [of_law(named) for named in dict.fromkeys(found)][1:]

    def one_value(self) -> tuple[Kind, Real, Real]:
        """A point and the value there, for a quiz that takes only numbers."""
        low, high, _ = next((p for p in self.pieces if letters_of(p.form)), self.pieces[0])
        at = inside(Bounds(X, self.kind == "mass", low, high, (True, True)), {})
        return self.kind, at, self.at(at)

    def _where(self, piece: FormulaPiece) -> str:
        low, high = map(exact_text, piece[:2])
        before = "<" if self.kind == "density" or isinstance(piece.low, Infinite) else "<="
        after = "<=" if self.kind == "mass" and not isinstance(piece.high, Infinite) else "<"
        return f"x = {low}" if low == high else f"{low} {before} x {after} {high}"

    def at(self, x: Real) -> Real:
        """Where two pieces meet, the one on the right holds."""
        held = [p for p in self.pieces if compare(p.low, x) <= 0 <= compare(p.high, x)]
        is_between = self.kind == "mass" and type(x) is not int
        return substitute(held[-1].form, {X: x}) if held and not is_between else 0

    def near(self, x: Real) -> Real:
        """In decimals, where the exact value would be slow to find."""
        held = [p.form for p in self.pieces if compare(p.low, x) <= 0 <= compare(p.high, x)]
        return from_number(estimate(held[-1], 30, {X: estimate(x, 40)}), 30) if held else 0

    def size(self) -> float:
        return sum(size_of(low, high) for low, high, _ in self.pieces)

    def as_tree(self) -> Expr:
        tree: Expr = Const(0)
        for low, high, form in self.pieces:
            where = op("and", op("<=", tree_of(low), X), op("<=", X, tree_of(high)))
            tree = op("if", where, tree_of(form), tree)
        return tree

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Piecewise) or other.kind != self.kind:
            return False
        gaps = pieces_of(op("-", self.as_tree(), other.as_tree()), X, self.kind == "mass")
        spans = (Bounds(X, self.kind == "mass", low, high, (True, True)) for low, high, _ in gaps)
        return all(map(vanishes, (piece.form for piece in gaps), spans))

    def __hash__(self) -> int:
        return hash(self.kind)


def _near(x: Real, toss: int) -> tuple[Real, ...]:
    """The number and others like it. A toss says if the first of them is above or below it."""
    by_one, by_two = (x + 1, x - 1), (x * 2, divide(x, 2))
    pair = by_one if type(x) is int and (x % 2 or abs(x) < 4) else by_two
    return x, *(pair if toss % 2 else pair[::-1]), 1 - x, x + 2


def vanishes(form: Real, *spans: Bounds) -> bool:
    """Whether a form is 0 all over a cell. It is analytic there, so a few odd points tell."""
    for n in range(1, 6):
        point: dict[Any, Real] = {}
        for depth, span in enumerate(spans):
            _, discrete, low, high, _ = span.at(point)
            if not size_of(low, high) and discrete:
                break
            at = between(low, high) if not discrete else 0
            for turn in range(n + depth) if not discrete else ():
                at = between(low, at) if (n + turn) % 3 else between(at, high)
            if discrete:
                reach = int(min(size_of(low, high) - 1, 2 * n - 2 + depth))
                at = low + reach if type(low) is int else high - reach if type(high) is int else n
            point[span.variable] = at
        else:
            if letters_of(value := substitute(form, point)) or compare(value, 0):
                return False
    return True


def law_text(named: Named) -> str:
    family, texts = named.family, map(query_text, named.arguments)
    parts = (
        f"{name} = {text}" if name in family.named else text
        for name, text in zip(family.parameters, texts, strict=True)
    )
    return f"{family.name}({', '.join(parts)})"


def of_law(named: Named) -> Piecewise:
    law = named.law(X)
    pieces = pieces_of(law.density, X, law.discrete, [law.support])
    return Piecewise("mass" if law.discrete else "density", tuple(pieces), named)


def fitted(family: Family, value: Piecewise) -> Named | None:
    """The law of this family that it is, if any. Its moments and ends say which to try."""
    if not family.fit or value.kind != ("mass" if family.discrete else "density"):
        return None
    with suppress(Unsolved, ArithmeticError):
        ends = {"lo": tree_of(value.pieces[0].low), "hi": tree_of(value.pieces[-1].high)}
        for text, end in zip((family.low, family.high), ends.values(), strict=True):
            if text not in family.parameters and value_of(filled(text, {})) != value_of(end):
                return None
        mean, square = (_moment(value, power) for power in (1, 2))
        known = {"m": tree_of(mean), "v": tree_of(square - mean * mean), **ends}
        forms = [form_of(filled(text, known)) for text in family.fit]
        named = Named(family, tuple(map(tree_of, forms)))
        is_valid = all(map(is_spelled, forms)) and value_of(named.formula(family.valid)) is True
        return named if is_valid and of_law(named) == value else None
    return None


def _moment(value: Piecewise, power: int) -> Real:
    whole = Integrand(
        {X: value.kind == "mass"}, (value.as_tree(),), (), (), op("^", X, Const(power))
    )
    return form_of(in_pieces(whole.portions(quick=True)))


def with_name(value: Piecewise) -> Piecewise:
    named = (fitted(each, value) for each in FAMILIES) if len(value.pieces) == 1 else ()
    return Piecewise(value.kind, value.pieces, next(filter(None, named), None))


class Distributions(Weigher):
    def is_whole_variable(self, var: Var) -> bool:
        typed = self.binder.scope.variables[var.name]
        return not var.field and typed.sort == "number" and self.is_whole(var)

    def is_whole(self, quantity: Expr) -> bool:
        """Whether all its values are whole numbers."""
        if type(quantity) is Aggregate:
            return quantity.op == "count" or self.is_whole(self.at_copy(quantity.arg, 1))
        if not self.has_law(quantity) and len(leaves(quantity)) < 2:
            return all(type(value) is int for value in self.finite.support(quantity))
        whole = [leaf for leaf in leaves(quantity) if leaf != quantity and self.is_whole(leaf)]
        if type(quantity) is Var:
            return all(law.discrete for law in self.declared[quantity.name].laws.values())
        with suppress(Unsolved):
            return is_whole_valued(quantity, set(whole))
        return False

    def finite_values(self, quantity: Expr, given: Expr | None) -> list[Scalar] | None:
        """A list that has all its values, if they are finitely many."""
        if type(quantity) is Op and quantity.op == "joint":
            parts = [self.finite_values(part, given) for part in quantity.args]
            every = product(*(part or () for part in parts))
            return None if None in parts else [joint_value(*each) for each in every]

        def job(spell_out: bool) -> list[Scalar] | None:
            found: dict[Scalar, None] = {}
            for scenario in self.scenarios(quantity, *self.split(given), spell_out, lean=False):
                for _, _, integrand in integrands(scenario, lean=False):
                    if (values := _values(integrand)) is None:
                        return None
                    found.update(dict.fromkeys(values))
            return list(found)

        return self.either_way(job, [quantity])

    def in_pieces(self, quantity: Expr, given: Expr | None, kind: Kind) -> Piecewise | None:
        """None if it has no density or mass that can be found directly."""
        evidence = self.evidence(given)
        assert evidence

        def job(spell_out: bool) -> Piecewise | None:
            terms = []
            for scenario in self.scenarios(quantity, *self.split(given), spell_out, lean=False):
                for order, weight, whole in integrands(scenario, lean=False):
                    if order == evidence[0]:
                        if not (free := at_letter(whole, kind)):
                            return None
                        share = tree_of(divide(weight, evidence[1]))
                        terms.append(op("*", share, in_pieces(free.portions())))
            pieces = pieces_of(sum_of(terms), X, kind == "mass")
            return Piecewise(kind, tuple(p._replace(form=_lowered(p.form)) for p in pieces))

        return self.either_way(job, [quantity])

    def endless(self, quantity: Expr, given: Expr | None) -> Piecewise:
        """Its mass or density; or if it has neither, its distribution function."""
        for kind in ("mass", "density"):
            with suppress(Unsolved):
                if found := self.in_pieces(quantity, given, kind):
                    return found
        rising = self.in_pieces(quantity, given, "cdf")
        assert rising
        if any(True for _ in jumps_of(rising.pieces, X)):
            return rising
        return slope(rising)


def _lowered(form: Real) -> Real:
    """x / x! is 1 / (x − 1)!."""
    _, common, _ = factored(form)
    for atom, exponent in common.items():
        if atom.kind == "factorial" and exponent == -1 and letters_of(top := atom.args[0]):
            rest = together(divide(multiply(form, factorial(top)), top))
            if not any(
                sign(substitute(edge, {X: root})) == 0
                for root in RootFinder(X).roots(top)
                for edge in edges(rest, True)
            ):
                return _lowered(divide(rest, factorial(top - 1)))
    return form


def slope(rising: Piecewise) -> Piecewise:
    slopes = (piece._replace(form=derivative(piece.form, X)) for piece in rising.pieces)
    found = Piecewise("density", tuple(piece for piece in slopes if piece.form))
    return Piecewise("density", tuple(pieces_of(found.as_tree(), X)))


def at_letter(whole: Integrand, kind: Kind) -> Integrand | None:
    """The integrand whose sum is the mass, density or distribution function of its quantity."""
    quantity = whole.quantity
    is_discrete = _is_stepped(quantity) or whole.whole().issuperset(leaves(quantity))
    free = whole._replace(axes={X: kind == "mass", **whole.axes}, quantity=ONE, free=(X,))
    if kind == "density":
        return None if is_discrete else free.solved(quantity, X)
    if kind == "mass" and not (is_discrete and is_whole_valued(quantity, whole.whole())):
        return None
    relation = op("=" if kind == "mass" else "<=", quantity, X)
    return free._replace(conditions=(*free.conditions, relation))


def _is_stepped(quantity: Expr) -> bool:
    return type(quantity) is Op and quantity.op in ("floor", "ceil")


def is_whole_valued(quantity: Expr, whole: set[Expr]) -> bool:
    return _is_stepped(quantity) or all(is_whole(form, whole) for form in branches(quantity))


def _values(whole: Integrand) -> list[Any] | None:
    quantity, names = whole.quantity, leaves(whole.quantity)
    if not names:
        return [value_of(quantity)]
    with suppress(Unsolved):
        if not (forms := branches(quantity)):
            labels = [n.value for n in walk(quantity) if type(n) is Const and type(n.value) is str]
            return labels or [True, False]
        if not any(map(letters_of, forms)):
            return forms
    if type(quantity) is Op and quantity.op == "mod" and whole.whole().issuperset(names):
        size = value_of(quantity.args[1])
        return list(range(size)) if type(size) is int and size < limits.STATES else None
    if _is_stepped(quantity):
        whole = next(
            whole._replace(
                conditions=(*whole.conditions, op("=", quantity, X)),
                axes={X: True, **whole.axes},
                quantity=X,
            ).continuous()
        )
        quantity, names = X, [X]
    if not whole.whole().issuperset(names):
        return None
    order = {name: whole.axes[name] for name in (*names, *whole.axes)}
    found = []
    for part in whole._replace(quantity=ONE).continuous():
        for cell in cells(
            order | part.axes, [*part.supports, *part.conditions], ONE, part.densities
        ):
            if (points := _points(cell.spans[: len(names)], {})) is None:
                return None
            found += [value_of(quantity, point.__getitem__) for point in points]
    return found


def _points(spans: Sequence[Bounds], point: Point) -> list[Point] | None:
    if not spans:
        return [point]
    span = spans[0].at(point)
    if size_of(*span.ends) > limits.STATES:
        return None
    found: list[Point] = []
    for value in span.values():
        if (inner := _points(spans[1:], {**point, spans[0].variable: value})) is None:
            return None
        found += inner
        Budget().spend(200 * len(inner))
    return found
