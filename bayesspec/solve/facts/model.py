"""A model that is every distribution satisfying some facts."""

from collections.abc import Iterator, Sequence
from itertools import product

from bayesspec.core.errors import KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Value, is_number
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import apply
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    equals,
    probability,
    rewrite,
    walk,
)
from bayesspec.solve.facts.claims import ClaimEvaluator
from bayesspec.solve.facts.pieces import TRIALS, Piece, pieces, sample
from bayesspec.solve.facts.quotients import NotLinear, Quotients, as_answer
from bayesspec.solve.facts.reading import Fact
from bayesspec.solve.facts.regions import Regions
from bayesspec.solve.finite import FiniteModel, Joint
from bayesspec.solve.model import Model

DIRECTIONS = {"lower": -1, "upper": 1}


def _not_linear() -> SpecError:
    return error("unsupported", Message("facts.not-linear"))


def too_many_unknowns(key: KeyPath = ()) -> SpecError:
    return error("unsupported", Message("facts.unknowns"), key)


class FactsModel(FiniteModel):
    def __init__(self, binder: Binder, regions: Regions, facts: Sequence[Fact]) -> None:
        self.binder, self.regions, self.facts = binder, regions, facts
        self.claims = [claim for fact in facts for claim in fact.claims]
        self.pieces = pieces(regions, facts)
        self._samples: dict[tuple[int, int], Piece | None] = {}
        self.is_exact = not any(piece.pending for piece in self.pieces)

    def certain(self) -> Iterator[Piece]:
        """Pieces in which every fact holds. Unless `is_exact`, they are only examples."""
        yield from (piece for piece in self.pieces if not piece.pending)
        for position, piece in enumerate(self.pieces):
            for trial in range(len(TRIALS) if piece.pending else 0):
                if (position, trial) not in self._samples:
                    self._samples[position, trial] = sample(self.regions, piece, trial)
                yield from filter(None, [self._samples[position, trial]])

    def answer(self, query: Expr) -> Value:
        if type(query) is Measure and query.kind not in ("P", "E"):
            return self._leaf(query)
        query = self.prepared(query)
        try:
            value = self.agreed(query, self.pieces)
        except NotLinear:
            raise _not_linear() from None
        if self.is_exact or value is UNDEFINED:
            return value
        seen: list[Value] = []
        for piece in self.certain():
            seen.append(self.agreed(query, [piece]))
            shown = _common(seen)
            if shown is UNDETERMINED or (shown is not UNDEFINED and value is not UNDETERMINED):
                return value
        raise too_many_unknowns()

    def prepared(self, query: Expr) -> Expr:
        """The query with every measure but P and E replaced by its value."""

        def replace(node: Expr) -> Expr | None:
            if type(node) is Op and node.op == "if":
                holds = self.answer(node.args[0])
                if isinstance(holds, bool):
                    return self.prepared(node.args[1 if holds else 2])
            if type(node) is not Measure:
                return None
            if node.kind in ("P", "E"):
                return self.with_inner_values(node) or Const(UNDEFINED)
            return Const(self._leaf(node))  # type: ignore[arg-type]

        return rewrite(query, replace)

    def with_inner_values(self, measure: Measure) -> Measure | None:
        if measure.kind in DIRECTIONS:
            return measure
        settled = super().with_inner_values(measure)
        if settled is not measure and settled and Const(UNDETERMINED) in walk(settled):
            raise _not_linear()
        return settled

    def agreed(self, query: Expr, among: Sequence[Piece]) -> Value:
        return _common(
            [ClaimEvaluator(self.regions, piece.polytope).value(query) for piece in among]
        )

    def measure(self, measure: Measure) -> Value:
        kind, args, given = measure
        if kind in ("P", "E"):
            return self.answer(measure)
        if kind in DIRECTIONS:
            return self.bound(args[0], DIRECTIONS[kind])
        if kind == "independent" and self.declares_independent(args, given):
            return True
        # A measure made of open parts may still be fixed, so it cannot be called undetermined.
        if (value := Model.measure(self, measure)) is UNDETERMINED:
            raise _not_linear()
        return value

    def _part(self, query: Expr) -> Value:
        if (value := self.answer(query)) is UNDETERMINED:
            raise _not_linear()
        return value

    def weights(self, quantities: Sequence[Expr], conditions: Sequence[Expr]) -> Joint:
        joint = {}
        for values in product(*map(self.regions.values, quantities)):
            if UNDEFINED not in values:
                event = all_of(map(equals, quantities, values))
                if is_number(p := self._part(probability(event, conditions))) and p:
                    joint[values] = p
        return joint

    def joint(self, quantities: Sequence[Expr], given: Expr | None) -> Joint:
        return self.weights(quantities, [given] if given else [])

    def declares_independent(self, events: Sequence[Expr], given: Expr | None) -> bool:
        """Whether they are made from separate members of one stated independence."""
        within = self.regions.mask(given)
        for stated in (claim.independence for claim in self.claims):
            if stated and stated.within == within:
                used = [self.regions.made_of(self.regions.mask(e), *stated) for e in events]
                members = [member for some in used for member in some or ()]
                if None not in used and len(set(members)) == len(members):
                    return True
        return False

    def bound(self, quantity: Expr, direction: int) -> Value:
        """The infimum or supremum; undefined if the quantity never has a value, or is unbounded."""
        try:
            if (value := self.answer(quantity)) is not UNDETERMINED:
                return value
            quantity = self.prepared(quantity)
            widest = self._extreme(quantity, direction, self.pieces)
            if self.is_exact or any(
                _common([widest, found]) is not UNDETERMINED and found is not UNDEFINED
                for found in (self._extreme(quantity, direction, [p]) for p in self.certain())
            ):
                return widest
        except NotLinear:
            raise _not_linear() from None
        raise too_many_unknowns()

    def _extreme(self, quantity: Expr, direction: int, among: Sequence[Piece]) -> Value:
        found: list[Value] = []
        for piece in among:
            value = ClaimEvaluator(self.regions, piece.polytope).value(quantity)
            if value is UNDETERMINED:
                quotient = Quotients(self.regions, piece.polytope).read(quantity)
                if (bound := piece.polytope.bound(*quotient, direction)) is None:
                    return UNDEFINED
                value = as_answer(bound)
            found += [] if value is UNDEFINED else [value]
        return apply("max" if direction > 0 else "min", found) if found else UNDEFINED


def _common(values: Sequence[Value]) -> Value:
    """The value that all agree on, leaving out those that are undefined."""
    defined: list[Value] = [value for value in values if value is not UNDEFINED]
    if not defined:
        return UNDEFINED
    first, *others = defined
    return first if all(apply("=", [first, other]) is True for other in others) else UNDETERMINED
