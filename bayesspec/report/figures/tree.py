"""A probability tree."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Branch:
    """`probability` goes on the edge, `result` after a leaf. Marking a leaf marks its path."""

    label: str
    probability: str = ""
    children: tuple["Branch", ...] = ()
    result: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Tree:
    """`headings` name the levels, from the root outwards."""

    branches: tuple[Branch, ...]
    headings: tuple[str, ...] = ()


def draw(tree: Tree) -> Drawing | None:
    return None
