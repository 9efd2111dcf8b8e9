"""From a spec's sections to a model: names, parents, and a row for each of their states."""

import math
from collections.abc import Callable, Collection
from copy import copy
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product
from typing import Any

from bayesspec.core import limits
from bayesspec.core.errors import Faults, KeyPath, SpecError, distinct, error, listing, nearest
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text, value_text
from bayesspec.numbers.values import Real, Scalar, is_number, label, truth
from bayesspec.query.binder import Binder
from bayesspec.query.evaluation import compiled
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import require
from bayesspec.query.tree import Const, Expr, Measure, Var, leaves, rewrite, walk
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.network import NetworkScope
from bayesspec.solve.chance.tables.rows import split_key_remedy, yes_or_no
from bayesspec.solve.chance.tables.variables import Variable, read_draw, read_table, too_many_cells
from bayesspec.solve.kinds import Setup
from bayesspec.solve.model import BrokenModel

Settle = Callable[[Variable, list[Typed]], None]


def build(setup: Setup) -> ChanceModel:
    faults = Faults()
    variables = read_variables(setup, faults)
    binder = Binder(NetworkScope(variables), setup.spec.define, setup.params)
    return linked(setup, variables, binder, faults)


def linked(
    setup: Setup,
    variables: dict[str, Variable],
    binder: Binder,
    faults: Faults,
    settle: Settle | None = None,
) -> ChanceModel:
    """A model that has more than tables can `settle` each variable itself, parents first."""
    model = ChanceModel(variables, binder)
    try:
        _link(model, faults, settle)
    except SpecError as failure:
        faults.add(failure)
    if faults.found:
        _refuse_split_keys(setup, variables)
        broken = BrokenModel(*distinct(faults.found))
        broken.binder = model.binder
        raise broken
    # A network's file is indexed as it is read, and other variables when a query needs them.
    for name in setup.memo.get("network", ()):
        model.layout.lineage(name)
    return model


def read_variables(setup: Setup, faults: Faults) -> dict[str, Variable]:
    spec, variables, fatal = setup.spec, {}, False
    if spec.network:
        from bayesspec.solve.chance.tables.bif import read_network

        try:
            if "network" not in setup.memo:
                path = setup.folders.find(spec.network.file, "network")
                setup.memo["network"] = read_network(path)
        except SpecError as failure:
            raise failure.at(("network", "file")) from None
        # Linking replaces a variable's rows, and variants start again from those in the file.
        variables = {name: copy(read) for name, read in setup.memo["network"].items()}
    sections: Any = (("group", read_table), ("table", read_table), ("draw", read_draw))
    for section, read in sections:
        for name, raw in getattr(spec, section).items():
            try:
                if name in variables:
                    raise error("schema", Message("tables.same-name", name=name))
                variables[name] = read(name, raw, (section, name), setup.params, faults)
            except SpecError as failure:
                faults.add(failure, (section, name))
                fatal = True
    for name, joint in spec.joint.items():
        from bayesspec.solve.chance.tables.joint import read_joint

        try:
            for v in read_joint(name, joint, ("joint", name), setup.params, faults):
                if variables.setdefault(v.name, v) is not v:
                    raise error("schema", Message("tables.same-name", name=v.name))
        except SpecError as failure:
            faults.add(failure, ("joint", name, "of"))
            fatal = True
    if fatal:
        _refuse_split_keys(setup, variables)
        faults.raise_any()
    return variables


def _refuse_split_keys(setup: Setup, variables: dict[str, Variable]) -> None:
    """An unquoted `p.0.5` has another shape than was meant, so its other faults would mislead."""
    faults = Faults()

    def search(rows: object, key: KeyPath, given: list[Any]) -> None:
        for name, row in rows.items() if given and isinstance(rows, dict) else ():
            parent = variables.get(str(given[0]).partition("[")[0])
            remedy = split_key_remedy(name, row)
            meant = {label(f"{name}.{end}") for end in row} - {label(name)} if remedy else set()
            if parent and meant & parent.states.keys():
                message = Message("tables.split-state", name=parent.name, state=name, remedy=remedy)
                faults.add(error("unknown-name", message, (*key, name)))
            else:
                search(row, (*key, name), given[1:])

    for section in ("table", "draw"):
        for name, table in getattr(setup.spec, section).items():
            given = [table.given] if isinstance(table.given, str) else table.given
            for form, field in type(table).model_fields.items():
                search(getattr(table, form), (section, name, field.alias or form), given)
    faults.raise_any()


def _link(model: ChanceModel, faults: Faults, settle: Settle | None) -> None:
    """Resolve parents, then match rows to their states, parents first."""
    parents: dict[str, list[Typed]] = {}
    graph: dict[str, list[str]] = {}
    for name, v in model.variables.items():
        try:
            parents[name] = [_parent(model.binder, v, text) for text in v.given]
        except SpecError as failure:
            faults.add(failure, (*v.key[:-1], "given"))
            continue
        v.parents = tuple([parent.expr for parent in parents[name]])
        graph[name] = [node.name for p in v.parents for node in walk(p) if type(node) is Var]
    order = _parents_first(graph, model)
    model.variables = {name: model.variables[name] for name in order}
    unusable = {name for name in order if name not in graph}
    for name in order:
        v = model.variables[name]
        if name in unusable or not (v.parents or settle):
            continue
        if not unusable.isdisjoint(graph[name]):
            unusable.add(name)
            if settle or any(type(parent) is not Var for parent in v.parents):
                continue
        try:
            model.vet(Measure("dist", v.parents))
            if settle:
                settle(v, parents[name])
                continue
            domains = [_domain(model, parent) for parent in parents[name]]
            settle_rows(v, parents[name], domains, model.binder)
        except SpecError as failure:
            faults.add(failure, v.key)
            unusable.add(name)


