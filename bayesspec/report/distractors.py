"""The wrong answers that a question's students are known to give, each with its explanation."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from bayesspec.check.answers import Answer, AnswerReader, Figure
from bayesspec.check.diagnosis import Diagnosis
from bayesspec.report.document import Block, Paragraph
from bayesspec.values import Value, fraction_text, is_number

if TYPE_CHECKING:
    from bayesspec.report.handout import Handout


class Known(NamedTuple):
    """`listed` is its place among the question's `wrong` answers, if it is one of them."""

    value: Value
    diagnosis: Diagnosis | None
    listed: int | None = None


class Distractors:
    """The author's `wrong` answers first, then every mistake that can be diagnosed."""

    def __init__(self, handout: "Handout", index: int) -> None:
        self.handout, self.question = handout, handout.questions[index]
        self.explainer = handout.explainer(index)
        self.known = [self._listed(n, answer) for n, answer in enumerate(self.question.wrong)]
        self.known += [Known(each.value, each) for each in self.explainer.diagnoser.mistakes()]

    def _listed(self, position: int, answer: Answer) -> Known:
        for diagnosis in self.explainer.diagnoser.diagnose(answer):
            if not diagnosis.digits:
                return Known(diagnosis.value, diagnosis, position)
        meaning = answer.meaning
        if isinstance(meaning, dict):
            return Known({}, None, position)
        return Known(meaning.value if isinstance(meaning, Figure) else meaning, None, position)

    def misconceptions(self) -> list[Known]:
        """Those fit to be options: a slip of scale is plain to see."""
        return [k for k in self.known if not k.diagnosis or k.diagnosis.code != "percent-scale"]

    def feedback(self, known: Known, shown: Any = None) -> tuple[Block, ...]:
        """It quotes a number as it is `shown`."""
        blocks: list[Block] = []
        if known.listed is not None:
            key = ("question", self.question.position, "wrong", known.listed, "why")
            why = self.question.wrong[known.listed].why
            blocks += self.handout.prose(why, key, self.explainer.solved.problem.params)
        if known.diagnosis:
            answer = None
            if is_number(shown):
                text = str(shown) if isinstance(shown, Decimal) else fraction_text(shown)
                answer = AnswerReader("number", {}).read(text)
            blocks.append(Paragraph(self.explainer.text(known.diagnosis, answer)))
        return tuple(blocks)
