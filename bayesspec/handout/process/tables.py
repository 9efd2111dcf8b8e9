"""One step at a time: products with the matrix, tables of states, and recurrences."""

from collections.abc import Sequence

from bayesspec.document import maths as m
from bayesspec.document.maths import Bold, Digits, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.handout.process.wording import ANY_INDEX
from bayesspec.query.tree import Const, Expr, Measure, Symbol, Timed, chained, op
from bayesspec.solve.process.steps.at_index import closed_form, plus
from bayesspec.solve.process.steps.course import times
from bayesspec.solve.process.steps.details import Entry, Hops, Passing, Recurrence, StepTable

_MOST_PRODUCTS = 5
_MOST_ROWS = 14
_COLUMNS = 7


def _vector(index: Maths | int) -> Maths:
    shown = Digits(str(index)) if isinstance(index, int) else index
    return m.Scripted(Letter("π"), above=m.Fenced(shown))


def _products(narrator: StateNarrator, table: StepTable) -> list[Block]:
    """Each distribution is the last times the matrix. Those that have been found are not again."""
    assert table.matrix
    (first, start), *later = table.rows
    found, n = narrator.matrix(table.matrix), Letter("n")
    if narrator.is_first("products"):
        rule = row(_vector(row(n, Sign("+"), Digits("1"))), Sign("="), _vector(n), Letter("P"))
        found.append(narrator.sentence("process.products", vector=_vector(n), rule=rule))
    begun = row(_vector(first), Sign("="), narrator.vector(e.chance for e in start)[1])
    fresh = [(index, entries) for index, entries in later if narrator.is_new((first, start, index))]
    if not fresh:
        index, entries = table.rows[-1]
        sign, vector = narrator.vector(entry.chance for entry in entries)
        return [
            *found,
            narrator.sentence("process.as-found", result=row(_vector(index), Sign(sign), vector)),
        ]
    if len(fresh) == len(later):
        found.append(narrator.sentence("process.from-vector", start=begun))
    else:
        found.append(narrator.sentence("process.going-on"))
    is_long = len(fresh) > _MOST_PRODUCTS
    for index, entries in [*fresh[:2], fresh[-1]] if is_long else fresh:
        product = row(_vector(index - 1), Letter("P"))
        if is_long and index == fresh[-1][0]:
            found.append(narrator.sentence("process.and-so-on"))
            product = row(_vector(first), m.Scripted(Letter("P"), above=Digits(str(index - first))))
        found.append(
            Equation(_vector(index), (("=", product), narrator.vector(e.chance for e in entries)))
        )
    return found


def step_table(narrator: StateNarrator, table: StepTable) -> list[Block]:
    if table.matrix:
        return _products(narrator, table)
    say, notation = narrator.say, narrator.notation
    marks = []
    if table.event:
        marks.append(narrator.sentence("process.bold-entries", event=notation(table.event)))
    unmarked = tuple((i, tuple(e[:2] for e in entries)) for i, entries in table.rows)
    marked = [e.state for _, entries in table.rows for e in entries if e.marked]
    if not narrator.is_new(unmarked) and len(marked) < 7:
        if len(set(marked)) == len(marked) > 0:
            return [narrator.sentence("process.entries-above", states=narrator.named(marked))]
        return [narrator.sentence("process.table-above")]

    def entry(each: Entry) -> Maths:
        return Bold(narrator.cell(each.chance)) if each.marked else narrator.cell(each.chance)

    states = list(dict.fromkeys(each.state for _, entries in table.rows for each in entries))
    is_grid = len(states) <= MOST_IN_A_MATRIX
    if is_grid and all(type(x) is not str for state in states for x in state.values):
        states.sort()

    def line(index: int, entries: Sequence[Entry]) -> tuple[Text, ...]:
        if not is_grid:
            pairs = (
                say("process.entry", state=notation.situation(e.state), chance=entry(e))
                for e in entries
            )
            return cells(index, narrator.joined(pairs, "process.semicolon"))
        by_state: dict[object, Filling] = {each.state: entry(each) for each in entries}
        return cells(index, *(by_state.get(state, "") for state in states))

    rows = [line(*each) for each in table.rows]
    if len(rows) > _MOST_ROWS:
        rows[4:-2] = [cells(*[Sign("…")] * len(rows[0]))]
    header = cells(
        say("process.step"),
        *(map(notation.situation, states) if is_grid else [say("process.states-and-chances")]),
    )
    align = "c" * len(header) if is_grid else "cl"
    return [
        *narrator.legend(table.legend),
        narrator.sentence("process.step-table"),
        *marks,
        Table(header, tuple(rows), align),
    ]


