"""The examples of the pages on queries, networks and errors."""

import re
from pathlib import Path
from typing import get_args

import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.core.errors import Code
from bayesspec.numbers.spelling import value_text
from tests.spec.specs import asker, faults_of


def page(name):
    return (Path(__file__).parents[2] / "docs" / f"{name}.md").read_text("utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def rows(text):
    """The first two cells of each row that begins with code."""
    found = re.findall(r"^\| `(.+?)` \| `?(.+?)`? \|", text, re.MULTILINE)
    assert found
    return [(first.replace("\\|", "|"), second) for first, second in found]


@pytest.mark.parametrize(("query", "value"), rows(page("queries")))
def test_query(query, value):
    assert value_text(asker(example("queries", "toml"))(query)) == value


@pytest.mark.parametrize(("query", "value"), rows(page("counting")))
def test_count(query, value):
    assert value_text(asker(example("counting", "toml"))(query)) == value


@pytest.mark.parametrize(("typed", "mended"), rows(page("errors").partition("## Slips")[2]))
def test_slip(typed, mended):
    assert any(f"write `{mended}`" in fault.message for fault in faults_of(typed))


def test_the_sample_error():
    text = '\n\n[group.status]\np = { carrier = 3%, healthy = "rest" }'
    assert f"{faults_of(text, Path('germ.bayes.toml'))[0]}\n" == example("errors", "text")


def test_every_code_is_listed():
    listed = rows(page("errors").partition("## Slips")[0])
    assert [code for code, _ in listed] == list(get_args(Code))


def test_network(tmp_path):
    (tmp_path / "garden.bif").write_text(example("networks", "bif"))
    (tmp_path / "a.bayes.toml").write_text(example("networks", "toml"))
    assert check_file(tmp_path / "a.bayes.toml").status == "passed"
