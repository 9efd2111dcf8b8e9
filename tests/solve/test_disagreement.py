"""The working and the solver are two engines, and neither hides the other's faults."""

from fractions import Fraction

import pytest

import bayesspec
from bayesspec.core import limits
from bayesspec.core.errors import Disagreement
from bayesspec.query.measures import MEASURES
from bayesspec.solve.chance.steps.events import partitions

SPEC = """
[group.ill]
p = 0.1
[table.positive]
given = "ill"
p = { true = 0.9, false = 0.2 }
[[question]]
ask = "P(ill | positive) > 0.01"
"""


@pytest.fixture
def upside_down(monkeypatch):
    sound = partitions.op
    monkeypatch.setattr(partitions, "op", lambda sign, *args: sound(sign, *args[::-1]))


def test_a_wrong_step_is_raised_even_if_the_last_is_right(upside_down):
    with pytest.raises(Disagreement, match="gives 3, and the solver 1/3"):
        bayesspec.loads(SPEC).solve()


def test_the_command_calls_it_a_bug_and_writes_no_handout(upside_down, command, folder):
    (folder / "a.bayes.toml").write_text(SPEC)
    result = command("report", "a.bayes.toml")
    assert result.status == 2 and "a bug in bayesspec" in result.err
    assert not list(folder.glob("reports/a.*"))


def test_a_working_that_runs_out_of_budget_still_has_the_answer(monkeypatch):
    monkeypatch.setattr(limits, "WORKING_WORK", 0)
    assert "1/3" in str(bayesspec.loads(SPEC).solve("P(ill | positive)"))


@pytest.mark.parametrize("events", ["a, b", "a, b, a = b", "a, a or b", "a, b | a or b", "a, b, c"])
def test_the_fast_test_of_independence_agrees_with_the_definition(events):
    problem = bayesspec.loads("[group]\na.p = 0.5\nb.p = 0.5\nc.p = 0.3")
    built = problem.check().problem
    measure = built.bind(f"independent({events})").expr
    assert MEASURES["independent"].meaning(built.model, measure) is built.answer(measure)
    assert problem.ask("Var(count(a, b))") == Fraction(1, 2)
