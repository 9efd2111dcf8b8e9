from decimal import Decimal, localcontext
from fractions import Fraction as F
from math import prod
from random import Random

import pytest

from bayesspec.core.errors import SpecError
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Tie
from bayesspec.solve.laws.spelling import exact_text
from tests.solve.facts.problems import World, ask, problem

TWO = "P(A) = 0.6; P(B) = 0.7"
FULL = "P(A) = 1/4; P(B) = 1/2; P(AB) = 1/5"
BOTH_AND_NEITHER = "independent(A, B); P(AB) = 1/6; P(A'B') = 1/3"
GOLDEN = "independent(A, B); P(A) = P(B); P(A or B) = 1/2"
PAIRWISE = "independent(A, B); independent(A, C); independent(B, C); P(A) = P(B) = P(C)"
PAIRWISE += "; P(ABC) = 0; P(A or B or C) = 9/16"

ANSWERS = [
    (TWO, "P(AB)", UNDETERMINED),
    (TWO, "P(AB) + P(A or B)", F(13, 10)),
    (TWO, "P(A | B) / P(B | A)", F(6, 7)),
    (TWO, "P(A | B) + P(not A | B)", 1),
    (TWO, "lower(P(A | B))", F(3, 7)),
    (TWO, "upper(P(AB)) - lower(P(AB))", F(3, 10)),
    (TWO, "upper(P(AB) / P(A or B))", F(6, 7)),
    (TWO, "upper(P(AB) / P(A - B))", UNDEFINED),
    (TWO, "P(AB) >= 0.3", True),
    (TWO, "P(AB) > 0.3", UNDETERMINED),
    (TWO, "P(AB) < 0.3", False),
    (TWO, "P(AB) < 0.4 or P(A or B) < 1", True),
    (TWO, "P(AB) < 0.4 and P(A or B) < 0.9", False),
    (TWO, "P(AB) in [0.1, 0.7]", False),
    (TWO, "P(A | B) > P(A)", UNDETERMINED),
    (TWO, "P(AB) < sqrt(1/4)", UNDETERMINED),
    (TWO, "E(count(A, B))", F(13, 10)),
    (TWO, "E(if(A, 10, 0) - 5 * count(B))", F(5, 2)),
    (TWO, "Var(count(A))", F(6, 25)),
    (TWO, "if(P(A) > 0.5, P(AB), 1)", UNDETERMINED),
    (TWO, "upper(P(AB) + P(A or B))", F(13, 10)),
    ("P(B) = 0", "independent(B, A or B)", True),
    (TWO, "disjoint(A, B)", False),
    (TWO, "argmax(A)", True),
    (TWO, "P(count(A) > E(count(B)))", F(3, 5)),
    (FULL, "dist(count(A, B))", {0: F(9, 20), 1: F(7, 20), 2: F(1, 5)}),
    (FULL, "Cov(count(A), count(B))", F(3, 40)),
    (FULL, "argmax(B)", Tie((True, False))),
    (FULL, "independent(A, B)", False),
    (FULL, "implies(AB, A)", True),
    (FULL, "partition(A, not A)", True),
    (FULL, "E(1 / count(A, B))", UNDEFINED),
    (FULL, "E(1 / count(A, B) | A)", F(3, 5)),
    (FULL, "dist(A | B and not B)", UNDEFINED),
    ("", "P(A | A)", 1),
    ("", "P(A or not A)", 1),
    ("", "P(A | B) >= P(AB)", True),
    ("", "P(A | B) * P(B) = P(AB)", True),
    ("", "P(A | B) > P(A)", UNDETERMINED),
    ("P(A) > 0.5", "lower(P(A))", F(1, 2)),
    ("P(A) > 0.5", "P(A) > 0.5", True),
    ("P(A) > 0.5", "P(A) = 0.5", False),
    ("P(A) >= 0.5", "P(A) > 0.5", UNDETERMINED),
    ("P(A) != 0.5", "P(A) = 0.5", False),
    ("0.2 < P(A) <= 0.4", "upper(P(not A))", F(4, 5)),
    ("P(A | B) = 1/2", "P(B) > 0", True),
    ("P(A | B) = 1/2", "lower(P(B))", 0),
    ("P(A | B) >= 0.9; P(B) = 0.5", "lower(P(A))", F(9, 20)),
    ("P(A | B) > 0.9; P(B) = 0.5", "P(A) > 0.45", True),
    ("P(A | B) = P(B | A) = 1/2", "P(A) = P(B)", True),
    ("P(A | B) = 3 * P(not A | B)", "P(A | B)", F(3, 4)),
    ("P(A) / P(B) = 2; disjoint(A, B); P(A or B) = 0.6", "P(A)", F(2, 5)),
    ("P(B) = 0", "P(A | B)", UNDEFINED),
    ("P(B) = 0", "lower(P(A | B))", UNDEFINED),
    ("P(B) = 0", "P(A) / P(B) > 1", UNDEFINED),
    ("implies(B, A)", "P(A | B)", 1),
    ("P(A) = 1", "P(AB) = P(B)", True),
    ("partition(A, B, C); P(A) = P(B) = 2 * P(C)", "P(C)", F(1, 5)),
    ("E(count(A, B)) = 2", "P(A)", 1),
    ("independent(A, B)", "independent(B, not A)", True),
    ("independent(A, B)", "P(A)", UNDETERMINED),
    ("independent(A, B)", "upper(P(AB))", 1),
    ("independent(A, B, C)", "independent(A or B, C)", True),
    ("independent(A, B); P(A) = 0.3", "P(A | B)", F(3, 10)),
    ("independent(A, B); P(A | B) = 0.2; P(A or B) = 0.6", "P(B)", F(1, 2)),
    (
        "independent(A, B); independent(B, C); P(A) = 1/2; P(AB) = 1/6; P(BC) = 1/12",
        "P(C)",
        F(1, 4),
    ),
    ("independent(A, B | C); P(A | C) = 0.5; P(B | C) = 0.4", "P(AB | C)", F(1, 5)),
    ("independent(A, A); P(A) > 0", "P(A)", 1),
    (BOTH_AND_NEITHER, "P(A)", UNDETERMINED),
    (BOTH_AND_NEITHER, "P(A) + P(B)", F(5, 6)),
    (BOTH_AND_NEITHER, "P(A) * P(B)", F(1, 6)),
    (BOTH_AND_NEITHER, "lower(P(A))", F(1, 3)),
    (BOTH_AND_NEITHER, "P(A) = 0.4", False),
    (BOTH_AND_NEITHER, "P(A) in [1/2, 1/3]", True),
    (BOTH_AND_NEITHER + "; P(A) > P(B)", "P(A)", F(1, 2)),
    ("independent(A, B); P(AB) = 1/4; P(A) + P(B) = 1", "P(A)", F(1, 2)),
    ("independent(A, B); P(A'B') = 1/9; P(A - B) = P(B - A)", "P(A)", F(2, 3)),
    ("independent(A, B, C); P(A) = P(B) = P(C); P(A or B or C) = 19/27", "P(A)", F(1, 3)),
    (PAIRWISE, "P(A)", F(1, 4)),
    (GOLDEN, "P(A'B')", F(1, 2)),
    (GOLDEN, "P(not A)^2", F(1, 2)),
    (GOLDEN, "P(A | B) = P(A)", True),
    (GOLDEN, "0.292893218813452 < P(A) < 0.292893218813453", True),
    (GOLDEN + "; independent(A, C)", "P(A' | C) * P(B')", F(1, 2)),
]


