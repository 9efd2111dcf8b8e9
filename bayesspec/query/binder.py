"""Syntax to a typed tree: names are resolved, and textbook notation becomes and, or, not."""

from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from itertools import islice

from bayesspec.core import limits
from bayesspec.core.errors import SpecError
from bayesspec.language import Message
from bayesspec.numbers import arithmetic
from bayesspec.numbers.values import exact, label
from bayesspec.query.calls import bind_call, factors_of
from bayesspec.query.comparisons import bind_comparison, bind_membership, bind_pattern
from bayesspec.query.evaluation import evaluate
from bayesspec.query.names import CONSTANTS, Names
from bayesspec.query.parser import Syntax, nested_too_deeply, parse
from bayesspec.query.products import factors
from bayesspec.query.scope import Scope, Sort, Typed
from bayesspec.query.sorts import applied, bad_query, joined, require, single
from bayesspec.query.tree import Const, Expr, Op, children, leaves, negation


class Binder:
    def __init__(
        self, scope: Scope, definitions: Mapping[str, str], params: Mapping[str, Const]
    ) -> None:
        self.scope = scope
        self.names = Names(scope, definitions, params, self.bind_text)
        self._depth = self._parts = 0

    def query(self, text: str) -> Typed:
        """A question: something with one answer.

        >>> Binder(Scope({}), {}, {}).query("1 < 2").sort
        'event'
        """
        typed = single(self.bind_text(text), 0)
        if typed.random:
            wanted = {"event": "P(…)", "number": Message("query.mean-or-distribution")}.get(
                typed.sort, "dist(…)"
            )
            raise bad_query(Message("query.is-random", wanted=wanted), 0)
        return typed

    def bind_text(self, text: str) -> Typed:
        try:
            typed = self.bind(parse(text))
        except RecursionError:
            # Definitions within definitions, each deep, can pass Python's limit before ours.
            raise nested_too_deeply() from None
        if self.names.definitions:
            _check_size(typed.expr)
        return typed

    def bind_as(self, sort: Sort, node: Syntax) -> Typed:
        return require(self.bind(node), sort, node.at)

    def bind(self, node: Syntax) -> Typed:
        if self._depth > limits.NESTING:
            raise nested_too_deeply()
        self._parts = self._parts + 1 if self._depth else 0
        if self._parts > limits.QUERY_PARTS:
            raise _too_many_parts()
        self._depth += 1
        try:
            if node.kind == "word" and (found := self.names.meaning(node.text, node.at)):
                return found
            if node.kind in _MAY_BE_PRODUCTS and len(parts := factors(self.names, node)) > 1:
                return self._product([], parts)
            return _RULES.get(node.kind, Binder._arithmetic)(self, node)
        finally:
            self._depth -= 1

    def _product(self, bound: list[Typed], rest: list[Syntax]) -> Typed:
        parts = [*bound, *(self.bind_as("number", factor) for factor in rest)]
        return applied("*", "number", parts, rest[0].at) if rest else bound[0]

    def _number(self, node: Syntax) -> Typed:
        try:
            return Typed(Const(exact(Decimal(node.text)), node.text), "number")
        except InvalidOperation:
            raise arithmetic.too_many_digits() from None

    def _word(self, node: Syntax) -> Typed:
        if found := self.names.meaning(node.text, node.at):
            return found
        if not isinstance(number := label(node.text), str):
            return Typed(Const(number), "number")
        if node.text in CONSTANTS and not self.names.split(node.text, node.at):
            return Typed(CONSTANTS[node.text], "number")
        return joined("and", self.names.events(node), node.at)

    def _logic(self, node: Syntax) -> Typed:
        events = [self.bind_as("event", arg) for arg in node.args]
        if _depends_on_spelling(node):
            both = (
                Message("query.union-readings")
                if node.kind == "or"
                else Message("query.intersection-readings")
            )
            message = Message("query.precedence", kind=node.kind)
            raise bad_query(Message("query.add-brackets", message=message, both=both), node.at)
        return joined(node.kind, events, node.at)

    def _not(self, node: Syntax) -> Typed:
        operand = node.args[0]
        factors = self._factors(operand)
        event = require(joined("and", factors, operand.at), "event", operand.at)
        is_product = len(factors) > 1 or operand.kind in ("*", "beside")
        if operand.kind in ("+", "-") or (is_product and not node.text.isalpha()):
            both = (
                Message("query.product-readings") if is_product else Message("query.sum-readings")
            )
            raise bad_query(Message("query.negation-reach", both=both), node.at)
        return _negated(event)

    def _factors(self, node: Syntax) -> list[Typed]:
        """The events of a product that the parser took for one thing: `AB`, `A(B + C)`."""
        if node.kind == "word" and not self.names.meaning(node.text, node.at):
            return self.names.split(node.text, node.at) or [self.bind(node)]
        return (node.kind == "call" and factors_of(self, node)) or [self.bind(node)]

    def _prime(self, node: Syntax) -> Typed:
        operand, is_odd = node.args[0], True
        while operand.kind == "'":
            operand, is_odd = operand.args[0], not is_odd
        *others, last = self._factors(operand)
        require(last, "event", operand.at)
        return joined("and", [*others, _negated(last) if is_odd else last], operand.at)

    def _power(self, node: Syntax) -> Typed:
        base, exponent = node.args
        if len(factors(self.names, base)) > 1:
            return self._product([], factors(self.names, node))
        *others, typed = self._factors(base)
        if typed.sort != "event":
            exponent, *after = factors(self.names, exponent)
            parts = [require(typed, "number", base.at), self.bind_as("number", exponent)]
            return self._product([applied("^", "number", parts, node.at)], after)
        following = _after_c(exponent.args[0] if exponent.kind == "group" else exponent)
        events = [joined("and", [*others, _negated(typed)], base.at)]
        return joined("and", events + [self.bind_as("event", rest) for rest in following], node.at)

    def _arithmetic(self, node: Syntax) -> Typed:
        parts = [self.bind(arg) for arg in node.args]
        if node.kind in _ON_EVENTS and all(part.sort == "event" for part in parts):
            if node.kind == "-":
                parts[1] = _negated(parts[1])
            return joined(_ON_EVENTS[node.kind], parts, node.at)
        if node.kind == "beside" and any(part.sort != "number" for part in parts):
            raise bad_query(Message("query.side-by-side"), node.at)
        if (node.kind == "beside" and node.args[0].kind == "/") or (
            node.kind == "/" and len(factors(self.names, node.args[1])) > 1
        ):
            raise bad_query(Message("query.times-or-over"), node.at)
        for part, arg in zip(parts, node.args, strict=True):
            require(part, "number", arg.at)
        name = {"beside": "*", "!": "factorial"}.get(node.kind, node.kind)
        return applied(name, "number", parts, node.at)

    def _signed(self, node: Syntax) -> Typed:
        """A minus or per cent sign, which is part of a numeral that it stands by."""
        operand = self.bind_as("number", node.args[0])
        expr = operand.expr
        whole = Op("neg", (expr,)) if node.kind == "neg" else Op("/", (expr, Const(100)))
        if type(expr) is not Const or node.args[0].kind not in ("number", "%"):
            return operand._replace(expr=whole, states=())
        written = f"-{expr.written}" if node.kind == "neg" else f"{expr.written}%"
        return Typed(constant(whole)._replace(written=written), "number")

    def _copy(self, node: Syntax) -> Typed:
        """`hand[2]`, `hand[1..3]`, `hand.rank` or `hand[2].rank`."""
        name, ends = _dotted(node)
        typed = self._word(Syntax("quoted", node.at, text=name))
        if not ends:
            return typed
        if name in self.names.definitions:
            raise bad_query(Message("query.no-copies", name=name), node.at)
        positions = [self.bind_as("number", end).expr for end in ends]
        if any(map(leaves, positions)):
            raise bad_query(Message("query.random-index"), ends[0].at)
        try:
            return self.scope.indexed(name, typed, list(map(evaluate, positions)))
        except SpecError as failure:
            at = ends[0].at if typed.copies else node.at
            raise SpecError(*(fault._replace(offset=at) for fault in failure.faults)) from None


