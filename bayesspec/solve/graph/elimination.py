"""Variable elimination as a student does it: in fractions, one named factor at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from bayesspec.core.budget import Budget
from bayesspec.core.errors import error, nearest
from bayesspec.core.graphs import reachable
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import add, divide, total
from bayesspec.numbers.arithmetic import product as product_of
from bayesspec.numbers.values import Number
from bayesspec.query.evaluation import compiled, may_be_undefined
from bayesspec.query.measures import most_probable
from bayesspec.query.tree import Expr, Measure, Var, assignment, conjuncts, variables_in
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.steps.deriver import Deriver, NoRoute
from bayesspec.solve.steps.routes import Route
from bayesspec.solve.steps.step import Detail, Rule, Step, is_decimal

ELIMINATION = Rule("graph.elimination")
# An exact product of a few fractions costs about as much as so many multiplications in a table.
_WORK_OF_A_CELL = 100
States = tuple[Any, ...]
Scope = tuple[Var, ...]


class NamedFactor(NamedTuple):
    """A table over its `scope`. Its `name` is a number, or a variable followed by its parents."""

    name: int | Scope
    scope: Scope
    table: Mapping[States, Number]


class SummedOut(NamedTuple):
    """The factor `made` from those `used`. Each entry is a sum of products, its `terms`."""

    variable: Var | None
    used: tuple[NamedFactor, ...]
    made: NamedFactor
    terms: Mapping[States, list[list[Number]]]


@dataclass(frozen=True, eq=False)
class Eliminated(Detail):
    """The model's own `factors`, and the `sums` made of them. The last is over what is asked."""

    asked: Measure
    factors: tuple[NamedFactor, ...]
    sums: tuple[SummedOut, ...]
    dropped: tuple[Var, ...]
    decimal: bool


class EliminationDeriver(Deriver):
    model: ChanceModel

    def __init__(self, model: ChanceModel, query: Expr, route: Route) -> None:
        super().__init__(model)
        self.order = route.question.order or []
        for number, name in enumerate(self.order):
            if name not in model.variables:
                remedy = nearest(name, model.variables)
                message = Message("graph.order-unknown", name=name, remedy=remedy)
                raise error("unknown-name", message, ("order", number))
            if name in self.order[:number]:
                raise error("schema", Message("graph.order-twice", name=name), ("order", number))
            if Var(name) in variables_in(query):
                raise error("schema", Message("graph.order-kept", name=name), ("order", number))

    def probability(self, measure: Measure) -> Step:
        return self.measure(measure)

    def measure(self, measure: Measure) -> Step:
        if measure.kind not in ("P", "dist", "argmax") or may_be_undefined(measure.args):
            raise NoRoute
        subject, conditions = measure.args[0], dict.fromkeys(conjuncts(measure.given))
        observed, kept = (
            dict(filter(None, map(assignment, conditions))),
            tuple(variables_in(subject)),
        )
        if len(observed) < len(conditions) or not kept or not observed.keys().isdisjoint(kept):
            raise NoRoute
        detail = self._eliminated(measure, kept, observed)
        last, value_of = detail.sums[-1].made.table, compiled(subject, kept)
        if not (whole := total(last.values())):
            raise NoRoute
        chances: dict[Any, Number] = {}
        for states, weight in last.items():
            if weight:
                value = value_of(states)
                chances[value] = add(chances.get(value, 0), divide(weight, whole))
        chances = {value: chances[value] for value in self.model.ordered(subject, list(chances))}
        values = {"P": chances.get(True, 0), "dist": chances, "argmax": most_probable(chances)}
        return Step(
            ELIMINATION, measure, values[measure.kind], detail=detail, decimal=detail.decimal
        )

    def _eliminated(self, asked: Measure, kept: Scope, observed: Mapping[Var, Any]) -> Eliminated:
        variables = self.model.variables
        needed = list(
            reachable([*kept, *observed], lambda var: variables_in(*variables[var.name].parents))
        )
        if any(var != Var(var.name) or variables[var.name].copies for var in needed):
            raise NoRoute
        nodes = [Var(name) for name in variables if Var(name) in needed]
        own = [self._own_factor(var, observed) for var in nodes]
        # A factor with no variable left is a constant, which normalizing cancels.
        own = [factor for factor in own if factor.scope]
        hidden = [var for var in nodes if var not in kept and var not in observed]
        ordered = [Var(name) for name in self.order if Var(name) in needed]
        live, sums = own, list[SummedOut]()
        while hidden:
            var = ordered.pop(0) if ordered else min(hidden, key=partial(self._cells_left, live))
            hidden.remove(var)
            sums.append(self._summed(var, [f for f in live if var in f.scope], len(sums) + 1))
            live = [*(f for f in live if var not in f.scope), sums[-1].made]
        sums.append(self._summed(None, live, len(sums) + 1, kept))
        rows = (row for var in nodes for row in variables[var.name].rows.values())
        decimal = any(is_decimal(p) for row in rows for p in row.written.values())
        dropped = tuple(Var(name) for name in variables if Var(name) not in needed)
        return Eliminated(asked, tuple(own), tuple(sums), dropped, decimal)

    def _combinations(self, scope: Scope) -> list[States]:
        states = [self.model.variables[var.name].states for var in scope]
        Budget().spend(_WORK_OF_A_CELL * prod(map(len, states)))
        return list(product(*states))

    def _own_factor(self, var: Var, observed: Mapping[Var, Any]) -> NamedFactor:
        """A variable's table, with the evidence put in."""
        variable = self.model.variables[var.name]
        family = variables_in(*variable.parents, var)
        scope = tuple(each for each in family if each not in observed)
        slots = [*scope, *(each for each in family if each in observed)]
        state, *parents = (compiled(expr, slots) for expr in (var, *variable.parents))
        table: dict[States, Number] = {}
        for states in self._combinations(scope):
            values = [*states, *(observed[each] for each in slots[len(scope) :])]
            # A combination of parents that cannot occur may have no row.
            row = variable.rows.get(tuple(parent(values) for parent in parents))
            table[states] = row.probability(state(values)) if row else 0
        return NamedFactor((var, *family[:-1]), scope, table)

    def _cells_left(self, live: Sequence[NamedFactor], var: Var) -> int:
        scope = {other for factor in live if var in factor.scope for other in factor.scope} - {var}
        Budget().spend(len(live))
        return prod(len(self.model.variables[other.name].states) for other in scope)

    def _summed(
        self, var: Var | None, used: Sequence[NamedFactor], number: int, kept: Scope = ()
    ) -> SummedOut:
        scope = kept or tuple({v: None for f in used for v in f.scope if v != var})
        slots = [*scope, var] if var else list(scope)
        places = [[slots.index(v) for v in factor.scope] for factor in used]
        terms: dict[States, list[list[Number]]] = {}
        for states in self._combinations(tuple(slots)):
            entries = (
                f.table[tuple(states[n] for n in at)] for f, at in zip(used, places, strict=True)
            )
            terms.setdefault(states[: len(scope)], []).append(list(entries))
        table = {states: total(map(product_of, products)) for states, products in terms.items()}
        return SummedOut(var, tuple(used), NamedFactor(number, scope, table), terms)
