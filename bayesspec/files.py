"""Which files a spec may read: a spec from someone else must not reach the rest of the disk."""

import re
from collections.abc import Iterable
from pathlib import Path

from bayesspec.errors import error, nearest

_NETWORK = re.compile(r"[a-zA-Z][\w+.-]+:|[\\/]{2}")


class Folders:
    """The spec's own folder, and the others that the user has named or allowed."""

    def __init__(self, home: Path, allowed: Iterable[Path] = ()) -> None:
        self.home, self.allowed = home, tuple(allowed)
        # What a live preview must watch, whether or not it is there yet.
        self.sought: set[Path] = set()

    def find(self, name: str) -> Path:
        """The existing local file that a spec calls `name`."""
        if _NETWORK.match(name) or "\0" in name:
            raise error(
                "bad-data",
                f"`{name}` is not a local file, and nothing is read from the network; "
                "save a copy beside the spec and give its name",
            )
        path = self.home / name.replace("\\", "/")
        try:
            real = path.resolve()
            roots = (self.home, Path.cwd(), *self.allowed)
            if not any(real.is_relative_to(root.resolve()) for root in roots):
                raise error(
                    "bad-data",
                    f"`{name}` is outside the spec's folder and the current one; "
                    "move it beside the spec, or pass --allow with its folder",
                )
            self.sought.add(path)
            if real.is_file():
                return path
            siblings = sorted(p.name for p in real.parent.glob(f"*{path.suffix[:9]}"))
        except (OSError, RuntimeError, ValueError) as failure:
            raise error("bad-data", f"cannot open `{name}`: {failure}; check the name") from None
        remedy = nearest(path.name, siblings) if siblings else "name it relative to the spec"
        raise error("bad-data", f"there is no file `{name}`; {remedy}")
