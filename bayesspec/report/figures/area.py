"""The area diagram of a partition."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Column:
    label: str
    prior: float
    likelihood: float
    prior_text: str = ""
    likelihood_text: str = ""
    stressed: bool = False


@dataclass(frozen=True)
class Area:
    """`event` names the shaded part, in a legend."""

    columns: tuple[Column, ...]
    event: str = ""


def draw(area: Area) -> Drawing | None:
    return None
