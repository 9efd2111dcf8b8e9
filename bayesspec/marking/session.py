"""Marking a whole class, each student on their own form."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from bayesspec.check.verdicts import Verdict
from bayesspec.core.errors import SpecError, UsageError, listing
from bayesspec.document.nodes import Document
from bayesspec.formats.text import inline
from bayesspec.handout.handout import Handout
from bayesspec.handout.paper import Papers, marks_of
from bayesspec.language import Language, Message
from bayesspec.marking.feedback import MarkedProblem, feedback_page
from bayesspec.marking.marker import Judgement, judge_answers
from bayesspec.marking.marks import MarkedAnswer, MarkedStudent, NamedMistake
from bayesspec.marking.scripts import Script, read_scripts
from bayesspec.variants.sheets import Forms

# So many variants are kept solved, for the students who share them.
_KEPT = 2_000


class ClassMarker:
    """`base` is a sound spec or sheet. Unless it may `carry`, a carried slip earns nothing."""

    def __init__(
        self,
        base: Verdict,
        language: Language | None = None,
        option_count: int | None = None,
        carry: bool = True,
        roster: Path | None = None,
    ) -> None:
        self._forms, self._carry, self._roster = Forms(base), carry, roster
        self._papers = Papers(base, language, option_count, "brief")
        self.paper, self.language = self._papers.base, self._papers.base.say.language
        self._variant = lru_cache(_KEPT)(self._solved)

    def read(self, answers: Path) -> tuple[list[Script], list[str]]:
        """The scripts in a table, and what the teacher should look at before giving marks out."""
        if not (ids := self.paper.question_ids()):
            raise UsageError(Message("marking.nothing-to-mark", path=self._forms.base.path))
        try:
            scripts, remarks = read_scripts(answers, ids, self._roster)
        except SpecError as failure:
            raise failure.in_language(self.language) from None
        if self._forms.vary and scripts[0].form is None:
            remarks.append(Message("marking.no-form-column"))
        if bare := [s.line for s in scripts if s.form and self._forms.lacks_stamp(s.form)]:
            remarks.append(Message("marking.unstamped", rows=listing(bare, most=4)))
        return scripts, [remark.say(self.language) for remark in remarks]

    def _solved(self, position: int, number: int) -> Handout:
        variant = self._forms.variant(position, number)
        if variant.failed:
            raise UsageError(Message("marking.form-fails", path=variant.verdict.path))
        return self._papers.handout(position, variant)

    def _handouts(self, script: Script) -> Sequence[Handout]:
        """The problems as this student had them. It raises if that cannot be known."""
        if script.is_shifted:
            raise UsageError(Message("marking.shifted", row=script.line))
        if not script.form:
            if script.form is not None and self._forms.vary and any(script.answers.values()):
                raise UsageError(Message("marking.no-form"))
            return self.paper.handouts
        numbers = self._forms.numbers(script.form)
        return [
            self._variant(n, numbers[n]) if n in numbers else handout
            for n, handout in enumerate(self.paper.handouts)
        ]

    def mark(self, script: Script) -> tuple[MarkedStudent, list[MarkedProblem]]:
        try:
            handouts, doubt = self._handouts(script), None
        except UsageError as failure:
            handouts, doubt = self.paper.handouts, failure.text
        problems = []
        for handout in handouts:
            cells = [script.answers.get(name) for name in handout.spec.question_ids()]
            unknown = [Judgement("review", doubt=doubt)] * len(cells)
            judgements = unknown if doubt else judge_answers(handout, cells)
            answers = list(self._answers(handout, cells, judgements))
            problems.append(MarkedProblem(handout, judgements, answers))
        every = tuple(answer for problem in problems for answer in problem.answers)
        student = MarkedStudent(
            str(script.student.id), str(script.student.name), str(script.form or ""), every
        )
        return student, problems

    def _answers(
        self, handout: Handout, cells: Sequence[str | None], judgements: Sequence[Judgement]
    ) -> Iterator[MarkedAnswer]:
        for index, name in enumerate(handout.spec.question_ids()):
            outcome, typed, diagnoses, sources, doubt = judgements[index]
            is_earned = outcome == "right" or (outcome == "carried" and self._carry)
            marks = marks_of([handout.spec.question[index]]) if is_earned else 0
            mistakes = tuple(
                NamedMistake(each.code, inline(handout.explainer(index).alone(each, typed.answer)))
                for each in diagnoses
                if typed
            )
            note = Message("marking.carried-from", ids=listing(sources)) if sources else doubt
            yield MarkedAnswer(
                name,
                str(cells[index] or ""),
                outcome,
                None if doubt else marks,
                mistakes,
                note.say(self.language) if note else "",
            )

    def with_feedback(self, script: Script, solutions: bool) -> tuple[MarkedStudent, Document]:
        student, problems = self.mark(script)
        is_absent = self._forms.vary and script.form == ""
        # With no form, the base problems' answers are not this student's.
        return student, feedback_page(self.paper, student, [] if is_absent else problems, solutions)
