"""The `bayesspec` command. Each subcommand's module is imported only when it is run."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bayesspec.cli.arguments import parsed
from bayesspec.core.errors import Disagreement, SpecError, UsageError
from bayesspec.language import DEFAULT, Message

_INTERRUPTED, _CLOSED_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        # Such a locale cannot spell a Chinese path or query, and UTF-8 mode is chosen at the start.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if sys.stdout is None:
        return _complain("bayesspec: " + Message("command.closed-output").say(DEFAULT))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its old code page, which has no mathematical signs.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # Looking for pydantic's plugins reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # NumPy does no linear algebra for us, and its idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and solving make many objects and hardly any cycles, so collect seldom.
    gc.set_threshold(200_000)
    language = None
    try:
        arguments = parsed(argv)
        language = getattr(arguments, "lang", None)
        status: int = import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _CLOSED_PIPE
    except SpecError as failure:
        return _complain(str(failure))
    except UsageError as failure:
        return _complain(f"bayesspec: {failure.text.say(language or failure.language)}")
    except Disagreement as failure:
        return _complain(
            f"bayesspec: {Message('command.bug', failure=failure).say(language or DEFAULT)}"
        )
    except UnicodeEncodeError as failure:
        return _complain(
            f"bayesspec: {UsageError(Message('command.name-not-utf8', name=failure.object[:200]))}"
        )
    except OSError as failure:
        _discard_output()
        return _complain(f"bayesspec: {failure}")
    if argv is None:
        # The process is about to end, and need not search all its objects for cycles first.
        gc.freeze()
    return status


def _complain(message: str) -> int:
    from bayesspec.core.text import harmless

    print(harmless(message), file=sys.stderr)
    return 2


def _discard_output() -> None:
    """Drop unwritable output, or Python would fail to flush it again on the way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
