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
BOXES = """
[chain.box]
first = 1
start = { 1 = 0.2, 2 = 0.4, 3 = 0.4 }
p.1 = { 1 = 0.5, 2 = 0.2, 3 = 0.3 }
p.2 = { 1 = 0.3, 2 = 0.5, 3 = 0.2 }
p.3 = { 1 = 0.2, 2 = 0.3, 3 = 0.5 }
[table.red]
given = "box"
p = { 1 = 0.5, 2 = 0.4, 3 = 0.7 }
"""
SEEN = "red[1..4] = [true, false, true, false]"
BOLD = """
[process]
start = { money = 3 }
until = "money = 0 or money = 8"
move = [
  { label = "a win", p = 0.4, set = { money = "money + min(money, 8 - money)" } },
  { label = "a loss", p = 0.6, set = { money = "money - min(money, 8 - money)" } },
]
"""
DECIDER = """
[process]
start = { a = 0, b = 0 }
until = "a = 3 or b = 3"
move = [
  { p = "if(steps = 4, 1/2, 2/3)", set = { a = "a + 1" } },
  { p = "rest", set = { b = "b + 1" } },
]
"""
UMBRELLAS = """
[process]
start = { here = 2 }
move = [
  { when = "here = 0", set = { here = 2 } },
  { when = "here > 0", p = 0.3, set = { here = "3 - here" } },
  { when = "here > 0", p = 0.7, set = { here = "2 - here" } },
]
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
        (BOXES, f"P({SEEN})", {"method": '"backward"'}, "0.2 × 0.5 × β₁(1) + 0.4 × 0.4 × β₁(2)"),
        (BOXES, f"P(box[2] = 3, box[3] = 2 | {SEEN})", {}, "α₂(3) × 0.3 × 0.4 × β₃(2)"),
        (BOXES, f"P(box[1..4] = [3, 2, 2, 2], {SEEN})", {}, "0.4 × 0.7 × 0.3 × 0.6 × 0.5 × 0.4"),
        (BOXES, "E(count(box[1..3] = 1))", {}, "By linearity"),
        (BOXES, "P(box[2] = 1)", {}, "the box at step n"),
        (BOXES, "P(box[1] = 3 | red[1])", {}, "(0.4 × 0.7) / (0.2 × 0.5 + 0.4 × 0.4 + 0.4 × 0.7)"),
        (BOXES, "P(count(red[1..3]) = 2)", {}, "(box, the number of times so far that Rₙ occurs)"),
        (BOLD, "P(money = 8)", {}, "3 → 6 → 8; 3 → 6 → 4 → 8"),
        (DECIDER, "P(a = 3, b = 2)", {}, "C(4, 2) × (2/3)² × (1/3)² × 1/2"),
        (UMBRELLAS, "stationary(here)", {}, "P = (0 0 1; 0 0.7 0.3; 0.7 0.3 0)"),
        ('statement = "It takes 3 hours or 5 hours."' + SIX, "E(steps)", {}, "number of steps"),
        ('statement = "Today he rolls once."' + SIX, "E(steps)", {}, "number of days"),
    ],
)
def test_a_solution_says_why(tmp_path, spec, ask, keys, phrase):
    source = loads(spec + question(ask, **keys), tmp_path / "a.bayes.toml")
    assert phrase in told(check_source(source))


def test_the_sheet_shows_the_model_only_if_the_statement_lacks_a_probability():
    assert "matrix" not in told(library("hire-bicycles"), "student")
    source = (ROOT / "specs/processes/deuce.bayes.toml").read_text("utf-8")
    lacking = source.replace("with probability 0.6", "more often than not")
    assert (
        "goes up by" not in bayesspec.loads(source).solve(edition="student").render("md").decode()
    )
    assert "goes up by" in bayesspec.loads(lacking).solve(edition="student").render("md").decode()


def test_an_infinite_mean_can_be_set_as_multiple_choice(tmp_path):
    source = loads(PIT + question("E(steps)", choices=4), tmp_path / "a.bayes.toml")
    options = Handout(check_source(source)).options(0)
    assert (len(options), sum(option.is_right for option in options)) == (4, 1)
    assert "infinite" in told(check_source(source), "student")


def test_a_decision_about_a_chain_needs_an_index(tmp_path):
    def decided(given):
        losses = "loss.keep = { 1 = 0, 2 = 5, 3 = 10 }\nloss.sell = { 1 = 4, 2 = 4, 3 = 4 }\n"
        spec = f'{BOXES}[decision]\ngiven = "{given}"\n{losses}{question("decide(red[1])")}'
        return check_source(loads(spec, tmp_path / "a.bayes.toml"))

    # Keeping risks (5 × 0.16 + 10 × 0.28) / 0.54, which is more than 4.
    assert "The action of least risk is sell." in told(decided("box[1]"))
    (fault,) = decided("box").faults
    assert (fault.code, fault.key) == ("bad-query", ("decision", "given"))
