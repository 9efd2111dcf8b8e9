"""A handout's boxes on a question's `wrong` answers."""

from collections.abc import Mapping

from bayesspec.document.nodes import Block, Section, Text
from bayesspec.handout.material import Material


def sections(handout: Material, index: int, titles: Mapping[int, Text] = {}) -> list[Block]:
    """One box for the answers that have a diagnosis or a `why`, unless they have `titles`."""
    question, say = handout.questions[index], handout.say
    if not question.solved or not question.wrong:
        return []
    explainer = handout.explainer(index)
    boxes: list[Block] = []
    common: list[list[Block]] = []
    for n, answer in enumerate(question.wrong):
        if answer in question.not_wrong:
            continue
        key = ("question", index, "wrong", n, "why")
        why = handout.prose(answer.why, key, question.solved.problem.params)
        if blocks := explainer.why_not(answer, why, is_solved=True):
            boxes += [Section("mistake", titles[n], tuple(blocks))] if n in titles else []
            common += [] if n in titles else [blocks]
    if common:
        title = say("mistakes.title", n=len(common))
        boxes.append(Section("mistake", title, tuple(b for blocks in common for b in blocks)))
    return boxes
