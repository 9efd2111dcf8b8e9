"""A handout's boxes on a question's `wrong` answers."""

from collections.abc import Mapping

from bayesspec.document.nodes import Block, Section, Text
from bayesspec.handout.material import Material


def sections(handout: Material, index: int, titles: Mapping[int, Text] = {}) -> list[Block]:
    """A box for each answer that has a diagnosis or a `why`. Some have `titles`."""
    question, say = handout.questions[index], handout.say
    if not question.solved or not question.wrong:
        return []
    explainer = handout.explainer(index)
    boxes: list[Block] = []
    for n, answer in enumerate(question.wrong):
        if answer in question.not_wrong:
            continue
        key = ("question", index, "wrong", n, "why")
        why = handout.prose(answer.why, key, question.solved.problem.params)
        if blocks := explainer.why_not(answer, why):
            boxes.append(Section("mistake", titles.get(n) or say("mistakes.title"), tuple(blocks)))
    return boxes
