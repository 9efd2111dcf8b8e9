"""Each path between two sets of nodes, what blocks it, and the graph with the paths marked."""

from itertools import pairwise

from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Block, Listing, Paragraph, Text
from bayesspec.figures import network
from bayesspec.handout.narration.narrator import Narrator, figure
from bayesspec.query.tree import Expr
from bayesspec.solve.graph.paths import Junction, Path
from bayesspec.solve.graph.separation import Arrows
from bayesspec.solve.graph.steps import JudgedPath, PathsBetween

_MOST_NODES, _MOST_NAMED = 30, 12


def blocks(narrator: Narrator, found: PathsBetween) -> list[Block]:
    say, paths = narrator.say, found.paths
    lines = [_judged(narrator, found.arrows, path) for path in paths]
    told: list[Block]
    if not paths and found.are_all:
        told = [Paragraph(say("graph.no-path"))]
    elif not paths:
        key = "graph.cut" if len(found.reaches) <= _MOST_NAMED else "graph.cut-many"
        nodes = say.series(map(narrator.notation, found.reaches[:_MOST_NAMED]))
        told = [Paragraph(say(key, nodes=nodes, count=len(found.reaches)))]
    elif len(paths) == 1:
        told = [
            Paragraph(say("graph.one-path" if found.are_all else "graph.many-paths")),
            Paragraph(lines[0]),
        ]
    else:
        told = [
            Paragraph(say("graph.paths", n=len(paths))),
            Listing(tuple((Paragraph(t),) for t in lines)),
        ]
    return [*told, *([] if narrator.brief else diagram(narrator, found.arrows, found))]


def _written(narrator: Narrator, arrows: Arrows, path: Path) -> Maths:
    signs = (Sign("→" if before in arrows[node] else "←") for before, node in pairwise(path))
    first, *others = map(narrator.notation, path)
    return row(first, *(part for pair in zip(signs, others, strict=True) for part in pair))


def _judged(narrator: Narrator, arrows: Arrows, path: JudgedPath) -> Text:
    """One node is enough to block a path, but every node must be open for it to be."""
    say, notation, written = narrator.say, narrator.notation, _written(narrator, arrows, path.nodes)

    def why(junction: Junction) -> Text:
        node, shape, observed = junction
        state = "unobserved" if observed is None else "observed" if observed == node else "below"
        return say(f"graph.{shape}-{state}", node=notation(node), below=notation(observed or node))

    if not path.is_open:
        return say(
            "graph.blocked", path=written, why=why(next(j for j in path.junctions if j.blocks))
        )
    plain = [junction for junction in path.junctions if junction.shape != "collider"]
    reasons = [why(j) for j in path.junctions if j.shape == "collider" or len(plain) == 1]
    if len(plain) > 1:
        reasons.append(
            say("graph.all-unobserved", nodes=say.series(notation(j.node) for j in plain))
        )
    return say(
        "graph.open",
        path=written,
        why=say.listed(reasons, "also") if reasons else say("graph.direct"),
    )


def diagram(narrator: Narrator, arrows: Arrows, found: PathsBetween | None = None) -> list[Block]:
    """Of a large graph, only the nodes on the paths and those that open them."""
    left, right, known = found.sides if found else ((), (), ())
    paths, plain = found.paths if found else (), narrator.say.plain
    shown = list(arrows)
    if len(shown) > _MOST_NODES:
        near: set[Expr | None] = {node for path in paths for node in path.nodes}
        near |= {junction.observed for path in paths for junction in path.junctions}
        shown = [node for node in shown if node in near]
    if len(shown) < (3 if found else 2):
        return []
    place = {node: number for number, node in enumerate(shown)}
    nodes = tuple(
        network.Node(
            narrator.notation.text(node),
            tuple(place[parent] for parent in arrows[node] if parent in place),
            node in (*left, *right),
            node in known,
        )
        for node in shown
    )
    marked = [
        tuple(tuple(map(place.__getitem__, p.nodes)) for p in paths if p.is_open == is_open)
        for is_open in (True, False)
    ]
    chart = network.NetworkDiagram(
        nodes,
        plain("graph.key-asked"),
        plain("graph.key-observed"),
        marked[0][:1],
        marked[1] if not marked[0] else (),
        plain("graph.key-open"),
        plain("graph.key-blocked"),
    )
    key = (
        "graph.figure-part"
        if len(shown) < len(arrows)
        else "graph.figure-paths"
        if paths
        else "graph.figure"
    )
    return figure(network.draw(chart), plain(key))
