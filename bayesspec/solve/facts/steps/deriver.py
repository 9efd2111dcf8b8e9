"""The working of an answer from facts: by rules if they reach it, else by combining the facts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bayesspec.core.errors import SpecError
from bayesspec.numbers.arithmetic import multiply
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Exact, Number, Value, is_number
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.measures import breach
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    all_of,
    conjuncts,
    leaves,
    op,
    probability,
    sum_of,
)
from bayesspec.solve.facts.model import DIRECTIONS, FactsModel
from bayesspec.solve.facts.quotients import as_answer
from bayesspec.solve.facts.steps import rules
from bayesspec.solve.facts.steps.details import Bound, Counterexamples, Identity, Squeeze
from bayesspec.solve.facts.steps.events import EventSpeller
from bayesspec.solve.facts.steps.examples import ExampleFinder
from bayesspec.solve.facts.steps.identities import Prover, is_linear
from bayesspec.solve.facts.steps.search import RuleSearch
from bayesspec.solve.facts.steps.sums import added, scaled, written
from bayesspec.solve.steps import general
from bayesspec.solve.steps.deriver import Deriver
from bayesspec.solve.steps.step import Detail, Rule, Step, Working, derive, uses_decimals

_TESTS = {
    "disjoint": Rule("facts.is-disjoint"),
    "partition": Rule("facts.is-partition"),
    "implies": Rule("facts.is-implies"),
}
Proof = tuple[Identity | None, list[Step]]


class FactsDeriver(Deriver):
    model: FactsModel

    def __init__(self, model: FactsModel, query: Expr) -> None:
        super().__init__(model)
        names, stated = model.binder.names, [fact.expr for fact in model.facts]
        defined = [names.definition(name).expr for name in names.definitions]
        self.events = EventSpeller(model.regions, [*defined, *stated, query])
        self.examples = ExampleFinder(model, self.events)
        self.decimal = any(map(uses_decimals, stated))
        self._roots: list[Step] | None = None
        self._earlier: list[Step] = []

    def recall(self, earlier: Sequence[Step]) -> None:
        self._earlier = [
            step
            for step in earlier
            if type(step.subject) is Measure and step.subject.kind == "P"
            if is_number(step.value) and not step.rule.silent
        ]

    def working(self, query: Expr) -> Working:
        if is_number(self.answer(query)) and (diagram := self.examples.diagram(query)):
            self.exhibits.append(diagram)
        return super().working(query)

    def _value(self, expr: Expr) -> Value:
        """A part of a query may be beyond us even though the whole is not."""
        try:
            return self.answer(expr)
        except SpecError:
            return UNDETERMINED

    def _number(self, expr: Expr) -> Number | None:
        return value if is_number(value := self._value(expr)) else None

    def _bare(
        self, rule: Rule, subject: Expr, inputs: list[Step], detail: Detail | None = None
    ) -> Step:
        value = self.answer(subject)
        return Step(rule, subject, value, None, tuple(inputs), detail=detail, decimal=self.decimal)

    def _new_step(self, expr: Expr) -> Step:
        if self.answer(expr) is UNDETERMINED:
            return self._undetermined(expr)
        if type(expr) is not Op:
            return super()._new_step(expr)
        is_claim = expr.op in (*COMPARISONS, "and", "or", "not", "in")
        if UNDETERMINED not in map(self._value, expr.args if is_claim else leaves(expr)):
            return super()._new_step(expr)
        if expr.op in COMPARISONS:
            return self._always(expr)
        return self._bare(rules.SOLVED, expr, []) if is_claim else self._combined(expr)

    def _undetermined(self, query: Expr) -> Step:
        examples = self.examples.disagreeing(query)
        low = high = None
        if is_number(examples.values[0]):
            low, high = (self._number(Measure(kind, (query,))) for kind in DIRECTIONS)
        roots = self._solved() if len(self.model.pieces) > 1 else []
        return self._bare(
            Rule("facts.undetermined"), query, roots, Counterexamples(examples, low, high)
        )

    def probability(self, measure: Measure) -> Step:
        if self.answer(measure) is UNDEFINED:
            if measure.given and self._value(probability(measure.given)) == 0:
                return self.impossible(measure)
            return Step(general.UNDEFINED, measure, UNDEFINED)
        search = RuleSearch(self.model, self.events, [measure])
        for earlier in self._earlier:
            search.offer(earlier, 1)
        if not (step := search.find(measure)):
            for seed in self._seeds(measure):
                search.offer(seed, 20)
                if step := search.find(measure):
                    break
        if not step:
            return self._combined(measure)
        if step.subject == measure:
            return self._shared(step)
        if step.formula is None:
            return derive(rules.SAME, measure, step.subject, [self._shared(step)])
        return self._shared(replace(step, subject=measure))

    def _shared(self, step: Step) -> Step:
        """The step with each probability in it derived once, however many parts need it."""
        if step.subject not in self._steps:
            inputs = tuple(map(self._shared, step.inputs))
            self._steps[step.subject] = replace(step, inputs=inputs)
        return self._steps[step.subject]

    def _seeds(self, measure: Measure) -> Iterator[Step]:
        """Steps to go on from if the rules stall: a root, or a conditional probability's parts."""
        if len(self.model.pieces) == 1:
            yield from self._solved()
        if measure.given and self._number(size := probability(measure.given)):
            yield self.step(size)
            yield self.step(self.events.spelled(self.events.both(measure.args[0], measure.given)))

    @cached_property
    def _prover(self) -> Prover:
        stated = [c.expr for c in self.model.claims if type(c.expr) is Measure]
        wanted = [probability(all_of(m.args)) for m in stated if m.kind == "independent"]
        return Prover(RuleSearch(self.model, self.events, wanted), self.decimal)

    def _solved(self) -> list[Step]:
        """A step for each unknown that a polynomial was solved for."""
        if self._roots is None:
            self._roots = []
            for unknown, root in self.model.pieces[0].solved:
                from bayesspec.solve.facts.steps.roots import RootSteps

                solver = RootSteps(self._prover, unknown)
                links = map(self._combined, solver.links())
                inputs = [link for link in links if not _only_restates(link)]
                solving = solver.solving()
                if sum(fate == "kept" for _, fate in solving.roots) > 1:
                    step = Step(rules.ROOTS, solving.polynomial, UNDETERMINED, detail=solving)
                    self._roots.append(replace(step, inputs=tuple(inputs)))
                    break
                step = Step(rules.ROOT, solver.subject, as_answer(root), detail=solving)
                self._roots.append(replace(step, inputs=tuple(inputs), decimal=self.decimal))
        return self._roots

    def _proof(self, subject: Expr, value: Value, direction: int) -> Proof:
        """A ratio is compared with the value by comparing its top with a multiple of its bottom."""
        if not isinstance(value, Exact) or isinstance(value, bool):
            return None, []
        if is_linear(subject):
            return self._prover.prove(subject, value, direction) or (None, [])
        top, bottom = self._as_ratio(subject)
        if not is_linear(op("+", top, bottom)):
            return None, []
        if (self._number(Measure("lower", (bottom,))) or 0) < 0:
            return None, []
        if size := self._number(bottom):
            identity, steps = self._proof(top, multiply(value, size), direction)
            steps.append(self.step(bottom))
        else:
            multiple = [scaled(-value, (bottom,), self.decimal)] if value else []
            identity, steps = self._proof(written([added(top), *multiple]), 0, direction)
        if not identity:
            return None, []
        return replace(identity, ratio=op("/", top, bottom), divisor=size), steps

    def _as_ratio(self, subject: Expr) -> tuple[Expr, Expr]:
        if type(subject) is Measure and subject.kind == "P" and subject.given:
            both = self.events.both(subject.args[0], subject.given)
            return self.events.spelled(both), probability(subject.given)
        if type(subject) is Op and subject.op == "/":
            return subject.args[0], subject.args[1]
        return subject, subject

    def _combined(self, subject: Expr) -> Step:
        identity, steps = self._proof(subject, value := self.answer(subject), 0)
        if not identity:
            (low, first), (high, second) = (self._proof(subject, value, d) for d in (-1, 1))
            if low and high:
                return self._bare(
                    Rule("facts.squeezed"), subject, first + second, Squeeze(low, high)
                )
            roots = [step for step in self._solved() if step.subject != subject]
            return self._bare(rules.SOLVED, subject, roots, self.examples.agreeing(subject))
        has_steps = len(steps) == len(identity.premises) and not identity.restated
        if has_steps and identity.subject == subject:
            return derive(rules.COMBINED, subject, identity.formula, steps)
        return self._bare(rules.COMBINED, subject, steps, identity)

    def _always(self, claim: Op) -> Step:
        """A comparison whose sides are open, but not so open as to change it."""
        left, right = claim.args
        if not leaves(left):
            left, right = right, left
        quantity, level = (op("-", left, right), 0) if leaves(right) else (left, self._value(right))
        if self._number(quantity) is not None:
            return self._bare(rules.ALWAYS, claim, [self.step(quantity)])
        for kind, relation in (("upper", "<="), ("lower", ">=")):
            value = self._value(bound := Measure(kind, (quantity,)))
            if apply(relation, [value, level]) is True:
                step = self.step(bound)
                # How tight a bound is matters only if the level is that bound and is not reached.
                if isinstance(d := step.detail, Bound) and (d.attained or value != level):
                    step = replace(step, detail=Bound(d.identity, None, None))
                return self._bare(rules.ALWAYS, claim, [step])
        return self._bare(rules.SOLVED, claim, [])

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        if kind in DIRECTIONS:
            return self._bound(measure)
        if kind == "independent" and self.model.declares_independent(args, given):
            return self._bare(rules.DECLARED, measure, [])
        if kind in ("disjoint", "partition", "implies"):
            if any(claim.expr == measure for claim in self.model.claims):
                return self._bare(rules.DECLARED, measure, [])
            test = op("=", Measure("P", (breach(measure),), given), Const(0))
            return self._bare(_TESTS[kind], measure, [self.step(test)])
        with suppress(SpecError):
            if (step := super().measure(measure)).value is not UNDETERMINED:
                return step
        return self._combined(measure)

    def _bound(self, measure: Measure) -> Step:
        (quantity,), direction = measure.args, DIRECTIONS[measure.kind]
        if self._value(quantity) is not UNDETERMINED:
            return self._bare(Rule("facts.fixed"), measure, [self.step(quantity)])
        if (value := self._number(measure)) is None:
            return self._bare(Rule("facts.unbounded"), measure, [])
        identity, steps = self._proof(quantity, value, direction)
        bound = Bound(identity, *self.examples.extreme(quantity, direction, value))
        return self._bare(
            Rule("facts.upper") if direction > 0 else Rule("facts.lower"),
            measure,
            steps if identity else self._solved(),
            bound,
        )

    def mean(self, measure: Measure) -> Step:
        quantity, given = measure.args[0], conjuncts(measure.given)
        values = self.model.regions.values(quantity)
        formula: Expr | None = None
        if type(quantity) is Op and quantity.op == "count":
            rule = Rule("facts.indicators") if quantity.args[1:] else rules.INDICATOR
            formula = sum_of(probability(event, given) for event in quantity.args)
        elif values.keys() == {0, 1}:
            event = self.events.spelled(self.events.named(values[1]))
            rule, formula = rules.INDICATOR, probability(event, given)
        elif type(quantity) is Op:
            rule, formula = Rule("facts.linearity"), _by_linearity(quantity, measure.given)
        if formula and all(self._number(part) is not None for part in leaves(formula)):
            return self.by(rule, measure, formula)
        return super().mean(measure)


def _by_linearity(quantity: Op, given: Expr | None) -> Expr | None:
    varying = [arg for arg in quantity.args if leaves(arg)]
    if quantity.op not in ("+", "-", "neg") and (quantity.op != "*" or len(varying) > 1):
        return None
    means = (Measure("E", (arg,), given) if leaves(arg) else arg for arg in quantity.args)
    return Op(quantity.op, tuple(means))


def _only_restates(step: Step) -> bool:
    """Whether it just chains equalities, as from P(A) = P(B) = P(C)."""
    detail = step.detail
    return isinstance(detail, Identity) and detail.premises == detail.restated and not step.value
