"""Paths: listed, grouped and drawn."""

from itertools import takewhile
from typing import Any

from bayesspec.document.nodes import Block, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.figures import tree
from bayesspec.figures.drawing.text import measure
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.handout.process.givens import effect
from bayesspec.handout.process.states import StateNarrator
from bayesspec.query.tree import equals, leaves
from bayesspec.solve.process.steps.details import Mix, Mixes, PathList, PathTree, Twig

_MOST_IN_A_SENTENCE = 3
_WIDEST_PATH = 520


def _shared(labels: list[list[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*labels, strict=False))))


def _needs_states(narrator: StateNarrator) -> bool:
    """Whether a lone value moves by a formula, so that the moves' names would hide where it is."""
    dynamics: Any = narrator.model.dynamics
    changes = ((move, name, x) for move in dynamics.moves for name, x in move.changes.items())
    return dynamics.width == 1 and any(
        leaves(x) and not move.shift(name) for move, name, x in changes
    )


def _short_labels(narrator: StateNarrator) -> dict[int, str]:
    """The moves' labels without the words that they all share, if that leaves each a name."""
    dynamics: Any = narrator.model.dynamics
    gap, labels = narrator.say.locale.gap, list(map(dynamics.label, range(len(dynamics.moves))))
    words: list[Any] = [label.split() if gap else list(label) for label in labels]
    start, end = _shared(words), _shared([each[::-1] for each in words])
    short = [gap.join(each[start : len(each) - end]) for each in words]
    return dict(enumerate(short if all(short) and start + end > 1 else labels))


def _abbreviations(narrator: StateNarrator, short: dict[int, str]) -> list[Block]:
    say, labels = narrator.say, map(narrator.model.dynamics.label, short)
    pairs = {a: b for a, b in zip(short.values(), labels, strict=True) if a != b}
    if not pairs or not narrator.is_first("abbreviations"):
        return []
    each = (say("process.stands-for", short=a, label=b) for a, b in pairs.items())
    return [narrator.sentence("process.abbreviations", pairs=say.listed(each))]


def listed(narrator: StateNarrator, detail: PathList) -> list[Block]:
    say, notation, paths = narrator.say, narrator.notation, detail.paths
    shown: list[Filling] = [narrator.route(path.states) for path in paths]
    is_told = all(path.moves for path in paths) and not _needs_states(narrator)
    short = _short_labels(narrator) if is_told else {}
    longest = max(map(measure, short.values()), default=0) * max(len(path.moves) for path in paths)
    if short and (longest < _WIDEST_PATH or len(detail.legend.slots) > 1):
        is_run = say.locale.ideographic and {*map(len, short.values())} == {1}
        comma = "" if is_run else say.plain("common.comma")
        shown = [comma.join(map(short.__getitem__, path.moves)) for path in paths]
        found = _abbreviations(narrator, short)
    else:
        found = narrator.legend(detail.legend)
    blanks: dict[str, Filling] = {"n": len(paths), "event": notation(detail.event)}
    cut = [narrator.sentence("process.cut")] if detail.cut else []
    if len(paths) <= _MOST_IN_A_SENTENCE:
        quoted = (
            say("process.quoted", words=each) if type(each) is str else each for each in shown
        )
        every = narrator.joined(quoted, "process.semicolon")
        return [*found, narrator.sentence("process.paths", paths=every, **blanks), *cut]
    rows = tuple(
        cells(text, notation(path.product)) for text, path in zip(shown, paths, strict=True)
    )
    header = cells(say("process.path"), say("general.probability"))
    return [
        *found,
        narrator.sentence("process.paths-below", **blanks),
        *cut,
        Table(header, rows, "ll"),
    ]


def _move(narrator: StateNarrator, number: int) -> Text:
    """Its label, or else what it does."""
    label = narrator.model.dynamics.label(number)
    return narrator.say("process.quoted", words=label or effect(narrator, number))


def _mix(narrator: StateNarrator, mix: Mix) -> Text:
    say, parts = narrator.say, []
    for numbers, moves in mix.rounds:
        is_run = numbers == tuple(range(numbers[0], numbers[-1] + 1))
        if len(numbers) == 1 or not is_run:
            steps = say(
                "process.these-steps", n=len(numbers), numbers=say.series(numbers, "labels")
            )
        else:
            key = "process.first-steps" if numbers[0] == 1 else "process.stretch"
            steps = say(key, first=numbers[0], last=numbers[-1])
        if len(moves) == 1:
            only = _move(narrator, moves[0][0])
            parts.append(say("process.all-of", n=len(numbers), steps=steps, move=only))
        else:
            counts = (say("process.so-many", n=n, move=_move(narrator, move)) for move, n in moves)
            parts.append(say("process.among", steps=steps, counts=say.series(counts, "labels")))
    if mix.last is not None:
        last = max((numbers[-1] for numbers, _ in mix.rounds), default=0) + 1
        steps = say("process.these-steps", n=1, numbers=last)
        parts.append(say("process.all-of", n=1, steps=steps, move=_move(narrator, mix.last)))
    return say.listed(parts, "also")


def mixes(narrator: StateNarrator, detail: Mixes) -> list[Block]:
    cases = narrator.joined((_mix(narrator, mix) for mix in detail.mixes), "process.or-else")
    return [narrator.sentence("process.mixes", event=narrator.notation(detail.event), cases=cases)]


def drawn(narrator: StateNarrator, detail: PathTree) -> list[Block]:
    notation, is_event = narrator.notation, narrator.notation.naming.is_event(detail.quantity)

    short = _short_labels(narrator)
    is_labelled = all(short.values()) and not narrator.model.around.fresh
    is_labelled = is_labelled and not _needs_states(narrator)

    def branch(twig: Twig) -> tree.Branch:
        label = notation.situation_text(twig.state)
        if is_labelled and twig.move is not None:
            label = short.get(twig.move, "")
        result = ""
        if twig.value is not None and not is_event:
            result = notation.text(equals(detail.quantity, twig.value))
        chance, branches = narrator.numeral(twig.chance).text, tuple(map(branch, twig.twigs))
        return tree.Branch(label, chance, branches, result, twig.value is True)

    drawing = tree.draw(tree.Tree(tuple(map(branch, detail.twigs))))
    if not drawing or not narrator.telling.may_draw("tree"):
        return []
    marked = (
        narrator.say.plain("process.tree-marked", event=notation.text(detail.quantity))
        if is_event
        else narrator.say.plain("process.tree")
    )
    return figure(drawing, marked)
