"""Events as a solution writes them: one spelling each, and a short name for any set of regions."""

from collections.abc import Iterable

from bayesspec.query.tree import (
    Expr,
    Measure,
    Op,
    Var,
    all_of,
    any_of,
    children,
    negation,
    operands,
    substituted,
    walk,
)
from bayesspec.solve.facts.regions import Regions


def is_joined(event: Expr | None, *signs: str) -> bool:
    return type(event) is Op and event.op in signs


def is_plain(event: Expr) -> bool:
    """Whether it is an intersection or a union of declared events and their complements."""
    parts = event.args if type(event) is Op and event.op in ("and", "or") else (event,)
    return all(Var in (type(part), type(negation(part))) for part in parts)


class EventSpeller:
    """Rules work on `normal` events, and `spelled` gives back the way the author wrote them."""

    def __init__(self, regions: Regions, written: Iterable[Expr]) -> None:
        self.regions = regions
        self._normal: dict[Expr, Expr] = {}
        self._spellings: dict[Expr, Expr] = {}
        for expr in written:
            for node in walk(expr):
                if is_joined(node, "and", "or"):
                    self._spellings.setdefault(self.normal(node), node)

    def normal(self, event: Expr) -> Expr:
        """The event's normal form: flat, without repeats, and in the declared order."""
        if type(event) is not Op or event.op not in ("and", "or", "not"):
            return event
        if event not in self._normal:
            if event.op == "not":
                self._normal[event] = negation(self.normal(event.args[0]))
            else:
                parts = (p for arg in event.args for p in operands(self.normal(arg), event.op))
                ordered = sorted(dict.fromkeys(parts), key=lambda p: (self.positions(p), repr(p)))
                self._normal[event] = (all_of if event.op == "and" else any_of)(ordered)
        return self._normal[event]

    def positions(self, expr: Expr) -> list[int]:
        """The positions of the declared events that an expression mentions."""
        named = set(walk(expr))
        return [n for n, event in enumerate(self.regions.events) if event in named]

    def term(self, parts: Iterable[Expr], given: Iterable[Expr] = ()) -> Measure:
        """The probability of all the parts, in normal form."""
        conditions = list(given)
        condition = self.normal(all_of(conditions)) if conditions else None
        return Measure("P", (self.normal(all_of(parts)),), condition)

    def both(self, event: Expr, condition: Expr, given: Iterable[Expr] = ()) -> Measure:
        """The top of a conditional probability: the event alone, if it lies in the condition."""
        is_inside = not self.regions.mask(event) & ~self.regions.mask(condition)
        return self.term([event] if is_inside else [event, condition], given)

    def term_for(self, measure: Measure) -> Measure:
        return self.term(measure.args, children(measure)[1:])

    def spelled(self, expr: Expr) -> Expr:
        return substituted(expr, self._spellings)

    def cells(self, positions: Iterable[int]) -> list[tuple[Expr, int]]:
        """Each way for these declared events to hold or fail."""
        events = [self.regions.events[n] for n in positions]
        return [
            (all_of(e if h else negation(e) for e, h in zip(events, holds, strict=True)), mask)
            for holds, mask in self.regions.cells(map(self.regions.mask, events))
        ]

    def named(self, mask: int) -> Expr:
        """A union of intersections, each as large as it can be. Some regions must be left out."""
        regions, left = self.regions, mask
        parts = []
        while left:
            holds = regions.memberships[(left & -left).bit_length() - 1]
            signed = [e if h else negation(e) for e, h in zip(regions.events, holds, strict=True)]
            for literal in signed[::-1]:
                fewer = [other for other in signed if other != literal]
                if fewer and not regions.mask(all_of(fewer)) & ~mask:
                    signed = fewer
            parts.append(all_of(signed))
            left &= ~regions.mask(parts[-1])
        return self.normal(any_of(parts))
