"""Slips from every chapter of a first course, each worked as the student who makes it would.

A slip is the problem, the question, what the student hands in, and the code that would name it.
The code is None where no code describes the slip.
"""

from fractions import Fraction as F
from math import comb, exp, factorial, perm, sqrt
from statistics import NormalDist

from tests.mistaken import PEOPLE

Phi = NormalDist().cdf


def table(z):
    """Φ as a printed table has it."""
    return round(Phi(round(z, 2)), 4)


def binomial(n, p, k):
    return comb(n, k) * p**k * (1 - p) ** (n - k)


def poisson(mean, k):
    return mean**k * exp(-mean) / factorial(k)


def law(text):
    return f'variable.X.law = "{text}"\n'


COMMITTEE = "draw.team = { from = { woman = 5, man = 7 }, take = 4, ordered = false }\n"
MEDALS = 'draw.podium = { from = "1..9", take = 3, ordered = true }\n'
WORD = 'draw.row = { from = { B = 1, A = 3, N = 2 }, take = "all", ordered = true, alike = true }\n'
QUEUE = 'draw.row = { from = ["a", "b", "c", "d", "e", "f"], take = "all", ordered = true }\n'
PIN = 'draw.digit = { from = "0..9", take = 4, replace = true, ordered = true }\n'
DICE = 'group.die = { outcomes = "1..6", repeat = 2 }\n'
ROLLS = 'group.die = { outcomes = "1..6", repeat = 4 }\n'
SOCKS = "draw.sock = { from = { black = 6, grey = 5 }, take = 3 }\n"
CLUBS = """
facts = { events = ["A", "B"], known = ["P(A) = 0.55", "P(B) = 0.35", "P(A, B) = 0.12"] }
"""
MACHINES = """
group.machine.p = { a = 0.55, b = 0.3, c = 0.15 }
table.faulty = { given = "machine", p = { a = 0.02, b = 0.035, c = 0.08 } }
"""
SCREENING = """
group.ill.p = 0.04
table.positive = { given = "ill", p = { true = 0.94, false = 0.12 } }
"""
SHOTS = "group.hit = { p = 0.3, repeat = 8 }\n"
PRIZE = "group.X.p = { 0 = 0.45, 1 = 0.3, 2 = 0.15, 5 = 0.1 }\n"
PAIR = """
[joint.pair]
of = ["X", "Y"]
p = { 0 = { 0 = 0.1, 1 = 0.25, 2 = 0.05 }, 1 = { 0 = 0.3, 1 = 0.1, 2 = 0.2 } }
"""
RAMP = 'variable.X = { density = "3 * X^2 / 8", where = "0 < X < 2" }\n'
WEATHER = """
[chain.weather]
start = "sun"
p = { sun = { sun = 0.8, rain = 0.2 }, rain = { sun = 0.35, rain = 0.65 } }
"""
SERIES = """
[process]
start = { won = 0, lost = 0 }
until = "won = 3 or lost = 3"
move = [{ p = 0.6, set = { won = "won + 1" } }, { p = "rest", set = { lost = "lost + 1" } }]
"""
MAIL = """
naive_bayes = { class = "kind", smoothing = 1 }
[data]
columns = ["kind", "link", "sender"]
rows = [
  ["spam", "yes", "new"], ["spam", "yes", "new"], ["spam", "no", "new"], ["spam", "yes", "known"],
  ["ham", "no", "known"], ["ham", "no", "known"], ["ham", "yes", "known"], ["ham", "no", "new"],
  ["ham", "no", "known"], ["ham", "no", "known"], ["ham", "yes", "new"],
]
"""
HEIGHTS = law("Normal(170, sd = 6)")
VOTES = law("Binomial(100, 0.36)")
CORRECTED = {"approximate": '"normal-corrected"'}

