"""Whether a student's answer earns its marks, and if not, what went wrong."""

from bayesspec.check.answers import Answer
from bayesspec.check.typed import TypedAnswer
from bayesspec.document.nodes import Block
from bayesspec.handout.handout import Handout
from bayesspec.handout.wrong_answers.feedback import is_same
from bayesspec.mistakes import Diagnosis

# An answer that differs only in these ways is right.
FORGIVEN = ("table-rounding",)


def judge(handout: Handout, index: int, typed: TypedAnswer) -> tuple[bool, list[Diagnosis]]:
    """Whether it is right, and the mistakes that give it."""
    solved, answer = handout.questions[index].solved, typed.answer
    assert solved
    option = None if typed.option is None else handout.options(index)[typed.option]
    if option.is_right if option else answer.matches(solved.value):
        return True, []
    diagnoser = handout.explainer(index).diagnoser
    if option:
        # An option that was only invented to look like the others is no one's mistake.
        known = diagnoser.mistakes() if option.feedback else []
        return False, [each for each in known if answer.matches(each.value)][:1]
    diagnoses = diagnoser.diagnose(answer)
    return bool(diagnoses) and all(each.code in FORGIVEN for each in diagnoses), diagnoses


def authors_reason(handout: Handout, index: int, answer: Answer) -> list[Block]:
    question = handout.questions[index]
    assert question.solved
    for n, wrong in enumerate(question.wrong):
        if wrong.why and is_same(wrong, answer):
            key = ("question", index, "wrong", n, "why")
            return handout.prose(wrong.why, key, question.solved.problem.params)
    return []
