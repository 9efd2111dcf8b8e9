"""`bayesspec new`."""

from argparse import Namespace
from pathlib import Path

from bayesspec.cli.terminal import harmless
from bayesspec.core.errors import UsageError
from bayesspec.spec.finding import SUFFIX

STARTERS = Path(__file__).with_name("starters")


def run(arguments: Namespace) -> int:
    name = arguments.name.removesuffix(".toml").removesuffix(".bayes")
    if not Path(name).name or Path(name).name[0] == "." or name.endswith(("/", "\\")):
        raise UsageError(f"`{arguments.name}` cannot name a spec; give a name such as `first`")
    path = Path(name + SUFFIX)
    starter = (STARTERS / f"{arguments.kind}.{arguments.lang or 'en'}.toml").read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        raise UsageError(f"`{path}` is already there; choose another name") from None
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
