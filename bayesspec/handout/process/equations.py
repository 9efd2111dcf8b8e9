"""First-step equations, the ruin recurrence, and sums of geometric waits."""

from collections.abc import Mapping
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Letter, Maths, Sign
from bayesspec.document.nodes import Block, Equation, Table
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import separated
from bayesspec.figures.drawing.text import ELLIPSIS
from bayesspec.figures.states import Vertex
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.numbers.arithmetic import divide
from bayesspec.query.tree import Const, Expr, Symbol, Timed, children, negation, op, sum_of
from bayesspec.solve.process.steps.details import FirstSteps, Ruin, Situation, Stages, unknown
from bayesspec.solve.process.steps.first_steps import POSITION

_LETTERS = {"chance": "pqhrugvw", "mean": "mtkuvwab", "square": "swvu", "part": "gwvu"}
_MOST_SHOWN = 3
_MOST_VALUES = 24


def _letter(narrator: StateNarrator, detail: FirstSteps | Ruin) -> Maths:
    return narrator.small_letter(detail, _LETTERS[detail.sought])


def unknowns(narrator: StateNarrator, detail: FirstSteps) -> Mapping[Expr, Maths]:
    letter, situation = _letter(narrator, detail), narrator.notation.situation
    return {
        unknown(n): m.Scripted(letter, situation(each.states[0], True))
        for n, each in enumerate(detail.unknowns)
    }


def _let(narrator: StateNarrator, detail: FirstSteps | Ruin) -> Block:
    """What the unknown of a state i stands for."""
    notation, about, i = narrator.notation, detail.about, Letter("i")
    blanks: dict[str, Filling] = {"unknown": m.Scripted(_letter(narrator, detail), i), "i": i}
    if detail.sought == "part":
        about, condition = children(about)
        blanks["event"] = notation(condition)
    if detail.sought == "chance":
        return narrator.sentence("process.let-chance", event=notation.that(about), **blanks)
    assert type(about) is Timed
    watched = {"event": notation.words.watched(about.arg)} if about.kind == "visits" else {}
    rest = narrator.say(f"process.further-{about.kind}", **watched)
    return narrator.sentence(f"process.let-{detail.sought}", rest=rest, **blanks)


