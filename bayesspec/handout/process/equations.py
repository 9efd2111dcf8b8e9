"""First-step equations, the ruin recurrence, and balance equations."""

from collections.abc import Mapping
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Digits, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Table
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import separated
from bayesspec.figures.drawing.text import ELLIPSIS
from bayesspec.figures.states import Vertex
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Const, Expr, Symbol, Timed, children, negation, op, sum_of
from bayesspec.solve.process.steps.details import (
    Balance,
    Classes,
    Escape,
    FirstSteps,
    Ruin,
    Stages,
    share,
    unknown,
)
from bayesspec.solve.process.steps.first_steps import POSITION

_LETTERS = {"chance": "pqhrugvw", "mean": "mtkuvwab", "square": "swvu", "part": "gwvu"}
_MOST_SHOWN = 3


def _letter(narrator: StateNarrator, detail: FirstSteps | Ruin) -> Maths:
    return narrator.small_letter(detail, _LETTERS[detail.sought])


def unknowns(narrator: StateNarrator, detail: FirstSteps) -> Mapping[Expr, Maths]:
    letter, situation = _letter(narrator, detail), narrator.notation.situation
    return {unknown(n): m.Scripted(letter, situation(each.states[0], True)) for n, each in enumerate(detail.unknowns)}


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
    rest = narrator.say(f"process.further-{about.kind}")
    return narrator.sentence(f"process.let-{detail.sought}", rest=rest, **blanks)


