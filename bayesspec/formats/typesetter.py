"""Runs typst, with the system's fonts. It draws a missing glyph as an empty box, so we check."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import local
from typing import Literal
from unicodedata import east_asian_width

import typst

from bayesspec.core.errors import UsageError
from bayesspec.core.text import one_line
from bayesspec.document.nodes import Picture
from bayesspec.language import Message

STYLE = Path(__file__).with_name("handout.typ")
_PAGES_AT_ONCE = 10
_BARE_PAGES = (
    '#import "handout.typ": picture, sans\n#set text(font: sans)\n'
    "#set page(width: auto, height: auto, margin: 0pt)\n"
)
_INSTALL_CHINESE = Message("command.chinese-font")
_INSTALL_OTHER = Message("command.other-font")
_drawable: set[str] = set()
_this_thread = local()


def string(text: str) -> str:
    """A string literal. This is the only way that text enters Typst source."""
    return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def pdf(source: str, pictures: Mapping[str, Picture]) -> bytes:
    _require_glyphs([source, *map(_lettering, pictures.values())])
    return _compile(source, pictures, "pdf")[0]


def pngs(pictures: Iterable[Picture], ppi: int) -> dict[bytes, bytes]:
    """Each picture's PNG, by its content. They are drawn in batches, on every core."""
    different = list({picture.content: picture for picture in pictures}.values())
    if not different:
        return {}
    _require_glyphs(map(_lettering, different))
    _fonts()  # found once, before the threads ask for them

    def batch(start: int) -> list[bytes]:
        files = {str(n): each for n, each in enumerate(different[start : start + _PAGES_AT_ONCE])}
        pages = "#pagebreak()".join(f'#picture("{name}", none, widest: 18cm)' for name in files)
        return _compile(_BARE_PAGES + pages, files, "png", ppi)

    starts = range(0, len(different), _PAGES_AT_ONCE)
    with ThreadPoolExecutor() as pool:
        batches = pool.map(batch, starts) if len(starts) > 1 else [batch(0)]
        drawn = [png for some in batches for png in some]
    return {picture.content: png for picture, png in zip(different, drawn, strict=True)}


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()


def _compiler() -> typst.Compiler:
    """Making one takes as long as setting a short page."""
    if not hasattr(_this_thread, "compiler"):
        _this_thread.compiler = typst.Compiler(font_paths=_fonts())
    compiler: typst.Compiler = _this_thread.compiler
    return compiler


def _lettering(picture: Picture) -> str:
    return unescape(picture.content.decode()) if picture.media_type == "image/svg+xml" else ""


def _require_glyphs(texts: Iterable[str]) -> None:
    """PDF/A forbids the empty box, so a trial page of every character finds one."""
    unusual = {c for c in set().union(*texts) - _drawable if not c.isascii() and c.isprintable()}
    if not unusual:
        return
    trial = f"#text({string(' '.join(sorted(unusual)))})".encode()
    try:
        typst.Compiler(trial, font_paths=_fonts()).compile(pdf_standards=["a-2b"], timestamp=0)
    except typst.TypstError as failure:
        missing = "".join(re.findall(r"[^\x00-\x7f]", failure.message)[:1]) or "?"
        chinese = east_asian_width(missing) in "WF" and ord(missing) >> 12 != 0x1F
        raise UsageError(
            Message(
                "command.no-font",
                missing=missing,
                remedy=_INSTALL_CHINESE if chinese else _INSTALL_OTHER,
            )
        ) from None
    _drawable.update(unusual)


def _compile(
    source: str, pictures: Mapping[str, Picture], format: Literal["pdf", "png"], ppi: int = 144
) -> list[bytes]:
    # typst can read only within its root, which holds nothing but these files.
    files = {name: picture.content for name, picture in pictures.items()}
    files |= {"main.typ": source.encode(), STYLE.name: STYLE.read_bytes()}
    try:
        with TemporaryDirectory() as root:
            for name, content in files.items():
                Path(root, name).write_bytes(content)
            main = Path(root, "main.typ")
            output = _compiler().compile(main, format=format, ppi=ppi, root=Path(root), timestamp=0)
    except (typst.TypstError, OSError) as failure:
        raise UsageError(Message("command.cannot-typeset", failure=failure)) from None
    assert output
    return [output] if isinstance(output, bytes) else output
