"""Specs of any size, each with an expected answer that is derived here."""

import json
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import comb, factorial, perm, prod
from random import Random

from benchmarks import problems
from benchmarks.problems import question


def _near(value: Fraction | float) -> str:
    return f"~{float(value):.8e}"


def _expecting(spec: str, value: Fraction) -> str:
    return f'{spec}expect = "{_near(value)}"\n'


def tosses(random: Random, count: int) -> str:
    heads = count // 2 + random.randint(1, 20)
    ways, total = comb(count, heads), 0
    for more in range(heads, count + 1):
        total, ways = total + ways, ways * (count - more) // (more + 1)
    model = f'[group.coin]\noutcomes = ["head", "tail"]\nrepeat = {count}\n'
    ask = f"P(count(coin = head) >= {heads})"
    return _expecting(model + question(ask), Fraction(total, 2**count))


def dice(random: Random, count: int) -> str:
    """The ways to fall short of the total are counted by inclusion and exclusion."""
    total = 7 * count // 2 + random.randint(1, 30)
    short = sum(
        (-1) ** k * comb(count, k) * comb(total - 1 - 6 * k, count)
        for k in range((total - 1 - count) // 6 + 1)
    )
    return _expecting(problems.dice(count, total), 1 - Fraction(short, 6**count))


def birthdays(random: Random, people: int) -> str:
    """The year grows with the crowd, or a shared day would soon be certain."""
    days = random.choice([365, 366]) * people // 100
    shared = 1 - Fraction(perm(days, people), days**people)
    return _expecting(problems.birthdays(people, days), shared)


def hand(random: Random, cards: int) -> str:
    """A quarter of a deck that has as many ranks as the hand has cards."""
    of_thirteen = random.choice([[3, 2, 2, 2, 1, 1, 1, 1], [2, 2, 2, 2, 1, 1, 1, 1, 1]])
    pattern = sorted(of_thirteen * (cards // 13), reverse=True)
    ranks = perm(cards, len(pattern)) // prod(map(factorial, Counter(pattern).values()))
    hands = ranks * prod(comb(4, size) for size in pattern)
    return _expecting(problems.hand(cards, pattern, cards), Fraction(hands, comb(4 * cards, cards)))


def chain(random: Random, length: int) -> str:
    """Each variable depends on the one before, so the query needs them all."""
    start = random.randint(1, 99) / 100
    model, joint, marginal = [f"[group.v0]\np = {start}\n"], 1.0, start
    for n in range(1, length):
        stay, enter = random.randint(90, 99) / 100, random.randint(1, 10) / 100
        model.append(
            f'[table.v{n}]\ngiven = "v{n - 1}"\np = {{ true = {stay}, false = {enter} }}\n'
        )
        joint, marginal = (p * stay + (1 - p) * enter for p in (joint, marginal))
    return "".join(model) + question(
        f"P(v0 | v{length - 1})", expect=_near(start * joint / marginal)
    )


def separate_tests(random: Random, count: int) -> str:
    """Each question is about a condition and a test of its own."""
    model, asked = [], []
    for n in range(count):
        prior, hit, alarm = problem = problems.Screening.drawn(random)
        rates = f"{{ true = {hit / 100}, false = {alarm / 100} }}"
        model.append(f"group.ill{n}.p = {prior / 100}\n")
        model.append(f'table.test{n} = {{ given = "ill{n}", p = {rates} }}\n')
        asked.append(question(f"P(ill{n} | test{n})", expect=problem.answer()))
    return "".join(model + asked)


def _facts(events: list[str], known: list[str]) -> str:
    return f"[facts]\nevents = {json.dumps(events)}\nknown = {json.dumps(known)}\n"


def events(random: Random, count: int) -> str:
    """With only neighbours' overlaps known, all can be as likely as the least of those."""
    names = [f"e{n}" for n in range(count)]
    overlaps = {pair: random.randint(25, 40) for pair in pairwise(names)}
    known = [f"P({name}) = {random.randint(40, 60)}%" for name in names]
    known += [f"P({a} and {b}) = {percent}%" for (a, b), percent in overlaps.items()]
    most = Fraction(min(overlaps.values()), 100)
    return _facts(names, known) + question(f"upper(P({' and '.join(names)}))", expect=most)


def facts_questions(random: Random, count: int) -> str:
    """Each question assumes its own overlap, so none can reuse another's working."""
    a, b = random.randint(40, 60), random.randint(40, 60)
    asked = (
        question(
            "P(A | A or B)",
            assume=[f"P(A and B) = {both / 1000}"],
            expect=Fraction(10 * a, 10 * (a + b) - both),
        )
        for both in random.sample(range(200, 400), count)
    )
    return _facts(["A", "B"], [f"P(A) = {a}%", f"P(B) = {b}%"]) + "".join(asked)


def text(random: Random, length: int) -> str:
    """Training texts and a text to classify, each of this length, drawn as the first class is."""
    vocabulary = [f"w{n}" for n in range(length // 5)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    ham, spam, case = (
        " ".join(random.choices(words, weights, k=length))
        for words in (vocabulary, vocabulary[::-1], vocabulary)
    )
    return f"""[data]
columns = ["words", "kind"]
rows = [["{ham}", "ham"], ["{spam}", "spam"]]

[naive_bayes]
class = "kind"
multinomial = ["words"]
smoothing = 1
{question(f'argmax(kind | words = "{case}")', expect="ham")}"""


def _measured_classes(count: int) -> str:
    """Class n has the values 10n − 1 and 10n + 1, so the nearest centre wins."""
    rows = [[10 * n + gap, f"k{n}"] for n in range(count) for gap in (-1, 1)]
    return f"""data = {{ columns = ["x", "kind"], rows = {rows} }}
naive_bayes = {{ class = "kind", gaussian = ["x"] }}
"""


def classes(random: Random, count: int) -> str:
    nearest = random.randrange(count)
    ask = f"argmax(kind | x = {10 * nearest + 2})"
    return _measured_classes(count) + question(ask, expect=f"k{nearest}")


def tested_rows(random: Random, count: int) -> str:
    rows = [[random.randrange(-4, 15), random.choice(["k0", "k1"])] for _ in range(count)]
    # A tie, at 5, goes to the first class.
    right = sum(kind == f"k{int(x > 5)}" for x, kind in rows)
    asked = question("accuracy()", expect=f"{right}/{count}")
    return f"{_measured_classes(2)}evaluation.rows = {rows}\n{asked}"


def screenings(random: Random, count: int, with_mistakes: bool = False) -> str:
    """One screening question at so many different base rates."""
    base = problems.Screening.drawn(random)
    spec = base.varying_spec().partition("\n[[question]]")[0]
    for thousandths in random.sample(range(1, 200), count):
        prior = Fraction(thousandths, 10)
        mistakes = [Fraction(base.hit, 100), prior * base.hit / 10_000, "0.123456"]
        spec += question(
            "P(carrier | positive)",
            text=f"Suppose that {thousandths} people in 1,000 carry it. Is a positive a carrier?",
            expect=base._replace(prior=prior).answer(),
            wrong=mistakes * with_mistakes,
        )
        spec += f"with.prior = {thousandths / 1000}\n"
    return spec


def ruin(random: Random, states: int) -> str:
    """A fair game from i of n lasts i(n - i) bets on average."""
    start = random.randrange(states // 3, states // 2)
    moves = '[{ p = 0.5, set = { s = "s + 1" } }, { p = 0.5, set = { s = "s - 1" } }]'
    spec = f'[process]\nstart.s = {start}\nuntil = "s = 0 or s = {states}"\nmove = {moves}\n'
    return spec + question("E(steps)", expect=start * (states - start))


def filtering(random: Random, steps: int) -> str:
    """The chance of rain on the last day, given on which days an umbrella was seen."""
    seen, rain = [random.random() < 0.5 for _ in range(steps)], 0.5
    for umbrella in seen:
        rain = 0.7 * rain + 0.3 * (1 - rain)
        wet, dry = (0.9, 0.2) if umbrella else (0.1, 0.8)
        rain = rain * wet / (rain * wet + (1 - rain) * dry)
    spec = """[chain.weather]
start = { rain = 0.5, sun = 0.5 }
p = { rain = { rain = 0.7, sun = 0.3 }, sun = { rain = 0.3, sun = 0.7 } }
[table.umbrella]
given = "weather"
p = { rain = 0.9, sun = 0.2 }
"""
    ask = f"P(weather[{steps}] = rain | umbrella[1..{steps}] = {json.dumps(seen)})"
    return spec + question(ask, expect=_near(rain))
