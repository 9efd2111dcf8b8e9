"""Training points by class, with the query."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Group:
    label: str
    points: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Scatter:
    """Two or three `axes`. `hint` says how to turn three; it shows only where they can turn."""

    axes: tuple[str, ...]
    groups: tuple[Group, ...]
    query: tuple[float, ...] | None = None
    query_label: str = ""
    hint: str = ""


def draw(scatter: Scatter) -> Drawing | None:
    return None
