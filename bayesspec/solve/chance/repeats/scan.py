"""One table for whatever depends on the order of copies.

Things that the query cannot tell apart are one sort. Then the row is read from left to right,
unless a formula or the symmetry of order does better.
"""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from bayesspec.numbers.arithmetic import by_size, exact_quotient
from bayesspec.query.evaluation import compiled, may_be_undefined
from bayesspec.query.tree import TRUE, Aggregate, Expr, Var, leaves, operands, rewrite, walk
from bayesspec.solve.chance.relations import EVALUATION, Relations, Rows
from bayesspec.solve.chance.repeats import formulas
from bayesspec.solve.chance.repeats.machine import Machine
from bayesspec.solve.chance.repeats.packing import Values
from bayesspec.solve.chance.repeats.plan import is_ranking
from bayesspec.solve.chance.repeats.together import DrawnTogether
from bayesspec.solve.chance.repeats.transfer import ThingSort, Transfer
from bayesspec.solve.chance.tables.variables import Variable

# With ties, each of the 2ⁿ⁻¹ sizes of the ties has a scan of its own.
_MOST_RANKED = 8


class Scan(DrawnTogether):
    def __init__(
        self,
        relations: Relations,
        variables: list[Variable],
        results: list[Expr],
        outside: list[Expr],
    ) -> None:
        super().__init__(relations, variables, outside)
        self.results, self.budget = results, relations.budget
        self.urn = next((v for v in variables if not v.replace), None)
        self.growth = self.urn.growth if self.urn else 0
        # Rows of things that are alike count once each, so every place must be filled in.
        self.is_bounded = bool(self.urn and self.urn.alike_only)
        puts_off = self.growth < 0 and len(variables) == 1 and not self.is_bounded
        self.machine = Machine(results, [v.name for v in variables], puts_off)
        self.views = [compiled(view, self.slots) for view in self.machine.views]
        every = range(1, variables[0].copies + 1)
        self.places: list[float] = [*every] if self.is_bounded else sorted(self.machine.read_at)

    def distribution(self, context: Values) -> tuple[Rows, int]:
        kinds, total = self.kinds(context)
        if not kinds:
            return {}, 1
        self.budget.spend(len(kinds) * len(self.views) * EVALUATION / 4)
        known = self.known(context)
        required = [(n, known[result]) for n, result in enumerate(self.results) if result in known]
        sorts = self._sorts(kinds, context)
        if not self.urn and (longest := self._longest_run(sorts[0])):
            return self._by_runs(longest, sorts[0]), total ** len(self.places)
        if self._is_worth_ranking(sorts):
            return self._by_ranks(sorts, required)
        return self._transfer(sorts, self.growth, required)

    def _transfer(
        self, sorts: list[ThingSort], growth: int, required: list[tuple[int, Any]]
    ) -> tuple[Rows, int]:
        transfer = Transfer(self.machine, self.places, sorts, growth, required, self.budget)
        if self.urn and self.is_bounded:
            return transfer.of_things_alike(bool(self.urn.ordered))
        return transfer.of_draws()

    def _sorts(self, kinds: Mapping[Values, int], context: Values) -> list[ThingSort]:
        """Without an urn that empties, there is one sort, of which there is always one more."""
        stock: Mapping[Any, int] = {None: 1}
        if self.urn:
            slot, parents = self.slots.index(Var(self.urn.name)), self.variables.index(self.urn)
            stock = self.urn.rows[tuple([p(context) for p in self.parents[parents]])].weights
        looks: dict[Any, Counter[Values]] = {}
        for kind, weight in kinds.items():
            thing = kind[slot] if self.urn else None
            look = tuple([view(kind) for view in self.views])
            looks.setdefault(thing, Counter())[look] += exact_quotient(weight, stock[thing])
        sorts: dict[object, ThingSort] = {}
        for thing, seen in looks.items():
            places = self.machine.own_places[thing]
            likeness = (thing,) if places and places * stock[thing] > 1 else places
            sort = ThingSort([], list(seen.items()), places)
            sorts.setdefault((frozenset(sort.looks), likeness), sort).stocks.append(stock[thing])
        return list(sorts.values())

    def _longest_run(self, sort: ThingSort) -> Expr | None:
        """The longest run, or the longest of several kinds, if the results need nothing else."""
        nodes = (node for result in self.results for node in walk(result))
        longest = next((node for node in nodes if node[0] in ("max", "run")), TRUE)
        runs = operands(longest, "max")
        are_plain = len(runs) == len(self.views) and all(
            type(run) is Aggregate and run.op == "run" and run.copies == len(self.places)
            for run in runs
        )
        rest = (rewrite(x, lambda node: TRUE if node == longest else None) for x in self.results)
        if not are_plain or any(map(leaves, rest)) or may_be_undefined(runs):
            return None
        return longest if all(sum(look) <= 1 for look, _ in sort.looks) else None

    def _by_runs(self, longest: Expr, sort: ThingSort) -> Rows:
        """Lengths that give the same results need only one count between them."""
        parts, n = [compiled(result, [longest]) for result in self.results], len(self.places)
        hits, total = [w for look, w in sort.looks if any(look)], sum(w for _, w in sort.looks)
        results = groupby(range(n + 1), lambda length: tuple([part([length]) for part in parts]))
        ends = [(values, max(lengths)) for values, lengths in results]
        self.budget.spend(len(ends) * n * len(hits) * (4 + n * int(total).bit_length() / 1000))
        table, before = Counter[Values](), 0
        for values, end in ends:
            within = formulas.runs_at_most(end, n, hits, total)
            table[values], before = table[values] + within - before, within
        return {values: weight for values, weight in table.items() if weight}

    def _is_worth_ranking(self, sorts: list[ThingSort]) -> bool:
        n, values = len(self.places), sum(len(sort.looks) for sort in sorts)
        has_no_ties = self.growth < 0 and all(sort.stocks == [1] for sort in sorts)
        if values <= n or self.is_bounded or not (has_no_ties or n <= _MOST_RANKED):
            return False
        return len(self.variables) == len(self.views) == 1 and is_ranking(self.results)

    def _by_ranks(
        self, sorts: list[ThingSort], required: list[tuple[int, Any]]
    ) -> tuple[Rows, int]:
        """Where only the copies' order of size matters, 0, 1, 2, … can stand for their values."""
        stocks = {value: sum(s.stocks) * w for s in sorts for (value,), w in s.looks}
        rising = [stocks[value] for value in sorted(stocks, key=by_size)]
        n, table = len(self.places), Counter[Values]()
        for sizes, weight in formulas.ties(rising, n, self.growth, self.budget).items():
            ranks = [ThingSort([size], [((rank,), 1)]) for rank, size in enumerate(sizes)]
            orders = math.prod(map(math.factorial, sizes))
            for values, ways in self._transfer(ranks, -1, required)[0].items():
                table[values] += ways // orders * weight
        return table, formulas.rising(sum(rising), self.growth, n)
