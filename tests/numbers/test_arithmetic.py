import math
import random
from decimal import Decimal
from fractions import Fraction as F

import pytest

from bayesspec.numbers import arithmetic
from bayesspec.numbers.spelling import decimal_text, value_text
from bayesspec.numbers.values import UNDEFINED
from tests.spec.specs import COIN, asker

ask = asker(COIN)


def test_a_root_that_is_rational_is_exact_and_its_neighbour_is_not():
    rng = random.Random(1)
    for _ in range(300):
        root, degree = rng.getrandbits(rng.randint(1, 200)) + 2, rng.randint(2, 40)
        assert arithmetic.power(F(1, root**degree), F(1, degree)) == F(1, root)
        assert isinstance(arithmetic.power(root**degree + 1, F(1, degree)), Decimal)


def test_random_arithmetic_agrees_with_fractions():
    rng = random.Random(2)

    def sample(depth):
        if not depth:
            hundredths = rng.randint(1, 999)
            return rng.choice([f"{hundredths}%", f"{hundredths}e-2"]), F(hundredths, 100)
        (left, a), (right, b) = sample(depth - 1), sample(rng.randrange(depth))
        results = {"+": a + b, "-": a - b, "*": a * b} | ({"/": a / b} if b else {})
        sign = rng.choice(sorted(results))
        return f"({left} {sign} {right})", results[sign]

    for text, value in (sample(4) for _ in range(100)):
        assert ask(text) == value


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("(-8)^(1/3)", -2),
        ("(4/9)^-1.5", F(27, 8)),
        ("(10^9000)^(1/3000)", 1000),
        ("log2(1/8)", -3),
        ("C(5, 7) + C(5, -1)", 0),
        ("C(52, 5)", 52 * 51 * 50 * 49 * 48 // 120),
        ("sqrt(2)^2 = 2", True),
        *((query, UNDEFINED) for query in ["0^-1", "sqrt(-1)", "ln(-1)", "factorial(0.5)"]),
    ],
)
def test_exact_value(query, value):
    assert ask(query) == value


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("(1 + 1e-99)^(1e99 + 0.5)", math.e),
        ("(sqrt(1 + 1e-80) - 1) * 1e80", 0.5),
        ("(exp(1e-70) - 1) * 1e70", 1),
        ("ln(1 + 1e-70) * 1e70", 1),
        ("ln(exp(-100000))", -100000),
        ("log10(2)", math.log10(2)),
    ],
)
def test_twelve_digits_survive_cancellation_and_underflow(query, value):
    assert float(ask(query)) == pytest.approx(value, rel=1e-13)


def test_a_fraction_of_thousands_of_digits_prints():
    value = ask("3 / 10^9000")
    assert value_text(value) == "3/1" + "0" * 9000
    assert decimal_text(value) == "3e-9000"
