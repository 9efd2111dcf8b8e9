"""Calls in a query: arithmetic, aggregates over copies, and measures such as P(… | …)."""

from typing import TYPE_CHECKING

from bayesspec.core.errors import error, nearest
from bayesspec.numbers.values import label
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.sorts import applied, bad_query, joined, mismatch, require, single
from bayesspec.query.tree import Aggregate, Const, Measure

if TYPE_CHECKING:
    from bayesspec.query.binder import Binder

_MANY = 10**9
_ARITHMETIC = {
    "C": 2,
    **dict.fromkeys(["factorial", "abs", "sqrt", "exp", "ln", "log2", "log10"], 1),
}
_AGGREGATES: dict[str, tuple[Sort | None, Sort]] = {
    "count": ("event", "number"),
    "sum": ("number", "number"),
    "min": ("number", "number"),
    "max": ("number", "number"),
    "distinct": (None, "number"),
    "pattern": (None, "pattern"),
}
# What each takes, the fewest and most of those, and what it gives.
_MEASURES: dict[str, tuple[Sort | None, int, int, Sort]] = {
    **dict.fromkeys(["P", "freq", "likelihood", "score"], ("event", 1, _MANY, "number")),
    **dict.fromkeys(["E", "Var", "SD"], ("number", 1, 1, "number")),
    **dict.fromkeys(["independent", "disjoint", "partition"], ("event", 2, _MANY, "event")),
    **dict.fromkeys(["lower", "upper"], ("number", 1, 1, "number")),
    "implies": ("event", 2, 2, "event"),
    "Cov": ("number", 2, 2, "number"),
    "dist": (None, 1, 1, "distribution"),
    "argmax": (None, 1, 1, "label"),
}
_COMMA_IS_AND = {"P", "freq", "likelihood", "score", "rows"}
_ALIASES = {"D": "Var", "Pr": "P"}
FUNCTIONS = (*_MEASURES, *_AGGREGATES, *_ARITHMETIC, "if", *_ALIASES)
_OTHER_NAMES = {
    "log": "write `ln`, `log2` or `log10`, to say which base",
    **dict.fromkeys(["mean", "avg", "average"], "write `E`"),
    **dict.fromkeys(["binom", "choose", "comb", "ncr"], "write `C`"),
    **dict.fromkeys(["prob", "probability"], "write `P`"),
    **dict.fromkeys(["std", "stdev"], "write `SD`"),
    "lg": "write `log10`",
}


def bind_call(binder: "Binder", call: Syntax) -> Typed:
    name = _ALIASES.get(call.text, call.text)
    args, given = call.args, None
    if args and args[-1].kind == "given":
        args, given = args[:-1], args[-1]
    if name in _MEASURES:
        takes, fewest, most, gives = _MEASURES[name]
        _arity(call, len(args), fewest, most)
        return _measure(binder, name, args, given, takes, gives)
    if binder.scope.over_rows and name == "count":
        return _measure(binder, "rows", args, given, "event", "number")
    if binder.scope.over_rows and name in _AGGREGATES and name != "pattern" and len(args) == 1:
        return _measure(binder, name, args, given, *_AGGREGATES[name])
    if name not in FUNCTIONS:
        return joined("and", factors_of(binder, call), call.at)
    if given:
        raise bad_query(f"{name}(…) takes no condition; put `|` inside P(…) or E(…)", given.at)
    if name in _AGGREGATES:
        _arity(call, len(args), 1, _MANY)
        return _aggregate(binder, name, call)
    if name == "if":
        _arity(call, len(args), 3, 3)
        return _choice(binder, call)
    _arity(call, len(args), _ARITHMETIC[name], _ARITHMETIC[name])
    return applied(name, "number", [binder.bind_as("number", arg) for arg in args], call.at)


def _arity(call: Syntax, count: int, fewest: int, most: int) -> None:
    if not fewest <= count <= most:
        wanted = f"{fewest} or more" if most == _MANY else str(fewest)
        remedy = "add what is missing" if count < fewest else "remove the others"
        raise bad_query(f"{call.text}(…) takes {wanted}, not {count}; {remedy}", call.at)


def factors_of(binder: "Binder", call: Syntax) -> list[Typed]:
    """The events of `AB(C + D)`, which is textbook notation. A true function's call has none."""
    if call.text in FUNCTIONS:
        return []
    first = binder.names.meaning(call.text, call.at)
    events = [first] if first else binder.names.split(call.text, call.at)
    if events and events[0].sort == "event" and len(call.args) == 1:
        return [*events, binder.bind_as("event", call.args[0])]
    if first and first.sort != "event":
        remedy = "pick a copy with square brackets" if first.copies else "to multiply, write `*`"
    else:
        remedy = _OTHER_NAMES.get(call.text.lower()) or nearest(call.text, FUNCTIONS)
    raise error("unknown-name", f"there is no function `{call.text}`; {remedy}", offset=call.at)


def _argument(binder: "Binder", arg: Syntax, sort: Sort | None) -> Typed:
    typed = binder.bind(arg)
    if typed.sort == "distribution":
        raise mismatch(typed.sort, sort or "number", arg.at)
    return require(typed, sort, arg.at) if sort else typed


def _measure(
    binder: "Binder",
    kind: str,
    args: tuple[Syntax, ...],
    given: Syntax | None,
    takes: Sort | None,
    gives: Sort,
) -> Typed:
    parts = [single(_argument(binder, arg, takes), arg.at) for arg in args]
    if kind in ("lower", "upper") and (given or parts[0].random):
        raise bad_query(f"write {kind}(P(…)), with any condition inside P", args[0].at)
    if kind in _COMMA_IS_AND and parts:
        parts = [joined("and", parts, args[0].at)]
    condition = None
    if given:
        events = [single(binder.bind_as("event", arg), arg.at) for arg in given.args]
        condition = joined("and", events, given.at).expr
    measure = Measure(kind, tuple([part.expr for part in parts]), condition)
    if kind == "argmax":
        return Typed(measure, "label", states=parts[0].states)
    return Typed(measure, gives)


def _aggregate(binder: "Binder", name: str, call: Syntax) -> Typed:
    takes, gives = _AGGREGATES[name]
    parts = [_argument(binder, arg, takes) for arg in call.args]
    if not any(part.copies for part in parts):
        return applied("+" if name == "sum" else name, gives, parts, call.at)
    if len(parts) > 1 and name in ("distinct", "pattern"):
        raise bad_query(f"{name}(…) goes over one repeated variable; give it just one", call.at)
    totals = [
        Typed(Aggregate(name, part.expr, part.copies), gives, True)
        if part.copies
        else (applied(name, gives, [part], call.at) if name == "count" else part)
        for part in parts
    ]
    if len(totals) == 1:
        return totals[0]
    return applied(name if name in ("min", "max") else "+", gives, totals, call.at)


def _choice(binder: "Binder", call: Syntax) -> Typed:
    condition = binder.bind_as("event", call.args[0])
    then, otherwise = (_branch(binder, arg) for arg in call.args[1:])
    require(otherwise, then.sort, call.args[2].at)
    choice = applied("if", then.sort, [condition, then, otherwise], call.at)
    if then.sort != "label":
        return choice
    return choice._replace(states=dict.fromkeys([*then.states, *otherwise.states]))


def _branch(binder: "Binder", arg: Syntax) -> Typed:
    if arg.kind == "quoted" and not binder.names.declared(arg.text, arg.at):
        state = label(arg.text)
        if isinstance(state, str):
            return Typed(Const(state), "label", states=(state,))
    return _argument(binder, arg, None)
