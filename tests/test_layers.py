"""The shape of the package: layers, no import cycles, small folders and unique class names."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from tests.samples import ROOT

LAYERS = [
    *("language", "core", "numbers", "query", "spec", "datasets", "solve", "document", "check"),
    *("mistakes", "variants", "figures", "handout", "formats", "results", "publish"),
    *("marking", "api", "cli", "pytest_plugin"),
]
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "bayesspec").rglob("*.py")
}
TREES = {module: ast.parse(path.read_text("utf-8")) for module, path in PATHS.items()}


def imported(module):
    """Every module of ours that it imports, in a function or for types alone too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in PATHS)
        elif isinstance(node, ast.ImportFrom) and node.module in PATHS:
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in PATHS else node.module for member in members)


def layer_of(module):
    return module.split(".")[1]


def test_every_package_is_a_layer():
    assert {layer_of(module) for module in PATHS if "." in module} == {*LAYERS, "__main__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    own = [module for module in PATHS if "." in module and layer_of(module) == layer]
    assert [
        (m, other) for m in own for other in imported(m) if layer_of(other) not in allowed
    ] == []


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: set(imported(module)) for module in PATHS}).static_order()
    assert len(list(order)) == len(PATHS)


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in PATHS.values() if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}


def test_each_class_name_is_used_once():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    uses = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in uses.items() if count > 1] == []
