"""Steps for d-separation: each path, and what blocks it."""

from dataclasses import dataclass
from typing import NamedTuple

from bayesspec.query.tree import Expr, Measure
from bayesspec.solve.graph.paths import Junction, Path, PathFinder
from bayesspec.solve.graph.separation import Arrows, linked_parts, sides_of
from bayesspec.solve.model import Model
from bayesspec.solve.steps.deriver import Deriver, NoRoute
from bayesspec.solve.steps.step import Detail, Rule, Step

SEPARATION = Rule("graph.separation")


class JudgedPath(NamedTuple):
    nodes: Path
    junctions: tuple[Junction, ...]

    @property
    def is_open(self) -> bool:
        return not any(junction.blocks for junction in self.junctions)


@dataclass(frozen=True, eq=False)
class PathsBetween(Detail):
    """All the paths if they are few; else an open one, or what the left side `reaches`."""

    arrows: Arrows
    sides: tuple[tuple[Expr, ...], ...]
    paths: tuple[JudgedPath, ...]
    are_all: bool
    reaches: tuple[Expr, ...] = ()


def step(deriver: Deriver, measure: Measure) -> Step:
    left, right, known = sides = sides_of(measure.args)
    arrows = deriver.model.arrows([*left, *right, *known])
    finder = PathFinder(arrows, left, right, known)
    listed = finder.all_paths()
    paths = list(filter(None, [finder.shortest_open()])) if listed is None else listed
    judged = tuple(JudgedPath(path, finder.junctions(path)) for path in paths)
    reached: set[Expr] = set()
    if listed is None and not paths:
        parts = linked_parts([*left, *right], {*known}, arrows.__getitem__)
        reached = reached.union(*(part for part in parts if not part.isdisjoint(left))) - {*known}
    detail = PathsBetween(
        arrows, sides, judged, listed is not None, tuple(n for n in arrows if n in reached)
    )
    return Step(SEPARATION, measure, not any(path.is_open for path in judged), detail=detail)


class GraphDeriver(Deriver):
    def probability(self, measure: Measure) -> Step:
        raise NoRoute


def derivers(model: Model, query: Expr) -> list[Deriver]:
    return [GraphDeriver(model)]
