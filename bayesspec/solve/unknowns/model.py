"""A model with unknowns: the values that are left, and the answer that they give together."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bayesspec.core.errors import Fault, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import by_size, compare
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.unknowns.factors import without_idle_letters
from bayesspec.numbers.unknowns.regions import ValueRegion, Varies
from bayesspec.numbers.values import (
    UNDEFINED,
    UNDETERMINED,
    EndlessDistribution,
    Infinite,
    NoValue,
    Tie,
    Value,
    is_extended,
    is_open,
    scalar,
)
from bayesspec.query.binder import Binder
from bayesspec.query.tree import Const, Expr, Measure, children, conjuncts, op, rewrite, walk
from bayesspec.solve.model import Model
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.unknowns.answers import Piece, finished, gathered
from bayesspec.solve.unknowns.cases import OVER_VALUES, Instances, one_job, outer_measures
from bayesspec.solve.unknowns.extremes import extreme, ridge
from bayesspec.solve.unknowns.formulas import unknowns_in
from bayesspec.solve.unknowns.thresholds import by_threshold

# A formula on at most so many values is worked out at each, in case they all agree.
_MOST_LISTED = 30


class Narrowing(NamedTuple):
    """What a claim leaves of the values. With no claim, it is the need for a valid model."""

    claim: Expr | None
    before: Sequence[ValueRegion]
    after: Sequence[ValueRegion]
    is_assumed: bool = False
    faults: Sequence[tuple[ValueRegion, Fault]] = ()


class UnknownsModel(Model):
    def __init__(
        self,
        cases: Instances,
        stages: Sequence[Narrowing],
        binder: Binder,
        example: BuiltProblem | None,
    ) -> None:
        """The `example` is one of the problems, which all have the same names."""
        self.cases, self.stages, self.binder, self.example = cases, stages, binder, example
        self.regions = stages[-1].after if stages else [cases.everywhere]
        self._answers: dict[Expr, Value] = {}

    def admit(self, text: str, query: Expr) -> None:
        if self.example and not self.cases.sizes:
            self.example.model.vet(query)
        for node in walk(query):
            is_choice = type(node) is Measure and node.kind in ("maximize", "minimize")
            if is_choice and not unknowns_in(children(node)[1]):
                raise error("bad-query", Message("unknowns.not-an-unknown", kind=node[0]))
        for position, measure in enumerate(outer_measures(query)):
            self.cases.origins.setdefault(measure, {})[text, position] = None

    def narrowed(self, claim: Expr, is_assumed: bool = False) -> "UnknownsModel":
        regions, plain = self.regions, self.without_bounds(claim)
        with one_job():
            for part in conjuncts(plain):
                regions = self.where(part, regions)
        stages = [*self.stages, Narrowing(claim, self.regions, regions, is_assumed)]
        return UnknownsModel(self.cases, stages, self.binder, self.example)

    def where(self, claim: Expr, regions: Sequence[ValueRegion]) -> list[ValueRegion]:
        def holds(region: ValueRegion) -> Value:
            try:
                return self.cases.value(claim, region)
            except SpecError as failure:
                if failure.faults[0].code not in ("unsupported", "too-large"):
                    raise
                if (found := by_threshold(self.cases, claim, region)) is None:
                    raise
                return found

        return [region for region, found in self.cases.over(regions, holds) if found is True]

    def _pieces(self, exprs: Sequence[Expr], regions: Sequence[ValueRegion]) -> Iterator[Piece]:
        return self.cases.over(regions, lambda r: [self.cases.value(x, r) for x in exprs])

    def pieces(self, expr: Expr, most_listed: float = _MOST_LISTED) -> Iterator[Piece]:
        plain = self.without_bounds(expr)

        def value(region: ValueRegion) -> Value:
            found = self.cases.value(plain, region)
            if is_open(found) and region.vanishes(found):
                return 0
            if is_open(found) and region.size <= most_listed and region.size < math.inf:
                raise Varies(region.each(region.free[0]))
            if isinstance(found, EndlessDistribution) and region.free:
                raise Unsolved(Message("unknowns.moving-values"))
            return _lowest(found)

        return self.cases.over(self.regions, value)

    def without_bounds(self, expr: Expr) -> Expr:
        """With the value put in for each measure that looks at all the values left."""

        def value_of(node: Expr) -> Expr | None:
            if type(node) is not Measure or node.kind not in OVER_VALUES:
                return None
            value = self.answer(node)
            if isinstance(value, Tie):
                value = value.states[0] if len(value.states) == 1 else UNDETERMINED
            if isinstance(value, EndlessDistribution):
                raise Unsolved
            return Const(scalar(value))

        return rewrite(expr, value_of)

    def answer(self, query: Expr) -> Value:
        if query not in self._answers:
            with one_job():
                self._answers[query] = self._answer(query)
        return self._answers[query]

    def _answer(self, query: Expr) -> Value:
        if type(query) is Measure and query.kind in OVER_VALUES:
            return self.measure(query)
        return gathered(self.pieces(query), any(r.size == math.inf for r in self.regions))

    def measure(self, measure: Measure) -> Value:
        kind, (quantity, *others), _ = measure
        if kind == "values":
            return self._listed([value for _, value in self.pieces(quantity, math.inf)])
        way = 1 if kind in ("upper", "maximize") else -1
        if not others:
            found = self.extreme(quantity, way)
            return UNDEFINED if not found or isinstance(found[0], Infinite) else finished(found[0])
        if all(len(region.free) < 2 for region in self.regions):
            return self._best(quantity, others[0], way)
        # The unknowns are chosen together if that has one answer; else the others are given.
        with suppress(Unsolved):
            if not isinstance(best := self._best(quantity, others[0], way), NoValue):
                return best
        ridges = self.ridges(quantity, min(unknowns_in(others[0])), way)
        return gathered(((r, self.cases.value(others[0], r)) for r in ridges), is_endless=True)

    def ridges(self, quantity: Expr, name: str, way: int) -> list[ValueRegion]:
        pieces = list(self.pieces(quantity))
        most = max(len(region.free) for region, _ in pieces)
        widest = [piece for piece in pieces if len(piece[0].free) == most]
        if name in self.cases.whole or len({value for _, value in widest}) > 1:
            raise Unsolved(Message("unknowns.unsolved"))
        return [ridge(region, value, name, way) for region, value in widest]

    def _best(self, quantity: Expr, unknown: Expr, way: int) -> Value:
        if not (found := self.extreme(quantity, way)):
            return UNDEFINED
        best, where = found
        is_polynomial = not where and any(len(region.free) > 1 for region in self.regions)
        if is_polynomial and not isinstance(best, Infinite):
            where = self.where(op("=", self.without_bounds(quantity), Const(best)), self.regions)
        places = [value for _, (value,) in self._pieces([unknown], where)]
        if any(map(is_open, places)):
            return UNDETERMINED
        listed = self._listed(places)
        return listed.states[0] if isinstance(listed, Tie) and len(listed.states) == 1 else listed

    def extreme(self, quantity: Expr, way: int) -> tuple[Any, list[ValueRegion]] | None:
        try:
            return extreme(list(self.pieces(quantity)), way)
        except Unsolved:
            if any(region.size == math.inf for region in self.regions):
                raise
            return extreme(list(self.pieces(quantity, math.inf)), way)

    @staticmethod
    def _listed(values: list[Any]) -> Value:
        if any(map(is_open, values)):
            raise error("bad-query", Message("unknowns.endless-values"))
        found: list[Any] = []
        for value in sorted(filter(is_extended, values), key=by_size):
            found += [value] if not found or compare(found[-1], value) else []
        return Tie(tuple(scalar(finished(value)) for value in found)) if found else UNDEFINED

    def probability(self, event: Expr, given: Expr | None) -> Value:
        return self.answer(Measure("P", (event,), given))

    def expectation(self, quantity: Expr, given: Expr | None) -> Value:
        return self.answer(Measure("E", (quantity,), given))

    def distribution(self, quantity: Expr, given: Expr | None) -> Value:
        return self.answer(Measure("dist", (quantity,), given))


def _lowest(value: Value) -> Value:
    if isinstance(value, dict):
        return {state: without_idle_letters(p) if is_open(p) else p for state, p in value.items()}
    return without_idle_letters(value) if is_open(value) else value
