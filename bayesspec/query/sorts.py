"""Putting typed trees together, and refusing what makes no sense."""

from collections.abc import Sequence

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.tree import Expr, Op

_NOUNS: dict[Sort, Message] = {
    "event": Message("query.an-event"),
    "number": Message("query.a-number"),
    "label": Message("query.a-label"),
    "text": Message("query.a-text"),
    "pattern": Message("query.a-pattern"),
    "distribution": Message("query.a-distribution"),
}
_REMEDIES: dict[tuple[Sort, Sort], Message] = {
    ("event", "number"): Message("query.event-to-number"),
    ("number", "event"): Message("query.number-to-event"),
    ("label", "event"): Message("query.label-to-event"),
    ("label", "number"): Message("query.label-to-number"),
}


def bad_query(message: Message, at: int) -> SpecError:
    return error("bad-query", message, offset=at)


def mismatch(found: Sort, wanted: Sort, at: int) -> SpecError:
    remedy = _REMEDIES.get((found, wanted), Message("query.right-kind"))
    return bad_query(
        Message("query.mismatch", found=_NOUNS[found], wanted=_NOUNS[wanted], remedy=remedy), at
    )


def require(typed: Typed, sort: Sort, at: int) -> Typed:
    if typed.sort != sort:
        if sort == "number" and typed.not_numeric:
            raise typed.not_numeric()
        raise mismatch(typed.sort, sort, at)
    return typed


def single(typed: Typed, at: int) -> Typed:
    """Refuse what stands for each copy of a repeated variable, where one value is needed."""
    if typed.copies:
        raise bad_query(Message("query.each-copy", copies=typed.copies), at)
    return typed


def built(expr: Expr, sort: Sort, parts: Sequence[Typed], at: int) -> Typed:
    """A tree made of these parts, random and repeated if any of them is."""
    copies, random = 0, False
    for part in parts:
        random = random or part.random
        if part.copies and copies and part.copies != copies:
            raise bad_query(Message("query.unpaired", copies=copies, others=part.copies), at)
        copies = copies or part.copies
    return Typed(expr, sort, random, copies)


def applied(name: str, sort: Sort, parts: Sequence[Typed], at: int) -> Typed:
    return built(Op(name, tuple([part.expr for part in parts])), sort, parts, at)


def joined(name: str, events: Sequence[Typed], at: int) -> Typed:
    return events[0] if len(events) == 1 else applied(name, "event", events, at)
