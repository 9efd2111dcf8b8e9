"""Facts that cannot all hold: what the rest of them force, and how the last one denies it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from bayesspec.core.errors import SpecError
from bayesspec.document.nodes import Block, Listing, Paragraph, Styled, Text
from bayesspec.handout.facts.narrator import FactsNarrator
from bayesspec.handout.narration.step_writer import StepWriter
from bayesspec.handout.narration.telling import Telling
from bayesspec.numbers.values import is_number
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Measure, Op, all_of, leaves, op, probability
from bayesspec.solve.facts.steps.details import Bound
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Working
from bayesspec.spec.loader import Source

_MOST_TRIED = 4


def _knowing(facts: Sequence[str], source: Source, telling: Telling) -> FactsNarrator:
    assert source.spec.facts
    known = source.spec.facts.model_copy(update={"known": list(facts)})
    return FactsNarrator(
        BuiltProblem(source.spec.model_copy(update={"facts": known}), source.folders), telling
    )


def listed(facts: Sequence[str], source: Source, telling: Telling) -> Listing:
    """The facts as a list, in a textbook's notation if they can be read."""
    items: list[Text] = [(Styled("code", (fact,)),) for fact in facts]
    with suppress(SpecError):
        narrator = _knowing((), source, telling)
        bind = narrator.model.binder.bind_text
        items = [narrator.notation.claim(bind(fact).expr) for fact in facts]
    return Listing(tuple((Paragraph(item),) for item in items))


def why(facts: Sequence[str], source: Source, telling: Telling) -> list[Block]:
    """Derive from the other facts a value or bound that contradicts one, if there is such."""
    say = telling.say
    for position in reversed(range(len(facts))[-_MOST_TRIED:]):
        with suppress(SpecError):
            narrator = _knowing([*facts[:position], *facts[position + 1 :]], source, telling)
            claim = narrator.model.binder.bind_text(facts[position]).expr
            if forced := _forced(narrator.problem, claim):
                step, denied = (
                    narrator.problem.explain(forced).result,
                    narrator.notation.claim(claim),
                )
                if isinstance(step.detail, Bound):  # that it is the best bound is beside the point
                    step = replace(step, detail=replace(step.detail, example=None, attained=None))
                ending = say("flaws.clash", fact=denied)
                return [
                    Paragraph(say("flaws.set-aside", fact=denied)),
                    *StepWriter(narrator).steps(Working(step)),
                    Paragraph(ending),
                ]
    return []


def _forced(problem: BuiltProblem, claim: Expr) -> Expr | None:
    """The value, or else the bound, that makes the claim false."""
    if type(claim) is Measure and claim.kind in ("disjoint", "partition") and not claim.given:
        overlaps = (
            op("=", probability(all_of(pair)), Const(0)) for pair in combinations(claim.args, 2)
        )
        return next(filter(None, (_forced(problem, overlap) for overlap in overlaps)), None)
    if type(claim) is not Op or claim.op not in COMPARISONS or leaves(claim.args[1]):
        return None
    subject, stated = claim.args
    if problem.answer(claim) is not False:
        return None
    if is_number(problem.answer(subject)):
        return subject
    for kind, sign in (("lower", ">"), ("upper", "<")):
        if problem.answer(Op(sign, (bound := Measure(kind, (subject,)), stated))) is True:
            return bound
    return None
