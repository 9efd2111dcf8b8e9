"""The mean of a quantity over the part of some laws where conditions hold."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import Any, NamedTuple

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import add, letter, letters_of
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.integrals import Total, total_of
from bayesspec.numbers.closed.roots import SignVaries, coefficients, linear
from bayesspec.numbers.values import UNDEFINED, Exact, Infinite, NoValue, Real
from bayesspec.query.tree import (
    TRUE,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    conjuncts,
    leaves,
    op,
    product_of,
    rewrite,
    walk,
)
from bayesspec.solve.laws.calculus import polar
from bayesspec.solve.laws.calculus.iterated import Integrator, Stage, inside
from bayesspec.solve.laws.calculus.regions import Bounds, RegionCell, cells
from bayesspec.solve.laws.families import Law
from bayesspec.solve.laws.formulas import (
    form_of,
    is_smooth,
    is_whole,
    put,
    real,
    turning_forms,
    value_of,
)
from bayesspec.solve.laws.spelling import tree_of

_MOST_ORDERS, _MOST_RESTARTS, _LARGEST_MODULUS = 6, 12, 60
ONE = Const(1)


class Portion(NamedTuple):
    """One cell's share, for the values of the free variables that lie in the `free` spans."""

    free: tuple[Bounds, ...]
    stage: Stage


