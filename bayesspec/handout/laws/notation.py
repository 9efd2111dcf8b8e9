"""Densities, integrals, cases and laws, as a textbook sets them."""

import math
from collections.abc import Callable
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document import numerals
from bayesspec.document.maths import Letter, Maths, Sign, Words, row
from bayesspec.document.symbols import call, name, separated
from bayesspec.handout.laws.algebra import THIN, AlgebraNotation, Leveled, on_one_line
from bayesspec.handout.narration.letters import QUANTITIES
from bayesspec.handout.narration.naming import is_chain
from bayesspec.handout.narration.notation import (
    ATOM,
    COMPARE,
    POWER,
    PRODUCT,
    Values,
)
from bayesspec.numbers.values import INFINITE, Infinite, Scalar
from bayesspec.query.measures import APPROXIMATIONS
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    children,
    conjuncts,
    leaves,
    op,
)
from bayesspec.solve.laws.distributions import Piecewise, X
from bayesspec.solve.laws.formulas import value_of
from bayesspec.solve.laws.steps.script import in_cases, law_name

# In small letters these would be read as a differential, a constant or a density.
_TAKEN = "defo"
_OUR_LETTERS = {"#t": "t", "#sum": "s", "#radius": "r", "#angle": "θ"}


class LawNotation(AlgebraNotation):
    def state(self, value: Scalar) -> Maths:
        if isinstance(value, Piecewise):
            return self(law_name(value.named) if value.named else in_cases(value, X))
        return super().state(value)

    def _leveled(self, expr: Expr, values: Values) -> Leveled:
        if type(expr) is Op and expr.op in _PRINTED:
            return _PRINTED[expr.op](self, *expr.args)
        if type(expr) is Var and expr.name[0] == "#":
            return self._value(expr)
        if type(expr) is Measure and expr.kind in APPROXIMATIONS and expr not in values:
            expr = expr._replace(kind=expr.kind.partition("-")[0])
        return super()._leveled(expr, values)

    def _measure(self, measure: Measure, prime: bool = False) -> Maths:
        kind, args, given = measure
        if kind == "cdf":
            quantities, points = [args[0]], list(args[1:]) or [op("#value", args[0])]
        elif kind == "density":
            quantities, points = (
                [children(part)[n] for part in conjuncts(args[0])] for n in (0, 1)
            )
        else:
            return super()._measure(measure)
        below = None
        if (
            len(quantities) == 1
            and self.letter(quantities[0]) != self._value(quantities[0], True)[0]
        ):
            below = self.letter(quantities[0])
        inside = separated(map(self, points))
        inside = row(inside, Sign("|"), self.events(given)) if given else inside
        letter = Letter("F" if kind == "cdf" else "f")
        above = Sign("′") if prime else None
        return row(m.Scripted(letter, below, above) if below or above else letter, m.Fenced(inside))

    def letter(self, quantity: Expr) -> Maths:
        """A quantity whose density is spoken of must have a letter."""
        if type(quantity) is Op and not self.naming.of(quantity):
            self.letters.give(quantity, "Z" * (len(leaves(quantity)) > 1) + "Y" + QUANTITIES[2:])
        return self(quantity)

    def _value(self, quantity: Expr, indexed: bool = False) -> Leveled:
        """The small letter for its value. That of one copy has an index only if asked."""
        if type(quantity) is Var and quantity.name[0] == "#":
            return Letter(_OUR_LETTERS.get(quantity.name, "k")), ATOM
        shown = self.letter(quantity)
        base, index = (shown.base, shown.below) if type(shown) is m.Scripted else (shown, None)
        if type(base) is not Letter:
            return Letter("x"), ATOM
        small = base.letter.lower()
        base = base if small == base.letter else Letter("u" if small in _TAKEN else small)
        is_indexed = index and (indexed or type(quantity) is not Var or not quantity.copy)
        return m.Scripted(base, index) if is_indexed else base, ATOM

    def _count(self, quantity: Expr) -> Leveled:
        return (
            self._value(quantity)
            if "K" in self.letters.taken or "k" in self.letters.taken
            else (Letter("k"), ATOM)
        )

    def _end(self, end: Expr) -> Maths:
        if end == Const(INFINITE) and self.say.locale.ideographic:
            return row(Sign("+"), Sign("∞"))
        return on_one_line(self(end))

    def _body(self, body: Expr) -> Maths:
        is_nested = type(body) is Op and body.op in ("#integral", "#sum")
        return self(body) if is_nested else self._within(body, {}, PRODUCT)

    def _integral(self, body: Expr, variable: Expr, low: Expr, high: Expr) -> Leveled:
        sign = m.Scripted(Sign("∫"), self._end(low), self._end(high))
        inside = [] if body == Const(1) else [self._body(body)]
        return row(sign, *inside, THIN, Letter("d"), self(variable)), PRODUCT

    def _double(self, body: Expr, x: Expr, y: Expr, *region: Expr) -> Leveled:
        sign = m.Stacked(Sign("∬"), self.events(region[0])) if region else Sign("∬")
        return row(
            sign, self._body(body), THIN, Letter("d"), self(x), THIN, Letter("d"), self(y)
        ), PRODUCT

    def _sum(self, body: Expr, variable: Expr, low: Expr, high: Expr) -> Leveled:
        if low == Const(Infinite.BELOW) and high == Const(INFINITE):
            return self._over(body, variable)
        start = row(self(variable), Sign("="), self(low))
        return row(m.Scripted(Sign("∑"), start, self(high)), self._body(body)), PRODUCT

    def _over(self, body: Expr, under: Expr) -> Leveled:
        return row(m.Scripted(Sign("∑"), self(under)), self._body(body)), PRODUCT

    def _between(self, antiderivative: Expr, low: Expr, high: Expr) -> Leveled:
        return m.Scripted(
            m.Fenced(self(antiderivative), "[", "]"), self._end(low), self._end(high)
        ), POWER

    def _conjuncts(self, event: Expr) -> list[Expr]:
        """0 < x < 1, 2 < y < 4: inequalities run on just where they share a variable."""
        if self.naming.of(event):
            return [event]
        chains: list[Expr] = []
        for part in conjuncts(event) if is_chain(event) else super()._conjuncts(event):
            longer = all_of([*conjuncts(chains[-1]), part]) if chains else part
            is_linked = is_chain(longer) and leaves(children(part)[0])
            chains[len(chains) - bool(is_linked) :] = [longer if is_linked else part]
        return chains

    def _cases(self, *parts: Expr) -> Leveled:
        """Each formula is followed by where it holds. A last one alone holds elsewhere."""
        shown = [self.events(part) if n % 2 else self(part) for n, part in enumerate(parts)]
        shown += [Words(self.say.plain("laws.elsewhere"))] * (len(parts) % 2)
        rows = tuple((row(a, Sign(",")), b) for a, b in zip(shown[::2], shown[1::2], strict=True))
        if len(rows) == 1:
            return row(rows[0][0], m.Space(1), rows[0][1]), COMPARE
        return m.Fenced(m.Grid(rows, "ll"), "{", ""), COMPARE

    def _listed(self, at: Expr, low: Expr, high: Expr) -> Leveled:
        first, last = value_of(low), value_of(high)
        if type(first) is not int:
            whole = row(self(at), Sign("∈"), Letter("ℤ"))
            return self._leveled(op("<=", at, high), {}) if type(last) is int else (whole, COMPARE)
        size = last - first + 1 if type(last) is int else math.inf
        numbers = [self(Const(first + n)) for n in range(3 if size > 4 else int(size))]
        numbers += [Sign("…")] * (size > 4) + [self(high)] * (4 < size < math.inf)
        return row(self(at), Sign("="), separated(numbers)), COMPARE

    def _law(self, title: Expr, *arguments: Expr) -> Leveled:
        """An argument about which books disagree is named, but for the normal law's variance."""
        assert type(title) is Symbol
        shown = []
        for parameter, argument in zip(title.above.split(), arguments, strict=True):
            key = f"laws.{title.letter}-{parameter}"
            maths = self(
                op("^", argument, Const(2))
                if parameter == "sd" and argument != Const(1)
                else argument
            )
            shown.append(
                row(name(self.say.plain(key)), Sign("="), maths) if self.say.has(key) else maths
            )
        return call(name(self.say.plain(f"laws.{title.letter}")), *shown), ATOM

    def _times(self, *factors: Expr) -> Leveled:
        kept = [factor for factor in factors if factor != Const(1)] or [Const(1)]
        if len(kept) == 1:
            return self._leveled(kept[0], {})
        return separated((self._within(factor, {}, PRODUCT) for factor in kept), "·"), PRODUCT

    def _decimal(self, tree: Expr) -> Leveled:
        with self._in_decimals():
            return self._leveled(tree, {})

    def _result(self, subject: Expr, value: Any) -> Leveled:
        form = numerals.result(value.value, True)[-1]
        return row(self(subject), Sign(form.relation), form.maths), COMPARE


def _joined_by(sign: str) -> Callable[..., Leveled]:
    return lambda self, left, right: (row(self(left), Sign(sign), self.events(right)), COMPARE)


_PRINTED: dict[str, Callable[..., Leveled]] = {
    "#value": LawNotation._value,
    "#own": lambda self, quantity: self._value(quantity, indexed=True),
    "#at": LawNotation._value,
    "#before": lambda self, at: (m.Scripted(self._within(at, {}, ATOM), above=Sign("−")), ATOM),
    "#count": LawNotation._count,
    "#integral": LawNotation._integral,
    "#double": LawNotation._double,
    "#sum": LawNotation._sum,
    "#over": LawNotation._over,
    "#between": LawNotation._between,
    "#cases": LawNotation._cases,
    "#listed": LawNotation._listed,
    "#law": LawNotation._law,
    "#times": LawNotation._times,
    "#decimal": LawNotation._decimal,
    "#result": LawNotation._result,
    "#follows": _joined_by("∼"),
    "#given": _joined_by("|"),
    "#prime": lambda self, measure: (self._measure(measure, True), ATOM),
    "#spelled": lambda self, tree: (
        self._spelled_out(tree, {}) if type(tree) is Op else self._leveled(tree, {})
    ),
}
