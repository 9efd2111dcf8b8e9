"""A joint table, read as one variable for each name in `of`, each given those before it."""

import math
from itertools import product
from typing import Any

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, error
from bayesspec.language import Message
from bayesspec.numbers.spelling import joint_value, label_text
from bayesspec.numbers.values import Label, label, truth
from bayesspec.solve.chance.tables import rows as read
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import JointSection, Variable, too_many_cells
from bayesspec.spec.numbers import Params
from bayesspec.spec.schema import Joint


def read_joint(
    name: str, joint: Joint, key: KeyPath, params: Params, faults: Faults
) -> list[Variable]:
    names = tuple(joint.of)
    if len(set(names)) < max(2, len(names)):
        raise error("schema", Message("joint.of-form"), (*key, "of"))
    if (joint.p is None) == (joint.counts is None):
        raise error("schema", Message("joint.one-form", name=name), key)
    form = "p" if joint.counts is None else "counts"
    place = (*key, form)
    entries, axes = _entries(getattr(joint, form), names, place)
    try:
        if form == "p":
            cells = read.from_probabilities(entries, params, place, joint.normalize)
        else:
            cells = read.from_counts(entries, params, place)
    except SpecError as failure:
        if any(f.code not in ("not-a-partition", "bad-probability") for f in failure.faults):
            raise
        faults.add(failure)
        cells = ProbabilityRow({cell: 1 for cell, _, _ in entries}, len(entries))
    table = JointSection(name, names, axes, cells)
    variables = []
    for depth, each in enumerate(names):
        variable = Variable(each, "joint", place, names[:depth], _conditional_rows(table, depth))
        variable.joint = table
        variables.append(variable)
    return variables


def _entries(
    raw: object, names: tuple[str, ...], key: KeyPath
) -> tuple[list[read.Entry], list[list[Label]]]:
    """Each cell as written, and each variable's states."""
    level: list[tuple[tuple[str, ...], Any]] = [((), raw)]
    for name in names:
        for path, table in level:
            if not isinstance(table, dict) or not table:
                raise error("schema", Message("joint.needs-cells", name=name), (*key, *path))
        level = [((*path, state), inner) for path, table in level for state, inner in table.items()]
    columns = [_states([path[depth] for path, _ in level]) for depth in range(len(names))]
    entries: dict[Label, read.Entry] = {}
    for (path, value), parts in zip(level, zip(*columns, strict=True), strict=True):
        cell, place = joint_value(*parts), (*key, *path)
        if isinstance(value, dict):
            splits = (read.split_key_remedy(path[-1], value), Message("joint.list-variables"))
            remedy = next(filter(None, splits))
            message = Message("tables.table-for-number", name=path[-1], remedy=remedy)
            raise error("schema", message, place)
        if cell in entries:
            raise error("schema", Message("tables.state-twice", name=cell), place)
        entries[cell] = (cell, value, place)
    axes = [list(dict.fromkeys(column)) for column in columns]
    if math.prod(map(len, axes)) > limits.TABLE_CELLS:
        raise too_many_cells().at(key)
    return list(entries.values()), list(map(_in_order, axes))


def _states(keys: list[str]) -> list[Label]:
    """Only true and false make a yes/no event."""
    states = list(map(label, keys))
    return states if None in map(truth, states) else [bool(truth(state)) for state in states]


def _in_order(states: list[Any]) -> list[Label]:
    if type(states[0]) is bool:
        return [True, False]
    return states if str in map(type, states) else sorted(states)


def _conditional_rows(table: JointSection, depth: int) -> dict[tuple[Any, ...], ProbabilityRow]:
    """A row that cannot occur is filled in evenly, since nothing depends on it."""
    states = table.axes[depth]
    weights = {before: dict.fromkeys(states, 0) for before in product(*table.axes[:depth])}
    for parts, weight in table.weights().items():
        weights[parts[:depth]][parts[depth]] += weight
    return {
        tuple(map(label_text, before)): read.in_proportion(row)
        for before, found in weights.items()
        for row in [found if any(found.values()) else dict.fromkeys(states, 1)]
    }
