import json
import os
from typing import NamedTuple

import pytest

from bayesspec.cli import main
from bayesspec.core.errors import UsageError


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Printing Chinese needs a system font, which only CI is sure to have."""
    try:
        return (yield)
    except UsageError as failure:
        if "no font" in str(failure) and not os.environ.get("CI"):
            pytest.skip(str(failure))
        raise


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def specs(self):
        return json.loads(self.out)["specs"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write_spec(folder):
    def write(text, name="problem"):
        path = folder / f"{name}.bayes.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


@pytest.fixture
def command(folder, capsys):
    """Runs `bayesspec` in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run
