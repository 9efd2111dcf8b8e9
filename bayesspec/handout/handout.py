"""A checked spec as a document, in one of three editions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from bayesspec.check.answers import WrittenNumber
from bayesspec.check.verdicts import QuestionVerdict, Solved, Verdict
from bayesspec.core.errors import KeyPath, SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.document.nodes import (
    Block,
    Document,
    Edition,
    Language,
    Paragraph,
    Section,
    Table,
    Text,
    WritingSpace,
)
from bayesspec.document.phrases import Phrases
from bayesspec.handout import options, student, wrong_answers
from bayesspec.handout.expected_errors import explain_flaw
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.narration.step_writer import StepWriter
from bayesspec.numbers.values import SIGNIFICANT_DIGITS, label_text
from bayesspec.solve.problem import BuiltProblem
from bayesspec.solve.steps.step import Working, in_order
from bayesspec.spec.numbers import Params, read_exact, read_params
from bayesspec.spec.placeholders import fill
from bayesspec.spec.schema import Question

if TYPE_CHECKING:
    from bayesspec.handout.wrong_answers.explainer import Explainer


class Handout:
    """The parts of one problem's handout. Each question's working is found once."""

    def __init__(
        self,
        verdict: Verdict,
        language: Language | None = None,
        form: str = "",
        option_count: int | None = None,
    ) -> None:
        """`form` is a variant's code. An `option_count` makes every question multiple choice."""
        assert verdict.source
        self.form, self.option_count = form, option_count
        self._options: dict[int, list[options.WrittenOption]] = {}
        self.verdict, self.source, self.spec = verdict, verdict.source, verdict.source.spec
        self.language = language or self.spec.lang
        self.say = Phrases(self.language)
        self.params = verdict.problem.params if verdict.problem else self._readable_params()
        self.title = fill(self.spec.title or self.source.name, self.params)
        self.questions = {question.position: question for question in verdict.questions}
        self._workings: dict[int, Working] = {}
        self._explainers: dict[int, Explainer] = {}
        self._step_writers: dict[str, StepWriter] = {}

    def _readable_params(self) -> Params:
        try:
            return read_params({name: p.value for name, p in self.spec.params.items()}, {})
        except SpecError:
            return {}

    def form_line(self) -> str:
        """The words that name a variant: its code, with the stamp of its model."""
        if not self.form:
            return ""
        from bayesspec.variants.forms import with_stamp

        return self.say.plain("variants.form", code=with_stamp(self.form, [self.verdict]))

    def document(self, edition: Edition = "solution") -> Document:
        subtitle = self.form_line()
        source = self.spec.source and self.say.plain("handout.source", source=self.spec.source)
        lines = [self.say.plain(f"handout.{edition}"), subtitle]
        return Document(
            self.title,
            self.language,
            tuple(self.blocks(edition)),
            " · ".join(filter(None, lines)),
            source if edition == "solution" else "",
        )

    def blocks(self, edition: Edition) -> list[Block]:
        self._step_writers.clear()
        if edition == "key":
            return self._key()
        blocks = self.setting(for_student=edition == "student")
        if edition == "solution":
            blocks += self._flaws()
        for index in range(len(self.spec.question)):
            rest = self.solution(index) if edition == "solution" else [self._space(index)]
            blocks.append(self._question(index, rest, edition == "student"))
        if edition == "student" and not self.spec.question:
            blocks.append(WritingSpace(6))
        return blocks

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

    def setting(self, for_student: bool) -> list[Block]:
        """The statement, and the model that it comes to."""
        self._step_writers.clear()
        blocks = self.prose(self.spec.statement, ("statement",))
        if not self.verdict.problem:
            from bayesspec.handout import as_written

            givens = as_written.givens(self.source, self.params, self.say, for_student)
            return blocks + self._given(givens)
        narrator = self.step_writer(self.verdict.problem).narrator
        if not for_student:
            givens = narrator.givens() + narrator.definitions(self.spec.define)
            return blocks + self._given(givens) + narrator.groundwork()
        with self._placing():
            asked = {n: q.solved.query.expr for n, q in self.questions.items() if q.solved}
            shown = [
                query for n, query in asked.items() if student.shows_query(self.spec, n, query)
            ]
            return blocks + self._given(student.givens(narrator, list(asked.values()), shown))

    def _given(self, blocks: list[Block]) -> list[Block]:
        return [Section("part", self.say("handout.given"), tuple(blocks))] if blocks else []

    def step_writer(self, problem: BuiltProblem) -> StepWriter:
        """Questions that suppose the same things share one, and so share their results."""
        key = repr((problem.suppose, problem.setup.assumed))
        if key not in self._step_writers:
            self._step_writers[key] = StepWriter(narrator_for(problem, self.say))
        return self._step_writers[key]

    def _solved(self, index: int) -> Solved | None:
        return self.questions[index].solved if index in self.questions else None

    def working(self, index: int) -> Working:
        if index not in self._workings:
            solved = self._solved(index)
            assert solved
            self._workings[index] = solved.problem.explain(solved.query.expr)
        return self._workings[index]

    def explainer(self, index: int) -> "Explainer":
        """One for each question, so that each of its mistakes is worked once."""
        if index not in self._explainers:
            from bayesspec.handout.wrong_answers.explainer import Explainer

            solved = self._solved(index)
            assert solved
            self._explainers[index] = Explainer(
                solved, self.say, lambda: self.working(index).result
            )
        return self._explainers[index]

    def options(self, index: int) -> list[options.WrittenOption]:
        """None unless the question is set as multiple choice."""
        if index not in self._options:
            count = self.spec.question[index].choices or self.option_count
            is_set = count and self._solved(index)
            self._options[index] = options.choices(self, index, count) if is_set else []
        return self._options[index]

    def prompt(self, index: int, for_student: bool = True) -> list[Block]:
        """What the question supposes and asks."""
        question, solved = self.spec.question[index], self._solved(index)
        params = solved.problem.params if solved else None
        blocks = self.prose(question.text, ("question", index, "text"), params)
        if not solved:
            return blocks or [Paragraph(self.say("handout.find", query=question.ask))]
        narrator = self.step_writer(solved.problem).narrator
        query = solved.query
        assert self.verdict.problem
        with self._placing():
            supposed = student.suppositions(self.verdict.problem, narrator, question, for_student)
            if blocks or (for_student and not student.shows_query(self.spec, index, query.expr)):
                return supposed + (blocks or [Paragraph(self.say("handout.above"))])
        task = narrator.task(query.expr, query.sort == "event")
        return [*supposed, Paragraph(task), *narrator.glosses([query.expr])]

    def solution(self, index: int, lettered: bool = True) -> list[Block]:
        """The steps, the answer, what goes with it, and the known mistakes."""
        if not (solved := self._solved(index)):
            return [Paragraph(self.say("handout.no-answer"))]
        verdict, working = self.questions[index], self.working(index)
        step_writer = self.step_writer(solved.problem)
        answer = self.answer(index)
        answer = options.lettered(self, index, answer) if lettered else answer
        return [
            *step_writer.steps(working, verdict.id, _digits(verdict)),
            Section("answer", self.say("handout.answer"), (Paragraph(answer),)),
            *step_writer.exhibits(working),
            *(options.why_not(self, index) if lettered else wrong_answers.sections(self, index)),
        ]

    def solution_alone(self, index: int) -> list[Block]:
        """For a reader who sees no other question, and the options in another order."""
        self._step_writers.clear()
        assert self.verdict.problem
        groundwork = self.step_writer(self.verdict.problem).narrator.groundwork()
        return groundwork + self.solution(index, lettered=False)

    def answer(self, index: int) -> Text:
        if not (solved := self._solved(index)):
            return self.say("handout.no-answer")
        narrator = self.step_writer(solved.problem).narrator
        return narrator.answer(self.working(index).result, _digits(self.questions[index]))

    def _question(self, index: int, rest: Sequence[Block], for_student: bool) -> Section:
        blocks = (*self.prompt(index, for_student), *options.listed(self, index), *rest)
        if self.source.asked:
            return Section("question", self.say("handout.asked"), blocks)
        title = self.say("handout.question", id=self.spec.question_ids()[index])
        marks = self.marks(self.spec.question[index])
        return Section("question", title, blocks, marks)

    def marks(self, question: Question) -> str:
        marks = read_exact(question.marks, {}, ())
        return self.say.plain("handout.marks", n=marks if marks == 1 else label_text(marks))  # type: ignore[arg-type]

    def _space(self, index: int) -> WritingSpace:
        """Room in proportion to the working."""
        if not self._solved(index):
            return WritingSpace(4)
        if self.options(index):
            return WritingSpace(2)
        steps = [s for s in in_order(self.working(index).result) if s.formula is not None]
        return WritingSpace(min(12, 3 + 2 * len(steps)))

    def _flaws(self) -> list[Block]:
        faults = self.verdict.faults
        return [explain_flaw(fault, self.source, self.say) for fault in faults]

    def _key(self) -> list[Block]:
        if not self.verdict.questions:
            return self._flaws()
        header = cells(*(self.say(f"handout.{key}") for key in ("number", "answer", "marks-head")))
        rows = tuple(
            cells(
                verdict.id,
                options.lettered(self, index, self.answer(index)),
                label_text(read_exact(verdict.question.marks, {}, ())),
            )
            for index, verdict in self.questions.items()
        )
        return [*self._flaws(), Table(header, rows, "llr")]


@lru_cache(maxsize=32)
def _read_once(markdown: str, folders: ReadableFolders) -> tuple[Block, ...]:
    """Variants and editions share most of their text."""
    from bayesspec.document import prose

    return prose.blocks(markdown, folders)


def _digits(verdict: QuestionVerdict) -> int:
    """As many as the author gave, so that their answer can be seen in ours."""
    figure = verdict.expected and verdict.expected.meaning
    if not isinstance(figure, WrittenNumber) or figure.digits is None or not figure.rounded:
        return 0
    return min(len(figure.digits.as_tuple().digits), SIGNIFICANT_DIGITS)
