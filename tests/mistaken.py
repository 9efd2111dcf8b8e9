"""Problems with seeded numbers, and the value of each mistake in them, worked out by formula."""

import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from bayesspec.check.answers import AnswerReader
from bayesspec.check.verdicts import check_source
from bayesspec.mistakes import Diagnoser
from bayesspec.spec.loader import loads
from tests.samples import question

PEOPLE = """\
[data]
columns = ["sex", "height", "weight", "foot"]
rows = [
  ["m", 6, 180, 12], ["m", 5.92, 190, 11], ["m", 5.58, 170, 12], ["m", 5.92, 165, 10],
  ["f", 5, 100, 6], ["f", 5.5, 150, 8], ["f", 5.42, 130, 7], ["f", 5.75, 150, 9],
]

[naive_bayes]
class = "sex"
gaussian = ["height", "weight", "foot"]
"""
URN = "[draw.ball]\nfrom = { red = 5, blue = 3 }\ntake = 3\n"


def screening(rate="0.013", hit="0.91", alarm="0.07"):
    return (
        f"[group.ill]\np = {rate}\n"
        f'[table.positive]\ngiven = "ill"\np = {{ true = {hit}, false = {alarm} }}\n'
    )


def verdict_of(model, ask, **keys):
    verdict = check_source(loads(model + question(ask, **keys), Path("problem.bayes.toml"), ()))
    assert verdict.status != "error", verdict.faults
    return verdict


class Asked:
    def __init__(self, model, ask, **keys):
        self.solved = verdict_of(model, ask, **keys).questions[0].solved
        self.diagnoser = Diagnoser(self.solved)

    def read(self, answer):
        return AnswerReader(self.solved.query.sort, {}).read(
            str(answer) if isinstance(answer, Fraction) else answer
        )

    def diagnose(self, answer):
        return self.diagnoser.diagnose(self.read(answer))

    def codes(self, answer):
        return [diagnosis.code for diagnosis in self.diagnose(answer)]


def figure(value, digits=5):
    return f"{float(value):.{digits - 1}e}"


def _decimal(rng, low, high):
    return Decimal(rng.randint(low, high)) / 1000


def causes(rng):
    priors = [_decimal(rng, 20, 200), _decimal(rng, 210, 400)]
    priors.append(1 - sum(priors))
    hits = [_decimal(rng, 600, 950), _decimal(rng, 200, 400), _decimal(rng, 11, 150)]
    rows = ", ".join(f"{s} = {p}" for s, p in zip("abc", hits, strict=True))
    model = (
        f'[group.line]\np = {{ a = {priors[0]}, b = {priors[1]}, c = "rest" }}\n'
        f'[table.bad]\ngiven = "line"\np = {{ {rows} }}\n'
    )
    p, h = [*map(Fraction, priors)], [*map(Fraction, hits)]
    right = p[0] * h[0] / sum(map(Fraction.__mul__, p, h))
    return model, "P(a | bad)", {
        "inverse-conditional": h[0],
        "base-rate-neglect": h[0] / sum(h),
        "joint-for-conditional": p[0] * h[0],
        "condition-ignored": p[0],
        "complement": 1 - right,
        "percent-scale": 100 * right,
    }  # fmt: skip


def urn(rng):
    red, blue, take = rng.randint(5, 12), rng.randint(13, 20), rng.randint(3, 5)
    replace = rng.random() < 0.5
    model = f"[draw.ball]\nfrom = {{ red = {red}, blue = {blue} }}\ntake = {take}\n"
    p = Fraction(red, red + blue)
    other = 1 - Fraction(math.comb(blue, take), math.comb(red + blue, take))
    return f"{model}replace = {str(replace).lower()}\n", "P(count(ball = red) >= 1)", {
        "replacement": other if replace else 1 - (1 - p) ** take,
        "assumed-disjoint": take * p,
    }  # fmt: skip


def facts(rng):
    a, b, both = (Fraction(rng.randint(*span), 101) for span in ((30, 39), (41, 49), (22, 27)))
    known = f'["P(A) = {a}", "P(B) = {b}", "P(A and B) = {both}"]'
    return f'[facts]\nevents = ["A", "B"]\nknown = {known}\n', "2 * P(A or B) - P(A | B)", {
        "assumed-disjoint": 2 * (a + b) - both / b,
        "assumed-independent": 2 * (a + b - a * b) - both / b,
        "inverse-conditional": 2 * (a + b - both) - both / a,
    }  # fmt: skip


def _cross_table(rng):
    w, x, y, z = (rng.randint(n, n + 9) for n in (11, 31, 53, 97))
    return (w, x, y, z), (
        '[data]\ncolumns = ["kind", "colour"]\n'
        f"counts.a = {{ red = {w}, blue = {x} }}\ncounts.b = {{ red = {y}, blue = {z} }}\n"
    )


def counts(rng):
    (w, x, y, z), model = _cross_table(rng)
    return model, "P(a | red)", {
        "inverse-conditional": Fraction(w, w + x),
        "joint-for-conditional": Fraction(w, w + x + y + z),
        "condition-ignored": Fraction(w + x, w + x + y + z),
    }  # fmt: skip


def classifier(rng):
    (w, x, y, z), model = _cross_table(rng)
    a, b = Fraction(w + 1, w + x + 2), Fraction(y + 1, y + z + 2)
    return model + '[naive_bayes]\nclass = "kind"\nsmoothing = 1\n', "P(a | red)", {
        "smoothing-convention": Fraction(w, w + y),
        "unnormalized-score": a * Fraction(w + x, w + x + y + z),
        "base-rate-neglect": a / (a + b),
        "inverse-conditional": a,
    }  # fmt: skip


def bells(rng):
    groups = {"a": rng.sample(range(1, 12), 3), "b": rng.sample(range(5, 25), 4)}
    rows = [[x, kind] for kind, xs in groups.items() for x in xs]
    model = (
        f'[data]\ncolumns = ["x", "kind"]\nrows = {rows}\n'
        '[naive_bayes]\nclass = "kind"\ngaussian = ["x"]\n'
    )
    xs = groups["a"]
    mean = sum(xs) / 3
    variance = sum((x - mean) ** 2 for x in xs) / 3
    density = math.exp(-((8 - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)
    return model, "score(a | x = 8)", {"variance-convention": 3 / 7 * density}


SHAPES = [causes, urn, facts, counts, classifier, bells]
