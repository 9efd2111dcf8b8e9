"""The classes compared: their scores side by side, their bell curves, and a scatter of the rows."""

import math

from bayesspec.core.errors import SpecError
from bayesspec.document import numerals
from bayesspec.document.nodes import Block, Table
from bayesspec.document.numerals import size_of
from bayesspec.document.phrases import Filling
from bayesspec.figures import bells, scatter
from bayesspec.handout.data.notation import DataNotation
from bayesspec.handout.narration.narrator import cells, figure
from bayesspec.numbers.arithmetic import by_size, sqrt
from bayesspec.numbers.values import Number
from bayesspec.query.tree import Op, assignment
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.steps.factors import EvidenceFactor, RemainingFactors
from bayesspec.solve.data.steps.scoring import Scores

_MOST_CLASSES = 12


def side_by_side(scores: Scores, notation: DataNotation, target: str) -> Table:
    say, names = notation.say, [notation.state_text(group) for group in scores.classes]
    score = notation.both_ways if len(names) == 2 else notation.decimal
    lines: list[tuple[Filling, list[Filling]]] = [
        (say("data.prior-head"), [notation.cell(p) for p in scores.priors]),
        *(
            (_title(f, notation), [notation.cell(p) for p in values])
            for f, values in scores.factors
        ),
        (say("data.score-head"), [score(value) for value in scores.scores]),
    ]
    if scores.posteriors:
        shares = [notation.decimal(p, numerals.RESULT_DIGITS) for p in scores.posteriors]
        lines.append((say("data.posterior-head"), shares))
    if scores.factors or len(names) == 2:
        rows = tuple(cells(title, *values) for title, values in lines)
        marked = frozenset({1 + len(scores.factors)})
        return Table(cells(target, *names), rows, "l" + "c" * len(names), marked=marked)
    best = sorted(range(len(names)), key=lambda n: by_size(scores.scores[n]), reverse=True)
    rows = tuple(cells(names[n], *(values[n] for _, values in lines)) for n in best[:_MOST_CLASSES])
    caption = say("data.best", shown=len(rows), n=len(names)) if len(rows) < len(names) else ()
    header = cells(target, *(title for title, _ in lines))
    return Table(header, rows, "l" + "c" * len(lines), caption=caption)


def _title(factor: EvidenceFactor | RemainingFactors, notation: DataNotation) -> Filling:
    if isinstance(factor, RemainingFactors):
        return notation.say("data.rest-head", n=factor.factors)
    event = factor.event
    if type(event) is Op and event.op == "has":
        word = notation.state_text(event.args[1].value)  # type: ignore[union-attr]
        key = ("data.word-absent", "data.word-once", "data.word-times")[min(factor.power, 2)]
        return notation.say(key, word=word, n=factor.power)
    if pair := assignment(event):
        return f"{pair[0].name} = {notation.state_text(pair[1])}"
    return notation(event)


def bell_curves(
    column: str, x: Number, estimates: Estimates, notation: DataNotation
) -> list[Block]:
    curves = []
    for group in estimates.classes[: _MOST_CLASSES + 1]:
        try:
            mean, variance = estimates.normal(column, group)
        except SpecError:
            continue
        height = numerals.rounded(estimates.density({column: x}, group)).text
        label = notation.state_text(group)
        curves.append(bells.Bell(label, size_of(mean), size_of(sqrt(variance)), height))
    value, say = notation.state_text(x), notation.say
    chart = bells.Bells(tuple(curves), size_of(x), value, column, say.plain("data.density-axis"))
    return figure(bells.draw(chart), say.plain("data.bells", column=column, x=value))


def scattered(
    values: dict[str, Number], estimates: Estimates, notation: DataNotation
) -> list[Block]:
    table, say = estimates.table, notation.say
    rows = table.first_rows([estimates.target.name, *values])
    groups = tuple(
        scatter.PointGroup(
            notation.state_text(group),
            tuple(
                tuple(math.nan if x is None else size_of(x) for x in row[1:])
                for row in rows
                if row[0] == group
            ),
        )
        for group in estimates.classes[: _MOST_CLASSES + 1]
    )
    query = tuple(map(size_of, values.values()))
    chart = scatter.Scatter(
        tuple(values), groups, query, say.plain("data.query"), say.plain("data.turn")
    )
    key = "data.scatter" if len(rows) == table.size else "data.scatter-first"
    return figure(scatter.draw(chart), say.plain(key, n=len(rows)))
