from fractions import Fraction

import pytest

import bayesspec
from tests.samples import BROKEN, MODEL, RIGHT

WITH_RATE = "[params]\nrate = 0.03\n" + MODEL.replace("0.03", '"rate"')


def test_a_query_has_an_exact_value(write_spec):
    assert bayesspec.load(write_spec(RIGHT)).ask("P(carrier | positive)") == Fraction(297, 782)


@pytest.mark.parametrize("rate", [0.1, Fraction(1, 10), "10%"])
def test_a_keyword_changes_a_parameter(rate):
    value = bayesspec.loads(WITH_RATE).ask("P(carrier | positive)", rate=rate)
    assert value == Fraction(99, 99 + 45)


def test_errors_are_raised_with_their_faults():
    with pytest.raises(bayesspec.SpecError, match=r":2:\d+: not-a-partition"):
        bayesspec.loads(BROKEN)
    with pytest.raises(bayesspec.SpecError, match=r"unknown-name.*`positive`"):
        bayesspec.loads(RIGHT).ask("P(postive)")


def test_a_solution_prints_displays_and_saves(folder):
    solution = bayesspec.loads(WITH_RATE).solve("P(carrier | positive)", lang="zh", rate=0.5)
    assert "99/104" in repr(solution)
    assert "贝叶斯公式" in solution._repr_html_()
    solution.save("out/answer.md")
    assert "全概率公式" in (folder / "out/answer.md").read_text("utf-8")
    assert solution.render("html").startswith(b"<!doctype html>")


def test_a_data_frame_stands_in_for_rows():
    import pandas as pd

    frame = pd.DataFrame({"kind": ["a", "a", "b"], "x": [0.1, 0.2, None]})
    problem = bayesspec.loads("", data=frame)
    assert (problem.ask("P(a)"), problem.ask("E(x)")) == (Fraction(2, 3), Fraction(3, 20))
