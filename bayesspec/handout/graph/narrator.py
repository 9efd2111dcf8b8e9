"""Reasoning on the graph: alone for a `[graph]`, or on top of the narrator of a full model."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from bayesspec.document.maths import Fenced, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.document.symbols import separated
from bayesspec.handout.graph import factors, paths
from bayesspec.handout.narration.narrator import Given, Narrator, check_size
from bayesspec.query.tree import Expr, Measure
from bayesspec.solve.graph.elimination import ELIMINATION, Eliminated
from bayesspec.solve.graph.separation import sides_of
from bayesspec.solve.graph.steps import SEPARATION, PathsBetween
from bayesspec.solve.steps.step import Step

_MOST_LISTED = 60


class NetworkNarrator(Narrator):
    details: ClassVar = {PathsBetween: paths.blocks, Eliminated: factors.blocks}

    def task(self, query: Expr, is_claim: bool) -> Text:
        if type(query) is Measure and query.kind == "separated":
            return self._of_sides("graph.ask", query)
        return super().task(query, is_claim)

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        if step.rule == ELIMINATION:
            return factors.normalized(self, step, final, digits)
        if step.rule != SEPARATION:
            return super().conclusion(step, final, digits)
        return [] if final else [Paragraph(self.answer(step))]

    def answer(self, step: Step, digits: int = 0) -> Text:
        if type(step.subject) is Measure and step.subject.kind == "separated":
            return self._of_sides("graph.separated" if step.value else "graph.linked", step.subject)
        return super().answer(step, digits)

    def _of_sides(self, key: str, query: Measure) -> Text:
        *sides, observed = sides_of(query.args)
        written = ([self.notation(node) for node in side] for side in sides)
        left, right = (Fenced(separated(w), "{", "}") if len(w) > 1 else w[0] for w in written)
        known = self.say.series(map(self.notation, observed))
        return self.say(f"{key}-given" if known else key, left=left, right=right, known=known)


class GraphNarrator(NetworkNarrator):
    def givens(self) -> list[Block]:
        """A solution has the graph with each question, so here the arrows are only listed."""
        return self._arrows(is_whole=False)

    def _arrows(self, is_whole: bool) -> list[Block]:
        arrows, notation, say = self.problem.model.arrows([]), self.notation, self.say
        count = sum(map(len, arrows.values()))
        if is_whole:
            check_size(len(arrows), count, ("graph",))
        elif count + len(arrows) > _MOST_LISTED:
            return [Paragraph(say("graph.size", nodes=len(arrows), arrows=count))]
        edges = [row(notation(p), Sign("→"), notation(n)) for n, own in arrows.items() for p in own]
        linked = {node for child, own in arrows.items() if own for node in (child, *own)}
        alone = [notation(node) for node in arrows if node not in linked]
        sentences = [say("graph.arrows", n=count, arrows=say.listed(edges))] if edges else []
        sentences += [say("graph.alone", n=len(alone), nodes=say.series(alone))] if alone else []
        return [Paragraph(say.sentences(sentences))]

    def stated(self, asked: Sequence[Expr] = ()) -> list[Given]:
        return [Given(frozenset(["graph"]))]

    def some_givens(self, kept: Collection[Given]) -> list[Block]:
        if not kept:
            return []
        return paths.diagram(self, self.problem.model.arrows([])) or self._arrows(is_whole=True)


narrator = GraphNarrator
