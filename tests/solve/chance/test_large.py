"""Sizes that no listing could reach, against closed formulas."""

from fractions import Fraction
from math import comb, factorial, perm

import pytest

import bayesspec

DECK = '[draw.hand]\ndeck = { rank = "1..13", suit = ["S", "H", "D", "C"] }\ntake = '


def test_a_thousand_tosses():
    ask = bayesspec.loads('[group.toss]\noutcomes = ["H", "T"]\nrepeat = 1000').ask
    tail = sum(comb(1000, k) for k in range(530, 1001))
    assert ask("P(count(toss = H) >= 530)") == Fraction(tail, 2**1000)
    assert ask("P(toss[1] = H, toss[7] = T | count(H) = 600)") == Fraction(600 * 400, 1000 * 999)


def test_ten_thousand_trials_are_drawn_without_ten_thousand_exact_fractions():
    problem = bayesspec.loads("[group.claim]\np = 0.006\nrepeat = 10000")
    assert problem.ask("argmax(count(claim))") == 60
    with pytest.raises(bayesspec.SpecError, match="too-large"):
        problem.ask("dist(count(claim))")
    model = problem.check().problem.model
    outline = model.rounded_distribution(model.binder.bind_text("count(claim)").expr, None)
    exactly = Fraction(comb(10000, 60) * 6**60 * 994**9940, 1000**10000)
    assert abs(Fraction(outline[60]) / exactly - 1) < Fraction(1, 10**30)


def test_heads_against_tails():
    ask = bayesspec.loads('[group.toss]\noutcomes = ["H", "T"]\nrepeat = 2000').ask
    assert ask("P(count(H) - count(T) = 10)") == Fraction(comb(2000, 1005), 2**2000)


def test_a_hundred_dice():
    ask = bayesspec.loads('[group.die]\noutcomes = "1..6"\nrepeat = 100').ask
    ways = sum((-1) ** j * comb(100, j) * comb(349 - 6 * j, 99) for j in range(42))
    assert ask("P(sum(die) = 350)") == Fraction(ways, 6**100)
    assert ask("Var(sum(die))") == Fraction(3500, 12)
    assert ask("P(max(die) - min(die) = 1)") == Fraction(5 * (2**100 - 2), 6**100)


@pytest.mark.parametrize("people", [23, 100, 366])
def test_birthdays(people):
    ask = bayesspec.loads(f'[draw.day]\nfrom = "1..365"\ntake = {people}\nreplace = true').ask
    assert ask(f"P(distinct(day) = {people})") == Fraction(perm(365, people), 365**people)
    assert ask("P(count(day = day[1]) = 1)") == Fraction(364, 365) ** (people - 1)


def test_named_birthdays_with_a_total_over_all():
    ask = bayesspec.loads('[draw.day]\nfrom = "1..365"\ntake = 23\nreplace = true').ask
    shared = 1 - Fraction(perm(365, 23), 365**23)
    assert ask("P(day[1] = day[2] | distinct(day) < 23)") == Fraction(1, 365) / shared
    assert ask("P(day[1] = day[2] | distinct(day) = 22, day[3] <= 31)") == Fraction(1, comb(23, 2))
    assert ask("P(day[1] in [day[2], day[3], day[4]])") == 1 - Fraction(364, 365) ** 3
    assert ask("independent(day[1] = day[2], day[2] = day[3])") is True
    assert ask("independent(day[1] = day[2], day[2] = day[3], day[1] = day[3])") is False


def test_one_pattern_among_very_many():
    ask = bayesspec.loads('[draw.day]\nfrom = "1..365"\ntake = 100\nreplace = true').ask
    pair, triple = f"pattern(day) = {[2] + [1] * 98}", f"pattern(day) = {[3] + [1] * 97}"
    pairs, triples = comb(100, 2) * perm(365, 99), comb(100, 3) * perm(365, 98)
    assert ask(f"P({pair})") == Fraction(pairs, 365**100)
    assert ask(f"P(not ({pair} or {triple}))") == 1 - Fraction(pairs + triples, 365**100)
    assert ask(f"P({triple} | distinct(day) = 98)") == Fraction(1, 1 + Fraction(3 * 97, 4))
    assert ask(f"P(count(day = 1) = 2 | {pair})") == Fraction(1, 365)


def test_nobody_gets_their_own_hat():
    own = ", ".join(f"hat[{n}] = {n}" for n in range(1, 10))
    ask = bayesspec.loads('[draw.hat]\nfrom = "1..9"\ntake = 9').ask
    assert ask(f"P(count({own}) = 0)") == sum(Fraction((-1) ** k, factorial(k)) for k in range(10))


def test_a_bridge_hand():
    ask = bayesspec.loads(DECK + "13").ask
    hands = comb(52, 13)
    assert ask("P(pattern(hand.suit) = [4, 3, 3, 3])") == Fraction(4 * 715 * 286**3, hands)
    assert ask("P(distinct(hand.rank) = 13)") == Fraction(4**13, hands)
    assert ask("E(sum(hand.rank))") == 13 * 7


def test_poker_hands_that_need_both_fields():
    ask = bayesspec.loads(DECK + "5").ask
    run = "distinct(hand.rank) = 5, max(hand.rank) - min(hand.rank) = 4"
    assert ask(f"P({run})") == Fraction(9 * 4**5, comb(52, 5))
    assert ask(f"P({run}, distinct(hand.suit) = 1)") == Fraction(9 * 4, comb(52, 5))
    pair_first = "hand[1].rank = hand[2].rank"
    assert ask(f"P({pair_first} | pattern(hand.rank) = [3, 2])") == Fraction(3 + 1, 10)


def test_two_shuffles_match_nowhere():
    spec = '[draw.a]\nfrom = "1..5"\ntake = 5\n[draw.b]\nfrom = "1..5"\ntake = 5'
    derangements = sum(Fraction((-1) ** k, factorial(k)) for k in range(6))
    assert bayesspec.loads(spec).ask("P(count(a = b) = 0)") == derangements


def test_a_chain_of_five_hundred_variables():
    links = (
        f'[table.x{n}]\ngiven = "x{n - 1}"\np = {{ true = 0.9, false = 0.1 }}'
        for n in range(1, 500)
    )
    problem = bayesspec.loads("\n".join(["[group.x0]\np = 0.5", *links]))
    assert problem.ask("P(x0 | x499)") == (1 + Fraction(8, 10) ** 499) / 2
    assert "500" in repr(problem.solve("P(x0 | x499)"))


def test_what_is_really_too_big_is_refused():
    ask = bayesspec.loads('[draw.day]\nfrom = "1..365"\ntake = 100\nreplace = true').ask
    with pytest.raises(bayesspec.SpecError, match="too-large"):
        ask("P(distinct(day) = 90 | sum(day) = 18000)")
