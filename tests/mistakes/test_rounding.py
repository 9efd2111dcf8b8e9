import random
from decimal import ROUND_HALF_UP, Decimal
from statistics import NormalDist

import pytest

from bayesspec.query.tree import Measure
from tests.mistaken import PEOPLE, Asked, figure, screening


def replay_of(asked, answer):
    (found,) = asked.diagnose(answer)
    assert found.code == "rounded-steps"
    return found.replay


@pytest.mark.parametrize("seed", range(8))
def test_branches_rounded_before_they_are_added(seed):
    rng = random.Random(seed)
    rate, hit, alarm = (Decimal(rng.randrange(n, n + 90, 2)) / 1000 for n in (11, 811, 31))
    ill, well = (
        term.quantize(Decimal("0.001"), ROUND_HALF_UP) for term in (rate * hit, (1 - rate) * alarm)
    )
    asked = Asked(screening(rate, hit, alarm), "P(ill | positive)")
    replay = replay_of(asked, figure(ill / (ill + well), 6))
    assert {slip.used for slip in replay.slips} == {ill, well}


def test_a_ratio_of_rounded_steps():
    # 0.003115 / 0.07287 is 0.04275, but 0.00312 / 0.07288 is 0.04281.
    replay = replay_of(Asked(screening("0.0035", "0.89"), "P(ill | positive)"), "0.0428")
    assert (replay.slips[0].right, replay.slips[0].used) == (
        Decimal("0.003115"),
        Decimal("0.00312"),
    )


def test_variances_and_densities_at_five_digits():
    # 0.5 × 1.5789 × 5.9881e-6 × 1.3112e-3, where the second density has the variance 122.92.
    asked = Asked(PEOPLE, "score(m | height = 6, weight = 130, foot = 8)")
    replay = replay_of(asked, "6.1984e-9")
    assert replay.precision == (5, False, False)
    assert replay.slips[0].used == Decimal("122.92")


def test_a_rounded_standard_deviation():
    density = NormalDist(176.25, 11.1).pdf(130)  # σ is 11.0868
    (slip,) = replay_of(Asked(PEOPLE, "likelihood(weight = 130 | m)"), figure(density)).slips
    assert type(slip.subject) is Measure
    assert (slip.subject.kind, slip.used) == ("SD", Decimal("11.1"))


def test_fractions_cut_short():
    model = '[group.A]\np = "2/3"\n[group.B]\np = "6/7"\n'
    replay = replay_of(Asked(model, "P(A and B)"), "0.5610")  # 0.66 × 0.85
    assert replay.precision.cut


def test_decimals_that_were_given_are_not_rounded():
    model = "[group.A]\np = 0.666\n[group.B]\np = 0.857\n"
    assert Asked(model, "P(A and B)").codes("0.5762") == []  # 0.67 × 0.86


def test_two_digits_are_not_matched_against_hundreds_of_replays():
    asked = Asked(PEOPLE, "score(m | height = 6, weight = 130, foot = 8)")
    explained = [n for n in range(10, 100) if "rounded-steps" in asked.codes(f"{n}e-10")]
    assert len(explained) <= 4


def test_nobody_cuts_most_of_a_result_away():
    model = '[group.A]\np = "1/57"\n[group.B]\np = "6/7"\n'
    assert Asked(model, "P(A and B)").codes("0.008500") == []  # 0.01 × 0.85, for 0.0175 × 0.857
