"""Colours and series styles. Each colour has a twin that a dark page swaps in."""

from typing import NamedTuple

PAPER = "#ffffff"
INK = "#1f2933"
MUTED = "#56616e"
LINE = "#8a95a1"
RULE = "#d9dee4"
WASH = "#f4f6f8"
TINT = "#c6dcf1"
GLOW = "#e6f0fa"
ACCENT = "#17599c"
WARM = "#b8480a"

_DARK = {
    PAPER: "#171b21",
    INK: "#e6eaef",
    MUTED: "#aab4c0",
    LINE: "#7b8794",
    RULE: "#39424d",
    WASH: "#20262e",
    TINT: "#2a4c70",
    GLOW: "#1d3047",
    ACCENT: "#80b9f2",
    WARM: "#f5a164",
}
_MORE_HUES = {"#0b7d62": "#55cfae", "#a3458a": "#e59bd1", "#7d6608": "#d9c25a"}

# Attribute selectors recolour a figure whose own file needs no CSS, which typst would not read.
STYLE = (
    ".bs-figure{max-width:100%;height:auto}@media screen and (prefers-color-scheme:dark){"
    + "".join(
        f'.bs-figure [{paint}="{light}"]{{{paint}:{dark}}}'
        for light, dark in (_DARK | _MORE_HUES).items()
        for paint in ("fill", "stroke")
    )
    + "}"
)


class Series(NamedTuple):
    """How one class is drawn. `shape` is a relative path from the marker's centre."""

    colour: str
    dash: str
    shape: str
    fill: str


_HUES = (ACCENT, WARM, *_MORE_HUES)
_DASHES = ("", "7 4", "2 3", "9 3 2 3", "13 4")
_SHAPES = (
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0z",
    "m0-4.4l4.2 7.4h-8.4z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6l4.2 4.6l-4.2 4.6l-4.2-4.6z",
    "m0 4.4l4.2-7.4h-8.4z",
)
# Neighbours alternate solid and hollow; no two series share both shape and filling.
SERIES = tuple(
    Series(
        _HUES[i % 5], _DASHES[(i + i // 5) % 5], _SHAPES[i % 5], PAPER if i % 2 else _HUES[i % 5]
    )
    for i in range(10)
)
STAR = Series(
    PAPER,
    "",
    "m0-10l2.7 6.3l6.8 .6l-5.1 4.5l1.5 6.7l-5.9-3.5l-5.9 3.5l1.5-6.7l-5.1-4.5l6.8-.6z",
    INK,
)
