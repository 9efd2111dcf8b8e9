"""Comparisons and `in`, where a word is first looked up among the states of the other side."""

from itertools import pairwise

from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import is_number
from bayesspec.query.evaluation import apply, evaluate
from bayesspec.query.names import Binding
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import applied, bad_query, built, joined, mismatch, require, single
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, equals, leaves, negation

_WORDS = ("word", "quoted")


def bind_comparison(binder: Binding, node: Syntax) -> Typed:
    if len(node.args) == 2:
        return _link(binder, node.text, *node.args)
    links = [
        _link(binder, relation, left, right)
        for relation, (left, right) in zip(node.text.split(), pairwise(node.args), strict=True)
    ]
    return joined("and", links, node.at)


def _anchor(binder: Binding, side: Syntax) -> Typed | None:
    """A side's meaning, unless it is a word that may yet turn out to be a state."""
    if side.kind not in _WORDS:
        return binder.bind(side)
    names = binder.names
    return None if side.text in names.defining else names.declared(side.text, side.at)


def _is_shadowed_state(binder: Binding, word: Syntax, other: Syntax) -> bool:
    """Whether this names a definition, but is a state of the variable on the other side."""
    if word.text not in binder.names.definitions or other.kind not in _WORDS:
        return False
    variable = binder.scope.variables.get(other.text)
    return variable is not None and binder.names.state(word, variable) is not None


def _link(binder: Binding, relation: str, left: Syntax, right: Syntax) -> Typed:
    if left.kind == "list" and right.kind != "list" and relation in ("=", "!="):
        left, right = right, left
    first = None if _is_shadowed_state(binder, left, right) else _anchor(binder, left)
    if first and relation not in ("=", "!="):
        require(first, "number", left.at)
    if first and first.random and first.sort != "pattern" and right.kind == "list":
        return _in_order(binder, relation, first, right)
    if first and first.sort == "text":
        return _related(binder, relation, first, _beside(binder, right, first), right.at)
    if first and (state := binder.names.state(right, first)) is not None:
        if first.sort == "label" and first.random:
            return Typed(Op(relation, (first.expr, Const(state))), "event", True, first.copies)
        return _related(binder, relation, first, Typed(Const(state), first.sort), right.at)
    second = _anchor(binder, right)
    if second and (not first or binder.names.state(left, second) is not None):
        first = _beside(binder, left, second)
    first = first or binder.bind(left)
    return _related(binder, relation, first, second or _beside(binder, right, first), right.at)


def _in_order(binder: Binding, relation: str, copies: Typed, values: Syntax) -> Typed:
    """`toss = [head, head, tail]`."""
    each = binder.scope.each_copy(copies)
    if relation not in ("=", "!=") or len(each) == 1 < len(values.args):
        raise bad_query(Message("query.pattern-form"), values.at)
    if len(each) != len(values.args):
        message = Message("query.list-length", listed=len(values.args), copies=len(each))
        raise bad_query(message, values.at)
    events = [
        single(_related(binder, "=", copy, _beside(binder, value, copy), value.at), value.at)
        for copy, value in zip(each, values.args, strict=True)
    ]
    event = joined("and", events, values.at)
    return event if relation == "=" else event._replace(expr=negation(event.expr))


def _beside(binder: Binding, side: Syntax, anchor: Typed) -> Typed:
    """The meaning of what stands beside `anchor`."""
    names = binder.names
    if anchor.sort == "text" and side.kind in (*_WORDS, "number"):
        return Typed(Const(" ".join(binder.scope.split(side.text))), "text")
    if (state := names.state(side, anchor)) is not None:
        return Typed(Const(state), anchor.sort)
    if side.kind not in _WORDS or names.declared(side.text, side.at):
        return binder.bind(side)
    # In `rain = yes`, another variable's state `yes` is surely not what is meant.
    is_yes_or_no = anchor.sort == "event" and type(anchor.expr) is Var
    is_state = is_yes_or_no and binder.scope.owners(side.text)
    if anchor.sort == "label" or is_state or (is_yes_or_no and not names.split(side.text, side.at)):
        raise names.unknown_state(side.text, anchor, side.at)
    return binder.bind(side)


def _related(binder: Binding, relation: str, left: Typed, right: Typed, at: int) -> Typed:
    if relation not in ("=", "!="):
        parts = [require(left, "number", at), require(right, "number", at)]
        return applied(relation, "event", parts, at)
    if _is_constant(left.expr) and not _is_constant(right.expr):
        left, right = right, left
    _check_comparable(binder, left, right, at)
    if type(right.expr) is not Const:
        return applied(relation, "event", [left, right], at)
    state = right.expr.value
    if isinstance(state, bool) and left.sort == "event":
        expr = equals(left.expr, state == (relation == "="))
    else:
        # A state is one thing however it is spelled; a result keeps the author's digits.
        expr = Op(relation, (left.expr, Const(state) if left.sort == "label" else right.expr))
        if left.random and isinstance(state, int):
            expr = Op(relation, (left.expr, Const(state)))
    return built(expr, "event", [left], at)


