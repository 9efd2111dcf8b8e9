"""A network's variables from a BIF file. Its faults are placed in that file."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product
from pathlib import Path

from bayesspec.core import limits
from bayesspec.core.errors import Faults, SpecError, error, listing, nearest
from bayesspec.core.reading import placed, read_text, tidied
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import label, truth
from bayesspec.solve.chance.tables.bif_syntax import (
    Declaration,
    Probabilities,
    blocks,
    names,
    not_bif,
)
from bayesspec.solve.chance.tables.rows import ProbabilityRow, probabilities
from bayesspec.solve.chance.tables.variables import Variable, too_many_cells

_KEY = ("network", "file")
_ROUNDING = Fraction(1, 1000)
_MOST_FAULTS = 20
_NUMERAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]{1,3})?")
_NO_ROW = Message("tables.bif-rows")


def read_network(path: Path) -> dict[str, Variable]:
    text = tidied(read_text(path, Message("tables.a-network"), limits.NETWORK_BYTES))
    try:
        return _BifReader(text).variables()
    except SpecError as failure:
        faults = sorted(failure.faults[:_MOST_FAULTS], key=lambda fault: fault.offset or 0)
        raise SpecError(*(placed(f, path, text, f.offset or 0) for f in faults)) from None


def _at(failure: SpecError, at: int) -> SpecError:
    return SpecError(*(f if f.offset else f._replace(offset=at) for f in failure.faults))


class _BifReader:
    def __init__(self, text: str) -> None:
        self.declared: dict[str, Declaration] = {}
        self.tables: dict[str, Probabilities] = {}
        self.states: dict[str, dict[str, None]] = {}
        self.cells = 0
        # Large networks repeat a few rows many times.
        self.known_rows: dict[tuple[str, ...], dict[str, ProbabilityRow]] = {}
        for block in blocks(text):
            if block.name in (self.declared if type(block) is Declaration else self.tables):
                message = Message("tables.bif-block-twice", name=block.name)
                raise error("schema", message, offset=block.at)
            if isinstance(block, Declaration):
                self.declared[block.name] = block
                self.states[block.name] = _states(block)
            else:
                self.tables[block.name] = block
        if not self.declared:
            raise not_bif(Message("tables.not-bif"), 0)

    def variables(self) -> dict[str, Variable]:
        faults, variables = Faults(), {}
        for name in self.declared | self.tables:
            try:
                variables[name] = self._variable(name)
            except SpecError as failure:
                faults.add(_at(failure, (self.tables.get(name) or self.declared[name]).at))
                if len(faults.found) >= _MOST_FAULTS or self.cells > limits.TABLE_CELLS:
                    break
        faults.raise_any()
        try:
            TopologicalSorter({name: v.given for name, v in variables.items()}).prepare()
        except CycleError as cycle:
            loop = cycle.args[1]
            message = Message("tables.bif-cycle", loop=" → ".join(loop))
            raise error("cycle", message, offset=self.tables[loop[0]].at) from None
        return variables

    def _variable(self, name: str) -> Variable:
        if not (table := self.tables.get(name)):
            raise error("missing-row", Message("tables.bif-no-probabilities", name=name))
        for member in (name, *table.parents):
            if member not in self.declared:
                remedy = nearest(member, self.declared)
                raise error(
                    "unknown-name", Message("tables.bif-undeclared", member=member, remedy=remedy)
                )
        if len(set(table.parents)) < len(table.parents):
            raise error("schema", Message("tables.bif-parent-twice"))
        domains = [self.states[parent] for parent in table.parents]
        self.cells += math.prod(map(len, domains)) * len(self.states[name])
        if self.cells > limits.TABLE_CELLS:
            raise too_many_cells()
        return Variable(name, "network", _KEY, table.parents, self._rows(table, domains))

    def _rows(
        self, table: Probabilities, domains: list[dict[str, None]]
    ) -> dict[tuple[str, ...], ProbabilityRow]:
        """A row of its own overrides a `table`, and either overrides the `default`."""
        states = tuple(self.states[table.name])
        known = self.known_rows.setdefault(states, {})

        def read(numbers: str) -> ProbabilityRow:
            if numbers not in known:
                known[numbers] = _row(table.name, states, _numerals(numbers))
            return known[numbers]

        rows: dict[tuple[str, ...], ProbabilityRow | None] = dict.fromkeys(product(*domains))
        others: dict[str, list[ProbabilityRow]] = {}
        for at, entry in table.entries:
            try:
                if entry[0] == "(" and ")" in entry:
                    heading, _, numbers = entry[1:].rpartition(")")
                    combination = tuple(names(heading, len(domains)))
                    if rows.get(combination, True):
                        raise _misplaced(combination, table.parents, domains)
                    rows[combination] = read(numbers)
                    continue
                kind, numbers = (*entry.split(maxsplit=1), "")[:2]
                if kind not in ("table", "default") or kind in others:
                    raise not_bif(
                        Message("tables.bif-misplaced", kind=kind[:40], no_row=_NO_ROW), at
                    )
                pieces = _transposed(numbers, len(states), len(rows) if kind == "table" else 1)
                others[kind] = list(map(read, pieces))
            except SpecError as failure:
                raise _at(failure, at) from None
        fallback = others.get("table") or others.get("default", [None]) * len(rows)
        return _complete(table, dict(zip(rows, map(_either, rows.values(), fallback), strict=True)))


def _either(own: ProbabilityRow | None, fallback: ProbabilityRow | None) -> ProbabilityRow | None:
    return own or fallback


def _states(variable: Declaration) -> dict[str, None]:
    is_event = None not in map(truth, variable.states)
    if len(set(map(truth if is_event else label, variable.states))) < len(variable.states):
        message = Message("tables.bif-state-twice", name=variable.name)
        raise error("schema", message, offset=variable.at)
    return dict.fromkeys(variable.states)


def _numerals(numbers: str) -> list[str]:
    numerals = numbers.replace(",", " ").split()
    for numeral in numerals:
        if not _NUMERAL.fullmatch(numeral):
            raise error("syntax", Message("tables.bif-not-a-number", numeral=numeral[:40]))
    return numerals


def _transposed(numbers: str, states: int, rows: int) -> list[str]:
    """A `table` counts through the variable's own states slowest, and its last parent's fastest."""
    numerals = _numerals(numbers)
    if len(numerals) != states * rows:
        raise _miscounted(len(numerals), states * rows, Message("tables.bif-each-cell"))
    return [" ".join(numerals[row::rows]) for row in range(rows)]


def _miscounted(found: int, wanted: int, remedy: Message) -> SpecError:
    return error("syntax", Message("tables.bif-count", found=found, wanted=wanted, remedy=remedy))


def _row(name: str, states: tuple[str, ...], numerals: list[str]) -> ProbabilityRow:
    if len(numerals) != len(states):
        raise _miscounted(
            len(numerals), len(states), Message("tables.bif-each-state", states=listing(states))
        )
    numbers, key = list(map(Decimal, numerals)), ("network", name)
    if not any(numbers):
        raise error("not-a-partition", Message("tables.bif-zero-row", name=name))
    row = probabilities(dict(zip(states, numbers, strict=True)), {}, key, normalize=True)
    if row.scaled:
        reached = sum(map(Fraction, numbers), Fraction())
        if abs(reached - 1) > _ROUNDING:
            message = Message(
                "tables.bif-row-sum",
                name=name,
                numerals=" + ".join(numerals[:12]),
                value=" + …" if len(numerals) > 12 else "",
                reached=label_text(reached),
            )
            raise error("not-a-partition", message, key, terms=row.written, total=reached)
    return row


def _misplaced(
    combination: tuple[str, ...], parents: tuple[str, ...], domains: list[dict[str, None]]
) -> SpecError:
    if len(combination) != len(parents):
        wanted = (
            Message("tables.bif-name-states", parents=listing(parents))
            if parents
            else Message("tables.bif-begin-table")
        )
        return error("syntax", Message("tables.bif-heading", count=len(combination), wanted=wanted))
    for state, parent, domain in zip(combination, parents, domains, strict=True):
        if state not in domain:
            message = Message(
                "tables.bif-no-state", parent=parent, state=state, remedy=nearest(state, domain)
            )
            return error("unknown-name", message)
    return error("schema", Message("tables.row-twice"))


def _complete(
    table: Probabilities, rows: dict[tuple[str, ...], ProbabilityRow | None]
) -> dict[tuple[str, ...], ProbabilityRow]:
    given = {combination: row for combination, row in rows.items() if row}
    if len(given) == len(rows):
        return given
    if not table.parents:
        raise error("missing-row", Message("tables.bif-no-numbers", name=table.name))
    missing = list(islice((combination for combination in rows if combination not in given), 9))
    shown = listing([f"({', '.join(combination)})" for combination in missing[:8]])
    message = Message(
        "tables.bif-no-row",
        name=table.name,
        shown=shown,
        value=Message("tables.and-more") if len(missing) > 8 else "",
    )
    raise error("missing-row", message, variable=table.name, rows=missing)
