"""Answers derived by hand, their worked solutions, and what is refused."""

import json
import math
import re
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import mpmath
import pytest
from scipy.integrate import quad

import bayesspec
from bayesspec import cli
from bayesspec.check.typed import read_typed
from bayesspec.check.verdicts import check_source
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.closed.functions import exp, power
from bayesspec.query.tree import Const
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.loader import loads
from tests.samples import ROOT
from tests.solve.laws.shorthand import is_close, problem, text_of
from tests.solve.laws.textbook import PROBLEMS


def asking(model, ask, expect=None, more=""):
    answer = (
        "" if expect is None else f"expect = {expect if expect[0] in '{[' else json.dumps(expect)}"
    )
    return f"{text_of(model)}[[question]]\nask = {json.dumps(ask)}\n{answer}\n{more}\n"


@pytest.mark.parametrize("name", PROBLEMS)
def test_textbook_problems_and_their_steps(name):
    """Writing the solution compares each of its steps with the solver."""
    model, questions = PROBLEMS[name]
    loaded = bayesspec.loads(text_of(model) + "".join(asking("", *each) for each in questions))
    assert [q.question.ask for q in loaded.check().questions if q.status != "passed"] == []
    text = str(loaded.solve(lang="zh" if len(name) % 2 else "en"))
    assert "#" not in text.replace("\n#", "")


@pytest.mark.parametrize(
    ("model", "ask"),
    [
        ("Z ~ N(0, 1)", "P(Z > 30)"),
        ("K ~ Poisson(1)", "P(K >= 200)"),
        ("K ~ Poisson(0.000001)", "P(K >= 300)"),
    ],
)
def test_far_tails_keep_their_digits(model, ask):
    mp = mpmath.MPContext()
    mp.dps = 30
    mean, least = ("1", 200) if "200" in ask else ("0.000001", 300)
    tail = mp.ncdf(-30) if "Z" in ask else mp.gammainc(least, 0, mp.mpf(mean), regularized=True)
    assert abs(mp.mpf(str(problem(model).ask(ask))) / tail - 1) < 1e-15


@pytest.mark.parametrize(
    ("model", "ask", "expect"),
    [
        ("X ~ 1 / (pi * (1 + X^2)) on -inf < X < inf; Y ~ N(0, 1)", "E(XY)", "undefined"),
        ("X ~ U(-1, 2)", "E(1 / X^2)", "infinite"),
        ("X ~ U(0, 1)", "E(ln(X) / X)", "-infinite"),
        ("X ~ Poisson(2)", "E(1 / X)", "undefined"),
        ("X ~ N(0, 1)", "E(sqrt(X))", "undefined"),
        ("X ~ N(0, 1)", "E(sqrt(X)^2 | X > 0)", "sqrt(2 / pi)"),
        ("X ~ U(0, 1); Y ~ U(0, 1)", "P(X < 1/2 | X = Y)", "undefined"),
        ("X ~ U(0, 1); Y ~ U(0, 1)", "P(X < 1/2 | X + Y = 1)", "undefined"),
        ("X ~ U(0, 1); Y ~ U(0, 1)", "E(Y | X = 2)", "undefined"),
        ("X ~ Poisson(2)", "E(X | X = 1/2)", "undefined"),
        ("X ~ Binomial(5000, 0)", "P(X = 0)", "1"),
        ("N ~ Poisson(3); M | N ~ Binomial(N, 1)", "P(M = 2)", "9 * exp(-3) / 2"),
        ("X ~ exp(-X^4) on -inf < X < inf !", "E(X^2)", "Gamma(3/4) / Gamma(1/4)"),
        (
            'group.s = { outcomes = "1..3", weight = "exp(-s)" }',
            "P(s = 1)",
            "1 / (1 + exp(-1) + exp(-2))",
        ),
        ('group.s = { outcomes = "0..1 by 0.25", weight = "s" }', "E(s)", "3/4"),
        (
            'X ~ B(2, 0.5); draw.b = { given = "X", from = { 0 = [1], 1 = [1, 2], 2 = [2] } }',
            "P(b = 2)",
            "1/2",
        ),
        (
            "X[3] ~ U(0, 1); "
            'table.T = { given = "X > 1/2", repeat = 3, p = { true = 1, false = 0.5 } }',
            "P(count(T) = 3)",
            "27/64",
        ),
        (
            'group.g.p = { go = 0.5, stop = 0.5 }; variable.W = { given = "g", law = '
            '{ go = "DiscreteUniform(0, 0)", stop = "Exponential(mean = 1)" } }',
            "P(go | W = 0)",
            "1",
        ),
    ],
)
def test_corners(model, ask, expect):
    loaded = bayesspec.loads(asking(model, ask, expect))
    assert loaded.check().status == "passed"
    assert str(loaded.solve())


