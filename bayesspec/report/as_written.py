"""The givens of a flawed problem. It has no model, so they come straight from the spec."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from bayesspec.errors import SpecError
from bayesspec.report.document import Block, Paragraph, Table
from bayesspec.report.narration.narrator import cells
from bayesspec.report.numerals import numeral
from bayesspec.report.phrases import Filling, Phrases
from bayesspec.report.symbols import name
from bayesspec.spec.loader import Source
from bayesspec.spec.numbers import Params, read_number
from bayesspec.values import is_number

_MOST_ROWS = 30


def givens(source: Source, params: Params, say: Phrases) -> list[Block]:
    spec, blocks = source.spec, []
    for word, table in {**spec.group, **spec.table}.items():
        given = getattr(table, "given", [])
        heading = "chance.weight" if table.normalize else "general.probability"
        for raw, key in ((table.p, heading), (table.counts, "chance.count")):
            blocks += _table(word, given, raw, say(key), params, say)
        if isinstance(table.outcomes, list | str):
            listed = table.outcomes if isinstance(table.outcomes, list) else [table.outcomes]
            states = say.series(_label(state, say) for state in listed[:_MOST_ROWS])
            blocks.append(Paragraph(say("chance.equally-likely", name=name(word), states=states)))
    for word, draw in spec.draw.items():
        if isinstance(draw.contents, dict):
            blocks += _table(word, draw.given, draw.contents, say("chance.count"), params, say)
    if spec.facts and spec.facts.known:
        from bayesspec.report import clashes

        blocks.append(clashes.listed(spec.facts.known, source, say))
    if spec.data and spec.data.columns and spec.data.rows:
        header = cells(*spec.data.columns)
        rows = [row for row in spec.data.rows[:_MOST_ROWS] if len(row) == len(header)]
        body = tuple(cells(*(_label(cell, say) for cell in row)) for row in rows)
        blocks.append(Table(header, body, "c" * len(header)))
        if left_out := len(spec.data.rows) - len(rows):
            blocks.append(Paragraph(say("chance.more-rows", n=left_out)))
    return blocks


def _table(
    word: str, given: Any, raw: object, heading: Filling, params: Params, say: Phrases
) -> list[Block]:
    """A row for each number, under the states that lead to it."""
    if raw is None:
        return []
    names = [*([given] if isinstance(given, str) else map(str, given)), word]
    entries = list(islice(_entries(raw, ()), _MOST_ROWS + 1))
    # One number alone is the chance of yes.
    states = [(*path, True)[: len(names)] for path, _ in entries]
    rows = tuple(
        cells(*(_label(state, say) for state in path), _number(number, params, say))
        for path, (_, number) in zip(states, entries[:_MOST_ROWS], strict=False)
        if len(path) == len(names)
    )
    more = (cells(*["…"] * (len(names) + 1)),) * (len(entries) > _MOST_ROWS)
    header = cells(*map(name, names), heading)
    return [Table(header, rows + more, "l" * len(names) + "c")] if rows else []


def _entries(raw: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(raw, dict):
        for state, inner in raw.items():
            yield from _entries(inner, (*path, state))
    else:
        yield path, raw


def _label(state: object, say: Phrases) -> str:
    if isinstance(state, bool) or state in ("true", "false"):
        return say.plain("general.yes" if state in (True, "true") else "general.no")
    return str(state)


def _number(raw: object, params: Params, say: Phrases) -> Filling:
    if raw == "rest":
        return say("chance.rest")
    with suppress(SpecError):
        number = read_number(raw, params)
        if is_number(number.value) and (shown := numeral(number.value, True, number.written)).exact:  # type: ignore[arg-type]
            return shown.maths
    return str(raw)
