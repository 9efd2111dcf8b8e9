from xml.etree import ElementTree

import pytest

from tests.samples import BROKEN, MODEL, RIGHT, WRONG, question


@pytest.fixture
def bank(pytester):
    specs = {
        "right": 'tags = ["bayes", "全概率", "base rate", "skip"]\n'
        + RIGHT
        + question("1", id='"b"'),
        "wrong": WRONG,
        "broken": BROKEN + question("2"),
        "unreadable": "[group",
        "flawed": 'expect_error = "not-a-partition"\n' + BROKEN,
    }
    for name, text in specs.items():
        (pytester.path / f"{name}.bayes.toml").write_text(text, "utf-8")
    return pytester


def test_each_question_is_a_test_and_a_broken_file_is_one(bank):
    result = bank.runpytest("-v", "--junitxml=out.xml", "--strict-markers")
    result.assert_outcomes(passed=2, failed=3, skipped=1)
    result.stdout.fnmatch_lines_random(["right.bayes.toml::b SKIPPED*", "*computed*297/782*"])
    result.stdout.no_fnmatch_line("*Traceback*")
    assert len(ElementTree.parse(bank.path / "out.xml").findall(".//testcase")) == 6


@pytest.mark.parametrize(
    "choice", [["-m", "全概率"], ["-k", "全概率"], ["-m", "bayes and base_rate"]]
)
def test_tags_select(bank, choice):
    bank.runpytest(*choice).assert_outcomes(passed=1, skipped=1, deselected=4)


def test_one_question_can_be_named(bank):
    bank.runpytest("right.bayes.toml::1").assert_outcomes(passed=1)


def test_a_bank_spreads_over_workers(bank):
    bank.runpytest_subprocess("-n", "2").assert_outcomes(passed=2, failed=3, skipped=1)


def test_other_peoples_runs_import_nothing_heavy(pytester):
    (pytester.path / "pyproject.toml").write_text("# not a spec\n")
    (pytester.path / "model.toml").write_text(MODEL)
    pytester.makepyfile("""
        import sys

        def test_modules():
            assert "bayesspec.pytest_plugin" in sys.modules
            assert not {"pydantic", "jinja2", "pandas", "bayesspec.solve"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
