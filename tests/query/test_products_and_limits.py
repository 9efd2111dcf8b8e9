"""Products as books write them, whole parts, and values without bound."""

import math
from fractions import Fraction as F

import pytest

import bayesspec
from bayesspec import INFINITE, MINUS_INFINITE, UNDEFINED, SpecError
from tests.samples import question
from tests.spec.specs import asker

MODEL = """
[params]
n = 4
k = 3
p = "1/5"
q = "1 - p"
[group]
X.outcomes = "1..3"
Y.outcomes = [0, 2]
A.p = "1/2"
B.p = "2p"
x = { outcomes = [1, 2], repeat = 2 }
"""
ask = asker(MODEL)
p, q = F(1, 5), F(4, 5)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("2p", 2 * p),
        ("0.5p", p / 2),
        ("2 p q", 2 * p * q),
        ("p(1 - p)", p * q),
        ("np(1 - p)", 4 * p * q),
        ("2p(1 - p)^2", 2 * p * q**2),
        ("(1 - p)p", p * q),
        ("3p^2q", 3 * p**2 * q),
        ("3p^2q^3", 3 * p**2 * q**3),
        ("C(n, k)p^k(1 - p)^(n - k)", 4 * p**3 * q),
        ("p^-2q", q / p**2),
        ("-2p^2", -2 * p**2),
        ("2n!", 48),
        ("2n/3", F(8, 3)),
        ("nP(A)", 2),
        ("P(B)", 2 * p),
        ("E(2X + 1)", 5),
        ("E(XY)", 2),
        ("E(XY^2)", 4),
        ("E(X^2Y)", F(14, 3)),
        ("E(X(X - 1))", F(8, 3)),
        ("E(3x[2])", F(9, 2)),
        ("P(2X = 4)", F(1, 3)),
        ("P(XY > 2Y)", F(1, 6)),
        ("floor(7/2)", 3),
        ("floor(-7/2)", -4),
        ("ceil(7/2)", 4),
        ("floor(sqrt(2)^2)", 2),
        ("ceil(sqrt(2)^2)", 2),
        ("floor(100pi)", 314),
        ("floor(exp(100))", 26881171418161354484126255515800135873611118),
        ("mod(-7, 3)", 2),
        ("mod(7/2, 1)", F(1, 2)),
        ("mod(1, 0)", UNDEFINED),
        ("P(mod(X, 2) = 1)", F(2, 3)),
        ("perm(5, 2)", 20),
        ("A(30, 20)", math.perm(30, 20)),
        ("A(2, 3)", 0),
        ("P(A(B + B'))", F(1, 2)),
        ("inf + 1", INFINITE),
        ("-2inf", MINUS_INFINITE),
        ("inf - inf", UNDEFINED),
        ("0 * ∞", UNDEFINED),
        ("inf / inf", UNDEFINED),
        ("inf / 0", UNDEFINED),
        ("1 / inf", 0),
        ("(1/2)^inf", 0),
        ("2^inf", INFINITE),
        ("2^-inf", 0),
        ("1^inf", UNDEFINED),
        ("(-inf)^3", MINUS_INFINITE),
        ("(-inf)^2", INFINITE),
        ("exp(-inf)", 0),
        ("sqrt(inf)", INFINITE),
        ("ln(-inf)", UNDEFINED),
        ("C(inf, 2)", UNDEFINED),
        ("min(inf, pi) = pi", True),
        ("P(-inf < X < inf)", 1),
        ("E(if(A, inf, 1))", INFINITE),
        ("E(if(A, inf, -inf))", UNDEFINED),
        ("E(if(A, inf, 1) | not A)", 1),
        ("E(Y * inf)", UNDEFINED),
        ("dist(if(A, inf, 1))", {1: F(1, 2), INFINITE: F(1, 2)}),
        ("median(if(X > 1, inf, 1))", INFINITE),
    ],
)
def test_value(query, value):
    assert ask(query) == value


@pytest.mark.parametrize("query", ["1/2p", "1/np", "1/p(1 - p)", "1/2 p", "1/p^2q", "1/0.5p"])
def test_a_product_after_a_slash_is_not_guessed_at(query):
    with pytest.raises(SpecError, match="multiplies or divides"):
        ask(query)


def test_a_product_with_two_readings_is_refused():
    with pytest.raises(SpecError, match=r"`a \* bc`"):
        asker("params = { a = 2, b = 3, ab = 5, c = 7, bc = 11 }\ngroup.A.p = 1")("abc")


def test_a_spec_keeps_its_own_names():
    own = asker("""
        params = { inf = 7, c = 2 }
        group.floor.p = "1/2"
        group.B.p = "1/3"
        group.food.outcomes = ["pi", "median", "mod", "2c"]
        define.ceil = "ceil(5/2)"
    """)
    assert own("inf + ceil") == 10
    assert own("P(pi)") == own("P(2c)") == F(1, 4)
    assert own("P(floor(B))") == F(1, 6)
    assert own("P(median(B))") == own("P(mod(B))") == F(1, 12)
    assert own("P(floor^c(B))") == F(1, 6)
    assert own("floor(5/2) + mod(5, 3)") == 4


@pytest.mark.parametrize("written", ['"infinite"', '"inf"', "inf", '"+∞"', '"无穷大"'])
def test_an_infinite_answer_is_matched_and_reported(written, write_spec, command):
    asks = [question(text, expect=written) for text in ("inf", "-inf", "10^100")]
    table = question("dist(if(A, inf, 1))", expect='{ 1 = "1/2", inf = "1/2" }')
    [spec] = command("check", "--json", write_spec(MODEL + "".join(asks) + table)).specs
    assert [(q["status"], q["value"]) for q in spec["questions"]] == [
        ("passed", "infinite"),
        ("failed", "-infinite"),
        ("failed", str(10**100)),
        ("passed", {"1": "1/2", "infinite": "1/2"}),
    ]


def test_a_parameter_in_a_product_varies():
    spec = "params.n = { value = 2, from = 1, to = 3 }\n" + question("n + n", expect='"2n"')
    variants = bayesspec.loads(spec).variants()
    assert [each.check().status for each in variants] == ["passed"] * 3
