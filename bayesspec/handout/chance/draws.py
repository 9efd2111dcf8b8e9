"""Draws: their outcomes listed or on a grid, and the joint table of several quantities."""

from typing import Any

from bayesspec.document.maths import Digits, Maths, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.narration import distributions
from bayesspec.handout.narration.narrator import Narrator, cells, figure, share
from bayesspec.numbers.arithmetic import total
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.tree import Const, Expr, Op, equals, op, operands
from bayesspec.solve.chance.steps.details import (
    JointTable,
    Outcome,
    Outcomes,
    Thing,
    TwoWayTable,
    ValueGrid,
)

_MOST_LISTED = 10
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _thing(narrator: Narrator, thing: Thing) -> str:
    number = str(thing.number).translate(_SUBSCRIPTS) if thing.number else ""
    return narrator.notation.state_text(thing.state) + number


def _outcome(narrator: Narrator, outcome: Outcome, ordered: bool) -> str:
    """AB for single letters, as books write it; otherwise (boy, girl)."""
    names = [_thing(narrator, thing) for thing in outcome.things]
    if len(names) == 1 or all(len(name) == 1 and name.isalpha() for name in names):
        return "".join(names)
    return ("({})" if ordered else "{{{}}}").format(",\N{NO-BREAK SPACE}".join(names))


def outcomes(narrator: Narrator, listed: Outcomes) -> list[Block]:
    say, notation = narrator.say, narrator.notation

    def shown(outcome: Outcome) -> Filling:
        states = [thing.state for thing in outcome.things]
        if not listed.ordered or any(type(state) is not bool for state in states):
            return _outcome(narrator, outcome, listed.ordered)
        return row(*map(notation, map(equals, listed.places, states)))

    def listing(chosen: list[Outcome]) -> Text:
        return say.series(map(shown, chosen), "comma")

    possible = [outcome for outcome in listed.outcomes if outcome.in_condition]
    favourable = [outcome for outcome in possible if outcome.in_event]
    size, everything = len(listed.outcomes), [outcome.things for outcome in listed.outcomes]
    key = "methods.outcomes" if listed.ordered else "methods.outcomes-unordered"
    sentences = [say(key, n=size)]
    if not narrator.is_new(everything):
        is_recalled = narrator.is_new(("again", everything))
        sentences = [say("methods.outcomes-again", n=size)] if is_recalled else []
    elif size <= _MOST_LISTED:
        sentences = [say(f"{key}-listed", n=size, outcomes=listing(list(listed.outcomes)))]
    if listed.given:
        key = "methods.kept-listed" if len(possible) <= _MOST_LISTED + 2 else "methods.kept"
        given = notation(listed.given)
        sentences.append(say(key, n=len(possible), given=given, outcomes=listing(possible)))
    key = "methods.favourable" if favourable else "methods.favourable-none"
    event = notation(listed.event)
    sentences.append(
        say(key, n=len(favourable), size=len(possible), event=event, outcomes=listing(favourable))
    )
    return [*_grid(narrator, listed), Paragraph(say.sentences(sentences))]


def _grid(narrator: Narrator, listed: Outcomes) -> list[Block]:
    from bayesspec.figures.grid import CellGrid, GridCell, draw

    if narrator.brief:
        return []
    if len(listed.places) != 2 or not listed.ordered or not 6 <= len(listed.outcomes) <= 100:
        return []
    text = narrator.notation.text
    firsts, seconds = (list(dict.fromkeys(o.things[n] for o in listed.outcomes)) for n in (0, 1))
    seconds = firsts if set(firsts) == set(seconds) else seconds
    found = {
        outcome.things: GridCell(
            shaded=outcome.in_event and outcome.in_condition,
            outlined=bool(listed.given) and outcome.in_condition,
        )
        for outcome in listed.outcomes
    }
    grid = CellGrid(
        tuple(_thing(narrator, thing) for thing in firsts),
        tuple(_thing(narrator, thing) for thing in seconds),
        tuple(tuple(found.get((a, b), GridCell(impossible=True)) for b in seconds) for a in firsts),
        text(listed.places[0]),
        text(listed.places[1]),
        text(listed.event),
        text(listed.given) if listed.given else "",
    )
    return figure(draw(grid), narrator.say.plain("methods.grid"))


