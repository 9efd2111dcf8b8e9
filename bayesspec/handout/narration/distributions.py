"""A distribution as an exam wants it: the possible values, the table across the page, the law."""

from fractions import Fraction
from typing import Any

from bayesspec.document import numerals
from bayesspec.document.maths import Bold, Sign
from bayesspec.document.nodes import Block, Paragraph, Table
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import is_progression, name
from bayesspec.figures import bars
from bayesspec.handout.narration.narrator import MOST_ROWS, Narrator, cells, figure, share
from bayesspec.language.letters import LETTER
from bayesspec.numbers.arithmetic import by_size
from bayesspec.solve.steps.deriver import DistributionTable

_FEWEST_BARS = 5


def blocks(narrator: Narrator, table: DistributionTable) -> list[Block]:
    say, notation = narrator.say, narrator.notation
    about = notation(table.quantity)
    lead = (
        say("general.table-given", about=about, given=notation.events(table.given))
        if table.given
        else say("general.table", about=about)
    )
    likewise: list[Block] = [Paragraph(say("general.likewise"))] if table.likewise else []
    return [*likewise, Paragraph(lead), _table(narrator, table), *_chart(narrator, table)]


def _landmarks(table: DistributionTable) -> list[int]:
    """The entries to show of a long table: the ends, and the event's edges or else the mode."""
    values, chances = list(table.distribution), list(table.distribution.values())
    if len(values) <= MOST_ROWS:
        return list(range(len(values)))
    marks = [value in table.marked for value in values]
    edges = [n for n in range(1, len(values)) if marks[n] != marks[n - 1]][:2]
    peak = max(range(len(values)), key=lambda n: by_size(chances[n]))
    near = {n + step for n in edges or [peak] for step in (-1, 0, 1)}
    return sorted({0, *near, len(values) - 1} & set(range(len(values))))


def _table(narrator: Narrator, table: DistributionTable) -> Table:
    """The values that an event takes in are in bold."""
    notation, say = narrator.notation, narrator.say
    entries: list[tuple[Any, Any]] = list(table.distribution.items())
    chance = say.plain("general.chance")
    head: Filling = name(chance) if LETTER.fullmatch(chance) else chance
    columns: list[tuple[Filling, Filling]] = [(notation(table.quantity), head)]
    is_regular, last = len(entries) > MOST_ROWS and is_progression(list(table.distribution)), -1
    for n in _landmarks(table):
        if n > last + 1:
            gap = Sign("…") if is_regular else say("notation.more", n=n - last - 1)
            columns.append((gap, gap if is_regular else ""))
        (value, p), last = entries[n], n
        shown = share(p, table.decimal)
        columns.append((notation.state(value), Bold(shown) if value in table.marked else shown))
    header, chances = (cells(*line) for line in zip(*columns, strict=True))
    return Table(header, (chances,), "c" * len(columns))


def _chart(narrator: Narrator, table: DistributionTable) -> list[Block]:
    """Bars show a shape, which a few values do not have."""
    notation, plain, entries = narrator.notation, narrator.say.plain, table.distribution.items()
    is_flat = len(set(table.distribution.values())) == 1
    if len(entries) < _FEWEST_BARS or is_flat or narrator.brief:
        return []
    if not narrator.is_new(("bars", table.quantity, table.given)):
        return []
    chart = bars.Bars(
        tuple(
            bars.Bar(
                notation.state_text(value),
                numerals.size_of(p),
                numerals.rounded(p, 3).text if len(entries) <= 8 else "",
                value in table.marked,
                numerals.size_of(value) if type(value) in (int, Fraction) else None,  # type: ignore[arg-type]
            )
            for value, p in entries
        ),
        notation.text(table.quantity),
        plain("general.probability"),
        notation.text(table.event) if table.event else "",
    )
    caption = plain("general.bars", quantity=chart.value_title)
    if table.given:
        condition = notation.text(table.given)
        caption = plain("general.bars-given", quantity=chart.value_title, given=condition)
    return figure(bars.draw(chart), caption)
