"""A short row, drawn to show how it is counted."""

from bayesspec.document.nodes import Block
from bayesspec.handout.narration.narrator import Narrator, figure
from bayesspec.solve.chance.steps.arranging.line import RowSketch

_MOST_MARKS = 17


def sketch(narrator: Narrator, row: RowSketch) -> list[Block]:
    from bayesspec.figures.slots import Slot, Slots, draw

    if narrator.brief or not 2 < sum(len(mark.states) or 1 for mark in row.marks) <= _MOST_MARKS:
        return []
    # A place shows its number of choices, as a book's boxes do, and is named underneath.
    slots = tuple(
        Slot(kind, tuple(map(narrator.notation.state_text, states)))
        if n is None
        else Slot(kind, (str(n),), narrator.say.plain("counting.place", i=str(states[0])))
        for kind, states, n in row.marks
    )
    return figure(draw(Slots(slots)), narrator.say.plain(row.caption))
