"""`bayesspec new`."""

from argparse import Namespace
from pathlib import Path

from bayesspec.core.errors import UsageError
from bayesspec.core.text import harmless
from bayesspec.language import DEFAULT, FOLDER, Message
from bayesspec.spec.finding import SUFFIX


def run(arguments: Namespace) -> int:
    name = arguments.name.removesuffix(".toml").removesuffix(".bayes")
    if not Path(name).name or Path(name).name[0] == "." or name.endswith(("/", "\\")):
        raise UsageError(Message("command.bad-name", name=arguments.name))
    path = Path(name + SUFFIX)
    starter = (
        FOLDER / (arguments.lang or DEFAULT) / "starters" / f"{arguments.kind}.toml"
    ).read_bytes()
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
