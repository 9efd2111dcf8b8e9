"""Paths, listed, grouped and drawn; and tables that go one step at a time."""

from collections.abc import Sequence
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Bold, Digits, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Table, Text
from bayesspec.document.phrases import Filling, as_text
from bayesspec.figures import tree
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.handout.process.notation import ANY_INDEX, by_name
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.query.tree import Const, Expr, Measure, Op, Symbol, Timed, equals, op
from bayesspec.solve.process.steps.at_index import closed_form, plus
from bayesspec.solve.process.steps.details import (
    Entry,
    Mix,
    Mixes,
    Path,
    PathList,
    PathTree,
    Recurrence,
    StepTable,
    Twig,
)

_MOST_IN_A_SENTENCE = 3
_MOST_PRODUCTS = 5
_MOST_ROWS = 14


def _path(narrator: StateNarrator, path: Path, by_moves: bool) -> Text:
    if not by_moves:
        return as_text(narrator.route(path.states))
    return narrator.say.series(((move,) for move in path.moves), "comma")


def listed(narrator: StateNarrator, detail: PathList) -> list[Block]:
    say, notation, paths = narrator.say, narrator.notation, detail.paths
    longest = max(sum(map(len, path.moves)) for path in paths)
    is_short = longest <= (24 if say.locale.ideographic else 48) or len(detail.legend.slots) > 2
    by_moves = all(path.moves for path in paths) and is_short
    found = [] if by_moves else narrator.legend(detail.legend)
    shown, event = [_path(narrator, path, by_moves) for path in paths], notation(detail.event)
    cut = [narrator.sentence("process.cut")] if detail.cut and narrator.is_new("cut") else []
    if len(paths) <= _MOST_IN_A_SENTENCE:
        quoted = (say("process.quoted-moves", moves=each) if by_moves else each for each in shown)
        return [*found, narrator.sentence("process.paths", n=len(paths), event=event, paths=narrator.joined(quoted, "process.semicolon")), *cut]
    rows = tuple(cells(text, notation(path.product)) for text, path in zip(shown, paths, strict=True))
    header = cells(say("process.path"), say("general.probability"))
    return [*found, *cut, narrator.sentence("process.paths-below", n=len(paths), event=event), Table(header, rows, "ll")]


def _move(narrator: StateNarrator, number: int) -> Text:
    """Its label, or else what it does."""
    dynamics: Any = narrator.model.dynamics
    if label := dynamics.label(number):
        return narrator.say("process.quoted", words=label)
    changes = dynamics.moves[number].changes.items()
    shown = [
        row(*(narrator.notation(by_name(x, narrator.notation.words)) for x in [dynamics.values[word].expr]), Sign("→"), narrator.notation(by_name(formula, narrator.notation.words)))
        for word, formula in changes
    ]
    return narrator.say("process.quoted", words=narrator.say.clauses(shown) or narrator.say("process.no-change"))


def _mix(narrator: StateNarrator, mix: Mix) -> Text:
    say, parts = narrator.say, []
    for moves in mix.rounds:
        counts = say.series((say("process.so-many", n=n, move=_move(narrator, move)) for move, _, n in moves), "list")
        if len(mix.rounds) > 1:
            steps, (move, chance, _) = sum(n for *_, n in moves), moves[0]
            counts = say("process.in-round", n=steps, counts=counts, move=_move(narrator, move), chance=narrator.notation(chance))
        parts.append(counts)
    text = say.clauses(parts)
    if any(len(moves) > 1 for moves in mix.rounds):
        text = say("process.any-order", counts=text)
    return text if mix.last is None else say("process.and-last", before=text, move=_move(narrator, mix.last))


def mixes(narrator: StateNarrator, detail: Mixes) -> list[Block]:
    cases = narrator.joined((_mix(narrator, mix) for mix in detail.mixes), "process.or-else")
    key = "process.mixes-cut" if detail.cut else "process.mixes"
    return [narrator.sentence(key, event=narrator.notation(detail.event), cases=cases)]


def drawn(narrator: StateNarrator, detail: PathTree) -> list[Block]:
    notation, is_event = narrator.notation, narrator.notation.naming.is_event(detail.quantity)

    def branch(twig: Twig) -> tree.Branch:
        is_short = twig.move and (len(twig.move) < 8 or len(twig.state.values) > 2)
        label = twig.move if is_short else notation.situation_text(twig.state)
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
    if narrator.telling.is_first("products"):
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
