"""Distributions that fit the facts, to show that a value is open or that a bound is tight."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count, islice, starmap

from bayesspec.numbers.arithmetic import rational_or_decimal
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Number, Real, Value, is_number
from bayesspec.query.evaluation import apply
from bayesspec.query.tree import Expr, Measure, Op, all_of, conjuncts
from bayesspec.solve.facts.claims import LOGIC, ClaimEvaluator
from bayesspec.solve.facts.model import FactsModel
from bayesspec.solve.facts.polytope import Constraint, Polytope
from bayesspec.solve.facts.quotients import Quotient
from bayesspec.solve.facts.regions import Point
from bayesspec.solve.facts.steps.details import Diagram, Examples
from bayesspec.solve.facts.steps.events import EventSpeller, is_plain

_ALL_ROWS, _MOST_ROWS, _MOST_COLUMNS = 8, 20, 4
_SHARES = [Fraction(*pair) for pair in [(0, 1), (1, 1), (1, 2), (1, 4), (3, 4), (1, 8), (7, 8)]]


class ExampleFinder:
    def __init__(self, model: FactsModel, events: EventSpeller) -> None:
        self.model, self.regions, self.events = model, model.regions, events

    def disagreeing(self, query: Expr) -> Examples:
        """Two distributions, for a query that is undetermined."""
        prepared = self.model.prepared(query)
        fitting = (
            (point, self._value(prepared, polytope, point))
            for piece in self.model.certain()
            for polytope in self._varied(prepared, piece.polytope)
            for point in [polytope.point()]
        )
        first = next(fitting)
        second = next(pair for pair in fitting if not apply("=", [pair[1], first[1]]))
        return self._table(query, [first, second])

    def agreeing(self, query: Expr) -> Examples | None:
        """A distribution, or one for each root, for a query on which they all agree."""
        prepared = self.model.prepared(query)
        judges = (ClaimEvaluator(self.regions, piece.polytope) for piece in self.model.certain())
        fitting = (
            (judge.defined().point(), value)
            for judge in judges
            if is_number(value := judge.value(prepared))
        )
        found = list(islice(fitting, min(len(self.model.pieces), _MOST_COLUMNS)))
        return self._table(query, found) if found else None

    def _value(self, query: Expr, polytope: Polytope, point: Point) -> Value:
        return ClaimEvaluator(self.regions, polytope.only(point)).value(query)

    def _varied(self, query: Expr, polytope: Polytope) -> Iterator[Polytope]:
        """Parts of the polytope in which the query has one value each, the extremes first."""
        judge = ClaimEvaluator(self.regions, polytope)
        if (value := judge.value(query)) is not UNDETERMINED:
            yield from [] if value is UNDEFINED else [judge.defined()]
        elif type(query) is Op and query.op in LOGIC:
            yield from judge.examples(query).values()
        else:
            quotient = judge.quotient(query)
            for level in _levels(polytope, quotient):
                if part := judge.defined().where([_at(quotient, level)]):
                    yield part

    def extreme(self, query: Expr, direction: int, bound: Number) -> tuple[Examples | None, bool]:
        """A distribution at the bound, and whether it fits the facts or only lies at their edge."""
        prepared, edge = self.model.prepared(query), None
        for piece in self.model.certain():
            judge = ClaimEvaluator(self.regions, piece.polytope)
            if (value := judge.value(prepared)) is not UNDETERMINED:
                if apply("=", [value, bound]) is True:
                    return self._table(query, [(judge.defined().point(), bound)]), True
                continue
            quotient = judge.quotient(prepared)
            level = piece.polytope.bound(*quotient, direction)
            if level is None or not apply("=", [rational_or_decimal(level), bound]):
                continue
            if part := judge.defined().where([_at(quotient, level)]):
                return self._table(query, [(part.point(), bound)]), True
            limits = [_at(quotient, level), Constraint(quotient.bottom, "!=")]
            if part := piece.polytope.closure().where(limits):
                edge = self._table(query, [(part.point(), bound)])
        return edge, False

    def _table(self, query: Expr, found: Sequence[tuple[Point, Value]]) -> Examples:
        counted = self.regions.mask(e) if (e := _event_of(self.model.prepared(query))) else 0

        def row(event: Expr, mask: int) -> tuple[Expr, bool, tuple[Number, ...]]:
            form = self.regions.form(mask)
            return (
                event,
                not mask & ~counted,
                tuple(rational_or_decimal(form.at(p)) for p, _ in found),
            )

        cells = self.events.cells(range(len(self.regions.events)))
        used = [cell for n, cell in enumerate(cells) if any(point[n] for point, _ in found)]
        values = tuple(value for _, value in found)
        if len(cells) <= _ALL_ROWS or len(cells) == len(used) <= _MOST_ROWS:
            return Examples(query, tuple(starmap(row, cells)), values, "all")
        if len(used) <= _MOST_ROWS:
            return Examples(query, tuple(starmap(row, used)), values, "used")
        rows = tuple(row(event, self.regions.mask(event)) for event in self.regions.events)
        return Examples(query, rows, values, "events")

    def diagram(self, query: Expr) -> Diagram | None:
        """The Venn diagram of a probability that involves two or three events."""
        event = _event_of(self.model.prepared(query))
        if len(self.regions.events) not in (2, 3) or not event or event in self.regions.events:
            return None
        shaded, regions = self.regions.mask(event), []
        for n, (cell, mask) in enumerate(self.events.cells(range(len(self.regions.events)))):
            p = self.model.agreed(Measure("P", (cell,)), self.model.pieces)
            known = p if isinstance(p, int | Fraction | Decimal) else None
            regions.append((self.regions.memberships[n], known, bool(mask & shaded)))
        if 0 < shaded < self.regions.everything and is_plain(named := self.events.named(shaded)):
            event = named
        elif type(query) is Measure and query.given and self.model.prepared(query) == query:
            event = self.events.both(query.args[0], query.given).args[0]
        return Diagram(tuple(self.regions.events), tuple(regions), self.events.spelled(event))


def _event_of(query: Expr) -> Expr | None:
    if type(query) is not Measure or query.kind != "P":
        return None
    return all_of([query.args[0], *conjuncts(query.given)])


def _at(quotient: Quotient, level: Real) -> Constraint:
    return Constraint(quotient.top.plus(quotient.bottom, -level))


def _levels(polytope: Polytope, quotient: Quotient) -> Iterator[Real]:
    """Values to try for a quotient, without end; all but a few are values that it takes."""
    low, high = (polytope.bound(*quotient, direction) for direction in (-1, 1))
    if low is not None and high is not None:
        yield from (low + (high - low) * share for share in _SHARES)
        yield from (low + (high - low) * Fraction(1, n) for n in count(9))
    for n in count():
        if low is None and high is None:
            yield from (2**n, -(2**n))
        else:
            yield low + n if low is not None else (high or 0) - n
