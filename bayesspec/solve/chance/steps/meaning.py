"""What an event means, however it is spelled."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bayesspec.numbers.values import NoValue, Scalar, is_number
from bayesspec.query.evaluation import apply, compiled
from bayesspec.query.functions import COMPARISONS, FUNCTIONS, OPPOSITE, is_by_order
from bayesspec.query.tree import (
    FALSE,
    TRUE,
    Aggregate,
    Const,
    Expr,
    Op,
    Var,
    all_of,
    chained,
    children,
    conjuncts,
    equals,
    leaves,
    negation,
    op,
    operands,
    rewrite,
    walk,
)
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.repeats.copies import spelled_out
from bayesspec.solve.chance.steps.dependence import as_equality

CONNECTIVES = ("and", "or", "not")
# The totals over copies that do not depend on their order.
ORDERLESS = ("count", "any", "sum", "min", "max", "distinct", "pattern")
_MOST_SPELLED_OUT, _MOST_OUTCOMES = 6, 1300
_LONGEST_WAIT, _LONGEST_LIST = 60, 8


def is_op(expr: Expr, *names: str) -> bool:
    return (type(expr) is Op or type(expr) is Aggregate) and expr.op in names


def is_event(model: ChanceModel, expr: Expr) -> bool:
    if type(expr) is Var:
        variable = model.variables[expr.name]
        states = variable.fields[expr.field].values() if expr.field else variable.states
        return type(next(iter(states))) is bool
    if type(expr) is not Op and type(expr) is not Aggregate:
        return False
    return (
        expr.op in (*CONNECTIVES, *COMPARISONS, "in", "any") or FUNCTIONS[expr.op].gives == "event"
    )


def place_of(expr: Expr) -> Expr | None:
    """The one variable, copy or total over copies that an expression depends on."""
    places = {leaf._replace(field="") if type(leaf) is Var else leaf for leaf in leaves(expr)}
    return places.pop() if len(places) == 1 else None


def each_copy(expr: Expr) -> Expr:
    """An expression of one copy, or of a stretch of them, made to be of each."""
    return rewrite(expr, lambda n: Var(n.name, 0, n.field) if type(n) is Var else None)


def atoms(model: ChanceModel, expr: Expr) -> list[Expr]:
    """The largest events that each depend on one place, and whatever stands outside them."""
    if type(expr) is not Op:
        return leaves(expr)
    if expr.op != "not" and is_event(model, expr) and place_of(expr):
        return [expr]
    return list(dict.fromkeys(atom for arg in expr.args for atom in atoms(model, arg)))


def deciders(model: ChanceModel, expr: Expr) -> list[Expr]:
    """The quantities within an expression that each decide it alone, the outermost first."""
    own = leaves(expr)
    return [
        node
        for node in dict.fromkeys(_nodes(expr))
        if leaves(node) == own
        and not is_event(model, node)
        and not leaves(rewrite(expr, {node: TRUE}.get))
    ]


def _nodes(expr: Expr) -> Iterable[Expr]:
    yield expr
    for arg in expr.args if type(expr) is Op else ():
        yield from _nodes(arg)


def as_counts(event: Expr) -> Expr:
    """“Some copy does” is a count of 1 or more."""

    def counted(node: Expr) -> Expr | None:
        if type(node) is Aggregate and node.op == "any":
            return op(">=", node._replace(op="count"), Const(1))
        return None

    return rewrite(event, counted)


def values_where(event: Expr, quantity: Expr, values: Iterable[Any]) -> list[Any]:
    holds = compiled(event, [quantity])
    return [value for value in values if holds([value]) is True]


def event_of(quantity: Expr, inside: Sequence[Scalar], support: Sequence[Scalar]) -> Expr:
    """The plainest way to say that a quantity has one of some of its values."""
    if len(inside) in (0, len(support)):
        return TRUE if inside else FALSE
    if len(inside) == 1:
        return equals(quantity, inside[0])
    first, last = support.index(inside[0]), support.index(inside[-1])
    if all(map(is_number, support)) and last - first < len(inside):
        low, high = Const(inside[0]), Const(inside[-1])
        if last == len(support) - 1:
            return op(">=", quantity, low)
        at_most = op("<=", quantity, high)
        return all_of([op("<=", low, quantity), at_most]) if first else at_most
    if len(inside) == len(support) - 1:
        return op("!=", quantity, Const(next(v for v in support if v not in inside)))
    return op("in", quantity, *map(Const, inside))


def of_one_quantity(model: ChanceModel, event: Expr) -> Expr:
    """An event that one variable or total decides, as `event_of` says it."""
    counted = as_counts(event)
    inner = leaves(counted)
    inner = inner if len(inner) == 1 else deciders(model, counted)[-1:]
    if len(inner) != 1 or not (type(inner[0]) is not Op or is_op(inner[0], "count", "matches")):
        return event
    support = model.support(inner[0])
    if NoValue in map(type, support):
        return event
    plain = event_of(inner[0], values_where(counted, inner[0], support), support)
    return event if is_op(plain, "in") and len(children(plain)) > _LONGEST_LIST else plain


def opposite(model: ChanceModel, event: Expr) -> Expr:
    """The complement, by De Morgan's laws."""
    if type(event) is Op and event.op == "not":
        return event.args[0]
    if type(event) is Op and event.op == "=" and type(event.args[0]) is Var:
        return Op("!=", event.args)
    plain = of_one_quantity(model, negation(event))
    if type(event) is not Op or plain != negation(event):
        return plain
    if event.op in ("and", "or"):
        parts = (opposite(model, part) for part in operands(event, event.op))
        return joined("or" if event.op == "and" else "and", parts)
    return Op(OPPOSITE[event.op], event.args) if event.op in OPPOSITE else plain


