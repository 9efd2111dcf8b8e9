"""Each fact's text, as linear constraints and independences."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import Exact
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import evaluate
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.parser import parse
from bayesspec.query.tree import Const, Expr, Measure, Op, children, conjuncts, leaves, op, walk
from bayesspec.solve.facts.polytope import Constraint, Polytope, related
from bayesspec.solve.facts.quotients import Irrational, NotLinear, Quotients, Undefined
from bayesspec.solve.facts.regions import Regions

_FORMS = Message("facts.fact-forms")


# An event, and the event within which its probability is taken.
Chance = tuple[int, int]


class Independence(NamedTuple):
    """Events that are mutually independent `within` another."""

    events: tuple[int, ...]
    within: int

    def chances(self) -> list[Chance]:
        return [(event, self.within) for event in self.events]


class Claim(NamedTuple):
    """One relation: a link of a chain, or a whole fact. `impossible` is what it rules out."""

    expr: Expr
    constraints: tuple[Constraint, ...]
    independence: Independence | None = None
    impossible: int = 0


class Fact(NamedTuple):
    text: str
    key: KeyPath
    expr: Expr
    claims: tuple[Claim, ...]


def ruled_out(measure: Measure, regions: Regions) -> int:
    """The regions that `disjoint`, `partition` or `implies` gives no probability."""
    masks = [regions.mask(event) for event in measure.args]
    covered = twice = 0
    for mask in masks:
        covered, twice = covered | mask, twice | covered & mask
    found = {"disjoint": twice, "partition": twice | ~covered, "implies": masks[0] & ~masks[1]}
    return found[measure.kind] & regions.mask(measure.given)


class FactReader:
    def __init__(self, binder: Binder, regions: Regions) -> None:
        self.binder, self.regions = binder, regions
        self.anything = Polytope.of_all(regions.size)

    def read(self, text: str, key: KeyPath) -> Fact:
        typed = self.binder.bind_text(text)
        start = len(text) - len(text.lstrip())
        if typed.random or typed.sort != "event":
            what = Message("facts.is-event") if typed.random else Message("facts.no-relation")
            raise error(
                "bad-query", Message("facts.not-a-fact", what=what, forms=_FORMS), offset=start
            )
        try:
            claims = tuple(map(self._claim, _links(typed.expr)))
        except SpecError as failure:
            at = parse(text).at if failure.faults[0].code == "unsupported" else start
            raise SpecError(*(fault._replace(offset=at) for fault in failure.faults)) from None
        return Fact(text, key, typed.expr, claims)

    def _claim(self, expr: Expr) -> Claim:
        measures = (node for node in walk(expr) if type(node) is Measure)
        if any(type(leaf) is Measure for m in measures for c in children(m) for leaf in leaves(c)):
            raise error("unsupported", Message("facts.nested-result"))
        if type(expr) is Measure:
            return self._relation(expr)
        if type(expr) is not Op or expr.op not in COMPARISONS:
            raise error("unsupported", Message("facts.choice", forms=_FORMS))
        _check_range(expr)
        try:
            return Claim(expr, self._comparison(expr))
        except Undefined:
            return Claim(expr, (Constraint(self.regions.one),))
        except Irrational:
            raise error("unsupported", Message("spec.irrational")) from None
        except NotLinear:
            raise error("unsupported", Message("facts.fact-not-linear")) from None

    def _comparison(self, comparison: Op) -> tuple[Constraint, ...]:
        quotients = Quotients(self.regions, self.anything)
        top, bottom = quotients.read(op("-", *comparison.args))
        if comparison.op not in ("=", "!="):
            signs = [w + bottom.constant for w in bottom.weights]
            if min(signs) < 0 < max(signs):
                raise NotLinear
            top = top.times(-1) if min(signs) < 0 else top
        defined = (Constraint(divisor, "!=") for divisor in quotients.divisors)
        return (related(top, comparison.op), *defined)

    def _relation(self, measure: Measure) -> Claim:
        regions = self.regions
        within = regions.mask(measure.given)
        defined = (Constraint(regions.form(within), "!="),) if measure.given else ()
        if measure.kind != "independent":
            mask = ruled_out(measure, regions)
            return Claim(measure, (Constraint(regions.form(mask)), *defined), impossible=mask)
        if len(measure.args) > limits.EVENTS:
            raise limits.too_large(Message("query.events"), limits.EVENTS)
        return Claim(measure, defined, Independence(tuple(map(regions.mask, measure.args)), within))


def _links(fact: Expr) -> Sequence[Expr]:
    """The relations of a chain. In `P(A | B) = P(B | A) = 1/2`, each side equals the number."""
    links = conjuncts(fact)
    equations = [link.args for link in links if type(link) is Op and link.op == "="]
    sides = list(dict.fromkeys(side for pair in equations for side in pair))
    numbers = [side for side in sides if not leaves(side)]
    is_chain = len(equations) == len(links) == len(sides) - 1 and len(numbers) == 1
    if is_chain and all(set(a) & set(b) for a, b in pairwise(equations)):
        return [op("=", side, numbers[0]) for side in sides if leaves(side)]
    return links


def _check_range(comparison: Op) -> None:
    subject, number = comparison.args
    if comparison.op == "=" and type(subject) is Measure and subject.kind == "P":
        value = None if leaves(number) else evaluate(number)
        if isinstance(value, Exact) and not 0 <= value <= 1:
            shown = number if type(number) is Const else Const(value)
            written = shown.written or value_text(value)
            remedy = (
                Message("facts.as-percentage", written=written)
                if 1 < value <= 100
                else Message("tables.mend-it")
            )
            message = Message("facts.bad-probability", written=written, remedy=remedy)
            raise error("bad-probability", message, number=shown)
