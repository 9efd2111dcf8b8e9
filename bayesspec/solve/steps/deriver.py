"""Working that is the same for every kind of model, in terms of its probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import combinations
from typing import cast

from bayesspec.core import limits
from bayesspec.core.budget import Budget
from bayesspec.core.errors import Disagreement, SpecError
from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS, significant
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import UNDEFINED, Distribution, Exact, NoValue, Value, is_number
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.measures import ALL_MEASURES, Definition, product_rules
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Var,
    all_of,
    conjuncts,
    equals,
    leaves,
    op,
    probability,
    square_root_of,
    sum_of,
    walk,
)
from bayesspec.solve.model import Model
from bayesspec.solve.steps import general, joint
from bayesspec.solve.steps.step import (
    TABULATED,
    Detail,
    Rule,
    Step,
    Working,
    by_formula,
    derive,
    in_order,
)

# Up to so many values, each one's probability is derived; up to so many, a sum is written out.
_DERIVED_VALUES = 4
_SUMMED_VALUES = 1000
_DIRECT_VALUES = 12
# These have the same working in every kind of model: the `step` of this module.
_DERIVED_ELSEWHERE = {
    **dict.fromkeys(
        ["accuracy", "precision", "recall", "f1", "confusion"], "data.evaluation.steps"
    ),
    **dict.fromkeys(["risk", "decide"], "decision.steps"),
    "separated": "graph.steps",
}


@dataclass(frozen=True)
class DistributionTable(Detail):
    """The distribution of a quantity, with the values that make an event true `marked`."""

    shows_inputs = True
    quantity: Expr
    given: Expr | None
    distribution: Distribution
    marked: frozenset[object] = frozenset()
    event: Expr | None = None
    decimal: bool = False
    # Whether one of its probabilities has been derived, to stand for them all.
    likewise: bool = False


class NoRoute(SpecError):
    """A deriver's methods do not apply, or its working would not fit a page."""


def first_working(
    query: Expr, derivers: Sequence["Deriver"], earlier: Sequence[Step] = ()
) -> Working | None:
    """The working of the first deriver that gets to the end within the budget.

    A step on the way can be too large, or have no value, although the query has an answer.
    """
    budget = Budget(2 * limits.WORKING_WORK)
    for deriver in derivers:
        deriver.answers = derivers[0].answers
        deriver.answer(query)
        deriver.recall(earlier)
        if working := budget.attempt(partial(deriver.checked_working, query)):
            return working
    return None


def explain(query: Expr, derivers: Sequence["Deriver"], earlier: Sequence[Step] = ()) -> Working:
    working = first_working(query, derivers, earlier)
    return working or Working(Step(general.COMPUTED, query, derivers[0].answer(query)))


