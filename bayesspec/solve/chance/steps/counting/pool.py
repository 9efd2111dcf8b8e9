"""The things that draws are made from, and the table of ways to count the outcomes of an event."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from bayesspec.numbers.values import Label
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Aggregate, Const, Expr, Var, leaves, substituted, walk
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import formulas, rules
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.givens import entry, is_in_decimals
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.notes import Note, note
from bayesspec.solve.steps.step import Rule


def values_by_state(
    expr: Expr, variable: Variable, row: ProbabilityRow | None = None
) -> dict[Label, Any]:
    """The value of an expression of one copy, for each state that it can have."""
    slots = leaves(expr)
    value = compiled(expr, slots)
    return {
        state: value([variable.fields[s.field][state] if s.field else state for s in slots])  # type: ignore[union-attr]
        for state in (variable.states if row is None else filter(row.weights.get, row.weights))
    }


@dataclass(frozen=True)
class DrawPool:
    """So many draws from one row of a variable: all its copies, or those that are `named`."""

    model: ChanceModel
    variable: Variable
    row: ProbabilityRow
    taken: int
    named: tuple[int, ...] = ()

    @property
    def replace(self) -> bool:
        return self.variable.replace

    @property
    def stock(self) -> int:
        return self.row.total

    @property
    def is_countable(self) -> bool:
        """Whether its weights are numbers of equally likely things, and not just probabilities."""
        is_uniform = set(self.row.weights.values()) <= {0, 1}
        return is_uniform or self.variable.form in ("urn", "outcomes", "counts")

    @property
    def outcomes(self) -> Expr:
        """How many equally likely outcomes there are: sequences, or without replacement sets."""
        if not self.replace:
            return formulas.choose(self.stock, self.taken)
        return formulas.power(Const(self.stock), self.taken) if self.is_countable else formulas.ONE

    @property
    def alike(self) -> Note:
        if not self.replace:
            return note("methods.choices", n=self.taken, stock=self.stock, outcomes=self.outcomes)
        if self.is_countable:
            return note("methods.sequences", outcomes=self.outcomes)
        return note("methods.independent-trials", n=self.taken)

    def values(self, expr: Expr) -> dict[Label, Any]:
        return values_by_state(expr, self.variable, self.row)

    def sizes_by(self, expr: Expr) -> Counter[Any]:
        """How many things show each value of an expression of one copy."""
        sizes: Counter[Any] = Counter()
        for state, value in self.values(expr).items():
            sizes[value] += self.row.weights[state]
        return sizes

    def states_where(self, event: Expr, total: Aggregate) -> list[Label]:
        """The states for which an event about a total holds of one copy."""
        values = self.values(substituted(event, {total: total.arg}))
        return [state for state, holds in values.items() if holds is True]

    def stock_of(self, states: Iterable[Label]) -> int:
        return sum(self.row.weights[state] for state in states)

    def size_of(self, states: Collection[Label]) -> Const:
        """How many things have these states or, if they cannot be counted, their probability."""
        if self.is_countable:
            return Const(self.stock_of(states))
        if len(states) == 1:
            return entry(self.variable, self.row, *states)
        share = Fraction(self.stock_of(states), self.stock)
        return formulas.number(share, is_in_decimals(self.variable))


def pool_of(deriver: ChanceDeriver, about: Expr, known: Conditions) -> DrawPool | None:
    """The one variable that it is about, if the conditions settle its row and say no more of it."""
    model, nodes = deriver.model, list(walk(about))
    copies = [node for node in nodes if type(node) is Var]
    if len({var.name for var in copies}) != 1:
        return None
    variable = model.variables[copies[0].name]
    totals = [node for node in nodes if type(node) is Aggregate]
    named = tuple(sorted({var.copy for var in copies}))
    if variable.copies < 2 or (totals and len({(var.copy, var.stretch) for var in copies}) > 1):
        return None
    if any(type(leaf) is not Var or leaf.copy for total in totals for leaf in leaves(total.arg)):
        return None
    row = deriver.row(Var(variable.name), known)
    if not row or variable.name in deriver.graph.variables(known):
        return None
    return DrawPool(
        model, variable, row, *((totals[0].copies, ()) if totals else (len(named), named))
    )


class Counted(NamedTuple):
    """The outcomes in which an event holds, with the words that account for the formula.

    They are among the pool's `outcomes`, unless they are counted `out_of` others.
    """

    ways: Expr
    notes: tuple[Note, ...]
    effort: float = 0
    rule: Rule = rules.COUNTING
    out_of: Expr | None = None


CountingMethod = Callable[[DrawPool, Expr], Iterable[Counted]]
COUNTERS: list[CountingMethod] = []


def counter(function: CountingMethod) -> CountingMethod:
    """Enter a way to count. It yields nothing where it does not apply."""
    COUNTERS.append(function)
    return function


def counts(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    return (counted for each in COUNTERS for counted in each(pool, event))


def shortest_count(pool: DrawPool, event: Expr) -> Counted | None:
    """The plainest count among the pool's own outcomes, for use within another."""
    found = (counted for counted in counts(pool, event) if counted.out_of is None)
    return min(found, key=lambda each: formulas.length(each.ways) + each.effort, default=None)


@method("P", 7)
def by_counting(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    """Favourable over possible."""
    if pool := pool_of(deriver, event, known):
        for ways, notes, effort, rule, out_of in counts(pool, event):
            alike = note("methods.orders", outcomes=out_of) if out_of else pool.alike
            formula = formulas.over(ways, out_of or pool.outcomes)
            yield StepPlan(rule, formula, (alike, *notes), effort=effort + 1)
