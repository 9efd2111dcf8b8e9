"""A distribution, as a table and as bars."""

from fractions import Fraction
from typing import Any

from bayesspec.document import numerals
from bayesspec.document.maths import Sign
from bayesspec.document.nodes import Block, Paragraph, Table
from bayesspec.document.symbols import is_progression
from bayesspec.figures import bars
from bayesspec.handout.narration.narrator import MOST_ROWS, Narrator, cells, figure, share
from bayesspec.numbers.arithmetic import by_size
from bayesspec.solve.steps.deriver import DistributionTable


def blocks(narrator: Narrator, table: DistributionTable) -> list[Block]:
    likewise: list[Block] = [Paragraph(narrator.say("general.likewise"))] if table.likewise else []
    return [*likewise, _table(narrator, table), *_chart(narrator, table)]


def _landmarks(table: DistributionTable) -> list[int]:
    """The rows to show of a long table: the ends, and the event's edges or else the mode."""
    values, chances = list(table.distribution), list(table.distribution.values())
    if len(values) <= MOST_ROWS:
        return list(range(len(values)))
    marks = [value in table.marked for value in values]
    edges = [n for n in range(1, len(values)) if marks[n] != marks[n - 1]][:2]
    peak = max(range(len(values)), key=lambda n: by_size(chances[n]))
    near = {n + step for n in edges or [peak] for step in (-1, 0, 1)}
    return sorted({0, 1, *near, len(values) - 1} & set(range(len(values))))


def _table(narrator: Narrator, table: DistributionTable) -> Table:
    notation, say = narrator.notation, narrator.say
    entries: list[tuple[Any, Any]] = list(table.distribution.items())
    rows, marked, last = [], set(), -1
    is_regular = len(entries) > MOST_ROWS and is_progression(list(table.distribution))
    for n in _landmarks(table):
        if n > last + 1:
            gap = Sign("…") if is_regular else say("notation.more", n=n - last - 1)
            rows.append(cells(gap, gap if is_regular else ""))
        (value, p), last = entries[n], n
        if value in table.marked:
            marked.add(len(rows))
        rows.append(cells(notation.state(value), share(p, table.decimal)))
    header = cells(notation(table.quantity), say("general.probability"))
    under = say("general.under", given=notation(table.given)) if table.given else ()
    return Table(header, tuple(rows), "cc", marked=frozenset(marked), caption=under)


def _chart(narrator: Narrator, table: DistributionTable) -> list[Block]:
    notation, plain, entries = narrator.notation, narrator.say.plain, table.distribution.items()
    if len(entries) < 3:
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
