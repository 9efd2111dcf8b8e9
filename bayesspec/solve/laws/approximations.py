"""The Poisson and normal approximations of a count or a sum."""

from collections.abc import Callable
from typing import NamedTuple

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import compare, divide
from bayesspec.numbers.closed.functions import HALF
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.values import UNDEFINED, Infinite, Real, Value, is_number
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    all_of,
    any_of,
    condition_of,
    conjuncts,
    leaves,
    op,
    rewrite,
)
from bayesspec.solve.laws.calculus.integrands import bounds_of, integrand_of
from bayesspec.solve.laws.calculus.regions import Bounds, intervals
from bayesspec.solve.laws.families import Named, family
from bayesspec.solve.laws.formulas import form_of, put, real, value_of
from bayesspec.solve.laws.spelling import tree_of

STAND_IN = Symbol("y")
_SIGNS = ("and", "or", "not", "in", *COMPARISONS)


class Approximation(NamedTuple):
    """The quantity is taken to have this law, given what is `known` of other things."""

    quantity: Expr
    known: Expr | None
    moments: tuple[Measure, ...]
    law: Named
    corrected: bool
    # Conditions on the quantity itself.
    narrowing: list[Expr]

    def where(self, events: list[Expr]) -> Expr:
        return put(rewrite(all_of(events), as_difference), {self.quantity: STAND_IN})

    def spans(self, events: list[Expr]) -> list[Bounds]:
        """Where the events hold. The correction widens each run of whole numbers by a half."""
        discrete = self.corrected or self.law.family.discrete
        if (found := intervals(STAND_IN, discrete, [self.where(events)])) is None:
            raise _refusal("laws.approximate-form")
        if not found and not discrete:
            raise _refusal("laws.approximate-point")
        if not self.corrected:
            return found
        return [
            Bounds(STAND_IN, False, _moved(span.low, -HALF), _moved(span.high, HALF))
            for span in found
        ]


def _moved(end: End, by: Real) -> End:
    return end if isinstance(end, Infinite) else end + by


def approximated(query: Expr, law: str) -> Expr:
    """The query with each of its probabilities and quantiles found by an approximation."""

    def replacement(node: Expr) -> Expr | None:
        if type(node) is not Measure:
            return None
        if node.kind == "median":
            node = Measure("quantile", (*node.args, Const(HALF)), node.given)
        return node._replace(kind=f"{node.kind}-{law}") if node.kind in ("P", "quantile") else node

    if (changed := rewrite(query, replacement)) == query:
        raise _refusal("laws.approximate-form")
    return changed


def _refusal(key: str) -> SpecError:
    return error("unsupported", Message(key))


def as_difference(node: Expr) -> Expr | None:
    if type(node) is Op and node.op in COMPARISONS and all(map(leaves, node.args)):
        return op(node.op, op("-", *node.args), tree_of(0))
    return None


def cores(tree: Expr) -> set[Expr]:
    """The counts or sums that an event is about."""
    random = [arg for arg in tree.args if leaves(arg)] if type(tree) is Op else []
    if type(tree) is Op and tree.op != "count" and (len(random) == 1 or tree.op in _SIGNS):
        return {core for arg in random for core in cores(arg)}
    return {tree} if leaves(tree) else set()


def approximation(
    measure: Measure, answer: Callable[[Expr], Value], is_whole: Callable[[Expr], bool]
) -> Approximation:
    name = measure.kind.partition("-")[2]
    found = cores(rewrite(measure.args[0], as_difference))
    if len(found) != 1:
        raise _refusal("laws.approximate-form")
    (core,) = found
    parts = conjuncts(measure.given)
    narrowing = [part for part in parts if cores(rewrite(part, as_difference)) == found]
    rest = [part for part in parts if part not in narrowing]
    known = condition_of(rest)
    kinds = ("E",) if name == "poisson" else ("E", "Var")
    moments = tuple(Measure(kind, (core,), known) for kind in kinds)
    values = [answer(moment) for moment in moments]
    if not all(map(is_number, values)) or real(values[-1]) <= 0:
        raise _refusal("laws.approximate-moments")
    if name != "normal" and not is_whole(core):
        raise _refusal("laws.approximate-whole")
    law = Named(family("Poisson" if name == "poisson" else "Normal"), tuple(map(tree_of, values)))
    return Approximation(core, known, moments, law, name == "normal-corrected", narrowing)


def value_by(found: Approximation, measure: Measure) -> Value:
    if measure.kind.startswith("quantile"):
        if found.narrowing or measure.kind != "quantile-normal":
            raise _refusal("laws.approximate-form")
        mean, variance = found.law.arguments
        z = op("*", op("sqrt", variance), op("invPhi", measure.args[1]))
        ends = [put(measure.args[0], {found.quantity: op(sign, mean, z)}) for sign in "+-"]
        at_1, at_0 = (form_of(put(measure.args[0], {found.quantity: Const(x)})) for x in (1, 0))
        return value_of(ends[compare(at_1, at_0) <= 0])

    def chance(events: list[Expr]) -> Real:
        where = any_of(all_of(bounds_of(span)) for span in found.spans(events))
        return real(integrand_of([found.law.law(STAND_IN)], [where]).total())

    whole = chance(found.narrowing) if found.narrowing else 1
    return divide(chance([measure.args[0], *found.narrowing]), whole) if whole else UNDEFINED
