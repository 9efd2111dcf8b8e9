"""The wrong answers that a question's students are known to give, each with its explanation."""

from decimal import Decimal
from typing import Any, NamedTuple

from bayesspec.check.answers import Answer, AnswerReader, WrittenNumber
from bayesspec.document.nodes import Block, Paragraph
from bayesspec.handout.material import Material
from bayesspec.mistakes import Diagnosis
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.spelling import value_text
from bayesspec.numbers.values import Value, is_number


class Distractor(NamedTuple):
    """`listed` is its place among the question's `wrong` answers, if it is one of them."""

    value: Value
    diagnosis: Diagnosis | None
    listed: int | None = None


class Distractors:
    """The author's `wrong` answers first, then every mistake that can be diagnosed."""

    def __init__(self, handout: Material, index: int) -> None:
        self.handout, self.question = handout, handout.questions[index]
        self.explainer = handout.explainer(index)
        self.known = [self._listed(n, answer) for n, answer in enumerate(self.question.wrong)]
        self.known += [Distractor(each.value, each) for each in self.explainer.diagnoser.mistakes()]

    def _listed(self, position: int, answer: Answer) -> Distractor:
        found = self.explainer.diagnoser.diagnose(answer)
        if found and not found[0].digits:
            return Distractor(found[0].value, found[0], position)
        meaning = answer.meaning
        if isinstance(meaning, dict):
            return Distractor({}, None, position)
        if hasattr(meaning, "difference") and meaning.pieces:
            return Distractor(meaning.as_value(), None, position)
        value = meaning.value if isinstance(meaning, WrittenNumber) else meaning
        return Distractor(value, found[0] if found else None, position)

    def misconceptions(self) -> list[Distractor]:
        """The distractors fit to be options. A slip would point at the answer."""
        return [known for known in self.known if not self._is_slip(known)]

    def _is_slip(self, known: Distractor) -> bool:
        if known.diagnosis:
            return known.diagnosis.is_slip
        pair: list[Any] = [known.value, self.explainer.solved.value]
        return all(map(is_number, pair)) and significant(pair[0], 2) == significant(pair[1], 2)

    def feedback(self, known: Distractor, shown: Any = None) -> tuple[Block, ...]:
        """Why a distractor is wrong, quoting its number as it is `shown`."""
        blocks: list[Block] = []
        if known.listed is not None:
            key = ("question", self.question.position, "wrong", known.listed, "why")
            why = self.question.wrong[known.listed].why
            blocks += self.handout.prose(why, key, self.explainer.solved.problem.params)
        if known.diagnosis:
            answer = None if known.listed is None else self.question.wrong[known.listed]
            answer = answer if known.diagnosis.digits else None
            if is_number(shown):
                text = str(shown) if isinstance(shown, Decimal) else value_text(shown)
                answer = AnswerReader("number", {}).read(text)
            blocks.append(Paragraph(self.explainer.text(known.diagnosis, answer)))
        return tuple(blocks)
