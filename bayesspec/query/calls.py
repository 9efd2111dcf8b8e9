"""Calls in a query: arithmetic, aggregates over copies, and measures such as P(… | …)."""

from bayesspec.core.errors import SpecError, error, nearest
from bayesspec.language import Message
from bayesspec.numbers.values import is_open, label
from bayesspec.query.evaluation import evaluate
from bayesspec.query.functions import ANY_NUMBER, FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES, MEASURES, ROW_MEASURES, Needs, is_level
from bayesspec.query.names import Binding
from bayesspec.query.parser import Syntax
from bayesspec.query.rows import bind_row_call
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.signatures import ALIASES, CALLABLE, RESERVED, arity
from bayesspec.query.sorts import applied, bad_query, joined, mismatch, require, single
from bayesspec.query.tree import Aggregate, Const, Measure, all_of, leaves, walk

_OTHER_NAMES = {
    "log": Message("query.which-logarithm"),
    **dict.fromkeys(["mean", "avg", "average"], Message("common.write", text="E")),
    **dict.fromkeys(["binom", "choose", "comb", "ncr"], Message("common.write", text="C")),
    **dict.fromkeys(["prob", "probability"], Message("common.write", text="P")),
    **dict.fromkeys(["std", "stdev"], Message("common.write", text="SD")),
    **dict.fromkeys(["npr", "permutations"], Message("common.write", text="perm")),
    **dict.fromkeys(["cor", "rho", "ρ"], Message("common.write", text="Corr")),
    "lg": Message("common.write", text="log10"),
}


def bind_call(binder: Binding, call: Syntax) -> Typed:
    if events := factors_of(binder, call):
        return joined("and", events, call.at)
    name = ALIASES.get(call.text, call.text)
    args, given = call.args, None
    if args and args[-1].kind == "given":
        args, given = args[:-1], args[-1]
    if name in MEASURES:
        _arity(call, len(args), *arity(name))
        if MEASURES[name].takes_names:
            from bayesspec.query.named import BINDERS

            return BINDERS[name](binder, call, args, given.args if given else ())
        return _measure(binder, name, args, given)
    if call.text not in CALLABLE:
        raise _no_function(binder, call)
    if binder.scope.over_rows and (name == "count" or (name in ROW_MEASURES and len(args) == 1)):
        return _measure(binder, "rows" if name == "count" else name, args, given)
    if given:
        raise bad_query(Message("query.no-condition", name=name), given.at)
    _arity(call, len(args), *arity(name))
    entry = FUNCTIONS[name]
    if entry.by_order:
        return bind_row_call(binder, name, call)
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
    names, name = binder.names, call.text
    if name in RESERVED or len(call.args) != 1:
        return []
    is_function = name in CALLABLE
    if is_function and (name in names.defining or len(binder.scope.owners(name)) > 1):
        first = None if name in names.defining else names.declared(name, call.at)
        events = [first] if first else []
    else:
        first = names.meaning(name, call.at)
        events = [first] if first else names.split(name, call.at)
    if not events or events[0].sort != "event":
        return []
    last = binder.bind(call.args[0])
    if is_function and last.sort != "event" and arity(name)[0] <= 1:
        return []
    return [*events, require(last, "event", call.args[0].at)]


def _no_function(binder: Binding, call: Syntax) -> SpecError:
    meaning = binder.names.meaning(call.text, call.at)
    if meaning and meaning.sort != "event":
        remedy = Message("query.pick-copy") if meaning.copies else Message("query.use-star")
    else:
        remedy = _OTHER_NAMES.get(call.text.lower()) or nearest(call.text, CALLABLE)
    message = Message("query.no-function", text=call.text, remedy=remedy)
    return error("unknown-name", message, offset=call.at)


def _argument(binder: Binding, arg: Syntax, sort: Sort | None) -> Typed:
    typed = binder.bind(arg)
    if typed.sort == "distribution":
        raise mismatch(typed.sort, sort or "number", arg.at)
    return require(typed, sort, arg.at) if sort else typed


def _measure(binder: Binding, kind: str, args: tuple[Syntax, ...], given: Syntax | None) -> Typed:
    entry = ALL_MEASURES[kind]
    parts = [_argument(binder, arg, entry.takes) for arg in args]
    conditions = [binder.bind(arg) for arg in given.args] if given else []
    if kind == "independent" and any(p.sort != "event" or p.copies for p in parts + conditions):
        kind, parts = "independent-variables", [_jointly(binder, [part]) for part in parts]
        conditions = [c if c.sort == "event" else _known(binder, c) for c in conditions]
    if entry.joins == "joint":
        parts = [_jointly(binder, parts)]
    parts = [single(part, arg.at) for part, arg in zip(parts, args, strict=False)]
    if kind in ("lower", "upper") and (given or parts[0].random):
        raise bad_query(Message("query.bound-form", kind=kind), args[0].at)
    if entry.meaning == Needs("unknowns"):
        if given or parts[0].random:
            raise bad_query(Message("unknowns.number-form", kind=kind), args[0].at)
        if any(type(part.expr) is not Const for part in parts[1:]):
            raise bad_query(Message("unknowns.not-an-unknown", kind=kind), args[1].at)
    if kind == "quantile" and not _may_be_a_level(parts[1]):
        raise bad_query(Message("query.quantile-level"), args[1].at)
    if kind == "ways":
        # A count under a condition is a count of both; and of nothing, a count of all.
        parts += [single(require(c, "event", given.at), given.at) for c in conditions if given]
        return Typed(Measure(kind, (all_of(part.expr for part in parts),)), "number")
    if entry.joins == "and" and parts:
        parts = [joined("and", parts, args[0].at)]
    condition = None
    if given:
        places = [arg.at for arg in given.args]
        events = [
            single(require(c, "event", at), at) for c, at in zip(conditions, places, strict=True)
        ]
        condition = joined("and", events, given.at).expr
    measure = Measure(kind, tuple([part.expr for part in parts]), condition)
    return Typed(measure, entry.gives, states=parts[0].states if entry.gives == "label" else ())


def _jointly(binder: Binding, parts: list[Typed]) -> Typed:
    """Several quantities, or all the copies of one, as a single quantity."""
    each = [copy for part in parts for copy in binder.scope.each_copy(part)]
    return each[0] if len(each) == 1 else applied("joint", "label", each, 0)


def _known(binder: Binding, quantity: Typed) -> Typed:
    """A variable in the condition of `independent` means each of its values in turn."""
    if not quantity.random:
        return quantity
    return applied("known", "event", binder.scope.each_copy(quantity), 0)


def _may_be_a_level(level: Typed) -> bool:
    is_open_yet = any(is_open(node[0]) for node in walk(level.expr)) or bool(leaves(level.expr))
    return not level.random and (is_open_yet or is_level(evaluate(level.expr)))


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
