"""Calls about the order of copies: `position`, `together`, `run`, `matches` and the like."""

from bayesspec.language import Message
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.names import Binding
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import applied, bad_query, require
from bayesspec.query.tree import Aggregate, Op, Var, equals

_TAKE_STATES = ("position", "together", "apart")


def bind_row_call(binder: Binding, name: str, call: Syntax) -> Typed:
    """Each goes over the copies of one variable, or else over its several arguments."""
    entry, (row, *rest) = FUNCTIONS[name], call.args
    first = binder.bind(row)
    if name == "matches":
        return _matches(binder, first, call)
    takes_states = call.text in _TAKE_STATES and (rest or first.sort != "event")
    if takes_states and first.random and (first.copies or first.sort != "event"):
        first, rest = binder.bind(_has_state(call)), []
    elif call.text == "position":
        raise bad_query(Message("counting.states-form", name=call.text), call.at)
    assert entry.takes
    parts = [require(first, entry.takes, row.at), *(binder.bind_as(entry.takes, x) for x in rest)]
    if not any(part.copies for part in parts):
        return applied(name, entry.gives, parts, call.at)
    if rest:
        raise bad_query(Message("query.one-repeated", name=call.text), call.at)
    return Typed(Aggregate(name, first.expr, first.copies), entry.gives, True)


def _has_state(call: Syntax) -> Syntax:
    """The event that a copy has one of the states that follow the row's name."""
    row, *states = call.args
    if len(states) == 1 and states[0].kind == "list":
        states = list(states[0].args)
    if not states or (call.text == "position" and len(states) > 1):
        raise bad_query(Message("counting.states-form", name=call.text), call.at)
    if len(states) == 1:
        return Syntax("compare", states[0].at, (row, *states), "=")
    return Syntax("in", call.at, (row, Syntax("list", states[0].at, tuple(states), "{}")))


def _matches(binder: Binding, row: Typed, call: Syntax) -> Typed:
    is_variable = type(row.expr) is Var and len(call.args) == 1 and (row.copies or row.expr.copy)
    things = binder.scope.own_things(row.expr) if type(row.expr) is Var and is_variable else ()
    copies = (each.expr for each in binder.scope.each_copy(row))
    events = [
        equals(copy, things[copy.copy - 1])
        for copy in copies
        if type(copy) is Var and 0 < copy.copy <= len(things)
    ]
    if not events:
        raise bad_query(Message("counting.matches-form"), call.at)
    return Typed(Op("matches", tuple(events)), "number", True)
