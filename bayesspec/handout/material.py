"""What the parts of one problem's handout are made from."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from bayesspec.check.answers import WrittenNumber
from bayesspec.check.verdicts import QuestionVerdict, Solved, Verdict
from bayesspec.core.errors import KeyPath, SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.document import Extent
from bayesspec.document.nodes import Block, Text
from bayesspec.document.phrases import Phrases
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.step_writer import StepWriter
from bayesspec.handout.narration.telling import Telling
from bayesspec.language import Language
from bayesspec.numbers.rounding import SIGNIFICANT_DIGITS
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Working, in_order
from bayesspec.spec.numbers import Params, read_params
from bayesspec.spec.placeholders import fill

if TYPE_CHECKING:
    from bayesspec.handout.wrong_answers.explainer import Explainer

_QUESTIONS_RECALLED = 6


class Material:
    """A checked spec in one language. Each question's working and mistakes are found once."""

    def __init__(
        self,
        verdict: Verdict,
        language: Language | None = None,
        form: str = "",
        extent: Extent = "full",
    ) -> None:
        """`form` is a variant's code."""
        assert verdict.source
        self.form = form
        self.verdict, self.source, self.spec = verdict, verdict.source, verdict.source.spec
        self.language = language or self.spec.lang
        self.say = Phrases(self.language)
        self.telling = Telling(self.say, brief=extent == "brief")
        self.telling.questions = self.spec.question
        self.params = verdict.problem.params if verdict.problem else self._readable_params()
        self.title = fill(self.spec.title or self.source.name, self.params)
        self.questions = {question.position: question for question in verdict.questions}
        # The questions that are printed together, on which the options of each depend.
        self.peers = verdict.questions
        self._workings: dict[int, Working] = {}
        self._explainers: dict[int, Explainer] = {}
        self._step_writers: dict[str, StepWriter] = {}
        self._is_prepared = False

    def _readable_params(self) -> Params:
        try:
            return read_params({name: p.value for name, p in self.spec.params.items()}, {})
        except SpecError:
            return {}

    def prose(self, markdown: str, key: KeyPath, params: Params | None = None) -> list[Block]:
        if not markdown.strip():
            return []
        from bayesspec.document import prose

        with self._placing(key):
            filled = fill(markdown, params or self.params)
            # An image may have changed on disk since.
            read = prose.blocks if "![" in filled else _read_once
            return list(read(filled, self.source.folders))

    @contextmanager
    def _placing(self, key: KeyPath = ()) -> Iterator[None]:
        try:
            yield
        except SpecError as failure:
            raise SpecError(*map(self.source.place, failure.at(key).faults)) from None

    def begin(self, shown: set[Hashable] | None = None) -> None:
        """Start a text that is read by itself, or after one in which these things were `shown`."""
        self._step_writers.clear()
        self.telling.begin(shown)

    def step_writer(self, problem: BuiltProblem) -> StepWriter:
        """Questions that suppose the same things share one, and so share their results."""
        key = repr((problem.suppose, problem.setup.assumed))
        if key not in self._step_writers:
            self._step_writers[key] = StepWriter(narrator := narrator_for(problem, self.telling))
            if not self._is_prepared:
                self._is_prepared = True
                solved = (question.solved for question in self.questions.values())
                narrator.notation.naming.prepare(each.query.expr for each in solved if each)
        return self._step_writers[key]

    def _solved(self, index: int) -> Solved | None:
        return self.questions[index].solved if index in self.questions else None

    def working(self, index: int) -> Working:
        """A question may build on the few before it, so those are worked first."""
        for each in () if index in self._workings else self.questions:
            if each not in self._workings and (solved := self._solved(each)):
                earlier = [
                    step
                    for n in range(each - _QUESTIONS_RECALLED, each)
                    if (before := self._solved(n)) and before.problem is solved.problem
                    for step in in_order(self._workings[n].result)
                ]
                question = self.questions[each].question
                self._workings[each] = solved.problem.explain(solved.query.expr, question, earlier)
            if each == index:
                break
        return self._workings[index]

    def explainer(self, index: int) -> "Explainer":
        """One for each question, so that each of its mistakes is worked once."""
        if index not in self._explainers:
            from bayesspec.handout.wrong_answers.explainer import Explainer

            solved = self._solved(index)
            assert solved
            notation = self.step_writer(solved.problem).narrator.notation
            self._explainers[index] = Explainer(
                solved, self.say, lambda: self.working(index).result, notation
            )
        return self._explainers[index]

    def is_open(self, index: int) -> bool:
        return not self.spec.question[index].ask.strip()

    def no_answer(self, index: int) -> Text:
        return self.say("handout.open" if self.is_open(index) else "handout.no-answer")

    def answer(self, index: int) -> Text:
        if not (solved := self._solved(index)):
            return self.no_answer(index)
        narrator = self.step_writer(solved.problem).narrator
        return narrator.answer(self.working(index).result, digits_wanted(self.questions[index]))


@lru_cache(maxsize=32)
def _read_once(markdown: str, folders: ReadableFolders) -> tuple[Block, ...]:
    """Variants and editions share most of their text."""
    from bayesspec.document import prose

    return prose.blocks(markdown, folders)


def digits_wanted(verdict: QuestionVerdict) -> int:
    """The significant digits of the author's answer, so that it can be seen in ours."""
    figure = verdict.expected and verdict.expected.meaning
    if not isinstance(figure, WrittenNumber) or figure.digits is None or not figure.rounded:
        return 0
    return min(len(figure.digits.as_tuple().digits), SIGNIFICANT_DIGITS)
