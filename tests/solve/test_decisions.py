"""Risks and the Bayes decision."""

import random
from fractions import Fraction

import pytest

from bayesspec.numbers.values import UNDEFINED, Tie
from tests.samples import MODEL
from tests.solve.data.problems import ask, refusal, written

LOSSES = """
[decision]
given = "status"
loss.isolate = { carrier = 0, healthy = 1 }
loss.release = { carrier = 20, healthy = 0 }
"""


@pytest.mark.parametrize("seed", range(20))
def test_risks_agree_with_a_sum_over_the_joint_table(seed):
    rng = random.Random(seed)
    counts = {state: rng.randint(1, 4) for state in "abc"}
    seen = {state: Fraction(rng.randint(1, 3), 4) for state in counts}
    losses = {act: {state: rng.randint(-1, 2) for state in counts} for act in ("go", "stay", "ask")}
    lines = [f"group.s.counts.{state} = {n}" for state, n in counts.items()]
    lines += ['table.x.given = "s"', *(f'table.x.p.{state} = "{p}"' for state, p in seen.items())]
    lines += [f"decision.loss.{a}.{s} = {n}" for a, row in losses.items() for s, n in row.items()]
    problem = written("\n".join([*lines, 'decision.given = "s"']))
    joint = {state: counts[state] * seen[state] for state in counts}
    risks = {
        act: sum(row[state] * joint[state] for state in joint) / sum(joint.values())
        for act, row in losses.items()
    }
    assert {act: ask(problem, f"risk({act} | x)") for act in losses} == risks
    best = tuple(act for act in risks if risks[act] == min(risks.values()))
    assert ask(problem, "decide(x)") == (Tie(best) if len(best) > 1 else best[0])


def test_the_condition_is_optional_and_may_be_impossible():
    problem = written(MODEL + LOSSES)
    assert ask(problem, "risk(release)") == Fraction(3, 5)
    assert [ask(problem, f"decide({c})") for c in ("", "positive")] == ["release", "isolate"]
    assert ask(problem, "decide(positive) = isolate") is True
    assert ask(problem, "decide(positive, negative)") is UNDEFINED


def test_losses_may_depend_on_an_event_and_have_parameters():
    problem = written("""
        params.fine = 50
        group.die.outcomes = "1..6"
        define.caught = "die > 4"
        decision = { given = "caught", loss.dodge = { true = "2 * fine", false = 0 } }
    """)
    assert ask(problem, "risk(dodge)") == Fraction(100, 3)


def test_a_classifier_decides_by_its_posteriors():
    problem = written(
        """
        data.columns = ["x", "status"]
        data.rows = [[4, "carrier"], [6, "carrier"], [0, "healthy"], [2, "healthy"]]
        naive_bayes = { class = "status", gaussian = ["x"] }
    """
        + LOSSES
    )
    # The log odds of a carrier are 2x − 6, so the boundary is at 3 − ln(20)/2 ≈ 1.502.
    assert [ask(problem, f"decide(x = {x})") for x in (1.5, 1.51)] == ["release", "isolate"]
    assert float(ask(problem, "risk(release | x = 3)")) == 10


@pytest.mark.parametrize(
    "old, new, code, key",
    [
        ("carrier = 20, ", "", "missing-row", ("loss", "release")),
        ("carrier = 20", "carier = 20", "unknown-name", ("loss", "release", "carier")),
        ("20", '"lots"', "unknown-name", ("loss", "release", "carrier")),
        ('"status"', '"state"', "unknown-name", ("given",)),
        ('"status"', '"P(carrier)"', "schema", ("given",)),
    ],
)
def test_a_bad_table_of_losses_is_refused_at_its_key(old, new, code, key):
    fault = refusal(written, MODEL + LOSSES.replace(old, new))
    assert (fault.code, fault.key) == (code, ("decision", *key))


def test_an_action_must_be_declared():
    assert "`release`" in refusal(ask, written(MODEL + LOSSES), "risk(relase)").message
    assert "[decision]" in refusal(ask, written(MODEL), "decide()").message


def test_an_event_called_risk_keeps_its_name():
    problem = written("group = { risk.p = 0.5, A.p = 0.5, B.p = 0.5 }")
    assert ask(problem, "P(risk(A + B))") == Fraction(3, 8)


def test_losses_may_depend_on_a_step_of_a_chain():
    problem = written("""
        chain.sky = { start = "sun", p.sun = { sun = 0.9, rain = 0.1 }, p.rain = { rain = 1 } }
        decision = { given = "sky[2]", loss.walk = { sun = 0, rain = 100 } }
    """)
    assert problem.explain(problem.bind("risk(walk)").expr).result.value == 19
