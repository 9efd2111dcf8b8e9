"""The givens of a flawed problem. It has no model, so they come straight from the spec."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.document.maths import Letter, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.document.numerals import numeral
from bayesspec.document.phrases import Filling, Phrases
from bayesspec.document.symbols import call, label, name, separated
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.narration.telling import Telling
from bayesspec.handout.statement import Statement, numbers_in
from bayesspec.numbers.values import is_number
from bayesspec.solve.chance.tables.rows import REST
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.fields import as_list
from bayesspec.spec.loader import Source
from bayesspec.spec.numbers import Params, read_number
from bayesspec.spec.schema import Spec


def givens(source: Source, params: Params, telling: Telling, for_student: bool) -> list[Block]:
    spec, say = source.spec, telling.say
    said = Statement(spec.statement, spec, params)

    def is_shown(word: str, *parts: object) -> bool:
        if for_student and spec.givens is not None:
            return word in spec.givens if isinstance(spec.givens, list) else spec.givens
        if not spec.statement.strip() or spec.givens is True:
            return True
        if not parts:  # a solution lists the facts that clash
            return for_student or word == "data"
        return not said.has(numbers_in(parts, params)[0])

    blocks = tables(spec, params, say, is_shown)
    if spec.facts and spec.facts.known and is_shown("facts"):
        from bayesspec.handout import inconsistent_facts

        blocks.append(inconsistent_facts.listed(spec.facts.known, source, telling))
    if spec.data and spec.data.columns and spec.data.rows and is_shown("data"):
        header = cells(*map(label, spec.data.columns))
        rows = [line for line in spec.data.rows if len(line) == len(header)]
        body = tuple(cells(*(_label(cell, say) for cell in line)) for line in rows)
        blocks.append(Table(header, body, "c" * len(header)))
        if left_out := len(spec.data.rows) - len(rows):
            blocks.append(Paragraph(say("chance.more-rows", n=left_out)))
    return blocks


def tables(spec: Spec, params: Params, say: Phrases, is_shown: Callable[..., bool]) -> list[Block]:
    blocks: list[Block] = []
    for word, table in {**spec.group, **spec.table}.items():
        if not is_shown(word, table.p, table.counts, table.outcomes, table.repeat):
            continue
        given = getattr(table, "given", [])
        heading: Filling = say("chance.weight" if table.normalize else "general.probability")
        if given and not table.normalize:
            parents = separated(map(name, as_list(given)))
            heading = call(Letter("P"), row(name(word), Sign("|"), parents))
        blocks += _table(word, given, table.p, heading, params, say)
        blocks += _table(word, given, table.counts, say("chance.count"), params, say)
        if isinstance(table.outcomes, list | str):
            listed = table.outcomes if isinstance(table.outcomes, list) else [table.outcomes]
            states = say.series(_label(state, say) for state in listed)
            blocks.append(Paragraph(say("chance.equally-likely", name=name(word), states=states)))
        if table.repeat is not None:
            n = _number(table.repeat, params, say)
            blocks.append(Paragraph(say("chance.copies", name=name(word), n=n)))
    for word, draw in spec.draw.items():
        if not is_shown(word, draw.contents, draw.deck, draw.take):
            continue
        how = "one" if draw.take == 1 else "replaced" if draw.replace else "kept"
        taking = say(f"chance.take-{how}", n=_number(draw.take, params, say))
        if not isinstance(draw.contents, dict):
            lists = list((draw.deck or {"": draw.contents}).values())
            things = (
                _label(s, say) for x in lists for s in ([x] if isinstance(x, str) else x or ())
            )
            text = say("chance.urn", name=name(word), taking=taking, contents=say.series(things))
            blocks.append(Paragraph(text))
        else:
            blocks.append(Paragraph(say("chance.urn-given", name=name(word), taking=taking)))
            blocks += _table(word, draw.given, draw.contents, say("chance.count"), params, say)
    return blocks


def task(ask: str, source: Source, telling: Telling) -> Text:
    """What a question asks, in the notation of the nearest model that is sound."""
    spec = source.spec
    scaled = {
        key: {word: t.model_copy(update={"normalize": True}) for word, t in tables.items()}
        for key, tables in (("group", spec.group), ("table", spec.table))
    }
    facts = spec.facts and spec.facts.model_copy(update={"known": []})
    unknowns = spec.unknowns and spec.unknowns.model_copy(update={"known": []})
    for changes in ({}, {**scaled, "facts": facts, "unknowns": unknowns}):
        with suppress(SpecError):
            problem = BuiltProblem(spec.model_copy(update=changes), source.folders)
            query = problem.bind(ask)
            return narrator_for(problem, telling).task(query.expr, query.sort == "event")
    return telling.say("handout.find", query=ask.replace("_", " "))


def _table(
    word: str, given: Any, raw: object, heading: Filling, params: Params, say: Phrases
) -> list[Block]:
    """A row for each number, under the states that lead to it."""
    if raw is None:
        return []
    names = [*as_list(given), word]
    entries = list(_entries(raw, ()))
    # One number alone is the chance of yes.
    states = [(*path, True)[: len(names)] for path, _ in entries]
    rows = tuple(
        cells(*(_label(state, say) for state in path), _number(number, params, say))
        for path, (_, number) in zip(states, entries, strict=True)
        if len(path) == len(names)
    )
    header = cells(*map(name, names), heading)
    return [Table(header, rows, "l" * len(names) + "c")] if rows else []


def _entries(raw: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(raw, dict):
        for state, inner in raw.items():
            yield from _entries(inner, (*path, state))
    else:
        yield path, raw


def _label(state: object, say: Phrases) -> str:
    if isinstance(state, bool) or state in ("true", "false"):
        return say.plain("general.yes" if state in (True, "true") else "general.no")
    return label(str(state))


def _number(raw: object, params: Params, say: Phrases) -> Filling:
    if isinstance(raw, str) and raw.strip().lower() in REST:
        return "?"
    with suppress(SpecError):
        number = read_number(raw, params)
        if is_number(number.value) and (shown := numeral(number.value, True, number.written)).exact:
            return shown.maths
    return str(raw)
