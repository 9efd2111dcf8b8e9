"""One table for copies that are drawn together.

Copies are exchangeable, so the named ones are drawn first and the others are only tallied. States
that the query cannot tell apart are merged before either.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain, product
from typing import Any, NamedTuple

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Aggregate, Expr, Var, leaves
from bayesspec.solve.chance.relations import EVALUATION, Relations, Rows, sought_pattern
from bayesspec.solve.chance.repeats.packing import ColumnTotal, Values
from bayesspec.solve.chance.repeats.tally import Tally
from bayesspec.solve.chance.tables.variables import Variable


class _NamedCopy(NamedTuple):
    """A sort that a named copy can be, and how it looks.

    Sorts that differ only in name are taken up in order: this one `after` another has been, and
    then it stands for all those `unused`.
    """

    sort: int
    look: Values
    after: int | None = None
    unused: int = 1


def each_of(total: Expr) -> Aggregate:
    """A total is an `Aggregate`, or the event that one has a sought pattern."""
    [each] = leaves(total)
    assert type(each) is Aggregate
    return each


class CopyBlock:
    """Variables whose copies are drawn together, given the values of what is `outside` them."""

    def __init__(
        self,
        relations: Relations,
        variables: list[Variable],
        views: dict[int, list[Expr]],
        aggregates: list[Expr],
        outside: list[Expr],
        alone: bool = False,
    ) -> None:
        self.relations, self.variables, self.outside = relations, variables, outside
        self.views, self.aggregates = views, aggregates
        self.replace = variables[0].replace
        self.nameless = (
            not alone and len(variables) == 1 and relations.is_only_compared(variables[0].name)
        )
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
        args = list(dict.fromkeys(each_of(total).arg for total in aggregates))
        self.columns = [compiled(arg, slots) for arg in args]
        totals = [
            ColumnTotal(each.op, args.index(each.arg), sought_pattern(total))
            for total in aggregates
            for each in [each_of(total)]
        ]
        # The columns that show a state's name, and use it only to tell states apart.
        self.naming = {
            column
            for column, arg in enumerate(args)
            if arg == own[0]
            and all(t.operation in ("distinct", "pattern") for t in totals if t.column == column)
        }
        self.tally = Tally(totals, self.replace, relations.budget)

    def relate(self) -> None:
        relations = self.relations
        domains = [self._domain(expr) for expr in self.outside]
        states = math.prod(len(v.states) for v in self.variables)
        relations.budget.spend(math.prod(map(len, domains)) * states * EVALUATION)
        contexts = list(product(*domains))
        parts = {
            context: self._distribution(context) for context in relations.budget.paced(contexts)
        }
        scale = math.lcm(*{total for _, total in parts.values()})
        rows = {
            context + values: weight * multiplier
            for context, (table, total) in parts.items()
            for multiplier in [scale // total]
            for values, weight in table.items()
        }
        relations.denominators.append(scale)
        views = [view for exprs in self.views.values() for view in exprs]
        relations.relate(self.outside, [*views, *self.aggregates], rows)

    def _domain(self, expr: Expr) -> list[Any]:
        if type(expr) is Var and not expr.copy:
            return self.relations.domain(expr)
        return self.relations.model.support(expr)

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
        budget = self.relations.budget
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
        known = {**self.relations.evidence, **dict(zip(self.outside, context, strict=True))}
        budget, stock = self.relations.budget, list(sorts.values())
        counted = [values for _, values in sorts]
        # With replacement, it matters only what was added; without, also what is gone.
        first = dict(zip(reversed(counted), reversed(range(len(counted))), strict=True))
        noted = (
            [first[values] for values in counted]
            if self.replace and not self.nameless
            else range(len(stock))
        )
        drawn: dict[tuple[Values, tuple[int, ...]], int] = {((), ()): 1}
        for turn in range(len(self.views)):
            choices = list(self._choices(sorts, turn, known))
            budget.foresee(8 * len(drawn) * len(choices) * (len(self.views) - turn))
            budget.spend(8 * len(drawn) * len(choices))
            before, drawn = drawn, {}
            for (seen, taken), ways in before.items():
                for sort, look, after, unused in choices:
                    left = stock[sort] - (0 if self.replace else taken.count(sort))
                    if left and (after is None or after in taken):
                        key = (seen + look, tuple(sorted((*taken, noted[sort]))))
                        drawn[key] = drawn.get(key, 0) + ways * left * (sort in taken or unused)
        found: dict[tuple[Values, Values], int] = {}
        for (seen, taken), ways in drawn.items():
            outcome = (seen, tuple([counted[sort] for sort in taken]))
            found[outcome] = found.get(outcome, 0) + ways
        return found

    def _choices(
        self, sorts: Counter[tuple[Values, Values]], turn: int, known: dict[Expr, Any]
    ) -> Iterator[_NamedCopy]:
        views = list(self.views.values())[turn]
        required = [(i, known[view]) for i, view in enumerate(views) if view in known]
        alike: dict[object, list[_NamedCopy]] = {}
        for sort, ((looks, counted), weight) in enumerate(sorts.items()):
            if all(looks[turn][i] == value for i, value in required):
                likeness = (weight, self._but_for_name(looks, counted)) if self.nameless else sort
                alike.setdefault(likeness, []).append(_NamedCopy(sort, looks[turn]))
        for choices in alike.values():
            for n, choice in enumerate(choices[: turn + 1]):
                yield choice._replace(
                    after=choices[n - 1].sort if n else None, unused=len(choices) - n
                )

    def _but_for_name(self, looks: Values, counted: Values) -> Values:
        seen = zip(chain(*self.views.values()), chain(*looks), strict=True)
        return (
            *(look for view, look in seen if type(view) is not Var),
            *(value for column, value in enumerate(counted) if column not in self.naming),
        )
