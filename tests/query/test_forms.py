"""Each form of query, against a value worked out by hand."""

import math
from fractions import Fraction as F

import pytest

from bayesspec.numbers.values import UNDEFINED, Tie
from tests.spec.specs import asker

MODEL = """
[params]
n = 3
[group]
A.p = "1/2"
B.p = "1/3"
C.p = "1/5"
D.p = "1/7"
die.outcomes = "1..6"
test.p = { positive = 0.1, negative = 0.9 }
"状态".p = { "带菌" = 0.25, "1号" = 0.75 }
age.counts = { "<=30" = 1, "31-40" = 2, None = 3, NA = 4 }
serve.counts = { in = 1, out = 2, not = 3, or = 4 }
size.counts = { "-1" = 1, "1.0" = 1, "2.5" = 2 }
shadow.counts = { n = 1, die = 3 }
windy.p = { TRUE = 0.3, False = 0.7 }
toss = { outcomes = ["head", "tail"], repeat = 3 }
rain = { p = 0.5, repeat = 3 }
dice = { outcomes = "1..6", repeat = 2 }
[draw.ball]
from = { red = 3, blue = 2 }
take = 2
[draw.card]
deck = { rank = "1..13", suit = ["S", "H"] }
take = 2
[define]
positive = "test = positive and A"
high = "total >= 10"
total = "sum(dice)"
"""
ask = asker(MODEL)
a, b, c, d = F(1, 2), F(1, 3), F(1, 5), F(1, 7)


def either(p, q):
    return p + q - p * q


def cases(*groups):
    return [(query, group[0]) for group in groups for query in group[1:]]


@pytest.mark.parametrize(
    ("event", "chance"),
    cases(
        (F(1, 6), "die = 3", "die == 3", "3 = die", "die = 3.0", 'die = "3"', "die = n"),
        (F(5, 6), "die != 3", "die ≠ 3", "not die = 3", "die <> 3"),
        (F(1, 2), "die <= 3", "die ≤ 3", "die >= 4", "die ≥ 4", "die > 3", "2 < die <= 5"),
        (0, "die = 7", 'die = "7"', "die = 2.5", "A and not A", "AĀ"),
        (F(1, 2), "die in [2, 4, 6]", "die not in [1, 2, n]", "die ∈ {2, 4, 6}", "die ∉ (1,2,3)"),
        (F(9, 10), "negative", "test = negative", "negative = test", "test != positive"),
        (F(9, 10), 'test = "negative"', "test='negative'", "test = “negative”", "test=‘negative’"),
        (F(1, 10), 'age = "<=30"', "age = '<=30'", '"<=30"', 'age in ["<=30"]'),
        (F(7, 10), "age in [None, NA]", "None or NA"),
        (F(3, 4), "状态 = 1号", "1号", "非 带菌", "状态＝１号", "非(带菌)"),
        (F(1, 4), "size = -1", "size = 1", 'size = "1.00"', "size < 0", "size + 1 = 2"),
        (F(1, 2), "size = 2.5", "size = 5/2", "size = 250%"),
        (F(3, 10), "windy", "windy = TRUE", "windy = true", "windy != false", "True = windy"),
        (F(3, 10), "serve = in or serve = out", "serve = not", "serve in [in, out]", "not = serve"),
        (F(7, 10), "serve = or or serve = not", "serve = not or serve = or"),
        (a * b, "A and B", "A ∩ B", "A & B", "A 且 B", "A, B", "AB", "A B", "A·B", "(A)(B)"),
        (either(a, b), "A or B", "A∪B", "A 或 B", "A + B", "(ĀB̄)'", "not (A'B')"),
        (1 - b, "not B", "¬B", "~B", "非 B", "B'", "B’", "B^c", "B^{c}", "Bᶜ", "B̄", "B̅", "B'''"),
        (a * (1 - b), "A - B", "AB'", "AB^c", "AB̄", "A¬B", "A and not B", "A B'", "A−B"),
        ((1 - b) * c, "B'C", "B^cC", "B^c C", "B̄C", "not B and C", "(¬B)C", "B'C''"),
        ((1 - b) * (1 - c), "B'C'", "B^cC^c", "B' and C'", "B̄C̄", "(B + C)'", "(B ∪ C)^c"),
        (1 - b * c, "(BC)'", "not BC", "¬(BC)", "B' + C'"),
        (either(a, b * c), "A or B and C", "A + BC", "A ∪ BC", "BC + A"),
        (either(a, b) * c, "A or B, C", "(A + B)C"),
        (a * either(b, c), "A(B + C)", "A(B ∪ C)"),
        (b * (1 - either(c, d)), "B(C + D)'", "B(C + D)^c", "B - (C + D)", "B - C - D"),
        (a * b * either(c, d), "AB(C + D)"),
        ((1 - a) * b * either(c, d), "A^cB(C + D)", "A'B(C + D)"),
        (either(a, b) * (1 - c) * d, "(A + B)¬C D"),
        (F(9, 10), "red in ball", "red in [ball[1], ball[2]]", "count(ball = red) > 0"),
        (F(1, 10), "red not in ball", "not red in ball", "count(blue) = 2"),
        (F(3, 5), "ball[2] = red", "ball[n - 2] = red", "ball[1] != ball[2]"),
        (F(1, 13), "card[1].rank = 1", "card.rank[2] = 13"),
        (F(1, 25), "pattern(card.rank) = [2]", "distinct(card.rank) = 1"),
        (F(3, 4), "pattern(toss) = [2, 1]", "pattern(toss) = [1, 2]"),
        (F(3, 8), "count(toss = head) = 2", "count(rain) = 1"),
        (F(1, 64), "count(toss = head and rain) = 3"),
        (a * b, "count(A, B) = 2", "if(A, 1, 0) + if(B, 1, 0) = 2"),
        (F(1, 6), "high", "total >= 10", "sum(dice) = 7"),
        (F(1, 36), "min(dice) = 6", "max(dice) = 1"),
    ),
)
def test_event(event, chance):
    assert ask(f"P({event})") == chance


