"""One table for copies that are drawn together.

Copies are exchangeable, so the named ones are drawn first and the others are only tallied. States
that the query cannot tell apart are merged before either.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Aggregate, Expr, Var, leaves, of_any_copy
from bayesspec.solve.chance.relations import Relations, Rows, sought_pattern
from bayesspec.solve.chance.repeats.formulas import rising
from bayesspec.solve.chance.repeats.packing import ColumnTotal, Values
from bayesspec.solve.chance.repeats.tally import Tally
from bayesspec.solve.chance.repeats.together import DrawnTogether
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


class CopyBlock(DrawnTogether):
    def __init__(
        self,
        relations: Relations,
        variables: list[Variable],
        views: dict[int, list[Expr]],
        aggregates: list[Expr],
        outside: list[Expr],
        alone: bool = False,
    ) -> None:
        super().__init__(relations, variables, outside, alone)
        self.views, self.aggregates = views, aggregates
        self.results = [*chain(*views.values()), *aggregates]
        self.growth, own = variables[0].growth, self.own
        self.nameless = (
            not alone and len(variables) == 1 and relations.is_only_compared(variables[0].name)
        )
        # A view is computed from its own copy, even where it is also among what is outside.
        hidden: list[Expr] = [Var("")] * len(outside)
        self.seen = [
            [compiled(view, hidden + [var._replace(copy=copy) for var in own]) for view in exprs]
            for copy, exprs in views.items()
        ]
        args = list(dict.fromkeys(each_of(total).arg for total in aggregates))
        self.columns = [compiled(of_any_copy(arg), self.slots) for arg in args]
        totals = [
            ColumnTotal(each.op, args.index(each.arg), sought_pattern(total))
            for total in aggregates
            for each in [each_of(total)]
        ]
        # The columns that show a state's name, and use it only to tell states apart.
        self.naming = {
            column
            for column, arg in enumerate(args)
            if of_any_copy(arg) == own[0]
            and all(t.operation in ("distinct", "pattern") for t in totals if t.column == column)
        }
        self.tally = Tally(totals, self.growth, relations.budget)

    def distribution(self, context: Values) -> tuple[Rows, int]:
        kinds, total = self.kinds(context)
        sorts: Counter[tuple[Values, Values]] = Counter()
        for kind, weight in kinds.items():
            looks = tuple([tuple([view(kind) for view in views]) for views in self.seen])
            sorts[looks, tuple([column(kind) for column in self.columns])] += weight
        named = len(self.views)
        others = each_of(self.aggregates[0]).copies - named if self.aggregates else 0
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
        if not self.growth or not kinds:
            return table, total ** (named + others)
        return table, rising(total, self.growth, named + others) // math.factorial(others)

    def _named_copies(
        self, sorts: Counter[tuple[Values, Values]], context: Values
    ) -> dict[tuple[Values, Values], int]:
        """The ways to draw the named copies, by what is seen of them and what they add."""
        known = self.known(context)
        budget, stock = self.relations.budget, list(sorts.values())
        counted = [values for _, values in sorts]
        # With replacement, it matters only what was added; without, also what is gone.
        first = dict(zip(reversed(counted), reversed(range(len(counted))), strict=True))
        noted = (
            [first[values] for values in counted]
            if not self.growth and not self.nameless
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
                    left = stock[sort] + self.growth * taken.count(sort)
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
