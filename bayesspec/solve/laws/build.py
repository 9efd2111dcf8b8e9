"""From a spec's sections to a model: each variable goes to the chance solver if it can hold it."""

import math
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import product
from typing import Any

from bayesspec.core.budget import Budget
from bayesspec.core.errors import Faults, SpecError, error, listing
from bayesspec.language import Message
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import add, letters_of, rounded_sum
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Exact, Scalar, is_number, is_open, sign
from bayesspec.query.binder import Binder
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import require
from bayesspec.query.tree import (
    FALSE,
    TRUE,
    Const,
    Expr,
    Var,
    all_of,
    equals,
    leaves,
    negation,
    op,
    rewrite,
    walk,
)
from bayesspec.solve.chance import build as chance
from bayesspec.solve.chance.network import NetworkScope
from bayesspec.solve.chance.tables.rows import ProbabilityRow, over_common_denominator
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.kinds import Setup
from bayesspec.solve.laws.calculus.regions import intervals, size_of
from bayesspec.solve.laws.checking import checked
from bayesspec.solve.laws.declarations import Declared, bind_law, read_joint_density, read_variable
from bayesspec.solve.laws.families import Law, Named, family
from bayesspec.solve.laws.formulas import form_of, put, value_of
from bayesspec.solve.laws.model import LawModel
from bayesspec.solve.laws.spelling import query_text
from bayesspec.solve.laws.weighing import is_unwieldy

# A law with at most so many cells is also a table, which gives it all that groups can do.
_MOST_TABULATED = 400


def build(setup: Setup) -> LawModel:
    spec, faults = setup.spec, Faults()
    tables = {name: j for name, j in spec.joint.items() if j.density is None and j.where is None}
    finite_part = setup._replace(spec=spec.model_copy(update={"joint": tables}))
    variables, declared = chance.read_variables(finite_part, faults), {}
    sections: list[Any] = [("variable", read_variable, each) for each in spec.variable.items()]
    sections += [("joint", read_joint_density, j) for j in spec.joint.items() if j[0] not in tables]
    fatal = Faults()
    for section, read, (name, raw) in sections:
        try:
            declaration, own = read(name, raw, setup.params)
            for v in own:
                declared[v.name] = declaration
                if variables.setdefault(v.name, v) is not v:
                    raise error("schema", Message("tables.same-name", name=v.name))
        except SpecError as failure:
            fatal.add(failure, (section, name))
    if fatal.found:
        raise SpecError(*faults.found, *fatal.found)
    builder = _Builder(setup, declared, variables)
    builder.model.written = chance.linked(
        setup, variables, builder.model.binder, faults, builder.place
    )
    builder.model.variables = builder.model.written.variables
    return builder.model


