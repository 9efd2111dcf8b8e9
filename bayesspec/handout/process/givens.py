"""A chain or a process as its author stated it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from bayesspec.document.nodes import Block, Table, Text
from bayesspec.document.phrases import Filling, as_text
from bayesspec.figures.states import MOST_STATES
from bayesspec.handout.narration.narrator import Given, cells, check_size
from bayesspec.handout.process.states import MOST_IN_A_MATRIX, StateNarrator
from bayesspec.handout.process.wording import by_name
from bayesspec.handout.statement import numbers_in
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import FALSE, TRUE, Expr, Op, Var, all_of, equals, leaves, rewrite, walk
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.moves import MoveProcess
from bayesspec.solve.process.steps.details import TransitionMatrix
from bayesspec.spec.parameter_space import words

_MOST_ROWS = 18
_EFFECTS = {"": "process.becomes", "+": "process.rises", "-": "process.falls"}


def stated(narrator: StateNarrator) -> Given:
    """A statement stands for the model if it has its probabilities. The rest is modelling."""
    spec, params, dynamics = narrator.problem.spec, narrator.problem.params, narrator.model.dynamics
    section: Any = spec.process or next(iter(spec.chain.values()))
    if isinstance(dynamics, MarkovChain):
        rows = [*_rows_in(section.p), *_rows_in(section.start)]
        texts = [*(entry for row in rows for entry in row), section.start]
    else:
        rows = [[move.p for move in section.move]]
        parts = (
            part for move in section.move for part in (move.p, move.when, *move.changes.values())
        )
        texts = [*section.start.values(), *parts]
    written = (numbers_in(row, params)[0] for row in rows)
    pairs: list[Any] = [
        pair
        for each, row in zip(written, rows, strict=True)
        if not _is_even(each, row)
        for pair in each
    ]
    # A statement may give a probability, or else its complement.
    numbers: set[object] = {
        (x, parts or frozenset([1 - x])) for x, parts in pairs if x not in (0, 1)
    }
    decimals: list[Any] = [x.value for x in dynamics.numbers() if "." in x.written]
    numbers |= {(x, frozenset([1 - x])) for x in decimals if 2 * x != 1}
    known = [*params, *spec.define]
    named = [
        w for text in (*texts, section.until) if isinstance(text, str) for w in words(text, known)
    ]
    for word in named:
        named += [w for w in words(spec.define.get(word, ""), known) if w not in named]
    names = {*narrator.model.binder.values, "process" if spec.process else "chain"}
    return Given(frozenset(names), frozenset(numbers), frozenset(named))


def _is_even(numbers: frozenset[Any], row: list[Any]) -> bool:
    """Whether the row is of equal chances, which a statement gives in words."""
    chances = {value for value, _ in numbers if value}
    return len(chances) == 1 and any(min(chances) * n == 1 for n in range(2, len(row) + 1))


def _rows_in(raw: object) -> Iterator[list[Any]]:
    if isinstance(raw, dict):
        yield [entry for entry in raw.values() if not isinstance(entry, dict)]
        for inner in raw.values():
            yield from _rows_in(inner)


def _decided(expr: Expr) -> Expr:
    """The formula without the choices that its parameters have already made."""

    def chosen(node: Expr) -> Expr | None:
        if type(node) is Op and node.op == "if" and not leaves(node.args[0]):
            return _decided(node.args[1 if evaluate(node.args[0]) else 2])
        return None

    return rewrite(expr, chosen)


def _formula(narrator: StateNarrator, expr: Expr) -> Text:
    notation, named = narrator.notation, by_name(_decided(expr), narrator.notation.words)
    is_choice = type(named) is Op and named.op == "if"
    return notation.words(named) if is_choice else as_text(notation(named))


def start(narrator: StateNarrator) -> Text:
    """Where it starts, as a phrase."""
    dynamics, say, notation = narrator.model.dynamics, narrator.say, narrator.notation
    if isinstance(dynamics, MoveProcess):
        values = (
            say("process.value-is", name=_formula(narrator, Var(word)), value=_formula(narrator, x))
            for word, x in dynamics.start.items()
        )
        return say("process.starts-with", values=say.listed(values))
    assert isinstance(dynamics, MarkovChain)
    if not isinstance(dynamics.start, Variable):
        return say("process.starts-in", state=notation(dynamics.start)) if dynamics.start else ()
    phrases = []
    for case in dynamics.start.rows:
        ways = dynamics.starts(case)
        pairs = say.listed(
            say("general.pair", state=notation.state(w.values[0]), p=narrator.cell(w.chance))
            for w in ways
        )
        given = notation.events(all_of(map(equals, narrator.model.around.settled, case)))
        phrases.append(say("process.in-case", words=pairs, given=given) if case else pairs)
    return say("process.starts-among", pairs=narrator.joined(phrases, "process.semicolon"))


def _ends(narrator: StateNarrator) -> list[Block]:
    until, begins = narrator.model.dynamics.until, start(narrator)
    found = [narrator.sentence("process.it", words=begins)] if begins else []
    if begins and (first := narrator.model.dynamics.first):
        found.append(narrator.sentence("process.first-index", n=first))
    if until != FALSE:
        found.append(narrator.sentence("process.until", event=_formula(narrator, until)))
    return found


def matrices(narrator: StateNarrator) -> Iterator[tuple[Expr | None, list[int], TransitionMatrix]]:
    """A chain's matrix in each case of what it is given."""
    model, chain = narrator.model, narrator.model.dynamics
    assert isinstance(chain, MarkovChain)
    for case in model.settled_cases():
        states = [model.space.number((*values, *case, 0)) for values in chain.declared(case)]
        states = narrator.spell.in_order(model.space, states)
        is_one = not chain.is_nested and not any(
            s in walk(chain.until) for s in model.around.settled
        )
        yield (
            None if is_one else all_of(map(equals, model.around.settled, case)),
            states,
            narrator.spell.matrix(model.space, states),
        )
        if is_one:
            return