@pytest.mark.parametrize(
    ("expect", "status"),
    [
        ("Gamma(2, rate = 1/3)", "passed"),
        ("Gamma(2, scale = 3)", "passed"),
        ("Gamma(2, rate = 0.333)", "passed"),
        ('{ "t > 0" = "t * exp(-t / 3) / 9" }', "passed"),
        ("Gamma(2, rate = 3)", "failed"),
        ("Exponential(mean = 6)", "failed"),
        ('{ "t > 0" = "t * exp(-t / 3) / 3" }', "failed"),
        ('{ "0 < t < 900" = "t * exp(-t / 3) / 9" }', "failed"),
        ("Gamma(2, 3)", "error"),
    ],
)
def test_a_law_as_an_answer(expect, status):
    spec = asking("X[2] ~ Exponential(mean = 3)", "dist(sum(X))", expect)
    assert bayesspec.loads(spec).check().status == status


@pytest.mark.parametrize(
    ("model", "code", "words"),
    [
        ("X ~ Normal(0, 4)", "schema", "`Normal(mean, sd = …)`"),
        ("X ~ Exponential(2)", "schema", "rate = …"),
        ("X ~ Hypergeometric(9, 4, 2)", "schema", "population = …"),
        ("X ~ Poison(2)", "schema", "did you mean `Poisson`"),
        ("X ~ Binomial(2.5, 0.5)", "schema", "whole"),
        ("X ~ Binomial(5, 1.5)", "bad-probability", "0 <= p <= 1"),
        ("X ~ N(1, sd = -1)", "schema", "sd > 0"),
        ("t ~ N(0, 1); X | t ~ Binomial(5, t)", "bad-probability", "parents"),
        ("t ~ U(0, 1); X ~ Binomial(5, t)", "schema", "`given`"),
        ("X | Y ~ Poisson(Y); Y | X ~ Poisson(X)", "cycle", "→"),
        ("X ~ X on 0 < X < 2", "not-a-partition", "integrates to 2"),
        ("X ~ 1 / X on X > 1 !", "not-a-partition", "inf"),
        ("K ~ pmf 1 / 2^K on K >= 0", "not-a-partition", "sum to 2"),
        ("X ~ 4X - 1 on 0 < X < 1", "bad-probability", "negative"),
        ("X ~ cos(X) + X / 9 on 0 < X < 9 !", "bad-probability", "negative"),
        ("X ~ cdf X^2 / 4 on 0 < X < 1", "not-a-partition", "comes to 1/4"),
        ("X ~ cdf 3X - 2X^2 on 0 < X < 1", "bad-probability", "falls"),
        ("t ~ U(1, 2); X | t ~ 1 on 0 < X < t", "not-a-partition", "integrates to t"),
        ('X ~ Poisson(1); table.T = { given = "X", p = { 0 = 0.5 } }', "missing-row", "endlessly"),
        ('group.g.outcomes = "0..1 by 0.3"', "schema", "whole steps"),
        ('group.g = { outcomes = "0..3", weight = "1 / g" }', "bad-probability", "g = 0"),
        ('variable.X = { law = "N(0, 1)", density = "1" }', "schema", "exactly one"),
    ],
)
def test_a_faulty_law_is_refused_with_its_place(model, code, words):
    with pytest.raises(bayesspec.SpecError) as caught:
        problem(model)
    (fault,) = caught.value.faults
    assert (fault.code, fault.line > 0) == (code, True)
    assert words in fault.message


@pytest.mark.parametrize(
    ("law", "ask", "expect"),
    [
        ("normal", "P(count(coin) >= 60)", "1 - Phi(2)"),
        ("normal-corrected", "P(count(coin) > 60)", "1 - Phi(2.1)"),
        ("normal-corrected", "P(count(coin) = 50)", "2Phi(0.1) - 1"),
        ("normal", "P(abs(count(coin) / 100 - 0.5) < 0.1)", "2Phi(2) - 1"),
        ("normal", "quantile(count(coin), 0.9)", "50 + 5invPhi(0.9)"),
        ("poisson", "P(count(coin) < 2)", "51exp(-50)"),
    ],
)
def test_approximations_apply_to_groups_too(law, ask, expect):
    spec = asking("group.coin = { p = 0.5, repeat = 100 }", ask, expect, f'approximate = "{law}"')
    assert bayesspec.loads(spec).check().status == "passed"
    assert "the exact law gives" in str(bayesspec.loads(spec).solve())