def _boundary(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    if detail.sought in ("square", "part") or not detail.endings:
        return []
    if not all(states and len(states) < 4 for _, states in detail.endings):
        return [narrator.sentence("process.one-or-zero")] * (detail.sought == "chance")
    letter, situation = _letter(narrator, detail), narrator.notation.situation
    values = (
        separated([*(m.Scripted(letter, situation(s, True)) for s in states), narrator.cell(value)], "=")
        for value, states in detail.endings
    )
    return [narrator.sentence("process.boundary", values=narrator.say.listed(values))]


def first_steps(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    say, notation, letters = narrator.say, narrator.notation, unknowns(narrator, detail)
    if not narrator.is_first(detail):
        return [narrator.sentence("process.same-equations")]
    letter, shown = _letter(narrator, detail), detail.unknowns[: _MOST_SHOWN if detail.count else None]
    found = [*narrator.legend(detail.legend), _let(narrator, detail), *_boundary(narrator, detail)]
    alike = [
        separated((m.Scripted(letter, notation.situation(s, True)) for s in each.states[:6]), "=")
        for each in detail.unknowns
        if len(each.states) > 1
    ]
    if alike:
        is_whole = len(alike) <= 6 and all(len(each.states) <= 6 for each in detail.unknowns)
        found.append(narrator.sentence("process.alike" if is_whole else "process.alike-as", values=say.listed(alike[:6])))
    with notation.writing(letters):
        lines = [notation(op("=", unknown(n), each.formula)) for n, each in enumerate(shown)]
    key = f"process.first-step-{detail.sought}"
    found += [narrator.sentence(key), narrator.system([*lines, *([Sign("…")] if detail.count else [])])]
    if detail.count:
        return [*found, narrator.sentence("process.many-equations", n=detail.count)]
    values = (narrator.equals(letters[unknown(n)], each.value) for n, each in enumerate(shown))
    return [*found, narrator.sentence("process.solving", values=say.listed(values)), *_diagram(narrator, detail)]


def _diagram(narrator: StateNarrator, detail: FirstSteps) -> list[Block]:
    """Those that are alike share a place, which is no picture of a walk that they fold in two."""
    notation, plain = narrator.notation, narrator.say.plain
    if detail.legend.pasts or len(detail.unknowns) < 2 or detail.sought not in ("chance", "mean"):
        return []
    labels = [plain("common.comma").join(map(notation.situation_text, each.states)) for each in detail.unknowns]
    vertices = [Vertex(label) for label in labels]
    for value, states in detail.endings:
        label = plain("common.comma").join(map(notation.situation_text, states))
        if not states or len(states) > 2:
            is_chance = detail.sought == "chance"
            label = notation.text(detail.about if value else negation(detail.about)) if is_chance else plain("process.end")
        vertices.append(Vertex(label, final=True, marked=bool(value) and detail.sought == "chance"))
    places = [each.states for each in detail.unknowns] + [states for _, states in detail.endings]
    order = list(range(len(vertices)))
    if all(states and str not in map(type, states[0].values) for states in places):
        order.sort(key=lambda n: places[n][0])
    arrows = [(order.index(n), order.index(t), p) for n, each in enumerate(detail.unknowns) for t, p in each.exits]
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
        ends = (op("=", x, Const(int(not is_mean and x.below[0] == Const(detail.goal)))) for x in (low, high))
        ratio, rise, fall = narrator.spell(divide(down, up)), op("-", above, here), op("-", here, below)
        blanks: dict[str, Filling] = {"ratio": notation(ratio)}
        if is_mean:
            slope = narrator.spell(divide(1, down - up) if up != down else divide(-1, 2 * up))
            particular = op("^", i, Const(2)) if up == down else i
            general = op("*", Symbol("b"), i if up == down else op("^", ratio, i))
            blanks["particular"] = notation(op("neg", particular) if slope.value == -1 else op("*", slope, particular))
            blanks["general"] = notation(op("+", Symbol("a"), general))
        else:
            blanks["relation"] = notation(op("=", rise, fall if up == down else op("*", ratio, fall)))
        how = "process.ruin-mean" if is_mean else "process.ruin-fair" if up == down else "process.ruin-biased"
        inside = separated([notation(Const(detail.low)), Letter("i"), notation(Const(detail.high))], "<")
        return [
            *narrator.legend(detail.legend),
            _let(narrator, detail),
            narrator.sentence("process.ruin", ends=say.listed(map(notation, ends)), inside=inside),
            Equation(notation(here), (("=", notation(formula)),)),
            narrator.sentence(how, **blanks),
            Equation(notation(here), (("=", notation(detail.solution)),)),
            *_walk(narrator, detail),
        ]


def _walk(narrator: StateNarrator, detail: Ruin) -> list[Block]:
    low, high = detail.low, detail.high
    places: list[int | None] = list(range(low, high + 1))
    places = places if len(places) <= 6 else [low, low + 1, low + 2, None, high - 1, high]
    is_chance = detail.sought == "chance"
    vertices = [
        Vertex(ELLIPSIS if x is None else narrator.notation.state_text(x), final=x in (low, high), marked=is_chance and x == detail.goal)
        for x in places
    ]
    moves = ((1, detail.up), (-1, detail.down), (0, detail.stay))
    arrows = [(n, n + by, p) for n in range(1, len(places) - 1) for by, p in moves if p.value and (by or places[n] is not None)]
    return narrator.diagram(vertices, arrows)


def stages(narrator: StateNarrator, detail: Stages) -> list[Block]:
    notation, say, about = narrator.notation, narrator.say, narrator.notation(detail.about)
    if len(detail.stages) == 1:
        return [narrator.sentence("process.one-stage", about=about, chance=notation(detail.stages[0][1]))]
    columns: list[tuple[Filling, Filling]] = [(notation.situation(s), notation(p)) for s, p in detail.stages]
    if len(columns) > MOST_IN_A_MATRIX:
        columns[4:-2] = [(Sign("…"), Sign("…"))]
    header, chances = (cells(*line) for line in zip((say("process.state"), say("process.chance-to-leave")), *columns, strict=True))
    return [*narrator.legend(detail.legend), narrator.sentence("process.stages", about=about), Table(header, (chances,), "c" * len(header))]


def balance(narrator: StateNarrator, detail: Balance) -> list[Block]:
    notation, say, matrix = narrator.notation, narrator.say, detail.matrix
    letters, count = [notation(share(state)) for state in matrix.states], len(matrix.states)
    values: list[Filling] = [narrator.equals(*pair) for pair in zip(letters, detail.shares, strict=True)]
    values = values if count <= 12 else [*values[:3], Sign("…"), values[-1]]
    if not narrator.is_first((matrix, detail.given)):
        return [narrator.sentence("process.stationary-above")]
    found: list[Block] = [narrator.sentence("process.under", given=notation.events(detail.given))] if detail.given else []
    whole = row(separated(letters if count <= 5 else [*letters[:2], Sign("…"), letters[-1]], "+"), Sign("="), Digits("1"))
    if detail.form == "uniform":
        each = narrator.equals(m.Scripted(Letter("π"), Letter("i")), detail.shares[0])
        return [*found, *narrator.matrix(matrix), narrator.sentence("process.uniform", n=count, each=each)]
    found += narrator.legend(matrix.legend)
    if detail.form == "neighbours":
        flows = (
            op("=", *(share(matrix.states[a]) if matrix.rows[a][b].value == 1 else op("*", matrix.rows[a][b], share(matrix.states[a])) for a, b in ((n, n + 1), (n + 1, n))))
            for n in range(count - 1)
        )
        lines = list(map(notation, flows))
    else:
        lines = [row(x, Sign("="), notation(inflow)) for x, inflow in zip(letters[:12], detail.inflows, strict=False)]
    lines = lines if count <= 10 else [*lines[:_MOST_SHOWN], Sign("…")]
    return [
        *found,
        narrator.sentence(f"process.balance-{detail.form}"),
        narrator.system([*lines, whole]),
        narrator.sentence("process.solving-gives") if narrator.brief and detail.is_answer else narrator.sentence("process.solving", values=say.listed(values)),
    ]


def classes(narrator: StateNarrator, detail: Classes) -> list[Block]:
    say = narrator.say

    def members(states: Any) -> Maths:
        shown = [narrator.notation.situation(state) for state in states]
        return m.Fenced(separated(shown if len(shown) <= 6 else [*shown[:3], Sign("…"), shown[-1]]), "{", "}")

    sets = [members(states) for states, _ in detail.classes]
    listed = say.series(sets) if len(sets) <= 6 else say("process.and-others", some=say.series(sets[:3], "comma"), n=len(sets) - 3)
    found = narrator.legend(detail.legend)
    is_absorbing = all(len(states) == 1 for states, _ in detail.classes)
    if is_absorbing:
        absorbing = narrator.named([states[0] for states, _ in detail.classes])
        found.append(narrator.sentence("process.absorbing", n=len(sets), states=absorbing))
    elif detail.is_all:
        found.append(narrator.sentence("process.irreducible"))
    else:
        found.append(narrator.sentence("process.closed", n=len(sets), classes=listed))
    periods = sorted({period for _, period in detail.classes if period > 1})
    if not detail.for_limit:
        return found + ([narrator.sentence("process.several-stationary")] if len(sets) > 1 else [])
    if periods:
        return [*found, narrator.sentence("process.periodic", n=len(sets), periods=say.series(periods))]
    return found if is_absorbing else [*found, narrator.sentence("process.aperiodic", n=len(sets))]


def escape(narrator: StateNarrator, detail: Escape) -> list[Block]:
    assert type(detail.counter) is Timed
    way = "process.escapes" if len(detail.path) > 1 else "process.escaped"
    result = "process.no-end" if detail.value is UNDEFINED and detail.counter.kind == "steps" else "process.infinite"
    counter, what = narrator.notation(detail.counter), narrator.say(f"process.endless-{detail.counter.kind}")
    return [
        *narrator.legend(detail.legend),
        narrator.sentence(way, path=narrator.route(detail.path), what=what),
        narrator.sentence(result, counter=counter),
    ]