def _is_constant(expr: Expr) -> bool:
    return all(map(_is_constant, expr.args)) if type(expr) is Op else type(expr) is Const


def _check_comparable(binder: Binding, left: Typed, right: Typed, at: int) -> None:
    if left.sort == "distribution":
        raise mismatch(left.sort, "number", at)
    if {left.sort, right.sort} == {"event", "number"}:
        raise bad_query(Message("query.event-as-number"), at)
    if {left.sort, right.sort} != {"label", "number"}:
        require(right, left.sort, at)
        return
    labelled, number = (left, right) if left.sort == "label" else (right, left)
    has_no_numbers = labelled.states and not any(map(is_number, labelled.states))
    if type(number.expr) is Const and number.expr.value not in labelled.states:
        # A label such as "1/2" or "3+" may be what the number means.
        words = (state for state in labelled.states if isinstance(state, str))
        if has_no_numbers or any(map(str.isnumeric, "".join(words))):
            raise binder.names.unknown_state(label_text(number.expr.value), labelled, at)
    elif has_no_numbers:
        raise mismatch("label", "number", at)


def bind_membership(binder: Binding, node: Syntax) -> Typed:
    member, collection = node.args
    if collection.kind == "list" and _is_interval(binder, node):
        relations = " ".join("<" if end in "()" else "<=" for end in collection.text)
        low, high = collection.args
        event = bind_comparison(binder, Syntax("compare", node.at, (low, member, high), relations))
    elif collection.kind == "list":
        event = _one_of(binder, member, collection)
    else:
        event = _among_copies(binder, member, binder.bind(collection), collection.at)
    return event._replace(expr=negation(event.expr)) if node.kind == "not in" else event


def _is_interval(binder: Binding, node: Syntax) -> bool:
    """Two numbers in brackets are an interval in a book, and a list in a program."""
    member, ends = node.args
    brackets, is_from_a_book = ends.text, node.text in ("∈", "∉")
    if brackets in ("(]", "[)"):
        return True
    if len(ends.args) != 2 or not (brackets == "()" or (brackets == "[]" and is_from_a_book)):
        return False
    subject = _anchor(binder, member)
    if not subject or subject.sort != "number":
        return False
    if brackets == "()" and is_from_a_book:
        return True
    low, high = (binder.bind(end).expr for end in ends.args)
    if brackets == "[]" and subject.states and type(low) is Const and type(high) is Const:
        inside = (
            apply("<", [low.value, s]) and apply("<", [s, high.value]) for s in subject.states
        )
        if not any(inside):
            return False
    sign = "<" if brackets == "()" else "<="
    remedy = Message("query.interval-readings", sign=sign)
    raise bad_query(Message("query.interval-or-list", remedy=remedy), ends.at)


def _one_of(binder: Binding, member: Syntax, options: Syntax) -> Typed:
    if not options.args:
        raise bad_query(Message("query.empty-list"), options.at)
    if member.kind in _WORDS and not binder.names.declared(member.text, member.at):
        first = _anchor(binder, options.args[0])
        if first and binder.names.state(member, first) is not None:
            return joined("or", [_link(binder, "=", o, member) for o in options.args], options.at)
    subject = binder.bind(member)
    parts = [_beside(binder, option, subject) for option in options.args]
    for part, option in zip(parts, options.args, strict=True):
        _check_comparable(binder, subject, part, option.at)
    return applied("in", "event", [subject, *parts], options.at)


def _among_copies(binder: Binding, member: Syntax, copies: Typed, at: int) -> Typed:
    if copies.sort == "text":
        if member.kind not in (*_WORDS, "number") or len(member.text.split()) != 1:
            raise bad_query(Message("query.one-word"), member.at)
        words = binder.scope.split(member.text)
        word = words[0] if len(words) == 1 else member.text.strip()
        return Typed(Op("has", (copies.expr, Const(word))), "event", True)
    if not copies.random:
        raise bad_query(Message("query.after-in"), at)
    sought = _beside(binder, member, copies)
    if sought.copies:
        raise bad_query(Message("query.one-value"), member.at)
    each = _related(binder, "=", copies, sought, member.at)
    return Typed(Aggregate("any", each.expr, each.copies), "event", True) if each.copies else each


def bind_pattern(binder: Binding, node: Syntax) -> Typed:
    sizes = []
    for arg in node.args:
        typed = binder.bind_as("number", arg)
        size = None if leaves(typed.expr) else evaluate(typed.expr)
        if not isinstance(size, int) or size < 1:
            raise bad_query(Message("query.pattern-form"), arg.at)
        sizes.append(size)
    return Typed(Const(tuple(sorted(sizes, reverse=True))), "pattern")