_MAY_BE_PRODUCTS = frozenset(["word", "call", "!", "%", "index", "field"])
_ON_EVENTS = {"+": "or", "-": "and", "*": "and", "beside": "and"}
_RULES: dict[str, Callable[[Binder, Syntax], Typed]] = {
    "number": Binder._number,
    "word": Binder._word,
    "quoted": Binder._word,
    "group": lambda binder, node: binder.bind(node.args[0]),
    "and": Binder._logic,
    "or": Binder._logic,
    "not": Binder._not,
    "'": Binder._prime,
    "^": Binder._power,
    "neg": Binder._signed,
    "%": Binder._signed,
    "index": Binder._copy,
    "field": Binder._copy,
    "call": bind_call,
    "compare": bind_comparison,
    "in": bind_membership,
    "not in": bind_membership,
    "list": bind_pattern,
}


def constant(expr: Expr) -> Const:
    """The value of a tree that has nothing but numbers in it."""
    value = evaluate(expr)
    assert not isinstance(value, dict | tuple)
    return Const(value)


def _negated(event: Typed) -> Typed:
    return event._replace(expr=negation(event.expr), states=())


def _depends_on_spelling(node: Syntax) -> bool:
    """Whether a union or an intersection would be another event if written `A + B` or `AB`."""
    signs = [_bare_signs(arg) for arg in node.args]
    if node.kind == "or":
        return any("-" in each for each in signs[1:])
    return any(signs[:-1]) or "+" in signs[-1]


