"""Paths, listed, grouped and drawn; and tables that go one step at a time."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Bold, Digits, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.figures import tree
from bayesspec.figures.drawing.text import measure
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.handout.process.givens import effect
from bayesspec.handout.process.notation import ANY_INDEX
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.query.tree import Const, Expr, Measure, Op, Symbol, Timed, equals, op
from bayesspec.solve.process.steps.at_index import closed_form, plus
from bayesspec.solve.process.steps.details import (
    Entry,
    Mix,
    Mixes,
    PathList,
    PathTree,
    Recurrence,
    StepTable,
    Twig,
)

_MOST_IN_A_SENTENCE = 3
_WIDEST_PATH = 520
_MOST_PRODUCTS = 5
_MOST_ROWS = 14


def _short_labels(narrator: StateNarrator) -> dict[int, str]:
    """The moves' labels without the words that they all share, if that leaves each a name."""
    dynamics: Any = narrator.model.dynamics
    gap, labels = narrator.say.locale.gap, list(map(dynamics.label, range(len(dynamics.moves))))
    words: list[Any] = [label.split() if gap else list(label) for label in labels]
    start, end = len(commonprefix(words)), len(commonprefix([each[::-1] for each in words]))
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
    short = _short_labels(narrator) if all(path.moves for path in paths) else {}
    longest = max(map(measure, short.values()), default=0) * max(len(path.moves) for path in paths)
    if short and (longest < _WIDEST_PATH or len(detail.legend.slots) > 1):
        is_run = say.locale.ideographic and {*map(len, short.values())} == {1}
        comma = "" if is_run else say.plain("common.comma")
        shown, found = [comma.join(map(short.__getitem__, path.moves)) for path in paths], _abbreviations(narrator, short)
    else:
        found = narrator.legend(detail.legend)
    blanks: dict[str, Filling] = {"n": len(paths), "event": notation(detail.event)}
    cut = [narrator.sentence("process.cut")] if detail.cut else []
    if len(paths) <= _MOST_IN_A_SENTENCE:
        quoted = (say("process.quoted", words=each) if type(each) is str else each for each in shown)
        return [*found, narrator.sentence("process.paths", paths=narrator.joined(quoted, "process.semicolon"), **blanks), *cut]
    rows = tuple(cells(text, notation(path.product)) for text, path in zip(shown, paths, strict=True))
    header = cells(say("process.path"), say("general.probability"))
    return [*found, narrator.sentence("process.paths-below", **blanks), *cut, Table(header, rows, "ll")]


def _move(narrator: StateNarrator, number: int) -> Text:
    """Its label, or else what it does."""
    label = narrator.model.dynamics.label(number)
    return narrator.say("process.quoted", words=label or effect(narrator, number))


def _mix(narrator: StateNarrator, mix: Mix) -> Text:
    say, parts = narrator.say, []
    for numbers, moves in mix.rounds:
        is_run = numbers == tuple(range(numbers[0], numbers[-1] + 1))
        if len(numbers) == 1 or not is_run:
            steps = say("process.these-steps", n=len(numbers), numbers=say.series(numbers, "labels"))
        else:
            key = "process.first-steps" if numbers[0] == 1 else "process.stretch"
            steps = say(key, first=numbers[0], last=numbers[-1])
        if len(moves) == 1:
            parts.append(say("process.all-of", n=len(numbers), steps=steps, move=_move(narrator, moves[0][0])))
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

    def branch(twig: Twig) -> tree.Branch:
        label = short.get(twig.move, "") if is_labelled and twig.move is not None else notation.situation_text(twig.state)
        result = "" if twig.value is None or is_event else notation.text(equals(detail.quantity, twig.value))
        return tree.Branch(label, narrator.numeral(twig.chance).text, tuple(map(branch, twig.twigs)), result, twig.value is True)

    drawing = tree.draw(tree.Tree(tuple(map(branch, detail.twigs))))
    if not drawing or not narrator.telling.may_draw("tree"):
        return []
    marked = narrator.say.plain("process.tree-marked", event=notation.text(detail.quantity)) if is_event else narrator.say.plain("process.tree")
    return figure(drawing, marked)


def _vector(index: Maths) -> Maths:
    return m.Scripted(Letter("π"), above=m.Fenced(index))


def _products(narrator: StateNarrator, table: StepTable) -> list[Block]:
    """Each distribution is the last times the matrix. Those that have been found are not again."""
    assert table.matrix
    (first, start), *later = table.rows
    found, n = narrator.matrix(table.matrix), Letter("n")
    if narrator.is_first("products"):
        rule = row(_vector(row(n, Sign("+"), Digits("1"))), Sign("="), _vector(n), Letter("P"))
        found.append(narrator.sentence("process.products", vector=_vector(n), rule=rule))
    begun = row(_vector(Digits(str(first))), Sign("="), narrator.vector(e.chance for e in start)[1])
    fresh = [(index, entries) for index, entries in later if narrator.is_new((first, start, index))]
    if not fresh:
        index, entries = table.rows[-1]
        sign, vector = narrator.vector(entry.chance for entry in entries)
        return [*found, narrator.sentence("process.as-found", result=row(_vector(Digits(str(index))), Sign(sign), vector))]
    if len(fresh) == len(later):
        found.append(narrator.sentence("process.from-vector", start=begun))
    is_long = len(fresh) > _MOST_PRODUCTS
    for index, entries in [*fresh[:2], fresh[-1]] if is_long else fresh:
        product = row(_vector(Digits(str(index - 1))), Letter("P"))
        if is_long and index == fresh[-1][0]:
            found.append(narrator.sentence("process.and-so-on"))
            product = row(_vector(Digits(str(first))), m.Scripted(Letter("P"), above=Digits(str(index - first))))
        found.append(Equation(_vector(Digits(str(index))), (("=", product), narrator.vector(e.chance for e in entries))))
    return found