def value_grid(narrator: Narrator, grid: ValueGrid) -> list[Block]:
    say, notation, (down, across) = narrator.say, narrator.notation, grid.axes
    first, second = grid.places
    header = cells("", *(notation(op("=", second, Const(b))) for b in across))
    rows = tuple(
        cells(notation(op("=", first, Const(a))), *map(notation.state, line))
        for a, line in zip(down, grid.cells, strict=True)
    )
    size, about = len(down) * len(across), notation(grid.quantity)
    return [
        Paragraph(say("methods.value-grid", n=size, about=about)),
        Table(header, rows, "l" + "c" * len(across)),
        Paragraph(say("methods.count-cells", n=size)),
        *distributions.blocks(narrator, grid),
    ]


def two_way(narrator: Narrator, joint: TwoWayTable) -> list[Block]:
    """The first quantity goes down and the second across, each with its margin."""
    notation, say, table = narrator.notation, narrator.say, joint.table
    if not narrator.is_new(("two-way", table.quantity, table.given)):
        return []
    down, across = quantities = operands(table.quantity, "joint")
    chances: dict[Any, Number] = {cell.parts: p for cell, p in table.distribution.items()}  # type: ignore[union-attr]
    workings: dict[Any, Expr] = {cell.parts: formula for cell, formula in joint.workings}  # type: ignore[union-attr]
    firsts, seconds = (list(dict.fromkeys(parts[n] for parts in chances)) for n in (0, 1))
    seconds = sorted(seconds) if all(map(is_number, seconds)) else seconds

    def cell(parts: tuple[Any, ...]) -> Maths:
        shown = share(chances.get(parts, 0), table.decimal)
        worked = notation(workings[parts]) if type(workings.get(parts)) is Op else shown
        return shown if worked == shown else row(worked, Sign("="), shown)

    def margin(side: int, value: Any) -> Maths:
        return share(
            total(p for parts, p in chances.items() if parts[side] == value), table.decimal
        )

    columns = (notation(op("=", across, Const(value))) for value in seconds)
    rows = tuple(
        cells(notation(op("=", down, Const(a))), *(cell((a, b)) for b in seconds), margin(0, a))
        for a in firsts
    )
    whole = say("chance.total")
    footer = cells(whole, *(margin(1, b) for b in seconds), Digits("1"))
    lead = say("methods.two-way", names=say.series(map(notation, quantities)))
    if table.given:
        lead = say("methods.given", given=notation.events(table.given), then=lead)
    likewise: list[Block] = [Paragraph(say("general.likewise"))] if table.likewise else []
    header = cells("", *columns, whole)
    return [*likewise, Paragraph(lead), Table(header, rows, "l" + "c" * len(header[1:]), footer)]


def joint(narrator: Narrator, spread: JointTable) -> list[Block]:
    notation, say = narrator.notation, narrator.say
    header = cells(*map(notation, spread.quantities), say("general.probability"))
    rows = tuple(
        cells(*map(notation.state, values), share(p, spread.decimal))
        for values, p, _ in spread.rows
    )
    marked = frozenset(n for n, (_, _, holds) in enumerate(spread.rows) if holds)
    # A table that has been shown need not be shown again for another of its rows.
    if not narrator.is_new((header, rows, spread.given)) and len(marked) == 1:
        return []
    caption = say("general.under", given=notation(spread.given)) if spread.given else ()
    table = Table(header, rows, "c" * len(header), marked=marked, caption=caption)
    more = [Paragraph(say("chance.more-rows", n=spread.left_out))] if spread.left_out else []
    return [table, *more]
