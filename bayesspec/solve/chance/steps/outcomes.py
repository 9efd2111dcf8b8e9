"""Listing equally likely outcomes, where they are few."""

import math
from collections.abc import Sequence
from itertools import combinations, permutations, product
from typing import Any

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    TRUE,
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    children,
    leaves,
    op,
    rewrite,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.repeats.copies import spelled_out
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, method
from bayesspec.solve.chance.steps.details import Outcome, Outcomes, Thing
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.step import Rule, Step, derive

_MOST_OUTCOMES = 36
# Sets of numbered things, such as {red₁, red₂, blue₁}, are soon harder to read than a formula.
_MOST_SETS = 10


@method(20)
def by_listing(
    deriver: ChanceDeriver, measure: Measure, event: Expr, context: Conditions
) -> Step | None:
    model, given = deriver.model, measure.given
    variables = [model.variables[name] for name in deriver.graph.variables(children(measure))]
    nodes = list(walk(measure))
    # Totals over the draws do not care about their order, unless two variables pair up.
    is_paired = any(len(leaves(n.arg)) > 1 for n in nodes if type(n) is Aggregate)
    named = sorted({n[:2] for n in nodes if type(n) is Var and n.copy})
    whole = {n.name for n in nodes if type(n) is Var and not n.copy}
    spaces, places, ordered = [], [], True
    for variable in variables:
        copies = [copy for name, copy in named if name == variable.name]
        in_order = variable.replace or bool(copies) or is_paired
        if variable.name in whole:
            copies = list(range(1, variable.copies + 1)) or [0]
        if not (space := _space(variable, len(copies), in_order)):
            return None
        spaces.append(space)
        places += [Var(variable.name, copy) for copy in copies]
        ordered = ordered and in_order
    if math.prod(map(len, spaces)) > _MOST_OUTCOMES:
        return None
    slots = [p._replace(field=f) for p in places for f in ("", *model.variables[p.name].fields)]
    holds, allowed = (compiled(_copy_by_copy(model, e), slots) for e in (event, given or TRUE))
    listed = []
    for parts in product(*spaces):
        things = tuple(thing for part in parts for thing in part)
        values = _values(model, places, things)
        listed.append(Outcome(things, bool(allowed(values)), bool(holds(values))))
    possible = [outcome for outcome in listed if outcome.in_condition]
    ratio = op("/", Const(sum(outcome.in_event for outcome in possible)), Const(len(possible)))
    detail = Outcomes(tuple(places), tuple(listed), ordered, event, given)
    return derive(Rule("chance.listing"), measure, ratio, detail=detail)


def _space(variable: Variable, taken: int, in_order: bool) -> list[tuple[Thing, ...]]:
    """A variable's equally likely outcomes; none if they are unequal or too many."""
    if variable.parents or taken > 6:
        return []
    weights = {state: w for state, w in variable.rows[()].weights.items() if w}
    is_uniform = len(set(weights.values())) == 1
    if variable.replace and is_uniform and (variable.copies or variable.form == "outcomes"):
        things = [Thing(state) for state in weights]
    elif variable.form == "urn" and sum(weights.values()) <= 9:
        things = [Thing(s, n + 1 if w > 1 else 0) for s, w in weights.items() for n in range(w)]
    else:
        return []
    count = math.perm if in_order else math.comb
    most = _MOST_OUTCOMES if in_order or len(things) == len(weights) else _MOST_SETS
    if (len(things) ** taken if variable.replace else count(len(things), taken)) > most:
        return []
    if variable.replace:
        return list(product(things, repeat=taken))
    return list((permutations if in_order else combinations)(things, taken))


def _copy_by_copy(model: ChanceModel, event: Expr) -> Expr:
    def spell(node: Expr) -> Op | None:
        if type(node) is not Aggregate:
            return None
        name, terms = spelled_out(model, node)
        return Op(name, tuple(rewrite(term, spell) for term in terms))

    return rewrite(event, spell)


def _values(model: ChanceModel, places: Sequence[Var], things: Sequence[Thing]) -> list[Any]:
    values: list[Any] = []
    for place, (state, _) in zip(places, things, strict=True):
        fields: Any = model.variables[place.name].fields.values()
        values += [state, *(field[state] for field in fields)]
    return values
