import random
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest

import bayesspec
from tests.samples import MODEL, question


def status(ask, expect, model=MODEL, **keys):
    return bayesspec.loads(model + question(ask, expect=expect, **keys)).check().status


@pytest.mark.parametrize(
    ("value", "matching", "others"),
    [
        ("297/782", ['"297/782"', "0.38", "0.380", '"38%"', '".38"', '"３８％"'], ["0.379", "0.4"]),
        ("297/782", ['"~0.4"', '"≈38%"', "0.37979539641943735"], ['"~0.3"', "0.379795396429"]),
        ("0.1296", ["0.130", "0.13", '"81/625"'], ["0.129", "0.1300", '"0.13 * 1"']),
        ("0.125", ["0.12", "0.13"], ["0.11", "0.14"]),
        ("0.47", ['"~0.5"'], ["0.5", '"1/2"', "0.50"]),
        ("0.503", ["0.50", '"50%"'], ["0.5", "0.500"]),
        ("0.999", ['"~1"', '"~1.00"'], ["1", "1.0", "1.00", '"100%"', "true"]),
        ("0.001", ['"~0.00"', "0.001", "1e-3"], ["0", "0.00", "false"]),
        ("0.0501", ['"≈5%"'], ['"5%"']),
        ("87.2", ['"~87"', "87.2"], ["87", '"87"']),
        ("87.2", ["8.7e1", '"8.7e1"'], ["8.70e1", "9e1"]),
        ("0 - 1.414", ["-1.41", '"−1.41"'], ["1.41"]),
        ("6.19714e-9", ["6.1971e-9"], ["6.1972e-9", "0"]),
        ("sqrt(2)", ['"2/sqrt(2)"', "1.414", '"1414213562373/10^12"'], ['"14142135623/10^10"']),
        ("1", ["1", "1.0", "0.9999999999999999"], ["true", '"undefined"']),
        ("1/0", ['"undefined"'], ["0", '"undetermined"', "false"]),
        ("1 < 2", ["true"], ["false", "1"]),
        ("argmax(status | positive)", ['"healthy"'], ['"carrier"', '["carrier", "healthy"]']),
        (
            "dist(status | positive)",
            ['{ carrier = 0.38, healthy = "485/782" }'],
            ["{ carrier = 0.38 }", "{ carrier = 0.62, healthy = 0.38 }", "0.38"],
        ),
        ("dist(test | positive)", ["{ positive = 1 }", "{ positive = 1, negative = 0 }"], ["1"]),
    ],
)
def test_an_answer_matches_at_the_digits_written(value, matching, others):
    assert [status(value, expect) for expect in matching] == ["passed"] * len(matching)
    assert [status(value, expect) for expect in others] == ["failed"] * len(others)


def test_a_tie_needs_all_its_states_in_any_order():
    coin = '[group.coin]\noutcomes = ["heads", "tails"]\n'
    assert status("argmax(coin)", '["tails", "heads"]', coin) == "passed"
    assert status("argmax(coin)", '"heads"', coin) == "failed"


@pytest.mark.parametrize(
    ("tolerance", "outcome"),
    [
        ("{ abs = 0.03 }", "passed"),
        ("{ abs = 0.029 }", "failed"),
        ('{ rel = "6%" }', "passed"),
        ("{ rel = 0.059 }", "failed"),
        ("{ abs = -1 }", "error"),
        ("{ abs = 1, rel = 1 }", "error"),
    ],
)
def test_a_tolerance_is_of_the_expected_value_and_includes_its_ends(tolerance, outcome):
    assert status("0.47", "0.5", tolerance=tolerance) == outcome


def test_a_wrong_answer_that_is_right_fails_the_question():
    assert status("P(carrier)", "0.03", wrong='[{ answer = "3/100", why = "?" }]') == "failed"
    assert status("P(carrier)", "0.03", wrong="[0.97]") == "passed"


def test_a_question_with_no_expectation_is_never_passed():
    verdict = bayesspec.loads(MODEL + question("P(carrier)", wrong="[0.5]")).check()
    assert (verdict.status, verdict.questions[0].status) == ("unchecked", "unchecked")


@pytest.mark.parametrize("seed", range(30))
def test_a_rounded_value_matches_and_its_neighbours_do_not(seed):
    generator = random.Random(seed)
    value = Fraction(generator.randint(1200, 9000), 10007)
    unit = Decimal(10) ** -generator.randint(2, 11)
    near = (Decimal(value.numerator) / value.denominator).quantize(unit, ROUND_HALF_UP)
    outcomes = [status(str(value), near + step * unit) for step in (-1, 0, 1)]
    assert outcomes == ["failed", "passed", "failed"]


@pytest.mark.parametrize(
    ("ask", "matching", "other"),
    [
        # Of n fair tosses, n/2 heads are likeliest; of three, one and two heads tie.
        ("argmax(count(heads))", '"n / 2"', '"n"'),
        ("argmax(count(heads) | heads[1])", '["n / 2", "n / 2 + 1"]', '"n / 2"'),
        # Four tosses split 3 to 1 in 8 ways, and 2 to 2 in 6.
        ("argmax(pattern(heads))", "[3, 1]", "[2, 2]"),
        ("argmax(size)", '"n"', "4"),
        ("argmax(size | size != n)", '"1-2"', "-1"),
    ],
)
def test_an_expected_state_is_a_label_first_and_else_arithmetic(ask, matching, other):
    model = """
    params.n = 4
    group.heads = { p = 0.5, repeat = "n" }
    group.size.counts = { n = 3, "1-2" = 2, more = 1 }
    """
    assert [status(ask, matching, model), status(ask, other, model)] == ["passed", "failed"]