def test_a_density_that_defeats_the_integrator_gets_a_number_or_a_refusal():
    def wiggly(x):
        return math.exp(math.sin(x**3)) * x**x

    mean = quad(lambda x: x * wiggly(x), 0, 2)[0] / quad(wiggly, 0, 2)[0]
    assert is_close(problem("X ~ exp(sin(X^3)) * X^X on 0 < X < 2 !").ask("E(X)"), mean, 8)
    spike = 10**6 * 2 * math.gamma(1.25) / 1000
    ask = problem("X ~ 1 + 10^6 * exp(-10^12 * (X - 0.3)^4) on 0 < X < 1 !").ask
    assert is_close(ask("P(X < 0.5)"), (0.5 + spike) / (1 + spike))
    with pytest.raises(bayesspec.SpecError, match="unsupported"):
        problem("X ~ 2 + sin(1 / X) on 0 < X < 1 !")


def test_python_gets_plain_numbers_and_json_the_closed_form(write_spec, command):
    spec = asking("X ~ Poisson(2)", "P(X <= 1)")
    assert type(bayesspec.loads(spec).ask("P(X <= 1)")) is Decimal
    assert type(bayesspec.loads(spec).check().questions[0].solved.value) is Decimal
    assert bayesspec.loads(spec).ask("P(X = 0 | X <= 1)") == Fraction(1, 3)
    (record,) = command("check", "--json", write_spec(spec)).specs[0]["questions"]
    assert (record["value"], record["exact"]) == ("0.40600584971", "3 * exp(-2)")


def test_a_parameter_may_be_a_letter(tmp_path):
    model = "params.p = 0.5; X ~ Binomial(20, p); K ~ Poisson(p)"
    source, p = loads(text_of(model), tmp_path / "a.bayes.toml"), letter("p")
    built = BuiltProblem(source.spec, source.folders, {"p": Const(p)})
    assert built.answer(built.bind("P(X = 2)").expr) == 190 * p * p * power(1 - p, 18)
    assert built.answer(built.bind("Var(X)").expr) == 20 * p * (1 - p)
    assert built.answer(built.bind("P(K > 0)").expr) == 1 - exp(-p)


def test_common_problems_import_nothing_heavy():
    model = "X ~ N(1, sd = 2); K ~ Poisson(3); W ~ W * exp(-W) on W > 0"
    script = (
        f"import bayesspec, sys; p = bayesspec.loads({text_of(model)!r}); "
        "[str(p.solve(q)) for q in ('P(X > 2)', 'quantile(X, 0.9)', 'P(K > 2)', 'Var(W)')]; "
        "print({'sympy', 'mpmath', 'numpy', 'flint'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert run.stdout == "set()\n"


LIFETIME = "X ~ Exponential(mean = 2); L ~ N(10, sd = 2)"


@pytest.mark.parametrize(
    ("ask", "typed", "is_right"),
    [
        ("P(X > 4)", "e⁻²", True),
        ("P(X > 4)", "1/e^2 ≈ 0.135", True),
        ("P(X > 4)", "1e-2", False),
        ("P(L > 13)", "1-Φ(1.5)", True),
        ("SD(L / sqrt(2))", "√2", True),
        ("dist(2L + 1)", "Y ~ N(21, 4²)", True),
        ("dist(2L + 1)", "N(21, 2²)", False),
        ("dist(X)", "Exp(rate = 0.5)", True),
    ],
)
def test_a_student_types_a_closed_form_or_a_law_as_on_paper(ask, typed, is_right):
    (question,) = check_source(loads(asking(LIFETIME, ask), ROOT / "a.bayes.toml")).questions
    assert read_typed(typed, question).answer.matches(question.solved.value) is is_right


def test_a_density_is_exported_and_practised(tmp_path):
    spec, bank = tmp_path / "a.bayes.toml", tmp_path / "bank.xml"
    asks = ["dist(sqrt(X))", "E(pi * L^2)", "P(X > 20000)"]
    spec.write_text(text_of(LIFETIME) + "".join(asking("", ask) for ask in asks))
    assert not cli.main(["export", str(spec), "--to", "moodle", "--out", str(bank)])
    first = next(
        q for q in ElementTree.parse(bank).iter("question") if q.get("type") == "numerical"
    )
    asked = first.findtext("questiontext/text")
    y = float(re.search(r"density at \D*([\d.]+)", asked)[1])
    assert float(first.findtext("answer[@fraction='100']/text")) == pytest.approx(
        y * math.exp(-y * y / 2), abs=1e-3
    )
    assert not cli.main(
        ["report", str(spec), "--edition", "practice", "--out", str(tmp_path / "o")]
    )
