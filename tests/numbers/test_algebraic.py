from fractions import Fraction
from functools import reduce
from random import Random

import pytest

from bayesspec.numbers.algebraic import as_number, over, real_roots, sign
from bayesspec.solve.facts.polynomials import times


@pytest.mark.parametrize("seed", range(100))
def test_roots_are_those_the_polynomial_was_made_from(seed):
    random = Random(seed)
    rational = [Fraction(random.randint(-8, 8), random.choice([1, 2, 3, 4, 8])) for _ in range(3)]
    square = random.choice([2, 3, Fraction(1, 2), -1])
    found = real_roots(reduce(times, [(-root, 1) for root in rational], (-square, 0, 1)))
    numbers = [as_number(root) for root in found]
    assert [n for n in numbers if isinstance(n, int | Fraction)] == sorted(set(rational))
    irrational = [float(n) for n in numbers if not isinstance(n, int | Fraction)]
    assert irrational == pytest.approx([-(square**0.5), square**0.5] if square > 0 else [])


def test_arithmetic_with_a_root_is_exact():
    root = real_roots(times((-2, 0, 1), (-3, 0, 1)))[2]
    assert as_number(root * root) == 2
    assert over(1, root + 1) == root - 1
    assert sign(root - Fraction(14142135623730950488016887242096980785696, 10**40)) == 1