class Integrand(NamedTuple):
    """`axes` say of each variable if it is discrete. Those that are `free` are not summed out.

    `supports` are conditions too, but they come from the laws and not from the question.
    """

    axes: dict[Expr, bool]
    densities: tuple[Expr, ...]
    supports: tuple[Expr, ...]
    conditions: tuple[Expr, ...]
    quantity: Expr = ONE
    free: tuple[Expr, ...] = ()

    def mapped(self, change: Mapping[Any, Expr]) -> "Integrand":
        """With trees in the place of some nodes. A variable among those is gone."""
        axes = {name: discrete for name, discrete in self.axes.items() if name not in change}
        densities, supports, conditions = (tuple(put(t, change) for t in ts) for ts in self[1:4])
        return Integrand(
            axes, densities, supports, conditions, put(self.quantity, change), self.free
        )

    def solution(self, quantity: Expr, value: Expr) -> tuple[Expr, Expr, Expr] | None:
        """A variable, what it is where a quantity has a value, and the factor of that change."""
        form, whole = form_of(quantity), self.whole()
        is_discrete = whole.issuperset(leaves(quantity))
        if not is_smooth(quantity) or (is_discrete and not is_whole(form, whole)):
            return None
        for variable in reversed([x for x in self.axes if x not in self.free]):
            line = linear(form, variable) if self.axes[variable] == is_discrete else None
            if line and (line[0] in (1, -1) or not is_discrete):
                factor = ONE if line[0] in (1, -1) else op("/", ONE, op("abs", tree_of(line[0])))
                return variable, tree_of(divide(form_of(value) - line[1], line[0])), factor
        return None

    def solved(self, quantity: Expr, value: Expr) -> "Integrand | None":
        """What it sums to is the quantity's density at that value, or its mass."""
        if not (solution := self.solution(quantity, value)):
            return None
        variable, tree, factor = solution
        return self._replace(densities=(*self.densities, factor)).mapped({variable: tree})

    def whole(self) -> set[Expr]:
        return {name for name, discrete in self.axes.items() if discrete}

    def total(self, tidy: bool = False) -> Total:
        return total_of([portion.stage.value for portion in self.portions(tidy)])

    def portions(self, tidy: bool = False, quick: bool = False) -> list[Portion]:
        """By the first order of the variables that works: if `tidy`, one with the fewest cells.

        A `quick` attempt uses our own rules alone.
        """
        return [each for part in self.continuous() for each in part._portions(tidy, quick)]

    def is_possible(self) -> bool:
        parts = self.continuous()
        return any(cells(next(p._orders()), [*p.supports, *p.conditions], *p[4:5]) for p in parts)

    def _portions(self, tidy: bool, quick: bool) -> list[Portion]:
        plans = [(self, order) for order in self._orders()]
        if changed := self._along_its_one_form():
            is_first = self.whole() or not any(map(leaves, self.supports))
            plans.insert(
                0 if is_first and not tidy else len(plans), (changed, next(changed._orders()))
            )
        if tidy:
            plans.sort(key=lambda plan: plan[0]._count(plan[1]) if plan[0] is self else math.inf)
        with suppress(Unsolved, ArithmeticError):
            plans.insert(0, (circular := self._in_polar_coordinates(), circular.axes))
        for integrand, order in plans:
            with suppress(Unsolved):
                return integrand._in_order(order, False)
        for integrand, order in () if quick else plans[:2]:
            with suppress(Unsolved):
                return integrand._in_order(order, True)
        raise Unsolved

    def _orders(self) -> Iterator[dict[Expr, bool]]:
        """Discrete variables outermost, and then those that the question is about."""
        asked = {leaf for condition in self.conditions for leaf in leaves(condition)}
        bound = [name for name in self.axes if name not in self.free]
        bound.sort(key=lambda name: (not self.axes[name], name not in asked))
        for order in islice(permutations(bound), _MOST_ORDERS):
            yield {name: self.axes[name] for name in (*self.free, *order)}

    def _cells(self, order: Mapping[Expr, bool], steady: frozenset[Real]) -> list[RegionCell]:
        conditions = [*self.supports, *self.conditions]
        return cells(order, conditions, self.quantity, self.densities, steady)

    def _count(self, order: Mapping[Expr, bool]) -> float:
        """Its cells, where one that ends at a root counts for a little more."""
        try:
            found = self._cells(order, frozenset())
        except Unsolved:
            return math.inf
        ends = [
            end for cell in found for span in cell.spans for end in span.ends if letters_of(end)
        ]
        return len(found) + any(coefficients(real(e), x) is None for e in ends for x in order) / 2

    def _in_order(self, order: Mapping[Expr, bool], thorough: bool) -> list[Portion]:
        steady: frozenset[Real] = frozenset()
        for _ in range(_MOST_RESTARTS):
            integrator = Integrator(self.whole(), steady, thorough)
            try:
                found = self._cells(order, steady)
                undefined = [cell for cell in found if cell.form is UNDEFINED and not self.free]
                return [self._portion(cell, integrator) for cell in undefined or found]
            except SignVaries as needed:
                steady |= {needed.form}
        raise Unsolved

    def _portion(self, cell: RegionCell, integrator: Integrator) -> Portion:
        free = tuple(map(integrator.settled, cell.spans[: len(self.free)]))
        bound = cell.spans[len(free) :]
        point: dict[Expr, Real] = {}
        if isinstance(cell.form, NoValue):
            return Portion(free, Stage(bound, 0, UNDEFINED))
        for span in free:
            point[span.variable] = inside(span, point)
        only: Any = {span.variable: span.low for span in free if span.low == span.high}
        bound, form = tuple(span.at(only) for span in bound), substitute(cell.form, only)
        return Portion(free, integrator.over(bound, form, point))

    def _along_its_one_form(self) -> "Integrand | None":
        """If the question ties variables together only through one sum, that becomes a variable."""
        found: set[Real] = set()
        for form in (f for tree in (*self.conditions, self.quantity) for f in turning_forms(tree)):
            names = [
                name for name in self.axes if name in letters_of(form) and name not in self.free
            ]
            slopes = [line[0] for name in names if (line := linear(form, name))]
            if len(slopes) == len(names) > 1 and all(isinstance(slope, Exact) for slope in slopes):
                parts = (
                    letter(x) * divide(s, slopes[-1]) for x, s in zip(names, slopes, strict=True)
                )
                found.add(add(*parts))
        if len(found) != 1 or len({self.axes[x] for x in letters_of(*found)}) > 1:
            return None
        (form,), z = found, Var("#sum")
        discrete = self.axes[next(iter(letters_of(form)))]
        changed = self._replace(axes={z: discrete, **self.axes}).solved(tree_of(form), z)
        # The new variable is the one that the question is about, and so comes outermost.
        return changed and changed._replace(
            supports=(*changed.supports, *changed.conditions), conditions=(op("=", z, z),)
        )

    def _in_polar_coordinates(self) -> "Integrand":
        """If two variables come in only through their distance from the origin."""
        bound = [name for name in self.axes if name not in self.free]
        if len(bound) != 2 or self.whole():
            raise Unsolved
        events = (*self.supports, *self.conditions)
        wedges = [event for event in events if polar.is_angular(event, *bound)]
        rings = [polar.in_radius(event, *bound) for event in events if event not in wedges]
        quantity = polar.in_radius(self.quantity, *bound)
        if not any(polar.RADIUS in leaves(tree) for tree in (*rings, quantity)):
            raise Unsolved
        return Integrand(
            dict.fromkeys((*self.free, polar.ANGLE, polar.RADIUS), False),
            (polar.in_radius(product_of(self.densities), *bound), polar.RADIUS),
            (polar.angles(wedges, *bound), op(">", polar.RADIUS, Const(0))),
            tuple(rings),
            quantity,
            self.free,
        )

    def continuous(self) -> Iterator["Integrand"]:
        """Without remainders and whole parts, which jump without end."""
        trees = (self.quantity, *self.conditions, *self.supports, *self.densities)
        nodes = (node for tree in trees for node in reversed(list(walk(tree))))
        node = next((n for n in nodes if type(n) is Op and n.op in _STEPPED and leaves(n)), None)
        if node is None:
            yield self
            return
        inner, size = node.args[0], value_of(node.args[-1]) if node.op == "mod" else None
        whole = is_smooth(inner) and is_whole(form_of(inner), self.whole())
        parts: list[Integrand] = []
        if whole and node.op != "mod":
            parts = [self.mapped({node: inner})]
        elif whole and type(size) is int and 0 < size <= _LARGEST_MODULUS:
            parts = self._by_remainder(node, size)
        elif node.op == "mod":
            times = op("floor", op("/", *node.args))
            parts = [self.mapped({node: op("-", inner, op("*", node.args[1], times))})]
        else:
            k, way = Var(f"#{len(self.axes)}"), 1 if node.op == "floor" else -1
            sign, beyond = ("<=", "<") if way > 0 else (">=", ">")
            bounds = (op(sign, k, inner), op(beyond, inner, op("+", k, Const(way))))
            changed = self.mapped({node: k})
            axes, supports = {k: True, **self.axes}, (*changed.supports, *bounds)
            parts = [changed._replace(axes=axes, supports=supports)]
        for part in parts:
            yield from part.continuous()

    def _by_remainder(self, node: Op, size: int) -> list["Integrand"]:
        """A variable K becomes mK + r, for each remainder r."""
        (k, *others), parts = leaves(node), []
        if k in self.free:
            raise Unsolved
        for r in map(Const, range(size)):
            rest = put(node, {k: r})
            changed = self.mapped({node: rest if others else tree_of(value_of(rest))})
            changed = changed.mapped({k: op("+", op("*", Const(size), k), r)})
            parts.append(changed._replace(axes=self.axes))
        return parts


