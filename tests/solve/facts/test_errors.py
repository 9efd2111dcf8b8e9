import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from tests.solve.facts.problems import problem


def faults(known, events="ABC"):
    with pytest.raises(SpecError) as caught:
        problem(known, events)
    return caught.value.faults


@pytest.mark.parametrize(
    ("known", "positions"),
    [
        (["P(A) > 0.5", "P(B) = 0.1", "P(A) <= 0.5"], [0, 2]),
        (["P(C) = 0.5", "P(B) = 0", "P(A | B) = 0.5"], [1, 2]),
        (["P(A) = 0.8", "P(B) = 0.1", "P(C) = 0.5", "disjoint(A, B, C)"], [0, 2, 3]),
        (["P(A) = 0.2", "P(AB) = 0.3"], [0, 1]),
        (["P(B) = 0.2", "P(A) > 1"], [1]),
        (["P(A) != 0.5", "P(not A) = 0.5"], [0, 1]),
        (["independent(A, B)", "P(C) = 0.1", "P(AB) = 0.3", "P(A) + P(B) = 1"], [0, 2, 3]),
        (["independent(A, B)", "disjoint(A, B)", "P(A) > 0", "P(B) > 0"], [0, 1, 2, 3]),
        (["P(B) = 0.2", "P(A | B and not B) = 0.5"], [1]),
    ],
)
def test_a_conflict_names_its_facts_and_stands_on_the_first(known, positions):
    (fault,) = faults(known)
    assert fault.code == "inconsistent-facts"
    assert fault.details["facts"] == [known[n] for n in positions]
    assert fault.key == ("facts", "known", positions[0])


@pytest.mark.parametrize(
    ("fact", "code", "remedy"),
    [
        ("P(A | B) = P(A)", "unsupported", "independent(A, B)"),
        ("P(AB) = P(A) * P(B)", "unsupported", "independent(A, B)"),
        ("P(A) = 0.1 or P(A) = 0.2", "unsupported", "choice"),
        ("not independent(A, B)", "unsupported", "denial"),
        ("Var(count(A)) = 0.25", "unsupported", "linear"),
        ("P(A) = sqrt(1/2)", "unsupported", "round it"),
        ("P(count(A) > P(B)) = 0.5", "unsupported", "use its value"),
        ("P(A) = 30", "bad-probability", "30%"),
        ("P(A | B) = -0.1", "bad-probability", "between 0 and 1"),
        ("P(A)", "bad-query", "not a fact"),
        ("A = B", "bad-query", "not a fact"),
        ("P(A) = 1/0", "inconsistent-facts", "1/0"),
        ("P(Z) = 0.5", "unknown-name", "`Z`"),
    ],
)
def test_a_bad_fact_says_how_to_mend_it(fact, code, remedy):
    (fault,) = faults([fact])
    assert fault.code == code
    assert remedy in fault.message


@pytest.mark.parametrize(
    ("known", "events", "code"),
    [
        ([], [], "schema"),
        ([], ["A", "A"], "schema"),
        ([], ["A", " "], "schema"),
        ([], [f"E{n}" for n in range(limits.EVENTS + 1)], "too-large"),
        (["P(A) = 0.5"] * (limits.FACTS + 1), "A", "too-large"),
        (["P(A) = 0.5"] * 51, "ABCDEFGHIJ", "too-large"),
    ],
)
def test_bad_events_and_limits(known, events, code):
    assert [fault.code for fault in faults(known, events)] == [code]


def test_all_bad_facts_are_reported_with_their_places(write_spec):
    text = '[facts]\nevents = ["A", "B"]\nknown = [\n"P(A | B) = P(A)",\n"P(B) = 0.5",\n"P(Q) = 1"]'
    verdict = check_file(write_spec(text + '\n[[question]]\nask = "P(R)"'))
    assert [(f.line, f.column) for f in verdict.faults] == [(4, 11), (6, 4), (8, 10)]


def test_an_assumption_in_conflict_spoils_only_its_question(write_spec):
    text = """[facts]
events = ["A", "B"]
known = ["P(A) = 0.2"]
[[question]]
ask = "P(B)"
assume = ["P(AB) = 0.5"]
[[question]]
ask = "P(A)"
expect = 0.2
"""
    verdict = check_file(write_spec(text))
    assert [question.status for question in verdict.questions] == ["error", "passed"]
    assert [(f.code, f.line) for f in verdict.faults] == [("inconsistent-facts", 6)]
