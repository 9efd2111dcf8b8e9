"""The rules of a first course, as equations between the probabilities that a problem touches."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from bayesspec.query.tree import (
    Expr,
    Measure,
    Op,
    all_of,
    any_of,
    condition_of,
    conjuncts,
    negation,
    operands,
)
from bayesspec.solve.facts.model import FactsModel
from bayesspec.solve.facts.steps import rules
from bayesspec.solve.facts.steps.events import EventSpeller, is_joined, is_plain
from bayesspec.solve.facts.steps.sums import Term, added, taken
from bayesspec.solve.steps.step import Rule

_MOST_PARTS = 8


class Relation(NamedTuple):
    """left = right by a rule, which is read as giving its left side unless it is `symmetric`."""

    rule: Rule
    left: tuple[Term, ...]
    right: tuple[Term, ...]
    symmetric: bool = False


class RelationFinder:
    """`stated` are the probabilities that the facts mention, and `zeros` those given as 0."""

    def __init__(
        self,
        model: FactsModel,
        events: EventSpeller,
        stated: Sequence[Measure],
        zeros: Sequence[Measure],
    ) -> None:
        self.model, self.events, self.stated, self.zeros = model, events, stated, zeros
        self.mask, self.term = model.regions.mask, events.term
        self.possible = model.regions.everything
        self.plausible = self.possible
        for claim in model.claims:
            self.plausible &= ~claim.impossible

    def about(self, subject: Measure) -> Iterator[Relation]:
        event, given = subject.args[0], conjuncts(subject.given)
        for rule, *terms in (
            *self._of_any(event, given),
            *self._of_intersection(operands(event, "and"), given),
            *self._of_union(operands(event, "or"), given),
            *self._total(event, given),
        ):
            yield Relation(rule, (added(subject),), tuple(terms), rule in _EITHER_WAY)
        if given:
            yield from self._conditional(subject, event, given)

    def _of_any(self, event: Expr, given: list[Expr]) -> Iterator["_Way"]:
        term, mask = self.term, self.mask(event)
        within = self.mask(all_of(given)) if given else self.possible
        if not mask & within & self.plausible:
            yield (rules.EXCLUDED if mask & within else rules.EMPTY,)
        elif not ~mask & within & self.plausible:
            yield (Rule("facts.certain"), added())
        opposite = term([negation(event)], given)
        if is_plain(event) or is_joined(event, "not") or opposite in self.stated:
            yield (rules.COMPLEMENT, added(), taken(opposite))
        if type(event) is Op and event.op in ("and", "or"):
            dual = Op("or" if event.op == "and" else "and", tuple(map(negation, event.args)))
            if is_plain(event) or all(is_joined(part, "not") for part in event.args):
                yield (rules.DE_MORGAN, added(), taken(term([dual], given)))
        for zero in self.zeros:
            if zero.args[0] != event and not given and not mask & ~self.mask(zero.args[0]):
                yield (rules.WITHIN_ZERO, added(zero))
        yield from self._rewritten(event, given, within)

    def _rewritten(self, event: Expr, given: list[Expr], within: int) -> Iterator["_Way"]:
        """The same event in simpler terms."""
        term, mask = self.term, self.mask(event)
        others = [s.args[0] for s in self.stated if conjuncts(s.given) == given]
        others += [*operands(event, "and"), *operands(event, "or")]
        if 0 < mask < self.possible and is_plain(named := self.events.named(mask)):
            others.append(named)
        for other in dict.fromkeys(others):
            differs = (self.mask(other) ^ mask) & within
            if other != event and not differs & self.plausible:
                yield (rules.SAME_BY_FACTS if differs else rules.SAME, added(term([other], given)))
        for whole in (s.args[0] for s in self.stated if conjuncts(s.given) == given):
            rest = self.mask(whole) & ~mask
            is_part = mask and rest and not mask & ~self.mask(whole)
            is_part = is_part and (not is_plain(event) or is_joined(whole, "or"))
            if is_part and is_plain(named := self.events.named(rest)):
                yield (
                    Rule("facts.remainder"),
                    added(term([whole], given)),
                    taken(term([named], given)),
                )
        if not is_plain(event) and len(positions := self.events.positions(event)) <= 4:
            cells = [cell for cell, inside in self.events.cells(positions) if inside & mask]
            if 1 < len(cells) <= _MOST_PARTS:
                yield (rules.PARTS, *(added(term([cell], given)) for cell in cells))

    def _independent(self, events: Sequence[Expr], given: list[Expr]) -> bool:
        return self.model.declares_independent(events, condition_of(given))

    def _of_intersection(self, parts: list[Expr], given: list[Expr]) -> Iterator["_Way"]:
        if len(parts) < 2:
            return
        term = self.term
        if self._independent(parts, given):
            yield (rules.PRODUCT, added(*(term([part], given) for part in parts)))
        absent = [negation(part) for part in parts if is_joined(part, "not")]
        present = [part for part in parts if not is_joined(part, "not")]
        if present and len(absent) == 2:
            some = [present, [*present, absent[0]], [*present, absent[1]], [*present, *absent]]
            signs = (added, taken, taken, added)
            yield (
                Rule("facts.only"),
                *(sign(term(s, given)) for sign, s in zip(signs, some, strict=True)),
            )
        for part in parts if len(parts) <= 4 else ():
            rest = [other for other in parts if other != part]
            if is_joined(part, "not"):
                both = term([*rest, negation(part)], given)
                yield (rules.DIFFERENCE, added(term(rest, given)), taken(both))
            elif is_joined(part, "or"):
                spread = any_of(all_of([*rest, option]) for option in operands(part, "or"))
                yield (rules.SAME, added(term([spread], given)))
            if len(rest) > 1 and self._independent([part, all_of(rest)], given):
                yield (rules.PRODUCT, added(term([part], given), term(rest, given)))

    def _of_union(self, parts: list[Expr], given: list[Expr]) -> Iterator["_Way"]:
        if len(parts) < 2:
            return
        term = self.term
        singly = [term([part], given) for part in parts]
        if not any(self.mask(all_of(pair)) & self.plausible for pair in combinations(parts, 2)):
            yield (rules.DISJOINT_UNION, *map(added, singly))
        elif len(parts) <= 4:
            some = (c for size in range(1, len(parts) + 1) for c in combinations(parts, size))
            yield (
                Rule("facts.addition"),
                *(Term(1 if len(c) % 2 else -1, (term(c, given),)) for c in some),
            )
        for part in parts if len(parts) > 2 else ():
            others = any_of(other for other in parts if other != part)
            if not self.mask(part) & self.mask(others) & self.plausible:
                yield (
                    rules.DISJOINT_UNION,
                    added(term([part], given)),
                    added(term([others], given)),
                )
        if len(parts) == 2:
            if self._independent(parts, given):
                yield (
                    Rule("facts.independent-union"),
                    added(singly[0]),
                    added(singly[1]),
                    taken(*singly),
                )
            for first, second in (parts, parts[::-1]):
                rest = term([negation(first), second], given)
                yield (rules.PARTS, added(term([first], given)), added(rest))

    def _total(self, event: Expr, given: list[Expr]) -> Iterator["_Way"]:
        """The event split by the cases that the facts condition it on, or intersect it with."""
        term, parts = self.term, conjuncts(event)
        cases = [
            all_of(extra)
            for s in self.stated
            if s.args[0] in (event, negation(event)) and set(given) < set(conjuncts(s.given))
            for extra in [[c for c in conjuncts(s.given) if c not in given]]
        ]
        groups = [[case, negation(case)] for case in dict.fromkeys(cases)]
        groups = [group[::-1] if is_joined(group[0], "not") else group for group in groups]
        if len(cases := list(dict.fromkeys(cases))) > 1 and self._is_partition(cases, given):
            groups.append(cases)
        for group in groups:
            yield (
                Rule("facts.total"),
                *(added(term([c], given), term([event], [*given, c])) for c in group),
            )
        for s in self.stated:
            extra = [c for c in conjuncts(s.args[0]) if c not in parts]
            if len(extra) == 1 and set(parts) < set(conjuncts(s.args[0])):
                sides = extra[0], negation(extra[0])
                yield (rules.PARTS, *(added(term([event, side], given)) for side in sides))

    def _is_partition(self, cases: list[Expr], given: list[Expr]) -> bool:
        left = self.plausible & self.mask(condition_of(given))
        masks = [self.mask(case) & left for case in cases]
        return sum(masks) == left and not any(a & b for a, b in combinations(masks, 2))

    def _conditional(self, subject: Measure, event: Expr, given: list[Expr]) -> Iterator[Relation]:
        term = self.term
        for cause in [given, *([c] for c in given if given[1:])]:
            rest = [c for c in given if c not in cause]
            size, both = term(cause, rest), self.events.both(event, all_of(cause), rest)
            yield Relation(rules.MULTIPLICATION, (added(both),), (added(size, subject),))
            reverse = term(cause, [event, *rest])
            opposite = term([negation(all_of(cause))], [event, *rest])
            if reverse in self.stated or opposite in self.stated:
                left, right = added(size, subject), added(term([event], rest), reverse)
                yield Relation(rules.BAYES, (left,), (right,))
            if self._independent([event, all_of(cause)], rest):
                yield Relation(
                    Rule("facts.irrelevant"), (added(subject),), (added(term([event], rest)),), True
                )


# A rule, then the terms that add up to the probability in question.
_Way = tuple[Rule, *tuple[Term, ...]]
_EITHER_WAY = frozenset({rules.COMPLEMENT, rules.DE_MORGAN, rules.SAME, rules.SAME_BY_FACTS})