def facts_of(conditions: Iterable[Expr]) -> dict[Expr, Scalar]:
    return dict(as_equality(part) for condition in conditions for part in conjuncts(condition))


def substituted(model: ChanceModel, expr: Expr, facts: Mapping[Expr, Scalar]) -> Expr:
    """The expression with what is known put in, and whatever that settles taken out."""
    if expr in facts:
        return Const(facts[expr])
    if type(expr) is Aggregate:
        return expr._replace(arg=substituted(model, expr.arg, facts))
    if type(expr) is not Op:
        return expr
    args = tuple(substituted(model, arg, facts) for arg in expr.args)
    if args == expr.args:
        return expr
    reduced = _reduced(Op(expr.op, args))
    if not is_op(reduced, *COMPARISONS, "in"):
        return reduced
    return by_terms(model, of_one_quantity(model, reduced))


def _reduced(expr: Op) -> Expr:
    name, args = expr
    fixed = [arg.value for arg in args if type(arg) is Const]
    if name in ("and", "or"):
        return joined(name, args)
    if name == "if" and type(args[0]) is Const:
        return args[1] if args[0].value else args[2]
    if len(fixed) == len(args) and not isinstance(value := apply(name, fixed), NoValue):
        return Const(value)  # type: ignore[arg-type]
    random = tuple(arg for arg in args if type(arg) is not Const)
    if name == "count" and fixed and random:
        hits = fixed.count(True)
        return op("+", Op(name, random), Const(hits)) if hits else Op(name, random)
    if name in ("=", "!=") and len(random) == 1 and type(fixed[0]) is bool:
        return equals(random[0], fixed[0] == (name == "="))
    return negation(args[0]) if name == "not" else expr


def joined(name: str, events: Iterable[Expr]) -> Expr:
    idle, decisive = (TRUE, FALSE) if name == "and" else (FALSE, TRUE)
    parts = dict.fromkeys(p for event in events for p in operands(event, name) if p != idle)
    return decisive if decisive in parts else chained(name, parts, idle)


def copy_by_copy(model: ChanceModel, expr: Expr) -> Expr:
    def spell(node: Expr) -> Expr | None:
        if type(node) is not Aggregate:
            return None
        name, terms = spelled_out(model, node)
        return Op(name, tuple(rewrite(term, spell) for term in terms))

    return rewrite(expr, spell)


