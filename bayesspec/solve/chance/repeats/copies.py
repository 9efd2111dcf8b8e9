"""What one query needs of repeated variables: the copies that it names, and totals over all."""

import math
from collections.abc import Sequence
from itertools import pairwise

from bayesspec.query.functions import FUNCTIONS, is_by_order
from bayesspec.query.tree import Aggregate, Expr, Op, Var, leaves, rewrite
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.relations import Relations, Rows
from bayesspec.solve.chance.repeats.block import CopyBlock, each_of
from bayesspec.solve.chance.repeats.formulas import BY_MARKS
from bayesspec.solve.chance.repeats.plan import each_copy_in, is_within, joined, paired, plan
from bayesspec.solve.chance.tables.variables import Variable

_COMPARED_AT_ONCE = 9
_SPELLED_OUT = {"any": "or", "sum": "+"}


def spelled_out(model: Network, each: Aggregate) -> Op:
    """A total over the copies, with every copy named."""
    terms = (model.at_copy(each.arg, copy) for copy in range(1, each.copies + 1))
    return Op(_SPELLED_OUT.get(each.op, each.op), tuple(terms))


class Copies:
    """Collects what a query needs of repeated variables, then adds their tables to it.

    `needed` are the further expressions that those tables depend on.
    """

    def __init__(self, relations: Relations, asked: Sequence[Expr]) -> None:
        self.relations, self.model = relations, relations.model
        self.plan = plan(self.model, asked)
        # A view is an expression of one copy; these are by variable, then by copy.
        self.views: dict[str, dict[int, list[Expr]]] = {}
        self.aggregates: list[tuple[Expr, set[str]]] = []
        self.scans: list[tuple[set[str], list[Expr]]] = [(block, []) for block in self.plan.scanned]
        self.formulas: list[tuple[Aggregate, Aggregate]] = []
        self.needed: list[Expr] = []

    def add_to_scan(self, expr: Expr) -> bool:
        """Note an expression of a row that is scanned. False if it is anything else."""
        for block, results in self.scans:
            if is_within(self.model, expr, block):
                results.append(expr)
                self.needed += self._outside([expr], block)
                return True
        return False

    def add_view(self, view: Expr) -> None:
        var = leaves(view)[0]
        assert type(var) is Var
        self.views.setdefault(var.name, {}).setdefault(var.copy, []).append(view)
        parents = self.model.variables[var.name].parents
        self.needed.extend(self.model.at_copy(parent, var.copy) for parent in parents)

    def add_aggregate(self, total: Expr) -> Expr | None:
        """Note a total over copies. Spell it out if neither a tally nor a formula can give it."""
        each = each_of(total)
        if each in self.plan.by_formula:
            self.needed.append(each._replace(op="distinct" if each.op == "increasing" else "count"))
            self.formulas.append((each, each_of(self.needed[-1])))
            return None
        names = paired(self.model, each.arg)
        is_paired_urn = len(names) > 1 and not all(v.replace for v in self._variables(names))
        is_beside_one = any(names <= block for block in self.plan.spelled_out)
        if is_paired_urn or (is_beside_one and (is_by_order(each) or self._stretch(each))):
            terms = spelled_out(self.model, each)
            return rewrite(total, lambda node: terms if node == each else None)
        if len(parts := self._cut(each, self.plan.cuts.get(min(names), []))) > 1:
            return Op("or" if each.op == "any" else FUNCTIONS[each.op].joined_by, tuple(parts))
        self.aggregates.append((total, names))
        self.needed += self._outside([total], names)
        return None

    def _cut(self, each: Aggregate, cuts: list[int]) -> list[Aggregate]:
        whole = self._stretch(each) or range(1, each.copies + 1)

        def over(part: range) -> Aggregate:
            copies: dict[Expr, Expr] = {
                var: var._replace(stretch=part) for var in each_copy_in(self.model, each.arg)
            }
            return Aggregate(
                each.op,
                rewrite(each.arg, lambda x: copies.get(x, x if type(x) is Aggregate else None)),
                len(part),
            )

        return [over(range(*ends)) for ends in pairwise(cuts) if ends[0] in whole]

    def _variables(self, names: set[str]) -> list[Variable]:
        return [v for name, v in self.model.variables.items() if name in names]

    def _stretch(self, each: Aggregate) -> range:
        return max((var.stretch for var in each_copy_in(self.model, each.arg)), key=len)

    def _outside(self, results: Sequence[Expr], names: set[str]) -> list[Expr]:
        """What these depend on that is the same for every copy."""
        args = [leaf.arg for each in results for leaf in leaves(each) if type(leaf) is Aggregate]
        found = []
        for expr in [*args, *(parent for v in self._variables(names) for parent in v.parents)]:
            shared = [leaf for leaf in leaves(expr) if not self.model.is_each_copy(leaf)]
            found.extend([expr] if shared == leaves(expr) else shared)
        return list(dict.fromkeys(found))

    def relate(self) -> None:
        for block, results in self.scans:
            from bayesspec.solve.chance.repeats.scan import Scan

            outside = self._outside(results, block)
            Scan(self.relations, self._variables(block), results, outside).relate()
        for block in joined(names for _, names in self.aggregates):
            by_stretch: dict[range, list[Expr]] = {}
            for total in (total for total, names in self.aggregates if names <= block):
                by_stretch.setdefault(self._stretch(each_of(total)), []).append(total)
            for stretch, totals in by_stretch.items():
                self._relate_totals(block, stretch, totals)
        for name, views in self.views.items():
            v = self.model.variables[name]
            # Independent copies get a table each, unless one for them all is far smaller.
            is_few = len(views) < min(len(v.states), _COMPARED_AT_ONCE) and not v.parents
            apart = v.replace and not (is_few and self.relations.is_only_compared(name))
            for part in [{copy: views[copy]} for copy in views] if apart else [views]:
                parents = [self.model.at_copy(parent, min(part)) for parent in v.parents]
                CopyBlock(self.relations, [v], part, [], parents, alone=apart).relate()
        for ordered, total in self.formulas:
            self._relate_by_symmetry(ordered, total)

    def _relate_totals(self, block: set[str], stretch: range, aggregates: list[Expr]) -> None:
        """Copies outside the totals' stretch are independent of them, and get their own tables."""
        variables = self._variables(block)
        views: dict[int, list[Expr]] = {}
        for v in variables:
            own = self.views.get(v.name, {})
            for copy in [copy for copy in own if not stretch or copy in stretch]:
                views.setdefault(copy, []).extend(own.pop(copy))
            if own:
                self.relations.tell_states_apart(v.name)
            else:
                self.views.pop(v.name, None)
        outside = self._outside(aggregates, block)
        CopyBlock(self.relations, variables, views, aggregates, outside).relate()

    def _relate_by_symmetry(self, ordered: Aggregate, total: Aggregate) -> None:
        """Whatever has been drawn, all its n! orders are equally likely."""
        n, relations = ordered.copies, self.relations
        orders, rows = math.factorial(n), Rows()
        for size in relations.domain(total):
            if ordered.op == "increasing":
                rows |= {(size, True): int(size == n), (size, False): orders - (size == n)}
                continue
            relations.budget.spend(50 * n)
            each = orders // math.comb(n, size)
            rows |= {(size, value): w * each for value, w in BY_MARKS[ordered.op](n, size).items()}
        relations.denominators.append(orders)
        relations.relate([total], [ordered], {row: w for row, w in rows.items() if w})
