"""Keyed into a calculator, each line of figures gives the result that is printed after it."""

import json
import random
from dataclasses import fields, is_dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from math import comb

import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation
from bayesspec.document.plain_maths import formula
from bayesspec.handout.handout import Handout
from tests.samples import LIBRARY, question

FINE = Context(prec=60)
PI = Fraction("3.14159265358979323846264338327950288419716939937510")
FUNCTIONS = {m.Words("exp"): FINE.exp, m.Words("ln"): FINE.ln}


class NotFigures(Exception):
    pass


def through(function, x):
    return Fraction(function(FINE.divide(x.numerator, x.denominator)))


def keyed(maths):
    match maths:
        case m.Digits(digits):
            return Fraction(digits.replace(",", "").rstrip("%")) / (100 if "%" in digits else 1)
        case m.Letter("π"):
            return PI
        case m.Bold(body) | m.Fenced(body, "(" | "["):
            return keyed(body)
        case m.Ratio(top, bottom) if keyed(bottom):
            return keyed(top) / keyed(bottom)
        case m.Binomial(n, k):
            return Fraction(comb(int(keyed(n)), int(keyed(k))))
        case m.Root(radicand, None):
            return through(FINE.sqrt, keyed(radicand))
        case m.Scripted(base, None, power):
            return keyed(base) ** keyed(power)
        case m.Row(parts):
            terms, parts = [Fraction(1)] * (parts[0] != m.Sign("−")), iter(parts)
            for part in parts:
                if part in (m.Sign("+"), m.Sign("−")):
                    terms.append(Fraction(1 if part.sign == "+" else -1))
                elif part in FUNCTIONS:
                    terms[-1] *= through(FUNCTIONS[part], keyed(next(parts)))
                elif part != m.Sign("×"):
                    terms[-1] *= keyed(part)
            return sum(terms)
    raise NotFigures


def within(node, kind):
    if isinstance(node, kind):
        yield node
    elif isinstance(node, tuple | list):
        for part in node:
            yield from within(part, kind)
    elif is_dataclass(node):
        yield from within([getattr(node, field.name) for field in fields(node)], kind)


def lines_checked(path):
    count = 0
    for equation in within(Handout(check_file(path), "en").document("solution"), Equation):
        if not equation.chain or {sign for sign, _ in equation.chain} - {"=", "≈"}:
            continue
        *lines, result = [equation.left, *(maths for _, maths in equation.chain)]
        for line in lines:
            try:
                value, shown = keyed(line), keyed(result)
            except NotFigures:
                continue
            if equation.chain[-1][0] == "≈":
                digits = next(within(result, m.Digits)).digits
                is_fraction = any(within(result, m.Ratio))
                places = 5 if is_fraction else len(Decimal(digits).as_tuple().digits)
                rounding = Context(prec=places, rounding=ROUND_HALF_UP).plus
                value, shown = through(rounding, value), through(rounding, shown)
            assert value == shown, f"{formula(line)} is not {formula(result)}"
            count += 1
    return count


def test_the_library():
    counts = {path.name: lines_checked(path) for path in LIBRARY}
    assert counts["height-weight-foot.bayes.toml"] > 15


@pytest.mark.parametrize("seed", range(16))
def test_random_measurements(write_spec, seed):
    rng = random.Random(seed)
    size, places = rng.choice([9, 12, 45]), rng.choice([0, 2, 7])

    def number(centre):
        return round(rng.gauss(centre, 9), places)

    rows = [
        ["abc"[n % 3], rng.choice("uv"), number(20 * (n % 3)), number(900)] for n in range(size)
    ]
    spec = f'[data]\ncolumns = ["kind", "f", "x", "y"]\nrows = {json.dumps(rows)}\n'
    spec += '[naive_bayes]\nclass = "kind"\ngaussian = ["x", "y"]\nsmoothing = 1\n'
    seen = f"u, x = {number(20)}, y = {number(900)}"
    queries = [f"P(a | {seen})", f"score(c | {seen})", f"Var(if(b, 6, 1) | {seen})", "SD(x | a)"]
    queries += ["Var(y | u)", "Cov(x, y | b)", "E(y | a) - E(y | b)", "ln(score(a | x = 3))"]
    assert lines_checked(write_spec(spec + "".join(map(question, queries)))) > 25