def test_beside_a_variable_a_word_is_first_its_state_and_elsewhere_first_a_name():
    assert ask("P(test = positive)") == ask("P(positive = test)") == F(1, 10)
    assert ask("P(test in [positive])") == F(1, 10)
    assert ask("P(positive)") == F(1, 20)
    assert ask("P(shadow = n)") == ask("P(n = shadow)") == F(1, 4)
    assert ask("P(shadow = die)") == ask("P(die = shadow)") == F(3, 4)


def test_a_state_is_no_dependence_on_the_definition_of_that_name():
    model = 'group.x.outcomes = ["up", "down"]\ndefine = { up = "first", first = "up = x" }'
    assert asker(model)("P(up)") == F(1, 2)


@pytest.mark.parametrize(
    ("query", "value"),
    cases(
        (F(1, 3), "P(die = 2 | die < 4)", "P（die＝２｜die＜４）", "P{die = 2 | die < 4}"),
        (F(1, 2), "P(die > 1, die < 3 | die > 1, die < 4)", "P(A | B) / P(A) / 2"),
        (a * b, "P(A)P(B)", "P(A) × P(B)", "1/6", "P(A) * P(B | A)"),
        (1, "2P(A)", "2 P(A)", "2(1 - P(A))", "0^0", "factorial(0)", "exp(0)"),
        (-4, "-2^2", "-(2^2)", "2 - 3 - 3", "-16 / 2 / 2"),
        (512, "2^3^2", "2**9"),
        (F(1, 4), "2^-2", "25%", ".25", "2.5e-1", "50%^2", "abs(-1/4)", "sqrt(1/16)"),
        (10, "C(5, 2)", "factorial(5) / 12", "log2(1024)", "log10(1e10)", "1 + n^2"),
        (F(3, 10), "0.1 + 0.2", "30%"),
        (F(7, 2), "E(die)", "E(die | A)", "E(total) / 2"),
        (F(35, 12), "Var(die)", "D(die)", "Cov(die, die)", "Cov(dice[1], total)"),
        (F(1, 2), "SD(die | die < 3)", "E(if(A, 1, 0))"),
        (True, "independent(A, B, C)", "disjoint(A, ĀB)", "P(A | B) * P(B) = P(A, B)"),
        (True, "independent(A, B | C)", "0 < P(B) < P(A)", "argmax(windy) = false"),
        (False, "disjoint(A, B)", "independent(A, AB)", "argmax(A) = true", "P(A) = P(B)"),
        (UNDEFINED, "P(A | die = 7)", "1/0", "ln(0)", "1 + 0 * ln(0)", "P(A | die = 7) = 1"),
        ({1: F(1, 2), 2: F(1, 2)}, "dist(die | die < 3)"),
        ("negative", "argmax(test)"),
        (Tie(("head", "tail")), "argmax(toss[1])"),
    ),
)
def test_value(query, value):
    answer = ask(query)
    assert answer == value
    assert isinstance(answer, bool) == isinstance(value, bool)


def test_roots_and_logarithms():
    assert float(ask("SD(die)")) == pytest.approx(math.sqrt(35 / 12), rel=1e-14)
    assert float(ask("ln(2) + exp(1)")) == pytest.approx(math.log(2) + math.e, rel=1e-14)


@pytest.mark.parametrize(
    "name", ["a b", "x|y", "it's", 'a "b"', "他说“好”", "（甲）", "and", "a.b", "12+", "P", "a\\b"]
)
def test_any_name_can_be_asked_about_in_quotes(name):
    key = f"'{name}'" if "'" not in name else f'"{name}"'
    quoted = f'"{name}"' if '"' not in name else f"'{name}'"
    asked = asker(f"[group.{key}]\ncounts = {{ {key} = 1, other = 3 }}")
    assert asked(f"P({quoted} = {quoted})") == F(1, 4)
    assert asked(f"P({quoted} != {quoted} | {quoted} in [other, {quoted}])") == F(3, 4)
