"""The algebra of unknowns, against trying values one by one."""

import random
from fractions import Fraction
from itertools import product

import pytest

import bayesspec
from bayesspec.core.errors import SpecError
from bayesspec.numbers.values import UNDETERMINED

GRID = [Fraction(n, 4) for n in range(-8, 9)]


def polynomial(choose, names):
    """Its text, and itself as a function."""
    monomials = ["1", *names, *map("*".join, product(names, repeat=2))]
    terms = [(choose.randint(-3, 3), choose.choice(monomials)) for _ in range(3)]

    def value(at):
        def term(c, monomial):
            for name in monomial.split("*"):
                c *= at.get(name, 1)
            return c

        return sum(term(*each) for each in terms)

    return " + ".join(f"({c})*{monomial}" for c, monomial in terms), value


@pytest.mark.parametrize("seed", range(14))
def test_bounds_and_comparisons_hold_at_every_point_of_a_grid(seed):
    choose = random.Random(seed)
    names = ["x", "y"][: 1 + seed % 2]
    (condition, meets), (quantity, value) = (polynomial(choose, names) for _ in range(2))
    known = [*(f"-2 <= {name} <= 2" for name in names), f"{condition} >= 0"]
    points = [dict(zip(names, at, strict=True)) for at in product(GRID, repeat=len(names))]
    values = [value(at) for at in points if meets(at) >= 0]
    text = f"unknowns = {{ real = {names}, known = {known} }}\ngroup.c.p = 0.5"
    try:
        problem = bayesspec.loads(text)
        low, high = (Fraction(problem.ask(f"{side}({quantity})")) for side in ("lower", "upper"))
    except SpecError as failure:
        assert (failure.faults[0].code, values) == ("inconsistent-facts", [])
        return
    assert all(low - 1e-12 <= each <= high + 1e-12 for each in values)
    if len(set(values)) > 3:
        assert low > min(values) - 4 and high < max(values) + 4
    for level in {min(values), max(values)} if values else ():
        truths = {each > level for each in values}
        assert problem.ask(f"{quantity} > {level}") in (
            UNDETERMINED,
            *(truths if len(truths) == 1 else ()),
        )


@pytest.mark.parametrize("seed", [*range(8), 13, 71, 77, 99])
def test_a_formula_in_an_index_gives_each_index_its_value(seed):
    choose = random.Random(seed)
    rows = [
        f'p.{state} = {{ {choose.choice("ab")} = "{choose.randint(0, 4)}/4", c = "rest" }}'
        for state in "ab"
    ]
    last = choose.choice(["c = 1", 'a = "1/3", c = "rest"'])
    chain = "\n".join(['[chain.w]\nstart = "a"', *rows, f"p.c = {{ {last} }}"])
    query = choose.choice(
        ["P(w[n] = c)", "E(count(w[1..n] = c))", "P(w[n] = c, w[n + 2] = c)", "P(time(w = c) > n)"]
    )
    opened = bayesspec.loads(f'unknowns = {{ whole = ["n"], known = ["n >= 1"] }}\n{chain}')
    try:
        formula = str(opened.ask(query))
    except SpecError as failure:
        assert "no formula in `n`" in str(failure)
        return
    for n in (1, 2, 3, 40):
        fixed = bayesspec.loads(f"params.n = {n}\n{chain}")
        assert float(fixed.ask(formula)) == pytest.approx(float(fixed.ask(query)), rel=1e-12)


def test_a_comparison_that_alternates_is_never_decided_by_one_index():
    text = """
unknowns = { real = ["p"], whole = ["n"], known = ["0 < p < 1", "n >= 1"] }
chain.w = { start = "a", p.a = { a = "p", b = "rest" }, p.b = { b = "p", a = "rest" } }
"""
    problem = bayesspec.loads(text)
    assert problem.ask("P(w[n] = a) > 1/2", assume=["p > 1/2"]) is True
    assert problem.ask("P(w[n] = a) > 1/2", assume=["p < 1/2", "n <= 9"]) is UNDETERMINED
    with pytest.raises(SpecError, match="unsupported"):
        problem.ask("P(w[n] = a) > 1/2", assume=["p < 1/2"])


PARTS = "p|q|n|1 - p|2p - 1|p - q|n + 1|-3/4|(1 - p)^(n - 2)|(2/5)^n|(-1/2)^(n + 1)|(-sqrt(2))^n"
PARTS += "|exp(-2p)|sqrt(p)|n!|(n - 2)!|Phi((1 - p)/q)|ln(p)|p^n"


@pytest.mark.parametrize("seed", range(30))
def test_a_formula_as_it_is_written_has_the_value_of_the_query(seed):
    choose = random.Random(seed)
    a, b, c, d = (f"({choose.choice(PARTS.split('|'))})" for _ in range(4))
    query = f"({a} {choose.choice('+-*')} {b}) {choose.choice('*/')} {c} {choose.choice('+*')} {d}"
    known = ["1/2 < p < 1", "0 < q < 1/2", "n >= 2"]
    opened = f'unknowns = {{ real = ["p", "q"], whole = ["n"], known = {known} }}\ngroup.c.p = 0.5'
    fixed = bayesspec.loads('params = { p = "5/7", q = "2/9", n = 5 }\ngroup.c.p = 0.5')
    formula = str(bayesspec.loads(opened).ask(query))
    assert float(fixed.ask(formula)) == pytest.approx(float(fixed.ask(query)), rel=1e-12)
