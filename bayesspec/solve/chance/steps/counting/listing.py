"""Listing the favourable outcomes, where all are equally likely and those are few."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Var,
    all_of,
    condition_of,
    leaves,
    op,
    probability,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps import meaning, rules
from bayesspec.solve.chance.steps.deriver import ChanceDeriver, Conditions, StepPlan, method
from bayesspec.solve.chance.steps.details import Outcome, Outcomes, Thing
from bayesspec.solve.chance.tables.variables import Variable
from bayesspec.solve.steps.notes import ValueList, note

_MOST_OUTCOMES, _MOST_FAVOURABLE, _MOST_PLACES, _MOST_LIKE_THINGS = 1296, 40, 6, 12


class PlaceSpace(NamedTuple):
    """The equally likely ways to fill some of one variable's places."""

    places: list[Var]
    things: list[Thing]
    replace: bool
    ordered: bool

    @property
    def size(self) -> int:
        stock, n = len(self.things), len(self.places)
        return (
            int(stock**n) if self.replace else (math.perm if self.ordered else math.comb)(stock, n)
        )

    def __call__(self) -> list[tuple[Thing, ...]]:
        if self.replace:
            return list(product(self.things, repeat=len(self.places)))
        return list((permutations if self.ordered else combinations)(self.things, len(self.places)))


def _things(variable: Variable) -> list[Thing]:
    weights = {state: w for state, w in variable.rows[()].weights.items() if w}
    if variable.replace and len(set(weights.values())) == 1:
        is_natural = variable.copies or variable.form in ("outcomes", "urn")
        return [Thing(state) for state in weights] if is_natural else []
    is_few = sum(weights.values()) <= max(len(weights), _MOST_LIKE_THINGS)
    if variable.form != "urn" or not is_few:
        return []
    return [Thing(s, n + 1 if w > 1 else 0) for s, w in weights.items() for n in range(w)]


def _spaces(deriver: ChanceDeriver, whole: Expr) -> list[PlaceSpace]:
    nodes = list(walk(whole))
    totals = [node for node in nodes if type(node) is Aggregate]
    # Totals over the draws do not care about their order, unless two variables pair up.
    needs_order = any(len(leaves(t.arg)) > 1 or t.op not in meaning.ORDERLESS for t in totals)
    spaces = []
    for name in deriver.graph.variables([whole]):
        variable = deriver.model.variables[name]
        copies = sorted({node.copy for node in nodes if type(node) is Var and node.name == name})
        ordered = variable.replace or copies != [0] or needs_order
        if 0 in copies:
            copies = list(range(1, variable.copies + 1)) or [0]
        if variable.parents or len(copies) > _MOST_PLACES or not (things := _things(variable)):
            return []
        spaces.append(PlaceSpace([Var(name, c) for c in copies], things, variable.replace, ordered))
    return spaces


def _can_be_fixed(spaces: Sequence[PlaceSpace], whole: Expr) -> bool:
    """Two whole shuffles that are only paired up: one of them might as well stay in order."""
    nodes = list(walk(whole))
    if any(type(n) is Var and n.copy for n in nodes) or len(spaces) != 2:
        return False
    if any(type(n) is Aggregate and n.op not in meaning.ORDERLESS for n in nodes):
        return False
    are_shuffles = all(
        not s.replace and s.ordered and len(s.places) == len(s.things) for s in spaces
    )
    return are_shuffles and len(spaces[0].places) == len(spaces[1].places)


@method("P", 9)
def by_listing(deriver: ChanceDeriver, event: Expr, known: Conditions) -> Iterator[StepPlan]:
    model, whole = deriver.model, all_of([event, *known])
    spaces, notes = _spaces(deriver, whole), []
    fixed: tuple[Thing, ...] = ()
    places = [place for space in spaces for place in space.places]
    if _can_be_fixed(spaces, whole):
        fixed, name = tuple(spaces[0].things), Const(spaces[0].places[0].name)
        order = ValueList(tuple(Const(thing.state) for thing in fixed))
        notes, spaces = [note("methods.fix-order", name=name, order=order)], spaces[1:]
    size = math.prod(space.size for space in spaces)
    if not spaces or size > _MOST_OUTCOMES:
        return
    if size * deriver.answer(probability(whole)) > _MOST_FAVOURABLE:  # type: ignore[operator]
        return
    slots = [p._replace(field=f) for p in places for f in ("", *model.variables[p.name].fields)]
    holds, allowed = (
        compiled(meaning.copy_by_copy(model, e), slots) for e in (event, all_of(known))
    )
    listed = []
    for parts in product(*(space() for space in spaces)):
        things = tuple(thing for part in parts for thing in part)
        values = _values(model, places, fixed + things)
        listed.append(Outcome(things, allowed(values) is True, holds(values) is True))
    possible = [outcome for outcome in listed if outcome.in_condition]
    favourable = sum(outcome.in_event for outcome in possible)
    ordered = all(space.ordered for space in spaces)
    given = condition_of(known)
    detail = Outcomes(tuple(places[len(fixed) :]), tuple(listed), ordered, event, given)
    # Numbered things, such as red₁ and red₂, are harder to read than a formula.
    each = len(detail.places) * (1.2 if any(t.number for t in listed[0].things) else 0.4)
    effort = 5 + favourable * each + (min(len(possible), 12) * each / 3 if known else 0)
    ratio = op("/", Const(favourable), Const(len(possible)))
    yield StepPlan(rules.LISTING, ratio, tuple(notes), detail, effort)


def _values(model: ChanceModel, places: Sequence[Var], things: Sequence[Thing]) -> list[Any]:
    values: list[Any] = []
    for place, (state, _) in zip(places, things, strict=True):
        fields: Any = model.variables[place.name].fields.values()
        values += [state, *(field[state] for field in fields)]
    return values
