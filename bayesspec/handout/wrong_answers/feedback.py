"""What a student is told of an answer of their own."""

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.document.nodes import Block, Paragraph, Section
from bayesspec.handout.handout import Handout
from bayesspec.handout.wrong_answers import quoting


def feedback(handout: Handout, answer: Answer, why: list[Block], is_right: bool) -> list[Block]:
    """Whether it answers the handout's one question, and if not, why not."""
    say, solved = handout.say, handout.questions[0].solved
    assert solved
    explainer = handout.explainer(0)
    figure, quoted = quoting.figure_of(answer), quoting.quoted(answer, explainer.notation)
    if is_right:
        is_rounded = figure and figure.value != solved.value and figure.digits is not None
        key = "mistakes.is-right-rounded" if is_rounded else "mistakes.is-right"
        return [Section("answer", say(key, answer=quoted), ())]
    if explainer.is_coarse(answer) and not why:
        return [
            Section("mistake", say("mistakes.is-nearly"), (Paragraph(explainer.how_far(answer)),))
        ]
    handout.begin()
    reasons = handout.telling.introduced([*why, *explainer.why_not(answer)])
    return [Section("mistake", say("mistakes.is-wrong", answer=quoted), ()), *reasons]


def is_same(first: Answer, second: Answer) -> bool:
    """Whether two people gave one answer, though perhaps to different numbers of digits."""
    if isinstance(first.meaning, WrittenNumber) and isinstance(second.meaning, WrittenNumber):
        return first.matches(second.meaning.value) or second.matches(first.meaning.value)
    return bool(first.meaning == second.meaning)
