"""A checked spec as a document, in one of three editions."""

from collections.abc import Hashable
from typing import Literal

from bayesspec.check.verdicts import Verdict
from bayesspec.document import Edition, Extent
from bayesspec.document.nodes import Block, Document, Paragraph, Section, Table, Text, WritingSpace
from bayesspec.handout import options, student
from bayesspec.handout.expected_errors import explain_flaw
from bayesspec.handout.material import Material, digits_wanted
from bayesspec.handout.narration.narrator import MOST_EQUATIONS, cells
from bayesspec.language import Language
from bayesspec.numbers.spelling import label_text
from bayesspec.solve.steps.step import in_order
from bayesspec.spec.numbers import read_exact
from bayesspec.spec.schema import Question


class Handout(Material):
    """One problem's handout, whole or in parts."""

    def __init__(
        self,
        verdict: Verdict,
        language: Language | None = None,
        form: str = "",
        option_count: int | None = None,
        extent: Extent = "full",
    ) -> None:
        """An `option_count` makes every question multiple choice."""
        super().__init__(verdict, language, form, extent)
        self.option_count = option_count
        self._options: dict[int, list[options.WrittenOption]] = {}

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

    def blocks(self, edition: Edition, shown: set[Hashable] | None = None) -> list[Block]:
        """The problems of one sheet share what they have `shown`, so no rule is taught twice."""
        self.begin(shown)
        if edition == "key":
            return self._key()
        blocks = self._setting(for_student=edition == "student")
        if edition == "solution":
            blocks += self._flaws()
        for index in range(len(self.spec.question)):
            blocks.append(self._question(index, edition == "student"))
        if edition == "student" and not self.spec.question:
            blocks.append(WritingSpace(6))
        return blocks

    def setting(self, for_student: bool) -> list[Block]:
        """The statement, and the model that it comes to."""
        self.begin()
        return self._setting(for_student)

    def _setting(self, for_student: bool) -> list[Block]:
        blocks = self.prose(self.spec.statement, ("statement",))
        if not self.verdict.problem:
            from bayesspec.handout import as_written

            givens = as_written.givens(self.source, self.params, self.telling, for_student)
            return blocks + self._given(givens)
        narrator = self.step_writer(self.verdict.problem).narrator
        if not for_student:
            return blocks + self._givens_of_solution() + self._groundwork()
        with self._placing():
            asked = {n: q.solved.query.expr for n, q in self.questions.items() if q.solved}
            shown = [
                query for n, query in asked.items() if student.shows_query(self.spec, n, query)
            ]
            return blocks + self._given(student.givens(narrator, list(asked.values()), shown))

    def _givens_of_solution(self) -> list[Block]:
        assert self.verdict.problem
        writer = self.step_writer(self.verdict.problem)
        narrator = writer.narrator
        if self.spec.givens is True or not self.spec.statement.strip():
            return self._given(self.telling.sifted(narrator.givens()))
        writer.premises = narrator.premises(lacking := student.lacking_in_solution(narrator))
        return self._given(self.telling.sifted(narrator.lacking_givens(lacking)))

    def _groundwork(self) -> list[Block]:
        assert self.verdict.problem
        return self.telling.introduced(self.step_writer(self.verdict.problem).narrator.groundwork())

    def _given(self, blocks: list[Block]) -> list[Block]:
        title = self.say("handout.given")
        return [Section("part", title, tuple(self.telling.introduced(blocks)))] if blocks else []

    def options(self, index: int) -> list[options.WrittenOption]:
        """A question's options, which are empty unless it is set as multiple choice."""
        if index not in self._options:
            count = self.spec.question[index].choices or self.option_count
            is_set = count and self._solved(index)
            self._options[index] = options.choices(self, index, count) if is_set else []
        return self._options[index]

    def prompt(self, index: int, for_student: bool = True) -> list[Block]:
        """What the question supposes and asks."""
        question, solved = self.spec.question[index], self._solved(index)
        blocks = self._text(index, "text")
        if not solved:
            return blocks or self._task_as_written(question.ask)
        narrator = self.step_writer(solved.problem).narrator
        query = solved.query
        assert self.verdict.problem
        with self._placing():
            supposed = student.suppositions(self.verdict.problem, narrator, question, for_student)
            supposed += student.meanings(narrator, question) if for_student else []
            if blocks or (for_student and not student.shows_query(self.spec, index, query.expr)):
                return self.telling.introduced(supposed) + (
                    blocks or [Paragraph(self.say("handout.above"))]
                )
        task = narrator.task(query.expr, query.sort == "event")
        return self.telling.introduced([*supposed, Paragraph(task)])

    def _task_as_written(self, ask: str) -> list[Block]:
        from bayesspec.handout import as_written

        return self.telling.introduced([Paragraph(as_written.task(ask, self.source, self.telling))])

    def solution(self, index: int, lettered: bool = True) -> list[Block]:
        """The steps, the answer, what goes with it, the author's remark and the known mistakes."""
        is_brief = self.telling.brief
        remark = [] if is_brief else self._authors(index, "remark")
        if not (solved := self._solved(index)):
            own = self._text(index, "solution")
            return (self._opened(own) or [Paragraph(self.no_answer(index))]) + remark
        verdict, working = self.questions[index], self.working(index)
        step_writer = self.step_writer(solved.problem)
        steps = self._opened(step_writer.steps(working, verdict.id, digits_wanted(verdict)))
        offered = self.options(index) if lettered else []
        if is_brief:
            return steps + options.chosen(self.say, offered)
        answer = self.answer(index)
        if isinstance(solved.value, dict) and len(solved.value) > MOST_EQUATIONS:
            answer = step_writer.narrator.see_table(working.result) or answer
        answer = options.lettered(self.say, offered, answer)
        box = Section("answer", self.say("handout.answer"), (Paragraph(answer),))
        return [
            *steps,
            *self.telling.introduced([box]),
            *self.telling.introduced(step_writer.exhibits(working)),
            *remark,
            *self.telling.introduced(options.why_not(self, index, offered)),
        ]

    def _opened(self, blocks: list[Block]) -> list[Block]:
        """“Solution.” sets the working apart from the question above it."""
        if not blocks:
            return []
        first, *rest = blocks
        is_step = isinstance(first, Section) and first.role == "step" and not first.title
        opening = first.blocks if is_step and isinstance(first, Section) else (first,)
        return [Section("step", self.say("handout.working"), opening), *rest]

    def solution_alone(self, index: int) -> list[Block]:
        """The solution for a quiz site, which shows no other question and shuffles the options."""
        self.begin()
        return self._groundwork() + self.solution(index, lettered=False)

    def hint(self, index: int) -> list[Block]:
        return self._authors(index, "hint")

    def _authors(self, index: int, key: Literal["hint", "remark"]) -> list[Block]:
        blocks = tuple(self._text(index, key))
        return [Section("note", self.say(f"handout.{key}"), blocks)] if blocks else []

    def _text(self, index: int, key: str) -> list[Block]:
        """One of a question's texts, with the parameters that the question supposes."""
        solved, markdown = self._solved(index), getattr(self.spec.question[index], key)
        params = solved.problem.params if solved else None
        return self.prose(markdown, ("question", index, key), params)

    def _question(self, index: int, for_student: bool) -> Section:
        asked = (*self.prompt(index, for_student), *options.listed(self, self.options(index)))
        rest = [*self.hint(index), self._space(index)] if for_student else self.solution(index)
        if self.source.asked:
            return Section("question", self.say("handout.asked"), (*asked, *rest))
        title = self.say("handout.question", id=self.spec.question_ids()[index])
        return Section("question", title, (*asked, *rest), self.marks(self.spec.question[index]))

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
        return [explain_flaw(fault, self.source, self.telling) for fault in faults]

    def _key(self) -> list[Block]:
        if not self.verdict.questions:
            return self._flaws()
        header = cells(*(self.say(f"handout.{key}") for key in ("number", "answer", "marks-head")))
        rows = tuple(
            cells(
                verdict.id,
                self._keyed(index),
                label_text(read_exact(verdict.question.marks, {}, ())),
            )
            for index, verdict in self.questions.items()
        )
        return [*self._flaws(), Table(header, rows, "llr")]

    def _keyed(self, index: int) -> Text:
        """A key has no room to introduce letters, so an answer that needs any is just its value."""
        if self.is_open(index):
            own = (
                block.text for block in self._text(index, "solution") if type(block) is Paragraph
            )
            return self.say.sentences(own) or self.no_answer(index)
        answer = self.answer(index)
        if self.telling.letters.alone(answer) != answer:
            return options.brief(self, index, self.options(index))
        return options.lettered(self.say, self.options(index), answer)