SLIPS = [
    # Counting
    (COMMITTEE, "ways()", perm(12, 4), "order"),
    (MEDALS, "ways()", comb(9, 3), "order"),
    (WORD, "ways()", factorial(6), "order"),
    (QUEUE, "ways(together(row, a, b))", factorial(5), "order"),
    (PIN, "ways()", perm(10, 4), "replacement"),
    (COMMITTEE, "ways(count(team = woman) >= 1)", 5 * comb(7, 3), "exactly-for-at-least"),
    (COMMITTEE, "ways(count(team = woman) >= 1)", 5 * comb(11, 3), "assumed-disjoint"),
    (COMMITTEE, "ways(count(team = woman) = 2)", comb(5, 2) + comb(7, 2), "counting-rule"),
    # Equally likely outcomes and the rules of probability
    (DICE, "P(sum(die) > 8)", F(15, 36), "boundary"),
    (DICE, "P(sum(die) = 7)", F(3, 21), "order"),
    (ROLLS, "P(count(die = 6) >= 1)", F(4, 6), "assumed-disjoint"),
    (ROLLS, "P(count(die = 6) >= 1)", f"{(5 / 6) ** 4:.3f}", "complement"),
    (SOCKS, "P(count(sock = black) = 2)", F(6 * 5 * 5, 11 * 10 * 9), "missing-coefficient"),
    (SOCKS, "P(count(sock = black) = 3)", f"{(6 / 11) ** 3:.4f}", "replacement"),
    (CLUBS, "P(A or B)", "0.9", "assumed-disjoint"),
    # Conditional probability
    (MACHINES, "P(faulty)", f"{(0.02 + 0.035 + 0.08) / 3:.3f}", "unweighted-mean"),
    (MACHINES, "P(machine = c | faulty)", "0.012", "joint-for-conditional"),
    (SCREENING, "P(ill | positive)", "94%", "inverse-conditional"),
    (SCREENING, "P(ill | positive)", f"{0.038 / 0.153:.4f}", "rounded-steps"),
    # Discrete variables
    (SHOTS, "P(count(hit) = 3)", f"{0.3**3 * 0.7**5:.5f}", "missing-coefficient"),
    (SHOTS, "P(count(hit) >= 2)", f"{binomial(8, 0.3, 2):.4f}", "exactly-for-at-least"),
    (SHOTS, "P(count(hit) <= 2)", f"{0.7**8 + binomial(8, 0.3, 1):.4f}", "boundary"),
    (PRIZE, "E(X)", 2, "unweighted-mean"),
    (PRIZE, "Var(X)", "3.4", "mean-square"),
    (PRIZE, "Var(3 * X + 2)", f"{3 * (3.4 - 1.1**2):.2f}", "false-linearity"),
    (law("Poisson(2.5)"), "P(X > 2)", f"{1 - poisson(2.5, 0) - poisson(2.5, 1):.4f}", "boundary"),
    (law("Geometric(0.2)"), "P(X = 4)", f"{0.8**4 * 0.2:.4f}", "boundary"),
    (PAIR, "Var(X + Y)", f"{0.24 + 1.35 - 0.85**2:.4f}", "assumed-independent"),
    # Continuous variables
    (law("Exponential(mean = 4)"), "P(X > 0.5)", f"{exp(-4 * 0.5):.4f}", "rate-for-mean"),
    (RAMP, "SD(X)", "0.15", "variance-for-sd"),
    (law("Normal(50, variance = 16)"), "P(X < 56)", table(6 / 16), "variance-for-sd"),
    (HEIGHTS, "P(X > 178)", f"{1 - table(8 / 6):.4f}", "table-rounding"),
    (HEIGHTS, "P(X > 179)", table(9 / 6), "complement"),
    # Limit theorems
    (law("Binomial(200, 0.01)"), "P(X = 3)", f"{poisson(2, 3):.4f}", "approximation"),
    (VOTES, "P(X <= 30)", f"{1 - table(6 / 4.8):.4f}", "continuity", CORRECTED),
    (VOTES, "P(X >= 42)", f"{1 - Phi(5.5 / sqrt(23.04)):.4f}", "approximation"),
    # Processes
    (WEATHER, "P(weather[2] = sun)", "0.64", None),
    (SERIES, "P(won = 3, lost = 1)", f"{binomial(4, 0.6, 3):.4f}", "order"),
    # Data
    (PEOPLE, "Var(foot | m)", "0.6875", "variance-convention"),
    (MAIL, "P(spam | link = yes, sender = new)", F(63, 79), "smoothing-convention"),
]