@pytest.mark.parametrize(("known", "query", "expected"), ANSWERS)
def test_answer(known, query, expected):
    value = ask(problem(known, "ABC" if "C" in known else "AB"), query)
    assert value == expected
    assert type(value) is type(expected)


def test_a_quadratic_root_has_its_closed_form():
    value = ask(problem(GOLDEN), "P(A)")
    assert exact_text(value) == "1 - sqrt(2) / 2"
    with localcontext(prec=60):
        assert abs(value.approximate(50) - (1 - Decimal("0.5").sqrt())) < Decimal("1e-40")


def test_the_mean_of_irrational_values():
    value = ask(problem(FULL), "E(sqrt(count(A, B)))")
    assert float(value) == pytest.approx(7 / 20 + 2**0.5 / 5, rel=1e-13)


def test_two_irrational_roots_agree_on_what_is_symmetric():
    model = problem("independent(A, B); P(AB) = 1/5; P(A) + P(B) = 1")
    assert ask(model, "P(A)") is UNDETERMINED
    assert ask(model, "P(A) * P(B)") == F(1, 5)
    assert exact_text(ask(model, "abs(P(A) - P(B))")) == "sqrt(5) / 5"


def test_a_rational_value_is_exact_though_the_polynomial_has_factors():
    # With s = x(1 − x), exactly two of four is 6s² = 6/25, so s = 1/5.
    known = "independent(A, B, C, D); P(A) = P(B) = P(C) = P(D); P(count(A, B, C, D) = 2) = 6/25"
    value = ask(problem(known, "ABCD"), "P(A - B)")
    assert (value, type(value)) == (F(1, 5), F)


@pytest.mark.parametrize(
    ("known", "query"),
    [
        (TWO, "independent(A, B)"),
        (TWO, "Var(count(A, B))"),
        (TWO, "dist(count(A, B))"),
        (TWO, "sqrt(P(AB))"),
        (TWO, "P(count(A, B) > 3 * P(AB))"),
        ("", "P(A) * P(B)"),
        ("", "disjoint(A, B)"),
        ("independent(A, B); P(A) + P(B) = 0.6", "P(AB) <= 0.09"),
    ],
)
def test_what_is_harder_is_unsupported(known, query):
    with pytest.raises(SpecError) as caught:
        ask(problem(known), query)
    assert caught.value.faults[0].code == "unsupported"


EIGHT = "ABCDEFGH"


def test_eight_independent_events():
    chances = [F(1, n) for n in range(2, 10)]
    known = [f"P({name}) = {p}" for name, p in zip(EIGHT, chances, strict=True)]
    model = problem([*known, f"independent({', '.join(EIGHT)})"], EIGHT)
    assert ask(model, f"P({' or '.join(EIGHT)})") == 1 - prod(1 - p for p in chances)


def test_eight_equal_unknowns():
    known = [" = ".join(f"P({name})" for name in EIGHT), f"independent({', '.join(EIGHT)})"]
    model = problem([*known, f"P({' or '.join(EIGHT)}) = 0.9"], EIGHT)
    assert float(ask(model, "P(A)")) == pytest.approx(1 - 0.1 ** (1 / 8), rel=1e-13)


def test_dozens_of_facts_about_eight_events():
    world = World(Random(1), EIGHT)
    model = problem([world.fact()[0] for _ in range(48)], EIGHT)
    hidden = world.p(o for o in world.outcomes if o[0] and o[1] and o[2])
    assert ask(model, "lower(P(ABC))") <= hidden <= ask(model, "upper(P(ABC))")
