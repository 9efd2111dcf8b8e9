"""Each class's normal curve for one feature."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Bell:
    """`text` follows the label in the legend (the density at the query, say)."""

    label: str
    mean: float
    deviation: float
    text: str = ""


@dataclass(frozen=True)
class Bells:
    curves: tuple[Bell, ...]
    query: float | None = None
    query_text: str = ""
    value_title: str = ""
    height_title: str = ""


def draw(bells: Bells) -> Drawing | None:
    return None
