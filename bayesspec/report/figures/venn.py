"""A Venn diagram of two or three events."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Region:
    """`inside` says, for each event in order, whether the region lies in it."""

    inside: tuple[bool, ...]
    text: str = ""
    shaded: bool = False


@dataclass(frozen=True)
class Venn:
    """`universe` labels the frame; `shading` names the shaded regions, in a legend."""

    events: tuple[str, ...]
    regions: tuple[Region, ...] = ()
    universe: str = ""
    shading: str = ""


def draw(venn: Venn) -> Drawing | None:
    return None
