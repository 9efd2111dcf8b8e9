import random
from fractions import Fraction

import pytest

from bayesspec.core import limits
from tests.mistaken import PEOPLE, SHAPES, URN, Asked, figure, screening


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_each_mistake_is_named_from_its_value(shape, seed):
    model, ask, values = shape(random.Random(seed))
    asked = Asked(model, ask)
    listed = [(found.code, float(found.value)) for found in asked.diagnoser.mistakes()]
    for code, value in values.items():
        assert asked.codes(figure(value))[0] == code
        assert (code, pytest.approx(float(value))) in listed
        if isinstance(value, Fraction):
            assert asked.codes(value)[0] == code


@pytest.mark.parametrize("shape", SHAPES)
def test_random_answers_are_seldom_explained(shape):
    rng = random.Random(6)
    asked = Asked(*shape(rng)[:2])
    for numerals in (range(100, 1000), rng.sample(range(1000, 10_000), 150)):
        assert sum(bool(asked.diagnose(f"0.{n}")) for n in numerals) < 0.02 * len(numerals)


@pytest.mark.parametrize(("hit", "answer"), [("0.99", "0.99"), ("0.8", "80%"), ("0.5", "0.5")])
def test_a_coarse_answer_is_explained_if_it_is_exact(hit, answer):
    assert Asked(screening(hit=hit), "P(ill | positive)").codes(answer)[0] == "inverse-conditional"


def test_a_coarse_answer_is_not_stretched_to_fit():
    assert Asked(screening(hit="0.91"), "P(ill | positive)").codes("0.9") == []


def test_a_right_answer_has_no_diagnosis():
    assert Asked(screening(), "P(ill | positive)").codes("0.146") == []


def test_the_simplest_of_several_comes_first():
    # With two equally reliable branches, 0.8 / (0.8 + 0.2) is 0.8 as well.
    asked = Asked(screening(hit="0.8", alarm="0.2"), "P(ill | positive)")
    assert asked.codes("0.8") == ["inverse-conditional", "base-rate-neglect"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("0.1461", "truncated"),
        ("14.61%", "truncated"),
        ("15", "percent-scale"),
        ("0.1462%", "percent-scale"),
        ("0.93", "inverse-conditional"),
    ],
)
def test_slips_in_a_posterior_of_0_146194(answer, code):
    assert Asked(screening(), "P(ill | positive)").codes(answer)[0] == code


def test_a_mistake_made_in_every_part_of_a_query():
    asked = Asked(screening(), "P(ill | positive) / P(not ill | positive)")
    assert asked.codes(Fraction(91, 7))[0] == "inverse-conditional"


def test_a_distribution_drawn_with_replacement():
    binomial = {"0": "27/512", "1": "135/512", "2": "225/512", "3": "125/512"}
    assert Asked(URN, "dist(count(ball = red))").codes(binomial) == ["replacement"]


def test_pairs_of_birthdays_added_up_or_taken_as_independent():
    asked = Asked('[group.day]\noutcomes = "1..30"\nrepeat = 5\n', "P(distinct(day) < 5)")
    assert asked.codes(Fraction(10, 30)) == ["assumed-disjoint"]
    assert asked.codes(1 - Fraction(29, 30) ** 10) == ["assumed-independent"]


def test_variances_added_though_the_draws_are_dependent():
    asked = Asked('[draw.card]\nfrom = "1..5"\ntake = 2\n', "Var(card[1] + card[2])")
    assert "assumed-independent" in asked.codes("4")


def test_independent_read_as_disjoint():
    known = '["independent(A, B)", "P(A) = 0.2", "P(A or B) = 0.68"]'
    asked = Asked(f'[facts]\nevents = ["A", "B"]\nknown = {known}\n', "P(B)")
    assert asked.codes("0.48") == ["assumed-disjoint"]


def test_independence_assumed_to_settle_what_is_undetermined():
    model = '[facts]\nevents = ["A", "B"]\nknown = ["P(A) = 0.2", "P(A or B) = 0.68"]\n'
    assert Asked(model, "P(B)").codes("0.6") == ["assumed-independent"]


def test_the_convention_is_that_of_the_question():
    asked = Asked(PEOPLE, "Var(foot | m)", with_='{ variance = "population" }')
    (found,) = asked.diagnose("11/12")
    assert (found.code, found.attempt.reason) == ("variance-convention", "sample-variance")


def test_a_state_is_too_easily_hit_by_chance():
    assert Asked(PEOPLE, "argmax(sex | height = 6)").codes("f") == []


def test_a_changed_problem_in_error_is_no_candidate():
    # Five cannot be drawn from two without replacement.
    model = '[draw.coin]\nfrom = ["h", "t"]\ntake = 5\nreplace = true\n'
    found = Asked(model, "P(count(coin = h) = 2)").diagnoser.mistakes()
    assert found and "replacement" not in {mistake.code for mistake in found}


def test_a_changed_problem_too_large_is_no_candidate(monkeypatch):
    asked = Asked(URN, "P(count(ball = red) = 2)")
    monkeypatch.setattr(limits, "DIAGNOSIS_WORK", 2)
    assert asked.codes("225/512") == []
    assert asked.codes("13/28") == ["complement"]
    assert asked.solved.problem.answer(asked.solved.query.expr) == Fraction(15, 28)


def test_slips_of_rounding_are_listed_for_a_number_of_digits():
    found = Asked(screening(), "P(ill | positive)").diagnoser.mistakes(digits=4)
    assert [mistake.code for mistake in found[-2:]] == ["truncated", "rounded-steps"]
    assert found[-2].value == Fraction(1461, 10000)