_STEPPED = ("floor", "ceil", "mod")


def integrand_of(
    laws: Sequence[Law], conditions: Sequence[Expr], quantity: Expr = ONE
) -> Integrand:
    """Laws come parents first."""
    return Integrand(
        {variable: law.discrete for law in laws for variable in law.variables},
        tuple(law.density for law in laws),
        tuple(part for law in laws for part in conjuncts(law.support) if part != TRUE),
        tuple(part for each in conditions for part in conjuncts(rewrite(each, by_each))),
        quantity,
    )


def within_parents(
    laws: Sequence[Law],
    parents: Sequence[Law],
    conditions: Sequence[Expr] = (),
    quantity: Expr = ONE,
) -> Integrand:
    """Over some laws, for each value of the variables on which they depend."""
    free = tuple(variable for law in parents for variable in law.variables)
    whole = integrand_of([*parents, *laws], conditions, quantity)
    return whole._replace(densities=whole.densities[len(parents) :], free=free)


def by_each(node: Expr) -> Expr | None:
    """max(X, Y) < c is X < c and Y < c, which does not compare X with Y."""
    if type(node) is not Op or node.op not in ("<", "<=", ">", ">="):
        return None
    for side, extreme in enumerate(node.args):
        if type(extreme) is Op and extreme.op in ("min", "max"):
            is_all = (extreme.op == "max") == ((node.op[0] == "<") == (side == 0))
            parts = [
                rewrite(
                    op(node.op, *((arg, node.args[1]) if side == 0 else (node.args[0], arg))),
                    by_each,
                )
                for arg in extreme.args
            ]
            return Op("and" if is_all else "or", tuple(parts))
    return None


def in_pieces(portions: Sequence[Portion]) -> Expr:
    """What they come to, as one tree in the free variables."""
    totals: dict[tuple[Bounds, ...], list[Total]] = {}
    for free, stage in portions:
        totals.setdefault(free, []).append(stage.value)
    tree: Expr = Const(0)
    for free, values in reversed(totals.items()):
        if isinstance(value := total_of(values), Infinite | NoValue):
            raise Unsolved
        where = all_of(part for span in free for part in bounds_of(span))
        tree = op("if", where, tree_of(value), tree) if free else tree_of(value)
    return tree


def bounds_of(span: Bounds) -> list[Expr]:
    """A continuous variable's span is taken to hold its lower end, so that none is left out."""
    low: list[Expr] = (
        [] if isinstance(span.low, Infinite) else [op("<=", tree_of(span.low), span.variable)]
    )
    if isinstance(span.high, Infinite):
        return low
    return [*low, op("<=" if span.discrete else "<", span.variable, tree_of(span.high))]