def _boundary(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    if detail.sought in ("square", "part") or not detail.endings:
        return []
    if not all(states and len(states) < 4 for _, states in detail.endings):
        return [narrator.sentence("process.one-or-zero")] * (detail.sought == "chance")
    letter, situation = _letter(narrator, detail), narrator.notation.situation
    values = (
        separated(
            [*(m.Scripted(letter, situation(s, True)) for s in states), narrator.cell(value)], "="
        )
        for value, states in detail.endings
    )
    return [narrator.sentence("process.boundary", values=narrator.say.listed(values))]


def first_steps(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    say, notation, letters = narrator.say, narrator.notation, unknowns(narrator, detail)
    if not narrator.is_first(detail):
        return [narrator.sentence("process.same-equations")]
    letter = _letter(narrator, detail)
    shown = detail.unknowns[:_MOST_SHOWN] if detail.count else detail.unknowns
    found = [*narrator.legend(detail.legend), _let(narrator, detail), *_boundary(narrator, detail)]
    alike = [
        separated((m.Scripted(letter, notation.situation(s, True)) for s in each.states[:6]), "=")
        for each in detail.unknowns
        if len(each.states) > 1
    ]
    if alike:
        is_whole = len(alike) <= 6 and all(len(each.states) <= 6 for each in detail.unknowns)
        found.append(
            narrator.sentence(
                "process.alike" if is_whole else "process.alike-as", values=say.listed(alike[:6])
            )
        )
    with notation.writing(letters):
        lines = [notation(op("=", unknown(n), each.formula)) for n, each in enumerate(shown)]
    key = f"process.first-step-{detail.sought}"
    found += [
        narrator.sentence(key),
        *narrator.system([*lines, *([Sign("…")] if detail.count else [])]),
    ]
    found += [narrator.sentence("process.many-equations", n=detail.count)] if detail.count else []
    if detail.count > _MOST_VALUES:
        return found
    values = (
        narrator.equals(letters[unknown(n)], each.value) for n, each in enumerate(detail.unknowns)
    )
    return [
        *found,
        narrator.sentence("process.solving", values=say.listed(values)),
        *_diagram(narrator, detail),
    ]


def _diagram(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    """States that are alike share a place, named after them all if there is room."""
    notation, plain = narrator.notation, narrator.say.plain
    if detail.legend.pasts or len(detail.unknowns) < 2 or detail.sought not in ("chance", "mean"):
        return []

    def label_of(states: tuple[Situation, ...]) -> str:
        texts = list(map(notation.situation_text, states))
        return whole if len(whole := plain("common.comma").join(texts)) < 12 else texts[0]

    vertices = [Vertex(label_of(each.states)) for each in detail.unknowns]
    for value, states in detail.endings:
        label = label_of(states) if states else ""
        if not states or len(states) > 2:
            is_chance = detail.sought == "chance"
            label = (
                notation.text(detail.about if value else negation(detail.about))
                if is_chance
                else plain("process.end")
            )
        vertices.append(Vertex(label, final=True, marked=bool(value) and detail.sought == "chance"))
    places = [each.states for each in detail.unknowns] + [states for _, states in detail.endings]
    order = list(range(len(vertices)))
    if all(states and str not in map(type, states[0].values) for states in places):
        order.sort(key=lambda n: places[n][0])
    arrows = [
        (order.index(n), order.index(t), p)
        for n, each in enumerate(detail.unknowns)
        for t, p in each.exits
    ]
    return narrator.diagram([vertices[n] for n in order], arrows)


def ruin(narrator: StateNarrator, detail: Ruin) -> list[Block]:
    notation, say, letter = narrator.notation, narrator.say, _letter(narrator, detail)
    if not narrator.is_first(detail):
        return [narrator.sentence("process.same-formula", unknown=m.Scripted(letter, Letter("i")))]
    i, one, is_mean = POSITION, Const(1), detail.sought == "mean"
    indices = (i, op("+", i, one), op("-", i, one), Const(detail.low), Const(detail.high))
    here, above, below, low, high = symbols = [Symbol("term", (index,)) for index in indices]
    up: Any = detail.up.value
    down: Any = detail.down.value
    with notation.writing({x: m.Scripted(letter, notation(x.below[0])) for x in symbols}):
        moves = zip((detail.up, detail.stay, detail.down), (above, here, below), strict=True)
        formula = sum_of([*[one] * is_mean, *(op("*", p, x) for p, x in moves if p.value)])
        ends = (
            op("=", x, Const(int(not is_mean and x.below[0] == Const(detail.goal))))
            for x in (low, high)
        )
        ratio = narrator.spell(divide(down, up))
        rise, fall = op("-", above, here), op("-", here, below)
        blanks: dict[str, Filling] = {"ratio": notation(ratio)}
        if is_mean:
            slope = narrator.spell(divide(1, down - up) if up != down else divide(-1, 2 * up))
            particular = op("^", i, Const(2)) if up == down else i
            general = op("*", Symbol("b"), i if up == down else op("^", ratio, i))
            blanks["particular"] = notation(
                op("neg", particular) if slope.value == -1 else op("*", slope, particular)
            )
            blanks["general"] = notation(op("+", Symbol("a"), general))
        else:
            blanks["relation"] = notation(
                op("=", rise, fall if up == down else op("*", ratio, fall))
            )
        how = "mean" if is_mean else "fair" if up == down else "biased"
        inside = separated(
            [notation(Const(detail.low)), Letter("i"), notation(Const(detail.high))], "<"
        )
        return [
            *narrator.legend(detail.legend),
            _let(narrator, detail),
            narrator.sentence("process.ruin", ends=say.listed(map(notation, ends)), inside=inside),
            Equation(notation(here), (("=", notation(formula)),)),
            narrator.sentence(f"process.ruin-{how}", **blanks),
            Equation(notation(here), (("=", notation(detail.solution)),)),
            *_walk(narrator, detail),
        ]


def _walk(narrator: StateNarrator, detail: Ruin) -> list[Block]:
    low, high = detail.low, detail.high
    places: list[int | None] = list(range(low, high + 1))
    places = places if len(places) <= 6 else [low, low + 1, low + 2, None, high - 1, high]
    is_chance = detail.sought == "chance"
    vertices = [
        Vertex(
            ELLIPSIS if x is None else narrator.notation.state_text(x),
            final=x in (low, high),
            marked=is_chance and x == detail.goal,
        )
        for x in places
    ]
    moves = ((1, detail.up), (-1, detail.down), (0, detail.stay))
    arrows = [
        (n, n + by, p)
        for n in range(1, len(places) - 1)
        for by, p in moves
        if p.value and (by or places[n] is not None)
    ]
    return narrator.diagram(vertices, arrows)


def stages(narrator: StateNarrator, detail: Stages) -> list[Block]:
    notation, say, about = narrator.notation, narrator.say, narrator.notation(detail.about)
    if len(detail.stages) == 1:
        return [
            narrator.sentence(
                "process.one-stage", about=about, chance=notation(detail.stages[0][1])
            )
        ]
    columns: list[tuple[Filling, Filling]] = [
        (notation.situation(s), notation(p)) for s, p in detail.stages
    ]
    if len(columns) > MOST_IN_A_MATRIX:
        columns[4:-2] = [(Sign("…"), Sign("…"))]
    header, chances = (
        cells(*line)
        for line in zip(
            (say("process.state"), say("process.chance-to-leave")), *columns, strict=True
        )
    )
    return [
        *narrator.legend(detail.legend),
        narrator.sentence("process.stages", about=about),
        Table(header, (chances,), "c" * len(header)),
    ]
