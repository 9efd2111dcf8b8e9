"""The bars of a distribution."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Bar:
    """`text` is the height as printed. When every bar has a `position`, the axis is to scale."""

    label: str
    height: float
    text: str = ""
    marked: bool = False
    position: float | None = None


@dataclass(frozen=True)
class Bars:
    """`event` names the marked bars, in a legend."""

    bars: tuple[Bar, ...]
    value_title: str = ""
    height_title: str = ""
    event: str = ""


def draw(bars: Bars) -> Drawing | None:
    return None