def recurrence(narrator: StateNarrator, detail: Recurrence) -> list[Block]:
    notation, is_event = narrator.notation, detail.branches is not None
    letter = narrator.small_letter(
        ("recurrence", detail.quantity), "pqabc" if is_event else "abcuv"
    )
    n, one = ANY_INDEX, Const(1)
    now, later, start = (
        Symbol("term", (index,)) for index in (n, op("+", n, one), Const(detail.index))
    )
    asked = Measure("P" if is_event else "E", (Timed("at", detail.quantity, n),))
    with notation.writing(
        {x: m.Scripted(letter, notation(x.below[0])) for x in (now, later, start)}
    ):
        step = plus(detail.constant, detail.factor, now)
        links: list[Expr] = [step]
        if detail.branches:
            cases: list[Expr] = [now, op("-", one, now)]
            terms = [times(p, x) for p, x in zip(detail.branches, cases, strict=True) if p.value]
            links = list(dict.fromkeys([chained("+", terms, step), step]))
            blanks = {"stay": notation(detail.branches[0]), "enter": notation(detail.branches[1])}
        else:
            current = Timed("at", detail.quantity, n)
            blanks = {
                "now": notation(current),
                "next": notation(current._replace(when=later.below[0])),
                "mean": notation(plus(detail.constant, detail.factor, current)),
            }
        key = "process.recurrence-of-event" if is_event else "process.recurrence-of-mean"
        found = [
            narrator.sentence(
                key,
                let=notation(op("=", now, asked)),
                start=notation(op("=", start, detail.start)),
                event=notation(asked.args[0]),
                **blanks,
            ),
            Equation(notation(later), tuple(("=", notation(link)) for link in links)),
        ]
        steps = op("-", n, Const(detail.index)) if detail.index else n
        solution = Equation(notation(now), (("=", notation(closed_form(detail, steps))),))
        if detail.fixed_point is None:
            key = "process.arithmetic" if detail.constant.value else "process.constant"
            return [*found, narrator.sentence(key), solution]
        if not detail.gap.value:
            return [*found, narrator.sentence("process.starts-fixed"), solution]
        if not detail.factor.value:
            return found
        gaps = [
            x if not detail.fixed_point.value else op("-", x, detail.fixed_point)
            for x in (later, now)
        ]
        relation = op("=", gaps[0], op("*", detail.factor, gaps[1]))
        why = narrator.sentence(
            "process.geometric",
            relation=notation(relation),
            gap=notation(gaps[1]),
            first=notation(detail.gap),
            ratio=notation(detail.factor),
        )
        return [*found, why, solution]


def passing(narrator: StateNarrator, detail: Passing) -> list[Block]:
    say = narrator.say
    found = [*narrator.legend(detail.legend), narrator.sentence("process.passing")]
    for start in range(0, len(detail.chances), _COLUMNS):
        some = detail.chances[start : start + _COLUMNS]
        header = cells(
            say("process.state"), *(narrator.notation.situation(state) for state, _ in some)
        )
        chances = cells(say("general.chance"), *(narrator.cell(chance) for _, chance in some))
        found.append(Table(header, (chances,), "c" * len(header)))
    return found


def hops(narrator: StateNarrator, detail: Hops) -> list[Block]:
    notation, letter, i = narrator.notation, narrator.small_letter(detail, "pquv"), Symbol("i")
    indices = (i, op("-", i, Const(1)), op("-", i, Const(2)), Const(0), Const(1))
    here, last, earlier, start, first = symbols = [Symbol("term", (index,)) for index in indices]
    with notation.writing({x: m.Scripted(letter, notation(x.below[0])) for x in symbols}):
        ends = narrator.say.listed(
            notation(op("=", *pair)) for pair in ((start, Const(1)), (first, detail.near))
        )
        rule = op("+", op("*", detail.near, last), op("*", detail.far, earlier))
        relation = op("=", op("-", here, last), op("*", detail.ratio, op("-", last, earlier)))
        return [
            *narrator.legend(detail.legend),
            narrator.sentence("process.hops", unknown=notation(here), i=notation(i), ends=ends),
            Equation(notation(here), (("=", notation(rule)),)),
            narrator.sentence(
                "process.hops-solved", relation=notation(relation), ratio=notation(detail.ratio)
            ),
            Equation(notation(here), (("=", notation(detail.formula)),)),
        ]
