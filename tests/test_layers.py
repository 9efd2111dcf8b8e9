import ast

import pytest

from tests.samples import ROOT

LAYERS = [
    *("errors", "limits", "files", "values", "arithmetic"),
    *("query", "spec", "solve", "check", "report", "export"),
    *("api", "cli", "collection", "plugin"),
]
# A spec's text is checked by the code that sets it.
EXCEPTIONS = {"check": [("wording.py", "report")]}
PACKAGE = ROOT / "bayesspec"


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "bayesspec":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("bayesspec."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    assert paths
    upward = [(p.name, name) for p in paths for name in imported(p) if name not in allowed]
    assert upward == EXCEPTIONS.get(layer, [])
