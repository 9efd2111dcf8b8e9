from collections import Counter
from decimal import Decimal
from fractions import Fraction as F
from hashlib import sha256

import pytest

from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.numbers.values import UNDEFINED, Tie
from bayesspec.variants.choices import OptionChooser
from bayesspec.variants.family import check_variants
from bayesspec.variants.forms import with_stamp
from tests.variants.problems import SCREENING, SOCKS, checked, coin

WIDE = SCREENING.replace("to = 0.09, step = 0.01", "to = 0.2, step = 0.001").replace("< 0.5", "< 1")
DIE = '[group.d]\noutcomes = "1..6"\n[group.c]\np = { a = 0.4, b = 0.4, e = 0.2 }\n'


def solved(ask):
    return checked(f'{DIE}[[question]]\nask = "{ask}"').questions[0].solved


def options(question, mistaken, count, in_decimals, key):
    return OptionChooser(question, str(key), mistaken, (), in_decimals).options(count)


def assert_even(counts, places):
    """Within four standard deviations of an equal share."""
    total = counts.total()
    spread = 4 * (total * (places - 1)) ** 0.5 / places
    assert all(abs(counts[place] - total / places) < spread for place in range(places)), counts


def test_neither_position_nor_rank_gives_the_answer_away():
    positions, ranks, explained = Counter(), Counter(), 0
    for variant in check_variants(checked(WIDE), 200, 1, keep=True).variants:
        found = Handout(variant.verdict, None, variant.form, 4).options(1)
        rate, hit, alarm = (each.value for each in variant.values.values())
        (right,) = [option for option in found if option.is_right]
        values = sorted(option.value for option in found)
        posterior = rate * hit / (rate * hit + (1 - rate) * alarm)
        assert abs(F(right.value) - posterior) <= F(10) ** right.value.as_tuple().exponent / 2
        assert len({option.value for option in found}) == 4 and values[0] >= 0 and values[-1] <= 1
        assert len({value.as_tuple().exponent for value in values}) == 1
        positions[found.index(right)] += 1
        ranks[values.index(right.value)] += 1
        explained += sum(bool(option.feedback) for option in found)
    assert positions.total() == 200 and explained > 200
    assert_even(positions, 4)
    assert_even(ranks, 4)


@pytest.mark.parametrize(("count", "in_decimals"), [(2, False), (4, True), (6, False)])
@pytest.mark.parametrize(
    "ask",
    [
        *("P(d = 1)", "P(d < 4)", "P(d = 1)^12", "1 - P(d = 1)^4", "E(d)", "-E(d)", "SD(d)"),
        *(
            "C(52, 5)",
            "12 * E(d)",
            "exp(-3000000)",
            "factorial(30)",
            "0.99",
            "0.01",
            "E(d + 1000000)",
        ),
    ],
)
def test_any_number_has_enough_options_and_any_rank(ask, count, in_decimals):
    question, ranks = solved(ask), Counter()
    for key in range(24):
        found = options(question, [], count, in_decimals, key)
        values = sorted(option.value for option in found)
        (right,) = [option.value for option in found if option.is_right]
        assert len(set(values)) == count
        assert len({isinstance(value, Decimal) for value in values}) == 1
        assert not 0 < question.value < 1 or 0 <= values[0] <= values[-1] <= 1
        ranks[values.index(right)] += 1
    assert_even(ranks, count)


@pytest.mark.parametrize("ask", ["P(d = 7)", "P(d < 7)", "1 - P(d = 1)^40"])
def test_a_probability_at_either_end_has_valid_options(ask):
    for key in range(20):
        values = {o.value for o in options(solved(ask), [F(3, 2), -1], 8, False, key)}
        assert len(values) == 8 and all(0 <= value <= 1 for value in values)


@pytest.mark.parametrize(
    ("ask", "answer", "count"),
    [
        ("argmax(c)", Tie(("a", "b")), 4),
        ("argmax(c | not b)", "a", 4),
        ("independent(a, d = 1)", True, 2),
        ("P(a | d = 7)", UNDEFINED, 4),
        ("dist(c)", {"a": F(2, 5), "b": F(2, 5), "e": F(1, 5)}, 4),
    ],
)
def test_other_answers_are_the_one_right_option(ask, answer, count):
    for key in range(20):
        found = options(solved(ask), [], 4, False, key)
        assert count - 1 <= len(found) <= 4 and len(found) > 1
        assert [o.is_right for o in found] == [o.value == answer for o in found]
        assert sum(o.is_right for o in found) == 1
        assert all(sum(o.value.values()) == 1 for o in found if isinstance(o.value, dict))


def test_a_distractor_is_explained_by_its_mistake():
    seen = set()
    for key in range(12):
        for option in Handout(checked(SCREENING), None, str(key), 5).options(1):
            if option.value == Decimal("0.99"):
                seen.add(text.blocks(option.feedback, "en"))
    assert len(seen) == 1 and "P(B | A)" in " ".join(seen.pop().split())


def test_the_authors_wrong_answer_is_an_option_with_their_reason():
    wrong = 'wrong = [{ answer = 0.31, why = "Too few." }, { answer = 0.77, why = "Too many." }]'
    verdict = checked(coin("x = 0.45", question=f'ask = "P(A)"\nchoices = 2\n{wrong}'))
    found = {
        (option.value, text.blocks(option.feedback, "en").strip())
        for key in range(12)
        for option in Handout(verdict, None, str(key)).options(0)
        if not option.is_right
    }
    assert found == {(Decimal("0.31"), "Too few."), (Decimal("0.77"), "Too many.")}


def test_the_letter_does_not_depend_on_the_distractors():
    for key in range(12):
        plain, other = (options(solved("P(a)"), m, 4, False, key) for m in ([], [F(1, 9), F(3, 5)]))
        place = int.from_bytes(sha256(f"{key}:1".encode()).digest()) % 4
        assert plain[place].is_right and other[place].is_right


def test_the_editions_and_languages_agree_on_the_letter():
    for variant in check_variants(checked(SOCKS), 4, 0, keep=True).variants:
        english, chinese = (Handout(variant.verdict, lang, variant.form) for lang in ("en", "zh"))
        assert [o.value for o in english.options(0)] == [o.value for o in chinese.options(0)]
        letter = "ABCD"[[option.is_right for option in english.options(0)].index(True)]
        for edition in ("key", "solution"):
            assert f" {letter}. " in text.render(english.document(edition))
        assert not english.options(1)


def test_a_code_with_no_stamp_is_told_that_its_letters_may_differ(command, write_spec):
    path = write_spec(SOCKS)
    (variant,) = check_variants(checked(SOCKS), 1, 0, keep=True).variants
    for name, *rest in (["solve"], ["report", "--format", "md"]):
        assert "by each answer's value" in command(name, path, "--form", variant.form, *rest).err
        printed = with_stamp(variant.form, [variant.verdict])
        assert command(name, path, "--form", printed, *rest)[::2] == (0, "")