def step_table(narrator: StateNarrator, table: StepTable) -> list[Block]:
    if table.matrix:
        return _products(narrator, table)
    say, notation = narrator.say, narrator.notation
    marks = [narrator.sentence("process.bold-entries", event=notation(table.event))] if table.event else []
    unmarked = tuple((i, tuple(e[:2] for e in entries)) for i, entries in table.rows)
    if not narrator.is_new(unmarked) and len(marked := [e.state for _, row in table.rows for e in row if e.marked]) < 7:
        shown = [narrator.sentence("process.entries-above", states=narrator.named(list(dict.fromkeys(marked))))]
        return shown if len(set(marked)) == len(marked) > 0 else [narrator.sentence("process.table-above")]

    def entry(each: Entry) -> Maths:
        return Bold(narrator.cell(each.chance)) if each.marked else narrator.cell(each.chance)

    states = list(dict.fromkeys(each.state for _, entries in table.rows for each in entries))
    is_grid = len(states) <= MOST_IN_A_MATRIX
    if is_grid and all(type(x) is not str for state in states for x in state.values):
        states.sort()

    def line(index: int, entries: Sequence[Entry]) -> tuple[Text, ...]:
        if not is_grid:
            pairs = (say("process.entry", state=notation.situation(e.state), chance=entry(e)) for e in entries)
            return cells(index, narrator.joined(pairs, "process.semicolon"))
        by_state: dict[object, Filling] = {each.state: entry(each) for each in entries}
        return cells(index, *(by_state.get(state, "") for state in states))

    rows = [line(*each) for each in table.rows]
    if len(rows) > _MOST_ROWS:
        rows[4:-2] = [cells(*[Sign("…")] * len(rows[0]))]
    header = cells(say("process.step"), *(map(notation.situation, states) if is_grid else [say("process.states-and-chances")]))
    align = "c" * len(header) if is_grid else "cl"
    return [*narrator.legend(table.legend), narrator.sentence("process.step-table"), *marks, Table(header, tuple(rows), align)]


def recurrence(narrator: StateNarrator, detail: Recurrence) -> list[Block]:
    notation, is_event = narrator.notation, detail.branches is not None
    letter = narrator.small_letter(("recurrence", detail.quantity), "pqabc" if is_event else "abcuv")
    n, one = ANY_INDEX, Const(1)
    now, later, start = (Symbol("term", (index,)) for index in (n, op("+", n, one), Const(detail.index)))
    asked = Measure("P" if is_event else "E", (Timed("at", detail.quantity, n),))
    with notation.writing({x: m.Scripted(letter, notation(x.below[0])) for x in (now, later, start)}):
        step = plus(detail.constant, detail.factor, now)
        links: list[Expr] = [step]
        if detail.branches:
            terms = [_times(p, x) for p, x in zip(detail.branches, (now, op("-", one, now)), strict=True) if p.value]
            links = list(dict.fromkeys([terms[0] if len(terms) == 1 else Op("+", tuple(terms)) if terms else step, step]))
            blanks = {"stay": notation(detail.branches[0]), "enter": notation(detail.branches[1])}
        else:
            current = Timed("at", detail.quantity, n)
            blanks = {"now": notation(current), "next": notation(current._replace(when=later.below[0])), "mean": notation(plus(detail.constant, detail.factor, current))}
        key = "process.recurrence-of-event" if is_event else "process.recurrence-of-mean"
        found = [
            narrator.sentence(key, let=notation(op("=", now, asked)), start=notation(op("=", start, detail.start)), event=notation(asked.args[0]), **blanks),
            Equation(notation(later), tuple(("=", notation(link)) for link in links)),
        ]
        steps = op("-", n, Const(detail.index)) if detail.index else n
        solution = Equation(notation(now), (("=", notation(closed_form(detail, steps))),))
        if detail.fixed_point is None:
            return [*found, narrator.sentence("process.arithmetic"), solution]
        if not detail.factor.value:
            return found
        gaps = [x if not detail.fixed_point.value else op("-", x, detail.fixed_point) for x in (later, now)]
        relation = op("=", gaps[0], op("*", detail.factor, gaps[1]))
        why = narrator.sentence("process.geometric", relation=notation(relation), gap=notation(gaps[1]), first=notation(detail.gap), ratio=notation(detail.factor))
        return [*found, why, solution]


def _times(factor: Const, x: Expr) -> Expr:
    return x if factor.value == 1 else op("*", factor, x)
