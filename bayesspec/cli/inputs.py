"""The specs that a command was given."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from bayesspec.core.errors import UsageError
from bayesspec.language import Message
from bayesspec.spec.finding import SUFFIX, SpecPath, default_paths, find_specs, is_sheet

_EXIT_STATUS = {"passed": 0, "unchecked": 0, "failed": 1, "error": 2}


def named_specs(arguments: Namespace) -> list[SpecPath]:
    paths = arguments.paths or default_paths()
    if found := find_specs(paths):
        return found
    raise UsageError(Message("command.no-specs", suffix=SUFFIX, paths=", ".join(map(str, paths))))


def without_repeats(specs: Sequence[SpecPath], arguments: Namespace) -> list[SpecPath]:
    """Without the sheets that were found among specs, since they would repeat those problems."""
    named = set(arguments.paths)
    roots = {found.root for found in specs if not is_sheet(found.path)}
    return [f for f in specs if not is_sheet(f.path) or f.path in named or f.root not in roots]


def allowed_folders(arguments: Namespace) -> list[Path]:
    """The folders from which specs may read: the ones named, and the ones allowed."""
    return [*arguments.allow, *filter(Path.is_dir, getattr(arguments, "paths", ()))]


def exit_status(statuses: Iterable[str]) -> int:
    return max((_EXIT_STATUS[status] for status in statuses), default=0)
