"""Over a bank of many kinds of question, the options alone do not point at the answer."""

from fractions import Fraction as F
from functools import cache
from itertools import count

import pytest

from bayesspec.handout.handout import Handout
from bayesspec.numbers.values import UNDETERMINED, NoValue
from bayesspec.variants.family import check_variants
from tests.variants.guessers import gains
from tests.variants.problems import SCREENING, SOCKS, checked

CHANCE = (0, 1)


def sheet(model, asks):
    """`asks` has the range that a glance at each question shows, if there is one."""
    return model + "".join(f'\n[[question]]\nask = "{ask}"' for ask in asks), list(asks.values())


DICE = sheet(
    "[params]\nk = { value = 3, from = 3, to = 11 }\nn = { value = 3, from = 2, to = 5 }\n"
    '[group.d]\noutcomes = "1..6"\nrepeat = 2\n[group.c]\noutcomes = ["H", "T"]\nrepeat = "n"',
    {
        "P(sum(d) >= k)": CHANCE,
        "P(d[1] = 3 | sum(d) = k)": CHANCE,
        "P(d[1] = 6 | sum(d) = 2 * k - 4)": CHANCE,
        "P(count(c = H) > 1)": CHANCE,
        "E(sum(d) | d[1] < k)": (2, 12),
        "E(count(c = H))": (0, 5),
        "Var(count(c = H))": (0, F(25, 4)),
        "SD(max(d) | sum(d) > k)": (0, F(5, 2)),
        "Cov(d[1], k - n * d[1])": None,
        "C(k + n, n)": None,
        "argmax(count(c = H))": None,
        "argmax(sum(d) | sum(d) < k)": None,
        "dist(count(c = H))": None,
        "independent(d[1] = 1, sum(d) = k)": None,
    },
)
FACTS = sheet(
    "[params]\na = { value = 0.3, from = 0.2, to = 0.8, step = 0.1 }\n"
    "b = { value = 0.5, from = 0.25, to = 0.75, step = 0.1 }\n"
    '[facts]\nevents = ["A", "B", "C"]\nknown = ["P(A) = a", "P(B) = b", "independent(A, B)"]',
    {
        "P(A or B)": CHANCE,
        "P(A and C)": CHANCE,
        "P(A | A or B)": CHANCE,
        "P(A - B)": CHANCE,
        "upper(P(A and C))": CHANCE,
        "P(A and C) < 0.55": None,
    },
)
DATA = sheet(
    "[params]\nx = { value = 2, from = 1, to = 6 }\ny = { value = 2, from = 1, to = 6 }\n"
    '[data]\ncolumns = ["sky", "play"]\n'
    'counts = { sun = { go = "x", stay = 3 }, rain = { go = 2, stay = "y" } }\n'
    '[naive_bayes]\nclass = "play"',
    {"P(go | sun)": CHANCE, "P(rain | stay)": CHANCE, "argmax(play | sun)": None},
)
SHEETS = [DICE, FACTS, DATA, (SCREENING, [CHANCE] * 2), (SOCKS, [CHANCE, None, None])]


@cache
def variants(text):
    return check_variants(checked(text), 20, 0, keep=True).variants


def bank(size, sheets=SHEETS):
    forms = map(str, count())
    for text, ranges in sheets:
        for variant in variants(text):
            handout = Handout(variant.verdict, None, next(forms), size)
            for index, bounds in zip(handout.questions, ranges, strict=False):
                if options := handout.options(index):
                    yield options, bounds


@pytest.mark.parametrize("size", [2, 4])
def test_no_guesser_beats_chance_by_ten_points(size):
    questions = list(bank(size))
    gained = gains(questions)
    assert len(questions) > 500 and len(gained) > 40
    assert max(gained.values()) < 10, gained.most_common(5)
    for options, bounds in questions:
        numbers = [o.value for o in options if bounds and not isinstance(o.value, NoValue)]
        assert all(bounds[0] <= number <= bounds[1] for number in numbers)
    if size == 4:
        chances = [options for options, bounds in questions if bounds == CHANCE]
        assert sum(any(o.feedback for o in each) for each in chances) > len(chances) / 2
        worded = [o.is_right for each, _ in questions for o in each if o.value is UNDETERMINED]
        assert sum(worded) < 0.45 * len(worded)


def test_the_guessers_see_through_options_that_are_made_naively():
    def naive(options):
        (right,) = [o for o in options if o.is_right]
        p = F(right.value)
        return [right, *(right._replace(value=v, is_right=False) for v in (1 - p, p / 3, p / 7))]

    gained = gains([(naive(options), CHANCE) for options, _ in bank(2, SHEETS[3:4])])
    assert gained["max in a pair that sums to 1"] > 20 and gained["max middle"] > 20
