"""Checking variants in terms of their parameters gives the verdicts of solving each one."""

from random import Random

import pytest

from bayesspec.core import limits
from bayesspec.variants import family, proofs
from bayesspec.variants.open_parameters import open_parameters
from tests.variants.problems import checked

MODEL = """
[group.status]
p = { ill = "a", well = "rest" }
[table.test]
given = "status"
p.ill = { pos = "b", neg = "rest" }
p.well = { pos = "c", neg = "rest" }
"""
POSITIVE = "(a*b + (1-a)*c)"
# Each model has the chances of `ill`, and of `pos` if ill and if well, that its answers are in.
MODELS = [
    MODEL,
    MODEL.replace('well = "rest"', 'well = "q"'),
    MODEL.replace('p = { ill = "a", well = "rest" }', 'counts = { ill = "a*c", well = "q*c" }'),
    MODEL.replace('well = "rest" }', 'well = "q" }\nnormalize = true'),
    MODEL.replace('"b", neg', '"b * (a - c) / (a - c)", neg'),
    MODEL.replace('"b", neg = "rest"', '"b", neg = "max(1 - b, a - 1/2)"'),
    """[joint.both]
of = ["status", "test"]
p.ill = { pos = "a*b", neg = "a*(1-b)" }
p.well = { pos = "q*c", neg = "rest" }
""",
]
COINS = '[group.coin]\np = { head = "b", tail = "rest" }\nrepeat = "n"\n'
ASKED = [
    ("P(pos)", POSITIVE),
    ("P(ill | pos)", f"a*b / {POSITIVE}"),
    ("P(pos | ill)", "b"),
    ("P(well | neg)", f"q*(1-c) / (1 - {POSITIVE})"),
    ("P(pos | ill) / P(pos | well)", "b/c"),
    ("(P(ill) - P(pos | well)) / (P(pos | ill) - P(pos | well))", "(a-c)/(b-c)"),
    ("P(count(coin = head) >= 1)", "1 - (1-b)^n"),
    ("P(count(coin = head) = 2)", "C(n, 2) * b^2 * (1-b)^(n-2)"),
    ("Var(count(coin = head))", "n*b*(1-b)"),
    ("P(count(coin = head) = 4*a)", ""),
    ("P(count(coin = head) > E(count(coin = head)))", ""),
    ("SD(count(coin = head))", "sqrt(n*b*(1-b))"),
    ("factorial(4 * P(ill))", ""),
    ("E(if(pos, a, 0))", f"a * {POSITIVE}"),
    ("P(pos) > 1/2", ""),
    ("argmax(status | pos)", ""),
    ("independent(ill, pos)", ""),
    ("dist(test)", {"pos": POSITIVE, "neg": f"1 - {POSITIVE}"}),
]
SLIPS = [
    *["{}"] * 6,
    "if(a = 1/2 and b = 1/4 and c = 3/4, 7, {})",
    "{} + max(0, a + b + c - 2)",
    "{} + (a - 1/4) * (a - 1/2) * (a - 3/4)",
    "({}) * (b - 2*a) / (b - 2*a)",
    "{} + floor(a + b) / 1000",
    "{} + abs(a - 1/4) / 1000",
]
EXTRAS = [
    *[""] * 6,
    "tolerance = { abs = 0.0003 }",
    'tolerance = { rel = "a / 1000" }',
    'wrong = ["c"]',
    'wrong = [{ answer = "1 - b", why = "No." }, 0.5]',
    'with = { c = "1 - a" }',
    "with = { n = 2 }",
]
REQUIRED = [
    *("a > 0 and b < 1", "a + c < 1", "b != c", "0 < c < 1", "a in [1/4, 1/2]", "b / c > 1"),
    *("P(pos) > 1/4", "P(ill | pos) < b", "factorial(4*c) > 1", "mod(8*a, 4) = 2", "low"),
]


