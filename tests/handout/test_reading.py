"""Everyday problems, whose brief solutions must have the lines that a book's would."""

import pytest

from tests.handout.test_words import page
from tests.samples import question

DICE = 'group.die = { outcomes = "1..6", repeat = 2 }\n'
URN = "draw.ball = { from = { red = 5, green = 3 }, take = 2 }\n"
CARD = 'draw.card.deck = { rank = "1..13", suit = ["S", "H", "D", "C"] }\n'
BOLTS = """group.machine.p = { old = 0.4, new = 0.6 }
table.bad = { given = "machine", p = { old = 0.05, new = 0.01 } }
"""
PRIZE = """draw.card = { from = { heart = 13, diamond = 13, black = 26 }, take = 3 }
define.prize = "if(count(card = heart) = 3, 50, if(count(card = black) = 3, 25, 0))"
"""
FACTS = """[facts]
events = ["A", "B"]
known = ["P(A) = 1/4", "P(B | A) = 1/3", "P(A | B) = 1/2"]
"""
TWO_URNS = """statement = '记红球的个数为 $\\xi$。甲有 1 红 3 黑，乙有 2 红 4 黑，各取 2 个。'
draw."甲" = { from = { "红" = 1, "黑" = 3 }, take = 2 }
draw."乙" = { from = { "红" = 2, "黑" = 4 }, take = 2 }
define."ξ" = "count(甲 = 红) + count(乙 = 红)"
"""
DAYS = """group."昨天".outcomes = ["A", "B"]
table."今天" = { given = "昨天", p = { A = { A = 0.6, B = 0.4 }, B = { A = 0.8, B = 0.2 } } }
"""

TOSSES = 'group.head = { p = "1/2", repeat = 5 }\n'
NETWORK = """group.wet.p = 0.5
group.late.p = 0.2
table.jam = { given = "wet", p = { true = 0.6, false = 0.3 } }
table.fault = { given = "wet", p = { true = 0.1, false = 0.2 } }
table.rush = { given = "late", p = { true = 0.7, false = 0.4 } }
[table.stuck]
given = ["fault", "rush"]
p = { true = { true = 1, false = 1 }, false = { true = 1, false = 0 } }
[table.missed]
given = ["jam", "stuck"]
p = { true = { true = 0.9, false = 0.8 }, false = { true = 0.6, false = 0.1 } }
"""

# The spec, its questions, what the solution says, and what it does not.
READINGS = [
    (URN + 'define.lucky = "ball[1] = red"\n', ["P(lucky)"], "draw 1 gives red", "“red”"),
    (TOSSES, ["P(head[1] | count(head) >= 2)"], "at least 1 of the other 4 trials", "difference"),
    (TOSSES.replace("5", "3"), ["P(head[1] | count(head) >= 2)"], "3 of these 4", "yes"),
    (NETWORK, ["P(missed | late)"], "0.7 × 0.9 + 0.3 × 0.8 = 0.87", "By the complement"),
    (URN, ["P(ball[2] = red | ball[1] = red)"], "7 items remain, and 4 of them", "symmetry"),
    (BOLTS, ["P(bad)", "P(new | not bad)"], "(0.6 × 0.99) / (1 − 0.026)", "0.4 × 0.95"),
    (DICE, ["dist(abs(die[1] - die[2]))"], "X₁ = 2 1 0 1 2 3 4", "(1, 3)"),
    (DICE, ["Var(die[1] + die[2])"], "2 × 35/12", "E(X₂)"),
    (DICE, ["P(die[1] = 4, die[1] + die[2] = 7)"], "(4, 3)", "independence"),
    (DICE, ["P(mod(sum(die), 4) = 0)"], "is a multiple of 4", "mod"),
    (DICE, ["P(sum(die) = 7) > P(sum(die) = 4)"], "Since 6/36 > 3/36, it is true", "Comparing"),
    (DICE, ["P(sum(die) >= 3 and sum(die) <= 4)"], "P(3 ≤ X ≤ 4)", "X ≥ 3"),
    (DICE, ["P(die[1] = 6, die[2] = 6)"], "roll i is 6", "value of die"),
    (CARD, ["P(card.suit = H or card.rank >= 11)"], "13/52 + 12/52 − 3/52", "complement"),
    (PRIZE, ["E(prize)"], "1 − 2/17 − 11/850", "joint"),
    (FACTS, ["P(A or B)", "P(not A | not B)"], "De Morgan", "total probability"),
    (
        URN,
        ["P(ball = [red, red])", "P(ball[2] = red)", "P(ball[1] = red | ball[2] = red)"],
        "(5/14) / (5/8)",
        "any of the other 7",
    ),
    (TWO_URNS, ["P(ξ = 0)"], "从“甲”中取出的 2 个中“红”的个数", "ξ 表示"),
    (DAYS, ["P(今天 = A)"], "P(A₁) P(A₂ | A₁) + P(B₁) P(A₂ | B₁)", "今天 ="),
]


@pytest.mark.parametrize(("spec", "asks", "said", "unsaid"), READINGS, ids=lambda x: str(x)[:30])
def test_a_solution_reads_as_a_books(spec, asks, said, unsaid):
    questions = "".join(question(ask, text='"?"') for ask in asks)
    text = page(spec + questions, "en" if spec.isascii() else "zh", "brief")
    assert said in text
    assert unsaid not in text


def test_total_probability_is_taught_once():
    spec = BOLTS + 'table.sold = { given = "bad", p = { true = 0.1, false = 0.9 } }\n'
    text = page(spec + question("P(bad)") + question("P(sold)"))
    assert text.count("law of total probability") == 2
    assert text.count("form a partition") == 1
