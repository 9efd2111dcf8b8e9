"""What one query needs of repeated variables: the copies that it names, and totals over all."""

from collections.abc import Sequence

from bayesspec.query.tree import Aggregate, Expr, Op, Var, leaves, rewrite
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.relations import Relations
from bayesspec.solve.chance.repeats.block import CopyBlock, each_of
from bayesspec.solve.chance.tables.variables import Variable

_COMPARED_AT_ONCE = 9
_SPELLED_OUT = {"any": "or", "sum": "+"}


def spelled_out(model: Network, each: Aggregate) -> Op:
    """A total over the copies, with every copy named."""
    terms = (model.at_copy(each.arg, copy) for copy in range(1, each.copies + 1))
    return Op(_SPELLED_OUT.get(each.op, each.op), tuple(terms))


class Copies:
    """Collects what a query needs of repeated variables, then adds their tables to it."""

    def __init__(self, relations: Relations) -> None:
        self.relations, self.model = relations, relations.model
        # A view is an expression of one copy; these are by variable, then by copy.
        self.views: dict[str, dict[int, list[Expr]]] = {}
        self.aggregates: list[tuple[Expr, set[str]]] = []
        self.parents: list[Expr] = []

    def add_view(self, view: Expr) -> None:
        var = leaves(view)[0]
        assert type(var) is Var
        self.views.setdefault(var.name, {}).setdefault(var.copy, []).append(view)
        parents = self.model.variables[var.name].parents
        self.parents.extend(self.model.at_copy(parent, var.copy) for parent in parents)

    def add_aggregate(self, total: Expr) -> Expr | None:
        """Note a total over copies. Spell it out if they pair up with an urn that empties."""
        each = each_of(total)
        names = self._paired(each.arg)
        variables = [self.model.variables[name] for name in names]
        is_stretch = any(type(leaf) is Var and leaf.stretch for leaf in leaves(each.arg))
        if is_stretch or (len(names) > 1 and not all(v.replace for v in variables)):
            terms = spelled_out(self.model, each)
            return rewrite(total, lambda node: terms if node == each else None)
        self.aggregates.append((total, names))
        self.parents.extend(self._outside([each.arg], variables))
        return None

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
            outside = self._outside([each_of(total).arg for total in aggregates], variables)
            CopyBlock(self.relations, variables, views, aggregates, outside).relate()
        for name, views in self.views.items():
            v = self.model.variables[name]
            # Independent copies get a table each, unless one for them all is far smaller.
            is_few = len(views) < min(len(v.states), _COMPARED_AT_ONCE) and not v.parents
            apart = v.replace and not (is_few and self.relations.is_only_compared(name))
            for part in [{copy: views[copy]} for copy in views] if apart else [views]:
                parents = [self.model.at_copy(parent, min(part)) for parent in v.parents]
                CopyBlock(self.relations, [v], part, [], parents, alone=apart).relate()
