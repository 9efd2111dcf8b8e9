"""More slips in the form of `slips.py`, so that each way to make a mistake is tried."""

from fractions import Fraction as F
from math import comb, exp

from tests.mistakes.slips import HEIGHTS, PAIR, PRIZE, RAMP, SHOTS, WEATHER, binomial, law, table

CARDS = """
draw.hand = { deck = { rank = "1..13", suit = ["s", "h", "d", "c"] }, take = 5, ordered = false }
"""
COINS = """
group.coin = { outcomes = ["head", "tail"], repeat = 3 }
"""
BALLS = """
group.box = { outcomes = "1..3", repeat = 5 }
"""
COLS = """
draw.b = { from = {r = 3, g = 4, w = 5}, take = 3 }
"""
MULTI = """
group.t = { p = {a = 0.5, b = 0.3, c = 0.2}, repeat = 5 }
"""
THREE = """
group.A.p = 0.9
group.B.p = 0.8
group.C.p = 0.7
"""
TWO = """
variable.X.law = "Normal(10, sd = 3)"
variable.Y.law = "Normal(8, sd = 4)"
"""
MEAN = """
variable.x = {law = "Normal(500, sd = 20)", repeat = 16}
"""
MIX = """
group.sex.p = {m = 0.4, f = 0.6}
variable.H = {given = "sex", law = {m = "Normal(178, sd = 7)", f = "Normal(165, sd = 6)"}}
"""
U2 = """
draw.first = {from = {r = 3, w = 2}}
draw.second = {given = "first", from = {r = {r = 5, w = 4}, w = {r = 4, w = 5}}}
"""
WAIT = """
[process]
start = {h = 0}
until = "h = 1"
move = [{p = 0.3, set = {h = "1"}}, {p = "rest"}]
"""
BETA = """
variable.b.law = "Beta(2, 2)"
variable.k = {given = "b", law = "Binomial(10, b)"}
"""
OTHER_SLIPS = [
    (CARDS, "P(count(hand.rank=1)>=1)", f"{4 * comb(51, 4) / comb(52, 5):.4f}", "assumed-disjoint"),
    (CARDS, "P(count(hand.rank=1)>=1)", f"{1 - (48 / 52) ** 5:.4f}", "replacement"),
    (CARDS, "ways(pattern(hand.rank)=[3,2])", comb(13, 2) * 4 * 6, "order"),
    (CARDS, "ways(pattern(hand.rank)=[2,2,1])", 247104, "order"),
    (CARDS, "P(distinct(hand.suit)=1)", f"{comb(13, 5) / comb(52, 5):.6f}", "missing-coefficient"),
    (COINS, "P(count(coin=head)=2)", F(1, 4), "order"),
    (COINS, "P(count(coin=head)=2)", F(1, 8), "missing-coefficient"),
    (BALLS, "ways()", 125, "counting-rule"),
    (BALLS, "ways()", 21, "order"),
    (COLS, "P(distinct(b)=3)", F(3 * 4 * 5, 12 * 11 * 10), "order"),
    (COLS, "P(count(b=r)=1,count(b=g)=1,count(b=w)=1)", F(3 * 4 * 5, 12 * 11 * 10), "order"),
    (COLS, "P(b[1]=r,b[2]=g)", F(3 * 4, 144), "replacement"),
    (COLS, "P(b[2]=r)", F(2, 11), None),
    (MULTI, "P(count(t=a)=2,count(t=b)=2)", f"{0.25 * 0.09 * 0.2:.4f}", "missing-coefficient"),
    (
        THREE,
        "P(count(A,B,C)>=2)",
        f"{0.9 * 0.8 * 0.3 + 0.9 * 0.2 * 0.7 + 0.1 * 0.8 * 0.7:.3f}",
        "exactly-for-at-least",
    ),
    (THREE, "P(A or B or C)", f"{0.1 * 0.2 * 0.3:.3f}", "complement"),
    (SHOTS, "P(count(hit)=3)", f"{comb(8, 3) * 0.7**3 * 0.3**5:.4f}", "complement"),
    (SHOTS, "P(count(hit)>=2)", f"{1 - 0.7**8 - 0.3 * 0.7**7:.4f}", "missing-coefficient"),
    (SHOTS, "P(count(hit)>=2)", f"{1 - 0.7**8:.4f}", "boundary"),
    (SHOTS, "SD(count(hit))", "1.68", "variance-for-sd"),
    (SHOTS, "P(count(hit)=3)", f"{56 * 0.027 * 0.168:.4f}", "rounded-steps"),
    (PRIZE, "E(X^2)", "1.21", "false-linearity"),
    (PRIZE, "E(2X+3)", "2.2", None),
    (TWO, "P(X-Y>0)", table(2 / 7), "false-linearity"),
    (TWO, "Var(X-Y)", "-7", "false-linearity"),
    (TWO, "P(X>Y)", table(2 / 25), "variance-for-sd"),
    (MEAN, "P(sum(x)/16>510)", f"{1 - table(0.5):.4f}", "false-linearity"),
    (MIX, "P(H>175)", f"{0.4 * table(3 / 7) + 0.6 * (1 - table(10 / 6)):.4f}", "table-rounding"),
    (MIX, "E(H)", "171.5", "unweighted-mean"),
    (HEIGHTS, "P(163<X<180)", f"{table(10 / 6) + table(7 / 6) - 1:.4f}", "table-rounding"),
    (HEIGHTS, "P(163<X<180)", f"{table(10 / 6) - table(7 / 6):.4f}", None),
    (HEIGHTS, "quantile(X,0.1)", f"{170 + 6 * 1.28:.2f}", "complement"),
    (law("Poisson(2)"), "P(X<=2)", f"{5 * 0.135:.3f}", "rounded-steps"),
    (law("Poisson(2)"), "P(X>=1)", f"{2 * exp(-2):.4f}", "exactly-for-at-least"),
    (law("Exponential(rate=0.2)"), "P(X>8|X>5)", f"{exp(-1.6):.4f}", "condition-ignored"),
    (law("Exponential(rate=0.2)"), "E(X)", "0.2", "rate-for-mean"),
    (law("Uniform(2,10)"), "Var(X)", F(124, 3), "mean-square"),
    (
        law("Hypergeometric(population=20,successes=6,draws=4)"),
        "P(X=2)",
        f"{binomial(4, 0.3, 2):.4f}",
        "replacement",
    ),
    (U2, "P(second=r)", F(1, 2), "unweighted-mean"),
    (WAIT, "E(steps)", F(7, 3), "boundary"),
    (WAIT, "P(steps>3)", f"{0.7**2:.2f}", "boundary"),
    (WEATHER, "P(weather[3]=sun)", "0.71", "boundary"),
    (BETA, "E(b|k=7)", "0.7", None),
    (law("Binomial(400,0.2)"), "P(X>90)", f"{1 - table(10 / 8):.4f}", "approximation"),
    (law("Binomial(1000,0.002)"), "P(X>=2)", f"{1 - 3 * exp(-2):.4f}", "approximation"),
    (PAIR, "Cov(X,Y)", "0.5", "mean-square"),
    (PAIR, "P(X=1|Y=2)", F(1, 3), "inverse-conditional"),
    (RAMP, "P(X>1)", F(1, 8), "complement"),
]