class Deriver(ABC):
    """Finds steps. A subclass gives `probability`, and may know better ways to other measures."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.exhibits: list[Detail] = []
        self.answers: dict[Expr, Value] = {}
        self._steps: dict[Expr, Step] = {}

    @abstractmethod
    def probability(self, measure: Measure) -> Step: ...

    def answer(self, query: Expr) -> Value:
        """The solver's value. A deriver may choose its route by it, and is checked against it."""
        if query not in self.answers:
            self.answers[query] = self.model.answer(query)
        return self.answers[query]

    def recall(self, earlier: Sequence[Step]) -> None:  # noqa: B027
        """Take note of what earlier questions have found, if that can shorten a route."""

    def working(self, query: Expr) -> Working:
        result = self.step(query)
        return Working(result, tuple(self.exhibits))

    def checked_working(self, query: Expr) -> Working | None:
        """The working, each step compared with the solver; None if it divides by 0 on the way."""
        working = self.working(query)
        if any(type(leaf) is Measure and leaf.kind in _DERIVED_ELSEWHERE for leaf in leaves(query)):
            # Exhibits chosen for the query as a whole would take it for one about events.
            working = replace(working, exhibits=tuple(self.exhibits))
        for step in in_order(working.result):
            if step.rule.silent or not _is_a_query(step.subject):
                continue
            with suppress(SpecError):  # the solver may refuse a part, though not the whole
                values = step.value, self.answer(step.subject)
                if NoValue not in map(type, values) and not _same(*values):
                    worked, solved = map(value_text, values)
                    raise Disagreement(f"`{step.rule.key}` gives {worked}, and the solver {solved}")
        return working if _same(working.result.value, self.answer(query)) else None

    def step(self, expr: Expr) -> Step:
        if expr not in self._steps:
            self._steps[expr] = self._new_step(expr)
        return self._steps[expr]

    def by(self, rule: Rule, subject: Expr, formula: Expr, detail: Detail | None = None) -> Step:
        return by_formula(rule, subject, formula, self.step, detail)

    def computed(self, subject: Expr, detail: Detail | None = None) -> Step:
        """The last resort: the solver's value, with the table that it came from."""
        return Step(general.COMPUTED, subject, self.answer(subject), detail=detail)

    def _new_step(self, expr: Expr) -> Step:
        if type(expr) is Measure:
            settled = self.model.with_inner_values(expr)
            if settled is None:
                return Step(general.UNDEFINED, expr, UNDEFINED)
            if settled != expr:
                return self._restated(expr, settled)
            if module := _DERIVED_ELSEWHERE.get(expr.kind):
                return cast(Step, import_module(f"bayesspec.solve.{module}").step(self, expr))
            return self.measure(expr)
        if type(expr) is Op and expr.op in COMPARISONS:
            return self._from_parts(general.COMPARISON, expr)
        if type(expr) is Op and expr.op in ("and", "or", "not", "in"):
            return self._from_parts(Rule("general.logic"), expr)
        return self.by(general.ARITHMETIC, expr, expr)

    def _from_parts(self, rule: Rule, claim: Op) -> Step:
        steps = {part: self.step(part) for part in claim.args if type(part) is not Const}
        values = [part.value if type(part) is Const else steps[part].value for part in claim.args]
        return Step(rule, claim, apply(claim.op, values), None, tuple(steps.values()))

    def _restated(self, measure: Measure, settled: Measure) -> Step:
        """P(x > E(x)): first the inner measures, then the outer one with their values."""
        inner = [
            leaf for part in (*measure.args, *conjuncts(measure.given)) for leaf in leaves(part)
        ]
        earlier = [self.step(leaf) for leaf in inner if type(leaf) is Measure]
        if measure.kind in ("dist", "argmax"):
            last = self.step(settled)
            return replace(last, subject=measure, inputs=(*earlier, *last.inputs))
        return derive(general.ARITHMETIC, measure, settled, [*earlier, self.step(settled)])

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        if kind == "P":
            return self.probability(measure)
        if given and self.answer(probability(given)) == 0:
            return self.impossible(measure)
        if kind == "E":
            return self.mean(measure)
        if kind == "Var":
            return self.variance(measure)
        if kind in ("dist", "argmax"):
            return self.from_distribution(measure)
        if kind in ("independent", "disjoint"):
            return self._relation(measure)
        if kind in joint.STEPS and (step := joint.STEPS[kind](self, measure)):
            return step
        if isinstance(ALL_MEASURES[kind].meaning, Definition):
            return self.by_definition(measure)
        is_of_one_quantity = len(args) == 1 and Var in map(type, walk(args[0]))
        is_read_off = is_of_one_quantity and Measure not in map(type, leaves(args[0]))
        return self.computed(
            measure, self.distribution_table(args[0], given)[0] if is_read_off else None
        )

    def are_separate(self, quantities: tuple[Expr, ...], known: list[Expr]) -> bool:
        """Whether the model's very structure makes them independent, once these are known."""
        return False

    def by_definition(self, measure: Measure) -> Step:
        definition = ALL_MEASURES[measure.kind].meaning
        assert isinstance(definition, Definition)
        return self.by(Rule(definition.rule), measure, definition.formula(measure))

    def from_distribution(self, measure: Measure) -> Step:
        table, steps = self.distribution_table(measure.args[0], measure.given)
        rule = Rule("general.dist") if measure.kind == "dist" else general.ARGMAX
        return Step(rule, measure, self.answer(measure), None, steps, detail=table)

    def impossible(self, measure: Measure) -> Step:
        """A measure whose condition has probability 0."""
        assert measure.given
        evidence = self.step(probability(measure.given))
        return Step(Rule("general.impossible"), measure, UNDEFINED, None, (evidence,))

    def is_direct(self, quantity: Expr, given: Expr | None) -> bool:
        """Whether its probabilities need no working, however many they are."""
        return False

    def example(self, measure: Measure) -> Step | None:
        """The working for one of a distribution's many probabilities, if that is worth showing."""
        return None

    def distribution_table(
        self, quantity: Expr, given: Expr | None
    ) -> tuple[DistributionTable | None, tuple[Step, ...]]:
        """A quantity's distribution, and a step for each of its probabilities if they are few."""
        distribution = self.model.rounded_distribution(quantity, given)
        if not isinstance(distribution, dict):
            return None, ()
        if len(distribution) > _SUMMED_VALUES:
            return DistributionTable(quantity, given, distribution), ()
        chances = {
            probability(equals(quantity, value), conjuncts(given)): p
            for value, p in distribution.items()
        }
        most = _DIRECT_VALUES if self.is_direct(quantity, given) else _DERIVED_VALUES
        example = None
        if len(chances) <= most:
            steps = [self.step(subject) for subject in chances]
        else:
            if most == _DERIVED_VALUES:
                example = self.example(max(chances, key=lambda each: by_size(chances[each])))
            steps = [
                example if example and example.subject == subject else Step(TABULATED, subject, p)
                for subject, p in chances.items()
            ]
        decimal = any(step.decimal for step in steps)
        table = DistributionTable(
            quantity, given, distribution, decimal=decimal, likewise=bool(example)
        )
        return table, tuple(steps)

    def mean(self, measure: Measure) -> Step:
        """Each value times its probability. A function of one quantity goes by that one's."""
        quantity = measure.args[0]
        squared = square_root_of(quantity)
        table, steps = self.distribution_table(squared or quantity, measure.given)
        if not table or not steps:
            return self.computed(measure, table)
        terms = [
            op("*", op("^", Const(value), Const(2)) if squared else Const(value), step.subject)
            for value, step in zip(table.distribution, steps, strict=True)
        ]
        return derive(Rule("general.mean"), measure, sum_of(terms), steps, table)

    def variance(self, measure: Measure) -> Step:
        """A book finds the mean before the mean square."""
        mean = self.step(measure._replace(kind="E"))
        step = self.by_definition(measure)
        return replace(step, inputs=(mean, *(other for other in step.inputs if other is not mean)))

    def _relation(self, measure: Measure) -> Step:
        """Test the definition: on the first set of events that breaks it, or else on them all."""
        kind, events, given = measure
        if len(events) > 4:
            return self.computed(measure)
        rule, tests = general.INDEPENDENT, list(product_rules(measure))
        if kind == "disjoint":
            overlaps = (Measure("P", (all_of(pair),), given) for pair in combinations(events, 2))
            rule, tests = general.DISJOINT, [op("=", overlap, Const(0)) for overlap in overlaps]
        tests = [test for test in tests if self.answer(test) is False][:1] or tests
        steps = tuple(self._from_parts(TABULATED, test) for test in tests)
        return Step(rule, measure, apply("and", [s.value for s in steps]), None, steps)


def _is_a_query(subject: Expr) -> bool:
    """A step may instead be about a letter of the working's own, such as x."""
    has_letter = Symbol in map(type, walk(subject))
    return not has_letter and all(type(leaf) is Measure for leaf in leaves(subject))


def _same(a: Value, b: Value) -> bool:
    if is_number(a) and is_number(b):
        if (isinstance(a, Exact) and isinstance(b, Exact)) or not b or a == b:
            return a == b
        # Subtracting equal approximations would have them redone at every precision.
        ratio = apply("/", [a, b])
        return is_number(ratio) and significant(ratio, SIGNIFICANT_DIGITS) == 1
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(p, b[value]) for value, p in a.items())
    return a is b if isinstance(a, NoValue) else a == b
