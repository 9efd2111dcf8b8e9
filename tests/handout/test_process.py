"""A process's solution takes the book's route, and its sheet leaves the modelling undone."""

import pytest

import bayesspec
from bayesspec.check.verdicts import check_file, check_source
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.spec.loader import loads
from tests.samples import ROOT, question
from tests.solve.process.test_answers import FROG, HALL, PIT, SIX

HOPS = """
[process]
start = { s = 0 }
until = "s >= 40"
move = [{ p = 0.5, set = { s = "s + 1" } }, { p = 0.5, set = { s = "s + 2" } }]
"""


def told(verdict, edition="solution", extent="full"):
    return " ".join(text.render(Handout(verdict, extent=extent).document(edition)).split())


def library(name):
    return check_file(ROOT / "specs" / "processes" / f"{name}.bayes.toml")


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("best-of-five-zh", ["前 4 局中恰有 2 次“甲胜”、2 次“乙胜”", "C₄²", "X 的分布列为"]),
        ("deuce", ["p₀ = 0.4p₋₁ + 0.6p₁", "p₂ = 1", "Conditioning on the next point"]),
        ("which-coin-ruined-her", ["(2⁶ − 2ⁱ) / (2⁶ − 1)", "Bayes' formula"]),
        ("two-canteens-zh", ["转移矩阵", "pₙ = 2/3 − 1/6 × (−0.2)ⁿ⁻¹"]),
        ("hire-bicycles", ["π⁽²⁾ = π⁽¹⁾P", "π_harbour = 0.2π_station + 0.2π_park"]),
        ("worn-blade", ["α₁(sharp) = 0.8 × 0.9", "β₂(worn)", "sharp → worn → worn"]),
    ],
)
def test_the_route_is_the_books(name, phrases):
    solution = told(library(name), extent="brief")
    assert [phrase for phrase in phrases if phrase not in solution] == []


@pytest.mark.parametrize(
    ("spec", "ask", "keys", "phrase"),
    [
        (FROG, "P(pad[inf] = left)", {}, "It has period 2"),
        (HALL, "stationary(place)", {}, "2 closed classes, {trap} and {a, b}"),
        (PIT, "E(steps)", {}, "maze → pit has positive probability"),
        (PIT, "P(place = pit)", {}, "holds only where it does stop"),
        (SIX, "E(steps)", {}, "is geometric"),
        (SIX, "P(steps <= 5)", {}, "By the complement"),
        (SIX, "P(steps <= 5)", {"method": '"list"'}, "There are 5 paths"),
        (HOPS, "P(s = 40)", {}, "pᵢ = 2/3 + 1/3 × (−0.5)ⁱ"),
    ],
)
def test_a_solution_says_why(tmp_path, spec, ask, keys, phrase):
    source = loads(spec + question(ask, **keys), tmp_path / "a.bayes.toml")
    assert phrase in told(check_source(source))


def test_the_sheet_shows_the_model_only_if_the_statement_lacks_a_probability():
    assert "matrix" not in told(library("hire-bicycles"), "student")
    source = (ROOT / "specs/processes/deuce.bayes.toml").read_text("utf-8")
    lacking = source.replace("with probability 0.6", "more often than not")
    assert "becomes" not in bayesspec.loads(source).solve(edition="student").render("md").decode()
    assert "becomes" in bayesspec.loads(lacking).solve(edition="student").render("md").decode()


def test_an_infinite_mean_can_be_set_as_multiple_choice(tmp_path):
    source = loads(PIT + question("E(steps)", choices=4), tmp_path / "a.bayes.toml")
    options = Handout(check_source(source)).options(0)
    assert (len(options), sum(option.is_right for option in options)) == (4, 1)
    assert "infinite" in told(check_source(source), "student")
