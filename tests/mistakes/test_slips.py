import random

import pytest

from bayesspec.numbers.rounding import significant
from tests.mistaken import Asked, screening
from tests.mistakes.other_slips import OTHER_SLIPS
from tests.mistakes.slips import SLIPS, law


def asked(model, ask, answer, code, keys={}):  # noqa: B006
    return Asked(model, ask, **keys)


def test_at_least_32_of_the_40_slips_have_a_name():
    assert len(SLIPS) == 40 and sum(bool(slip[3]) for slip in SLIPS) >= 32


@pytest.mark.parametrize("slip", SLIPS + OTHER_SLIPS, ids=lambda slip: f"{slip[1]} {slip[2]}")
def test_a_slip_gets_its_own_name_or_none(slip):
    answer, code = slip[2:4]
    assert asked(*slip).codes(str(answer))[:1] == ([code] if code else [])


def test_under_2_percent_of_stray_answers_get_a_name():
    rng, named, tried = random.Random(2), 0, 0
    for slip in SLIPS:
        question = asked(*slip)
        power = significant(question.solved.value, 3).adjusted()
        for digits in rng.sample(range(100, 1000), 40):
            named += bool(question.codes(f"{digits / 100:.2f}e{power}"))
            tried += 1
    assert named < 0.02 * tried


def test_an_approximation_is_not_called_a_truncation():
    # The exact value is 0.18081, and Poisson gives 0.18045.
    question = Asked(law("Binomial(500, 0.004)"), "P(X = 3)")
    assert question.codes("0.180") == ["approximation"]


def test_each_result_is_rounded_as_it_is_displayed():
    # 0.0384 + 0.1144 = 0.1528 is shown as 0.153, although 0.038 + 0.114 is 0.152.
    question = Asked(screening("0.12", "0.32", "0.13"), "P(ill | positive)")
    assert question.codes("0.2484") == ["rounded-steps"]
