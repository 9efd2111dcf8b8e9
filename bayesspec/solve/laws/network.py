"""A model's variables: those that the chance solver holds, those with laws, and their ties.

Where a table hangs on a law, a stand-in takes the place of that parent for the chance solver.
"""

from collections.abc import Callable, Collection, Iterable
from copy import copy
from typing import Any

from bayesspec.numbers.values import Real
from bayesspec.query.binder import Binder
from bayesspec.query.tree import (
    Aggregate,
    Expr,
    Var,
    leaves,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.laws.declarations import Declared
from bayesspec.solve.laws.families import Named


class LawNetwork:
    """All the variables, parents first. `finite` has those that the chance solver can hold."""

    def __init__(self, variables: dict[str, Variable], binder: Binder) -> None:
        self.variables, self.binder = variables, binder
        scope = copy(binder.scope)
        scope.variables = dict(scope.variables)
        self.finite = ChanceModel({}, Binder(scope, {}, {}))
        # All the variables with their true parents, as the steps and the narrator see them.
        self.written = ChanceModel(variables, binder)
        # The groups that have a formula for their weights.
        self.weighted: dict[str, Expr] = {}
        self.declared: dict[str, Declared] = {}
        self.stand_ins: dict[Expr, Var] = {}
        # A group whose weights are irrational is even for the chance solver, and tilted here.
        self.tilts: dict[str, Expr] = {}
        # The finite variables that the chance solver cannot answer for by itself.
        self.entangled: set[str] = set()
        self.likelihoods: dict[object, tuple[list[Expr], Callable[[Any], Real]]] = {}

    def is_law(self, node: Expr) -> bool:
        return type(node) is Var and node.name not in self.finite.variables

    def has_law(self, tree: Expr) -> bool:
        return any(map(self.is_law, walk(tree)))

    def is_finite(self, tree: Expr) -> bool:
        names = [node.name for node in walk(tree) if type(node) is Var]
        return all(name in self.finite.variables and name not in self.entangled for name in names)

    def parents(self, var: Var) -> list[Expr]:
        return [self.at_copy(parent, var.copy) for parent in self.variables[var.name].parents]

    def at_copy(self, tree: Expr, number: int) -> Expr:
        return self.binder.scope.at_copy(tree, number) if number else tree

    def terms(self, each: Aggregate) -> list[Expr]:
        return [self.at_copy(each.arg, n) for n in range(1, each.copies + 1)]

    def ancestry(self, trees: Iterable[Expr], known: Collection[Expr] = ()) -> set[Var]:
        """The variables in the trees, and all that they depend on, short of what is `known`."""
        found: set[Var] = set()
        pending = [leaf for tree in trees for leaf in leaves(tree)]
        while pending:
            if (node := pending.pop()) in known:
                continue
            if type(node) is Aggregate:
                pending += [leaf for term in self.terms(node) for leaf in leaves(term)]
            elif type(node) is Var and (var := Var(node.name, node.copy)) not in found:
                found.add(var)
                pending += [leaf for parent in self.parents(var) for leaf in leaves(parent)]
                if declared := self.declared.get(var.name):
                    pending += [Var(name, var.copy) for name in declared.names]
        return found

    def stated_law(self, quantity: Expr) -> Named | None:
        """The law of a variable that has a named one, and no parents."""
        if type(quantity) is not Var or not (declared := self.declared.get(quantity.name)):
            return None
        law = None if self.variables[quantity.name].parents else declared.laws.get(())
        return law.named if law else None

    def is_continuous(self, leaf: Expr) -> bool:
        """Whether a variable, or a total of copies, is sure to have no value of its own."""
        if type(leaf) is Aggregate:
            return leaf.op != "count" and self.is_continuous(leaf.arg)
        if type(leaf) is not Var or not (declared := self.declared.get(leaf.name)):
            return False
        return declared.form != "cdf" and not any(law.discrete for law in declared.laws.values())
