"""The plainest spelling of an event, which names each of its parts once if it can."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    FALSE,
    TRUE,
    Expr,
    Op,
    conjuncts,
    equals,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.meaning import (
    CONNECTIVES,
    atoms,
    by_terms,
    facts_of,
    is_event,
    joined,
    merged,
    of_one_quantity,
    substituted,
)

_MOST_ATOMS = 6
_Rows = frozenset[tuple[bool, ...]]


def plainest(model: ChanceModel, event: Expr) -> Expr:
    """The same event, with each part used on the others, and each named once if that can be."""
    parts = merged(model, conjuncts(event))
    for n in range(len(parts) if len(parts) <= 2 * _MOST_ATOMS else 0):
        parts[n] = substituted(model, parts[n], facts_of(parts[:n] + parts[n + 1 :]))
    if parts != conjuncts(event):
        event = joined("and", parts)
    found = atoms(model, event)
    if len(found) == 1 or not all(is_event(model, atom) for atom in found):
        return by_terms(model, of_one_quantity(model, event)) if found else event
    if len(found) > _MOST_ATOMS or names_each_once(event, found):
        return by_terms(model, event)
    holds = compiled(event, found)
    rows = (row for row in product((True, False), repeat=len(found)) if holds(row) is True)
    return _read_once(tuple(found), frozenset(rows)) or event


def names_each_once(event: Expr, found: Sequence[Expr]) -> bool:
    def uses(node: Expr) -> int:
        if node in found:
            return 1
        is_logic = type(node) is Op and node.op in CONNECTIVES
        return sum(map(uses, node.args)) if type(node) is Op and is_logic else len(found) + 1

    return uses(event) == len(found)


@lru_cache(maxsize=256)
def _read_once(found: tuple[Expr, ...], rows: _Rows) -> Expr | None:
    """The formula with this truth table that names each atom at most once, if there is one.

    It is an “and” of two sets of atoms just when the rows are all pairs of a row from each.
    """
    n = len(found)
    if len(rows) in (0, 2**n):
        return TRUE if rows else FALSE
    if n == 1:
        return equals(found[0], (True,) in rows)

    def others(table: _Rows, size: int) -> _Rows:
        return frozenset(product((True, False), repeat=size)) - table

    for name, table in (("and", rows), ("or", others(rows, n))):
        for some in (c for size in range(n - 1) for c in combinations(range(1, n), size)):
            sides = [(0, *some), tuple(i for i in range(1, n) if i not in some)]
            halves = [frozenset(tuple(row[i] for i in side) for row in table) for side in sides]
            if len(halves[0]) * len(halves[1]) != len(table):
                continue
            parts = [
                _read_once(
                    tuple(found[i] for i in side),
                    half if name == "and" else others(half, len(side)),
                )
                for side, half in zip(sides, halves, strict=True)
            ]
            return joined(name, filter(None, parts)) if all(parts) else None
    return None
