"""The givens of a flawed problem. It has no model, so they come straight from the spec."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from bayesspec.errors import SpecError
from bayesspec.report.document import Block, Paragraph, Table
from bayesspec.report.maths import Letter, Sign, row
from bayesspec.report.narration.narrator import cells
from bayesspec.report.numerals import numeral
from bayesspec.report.phrases import Filling, Phrases
from bayesspec.report.symbols import call, name, separated
from bayesspec.spec.loader import Source
from bayesspec.spec.numbers import Params, read_number
from bayesspec.values import is_number

_MOST_ROWS = 30


def givens(source: Source, params: Params, say: Phrases) -> list[Block]:
    spec, blocks = source.spec, []
    for word, table in {**spec.group, **spec.table}.items():
        given = getattr(table, "given", [])
        heading: Filling = say("chance.weight" if table.normalize else "general.probability")
        if given and not table.normalize:
            parents = separated(map(name, _names(given)))
            heading = call(Letter("P"), row(name(word), Sign("|"), parents))
        blocks += _table(word, given, table.p, heading, params, say)
        blocks += _table(word, given, table.counts, say("chance.count"), params, say)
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
        rows = [line for line in spec.data.rows[:_MOST_ROWS] if len(line) == len(header)]
        body = tuple(cells(*(_label(cell, say) for cell in line)) for line in rows)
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
    names = [*_names(given), word]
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


def _names(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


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
        if is_number(number.value) and (shown := numeral(number.value, True, number.written)).exact:
            return shown.maths
    return str(raw)
