"""Repeated variables in one query: a table for the few copies it names and its totals over all.

Copies are exchangeable, so the named ones are drawn first and the others are only tallied. States
that the query cannot tell apart are merged before either.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from bayesspec.query.operators import compiled
from bayesspec.query.tree import Each, Expr, Op, Var, leaves, rewrite
from bayesspec.solve.chance.inference import EVALUATION, Inference, Rows, sought_pattern
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.packing import Aggregate, Values
from bayesspec.solve.chance.tally import Tally
from bayesspec.spec.variables import Variable

_SPELLED_OUT = {"any": "or", "sum": "+"}


def spelled_out(model: ChanceModel, each: Each) -> Op:
    """A total over the copies, with every copy named."""
    terms = (model.at_copy(each.arg, copy) for copy in range(1, each.copies + 1))
    return Op(_SPELLED_OUT.get(each.op, each.op), tuple(terms))


def _each(total: Expr) -> Each:
    """A total is an `Each`, or the event that one has a sought pattern."""
    [each] = leaves(total)
    assert type(each) is Each
    return each


class Copies:
    """Collects what a query needs of repeated variables, then adds their tables to it."""

    def __init__(self, inference: Inference) -> None:
        self.inference, self.model = inference, inference.model
        # A view is an expression of one copy; these are by variable, then by copy.
        self.views: dict[str, dict[int, list[Expr]]] = {}
        self.aggregates: list[tuple[Expr, set[str]]] = []
        self._parents: list[Expr] = []

    def add_view(self, view: Expr) -> None:
        var = leaves(view)[0]
        assert type(var) is Var
        self.views.setdefault(var.name, {}).setdefault(var.copy, []).append(view)
        parents = self.model.variables[var.name].parents
        self._parents.extend(self.model.at_copy(parent, var.copy) for parent in parents)

    def add_aggregate(self, total: Expr) -> Expr | None:
        """Or, where copies pair up with an urn that empties, give it copy by copy instead."""
        each = _each(total)
        names = self._paired(each.arg)
        variables = [self.model.variables[name] for name in names]
        if len(names) > 1 and not all(v.replace for v in variables):
            terms = spelled_out(self.model, each)
            return rewrite(total, lambda node: terms if node == each else None)
        self.aggregates.append((total, names))
        self._parents.extend(self._outside([each.arg], variables))
        return None

    def need_parents(self) -> bool:
        parents, self._parents = self._parents, []
        for parent in parents:
            self.inference.need(parent)
        return bool(parents)

    def _paired(self, expr: Expr) -> set[str]:
        """The variables whose copies an expression goes over, and those paired as their parents."""
        names = {v.name for v in leaves(expr) if type(v) is Var and self.model.is_each_copy(v)}
        parents = [parent for name in names for parent in self.model.variables[name].parents]
        return names.union(*map(self._paired, parents))

    def _outside(self, args: Sequence[Expr], variables: Sequence[Variable]) -> list[Expr]:
        """What these depend on that is the same for every copy."""
        found = []
        for expr in [*args, *(parent for v in variables for parent in v.parents)]:
            shared = [leaf for leaf in leaves(expr) if not self.model.is_each_copy(leaf)]
            found.extend([expr] if shared == leaves(expr) else shared)
        return list(dict.fromkeys(found))

    def relate(self) -> None:
        blocks: list[set[str]] = []
        for _, names in self.aggregates:
            joined = names.union(*(block for block in blocks if block & names))
            blocks = [block for block in blocks if not block & names] + [joined]
        for block in blocks:
            variables = [v for name, v in self.model.variables.items() if name in block]
            aggregates = [total for total, names in self.aggregates if names <= block]
            views: dict[int, list[Expr]] = {}
            for v in variables:
                for copy, exprs in self.views.pop(v.name, {}).items():
                    views.setdefault(copy, []).extend(exprs)
            outside = self._outside([_each(total).arg for total in aggregates], variables)
            _Block(self.inference, variables, views, aggregates, outside).relate()
        for name, views in self.views.items():
            v = self.model.variables[name]
            for part in [{copy: views[copy]} for copy in views] if v.replace else [views]:
                parents = [self.model.at_copy(parent, min(part)) for parent in v.parents]
                _Block(self.inference, [v], part, [], parents, alone=True).relate()


class _Block:
    """Variables whose copies are drawn together, given the values of what is `outside` them."""

    def __init__(
        self,
        inference: Inference,
        variables: list[Variable],
        views: dict[int, list[Expr]],
        aggregates: list[Expr],
        outside: list[Expr],
        alone: bool = False,
    ) -> None:
        self.inference, self.variables, self.outside = inference, variables, outside
        self.views, self.aggregates = views, aggregates
        self.replace = variables[0].replace
        own = [Var(v.name, 0, field) for v in variables for field in ("", *v.fields)]
        slots: list[Expr] = [*outside, *own]
        self.parents = [
            [compiled(parent, slots) for parent in (outside if alone else v.parents)]
            for v in variables
        ]
        # A view is computed from its own copy, even where it is also among what is outside.
        hidden: list[Expr] = [Var("")] * len(outside)
        self.seen = [
            [compiled(view, hidden + [var._replace(copy=copy) for var in own]) for view in exprs]
            for copy, exprs in views.items()
        ]
        args = list(dict.fromkeys(_each(total).arg for total in aggregates))
        self.columns = [compiled(arg, slots) for arg in args]
        totals = [
            Aggregate(each.op, args.index(each.arg), sought_pattern(total))
            for total in aggregates
            for each in [_each(total)]
        ]
        self.tally = Tally(totals, self.replace, inference.budget)

    def relate(self) -> None:
        inference = self.inference
        domains = [self._domain(expr) for expr in self.outside]
        states = math.prod(len(v.states) for v in self.variables)
        inference.budget.spend(math.prod(map(len, domains)) * states * EVALUATION)
        contexts = list(product(*domains))
        parts = {
            context: self._distribution(context) for context in inference.budget.paced(contexts)
        }
        scale = math.lcm(*{total for _, total in parts.values()})
        rows = {
            context + values: weight * multiplier
            for context, (table, total) in parts.items()
            for multiplier in [scale // total]
            for values, weight in table.items()
        }
        inference.denominators.append(scale)
        views = [view for exprs in self.views.values() for view in exprs]
        inference.relate(self.outside, [*views, *self.aggregates], rows)

    def _domain(self, expr: Expr) -> list[Any]:
        if type(expr) is Var and not expr.copy:
            return self.inference.domain(expr)
        return self.inference.model.support(expr)

    def _kinds(self, context: Values) -> tuple[dict[Values, int], int]:
        """Everything that one copy can be, with its weight, and the sum of the weights."""
        kinds, total = {context: 1}, 1
        for v, parents in zip(self.variables, self.parents, strict=True):
            rows = {kind: v.rows.get(tuple([p(kind) for p in parents])) for kind in kinds}
            scale = math.lcm(*{row.total for row in rows.values() if row})
            kinds = {
                (*kind, state, *[values[state] for values in v.fields.values()]): (
                    kinds[kind] * weight * (scale // row.total)
                )
                for kind, row in rows.items()
                if row
                for state, weight in row.weights.items()
                if weight
            }
            total *= scale
        return kinds, total

    def _distribution(self, context: Values) -> tuple[Rows, int]:
        kinds, total = self._kinds(context)
        sorts: Counter[tuple[Values, Values]] = Counter()
        for kind, weight in kinds.items():
            looks = tuple([tuple([view(kind) for view in views]) for views in self.seen])
            sorts[looks, tuple([column(kind) for column in self.columns])] += weight
        named = len(self.views)
        others = self.variables[0].copies - named if self.aggregates else 0
        table: Rows = {}
        budget = self.inference.budget
        stock: Counter[Values] = Counter()
        for (_, counted), weight in sorts.items():
            stock[counted] += weight
        for (looks, held), ways in budget.paced(self._named_copies(sorts, context).items()):
            totals = self.tally(stock, held, others) if self.aggregates else {(): 1}
            budget.spend(len(totals))
            for values, more_ways in totals.items():
                table[looks + values] = table.get(looks + values, 0) + ways * more_ways
        if self.replace or not kinds:
            return table, total ** (named + others)
        return table, math.perm(total, named) * math.comb(total - named, others)

    def _named_copies(
        self, sorts: Counter[tuple[Values, Values]], context: Values
    ) -> dict[tuple[Values, Values], int]:
        """The ways to draw the named copies, by what is seen of them and what they add."""
        known = {**self.inference.evidence, **dict(zip(self.outside, context, strict=True))}
        budget, stock = self.inference.budget, list(sorts.values())
        counted = [values for _, values in sorts]
        # With replacement, it matters only what was added; without, also what is gone.
        first = dict(zip(reversed(counted), reversed(range(len(counted))), strict=True))
        noted = [first[values] for values in counted] if self.replace else range(len(stock))
        drawn: dict[tuple[Values, tuple[int, ...]], int] = {((), ()): 1}
        for turn in range(len(self.views)):
            choices = list(self._choices(sorts, turn, known))
            budget.foresee(8 * len(drawn) * len(choices) * (len(self.views) - turn))
            budget.spend(8 * len(drawn) * len(choices))
            before, drawn = drawn, {}
            for (seen, taken), ways in before.items():
                for sort, look in choices:
                    if left := stock[sort] - (0 if self.replace else taken.count(sort)):
                        key = (seen + look, tuple(sorted((*taken, noted[sort]))))
                        drawn[key] = drawn.get(key, 0) + ways * left
        found: dict[tuple[Values, Values], int] = {}
        for (seen, taken), ways in drawn.items():
            outcome = (seen, tuple([counted[sort] for sort in taken]))
            found[outcome] = found.get(outcome, 0) + ways
        return found

    def _choices(
        self, sorts: Counter[tuple[Values, Values]], turn: int, known: dict[Expr, Any]
    ) -> Iterator[tuple[int, Values]]:
        views = list(self.views.values())[turn]
        required = [(i, known[view]) for i, view in enumerate(views) if view in known]
        for sort, (looks, _) in enumerate(sorts):
            if all(looks[turn][i] == value for i, value in required):
                yield sort, looks[turn]
