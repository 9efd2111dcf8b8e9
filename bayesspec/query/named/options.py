"""The classes of an `[evaluation]` and the actions of a `[decision]`, as arguments."""

from collections.abc import Collection, Sequence

from bayesspec.core.errors import error, nearest
from bayesspec.language import Message
from bayesspec.numbers.spelling import label_text
from bayesspec.numbers.values import Label, truth
from bayesspec.query.lexer import ASCII
from bayesspec.query.measures import MEASURES, Needs
from bayesspec.query.names import Binding, spelled
from bayesspec.query.parser import Syntax
from bayesspec.query.scope import Typed
from bayesspec.query.sorts import bad_query, single
from bayesspec.query.tree import Const, Expr, Measure, assignment, condition_of


def _options(binder: Binding, call: Syntax) -> Collection[Label]:
    needs = MEASURES[call.text].meaning
    assert isinstance(needs, Needs)
    if needs.section not in binder.scope.options:
        message = Message("spec.needs-section", kind=call.text, section=needs.section)
        raise bad_query(message, call.at)
    return binder.scope.options[needs.section]


def _chosen(binder: Binding, word: Syntax, options: Collection[Label], unknown: str) -> Const:
    text = f"-{word.args[0].text}" if word.kind == "neg" else word.text
    is_event = type(next(iter(options))) is bool
    for spelling in (text, text.translate(ASCII)):
        state = truth(spelling) if is_event else binder.scope.state(spelling)
        if state is not None and state in options:
            return Const(state)
    remedy = nearest(text, (spelled(label_text(option)) for option in options))
    raise error("unknown-name", Message(unknown, word=text, remedy=remedy), offset=word.at)


def _is_word(node: Syntax) -> bool:
    return node.kind in ("word", "quoted", "number") or (
        node.kind == "neg" and _is_word(*node.args)
    )


def _condition(binder: Binding, events: Sequence[Syntax]) -> Expr | None:
    bound = [single(binder.bind_as("event", event), event.at).expr for event in events]
    return condition_of(bound)


def bind_classes(
    binder: Binding, call: Syntax, args: Sequence[Syntax], given: Sequence[Syntax]
) -> Typed:
    """A class goes by its name, or by the event of being in it, such as `label = 1`."""
    classes, form = _options(binder, call), Message("evaluation.class-form", kind=call.text)

    def named(arg: Syntax) -> Const:
        is_column = arg.text in binder.scope.variables and arg.text not in classes
        if _is_word(arg) and not is_column:
            return _chosen(binder, arg, classes, "evaluation.no-class")
        pair = assignment(binder.bind_as("event", arg).expr)
        if not pair or binder.scope.variables[pair[0].name].states is not classes:
            raise bad_query(form, arg.at)
        return _chosen(
            binder, arg._replace(text=label_text(pair[1])), classes, "evaluation.no-class"
        )

    if given:
        raise bad_query(form, given[0].at)
    return Typed(Measure(call.text, tuple(map(named, args))), "number")


def bind_risk(
    binder: Binding, call: Syntax, args: Sequence[Syntax], given: Sequence[Syntax]
) -> Typed:
    actions = _options(binder, call)
    if not _is_word(args[0]):
        raise bad_query(Message("decision.action-form"), args[0].at)
    action = _chosen(binder, args[0], actions, "decision.no-action")
    return Typed(Measure("risk", (action,), _condition(binder, given)), "number")


def bind_decide(
    binder: Binding, call: Syntax, args: Sequence[Syntax], given: Sequence[Syntax]
) -> Typed:
    actions = _options(binder, call)
    if given:
        raise bad_query(Message("decision.decide-form"), given[0].at)
    measure = Measure("decide", tuple(map(Const, actions)), _condition(binder, args))
    return Typed(measure, "label", states=actions)
