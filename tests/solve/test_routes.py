"""A question's `method` chooses the solution's route, or is refused."""

import pytest

import bayesspec

DICE = """
[group.die]
outcomes = "1..6"
repeat = {repeat}
[[question]]
ask = "P(6 in die)"
method = {method}
"""


def faults(method, repeat=2):
    try:
        return bayesspec.loads(DICE.format(method=method, repeat=repeat)).check().faults
    except bayesspec.SpecError as failure:
        return failure.faults


def test_a_method_that_applies_is_taken():
    assert not faults('"list"')
    assert "36" in str(bayesspec.loads(DICE.format(method='"list"', repeat=2)).solve())


@pytest.mark.parametrize("method", ['"logs"', '"lists"', '"linearity"'])
def test_another_is_refused_with_those_that_apply(method):
    (fault,) = faults(method)
    assert (fault.code, fault.line) == ("unsupported", 7)
    assert '`"list"`' in fault.message


def test_a_list_that_would_be_too_long_is_refused():
    (fault,) = faults('"list"', repeat=20)
    assert fault.code == "unsupported" and fault.message.count('"list"') == 1


@pytest.mark.parametrize("method", ["3", '"condition"', "{ condition = 3 }", '{ on = "die" }'])
def test_a_method_of_the_wrong_form(method):
    (fault,) = faults(method)
    assert fault.code == "schema" and '{ condition = "status" }' in fault.message
