"""Marking a class, in which nearly every student has other numbers in every problem."""

import csv
import operator
import sys
from collections.abc import Iterator
from fractions import Fraction
from math import comb
from pathlib import Path
from statistics import median

from benchmarks.results import Comparison, Failure, Growth
from benchmarks.running import Bench

STUDENTS, GOAL_SECONDS, _CORES = 1_000, 10, 2
EXAM = {
    "exam.sheet.toml": 'problems = ["test.bayes.toml", "urn.bayes.toml", "shots.bayes.toml"]',
    "test.bayes.toml": """
statement = "{{ a }} carry a germ. A test finds {{ b }} of them, and flags {{ c }} others."
params.a = { value = 0.03, from = 0.01, to = 0.4, step = 0.01 }
params.b = { value = 0.9, from = 0.7, to = 0.99, step = 0.01 }
params.c = { value = 0.05, from = 0.01, to = 0.2, step = 0.01 }
group.status.p = { carrier = "a", healthy = "rest" }
table.positive = { given = "status", p = { carrier = "b", healthy = "c" } }
question = [
  { ask = "P(carrier and positive)", text = "How likely is a carrier who is flagged?" },
  { ask = "P(positive)", text = "How likely is a flag?" },
  { ask = "P(carrier | positive)", text = "How likely is a flag to be right?" },
  { ask = "P(healthy | not positive)", text = "How likely is a pass to be right?" },
]
""",
    "urn.bayes.toml": """
statement = "An urn holds {{ r }} red balls, {{ g }} green and {{ w }} white. Three are drawn."
params.r = { value = 5, from = 4, to = 33 }
params.g = { value = 4, from = 3, to = 32 }
params.w = { value = 3, from = 2, to = 21 }
draw.ball = { from = { red = "r", green = "g", white = "w" }, take = 3 }
question = [
  { ask = "P(count(ball = red) = 0)", text = "How likely is no red?" },
  { ask = "P(count(ball = red) >= 1)", text = "How likely is some red?" },
  { ask = "P(count(ball = red) = 2)", text = "How likely are two reds?" },
]
""",
    "shots.bayes.toml": """
statement = "Each of {{ n }} shots hits with probability {{ p }}."
params.n = { value = 5, from = 4, to = 15 }
params.p = { value = 0.3, from = 0.1, to = 0.9, step = 0.001 }
group.hit = { p = "p", repeat = "n" }
question = [
  { ask = "P(count(hit) = 2)", text = "How likely are two hits?" },
  { ask = "E(count(hit))", text = "Find the mean number of hits." },
  { ask = "Var(count(hit))", text = "Find its variance." },
]
""",
}
# What lists the forms is no part of the time.
_FORMS = """import bayesspec, json, sys
forms = bayesspec.load(sys.argv[1]).variants(int(sys.argv[2]), seed=int(sys.argv[3]))
params = ({k: str(v) for p in form.problems for k, v in p.params.items()} for form in forms)
print(json.dumps([[form.form, each] for form, each in zip(forms, params)]))
"""


def answers(params: dict[str, str]) -> list[tuple[Fraction, Fraction]]:
    """Each question's right answer, and what a common mistake gives."""
    a, b, c, p = (Fraction(params[name]) for name in "abcp")
    r, g, w, n = (int(params[name]) for name in "rgwn")
    positive, share = a * b + (1 - a) * c, Fraction(r, r + g + w)
    none, two = (Fraction(comb(r, k) * comb(g + w, 3 - k), comb(r + g + w, 3)) for k in (0, 2))
    return [
        (a * b, a * positive),
        (positive, 1 - positive),
        (a * b / positive, b),
        ((1 - a) * (1 - c) / (1 - positive), 1 - c),
        (none, (1 - share) ** 3),
        (1 - none, 1 - (1 - share) ** 3),
        (two, 3 * share**2 * (1 - share)),
        (comb(n, 2) * p**2 * (1 - p) ** (n - 2), p**2 * (1 - p) ** (n - 2)),
        (n * p, n * (1 - p) + 1),
        (n * p * (1 - p), n * p),
    ]


def write_class(bench: Bench, sheet: Path, size: int) -> tuple[Path, list[bool]]:
    """Of the answers, 70% are right, 15% a common mistake, 10% a stray number and 5% blank."""
    forms = bench.run(sys.executable, "-c", _FORMS, sheet, size, bench.seed()).json()
    ids = [f"{n}.{k}" for n, count in enumerate((4, 3, 3), start=1) for k in range(1, count + 1)]
    rows, are_right = [["student", "form", *ids]], []
    for number, (form, params) in enumerate(forms):
        cells = []
        for right, mistaken in answers(params):
            stray = right * Fraction(bench.random.randint(50, 95), 100)
            value = bench.random.choices([right, mistaken, stray, None], [70, 15, 10, 5])[0]
            spellings = [str(value), f"{float(value or 0):#.6g}", f"P ≈ {float(value or 0):#.4g}"]
            # A written 1.000 means exactly 1, so it is no way to spell 0.99999.
            spellings = [each for each in spellings if "1.000" not in each] or [str(value)]
            cells.append("" if value is None else bench.random.choice(spellings))
            are_right.append(value == right)
        rows.append([f"s{number}", form, *cells])
    path = sheet.with_name(f"{size}.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path, are_right


def marking(bench: Bench) -> Iterator[Comparison | Growth]:
    sheet = bench.write_all(EXAM) / "exam.sheet.toml"

    def seconds(size: int, passes: int) -> float:
        table, are_right = write_class(bench, sheet, size)
        runs = [
            bench.bayesspec("mark", sheet, table, "--out", bench.new_folder(), "--json")
            for _ in range(passes)
        ]
        statuses = [a["status"] for s in runs[0].json()["students"] for a in s["answers"]]
        found = [status == "right" for status in statuses]
        # Now and then a mistake gives the right answer, to the digits written.
        if "review" in statuses or not all(map(operator.ge, found, are_right)):
            raise Failure("marking: a right answer was not marked right")
        if sum(found) > 1.005 * sum(are_right):
            raise Failure("marking: wrong answers were marked right")
        return median(run.seconds for run in runs)

    usual = seconds(STUDENTS, bench.passes(3))
    work = "`mark` of 1,000 students × 10 questions, with feedback pages"
    allowed = GOAL_SECONDS * (_CORES if bench.cpu else 1)
    yield Comparison(work, usual, f"{GOAL_SECONDS} s on {_CORES} cores", allowed, 1)
    if not bench.quick:
        yield Growth("`mark`", "1,000 and 10,000 students", usual, seconds(10 * STUDENTS, 1))
