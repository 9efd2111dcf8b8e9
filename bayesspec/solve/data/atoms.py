"""Events over things that are independent of each other, as features are within a class.

An atom is a column, a word's being in a text, or a text's being just so.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import add, multiply
from bayesspec.numbers.arithmetic import product as product_of
from bayesspec.numbers.values import scalar
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.tree import Const, Expr, Op, Var

Chances = dict[Any, Any]
# Quantities taken together. It is no operator of queries: its value is the tuple of theirs.
TOGETHER = "together"
# An exact term here costs about as much as so many multiplications in a table.
_TERM_WORK = 20


def is_atom(expr: Expr, texts: Iterable[Expr]) -> bool:
    if type(expr) is Op and expr.op in ("has", "="):
        return expr.args[0] in texts and type(expr.args[1]) is Const
    return type(expr) is Var


class Atoms:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = {Var(name) for name in texts}

    def of(self, *exprs: Expr) -> list[Expr]:
        found: dict[Expr, None] = {}
        pending = list(reversed(exprs))
        while pending:
            if is_atom(expr := pending.pop(), self._texts):
                found[expr] = None
            elif type(expr) is Op:
                pending.extend(reversed(expr.args))
        return list(found)

    def fixed(self, expr: Expr, values: Mapping[Expr, Any]) -> Expr:
        """Substitute these atoms' values, and evaluate whatever becomes constant."""
        if type(expr) is not Op or is_atom(expr, self._texts):
            return Const(values[expr]) if expr in values else expr
        args = tuple([self.fixed(arg, values) for arg in expr.args])
        known = [arg.value for arg in args if type(arg) is Const]
        if expr.op != TOGETHER and len(known) == len(args):
            return Const(scalar(apply(expr.op, known)))
        return Op(expr.op, args)

    def chances(self, expr: Expr, of_atom: Callable[[Expr], Chances], budget: Budget) -> Chances:
        """Each value that has a chance. Parts with no atom in common are worked out apart."""
        if type(expr) is Const:
            return {expr.value: 1}
        if type(expr) is not Op or is_atom(expr, self._texts):
            return of_atom(expr)
        uses = Counter(atom for arg in expr.args for atom in self.of(arg))
        shared = [atom for atom, times in uses.items() if times > 1]
        if shared:
            return self._by_cases(expr, shared, of_atom, budget)
        parts = [self.chances(arg, of_atom, budget) for arg in expr.args]
        if expr.op == TOGETHER or not (joining := FUNCTIONS[expr.op].joined_by):
            return _combined(expr.op, parts, budget)
        result = _combined(expr.op, parts[:1], budget)
        for part in parts[1:]:
            part = _combined(expr.op, [part], budget) if expr.op == "count" else part
            result = _combined(joining, [result, part], budget)
        return result

    def _by_cases(
        self, expr: Op, shared: list[Expr], of_atom: Callable[[Expr], Chances], budget: Budget
    ) -> Chances:
        cases = [of_atom(atom).items() for atom in shared]
        budget.spend(_TERM_WORK * prod(map(len, cases)) * len(expr.args))
        result: Chances = {}
        for case in product(*cases):
            rest = self.fixed(expr, {a: value for a, (value, _) in zip(shared, case, strict=True)})
            chance = product_of(p for _, p in case)
            for value, p in self.chances(rest, of_atom, budget).items():
                result[value] = add(result.get(value, 0), multiply(chance, p))
        return result


def _combined(name: str, parts: Sequence[Chances], budget: Budget) -> Chances:
    budget.spend(_TERM_WORK * prod(map(len, parts)))
    result: Chances = {}
    for case in product(*(part.items() for part in parts)):
        values = tuple(value for value, _ in case)
        value = values if name == TOGETHER else apply(name, values)
        result[value] = add(result.get(value, 0), product_of(p for _, p in case))
    return result
