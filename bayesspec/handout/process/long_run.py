"""The long run: balance equations, closed classes, and paths that never end."""

from typing import Any

from bayesspec.document import maths as m
from bayesspec.document.maths import Digits, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block
from bayesspec.document.symbols import separated
from bayesspec.handout.process.states import StateNarrator, with_dots
from bayesspec.numbers.values import UNDEFINED
from bayesspec.query.tree import Expr, Timed, op
from bayesspec.solve.process.steps.course import times
from bayesspec.solve.process.steps.details import Balance, Classes, Escape, share

_MOST_SHOWN = 3


def balance(narrator: StateNarrator, detail: Balance) -> list[Block]:
    notation, say, matrix = narrator.notation, narrator.say, detail.matrix
    letters, count = [notation(share(state)) for state in matrix.states], len(matrix.states)
    values = with_dots(list(map(narrator.equals, letters, detail.shares)), 12, 3)
    if not narrator.is_first((matrix, detail.given)):
        return [narrator.sentence("process.stationary-above")]
    found = []
    if detail.given:
        found.append(narrator.sentence("process.under", given=notation.events(detail.given)))
    whole = row(separated(with_dots(letters, 5, 2), "+"), Sign("="), Digits("1"))
    if detail.form == "uniform":
        each = narrator.equals(m.Scripted(Letter("π"), Letter("i")), detail.shares[0])
        return [
            *found,
            *narrator.matrix(matrix),
            narrator.sentence("process.uniform", n=count, each=each),
        ]
    found += narrator.legend(matrix.legend)
    # A chain has shown its matrix already, but a process's moves do not make it plain.
    if narrator.problem.spec.process:
        found += [*narrator.matrix(matrix), *narrator.diagram_of(matrix)]

    def flow(source: int, target: int) -> Expr:
        return times(matrix.rows[source][target], share(matrix.states[source]))

    if detail.form == "neighbours":
        lines = [notation(op("=", flow(n, n + 1), flow(n + 1, n))) for n in range(count - 1)]
    else:
        lines = [
            row(x, Sign("="), notation(inflow))
            for x, inflow in zip(letters[:12], detail.inflows, strict=False)
        ]
    lines = lines if count <= 10 else [*lines[:_MOST_SHOWN], Sign("…")]
    return [
        *found,
        narrator.sentence(f"process.balance-{detail.form}"),
        *narrator.system([*lines, whole]),
        narrator.sentence("process.solving-gives")
        if narrator.brief and detail.is_answer
        else narrator.sentence("process.solving", values=say.listed(values)),
    ]


def classes(narrator: StateNarrator, detail: Classes) -> list[Block]:
    say = narrator.say

    def members(states: Any) -> Maths:
        shown = [narrator.notation.situation(state) for state in states]
        return m.Fenced(separated(with_dots(shown, 6, 3)), "{", "}")

    sets = [members(states) for states, _ in detail.classes]
    found = narrator.legend(detail.legend)
    is_absorbing = all(len(states) == 1 for states, _ in detail.classes)
    if is_absorbing:
        absorbing = narrator.named([states[0] for states, _ in detail.classes])
        found.append(narrator.sentence("process.absorbing", n=len(sets), states=absorbing))
    elif detail.is_all:
        found.append(narrator.sentence("process.irreducible"))
    else:
        found.append(
            narrator.sentence("process.closed", n=len(sets), classes=narrator.first_few(sets))
        )
    periods = sorted({period for _, period in detail.classes if period > 1})
    if not detail.for_limit:
        return found + ([narrator.sentence("process.several-stationary")] if len(sets) > 1 else [])
    if periods:
        return [
            *found,
            narrator.sentence("process.periodic", n=len(sets), periods=say.series(periods)),
        ]
    return found if is_absorbing else [*found, narrator.sentence("process.aperiodic", n=len(sets))]


def escape(narrator: StateNarrator, detail: Escape) -> list[Block]:
    assert type(detail.counter) is Timed
    way = "process.escapes" if len(detail.path) > 1 else "process.escaped"
    has_no_end = detail.value is UNDEFINED and detail.counter.kind == "steps"
    result = "process.no-end" if has_no_end else "process.infinite"
    counter = narrator.notation(detail.counter)
    what = narrator.say(f"process.endless-{detail.counter.kind}")
    return [
        *narrator.legend(detail.legend),
        narrator.sentence(way, path=narrator.route(detail.path), what=what),
        narrator.sentence(result, counter=counter),
    ]
