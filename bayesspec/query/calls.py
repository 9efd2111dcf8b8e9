"""Calls in a query: arithmetic, aggregates over copies, and measures such as P(… | …)."""

from bayesspec.core.errors import error, nearest
from bayesspec.language import Message
from bayesspec.numbers.values import label
from bayesspec.query.functions import ANY_NUMBER, FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES, MEASURES, ROW_MEASURES
from bayesspec.query.names import Binding
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.sorts import applied, bad_query, joined, mismatch, require, single
from bayesspec.query.tree import Aggregate, Const, Measure

_ALIASES = {"D": "Var", "Pr": "P"}
CALLABLE = (*MEASURES, *(name for name, entry in FUNCTIONS.items() if entry.arity), *_ALIASES)
_OTHER_NAMES = {
    "log": Message("query.which-logarithm"),
    **dict.fromkeys(["mean", "avg", "average"], Message("common.write", text="E")),
    **dict.fromkeys(["binom", "choose", "comb", "ncr"], Message("common.write", text="C")),
    **dict.fromkeys(["prob", "probability"], Message("common.write", text="P")),
    **dict.fromkeys(["std", "stdev"], Message("common.write", text="SD")),
    "lg": Message("common.write", text="log10"),
}


def bind_call(binder: Binding, call: Syntax) -> Typed:
    name = _ALIASES.get(call.text, call.text)
    args, given = call.args, None
    if args and args[-1].kind == "given":
        args, given = args[:-1], args[-1]
    if name in MEASURES:
        _arity(call, len(args), *MEASURES[name].arity)
        return _measure(binder, name, args, given)
    if name not in FUNCTIONS or not (arity := FUNCTIONS[name].arity):
        return joined("and", factors_of(binder, call), call.at)
    if binder.scope.over_rows and (name == "count" or (name in ROW_MEASURES and len(args) == 1)):
        return _measure(binder, "rows" if name == "count" else name, args, given)
    if given:
        raise bad_query(Message("query.no-condition", name=name), given.at)
    _arity(call, len(args), *arity)
    entry = FUNCTIONS[name]
    if entry.over_copies:
        return _aggregate(binder, name, call)
    if name == "if":
        return _choice(binder, call)
    return applied(
        name, entry.gives, [_argument(binder, arg, entry.takes) for arg in args], call.at
    )


def _arity(call: Syntax, count: int, fewest: int, most: int) -> None:
    if not fewest <= count <= most:
        wanted = Message("query.or-more", fewest=fewest) if most == ANY_NUMBER else str(fewest)
        remedy = Message("query.add-missing") if count < fewest else Message("query.remove-others")
        raise bad_query(
            Message("query.arity", text=call.text, wanted=wanted, count=count, remedy=remedy),
            call.at,
        )


def factors_of(binder: Binding, call: Syntax) -> list[Typed]:
    """The events of `AB(C + D)`, which is textbook notation. A true function's call has none."""
    if call.text in CALLABLE:
        return []
    first = binder.names.meaning(call.text, call.at)
    events = [first] if first else binder.names.split(call.text, call.at)
    if events and events[0].sort == "event" and len(call.args) == 1:
        return [*events, binder.bind_as("event", call.args[0])]
    if first and first.sort != "event":
        remedy = Message("query.pick-copy") if first.copies else Message("query.use-star")
    else:
        remedy = _OTHER_NAMES.get(call.text.lower()) or nearest(call.text, CALLABLE)
    raise error(
        "unknown-name", Message("query.no-function", text=call.text, remedy=remedy), offset=call.at
    )


def _argument(binder: Binding, arg: Syntax, sort: Sort | None) -> Typed:
    typed = binder.bind(arg)
    if typed.sort == "distribution":
        raise mismatch(typed.sort, sort or "number", arg.at)
    return require(typed, sort, arg.at) if sort else typed


def _measure(binder: Binding, kind: str, args: tuple[Syntax, ...], given: Syntax | None) -> Typed:
    entry = ALL_MEASURES[kind]
    parts = [single(_argument(binder, arg, entry.takes), arg.at) for arg in args]
    if kind in ("lower", "upper") and (given or parts[0].random):
        raise bad_query(Message("query.bound-form", kind=kind), args[0].at)
    if entry.joins and parts:
        parts = [joined("and", parts, args[0].at)]
    condition = None
    if given:
        events = [single(binder.bind_as("event", arg), arg.at) for arg in given.args]
        condition = joined("and", events, given.at).expr
    measure = Measure(kind, tuple([part.expr for part in parts]), condition)
    return Typed(measure, entry.gives, states=parts[0].states if entry.gives == "label" else ())


def _aggregate(binder: Binding, name: str, call: Syntax) -> Typed:
    takes, gives = FUNCTIONS[name].takes, FUNCTIONS[name].gives
    parts = [_argument(binder, arg, takes) for arg in call.args]
    if not any(part.copies for part in parts):
        return applied("+" if name == "sum" else name, gives, parts, call.at)
    if len(parts) > 1 and not FUNCTIONS[name].joined_by:
        raise bad_query(Message("query.one-repeated", name=name), call.at)
    totals = [
        Typed(Aggregate(name, part.expr, part.copies), gives, True)
        if part.copies
        else (applied(name, gives, [part], call.at) if name == "count" else part)
        for part in parts
    ]
    if len(totals) == 1:
        return totals[0]
    return applied(FUNCTIONS[name].joined_by, gives, totals, call.at)


def _choice(binder: Binding, call: Syntax) -> Typed:
    condition = binder.bind_as("event", call.args[0])
    then, otherwise = (_branch(binder, arg) for arg in call.args[1:])
    require(otherwise, then.sort, call.args[2].at)
    choice = applied("if", then.sort, [condition, then, otherwise], call.at)
    if then.sort != "label":
        return choice
    return choice._replace(states=dict.fromkeys([*then.states, *otherwise.states]))


def _branch(binder: Binding, arg: Syntax) -> Typed:
    if arg.kind == "quoted" and not binder.names.declared(arg.text, arg.at):
        state = label(arg.text)
        if isinstance(state, str):
            return Typed(Const(state), "label", states=(state,))
    return _argument(binder, arg, None)
