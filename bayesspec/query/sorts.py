"""Putting typed trees together, and refusing what makes no sense."""

from collections.abc import Sequence

from bayesspec.core.errors import SpecError, error
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.tree import Expr, Op

_NOUNS: dict[Sort, str] = {
    "event": "an event",
    "number": "a number",
    "label": "a variable with named states",
    "text": "a text",
    "pattern": "a pattern",
    "distribution": "a distribution",
}
_REMEDIES: dict[tuple[Sort, Sort], str] = {
    ("event", "number"): "use P(…) for its probability, or count(…) for 1 or 0",
    ("number", "event"): "compare it with something, as in `x > 3`",
    ("label", "event"): "say which state, as in `test = positive`",
    ("label", "number"): "give its states numbers with if(…), or compare with `=` or `in`",
}


def bad_query(message: str, at: int) -> SpecError:
    return error("bad-query", message, offset=at)


def mismatch(found: Sort, wanted: Sort, at: int) -> SpecError:
    remedy = _REMEDIES.get((found, wanted), "put one of the right kind here")
    return bad_query(f"this is {_NOUNS[found]}, where {_NOUNS[wanted]} is needed; {remedy}", at)


def require(typed: Typed, sort: Sort, at: int) -> Typed:
    if typed.sort != sort:
        if sort == "number" and typed.not_numeric:
            raise typed.not_numeric()
        raise mismatch(typed.sort, sort, at)
    return typed


def single(typed: Typed, at: int) -> Typed:
    """Refuse what stands for each copy of a repeated variable, where one value is needed."""
    if typed.copies:
        raise bad_query(
            f"this is about each of {typed.copies} copies; pick one, as in `x[1]`, "
            "or go over them with count(…), sum(…) or `state in x`",
            at,
        )
    return typed


def built(expr: Expr, sort: Sort, parts: Sequence[Typed], at: int) -> Typed:
    """A tree made of these parts, random and repeated if any of them is."""
    copies, random = 0, False
    for part in parts:
        random = random or part.random
        if part.copies and copies and part.copies != copies:
            message = f"{copies} copies cannot pair up with {part.copies}; count them separately"
            raise bad_query(message, at)
        copies = copies or part.copies
    return Typed(expr, sort, random, copies)


def applied(name: str, sort: Sort, parts: Sequence[Typed], at: int) -> Typed:
    return built(Op(name, tuple([part.expr for part in parts])), sort, parts, at)


def joined(name: str, events: Sequence[Typed], at: int) -> Typed:
    return events[0] if len(events) == 1 else applied(name, "event", events, at)
