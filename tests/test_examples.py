"""The examples in the source's docstrings."""

import doctest
from importlib import import_module

import pytest

from tests.samples import ROOT

MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "bayesspec").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_run(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
