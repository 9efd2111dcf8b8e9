"""Writes files whole or not at all, and never overwrites or removes one that is not ours.

Each file ends in a comment with the hash of the rest, so it vouches for itself in any clone, and
stops being ours as soon as someone edits it. The comment may go on to give the file's `origin`, a
hash of what it was made from. A handout's `files` are as `formats.render` gives them: names
relative to the output folder, the main file first. A CSV has no comments, so a hidden file beside
it holds its hash.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from bayesspec.core.errors import UsageError
from bayesspec.formats import FORMATS, MARKUP_COMMENT, figures_folder
from bayesspec.language import Message

_TEXT = {
    **{f".{name}": entry.comment for name, entry in FORMATS.items() if entry.comment},
    **dict.fromkeys([".svg", ".xml"], MARKUP_COMMENT),
    ".txt": b"\n// %s\n",
}
# Readers of these formats skip what follows the end of the data.
_BINARY = dict.fromkeys([".pdf", ".png", ".jpg", ".gif", ".webp"], b"\n%% %s\n")
_ZIP_END, _ZIP_END_SIZE = b"PK\x05\x06", 22
_FIGURE = re.compile(r"\d+\.\w+")
_ORIGIN, _TAIL_SIZE = re.compile(rb"bayesspec \w{16} from (\w{16})\W*$"), 80
_TEMPORARY = ".bayesspec-%s.tmp"


@contextmanager
def locked(folder: Path, on_waiting: Callable[[], object]) -> Iterator[None]:
    """One run at a time. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(path := folder / ".handouts.lock")
    with _reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            on_waiting()
            held = lock.acquire()
    with held:
        try:
            _delete(list(folder.glob(_TEMPORARY % "*")), folder)
            yield
        finally:
            with suppress(OSError):  # on Windows, the library removes it
                path.unlink()


def write(folder: Path, files: Mapping[str, bytes], origin: str = "") -> list[Path]:
    """Brings one handout up to date, and returns the paths that had to be written."""
    with _reporting(folder):
        changed = _changed(folder, files, origin)
        for path in changed:
            if os.path.lexists(path) and not is_ours(path):
                raise UsageError(Message("command.not-ours", path=path))
        _replace(changed, folder)
        _delete(_leftovers(folder, next(iter(files)), files), folder)
        return list(changed)


def write_file(path: Path, content: bytes) -> bool:
    """Writes one file, such as a question bank. False if it was already up to date."""
    return bool(write(path.parent, {path.name: content}))


def stale(folder: Path, files: Mapping[str, bytes], origin: str = "") -> list[Path]:
    """The paths that `write` would create, change, remove or refuse. Nothing is written."""
    with _reporting(folder):
        return [*_changed(folder, files, origin), *_leftovers(folder, next(iter(files)), files)]


def remove(folder: Path, name: str) -> list[Path]:
    """Removes the handout `STEM.EXT` and its figures, as far as they are ours."""
    with _reporting(folder):
        path = _inside(folder, name)
        if os.path.lexists(path) and not is_ours(path):
            return []  # an edited handout still needs its figures
        doomed = ([path] if path.exists() else []) + _leftovers(folder, name, {})
        _delete(doomed, folder)
        return doomed


def origin_of(folder: Path, name: str) -> str:
    """A handout's origin, if it has one; `mixed` if its figures have another."""
    origin = _origin(folder / name)
    is_mixed = any(_origin(path) != origin and is_ours(path) for path in _figures(folder, name))
    return "mixed" if is_mixed else origin


def _origin(path: Path) -> str:
    if not path.is_file() or not os.access(path, os.R_OK):
        return ""
    with path.open("rb", buffering=0) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_SIZE))
        return found[1].decode() if (found := _ORIGIN.search(file.read())) else ""


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise UsageError(
            Message("command.cannot-write", folder=folder, strerror=failure.strerror or failure)
        ) from None


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if not Path(os.path.realpath(path.parent)).is_relative_to(os.path.realpath(folder)):
        raise UsageError(Message("command.leads-out", path=path, folder=folder))
    return path


def _changed(folder: Path, files: Mapping[str, bytes], origin: str) -> dict[Path, bytes]:
    wanted = {_inside(folder, name): content for name, content in files.items()}
    wanted |= {_voucher(p): _vouching(c) for p, c in wanted.items() if p.suffix == ".csv"}
    marked = {path: _marked(path, content, origin) for path, content in wanted.items()}
    return {path: content for path, content in marked.items() if _read(path) != content}


def _voucher(table: Path) -> Path:
    return table.with_name(f".{table.name}.txt")


def _vouching(content: bytes) -> bytes:
    return sha256(content.replace(b"\r", b"")).hexdigest().encode()


def _figures(folder: Path, name: str) -> list[Path]:
    figures = folder / figures_folder(name)
    if figures == folder or figures.is_symlink() or not figures.is_dir():
        return []
    return [path for path in figures.iterdir() if _FIGURE.fullmatch(path.name)]


def _leftovers(folder: Path, name: str, kept: Mapping[str, bytes]) -> list[Path]:
    return sorted(filter(is_ours, {*_figures(folder, name)} - {folder / each for each in kept}))


def _read(path: Path) -> bytes | None:
    if path.is_symlink() or not path.is_file():
        return None
    return _as_committed(path, path.read_bytes())


def _as_committed(path: Path, content: bytes) -> bytes:
    """Git may check a text file out with CRLF."""
    has_returns = path.suffix.lower() in _TEXT and b"\r" in content
    return re.sub(rb"\r+\n", b"\n", content) if has_returns else content


def _mark(content: bytes, origin: str) -> bytes:
    return f"bayesspec {sha256(content).hexdigest()[:16]}{origin and f' from {origin}'}".encode()


def _marked(path: Path, content: bytes, origin: str) -> bytes:
    content = _as_committed(path, content)
    if content[-_ZIP_END_SIZE:].startswith(_ZIP_END):
        mark = _mark(content, origin)
        return content[:-2] + len(mark).to_bytes(2, "little") + mark
    comment = _comment(path, content)
    return content + comment % _mark(content, origin) if comment else content


def _comment(path: Path, content: bytes) -> bytes | None:
    suffix = ".xml" if content.startswith(b"<?xml") else path.suffix.lower()
    return _TEXT.get(suffix) or _BINARY.get(suffix)


def is_ours(path: Path) -> bool:
    content = _read(path)
    if not content:
        return False
    if path.suffix == ".csv":
        return (_read(_voucher(path)) or b"").startswith(_vouching(content))
    blank = _mark(b"", origin := _origin(path))
    if content[-len(blank) - _ZIP_END_SIZE :].startswith(_ZIP_END):
        return content == _marked(path, content[: -len(blank) - 2] + b"\0\0", origin)
    comment = _comment(path, content)
    if comment is None:
        return False
    return content == _marked(path, content[: -len(comment % blank)], origin)


def _replace(files: Mapping[Path, bytes], folder: Path) -> None:
    """Every file is complete on disk before any takes its place, and the main one goes last."""
    staged = {path: folder / (_TEMPORARY % os.urandom(8).hex()) for path in files}
    try:
        for path, temporary in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("xb") as file:
                file.write(files[path])
            if path.exists():
                shutil.copymode(path, temporary)
        for path, temporary in reversed(staged.items()):
            temporary.replace(path)
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()


def _delete(paths: list[Path], folder: Path) -> None:
    for path in paths:
        path.unlink()
        if path.parent != folder and path.parent.suffix == ".figures":
            with suppress(OSError):  # it is not empty
                path.parent.rmdir()
