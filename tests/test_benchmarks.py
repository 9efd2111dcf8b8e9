"""The benchmarks' inputs are sound, and a disagreement cannot pass unnoticed."""

from random import Random

import pytest

import bayesspec
from benchmarks import sized
from benchmarks.problems import Causes, Screening, ScreeningGrid
from benchmarks.results import Comparison, Failure, agree


@pytest.mark.parametrize("seed", range(3))
def test_generated_specs_have_the_answers_derived_for_them(seed):
    random = Random(seed)
    specs = [
        Screening.drawn(random).spec(),
        Screening.drawn(random).varying_spec(),
        ScreeningGrid.drawn(random, slips=True).spec(),
        Causes.drawn(random).spec(),
        Causes.drawn_to_vary(random).varying_spec(),
        sized.tosses(random, 50),
        sized.dice(random, 20),
        sized.birthdays(random, 20),
        sized.hand(random, 13),
        sized.chain(random, 10),
        sized.events(random, 3),
        sized.facts_questions(random, 2),
        sized.text(random, 200),
        sized.classes(random, 20),
        sized.tested_rows(random, 50),
        sized.screenings(random, 2, with_mistakes=True),
    ]
    for spec in specs:
        assert bayesspec.loads(spec).check().status == "passed", spec


@pytest.mark.parametrize("theirs", [[0.334], [], [1 / 3, 1 / 3], [None], [float("nan")], ["tie"]])
def test_any_other_answer_is_a_failure(theirs):
    agree("a third", ["1/3"], [1 / 3], 1e-9)
    with pytest.raises(Failure, match="a third"):
        agree("a third", ["1/3"], theirs, 1e-9)


def test_a_goal_is_the_least_ratio_of_their_time_to_ours():
    assert Comparison("work", 1, "peer", 2, goal=2).cells()[-3:] == ["2.00×", "2×", "met"]
    assert Comparison("work", 2, "peer", 1, goal=2).cells()[-3:] == ["0.50×", "2×", "**missed**"]
