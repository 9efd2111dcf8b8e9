"""The counting formulas: binomial, hypergeometric, sets of like things, and extremes."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import Label
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Measure,
    Var,
    equals,
    leaves,
    op,
    probability,
    product_of,
    sum_of,
)
from bayesspec.solve.chance.steps import rules, tables
from bayesspec.solve.chance.steps.dependence import as_equality
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.chance.steps.details import DrawnPattern, SummedTerms, Trials
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.step import Rule, Step, derive

_MOST_TERMS = 4
_LARGEST_HAND = 13


def choose(n: int, k: int) -> Expr:
    return op("C", Const(n), Const(k))


def power(base: Expr, exponent: int) -> Expr:
    return base if exponent == 1 else op("^", base, Const(exponent))


def _as_number(step: Step) -> Const:
    assert isinstance(step.value, int | Fraction)
    is_short = step.value.denominator < 10**6 and not step.decimal
    return Const(step.value, step.written or (value_text(step.value) if is_short else ""))


def values_by_state(expr: Expr, variable: Variable, row: ProbabilityRow) -> dict[Label, Any]:
    """The value of an expression of one copy, for each state that it can have."""
    slots = leaves(expr)
    value = compiled(expr, slots)
    return {
        state: value([variable.fields[s.field][state] if s.field else state for s in slots])  # type: ignore[union-attr]
        for state, weight in row.weights.items()
        if weight
    }


def one_variable(expr: Expr) -> Var | None:
    """The copy, or the variable for each copy, that is all an expression depends on."""
    places = {leaf._replace(field="") if type(leaf) is Var else None for leaf in leaves(expr)}
    return places.pop() if len(places) == 1 else None


@method(30)
def by_what_is_left(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """One draw, when it is known of the others whether they took a thing that it wants."""
    var = one_variable(event)
    if not var or not var.copy or not (row := deriver.row(var, context)):
        return None
    variable, parents = deriver.model.variables[var.name], deriver.graph.table_parents(var)
    if variable.form != "urn":
        return None
    wanted = values_by_state(event, variable, row)
    taken: dict[Var, set[Label]] = {}
    for condition in (c for c in context if as_equality(c)[0] not in parents):
        other = one_variable(condition)
        if not other or other.name != var.name or other == var or variable.replace:
            return None
        allowed = {
            state for state, holds in values_by_state(condition, variable, row).items() if holds
        }
        taken[other] = taken.get(other, allowed) & allowed
    effects = [{wanted[state] for state in states} for states in taken.values()]
    if any(len(effect) != 1 for effect in effects):
        return None
    left = sum(row.weights[s] for s, holds in wanted.items() if holds) - effects.count({True})
    rule = Rule("chance.symmetry") if var.copy > 1 and not variable.replace else rules.PROPORTION
    return derive(
        Rule("chance.left") if taken else rule,
        measure,
        op("/", Const(left), Const(row.total - len(taken))),
    )


@method(40)
def by_share(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """One draw, when all that is known is how many of them succeeded."""
    each, hits = as_equality(measure.given or TRUE)
    var = one_variable(event)
    if type(each) is not Aggregate or each.op != "count" or not var or type(hits) is not int:
        return None
    if (
        one_variable(each.arg) != Var(var.name)
        or deriver.model.at_copy(each.arg, var.copy) != event
    ):
        return None
    return derive(Rule("chance.share"), measure, op("/", Const(hits), Const(each.copies)))


@method(90)
def by_formula(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    """An event that one total over the copies decides."""
    each, *others = leaves(event)
    if others or type(each) is not Aggregate:
        return None
    counter = _CountingFormulas(deriver, measure, each, context)
    holds = compiled(event, [each])
    return counter.step(lambda value: holds([value]) is True)


class _CountingFormulas:
    def __init__(
        self, deriver: ChanceDeriver, measure: Measure, each: Aggregate, context: Conditions
    ) -> None:
        self.deriver, self.measure, self.each, self.context = deriver, measure, each, context
        self.n = each.copies
        copies = [leaf for leaf in leaves(each.arg) if type(leaf) is Var and not leaf.copy]
        self.variables = [deriver.model.variables[var.name] for var in copies]
        self.rows = [deriver.row(var, context) for var in copies]
        self.is_plain = len(copies) == len(leaves(each.arg)) and all(
            v.copies for v in self.variables
        )
        self.is_plain &= set(deriver.graph.variables(context)).isdisjoint(v.name for v in copies)
        self.replace = all(variable.replace for variable in self.variables)
        # The weight of each value that a copy can show, where the total is over one variable.
        self.stock: Counter[Any] = Counter()
        if one_variable(each.arg) and self.rows[0]:
            for state, value in values_by_state(each.arg, self.variables[0], self.rows[0]).items():
                self.stock[value] += self.rows[0].weights[state]

    def step(self, holds: Callable[[Any], bool]) -> Step | None:
        if not self.is_plain or not all(self.rows) or not (self.stock or self.replace):
            return None
        if self.each.op == "any":
            return self._count(lambda k: holds(k > 0))
        if self.each.op == "count":
            return self._count(holds)
        if self.each.op in ("min", "max") and self.stock:
            return self._extreme(holds)
        if self.each.op in ("distinct", "pattern") and len(set(self.stock.values())) == 1:
            return self._sets(holds)
        return None

    def _split(self, quantity: Aggregate, inside: list[Any], outside: list[Any]) -> Step | None:
        """Split an event into its cases, or into those of its complement if they are fewer."""
        if outside and len(outside) < len(inside) and len(outside) <= _MOST_TERMS:
            terms = [probability(equals(quantity, value), self.context) for value in outside]
            formula = op("-", Const(1), sum_of(terms))
            return self.deriver.by(rules.COMPLEMENT, self.measure, formula)
        if 1 < len(inside) <= _MOST_TERMS:
            terms = [probability(equals(quantity, value), self.context) for value in inside]
            return self.deriver.by(rules.CASES, self.measure, sum_of(terms))
        return None

    def _count(self, holds: Callable[[Any], bool]) -> Step | None:
        n = self.n
        stock, hits = self.stock.total(), self.stock[True]
        possible = (
            range(n + 1) if self.replace else range(max(0, n - stock + hits), min(n, hits) + 1)
        )
        inside = [k for k in possible if holds(k)]
        if len(inside) != 1:
            outside = [k for k in possible if not holds(k)]
            return self._split(self.each._replace(op="count"), inside, outside) or (
                self._many_terms(inside) if inside else None
            )
        k = inside[0]
        if not self.replace:
            ways = op("*", choose(hits, k), choose(stock - hits, n - k))
            formula = op("/", ways, choose(stock, n))
            return derive(rules.HYPERGEOMETRIC, self.measure, formula, detail=self._trials())
        once = self._once()
        # The sentence before the formula says what a given number is.
        hit, inputs = (_as_number(once), []) if once.written else (once.subject, [once])
        factors = [choose(n, k)] if 0 < k < n else []
        factors += [power(p, m) for p, m in ((hit, k), (op("-", Const(1), hit), n - k)) if m]
        return derive(rules.BINOMIAL, self.measure, product_of(factors), inputs, self._trials())

    def _trials(self) -> Trials:
        success, given = self.each.arg, self.measure.given
        if self.replace:
            return Trials(success, self.n, chance=_as_number(self._once()), given=given)
        return Trials(success, self.n, self.stock.total(), self.stock[True], given=given)

    def _once(self) -> Step:
        first = self.deriver.model.at_copy(self.each.arg, 1)
        return self.deriver.step(
            probability(first, self.deriver.graph.relevant(first, self.context))
        )

    def _many_terms(self, inside: list[int]) -> Step:
        """The formula's terms are too many to write, so the step names it and shows them."""
        table = tables.distribution_table(
            self.deriver.model, self.measure.args[0], self.measure.given
        )
        rule = rules.BINOMIAL if self.replace else rules.HYPERGEOMETRIC
        value = self.deriver.answer(self.measure)
        return Step(
            rule, self.measure, value, detail=SummedTerms(self._trials(), tuple(inside), table)
        )

    def _extreme(self, holds: Callable[[Any], bool]) -> Step | None:
        """The largest is at most m just when every one is."""
        levels = sorted(self.stock, reverse=self.each.op == "min")
        inside = [n for n, level in enumerate(levels) if holds(level)]
        if not inside or inside[-1] - inside[0] >= len(inside):
            return None
        size = self.stock.total()

        def all_within(count: int) -> Expr:
            allowed = sum(self.stock[level] for level in levels[:count])
            if allowed == size:
                return Const(1)
            if self.replace:
                return power(op("/", Const(allowed), Const(size)), self.n)
            return op("/", choose(allowed, self.n), choose(size, self.n))

        formula = all_within(inside[-1] + 1)
        formula = op("-", formula, all_within(inside[0])) if inside[0] else formula
        rule = Rule("chance.max") if self.each.op == "max" else Rule("chance.min")
        return derive(rule, self.measure, formula)

    def _sets(self, holds: Callable[[Any], bool]) -> Step | None:
        n, kinds = self.n, len(self.stock)
        if self.each.op == "distinct":
            possible = range(1, min(n, kinds) + 1)
            inside = [d for d in possible if holds(d)]
            if inside == [n]:
                return self._pattern((1,) * n)
            if len(inside) != 1:
                return self._split(self.each, inside, [d for d in possible if not holds(d)])
        if n > _LARGEST_HAND:
            return None
        quantity = self.each._replace(op="pattern")
        patterns: list[Any] = self.deriver.model.support(quantity)
        chosen = [p for p in patterns if holds(p if self.each.op == "pattern" else len(p))]
        if len(chosen) == 1:
            return self._pattern(chosen[0])
        return self._split(quantity, chosen, [p for p in patterns if p not in chosen])

    def _pattern(self, pattern: tuple[int, ...]) -> Step:
        n, kinds, each = self.n, len(self.stock), self.stock.total() // len(self.stock)
        detail = DrawnPattern(kinds, each, n, pattern, self.replace)
        if self.replace and max(pattern) == 1:
            falling = product_of(Const(kinds - k) for k in range(n))
            formula = op("/", falling, power(Const(kinds), n))
            return derive(Rule("chance.all-different"), self.measure, formula, detail=detail)
        factors, kinds_left = [], kinds
        for size, count in Counter(pattern).items():
            factors.append(choose(kinds_left, count))
            factors += [] if self.replace else [power(choose(each, size), count)]
            kinds_left -= count
        if self.replace:
            repeats = product_of(op("factorial", Const(size)) for size in pattern if size > 1)
            orders = op("/", op("factorial", Const(n)), repeats)
            if len(pattern) > 1:
                factors.append(orders)
        whole = power(Const(kinds), n) if self.replace else choose(kinds * each, n)
        rule = Rule("chance.sets-in-order") if self.replace else Rule("chance.sets")
        return derive(rule, self.measure, op("/", product_of(factors), whole), detail=detail)
