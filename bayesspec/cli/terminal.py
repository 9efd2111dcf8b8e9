"""Colour and progress."""

import os
import sys
from collections.abc import Iterable, Sized
from typing import TypeVar

from bayesspec.core.text import harmless
from bayesspec.language import DEFAULT, Language, Message

T = TypeVar("T")

_COLOURS = {"passed": "32", "failed": "31", "error": "1;31", "unchecked": "33"}
_SECONDS_BEFORE_PROGRESS = 0.5


def has_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def painted(text: str, status: str) -> str:
    return f"\x1b[{_COLOURS[status]}m{text}\x1b[0m" if has_colour() else text


def progress(items: Iterable[T], unit: str, total: int = 0) -> Iterable[T]:
    """The items, with a bar on a terminal once they have taken a while."""
    total = len(items) if isinstance(items, Sized) else total
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=_SECONDS_BEFORE_PROGRESS, leave=False)


def note(text: Message, language: Language | None) -> str:
    return harmless(Message("command.note", text=text).say(language or DEFAULT))
