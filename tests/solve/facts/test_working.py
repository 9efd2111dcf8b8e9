from fractions import Fraction
from random import Random

import pytest

from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Var
from bayesspec.solve.facts.steps.details import Bound, Counterexamples, Identity
from bayesspec.solve.steps import general
from bayesspec.solve.steps.step import in_order
from tests.solve.facts.problems import World, problem
from tests.solve.facts.test_answers import ANSWERS


def steps(model, query):
    return list(in_order(model.explain(model.bind(query).expr).result))


@pytest.mark.parametrize(
    ("known", "query", "rules"),
    [
        ("P(A) = 0.3", "P(not A)", "complement"),
        ("P(A) = 0.3; P(B) = 0.4; P(AB) = 0.1", "P(B or A)", "addition"),
        ("P(A) = 0.3; P(B) = 0.4; P(B | A) = 0.5", "P(B - A)", "multiplication difference"),
        ("P(A or B) = 0.6", "P(A'B')", "de-morgan"),
        ("P(A) = 0.3; P(B | A) = 0.5", "P(AB)", "multiplication"),
        ("P(B) = 0.4; P(AB) = 0.1", "P(A | B)", "conditional"),
        ("P(B) = 0.4; P(A | B) = 0.5; P(A | B') = 0.1", "P(B | A)", "complement total bayes"),
        ("P(A) = 0.3; P(B) = 0.4; disjoint(A, B)", "P(A or B)", "disjoint-union"),
        ("P(A) = 0.3; P(B) = 0.4; independent(A, B)", "P(AB)", "product"),
        ("P(A) = 0.3; independent(A, B)", "P(A | B)", "irrelevant"),
        ("P(A) = 0.3; P(B) = 0.4; partition(A, B, C)", "P(C)", "partition"),
        ("P(AB) = 0; P(C) = 0.5", "P(ABC)", "within-zero"),
        ("P(AB') = 0.1; P(A'B) = 0.2", "P(count(A, B) = 1)", "parts"),
        ("independent(A, B); P(A) = 2 * P(B); P(A or B) = 5/8", "P(B)", "root"),
        ("P(A) = 2 * P(B); disjoint(A, B); P(A or B) = 0.6", "P(B)", "excluded combined"),
    ],
)
def test_the_rules_are_those_a_student_would_use(known, query, rules):
    used = [s.rule.key for s in steps(problem(known, "ABC"), query) if not s.rule.silent]
    assert used == [f"facts.{rule}" for rule in rules.split()]


@pytest.mark.parametrize(("known", "query", "expected"), ANSWERS)
def test_every_answer_is_explained(known, query, expected):
    last = steps(problem(known, "ABC" if "C" in known else "AB"), query)[-1]
    assert last.rule != general.COMPUTED or expected is UNDEFINED
    assert last.value == expected or abs(float(last.value) - expected) < 1e-30


def value_in(world, expr):
    """By going through the outcomes."""

    def size(*events):
        return world.p(
            outcome
            for outcome in world.outcomes
            for holds in [dict(zip(map(Var, world.names), outcome, strict=True))]
            if all(evaluate(event, holds.get) for event in events if event)
        )

    return evaluate(expr, lambda p: Fraction(size(*p.args, p.given), size(p.given) or 1))


def world_of(world, examples, column):
    twin = World(Random(0), world.names)
    twin.weights = {
        outcome: next(ps[column] for cell, _, ps in examples.rows if evaluate(cell, holds.get))
        for outcome in twin.outcomes
        for holds in [dict(zip(map(Var, world.names), outcome, strict=True))]
    }
    return twin


@pytest.mark.parametrize("seed", range(60))
def test_steps_identities_and_examples_are_true(seed):
    random = Random(seed)
    world = World(random, "ABC"[: random.randint(2, 3)])
    model = problem([world.fact(0.1)[0] for _ in range(random.randint(2, 9))], world.names)
    query = world.measure()[0]
    for step in steps(model, query) + steps(model, f"upper({query})"):
        assert step.rule != general.COMPUTED
        detail = step.detail
        if step.formula and step.subject.kind == "P":
            assert step.value == value_in(world, step.subject)
        if isinstance(identity := getattr(detail, "identity", detail), Identity):
            anywhere = World(random, world.names)
            assert value_in(anywhere, identity.subject) == value_in(anywhere, identity.whole)
        if isinstance(detail, Counterexamples):
            assert len(set(detail.examples.values)) == 2
        if isinstance(detail, Counterexamples) or (isinstance(detail, Bound) and detail.attained):
            examples = detail.examples if isinstance(detail, Counterexamples) else detail.example
            for column, value in enumerate(examples.values):
                twin = world_of(world, examples, column)
                assert twin.p(twin.outcomes) == 1
                assert value_in(twin, examples.subject) == value
                assert all(value_in(twin, fact.expr) for fact in model.model.facts)