def chain_matrices(narrator: StateNarrator, is_needed: bool) -> list[Block]:
    """The matrix, and after it the diagram. A student who needs a long one has it row by row."""
    chain, found = narrator.model.dynamics, []
    assert isinstance(chain, MarkovChain)
    count, cases = len(chain.value.states), len(narrator.model.settled_cases())
    if chain.counts_steps or count > MOST_IN_A_MATRIX or (cases > 4 and chain.is_nested):
        if is_needed:
            return _rows(narrator, chain)
        return _diagram(narrator) if count <= MOST_STATES and not chain.counts_steps else []
    for given, _, matrix in matrices(narrator):
        shown = narrator.matrix(matrix, is_needed)
        if given and any(not hasattr(block, "text") for block in shown):
            under = narrator.sentence("process.under", given=narrator.notation.events(given))
            shown = [*shown[:-2], under, *shown[-2:]]
        found += shown
    return found + ([] if is_needed else _diagram(narrator))


def _diagram(narrator: StateNarrator) -> list[Block]:
    (given, states, matrix), *_ = matrices(narrator)
    stopped = [n for n, state in enumerate(states) if narrator.model.space.stopped[state]]
    return [] if given else narrator.diagram_of(matrix, stopped)


def drawn_matrix(narrator: StateNarrator) -> list[Block]:
    """A small process that goes by a die has a matrix, which its moves do not show."""
    model, space = narrator.model, narrator.model.space
    states = list(islice(space.reachable(model.roots()), MOST_IN_A_MATRIX + 1))
    if len(states) > MOST_IN_A_MATRIX or model.around.settled or model.binder.stops:
        return []
    names = narrator.say.series(
        _formula(narrator, Var(word)) for word in sorted(model.around.fresh)
    )
    matrix = narrator.spell.matrix(space, narrator.spell.in_order(space, states))
    return [narrator.sentence("process.by-draws", names=names), *narrator.matrix(matrix)]


def _rows(narrator: StateNarrator, chain: MarkovChain) -> list[Block]:
    say, notation, table = narrator.say, narrator.notation, chain.table
    check_size(len(table.rows), sum(len(each.weights) for each in table.rows.values()), table.key)

    def next_states(row: ProbabilityRow) -> Iterator[Text]:
        for state in filter(row.weights.get, row.weights):
            chance = narrator.cell(row.written.get(state) or row.probability(state))
            yield say("process.entry", state=notation.state(state), chance=chance)

    rows = tuple(
        cells(
            say.clauses(map(notation.state, path)),
            narrator.joined(next_states(row), "process.semicolon"),
        )
        for path, row in table.rows.items()
    )
    header = cells(say.clauses(table.given), say("process.next-states"))
    return [Table(header, rows, "ll")]


def effect(narrator: StateNarrator, number: int) -> Text:
    """What a move does, in words."""
    process: Any = narrator.model.dynamics
    move, changes = process.moves[number], []
    for word, change in move.changes.items():
        sign, value = move.shift(word) or ("", change)
        name = _formula(narrator, Var(word))
        changes.append(narrator.say(_EFFECTS[sign], name=name, value=_formula(narrator, value)))
    return narrator.joined(changes, "process.semicolon") or narrator.say("process.no-change")


def _moves(narrator: StateNarrator, process: MoveProcess) -> list[Block]:
    say, notation, found = narrator.say, narrator.notation, []
    for word, value in process.values.items():
        if value.expr in notation.naming.words and notation.words.described(
            notation.naming.words[value.expr]
        ):
            found.append(
                narrator.sentence(
                    "process.name-is",
                    name=_formula(narrator, Var(word)),
                    words=notation.words.noun(value.expr),
                )
            )
    columns: dict[str, list[Filling]] = {
        "move": [process.label(n) for n in range(len(process.moves))],
        "when": [
            () if move.guard == TRUE else _formula(narrator, move.guard) for move in process.moves
        ],
        "chance": [
            say("process.rest") if move.chance is None else _formula(narrator, move.chance)
            for move in process.moves
        ],
        "effect": [effect(narrator, n) for n in range(len(process.moves))],
    }
    columns = {key: column for key, column in columns.items() if any(column)}
    header = cells(*(say(f"process.head-{key}") for key in columns))
    rows = tuple(cells(*line) for line in zip(*columns.values(), strict=True))
    return [*found, narrator.sentence("process.moves"), Table(header, rows, "l" * len(header))]


def blocks(narrator: StateNarrator, for_student: bool) -> list[Block]:
    dynamics, around = narrator.model.dynamics, narrator.model.around
    if (
        isinstance(dynamics, MarkovChain)
        and len(dynamics.table.rows) > _MOST_ROWS
        and not for_student
    ):
        size = narrator.sentence("process.large-chain", n=len(dynamics.value.states))
        return narrator.say.flowed([size, *_ends(narrator)])
    found = (
        _moves(narrator, dynamics)
        if isinstance(dynamics, MoveProcess)
        else chain_matrices(narrator, True)
    )
    for key, names in (("process.fresh", around.fresh), ("process.emitted", around.emitted)):
        shown = [
            _formula(narrator, Var(word)) for word in around.network.variables if word in names
        ]
        if shown:
            found.append(narrator.sentence(key, n=len(shown), names=narrator.say.series(shown)))
    return narrator.say.flowed(found + _ends(narrator))
