"""A contingency table, and the formula for Pearson's statistic that a language's books use."""

from dataclasses import replace
from typing import Any

from bayesspec.document.maths import Fenced, Maths, Ratio, Sign, Space, row
from bayesspec.document.nodes import Block, Paragraph, Table
from bayesspec.document.numerals import numeral, rounded
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import Narrator, cells
from bayesspec.numbers.arithmetic import total
from bayesspec.numbers.values import Number
from bayesspec.query.tree import Const, Expr, Symbol, equals, op
from bayesspec.solve.data.steps.contingency import Contingency
from bayesspec.solve.steps.step import Step


def _takes_shortcut(narrator: Narrator, table: Contingency) -> bool:
    return bool(table.shortcut) and narrator.say.locale.cross_multiplies


def table(narrator: Narrator, counts: Contingency) -> list[Block]:
    say, notation, (down, across) = narrator.say, narrator.notation, counts.about
    is_short = _takes_shortcut(narrator, counts)

    def cell(seen: Number, due: Number) -> Maths:
        shown = numeral(seen, decimal=True).maths
        return shown if is_short else row(shown, Space(0.3), Fenced(rounded(due, 5).maths))

    def size(count: Number) -> Maths:
        return numeral(count, decimal=True).maths

    def heading(about: Expr, value: Any) -> Maths:
        return notation.state(value) if isinstance(value, str) else notation(equals(about, value))

    lines = zip(counts.rows.items(), counts.observed, counts.expected, strict=True)
    rows = tuple(
        cells(heading(down, value), *map(cell, observed, expected), size(whole))
        for (value, whole), observed, expected in lines
    )
    header = cells("", *(heading(across, value) for value in counts.columns), say("chance.total"))
    sums = [*counts.columns.values(), total(counts.columns.values())]
    footer = cells(say("chance.total"), *map(size, sums))
    lead = Paragraph(say("joint.counts" if is_short else "joint.expected-counts"))
    return [lead, Table(header, rows, "l" + "c" * len(sums), footer)]


def statistic(narrator: Narrator, step: Step, final: bool, digits: int) -> list[Block]:
    """The formula in letters, and then in the table's numbers."""
    assert isinstance(step.detail, Contingency)
    notation = narrator.notation
    seen, due = Symbol("O"), Symbol("E")
    general = row(Sign("∑"), notation(op("/", op("^", op("-", seen, due), Const(2)), due)))
    if _takes_shortcut(narrator, step.detail):
        step, general = replace(step, formula=step.detail.shortcut), _shortcut(narrator)
    worked = equation(step, notation, final, digits)
    # The long numerator and denominator, multiplied out, would say nothing.
    result = equation(replace(step, formula=None), notation, final, digits).chain
    return [replace(worked, chain=(("=", general), *worked.chain[: bool(step.formula)], *result))]


def _shortcut(narrator: Narrator) -> Maths:
    n, a, b, c, d = map(Symbol, "nabcd")
    crossed: Expr = op("^", op("-", op("*", a, d), op("*", b, c)), Const(2))
    sums = (Fenced(narrator.notation(op("+", *pair))) for pair in ((a, b), (c, d), (a, c), (b, d)))
    return Ratio(row(narrator.notation(n), narrator.notation(crossed)), row(*sums))
