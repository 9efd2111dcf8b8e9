"""The pytest plugin. It loads in every pytest run, so it imports nothing until it meets a spec."""

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    name = file_path.name
    if not name.endswith((".bayes.toml", ".sheet.toml")) or name.startswith("."):
        return None
    from bayesspec.pytest_plugin.collection import SheetFile, SpecFile

    kind = SheetFile if name.endswith(".sheet.toml") else SpecFile
    return kind.from_parent(parent, path=file_path)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bayesspec", "probability specs")
    group.addoption(
        "--bayes-allow",
        action="append",
        default=[],
        metavar="DIR",
        help="let specs read data files from this folder too",
    )
    group.addoption(
        "--bayes-variants",
        type=_variant_count,
        metavar="N|all",
        help="also test so many variants of each spec",
    )
    group.addoption(
        "--bayes-seed", type=int, default=0, metavar="S", help="which variants (default: 0)"
    )


def _variant_count(text: str) -> int | str:
    from bayesspec.cli.arguments import variant_count

    return variant_count(text)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "bayesspec: a question of a *.bayes.toml spec")
