"""A Bayesian network, in layers."""

from dataclasses import dataclass

from bayesspec.report.document import Drawing


@dataclass(frozen=True)
class Node:
    """`parents` are indices into the network's nodes; `note` is a second line (the state seen)."""

    label: str
    parents: tuple[int, ...] = ()
    asked: bool = False
    observed: bool = False
    note: str = ""


@dataclass(frozen=True)
class Network:
    """`asked` and `observed` name the two kinds of marked node, in a legend."""

    nodes: tuple[Node, ...]
    asked: str = ""
    observed: str = ""


def draw(network: Network) -> Drawing | None:
    return None
