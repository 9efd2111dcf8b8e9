"""A query with its names resolved. The formulas of a worked solution are such trees too.

Nodes are named tuples because those hash quickly; no two kinds have the same shape.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, cast

from bayesspec.numbers.values import JointValue, Number, Scalar


class Const(NamedTuple):
    """A number, label, pattern or truth value. `written` is the author's spelling of a number.

    The spelling is no part of its identity: `E(X^2)` is one thing whoever wrote the 2.
    """

    value: Scalar
    written: str = ""

    @property
    def number(self) -> Number:
        """The value, for a caller that knows it to be a number."""
        return cast(Number, self.value)

    def __eq__(self, other: object) -> bool:
        if type(other) is not Const or self.value != other.value:
            return False
        return (type(self.value) is bool) == (type(other.value) is bool)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.value)


class Var(NamedTuple):
    """A variable, or one `copy` of it (from 1), or one `field` of a deck's cards.

    A yes/no variable is an event by itself. Only an `Aggregate` holds one with no `copy`: it
    then stands for each copy, or for each of a `stretch` of them.
    """

    name: str
    copy: int = 0
    field: str = ""
    stretch: range = range(0)


class Op(NamedTuple):
    """One of `functions.FUNCTIONS`, applied to its arguments."""

    op: str
    args: tuple["Expr", ...]


class Aggregate(NamedTuple):
    """`any`, or a function that goes `over_copies`, such as `count`, over so many copies."""

    op: str
    arg: "Expr"
    copies: int


class Timed(NamedTuple):
    """What a process's path gives, where `arg` is about the state at one time.

    The `kind` is "at" the index `when`, "each" of a stretch from it, "ever" or "time" after it,
    "visits", "steps" or "stationary".
    """

    kind: str
    arg: "Expr"
    when: "Expr" = Const(0)


class Measure(NamedTuple):
    """What the model says about events or quantities: the result is no longer random.

    `kind` is one of `measures.MEASURES`.
    """

    kind: str
    args: tuple["Expr", ...]
    given: "Expr | None" = None


class Symbol(NamedTuple):
    """A letter that stands for something in a formula, such as μ, with its subscripts."""

    letter: str
    below: tuple["Expr", ...] = ()
    above: str = ""
    arguments: tuple["Expr", ...] = ()


Expr = Const | Var | Op | Aggregate | Timed | Measure | Symbol
TRUE = Const(True, "true")
FALSE = Const(False, "false")
STEPS = Timed("steps", TRUE)


def op(name: str, *args: Expr) -> Op:
    return Op(name, args)


def chained(name: str, parts: Iterable[Expr], empty: Expr) -> Expr:
    args = tuple(parts)
    return Op(name, args) if len(args) > 1 else args[0] if args else empty


def all_of(events: Iterable[Expr]) -> Expr:
    return chained("and", events, TRUE)


def condition_of(events: Iterable[Expr]) -> Expr | None:
    """The events as a measure's `given`, which is None if there are none."""
    conditions = tuple(events)
    return all_of(conditions) if conditions else None


def any_of(events: Iterable[Expr]) -> Expr:
    return chained("or", events, FALSE)


def sum_of(terms: Iterable[Expr]) -> Expr:
    return chained("+", terms, Const(0))


def product_of(factors: Iterable[Expr]) -> Expr:
    return chained("*", factors, Const(1))


def jointly(quantities: Iterable[Expr]) -> Expr:
    """Several quantities as one, whose values are `JointValue`s."""
    return chained("joint", quantities, TRUE)


def negation(event: Expr) -> Expr:
    return event.args[0] if type(event) is Op and event.op == "not" else Op("not", (event,))


def equals(quantity: Expr, state: Scalar) -> Expr:
    """The event that a quantity has this state, in the form that the binder gives it."""
    if isinstance(state, bool):
        return quantity if state else negation(quantity)
    if type(state) is JointValue and len(parts := operands(quantity, "joint")) == len(state.parts):
        return all_of(map(equals, parts, state.parts))
    return Op("=", (quantity, Const(state)))


def assignment(event: Expr) -> tuple[Var, Scalar] | None:
    """The variable and its state, if that is all the event says."""
    if type(event) is Var:
        return event, True
    if type(event) is Op and event.args and type(first := event.args[0]) is Var:
        if event.op == "not":
            return first, False
        if event.op == "=" and type(second := event.args[1]) is Const:
            return first, second.value
    return None


def square_root_of(quantity: Expr) -> Expr | None:
    """X, if the quantity is X²."""
    is_square = type(quantity) is Op and quantity.op == "^" and quantity.args[1] == Const(2)
    return children(quantity)[0] if is_square else None


def probability(event: Expr, given: Iterable[Expr] = ()) -> Measure:
    return Measure("P", (event,), condition_of(given))


def operands(expr: Expr | None, name: str) -> list[Expr]:
    """The parts of an `and`, an `or`, a sum or a product, however it is bracketed."""
    if type(expr) is Op and expr.op == name:
        return [part for arg in expr.args for part in operands(arg, name)]
    return [] if expr is None else [expr]


def conjuncts(event: Expr | None) -> list[Expr]:
    return operands(event, "and")


def children(expr: Expr) -> tuple[Expr, ...]:
    if type(expr) is Op:
        return expr.args
    if type(expr) is Measure:
        return expr.args if expr.given is None else (*expr.args, expr.given)
    return (expr.arg,) if type(expr) is Aggregate or type(expr) is Timed else ()


def walk(expr: Expr) -> Iterator[Expr]:
    """The node and all beneath it, parents first and left to right."""
    pending = [expr]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


def variables_in(*exprs: Expr) -> list[Var]:
    """Each variable once, from left to right."""
    return list({node: None for expr in exprs for node in walk(expr) if type(node) is Var})


def names_in(*exprs: Expr) -> set[str]:
    return {node.name for expr in exprs for node in walk(expr) if type(node) is Var}


def leaves(expr: Expr) -> list[Expr]:
    """What the operators apply to, constants aside: each once, from left to right."""
    if type(expr) is not Op:
        return [] if type(expr) is Const else [expr]
    found: dict[Expr, None] = {}
    pending: list[Expr] = [expr]
    while pending:
        if type(node := pending.pop()) is Op:
            pending += node.args[::-1]
        elif type(node) is not Const:
            found[node] = None
    return list(found)


def rewrite(expr: Expr, replace: Callable[[Expr], Expr | None]) -> Expr:
    """The tree with each outermost node for which `replace` gives something replaced by that."""
    if (replacement := replace(expr)) is not None:
        return replacement
    if type(expr) is Op:
        return Op(expr.op, tuple([rewrite(arg, replace) for arg in expr.args]))
    if type(expr) is Measure:
        args = tuple([rewrite(arg, replace) for arg in expr.args])
        return Measure(expr.kind, args, expr.given and rewrite(expr.given, replace))
    if type(expr) is Aggregate:
        return Aggregate(expr.op, rewrite(expr.arg, replace), expr.copies)
    if type(expr) is Timed:
        return expr._replace(arg=rewrite(expr.arg, replace))
    return expr


def substituted(expr: Expr, replacements: Mapping[Any, Expr]) -> Expr:
    return rewrite(expr, replacements.get)


def of_any_copy(expr: Expr, named: bool = False) -> Expr:
    """The expression without its stretches; or without the numbers of its `named` copies."""

    def plain(node: Expr) -> Expr | None:
        if type(node) is Var and (node.stretch or named):
            return Var(node.name, 0, node.field)
        return node if type(node) is Aggregate else None

    return rewrite(expr, plain)