class _Builder:
    def __init__(
        self, setup: Setup, declared: dict[str, Declared], variables: dict[str, Variable]
    ) -> None:
        self.spec = setup.spec
        self.model = LawModel(
            dict(variables), Binder(NetworkScope(variables), setup.spec.define, setup.params)
        )
        self.model.declared = declared

    def place(self, v: Variable, parents: list[Typed]) -> None:
        """Settle one variable, when all its parents have been."""
        model = self.model
        model.variables[v.name] = model.variables.pop(v.name)
        with Budget().shared():
            if v.name in model.declared:
                self._law(v, parents)
            elif v.formula and any(model.has_law(parent.expr) for parent in parents):
                self._formula(v)
            else:
                self._table(v, parents)

    def _domain(self, v: Variable, position: int, parent: Typed) -> Collection[Scalar]:
        model, tree = self.model, self.model.at_copy(parent.expr, 1)
        if type(parent.expr) is Var and not model.has_law(tree):
            return parent.states
        if not model.has_law(tree):
            return dict.fromkeys(model.finite.support(tree))
        values: Any = [True, False] if parent.sort == "event" else model.finite_values(tree, None)
        if values is None:
            raise error("missing-row", Message("laws.endless-parent", name=v.given[position]))
        if parent.expr not in model.stand_ins:
            row = ProbabilityRow(dict.fromkeys(values, 1), len(values))
            stand_in = Variable(f"#{len(model.stand_ins)}", "outcomes", (), (), {(): row})
            stand_in.states = {value: n for n, value in enumerate(values)}
            stand_in.copies = parent.copies
            model.finite.variables[stand_in.name] = stand_in
            model.stand_ins[parent.expr] = Var(stand_in.name)
            model.finite.scope.variables[stand_in.name] = parent._replace(expr=Var(stand_in.name))
        return dict.fromkeys(values)

    def _table(self, v: Variable, parents: list[Typed]) -> None:
        model = self.model
        if parents:
            domains = [self._domain(v, n, parent) for n, parent in enumerate(parents)]
            chance.settle_rows(v, parents, domains, model.binder)
        if (group := self.spec.group.get(v.name)) and group.weight is not None:
            self._weigh(v, str(group.weight))
        if v.name in model.tilts or not all(map(model.is_finite, v.parents)):
            model.entangled.add(v.name)
        own = model.finite.variables[v.name] = copy(v)
        own.parents = tuple(model.stand_ins.get(parent, parent) for parent in v.parents)

    def _weigh(self, v: Variable, text: str) -> None:
        key, own = ("group", v.name, "weight"), self.model.scope.variables[v.name].expr
        try:
            formula = require(self.model.binder.bind_text(text), "number", 0).expr
            if v.form != "outcomes" or set(leaves(formula)) - {own}:
                raise error("schema", Message("laws.weight-form", name=v.name))
            weights: Any = {s: value_of(put(formula, {own: Const(s)})) for s in v.states}
            for state, weight in weights.items():
                if not is_number(weight) or (not letters_of(weight) and sign(weight) < 0):
                    at = f"{v.name} = {query_text(Const(state))}"
                    raise error("bad-probability", Message("laws.bad-weight", at=at))
            if not any(weights.values()):
                raise error("bad-probability", Message("tables.zero-counts"))
        except SpecError as failure:
            raise failure.at(key) from None
        shares = {state: weights[state] * times for state, times in v.rows[()].weights.items()}
        self.model.weighted[v.name] = formula
        if all(isinstance(weight, Exact) for weight in weights.values()):
            v.rows[()] = _in_proportion(shares)
        else:
            terms = list(shares.values())
            whole = rounded_sum(terms) if is_unwieldy(terms) else add(*terms)
            self.model.tilts[v.name] = op("*", formula, Const(divide(v.rows[()].total, whole)))

    def _formula(self, v: Variable) -> None:
        """A yes/no event whose probability depends on a law is a Bernoulli law itself."""
        formula = require(self.model.binder.bind_text(v.formula), "number", 0).expr
        if leaves(rewrite(formula, lambda node: TRUE if node in v.parents else None)):
            raise error("bad-query", Message("tables.formula-parents", given=listing(v.given)))
        declared = self.model.declared[v.name] = Declared((v.name,), "formula", v.key)
        own = self.model.scope.variables[v.name].expr
        declared.laws[()] = Named(family("Bernoulli"), (formula,)).law(own)
        self._check_arguments(declared, (), [])

    def _law(self, v: Variable, parents: list[Typed]) -> None:
        model, declared = self.model, self.model.declared[v.name]
        if declared.laws:
            return
        paths = list(declared.texts())
        depth = len(paths[0])
        if depth > len(parents) or any(len(path) != depth for path in paths):
            raise error("schema", Message("laws.nesting", name=v.name))
        laws: Any = {path: bind_law(declared, path, model.binder, v.parents) for path in paths}
        domains = [self._domain(v, n, parent) for n, parent in enumerate(parents[:depth])]
        nested = Variable(v.name, "network", v.key, v.given[:depth], {})
        nested.rows, nested.parents = laws, v.parents[:depth]
        chance.settle_rows(nested, parents[:depth], domains, model.binder)
        declared.selectors, declared.laws = nested.parents, nested.rows
        for states in product(*domains):
            held = list(map(equals, nested.parents, states))
            self._check_arguments(declared, states, held)
        if declared.form != "law":
            for _ in model.scenarios(model.at_copy(model.scope.variables[v.name].expr, 1), ()):
                pass
        if all(map(model.is_finite, v.parents)):
            self._tabulate(v, parents, declared)

    def _check_arguments(
        self, declared: Declared, states: tuple[Any, ...], held: list[Expr]
    ) -> None:
        if not (named := declared.laws[states].named):
            return
        own = named.family
        rules = [own.valid, *(f"floor({name}) = {name}" for name in own.whole)]
        model, fails = self.model, negation(all_of(map(named.formula, rules)))
        with suppress(Unsolved):
            if not model.is_possible(model.at_copy(all_of([*held, fails]), 1)):
                return
            rule = Message("laws.rule", valid=own.valid.replace(" and", ","))
            if own.whole:
                rule = Message("laws.rule-whole", rule=rule, names=listing(own.whole))
            key = "laws.bad-parent-argument" if leaves(fails) else "laws.bad-argument"
            outside = named.formula("p < 0 or p > 1") if "p" in own.parameters else FALSE
            is_chance = model.is_possible(model.at_copy(all_of([*held, outside]), 1))
            message = Message(key, name=own.name, rule=rule)
            raise error(
                "bad-probability" if is_chance else "schema",
                message,
                (*declared.key, *map(label_text, states)),
            )

    def _tabulate(self, v: Variable, parents: list[Typed], declared: Declared) -> None:
        if not all(law.discrete for law in declared.laws.values()):
            return
        if any(is_open(node[0]) for law in declared.laws.values() for node in walk(law.density)):
            return
        domains = [self._domain(v, n, parent) for n, parent in enumerate(parents)]
        room, rows = _MOST_TABULATED // math.prod(map(len, domains)), {}
        for states in product(*domains) if room else ():
            values = dict(zip(v.parents, map(Const, states), strict=True))
            law = declared.laws[states[: len(declared.selectors)]]
            try:
                rows[states] = _row(
                    checked(declared, law.mapped(partial(put, values=values)), ()), room
                )
            except (SpecError, ArithmeticError):
                return
        if rows:
            v.rows = rows
            v.states.update(
                {
                    s: n
                    for n, s in enumerate(sorted({s for row in rows.values() for s in row.weights}))
                }
            )
            self.model.finite.variables[v.name] = v


def _row(law: Law, room: int) -> ProbabilityRow:
    (own,) = law.variables
    spans = [] if law.jumps else intervals(own, True, [law.support]) or []
    if sum(size_of(span.low, span.high) for span in spans) > room:
        raise Unsolved
    values = [k for span in spans for k in span.values()]
    chances: Any = {k: form_of(put(law.density, {own: Const(k)})) for k in values}
    chances |= {form_of(value): p for value, p in law.jumps}
    if not all(isinstance(p, Exact) for p in chances.values()):
        raise Unsolved
    return _in_proportion({k: p for k, p in chances.items() if p})


def _in_proportion(shares: dict[Any, Any]) -> ProbabilityRow:
    weights, _ = over_common_denominator(shares)
    return ProbabilityRow(weights, sum(weights.values()))
