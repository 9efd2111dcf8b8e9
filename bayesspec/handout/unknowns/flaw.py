"""Why no value of the unknowns is left."""

from contextlib import suppress

from bayesspec.core.errors import SpecError
from bayesspec.document.nodes import Block, Paragraph
from bayesspec.handout.narration.step_writer import StepWriter
from bayesspec.handout.narration.telling import Telling
from bayesspec.handout.unknowns.account import OpenWorking
from bayesspec.handout.unknowns.conditions import tell_stages
from bayesspec.handout.unknowns.narrator import UnknownsNarrator
from bayesspec.handout.unknowns.notation import speaking
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.unknowns.build import LENIENT
from bayesspec.spec.loader import Source


def why_none_is_left(source: Source, telling: Telling) -> list[Block]:
    """The conditions in turn, up to the one that fails."""
    blocks: list[Block] = [Paragraph(telling.say("unknowns.flaw"))]
    with suppress(SpecError):
        problem = BuiltProblem(source.spec, source.folders, memo={LENIENT: True})
        if getattr(problem.model, "example", None) and not getattr(problem.model, "regions", 1):
            account = OpenWorking(narrator := UnknownsNarrator(problem, telling))
            with speaking(narrator.notation):
                tell_stages(account, needs_range=True)
            blocks = StepWriter(narrator)._flowed(telling.sifted(account.blocks + account.figures))
    return blocks
