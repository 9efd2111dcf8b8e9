"""The values of a `[process]`: their sorts, the words that a label can be, and their formulas."""

from collections.abc import Iterator, Mapping

from bayesspec.core.errors import KeyPath, SpecError
from bayesspec.numbers.values import Label, Scalar, label, truth
from bayesspec.query.binder import Binder
from bayesspec.query.parser import Syntax, parse
from bayesspec.query.scope import Sort, Typed
from bayesspec.query.sorts import applied, require
from bayesspec.query.tree import Const, Var
from bayesspec.spec.fields import RawLabel
from bayesspec.spec.numbers import read_number

_WORDS = ("word", "quoted", "number")


def _label_syntax(raw: RawLabel) -> Syntax:
    """A label such as "not yet" or "30-all" stands for itself. Only `if(…)` is a formula."""
    text = str(raw).strip()
    is_formula = text.startswith(("if(", "if (", "if（", '"', "'"))
    return parse(text) if is_formula else Syntax("word", 0, text=text)


def _is_choice(node: Syntax) -> bool:
    return node.kind == "call" and node.text == "if" and len(node.args) == 3


def _results(node: Syntax) -> list[Syntax]:
    return [r for arg in node.args[1:] for r in _results(arg)] if _is_choice(node) else [node]


def sort_of_start(raw: RawLabel, binder: Binder) -> Sort:
    """A word that means no number and names no variable is a label."""
    if truth(raw) is not None:
        return "event"
    if not isinstance(raw, str):
        return "number"
    for result in _results(_label_syntax(raw)):
        if own := binder.names.declared(result.text):
            return own.sort
        try:
            typed = binder.bind(parse(result.text) if result.kind == "word" else result)
        except SpecError:
            if result.kind not in _WORDS or set(result.text) & set("+*/("):
                raise
            return "label"
        is_word = result.kind == "quoted" or parse(result.text or "0").kind == "word"
        if typed.sort == "event" and is_word and truth(result.text) is None:
            return "label"
    return typed.sort


def typed_values(
    sorts: Mapping[str, Sort], sources: Mapping[str, list[RawLabel]], binder: Binder
) -> dict[str, Typed]:
    """`sources` are all that each value is ever set to, and each definition's text."""

    def words(raw: RawLabel, seen: set[str]) -> Iterator[Scalar]:
        for result in _results(_label_syntax(raw)):
            name, variable = result.text, binder.scope.find(result.text)
            is_quoted = result.kind == "quoted" and name not in sorts
            if name in seen or result.kind not in _WORDS:
                continue
            if sorts.get(name) == "label" or (name in sources.keys() - sorts and not is_quoted):
                seen.add(name)
                for source in sources[name]:
                    yield from words(source, seen)
            elif variable and variable.sort == "label":
                yield from variable.states
            else:
                yield label(name)

    def states(name: str) -> dict[Scalar, None]:
        return dict.fromkeys(words(name, set()) if sorts[name] == "label" else ())

    return {name: Typed(Var(name), sort, True, 0, states(name)) for name, sort in sorts.items()}


def bind_value(raw: RawLabel, value: Typed, binder: Binder, key: KeyPath) -> Typed:
    """What a value starts as, or is set to."""
    if value.sort == "label":
        return _bind_label(_label_syntax(raw), value, binder)
    if isinstance(raw, str | bool):
        return require(binder.bind_text(str(raw)), value.sort, 0)
    return require(Typed(read_number(raw, {}, key), "number"), value.sort, 0)


def _bind_label(node: Syntax, value: Typed, binder: Binder) -> Typed:
    if _is_choice(node):
        branches = [_bind_label(arg, value, binder) for arg in node.args[1:]]
        return applied("if", "label", [binder.bind_as("event", node.args[0]), *branches], node.at)
    state: Label = label(node.text)
    if node.kind in _WORDS and state in value.states:
        return Typed(Const(state), "label")
    return binder.bind_as("label", node)
