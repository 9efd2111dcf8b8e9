"""The simplest chain of rules from the givens to a probability."""

from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import count

from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Const, Expr, Measure, Op, leaves, rewrite, walk
from bayesspec.solve.facts.model import FactsModel
from bayesspec.solve.facts.steps import rules
from bayesspec.solve.facts.steps.details import Rearranged
from bayesspec.solve.facts.steps.events import EventSpeller
from bayesspec.solve.facts.steps.relations import Relation, RelationFinder
from bayesspec.solve.facts.steps.sums import Term, added, as_given, solved_for, terms_of, written
from bayesspec.solve.steps.step import Rule, Step, derive, given

_DEPTH = 5
_MOST_TERMS = 400
# What a step by each rule costs a reader, where that is not 10.
_EFFORT = {
    rules.COMPLEMENT: 5,
    rules.SAME: 4,
    rules.EXCLUDED: 4,
    rules.EMPTY: 4,
    rules.WITHIN_ZERO: 4,
    rules.PARTS: 12,
}
_REARRANGING = 8


class RuleSearch:
    """Finds the cheapest derivations first, as Dijkstra's method finds the nearest places."""

    def __init__(self, model: FactsModel, events: EventSpeller, wanted: Iterable[Measure]) -> None:
        self.model, self.events = model, events
        self.found: dict[Expr, Step] = {}
        self._efforts: dict[Step, dict[Step, int]] = {}
        self._queue: list[tuple[int, int, Expr, Step]] = []
        self._order = count()
        self._uses: dict[Expr, list[tuple[Relation, list[Expr]]]] = {}
        stated = [
            events.term_for(node)
            for claim in model.claims
            for node in walk(claim.expr)
            if type(node) is Measure and node.kind == "P"
        ]
        relations = [relation for claim in model.claims for relation in self._stated(claim.expr)]
        zeros = [term for _, _, term, step in self._queue if step.value == 0]
        plain = [term for term in zeros if type(term) is Measure and not term.given]
        rules = RelationFinder(model, events, list(dict.fromkeys(stated)), plain)
        mentioned = [term for relation in relations for term in _terms(relation)]
        self._gather(rules, [*map(events.term_for, wanted), *stated, *mentioned], relations)

    def _stated(self, claim: Expr) -> Iterable[Relation]:
        """Takes note of a given, or else gives the claim as an equation if it is one."""
        if type(claim) is Measure and claim.kind == "partition":
            parts = (self.events.term_for(Measure("P", (e,), claim.given)) for e in claim.args)
            yield Relation(Rule("facts.partition"), tuple(map(added, parts)), (added(),))
        if type(claim) is not Op or claim.op != "=":
            return
        subject, number = claim.args
        if type(subject) is Measure and subject.kind == "P" and not leaves(number):
            self.offer(given(subject, as_given(number)), 0)
            return
        left, right = (terms_of(rewrite(side, self._normal)) for side in claim.args)
        if left is not None and right is not None:
            is_swap = all(len(side) == len(side[0].factors) == 1 for side in (left, right) if side)
            yield Relation(Rule("facts.stated"), tuple(left), tuple(right), is_swap)

    def _normal(self, node: Expr) -> Expr | None:
        return self.events.term_for(node) if type(node) is Measure and node.kind == "P" else None

    def _gather(self, rules: RelationFinder, level: list[Expr], relations: list[Relation]) -> None:
        seen: set[Expr] = set()
        for _ in range(_DEPTH):
            fresh = [term for term in dict.fromkeys(level) if term not in seen]
            fresh = fresh[: _MOST_TERMS - len(seen)]
            seen.update(fresh)
            more = [r for term in fresh if type(term) is Measure for r in rules.about(term)]
            relations += more
            level = [term for relation in more for term in _terms(relation)]
        for relation in dict.fromkeys(relations):
            terms = _terms(relation)
            for term in terms:
                self._uses.setdefault(term, []).append((relation, terms))
            self._try(relation, terms)

    def offer(self, step: Step, effort: int, term: Expr | None = None) -> None:
        efforts = {s: e for i in step.inputs for s, e in self._efforts.get(i, {}).items()}
        self._efforts[step] = efforts | {step: effort}
        term = term or self._normal(step.subject)
        assert term
        heappush(self._queue, (sum(efforts.values()) + effort, next(self._order), term, step))

    def find(self, measure: Measure | None) -> Step | None:
        """The cheapest derivation of a probability. With no measure, derive all that can be."""
        wanted = measure and self.events.term_for(measure)
        while self._queue and wanted not in self.found:
            _, _, term, step = heappop(self._queue)
            if term not in self.found and self._is_defined(term):
                self.found[term] = step
                for relation, terms in self._uses.get(term, ()):
                    self._try(relation, terms)
        return self.found.get(wanted) if wanted else None

    def _is_defined(self, term: Expr) -> bool:
        if type(term) is not Measure or not term.given:
            return True
        size = self.model.regions.form(self.model.regions.mask(term.given))
        return not all(piece.polytope.vanishes(size) for piece in self.model.pieces)

    def _try(self, relation: Relation, terms: list[Expr]) -> None:
        missing = [term for term in terms if term not in self.found]
        if len(missing) != 1:
            return
        unknown, (rule, left, right, symmetric) = missing[0], relation
        is_direct = left == (added(unknown),)
        if not is_direct and rule == rules.WITHIN_ZERO:
            return
        if any(term.factors.count(unknown) > 1 for term in (*left, *right)):
            return
        formula = solved_for(unknown, left, right)
        inputs = [self.found[leaf] for leaf in leaves(formula)]
        # Either part of an event is the whole less the other part.
        is_other_part = rule == rules.DIFFERENCE and unknown in right[-1].factors
        is_plain = is_direct or symmetric or is_other_part
        if rule == rules.MULTIPLICATION and unknown == right[0].factors[-1]:
            rule, is_plain = Rule("facts.conditional"), True
        if rule == rules.BAYES:
            if unknown not in (left[0].factors[-1], right[0].factors[-1]):
                return
            is_plain = True
        detail = None if is_plain else Rearranged(*(self._shown(written(s)) for s in (left, right)))
        step = derive(rule, self._shown(unknown), self._shown(formula), inputs, detail)
        if is_number(step.value):
            effort = _EFFORT.get(rule, 10) + len(right) + (0 if is_plain else _REARRANGING)
            self.offer(step, effort, unknown)

    def _shown(self, expr: Expr) -> Expr:
        def spell(node: Expr) -> Expr | None:
            if type(node) is not Measure:
                return None
            return self.found[node].subject if node in self.found else self.events.spelled(node)

        return rewrite(expr, spell)


def _terms(relation: Relation) -> list[Expr]:
    sides: tuple[Term, ...] = (*relation.left, *relation.right)
    return list(dict.fromkeys(f for term in sides for f in term.factors if type(f) is not Const))
