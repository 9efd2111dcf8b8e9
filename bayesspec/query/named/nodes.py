"""The nodes of a graph, as the arguments of separated(…)."""

from collections.abc import Sequence

from bayesspec.language import Message
from bayesspec.query.names import Binding
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import bad_query
from bayesspec.query.tree import Expr, Measure, Op, Var, assignment, walk


def bind_separated(
    binder: Binding, call: Syntax, args: Sequence[Syntax], given: Sequence[Syntax]
) -> Typed:
    """Its arguments are sets: the two sides, and then any nodes that are observed."""
    places: dict[Expr, int] = {}
    for place, side in enumerate((args[:1], args[1:], given)):
        for arg in (each for a in side for each in (a.args if a.kind == "list" else [a])):
            if places.setdefault(_node(binder, arg), place) != place:
                raise bad_query(Message("graph.named-twice"), arg.at)
    sets = [tuple(node for node in places if places[node] == place) for place in range(3)]
    if not sets[0] or not sets[1]:
        raise bad_query(Message("graph.not-a-node"), call.at)
    return Typed(
        Measure("separated", tuple(Op("joint", nodes) for nodes in sets if nodes)), "event"
    )


def _node(binder: Binding, arg: Syntax) -> Expr:
    """A variable or a definition. One of a variable's states stands for the variable."""
    typed = binder.bind(arg)
    is_defined = arg.text in binder.names.definitions
    pair = None if is_defined else assignment(typed.expr)
    if pair and not pair[0].field and not pair[0].stretch:
        return pair[0]
    is_plain = all(type(node) is not Measure for node in walk(typed.expr))
    is_part = type(typed.expr) is Var and bool(typed.expr.field or typed.expr.stretch)
    if not (is_defined and typed.random and is_plain) or is_part:
        raise bad_query(Message("graph.not-a-node"), arg.at)
    return typed.expr
