"""Events about the order of a few numbers, whatever the numbers are."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from bayesspec.query.evaluation import compiled
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Op, Var, conjuncts, leaves
from bayesspec.solve.chance.steps import formulas, meaning
from bayesspec.solve.chance.steps.counting.pool import Counted, DrawPool, counter
from bayesspec.solve.chance.steps.meaning import each_copy
from bayesspec.solve.steps.notes import note
from bayesspec.solve.steps.step import Rule

_MOST_RANKED = 6


def _only_ranks(expr: Expr) -> bool:
    if type(expr) is not Op:
        return type(expr) is Var
    is_of_ranks = expr.op in (*COMPARISONS, *meaning.CONNECTIVES, "max", "min")
    return is_of_ranks and all(map(_only_ranks, expr.args))


def _is_one_order(event: Expr) -> bool:
    """Whether it is a chain such as a < b < c."""
    links = [part for part in conjuncts(event) if type(part) is Op and part.op in ("<", ">")]
    if len(links) < len(conjuncts(event)) or len({link.op for link in links}) > 1:
        return False
    is_linked = all(a.args[1] == b.args[0] for a, b in pairwise(links))
    is_plain = all(type(side) is Var for link in links for side in link.args)
    return is_linked and is_plain and len(leaves(event)) == len(links) + 1


@counter
def by_symmetry(pool: DrawPool, event: Expr) -> Iterator[Counted]:
    places, n = leaves(event), pool.taken
    if len(pool.named) < 2 or not _only_ranks(event) or len(set(map(each_copy, places))) > 1:
        return
    sizes = pool.sizes_by(each_copy(places[0]))
    if set(sizes.values()) != {1} or any(isinstance(value, str | bool) for value in sizes):
        return
    if pool.replace:
        if _is_one_order(event) and n <= pool.stock:
            said = note("methods.one-order-each", n=n, kinds=pool.stock, event=event)
            yield Counted(formulas.choose(pool.stock, n), (said,), effort=3)
        return
    if _is_one_order(event):
        favourable = 1
    elif n <= _MOST_RANKED:
        favourable = sum(map(compiled(event, places), permutations(range(n))))
    else:
        return
    said = note("methods.of-orders", n=favourable, event=event)
    effort, rule = min(favourable, 12) / 2, Rule("methods.symmetry")
    yield Counted(Const(favourable), (said,), effort, rule, formulas.factorial(n))
