from fractions import Fraction

import pytest

import bayesspec
from tests.samples import BROKEN, MODEL, RIGHT, WRONG, question


@pytest.mark.parametrize(
    ("flaw", "spec", "status"),
    [
        ("not-a-partition", BROKEN, "passed"),
        ("not-a-partition", RIGHT, "failed"),
        ("cycle", BROKEN, "error"),
        ("not-a-partition", BROKEN + question("P(postive)"), "error"),
        ("unknown-name", RIGHT + question("P(postive)"), "passed"),
        ("unknown-name", WRONG + question("P(postive)"), "failed"),
    ],
)
def test_an_expected_error_excuses_only_itself(flaw, spec, status):
    assert bayesspec.loads(f'expect_error = "{flaw}"\n{spec}').check().status == status


def test_one_question_in_error_leaves_the_others_solved():
    verdict = bayesspec.loads(MODEL + question("P(postive)") + question("P(positive)")).check()
    assert [each.status for each in verdict.questions] == ["error", "unchecked"]
    assert verdict.questions[1].solved.value == Fraction(782, 10000)
    assert [(f.code, f.line, f.column) for f in verdict.faults] == [("unknown-name", 10, 10)]


def test_a_files_errors_come_together_and_in_order(write_spec):
    text = BROKEN.replace("0.05", "1.05") + question("P(nobody)", colour="1")
    faults = bayesspec.check_spec(write_spec(text)).faults
    assert [(fault.code, fault.line) for fault in faults] == [
        ("not-a-partition", 2),
        ("bad-probability", 7),
        ("unknown-name", 14),
        ("schema", 15),
    ]


def test_with_changes_a_parameter_and_those_made_from_it_for_one_question():
    spec = '[params]\nhit = 0.9\nmiss = "1 - hit"\n[group.A]\np = "miss"\n'
    spec += question("P(A)", with_="{ hit = 0.75 }") + question("P(A)")
    values = [each.solved.value for each in bayesspec.loads(spec).check().questions]
    assert values == [Fraction(1, 4), Fraction(1, 10)]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (MODEL + question("1", id='"2"') + question("1"), "schema"),
        (MODEL + question("1", marks="-1"), "schema"),
        (MODEL + question("1", with_="{ smoothing = 1 }"), "unknown-name"),
        (MODEL + question("1", assume='["P(carrier) = 1"]'), "schema"),
        (MODEL + '[facts]\nevents = ["A"]', "schema"),
        ('statement = "{{ rat }}"\n[params]\nrate = 1\n' + RIGHT, "unknown-name"),
        ('[params]\na = "b"\nb = "a"\n' + RIGHT, "cycle"),
        ("", "schema"),
    ],
)
def test_a_spec_that_cannot_mean_anything_is_in_error(write_spec, text, code):
    assert {fault.code for fault in bayesspec.check_spec(write_spec(text)).faults} == {code}
