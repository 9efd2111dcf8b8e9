"""The forward, backward and Viterbi tables, and the trellis."""

from bayesspec.document import maths as m
from bayesspec.document import numerals
from bayesspec.document.maths import Bold, Digits, Letter, Maths, Sign, Words, row
from bayesspec.document.nodes import Block, Equation, Table
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import call
from bayesspec.figures import trellis
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.handout.process.states import StateNarrator
from bayesspec.query.tree import assignment
from bayesspec.solve.process.engine.monitor import untimed
from bayesspec.solve.process.steps.details import Observed, PassTable, message
from bayesspec.solve.steps.step import TABULATED, Step

_MOST_WORKED = 12
_MOST_ROWS = 12
_NAMES = {"α": "forward", "β": "backward", "δ": "viterbi"}


def _recursion(letter: str) -> Maths:
    n, i, j, one = Letter("n"), Letter("i"), Letter("j"), Digits("1")
    later = row(n, Sign("+"), one)

    def at(symbol: str, index: Maths, state: Maths) -> Maths:
        return call(m.Scripted(Letter(symbol), index), state)

    step, seen = m.Scripted(Letter("p"), row(i, j)), at("b", later, j)
    if letter == "β":
        return row(
            at(letter, n, i), Sign("="), m.Stacked(Sign("∑"), j), step, seen, at(letter, later, j)
        )
    over = m.Stacked(Sign("∑") if letter == "α" else Words("max"), i)
    return row(
        at(letter, later, j), Sign("="), m.Fenced(row(over, at(letter, n, i), step), "[", "]"), seen
    )


def _seen(narrator: StateNarrator, column: Observed) -> str:
    """What was seen, in a word if that will do."""
    if not column.seen:
        return ""
    _, state = assignment(untimed(column.seen)) or (None, True)
    return (
        narrator.notation.text(column.seen)
        if type(state) is bool
        else narrator.notation.state_text(state)
    )


def _worked(narrator: StateNarrator, table: PassTable, columns: list[Observed]) -> list[Block]:
    found: list[Block] = []
    for index, _, entries in columns:
        for state, (value, formula, _) in zip(table.matrix.states, entries, strict=True):
            step = Step(
                TABULATED,
                message(table.letter, index, state),
                value,
                formula,
                decimal=narrator.spell.decimal,
            )
            line = equation(step, narrator.notation)
            found.append(Equation(line.left, (*line.chain[:1], *line.chain[1:][-1:])))
    return found


def passes(narrator: StateNarrator, table: PassTable) -> list[Block]:
    say, notation, kind = narrator.say, narrator.notation, _NAMES[table.letter]
    found = narrator.matrix(table.matrix)
    if narrator.is_first(("pass", kind)):
        n, i, j = Letter("n"), Letter("i"), Letter("j")
        if narrator.is_first(("pass", "symbols")):
            found.append(
                narrator.sentence(
                    "process.pass-symbols",
                    step=m.Scripted(Letter("p"), row(i, j)),
                    seen=call(m.Scripted(Letter("b"), n), j),
                    i=i,
                    j=j,
                    n=n,
                )
            )
        found += [
            narrator.sentence(
                f"process.{kind}", unknown=call(m.Scripted(Letter(table.letter), n), i), i=i, n=n
            ),
            Equation(_recursion(table.letter)),
        ]
    columns = [column for column in table.columns if narrator.is_new((kind, column))]
    if len(columns) < len(table.columns):
        found.append(narrator.sentence(f"process.{kind}-{'goes-on' if columns else 'above'}"))
    is_first_new = columns and columns[0] is table.columns[0]
    if is_first_new and (kind == "backward" or (kind == "forward" and not columns[0].seen)):
        index, _, entries = columns.pop(0)
        values = (
            narrator.equals(notation(message(table.letter, index, s)), cell.value)
            for s, cell in zip(table.matrix.states, entries, strict=True)
        )
        found.append(narrator.sentence("process.pass-begins", values=say.listed(values)))
    is_whole = len(columns) * len(table.matrix.states) <= _MOST_WORKED and len(table.columns) <= 7
    samples = 2 if len(table.matrix.states) < 4 else 1
    with_formulas = [c for c in columns if any(cell.formula for cell in c.cells)]
    if worked := columns if is_whole else with_formulas[:samples]:
        found += [narrator.sentence("process.pass-gives"), *_worked(narrator, table, worked)]
    if not is_whole or table.path:
        found += [
            narrator.sentence("process.viterbi-table" if table.path else "process.pass-table"),
            _table(narrator, table),
        ]
    if table.path:
        best = [table.matrix.states[row] for row in table.path]
        found.append(
            narrator.sentence(
                "process.trace-back", last=notation.situation(best[-1]), path=narrator.route(best)
            )
        )
    return found + _trellis(narrator, table)


def _table(narrator: StateNarrator, table: PassTable) -> Table:
    notation, states, rows = narrator.notation, table.matrix.states, []
    for place, column in enumerate(table.columns):
        if len(table.columns) > _MOST_ROWS and 4 <= place < len(table.columns) - 2:
            rows += [cells(*[Sign("…")] * (2 + len(states)))] if place == 4 else []
            continue
        entries: list[Filling] = []
        for state, cell in enumerate(column.cells):
            shown = narrator.cell(cell.value)
            shown = Bold(shown) if table.path[place : place + 1] == (state,) else shown
            before: list[Maths] = (
                []
                if cell.before is None
                else [m.Space(0.3), m.Fenced(notation.situation(states[cell.before], True))]
            )
            entries.append(row(shown, *before))
        rows.append(cells(column.when, _seen(narrator, column), *entries))
    letter = m.Scripted(Letter(table.letter), Letter("n"))
    header = cells(
        Letter("n"),
        narrator.say("process.seen"),
        *(call(letter, notation.situation(s, True)) for s in states),
    )
    return Table(header, tuple(rows), "c" * len(header))


def _trellis(narrator: StateNarrator, table: PassTable) -> list[Block]:
    """Viterbi's has the best link into each cell, and the forward pass's has them all."""
    if narrator.brief or table.letter == "β" or not 2 < len(table.columns) < 9:
        return []

    def links(column: Observed) -> tuple[tuple[int, int], ...]:
        if column is table.columns[0]:
            return ()
        if table.path:
            return tuple((c.before, j) for j, c in enumerate(column.cells) if c.before is not None)
        rows = enumerate(table.matrix.rows)
        return tuple((i, j) for i, line in rows for j, p in enumerate(line) if p.value)

    columns = [
        trellis.Moment(
            (f"n = {column.when}", _seen(narrator, column)),
            tuple(numerals.rounded(c.value, 3).text if c.value else "0" for c in column.cells),
            links(column),
        )
        for column in table.columns
    ]
    states = tuple(map(narrator.notation.situation_text, table.matrix.states))
    drawing = trellis.draw(trellis.Trellis(states, tuple(columns), table.path))
    if not drawing or not narrator.telling.may_draw(f"trellis {table.letter}"):
        return []
    return figure(drawing, narrator.say.plain(f"process.{_NAMES[table.letter]}-trellis"))
