"""The specs and sheets under the paths that a user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

SUFFIX, SHEET_SUFFIX = ".bayes.toml", ".sheet.toml"
_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__")


class SpecPath(NamedTuple):
    """A spec file, and the folder that was named to find it (or else its own)."""

    path: Path
    root: Path


def is_sheet(path: Path) -> bool:
    return path.name.lower().endswith(SHEET_SUFFIX)


def name_of(path: Path) -> str:
    return path.name.removesuffix(SUFFIX).removesuffix(SHEET_SUFFIX).removesuffix(".toml")


def default_paths() -> list[Path]:
    return [Path("specs") if Path("specs").is_dir() else Path()]


def find_specs(paths: Iterable[Path]) -> list[SpecPath]:
    """Each once, in a fixed order. A path that is not a folder is taken for a spec."""
    found: dict[str, SpecPath] = {}
    for path in paths:
        is_folder = os.path.isdir(path)
        for file in _under(path) if is_folder else [path]:
            found.setdefault(
                os.path.abspath(file), SpecPath(file, path if is_folder else path.parent)
            )
    return list(found.values())


def _under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_SEARCHED)
        # Editors and macOS leave hidden companions, such as `.#a.bayes.toml`, beside a file.
        names = [n for n in files if n.endswith((SUFFIX, SHEET_SUFFIX)) and n[0] != "."]
        yield from (Path(parent, name) for name in sorted(names))
