"""One question's working as numbered steps, less what an earlier question has shown."""

from itertools import groupby

from bayesspec.document.nodes import Block, Paragraph, Section, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Expr
from bayesspec.solve.steps.step import Detail, Step, Working, in_order


class StepWriter:
    """Tells the workings of one problem's questions in turn, remembering what it has shown."""

    def __init__(self, narrator: Narrator) -> None:
        self.narrator, self.say = narrator, narrator.say
        self._found_in: dict[Expr, str] = {}

    def steps(self, working: Working, question: str = "", digits: int = 0) -> list[Block]:
        result, narrator = working.result, self.narrator
        if result.subject in self._found_in:
            earlier = self._found_in[result.subject]
            return [Paragraph(self.say("handout.found-before", question=earlier))]
        steps = list(in_order(result, stop=lambda step: step.subject in self._found_in))
        blocks: list[Block] = self._recalled([s for s in steps if s.subject in self._found_in])
        new = [s for s in steps if s.subject not in self._found_in and not s.rule.silent]
        blocks[:0] = narrator.glosses(step.subject for step in [result, *new])
        if result.rule.silent:
            blocks.append(Paragraph(self.say("handout.read-off")))
        runs = [list(run) for _, run in groupby(narrator.arrange(new), lambda step: step.rule)]
        reasons: list[Text] = []
        for number, run in enumerate(runs, start=1):
            title = narrator.title(run)
            if len(runs) > 1:
                title = self.say("handout.step", number=number, title=title)
            reason = narrator.reason(run)
            body: list[Block] = [Paragraph(reason)] if reason and reason not in reasons else []
            reasons.append(reason)
            for step in run:
                body += self._once(step.detail) + narrator.conclusion(step, step is result, digits)
            blocks.append(Section("step", title, tuple(body)))
        self._found_in.update({s.subject: question for s in new if is_number(s.value)})
        return blocks

    def exhibits(self, working: Working) -> list[Block]:
        return [block for exhibit in working.exhibits for block in self._once(exhibit)]

    def _once(self, detail: Detail | None) -> list[Block]:
        return self.narrator.detail(detail) if detail and self.narrator.is_new(detail) else []

    def _recalled(self, steps: list[Step]) -> list[Block]:
        results: dict[str, list[Filling]] = {question: [] for question in self._found_in.values()}
        for step in steps:
            results[self._found_in[step.subject]].append(self.narrator.recalled(step))
        sentences = [
            self.say("handout.recall", question=question, results=self.say.series(found))
            for question, found in results.items()
            if found
        ]
        return [Paragraph(self.say.sentences(sentences))] if sentences else []
