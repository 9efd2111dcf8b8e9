"""Steps in words, formulas, tables and figures: one narrator for each kind of model."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module

from bayesspec.handout.narration.narrator import Narrator
from bayesspec.handout.narration.telling import Telling
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.schema import Question, Spec


def narrator_for(problem: BuiltProblem, telling: Telling) -> Narrator:
    narrator: Narrator = problem.kind.part("handout.{}.narrator").narrator(problem, telling)
    bases = (*_additions(problem.spec, telling.questions), type(narrator))
    return _combined(bases)(problem, telling) if len(bases) > 1 else narrator


def _additions(spec: Spec, questions: Sequence[Question]) -> Iterator[type[Narrator]]:
    """Decisions and reasoning on the graph are told alike, whatever the kind of model."""
    if spec.unknowns:
        return
    if spec.decision:
        yield import_module("bayesspec.handout.decision.narrator").DecisionNarrator
    queries = [*spec.define.values(), *(question.ask for question in questions)]
    is_eliminated = any(question.method == "elimination" for question in questions)
    if not spec.graph and (is_eliminated or any("separated" in query for query in queries)):
        yield import_module("bayesspec.handout.graph.narrator").NetworkNarrator


@cache
def _combined(bases: tuple[type[Narrator], ...]) -> type[Narrator]:
    details = {kind: show for base in bases for kind, show in base.details.items()}
    return type("CombinedNarrator", bases, {"details": details})
