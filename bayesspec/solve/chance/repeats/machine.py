"""Expressions about a row, compiled to nodes that read it, and the views that they need of it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from bayesspec.numbers.values import Scalar, scalar
from bayesspec.query.evaluation import evaluate, may_be_undefined
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    assignment,
    leaves,
    of_any_copy,
    rewrite,
    walk,
)
from bayesspec.solve.chance.repeats.automata import FOLDINGS, Automaton, Fold, Operation, Reading

# The place after all the others, at which the matches that were put off are read as one number.
END = math.inf


def _counts_matches(count: Op) -> bool:
    """Whether it is `matches`, or a count that is written out as one is."""
    if count.op not in ("matches", "count") or len(count.args) < 2:
        return False
    fixed = [found[0] for term in count.args if (found := assignment(term))]
    return len({var.copy for var in fixed if var.copy and not var.field}) == len(count.args)


class Machine:
    """A view is an expression of any one copy, and `read_at` has the views that each place needs.

    With `puts_off`, the places that only one `matches` reads are left to a formula, and
    `own_places` says how many of them belong to each state.
    """

    def __init__(self, results: Sequence[Expr], names: Collection[str], puts_off: bool) -> None:
        self.names = names
        self.views: dict[Expr, int] = {}
        self.read_at: dict[float, set[int]] = {}
        self.own_places: Counter[Scalar] = Counter()
        outer = (
            rewrite(x, lambda node: Const(0) if type(node) is Aggregate else None) for x in results
        )
        nodes = (node for result in outer for node in walk(result))
        matches = [node for node in nodes if type(node) is Op and _counts_matches(node)]
        self._matches = max(matches, key=lambda m: len(m.args)) if puts_off and matches else None
        self._put_off = self._unread_matches(results, self._matches) if self._matches else {}
        self.own_places.update(self._put_off.values())
        self._is_safe = cache(lambda expr: not may_be_undefined([expr]))
        self.nodes = [
            node for result in results if isinstance(node := self._node(result, 0), Automaton)
        ]

    def _unread_matches(self, results: Sequence[Expr], matches: Op) -> dict[Expr, Scalar]:
        busy: set[int] = set()
        for result in results:
            for leaf in leaves(rewrite(result, lambda node: Const(0) if node == matches else None)):
                turns = range(1, leaf.copies + 1) if type(leaf) is Aggregate else [0]
                inside = leaf.arg if type(leaf) is Aggregate else leaf
                busy.update(place for turn in turns for place in self._places(inside, turn))
        fixed = {term: found for term in matches.args if (found := assignment(term))}
        return {term: state for term, (var, state) in fixed.items() if var.copy not in busy}

    def _places(self, expr: Expr, turn: int) -> set[int]:
        """The copies that it reads: those that it names, or in an aggregate those of this turn."""
        own = [leaf for leaf in leaves(expr) if type(leaf) is Var and leaf.name in self.names]
        if not turn:
            return {var.copy for var in own}
        return {var.stretch[turn - 1] if var.stretch else turn for var in own if not var.copy}

    def _node(self, expr: Expr, turn: int, place: int = 0) -> Automaton | Const:
        """In an aggregate, whatever is the same for every copy is read along with `place`."""
        if not (parts := leaves(expr)):
            return Const(scalar(evaluate(expr)))
        if type(expr) is Aggregate and not turn:
            turns = range(1, expr.copies + 1)
            return Fold(
                expr.op, [self._node(expr.arg, each) for each in turns], self._is_safe(expr)
            )
        places = self._places(expr, turn)
        place = max(places, default=place)
        if len(places) <= 1 and (turn or Aggregate not in map(type, parts)):
            view = self.views.setdefault(of_any_copy(expr, named=not turn), len(self.views))
            self.read_at.setdefault(place, set()).add(view)
            return Reading(view, place)
        assert type(expr) is Op
        args = (
            [a for a in expr.args if a not in self._put_off]
            if expr == self._matches and not turn
            else expr.args
        )
        operands = [self._node(arg, turn, place) for arg in args]
        if len(operands) < len(expr.args):
            return Fold("+", [self._counted(operands), Reading(-1, END)], True)
        return (Fold if expr.op in FOLDINGS else Operation)(expr.op, operands, self._is_safe(expr))

    def _counted(self, events: list[Automaton | Const]) -> Automaton | Const:
        return Fold("count", events, True) if events else Const(0)
