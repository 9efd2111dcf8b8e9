"""Counts that come down to those of fewer things: the ones chosen, or those within a bound."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bayesspec.numbers.values import Label
from bayesspec.query.functions import is_by_order
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, all_of, leaves, sum_of, walk
from bayesspec.solve.chance.steps import meaning
from bayesspec.solve.chance.steps.arranging.line import Way, arrangements
from bayesspec.solve.chance.steps.arranging.places import in_ways
from bayesspec.solve.chance.steps.arranging.rows import in_a_row
from bayesspec.solve.chance.steps.counting.pool import DrawPool
from bayesspec.solve.chance.steps.formulas import choose, less, power, times, ways_to_choose
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.steps.notes import Blank, Several, note

_MOST_KINDS, _MOST_SELECTIONS = 10, 4


def without_repeats(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Copies that must all differ are arranged as if none were put back."""
    n, total = pool.taken, Aggregate("distinct", Var(pool.variable.name), pool.taken)
    about = [part for part in parts if leaves(part) == [total]]
    if n <= pool.stock and meaning.values_where(all_of(about), total, range(1, n + 1)) == [n]:
        variable = copy.copy(pool.variable)
        variable.replace = False
        others = [part for part in parts if part not in about]
        for way in in_a_row(replace(pool, variable=variable), others, alike=False):
            yield way._replace(notes=(note("counting.no-repeats"), *way.notes))


def by_extreme(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """The outcomes that keep within a bound, less those that keep within a tighter one."""
    event, n = all_of(parts), pool.taken
    total, *others = leaves(event) or [event]
    if others or type(total) is not Aggregate or total.op not in ("max", "min"):
        return
    if type(total.arg) is not Var or total.arg.copy or total.arg.stretch:
        return
    sizes = pool.sizes_by(total.arg)
    levels = sorted(sizes, reverse=total.op == "min")
    inside = meaning.values_where(event, total, levels)
    if not inside or levels.index(inside[-1]) - (first := levels.index(inside[0])) >= len(inside):
        return
    narrow = sum(sizes[level] for level in levels[:first])
    wide = narrow + sum(sizes[level] for level in inside)

    def among(stock: int) -> Expr:
        if pool.replace:
            return power(Const(stock), n)
        return choose(stock, n) if pool.variable.ordered is False else arrangements(stock, n)

    notes = [note(f"counting.within-{total.op}", n=wide, bound=Const(inside[-1]))]
    if narrow < (1 if pool.replace else n):
        yield Way(among(wide), tuple(notes))
    else:
        notes.append(note(f"counting.short-of-{total.op}", n=narrow, bound=Const(inside[0])))
        yield Way(less(among(wide), among(narrow)), tuple(notes), 2)


def by_what_is_chosen(pool: DrawPool, parts: Sequence[Expr]) -> Iterator[Way]:
    """Only a few selections can be arranged as required: each is a case."""
    v, kinds = pool.variable, _kinds(pool, all_of(parts))
    of_order = [part for part in parts if any(map(_tells_order, walk(part)))]
    if not 0 < len(of_order) < len(parts) or len(kinds) > _MOST_KINDS:
        return
    tests = (Op("in", (Var(v.name), *map(Const, states))) for states in kinds)
    tallies = [Aggregate("count", test, v.copies) for test in tests]
    selections: list[Any] = sorted(pool.model.joint(tallies, all_of(parts)), reverse=True)
    terms, notes = [], []
    for n, amounts in enumerate(selections if len(selections) <= _MOST_SELECTIONS else ()):
        chosen = [(states, k) for states, k in zip(kinds, amounts, strict=True) if k]
        stock = ProbabilityRow({states[0]: k for states, k in chosen}, pool.taken)
        if not (way := next(in_a_row(replace(pool, row=stock), of_order, v.alike), None)):
            return
        each = (ways_to_choose(pool.stock_of(states), k) for states, k in chosen if not v.alike)
        ways, things = times(*each), Several(tuple(_so_many(pool, *kind) for kind in chosen))
        notes += [note("counting.chosen-case", n=n + 1)] * (len(selections) > 1)
        notes += [note("counting.chosen", things=things, ways=in_ways(ways)), *way.notes]
        terms.append(times(ways, way.ways))
    if terms:
        yield Way(sum_of(terms), tuple(notes), 6 * len(terms))


def _tells_order(node: Expr) -> bool:
    return is_by_order(node) or (type(node) is Var and bool(node.copy or node.stretch))


def _kinds(pool: DrawPool, event: Expr) -> list[list[Label]]:
    """Each state is a kind; but if the event only says where some stand, the rest are one."""
    v, nodes = pool.variable, list(walk(event))
    states = [state for state, n in pool.row.weights.items() if n]
    tests = [node for node in nodes if type(node) is Op and Var in map(type, node.args)]
    only_names = all(
        test.op in ("=", "in") and {*map(type, test.args[1:])} == {Const} for test in tests
    )
    is_bare = any(type(node) is Aggregate and type(node.arg) is Var for node in nodes)
    names_places = any(type(node) is Var and node.copy for node in nodes)
    is_plain = only_names and not (v.alike or v.fields or is_bare or names_places)
    named = {arg.value for test in tests for arg in test.args if type(arg) is Const}
    others = [state for state in states if is_plain and state not in named]
    return [[state] for state in states if state not in others] + [others] * bool(others)


def _so_many(pool: DrawPool, states: list[Label], n: int) -> Blank:
    if len(states) > 1:
        return note("methods.of-other-things", n=n, stock=pool.stock_of(states))
    stock, state = pool.stock_of(states), Const(states[0])
    if stock == 1:
        return note("methods.the-one", state=state)
    return note("methods.of-state", n=n, stock=stock, kind=state)