def _bare_signs(node: Syntax) -> set[str]:
    """The `+` and `-` between events that no bracket encloses."""
    if node.kind not in ("+", "-", "and"):
        return set()
    return {node.kind}.union(*map(_bare_signs, node.args)) - {"and"}


def _after_c(exponent: Syntax) -> list[Syntax]:
    """What follows the c of `A^c`: in `A^cB^c` the parser has taken all of it for an exponent."""
    if exponent.kind == "word" and exponent.text[0] in "cC":
        rest = exponent._replace(text=exponent.text[1:], at=exponent.at + 1)
        return [rest] if rest.text else []
    if exponent.kind == "call" and exponent.text[0] == "c" and len(exponent.args) == 1:
        rest = exponent._replace(text=exponent.text[1:], at=exponent.at + 1)
        return [rest if rest.text else rest._replace(kind="group")]
    if exponent.kind in ("^", "'") and (rest_of_base := _after_c(exponent.args[0])):
        return [exponent._replace(args=(*rest_of_base, *exponent.args[1:]))]
    raise bad_query(Message("query.event-power"), exponent.at)


def _dotted(node: Syntax) -> tuple[str, tuple[Syntax, ...]]:
    fields, indices = [], []
    while node.kind in ("index", "field"):
        if node.kind == "field":
            fields.append(node.text)
        else:
            indices.append(node.args[1:])
        node = node.args[0]
    if node.kind not in ("word", "quoted") or len(indices) > 1:
        raise bad_query(Message("query.index-of-variable"), node.at)
    return ".".join([node.text, *reversed(fields)]), indices[0] if indices else ()


def _too_many_parts() -> SpecError:
    return limits.too_large(Message("query.expanded-size"), limits.QUERY_PARTS)


def _check_size(expr: Expr) -> None:
    """Definitions within definitions can make a tree far larger than its text."""
    level, size = [expr], 0
    for _ in range(limits.NESTING):
        size += len(level)
        if size > limits.QUERY_PARTS:
            raise _too_many_parts()
        below = (child for node in level for child in children(node))
        if not (level := list(islice(below, limits.QUERY_PARTS))):
            return
    raise nested_too_deeply()
