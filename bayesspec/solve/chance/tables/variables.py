"""Groups, tables and draws as written, each read into a `Variable`."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, Literal, NamedTuple

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error, listing
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, label, truth
from bayesspec.query.tree import Expr
from bayesspec.solve.chance.tables import rows as read
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.spec.numbers import Params, read_whole
from bayesspec.spec.schema import Draw, Group

ALL = ("all", "全部")
DeclaredAs = Literal["p", "counts", "outcomes", "formula", "urn", "network", "joint", "law"]


class JointSection(NamedTuple):
    """A `[joint]` section. `axes` are the states of its variables, and a cell is a `JointValue`."""

    name: str
    of: tuple[str, ...]
    axes: list[list[Label]]
    cells: ProbabilityRow

    def weights(self) -> dict[tuple[Any, ...], int]:
        cells: dict[Any, int] = self.cells.weights
        return {cell.parts: weight for cell, weight in cells.items()}


class Variable:
    """A variable of a chance model.

    `rows` are keyed by the parents' states: as written at first, and as labels once the model
    has resolved `given` into `parents`. `key` is where the rows stand in the spec.
    """

    def __init__(
        self,
        name: str,
        form: DeclaredAs,
        key: KeyPath,
        given: tuple[str, ...],
        rows: dict[tuple[Any, ...], ProbabilityRow],
    ) -> None:
        self.name, self.form, self.key, self.given, self.rows = name, form, key, given, rows
        self.parents: tuple[Expr, ...] = ()
        self.states = _settle_states(rows)
        self.formula = ""
        # 0 for a single variable; 1 for a draw of one thing, which may be written either way.
        self.copies = 0
        self.replace = True
        # For a deck: each field's value on each card.
        self.fields: dict[str, dict[Label, Label]] = {}
        self.joint: JointSection | None = None
        # A draw's own keys, which change only `ways`.
        self.ordered: bool | None = None
        self.alike = False
        # For `ways`, the outcomes that are equally likely may be `multisets`; or be those that
        # differ where things are alike, from an urn that can run out.
        self.multisets = self.alike_only = False

    @property
    def growth(self) -> int:
        """How each draw changes the number of things that are like the one drawn."""
        return 0 if self.replace else 1 if self.multisets else -1


def _settle_states(rows: dict[tuple[Any, ...], ProbabilityRow]) -> dict[Label, int]:
    """Number the states in order of appearance. Only true and false make a yes/no event."""
    states: dict[Label, int] = {}
    for row in rows.values():
        states.update(row.weights)
    if all(truth(state) is not None for state in states):
        if any(type(state) is str for state in states):
            for parents, row in rows.items():
                weights, written = _by_truth(row.weights), _by_truth(row.written)
                rows[parents] = row._replace(weights=weights, written=written)
        return {True: 0, False: 1}
    if any(type(state) is bool for row in rows.values() for state in row.weights):
        raise error("schema", Message("tables.mixed-rows"))
    return {state: position for position, state in enumerate(states)}


def _by_truth(entries: Mapping[Label, Any]) -> dict[Label, Any]:
    converted: dict[Label, Any] = {bool(truth(state)): entry for state, entry in entries.items()}
    if len(converted) < len(entries):
        raise error("schema", Message("tables.truth-twice"))
    return converted


def parent_names(given: str | list[Any], key: KeyPath) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise error("schema", Message("tables.given-form"), (*key, "given"))
    return names


def _nested(
    raw: object,
    given: tuple[str, ...],
    key: KeyPath,
    read_row: Callable[[object, KeyPath], ProbabilityRow],
) -> dict[tuple[Any, ...], ProbabilityRow]:
    level: list[tuple[tuple[str, ...], object]] = [((), raw)]
    for parent in given:
        for path, table in level:
            if not isinstance(table, dict):
                message = Message("tables.needs-rows", parent=parent)
                raise error("missing-row", message, (*key, *path))
        level = [
            ((*path, state), inner)
            for path, table in level
            if isinstance(table, dict)
            for state, inner in table.items()
        ]
    rows, faults, cells = {}, Faults(), 0
    for path, row in level:
        try:
            rows[path] = read_row(row, (*key, *path))
            cells += len(rows[path].weights)
        except SpecError as failure:
            faults.add(failure, (*key, *path))
            rows[path] = _stand_in(row)
        if cells > limits.TABLE_CELLS:
            raise too_many_cells().at(key)
    if faults.found:
        raise FaultyRows(faults, rows)
    return rows


def too_many_cells() -> SpecError:
    return limits.too_large(Message("tables.cells"), limits.TABLE_CELLS)


class FaultyRows(SpecError):
    """Rows in error, with stand-ins that have their states, so that the rest can be checked."""

    def __init__(self, faults: Faults, rows: dict[tuple[Any, ...], ProbabilityRow]) -> None:
        super().__init__(*faults.found)
        self.rows = rows


def _stand_in(raw: object) -> ProbabilityRow:
    states: Iterable[Label] = map(label, raw) if isinstance(raw, dict) and raw else (True, False)
    weights = dict.fromkeys(states, 1)
    return ProbabilityRow(weights, len(weights))


def _rows(
    raw: object,
    given: tuple[str, ...],
    key: KeyPath,
    read_row: Callable[[object, KeyPath], ProbabilityRow],
    faults: Faults,
) -> dict[tuple[Any, ...], ProbabilityRow]:
    try:
        return _nested(raw, given, key, read_row)
    except FaultyRows as failure:
        if any(
            fault.code not in ("not-a-partition", "bad-probability") for fault in failure.faults
        ):
            raise
        faults.add(failure)
        return failure.rows


def read_table(name: str, table: Group, key: KeyPath, params: Params, faults: Faults) -> Variable:
    """A group or a table. Faults that leave its states known go to `faults`; others are raised."""
    readers: dict[DeclaredAs, Callable[[object, KeyPath], ProbabilityRow]] = {
        "p": lambda row, at: read.probabilities(row, params, at, table.normalize),
        "counts": lambda row, at: read.counts(row, params, at),
        "outcomes": lambda row, at: read.listed(row, params, at),
    }
    forms = [form for form in readers if getattr(table, form) is not None]
    if len(forms) != 1:
        has = (
            Message("tables.has-several", forms=listing(forms))
            if forms
            else Message("tables.has-none")
        )
        raise error("schema", Message("tables.one-form", name=name, has=has), key)
    form, given = forms[0], parent_names(getattr(table, "given", []), key)
    raw, place = getattr(table, form), (*key, form)
    if given and form == "p" and isinstance(raw, str):
        variable = Variable(name, "formula", place, given, {})
        variable.formula = raw
    else:
        variable = Variable(
            name, form, place, given, _rows(raw, given, place, readers[form], faults)
        )
    if table.repeat is not None:
        variable.copies = read_whole(table.repeat, params, (*key, "repeat"), 1, limits.COPIES)
    return variable


def read_draw(name: str, draw: Draw, key: KeyPath, params: Params, faults: Faults) -> Variable:
    if (draw.contents is None) == (draw.deck is None):
        raise error("schema", Message("tables.needs-contents", name=name), key)
    given = parent_names(draw.given, key)
    each = read_whole(draw.copies, params, (*key, "copies"), 1, 10**18)
    takes_all = str(draw.take).strip().lower() in ALL and draw.take not in params
    take = 1 if takes_all else read_whole(draw.take, params, (*key, "take"), 1, limits.COPIES)

    def stocked(row: ProbabilityRow) -> ProbabilityRow:
        if take > row.total * each and not draw.replace:
            message = Message("tables.take-too-many", take=take, total=row.total * each)
            raise error("schema", message, (*key, "take"))
        weights = {state: n * each for state, n in row.weights.items()}
        return ProbabilityRow(
            weights, row.total * each, listing=row.things() if each > 1 else row.listing
        )

    if draw.deck is None:
        place = (*key, "from")
        rows = _rows(
            draw.contents, given, place, lambda r, at: stocked(_urn(r, params, at)), faults
        )
        variable = Variable(name, "urn", place, given, rows)
    elif given or not draw.deck:
        raise error("schema", Message("tables.deck-form"), key)
    else:
        cards, fields = _deck(draw.deck, params, (*key, "deck"))
        variable = Variable(name, "urn", (*key, "deck"), (), {(): stocked(cards)})
        variable.fields = fields
    if takes_all:
        size, *others = {row.total for row in variable.rows.values()}
        if others:
            raise error("schema", Message("counting.all-differs"), (*key, "take"))
        take = read_whole(size, params, (*key, "take"), 1, limits.COPIES)
    variable.copies, variable.replace = take, draw.replace or take == 1
    variable.ordered, variable.alike = draw.ordered, draw.alike
    return variable


def _urn(raw: object, params: Params, key: KeyPath) -> ProbabilityRow:
    if isinstance(raw, dict):
        return read.counts(raw, params, key, whole=True)
    return read.listed(raw, params, key)


def _deck(
    deck: dict[str, Any], params: Params, key: KeyPath
) -> tuple[ProbabilityRow, dict[str, dict[Label, Label]]]:
    columns = [_urn(raw, params, (*key, field)).weights for field, raw in deck.items()]
    columns = [_by_truth(c) if None not in map(truth, c) else c for c in columns]
    if math.prod(map(len, columns)) > limits.STATES:
        raise read.too_many_states().at(key)
    weights: dict[Label, int] = {}
    fields: dict[str, dict[Label, Label]] = {field: {} for field in deck}
    for values in product(*columns):
        card = "\N{NO-BREAK SPACE}".join(map(label_text, values))
        weights[card] = math.prod(map(dict.__getitem__, columns, values))
        for field, value in zip(deck, values, strict=True):
            fields[field][card] = value
    return ProbabilityRow(weights, sum(weights.values())), fields