def random_spec(random):
    def axis(name, value):
        low, high = random.choice([(0, 1), (0.25, 1.25), (0.25, 0.75), (-0.25, 0.75)])
        return f"{name} = {{ value = {value}, from = {low}, to = {high}, step = 0.25 }}\n"

    text = "[params]\n" + axis("a", 0.25) + axis("b", 0.75) + axis("c", 0.5) + 'q = "1 - a"\n'
    text += random.choice(["n = 3\n", "n = { value = 3, choices = [2, 3] }\n"])
    text += f"[variants]\nrequire = {random.sample(REQUIRED, random.randint(0, 2))}\n"
    text += '[define]\nlow = "a + b < 3/2"\n' + random.choice(MODELS) + COINS
    for ask, answer in random.sample(ASKED, random.randint(1, 2)):
        text += f'[[question]]\nask = "{ask}"\n'
        if isinstance(answer, dict):
            slip = random.choice(SLIPS).format
            text += f'expect = {{ pos = "{slip(answer["pos"])}", neg = "{answer["neg"]}" }}\n'
        elif answer:
            text += f'expect = "{random.choice(SLIPS).format(answer)}"\n{random.choice(EXTRAS)}\n'
    return text


def both_ways(base, monkeypatch, count="all"):
    monkeypatch.setattr(limits, "FAILURES_KEPT", 10**6)
    monkeypatch.setattr(proofs, "_FIRST_PROOFS", 10**6)
    found = []
    for least in (10**9, 0):
        monkeypatch.setattr(family, "_WORTH_A_PROOF", least)
        outcome = family.check_variants(base, count, 1)
        failures = [(v.form, v.verdict.status, len(v.undefined)) for v in outcome.failures]
        counts = (outcome.checked, outcome.failed, outcome.possible, outcome.with_expect)
        found.append((outcome.verdict.status, counts, failures))
    return found


@pytest.mark.parametrize("seed", range(30))
def test_proofs_give_the_verdicts_of_solving_each_variant(seed, monkeypatch):
    random = Random(seed)
    while not family.can_vary(base := checked(text := random_spec(random))):
        pass
    solved, proved = both_ways(base, monkeypatch, random.choice(["all", "all", 20]))
    assert proved == solved, text


RANGES = "".join(
    f"{name} = {{ value = 0.5, from = 0.05, to = 0.95, step = 0.05 }}\n" for name in "abc"
)
ONLY = "a = 0.15 and b = 0.9 and c = 0.35"


@pytest.mark.parametrize(
    ("old", "new", "size", "failed"),
    [
        ("", "", 19**3, 0),
        ('expect = "b"', f'expect = "if({ONLY}, 0, b)"', 19**3, 1),
        ('"c", neg', f'"if({ONLY}, 2, c)", neg', 19**3, 1),
        ('ill = "a"', f'ill = "if({ONLY}, 0, a)"', 19**3, 1),
        ("[group", f'[variants]\nrequire = ["not ({ONLY})"]\n[group', 19**3 - 1, 0),
    ],
    ids=["none", "wrong", "invalid", "undefined", "ruled out"],
)
def test_one_odd_variant_is_found_and_few_are_solved(old, new, size, failed, monkeypatch):
    text = f'[params]\n{RANGES}{MODEL}[[question]]\nask = "P(pos | ill)"\nexpect = "b"\n'
    built, build = [], family.VariantFamily._built
    monkeypatch.setattr(family.VariantFamily, "_built", lambda *a: built.append(a) or build(*a))
    outcome = family.check_variants(checked(text.replace(old, new)), "all", 0)
    assert (outcome.checked, outcome.with_expect >= size - 1, outcome.failed) == (
        size,
        True,
        failed,
    )
    for variant in outcome.failures:
        assert [v.written for v in variant.values.values()] == ["0.15", "0.9", "0.35"]
    assert len(built) < 200


@pytest.mark.parametrize(
    ("ask", "expect", "names"),
    [
        ("P(pos)", POSITIVE, "abc"),
        ("P(pos) + a", "a^2 + sqrt(b)", "ac"),
        ("E(if(pos, q, 0))", "2^c", "b"),
        ("SD(count(pos))", "a", ""),
    ],
)
def test_a_parameter_is_open_only_where_it_is_plain_arithmetic(ask, expect, names):
    asked = f'[[question]]\nask = "{ask}"\nexpect = "{expect}"\n'
    assert open_parameters(checked(f'[params]\n{RANGES}q = "1 - a"\n{MODEL}{asked}')) == {*names}
