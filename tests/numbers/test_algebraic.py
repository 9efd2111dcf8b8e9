from fractions import Fraction
from math import prod
from random import Random

import pytest

from bayesspec.check.answers import AnswerReader
from bayesspec.numbers.algebraic import polynomial, real_roots
from bayesspec.numbers.arithmetic import divide, rational_or_decimal
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import sign
from bayesspec.query.evaluation import apply


@pytest.mark.parametrize("seed", range(100))
def test_roots_are_those_the_polynomial_was_made_from(seed):
    random = Random(seed)
    rational = [Fraction(random.randint(-8, 8), random.choice([1, 2, 3, 4, 8])) for _ in range(3)]
    square = random.choice([2, 3, Fraction(1, 2), -1])
    found = real_roots(prod(map(polynomial, [(-square, 0, 1), *((-r, 1) for r in rational)])))
    numbers = [rational_or_decimal(root) for root in found]
    assert [n for n in numbers if isinstance(n, int | Fraction)] == sorted(set(rational))
    irrational = [float(n) for n in numbers if not isinstance(n, int | Fraction)]
    assert irrational == pytest.approx([-(square**0.5), square**0.5] if square > 0 else [])


def test_arithmetic_with_a_root_is_exact():
    root = real_roots(polynomial([6, 0, -5, 0, 1]))[2]
    assert rational_or_decimal(root * root) == 2
    assert divide(1, root + 1) == root - 1
    assert sign(root - Fraction(14142135623730950488016887242096980785696, 10**40)) == 1


def test_a_symbolic_number_goes_wherever_a_fraction_does():
    root = real_roots(polynomial([-2, 0, 1]))[1]
    assert apply("^", [root, -2]) == Fraction(1, 2)
    assert apply("-", [apply("*", [root, 3]), apply("/", [6, root])]) == 0
    assert apply("max", [Fraction(7, 5), root]) is root
    assert value_text(root) == "1.41421356237"
    assert AnswerReader("number", {}).read("1.414").matches(root)
    assert not AnswerReader("number", {}).read("707/500").matches(root)