def settle_rows(
    v: Variable, parents: list[Typed], domains: list[Collection[Scalar]], binder: Binder
) -> None:
    if v.formula:
        _rows_by_formula(v, domains, binder)
    else:
        match_rows(v, parents, domains)


def _parent(binder: Binder, child: Variable, text: str) -> Typed:
    parent = binder.names.declared(text) or binder.bind_text(text)
    if not parent.random or any(type(node) is Measure for node in walk(parent.expr)):
        raise error("schema", Message("tables.bad-parent", text=text))
    if parent.copies and (parent.copies != child.copies or not child.replace):
        raise error("schema", Message("tables.repeated-parent", text=text, copies=parent.copies))
    return parent


def _parents_first(graph: dict[str, list[str]], model: ChanceModel) -> list[str]:
    seen: dict[str, None] = {}
    for name in model.variables:
        if not all(parent in seen for parent in graph.get(name, ())):
            break
        seen[name] = None
    else:
        return list(seen)
    try:
        return list(
            TopologicalSorter({n: graph.get(n, ()) for n in model.variables}).static_order()
        )
    except CycleError as cycle:
        loop = cycle.args[1]
        message = Message("tables.cycle", loop=" → ".join(loop))
        raise error("cycle", message, (*model.variables[loop[0]].key[:-1], "given")) from None


def _domain(model: ChanceModel, parent: Typed) -> Collection[Scalar]:
    if type(parent.expr) is Var:
        return parent.states
    return dict.fromkeys(model.support(model.at_copy(parent.expr, 1)))


def match_rows(v: Variable, parents: list[Typed], domains: list[Collection[Scalar]]) -> None:
    faults, rows = Faults(), {}
    states: list[dict[str, Scalar]] = [{} for _ in parents]
    for path, row in v.rows.items():
        try:
            for depth, text in enumerate(path):
                if text not in states[depth]:
                    place = (*v.key, *path[: depth + 1])
                    states[depth][text] = _state(text, v.given[depth], parents[depth], place)
        except SpecError as failure:
            faults.add(failure)
            continue
        combination = tuple(map(dict.__getitem__, states, path))
        if combination in rows:
            faults.add(error("schema", Message("tables.row-twice"), (*v.key, *path)))
        rows[combination] = row
    faults.raise_any()
    if missing := list(islice((c for c in product(*domains) if c not in rows), 9)):
        names = [
            ", ".join(f"{name} = {label_text(s)}" for name, s in zip(v.given, c, strict=True))
            for c in missing[:8]
        ]
        more = Message("tables.and-more") if len(missing) > 8 else ""
        message = Message("tables.no-row", name=v.name, names=listing(names), more=more)
        raise error("missing-row", message, v.key, variable=v.name, parents=v.parents, rows=missing)
    v.rows = {combination: rows[combination] for combination in product(*domains)} | rows
    if v.form not in ("network", "joint") and bool not in map(type, v.states):
        _order_states(v, domains)


def _order_states(v: Variable, domains: list[Collection[Scalar]]) -> None:
    """Columns follow a parent with the same states, so that a table reads as its matrix does."""
    order: list[Any] = list(v.states)
    if shared := next((domain for domain in domains if all(s in domain for s in order)), None):
        order = [state for state in shared if state in v.states]
    elif all(map(is_number, order)):
        order.sort()
    # The scope holds this same dictionary.
    v.states.clear()
    v.states.update({state: position for position, state in enumerate(order)})


def _state(text: str, name: str, parent: Typed, key: KeyPath) -> Scalar:
    state = truth(text.strip()) if parent.sort == "event" else label(text)
    is_number = parent.sort == "number" and not isinstance(state, str)
    if state is not None and (
        state in parent.states or parent.sort == "event" or (is_number and not parent.states)
    ):
        return state
    known = ["true", "false"] if parent.sort == "event" else list(map(label_text, parent.states))
    remedy = nearest(text, known) if known else Message("tables.rows-by-number")
    raise error(
        "unknown-name", Message("tables.no-state", name=name, text=text, remedy=remedy), key
    )


def _rows_by_formula(v: Variable, domains: list[Collection[Scalar]], binder: Binder) -> None:
    formula = require(binder.bind_text(v.formula), "number", 0).expr

    def hide_parents(node: Expr) -> Expr | None:
        return Const(0) if node in v.parents else None

    if leaves(rewrite(formula, hide_parents)):
        raise error("bad-query", Message("tables.formula-parents", given=listing(v.given)))
    if math.prod(map(len, domains)) * 2 > limits.TABLE_CELLS:
        raise too_many_cells()
    chance = compiled(formula, v.parents)
    for combination in product(*domains):
        value = chance(combination)
        if not isinstance(value, Real) or not 0 <= value <= 1:
            where = ", ".join(map("{} = {}".format, v.given, map(label_text, combination)))
            message = Message("tables.formula-range", where=where, value=value_text(value))
            raise error("bad-probability", message, number=Const(value))
        v.rows[combination] = yes_or_no(Const(value))