def is_about_order(expr: Expr) -> bool:
    """Whether it reads a whole row in order. Taking that apart copy by copy explains nothing."""
    return any(type(node) is Aggregate and is_by_order(node) for node in walk(expr))


def can_be_spelled_out(model: ChanceModel, expr: Expr) -> bool:
    """Whether its totals are over few copies, which have few states."""
    if is_about_order(expr):
        return False
    totals = (node for node in walk(expr) if type(node) is Aggregate)
    copies = {var: t.copies for t in totals for var in leaves(t.arg) if model.is_each_copy(var)}
    if max(copies.values(), default=0) > _MOST_SPELLED_OUT:
        return False
    sizes = (len(model.variables[v.name].states) ** n for v, n in copies.items() if type(v) is Var)
    return math.prod(sizes) <= _MOST_OUTCOMES


def in_events(model: ChanceModel, expr: Expr) -> Expr:
    """Matches are a count of events, and a first success is one success after failures."""

    def plain(node: Expr) -> Expr | None:
        if is_op(node, "matches"):
            return Op("count", children(copy_by_copy(model, node)))
        if not (type(node) is Op and node.op in COMPARISONS and is_op(node.args[0], "first")):
            return None
        total, bound = node.args
        events = children(copy_by_copy(model, total))
        if type(bound) is not Const or type(bound.value) is not int:
            return None
        k = bound.value - (node.op in ("<", ">="))
        if not 0 < k <= min(len(events), _LONGEST_WAIT) or node.op == "!=":
            return None
        if node.op == "=":
            return all_of([*map(negation, events[: k - 1]), events[k - 1]])
        none = all_of(map(negation, events[:k]))
        return none if node.op in (">", ">=") else negation(none)

    return rewrite(expr, plain)


def in_stages(model: ChanceModel, expr: Expr) -> Expr:
    """A count over more of the first copies is the count over fewer, plus the next few."""
    counts = {
        n: v for n in walk(expr) if type(n) is Aggregate and n.op == "count" for v in leaves(n.arg)
    }
    starts = [
        n for n, v in counts.items() if type(v) is Var and not v.copy and 1 in (v.stretch or [1])
    ]
    if len(starts) < 2:
        return expr
    least = min(starts, key=lambda count: count.copies)

    def split(node: Expr) -> Expr | None:
        if (
            type(node) is not Aggregate
            or node not in starts
            or each_copy(node.arg) != each_copy(least.arg)
        ):
            return None
        more = [model.at_copy(node.arg, n + 1) for n in range(least.copies, node.copies)]
        return op("+", least, Op("count", tuple(more))) if 0 < len(more) <= 3 else None

    return rewrite(expr, split)


def merged(model: ChanceModel, parts: Iterable[Expr]) -> list[Expr]:
    """The parts of an “and”, with all that is said of one place as one part."""
    by_place: dict[Expr, list[Expr]] = {}
    for part in dict.fromkeys(parts):
        by_place.setdefault(place_of(part) or part, []).append(part)
    return [
        part
        for some in by_place.values()
        for part in (conjuncts(of_one_quantity(model, all_of(some))) if len(some) > 1 else some)
    ]


def by_terms(model: ChanceModel, event: Expr) -> Expr:
    """“None of these” and “the largest is at most 4” say something of each term."""
    if not is_op(event, *COMPARISONS):
        return event
    assert type(event) is Op
    total, bound = event.args
    if type(total) is not Op or type(bound) is not Const:
        return event
    if total.op == "count" and event.op == "=" and bound.value in (0, len(total.args)):
        return all_of(total.args if bound.value else map(negation, total.args))
    if (total.op, event.op) in (("max", "<="), ("max", "<"), ("min", ">="), ("min", ">")):
        terms = (_reduced(op(event.op, term, bound)) for term in total.args)
        return joined("and", terms)
    return event
