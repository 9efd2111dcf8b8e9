"""`bayesspec new`."""

import json
from argparse import Namespace
from pathlib import Path

from bayesspec.core.errors import UsageError
from bayesspec.core.text import harmless
from bayesspec.language import DEFAULT, FOLDER, Message
from bayesspec.spec.finding import SHEET_SUFFIX, SUFFIX, find_specs, is_sheet

_LISTED = 10


def run(arguments: Namespace) -> int:
    name = arguments.name.removesuffix(".toml").removesuffix(".bayes").removesuffix(".sheet")
    if not Path(name).name or Path(name).name[0] == "." or name.endswith(("/", "\\")):
        raise UsageError(Message("command.bad-name", name=arguments.name))
    kind = "sheet" if is_sheet(Path(arguments.name)) else arguments.kind
    path = Path(name + (SHEET_SUFFIX if kind == "sheet" else SUFFIX))
    starter = (FOLDER / (arguments.lang or DEFAULT) / "starters" / f"{kind}.toml").read_bytes()
    if kind == "sheet":
        starter = starter.replace(b"    # PROBLEMS\n", _specs_beside(path).encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        raise UsageError(Message("command.already-there", path=path)) from None
    try:
        with file:
            file.write(starter)
    except BaseException:
        path.unlink()
        raise
    quoted = f'"{path}"' if " " in str(path) else path
    commands = "".join(f"\n  bayesspec {command} {quoted}" for command in ("check", "report"))
    print(harmless(f"Wrote {path}. Edit it, then run:{commands}"))
    return 0


def _specs_beside(sheet: Path) -> str:
    """The lines that list the specs in a new sheet's folder."""
    found = find_specs([sheet.parent]) if sheet.parent.is_dir() else []
    names = [f.path.relative_to(sheet.parent).as_posix() for f in found if not is_sheet(f.path)]
    if not names:
        raise UsageError(Message("sheets.nothing-to-bind", folder=sheet.parent))
    return "".join(f"    {json.dumps(name, ensure_ascii=False)},\n" for name in names[:_LISTED])
