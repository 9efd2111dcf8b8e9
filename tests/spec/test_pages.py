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


def valued_queries(name):
    """Each row of a table of values, with the last spec that the page has shown."""
    for part in page(name).split("```toml\n")[1:]:
        spec, _, prose = part.partition("```")
        for table in re.findall(r"(?m)^\| (?:query \| value|式子 \| 值) .*\n((?:\|.*\n)+)", prose):
            yield from (pytest.param(spec, *row, id=f"{name}: {row[0]}") for row in rows(table))


@pytest.mark.parametrize(
    ("spec", "query", "value"),
    [row for name in ("queries", "queries.zh", "counting", "laws") for row in valued_queries(name)],
)
def test_query(spec, query, value):
    assert value_text(asker(spec)(query)) == value


@pytest.mark.parametrize(("typed", "mended"), rows(page("errors").partition("## Slips")[2]))
def test_slip(typed, mended):
    assert any(f"write `{mended}`" in fault.message for fault in faults_of(typed))


def test_the_sample_error():
    text = '\n\n[group.status]\np = { carrier = 3%, healthy = "rest" }'
    assert f"{faults_of(text, Path('germ.bayes.toml'))[0]}\n" == example("errors", "text")


def test_every_code_is_listed():
    listed = rows(page("errors").partition("## Slips")[0])
    assert [code for code, _ in listed] == list(get_args(Code))
    assert [code for code in get_args(Code) if f"`{code}`" not in page("format.zh")] == []


def test_network(tmp_path):
    (tmp_path / "garden.bif").write_text(example("networks", "bif"))
    (tmp_path / "a.bayes.toml").write_text(example("networks", "toml"))
    assert check_file(tmp_path / "a.bayes.toml").status == "passed"
