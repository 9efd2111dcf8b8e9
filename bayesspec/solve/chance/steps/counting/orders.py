"""Events about the order of a few numbers, whatever the numbers are."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from bayesspec.query.evaluation import compiled
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, conjuncts, leaves
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter
from bayesspec.solve.chance.steps.formulas import ONE, choose, factorial, power, times
from bayesspec.solve.chance.steps.meaning import each_copy
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule

MOST_RANKED = 6
_SYMMETRY = Rule("methods.symmetry")


def only_ranks(event: Expr) -> bool:
    """Whether it depends on nothing but the order of its quantities."""
    if type(event) is not Op:
        return type(event) is not Const
    is_of_ranks = event.op in (*COMPARISONS, *meaning.CONNECTIVES, "increasing", "max", "min")
    return is_of_ranks and all(map(only_ranks, event.args))


@counter
def by_symmetry(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """Different numbers are as likely to come in one order as in another."""
    places, n = leaves(event), pool.taken
    if pool.replace or not 1 < len(pool.named) <= MOST_RANKED or not only_ranks(event):
        return
    if len(set(map(each_copy, places))) > 1:
        return
    sizes = pool.sizes_by(each_copy(places[0]))
    if set(sizes.values()) == {1} and not any(isinstance(value, str | bool) for value in sizes):
        favourable = sum(map(compiled(event, places), permutations(range(n))))
        said = note("methods.of-orders", n=favourable, event=event)
        yield Counted(Const(favourable), (said,), min(favourable, 12) / 2, _SYMMETRY, factorial(n))


def _chain(pool: DrawPool, event: Expr) -> tuple[Expr, bool] | None:
    """What the draws are in order of, if the event says just that; and whether strictly."""
    if type(event) is Aggregate and event.op == "increasing":
        return each_copy(event.arg), True
    links = [part for part in conjuncts(event) if type(part) is Op]
    if type(event) is Op and event.op == "increasing":
        links = [Op("<", pair) for pair in pairwise(event.args)]
    sign, *others = {link.op for link in links} or {""}
    if others or sign not in ("<", ">", "<=", ">=") or len(links) < len(conjuncts(event)):
        return None
    sides = [links[0].args[0], *(link.args[1] for link in links)]
    is_linked = [link.args[0] for link in links] == sides[:-1] and {*map(type, sides)} == {Var}
    is_of_all = len(set(sides)) == len(sides) == pool.taken and len({*map(each_copy, sides)}) == 1
    return (each_copy(sides[0]), sign in ("<", ">")) if is_linked and is_of_all else None


@counter
def by_sorting(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    """A choice of values can be put in order in just one way."""
    feature, is_strict = _chain(pool, event) or (None, False)
    if not feature or not pool.is_countable or not meaning.place_of(feature):
        return
    sizes, n = pool.sizes_by(feature), pool.taken
    each, *others = set(sizes.values())
    if others or (is_strict and n > len(sizes)):
        return
    if each == 1 and not pool.replace:
        said = note("methods.of-orders", n=1, event=event)
        yield Counted(ONE, (said,), 1, _SYMMETRY, factorial(n))
    elif is_strict:
        notes = [note("methods.one-order-each", n=n, kinds=len(sizes), event=event)]
        notes += [note("counting.each-value-in", n=each)] * (each > 1)
        ordered = None if pool.replace else formulas.falling(pool.stock, n)
        yield Counted(
            times(choose(len(sizes), n), power(Const(each), n)), tuple(notes), 3, out_of=ordered
        )
    elif each == 1:
        said = note("counting.one-order-repeats", n=n, kinds=len(sizes), event=event)
        yield Counted(choose(len(sizes) + n - 1, n), (said,), 3)
